use std::ffi::{OsStr, OsString};
use std::fmt;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::store::{Kind, Location, Status};
use crate::{Access, BlockLayout, Error, ErrorKind, Source, encoding};

/// One file, as it was when it was listed.
#[derive(Clone)]
pub struct Entry {
    pub(crate) location: Location,
    relative: PathBuf,
    pub(crate) status: Status,
    /// The server's `Content-Encoding`, if it is ours to undo.
    encoding: Option<&'static str>,
    address: OnceLock<OsString>,
    is_named: bool,
}

impl Entry {
    pub(crate) fn new(location: Location, relative: PathBuf, status: Status) -> Self {
        Self {
            location,
            relative,
            encoding: status.encoding,
            status,
            address: OnceLock::new(),
            is_named: false,
        }
    }

    /// A file that the user named outright.
    pub(crate) fn named(location: Location, status: Status) -> Result<Self, Error> {
        if status.kind == Kind::Directory {
            return Err(location.error(
                ErrorKind::InvalidInput,
                "this is a directory; name one file",
            ));
        }
        let name = location.store.name(&location).into();
        Ok(Self {
            is_named: true,
            ..Self::new(location, name, status)
        })
    }

    /// The path to show, free of passwords and signed queries.
    pub fn path(&self) -> &OsStr {
        self.location.shown()
    }

    /// The full spelling, for [`Storage::entry`](crate::Storage::entry). It may hold secrets.
    pub fn address(&self) -> &OsStr {
        self.address
            .get_or_init(|| self.location.store.address(&self.location))
    }

    /// The path below the directory or the glob's fixed part; the name of a file named outright.
    pub fn relative(&self) -> &Path {
        &self.relative
    }

    /// Gives it the [`Self::relative`] path that it had in another process's listing.
    #[must_use]
    pub fn listed_as(self, relative: PathBuf) -> Self {
        Self { relative, ..self }
    }

    /// The listed size; `None` for a pipe, or a download whose length is not known in advance.
    pub fn size(&self) -> Option<u64> {
        let is_sized = self.status.kind == Kind::File && self.encoding.is_none();
        is_sized.then_some(self.status.size)
    }

    /// Says that the caller will itself undo this compression, named as in `Content-Encoding`. If
    /// the server sends the file with that encoding, the bytes are then handed over as they come.
    #[must_use]
    pub fn compressed_with(mut self, compression: &str) -> Self {
        self.encoding.take_if(|encoding| *encoding == compression);
        self
    }

    /// Why this may not be the file that was meant, such as a login page in place of a download.
    pub fn warning(&self) -> Option<&str> {
        self.status.warning
    }

    /// Whether the file is anywhere but on this machine's file system.
    pub fn is_remote(&self) -> bool {
        self.location.store.is_remote()
    }

    /// Whether it was named outright, and not found in a directory or by a glob.
    pub fn is_named(&self) -> bool {
        self.is_named
    }

    /// Who may read and write it.
    pub fn access(&self) -> Access {
        self.status.access
    }

    /// Each folder through which it was listed, by its relative path, and who may use it.
    pub fn folder_access(&self) -> Result<Vec<(&Path, Access)>, Error> {
        if self.is_named || self.size().is_none() || !self.location.store.has_modes(&self.location)
        {
            return Ok(Vec::new());
        }
        let folders = self
            .relative
            .ancestors()
            .zip(self.location.path().ancestors());
        folders
            .skip(1)
            .map(|(relative, path)| Ok((relative, self.location.with_path(path).status()?.access)))
            .collect()
    }

    /// The file's own block size, on HDFS.
    pub fn block_size(&self) -> Option<u64> {
        self.status.block_size
    }

    /// A text by which separate processes can tell that they saw the same content.
    pub fn version(&self) -> Option<String> {
        let size = self.size()?;
        let by_time = || format!("{size}-{}", self.status.modified);
        Some(self.status.etag.clone().unwrap_or_else(by_time))
    }

    /// A name that is the same for all spellings of its place.
    pub fn canonical(&self) -> Result<PathBuf, Error> {
        self.location.store.canonical(&self.location)
    }

    /// Whether it is a local file that has been appended to since it was listed.
    pub fn has_grown(&self) -> bool {
        let is_longer = |listed| self.location.status().is_ok_and(|now| now.size > listed);
        !self.is_remote() && self.size().is_some_and(is_longer)
    }

    /// Reads the whole file in one pass, to its real end. Fails with [`ErrorKind::Changed`] if the
    /// file is no longer the one that was listed; a local file may grow.
    pub fn stream(&self) -> Result<Box<dyn Read + Send>, Error> {
        let sent = self.location.store.stream(&self.location, &self.status)?;
        match self.encoding {
            Some(name) => encoding::decoded(sent, name, &self.location),
            None => Ok(sent),
        }
    }

    /// Opens the file for reading in ranges.
    pub fn open(&self) -> Result<Arc<dyn Source>, Error> {
        if self.size().is_none() || self.status.ignores_ranges {
            return Ok(Arc::new(OnePass(self.location.clone())));
        }
        self.location.store.open(&self.location, &self.status)
    }

    /// The blocks in which HDFS keeps the file. Other stores have none.
    pub fn blocks(&self) -> Result<BlockLayout, Error> {
        self.location.store.blocks(&self.location, &self.status)
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Entry").field(&self.path()).finish()
    }
}

/// The source of a file that cannot be read in ranges.
pub(crate) struct OnePass(pub Location);

impl Source for OnePass {
    fn size(&self) -> Option<u64> {
        None
    }

    fn range(&self, _: Range<u64>) -> Result<Box<dyn Read + Send>, Error> {
        Err(self.0.error(
            ErrorKind::Unsupported,
            "this input can only be read once, from its start; save it to a file first",
        ))
    }

    fn check_unchanged(&self) -> Result<(), Error> {
        Ok(())
    }
}
