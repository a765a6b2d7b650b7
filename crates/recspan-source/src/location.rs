use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

use crate::store::{Status, Store};
use crate::{Error, ErrorKind};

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

    pub fn changed(&self, how: &str) -> Error {
        self.error(
            ErrorKind::Changed,
            format!("the file changed while it was being read ({how}); run again once nothing is writing to it"),
        )
    }
}
