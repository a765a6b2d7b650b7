//! Keeps the bytes of a [`Backlog`](super::Backlog) that do not fit in memory.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use recspan_source::{Entry, ErrorKind as StorageErrorKind, Source};

use crate::content::Input;
use crate::error::{Error, ErrorKind, Result};

/// An uncompressed local file is read again. Other content goes to a temporary file, which has no
/// name and so vanishes however the process ends.
pub(super) struct Spill {
    /// A file that can be read again. It is opened when first needed.
    unopened: Option<Entry>,
    /// That file and its size. What it has grown by since it was listed cannot be read again.
    original: Option<(Arc<dyn Source>, u64)>,
    temporary: Option<File>,
    /// The offsets of the content at which the temporary file starts and ends.
    start: u64,
    end: u64,
}

impl Spill {
    pub fn new(input: &Input) -> Self {
        let is_cheap_to_read = input.is_plain() && !input.entry.is_remote();
        Self {
            unopened: is_cheap_to_read.then(|| input.entry.clone()),
            original: None,
            temporary: None,
            start: 0,
            end: 0,
        }
    }

    /// Keeps `bytes`, the content at `offset`. They follow those kept earlier, unless all of those
    /// lie before `released`.
    pub fn append(&mut self, offset: u64, bytes: &[u8], released: u64) -> Result<()> {
        if let Some(entry) = self.unopened.take() {
            let source = entry.open()?;
            self.original = source.size().map(|size| (source, size));
        }
        let skipped = self.in_original(offset, bytes.len());
        let (offset, bytes) = (offset + skipped as u64, &bytes[skipped..]);
        if bytes.is_empty() {
            return Ok(());
        }
        let file = match &mut self.temporary {
            Some(file) if released < self.end => file,
            other => {
                self.start = offset;
                other.insert(tempfile::tempfile().map_err(describe)?)
            }
        };
        self.end = offset + bytes.len() as u64;
        file.write_all_at(bytes, offset - self.start)
            .map_err(describe)
    }

    /// Fills `buffer` with the content at `offset`, all of which must have been kept.
    pub fn read(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let (early, late) = buffer.split_at_mut(self.in_original(offset, buffer.len()));
        let middle = offset + early.len() as u64;
        if let Some((source, _)) = self.original.as_ref().filter(|_| !early.is_empty()) {
            source.range(offset..middle)?.read_exact(early)?;
            source.check_unchanged()?;
        }
        if let Some(file) = self.temporary.as_ref().filter(|_| !late.is_empty()) {
            file.read_exact_at(late, middle - self.start)
                .map_err(describe)?;
        }
        Ok(())
    }

    /// How many of the `length` bytes at `offset` can be read again from the input.
    fn in_original(&self, offset: u64, length: usize) -> usize {
        let size = self.original.as_ref().map_or(0, |(_, size)| *size);
        size.saturating_sub(offset).min(length as u64) as usize
    }
}

fn describe(error: io::Error) -> Error {
    let message = format!(
        "a long record needs a temporary file in {}, which failed: {error}; set TMPDIR to a folder with room for the record",
        std::env::temp_dir().display()
    );
    Error::new(ErrorKind::Storage(StorageErrorKind::Io), message)
}
