//! What the user says a file holds.

use std::num::NonZeroU64;

use recspan_core::{Encoding, FindingKind, Unit};

/// What the records of a file should hold, beyond where they end.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shape {
    /// Each record is one JSON value.
    pub jsonl: bool,
    /// The lines before the first row, such as a title. They are not judged.
    pub skip_lines: u64,
    /// Whether a table's first row names its columns.
    pub header: bool,
    /// The fields in a row, up to [`Self::MAX_COLUMNS`]. By default, those in the first row.
    pub fields: Option<NonZeroU64>,
    /// What the loader will be told. Naming one has the bytes checked, even with no engine.
    pub encoding: Option<Encoding>,
    /// Limits on values. One for a column replaces one for all columns.
    pub max_field_lengths: Vec<FieldLimit>,
    /// What [`Self::max_field_lengths`] count.
    pub unit: Unit,
    /// Findings that are not reported, and whose records stay.
    pub allow: Vec<FindingKind>,
}

impl Shape {
    /// The most columns that a table may have.
    pub const MAX_COLUMNS: u64 = 100_000;
}

impl Default for Shape {
    fn default() -> Self {
        Self {
            jsonl: false,
            skip_lines: 0,
            header: true,
            fields: None,
            encoding: None,
            max_field_lengths: Vec::new(),
            unit: Unit::Bytes,
            allow: Vec::new(),
        }
    }
}

/// The longest value that a column takes, without its quoting.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldLimit {
    /// A name in the header, or else a number from 1. `None` stands for every column.
    pub column: Option<String>,
    /// A value of exactly this length passes.
    pub length: u64,
}

impl FieldLimit {
    /// A limit for `column`, or for every column.
    pub fn new(column: Option<String>, length: u64) -> Self {
        Self { column, length }
    }
}
