//! The SQL that `schema` names.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};

use crate::FilePath;
use crate::error::{Error, Result};

const MOST_BYTES: u64 = 32 << 20;

pub(super) fn read(path: &OsStr) -> Result<Vec<u8>> {
    bytes_of(path).map_err(|error| {
        Error::invalid(format!(
            "{}: cannot read the schema: {error}",
            FilePath::from(path)
        ))
    })
}

fn bytes_of(path: &OsStr) -> io::Result<Vec<u8>> {
    let reader: Box<dyn Read> = if path == "-" {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path)?)
    };
    let mut bytes = Vec::new();
    match reader.take(MOST_BYTES + 1).read_to_end(&mut bytes)? as u64 > MOST_BYTES {
        true => Err(io::Error::other(
            "it is over 32 MiB; dump the schema without its rows",
        )),
        false => Ok(bytes),
    }
}

/// PowerShell's `>` writes UTF-16, and an old dump may be in Windows-1252.
pub(super) fn decode(bytes: &[u8]) -> String {
    let units = |from: fn([u8; 2]) -> u16| {
        bytes
            .as_chunks()
            .0
            .iter()
            .map(|&pair| from(pair))
            .collect::<Vec<_>>()
    };
    match (bytes, str::from_utf8(bytes)) {
        ([0xFF, 0xFE, ..], _) => String::from_utf16_lossy(&units(u16::from_le_bytes)),
        ([0xFE, 0xFF, ..], _) => String::from_utf16_lossy(&units(u16::from_be_bytes)),
        (_, Ok(text)) => text.into(),
        _ => bytes
            .iter()
            .copied()
            .map(recspan_types::windows_1252)
            .collect(),
    }
}
