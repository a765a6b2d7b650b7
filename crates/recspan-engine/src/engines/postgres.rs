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
    loaders: &[CSV, TEXT, JSON],
    ..Engine::PLAIN
};

pub(super) const SQL: Syntax = Syntax {
    strings: Strings::Postgres,
    text_type: "text",
    ..Syntax::STANDARD
};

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
    quirks: Quirks { quotes: QuoteStyle::Toggling, ..Quirks::NONE },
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
    ..Loader::PLAIN
};

#[rustfmt::skip]
const TEXT: Loader = Loader {
    formats: &[Text, Lines],
    minds: &[FieldCount, InvalidEncoding, NulByte, LineEnding, NewlineInField, BlankRecord, RepeatedHeader, EndMarker],
    quirks: Quirks { backslash_escapes: true, implies_escape: true, ..Quirks::NONE },
    separators: Separators {
        never: b"\0\\.Nabcdefghijklmnopqrstuvwxyz0123456789",
        usual: b'\t',
        ..Separators::ONE_BYTE
    },
    template: Template { clauses: &[COPY, &[(" (FORMAT text", Always)], OPTIONS, END], ..CSV.template },
    ..CSV
};

/// Into one column of `jsonb`. No JSON holds the two bytes that stand for the separator and the quote.
#[rustfmt::skip]
const JSON: Loader = Loader {
    formats: &[Jsonl],
    minds: &[InvalidJson, JoinedJson, JsonLimit, InvalidEncoding, LineEnding, BlankRecord],
    quirks: Quirks { json: JsonRules { pairs_surrogates: true, ..JsonRules::RFC_8259 }, ..Quirks::NONE },
    loads_json_whole: true,
    template: Template {
        clauses: &[COPY, &[(r" (FORMAT csv, DELIMITER E'\001', QUOTE E'\002'", Always)], END],
        ..CSV.template
    },
    ..CSV
};
