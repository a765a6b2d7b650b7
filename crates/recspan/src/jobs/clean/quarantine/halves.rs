//! The two files that `restore` reads, and the one that it writes.

use std::io::Write;

use crc32fast::Hasher;
use recspan_codec::Encoder;
use recspan_source::{Access, Upload};

use super::lines::malformed;
use crate::FilePath;
use crate::content::{Backlog, Content, Input};
use crate::error::{Error, ErrorKind, Result};

/// The clean file, or the file of quarantined records.
pub struct Half {
    pub backlog: Backlog,
    pub access: Access,
    pub position: u64,
    path: FilePath,
    checksum: Hasher,
}

impl Half {
    pub fn new(content: Content, input: Input) -> Result<Self> {
        let mut backlog = Backlog::new(content, &input);
        // The first read shows the container.
        backlog.at(0, 1)?;
        Ok(Self {
            backlog,
            access: input.entry.access(),
            position: 0,
            path: input.path,
            checksum: Hasher::new(),
        })
    }

    pub fn take(&mut self, length: u64, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let end = self.position.checked_add(length).ok_or_else(malformed)?;
        self.position = self.backlog.drain(self.position..end, |bytes| {
            self.checksum.update(bytes);
            take(bytes)
        })?;
        match self.position < end {
            true => Err(self.damaged("is shorter than")),
            false => Ok(()),
        }
    }

    /// Like [`Self::finish`], for a file whose own checksum is known. Returns its length.
    pub fn finish_with(mut self, crc32: u32) -> Result<u64> {
        self.finish(self.checksum.clone().finalize() == crc32)?;
        Ok(self.position)
    }

    pub fn finish(&mut self, checksum_is_right: bool) -> Result<()> {
        match self.backlog.at(self.position, 1)?.is_empty() {
            false => Err(self.damaged("is longer than")),
            true if checksum_is_right => Ok(()),
            true => Err(self.damaged("has another checksum than")),
        }
    }

    fn damaged(&self, how: &str) -> Error {
        let message = format!(
            "the content {how} the manifest says, so it changed after `clean`; put back an unchanged copy"
        );
        Error::new(ErrorKind::Damaged, message).in_file(&self.path)
    }
}

pub struct Original {
    pub encoder: Encoder<Upload>,
    pub checksum: Hasher,
    pub bytes: u64,
}

impl Original {
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.checksum.update(bytes);
        self.bytes += bytes.len() as u64;
        Ok(self.encoder.write_all(bytes)?)
    }

    pub fn fill_until(&mut self, offset: u64, clean: &mut Half) -> Result<()> {
        let length = offset.checked_sub(self.bytes).ok_or_else(malformed)?;
        clean.take(length, |bytes| self.write(bytes))
    }

    /// Puts `old` back at `offset`, where the clean file has `new_bytes` others.
    pub fn undo(
        &mut self,
        offset: u64,
        old: &[u8],
        new_bytes: usize,
        clean: &mut Half,
    ) -> Result<()> {
        if old.is_empty() && new_bytes == 0 {
            return Err(malformed());
        }
        self.fill_until(offset, clean)?;
        clean.take(new_bytes as u64, |_| Ok(()))?;
        self.write(old)
    }
}
