//! Writes a host's file under a hidden name, and renames it when it is whole.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use super::{Host, HostOutput, ask, describe};
use crate::store::{Location, Sink, TEMPORARY_PREFIX, place_of};
use crate::{Access, Error};

const BUFFER_BYTES: usize = 256 << 10;

struct HostSink {
    host: Arc<dyn Host>,
    output: BufWriter<Box<dyn HostOutput>>,
    file: Location,
    /// `None` once it has been renamed.
    temporary: Option<String>,
}

pub(super) fn create(
    host: &Arc<dyn Host>,
    file: &Location,
    access: Access,
) -> Result<Box<dyn Sink>, Error> {
    let mode = access.file_mode(place_of(file, access)?);
    let name = format!(
        "{TEMPORARY_PREFIX}{:x}",
        RandomState::new().hash_one(std::process::id())
    );
    let temporary = file.with_path(file.path().with_file_name(name));
    let temporary = temporary.shown().to_string_lossy().into_owned();
    let output = ask(file, |_| host.create(&temporary, mode))?;
    Ok(Box::new(HostSink {
        host: host.clone(),
        output: BufWriter::with_capacity(BUFFER_BYTES, output),
        file: file.clone(),
        temporary: Some(temporary),
    }))
}

impl Write for HostSink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (self.output.write(bytes)).map_err(|error| describe(&self.file, &error).into())
    }

    fn flush(&mut self) -> io::Result<()> {
        (self.output.flush()).map_err(|error| describe(&self.file, &error).into())
    }
}

impl Sink for HostSink {
    fn commit(mut self: Box<Self>) -> Result<(), Error> {
        let Self {
            host,
            output,
            file,
            temporary,
        } = &mut *self;
        ask(file, |path| {
            output.flush()?;
            output.get_mut().close()?;
            temporary
                .iter()
                .try_for_each(|from| host.rename(from, path))
        })?;
        *temporary = None;
        Ok(())
    }
}

impl Drop for HostSink {
    fn drop(&mut self) {
        if let Some(temporary) = &self.temporary {
            _ = self.output.get_mut().close();
            _ = self.host.remove(temporary);
        }
    }
}
