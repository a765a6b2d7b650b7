//! A blank line is no row of a table, unless that has one column.

use std::ops::Range;

use super::{Chunk, Code, Context, Record, Rule, Rulebook, rule_if};
use crate::FindingKind::BlankRecord;

struct NotBlank;

pub(super) fn rule(book: &Rulebook) -> Option<Box<dyn Rule>> {
    rule_if(
        (book.looks_for(BlankRecord) || book.skips_blank_rows) && book.table.is_some(),
        NotBlank,
    )
}

impl Rule for NotBlank {
    fn pass(&mut self, chunk: &Chunk, records: Range<usize>, context: &Context) -> usize {
        let is_no_row = minds_blank_rows(context) || context.book.skips_blank(context.head.fields);
        if !is_no_row || context.counts_fields_above_one() {
            return records.end;
        }
        chunk.first_record(records, |value| value.is_empty())
    }

    fn close(&mut self, record: &mut Record, context: &Context) {
        let code = match record.length() {
            _ if !context.book.looks_for(BlankRecord) => return,
            0 if record.is_header => Code::BlankBeforeHeader,
            0 if minds_blank_rows(context) => Code::BlankLine,
            _ => return,
        };
        record.blame_whole(code);
    }
}

fn minds_blank_rows(context: &Context) -> bool {
    !context.book.skips_blank_rows && context.head.fields != Some(1)
}
