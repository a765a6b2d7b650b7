//! The lines of a manifest, which say how to undo a cleaning.
//!
//! Users keep these. A change of meaning needs a new [`VERSION`], and all earlier ones must still
//! be read: the fields that they lack have defaults. docs/quarantine.md describes the format.

use std::borrow::Cow;
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hasher};
use std::ops::Not;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use recspan_core::{Encoding, FindingKind};
use serde::{Deserialize, Serialize};

use crate::content::Input;
use crate::error::{Error, ErrorKind, Result};

pub const VERSION: u32 = 3;
/// No loader's pattern matches this extension, and no codec.
const RECORDS_SUFFIX: &str = ".quarantined";
const MAX_NAME_BYTES: usize = 255;

/// Offsets are those of the original content.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Line {
    Manifest(Header),
    /// Starts an input. Its edits follow in order, and then how it ended.
    Input(InputLine),
    /// Some of the bytes that the rejected rows need before them to be a file of their own.
    Heading {
        text: Bytes,
    },
    Removed(Removal),
    Replaced(Replacement),
    /// Up to version 2: the clean file has the bytes `hex` before each of these.
    Inserted {
        offsets: Vec<u64>,
        hex: String,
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

/// Rejected bytes, which are the next ones in the input's `records` file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Removal {
    pub offset: u64,
    pub length: u64,
    /// The record that they belong to, from 1.
    pub number: u64,
    /// The line of the first finding in them, and how many lines they touch.
    pub line: u64,
    pub lines: u64,
    /// The name of a kind of finding, or of another cause.
    pub reason: Cow<'static, str>,
    pub faults: Vec<Blame>,
    /// Set for a run of records, one on each line, that all have these faults.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lengths: Vec<u64>,
    /// What would make a record of bytes that were only part of one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lacks: Option<Bytes>,
}

/// One finding in a rejected record.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Blame {
    pub kind: Cow<'static, str>,
    /// Set if it is not the line of the record's first finding.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// Its name, or else its number.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub column: String,
    pub problem: Cow<'static, str>,
}

/// The clean file has `new` where the original has `old`. Either may be empty.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Replacement {
    pub offset: u64,
    pub old: Bytes,
    pub new: Bytes,
    pub reason: Cow<'static, str>,
    /// It recurs: each pair is a distance from the last place, and how many times in a row.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<(u64, u64)>,
}

