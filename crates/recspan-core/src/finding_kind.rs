//! The table of all that can be wrong. A kind is one row here, plus the rule that finds it.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Invalid;

/// How a file must be read for a kind of finding to mean anything.
#[derive(Clone, Copy)]
pub(crate) enum Needs {
    Nothing,
    FixedLength,
    /// Records end at LF, CR or CRLF.
    LineEnds,
    /// A table or JSON lines.
    Rows,
    Table,
    Header,
    Quotes,
    /// Quotes or escapes, which can make a terminator data.
    HiddenEnds,
    Json,
}

#[derive(PartialEq)]
enum Scope {
    Record,
    File,
}

struct Row {
    name: &'static str,
    scope: Scope,
    needs: Needs,
    heading: &'static str,
    meaning: &'static str,
    change: &'static str,
}

macro_rules! kinds {
    ($($kind:ident = $name:literal, $scope:ident, $needs:ident, $heading:literal, $meaning:literal, $change:literal;)*) => {
        /// What is wrong with a record, or with a whole file.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum FindingKind {
            $(#[doc = $meaning] #[serde(rename = $name)] $kind,)*
        }

        impl FindingKind {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            // Joined here, because LLVM unrolls a `join` of so many and takes minutes to optimise it.
            const NAMES: &str = concat!($(", ", $name),*);
        }

        static ROWS: &[Row] = &[$(Row {
            name: $name,
            scope: Scope::$scope,
            needs: Needs::$needs,
            heading: $heading,
            meaning: $meaning,
            change: $change,
        }),*];
    };
}

