//! The rows that say how files are written.

use recspan_core::{Encoding, Format, Framing};
use serde::Serialize;

use crate::FilePath;

/// How a file was read. What does not apply to its format is `None`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FoundDialect {
    /// The file.
    #[serde(flatten)]
    pub path: FilePath,
    /// What its records are.
    pub format: Format,
    /// What stands between fields.
    pub separator: Option<String>,
    /// What stands around them.
    pub quote: Option<String>,
    /// What makes the next byte data.
    pub escape: Option<String>,
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// The lines before the header or the first row.
    pub skip_lines: u64,
    /// The lines after the last row.
    pub skip_footer: u64,
    /// It is UTF-8 unless another was given.
    pub encoding: Encoding,
    /// The names of the fields above that options decided, and not the file.
    pub given: Vec<&'static str>,
    /// Where the engine takes its records to end.
    #[doc(hidden)]
    #[serde(skip)]
    pub framing: Framing,
    /// The SQL type of each field, if there is a table.
    #[doc(hidden)]
    #[serde(skip)]
    pub column_types: Vec<String>,
}

/// The files of a run that have one header, where not all do. The layout that the others should have
/// had comes before them.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Layout {
    /// The first of them.
    #[serde(flatten)]
    pub path: FilePath,
    /// The last.
    pub last_path: String,
    /// How many they are.
    pub files: u64,
    /// The number of columns.
    pub fields: u64,
    /// Their names, escaped. There are none with no header.
    pub names: Vec<String>,
    /// What differs from the layout that they should have had.
    pub difference: Option<String>,
}

/// What to run next on one file. Each holds options, quoted for a shell.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Retry {
    /// `check`, with these in place of all the options that describe the file.
    Dialect(String),
    /// `check`, with these too.
    More(String),
    /// `convert`, with these too.
    Convert(String),
}

impl Retry {
    /// One command that follows both pieces of advice. `convert` finds a dialect by itself.
    pub fn and(self, next: Self) -> Self {
        match (self, next) {
            (_, convert @ Self::Convert(_)) | (convert @ Self::Convert(_), _) => convert,
            (Self::Dialect(first), Self::More(next)) => Self::Dialect(format!("{first} {next}")),
            (first, _) => first,
        }
    }
}
