//! The letters in which engines are told a date's format, and `strftime`'s for each.

use crate::Pattern;
use crate::pattern::Item;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Letters {
    /// DuckDB's.
    Strftime,
    /// `STR_TO_DATE`'s.
    MySql,
    /// Spark's.
    Java,
    /// The warehouses', as in `DD.MM.YYYY`.
    Sql,
}

/// Ours, and the engine's. The first row that fits is taken, in either direction.
type Rows = &'static [(&'static str, &'static str)];

const STRFTIME: Rows = &[
    ("%Y", "%Y"),
    ("%y", "%y"),
    ("%m", "%m"),
    ("%d", "%d"),
    ("%H", "%H"),
    ("%I", "%I"),
    ("%M", "%M"),
    ("%S", "%S"),
    ("%b", "%b"),
    ("%B", "%B"),
    ("%a", "%a"),
    ("%A", "%A"),
    ("%p", "%p"),
    ("%f", "%f"),
    ("%3f", "%g"),
    ("%z", "%z"),
    ("%m", "%-m"),
    ("%d", "%-d"),
    ("%H", "%-H"),
    ("%I", "%-I"),
];
const MYSQL: Rows = &[
    ("%Y", "%Y"),
    ("%y", "%y"),
    ("%m", "%m"),
    ("%d", "%d"),
    ("%H", "%H"),
    ("%I", "%h"),
    ("%M", "%i"),
    ("%S", "%s"),
    ("%b", "%b"),
    ("%B", "%M"),
    ("%a", "%a"),
    ("%A", "%W"),
    ("%p", "%p"),
    ("%f", "%f"),
    ("%m", "%c"),
    ("%d", "%e"),
    ("%H", "%k"),
    ("%I", "%I"),
    ("%I", "%l"),
    ("%S", "%S"),
    ("%H:%M:%S", "%T"),
];
const JAVA: Rows = &[
    ("%Y", "yyyy"),
    ("%y", "yy"),
    ("%B", "MMMM"),
    ("%b", "MMM"),
    ("%0m", "MM"),
    ("%m", "M"),
    ("%0d", "dd"),
    ("%d", "d"),
    ("%0H", "HH"),
    ("%H", "H"),
    ("%0I", "hh"),
    ("%I", "h"),
    ("%0M", "mm"),
    ("%M", "m"),
    ("%0S", "ss"),
    ("%S", "s"),
    ("%p", "a"),
    ("%f", "SSSSSS"),
    ("%3f", "SSS"),
    ("%z", "[XXX][X]"),
    ("%:z", "XXX"),
    ("%4z", "XX"),
    ("%4z", "Z"),
    ("%.f", "[.SSSSSS]"),
];
const SQL: Rows = &[
    ("%Y", "YYYY"),
    ("%y", "YY"),
    ("%b", "MON"),
    ("%m", "MM"),
    ("%d", "DD"),
    ("%H", "HH24"),
    ("%I", "HH12"),
    ("%H", "HH"),
    ("%M", "MI"),
    ("%S", "SS"),
    ("%p", "AM"),
    ("%p", "PM"),
];

impl Letters {
    fn rows(self) -> Rows {
        match self {
            Self::Strftime => STRFTIME,
            Self::MySql => MYSQL,
            Self::Java => JAVA,
            Self::Sql => SQL,
        }
    }

    /// The quote around a letter that stands for itself, where one is needed.
    fn quote(self) -> Option<char> {
        match self {
            Self::Strftime | Self::MySql => None,
            Self::Java => Some('\''),
            Self::Sql => Some('"'),
        }
    }

    /// A format in `strftime`'s letters, as the engine is told it, if it can be.
    pub fn spell(self, format: &str) -> Option<String> {
        let mut spelled = Vec::new();
        for item in Pattern::new(format).ok()?.0 {
            match (item, self.quote()) {
                (Item::Literal(b'%' | b'\'' | b'"' | b'[' | b']' | b'{' | b'}' | b'#'), _) => {
                    return None;
                }
                (Item::Literal(byte), Some(quote)) if byte.is_ascii_alphabetic() => {
                    if spelled.pop_if(|last| *last == quote as u8).is_none() {
                        spelled.push(quote as u8);
                    }
                    spelled.extend([byte, quote as u8]);
                }
                (Item::Literal(byte), _) => spelled.push(byte),
                (Item::Field(letter, flag), _) => {
                    let find = |flag: u8| {
                        let wanted = [b'%', flag, letter].into_iter().filter(|&byte| byte != 0);
                        self.rows()
                            .iter()
                            .find(|(ours, _)| ours.bytes().eq(wanted.clone()))
                    };
                    let row = find(flag).or_else(|| find(0).filter(|_| flag != b'.'))?;
                    spelled.extend(row.1.bytes());
                }
            }
        }
        String::from_utf8(spelled).ok()
    }

    /// What the engine was told, in `strftime`'s letters, if recspan has them all.
    pub fn translate(self, spelled: &str) -> Option<String> {
        let (mut format, mut rest, mut is_quoted) = (String::new(), spelled, false);
        while let Some(next) = rest.chars().next() {
            let starts = |theirs: &str| {
                let start = rest.get(..theirs.len());
                start.is_some_and(|start| {
                    start == theirs || self == Self::Sql && start.eq_ignore_ascii_case(theirs)
                })
            };
            let row = self
                .rows()
                .iter()
                .find(|(_, theirs)| !is_quoted && starts(theirs));
            rest = &rest[row.map_or(next.len_utf8(), |row| row.1.len())..];
            let is_reserved = self.quote().is_some() && (next.is_ascii_alphabetic() || next == '[');
            match row {
                // A longer run of the letter means something else.
                Some(_) if self == Self::Java && rest.starts_with(next) => return None,
                Some((ours, _)) => format.push_str(ours),
                None if Some(next) == self.quote() => is_quoted ^= true,
                None if next == '%' || is_reserved && !is_quoted => return None,
                None => format.push(next),
            }
        }
        Some(format)
    }
}
