//! Lets a report's second pass leap from edge to edge, by the checkpoints of its first.

use std::collections::HashMap;
use std::ops::ControlFlow;

use recspan_core::{BOM, Checkpoint, Summary};

use super::{PlanOptions, Wanted, describe};
use crate::content::Input;
use crate::error::Result;
use crate::jobs::check::{Reporter, no_input};
use crate::jobs::stats::Measurer;
use crate::run::inspect::Inspection;
use crate::run::job::Job;
use crate::{FilePath, Inputs, Row, StatsOptions};

/// This bounds the memory. Any other file is read again.
const MAX_FILES: usize = 1000;

/// The checkpoints of the files that a report read in segments. It is no stable interface.
#[doc(hidden)]
#[derive(Default)]
pub struct Landmarks(HashMap<FilePath, FileMarks>);

pub(super) struct FileMarks {
    version: Option<String>,
    pub starts_with_bom: bool,
    pub checkpoints: Vec<Checkpoint>,
}

impl Landmarks {
    /// [`check`](crate::check) and [`stats`](crate::stats) in one pass: a [`Row::Stats`] and a table's
    /// columns follow each [`Row::Checked`], and a [`Row::Total`] follows the last file.
    pub fn check_and_measure(
        &mut self,
        inputs: &Inputs,
        options: &StatsOptions,
        sink: impl FnMut(Row) -> ControlFlow<()>,
    ) -> Result<()> {
        Job::run(inputs, sink, |job, emit| {
            let observers = (Reporter::new(inputs), Measurer::after_findings(options));
            let (measure, options) = (options.measure(job.framing())?, options.clone());
            let inspection = Inspection::new(&inputs.load, Some(measure), move |load| {
                options.measure_columns(load);
                Ok(())
            })?;
            let mut has_failure = false;
            let mut watch = |input: &Input, so_far: &Summary| self.add(input, so_far);
            inspection.run_watched(job, observers, &mut watch, &mut |row| match row {
                Row::Total(total) if total.files == 0 && !has_failure => Err(no_input()),
                row => {
                    has_failure |= matches!(row, Row::Error(_));
                    emit(row)
                }
            })?;
            job.warn_of_hidden("was not checked", emit)
        })
    }

    /// Does what [`map`](crate::map) does.
    pub fn map(
        &self,
        inputs: &Inputs,
        options: &PlanOptions,
        chosen: impl Fn(&FilePath) -> bool + Sync,
        sink: impl FnMut(Row) -> ControlFlow<()>,
    ) -> Result<()> {
        let wanted = Wanted {
            blocks: true,
            splits: true,
            ownership: true,
            landmarks: Some(self),
        };
        describe(inputs, options, wanted, chosen, sink)
    }

    /// Those of a file that has not changed since.
    pub(super) fn of(&self, input: &Input) -> Option<&FileMarks> {
        (self.0.get(&input.path)).filter(|marks| marks.version == input.entry.version())
    }

    fn add(&mut self, input: &Input, so_far: &Summary) {
        if self.0.len() == MAX_FILES && !self.0.contains_key(&input.path) {
            return;
        }
        // Whether there is a BOM must be known by the first checkpoint.
        let Some(next) = so_far
            .checkpoint()
            .filter(|next| next.offset >= BOM.len() as u64)
        else {
            return;
        };
        let marks = self
            .0
            .entry(input.path.clone())
            .or_insert_with(|| FileMarks {
                version: input.entry.version(),
                starts_with_bom: so_far.opening().starts_with(BOM),
                checkpoints: Vec::new(),
            });
        // A file that is named twice is read twice.
        if marks
            .checkpoints
            .last()
            .is_none_or(|last| last.offset < next.offset)
        {
            marks.checkpoints.push(next);
        }
    }
}
