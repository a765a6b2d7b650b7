//! What can go wrong, with the file, the place and the cause.

use std::{fmt, io};

use recspan_codec::{DecodeError, DecodeErrorKind};
use recspan_core::Invalid;
use recspan_source::{ErrorKind as StorageErrorKind, Message, message};
use serde::{Serialize, Serializer};

use crate::FilePath;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be listed, read or written.
    Storage(StorageErrorKind),
    /// Compressed data could not be decoded.
    Decode(DecodeErrorKind),
    /// The options cannot be used, or do not suit the file.
    InvalidInput,
    /// A cleaned file or a quarantine folder is not as `clean` left it.
    Damaged,
    /// [`Progress::cancel`](crate::Progress::cancel) was called.
    Cancelled,
}

impl ErrorKind {
    /// The `kind` of a JSON error row.
    pub fn name(self) -> &'static str {
        match self {
            Self::Storage(kind) => kind.name(),
            Self::Decode(DecodeErrorKind::Truncated) => "truncated",
            Self::Decode(DecodeErrorKind::WrongFormat) => "wrong_format",
            Self::Decode(DecodeErrorKind::LimitExceeded) => "limit_exceeded",
            Self::Decode(_) => "corrupt",
            Self::InvalidInput => StorageErrorKind::InvalidInput.name(),
            Self::Damaged => "damaged",
            Self::Cancelled => "cancelled",
        }
    }
}

impl Serialize for ErrorKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// A failure of one file, or of a whole job.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Error {
    /// Its class.
    pub kind: ErrorKind,
    /// The file concerned, if there is one.
    #[serde(flatten)]
    pub path: Option<FilePath>,
    /// The place in the stored file.
    pub offset: Option<u64>,
    /// The cause and what to try, with options spelled as on the command line.
    pub message: String,
    /// The same, with options spelled as the keywords of Python and the JVM.
    #[serde(skip)]
    pub message_with_keywords: String,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<Message>) -> Self {
        let message = message.into();
        Self {
            kind,
            path: None,
            offset: None,
            message: message.with_flags,
            message_with_keywords: message.with_keywords,
        }
    }

    pub(crate) fn invalid(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "the job was cancelled")
    }

    /// Adds to the end of its message.
    pub(crate) fn and(mut self, more: impl Into<Message>) -> Self {
        let more = more.into();
        self.message += &more.with_flags;
        self.message_with_keywords += &more.with_keywords;
        self
    }

    /// Names the file, unless the error names one already.
    pub(crate) fn in_file(self, path: impl Into<FilePath>) -> Self {
        Self {
            path: self.path.or_else(|| Some(path.into())),
            ..self
        }
    }

    pub(crate) fn at(self, offset: u64) -> Self {
        Self {
            offset: Some(offset),
            ..self
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(formatter, "{path}: ")?;
        }
        if let Some(offset) = self.offset {
            write!(formatter, "at byte {offset}: ")?;
        }
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<recspan_source::Error> for Error {
    fn from(error: recspan_source::Error) -> Self {
        let plain = Self::new(ErrorKind::Storage(error.kind()), error.message().clone());
        Self {
            offset: error.offset(),
            ..plain.in_file(error.path())
        }
    }
}

impl From<Invalid> for Error {
    fn from(invalid: Invalid) -> Self {
        Self::invalid(invalid.to_string())
    }
}

/// Readers and writers can only return an [`io::Error`], so they carry the real one inside it.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let inner = error.get_ref();
        if let Some(ours) = inner.and_then(|inner| inner.downcast_ref::<Self>()) {
            ours.clone()
        } else if let Some(storage) =
            inner.and_then(|inner| inner.downcast_ref::<recspan_source::Error>())
        {
            storage.clone().into()
        } else if let Some(decode) = inner.and_then(|inner| inner.downcast_ref::<DecodeError>()) {
            let message = match decode.likely_codec() {
                Some(likely) => message!(codec; "{decode}, so try {codec} {likely}"),
                None => decode.to_string().into(),
            };
            Self::new(ErrorKind::Decode(decode.kind()), message).at(decode.offset())
        } else {
            Self::new(ErrorKind::Storage(StorageErrorKind::Io), error.to_string())
        }
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}
