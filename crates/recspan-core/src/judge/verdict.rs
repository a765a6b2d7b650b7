//! What is wrong with a record.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{ByteAccess, Code};
use crate::{FindingKind, Overlong, Terminator};

/// A preview starts up to this far before the byte that it is about.
pub(super) const PREVIEW_LEAD: u64 = 20;

/// A rejected record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    pub number: u64,
    /// More than one if a stray line end tore the record, so that the framer counts its parts.
    pub records: u64,
    /// The rows that are lost with it: the lines that its quotes may have swallowed, or its JSON values.
    pub rows: u64,
    /// Its value, and the offset after its terminator.
    pub value: Range<u64>,
    pub end: u64,
    pub terminator: Terminator,
    /// The first and last lines that it is on.
    pub lines: (u64, u64),
    pub is_header: bool,
    /// Never empty.
    pub faults: Vec<Fault>,
    /// Set if it is not certain where the record was meant to end.
    pub caveat: Option<Caveat>,
    /// The start of a long record, to tell why it is long; see [`Overlong::is_explained`].
    pub sample: Option<Vec<u8>>,
}

/// Why sound rows may be affected by a record's rejection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Caveat {
    /// The record was ended at the line of its quote. This many later lines were inside that quote,
    /// and are now read as rows.
    LinesReadAnew(u64),
    /// The record may hold rows that its quote swallowed, and the next lines may be its rest.
    MayHoldRows,
    /// The record may be the end of a field that the record before opened, around some rows.
    MayBeEndOfField,
    /// The record is at fault only as the first one, which it is once those before it have gone.
    OnlyAsFirstRow,
}

/// One thing that is wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    pub code: Code,
    pub spot: Spot,
    /// The column that it lies in, from 1.
    pub column: Option<u64>,
    /// That column's name, if it is not the one in the header: a JSON member's, or the table's.
    pub name: Option<Vec<u8>>,
    /// The start of that column's value, if the fault is about the value.
    pub value: Option<Vec<u8>>,
    pub repair: Option<Repair>,
}

/// The one way to mend a fault, which changes no value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Repair {
    /// The lines are no row, and can go.
    SetAside,
    /// In order. They lie in the record or its terminator, and overlap no other repair's.
    Splices(Vec<Splice>),
    /// Each JSON value gets a line. They may be too many to list.
    SeparateJson,
}

/// Some offsets of the content, and the bytes to put in their place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Splice {
    pub range: Range<u64>,
    pub bytes: Vec<u8>,
}

impl Fault {
    /// How much of a value or a name it keeps.
    pub(super) const VALUE_BYTES: usize = 256;

    pub fn new(code: Code, spot: Spot) -> Self {
        Self {
            code,
            spot,
            column: None,
            name: None,
            value: None,
            repair: None,
        }
    }

    /// A record that is no row of a table has only column 0.
    pub(super) fn in_column(self, column: u64) -> Self {
        let column = (column > 0).then_some(column);
        Self { column, ..self }
    }

    pub fn kind(&self) -> FindingKind {
        self.code.kind()
    }

    pub(super) fn shift(&mut self, by: super::Shift) {
        self.spot.shift(by);
        if let Some(Repair::Splices(splices)) = &mut self.repair {
            for Splice { range, .. } in splices {
                *range = range.start.wrapping_add(by.bytes)..range.end.wrapping_add(by.bytes);
            }
        }
    }
}

/// A place in the content.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spot {
    pub offset: u64,
    pub line: u64,
    /// Always set in a verdict.
    pub preview: Option<Preview>,
}

/// The bytes of a record around some place.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Preview {
    pub bytes: Vec<u8>,
    /// How many of them come before the place.
    lead: u8,
    /// Whether the record has more bytes before these, and after them.
    pub is_cut: (bool, bool),
}

impl Spot {
    pub(super) fn new(offset: u64, line: u64) -> Self {
        Self {
            offset,
            line,
            preview: None,
        }
    }

    /// Keeps the bytes around this place, in a record whose value starts at `value_start`.
    pub(super) fn pin<A: ByteAccess>(
        &mut self,
        value_start: u64,
        content: &mut A,
    ) -> Result<(), A::Error> {
        if self.preview.is_none() {
            self.pin_to(
                value_start,
                content.at(self.preview_start(value_start), Overlong::PREVIEW_BYTES)?,
            );
        }
        Ok(())
    }

    pub(super) fn preview_start(&self, value_start: u64) -> u64 {
        self.offset.saturating_sub(PREVIEW_LEAD).max(value_start)
    }

    /// Like [`Self::pin`], given the bytes from the preview's start.
    pub(super) fn pin_to(&mut self, value_start: u64, held: &[u8]) {
        let from = self.preview_start(value_start);
        self.preview = Some(Preview {
            bytes: held[..held.len().min(Overlong::PREVIEW_BYTES)].to_vec(),
            lead: self.offset.saturating_sub(from) as u8,
            is_cut: (from > value_start, true),
        });
    }

    /// Drops what the preview has from `end` on.
    pub(super) fn end_preview(&mut self, value_start: u64, end: u64) {
        if let Some(preview) = &mut self.preview {
            let from = (self.offset - u64::from(preview.lead)).max(value_start);
            let left = end.saturating_sub(from);
            preview.is_cut.1 = left > preview.bytes.len() as u64;
            preview
                .bytes
                .truncate(left.min(Overlong::PREVIEW_BYTES as u64) as usize);
        }
    }
}

impl Verdict {
    /// Moves a verdict that was made without knowing what came before its stretch of the file.
    pub fn shift(&mut self, by: super::Shift) {
        self.number = self.number.wrapping_add(by.records);
        for offset in [&mut self.value.start, &mut self.value.end, &mut self.end] {
            *offset = offset.wrapping_add(by.bytes);
        }
        for line in [&mut self.lines.0, &mut self.lines.1] {
            *line = line.wrapping_add(by.lines);
        }
        (self.faults.iter_mut()).for_each(|fault| fault.shift(by));
    }

    pub fn has(&self, kind: FindingKind) -> bool {
        self.faults.iter().any(|fault| fault.kind() == kind)
    }

    /// Whether the record passes once the repairs of its faults are made.
    pub fn is_repairable(&self) -> bool {
        self.faults.iter().all(|fault| fault.repair.is_some())
    }

    /// Roughly the memory that it takes.
    pub fn memory(&self) -> usize {
        const PER_FAULT: usize = size_of::<Fault>() + 4 * Overlong::PREVIEW_BYTES;
        size_of::<Self>() + self.faults.len() * PER_FAULT + self.sample.as_ref().map_or(0, Vec::len)
    }
}

impl Spot {
    pub(super) fn shift(&mut self, by: super::Shift) {
        self.offset = self.offset.wrapping_add(by.bytes);
        self.line = self.line.wrapping_add(by.lines);
    }
}
