//! Joins the steps of each file's segments, which arrive in order, and gives the rows.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use recspan_codec::Codec;
use recspan_core::judge::{Head, Judge, Progress, Seam, Shift, Tally};
use recspan_core::{Kernel, Summary, Totals};
use recspan_source::Source;

use super::{Exit, Inspection, Reading, Step};
use crate::FilePath;
use crate::content::Input;
use crate::content::{Backlog, Content};
use crate::error::{Error, Result};
use crate::jobs::check::Reporter;
use crate::jobs::stats::Total;
use crate::progress::Meter;
use crate::rows::Emit;

/// A shorter stretch is read rather than jumped over.
const BYTES_WORTH_A_JUMP: u64 = 256 << 10;

/// A file that has been opened again, for a stretch that no segment's judge could vouch for.
pub(crate) struct Reopened {
    pub input: Input,
    pub source: Arc<dyn Source>,
    pub meter: Meter,
}

pub(crate) struct Assembler {
    inspection: Inspection,
    total: Total,
    file: Option<OpenFile>,
}

struct OpenFile {
    reporter: Reporter,
    head: Head,
    /// All records before this have been reported, and are in the tally.
    seam: Seam,
    is_at_end: bool,
    tally: Tally,
    /// Where each segment so far starts, in the stored file and in the content.
    starts: Vec<(u64, u64)>,
    /// Set while the current segment's results are being taken.
    shift: Option<Shift>,
    barren: VecDeque<Range<u64>>,
    summary: Option<Summary>,
    stored_bytes: u64,
    totals: Totals,
}

impl Assembler {
    pub fn new(inspection: Inspection) -> Self {
        Self {
            inspection,
            total: Total::default(),
            file: None,
        }
    }

    /// After an error, the file's later steps count for nothing.
    pub fn add(
        &mut self,
        (path, codec): (&FilePath, Codec),
        step: Step,
        reopen: &dyn Fn() -> Result<Reopened>,
        emit: &mut Emit,
    ) -> Result<()> {
        let policy = &self.inspection.policy;
        let mut file = match (step, self.file.take()) {
            (Step::Opened(opinion), _) => {
                OpenFile::new(Reporter::new(policy, path, codec, opinion, emit)?)
            }
            (_, None) => return Ok(()),
            (Step::Left(exit), Some(mut file)) if exit.is_last_segment => {
                file.leave(*exit)?;
                file.catch_up(&self.inspection, u64::MAX, reopen, emit)?;
                return self.end_file(path, file, emit);
            }
            (step, Some(mut file)) => {
                file.add(&self.inspection, step, reopen, emit)?;
                file
            }
        };
        file.forget_passed();
        self.file = Some(file);
        Ok(())
    }

    /// The figures of the current file's segments so far, if they are wanted.
    pub fn summary(&self) -> Option<&Summary> {
        self.file.as_ref()?.summary.as_ref()
    }

    /// Drops the current file, which has failed.
    pub fn abandon(&mut self) {
        self.file = None;
    }

    /// Gives the total, if figures are wanted.
    pub fn finish(&mut self, emit: &mut Emit) -> Result<()> {
        let total = std::mem::take(&mut self.total);
        match &self.inspection.stats {
            Some((options, _)) if self.inspection.gives_findings => emit(total.into_row(options)),
            Some((options, _)) => total.finish(options, emit),
            None => Ok(()),
        }
    }

    fn end_file(&mut self, path: &FilePath, mut file: OpenFile, emit: &mut Emit) -> Result<()> {
        let Inspection {
            policy,
            stats,
            gives_findings,
        } = &self.inspection;
        let cause = file.reporter.cause().map(|cause| cause.note(path));
        if *gives_findings {
            file.totals.records = file.seam.records;
            file.reporter.finish(
                policy,
                (&file.head, &file.tally),
                (file.stored_bytes, file.totals),
                emit,
            )?;
        }
        let (Some((options, _)), Some(summary)) = (stats, file.summary) else {
            return Ok(());
        };
        let totals = summary.into_totals()?;
        if !gives_findings {
            cause.map_or(Ok(()), &mut *emit)?;
        }
        self.total.add(path, file.stored_bytes, &totals, options);
        let is_measured = policy
            .book
            .table
            .as_ref()
            .is_some_and(|table| table.measures_columns);
        let columns = is_measured.then_some((&file.tally.columns, &file.head.names[..]));
        options.file_rows(path, file.stored_bytes, &totals, columns, emit)
    }
}

impl OpenFile {
    fn new(reporter: Reporter) -> Self {
        Self {
            reporter,
            head: Head::default(),
            seam: Seam::default(),
            is_at_end: false,
            tally: Tally::default(),
            starts: vec![(0, 0)],
            shift: Some(Shift::default()),
            barren: VecDeque::new(),
            summary: None,
            stored_bytes: 0,
            totals: Totals::default(),
        }
    }

