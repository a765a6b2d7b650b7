//! PostgreSQL's `COPY`, by way of psql. A file passes if versions 15 to 18 all load it.

use super::words::*;

pub(super) const ENGINE: Engine = Engine {
    name: "postgres",
    title: "PostgreSQL",
    evidence: Evidence::Run,
    length: Length {
        counts: Counts::ValueAndTerminator,
        ..Length::of(
            (1 << 30) - (16 << 10),
            "measured on PostgreSQL 15, less room for the widest row's header",
        )
    },
    syntax: SQL,
    tables: Some(Tables {
        decimal: "numeric",
        uuid: "uuid",
        json: "jsonb",
        most_name_bytes: 63,
        reserved: &["tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"],
        members: ("jsonb_to_record(doc) AS members({})", ""),
        ..Tables::STANDARD
    }),
    loaders: &[CSV, TEXT, JSON],
    ..Engine::PLAIN
};

pub(super) const SQL: Syntax = Syntax {
    strings: Strings::Postgres,
    text_type: "text",
    ..Syntax::STANDARD
};

const BACKSLASHES_AS_DATA: &str =
    r"FORMAT csv, QUOTE E'\001' in place of FORMAT text, if no backslash in the file is an escape";

const COPY: &[Clause] = &[
    ("SET datestyle = 'ISO, {}'; ", Slot::DateOrder),
    (r"\copy {}", Slot::Table),
    (" ({})", Slot::Names),
    (" FROM {}", Slot::CopySource),
];
const OPTIONS: &[Clause] = &[
    (", HEADER", Slot::OneLineBeforeRows),
    (", DELIMITER {}", Slot::Separator),
    (", QUOTE {}", Slot::Quote),
    (", ESCAPE {}", Slot::Escape),
    ("", Slot::Backslash),
    (", NULL {}", Slot::Null),
];
const END: &[Clause] = &[(", ENCODING '{}'", Slot::Encoding), (")", Always)];

#[rustfmt::skip]
const CSV: Loader = Loader {
    formats: &[Csv],
    minds: &[
        UnclosedQuote, StrayQuote, FieldCount, InvalidEncoding, NulByte, LineEnding, BlankRecord, RepeatedHeader,
        EndMarker,
    ],
    quirks: Quirks { quotes: QuoteStyle::Toggling, inner_quotes_are_data: true, bom: Bom::Data, ..Quirks::NONE },
    max_columns: Some(1600),
    encodings: &[(Encoding::Utf8, "UTF8"), (Encoding::Latin1, "LATIN1"), (Encoding::Windows1252, "WIN1252")],
    codecs: Codecs::told(&[
        (Codec::Gzip, "gzip -dc"), (Codec::Bzip2, "bzip2 -dc"), (Codec::Xz, "xz -dc"), (Codec::Zstd, "zstd -dc"),
    ]),
    template: Template {
        syntax: SQL,
        paths: Paths::LOCAL,
        clauses: &[COPY, &[(" (FORMAT csv", Always)], OPTIONS, &[(", FORCE_NOT_NULL ({})", Slot::KeepsNullText)], END],
    },
    grammar: Some(&GRAMMAR),
    ..Loader::PLAIN
};

#[rustfmt::skip]
const TEXT: Loader = Loader {
    formats: &[Text, Lines],
    minds: &[
        FieldCount, InvalidEncoding, NulByte, LineEnding, NewlineInField, BlankRecord, RepeatedHeader, EndMarker,
        MisreadValue,
    ],
    quirks: Quirks { escapes: Escapes::Postgres, implies_escape: true, bom: Bom::Data, ..Quirks::NONE },
    cures: &[
        (Case::Just(Code::EscapeAltersValue), BACKSLASHES_AS_DATA),
        (Case::Just(Code::EscapeSpellsInvalidByte), BACKSLASHES_AS_DATA),
        (Case::Just(Code::EscapeSpellsNul), BACKSLASHES_AS_DATA),
        (Case::Just(Code::EscapedLineEnd), BACKSLASHES_AS_DATA),
    ],
    pitfalls: &[Pitfall::at(
        &[Sign::Backslash],
        r"unless it has FORMAT csv, QUOTE E'\001' in place of FORMAT text, PostgreSQL reads \n and \t as escapes, also in C:\new\table",
    )],
    separators: Separators {
        never: b"\0\\.Nabcdefghijklmnopqrstuvwxyz0123456789",
        usual: b'\t',
        ..Separators::ONE_BYTE
    },
    template: Template { clauses: &[COPY, &[(" (FORMAT text", Always)], OPTIONS, END], ..CSV.template },
    grammar: Some(&Grammar { nulls: Nulls { default: &[r"\N"], ..GRAMMAR.nulls }, ..GRAMMAR }),
    ..CSV
};

