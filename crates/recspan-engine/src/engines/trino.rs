//! A table of Trino's Hive connector. It takes in every file of its folder.

use super::words::*;

pub(super) const ENGINE: Engine = Engine {
    name: "trino",
    title: "Trino",
    evidence: Evidence::Run,
    length: Length {
        setting: Some(Setting {
            name: "hive.text.max-line-length",
            value: "{}B",
            most: 1_000_000_000,
        }),
        ..Length::of(100 * MIB, "100 MiB in Trino's HiveConfig")
    },
    tables: Some(Tables {
        float: "double",
        time: "",
        timestamp: "timestamp(3)",
        timestamptz: "",
        csv_is_text: true,
        most_name_bytes: 128,
        letters: NameLetters::Words,
        ..Tables::STANDARD
    }),
    loaders: &[CSV, TEXT, JSON],
    ..Engine::PLAIN
};

const TEMPLATE: Template = Template {
    syntax: Syntax::STANDARD,
    paths: Paths {
        local: Local::Url,
        ..Paths::HADOOP
    },
    clauses: &[],
};
const CREATE: &[Clause] = &[
    ("CREATE TABLE {}", Slot::Table),
    (" ({})", Slot::Definitions),
    (" WITH (external_location = {}", Slot::Folder),
];
const END: &[Clause] = &[
    (", skip_header_line_count = {}", Slot::LinesBeforeRows),
    (", skip_footer_line_count = {}", Slot::Footer),
    (");", Always),
];

const CSV_PROPERTIES: &[Clause] = &[
    (", format = 'CSV'", Always),
    (", csv_separator = {}", Slot::Separator),
    (", csv_quote = {}", Slot::Quote),
    (", csv_escape = {}", Slot::Escape),
    // There is always an escape, so it is set to a byte that is a finding.
    (r", csv_escape = U&'\0000'", Slot::NoEscape),
];
const TEXT_PROPERTIES: &[Clause] = &[
    (", format = 'TEXTFILE'", Always),
    (", textfile_field_separator = {}", Slot::Separator),
    (", textfile_field_separator_escape = {}", Slot::BareEscape),
    (", null_format = {}", Slot::Null),
];

#[rustfmt::skip]
pub(super) const CSV: Loader = Loader {
    formats: &[Csv],
    minds: &[
        UnclosedQuote, StrayQuote, FieldCount, InvalidEncoding, NulByte, LineEnding, NewlineInField, BlankRecord,
        RepeatedHeader, MisreadValue,
    ],
    quirks: Quirks { escapes: Escapes::QuotesOnly, line_ends: LineEnds::NoLoneCr, ..Quirks::NONE },
    pitfalls: &[Pitfall::at(
        &[Sign::Backslash],
        r"without csv_escape = U&'\0000', Trino drops it, or makes the row NULLs",
    )],
    separators: Separators { max_bytes: 3, max_characters: 1, ..Separators::ANY },
    codecs: Codecs {
        chosen: Chosen::ByExtension(&[
            (Codec::Gzip, ".gz"), (Codec::Bzip2, ".bz2"), (Codec::Zstd, ".zst"), (Codec::Deflate, ".deflate"),
            (Codec::Snappy, ".snappy"), (Codec::Lz4, ".lz4"),
        ]),
        refuses: &[Stream::StandardFrames, Stream::LongWindow, Stream::JoinedBzip2],
    },
    template: Template { clauses: &[CREATE, CSV_PROPERTIES, END], ..TEMPLATE },
    takes_only_text: true,
    defines_table: true,
    grammar: Some(&GRAMMAR),
    ..Loader::PLAIN
};

#[rustfmt::skip]
pub(super) const TEXT: Loader = Loader {
    formats: &[Text, Lines],
    minds: &[FieldCount, InvalidEncoding, LineEnding, NewlineInField, BlankRecord, RepeatedHeader],
    quirks: Quirks { limits_escapes: false, line_ends: LineEnds::NoLoneCr, ..Quirks::NONE },
    pitfalls: &[],
    // A digit is taken for the number of a byte.
    separators: Separators { never: b"0123456789", usual: 1, ..Separators::ONE_BYTE },
    template: Template { clauses: &[CREATE, TEXT_PROPERTIES, END], ..TEMPLATE },
    takes_only_text: false,
    ..CSV
};

/// What passes loads in both readers. Only OpenX puts an object into a column of text.
#[rustfmt::skip]
pub(super) const JSON: Loader = Loader {
    formats: &[Jsonl],
    minds: &[InvalidJson, JoinedJson, JsonLimit, InvalidEncoding, BlankRecord],
    quirks: Quirks {
        json: JsonRules { unique_names: true, names_ignore_case: true, max_name: 50_000, ..ROWS_OF_JSON },
        ..Quirks::NONE
    },
    pitfalls: &[],
    template: Template { clauses: &[CREATE, &[(", format = 'OPENX_JSON'", Always)], END], ..TEMPLATE },
    takes_only_text: false,
    grammar: Some(&JSON_GRAMMAR),
    ..CSV
};

#[rustfmt::skip]
pub(super) const GRAMMAR: Grammar = Grammar {
    sql: Flavour::Trino,
    type_names: &[("numeric|decimal|dec", DataType::decimal(38, 0)), ("timestamp", DataType::timestamp(3))],
    nulls: Nulls { default: &["\\N"], empty_unless_text: true, ..USUAL.nulls },
    integers: Integers { takes_point: true, ..USUAL.integers },
    floats: Floats {
        trims: true,
        words: &["NaN", "Infinity", "+Infinity", "-Infinity"],
        any_case: false,
        overflows: true,
        underflows: true,
        ..USUAL.floats
    },
    text: Texts { cuts_spaces: true, ..USUAL.text },
    moments: Moments {
        dates: &["%Y-%m-%d"],
        timestamps: &["%Y-%0m-%0dT%H:%0M:%0S%.f", "%Y-%0m-%0dT%H:%0M"],
        clocks: &["%H:%M:%S%.f"],
        time_in_date: TimeInDate::Ignored,
        takes_bare_date: false,
        rounds: true,
        rolls_over: true,
        ..USUAL.moments
    },
    ..USUAL
};

/// OpenX's. It makes false of any string but `true`.
#[rustfmt::skip]
pub(super) const JSON_GRAMMAR: Grammar = Grammar {
    integers: Integers { takes_exponent: true, reads_octal: true, ..GRAMMAR.integers },
    booleans: Booleans { falsehoods: &["false", "f", "0", "no", "n", "off"], ..GRAMMAR.booleans },
    moments: Moments {
        timestamps: &[
            "%Y-%0m-%0dT%H:%0M", "%Y-%0m-%0dT%H:%0MZ", "%Y-%0m-%0dT%H:%0M%:z", "%Y-%0m-%0dT%H:%0M%4z",
            "%Y-%0m-%0dT%H:%0M:%0S%.fZ", "%Y-%0m-%0dT%H:%0M:%0S%.f%:z", "%Y-%0m-%0dT%H:%0M:%0S%.f%4z",
        ],
        joins: &[" ", "T"],
        applies_offsets: true,
        ..GRAMMAR.moments
    },
    members: Members {
        ignores_case: true,
        quoted_integers: true,
        quoted_decimals: true,
        quoted_floats: true,
        quoted_booleans: true,
        numbers_as_booleans: true,
        text_takes_nested: true,
        ..USUAL.members
    },
    ..GRAMMAR
};
