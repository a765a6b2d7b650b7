//! A load job of BigQuery: `bq load`, or for a known table `LOAD DATA`.
//!
//! - CSV: <https://docs.cloud.google.com/bigquery/docs/loading-data-cloud-storage-csv>
//! - JSON: <https://cloud.google.com/bigquery/docs/loading-data-cloud-storage-json>
//! - Quotas: <https://docs.cloud.google.com/bigquery/quotas>
//! - API: <https://github.com/googleapis/googleapis/blob/master/google/cloud/bigquery/v2/job_config.proto>

use super::words::*;

pub(super) const ENGINE: Engine = Engine {
    name: "bigquery",
    title: "BigQuery",
    length: Length::of(100 * MIB, "100 MB a row on BigQuery's quotas page"),
    syntax: SQL,
    tables: Some(Tables {
        boolean: "BOOL",
        integer: "INT64",
        decimal: "BIGNUMERIC({})",
        float: "FLOAT64",
        date: "DATE",
        time: "TIME",
        timestamp: "DATETIME",
        timestamptz: "TIMESTAMP",
        json: "JSON",
        most_name_bytes: 300,
        letters: NameLetters::Words,
        ..Tables::STANDARD
    }),
    loaders: &[CSV, JSON],
    ..Engine::PLAIN
};

const SQL: Syntax = Syntax {
    has_variables: false,
    text_type: "STRING",
    dates: Letters::Sql,
    ..Syntax::HIVE
};

const COMMAND: Template = Template {
    syntax: Syntax::SHELL,
    paths: Paths {
        schemes: &["gs"],
        stand_in: "gs://BUCKET/FOLDER/",
        ..Paths::LOCAL
    },
    clauses: &[],
};
const LOAD_DATA: Template = Template {
    syntax: SQL,
    paths: Paths {
        local: Local::OutOfReach,
        ..COMMAND.paths
    },
    clauses: &[],
};
const ARGUMENTS: &[Clause] = &[(" DATASET.{}", Slot::Table), (" {}", Slot::File)];
const FROM_FILES: &[Clause] = &[
    ("LOAD DATA INTO {}", Slot::Table),
    (" FROM FILES (uris = [{}]", Slot::File),
];
const END: &[Clause] = &[(", compression = '{}'", Slot::Codec), (");", Always)];

// API: there is no setting for an escape.
const CSV_FLAGS: &[Clause] = &[
    ("bq load --source_format=CSV", Always),
    (" --skip_leading_rows={}", Slot::LinesBeforeRows),
    (" --field_delimiter={}", Slot::Separator),
    (" --quote={}", Slot::Quote),
    (" --quote=''", Slot::NoQuote),
    (" --encoding={}", Slot::Encoding),
    (" --null_marker={}", Slot::Null),
    (" --allow_quoted_newlines", Allowed(NewlineInField)),
    (
        " --allow_jagged_rows --ignore_unknown_values",
        Allowed(FieldCount),
    ),
    (" --preserve_ascii_control_characters", Allowed(NulByte)),
];
const CSV_OPTIONS: &[Clause] = &[
    (", format = 'CSV'", Always),
    (", skip_leading_rows = {}", Slot::LinesBeforeRows),
    (", field_delimiter = {}", Slot::Separator),
    (", quote = {}", Slot::Quote),
    (", quote = ''", Slot::NoQuote),
    (", encoding = '{}'", Slot::Encoding),
    (", null_marker = {}", Slot::Null),
    (", allow_quoted_newlines = true", Allowed(NewlineInField)),
    (
        ", allow_jagged_rows = true, ignore_unknown_values = true",
        Allowed(FieldCount),
    ),
    (
        ", preserve_ascii_control_characters = true",
        Allowed(NulByte),
    ),
];

