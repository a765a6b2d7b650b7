//! HDFS by its own protocol and by WebHDFS, and what the two share.

mod blocks;
mod cluster;
mod exception;
mod hdfs;
mod mounts;
mod name_nodes;
mod negotiate;
mod security;
mod viewfs;
mod web;
mod webhdfs;

pub(super) use self::hdfs::Hdfs;
pub(super) use self::viewfs::ViewFs;
pub(super) use self::webhdfs::WebHdfs;
use super::conf::{self, Conf};
use crate::store::{
    Child, ChildStatus, Children, Kind, Status, TEMPORARY_PREFIX, path_order, place_of,
};

const NANOS_PER_MILLI: i128 = 1_000_000;

/// A NameNode lists `a` before `a.txt`, but `a/b` comes after it.
fn in_path_order(mut listing: Vec<(String, Status)>) -> Children {
    fn key((name, status): &(String, Status)) -> (&[u8], bool) {
        (name.as_bytes(), status.kind == Kind::Directory)
    }
    listing.sort_by(|a, b| path_order(key(a), key(b)));
    Box::new(listing.into_iter().map(|(name, status)| {
        Ok(Child {
            name: name.into(),
            status: ChildStatus::Known(status),
        })
    }))
}

/// Where a file is written until it is complete.
fn temporary_beside(path: &str) -> String {
    let (parent, _) = path.rsplit_once('/').unwrap_or_default();
    // Forked processes share the state of the generator.
    let (process, random) = (std::process::id(), fastrand::u64(..));
    format!("{parent}/{TEMPORARY_PREFIX}{process:x}-{random:x}")
}
