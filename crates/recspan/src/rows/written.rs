//! The rows of the jobs that write files.

use serde::Serialize;

use crate::FilePath;

/// What `clean` did with one input. Bytes are those of the content.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CleanedFile {
    /// The input.
    #[serde(flatten)]
    pub path: FilePath,
    /// The clean file, or `-`; `None` if it was not written because nothing changed.
    pub out: Option<String>,
    /// The file of the bytes that were taken out, if there are any.
    pub quarantine: Option<String>,
    /// The rows that will load: no header, and no blank line that the engine skips.
    pub rows: u64,
    /// All records in the clean file.
    pub kept_records: u64,
    /// Its bytes.
    pub kept_bytes: u64,
    /// The kept records that had a fault, and were mended.
    pub repaired_records: u64,
    /// The lines that were no rows, and were set aside.
    pub dropped_lines: u64,
    /// The records that were taken out.
    pub quarantined_records: u64,
    /// The lines that they touch.
    pub quarantined_lines: u64,
    /// All bytes that were taken out.
    pub quarantined_bytes: u64,
    /// The kept records that were JSON values run together.
    pub rescued_records: u64,
    /// Whether the input is damaged, and this tells only of what came before the damage.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub salvaged: bool,
    /// Whether an earlier run had finished it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub resumed: bool,
    /// From `convert` with an engine: the call that loads the new file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub statement: Option<String>,
    /// How many rows the quarantined records may hold.
    #[serde(skip)]
    pub(crate) lost_rows: u64,
    /// Its dialect, names and number of fields, serialised.
    #[serde(skip)]
    pub(crate) layout: Vec<u8>,
}

/// What `convert` changed in one column of one input.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Respelled {
    /// The input.
    #[serde(flatten)]
    pub path: FilePath,
    /// Its place in the input, from 1.
    pub column: u64,
    /// Its name, escaped.
    pub name: String,
    /// How most of its values were written, such as `%d.%m.%Y` or `1.234,5`.
    pub format: Option<String>,
    /// The values that were given the usual spelling.
    pub values: u64,
    /// Those that stood for NULL, such as `NA`.
    pub nulls: u64,
}

/// One of the files into which `shard` cut an input.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Shard {
    /// The input.
    #[serde(flatten)]
    pub path: FilePath,
    /// The shard.
    pub out: String,
    /// Its records, the header among them.
    pub records: u64,
    /// Its bytes before compression.
    pub content_bytes: u64,
}

/// A file that `restore` wrote.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RestoredFile {
    /// The new file.
    #[serde(flatten)]
    pub path: FilePath,
    /// The bytes of its content.
    pub content_bytes: u64,
    /// Those taken back from quarantine.
    pub restored_bytes: u64,
    /// Whether it is only the readable part of a damaged input.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub salvaged: bool,
}
