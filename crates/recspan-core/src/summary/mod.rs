//! The mergeable summary of a byte range.
//!
//! A range may begin inside a CRLF, a delimiter or a quoted field, and cannot know which. So it is
//! read once for each state that the framer could be in at its start, and a merge picks the reading
//! that fits its left side. Readings that reach the same state share a *lane* from there on. In
//! most data one lane is left after a few bytes.

mod chunk;
mod counts;
mod lengths;
mod longest;
mod measure;
mod overlong;
mod parts;
mod scanner;
mod tally;
mod torn;
mod wire;

use serde::{Deserialize, Serialize};

use crate::Invalid;
use crate::framer::State;
use crate::framing::Framing;
pub use counts::TerminatorCounts;
pub use lengths::Lengths;
pub use longest::LongRecord;
pub use measure::{Measure, Unit};
pub use overlong::Overlong;
pub use scanner::{Scanner, Start};
use tally::Tally;
pub use torn::TornRecord;

/// All that a walk needs to start in the middle of the content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Checkpoint {
    /// Of the next byte, in the content.
    pub offset: u64,
    /// Where the first record starts that has not ended yet. It is at most `offset`.
    pub record_start: u64,
    /// How many have ended.
    pub records: u64,
    /// The LF bytes before `offset`, if the measure counts them.
    pub line_feeds: u64,
    /// The framer's state.
    pub state: State,
}

impl Checkpoint {
    /// The one before the content's first byte.
    pub fn start(framing: &Framing) -> Self {
        Tally::default().checkpoint(State::at(framing, 0))
    }
}

/// All that is known of one byte range. Its size does not depend on the range's, lists of overlong and
/// torn records aside.
#[derive(Clone, Debug)]
pub struct Summary {
    measure: Measure,
    /// Unknown for a range of a compressed file until all before it has been decoded.
    offset: Option<u64>,
    bytes: u64,
    /// Those of the range's first bytes that may be among the file's first.
    opening: Vec<u8>,
    readings: Vec<Reading>,
    lanes: Vec<Lane>,
}

/// The range as read from one entry state: `lead`, and then a lane.
#[derive(Clone, Debug)]
struct Reading {
    entry: State,
    lead: Option<Tally>,
    lane: usize,
}

#[derive(Clone, Debug)]
struct Lane {
    exit: State,
    tally: Tally,
}

/// The figures of a whole file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Totals {
    /// The content's length.
    pub bytes: u64,
    /// The number of records.
    #[serde(default)]
    pub records: u64,
    /// The number of LF bytes, whether they end records or not.
    #[serde(default)]
    pub line_feeds: u64,
    /// The lengths of the records.
    pub lengths: Lengths,
    /// Longest first; ties go to the earlier record.
    pub longest: Vec<LongRecord>,
    /// What ended the records.
    pub terminators: TerminatorCounts,
    /// Whether the content starts with a BOM.
    pub bom: bool,
    /// The bytes of a short last fixed-length record.
    pub partial_bytes: u64,
    /// The overlong records that were not taken earlier.
    pub overlong: Vec<Overlong>,
    /// The torn records that were not taken earlier.
    #[serde(default)]
    pub torn: Vec<TornRecord>,
    /// The file's first bytes, up to [`Summary::OPENING_BYTES`].
    pub opening: Vec<u8>,
}

impl Summary {
    /// How much of a file's start is kept, to tell what kind of file it is.
    pub const OPENING_BYTES: usize = 4096;

    fn new(measure: Measure, offset: Option<u64>, entries: Vec<State>) -> Self {
        let lanes = entries
            .iter()
            .map(|&exit| Lane {
                exit,
                tally: Tally::new(offset == Some(0)),
            })
            .collect();
        let readings = (0..)
            .zip(entries)
            .map(|(lane, entry)| Reading {
                entry,
                lead: None,
                lane,
            })
            .collect();
        Self {
            measure,
            offset,
            bytes: 0,
            opening: Vec::new(),
            readings,
            lanes,
        }
    }

    /// The length of the range.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Those of the range's bytes that are among the file's first [`Self::OPENING_BYTES`].
    pub fn opening(&self) -> &[u8] {
        &self.opening
    }

    /// The framer's state after the range, if that is certain.
    pub fn exit_state(&self) -> Option<State> {
        let exit = self.lanes.first()?.exit;
        self.lanes
            .iter()
            .all(|lane| lane.exit == exit)
            .then_some(exit)
    }

