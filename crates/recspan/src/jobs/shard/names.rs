//! Names shards: those of `day=1/orders.csv.gz` are `day=1/orders-00000.csv.gz` and so on.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use recspan_codec::Codec;

use crate::content::Input;
use crate::error::{Error, Result};
use crate::load::hadoop_extension;
use crate::text::printable;

pub(super) struct ShardNames {
    before_number: OsString,
    after_number: OsString,
}

impl ShardNames {
    /// `codec` is that of the shards.
    pub fn new(input: &Input, codec: Codec) -> Self {
        let mut name = input.entry.relative().to_owned();
        if Codec::from_path(&name) != Codec::None {
            name.set_extension("");
        }
        let mut after_number = OsString::new();
        if let Some(extension) = name.extension() {
            after_number.extend([".".as_ref(), extension]);
        }
        after_number.push(hadoop_extension(codec).map_or(format!(".{codec}"), str::to_owned));
        Self {
            before_number: name.with_extension("").into(),
            after_number,
        }
    }

    pub fn of(&self, index: usize) -> PathBuf {
        let mut name = self.before_number.clone();
        name.push(format!("-{index:05}"));
        name.push(&self.after_number);
        name.into()
    }
}

/// Refuses inputs whose shards would have the same names.
pub(super) fn refuse_clashes<'a>(
    inputs: impl Iterator<Item = &'a Input>,
    codec: Option<Codec>,
) -> Result<()> {
    let mut taken = HashMap::new();
    for input in inputs {
        let name = ShardNames::new(input, codec.unwrap_or(input.codec)).of(0);
        if let Some(other) = taken.insert(name.clone(), &input.path) {
            return Err(clash(&name, input).in_file(other));
        }
    }
    Ok(())
}

fn clash(name: &Path, input: &Input) -> Error {
    Error::invalid(format!(
        "this and {} would both be written as {}; shard them into different folders",
        input.path,
        printable(name.as_os_str().as_encoded_bytes())
    ))
}
