//! The options of each engine's load. One that is not here is an error that names it.

use Meaning::*;

use super::Leniency::{self, *};
use crate::Flavour;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    Format,
    /// The option's own name is the format, or the codec.
    FormatName,
    CodecName,
    Compression,
    Separator,
    Quote,
    Escape,
    /// A flag that makes the backslash an escape.
    Backslashes,
    /// Snowflake's escape outside quotes.
    BareEscape,
    Terminator,
    Encoding,
    DateFormat,
    TimestampFormat,
    Null,
    EmptyAsNull,
    Header,
    /// A number of lines, of which the last is the header.
    LeadingLines,
    /// A number of lines before the header.
    TitleLines,
    FooterLines,
    /// A flag that has the loader put up with these faults, if it has this value.
    Allows(&'static [Leniency], bool),
    MaxLength,
    /// The names and types that a table function reads.
    Columns,
    /// A flag that leaves to the file what is not said.
    Sniffs,
    ForceNull,
    ForceNotNull,
    /// Columns that come from a folder's name.
    Partitions,
    /// More options, in brackets.
    Nested,
    /// The name of a `CREATE FILE FORMAT`.
    NamedFormat,
    /// It does not change how a row is read. It has a value, may have a boolean, or is a mere word.
    Ignored,
    IgnoredFlag,
    Filler,
    /// Only these values, with `|` between them, are modelled.
    Only(&'static str),
}

/// Each row has its names in lower case, with `|` between them. The first that fits is taken.
type Vocabulary = &'static [(&'static str, Meaning)];

const POSTGRES: Vocabulary = &[
    ("format", Format),
    ("csv", FormatName),
    ("delimiter|delimiters", Separator),
    ("quote", Quote),
    ("escape", Escape),
    ("null", Null),
    ("header", Header),
    ("encoding", Encoding),
    ("force_null|force null", ForceNull),
    ("force_not_null|force not null", ForceNotNull),
    ("freeze", IgnoredFlag),
    ("on_error|log_verbosity|reject_limit", Ignored),
    ("with|using", Filler),
];

const DUCKDB: Vocabulary = &[
    ("format", Format),
    ("csv", FormatName),
    ("delimiter|delim|sep|separator", Separator),
    ("quote", Quote),
    ("escape", Escape),
    ("new_line", Terminator),
    ("nullstr|null", Null),
    ("header", Header),
    ("skip", TitleLines),
    ("encoding", Encoding),
    ("compression", Compression),
    ("dateformat|date_format", DateFormat),
    ("timestampformat|timestamp_format", TimestampFormat),
    ("auto_detect", Sniffs),
    // FORCE_NOT_NULL is left out, since it loads any marker as the empty string.
    ("null_padding", Allows(&[ShortRows], true)),
    ("strict_mode", Allows(&[LongRows], false)),
    ("max_line_size|maximum_object_size", MaxLength),
    ("columns", Columns),
    ("allow_quoted_nulls", Only("true|1")),
    ("array", Only("false|0")),
    ("decimal_separator", Only(".")),
    ("comment", Only("")),
    ("parallel|ignore_errors|store_rejects", IgnoredFlag),
    (
        "sample_size|buffer_size|rejects_table|rejects_scan|rejects_limit",
        Ignored,
    ),
    ("with", Filler),
];

const MYSQL: Vocabulary = &[
    ("lines terminated by", Terminator),
    ("terminated by", Separator),
    ("enclosed by", Quote),
    ("escaped by", Escape),
    ("character set|charset", Encoding),
    ("ignore", LeadingLines),
    ("starting by", Only("")),
    ("fields|columns|optionally|lines|rows", Filler),
];

const SPARK: Vocabulary = &[
    ("using", Format),
    ("options", Nested),
    ("sep|delimiter", Separator),
    ("quote", Quote),
    ("escape", Escape),
    ("linesep", Terminator),
    ("nullvalue", Null),
    ("header", Header),
    ("encoding|charset", Encoding),
    ("dateformat", DateFormat),
    ("timestampformat|timestampntzformat", TimestampFormat),
    ("multiline", Allows(&[LineBreaks], true)),
    ("partitioned by", Partitions),
    ("enforceschema", Only("true")),
    (
        "ignoreleadingwhitespace|ignoretrailingwhitespace",
        Only("false"),
    ),
    ("timezone", Only("utc|gmt")),
    (
        "path|location|mode|inferschema|pathglobfilter|recursivefilelookup|tblproperties|default collation",
        Ignored,
    ),
];

