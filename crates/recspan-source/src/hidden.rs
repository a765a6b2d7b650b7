//! The names that Spark passes over when it reads a directory, and a count of those skipped.

use std::ffi::OsString;
use std::sync::{Arc, Mutex};

use crate::glob::Part;
use crate::process::lock;
use crate::store::TEMPORARY_PREFIX;

/// Ends the name of a file that `hadoop fs -put` has not finished.
const COPYING: &[u8] = b"._COPYING_";

/// A name such as `_day=1` is a partition, and so holds data.
fn starts_hidden(name: &[u8]) -> bool {
    name.starts_with(b".") || name.starts_with(b"_") && !name.contains(&b'=')
}

pub(crate) fn is_hidden(name: &[u8]) -> bool {
    starts_hidden(name) || name.ends_with(COPYING)
}

/// Whether a glob that matches this name spells out what makes it hidden.
pub(crate) fn is_asked_for(name: &[u8], part: &Part) -> bool {
    (!starts_hidden(name) || part.starts_literally())
        && (!name.ends_with(COPYING) || part.ends_literally())
}

/// Whether a hidden name is one that tools leave beside data, and that holds no records.
fn is_marker(name: &[u8]) -> bool {
    const NAMES: [&str; 4] = ["_SUCCESS", "_metadata", "_common_metadata", ".DS_Store"];
    const PREFIXES: [&str; 3] = ["_started_", "_committed_", TEMPORARY_PREFIX];
    NAMES.iter().any(|marker| name == marker.as_bytes())
        || PREFIXES
            .iter()
            .any(|start| name.starts_with(start.as_bytes()))
        || name.ends_with(b".crc")
}

/// The hidden names that listings have passed over so far. A directory counts once, and a name
/// that a filter or a glob leaves out anyway does not count.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skipped {
    /// Files that hold no records, such as `_SUCCESS` and checksums that end in `.crc`.
    pub markers: u64,
    /// All other files and directories, which may hold data.
    pub others: u64,
    /// The path of the first of the others.
    pub first_other: Option<OsString>,
}

/// Counts for [`Storage::list_counting`](crate::Storage::list_counting). Clones share one count.
#[derive(Clone, Debug, Default)]
pub struct SkipCounter(Arc<Mutex<Skipped>>);

impl SkipCounter {
    /// The count so far. It is complete once the listings have ended.
    pub fn get(&self) -> Skipped {
        let count = lock(&self.0);
        count.clone()
    }

    pub(crate) fn add(&self, name: &[u8], path: impl FnOnce() -> OsString) {
        let mut count = lock(&self.0);
        if is_marker(name) {
            count.markers += 1;
        } else {
            count.others += 1;
            count.first_other.get_or_insert_with(path);
        }
    }
}
