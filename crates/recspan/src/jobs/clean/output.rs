//! Where clean content goes: a file in a folder, or standard output.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;

use recspan_source::{ErrorKind as StorageErrorKind, Upload, widen_pipe};

use super::write_behind::WriteBehind;
use crate::content::Input;
use crate::error::{Error, ErrorKind, Result};

const BUFFER_BYTES: usize = 64 << 10;

enum Place {
    File(WriteBehind<Upload>),
    Stream { output: BufWriter<File>, sync: bool },
}

/// The stored bytes of one clean file.
pub(super) struct Output {
    place: Place,
    /// How many have been written.
    pub bytes: u64,
}

impl Output {
    pub fn file(upload: Upload, has_spare_core: bool) -> Self {
        Self {
            place: Place::File(WriteBehind::new(upload, has_spare_core)),
            bytes: 0,
        }
    }

    /// Standard output, unless it is `input` itself. `sync` matters if it is a file.
    pub fn standard(input: &Input, sync: bool) -> Result<Self> {
        let file = open(io::stdout()).map_err(describe)?;
        let written = file.metadata().map_err(describe)?;
        let read = match input.entry.path() == "-" {
            true => open(io::stdin()).and_then(|file| file.metadata()),
            false => fs::metadata(input.entry.address()),
        };
        let is_same =
            |read: fs::Metadata| (read.dev(), read.ino()) == (written.dev(), written.ino());
        if written.is_file() && read.is_ok_and(is_same) {
            return Err(Error::invalid(
                "standard output is this very file, and inputs are never modified; send it elsewhere",
            ));
        }
        widen_pipe(&file);
        let place = Place::Stream {
            output: BufWriter::with_capacity(BUFFER_BYTES, file),
            sync: sync && written.is_file(),
        };
        Ok(Self { place, bytes: 0 })
    }

    /// Gives a file its name, or sends the last bytes of a stream.
    pub fn commit(self) -> Result<()> {
        match self.place {
            Place::File(upload) => Ok(upload.finish()?.commit()?),
            Place::Stream { mut output, sync } => {
                output.flush().map_err(describe)?;
                if sync {
                    output.get_ref().sync_all().map_err(describe)?;
                }
                Ok(())
            }
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = match &mut self.place {
            Place::File(upload) => upload.write(bytes)?,
            Place::Stream { output, .. } => output
                .write_all(bytes)
                .map(|()| bytes.len())
                .map_err(describe)?,
        };
        self.bytes += count as u64;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.place {
            Place::File(upload) => upload.flush(),
            Place::Stream { output, .. } => Ok(output.flush().map_err(describe)?),
        }
    }
}

/// A standard stream, without the standard library's line buffering.
fn open(stream: impl AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}

fn describe(error: io::Error) -> Error {
    let message = format!(
        "cannot write to standard output: {error}; what its reader got is incomplete, so discard it"
    );
    Error::new(ErrorKind::Storage(StorageErrorKind::Io), message)
}