/// Into one column of `jsonb`. No JSON holds the two bytes that stand for the separator and the quote.
#[rustfmt::skip]
const JSON: Loader = Loader {
    formats: &[Jsonl],
    minds: &[InvalidJson, JoinedJson, JsonLimit, InvalidEncoding, LineEnding, BlankRecord],
    quirks: Quirks {
        // A number has up to 16,383 digits after the point.
        json: JsonRules {
            pairs_surrogates: true, refuses_nul_escape: true, max_digits: 8000, max_exponent: 8000, ..JsonRules::RFC_8259
        },
        bom: Bom::Data,
        ..Quirks::NONE
    },
    pitfalls: &[Pitfall::at(&[Sign::Backslash], "without FORMAT csv and the statement's DELIMITER and QUOTE, PostgreSQL drops it")],
    loads_json_whole: true,
    template: Template {
        clauses: &[COPY, &[(r" (FORMAT csv, DELIMITER E'\001', QUOTE E'\002'", Always)], END],
        ..CSV.template
    },
    ..CSV
};

#[rustfmt::skip]
const GRAMMAR: Grammar = Grammar {
    sql: Flavour::Postgres,
    integers: Integers { trims: true, ..USUAL.integers },
    decimals: Decimals { trims: true, takes_words: true, ..USUAL.decimals },
    floats: Floats {
        trims: true,
        words: &["nan", "+nan", "-nan", "inf", "+inf", "-inf", "infinity", "+infinity", "-infinity"],
        ..USUAL.floats
    },
    booleans: Booleans {
        trims: true,
        truths: &["true", "t", "1", "yes", "y", "on", "tr", "tru", "ye"],
        falsehoods: &["false", "f", "0", "no", "n", "off", "fa", "fal", "fals", "of"],
    },
    text: Texts { cuts_spaces: true, ..USUAL.text },
    moments: Moments {
        trims: true,
        dates: &[
            "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y %m %d", "%Y%m%d", "%Y-%b-%d", "%b %d, %Y", "%B %d, %Y", "%b %d %Y",
            "%B %d %Y", "%b-%d-%Y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%B-%Y", "%d-%b-%y", "%d %b %y", "%d/%b/%Y",
            "%0d%b%Y", "%a, %d %b %Y", "%a %b %d %Y", "%a, %b %d, %Y", "%A, %B %d, %Y", "%A, %d %B %Y",
        ],
        month_first: &["%m/%d/%Y", "%m-%d-%Y", "%m.%d.%Y", "%m/%d/%y", "%m-%d-%y", "%m.%d.%y"],
        timestamps: &["%Y%m%dT%H%M%S", "%Y%m%dT%H%M%SZ", "%a %b %d %H:%M:%S %Y", "%a %b %d %H:%M:%S %Z %Y"],
        joins: &[" ", "T", "  ", ", "],
        joins_bare_digits: true,
        clocks: &["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f %p", "%I:%M %p", "%I:%M:%S%p", "%I:%M%p"],
        zones: &["Z", "%z", " %z", " Z", "z", " %Z", " %Q"],
        dropped_zones: &["Z", "%z", " %z", " Z", "z", " %Z", " %Q"],
        time_zones: &["Z", "%z", " %z", " Z", "z", " %Z"],
        takes_zone_after_minutes: (true, true),
        most_offset: 16 * 60 - 1,
        time_in_date: TimeInDate::Dropped,
        takes_hour_24: true,
        takes_leap_second: true,
        rounds: true,
        takes_words: true,
        formats: Formats::DayFirst,
        ..USUAL.moments
    },
    has_loose_uuids: true,
    json: Json { takes_nul: false, most_exponent: 16_383, ..USUAL.json },
    ..USUAL
};
