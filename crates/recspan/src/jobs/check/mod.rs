//! Finds the records that would make a load fail, and says why.

mod engine;
mod formats;
mod limit;
mod policy;
#[cfg(test)]
mod properties;
mod reporter;

use std::ops::ControlFlow;

use recspan_core::{FindingKind, Framing, Totals};

use crate::error::Result;
use crate::run::inspect::Inspection;
use crate::run::job::Job;
use crate::text::counted;
use crate::{FilePath, Finding, Inputs, Row, StatsOptions};
pub use engine::Engine;
pub(crate) use formats::Format;
pub use limit::Limit;
pub(crate) use policy::Policy;
pub(crate) use reporter::{Reporter, noted_faults, over_file_limit};

/// Gives each file's [`Row::Finding`]s and [`Row::Note`]s, and then a [`Row::Checked`]. Which rules
/// apply follows from the engine of `limit` and from [`Inputs::shape`].
pub fn check(
    inputs: &Inputs,
    limit: &Limit,
    sink: impl FnMut(Row) -> ControlFlow<()>,
) -> Result<()> {
    Job::run(inputs, sink, |job, emit| {
        Inspection::new(inputs, Some(limit), None)?.run(job, emit)
    })
}

/// [`check`] and [`stats`](crate::stats) in one pass: a [`Row::Stats`] follows each
/// [`Row::Checked`], and a [`Row::Total`] always comes last.
pub fn survey(
    inputs: &Inputs,
    options: &StatsOptions,
    limit: &Limit,
    sink: impl FnMut(Row) -> ControlFlow<()>,
) -> Result<()> {
    Job::run(inputs, sink, |job, emit| {
        Inspection::new(inputs, Some(limit), Some(options))?.run(job, emit)
    })
}

/// The short last fixed-length record of a file that was only summarised.
pub(crate) fn partial_record(
    path: &FilePath,
    framing: &Framing,
    totals: &Totals,
) -> Option<Finding> {
    let partial = Some(totals.partial_bytes).filter(|&bytes| bytes > 0)?;
    let message = partial_record_problem(partial, framing);
    Some(Finding {
        length: Some(partial),
        ..Finding::new(
            FindingKind::PartialRecord,
            path,
            totals.bytes - partial,
            message,
        )
    })
}

fn partial_record_problem(partial: u64, framing: &Framing) -> String {
    format!(
        "the content ends {} into a record of {}, and Hadoop fails on that; check --record-length, or take it off with `clean`",
        counted(partial, "byte"),
        framing.record_length().unwrap_or_default()
    )
}
