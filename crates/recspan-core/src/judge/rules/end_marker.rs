//! In CSV too, PostgreSQL stops at a line that is just `\.`. Its client psql does so even
//! inside quotes, and the server then refuses the unclosed field.

use std::ops::Range;

use super::{Chunk, Code, Context, Piece, Record, Rule, Rulebook, rule_if};
use crate::FindingKind::EndMarker;
use crate::judge::{Escapes, bits};

const MARKER: &[u8] = br"\.";

struct MarkerLine;

pub(super) fn rule(book: &Rulebook) -> Option<Box<dyn Rule>> {
    rule_if(
        book.looks_for(EndMarker) && book.escapes != Escapes::Postgres,
        MarkerLine,
    )
}

impl Rule for MarkerLine {
    fn pass(&mut self, chunk: &Chunk, records: Range<usize>, context: &Context) -> usize {
        let in_quotes = chunk.record_at(marker_in_quotes(chunk, chunk.span(&records)), &records);
        if context.counts_fields_above_one() {
            return in_quotes;
        }
        in_quotes.min(chunk.first_record(records, |value| chunk.bytes[value] == *MARKER))
    }

    fn feed(&mut self, piece: &Piece, record: &mut Record, _: &Context) {
        if let Some(at) = marker_in_quotes(piece.chunk, piece.range.clone()) {
            record.blame_byte(Code::EndMarkerInQuotes, piece, at);
        }
    }

    fn close(&mut self, record: &mut Record, _: &Context) {
        if record.opening == MARKER {
            record.blame(Code::EndMarkerLine, record.start.clone());
        }
    }
}

/// The first line break in `range` that is inside quotes and has a line of just the marker after it.
fn marker_in_quotes(chunk: &Chunk, Range { mut start, end }: Range<usize>) -> Option<usize> {
    while let Some(at) = bits::first(&chunk.quoted_ends, start..end) {
        // The bit of a CRLF may be that of its CR.
        let feed = at + usize::from(chunk.bytes[at..].starts_with(b"\r\n"));
        let mut lines = [b"\n\\.\n".as_slice(), b"\n\\.\r\n"].into_iter();
        if lines.any(|line| chunk.bytes[feed..].starts_with(line)) {
            return Some(at);
        }
        start = at + 1;
    }
    None
}
