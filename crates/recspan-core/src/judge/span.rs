//! A quoted field that spans lines, and the bytes that its [`Trial`] is given.

use std::ops::Range;

use super::chunk::Chunk;
use super::long_record::SAMPLE_BYTES;
use super::record::Record;
use super::rules::Context;
use super::trial::{self, Outcome, Suspicion, Trial};
use super::{ByteAccess, Code, Fault, Rulebook, Spot, bits};
use crate::FindingKind::UnclosedQuote;
use crate::Terminator;

/// How much of a quoted field is tried as rows. Past this, a field that does not hold rows need not
/// be kept for a second reading.
pub(super) const TRIAL_BYTES: u64 = 256 << 10;
/// How far past the closing quote the row that holds it may end.
const CLOSING_ROW_BYTES: u64 = 4096;

/// A quote that opens a field.
#[derive(Clone)]
pub(super) struct Opening {
    pub spot: Spot,
    pub column: u64,
}

impl Opening {
    pub fn blame(&self, code: Code) -> Fault {
        Fault::new(code, self.spot.clone()).in_column(self.column)
    }
}

/// A quoted field that spans lines, and where its record would end if it did not.
pub(super) struct Span {
    pub opening: Opening,
    pub terminator: Terminator,
    /// The first terminator's place, and the place after it.
    pub line_end: Spot,
    pub next_line: Spot,
    /// Set once the field has outgrown its trial.
    pub may_hold_rows: Option<bool>,
}

pub(super) fn may_cut(book: &Rulebook) -> bool {
    book.rejects.has(UnclosedQuote)
}

/// The first of `records`, which are sound CSV, that has a field whose lines may be rows.
pub(super) fn first_around_rows(chunk: &Chunk, records: Range<usize>, context: &Context) -> usize {
    let (Range { mut start, end }, fields) = (chunk.span(&records), context.head.fields);
    let least = fields.unwrap_or(1) as usize - 1;
    while let Some(line_end) = bits::first(&chunk.quoted_ends, start..end).filter(|_| least > 0) {
        start = line_end + 1;
        if !chunk.line_may_have_separators(start, least) {
            continue;
        }
        let record = chunk.record_at(Some(line_end), &records);
        let value = chunk.value(record);
        let opening = bits::last(&chunk.quoted_ends, value.clone())
            .and_then(|last_end| bits::last(chunk.openings(), value.start..last_end));
        let first_end =
            opening.and_then(|opening| bits::first(&chunk.quoted_ends, opening..value.end));
        let Some((opening, first_end)) = opening.zip(first_end) else {
            return record;
        };
        let (width, rest) = match context.book.framing.delimiter() {
            Some(delimiter) => (delimiter.len(), 0),
            None => (
                1,
                usize::from(chunk.bytes[first_end..].starts_with(b"\r\n")),
            ),
        };
        let trial = Trial {
            book: context.book,
            fields,
            first_line: &chunk.bytes[value.start..first_end + 1 - width],
            opening: (
                opening - value.start,
                chunk.separators.within(value.start..opening) as u64 + 1,
            ),
            later: &chunk.bytes[first_end + 1 + rest..value.end],
            is_whole: true,
        };
        if trial.outcome(Suspicion::None) != Outcome::Field {
            return record;
        }
        start = value.end;
    }
    records.end
}

impl Span {
    /// The lines after its first, up to the one on which it is `closed`.
    pub fn later_lines(&self, closed: &Spot) -> u64 {
        (closed.line + 1).saturating_sub(self.next_line.line).max(1)
    }

    /// Tries the lines up to the one that holds the offset `last`.
    pub fn try_lines<A: ByteAccess>(
        &self,
        suspicion: Suspicion,
        last: u64,
        record: &mut Record,
        context: &Context,
        content: &mut A,
    ) -> Result<Outcome, A::Error> {
        let is_tried = may_cut(context.book) && self.may_hold_rows != Some(false);
        let Some(last) = last.checked_sub(self.next_line.offset).filter(|_| is_tried) else {
            return Ok(Outcome::Field);
        };
        let (book, start) = (context.book, record.value.start);
        record.first_line.clear();
        if let Ok(length @ ..=SAMPLE_BYTES) = usize::try_from(self.line_end.offset - start) {
            record.first_line.extend_from_slice(match &record.sample {
                Some(sample) => &sample[..length],
                None => &content.at(start, length)?[..length],
            });
        }
        let has_ended = !matches!(suspicion, Suspicion::BadClosing(_));
        let wanted = last + if has_ended { 1 } else { CLOSING_ROW_BYTES };
        let held = content.at(self.next_line.offset, wanted.min(TRIAL_BYTES) as usize)?;
        let mut later = &held[..held.len().min(wanted.min(TRIAL_BYTES) as usize)];
        if let Some(rest) = later.get(last as usize..).filter(|_| !has_ended) {
            later =
                &later[..last as usize + trial::lines(book, rest).next().map_or(0, <[u8]>::len)];
        }
        let trial = Trial {
            book,
            fields: context.head.fields,
            first_line: &record.first_line,
            opening: (
                (self.opening.spot.offset - start).min(TRIAL_BYTES) as usize,
                self.opening.column,
            ),
            later,
            is_whole: last < TRIAL_BYTES,
        };
        Ok(trial.outcome(suspicion))
    }
}
