//! Spark's file sources: a call in Python, or for a known table a view in SQL.

use super::words::*;

pub(super) const ENGINE: Engine = Engine {
    name: "spark",
    title: "Spark",
    evidence: Evidence::Run,
    length: Length {
        bound: Bound::Heap {
            shares: 32,
            least_heap: 450 * MIB,
        },
        setting: Some(Setting {
            name: "spark.executor.memory",
            value: "{}m",
            most: u64::MAX,
        }),
        ..Length::of(0, "measured on Spark 4.3, with two tasks to a heap")
    },
    syntax: Syntax::HIVE,
    tables: Some(Tables {
        float: "double",
        time: "",
        timestamp: "timestamp_ntz",
        timestamptz: "timestamp",
        reserved: &["_corrupt_record"],
        ..Tables::STANDARD
    }),
    loaders: &[CSV, JSON, LINES, FIXED],
    ..Engine::PLAIN
};

const PYTHON: Template = Template {
    syntax: Syntax {
        has_variables: false,
        ..Syntax::HIVE
    },
    paths: Paths::HADOOP,
    clauses: &[],
};
const SQL: Template = Template {
    syntax: Syntax::HIVE,
    ..PYTHON
};

const VIEW: &[Clause] = &[
    ("CREATE TEMPORARY VIEW {}", Slot::LastName),
    (" ({})", Slot::Definitions),
];
const VIEW_END: &[Clause] = &[
    (", lineSep {}", Slot::Delimiter),
    (", dateFormat {}", Slot::DateFormat),
    (", timestampFormat {}", Slot::TimestampFormat),
    (", timestampNTZFormat {}", Slot::TimestampFormat),
    (");", Always),
];
const CALL_END: &[Clause] = &[(", lineSep={}", Slot::Delimiter), (")", Always)];

const READ_CSV: &[Clause] = &[
    ("spark.read.csv({}", Slot::File),
    (", header=True", Slot::Header),
    (", sep={}", Slot::Separator),
    (", quote={}", Slot::Quote),
    (", escape={}", Slot::EscapeOrQuote),
    (", quote=''", Slot::NoQuote),
    (", encoding='{}'", Slot::Encoding),
    (", nullValue={}", Slot::Null),
    (", multiLine=True", Allowed(NewlineInField)),
];
const USING_CSV: &[Clause] = &[
    (" USING csv OPTIONS (path {}", Slot::File),
    (", header 'true'", Slot::Header),
    (", sep {}", Slot::Separator),
    (", quote {}", Slot::Quote),
    (", escape {}", Slot::EscapeOrQuote),
    (", quote ''", Slot::NoQuote),
    (", encoding '{}'", Slot::Encoding),
    (", nullValue {}", Slot::Null),
    (", multiLine 'true'", Allowed(NewlineInField)),
];

const CR_AMONG_LFS: (Case, &str) = (
    Case::Just(Code::OddTerminator {
        found: Terminator::Cr,
        usual: Terminator::Lf,
    }),
    r"lineSep='\n'",
);

#[rustfmt::skip]
const LINES: Loader = Loader {
    formats: &[Lines],
    minds: &[LineEnding],
    quirks: super::hadoop::LINE_READER,
    cures: &[CR_AMONG_LFS],
    codecs: Codecs { chosen: Chosen::By(Opener::SparkSql), refuses: &[Stream::StandardFrames] },
    template: Template { clauses: &[&[("spark.read.text({}", Slot::File)], CALL_END], ..PYTHON },
    ..Loader::PLAIN
};

