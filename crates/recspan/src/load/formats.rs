//! What each engine refuses, or silently drops, tears or nulls, in each format.
//!
//! A record's length is limited in every format; that is in the table of [`Engine`](super::Engine)s.

use recspan_core::FindingKind::{self, *};
use recspan_core::judge::{Bom, Code, Escapes, Fault, JsonRules, LineEnds, QuoteStyle, Rulebook};

/// What the user has said a file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// Nothing but where its records end.
    Lines,
    Csv,
    /// A table without quotes.
    Text,
    Json,
}
use Format::*;

/// How an engine's rules are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Evidence {
    /// The tests load files into it.
    Run,
    /// From its maker's documentation or source.
    Read,
}
use Evidence::*;

/// One way to load files.
#[derive(Debug)]
pub(crate) struct Loader {
    pub engines: &'static [&'static str],
    pub formats: &'static [Format],
    /// The call that the rules hold for.
    pub assumes: &'static str,
    /// What that call needs for a table without quotes.
    pub without_quotes: &'static str,
    pub evidence: Evidence,
    /// Each fault that it minds, with the setting that makes such a record load, or "" if none does.
    pub rules: &'static [(FindingKind, &'static str)],
    /// The settings for a row with too few fields, and with too many.
    pub field_count_cures: (&'static str, &'static str),
    /// Where it reads differently from RFC 4180 and RFC 8259.
    pub quirks: fn(&mut Rulebook),
    pub max_field_bytes: Option<u64>,
    pub max_columns: Option<u64>,
    pub max_compressed_bytes: Option<u64>,
}

const PLAIN: Loader = Loader {
    engines: &[],
    formats: &[],
    assumes: "",
    without_quotes: "",
    evidence: Read,
    rules: &[],
    field_count_cures: ("", ""),
    quirks: |_| {},
    max_field_bytes: None,
    max_columns: None,
    max_compressed_bytes: None,
};

const ROWS_OF_JSON: JsonRules = JsonRules {
    objects_only: true,
    ..JsonRules::RFC_8259
};

/// The defaults of Jackson, which no setting of Spark's changes.
const JACKSON: JsonRules = JsonRules {
    max_string: 20_000_000,
    max_name: 50_000,
    max_digits: 1000,
    max_depth: 1000,
    ..ROWS_OF_JSON
};

fn hadoop_lines(book: &mut Rulebook) {
    (book.line_ends, book.skips_blank_rows) = (LineEnds::NoLoneCr, true);
}

