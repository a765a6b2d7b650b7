//! Lets go of the bytes of a record that goes on and on, and keeps what its verdict may need.

use super::rules::Context;
use super::verdict::PREVIEW_LEAD;
use super::{ByteAccess, Fault, Judge, Verdict};
use crate::FindingKind::StrayQuote;
use crate::{Overlong, Terminator};

/// How much of a long record's start explains it.
const SAMPLE_BYTES: usize = 64 << 10;
/// Once an open record is longer, the judge copies what it needs of it.
const HELD_BYTES: u64 = 2 * SAMPLE_BYTES as u64;
/// A fault can be a terminator's width before the chunk that shows it, and its preview starts earlier.
pub(super) const KEPT_BEHIND: u64 = 64 + PREVIEW_LEAD;
/// An open record hands over its faults once it has more.
const HELD_FAULTS: usize = 1024;

impl Judge<'_> {
    /// Lets the content forget most of a long record that has not ended.
    pub(super) fn keep_open_record<A: ByteAccess>(
        &mut self,
        content: &mut A,
    ) -> Result<(), A::Error> {
        let (record, position) = (&mut self.record, self.position.offset);
        let value_start = record.value.start;
        if position - value_start <= HELD_BYTES {
            return Ok(());
        }
        if record.sample.is_none() {
            record.sample = Some(sample_of(record.value.clone(), content)?);
        }
        let quotes = &mut self.quotes;
        let openings = (quotes.last_opening.iter_mut())
            .chain(quotes.span.iter_mut().map(|span| &mut span.opened));
        let faults = record.faults.iter_mut().map(|fault| &mut fault.spot);
        for spot in [&mut record.start]
            .into_iter()
            .chain(&mut record.suspect)
            .chain(openings)
            .chain(faults)
        {
            spot.pin(value_start, content)?;
        }
        let context = Context {
            book: self.book,
            head: &self.head,
            seam: &self.seam,
        };
        let second_reading = quotes.needs_from(position, &context, content)?;
        self.needs_from = second_reading
            .unwrap_or(u64::MAX)
            .min(position - KEPT_BEHIND)
            .max(self.needs_from);
        if record.faults.len() > HELD_FAULTS {
            self.hand_over_quotes(position);
        }
        Ok(())
    }

    /// Gives a verdict on the stray quotes so far, whose previews lie wholly before `position`.
    fn hand_over_quotes(&mut self, position: u64) {
        let record = &mut self.record;
        let is_ready = |fault: &mut Fault| {
            fault.kind() == StrayQuote
                && fault.spot.offset + (2 * Overlong::PREVIEW_BYTES as u64) < position
        };
        let faults = record.faults.extract_if(.., is_ready).collect();
        record.is_rejected = true;
        self.verdicts.push(Verdict {
            number: self.seam.records + 1,
            records: 0,
            rows: 0,
            value: record.value.clone(),
            end: position,
            terminator: Terminator::None,
            lines: (record.start.line, self.position.line),
            is_header: record.is_header,
            is_whole: false,
            faults,
            caveat: None,
            sample: None,
        });
    }
}

/// The start of a record, to tell why it is long.
pub(super) fn sample_of<A: ByteAccess>(
    value: std::ops::Range<u64>,
    content: &mut A,
) -> Result<Vec<u8>, A::Error> {
    let length = (value.end - value.start).min(SAMPLE_BYTES as u64) as usize;
    Ok(content
        .at(value.start, length)?
        .iter()
        .take(length)
        .copied()
        .collect())
}
