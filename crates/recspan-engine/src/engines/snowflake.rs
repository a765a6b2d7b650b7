//! Snowflake's `COPY INTO`, from the user's stage.
//!
//! - COPY: <https://docs.snowflake.com/en/sql-reference/sql/copy-into-table>
//! - Text: <https://docs.snowflake.com/en/sql-reference/data-types-text>

use super::words::*;

pub(super) const ENGINE: Engine = Engine {
    name: "snowflake",
    title: "Snowflake",
    // Text. For a row, that is a precaution.
    length: Length::of(
        128 * MIB,
        "the most that Snowflake holds in a VARCHAR or a VARIANT",
    ),
    syntax: SQL,
    tables: Some(Tables {
        boolean: "BOOLEAN",
        integer: "BIGINT",
        decimal: "NUMBER({})",
        float: "DOUBLE",
        date: "DATE",
        time: "TIME",
        timestamp: "TIMESTAMP_NTZ",
        timestamptz: "TIMESTAMP_TZ",
        json: "VARIANT",
        most_name_bytes: 255,
        ..Tables::STANDARD
    }),
    loaders: &[CSV, TEXT, JSON],
    ..Engine::PLAIN
};

const SQL: Syntax = Syntax {
    strings: Strings::Backslashed,
    folds_up: true,
    text_type: "VARCHAR",
    dates: Letters::Sql,
    ..Syntax::STANDARD
};

const COPY: &[Clause] = &[("COPY INTO {}", Slot::Table), (" ({})", Slot::Names)];
const FROM: &[Clause] = &[(" FROM @~ FILES = ({}) FILE_FORMAT = (", Slot::FileName)];
const FIELDS: &[Clause] = &[
    ("TYPE = CSV", Always),
    (" SKIP_HEADER = {}", Slot::LinesBeforeRows),
    (" FIELD_DELIMITER = {}", Slot::Separator),
    (" RECORD_DELIMITER = {}", Slot::Delimiter),
    (" ENCODING = '{}'", Slot::Encoding),
    (" NULL_IF = ({})", Slot::Nulls),
    (" SKIP_BLANK_LINES = TRUE", Allowed(BlankRecord)),
];
const QUOTED: &[Clause] = &[
    (" FIELD_OPTIONALLY_ENCLOSED_BY = {}", Slot::Quote),
    (" ESCAPE = {}", Slot::Escape),
    (" ESCAPE_UNENCLOSED_FIELD = NONE", Always),
];
const UNQUOTED: &[Clause] = &[
    (" ESCAPE_UNENCLOSED_FIELD = {}", Slot::BareEscape),
    (" ESCAPE_UNENCLOSED_FIELD = NONE", Slot::NoEscape),
];
const DATES: &[Clause] = &[
    (" DATE_FORMAT = {}", Slot::DateFormat),
    (" TIMESTAMP_FORMAT = {}", Slot::TimestampFormat),
];
const END: &[Clause] = &[(");", Always)];

#[rustfmt::skip]
const CSV: Loader = Loader {
    formats: &[Csv],
    // COPY: rows of varying length fail whatever ERROR_ON_COLUMN_COUNT_MISMATCH says, and
    // REPLACE_INVALID_CHARACTERS destroys the character, so neither is a cure.
    minds: &[FieldCount, FieldTooLong, InvalidEncoding, BlankRecord],
    precautions: &[UnclosedQuote, StrayQuote, LineEnding, RepeatedHeader],
    // COPY: RECORD_DELIMITER takes CRLF for a line end too.
    quirks: Quirks { line_ends: LineEnds::NoLoneCr, ..Quirks::NONE },
    cures: &[
        (Case::Just(Code::BlankLine), "SKIP_BLANK_LINES = TRUE"),
        (Case::Any(FieldTooLong), "a column of VARCHAR(134217728)"),
    ],
    // COPY: ESCAPE_UNENCLOSED_FIELD.
    pitfalls: &[Pitfall::at(
        &[Sign::Backslash],
        "without ESCAPE_UNENCLOSED_FIELD = NONE, Snowflake takes one outside quotes for an escape, which can join rows",
    )],
    // Text: the default for a VARCHAR.
    max_field_bytes: Some(16 * MIB),
    // COPY: FIELD_DELIMITER, RECORD_DELIMITER, ENCODING and COMPRESSION.
    separators: Separators::ANY,
    max_delimiter_bytes: 20,
    encodings: &[(Encoding::Latin1, "ISO88591"), (Encoding::Windows1252, "WINDOWS1252")],
    codecs: Codecs::told(&[(Codec::Gzip, "GZIP"), (Codec::Bzip2, "BZ2"), (Codec::Zstd, "ZSTD"), (Codec::Deflate, "DEFLATE")]),
    template: Template { syntax: SQL, paths: Paths::LOCAL, clauses: &[COPY, FROM, FIELDS, QUOTED, DATES, END] },
    grammar: Some(&GRAMMAR),
    ..Loader::PLAIN
};

