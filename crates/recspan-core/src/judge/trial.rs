//! Tries the lines of a quoted field as rows of the table, to tell whether its quote ran away.
//!
//! To take a field's lines for rows invents rows, so that needs strong signs. Where the lines could
//! be either, the whole record is rejected.

use super::Rulebook;
use crate::Separator;

/// This many rows make up for one line that is none, if something else is wrong with the record.
const ROWS_PER_MISFIT: u64 = 4;
/// And this many if nothing is.
const ROWS_PER_MISFIT_IF_SOUND: u64 = 8;
/// So many lines with the table's fields outweigh their unlikeness, in a record that is at fault.
const MANY_ROWS: u64 = 16;
/// So many are rows, however well their quotes pair up.
const CERTAIN_ROWS: u64 = 1000;

/// What is known of the record, which decides how much evidence is needed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Suspicion {
    /// The content ends inside the field.
    Unclosed,
    /// Text follows the quote that closes it, which is this far into the later lines.
    BadClosing(usize),
    /// It is well quoted, but the record has other misplaced quotes, or the wrong number of fields.
    Misshapen,
    /// The record is sound CSV.
    None,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Field,
    Rows,
    /// The closing quote is this far into the later lines.
    Either(usize),
}

/// A record whose last quoted field spans lines.
pub(super) struct Trial<'a> {
    pub book: &'a Rulebook,
    /// The fields that a row should have.
    pub fields: Option<u64>,
    /// The record up to the field's first line end, or nothing if that is too long to hold.
    pub first_line: &'a [u8],
    /// The position of the opening quote in it, and its column from 1.
    pub opening: (usize, u64),
    /// The lines after that, up to the end of the one that closes the field.
    pub later: &'a [u8],
    /// False if `later` ends before that.
    pub is_whole: bool,
}

impl<'a> Trial<'a> {
    pub fn outcome(&self, suspicion: Suspicion) -> Outcome {
        let (separator, column) = (self.book.dialect().separator(), self.opening.1);
        let count = |bytes: &[u8]| match separator.single() {
            Some(single) => 1 + bytes.iter().filter(|&&byte| byte == single).count() as u64,
            None => split(bytes, separator).count() as u64,
        };
        let Some(fields) = self
            .fields
            .filter(|&fields| fields > 1)
            .or(match suspicion {
                // With one column, every line looks like a row.
                Suspicion::None | Suspicion::Misshapen => None,
                _ => Some(self.fields.unwrap_or(0)),
            })
        else {
            return Outcome::Field;
        };
        let last_start = super::footer_start(&self.book.framing, 1, self.later);
        let (middle, last) = match suspicion {
            Suspicion::Unclosed if self.is_whole => (self.later, None),
            _ => (
                &self.later[..last_start],
                self.is_whole.then(|| &self.later[last_start..]),
            ),
        };
        let (mut rows, mut misfits, mut unlike) = (0, 0, 0);
        let mut add = |line: &[u8], fits: bool| {
            rows += u64::from(fits);
            misfits += u64::from(!fits);
            unlike += u64::from(fits && self.is_unlike_first(line, separator));
        };
        for line in lines(self.book, middle).filter(|line| !line.is_empty()) {
            add(line, fields == 0 || count(line) == fields);
        }

        // The line of the closing quote says most: in a real field it is that field's end.
        let closing = match suspicion {
            Suspicion::BadClosing(at) => at.checked_sub(last_start),
            _ => last.and_then(|line| self.closing_quote(line)),
        };
        let opened = self.first_line.get(self.opening.0 + 1..);
        let (mut are_ditto_marks, mut last_misfits) = (false, false);
        if let Some((line, at)) = last.zip(closing).filter(|(line, at)| *at < line.len()) {
            let (before, own_column) = (&line[..at], count(&line[..at]));
            let starts_field = before.is_empty() || before.ends_with(&separator);
            let stands_alone = |rest: &[u8]| rest.is_empty() || rest.starts_with(&separator);
            are_ditto_marks =
                starts_field && stands_alone(&line[at + 1..]) && opened.is_some_and(stands_alone);
            let fits = match suspicion {
                Suspicion::None => own_column == column,
                _ if fields == 0 => true,
                // Such a quote opens a field of its own, which may hold separators and line breaks.
                _ => {
                    own_column <= fields
                        && (count(line) >= fields || starts_field && own_column > 1)
                }
            };
            last_misfits = !fits;
            if fits && (starts_field || suspicion == Suspicion::None) {
                add(line, true);
            }
        }
        let are_like_rows = are_ditto_marks || 2 * unlike <= rows;
        if suspicion != Suspicion::None {
            let least = 1 + u64::from(suspicion == Suspicion::Misshapen && !are_ditto_marks);
            let misfits = misfits + u64::from(last_misfits) * ROWS_PER_MISFIT;
            let are_rows = rows >= least.max(misfits * ROWS_PER_MISFIT)
                && (are_like_rows || rows >= MANY_ROWS);
            return if are_rows {
                Outcome::Rows
            } else {
                Outcome::Field
            };
        }
        let first_fits = opened.is_some_and(|rest| column - 1 + count(rest) == fields);
        let misfits = misfits + u64::from(!first_fits);
        if last_misfits || !are_like_rows || rows < (misfits * ROWS_PER_MISFIT_IF_SOUND).max(1) {
            return Outcome::Field;
        }
        match closing {
            Some(at) if !are_ditto_marks && rows < CERTAIN_ROWS => Outcome::Either(last_start + at),
            _ => Outcome::Rows,
        }
    }

