//! The lines of a manifest, which say how to undo a cleaning.
//!
//! Users keep these. A change of meaning needs a new [`VERSION`], and all earlier ones must still
//! be read: the fields that version 1 lacks have defaults. docs/quarantine.md describes the format.

use std::borrow::Cow;
use std::ffi::OsString;
use std::ops::Not;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::edit::Verdicts;
use crate::error::{Error, ErrorKind, Result};

pub(super) const VERSION: u32 = 2;

/// Offsets are those of the original content.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Line {
    Manifest(Header),
    /// Starts an input. Its edits follow in order, and then how it ended.
    Input(InputLine),
    /// These bytes are the next ones in the input's `records` file.
    Removed {
        offset: u64,
        length: u64,
        number: u64,
        #[serde(default)]
        line: u64,
        #[serde(default)]
        lines: u64,
        reason: Cow<'static, str>,
    },
    /// The clean file has the bytes `hex` before each of these.
    Inserted {
        offsets: Vec<u64>,
        hex: String,
        reason: Insertion,
    },
    Done(Ending),
    /// No clean file was written, since it would equal the input.
    Unchanged(Ending),
    Failed,
    /// A path that could not be listed, so that whatever it holds is missing.
    Unlisted {
        path: String,
        message: String,
    },
    /// Has the checksum of all lines before it.
    End {
        crc32: u32,
    },
}

impl Line {
    /// With its terminator.
    pub fn text(&self) -> Vec<u8> {
        let mut text = serde_json::to_vec(self).expect("a line has only text keys");
        text.push(b'\n');
        text
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Header {
    pub version: u32,
    /// A checksum of the options that decide what is written.
    pub options_crc32: Option<u32>,
    /// Whether the clean content went to standard output, uncompressed.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub stream: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct InputLine {
    pub path: String,
    /// The clean file.
    pub name: Name,
    /// The file of quarantined bytes.
    pub records: Name,
    pub codec: String,
    /// Changes when the input does. A pipe has none.
    pub version: Option<String>,
    /// The input's read and write bits, which a store without modes would lose.
    pub mode: Option<u32>,
}

/// What became of an input.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Ending {
    pub content_bytes: u64,
    pub content_crc32: u32,
    pub quarantined_crc32: u32,
    pub kept_bytes: u64,
    pub quarantined_bytes: u64,
    /// The size of the clean file.
    pub stored_bytes: u64,
    #[serde(flatten)]
    pub verdicts: Verdicts,
    /// Whether Snappy or LZ4 data has its own frames, and not Hadoop's.
    #[serde(skip_serializing_if = "Not::not")]
    pub standard_frames: bool,
    /// Set if the content is only what could be salvaged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub damage: Option<Damage>,
}

/// Where the decoding of a salvaged input stopped.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Damage {
    /// The kind of the error.
    pub cause: String,
    pub stored_offset: u64,
    /// How much of the content passed a checksum.
    pub checked_bytes: u64,
}

impl Damage {
    /// What was lost, and how far the rest can be trusted.
    pub fn describe(&self, content_bytes: u64) -> String {
        let Self {
            cause,
            stored_offset,
            checked_bytes,
        } = self;
        let trust = match *checked_bytes {
            checked if checked >= content_bytes => "checksums covered all that was read".to_owned(),
            0 => "no checksum covered what was read, so it may be wrong".to_owned(),
            checked => format!(
                "no checksum covered what follows byte {checked} of the content, so that may be wrong"
            ),
        };
        format!(
            "this is not the whole: the input is {cause} at byte {stored_offset}, and only {content_bytes} bytes of content could be read; {trust}"
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Insertion {
    /// A CR became a CRLF, or it would have fused with the LF of a blank line.
    TerminatorChangedToCrlf,
    /// A BOM, or the same bytes at the start of the new first record would be taken for one.
    ProtectiveBom,
    JsonTerminator,
}

/// A relative path: text if it is UTF-8, and else `{"hex":..}`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Name {
    Text(String),
    Bytes { hex: String },
}

impl Name {
    pub fn of(path: &Path) -> Self {
        let as_hex = || Self::Bytes {
            hex: hex::encode(path.as_os_str().as_encoded_bytes()),
        };
        path.to_str()
            .map_or_else(as_hex, |text| Self::Text(text.to_owned()))
    }

    pub fn path(&self) -> Result<PathBuf> {
        Ok(match self {
            Self::Text(text) => text.into(),
            Self::Bytes { hex } => {
                OsString::from_vec(hex::decode(hex).map_err(|_| malformed())?).into()
            }
        })
    }
}

pub(super) fn malformed() -> Error {
    Error::new(
        ErrorKind::Damaged,
        "the manifest is damaged or was edited; get an unchanged copy of the quarantine",
    )
}
