//! Judges every record of each file, with all threads on one large file.
//!
//! Each segment is examined by a judge that guesses where its first record starts, and that reads on
//! into the next segment until that one's judge should have found its feet. The [`Assembler`] takes
//! a segment's results only if its judge then stood exactly where the one before stopped. Any other
//! stretch it judges itself. So a wrong guess costs time, and never changes a result.

mod assembler;
mod examiner;
mod reading;
mod threads;

use std::ops::Range;

use recspan_core::judge::{Head, Seam, Tally, Verdict};
use recspan_core::{Measure, Summary};
use serde::{Deserialize, Serialize};

use crate::causes::Opinion;
use crate::error::{Error, Result};
use crate::jobs::check::Policy;
use crate::{Inputs, Limit, StatsOptions};
pub(crate) use assembler::{Assembler, Reopened};
pub(crate) use examiner::Segment;
pub(crate) use reading::Reading;

/// What is wanted of each file: findings, figures with columns, or both.
#[derive(Clone)]
pub(crate) struct Inspection {
    pub policy: Policy,
    gives_findings: bool,
    stats: Option<(StatsOptions, Measure)>,
}

impl Inspection {
    pub fn new(
        inputs: &Inputs,
        limit: Option<&Limit>,
        stats: Option<&StatsOptions>,
    ) -> Result<Self> {
        let (asked, shape) = (&inputs.framing, &inputs.shape);
        let mut policy = match limit {
            Some(limit) => Policy::new(limit, asked, shape),
            None => Policy::for_columns(asked, shape),
        }?;
        match (stats.filter(|stats| stats.columns), &mut policy.book.table) {
            (Some(stats), Some(table)) => {
                (table.measures_columns, table.skips_blank) = (true, stats.skip_empty)
            }
            (Some(_), None) if limit.is_none() => {
                return Err(Error::invalid(
                    "--columns is for tables; add --csv or --no-quote",
                ));
            }
            _ => {}
        }
        let with_measure = |stats: &StatsOptions| {
            Ok::<_, Error>((stats.clone(), stats.measure(&policy.book.framing)?))
        };
        Ok(Self {
            stats: stats.map(with_measure).transpose()?,
            gives_findings: limit.is_some(),
            policy,
        })
    }
}

/// What the examiner of a segment reports, in this order. Its places are its own: see [`Seam::adopt`].
#[derive(Serialize, Deserialize)]
pub(crate) enum Step {
    /// Starts a file's first segment.
    Opened(Opinion),
    /// Starts any other. Offsets count from `origin`, which is also where it starts in the stored file.
    Begun {
        origin: u64,
    },
    Head(Head),
    /// Its verdicts and counts are those from here on.
    Entered(Seam),
    Verdicts(Vec<Verdict>),
    Left(Box<Exit>),
}

/// Where the judge of a segment stopped, and what it counted.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Exit {
    seam: Seam,
    is_at_end: bool,
    tally: Tally,
    /// Offsets between which no record ends, and no rule needs to look.
    barren: Option<Range<u64>>,
    is_last_segment: bool,
    /// The sizes of the segment itself, and its figures if they are wanted.
    stored_bytes: u64,
    content_bytes: u64,
    summary: Option<Summary>,
    /// The file's first bytes, if a note may need them.
    opening: Vec<u8>,
}

impl Step {
    pub fn ends_segment(&self) -> bool {
        matches!(self, Self::Left(_))
    }
}
