//! The record that a judge is reading.

use std::ops::Range;

use super::chunk::Chunk;
use super::widths::Width;
use super::{Caveat, Code, Fault, Seam, Spot};
use crate::{FindingKind, Terminator};

/// What is known of the open record. It holds only a bounded part of its bytes.
#[derive(Default)]
pub(super) struct Record {
    /// Where it starts, which for a file's first record is before any BOM.
    pub start: Spot,
    /// The offsets of its value so far.
    pub value: Range<u64>,
    /// Set once it has ended.
    pub terminator: Terminator,
    pub is_header: bool,
    pub fields: u64,
    /// Its first bytes: a few more than the header has.
    pub opening: Vec<u8>,
    /// Those of its fields, if columns are measured.
    pub widths: Vec<Width>,
    pub faults: Vec<Fault>,
    /// A place that a rule may blame once the record has ended. The judge keeps its preview.
    pub suspect: Option<Spot>,
    /// A rule sets this if the terminator just met does not end the record.
    pub goes_on: bool,
    /// Each terminator that it went on after, and its place.
    pub passed: super::Tally,
    /// The offset after the last of those, or else that of its value.
    pub part_start: u64,
    /// Whether some of its faults have been handed over already.
    pub is_rejected: bool,
    /// A rule may set this along with a fault.
    pub caveat: Option<Caveat>,
    /// The quote of a sound field that seems to hold rows.
    pub swallowed: Option<Spot>,
    /// Its first 64 KiB, once it is too long for the content to keep them.
    pub sample: Option<Vec<u8>>,
}

/// Some bytes of one record's value, in one chunk.
pub(super) struct Piece<'a> {
    pub chunk: &'a Chunk,
    pub range: Range<usize>,
    /// Whether nothing of the value came before. Several empty pieces can each be first.
    pub is_first: bool,
    /// Set if the value ends here.
    pub terminator: Option<Terminator>,
}

impl Piece<'_> {
    pub fn bytes(&self) -> &[u8] {
        &self.chunk.bytes[self.range.clone()]
    }

    /// The place of a position in the chunk.
    pub fn spot(&self, position: usize) -> Spot {
        Spot::new(self.chunk.offset(position), self.chunk.line(position))
    }

    /// The place of an offset in the chunk, or before it on the same line.
    pub fn spot_at(&self, offset: u64) -> Spot {
        let position = offset.saturating_sub(self.chunk.start) as usize;
        Spot::new(offset, self.chunk.line(position))
    }
}

impl Record {
    /// Starts anew at `seam`, with its value at `value_start`.
    pub fn reset(&mut self, seam: &Seam, value_start: u64) {
        self.start = Spot::new(seam.offset, seam.line);
        (self.value, self.part_start) = (value_start..value_start, value_start);
        (self.terminator, self.fields, self.sample) = (Terminator::None, 1, None);
        (self.is_header, self.goes_on, self.is_rejected) = (false, false, false);
        (self.swallowed, self.suspect, self.caveat) = (None, None, None);
        self.passed.terminators.clear();
        self.opening.clear();
        self.widths.clear();
        self.faults.clear();
    }

    pub fn length(&self) -> u64 {
        self.value.end - self.value.start
    }

    pub fn has(&self, kind: FindingKind) -> bool {
        self.faults.iter().any(|fault| fault.kind() == kind)
    }

    /// Adds a fault of one byte. Of each kind, the record keeps only the earliest.
    pub fn blame(&mut self, code: Code, spot: Spot) {
        let kind = code.kind();
        (self.faults).retain(|fault| fault.kind() != kind || fault.spot.offset <= spot.offset);
        if !self.has(kind) {
            self.faults.push(Fault::new(code, spot));
        }
    }

    /// Adds a fault of the record as a whole.
    pub fn blame_whole(&mut self, code: Code) {
        self.faults.push(Fault::new(code, self.start.clone()));
    }
}