    /// The first quote in `line` that is neither doubled nor escaped.
    fn closing_quote(&self, line: &[u8]) -> Option<usize> {
        let (dialect, mut at) = (self.book.dialect(), 0);
        loop {
            let is_quote = *line.get(at)? == dialect.quote();
            let is_pair = Some(line[at]) == dialect.escape()
                || is_quote && line.get(at + 1) == Some(&line[at]);
            if is_quote && !is_pair {
                return Some(at);
            }
            at += 1 + usize::from(is_pair);
        }
    }

    /// Whether `line` reads as prose beside the first: it has a space after each separator, or letters
    /// wherever the first has a number.
    fn is_unlike_first(&self, line: &[u8], separator: Separator) -> bool {
        let is_spaced = |line| {
            let mut later = split(line, separator).skip(1).peekable();
            later.peek().is_some() && later.all(|field| field.starts_with(b" "))
        };
        let is_number = |field: &[u8]| {
            field.last().is_some_and(u8::is_ascii_digit)
                && field
                    .iter()
                    .all(|byte| byte.is_ascii_digit() || b"+-.:/".contains(byte))
        };
        let quote = self.book.dialect().quote();
        let own = &self.first_line[..memchr::memchr(quote, self.first_line).unwrap_or(0)];
        let pairs = split(own, separator).zip(split(line, separator));
        let mut numbers = pairs.filter(|(first, _)| is_number(first)).peekable();
        let has_letter = |field: &[u8]| {
            field
                .iter()
                .any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii())
        };
        numbers.peek().is_some() && numbers.all(|(_, field)| has_letter(field))
            || is_spaced(line) && !is_spaced(self.first_line)
    }
}

/// Cuts at each separator. The lines in a quoted field have no quoting of their own.
pub(super) fn split(line: &[u8], separator: Separator) -> impl Iterator<Item = &[u8]> {
    pieces(line, move |rest| {
        let at = match separator.single() {
            Some(single) => rest.iter().position(|&byte| byte == single),
            None => memchr::memmem::find(rest, &separator),
        };
        Some((at?, separator.len()))
    })
}

/// Cuts at each terminator, quoted or not.
pub(super) fn lines<'a>(book: &'a Rulebook, bytes: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
    pieces(bytes, |rest| match book.framing.delimiter() {
        Some(delimiter) => Some((memchr::memmem::find(rest, delimiter)?, delimiter.len())),
        None => {
            let at = memchr::memchr2(b'\r', b'\n', rest)?;
            Some((at, 1 + usize::from(rest[at..].starts_with(b"\r\n"))))
        }
    })
}

/// `find` gives the position and the width of the next cut.
fn pieces(
    bytes: &[u8],
    find: impl Fn(&[u8]) -> Option<(usize, usize)>,
) -> impl Iterator<Item = &[u8]> {
    let mut rest = Some(bytes);
    std::iter::from_fn(move || {
        let (bytes, cut) = (rest?, find(rest?));
        rest = cut.map(|(at, width)| &bytes[at + width..]);
        Some(cut.map_or(bytes, |(at, _)| &bytes[..at]))
    })
}
