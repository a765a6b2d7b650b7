//! The template of a statement.

use recspan_core::FindingKind;

use crate::Syntax;

/// Some text of a statement. It is written if its slot has a value, which takes the place of `{}`.
pub(crate) type Clause = (&'static str, Slot);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Template {
    pub syntax: Syntax,
    pub paths: Paths,
    /// In groups, so that templates can share some.
    pub clauses: &'static [&'static [Clause]],
}

/// Where a loader can read a file, and how it is told.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Paths {
    pub local: Local,
    /// Those of the URLs that it reads.
    pub schemes: &'static [&'static str],
    /// What is put before the name of a file that it cannot reach, for the user to replace.
    pub stand_in: &'static str,
    pub wildcards: Wildcards,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Local {
    AsGiven,
    /// A server opens it, which has another working folder.
    Absolute,
    /// With `file://`.
    Url,
    OutOfReach,
}

/// How `*`, `?` and `[` in a path are kept from matching other files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wildcards {
    None,
    InBrackets,
    Backslashed,
}

/// What a clause says. A slot has no value where that does not apply to the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Always,
    Table,
    /// The table's name without its schema.
    LastName,
    /// The columns' names, if they are those of a known table.
    Names,
    /// Each column's name and type, as in `CREATE TABLE`.
    Definitions,
    /// The same, as a map from string to string.
    TypeMap,
    /// Like [`Self::Names`], with variables and a `SET` for NULL markers and dates.
    Assignments,

    File,
    Folder,
    FileName,
    /// The path has a part like `day=1`.
    InPartition,
    /// What follows `FROM` in psql's `\copy`: the file, or the program that decompresses it.
    CopySource,
    /// The loader's word for the codec.
    Codec,
    Encoding,

    /// For lines, a byte that they are unlikely to hold, so that each is one field.
    Separator,
    Quote,
    NoQuote,
    /// The escape, if fields may be quoted.
    Escape,
    /// The same, or else the quote, which stands for doubling.
    EscapeOrQuote,
    /// The escape, if no field is quoted.
    BareEscape,
    /// The same without a value, for a loader whose only escape is a backslash.
    Backslash,
    NoEscape,

    /// What ends a record, if that is not any line end.
    Delimiter,
    /// The same, or else the file's usual line end.
    Terminator,
    RecordLength,
    MaxLength,

    Header,
    NoHeader,
    /// There is a header, or in its place a title of one line.
    OneLineBeforeRows,
    /// The lines of the title, for a loader that heeds quotes in them.
    Skip,
    /// The lines of the title and the header.
    LinesBeforeRows,
    /// The same, for a loader that counts only the file's usual terminator.
    TerminatorsBeforeRows,
    Footer,

    /// The only NULL marker.
    Null,
    /// All of them.
    Nulls,
    /// The names of the columns in which a NULL marker is a value.
    KeepsNullText,
    DateFormat,
    TimestampFormat,
    /// `DMY` or the like, which both formats must agree on.
    DateOrder,
    /// The user has said that the loader puts up with this kind of fault.
    Allowed(FindingKind),
    AllowedEither(FindingKind, FindingKind),
    /// The user has not.
    Refused(FindingKind),
}

impl Slot {
    /// The value of [`Self::Separator`] for lines.
    pub const SEPARATOR_OF_LINES: u8 = 1;

    /// Whether a loader that is told `self` has learnt `setting`.
    pub(crate) fn tells(self, setting: Self) -> bool {
        use Slot::*;
        self == setting
            || match self {
                EscapeOrQuote | BareEscape | Backslash => setting == Escape,
                Terminator => setting == Delimiter,
                LinesBeforeRows | TerminatorsBeforeRows => setting == Skip,
                Nulls => setting == Null,
                Assignments => matches!(
                    setting,
                    Null | Nulls | KeepsNullText | DateFormat | TimestampFormat
                ),
                DateOrder => matches!(setting, DateFormat | TimestampFormat),
                _ => false,
            }
    }
}

impl Paths {
    pub const LOCAL: Self = Self {
        local: Local::AsGiven,
        schemes: &[],
        stand_in: "/path/to/",
        wildcards: Wildcards::None,
    };
    pub const S3: Self = Self {
        local: Local::OutOfReach,
        schemes: &["s3"],
        stand_in: "s3://BUCKET/FOLDER/",
        ..Self::LOCAL
    };
    pub const HADOOP: Self = Self {
        schemes: &[
            "file", "hdfs", "webhdfs", "swebhdfs", "s3", "s3a", "gs", "abfs", "abfss",
        ],
        wildcards: Wildcards::Backslashed,
        ..Self::LOCAL
    };
}

impl Template {
    pub const EMPTY: Self = Self {
        syntax: Syntax::STANDARD,
        paths: Paths::LOCAL,
        clauses: &[],
    };

    pub fn clauses(&self) -> impl Iterator<Item = Clause> {
        self.clauses.iter().copied().flatten().copied()
    }

    pub fn takes(&self, setting: Slot) -> bool {
        self.clauses().any(|(_, slot)| slot.tells(setting))
    }
}