#[rustfmt::skip]
const TEXT: Loader = Loader {
    formats: &[Text, Lines],
    template: Template { clauses: &[COPY, FROM, FIELDS, UNQUOTED, DATES, END], ..CSV.template },
    ..CSV
};

const COPY_JSON: &[Clause] = &[
    ("COPY INTO {}", Slot::Table),
    FROM[0],
    ("TYPE = JSON", Always),
];

#[rustfmt::skip]
const JSON: Loader = Loader {
    formats: &[Jsonl],
    // COPY: ALLOW_DUPLICATE and REPLACE_INVALID_CHARACTERS.
    minds: &[InvalidJson, InvalidEncoding],
    precautions: &[JoinedJson, JsonLimit],
    quirks: Quirks { json: JsonRules { unique_names: true, ..JsonRules::RFC_8259 }, ..Quirks::NONE },
    codecs: CSV.codecs,
    template: Template { clauses: &[COPY_JSON, END], ..CSV.template },
    typed_template: Some(Template {
        clauses: &[COPY_JSON, DATES, &[(") MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE;", Always)]],
        ..CSV.template
    }),
    grammar: Some(&GRAMMAR),
    ..Loader::PLAIN
};

#[rustfmt::skip]
const GRAMMAR: Grammar = Grammar {
    sql: Flavour::Snowflake,
    type_names: &[
        ("int|integer|bigint|smallint|tinyint|byteint", DataType::signed(128)),
        ("number|numeric|decimal|dec", DataType::decimal(38, 0)),
        ("real|float4", DataType::Float { bits: 64 }),
        ("time", DataType::Time { decimals: 9 }),
        ("timestamp|datetime|timestamp_ntz|timestampntz|timestamp without time zone", DataType::timestamp(9)),
        ("timestamp_tz|timestamp_ltz|timestamptz|timestamp with time zone", DataType::timestamptz(9)),
        ("variant", DataType::Json { is_binary: true }),
    ],
    // COPY: NULL_IF and EMPTY_FIELD_AS_NULL.
    nulls: Nulls { default: &["\\N"], is_empty_always: true, may_be_quoted: true, ..USUAL.nulls },
    integers: Integers { takes_point: true, takes_exponent: true, most_digits: 38, ..USUAL.integers },
    floats: Floats { words: &["nan", "inf", "-inf"], ..USUAL.floats },
    booleans: Booleans {
        trims: false,
        truths: &["true", "t", "1", "yes", "y", "on"],
        falsehoods: &["false", "f", "0", "no", "n", "off"],
    },
    // https://docs.snowflake.com/en/sql-reference/date-time-input-output
    moments: Moments {
        dates: &["%Y-%m-%d", "%d-%b-%Y"],
        month_first: &["%m/%d/%Y"],
        // It takes digits for seconds since 1970.
        misread_dates: &["%Y%m%d", "%Y%#"],
        timestamps: &[
            "%a, %d %b %Y %H:%M:%S%.f %4z", "%a, %d %b %Y %H:%M:%S%.f", "%a, %d %b %Y %I:%M:%S%.f %p %4z",
            "%a, %d %b %Y %I:%M:%S%.f %p", "%a %b %d %H:%M:%S %4z %Y",
        ],
        joins: &[" ", "T"],
        clocks: &["%H:%M:%S%.f", "%H:%M"],
        zones: &["Z", "%:z", "%2z", " %:z", " %4z"],
        dropped_zones: &["Z", "%:z", "%2z", " %:z", " %4z"],
        time_in_date: TimeInDate::Dropped,
        takes_epoch_seconds: true,
        formats: Formats::Pattern(Letters::Sql),
        ..USUAL.moments
    },
    members: Members {
        ignores_case: true,
        quoted_integers: true,
        quoted_decimals: true,
        quoted_floats: true,
        quoted_booleans: true,
        text_takes_nested: true,
        ..USUAL.members
    },
    ..USUAL
};
