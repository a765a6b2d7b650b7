use std::ffi::{OsStr, OsString};
use std::{fmt, io};

use crate::Message;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Nothing has this name, or nothing matches this glob.
    NotFound,
    /// The user is known, and may not do this.
    PermissionDenied,
    /// Symbolic links lead back to where they started.
    SymlinkLoop,
    /// The file was cut short, rewritten or replaced after it was listed.
    Changed,
    /// Credentials are missing, or the store does not accept them.
    Credentials,
    /// A server cannot be reached, or keeps failing.
    Network,
    /// A server stayed silent for too long.
    Timeout,
    /// A path, pattern or setting is malformed, or names the wrong kind of thing.
    InvalidInput,
    /// The store, or this build, cannot do what was asked.
    Unsupported,
    /// Any other failure to read or write.
    Io,
}

impl ErrorKind {
    /// The kind's stable name, in snake case.
    pub fn name(self) -> &'static str {
        match self {
            Self::NotFound => "not_found",
            Self::PermissionDenied => "permission_denied",
            Self::SymlinkLoop => "symlink_loop",
            Self::Changed => "changed",
            Self::Credentials => "credentials",
            Self::Network => "network",
            Self::Timeout => "timeout",
            Self::InvalidInput => "invalid_input",
            Self::Unsupported => "unsupported",
            Self::Io => "io",
        }
    }
}

/// A storage failure. Readers and uploads return it wrapped in an [`io::Error`].
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    path: OsString,
    offset: Option<u64>,
    message: Message,
}

impl Error {
    pub(crate) fn new(
        kind: ErrorKind,
        path: impl Into<OsString>,
        message: impl Into<Message>,
    ) -> Self {
        Self {
            kind,
            path: path.into(),
            offset: None,
            message: message.into(),
        }
    }

    pub(crate) fn at(self, offset: u64) -> Self {
        Self {
            offset: Some(offset),
            ..self
        }
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The file concerned, free of secrets.
    pub fn path(&self) -> &OsStr {
        &self.path
    }

    /// The place in the stored file where reading failed.
    pub fn offset(&self) -> Option<u64> {
        self.offset
    }

    /// The cause and what to try, without the path.
    pub fn message(&self) -> &Message {
        &self.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.path.display())?;
        if let Some(offset) = self.offset {
            write!(f, "at byte {offset}: ")?;
        }
        self.message.fmt(f)
    }
}

impl std::error::Error for Error {}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        // Never `UnexpectedEof` or `Interrupted`: decoders take those for an end or a cue to retry.
        let kind = match error.kind {
            ErrorKind::NotFound => io::ErrorKind::NotFound,
            ErrorKind::PermissionDenied => io::ErrorKind::PermissionDenied,
            ErrorKind::Timeout => io::ErrorKind::TimedOut,
            _ => io::ErrorKind::Other,
        };
        io::Error::new(kind, error)
    }
}
