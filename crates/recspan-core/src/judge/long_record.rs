//! Lets go of the bytes of a record that goes on and on, and keeps what its verdict may need.

use super::rules::Context;
use super::verdict::PREVIEW_LEAD;
use super::{ByteAccess, Judge};

/// How much of a long record's start explains it.
pub(super) const SAMPLE_BYTES: usize = 64 << 10;
/// Once an open record is longer, the judge copies what it needs of it.
const HELD_BYTES: u64 = 2 * SAMPLE_BYTES as u64;
/// A fault can be a terminator's width before the chunk that shows it, and its preview starts earlier.
pub(super) const KEPT_BEHIND: u64 = 64 + PREVIEW_LEAD;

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
        let spans = quotes.span.iter_mut().map(|span| &mut span.opening);
        let openings = quotes
            .last_opening
            .iter_mut()
            .chain(spans)
            .map(|opening| &mut opening.spot);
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
        let second_reading = quotes.needs_from(position, record, &context, content)?;
        self.needs_from = second_reading
            .unwrap_or(u64::MAX)
            .min(position - KEPT_BEHIND)
            .max(self.needs_from);
        Ok(())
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
