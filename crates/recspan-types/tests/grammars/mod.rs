//! The grammars of the engines that the tests run.

use recspan_types::*;

pub const POSTGRES: Grammar = Grammar {
    integers: Integers {
        trims: true,
        ..Grammar::PLAIN.integers
    },
    decimals: Decimals {
        trims: true,
        takes_words: true,
        ..Grammar::PLAIN.decimals
    },
    floats: Floats {
        trims: true,
        words: &[
            "nan",
            "+nan",
            "-nan",
            "inf",
            "+inf",
            "-inf",
            "infinity",
            "+infinity",
            "-infinity",
        ],
        ..Grammar::PLAIN.floats
    },
    booleans: Booleans {
        trims: true,
        truths: &["true", "t", "1", "yes", "y", "on", "tr", "tru", "ye"],
        falsehoods: &[
            "false", "f", "0", "no", "n", "off", "fa", "fal", "fals", "of",
        ],
    },
    text: Texts {
        cuts_spaces: true,
        ..Grammar::PLAIN.text
    },
    moments: Moments {
        trims: true,
        dates: &[
            "%Y-%m-%d",
            "%Y/%m/%d",
            "%Y.%m.%d",
            "%Y %m %d",
            "%Y%m%d",
            "%Y-%b-%d",
            "%b %d, %Y",
            "%B %d, %Y",
            "%b %d %Y",
            "%B %d %Y",
            "%b-%d-%Y",
            "%d %b %Y",
            "%d %B %Y",
            "%d-%b-%Y",
            "%d-%B-%Y",
            "%d-%b-%y",
            "%d %b %y",
            "%d/%b/%Y",
            "%0d%b%Y",
            "%a, %d %b %Y",
            "%a %b %d %Y",
            "%a, %b %d, %Y",
            "%A, %B %d, %Y",
            "%A, %d %B %Y",
        ],
        month_first: &[
            "%m/%d/%Y", "%m-%d-%Y", "%m.%d.%Y", "%m/%d/%y", "%m-%d-%y", "%m.%d.%y",
        ],
        timestamps: &[
            "%Y%m%dT%H%M%S",
            "%Y%m%dT%H%M%SZ",
            "%a %b %d %H:%M:%S %Y",
            "%a %b %d %H:%M:%S %Z %Y",
        ],
        joins: &[" ", "T", "  ", ", "],
        joins_bare_digits: true,
        clocks: &[
            "%H:%M:%S%.f",
            "%H:%M",
            "%I:%M:%S%.f %p",
            "%I:%M %p",
            "%I:%M:%S%p",
            "%I:%M%p",
        ],
        zones: &["Z", "%z", " %z", " Z", "z", " %Z", " %Q"],
        dropped_zones: &["Z", "%z", " %z", " Z", "z", " %Z", " %Q"],
        time_zones: &["Z", "%z", " %z", " Z", "z", " %Z"],
        most_offset: 16 * 60 - 1,
        time_in_date: TimeInDate::Dropped,
        takes_hour_24: true,
        takes_leap_second: true,
        rounds: true,
        takes_words: true,
        formats: Formats::DayFirst,
        ..Grammar::PLAIN.moments
    },
    has_loose_uuids: true,
    json: Json {
        takes_nul: false,
        most_exponent: 16_383,
        ..Grammar::PLAIN.json
    },
    ..Grammar::PLAIN
};

pub const DUCKDB: Grammar = Grammar {
    type_names: &[
        ("int1", DataType::signed(8)),
        ("short|int16", DataType::signed(16)),
        ("signed|int32", DataType::signed(32)),
        ("long|int64", DataType::signed(64)),
        ("hugeint|int128", DataType::signed(128)),
        ("utinyint|uint8", DataType::unsigned(8)),
        ("usmallint|uint16", DataType::unsigned(16)),
        ("uinteger|uint32", DataType::unsigned(32)),
        ("ubigint|uint64", DataType::unsigned(64)),
        ("uhugeint|uint128", DataType::unsigned(128)),
        ("numeric|decimal|dec", DataType::decimal(18, 3)),
        ("float", DataType::Float { bits: 32 }),
        ("char|character|nchar", DataType::Text(Length::Any)),
        ("timestamp_s", DataType::timestamp(0)),
        ("timestamp_ms", DataType::timestamp(3)),
        ("timestamp_ns", DataType::timestamp(9)),
        ("json", DataType::Json { is_binary: true }),
    ],
    nulls: Nulls {
        most: usize::MAX,
        may_be_quoted: true,
        ..Grammar::PLAIN.nulls
    },
    integers: Integers {
        trims: true,
        takes_point: true,
        takes_exponent: true,
        takes_code_forms: true,
        ..Grammar::PLAIN.integers
    },
    decimals: Decimals {
        trims: true,
        ..Grammar::PLAIN.decimals
    },
    floats: Floats {
        trims: true,
        words: &[
            "nan",
            "+nan",
            "-nan",
            "inf",
            "+inf",
            "-inf",
            "infinity",
            "+infinity",
            "-infinity",
        ],
        overflows: true,
        underflows: true,
        ..Grammar::PLAIN.floats
    },
    booleans: Booleans {
        trims: false,
        truths: &["true", "t", "1", "yes", "y"],
        falsehoods: &["false", "f", "0", "no", "n"],
    },
    text: Texts {
        counts: Counts::Nothing,
        ..Grammar::PLAIN.text
    },
    moments: Moments {
        trims: true,
        dates: &["%Y-%m-%d", "%Y/%m/%d", "%Y %m %d"],
        misread_dates: &[
            "%y-%m-%d",
            "%y/%m/%d",
            "%#-%#-%#%#",
            "%#/%#/%#%#",
            "%#/%#%#/%#%#",
        ],
        joins: &[" ", "T", "  "],
        clocks: &["%H:%M:%S%.f", "%H:%0M"],
        zones: &["Z", "%z", " %Q"],
        dropped_zones: &["Z", "%z", " %z", " Z", " %Z", " %Q"],
        time_zones: &["Z", "%z", " %z", " Z"],
        most_offset: 16 * 60 - 1,
        drops_meridiem: true,
        time_in_date: TimeInDate::Ignored,
        takes_hour_24: true,
        takes_words: true,
        counts_nanos_in_64_bits: true,
        formats: Formats::Pattern(Letters::Strftime),
        ..Grammar::PLAIN.moments
    },
    has_loose_uuids: true,
    members: Members {
        quoted_integers: true,
        quoted_decimals: true,
        quoted_floats: true,
        quoted_booleans: true,
        text_takes_nested: true,
        ..Grammar::PLAIN.members
    },
    ..Grammar::PLAIN
};

