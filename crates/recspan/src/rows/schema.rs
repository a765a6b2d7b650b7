//! The rows of `schema`.

use serde::Serialize;

pub use recspan_types::infer::DataType;

/// What one column of all the inputs holds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct InferredColumn {
    /// Counted from 1.
    pub column: u64,
    /// From the header, made distinct, and valid for the engine.
    pub name: String,
    /// The narrowest type that loses nothing.
    pub data_type: DataType,
    /// The engine's type. It is that of text if the engine cannot read the values as `data_type`.
    pub sql_type: Option<String>,
    /// The values' spelling, unless it is the usual one: `%d.%m.%Y`, `1.234,5`, `yes/no`.
    pub format: Option<String>,
    /// The rows in which it is NULL or empty.
    pub nulls: u64,
    /// The word that stands for NULL in it; the commonest, if several do.
    pub null_text: Option<String>,
    /// The least value, in the usual spelling; of text, its first 80 bytes.
    pub min: Option<String>,
    /// The greatest.
    pub max: Option<String>,
    /// The width of the widest value.
    pub max_bytes: u64,
    /// The same, in characters.
    pub max_chars: u64,
    /// Why it is wider than most of its values.
    pub reason: Option<String>,
    /// Where that first shows.
    pub reason_line: Option<u64>,
    /// A decimal's digits, with room for greater values.
    pub precision: Option<u64>,
    /// The digits after the point, of a decimal or of seconds.
    pub scale: Option<u64>,
}

/// The last row of `schema`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct InferredTable {
    /// As it was given, or after the input.
    pub name: String,
    /// The files that it was inferred from.
    pub files: u64,
    /// Their rows without a fault.
    pub rows: u64,
    /// Those with one, which were not looked at.
    pub left_out: u64,
    /// Every word that stands for NULL in some column.
    pub null_texts: Vec<String>,
    /// With an engine: the script that creates the table and loads the files.
    pub sql: Option<String>,
}
