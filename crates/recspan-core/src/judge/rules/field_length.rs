//! A value must fit its column.

use std::ops::Range;

use super::{Chunk, Code, Context, Piece, Record, Rule, Rulebook, rule_if};
use crate::FindingKind::FieldTooLong;
use crate::judge::{Fault, Head, Width};
use crate::{Framer, Unit};

#[derive(Default)]
struct FieldLengths {
    /// The index of the open field, and its width so far.
    index: usize,
    width: Width,
}

pub(super) fn rule(book: &Rulebook) -> Option<Box<dyn Rule>> {
    let has_limits = (book.table.as_ref()).is_some_and(|table| !table.field_limits.is_empty());
    rule_if(
        book.looks_for(FieldTooLong) && has_limits,
        FieldLengths::default(),
    )
}

impl Rule for FieldLengths {
    fn pass(&mut self, chunk: &Chunk, records: Range<usize>, context: &Context) -> usize {
        let least = usize::try_from(context.head.least_limit()).unwrap_or(usize::MAX);
        if least >= Framer::CHUNK {
            return records.end;
        }
        chunk.first_record(records, |value| {
            let is_over = |(index, field): (usize, Range<usize>)| {
                field.len() > least && excess(chunk.width(field), index, context.head).is_some()
            };
            value.len() > least && chunk.fields(value).enumerate().any(is_over)
        })
    }

    fn feed(&mut self, piece: &Piece, record: &mut Record, context: &Context) {
        if piece.is_first {
            *self = Self::default();
        }
        for (nth, field) in piece.chunk.fields(piece.range.clone()).enumerate() {
            if nth > 0 {
                self.close(record, context);
            }
            self.width += piece.chunk.width(field);
        }
    }

    fn close(&mut self, record: &mut Record, context: &Context) {
        let excess = excess(std::mem::take(&mut self.width), self.index, context.head);
        self.index += 1;
        if let Some((length, limit, unit)) = excess.filter(|_| {
            !record.is_header
                && (!record.has(FieldTooLong) || Some(self.index as u64) <= context.head.fields)
        }) {
            record.faults.push(Fault {
                column: Some(self.index as u64),
                ..Fault::new(
                    Code::ValueTooLong {
                        length,
                        limit,
                        unit,
                    },
                    record.start.clone(),
                )
            });
        }
    }
}

/// The length, the limit and their unit, if a value is too long for the column at `index`.
fn excess(width: Width, index: usize, head: &Head) -> Option<(u64, u64, Unit)> {
    let limit = head.limit(index);
    let both = [
        (width.chars, limit.chars, Unit::Chars),
        (width.bytes, limit.bytes, Unit::Bytes),
    ];
    both.into_iter().find(|(length, limit, _)| length > limit)
}
