//! In CSV that has an escape, loaders take some uses of it and of the quote for something else.

use std::ops::Range;

use super::{Chunk, Code, Context, Piece, Record, Rule, Rulebook};
use crate::FindingKind::StrayQuote;
use crate::judge::{Caveat, QuoteStyle, bits};

struct Escapes {
    escape: u8,
    /// The offset after the last escaped byte.
    read_until: u64,
}

pub(super) fn rule(book: &Rulebook) -> Option<Box<dyn Rule>> {
    let is_wanted = book.limits_escapes && book.looks_for(StrayQuote);
    let escape = book.dialect().escape().filter(|_| is_wanted)?;
    Some(Box::new(Escapes {
        escape,
        read_until: 0,
    }))
}

impl Rule for Escapes {
    fn pass(&mut self, chunk: &Chunk, records: Range<usize>, context: &Context) -> usize {
        let fault = first_fault(
            chunk,
            chunk.span(&records),
            self.escape,
            context.book,
            &mut 0,
        );
        chunk.record_at(fault.map(|(at, _)| at), &records)
    }

    fn feed(&mut self, piece: &Piece, record: &mut Record, context: &Context) {
        if piece.is_first {
            self.read_until = 0;
        }
        let (chunk, range) = (piece.chunk, piece.range.clone());
        if let Some((at, code)) = first_fault(
            chunk,
            range,
            self.escape,
            context.book,
            &mut self.read_until,
        ) {
            // A lost quote that pairs with a later row's opening one leaves that field outside quotes.
            if chunk.line(at) > record.start.line {
                record.caveat = Some(Caveat::MayHoldRows);
            }
            record.blame_byte(code, piece, at);
            // Only the first fault counts, in whichever piece a second lies.
            self.read_until = u64::MAX;
        }
    }
}

fn first_fault(
    chunk: &Chunk,
    range: Range<usize>,
    escape: u8,
    book: &Rulebook,
    read_until: &mut u64,
) -> Option<(usize, Code)> {
    let (bitmaps, dialect) = (chunk.framer.quotes()?, book.dialect());
    let is_set = |bitmap: &[u64], at: usize| bits::first(bitmap, at..at + 1).is_some();
    let found = memchr::memchr2_iter(escape, dialect.quote(), &chunk.bytes[range.clone()]);
    found.map(|at| range.start + at).find_map(|at| {
        if chunk.offset(at) < *read_until {
            return None;
        }
        let next = *chunk.bytes.get(at + 1)?;
        let (is_quoted, precedes_quote) = (is_set(&bitmaps.data, at), next == dialect.quote());
        if chunk.bytes[at] != escape {
            let is_doubled = precedes_quote && !is_quoted && is_set(&bitmaps.quotes, at);
            return is_doubled.then_some((at, Code::QuoteDoubledNotEscaped));
        }
        *read_until = chunk.offset(at + 2);
        let ends_field = chunk.bytes[at + 1..].starts_with(&dialect.separator())
            || (book.framing.delimiter()).map_or(b"\r\n".contains(&next), |end| end == [next]);
        // In the other styles the framer ends the field there too, so the row is read as it loads.
        let is_misread =
            precedes_quote || ends_field && book.dialect().style() == QuoteStyle::Strict;
        (is_misread && !is_quoted).then_some((at, Code::EscapeOutsideQuotes))
    })
}
