//! Amazon Redshift's `COPY` from S3.
//!
//! - COPY: <https://docs.aws.amazon.com/redshift/latest/dg/r_COPY.html>
//! - Format: <https://docs.aws.amazon.com/redshift/latest/dg/copy-parameters-data-format.html>
//! - Conversion: <https://docs.aws.amazon.com/redshift/latest/dg/copy-parameters-data-conversion.html>
//! - Compression: <https://docs.aws.amazon.com/redshift/latest/dg/copy-parameters-file-compression.html>
//! - JSON: <https://docs.aws.amazon.com/redshift/latest/dg/copy-usage_notes-copy-from-json.html>

use super::words::*;

pub(super) const ENGINE: Engine = Engine {
    name: "redshift",
    title: "Redshift",
    // COPY. That a pipe counts twice is a precaution.
    length: Length {
        counts_twice: Some(b'|'),
        ..Length::of(
            4_000_000,
            "4 MB in Redshift's COPY documentation, read as decimal",
        )
    },
    syntax: SQL,
    tables: Some(Tables {
        most_name_bytes: 127,
        reserved: &["oid", "tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"],
        ..Tables::STANDARD
    }),
    loaders: &[CSV, JSON],
    ..Engine::PLAIN
};

const SQL: Syntax = Syntax {
    strings: Strings::Octal,
    text_type: "varchar(max)",
    dates: Letters::Sql,
    ..Syntax::STANDARD
};

const COPY: &[Clause] = &[
    ("COPY {}", Slot::Table),
    (" ({})", Slot::Names),
    (" FROM {} IAM_ROLE default", Slot::File),
];
// Format: CSV cannot go with ESCAPE. Conversion: the only escape is a backslash.
const FIELDS: &[Clause] = &[
    (" CSV QUOTE {}", Slot::Quote),
    (" DELIMITER {}", Slot::Separator),
    (" ESCAPE", Slot::Backslash),
    (" IGNOREHEADER {}", Slot::LinesBeforeRows),
    (" ENCODING {}", Slot::Encoding),
    (" NULL AS {}", Slot::Null),
    (" FILLRECORD", Allowed(FieldCount)),
    (" IGNOREBLANKLINES", Allowed(BlankRecord)),
    (" TRUNCATECOLUMNS", Allowed(FieldTooLong)),
];
const END: &[Clause] = &[
    (" DATEFORMAT {}", Slot::DateFormat),
    (" TIMEFORMAT {}", Slot::TimestampFormat),
    (" {}", Slot::Codec),
    (";", Always),
];

#[rustfmt::skip]
const CSV: Loader = Loader {
    formats: &[Csv, Text, Lines],
    // Conversion: FILLRECORD, TRUNCATECOLUMNS, ACCEPTINVCHARS, NULL AS and IGNOREBLANKLINES. Format: CSV.
    minds: &[StrayQuote, FieldCount, FieldTooLong, InvalidEncoding, NulByte, BlankRecord],
    precautions: &[UnclosedQuote, LineEnding, RepeatedHeader],
    // Format: white space between a separator and a quote is ignored.
    quirks: Quirks { quotes: QuoteStyle::Padded, limits_escapes: false, ..Quirks::NONE },
    cures: &[
        (Case::TooFewFields, "FILLRECORD"),
        (Case::Any(FieldTooLong), "TRUNCATECOLUMNS, which cuts the value"),
        (Case::Just(Code::BlankLine), "IGNOREBLANKLINES"),
    ],
    // The widest VARCHAR and the widest table. Neither is on these pages, so both are precautions.
    max_field_bytes: Some(65_535),
    max_columns: Some(1600),
    // Format: DELIMITER may have several characters.
    separators: Separators { usual: b'|', ..Separators::ANY },
    // Compression.
    codecs: Codecs::told(&[(Codec::Gzip, "GZIP"), (Codec::Bzip2, "BZIP2"), (Codec::Zstd, "ZSTD")]),
    template: Template { syntax: SQL, paths: Paths::S3, clauses: &[COPY, FIELDS, END] },
    grammar: Some(&GRAMMAR),
    ..Loader::PLAIN
};

#[rustfmt::skip]
const JSON: Loader = Loader {
    formats: &[Jsonl],
    // JSON: objects need no lines of their own, so several may share one.
    minds: &[InvalidJson, JsonLimit, InvalidEncoding],
    quirks: Quirks { json: JsonRules { max_string_bytes: 65_535, ..ROWS_OF_JSON }, ..Quirks::NONE },
    codecs: CSV.codecs,
    template: Template { clauses: &[COPY, &[(" JSON 'auto ignorecase'", Always)], END], ..CSV.template },
    grammar: Some(&GRAMMAR),
    ..Loader::PLAIN
};

#[rustfmt::skip]
const GRAMMAR: Grammar = Grammar {
    sql: Flavour::Redshift,
    type_names: &[
        ("numeric|decimal|dec", DataType::decimal(18, 0)),
        ("text|varchar|character varying|nvarchar|bpchar", DataType::Text(TextLength::Bytes(256))),
        ("char|character|nchar", DataType::Text(TextLength::Bytes(1))),
        ("super", DataType::Json { is_binary: true }),
    ],
    // Conversion: NULL AS, EMPTYASNULL and ROUNDEC.
    nulls: Nulls { default: &["\\N"], empty_unless_text: true, ..USUAL.nulls },
    decimals: Decimals { rounds: false, takes_exponent: false, ..USUAL.decimals },
    floats: Floats { words: &["NaN", "Infinity", "-Infinity"], any_case: false, ..USUAL.floats },
    booleans: Booleans { trims: false, truths: &["true", "t", "1", "yes", "y"], falsehoods: &["false", "f", "0", "no", "n"] },
    text: Texts {
        counts: TextCounts::Bytes,
        cuts_spaces: true,
        collation: Collation { ignores_trailing_spaces: true, ..Collation::EXACT },
        ..USUAL.text
    },
    // Conversion: DATEFORMAT and TIMEFORMAT.
    moments: Moments {
        zones: &["%2z", "%:z"],
        most_decimals: 6,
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
