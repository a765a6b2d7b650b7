//! The early ways out for the commonest files. With many small ones, the other stages would cost more
//! than the check itself.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr2_iter};
use recspan_core::judge::{Quoting, sketch_fields};
use recspan_core::{Dialect, FileDialect, Framing, Terminator};

use crate::grid::Cell;
use crate::header::is_column_word;
use crate::value::is_number;
use crate::{Given, Sample, footer, prose};

/// So many lines are looked at.
const LINES: usize = 4;
const PROSE_BYTES: usize = 2 << 10;
const SEPARATORS: &[u8] = b",;\t|";

pub(crate) fn sniff(sample: &Sample, given: &Given) -> Option<FileDialect> {
    let (text, name) = (sample.text(), sample.name);
    if name.binary.is_some() || given.skip_lines.is_some_and(|lines| lines > 0) {
        return None;
    }
    let start = &text.bytes[..=memchr_iter(b'\n', text.bytes).take(LINES).last()?];
    let lines = start
        .split_inclusive(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii_end);
    let first = lines.clone().next()?;
    let is_object = |line: &[u8]| line.starts_with(b"{\"") && line.ends_with(b"}");
    let as_lines = |jsonl| {
        let has_cr = start.ends_with(b"\r\n");
        let terminator = Some(if has_cr {
            Terminator::CrLf
        } else {
            Terminator::Lf
        });
        Some(FileDialect {
            jsonl,
            terminator,
            ..FileDialect::default()
        })
    };
    match () {
        _ if memchr(b'\r', first).is_some() => None,
        _ if is_object(first) => {
            as_lines(true).filter(|_| !name.is_log && lines.clone().all(is_object))
        }
        _ if given.is_table || name.separator.is_some() => table(sample, given, start, first),
        _ if prose::is_log_line(first) => as_lines(false).filter(|_| {
            first.is_ascii()
                && !first.contains(&0)
                && !name.is_json_lines
                && lines.clone().all(prose::is_log_line)
        }),
        _ if name.is_json_lines => None,
        _ if is_prose(text.bytes, lines.clone()) => as_lines(false),
        _ if name.is_log => None,
        _ => table(sample, given, start, first),
    }
}

/// Whether the text has no separator at all, or only those of sentences in lines of many words.
fn is_prose<'a>(bytes: &[u8], mut lines: impl Iterator<Item = &'a [u8]> + Clone) -> bool {
    let bytes = &bytes[..bytes.len().min(PROSE_BYTES)];
    // With no early exit, this loop becomes vector code.
    let is_odd = |byte: u8| {
        (byte < b' ' && byte != b'\n' && byte != b'\r')
            || matches!(byte, b'|' | b'^' | b'~' | b'$' | b'%' | b'{' | b'[' | b'<')
    };
    let has_odd = bytes.iter().fold(false, |any, &byte| any | is_odd(byte));
    let mut marks = memchr2_iter(b',', b';', bytes).peekable();
    let is_sentence = |line: &[u8]| line.is_empty() || memchr_iter(b' ', line).count() >= 7;
    !has_odd
        && !bytes.starts_with(b"#")
        && lines.clone().count() == LINES
        && lines.clone().all(|line| str::from_utf8(line).is_ok())
        && lines.clone().any(|line| !line.is_empty())
        && (marks.peek().is_none() || lines.all(is_sentence))
        && marks.all(|at| {
            matches!(
                bytes[at + 1..],
                [] | [b'\n' | b'\r', ..] | [b' '] | [b' ', b'a'..=b'z', ..]
            )
        })
}

