//! Ends a record, and gives its verdict.

use super::head::too_many_columns;
use super::long_record::sample_of;
use super::rules::Context;
use super::runaway::Cut;
use super::{ByteAccess, Caveat, Code, Fate, Fault, Judge, MAX_COLUMNS, Spot, Verdict};
use crate::FindingKind::{self, PartialRecord, StrayQuote, TooLong, UnclosedQuote};
use crate::{Overlong, Terminator};

/// A quote that ran away is the one cause of these.
const SIZE_FAULTS: [FindingKind; 4] = [
    TooLong,
    FindingKind::FieldCount,
    FindingKind::FieldTooLong,
    FindingKind::NewlineInField,
];

impl Judge<'_> {
    /// Ends the record at a terminator. Tells whether the judge has gone back to an earlier line.
    pub(super) fn close<A: ByteAccess>(
        &mut self,
        end: Spot,
        terminator: Terminator,
        content: &mut A,
    ) -> Result<bool, A::Error> {
        if std::mem::take(&mut self.record.goes_on) {
            let spot = self.value_end_spot();
            self.record.passed.add_terminators(terminator, 1, || spot);
            self.record.part_start = end.offset;
            return Ok(false);
        }
        self.judge(end, terminator, false, content)
    }

    /// Like [`Self::close`], at the end of the content.
    pub(super) fn close_last<A: ByteAccess>(
        &mut self,
        end: Spot,
        terminator: Terminator,
        content: &mut A,
    ) -> Result<bool, A::Error> {
        self.judge(end, terminator, self.state.in_quotes(), content)
    }

    fn judge<A: ByteAccess>(
        &mut self,
        end: Spot,
        terminator: Terminator,
        in_quotes: bool,
        content: &mut A,
    ) -> Result<bool, A::Error> {
        let (book, mut last_byte) = (self.book, self.value_end_spot());
        self.record.terminator = terminator;
        last_byte.offset = last_byte.offset.saturating_sub(1);
        if self.quotes.span.is_some() && terminator == Terminator::None {
            last_byte.line -= u64::from(content.at(last_byte.offset, 1)?.starts_with(b"\n"));
        }
        let context = Context {
            book,
            head: &self.head,
            seam: &self.seam,
        };
        (self.rules.iter_mut()).for_each(|rule| rule.close(&mut self.record, &context));
        let last_line = last_byte.line;
        if let Some(cut) =
            self.quotes
                .close(last_byte, in_quotes, &mut self.record, &context, content)?
        {
            return self.cut(cut, content).map(|()| true);
        }
        let record = &mut self.record;
        let is_misquoted =
            record.has(StrayQuote) || record.has(UnclosedQuote) || record.is_rejected;
        if self.quotes.has_run_away && book.recovers {
            let is_rejected = (record.faults.iter()).any(|fault| {
                book.rejects.has(fault.kind()) && !SIZE_FAULTS.contains(&fault.kind())
            });
            record
                .faults
                .retain(|fault| !is_rejected || !SIZE_FAULTS.contains(&fault.kind()));
        }
        let lacks_fields =
            record.has(FindingKind::FieldCount) && Some(record.fields) < self.head.fields;
        let caveat = (self.quotes.caveat(lacks_fields))
            .filter(|_| is_misquoted)
            .or(record.caveat);
        let line_end = self.value_end_spot();
        self.end_record(line_end, end, last_line, caveat, !is_misquoted, content)
            .map(|()| false)
    }

    /// Ends the record at the first line end in its runaway quote, and goes back to there.
    pub(super) fn cut<A: ByteAccess>(
        &mut self,
        Cut(freed): Cut,
        content: &mut A,
    ) -> Result<(), A::Error> {
        let Some(span) = self.quotes.span.take() else {
            return Ok(());
        };
        let (record, line) = (&mut self.record, span.line_end.line);
        (record.value.end, record.terminator) = (span.line_end.offset, span.terminator);
        record
            .opening
            .truncate(record.length().min(usize::MAX as u64) as usize);
        record.faults.clear();
        record.widths.clear();
        let code = match freed {
            0 => Code::QuoteOpensInField,
            _ => Code::QuoteSwallowsRows,
        };
        record.blame(code, span.opened);
        let caveat = (freed > 0).then_some(Caveat::LinesReadAnew(freed));
        self.end_record(span.line_end, span.next_line, line, caveat, false, content)?;
        self.resume_at_seam();
        Ok(())
    }

    /// The bytes after the last fixed-length record are no record, and no rule sees them.
    pub(super) fn end_partial_record<A: ByteAccess>(
        &mut self,
        content: &mut A,
    ) -> Result<(), A::Error> {
        let length = self.record.length();
        self.record.faults.clear();
        if self.rejects(PartialRecord) {
            self.record.blame_whole(Code::EndsInsideRecord { length });
            let verdict = self.verdict(self.position.offset, self.position.line, None, content)?;
            self.verdicts.push(Verdict {
                records: 0,
                ..verdict
            });
        }
        self.pass_records(0, self.position.clone(), Terminator::None, Fate::Rejected);
        Ok(())
    }

    /// `is_sound` tells whether the record's quotes let its fields be trusted.
    fn end_record<A: ByteAccess>(
        &mut self,
        line_end: Spot,
        end: Spot,
        last_line: u64,
        caveat: Option<Caveat>,
        is_sound: bool,
        content: &mut A,
    ) -> Result<(), A::Error> {
        let (book, terminator) = (self.book, self.record.terminator);
        let is_rejected = self.record.is_rejected
            || self
                .record
                .faults
                .iter()
                .any(|fault| self.rejects(fault.kind()));
        let is_blank = self.record.length() == 0;
        let passed = self.record.passed.terminators.iter().map(|passed| passed.1);
        let records = passed.sum::<u64>() + u64::from(end.offset > self.record.part_start);
        // This is the last thing that can fail to read, so it comes before any count changes.
        let verdict = is_rejected
            .then(|| self.verdict(end.offset, last_line, caveat, content))
            .transpose()?;

        let (record, tally) = (&mut self.record, &mut self.tally);
        if let Some(table) = book.table.as_ref().filter(|table| table.measures_columns) {
            if record.fields > MAX_COLUMNS && !is_rejected {
                return Err(too_many_columns(record.fields, "a row").into());
            }
            if !(is_blank && table.skips_blank
                || record.widths.is_empty()
                || record.fields > MAX_COLUMNS)
            {
                tally.columns.count_rows(record.fields, 1);
                match record.is_header {
                    true => tally.columns.make_room(record.widths.len()),
                    false => tally.columns.add_row(&record.widths, self.seam.records + 1),
                }
            }
        }
        if !self.seam.is_past_head {
            if terminator != Terminator::None && !(is_blank && is_rejected) {
                self.head.terminator.get_or_insert(terminator);
            }
            if !is_blank && is_sound {
                self.head.learn_fields(book, record.fields)?;
            }
            if !is_blank && record.is_header {
                self.head.learn_header(book, &record.opening)?;
            }
            self.seam.is_past_head = self.head.is_complete(book);
        }
        for (terminator, count, first) in record.passed.terminators.drain(..) {
            tally.add_terminators(terminator, count, || first);
        }
        tally.add_terminators(terminator, 1, || line_end);
        if let Some(verdict) = verdict {
            tally.rejected += records;
            self.verdicts.push(Verdict { records, ..verdict });
        }
        if let Some(spot) = record.swallowed.take() {
            record
                .faults
                .push(Fault::new(Code::FieldLooksLikeRows, spot));
        }
        record
            .faults
            .drain(..)
            .for_each(|fault| tally.note(1, fault));
        let fate = match (is_blank, is_rejected) {
            (true, _) => Fate::Blank {
                is_kept: !is_rejected,
            },
            (_, true) => Fate::Rejected,
            _ => Fate::Kept,
        };
        self.pass_records(records, end, terminator, fate);
        Ok(())
    }

    /// Takes the record's faults.
    fn verdict<A: ByteAccess>(
        &mut self,
        end: u64,
        last_line: u64,
        caveat: Option<Caveat>,
        content: &mut A,
    ) -> Result<Verdict, A::Error> {
        let mut faults = self.take_faults(content)?;
        let record = &mut self.record;
        for fault in &mut faults {
            let shows_terminator = fault.kind() == FindingKind::LineEnding;
            (fault.spot).end_preview(
                record.value.start,
                if shows_terminator {
                    end
                } else {
                    record.value.end
                },
            );
        }
        let is_long = faults.iter().any(|fault| fault.kind() == TooLong);
        let sample = match record.sample.take() {
            _ if !(is_long && Overlong::is_explained(self.tally.too_long, record.length())) => None,
            Some(sample) => Some(sample),
            None => Some(sample_of(record.value.clone(), content)?),
        };
        self.tally.too_long += u64::from(is_long);
        Ok(Verdict {
            number: self.seam.records + 1,
            records: 0,
            rows: 1,
            value: record.value.clone(),
            end,
            terminator: record.terminator,
            lines: (record.start.line, last_line),
            is_header: record.is_header && record.length() > 0,
            is_whole: true,
            faults,
            caveat,
            sample,
        })
    }

    fn take_faults<A: ByteAccess>(&mut self, content: &mut A) -> Result<Vec<Fault>, A::Error> {
        let (book, record) = (self.book, &mut self.record);
        let mut faults = std::mem::take(&mut record.faults);
        faults.retain(|fault| book.rejects.has(fault.kind()));
        // The order in which they were found depends on where the chunks were cut.
        faults.sort_by_key(|fault| match fault.kind() {
            StrayQuote | UnclosedQuote => (false, None),
            kind => (kind == TooLong, Some(kind)),
        });
        (faults.iter_mut()).try_for_each(|fault| fault.spot.pin(record.value.start, content))?;
        Ok(faults)
    }

    /// The place right after the open record's value, which lies in the chunk or just before it.
    fn value_end_spot(&self) -> Spot {
        let offset = self.record.value.end;
        Spot::new(
            offset,
            self.chunk
                .line(offset.saturating_sub(self.chunk.start) as usize),
        )
    }
}