/// Trino's names for a Hive table's properties, and Hive's own, which Athena has.
const HIVE: Vocabulary = &[
    ("format|row format serde", Format),
    ("row format delimited", FormatName),
    ("with serdeproperties|tblproperties", Nested),
    (
        "csv_separator|textfile_field_separator|separatorchar|field.delim|fields terminated by",
        Separator,
    ),
    ("csv_quote|quotechar", Quote),
    (
        "csv_escape|textfile_field_separator_escape|escapechar|escape.delim|escaped by",
        Escape,
    ),
    (
        "null_format|serialization.null.format|null defined as",
        Null,
    ),
    (
        "skip_header_line_count|skip.header.line.count",
        LeadingLines,
    ),
    ("skip_footer_line_count|skip.footer.line.count", FooterLines),
    ("partitioned_by", Partitions),
    ("lines terminated by", Only("\n")),
    (
        "stored as inputformat|outputformat|stored as|external_location|location|partitioned by|comment",
        Ignored,
    ),
    (
        "serialization.format|classification|transient_lastddltime|has_encrypted_data",
        Ignored,
    ),
];

const BIGQUERY: Vocabulary = &[
    ("files", Nested),
    ("format", Format),
    ("field_delimiter", Separator),
    ("quote", Quote),
    ("null_marker|null_markers", Null),
    ("skip_leading_rows", LeadingLines),
    ("encoding", Encoding),
    ("compression", Compression),
    ("date_format", DateFormat),
    ("timestamp_format|datetime_format", TimestampFormat),
    ("allow_quoted_newlines", Allows(&[LineBreaks], true)),
    ("allow_jagged_rows", Allows(&[ShortRows], true)),
    ("ignore_unknown_values", Allows(&[LongRows], true)),
    (
        "preserve_ascii_control_characters",
        Allows(&[NulBytes], true),
    ),
    ("uris|max_bad_records", Ignored),
];

const SNOWFLAKE: Vocabulary = &[
    ("file_format", Nested),
    ("format_name", NamedFormat),
    ("type", Format),
    ("field_delimiter", Separator),
    ("record_delimiter", Terminator),
    ("field_optionally_enclosed_by", Quote),
    ("escape", Escape),
    ("escape_unenclosed_field", BareEscape),
    ("null_if", Null),
    ("skip_header", LeadingLines),
    ("encoding", Encoding),
    ("compression", Compression),
    ("date_format", DateFormat),
    ("timestamp_format", TimestampFormat),
    ("skip_blank_lines", Allows(&[BlankLines], true)),
    ("time_format", Only("auto")),
    ("match_by_column_name", Only("case_insensitive|none")),
    (
        "empty_field_as_null|error_on_column_count_mismatch|skip_byte_order_mark|multi_line|enforce_length",
        Only("true"),
    ),
    (
        "trim_space|replace_invalid_characters|truncatecolumns|strip_outer_array",
        Only("false"),
    ),
    (
        "files|pattern|on_error|purge|force|storage_integration|credentials|comment|validation_mode|size_limit",
        Ignored,
    ),
];

const REDSHIFT: Vocabulary = &[
    ("csv", FormatName),
    ("json", Format),
    ("gzip|bzip2|zstd|lzop", CodecName),
    ("delimiter", Separator),
    ("quote", Quote),
    ("escape", Backslashes),
    ("null", Null),
    ("emptyasnull", EmptyAsNull),
    ("fillrecord", Allows(&[ShortRows], true)),
    ("ignoreblanklines", Allows(&[BlankLines], true)),
    ("truncatecolumns", Allows(&[LongValues], true)),
    ("ignoreheader", LeadingLines),
    ("encoding", Encoding),
    ("dateformat", DateFormat),
    ("timeformat", TimestampFormat),
    (
        "compupdate|statupdate|manifest|noload|explicit_ids",
        IgnoredFlag,
    ),
    (
        "iam_role|credentials|access_key_id|secret_access_key|session_token|region|maxerror|comprows",
        Ignored,
    ),
    ("format|as|with", Filler),
];

pub(super) fn of(flavour: Flavour) -> Vocabulary {
    match flavour {
        Flavour::Postgres => POSTGRES,
        Flavour::DuckDb => DUCKDB,
        Flavour::MySql => MYSQL,
        Flavour::Spark => SPARK,
        Flavour::Trino | Flavour::Athena => HIVE,
        Flavour::BigQuery => BIGQUERY,
        Flavour::Snowflake => SNOWFLAKE,
        Flavour::Redshift => REDSHIFT,
    }
}