#[rustfmt::skip]
const CSV: Loader = Loader {
    formats: &[Csv, Text, Lines],
    // API: allow_jagged_rows, encoding, preserve_ascii_control_characters and allow_quoted_newlines.
    minds: &[FieldCount, InvalidEncoding, NulByte, NewlineInField],
    precautions: &[UnclosedQuote, StrayQuote, LineEnding, BlankRecord, RepeatedHeader],
    // CSV: a BOM must go.
    quirks: Quirks { bom: Bom::Refused, line_ends: LineEnds::NoLoneCr, skips_blank_rows: true, ..Quirks::NONE },
    cures: &[
        (Case::TooFewFields, "--allow_jagged_rows"),
        (Case::TooManyFields, "--ignore_unknown_values, which drops the extra values"),
        (Case::Any(NulByte), "--preserve_ascii_control_characters"),
        (Case::Any(NewlineInField), "--allow_quoted_newlines"),
    ],
    pitfalls: &[Pitfall::at(&[Sign::QuoteAsData], "without --quote='', BigQuery takes one at the start of a field for quoting")],
    // Quotas, but for the last, which is a precaution.
    max_columns: Some(10_000),
    max_compressed_bytes: Some(4_000_000_000),
    max_bytes_with_breaks: Some(4_000_000_000),
    // API: field_delimiter and encoding.
    separators: Separators { never: b"\0\\", ..Separators::ONE_BYTE },
    encodings: &[(Encoding::Latin1, "ISO-8859-1")],
    // CSV and JSON name no other.
    codecs: Codecs::told(&[(Codec::Gzip, "GZIP")]),
    template: Template { clauses: &[CSV_FLAGS, ARGUMENTS], ..COMMAND },
    typed_template: Some(Template { clauses: &[FROM_FILES, CSV_OPTIONS, END], ..LOAD_DATA }),
    grammar: Some(&GRAMMAR),
    ..Loader::PLAIN
};

#[rustfmt::skip]
const JSON: Loader = Loader {
    formats: &[Jsonl],
    // JSON: each object must be on a line of its own.
    minds: &[InvalidJson, JoinedJson, JsonLimit],
    precautions: &[InvalidEncoding],
    // Quotas: records nest 15 deep, below the row. The BOM is a precaution.
    quirks: Quirks { json: JsonRules { max_depth: 16, ..ROWS_OF_JSON }, bom: Bom::Refused, ..Quirks::NONE },
    max_compressed_bytes: CSV.max_compressed_bytes,
    codecs: CSV.codecs,
    template: Template { clauses: &[&[("bq load --source_format=NEWLINE_DELIMITED_JSON", Always)], ARGUMENTS], ..COMMAND },
    typed_template: Some(Template { clauses: &[FROM_FILES, &[(", format = 'JSON'", Always)], END], ..LOAD_DATA }),
    grammar: Some(&GRAMMAR),
    ..Loader::PLAIN
};

#[rustfmt::skip]
const GRAMMAR: Grammar = Grammar {
    sql: Flavour::BigQuery,
    type_names: &[
        ("int64|int|integer|bigint|smallint|tinyint|byteint", DataType::signed(64)),
        ("numeric|decimal", DataType::decimal(38, 9)),
        ("bignumeric|bigdecimal", DataType::decimal(76, 38)),
        ("float64", DataType::Float { bits: 64 }),
        ("timestamp", DataType::timestamptz(6)),
        ("json", DataType::Json { is_binary: true }),
    ],
    // API: null_marker.
    nulls: Nulls { empty_unless_text: true, ..USUAL.nulls },
    floats: Floats { words: &["nan", "inf", "+inf", "-inf", "infinity", "-infinity"], ..USUAL.floats },
    // CSV and JSON: "Data types".
    booleans: Booleans { trims: false, truths: &["true", "t", "1", "yes", "y"], falsehoods: &["false", "f", "0", "no", "n"] },
    moments: Moments {
        timestamps: &["%Y/%0m/%0d %0H:%0M:%0S%.f", "%Y/%0m/%0d %0H:%0M"],
        joins: &[" ", "T"],
        clocks: &["%H:%M:%S%.f", "%0H:%0M"],
        zones: &["Z", "%:z", "%2z", " %:z", " UTC"],
        most_decimals: 6,
        takes_epoch_seconds: true,
        ..USUAL.moments
    },
    json: Json { most_depth: 500, ..USUAL.json },
    members: Members {
        ignores_case: true,
        refuses_unknown: true,
        quoted_integers: true,
        quoted_decimals: true,
        quoted_floats: true,
        quoted_booleans: true,
        ..USUAL.members
    },
    ..USUAL
};
