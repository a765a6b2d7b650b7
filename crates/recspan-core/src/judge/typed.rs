//! What the rule for values learns of the rows that it keeps.

use std::ops::Range;

use recspan_types::{Digest, Loss, MonthFirst};
use serde::{Deserialize, Serialize};

use super::{Shift, Spot, Verdict};
use crate::Terminator;

/// What is worth saying of a value that loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Remark {
    Loses(Loss),
    MonthFirst(MonthFirst),
}

/// The values of one column that have one remark.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remarked {
    pub count: u64,
    /// The start of the first one's row, and of its value.
    pub first: Spot,
    pub value: Vec<u8>,
}

/// Rows in their order, each with one digest for each of the table's keys.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KeyedRows {
    pub rows: Vec<KeyedRow>,
    /// `None` for a key that equals no other.
    pub digests: Vec<Option<Digest>>,
}

/// All that a verdict on a row needs, in case its key turns out to be taken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyedRow {
    pub number: u64,
    pub value: Range<u64>,
    pub line: u64,
    /// The lines after its first, and the bytes of its terminator.
    pub(super) more_lines: u32,
    pub(super) terminator_bytes: u8,
    pub(super) terminator: Terminator,
}

impl KeyedRows {
    /// Roughly the memory that they take.
    pub fn memory(&self) -> usize {
        size_of_val(&self.rows[..]) + size_of_val(&self.digests[..])
    }

    pub fn shift(&mut self, by: Shift) {
        for row in &mut self.rows {
            row.number = row.number.wrapping_add(by.records);
            row.value =
                row.value.start.wrapping_add(by.bytes)..row.value.end.wrapping_add(by.bytes);
            row.line = row.line.wrapping_add(by.lines);
        }
    }
}

impl KeyedRow {
    /// One that still lacks its fault.
    pub fn verdict(&self) -> Verdict {
        Verdict {
            number: self.number,
            records: 1,
            rows: 1,
            value: self.value.clone(),
            end: self.value.end + u64::from(self.terminator_bytes),
            terminator: self.terminator,
            lines: (self.line, self.line + u64::from(self.more_lines)),
            is_header: false,
            faults: Vec::new(),
            caveat: None,
            sample: None,
        }
    }
}
