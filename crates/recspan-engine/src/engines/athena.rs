//! A table of Amazon Athena. It runs Trino's readers, so it is held to what was measured on those.

use super::trino;
use super::words::*;

pub(super) const ENGINE: Engine = Engine {
    name: "athena",
    title: "Athena",
    // https://docs.aws.amazon.com/athena/latest/ug/other-notable-limitations.html
    length: Length::of(
        32_000_000,
        "32 MB a row on Athena's limitations page, read as decimal",
    ),
    syntax: Syntax::HIVE,
    tables: Some(Tables {
        float: "double",
        time: "",
        timestamptz: "",
        csv_is_text: true,
        letters: NameLetters::Words,
        most_name_bytes: 255,
        ..Tables::STANDARD
    }),
    loaders: &[CSV, TEXT, JSON],
    ..Engine::PLAIN
};

// https://docs.aws.amazon.com/athena/latest/ug/compression-formats.html
#[rustfmt::skip]
const CODECS: Codecs = Codecs {
    chosen: Chosen::ByExtension(&[
        (Codec::Gzip, ".gz"), (Codec::Bzip2, ".bz2"), (Codec::Zstd, ".zst"), (Codec::Snappy, ".snappy"), (Codec::Lz4, ".lz4"),
    ]),
    ..trino::CSV.codecs
};

const TEMPLATE: Template = Template {
    syntax: Syntax::HIVE,
    paths: Paths::S3,
    clauses: &[],
};
const CREATE: &[Clause] = &[
    ("CREATE EXTERNAL TABLE {}", Slot::Table),
    (" ({})", Slot::Definitions),
];
const END: &[Clause] = &[
    (" LOCATION {}", Slot::Folder),
    (
        " TBLPROPERTIES ('skip.header.line.count' = '{}')",
        Slot::LinesBeforeRows,
    ),
    (";", Always),
];

// https://docs.aws.amazon.com/athena/latest/ug/csv-serde.html has these, and says that a quoted
// line break is not supported.
const OPEN_CSV: &[Clause] = &[
    (
        " ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde' WITH SERDEPROPERTIES (",
        Always,
    ),
    ("'separatorChar' = {}", Slot::Separator),
    (", 'quoteChar' = {}", Slot::Quote),
    (", 'escapeChar' = {}", Slot::Escape),
    (r", 'escapeChar' = '\u0000'", Slot::NoEscape),
    (")", Always),
];
const DELIMITED: &[Clause] = &[
    (" ROW FORMAT DELIMITED", Always),
    (" FIELDS TERMINATED BY {}", Slot::Separator),
    (" ESCAPED BY {}", Slot::BareEscape),
    (" NULL DEFINED AS {}", Slot::Null),
];
const OPENX: &[Clause] = &[(
    " ROW FORMAT SERDE 'org.openx.data.jsonserde.JsonSerDe'",
    Always,
)];

#[rustfmt::skip]
const CSV: Loader = Loader {
    pitfalls: &[Pitfall::at(&[Sign::Backslash], r"without 'escapeChar' = '\u0000', Athena drops it, or makes the row NULLs")],
    codecs: CODECS,
    grammar: Some(&GRAMMAR),
    template: Template { clauses: &[CREATE, OPEN_CSV, END], ..TEMPLATE },
    ..trino::CSV
};
#[rustfmt::skip]
const TEXT: Loader = Loader {
    codecs: CODECS,
    grammar: Some(&GRAMMAR),
    template: Template { clauses: &[CREATE, DELIMITED, END], ..TEMPLATE },
    ..trino::TEXT
};
#[rustfmt::skip]
const JSON: Loader = Loader {
    codecs: CODECS,
    grammar: Some(&Grammar { sql: GRAMMAR.sql, type_names: GRAMMAR.type_names, ..trino::JSON_GRAMMAR }),
    template: Template { clauses: &[CREATE, OPENX, END], ..TEMPLATE },
    ..trino::JSON
};

#[rustfmt::skip]
const GRAMMAR: Grammar = Grammar {
    sql: Flavour::Athena,
    // data-types.html
    type_names: &[
        ("decimal", DataType::decimal(10, 0)),
        ("float", DataType::Float { bits: 32 }),
        ("timestamp", DataType::timestamp(3)),
    ],
    ..trino::GRAMMAR
};