/// `start` is the first few lines, and `first` the first of them.
fn table(sample: &Sample, given: &Given, start: &[u8], first: &[u8]) -> Option<FileDialect> {
    let separator = *first.iter().find(|byte| SEPARATORS.contains(byte))?;
    let is_plain = |byte: &u8| {
        byte.is_ascii_alphanumeric() || *byte == separator || b"_\" -.()/:@".contains(byte)
    };
    if !first.iter().all(is_plain) {
        return None;
    }
    let framing = Framing::lines()
        .with_csv(Dialect::new(separator, b'"', None).ok()?)
        .ok()?;
    let (rows, separators) = sketch_fields(&framing, start, false);
    let [head, next, ..] = &rows[..] else {
        return None;
    };
    let width = head.fields as usize;
    let mut shapes = rows
        .iter()
        .map(|row| (row.fields, row.terminator, row.quotes));
    if width < 2 || !shapes.all(|shape| shape == (head.fields, head.terminator, Quoting::Sound)) {
        return None;
    }
    let names = values(start, &head.value, &separators[..width - 1]);
    let below = values(start, &next.value, &separators[width - 1..2 * (width - 1)]);
    let is_name = |name: &[u8]| {
        let is_word =
            name.first().is_some_and(u8::is_ascii_alphabetic) && !name.eq_ignore_ascii_case(b"na");
        is_word
            && !name.iter().any(|byte| b":@".contains(byte))
            && name.iter().filter(|&&byte| byte == b' ').count() < 4
    };
    let header = match names.clone().all(is_name) {
        true => {
            (below.clone().any(is_number) || names.clone().any(is_column_word)).then_some(true)?
        }
        false => is_like(names, below)
            .then_some(false)
            .filter(|_| sample.name.separator.is_some() || !first.contains(&b' '))?,
    };
    let may_have_footer = given.skip_footer.is_none()
        && sample
            .end
            .is_some_and(|end| footer::is_possible(end, separator, width));
    (!may_have_footer && !may_quote_otherwise(sample.text().bytes, separator)).then(|| {
        FileDialect {
            framing,
            header: given.header.unwrap_or(header),
            terminator: Some(head.terminator),
            ..FileDialect::default()
        }
    })
}

fn values<'a>(
    bytes: &'a [u8],
    row: &Range<usize>,
    separators: &'a [usize],
) -> impl Iterator<Item = &'a [u8]> + Clone + use<'a> {
    let starts = [row.start]
        .into_iter()
        .chain(separators.iter().map(|at| at + 1));
    let ends = separators.iter().copied().chain([row.end]);
    starts
        .zip(ends)
        .map(|(start, end)| Cell::new(&bytes[start..end], Some(b'"')).value)
}

/// Whether two rows have numbers in the same places, which in the first can be no years or positions.
fn is_like<'a>(
    first: impl Iterator<Item = &'a [u8]> + Clone,
    next: impl Iterator<Item = &'a [u8]>,
) -> bool {
    let may_name_column = |value: &&[u8]| {
        matches!(
            value,
            [b'0'..=b'3'] | [b'1', b'9', _, _] | [b'2', b'0', _, _]
        )
    };
    first.clone().any(is_number)
        && first.clone().filter(may_name_column).count() < 2
        && first
            .zip(next)
            .all(|(upper, lower)| is_number(upper) == is_number(lower) && !is_column_word(upper))
}

/// Whether later rows may show an escape, single quotes, or quotes that are data.
fn may_quote_otherwise(bytes: &[u8], separator: u8) -> bool {
    let may_be_unquoted = b"\t|".contains(&separator);
    let is_sign = |at: usize| match bytes[at] {
        b'\\' => {
            may_be_unquoted
                || bytes
                    .get(at + 1)
                    .is_some_and(|&next| [b'"', b'\n', separator].contains(&next))
        }
        _ => {
            let before = bytes[..at].strip_suffix(b" ").unwrap_or(&bytes[..at]);
            before
                .last()
                .is_none_or(|&last| last == b'\n' || last == separator)
        }
    };
    memchr2_iter(b'\\', b'\'', bytes).any(is_sign)
        || may_be_unquoted && memchr(b'"', bytes).is_some()
}
