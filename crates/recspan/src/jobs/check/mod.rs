//! Finds the records that would make a load fail, and says why.

#[cfg(test)]
mod properties;
mod quotation;
mod reporter;

use std::ops::ControlFlow;

use recspan_core::{FindingKind, Framing, Totals};
use recspan_source::message;

use crate::error::{Error, Result};
use crate::load::Load;
use crate::run::inspect::Inspection;
use crate::run::job::Job;
use crate::text::counted;
use crate::{FilePath, Finding, Inputs, Row};
pub use quotation::{Quotation, quote_records};
pub(crate) use reporter::{Reporter, noted_faults};

/// Gives each file's [`Row::Finding`]s and [`Row::Note`]s, and then a [`Row::Checked`]. Which rules
/// apply follows from [`Inputs::load`].
pub fn check(inputs: &Inputs, sink: impl FnMut(Row) -> ControlFlow<()>) -> Result<()> {
    Job::run(inputs, sink, |job, emit| {
        let mut has_input = false;
        inspection(&inputs.load)?.run(job, Reporter::new(inputs), &mut |row| {
            has_input = true;
            emit(row)
        })?;
        job.meter.check()?;
        job.warn_of_hidden("was not checked", emit)?;
        has_input.then_some(()).ok_or_else(no_input)
    })
}

/// A check of nothing must not pass.
pub(crate) fn no_input() -> Error {
    Error::invalid(
        message!(include, exclude, hidden; "no files were found; see {include}, {exclude} and {hidden}"),
    )
}

pub(crate) fn inspection(load: &Load) -> Result<Inspection> {
    Inspection::new(load, None, |_| Ok(()))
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
