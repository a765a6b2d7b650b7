//! The measurements of a range. Each is a part that its setting in a [`Measure`] turns on, and that
//! is neither called nor stored when it is off.
//!
//! To add one, implement [`Part`] and give it a row with a new tag in the table below.

use serde::{Deserialize, Serialize};

use super::Measure;
use super::chunk::Chunk;
use super::counts::{LineFeeds, TerminatorCounts};
use super::lengths::Lengths;
use super::longest::{LongRecord, Longest};
use super::overlong::OverlongRecords;
use super::torn::TornRecords;
use crate::framer::{Ends, Framer};
use crate::framing::Terminator;

/// One measurement. Its default is that of an empty range. A stored summary can hold any numbers,
/// so `close` and `merge` must not overflow.
pub(super) trait Part {
    /// Takes a chunk's bytes, and the records that lie between its first and last terminator.
    fn feed(&mut self, framed: &Framed, measure: &Measure);
    /// Takes a record that began in an earlier chunk or range, before the rest of the later one.
    fn close(&mut self, _: &Closed, _: &Measure) {}
    /// Takes the part of the range that starts at `start` in this one.
    fn merge(&mut self, next: &Self, start: Place, measure: &Measure);
}

/// How many records have ended, and how many bytes have passed, at some point of a range.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub records: u64,
    pub bytes: u64,
    /// Where the record that is open there starts; 0 if it began before the range.
    pub record_start: u64,
}

/// A chunk, as one lane sees it.
pub(super) struct Framed<'a> {
    pub bytes: &'a [u8],
    pub start: Place,
    pub framer: &'a Framer,
    pub chunk: &'a Chunk,
    pub lines: Lines<'a>,
}

/// If torn records are listed: the terminators of a chunk with quotes ignored, and whether it ends
/// in a CR that is data.
pub(super) type Lines<'a> = Option<(&'a Ends, bool)>;

impl Framed<'_> {
    /// The record that follows the chunk's terminator with this index.
    pub fn record_after(&self, index: usize, length: u64) -> LongRecord {
        LongRecord {
            number: self.start.records + index as u64 + 2,
            offset: self.start.bytes + u64::from(self.framer.ends().positions()[index]),
            length,
        }
    }
}

/// A record that was put together from fragments.
pub(super) struct Closed<'a> {
    /// With its length in the measure's unit.
    pub record: LongRecord,
    pub bytes: u64,
    pub terminator: Terminator,
    pub first_bytes: &'a [u8],
}

/// Stored values, each under the tag of its part. A reader passes over the tags that it lacks.
pub(super) type Tagged = Vec<(u8, Vec<u8>)>;

macro_rules! parts {
    ($($tag:literal => $part:ident: $type:ty, set by $setting:ident;)*) => {
        #[derive(Clone, Debug, Default)]
        pub(super) struct Parts {
            $(pub $part: $type,)*
        }

        impl Part for Parts {
            fn feed(&mut self, framed: &Framed, measure: &Measure) {
                $(if is_on(&measure.$setting) { self.$part.feed(framed, measure) })*
            }

            fn close(&mut self, closed: &Closed, measure: &Measure) {
                $(if is_on(&measure.$setting) { self.$part.close(closed, measure) })*
            }

            fn merge(&mut self, next: &Self, start: Place, measure: &Measure) {
                $(if is_on(&measure.$setting) { Part::merge(&mut self.$part, &next.$part, start, measure) })*
            }
        }

        impl Parts {
            pub fn to_tagged(&self, measure: &Measure) -> Tagged {
                let all = [$(is_on(&measure.$setting).then(|| tagged($tag, &self.$part))),*];
                all.into_iter().flatten().collect()
            }

            pub fn from_tagged(stored: &Tagged) -> Option<Self> {
                Some(Self { $($part: untagged($tag, stored)?,)* })
            }
        }

        impl Measure {
            pub(super) fn tagged_settings(&self) -> Tagged {
                let all = [$(is_on(&self.$setting).then(|| tagged($tag, &self.$setting))),*];
                all.into_iter().flatten().collect()
            }

            pub(super) fn with_settings(self, stored: &Tagged) -> Option<Self> {
                Some(Self { $($setting: untagged($tag, stored)?,)* ..self })
            }
        }
    };
}

// A tag never changes, and the stored form of its part only with the format's version.
parts! {
    1 => lengths: Lengths, set by count_lengths;
    2 => longest: Longest, set by top;
    3 => terminators: TerminatorCounts, set by count_terminators;
    4 => overlong: OverlongRecords, set by flag_longer_than;
    5 => line_feeds: LineFeeds, set by count_line_feeds;
    6 => torn: TornRecords, set by list_torn;
}

/// A part is off while its setting is `false`, 0 or `None`.
fn is_on<T: Default + PartialEq>(setting: &T) -> bool {
    *setting != T::default()
}

pub(super) fn tagged(tag: u8, value: &impl Serialize) -> (u8, Vec<u8>) {
    let bytes = postcard::to_allocvec(value).expect("a Vec takes any value");
    (tag, bytes)
}

fn untagged<'a, T: Default + Deserialize<'a>>(tag: u8, stored: &'a Tagged) -> Option<T> {
    match stored.iter().find(|(found, _)| *found == tag) {
        Some((_, bytes)) => postcard::from_bytes(bytes).ok(),
        None => Some(T::default()),
    }
}
