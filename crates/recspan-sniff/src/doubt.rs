//! What speaks against reading a file as it is read.

use recspan_core::FileDialect;
use serde::{Deserialize, Serialize};

/// One reason why a file's records may not be what its owner expects.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Doubt {
    /// It cannot be cut into lines.
    NotText(Foreign),
    /// An HTML or XML page.
    Markup,
    /// Nothing but a server's few words, such as `Access Denied`.
    Refusal,
    /// One JSON value over many lines, or one array of all the objects.
    JsonDocument,
    /// Each row is one quoted field that holds the real fields.
    WrappedRows,
    /// Another reading fits.
    OtherReading {
        /// The first thing in which it differs.
        setting: Setting,
        /// The whole of it.
        dialect: FileDialect,
        /// Whether the present reading does not fit.
        is_sure: bool,
    },
    /// The first row is unlike the rest, and no title.
    OddFirstRow {
        /// The fields that it has.
        fields: u64,
        /// Those that nearly all other rows have.
        usual: u64,
    },
    /// The header's line ends in another way than most rows'.
    OddHeaderEnd {
        /// Whether it ends in a lone CR.
        is_cr: bool,
    },
    /// Runs of spaces align the columns, which no separator describes.
    AlignedColumns,
}

/// A part of a dialect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Setting {
    /// Table, JSON lines or lines.
    Format,
    /// What stands between fields.
    Separator,
    /// The quote, or that there is none.
    Quote,
    /// What makes the next byte data.
    Escape,
    /// The lines before the header.
    Title,
    /// Whether the first row is data.
    Header,
    /// The lines after the last row.
    Footer,
}

/// What a file is that is not text in an encoding that extends ASCII.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Foreign {
    Zip,
    /// An Excel or OpenDocument workbook.
    Workbook,
    Tar,
    Parquet,
    Orc,
    Avro,
    SequenceFile,
    Lzo,
    Pdf,
    Image,
    Sqlite,
    /// Records that each start with a 4-byte length.
    LengthPrefixed,
    Ebcdic,
    Utf16 {
        is_big_endian: bool,
        has_crlf: bool,
    },
    Utf32,
    /// Nothing but the byte 0.
    Nuls,
    /// Of no format that has a signature here.
    Binary,
}
