//! The records that are over a limit.

use serde::{Deserialize, Serialize};

use super::Measure;
use super::longest::LongRecord;
use super::parts::{Closed, Framed, Part, Place};
use crate::framing::Terminator;

/// The most bytes of a record that are kept to explain it.
pub(super) const SAMPLE_BYTES: usize = 64 * 1024;

/// A record that is over the measure's limit. The fields are stored by position.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Overlong {
    /// Counted from 1.
    pub number: u64,
    /// Of its first byte.
    pub offset: u64,
    /// In bytes.
    pub length: u64,
    /// What ended it.
    pub terminator: Terminator,
    /// Its first [`Self::PREVIEW_BYTES`], or up to 64 KiB if [`Self::is_explained`].
    pub sample: Vec<u8>,
}

impl Overlong {
    /// The bytes that are kept of every long record.
    pub const PREVIEW_BYTES: usize = 64;

    /// Whether a long record that has `earlier` long records before it keeps a whole sample. The
    /// first few and the giant ones do, which keeps samples a small part of what is scanned.
    pub fn is_explained(earlier: u64, length: u64) -> bool {
        earlier < 8 || length >= 1 << 20
    }
}

/// Those of a range, in order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct OverlongRecords {
    pub list: Vec<Overlong>,
    pub memory: usize,
    /// Counts those already taken too.
    pub count: u64,
}

impl OverlongRecords {
    pub fn take(&mut self) -> Vec<Overlong> {
        self.memory = 0;
        std::mem::take(&mut self.list)
    }

    /// Adds a record that starts with `bytes`.
    fn push(&mut self, record: LongRecord, terminator: Terminator, bytes: &[u8]) {
        let wanted = match Overlong::is_explained(self.count, record.length) {
            true => SAMPLE_BYTES,
            false => Overlong::PREVIEW_BYTES,
        };
        let sample = bytes[..record.length.min(bytes.len().min(wanted) as u64) as usize].to_vec();
        self.count = self.count.saturating_add(1);
        self.memory = (self.memory).saturating_add(size_of::<Overlong>() + sample.len());
        self.list.push(Overlong {
            number: record.number,
            offset: record.offset,
            length: record.length,
            terminator,
            sample,
        });
    }
}

impl Part for OverlongRecords {
    fn feed(&mut self, framed: &Framed, measure: &Measure) {
        let limit = measure.flag_longer_than.unwrap_or(u64::MAX);
        let ends = framed.framer.ends();
        for (index, length) in framed.chunk.in_bytes.at_least(limit.saturating_add(1)) {
            let record = framed.record_after(index, length);
            let bytes = &framed.bytes[ends.positions()[index].into()..];
            self.push(record, ends.terminator(index + 1), bytes);
        }
    }

    fn close(&mut self, closed: &Closed, measure: &Measure) {
        if Some(closed.bytes) > measure.flag_longer_than {
            let mut record = closed.record;
            record.length = closed.bytes;
            self.push(record, closed.terminator, closed.first_bytes);
        }
    }

    fn merge(&mut self, next: &Self, start: Place, _: &Measure) {
        for later in &next.list {
            let record = LongRecord {
                number: later.number.saturating_add(start.records),
                offset: later.offset.saturating_add(start.bytes),
                length: later.length,
            };
            self.push(record, later.terminator, &later.sample);
        }
    }
}
