//! What a value looks like. This is evidence for a dialect, and no engine's grammar.

/// The broad sort of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    /// Empty, or a usual spelling of NULL.
    Missing,
    Number,
    /// A date, a time, or both.
    Moment,
    Boolean,
    /// A URL, a mail address or an IP address.
    Address,
    Text,
}

impl Sort {
    pub const TYPED: [Self; 4] = [Self::Number, Self::Moment, Self::Boolean, Self::Address];

    pub fn of(value: &[u8]) -> Self {
        const MISSING: [&str; 9] = ["na", "n/a", "nan", "null", "none", "\\N", "-", "?", "."];
        match value {
            [] => Self::Missing,
            _ if is_number(value) => Self::Number,
            _ if is_moment(value) => Self::Moment,
            _ if is_one_of(value, &MISSING) => Self::Missing,
            _ if is_one_of(value, &["true", "false", "yes", "no"]) => Self::Boolean,
            _ if is_address(value) => Self::Address,
            _ => Self::Text,
        }
    }

    pub fn is_typed(self) -> bool {
        !matches!(self, Self::Missing | Self::Text)
    }
}

pub(crate) fn is_one_of(value: &[u8], words: &[&str]) -> bool {
    (words.iter()).any(|word| value.eq_ignore_ascii_case(word.as_bytes()))
}

pub(crate) fn starts_with_word(value: &[u8], word: &str) -> bool {
    (value.get(..word.len())).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
}

fn is_digits(bytes: &[u8]) -> bool {
    !bytes.is_empty() && bytes.iter().all(u8::is_ascii_digit)
}

/// Also with a currency, a percent sign, a decimal comma or groups of digits.
pub(crate) fn is_number(value: &[u8]) -> bool {
    fn unsigned(bytes: &[u8]) -> &[u8] {
        (bytes.strip_prefix(b"-").or(bytes.strip_prefix(b"+"))).unwrap_or(bytes)
    }
    let mut rest = unsigned(value);
    if !(rest.first().is_some_and(u8::is_ascii_digit)
        && rest.last().is_some_and(u8::is_ascii_digit))
    {
        for unit in ["$", "€", "£", "%"].map(str::as_bytes) {
            let bare = rest.strip_prefix(unit).or(rest.strip_suffix(unit));
            rest = bare.map_or(rest, |bare| unsigned(bare.trim_ascii()));
        }
    }
    match rest
        .iter()
        .position(|byte| !matches!(byte, b'0'..=b'9' | b'.' | b','))
    {
        Some(at) if matches!(rest[at], b'e' | b'E') && is_digits(unsigned(&rest[at + 1..])) => {
            rest = &rest[..at]
        }
        Some(_) => return false,
        None => {}
    }
    let Some(last) = rest.iter().rposition(|byte| !byte.is_ascii_digit()) else {
        return !rest.is_empty();
    };
    let (whole, fraction) = (&rest[..last], &rest[last + 1..]);
    let Some(&mark) = whole.iter().find(|byte| !byte.is_ascii_digit()) else {
        return is_digits(whole) && is_digits(fraction) || rest[last] == b'.' && rest.len() > 1;
    };
    let mut groups = whole.split(|&byte| byte == mark);
    groups
        .next()
        .is_some_and(|first| is_digits(first) && first.len() <= 3)
        && groups.all(|group| group.len() == 3 && is_digits(group))
        && (rest[last] != mark || fraction.len() == 3)
}