    /// The checkpoint at the end of a range that begins at the file's start.
    pub fn checkpoint(&self) -> Option<Checkpoint> {
        let lane = self.lanes.first().filter(|_| self.offset == Some(0))?;
        Some(lane.tally.checkpoint(lane.exit))
    }

    /// Extends this range by `next`, the one right after it.
    pub fn merge(&mut self, next: &Self) -> Result<(), Invalid> {
        if self.measure != next.measure {
            return Err(Invalid::new(
                "summaries made with different options cannot be merged",
            ));
        }
        let end = self.offset.map(|offset| offset.saturating_add(self.bytes));
        if let (Some(end), Some(start)) = (end, next.offset)
            && end != start
        {
            return Err(Invalid::new(format!(
                "a summary that ends at offset {end} cannot be merged with one that starts at {start}"
            )));
        }
        if next.offset == Some(0) {
            if self.bytes > 0 {
                return Err(Invalid::new(
                    "nothing comes before the summary of a file's start",
                ));
            }
            self.clone_from(next);
            return Ok(());
        }
        if self.bytes.checked_add(next.bytes).is_none() {
            return Err(Invalid::new("the merged range would exceed 2^64 bytes"));
        }
        let reading_after = |lane: &Lane| {
            next.readings
                .iter()
                .find(|reading| reading.entry == lane.exit)
        };
        let readings: Option<Vec<_>> = self.lanes.iter().map(reading_after).collect();
        let readings =
            readings.ok_or_else(|| Invalid::new("the summaries are not of neighbouring ranges"))?;
        for (lane, reading) in self.lanes.iter_mut().zip(readings) {
            let rest = &next.lanes[reading.lane];
            for tally in reading.lead.iter().chain([&rest.tally]) {
                lane.tally.append(tally, &self.measure);
            }
            lane.exit = rest.exit;
        }
        if self.opening.len() as u64 == self.bytes {
            self.keep_opening(&next.opening);
        }
        self.bytes += next.bytes;
        Ok(())
    }

    /// Removes the overlong records so far, in order. Only a range at the file's start is sure of any.
    pub fn take_overlong(&mut self) -> Vec<Overlong> {
        match (self.offset, &mut self.lanes[..]) {
            (Some(0), [lane]) => lane.tally.parts.overlong.take(),
            _ => Vec::new(),
        }
    }

    /// Like [`Self::take_overlong`], for the torn records that have ended.
    pub fn take_torn(&mut self) -> Vec<TornRecord> {
        match (self.offset, &mut self.lanes[..]) {
            (Some(0), [Lane { tally, .. }]) => tally.parts.torn.take(tally.end().records),
            _ => Vec::new(),
        }
    }

    /// Takes the range for a whole file, and closes its last record.
    pub fn into_totals(mut self) -> Result<Totals, Invalid> {
        let lane = self.lanes.pop().filter(|_| self.offset == Some(0));
        let lane =
            lane.ok_or_else(|| Invalid::new("the summary does not begin at the file's start"))?;
        Ok(Totals {
            opening: self.opening,
            ..lane.tally.into_totals(lane.exit, &self.measure)
        })
    }

    fn keep_opening(&mut self, bytes: &[u8]) {
        let before = self
            .offset
            .unwrap_or(0)
            .saturating_add(self.opening.len() as u64);
        let room = (Self::OPENING_BYTES as u64).saturating_sub(before) as usize;
        self.opening
            .extend_from_slice(&bytes[..bytes.len().min(room)]);
    }

    /// Lets the lanes that have reached the same state go on as one.
    fn converge(&mut self) {
        let mut exits: Vec<State> = Vec::new();
        let mut renumbered = Vec::new();
        for lane in &self.lanes {
            renumbered.push(
                exits
                    .iter()
                    .position(|&exit| exit == lane.exit)
                    .unwrap_or_else(|| {
                        exits.push(lane.exit);
                        exits.len() - 1
                    }),
            );
        }
        if exits.len() == self.lanes.len() {
            return;
        }
        for reading in &mut self.readings {
            reading
                .lead
                .get_or_insert_default()
                .append(&self.lanes[reading.lane].tally, &self.measure);
            reading.lane = renumbered[reading.lane];
        }
        self.lanes = exits
            .into_iter()
            .map(|exit| Lane {
                exit,
                tally: Tally::default(),
            })
            .collect();
    }
}
