//! What a summary records.

use serde::{Deserialize, Serialize};

use crate::framing::Framing;

/// What lengths are counted in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unit {
    /// Every byte.
    #[default]
    Bytes,
    /// Every byte that is not a UTF-8 continuation byte.
    Chars,
}

/// What a summary records. Only summaries of the same measure can be merged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Measure {
    /// How the bytes are cut into records.
    pub framing: Framing,
    /// What lengths are counted in.
    pub unit: Unit,
    /// Leaves trailing spaces out of fixed-length records.
    pub trim_padding: bool,
    /// How many of the longest records are kept.
    pub top: usize,
    /// Lists each record with more bytes than this as [`Overlong`](crate::Overlong).
    pub flag_longer_than: Option<u64>,
    /// Fills [`Totals::lengths`](crate::Totals::lengths).
    #[serde(default = "on")]
    pub count_lengths: bool,
    /// Fills [`Totals::terminators`](crate::Totals::terminators).
    #[serde(default = "on")]
    pub count_terminators: bool,
    /// Fills `line_feeds`, in totals and checkpoints.
    #[serde(default)]
    pub count_line_feeds: bool,
    /// Lists each [`TornRecord`](crate::TornRecord).
    #[serde(default)]
    pub list_torn: bool,
}

fn on() -> bool {
    true
}

impl Measure {
    /// Lengths in bytes, the five longest records, and terminators.
    pub fn new(framing: Framing) -> Self {
        Self {
            top: 5,
            count_lengths: true,
            count_terminators: true,
            ..Self::bare(framing)
        }
    }

    /// Only counts records, which is all that a [`Checkpoint`](crate::Checkpoint) needs.
    pub fn bare(framing: Framing) -> Self {
        Self {
            framing,
            unit: Unit::Bytes,
            trim_padding: false,
            top: 0,
            flag_longer_than: None,
            count_lengths: false,
            count_terminators: false,
            count_line_feeds: false,
            list_torn: false,
        }
    }

    pub(super) fn trims(&self) -> bool {
        self.trim_padding && !self.framing.has_terminators()
    }

    pub(super) fn needs_lengths(&self) -> bool {
        self.count_lengths || self.top > 0 || self.flag_longer_than.is_some()
    }
}
