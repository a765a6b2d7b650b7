//! A record must not hold the byte 0.

use std::ops::Range;

use super::{Chunk, Code, Context, Piece, Record, Rule, Rulebook, rule_if};
use crate::FindingKind::NulByte;

struct Nul;

pub(super) fn rule(book: &Rulebook) -> Option<Box<dyn Rule>> {
    rule_if(book.looks_for(NulByte), Nul)
}

impl Rule for Nul {
    fn pass(&mut self, chunk: &Chunk, records: Range<usize>, _: &Context) -> usize {
        let span = chunk.span(&records);
        let nul = memchr::memchr(0, &chunk.bytes[span.clone()]);
        chunk.record_at(nul.map(|at| span.start + at), &records)
    }

    fn feed(&mut self, piece: &Piece, record: &mut Record, _: &Context) {
        if let Some(at) = memchr::memchr(0, piece.bytes()) {
            record.blame_byte(Code::Nul, piece, piece.range.start + at);
        }
    }
}
