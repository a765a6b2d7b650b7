//! What each back end provides, and a place in one. Globs, filters and folders need only this.

use std::ffi::{OsStr, OsString};
use std::fs::DirEntry;
use std::io::{Read, Write};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::watch::Watch;
use crate::{Access, BlockLayout, Error, ErrorKind, Source, WriteOptions};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    #[default]
    File,
    Directory,
    /// A pipe, device or download of unknown length, which can only be read from start to end.
    Stream,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Status {
    pub kind: Kind,
    pub size: u64,
    /// Nanoseconds since 1970.
    pub modified: i128,
    pub etag: Option<String>,
    pub block_size: Option<u64>,
    pub replication: Option<u32>,
    /// The size is known, but the server sends the file only from its start.
    pub ignores_ranges: bool,
    pub access: Access,
    /// The `Content-Encoding` with which the server sends the file. `size` counts what it sends.
    pub encoding: Option<&'static str>,
    /// Why this may not be the file that the user meant.
    pub warning: Option<&'static str>,
    /// Device and inode.
    pub identity: Option<(u64, u64)>,
    /// Set for a local file, and shared by all its readers.
    pub watch: Option<Arc<Watch>>,
}

impl Status {
    pub fn of_kind(kind: Kind) -> Self {
        Self {
            kind,
            ..Self::default()
        }
    }
}

pub(crate) struct Child {
    /// Holds slashes only in a [`Depth::Any`] listing.
    pub name: OsString,
    pub status: ChildStatus,
}

/// A child's status is fetched only once its name has passed the filters.
pub(crate) enum ChildStatus {
    Local(DirEntry),
    Known(Status),
    /// To be found out by this call; the child may turn out to be nothing.
    Deferred(Box<dyn FnOnce() -> Result<Option<Status>, Error> + Send>),
    /// To be asked of the store; the child must exist.
    Unknown,
    /// To be asked of the store; the child may well not exist.
    Possible,
}

/// How far below a directory the caller is going to walk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Depth {
    One,
    /// An object store may then list the files at all depths in one go.
    Any,
}

pub(crate) type Children = Box<dyn Iterator<Item = Result<Child, Error>> + Send>;
pub(crate) type Reader = Box<dyn Read + Send>;

/// Starts the name of a file that is not committed yet. Hadoop and Spark skip such names.
pub(crate) const TEMPORARY_PREFIX: &str = ".recspan-";

/// A file being written. Dropping it removes what was written.
pub(crate) trait Sink: Write + Send {
    fn commit(self: Box<Self>) -> Result<(), Error>;
}

pub(crate) trait Store: Send + Sync {
    fn is_remote(&self) -> bool {
        true
    }

    fn has_directories(&self) -> bool {
        true
    }

    /// What to call a copy of this file.
    fn name(&self, file: &Location) -> OsString {
        file.path().file_name().unwrap_or_default().to_owned()
    }

    /// The spelling by which another process finds the same file.
    fn address(&self, at: &Location) -> OsString {
        at.shown().to_owned()
    }

    /// A name that is the same for all spellings of one place, which need not exist yet.
    fn canonical(&self, at: &Location) -> Result<PathBuf, Error>;

    /// The places inside this directory whose canonical names lie elsewhere.
    fn mounted_inside(&self, _directory: &Location) -> Vec<Location> {
        Vec::new()
    }

    fn status(&self, at: &Location) -> Result<Status, Error>;

    /// The children, in the order of [`path_order`].
    fn children(&self, directory: &Location, depth: Depth) -> Result<Children, Error>;

    fn stream(&self, file: &Location, listed: &Status) -> Result<Reader, Error>;

    fn open(&self, file: &Location, listed: &Status) -> Result<Arc<dyn Source>, Error>;

    fn blocks(&self, _file: &Location, _listed: &Status) -> Result<BlockLayout, Error> {
        Ok(BlockLayout::default())
    }

    fn create(&self, file: &Location, options: WriteOptions) -> Result<Box<dyn Sink>, Error>;

    /// Whether folders exist apart from their files, and both have modes.
    fn has_modes(&self, _at: &Location) -> bool {
        false
    }

    /// Makes a folder and its parents, and tells whether it is new. `access` is for it alone.
    fn make_folder(&self, _folder: &Location, _access: Access) -> Result<bool, Error> {
        Ok(false)
    }

