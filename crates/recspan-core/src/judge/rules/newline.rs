//! A field must not hold a terminator, where the reader cuts lines before it looks at quotes.

use std::ops::Range;

use super::{Chunk, Code, Context, Piece, Record, Rule, Rulebook, rule_if};
use crate::FindingKind::NewlineInField;
use crate::judge::{Escapes, Fault, Tally, bits};

struct OneLine {
    is_only_noted: bool,
}

pub(super) fn rule(book: &Rulebook) -> Option<Box<dyn Rule>> {
    rule_if(
        book.looks_for(NewlineInField) && book.escapes != Escapes::Postgres,
        OneLine {
            is_only_noted: !book.rejects.has(NewlineInField),
        },
    )
}

impl Rule for OneLine {
    fn pass(&mut self, chunk: &Chunk, records: Range<usize>, _: &Context) -> usize {
        if self.is_only_noted {
            return records.end;
        }
        chunk.record_at(
            bits::first(chunk.hidden_ends(), chunk.span(&records)),
            &records,
        )
    }

    fn note(&mut self, chunk: &Chunk, mut records: Range<usize>, tally: &mut Tally) {
        while self.is_only_noted
            && !records.is_empty()
            && let Some(at) = bits::first(chunk.hidden_ends(), chunk.span(&records))
        {
            let record = chunk.record_at(Some(at), &records);
            tally.note(NewlineInField, 1, || {
                let column = chunk.separators.within(chunk.value(record).start..at) as u64 + 1;
                Fault::new(Code::BreakInField, chunk.spot(at)).in_column(column)
            });
            records.start = record + 1;
        }
    }

    fn feed(&mut self, piece: &Piece, record: &mut Record, _: &Context) {
        if let Some(at) = bits::first(piece.chunk.hidden_ends(), piece.range.clone()) {
            record.blame_byte(Code::BreakInField, piece, at);
        }
    }
}
