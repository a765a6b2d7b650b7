//! Verifies an uncompressed file on several threads.

use std::ops::ControlFlow::{Break, Continue};

use recspan_core::{Measure, Summary};

use super::{Tasks, Verifier};
use crate::content::Summaries;
use crate::error::Result;
use crate::rows::Emit;
use crate::run::checkpoints::Seekable;

impl Verifier<'_> {
    /// Reports all but the last record, and returns the summaries of the whole file.
    pub(super) fn scan(&self, file: &Seekable, tasks: Tasks, emit: &mut Emit) -> Result<Summaries> {
        let mut reported = 0;
        if let [_, rows] = &self.measures[..] {
            let mut counting = |row| {
                reported += 1;
                emit(row)
            };
            if let Some(summaries) = self.scan_rows(file, rows, tasks, &mut counting)? {
                return Ok(summaries);
            }
        }
        // Findings come in one order, so those of the first try come first again.
        let mut repeated = 0..reported;
        let mut emit = |row| repeated.next().map_or_else(|| emit(row), |_| Ok(()));
        let visit = |so_far: &mut _| self.report(so_far, tasks, &mut emit).map(Continue);
        file.scan(&self.measures, |_| u64::MAX, visit)
    }

    /// No line is longer than its row, so a table's lines need measuring only if some row is too
    /// long. This leaves them out, and gives up at the first such row.
    fn scan_rows(
        &self,
        file: &Seekable,
        rows: &Measure,
        tasks: Tasks,
        emit: &mut Emit,
    ) -> Result<Option<Summaries>> {
        let longest = self.limit.bytes();
        let mut measure = rows.clone();
        (measure.flag_longer_than, measure.count_terminators) = (Some(longest), true);
        let is_long = |summary: &mut Summary| {
            let open = summary.checkpoint().map(|at| at.offset - at.record_start);
            open > Some(longest) || !summary.take_overlong().is_empty()
        };
        let mut gave_up = false;
        let visit = |so_far: &mut Summaries| {
            gave_up = so_far.0.iter_mut().any(is_long);
            match gave_up {
                true => Ok(Break(())),
                false => self.report(so_far, tasks, emit).map(Continue),
            }
        };
        let summaries = file.scan(&[measure], |_| u64::MAX, visit)?;
        Ok((!gave_up).then_some(summaries))
    }
}