impl Replacement {
    pub fn offsets(&self) -> impl Iterator<Item = u64> {
        let steps = self.steps.iter();
        let distances = steps.flat_map(|&(distance, times)| (0..times).map(move |_| distance));
        [0].into_iter()
            .chain(distances)
            .scan(self.offset, |offset, distance| {
                *offset = offset.saturating_add(distance);
                Some(*offset)
            })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub version: u32,
    /// A checksum of the options that decide what is written.
    pub options_crc32: Option<u32>,
    /// Whether the clean content went to standard output, uncompressed.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub stream: bool,
    /// Whether the rows were written anew, so that only the rejected ones can be restored.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub converted: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InputLine {
    pub path: String,
    /// The clean file.
    pub name: Bytes,
    /// The file of quarantined bytes.
    pub records: Bytes,
    pub codec: String,
    /// Changes when the input does. A pipe has none.
    pub version: Option<String>,
    /// A checksum of where it really is, however that was spelled.
    pub place_crc32: Option<u32>,
    /// The input's read and write bits, which a store without modes would lose.
    pub mode: Option<u32>,
    /// That of the quarantined bytes.
    #[serde(default)]
    pub encoding: Encoding,
}

impl InputLine {
    pub fn of(input: &Input) -> Self {
        let (entry, name) = (&input.entry, input.entry.relative());
        let checksum = |place: PathBuf| crc32fast::hash(place.as_os_str().as_encoded_bytes());
        Self {
            path: input.path.to_string(),
            name: Bytes::of_path(name),
            records: Bytes::of_path(&records_name(name)),
            codec: input.codec.name().to_owned(),
            // Some stores quote an ETag in a reply but not in a listing.
            version: entry
                .version()
                .map(|version| version.trim_matches('"').to_owned()),
            place_crc32: entry.canonical().ok().map(checksum),
            mode: Some(entry.access().mode()),
            encoding: Encoding::default(),
        }
    }
}

/// Where in the quarantine the records of the input with this name go.
pub fn records_name(name: &Path) -> PathBuf {
    let mut file_name = name.file_name().unwrap_or_default().to_owned();
    file_name.push(RECORDS_SUFFIX);
    // The folder `a.quarantined` would clash with the records of a file `a` beside it.
    let may_clash = |folder: &Path| {
        (folder.as_os_str().as_encoded_bytes()).ends_with(RECORDS_SUFFIX.as_bytes())
    };
    if file_name.len() > MAX_NAME_BYTES || name.ancestors().skip(1).any(may_clash) {
        return format!("long-names/{}{RECORDS_SUFFIX}", short_name(name)).into();
    }
    Path::new("records").join(name).with_file_name(file_name)
}

pub(super) fn short_name(name: &Path) -> String {
    let mut hasher = DefaultHasher::new();
    hasher.write(name.as_os_str().as_encoded_bytes());
    format!("{:016x}", hasher.finish())
}

/// The figures of an input's `file` row.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    pub rows: u64,
    pub kept_records: u64,
    pub repaired_records: u64,
    pub rescued_records: u64,
    pub dropped_lines: u64,
    pub quarantined_records: u64,
    pub quarantined_lines: u64,
    /// How many rows the quarantined records may hold.
    pub lost_rows: u64,
}

/// What became of an input.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ending {
    pub content_bytes: u64,
    pub content_crc32: u32,
    pub quarantined_crc32: u32,
    pub kept_bytes: u64,
    pub quarantined_bytes: u64,
    /// The size of the clean file.
    pub stored_bytes: u64,
    #[serde(flatten)]
    pub counts: Counts,
    /// Whether Snappy or LZ4 data has its own frames, and not Hadoop's.
    #[serde(skip_serializing_if = "Not::not")]
    pub standard_frames: bool,
    /// Set if the content is only what could be salvaged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub damage: Option<Damage>,
    /// Why most of its rows were rejected, if one cause shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// How it is compared with the other files. Only `--resume` in the same release reads this.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub layout: String,
    /// The columns that `convert` respelled, and the statement that loads what it wrote.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub statement: Option<String>,
    /// The kinds and messages of its findings as a whole file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<(FindingKind, String)>,
}

/// What was respelled in one column.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub column: u64,
    pub name: String,
    pub format: Option<String>,
    pub values: u64,
    pub nulls: u64,
}

/// Where the decoding of a salvaged input stopped.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Damage {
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

/// Text if it is UTF-8, and else `{"hex":..}`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Bytes {
    Text(String),
    Hex { hex: String },
}

impl Bytes {
    pub fn of(bytes: &[u8]) -> Self {
        match str::from_utf8(bytes) {
            Ok(text) => Self::Text(text.to_owned()),
            Err(_) => Self::Hex {
                hex: hex::encode(bytes),
            },
        }
    }

    fn of_path(path: &Path) -> Self {
        Self::of(path.as_os_str().as_encoded_bytes())
    }

    pub fn to_vec(&self) -> Result<Vec<u8>> {
        match self {
            Self::Text(text) => Ok(text.clone().into_bytes()),
            Self::Hex { hex } => hex::decode(hex).map_err(|_| malformed()),
        }
    }

    pub fn path(&self) -> Result<PathBuf> {
        Ok(OsString::from_vec(self.to_vec()?).into())
    }
}

pub fn malformed() -> Error {
    Error::new(
        ErrorKind::Damaged,
        "the manifest is damaged or was edited; get an unchanged copy of the quarantine",
    )
}
