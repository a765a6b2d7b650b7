//! Storage for recspan: one synchronous interface to list, read and write files wherever they are.
//!
//! Calls block, so async code must make them from a blocking thread.
//!
//! ```no_run
//! use recspan_source::{ListOptions, Storage, StorageOptions};
//!
//! let storage = Storage::new(StorageOptions::default());
//! for entry in storage.list("logs/2026-*".as_ref(), &ListOptions::default()) {
//!     let entry = entry?;
//!     let bytes = std::io::copy(&mut entry.stream()?, &mut std::io::sink())?;
//!     println!("{}: {bytes}", entry.path().display());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The Cargo features `hdfs`, `object-stores` and `http` add the remote stores, and are on by default.

#![deny(missing_docs)]
// Code that several stores share is not tied to the features of each.
#![cfg_attr(
    not(all(feature = "hdfs", feature = "object-stores")),
    allow(dead_code, unused_imports, unused_variables, unreachable_code)
)]

mod access;
mod encoding;
mod entry;
mod error;
mod filter;
mod folder;
mod glob;
mod hidden;
mod host;
mod local;
mod message;
mod options;
mod process;
mod reach;
#[cfg_attr(not(feature = "http"), path = "no_remote.rs")]
mod remote;
mod scheme;
mod source;
mod storage;
mod store;
mod walk;
mod watch;

pub use access::{Access, WriteOptions};
pub use entry::Entry;
pub use error::{Error, ErrorKind};
pub use filter::ListOptions;
pub use folder::{Claim, Folder, Upload};
pub use hidden::{SkipCounter, Skipped};
pub use host::{Host, HostFile, HostOutput};
pub use local::{allow_mapped_reading, open_file_limit, widen_pipe};
pub use message::Message;
pub use options::StorageOptions;
pub use process::discard_unfinished_files;
pub use reach::Reach;
pub use scheme::is_remote;
pub use source::{BlockLayout, Lender, Source, StoredBlock};
pub use storage::Storage;
