//! A record must not be longer than the limit, as the engine counts it.

use std::ops::Range;

use super::{Chunk, Code, Context, Piece, Record, Rule, Rulebook, rule_if};
use crate::FindingKind::TooLong;
use crate::judge::Counts;
use crate::{BOM, Terminator};

struct Length;

pub(super) fn rule(book: &Rulebook) -> Option<Box<dyn Rule>> {
    rule_if(book.looks_for(TooLong), Length)
}

impl Rule for Length {
    fn pass(&mut self, chunk: &Chunk, records: Range<usize>, context: &Context) -> usize {
        let (book, limit) = (context.book, context.book.length);
        let widest = book.widest_spelling(Terminator::Custom).max(2);
        let added = match limit.counts {
            Counts::Value => 0,
            Counts::ValueAndTerminator => widest,
            Counts::ValueAndGap if context.seam.is_first => return records.start,
            Counts::ValueAndGap => widest.max(context.seam.gap),
        };
        let passes = usize::try_from(limit.bytes.saturating_sub(added)).unwrap_or(usize::MAX);
        let passes = passes >> u8::from(limit.counts_twice.is_some());
        if limit.counts == Counts::ValueAndGap {
            // A blank record widens the gap, so it has to be seen, if not by this rule then by another.
            if context.counts_fields_above_one() && 2 * chunk.length <= passes {
                return records.end;
            }
            return chunk.first_record(records, |value| value.is_empty() || value.len() > passes);
        }
        let ends = &chunk.ends()[records.start - 1..records.end];
        let widest_record = || {
            chunk.kernel.vectorise(
                #[inline(always)]
                || {
                    (ends.iter().zip(&ends[1..]))
                        .fold(0, |most, (start, end)| most.max(end - start))
                },
            )
        };
        // If records before these were suspect, so may the next be: a look at all would be wasted.
        if chunk.length <= passes || records.start == 1 && usize::from(widest_record()) <= passes {
            return records.end;
        }
        chunk.first_record(records, |value| {
            value.len() >= passes + usize::from(added == 0)
        })
    }

    fn feed(&mut self, piece: &Piece, record: &mut Record, context: &Context) {
        if let Some(byte) = context.book.length.counts_twice {
            record.counted_twice += memchr::memchr_iter(byte, piece.bytes()).count() as u64;
        }
    }

    fn close(&mut self, record: &mut Record, context: &Context) {
        let (book, length) = (context.book, record.length());
        let added = match book.length.counts {
            Counts::Value => 0,
            Counts::ValueAndTerminator => book.widest_spelling(record.terminator),
            Counts::ValueAndGap if length == 0 => 0,
            Counts::ValueAndGap => {
                // Cleaning puts a BOM before a first record that starts like one.
                let gains_bom = context.seam.is_first
                    && !context.head.has_bom
                    && record.opening.starts_with(BOM);
                context.seam.gap + if gains_bom { BOM.len() as u64 } else { 0 }
            }
        };
        let counted = length.saturating_add(added + record.counted_twice);
        if counted > book.length.bytes {
            record.blame_whole(Code::RecordTooLong { length, counted });
        }
    }
}
