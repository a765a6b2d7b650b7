//! What the user says of a load.

use std::num::NonZeroU64;

use recspan_core::judge::MAX_COLUMNS;
use recspan_core::{Dialect, Encoding, FileDialect, FindingKind, Format, Framing, Unit};
use recspan_source::message;
use recspan_types::infer::Hints;

use super::{Engine, Limit, Schema};
use crate::error::{Error, Result};

/// How files are written, and what their records must pass. What is `None` was not given.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Load {
    /// Where records end, and for a table where fields do. Without it or [`Self::jsonl`], each
    /// file's format is detected.
    pub framing: Option<Framing>,
    /// Each record is one JSON value.
    pub jsonl: bool,
    /// Whether a table's first row names its columns.
    pub header: Option<bool>,
    /// The lines before the first row, such as a title. They are not judged.
    pub skip_lines: Option<u64>,
    /// The lines after the last row, such as totals.
    pub skip_footer: Option<u64>,
    /// What the loader will be told. Naming one has the bytes checked, even with no engine.
    pub encoding: Option<Encoding>,
    /// The fields in a row, up to 100,000. By default, those in the first row.
    pub fields: Option<NonZeroU64>,
    /// The system whose rules apply.
    pub engine: Option<&'static Engine>,
    /// The JVM's heap, from which the limit of Spark and Hadoop follows.
    pub heap: Option<u64>,
    /// The longest record that passes. It replaces the engine's limit.
    pub max_length: Option<u64>,
    /// Limits on values. One for a column replaces one for all columns.
    pub max_field_lengths: Vec<FieldLimit>,
    /// What [`Self::max_field_lengths`] count.
    pub unit: Unit,
    /// The rows that all files together must have. By default 1 for tables and JSON lines.
    pub min_rows: Option<u64>,
    /// Findings that are not reported, and whose records stay.
    pub allow: Vec<FindingKind>,
    /// What the loader will be told is NULL, in place of its own markers.
    pub nulls: Vec<String>,
    /// How dates are written, in `strftime`'s letters.
    pub date_format: Option<String>,
    /// How timestamps are.
    pub timestamp_format: Option<String>,
    /// Whether `1,200` is a little over one, where nothing else tells.
    pub decimal_comma: bool,
    /// The table's name.
    pub table: Option<String>,
    /// Set by [`Self::with_schema`].
    pub(crate) schema: Option<Schema>,
    /// Set by a job for which even a file of one column is a table.
    pub(crate) wants_columns: bool,
    /// Shrinks the engine's limit, and keeps its way of counting.
    #[cfg(test)]
    pub(crate) scaled_limit: Option<u64>,
}

impl Load {
    /// Spark's default for an executor.
    pub const DEFAULT_HEAP: u64 = 1 << 30;

    /// The limit on a record's length.
    #[doc(hidden)]
    pub fn limit(&self) -> Limit {
        self.limit_for(self.engine)
    }

    pub(super) fn limit_for(&self, engine: Option<&'static Engine>) -> Limit {
        let heap = self.heap.unwrap_or(Self::DEFAULT_HEAP);
        let limit = Limit::of_engine(engine.unwrap_or_default(), heap);
        #[cfg(test)]
        let limit = self
            .scaled_limit
            .map_or(limit, |bytes| limit.scaled_to(bytes));
        self.max_length.map_or(limit, Limit::max_length)
    }

    /// The format that the engine stands for, unless the options name another that it reads.
    pub(super) fn engine_format(&self) -> Option<Format> {
        let names_json = self.jsonl && self.engine?.reads(Format::Jsonl);
        self.engine?.usual_format.filter(|_| !names_json)
    }

    /// The dialect that the options and the engine spell out, with defaults for the rest.
    pub(crate) fn given_dialect(&self) -> Result<FileDialect> {
        let asked = self.framing.clone().unwrap_or_default();
        let own = self.engine_format();
        let names_lines = self.framing == Some(Framing::lines()) && !self.jsonl;
        let framing = match own {
            Some(Format::Csv) if asked.dialect().is_none() && !names_lines => {
                asked.with_csv(Dialect::default())?
            }
            _ => asked,
        };
        let is_table = framing.dialect().is_some();
        if is_table && self.jsonl {
            return Err(Error::invalid(
                message!(jsonl; "{jsonl} is for JSON lines, and the other options or the engine read a table"),
            ));
        }
        Ok(FileDialect {
            jsonl: self.jsonl || !is_table && own == Some(Format::Jsonl),
            header: is_table && self.header.unwrap_or(true),
            skip_lines: self.skip_lines.unwrap_or(0),
            skip_footer: self.skip_footer.unwrap_or(0),
            encoding: self.encoding.unwrap_or_default(),
            framing,
            ..FileDialect::default()
        })
    }

    /// The same for a file that must be a table, though no option says of which sort.
    pub(crate) fn given_table(&self) -> Result<FileDialect> {
        let framing = Some(Framing::lines().with_csv(Dialect::default())?);
        Self {
            framing,
            ..self.clone()
        }
        .given_dialect()
    }

    /// What settles the values that fit two readings.
    pub(crate) fn hints(&self) -> Hints {
        let formats = || self.date_format.iter().chain(&self.timestamp_format);
        let ends_in_short_year = |format: &String| format.find("%y") > format.find("%d");
        Hints {
            decimal_comma: self.decimal_comma,
            short_years: formats().any(ends_in_short_year),
            day_first: formats().find_map(|format| Some(format.find("%d")? < format.find("%m")?)),
        }
    }

    /// Refuses settings that suit no file.
    pub(crate) fn validate(&self) -> Result<()> {
        if let Some(engine) = self.engine.filter(|engine| !engine.has_heap())
            && self.heap.is_some()
        {
            return Err(Error::invalid(
                message!(heap; "{heap} is for the engines spark and hadoop; the limit of {} is fixed",
                    engine.name()
                ),
            ));
        }
        if self.fields.map(u64::from) > Some(MAX_COLUMNS) {
            return Err(Error::invalid(
                message!(fields; "{fields} takes at most {MAX_COLUMNS}"
                ),
            ));
        }
        self.validate_formats()?;
        let dialect = match self.detects() && self.is_meant_as_table() {
            true => self.given_table()?,
            false => self.given_dialect()?,
        };
        self.with_dialect(dialect).map(drop)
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
