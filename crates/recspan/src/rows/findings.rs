//! The rows of `check` and `verify`, and the notes of every job.

use std::ops::Range;

use recspan_core::FindingKind;
use recspan_core::judge::Code;
use serde::Serialize;

use super::{Retry, Row};
use crate::FilePath;

/// Something that makes a job fail or misread.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The name of a [`FindingKind`]. Later releases may add kinds.
    pub kind: &'static str,
    /// The file.
    #[serde(flatten)]
    pub path: FilePath,
    /// The record's, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub number: Option<u64>,
    /// The line that holds `offset`, as an editor counts: from 1, each ended by an LF.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// Of the guilty byte, or else of the record, in the content; for `unsafe_codec`, in the stored
    /// file.
    pub offset: u64,
    /// Of the record or the field that is too long.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub length: Option<u64>,
    /// The fields that the row has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fields: Option<u64>,
    /// The fields that it should have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<u64>,
    /// The column of a field that is too long, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u64>,
    /// That column's name in the header, escaped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The start of that column's value, escaped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The name of the `CHECK` that is false, or its SQL if it has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub constraint: Option<String>,
    /// The file of the kept row that has the same key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_path: Option<String>,
    /// The line on which that row starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_line: Option<u64>,
    /// The bytes at `offset` and around it, escaped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview: Option<String>,
    /// What is wrong, and what to do.
    pub message: String,
    /// The bytes of its record, and exactly what is wrong there.
    #[serde(skip)]
    pub(crate) record: Option<Range<u64>>,
    #[serde(skip)]
    pub(crate) code: Option<Code>,
    /// Whether a [`Row::Layout`] will sum it up.
    #[doc(hidden)]
    #[serde(skip)]
    pub is_of_a_layout: bool,
    #[serde(skip)]
    pub(crate) retry: Option<Retry>,
}

impl Finding {
    /// What is wrong with its record, with no word of engines or options.
    #[doc(hidden)]
    pub fn problem(&self) -> Option<String> {
        self.code.as_ref().map(Code::to_string)
    }

    pub(crate) fn new(kind: FindingKind, path: &FilePath, offset: u64, message: String) -> Self {
        Self {
            kind: kind.name(),
            path: path.clone(),
            number: None,
            line: None,
            offset,
            length: None,
            fields: None,
            expected: None,
            column: None,
            name: None,
            value: None,
            constraint: None,
            first_path: None,
            first_line: None,
            preview: None,
            message,
            record: None,
            code: None,
            is_of_a_layout: false,
            retry: None,
        }
    }
}

/// A likely cause or an oddity, with what to do about it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Note {
    /// What it is about. Later releases may add kinds.
    pub kind: &'static str,
    /// The file.
    #[serde(flatten)]
    pub path: FilePath,
    /// The place in the content, or 0 for the whole file.
    pub offset: u64,
    /// The column that it is about, escaped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// How many of that column's values it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u64>,
    /// The line of the first of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// What was seen, and what to do.
    pub message: String,
    #[serde(skip)]
    pub(crate) retry: Option<Retry>,
}

impl Note {
    pub(crate) fn row(
        kind: &'static str,
        path: &FilePath,
        offset: u64,
        message: impl Into<String>,
    ) -> Row {
        Row::Note(Self::new(kind, path, offset, message.into()))
    }

    pub(crate) fn new(kind: &'static str, path: &FilePath, offset: u64, message: String) -> Self {
        Self {
            kind,
            path: path.clone(),
            offset,
            name: None,
            count: None,
            line: None,
            message,
            retry: None,
        }
    }
}

/// The end of one file's findings.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CheckedFile {
    /// The file.
    #[serde(flatten)]
    pub path: FilePath,
    /// The records in it.
    pub records: u64,
    /// The findings that came before this row.
    pub findings: u64,
    /// The records that have a finding. `verify` does not count them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rejected_records: Option<u64>,
    /// The further rows that those may hold, in their quotes or as joined JSON values.
    #[serde(skip)]
    pub(crate) hidden_rows: u64,
    /// Whether it is something other than it was read as, so that its figures mean nothing.
    #[doc(hidden)]
    #[serde(skip)]
    pub is_misread: bool,
    /// Whether `clean` would fail for its header, or for the share of rows that it would lose.
    #[doc(hidden)]
    #[serde(skip)]
    pub is_beyond_cleaning: bool,
    /// The kinds of finding that were looked for.
    pub checked: Vec<FindingKind>,
    /// What the table asks of its rows, and was not tested.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unchecked: Vec<String>,
    /// The whole call that the verdict holds for, if an engine was named and some call can load the
    /// file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub statement: Option<String>,
    /// Set when the engine has a setting that would let every record load.
    #[serde(flatten)]
    pub remedy: Option<Remedy>,
}

/// An engine's setting, and its smallest sufficient value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Remedy {
    /// The setting's name.
    pub setting: &'static str,
    /// In bytes.
    pub setting_value: u64,
    /// Both, as the engine spells them.
    pub advice: String,
}

/// The rejected records of a whole run, against its budget.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Budget {
    /// All records.
    pub records: u64,
    /// Those that have a finding, or went to the quarantine.
    pub rejected_records: u64,
    /// How many may be rejected.
    pub allowed_records: u64,
    /// The files that failed, were salvaged or have a finding as a whole. No budget covers those.
    pub faulty_files: u64,
    /// Whether the run passes.
    pub within: bool,
}

/// What became of all the inputs of `clean`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CleanOutcome {
    /// The clean files that this run wrote.
    pub written_files: u64,
    /// Those that an earlier run had finished.
    pub resumed_files: u64,
    /// The files that were not written because nothing in them changed.
    pub unchanged_files: u64,
    /// The files and folders that were skipped as hidden.
    pub hidden_names: u64,
    /// The files that failed, and the paths that could not be listed.
    pub failed_files: u64,
    /// The list of rejected rows, unless every input failed.
    pub rejects: Option<String>,
    /// Whether nothing failed and any budget was kept, so that a folder got `_SUCCESS`.
    pub success: bool,
}