#[rustfmt::skip]
static LOADERS: &[Loader] = &[
    Loader {
        engines: &["postgres"], formats: &[Csv], evidence: Run,
        assumes: "COPY t FROM STDIN (FORMAT csv, HEADER)",
        rules: &[
            (UnclosedQuote, ""), (StrayQuote, ""), (FieldCount, ""), (InvalidEncoding, "ENCODING 'win1252'"), (NulByte, ""),
            (LineEnding, ""), (BlankRecord, ""), (RepeatedHeader, ""), (EndMarker, ""),
        ],
        quirks: |book| book.framing = book.framing.in_style(QuoteStyle::Toggling),
        max_columns: Some(1600),
        ..PLAIN
    },
    Loader {
        engines: &["postgres"], formats: &[Text, Lines], evidence: Run,
        assumes: "COPY t FROM STDIN (FORMAT text, HEADER)",
        rules: &[
            (FieldCount, ""), (InvalidEncoding, "ENCODING 'win1252'"), (NulByte, ""), (LineEnding, ""), (NewlineInField, ""),
            (BlankRecord, ""), (RepeatedHeader, ""), (EndMarker, ""),
        ],
        quirks: |book| book.escapes = Escapes::Postgres,
        max_columns: Some(1600),
        ..PLAIN
    },
    Loader {
        engines: &["duckdb-csv"], formats: &[Csv, Text], evidence: Run,
        assumes: "read_csv(file, auto_detect=false, header=true, columns={..})",
        without_quotes: "quote='' and escape=''",
        field_count_cures: ("null_padding=true", "strict_mode=false, which drops the extra values"),
        rules: &[
            (UnclosedQuote, ""), (StrayQuote, ""), (FieldCount, ""),
            (InvalidEncoding, "encoding='latin-1'"), (LineEnding, "strict_mode=false"), (BlankRecord, "skip"), (RepeatedHeader, ""),
        ],
        quirks: |book| {
            book.framing = book.framing.in_style(QuoteStyle::Padded);
            (book.skips_blank_rows, book.first_break_sets_terminator, book.refuses_c1_controls) = (true, true, true);
            book.bom = Bom::HidesQuote;
        },
        ..PLAIN
    },
    Loader {
        engines: &["duckdb-json"], formats: &[Json], evidence: Run,
        assumes: "read_json(file, format='newline_delimited', columns={..})",
        rules: &[(InvalidJson, ""), (JoinedJson, "format='unstructured'"), (JsonLimit, ""), (InvalidEncoding, "")],
        quirks: |book| book.json = Some(JsonRules { pairs_surrogates: true, unique_names: true, ..ROWS_OF_JSON }),
        ..PLAIN
    },
    Loader {
        engines: &["spark"], formats: &[Csv, Text], evidence: Run,
        assumes: r#"spark.read.schema(..).csv(path, header=True, escape='"')"#,
        without_quotes: "quote=''",
        rules: &[
            (UnclosedQuote, ""), (StrayQuote, ""), (FieldCount, ""), (InvalidEncoding, "encoding='ISO-8859-1'"),
            (LineEnding, r"lineSep='\n'"), (NewlineInField, "multiLine=True"), (RepeatedHeader, ""),
        ],
        quirks: |book| {
            hadoop_lines(book);
            book.framing = book.framing.in_style(QuoteStyle::Lenient);
        },
        max_columns: Some(20_480),
        ..PLAIN
    },
    Loader {
        engines: &["spark"], formats: &[Json], evidence: Run,
        assumes: "spark.read.schema(..).json(path)",
        rules: &[(InvalidJson, ""), (JoinedJson, ""), (JsonLimit, ""), (InvalidEncoding, "")],
        quirks: |book| book.json = Some(JACKSON),
        ..PLAIN
    },
    Loader {
        engines: &["spark"], formats: &[Lines], evidence: Run,
        assumes: "spark.read.text(path)",
        rules: &[(LineEnding, r"lineSep='\n'")],
        quirks: hadoop_lines,
        ..PLAIN
    },
    Loader {
        engines: &["hadoop"], formats: &[Lines, Csv, Text, Json], evidence: Run,
        assumes: "TextInputFormat",
        rules: &[
            (UnclosedQuote, ""), (LineEnding, "textinputformat.record.delimiter"), (NewlineInField, "recspan's input format"),
        ],
        quirks: |book| {
            hadoop_lines(book);
            book.framing = book.framing.in_style(QuoteStyle::Lenient);
        },
        ..PLAIN
    },
    Loader {
        engines: &["trino", "athena"], formats: &[Csv, Text, Lines],
        assumes: "a Hive table of CSV or TEXTFILE, with skip.header.line.count=1",
        rules: &[
            (UnclosedQuote, ""), (StrayQuote, ""), (FieldCount, ""), (InvalidEncoding, ""), (LineEnding, ""),
            (NewlineInField, ""), (BlankRecord, ""), (RepeatedHeader, ""),
        ],
        quirks: |book| book.line_ends = LineEnds::NoLoneCr,
        ..PLAIN
    },
    Loader {
        engines: &["trino", "athena"], formats: &[Json],
        assumes: "a Hive table of JSON",
        rules: &[(InvalidJson, ""), (JoinedJson, ""), (JsonLimit, ""), (InvalidEncoding, "")],
        quirks: |book| book.json = Some(ROWS_OF_JSON),
        ..PLAIN
    },
    Loader {
        engines: &["bigquery"], formats: &[Csv, Text, Lines],
        assumes: "bq load --source_format=CSV --skip_leading_rows=1",
        without_quotes: "--quote=''",
        field_count_cures: ("--allow_jagged_rows", "--ignore_unknown_values"),
        rules: &[
            (UnclosedQuote, ""), (StrayQuote, ""), (FieldCount, ""),
            (InvalidEncoding, "--encoding=ISO-8859-1"), (NulByte, "--preserve_ascii_control_characters"), (LineEnding, ""),
            (NewlineInField, "--allow_quoted_newlines"), (BlankRecord, ""), (RepeatedHeader, ""),
        ],
        quirks: hadoop_lines,
        max_compressed_bytes: Some(4_000_000_000),
        ..PLAIN
    },
    Loader {
        engines: &["bigquery"], formats: &[Json],
        assumes: "bq load --source_format=NEWLINE_DELIMITED_JSON",
        rules: &[(InvalidJson, ""), (JoinedJson, ""), (JsonLimit, ""), (InvalidEncoding, "")],
        quirks: |book| book.json = Some(ROWS_OF_JSON),
        max_compressed_bytes: Some(4_000_000_000),
        ..PLAIN
    },
    Loader {
        engines: &["redshift"], formats: &[Csv, Text, Lines],
        assumes: "COPY t FROM .. CSV IGNOREHEADER 1",
        without_quotes: "DELIMITER in place of CSV",
        field_count_cures: ("FILLRECORD", ""),
        rules: &[
            (UnclosedQuote, ""), (StrayQuote, ""), (FieldCount, ""), (FieldTooLong, "TRUNCATECOLUMNS"),
            (InvalidEncoding, "ACCEPTINVCHARS"), (NulByte, ""), (LineEnding, ""), (BlankRecord, "IGNOREBLANKLINES"), (RepeatedHeader, ""),
        ],
        max_field_bytes: Some(65_535),
        max_columns: Some(1600),
        ..PLAIN
    },
    Loader {
        engines: &["redshift"], formats: &[Json],
        assumes: "COPY t FROM .. JSON 'auto'",
        rules: &[(InvalidJson, ""), (JoinedJson, ""), (JsonLimit, ""), (InvalidEncoding, "ACCEPTINVCHARS")],
        quirks: |book| book.json = Some(ROWS_OF_JSON),
        ..PLAIN
    },
    Loader {
        engines: &["snowflake"], formats: &[Csv, Text, Lines],
        assumes: r#"COPY INTO t with TYPE=CSV SKIP_HEADER=1 FIELD_OPTIONALLY_ENCLOSED_BY='"' ESCAPE_UNENCLOSED_FIELD=NONE"#,
        without_quotes: "FIELD_OPTIONALLY_ENCLOSED_BY=NONE",
        rules: &[
            (UnclosedQuote, ""), (StrayQuote, ""), (FieldCount, "ERROR_ON_COLUMN_COUNT_MISMATCH=FALSE"),
            (InvalidEncoding, "REPLACE_INVALID_CHARACTERS=TRUE"), (LineEnding, ""), (BlankRecord, "SKIP_BLANK_LINES=TRUE"), (RepeatedHeader, ""),
        ],
        quirks: |book| book.line_ends = LineEnds::NoLoneCr,
        ..PLAIN
    },
    Loader {
        engines: &["snowflake"], formats: &[Json],
        assumes: "COPY INTO t with TYPE=JSON",
        rules: &[(InvalidJson, ""), (JoinedJson, ""), (JsonLimit, ""), (InvalidEncoding, "REPLACE_INVALID_CHARACTERS=TRUE")],
        quirks: |book| book.json = Some(JsonRules { unique_names: true, ..JsonRules::RFC_8259 }),
        ..PLAIN
    },
];