kinds! {
    TooLong = "too_long", Record, Nothing, "Record over the limit",
        "The row is longer than the loader can take.",
        "Shorten its longest value, or put back the line breaks that it lacks.";
    PartialRecord = "partial_record", Record, FixedLength, "Incomplete last record",
        "The file ends in the middle of a record.",
        "Send the whole file again.";
    UnclosedQuote = "unclosed_quote", Record, Quotes, "Quote that never closes",
        "A quotation mark starts a value, and none ends it in the same row.",
        "Add the closing mark. If the mark is part of the value, write it twice and put the value in quotation marks.";
    StrayQuote = "stray_quote", Record, Quotes, "Stray quote",
        "A quotation mark stands in the middle of a value.",
        "Write it twice, and put the whole value in quotation marks.";
    FieldCount = "field_count", Record, Table, "Wrong number of fields",
        "The row has more or fewer values than the table has columns.",
        "Give it one value for each column, and put any value that holds the separator in quotation marks.";
    FieldTooLong = "field_too_long", Record, Rows, "Value too long for its column",
        "A value is longer than its column allows.",
        "Shorten it.";
    InvalidEncoding = "invalid_encoding", Record, Nothing, "Byte that is not valid in the encoding",
        "A character, often a letter with an accent, was saved in another encoding than expected.",
        "Type it again, and save the file as UTF-8.";
    NulByte = "nul_byte", Record, Nothing, "NUL byte",
        "The row holds an invisible character (NUL) that is no text.",
        "Delete it, or type the value again.";
    LineEnding = "line_ending", Record, LineEnds, "Odd line ending",
        "The line ends in another kind of line break than the rest of the file.",
        "Save the file with one kind of line break, and put any value that holds one in quotation marks.";
    NewlineInField = "newline_in_field", Record, HiddenEnds, "Line break inside a value",
        "A value holds a line break, at which the loader would cut the row in two.",
        "Replace the line break with a space.";
    BlankRecord = "blank_record", Record, Rows, "Blank line",
        "The line is empty.",
        "Delete it.";
    RepeatedHeader = "repeated_header", Record, Header, "Repeated header",
        "The row repeats the names of the columns.",
        "Delete it.";
    EndMarker = "end_marker", Record, HiddenEnds, "End-of-data marker",
        "A backslash and a full stop here would be taken for the end of the data.",
        "Delete them, or write the value in another way.";
    InvalidJson = "invalid_json", Record, Json, "Line that is not JSON",
        "The line is not one whole JSON object that the loader can read.",
        "Write each row as valid JSON, on a line of its own.";
    JoinedJson = "joined_json", Record, Json, "Several JSON values on one line",
        "The line holds several JSON values.",
        "Put a line break after each.";
    JsonLimit = "json_limit", Record, Json, "JSON over the engine's limits",
        "A text, a name or a number is longer, or the nesting deeper, than the loader can take.",
        "Shorten it, or nest it less deeply.";
    WrongFormat = "wrong_format", File, Nothing, "File in another format",
        "The file is something other than it is read as.",
        "Export it again in the agreed format.";
    FileLimit = "file_limit", File, Nothing, "File over the engine's limits",
        "The file is larger, or has more columns, than the loader can take.",
        "Send it in several parts.";
    UnsafeDelimiter = "unsafe_delimiter", Record, Nothing, "Delimiter that Hadoop can misread",
        "Hadoop can misread the delimiter here.",
        "End the records with a delimiter that cannot overlap itself.";
    SplitInQuotes = "split_in_quotes", Record, Quotes, "Split that starts inside quotes",
        "A job that reads lines would cut this row in two.",
        "Replace the line breaks in its values with spaces.";
    UnsafeCodec = "unsafe_codec", File, Nothing, "Compression that the engine misreads",
        "The loader would not decompress the file as it should.",
        "Send it uncompressed, or as gzip with a name that ends in .gz.";
    InvalidValue = "invalid_value", Record, Rows, "Value that does not fit its column",
        "The loader would refuse a value, or leave its place empty.",
        "Write it as the column's type asks.";
    MisreadValue = "misread_value", Record, Nothing, "Value that loads as another",
        "A value would load as something other than what is written.",
        "Write it in a way that has only one meaning.";
    NullValue = "null_value", Record, Rows, "Missing value",
        "A column that must have a value has none.",
        "Fill it in.";
    DuplicateKey = "duplicate_key", Record, Rows, "Repeated key",
        "An earlier row has the same key.",
        "Delete one of the two rows, or correct its key.";
    CheckViolation = "check_violation", Record, Rows, "Row that breaks a rule of the table",
        "The row's values break a rule that the table sets.",
        "Correct them.";
    HeaderMismatch = "header_mismatch", File, Table, "Other columns than expected",
        "The names of the columns, or their order, differ from the table's or from those of the other files.",
        "Export the file with the agreed columns, in the agreed order.";
    TooFewRows = "too_few_rows", File, Nothing, "Too few rows",
        "There are fewer rows than expected, or none.",
        "See whether the export finished, and send it again.";
    NotARow = "not_a_row", Record, Nothing, "Title or footer that would load",
        "The line is a title or a footer, which the loader cannot be told to skip.",
        "Delete it.";
    UnsupportedDialect = "unsupported_dialect", File, Nothing, "Form that the engine cannot read",
        "The file is written in a way that the loader cannot be told, such as its separator or its encoding.",
        "Export it as UTF-8 CSV with commas.";
}

impl FindingKind {
    fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// The `kind` of a finding's row.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// Whether it is about a whole file, so that taking records out does not mend it.
    pub fn is_of_whole_file(self) -> bool {
        self.row().scope == Scope::File
    }

    /// A few words to put over a list of such findings.
    pub fn heading(self) -> &'static str {
        self.row().heading
    }

    /// What is wrong, as a sentence for whoever sent the file.
    pub fn meaning(self) -> &'static str {
        self.row().meaning
    }

    /// What that person should change.
    pub fn what_to_change(self) -> &'static str {
        self.row().change
    }

    pub(crate) fn needs(self) -> Needs {
        self.row().needs
    }
}

impl fmt::Display for FindingKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for FindingKind {
    type Err = Invalid;

    fn from_str(name: &str) -> Result<Self, Invalid> {
        let mut all = Self::ALL.iter().copied();
        all.find(|kind| kind.name() == name).ok_or_else(|| {
            Invalid::new(format!(
                "unknown kind of finding {name:?}; choose one of {}",
                Self::NAMES.trim_start_matches(", ")
            ))
        })
    }
}
