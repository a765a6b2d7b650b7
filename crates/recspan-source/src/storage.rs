use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::iter;
use std::sync::Arc;

use crate::filter::Filter;
use crate::host::{Host, HostStore};
use crate::remote::Remotes;
use crate::store::{Kind, Location};
use crate::walk::{Target, Walk};
use crate::{Entry, Error, ErrorKind, ListOptions, SkipCounter, StorageOptions, local};

type Entries = Box<dyn Iterator<Item = Result<Entry, Error>> + Send>;

/// The way to every file. Clones share connections, which are made on first remote use.
#[derive(Clone, Debug)]
pub struct Storage {
    remotes: Arc<Remotes>,
    host: Option<Arc<HostStore>>,
}

impl Storage {
    /// Touches neither the disk nor the network.
    pub fn new(options: StorageOptions) -> Self {
        Self {
            remotes: Arc::new(Remotes::new(options)),
            host: None,
        }
    }

    /// Reads every path and URL through `host`, and nothing by itself.
    pub fn hosted(host: Arc<dyn Host>) -> Self {
        Self {
            host: Some(Arc::new(HostStore(host))),
            ..Self::new(StorageOptions::default())
        }
    }

    /// The files of a path, directory, Hadoop glob or URL, in byte order of their paths;
    /// `-` is standard input. A child that fails is an item, and the walk goes on.
    pub fn list(&self, pattern: &OsStr, options: &ListOptions) -> Entries {
        self.list_counting(pattern, options, &SkipCounter::default())
    }

    /// Like [`Self::list`], and adds the hidden names that it passes over to `skipped`.
    pub fn list_counting(
        &self,
        pattern: &OsStr,
        options: &ListOptions,
        skipped: &SkipCounter,
    ) -> Entries {
        self.try_list(pattern, options, skipped.clone())
            .unwrap_or_else(|error| Box::new(iter::once(Err(error))))
    }

    fn try_list(
        &self,
        pattern: &OsStr,
        options: &ListOptions,
        skipped: SkipCounter,
    ) -> Result<Entries, Error> {
        let filter = Filter::new(options)?;
        if pattern == "-" {
            return Ok(Box::new(iter::once(Ok(local::standard_input()))));
        }
        let location = self.locate(pattern)?;
        Ok(match Target::of(&location)? {
            Target::Literal(status) if status.kind == Kind::Directory => {
                Box::new(Walk::directory(location, &status, filter, skipped)?)
            }
            Target::Literal(status) => Box::new(iter::once(Entry::named(location, status))),
            Target::Glob { base, glob } => {
                Box::new(Walk::glob(&location, base, glob, filter, skipped)?)
            }
        })
    }

    /// One file, with no globbing.
    pub fn entry(&self, address: &OsStr) -> Result<Entry, Error> {
        if address == "-" {
            return Ok(local::standard_input());
        }
        let location = self.locate(address)?;
        let status = location.status()?;
        Entry::named(location, status)
    }

    /// The Hadoop settings in force, from the files and the overrides. They may hold secrets.
    pub fn hadoop_settings(&self) -> Result<BTreeMap<String, String>, Error> {
        self.remotes.hadoop_settings()
    }

    pub(crate) fn locate(&self, address: &OsStr) -> Result<Location, Error> {
        if address.is_empty() {
            return Err(Error::new(
                ErrorKind::InvalidInput,
                "",
                "the path is empty; use `.` for the working directory",
            ));
        }
        match &self.host {
            Some(host) => Ok(host.locate(address)),
            None => self.remotes.locate(address),
        }
    }
}
