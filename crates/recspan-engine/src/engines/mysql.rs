//! `LOAD DATA` in strict mode, in MySQL and MariaDB. With `LOCAL`, errors would become warnings.

use super::words::*;

pub(super) const ENGINE: Engine = Engine {
    name: "mysql",
    title: "MySQL",
    evidence: Evidence::Run,
    length: Length {
        setting: Some(Setting {
            name: "max_allowed_packet",
            value: "{}",
            most: 1 << 30,
        }),
        ..Length::of(
            16 * MIB,
            "MariaDB's max_allowed_packet, past which a client cannot read the row back",
        )
    },
    syntax: SQL,
    loaders: &[TABLE, JSON],
    ..Engine::PLAIN
};

const SQL: Syntax = Syntax {
    strings: Strings::MySql,
    name_quote: '`',
    text_type: "longtext",
    dates: Letters::MySql,
    ..Syntax::STANDARD
};

const LOAD_DATA: Template = Template {
    syntax: SQL,
    paths: Paths {
        local: Local::Absolute,
        ..Paths::LOCAL
    },
    clauses: &[&[
        ("LOAD DATA INFILE {}", Slot::File),
        (" INTO TABLE {}", Slot::Table),
        (" CHARACTER SET {}", Slot::Encoding),
        (" FIELDS TERMINATED BY {}", Slot::Separator),
        (" OPTIONALLY ENCLOSED BY {}", Slot::Quote),
        (" ESCAPED BY {}", Slot::Escape),
        (" ESCAPED BY {}", Slot::BareEscape),
        (" ESCAPED BY ''", Slot::NoEscape),
        (" LINES TERMINATED BY {}", Slot::Terminator),
        (" IGNORE {} LINES", Slot::TerminatorsBeforeRows),
        (" {}", Slot::Assignments),
        (";", Always),
    ]],
};

#[rustfmt::skip]
const TABLE: Loader = Loader {
    formats: &[Csv, Text, Lines],
    minds: &[UnclosedQuote, StrayQuote, FieldCount, InvalidEncoding, LineEnding, BlankRecord, RepeatedHeader, MisreadValue],
    quirks: Quirks {
        inner_quotes_are_data: true,
        escapes: Escapes::Mysql,
        limits_escapes: false,
        bom: Bom::Data,
        needs_end_after_separator: true,
        ..Quirks::NONE
    },
    pitfalls: &[Pitfall::at(
        &[Sign::Backslash],
        "without ESCAPED BY '', MySQL takes it for an escape, which alters the value and can silently join rows",
    )],
    max_columns: Some(1017),
    separators: Separators { usual: b'\t', ..Separators::ANY },
    // What it calls latin1 is Windows-1252.
    encodings: &[(Encoding::Utf8, "utf8mb4"), (Encoding::Latin1, "latin1"), (Encoding::Windows1252, "latin1")],
    template: LOAD_DATA,
    ..Loader::PLAIN
};

/// Into one column of `json`.
#[rustfmt::skip]
const JSON: Loader = Loader {
    formats: &[Jsonl],
    minds: &[InvalidJson, JoinedJson, JsonLimit, InvalidEncoding, LineEnding, BlankRecord],
    quirks: Quirks {
        json: JsonRules { pairs_surrogates: true, max_depth: 100, max_exponent: 307, ..JsonRules::RFC_8259 },
        bom: Bom::Data,
        ..Quirks::NONE
    },
    loads_json_whole: true,
    ..TABLE
};
