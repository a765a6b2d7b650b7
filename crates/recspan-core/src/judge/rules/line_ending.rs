//! All records must end alike.

use std::ops::Range;

use super::{Chunk, Code, Context, Piece, Record, Rule, Rulebook, rule_if};
use crate::FindingKind::LineEnding;
use crate::Terminator;
use crate::judge::LineEnds;

struct AlikeEnds;

pub(super) fn rule(book: &Rulebook) -> Option<Box<dyn Rule>> {
    rule_if(book.minds_line_ends(), AlikeEnds)
}

impl Rule for AlikeEnds {
    fn pass(&mut self, chunk: &Chunk, mut records: Range<usize>, context: &Context) -> usize {
        let end = records.end;
        match chunk.framer.ends().shared() {
            Some(terminator) if !is_odd(terminator, context) => end,
            _ => (records.find(|&record| is_odd(chunk.terminator(record), context))).unwrap_or(end),
        }
    }

    fn feed(&mut self, piece: &Piece, record: &mut Record, context: &Context) {
        let (Some(terminator), Some(usual)) = (piece.terminator, context.head.terminator) else {
            return;
        };
        let book = context.book;
        let is_taken = book.takes_lf_after_separator
            && (usual, terminator) == (Terminator::Cr, Terminator::Lf);
        if record.ends_in_separator
            && terminator == Terminator::None
            && book.needs_end_after_separator
        {
            record.blame(
                Code::UnendedAfterSeparator,
                piece.chunk.spot_at(record.value.end),
            );
        }
        if !is_odd(terminator, context) || is_taken && record.ends_in_separator {
            return;
        }
        let code = Code::OddTerminator {
            found: terminator,
            usual,
        };
        record.blame(code, piece.chunk.spot_at(record.value.end));
        // If this byte is data, what follows it is the rest of the record and no row of its own.
        let is_torn = match context.head.fields.filter(|_| context.book.table.is_some()) {
            Some(fields) if fields > 1 => {
                record.length() > 0 && record.fields < fields && terminator != Terminator::CrLf
            }
            _ => {
                terminator == Terminator::Cr
                    && (record.length() > 0 || context.book.table.is_none())
            }
        };
        record.goes_on = is_torn && context.book.rejects.has(LineEnding);
    }
}

fn is_odd(terminator: Terminator, context: &Context) -> bool {
    let differs = |usual| match context.book.line_ends {
        LineEnds::AllAlike => terminator != usual,
        LineEnds::NoLoneCr => (terminator == Terminator::Cr) != (usual == Terminator::Cr),
    };
    terminator != Terminator::None && context.head.terminator.is_some_and(differs)
}