    fn add(
        &mut self,
        inspection: &Inspection,
        step: Step,
        reopen: &dyn Fn() -> Result<Reopened>,
        emit: &mut Emit,
    ) -> Result<()> {
        match step {
            Step::Opened(_) => {}
            Step::Begun { origin } => self.starts.push((origin, self.totals.bytes)),
            Step::Head(head) => self.head = head,
            Step::Entered(entry) => {
                let bytes = self.offset_shift();
                self.catch_up(inspection, entry.offset.wrapping_add(bytes), reopen, emit)?;
                self.shift = self.seam.adopt(&entry, bytes).filter(|_| !self.is_at_end);
            }
            Step::Verdicts(verdicts) => {
                for (mut verdict, shift) in verdicts.into_iter().zip(self.shift.iter().cycle()) {
                    verdict.shift(*shift);
                    self.reporter
                        .add(&inspection.policy, &self.head, verdict, emit)?;
                }
            }
            Step::Left(exit) => self.leave(*exit)?,
        }
        Ok(())
    }

    /// What turns the current segment's offsets into the file's.
    fn offset_shift(&self) -> u64 {
        (self.starts.last()).map_or(0, |&(origin, offset)| offset.wrapping_sub(origin))
    }

    fn leave(&mut self, exit: Exit) -> Result<()> {
        if let Some(shift) = self.shift.take() {
            (self.seam, self.is_at_end) = (exit.seam.shifted(shift), exit.is_at_end);
            self.tally.append(exit.tally, shift);
        }
        if let Some(Range { start, end }) = exit.barren {
            let [start, end] = [start, end].map(|offset| offset.wrapping_add(self.offset_shift()));
            match self.barren.back_mut() {
                Some(last) if last.end >= start => last.end = last.end.max(end),
                _ => self.barren.push_back(start..end),
            }
        }
        match (&mut self.summary, exit.summary) {
            (Some(so_far), Some(next)) => so_far.merge(&next)?,
            (so_far, next) => *so_far = next,
        }
        self.stored_bytes += exit.stored_bytes;
        self.totals.bytes += exit.content_bytes;
        self.totals.opening.extend(exit.opening);
        Ok(())
    }

    fn forget_passed(&mut self) {
        while self
            .barren
            .front()
            .is_some_and(|range| range.end <= self.seam.offset)
        {
            self.barren.pop_front();
        }
    }

    /// Judges the records from the seam on, up to the first seam that is not before `until`.
    fn catch_up(
        &mut self,
        inspection: &Inspection,
        until: u64,
        reopen: &dyn Fn() -> Result<Reopened>,
        emit: &mut Emit,
    ) -> Result<()> {
        if self.is_at_end || self.seam.offset >= until {
            return Ok(());
        }
        let (policy, file) = (&inspection.policy, reopen()?);
        let mut backlog = self.content_from(&file, self.seam.offset)?;
        let mut judge = Judge::resuming(
            &policy.book,
            self.head.clone(),
            self.seam,
            Kernel::default(),
        );
        let progress = loop {
            let progress = judge.step(&mut Reading::new(&mut backlog), until);
            for verdict in judge.verdicts.drain(..) {
                self.reporter.add(policy, &self.head, verdict, emit)?;
            }
            let position = judge.position().0;
            let barren = self.barren.iter().find(|range| range.contains(&position));
            match progress? {
                Progress::Going => {}
                progress => break progress,
            }
            if barren.is_some_and(|range| {
                range.end - position > BYTES_WORTH_A_JUMP && judge.skip_to(range.end)
            }) {
                backlog = self.content_from(&file, judge.needs_from())?;
            }
            backlog.release(judge.needs_from());
        };
        (self.seam, self.is_at_end) = (judge.seam(), progress == Progress::Ended);
        self.tally.append(judge.tally, Shift::default());
        file.source.check_unchanged().map_err(Error::from)
    }

    fn content_from(
        &self,
        Reopened {
            input,
            source,
            meter,
        }: &Reopened,
        offset: u64,
    ) -> Result<Backlog> {
        let content = if input.codec == Codec::None {
            Content::range(
                input,
                &**source,
                offset..source.size().unwrap_or(offset),
                meter,
            )
        } else {
            let later = self.starts.partition_point(|start| start.1 <= offset);
            Content::blocks_from(input, &**source, self.starts[later - 1], 1, meter)
        };
        let mut backlog = Backlog::new(content?, input);
        backlog.release(offset);
        Ok(backlog)
    }
}
