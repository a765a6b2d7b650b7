//! The `report` command: one HTML page that needs no network.
//!
//! One pass over the files fills a `Digest`, a second quotes the bad rows and draws maps of the
//! notable files, and the templates turn both into the page.
//!
//! This crate is internal. The command's tables and picture share its [`Advice`], [`numbers`] and
//! [`file_map`].

mod advice;
mod card;
mod details;
mod digest;
pub mod file_map;
mod fixes;
mod histogram;
mod html;
mod lanes;
mod maps;
pub mod numbers;
mod page;
mod reading;
mod target;
mod tasks;
mod verdict;
mod words;

use std::io;
use std::ops::ControlFlow;

use recspan::{Action, Error, FindingKind, Landmarks, Request, Row};

pub use advice::Advice;
use digest::Digest;
use maps::Maps;
use page::Run;
pub use reading::reading;
use target::Target;
pub use words::is_repeat;

/// [`Request::run`], which can write a report too.
///
/// For a report, `sink` gets each file's [`Row::Checked`] or [`Row::Error`], and any [`Row::Note`]
/// that says that a file is not what it was read as. It cannot stop the job.
pub fn run(request: &Request, mut sink: impl FnMut(Row) -> ControlFlow<()>) -> Result<(), Error> {
    let Action::Report { out, stats, plan } = &request.action else {
        return request.run(sink);
    };
    let target = Target::new(request, out)?;
    let mut stats = stats.clone();
    stats.histogram = true;

    let (mut digest, mut advice) = (Digest::default(), Advice::default());
    let mut landmarks = Landmarks::default();
    landmarks.check_and_measure(&request.inputs, &stats, |row| {
        let is_warning = matches!(&row, Row::Note(note) if words::means_misread(note.kind) || note.kind == "hidden");
        let is_of_run =
            matches!(&row, Row::Finding(finding) if finding.kind == FindingKind::TooFewRows.name());
        if is_warning
            || is_of_run
            || matches!(row, Row::Dialect(_) | Row::Checked(_) | Row::Error(_))
        {
            _ = sink(row.clone());
        }
        advice.add(&row);
        digest.add(row);
        ControlFlow::Continue(())
    })?;
    digest.finish(plan.block_size.get());
    digest.fixes.quote(&request.inputs)?;
    let maps = Maps::read(&request.inputs, plan, &landmarks, &digest.notable)?;

    let run = Run {
        inputs: &request.inputs,
        limit: &request.inputs.load.limit(),
        unit: stats.unit,
        skips_empty: stats.skip_empty,
        planner: plan.planner,
        clean_command: advice.command(request),
    };
    target.write(&page::render(&run, &digest, &maps).map_err(io::Error::other)?)
}