    /// Makes a file, or the names in a folder, outlast a loss of power.
    fn sync(&self, _at: &Location) -> Result<(), Error> {
        Ok(())
    }

    /// Removes a file or an empty folder.
    fn remove(&self, at: &Location) -> Result<(), Error> {
        Err(at.error(ErrorKind::Unsupported, "nothing can be removed here"))
    }
}

/// Orders siblings, each a name and whether it is a directory, so that a walk yields whole paths
/// in byte order. Object stores list that way, so every store gives the same order.
pub(crate) fn path_order(left: (&[u8], bool), right: (&[u8], bool)) -> std::cmp::Ordering {
    let shared = left.0.len().min(right.0.len());
    let next = |(name, is_directory): (&[u8], bool)| {
        name.get(shared).copied().or(is_directory.then_some(b'/'))
    };
    left.0[..shared]
        .cmp(&right.0[..shared])
        .then_with(|| next(left).cmp(&next(right)))
}

/// A path in a store, with the spelling that the user gave it.
#[derive(Clone)]
pub(crate) struct Location {
    pub store: Arc<dyn Store>,
    /// Scheme and authority, if any, then the path. Secrets stay in the store.
    shown: OsString,
    path_start: usize,
    /// What errors call this place, if the user reached it through a mount point.
    alias: Option<Arc<OsStr>>,
}

impl Location {
    pub fn new(store: Arc<dyn Store>, origin: impl AsRef<OsStr>, path: impl AsRef<OsStr>) -> Self {
        let mut shown = origin.as_ref().to_owned();
        let path_start = shown.len();
        shown.push(path);
        Self {
            store,
            shown,
            path_start,
            alias: None,
        }
    }

    pub fn shown(&self) -> &OsStr {
        if self.shown.is_empty() {
            OsStr::new(".")
        } else {
            &self.shown
        }
    }

    /// The path within the store, as spelled. Empty for the working directory.
    pub fn path(&self) -> &Path {
        Path::new(OsStr::from_bytes(&self.shown.as_bytes()[self.path_start..]))
    }

    pub fn with_path(&self, path: impl AsRef<OsStr>) -> Self {
        let origin = OsStr::from_bytes(&self.shown.as_bytes()[..self.path_start]);
        Self::new(self.store.clone(), origin, path)
    }

    pub fn join(&self, name: &OsStr) -> Self {
        let mut shown = OsString::with_capacity(self.shown.len() + 1 + name.len());
        shown.push(&self.shown);
        if !matches!(self.shown.as_bytes().last(), None | Some(b'/')) {
            shown.push("/");
        }
        shown.push(name);
        Self {
            store: self.store.clone(),
            shown,
            path_start: self.path_start,
            alias: None,
        }
    }

    /// The same place, whose errors name `other`.
    pub fn standing_for(self, other: &Self) -> Self {
        let alias = Some(other.shown().into());
        Self { alias, ..self }
    }

    pub fn status(&self) -> Result<Status, Error> {
        self.store.status(self)
    }

    /// The status, or `None` if nothing is there.
    pub fn find(&self) -> Result<Option<Status>, Error> {
        match self.status() {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            other => other.map(Some),
        }
    }

    pub fn error(&self, kind: ErrorKind, message: impl Into<crate::Message>) -> Error {
        Error::new(kind, self.alias.as_deref().unwrap_or(self.shown()), message)
    }

    pub fn check_range(&self, range: &Range<u64>, size: u64) -> Result<(), Error> {
        if range.start <= range.end && range.end <= size {
            return Ok(());
        }
        let message = format!("bytes {range:?} are not within the file, which has {size}");
        Err(self.error(ErrorKind::InvalidInput, message))
    }

    pub fn changed(&self, how: &str) -> Error {
        self.error(
            ErrorKind::Changed,
            format!("the file changed while it was being read ({how}); run again once nothing is writing to it"),
        )
    }
}

/// What decides the group of something new at `at`: on HDFS, the nearest folder above it. The store
/// is asked only if the group matters to `access`.
pub(crate) fn place_of(at: &Location, access: Access) -> Result<Access, Error> {
    if access.depends_on_group() {
        for parent in at.path().ancestors().skip(1) {
            if let Some(status) = at.with_path(parent).find()? {
                return Ok(status.access);
            }
        }
    }
    Ok(Access::default())
}