#[rustfmt::skip]
const CSV: Loader = Loader {
    formats: &[Csv, Text],
    minds: &[UnclosedQuote, StrayQuote, FieldCount, InvalidEncoding, LineEnding, NewlineInField, RepeatedHeader],
    cures: &[CR_AMONG_LFS, (Case::Any(NewlineInField), "multiLine=True")],
    pitfalls: &[
        Pitfall::at(&[Sign::DoubledQuote], "without escape='\"', Spark spoils the value and can tear the row"),
        Pitfall::at(&[Sign::Backslash, Sign::Quote], "without escape='\"', Spark takes one inside quotes for an escape"),
        Pitfall::at(&[Sign::QuoteAsData], "without quote='', Spark takes one at the start of a field for quoting"),
    ],
    max_columns: Some(20_480),
    separators: Separators { never: b"\0\\", ..Separators::ANY },
    max_delimiter_bytes: 1,
    // Spark 4 takes no Windows-1252.
    encodings: &[(Encoding::Latin1, "ISO-8859-1")],
    template: Template { clauses: &[READ_CSV, CALL_END], ..PYTHON },
    typed_template: Some(Template { clauses: &[VIEW, USING_CSV, VIEW_END], ..SQL }),
    defines_table: true,
    grammar: Some(&GRAMMAR),
    ..LINES
};

#[rustfmt::skip]
const JSON: Loader = Loader {
    formats: &[Jsonl],
    minds: &[InvalidJson, JoinedJson, JsonLimit, InvalidEncoding],
    quirks: Quirks {
        // The defaults of Jackson, which no setting of Spark's changes.
        json: JsonRules {
            max_string: 20_000_000, max_name: 50_000, max_digits: 1000, max_depth: 1000,
            // It keeps only the last, or fails to infer the columns.
            unique_names: true, names_ignore_case: true,
            ..ROWS_OF_JSON
        },
        ..Quirks::NONE
    },
    cures: &[],
    template: Template { clauses: &[&[("spark.read.json({}", Slot::File)], CALL_END], ..PYTHON },
    typed_template: Some(Template { clauses: &[VIEW, &[(" USING json OPTIONS (path {}", Slot::File)], VIEW_END], ..SQL }),
    defines_table: true,
    grammar: Some(&GRAMMAR),
    ..LINES
};

#[rustfmt::skip]
const FIXED: Loader = Loader {
    formats: &[Fixed],
    template: Template {
        clauses: &[&[("spark.sparkContext.binaryRecords({}", Slot::File), (", {})", Slot::RecordLength)]],
        ..PYTHON
    },
    ..LINES
};

#[rustfmt::skip]
const GRAMMAR: Grammar = Grammar {
    sql: Flavour::Spark,
    type_names: &[
        ("byte", DataType::signed(8)),
        ("short", DataType::signed(16)),
        ("long", DataType::signed(64)),
        ("numeric|decimal|dec", DataType::decimal(10, 0)),
        ("float", DataType::Float { bits: 32 }),
        ("timestamp", DataType::timestamptz(6)),
    ],
    nulls: Nulls { is_empty_always: true, may_be_quoted: true, ..USUAL.nulls },
    decimals: Decimals { drops_commas: true, ..USUAL.decimals },
    floats: Floats {
        trims: true,
        words: &["NaN", "+NaN", "-NaN", "Inf", "-Inf", "Infinity", "+Infinity", "-Infinity"],
        any_case: false,
        overflows: true,
        underflows: true,
        ..USUAL.floats
    },
    text: Texts { cuts_spaces: true, ..USUAL.text },
    moments: Moments {
        trims: true,
        dates: &["%Y-%m-%d"],
        misread_dates: &["%Y", "%Y%#", "%Y%#%#", "%Y-%m"],
        joins: &[" ", "T"],
        clocks: &["%H:%M:%S%.f", "%H:%M"],
        zones: &["Z", "%z", " %z", " Z", " %Q"],
        takes_zone_after_minutes: (false, false),
        most_offset: 18 * 60,
        time_in_date: TimeInDate::Ignored,
        formats: Formats::Pattern(Letters::Java),
        ..USUAL.moments
    },
    members: Members { quoted_decimals: true, text_takes_nested: true, ..USUAL.members },
    ..USUAL
};
