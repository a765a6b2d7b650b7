//! What a value that is refused was probably meant to be, so that a cure can be named.

use std::sync::LazyLock;

use crate::numeral::{Numeral, ungroup};
use crate::{Cause, DataType, Pattern};

/// What people and their programs write for a missing value.
pub const NULL_WORDS: &[&str] = &[
    "NA", "N/A", "n/a", "na", "#N/A", "<NA>", "NULL", "null", "Null", "(null)", "None", "none",
    "nil", "NaN", "nan", "NaT", "\\N", "-", "--", ".", "?",
];

const DATES: &[&str] = &[
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y%m%d",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d.%m.%Y",
    "%m.%d.%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d/%m/%y",
    "%m/%d/%y",
    "%d.%m.%y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%d %b %Y",
    "%d %B %Y",
    "%b %d, %Y",
    "%B %d, %Y",
];
const CLOCKS: &[&str] = &[
    "",
    " %H:%M:%S",
    " %H:%M",
    " %I:%M:%S %p",
    " %I:%M %p",
    " %H:%M:%S.%f",
    "T%H:%M:%S",
    "T%H:%M:%SZ",
];

static FORMATS: LazyLock<Vec<(String, Pattern)>> = LazyLock::new(|| {
    let formats = DATES
        .iter()
        .flat_map(|date| CLOCKS.iter().map(move |clock| format!("{date}{clock}")));
    formats
        .filter_map(|format| Pattern::new(&format).ok().map(|pattern| (format, pattern)))
        .collect()
});

/// The usual formats in which `text` is a date or a timestamp.
pub fn date_formats_of(text: &[u8]) -> impl Iterator<Item = &'static str> {
    let may_fit =
        |date: &[(String, Pattern)]| date[0].1.read_start(text, Default::default()).is_some();
    let formats = FORMATS
        .chunks(CLOCKS.len())
        .filter(move |date| may_fit(date))
        .flatten();
    formats
        .filter(|(_, pattern)| pattern.read(text).is_some())
        .map(|(format, _)| &format[..])
}

/// A better name for [`Cause::Spelling`], if there is one.
pub(crate) fn explain(text: &[u8], data_type: &DataType) -> Option<Cause> {
    let is_grouped = |mark, point| ungroup(text, mark, point).is_some();
    let has_decimal_comma = || {
        let pointed: Vec<_> = text
            .iter()
            .map(|&byte| if byte == b',' { b'.' } else { byte })
            .collect();
        text.contains(&b',')
            && (Numeral::parse(&pointed).is_some()
                || is_grouped(b'.', b',')
                || is_grouped(b' ', b','))
    };
    Some(match text {
        [] => Cause::Empty,
        _ if NULL_WORDS.iter().any(|word| word.as_bytes() == text) => Cause::NullWord,
        _ if data_type.is_number() && b", '".iter().any(|&mark| is_grouped(mark, b'.')) => {
            Cause::DigitGroups
        }
        _ if data_type.is_number() && has_decimal_comma() => Cause::DecimalComma,
        _ if data_type.has_date() && date_formats_of(text).next().is_some() => Cause::DateFormat,
        _ if data_type.has_date() && Numeral::parse(text).is_some() => Cause::DateAsNumber,
        _ => return None,
    })
}
