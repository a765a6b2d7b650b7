//! All rows must have one number of fields.

use std::ops::Range;

use super::{Chunk, Code, Context, Record, Rule, Rulebook, rule_if};
use crate::FindingKind::{EndMarker, FieldCount};

struct EqualCounts;

pub(super) fn rule(book: &Rulebook) -> Option<Box<dyn Rule>> {
    rule_if(
        book.looks_for(FieldCount) && book.table.is_some(),
        EqualCounts,
    )
}

impl Rule for EqualCounts {
    fn pass(&mut self, chunk: &Chunk, records: Range<usize>, context: &Context) -> usize {
        let expected = context.head.fields.unwrap_or(1) as usize;
        // Counting on from the last value's end halves the work. That needs a terminator with no
        // separator in it.
        let mut before = chunk.separators.before(chunk.span(&records).start);
        let holds_separator =
            |delimiter: &[u8]| delimiter.contains(&context.book.dialect().separator()[0]);
        if context
            .book
            .framing
            .delimiter()
            .is_some_and(holds_separator)
        {
            return records.start;
        }
        chunk.first_record(
            records,
            #[inline(always)]
            |value| {
                let earlier = std::mem::replace(&mut before, chunk.separators.before(value.end));
                before - earlier + 1 != expected
            },
        )
    }

    fn close(&mut self, record: &mut Record, context: &Context) {
        // Loaders skip the header unread, and a blank line or an end marker has a rule of its own.
        let is_row = !record.is_header && record.length() > 0 && !record.has(EndMarker);
        let fields = record.fields;
        if let Some(expected) = context
            .head
            .fields
            .filter(|&expected| is_row && expected != fields)
        {
            record.blame_whole(match fields < expected {
                true => Code::TooFewFields { fields, expected },
                false => Code::TooManyFields { fields, expected },
            });
        }
    }
}
