//! What can be wrong with compressed data.

use std::{fmt, io};

use crate::codec::Codec;

/// The class of a [`DecodeError`].
#[non_exhaustive]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecodeErrorKind {
    /// The input ends before the compressed data does.
    Truncated,
    /// The data breaks its format or fails a checksum.
    Corrupt,
    /// The input does not start as this codec's data does.
    WrongFormat,
    /// A header asks for more memory than is allowed.
    LimitExceeded,
}

/// A fault in compressed data. It arrives inside an [`io::Error`].
///
/// Its text gives the cause and what to try. The caller adds the file's name and the offset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DecodeError {
    kind: DecodeErrorKind,
    offset: u64,
    message: String,
    likely_codec: Option<Codec>,
}

impl DecodeError {
    /// The class of fault.
    pub fn kind(&self) -> DecodeErrorKind {
        self.kind
    }

    /// Where in the compressed bytes the fault was noticed. The damage may lie elsewhere in the
    /// same block or member.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The codec to try instead, if the data is not in the one that it was read as.
    pub fn likely_codec(&self) -> Option<Codec> {
        self.likely_codec
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for DecodeError {}

fn wrap(kind: DecodeErrorKind, offset: u64, message: String) -> io::Error {
    io::Error::new(
        io::ErrorKind::InvalidData,
        DecodeError {
            kind,
            offset,
            message,
            likely_codec: None,
        },
    )
}

pub(crate) fn truncated(codec: Codec, offset: u64) -> io::Error {
    let message = format!(
        "the {codec} data is truncated; check that the file was written and copied to its end"
    );
    wrap(DecodeErrorKind::Truncated, offset, message)
}

pub(crate) fn corrupt(codec: Codec, offset: u64, cause: impl fmt::Display) -> io::Error {
    let message = format!("the {codec} data is corrupt ({cause}); get a sound copy of the file");
    wrap(DecodeErrorKind::Corrupt, offset, message)
}

/// For bytes after the end of a stream that start no other.
pub(crate) fn trailing_junk(codec: Codec, offset: u64) -> io::Error {
    let message = format!(
        "the {codec} data is followed by other bytes; get a sound copy of the file, \
         or keep only its first {offset} bytes"
    );
    wrap(DecodeErrorKind::Corrupt, offset, message)
}

pub(crate) fn wrong_format(codec: Codec, first_bytes: &[u8]) -> io::Error {
    let (likely_codec, what) = match (Codec::sniff(first_bytes), first_bytes) {
        (Some(other), _) => (Some(other), format!("it looks like {other}")),
        (_, [0x02, 0x21, 0x4c, 0x18, ..]) => (
            None,
            "it is in the legacy format of `lz4 -l`, so pipe it through `lz4 -dc`".to_owned(),
        ),
        _ if first_bytes.starts_with(b"LZ4Block") || first_bytes.starts_with(b"\x82SNAPPY\0") => (
            None,
            "it is in the Java stream format of Spark's event logs, so decompress it first"
                .to_owned(),
        ),
        _ => (Some(Codec::None), "it may be plain text".to_owned()),
    };
    let error = DecodeError {
        kind: DecodeErrorKind::WrongFormat,
        offset: 0,
        message: format!("this is not {codec} data; {what}"),
        likely_codec,
    };
    io::Error::new(io::ErrorKind::InvalidData, error)
}

pub(crate) fn limit_exceeded(codec: Codec, offset: u64, what: &str, limit: usize) -> io::Error {
    let message = format!(
        "the {codec} data asks for a {what} over the limit of {} MiB; if the file is sound, \
         decompress it with the program that wrote it and pipe that in",
        limit >> 20
    );
    wrap(DecodeErrorKind::LimitExceeded, offset, message)
}