fn is_moment(value: &[u8]) -> bool {
    const MONTHS: [&str; 12] = [
        "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
    ];
    if !(4..=40).contains(&value.len()) || !value.iter().any(u8::is_ascii_digit) {
        return false;
    }
    let is_mark = |byte: &u8| byte.is_ascii_alphanumeric() || b"-/.:+ ".contains(byte);
    let is_month =
        |word: &[u8]| word.len() <= 9 && MONTHS.iter().any(|month| starts_with_word(word, month));
    let mut has_month = false;
    let words = value.split(|byte| !byte.is_ascii_alphabetic());
    for word in words.filter(|word| !word.is_empty()) {
        has_month |= is_month(word);
        if !is_month(word) && !is_one_of(word, &["t", "z", "am", "pm", "utc", "gmt"]) {
            return false;
        }
    }
    if has_month {
        let commas = value.windows(2).filter(|pair| pair == b", ").count();
        return value.iter().filter(|byte| !is_mark(byte)).count() == commas.min(1);
    }
    let mut parts = value.split(|byte| b" T".contains(byte));
    let first = parts.next().unwrap_or_default();
    value.iter().all(is_mark)
        && match parts.next() {
            Some(second) => {
                is_date(first) && is_time(second) || is_time(first) && second.len() == 2
            }
            None => is_date(first) || is_time(first),
        }
}

fn is_date(value: &[u8]) -> bool {
    let Some(&mark) = value.iter().find(|byte| b"-/.".contains(byte)) else {
        return false;
    };
    let mut lengths = (value.split(|&byte| byte == mark))
        .map(|part| if is_digits(part) { part.len() } else { 9 });
    matches!(
        [(); 4].map(|()| lengths.next().unwrap_or(0)),
        [4, 1 | 2, 0..=2, 0] | [1 | 2, 1 | 2, 2 | 4, 0]
    )
}

fn is_time(value: &[u8]) -> bool {
    let hours = value
        .iter()
        .take_while(|byte| byte.is_ascii_digit())
        .count();
    match &value[hours..] {
        [b':', b'0'..=b'5', b'0'..=b'9', rest @ ..] if (1..=2).contains(&hours) => match rest {
            [b':', b'0'..=b'5', b'0'..=b'9', rest @ ..] | rest => {
                (rest.first()).is_none_or(|next| !next.is_ascii_digit() && *next != b':')
            }
        },
        _ => false,
    }
}

fn is_address(value: &[u8]) -> bool {
    if value.iter().any(|byte| b" \t,;|\"".contains(byte)) {
        return false;
    }
    let is_mail = || {
        let at = value.iter().position(|&byte| byte == b'@');
        at.is_some_and(|at| at > 0 && value[at..].contains(&b'.') && !value.contains(&b':'))
    };
    let parts = || value.split(|&byte| byte == b'.');
    value.starts_with(b"http://")
        || value.starts_with(b"https://")
        || is_mail()
        || parts().all(is_digits) && parts().count() == 4
}

/// From 0 to 1: how much an unquoted value looks like one whole value, and not like a piece of one
/// or like several that another separator joins.
pub(crate) fn tidiness(value: &[u8]) -> f32 {
    match Sort::of(value) {
        // `1,5` may be two numbers.
        Sort::Number if value.contains(&b',') => return 0.95,
        Sort::Missing => return 0.9,
        Sort::Text => {}
        _ => return 1.0,
    }
    let (mut worst, mut depth) = (0.9_f32, 0_i32);
    for (at, &byte) in value.iter().enumerate() {
        let is_spaced = value.get(at + 1) == Some(&b' ');
        let is_edge = at == 0 || at + 1 == value.len();
        depth += i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte));
        worst = worst.min(match byte {
            b'\t' | 1 | 0x1f => 0.1,
            b',' | b';' if depth > 0 => 0.8,
            b',' | b';' if is_spaced => 0.65,
            b',' | b';' | b'|' => 0.35,
            b'"' if is_edge => 0.3,
            b'"' | b'^' | b'~' => 0.6,
            b':' if !is_spaced => 0.7,
            _ => continue,
        });
    }
    if depth != 0 {
        worst = worst.min(0.4);
    }
    let words = value
        .split(|&byte| byte == b' ')
        .filter(|word| !word.is_empty());
    let (count, numbers) = words.fold((0, 0), |(count, numbers), word| {
        (count + 1, numbers + usize::from(is_number(word)))
    });
    worst.min(0.9 - 0.55 * share(numbers, count))
}

pub(crate) fn share(part: usize, all: usize) -> f32 {
    part as f32 / all.max(1) as f32
}
