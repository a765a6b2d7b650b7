//! Shows rows to the rules that read values: many at once, or one that came in pieces.

use std::ops::Range;

use super::fields::{Batch, Carry};
use super::head::too_many_columns;
use super::long_record::SAMPLE_BYTES;
use super::{Code, Fault, Head, Judge, MAX_COLUMNS, RowFaults, RowRule, Rows, Rulebook};
use crate::FindingKind::{FieldTooLong, JoinedJson, LineEnding, TooLong};

/// The rules that read values, with what they need. A judge without any pays for none of it.
#[derive(Default)]
pub(super) struct ValueReaders<'a> {
    pub rules: Vec<Box<dyn RowRule + 'a>>,
    batch: Batch,
    pub carry: Carry,
    has_started: bool,
}

impl ValueReaders<'_> {
    pub fn start(&mut self, head: &Head) {
        if !std::mem::replace(&mut self.has_started, true) {
            self.rules.iter_mut().for_each(|rule| rule.start(head));
        }
    }
}

/// The faults of a batch that the rulebook looks for, in the order of its rows.
fn faults_of(
    rows: &Rows,
    rules: &mut [Box<dyn RowRule + '_>],
    book: &Rulebook,
) -> Vec<(usize, Fault)> {
    let mut faults = Vec::new();
    for rule in rules {
        let faults = &mut faults;
        rule.judge(rows, &mut RowFaults { rows, faults });
    }
    faults.retain(|(_, fault)| book.rejects.has(fault.kind()));
    faults.sort_by_key(|(row, _)| *row);
    faults
}

impl Judge<'_> {
    /// Shows the records to the rules that read values, and returns their faults.
    pub(super) fn read_values(&mut self, records: Range<usize>) -> Vec<(usize, Fault)> {
        let Some(readers) = &mut self.readers else {
            return Vec::new();
        };
        readers.start(&self.head);
        let (chunk, number) = (&self.chunk, self.seam.records + 1);
        let rows = (readers.batch).rows(chunk, records, self.head.fields, number, self.book);
        let mut faults = faults_of(&rows, &mut readers.rules, self.book);
        let mut from = 0;
        for faulty in faults.iter().map(|fault| fault.0).chain([rows.len()]) {
            for rule in readers.rules.iter_mut().filter(|_| from < faulty) {
                rule.keep(&rows, from..faulty, &mut self.tally);
            }
            from = faulty + 1;
        }
        for (row, fault) in &mut faults {
            let start = fault.spot.preview_start(rows.range(*row).start);
            fault.spot.pin_to(
                rows.range(*row).start,
                &chunk.bytes[(start - chunk.start) as usize..],
            );
        }
        faults
    }

    /// Shows the record to the rules that read values, if those can be trusted.
    pub(super) fn judge_values(&mut self) -> Result<(), crate::Invalid> {
        let is_row = !self.record.is_header && !self.skips_record();
        let (book, record) = (self.book, &mut self.record);
        let Some(readers) = self.readers.as_mut().filter(|_| is_row) else {
            return Ok(());
        };
        let leaves_values = |fault: &Fault| match fault.code {
            Code::QuoteInField | Code::QuoteOpensInField => {
                self.quotes.only_inner_quotes().is_some()
            }
            Code::Bom | Code::BreakInField => true,
            _ => {
                let harmless = [TooLong, FieldTooLong, LineEnding, JoinedJson];
                harmless.contains(&fault.kind()) || !book.rejects.has(fault.kind())
            }
        };
        if record.is_torn() || !record.faults.iter().all(leaves_values) {
            return Ok(());
        }
        self.head.learn_fields(book, record.fields)?;
        readers.start(&self.head);
        let Some(rows) = readers.carry.rows(record, self.seam.records + 1, book) else {
            if book.table.is_some() {
                return Err(too_many_columns(record.fields, "a row"));
            }
            record.blame_whole(Code::JsonTooManyMembers { limit: MAX_COLUMNS });
            return Ok(());
        };
        record.has_values = true;
        let faults = faults_of(&rows, &mut readers.rules, book);
        let first_row = faults.first().map(|fault| fault.0);
        for (_, mut fault) in faults
            .into_iter()
            .take_while(|fault| Some(fault.0) == first_row)
        {
            // The content may have let go of so long a record.
            if record.length() > SAMPLE_BYTES as u64 {
                (fault.spot).pin_to(
                    fault.spot.offset,
                    fault.value.as_deref().unwrap_or_default(),
                );
            }
            let is_known =
                |known: &Fault| known.kind() == FieldTooLong && known.column == fault.column;
            if !record.faults.iter().any(is_known) {
                record.faults.push(fault);
            }
        }
        Ok(())
    }
}
