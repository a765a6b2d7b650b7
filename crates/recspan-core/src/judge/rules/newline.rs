//! A field must not hold a terminator, where the reader cuts lines before it looks at quotes.

use std::ops::Range;

use super::{Chunk, Code, Context, Piece, Record, Rule, Rulebook, rule_if};
use crate::FindingKind::NewlineInField;
use crate::judge::{Escapes, bits};

struct OneLine;

pub(super) fn rule(book: &Rulebook) -> Option<Box<dyn Rule>> {
    rule_if(
        book.looks_for(NewlineInField) && book.escapes != Escapes::Postgres,
        OneLine,
    )
}

impl Rule for OneLine {
    fn pass(&mut self, chunk: &Chunk, records: Range<usize>, _: &Context) -> usize {
        chunk.record_at(
            bits::first(chunk.hidden_ends(), chunk.span(&records)),
            &records,
        )
    }

    fn feed(&mut self, piece: &Piece, record: &mut Record, _: &Context) {
        if let Some(at) = bits::first(piece.chunk.hidden_ends(), piece.range.clone()) {
            record.blame_byte(Code::BreakInField, piece, at);
        }
    }
}