/// All that some loader above minds. It also serves an engine that has no row for a format.
#[rustfmt::skip]
static STRICT: Loader = Loader {
    assumes: "any mainstream loader",
    rules: &[
        (UnclosedQuote, ""), (StrayQuote, ""), (FieldCount, ""), (FieldTooLong, ""), (InvalidEncoding, ""), (NulByte, ""),
        (LineEnding, ""), (NewlineInField, ""), (BlankRecord, ""), (RepeatedHeader, ""), (EndMarker, ""),
        (InvalidJson, ""), (JoinedJson, ""), (JsonLimit, ""),
    ],
    quirks: |book| {
        (book.first_break_sets_terminator, book.refuses_c1_controls) = (true, true);
        book.bom = Bom::HidesQuote;
        book.json = Some(JsonRules { pairs_surrogates: true, unique_names: true, ..JACKSON });
    },
    max_field_bytes: Some(65_535),
    max_columns: Some(1600),
    max_compressed_bytes: Some(4_000_000_000),
    ..PLAIN
};

impl Loader {
    pub fn of(engine: &str, format: Format) -> &'static Self {
        let is_it =
            |loader: &&Self| loader.engines.contains(&engine) && loader.formats.contains(&format);
        LOADERS.iter().find(is_it).unwrap_or(&STRICT)
    }

    /// The loader's setting that lets a record with this fault load.
    pub fn cure(&self, fault: &Fault) -> Option<&'static str> {
        let (too_few, too_many) = self.field_count_cures;
        let of_count = match fault.code {
            Code::TooFewFields { .. } => too_few,
            Code::TooManyFields { .. } => too_many,
            _ => "",
        };
        let rule = self.rules.iter().find(|rule| rule.0 == fault.kind())?;
        [of_count, rule.1].into_iter().find(|cure| !cure.is_empty())
    }
}