pub const MYSQL: Grammar = Grammar {
    type_names: &[
        ("boolean|bool|int1", DataType::signed(8)),
        ("mediumint|int3", DataType::signed(24)),
        ("serial", DataType::unsigned(64)),
        ("numeric|decimal|dec|fixed", DataType::decimal(10, 0)),
        ("float", DataType::Float { bits: 32 }),
        ("real", DataType::Float { bits: 64 }),
        ("tinytext", DataType::Text(Length::Bytes(255))),
        ("text", DataType::Text(Length::Bytes(65_535))),
        ("mediumtext", DataType::Text(Length::Bytes(16_777_215))),
        ("longtext", DataType::Text(Length::Any)),
        ("time", DataType::Time { decimals: 0 }),
        ("datetime", DataType::timestamp(0)),
        ("timestamp", DataType::timestamptz(0)),
        ("json", DataType::Json { is_binary: true }),
    ],
    nulls: Nulls {
        default: &[],
        always: &["NULL"],
        most: usize::MAX,
        may_be_quoted: true,
        empty_unless_text: false,
    },
    integers: Integers {
        trims: true,
        takes_point: true,
        takes_exponent: true,
        ..Grammar::PLAIN.integers
    },
    decimals: Decimals {
        trims: true,
        ..Grammar::PLAIN.decimals
    },
    floats: Floats {
        trims: true,
        underflows: true,
        rounds_into_range: false,
        ..Grammar::PLAIN.floats
    },
    text: Texts {
        counts: Counts::Chars,
        cuts_spaces: true,
        collation: Collation {
            ignores_case: true,
            ignores_accents: true,
            ignores_trailing_spaces: false,
        },
        length_counts: Counts::Bytes,
        has_loose_enums: true,
    },
    moments: Moments {
        trims: true,
        dates: &["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%y-%0m-%0d"],
        misread_dates: &[
            "%y/%m/%d", "%y.%m.%d", "%#/%m/%d", "%#-%m-%d", "%y%m%#", "%y%m%d",
        ],
        timestamps: &["%Y%m%d%H%M%S", "%Y%m%dT%H%M%S"],
        joins: &[" ", "T", "  "],
        clocks: &["%H:%M:%S%.f", "%H:%M"],
        zones: &["%:z"],
        dropped_zones: &["%:z"],
        takes_zone_after_minutes: false,
        applies_offsets: true,
        time_in_date: TimeInDate::Dropped,
        most_hours: 838,
        rounds: true,
        ends_in_2038: true,
        formats: Formats::Pattern(Letters::MySql),
        ..Grammar::PLAIN.moments
    },
    json: Json {
        most_depth: 100,
        ..Grammar::PLAIN.json
    },
    ..Grammar::PLAIN
};

pub const SPARK: Grammar = Grammar {
    type_names: &[
        ("byte", DataType::signed(8)),
        ("short", DataType::signed(16)),
        ("long", DataType::signed(64)),
        ("numeric|decimal|dec", DataType::decimal(10, 0)),
        ("float", DataType::Float { bits: 32 }),
        ("timestamp", DataType::timestamptz(6)),
    ],
    nulls: Nulls {
        always: &[""],
        may_be_quoted: true,
        ..Grammar::PLAIN.nulls
    },
    decimals: Decimals {
        drops_commas: true,
        ..Grammar::PLAIN.decimals
    },
    floats: Floats {
        trims: true,
        words: &[
            "NaN",
            "+NaN",
            "-NaN",
            "Inf",
            "-Inf",
            "Infinity",
            "+Infinity",
            "-Infinity",
        ],
        any_case: false,
        overflows: true,
        underflows: true,
        ..Grammar::PLAIN.floats
    },
    text: Texts {
        cuts_spaces: true,
        ..Grammar::PLAIN.text
    },
    moments: Moments {
        trims: true,
        dates: &["%Y-%m-%d"],
        misread_dates: &["%Y", "%Y%#", "%Y%#%#", "%Y-%m"],
        joins: &[" ", "T"],
        clocks: &["%H:%M:%S%.f", "%H:%M"],
        zones: &["Z", "%z", " %z", " Z", " %Q"],
        takes_zone_after_minutes: false,
        most_offset: 18 * 60,
        time_in_date: TimeInDate::Ignored,
        formats: Formats::Pattern(Letters::Java),
        ..Grammar::PLAIN.moments
    },
    members: Members {
        quoted_decimals: true,
        text_takes_nested: true,
        ..Grammar::PLAIN.members
    },
    ..Grammar::PLAIN
};
