//! Deals with many records of a chunk at once, without feeding them to the rules.

use std::ops::Range;

use super::rules::Context;
use super::runaway::QuoteTrail;
use super::{Fate, FindingKind, Judge};

impl Judge<'_> {
    /// Judges those of `records` that every rule passes, and returns the first that one does not.
    pub(super) fn judge_in_bulk(&mut self, records: Range<usize>) -> usize {
        let passed = records.start..self.first_suspect(records);
        if passed.is_empty() {
            return passed.end;
        }
        if self.book.measures_columns() {
            let (columns, number) = (&mut self.tally.columns, self.seam.records + 1);
            (self.grid).add_rows(columns, &self.chunk, passed.clone(), number, self.book);
        }
        let mut from = passed.start;
        let mut faults = self.read_values(passed.clone()).into_iter().peekable();
        while let Some((row, fault)) = faults.next() {
            let index = passed.start + row;
            self.keep(from..index);
            self.record.faults.push(fault);
            while let Some((_, fault)) = faults.next_if(|next| next.0 == row) {
                self.record.faults.push(fault);
            }
            self.reject(index);
            from = index + 1;
        }
        self.keep(from..passed.end);
        passed.end
    }

    fn first_suspect(&mut self, records: Range<usize>) -> usize {
        let (chunk, book) = (&self.chunk, self.book);
        let context = Context {
            book,
            head: &self.head,
            seam: &self.seam,
        };
        let mut end = records.end;
        for (index, passed) in self.passed.iter_mut().enumerate() {
            if *passed < records.start {
                *passed = match self.rules.get_mut(index) {
                    Some(rule) => rule.pass(chunk, records.clone(), &context),
                    None => QuoteTrail::pass(chunk, records.clone(), &context),
                };
            }
            end = end.min(*passed);
        }
        // A batch must be a grid, also where ragged rows are allowed.
        let is_ragged = |value| Some(chunk.separators.within(value) as u64 + 1) != self.head.fields;
        match self.readers.is_some()
            && book.table.is_some()
            && !book.looks_for(FindingKind::FieldCount)
        {
            true => chunk.first_record(records.start..end, is_ragged),
            false => end,
        }
    }

    fn keep(&mut self, records: Range<usize>) {
        if records.is_empty() {
            return;
        }
        let (chunk, count) = (&self.chunk, records.len() as u64);
        let is_shared = chunk.framer.ends().shared().is_some();
        for index in records
            .clone()
            .take(if is_shared { 1 } else { records.len() })
        {
            let spot = || chunk.spot(chunk.value(index).end);
            (self.tally).add_terminators(
                chunk.terminator(index),
                if is_shared { count } else { 1 },
                spot,
            );
        }
        let span = chunk.span(&records);
        for sign in &self.book.watches {
            sign.look(chunk, span.clone(), &mut self.tally.signs);
        }
        for rule in &mut self.rules {
            rule.note(chunk, records.clone(), &mut self.tally);
        }
        self.tally.rows += count;
        let (after, terminator) = (chunk.spot(span.end), chunk.terminator(records.end - 1));
        self.pass_records(count, after, terminator, Fate::Kept);
    }

    /// Gives the verdict on a record whose only faults are in its values, and have their previews.
    fn reject(&mut self, index: usize) {
        let (chunk, record) = (&self.chunk, &mut self.record);
        let (line_end, end) = (
            chunk.spot(chunk.value(index).end),
            chunk.spot(chunk.ends()[index].into()),
        );
        (record.value.end, record.terminator) = (line_end.offset, chunk.terminator(index));
        let (terminator, verdict) = (record.terminator, self.verdict(end.offset, line_end.line));
        self.verdicts.push(verdict);
        self.tally.rejected += 1;
        self.tally.add_terminators(terminator, 1, || line_end);
        self.pass_records(1, end, terminator, Fate::Rejected);
    }
}
