//! The early way out for the commonest file: commas, under a header that is plainly one. With many
//! small files, the other stages would cost more than the check itself.

use recspan_core::judge::{Quoting, sketch_fields};
use recspan_core::{Dialect, FileDialect, Framing};

use crate::grid::Cell;
use crate::value::is_number;
use crate::{Given, Sample, Sniffed, footer};

/// The header and this many rows are looked at.
const ROWS: usize = 3;

pub(crate) fn sniff(sample: &Sample, given: &Given) -> Option<Sniffed> {
    let (text, name) = (sample.text(), sample.name);
    if name.is_log || name.binary.is_some() || given.skip_lines.is_some_and(|lines| lines > 0) {
        return None;
    }
    let mut feeds = memchr::memchr_iter(b'\n', text.bytes);
    let header = &text.bytes[..feeds.next()?];
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_,\" -.()\r".contains(byte);
    if !header.iter().all(is_in_name) {
        return None;
    }
    let bytes = &text.bytes[..=feeds.take(ROWS).last()?];
    let framing = Framing::lines().with_csv(Dialect::default()).ok()?;
    let (rows, separators) = sketch_fields(&framing, bytes, false);
    let [head, row, ..] = &rows[..] else {
        return None;
    };
    let width = head.fields as usize;
    let are_alike = rows.iter().all(|row| {
        (row.fields, row.terminator, row.quotes) == (head.fields, head.terminator, Quoting::Sound)
    });
    if width < 2 || !are_alike {
        return None;
    }
    let values = |span: &std::ops::Range<usize>, separators: &[usize]| {
        let starts = [span.start]
            .into_iter()
            .chain(separators.iter().map(|at| at + 1));
        let ends = separators.iter().copied().chain([span.end]);
        starts
            .zip(ends)
            .map(|(start, end)| Cell::new(&bytes[start..end], Some(b'"')).value)
            .collect::<Vec<_>>()
    };
    let names = values(&head.value, &separators[..width - 1]);
    let is_name = |name: &&[u8]| {
        name.first().is_some_and(u8::is_ascii_alphabetic)
            && name.len() > usize::from(name.eq_ignore_ascii_case(b"na")) * 2
    };
    let is_header = names.iter().all(is_name)
        && values(&row.value, &separators[width - 1..2 * (width - 1)])
            .into_iter()
            .any(is_number);
    // Later rows may show an escape or single quotes.
    let is_quoted_otherwise = memchr::memchr2_iter(b'\\', b'\'', text.bytes)
        .any(|at| text.bytes[at] == b'\\' || at == 0 || b",\n ".contains(&text.bytes[at - 1]));
    let may_have_footer = given.skip_footer.is_none()
        && sample
            .end
            .is_some_and(|end| footer::is_possible(end, b',', width));
    (is_header && !is_quoted_otherwise && !may_have_footer).then(|| Sniffed {
        dialect: FileDialect {
            framing,
            header: given.header.unwrap_or(true),
            terminator: Some(head.terminator),
            ..FileDialect::default()
        },
        doubts: Vec::new(),
    })
}
