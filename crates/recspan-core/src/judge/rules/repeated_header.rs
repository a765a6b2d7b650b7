//! A row must not be the header again.

use std::ops::Range;

use super::{Chunk, Code, Context, Record, Rule, Rulebook, rule_if};
use crate::BOM;
use crate::FindingKind::RepeatedHeader;

struct OneHeader;

pub(super) fn rule(book: &Rulebook) -> Option<Box<dyn Rule>> {
    rule_if(
        book.looks_for(RepeatedHeader) && book.has_header(),
        OneHeader,
    )
}

impl Rule for OneHeader {
    fn pass(&mut self, chunk: &Chunk, records: Range<usize>, context: &Context) -> usize {
        let (Some(&first), bytes) = (context.head.header.first(), &chunk.bytes[..]) else {
            return records.end;
        };
        // A branch on the first byte is predicted better than one on the length.
        chunk.first_record(
            records,
            #[inline(always)]
            move |value| {
                (bytes[value.start] == first || bytes[value.start] == BOM[0])
                    && context.head.is_header(&bytes[value])
            },
        )
    }

    fn close(&mut self, record: &mut Record, context: &Context) {
        if context.head.is_header(&record.opening) {
            record.blame_whole(Code::HeaderAgain);
        }
    }
}
