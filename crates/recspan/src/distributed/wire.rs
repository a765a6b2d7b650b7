//! What travels between processes. All of them must run the same release.

use std::ffi::OsString;

use recspan_core::{Summary, Totals};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{File, Task};
use crate::error::{Error, ErrorKind, Result};
use crate::{DecodeErrorKind, StorageErrorKind};

const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// The summary of some neighbouring splits of a file, or its failure.
pub struct Part {
    /// The file's place among the inputs. Parts are in order when sorted by this and `place`.
    pub file: u64,
    pub place: Place,
    pub bytes: Vec<u8>,
}

/// A split's index, and a step in it. A split takes several steps only if it has findings.
pub type Place = (u64, u64);

#[derive(Serialize, Deserialize)]
pub(super) enum Body {
    Stretch(Stretch),
    /// All of a file, and its stored size.
    Whole(File, u64, Totals),
    Steps(super::inspect::Steps),
    Failed(Failure),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Stretch {
    pub file: File,
    pub from: Place,
    pub until: Place,
    pub stored_bytes: u64,
    pub summary: Summary,
}

impl Stretch {
    pub fn is_whole(&self) -> bool {
        (self.from, self.until) == ((0, 0), (self.file.splits, 0))
    }

    pub fn extend(&mut self, next: &Self) -> Result<()> {
        if self.until != next.from {
            return Err(self.gap());
        }
        self.summary.merge(&next.summary)?;
        self.until = next.until;
        self.stored_bytes += next.stored_bytes;
        Ok(())
    }

    pub fn gap(&self) -> Error {
        gap(&self.file)
    }
}

pub(super) fn gap(file: &File) -> Error {
    Error::invalid("a summary of this file was lost or came twice; run the job again")
        .in_file(file.path())
}

/// An [`Error`] of one file.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Failure {
    kind: String,
    path: Option<OsString>,
    offset: Option<u64>,
    message: String,
    message_with_keywords: String,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self {
            kind: error.kind.name().into(),
            path: error.path.map(|path| path.as_os_str().into()),
            offset: error.offset,
            message: error.message,
            message_with_keywords: error.message_with_keywords,
        }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        use DecodeErrorKind::{Corrupt, LimitExceeded, Truncated, WrongFormat};
        use StorageErrorKind::*;
        let storage = [
            NotFound,
            PermissionDenied,
            SymlinkLoop,
            Changed,
            Credentials,
            Network,
            Timeout,
            InvalidInput,
            Unsupported,
        ];
        let decode = [Truncated, Corrupt, WrongFormat, LimitExceeded];
        let kind = (storage.map(ErrorKind::Storage).into_iter())
            .chain(decode.map(ErrorKind::Decode))
            .find(|kind| kind.name() == failure.kind);
        Self {
            kind: kind.unwrap_or(ErrorKind::Storage(Io)),
            path: failure.path.as_deref().map(Into::into),
            offset: failure.offset,
            message: failure.message,
            message_with_keywords: failure.message_with_keywords,
        }
    }
}

impl Task {
    pub fn to_bytes(&self) -> Vec<u8> {
        encode(self)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        decode(bytes)
    }
}

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(&(RELEASE, value)).expect("a Vec takes any value")
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let damaged = |_| Error::invalid("these bytes are not part of a recspan scan");
    let (release, rest): (&str, _) = postcard::take_from_bytes(bytes).map_err(damaged)?;
    if release != RELEASE {
        return Err(Error::invalid(format!(
            "recspan {release} and {RELEASE} are in one job; install the same release on the driver and all executors"
        )));
    }
    postcard::from_bytes(rest).map_err(damaged)
}

impl Part {
    pub(super) fn new(file: u64, place: Place, body: &Body) -> Self {
        Self {
            file,
            place,
            bytes: encode(body),
        }
    }
}
