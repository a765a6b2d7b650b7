//! The steps of a scan that judges records, in tasks and in the finisher.

use serde::{Deserialize, Serialize};

use super::wire::{Body, Part, Place, gap};
use super::{File, Scan, Split};
use crate::content::Content;
use crate::error::{ErrorKind, Result};
use crate::progress::Meter;
use crate::rows::Emit;
use crate::run::inspect::{Assembler, Inspection, Reopened, Segment, Step};

/// All tasks of a file must agree on how far past their ends they read, whatever their own sizes.
const USUAL_SPLIT_BYTES: u64 = 128 << 20;

/// Some steps of one split.
#[derive(Serialize, Deserialize)]
pub(super) struct Steps {
    file: File,
    /// Where the next part of the file must start.
    until: Place,
    /// Set in the first part of a file of several splits, which the finisher may have to read.
    split: Option<Split>,
    steps: Vec<Step>,
}

impl Scan {
    /// `place` is where the next part starts.
    pub(super) fn inspect(
        &self,
        inspection: &Inspection,
        (index, split): (u64, &Split),
        place: &mut Place,
        emit: &mut Emit<Part>,
    ) -> Result<()> {
        let (input, meter) = (self.find(split)?, Meter::new(&self.inputs.progress));
        let source = (split.file.splits > 1)
            .then(|| input.entry.open())
            .transpose()?;
        let mut steps = Vec::new();
        let mut send = |step: Step| {
            let (ends_split, has_verdicts) =
                (step.ends_segment(), matches!(step, Step::Verdicts(..)));
            steps.push(step);
            if !ends_split && !has_verdicts {
                return Ok(());
            }
            if let Some(source) = source.as_ref().filter(|_| ends_split) {
                source.check_unchanged()?;
            }
            let from = *place;
            *place = if ends_split {
                (from.0 + 1, 0)
            } else {
                (from.0, from.1 + 1)
            };
            let body = Body::Steps(Steps {
                file: split.file.clone(),
                until: *place,
                split: (from == (0, 0) && source.is_some()).then(|| split.clone()),
                steps: std::mem::take(&mut steps),
            });
            emit(Part::new(index, from, &body))
        };
        let Some(source) = source.as_deref() else {
            return inspection.examine_whole(&input, Content::whole(&input, 1, &meter)?, &mut send);
        };
        let start = inspection.start_of(&input, source, &meter)?;
        let segment = Segment {
            source,
            stored: split.stored.clone(),
            is_last: split.index + 1 == split.file.splits,
            usual_size: USUAL_SPLIT_BYTES,
            file: &start,
        };
        inspection.examine_segment(&input, segment, &meter, &mut send)
    }
}

/// The finisher's side.
pub(super) struct Assembly {
    assembler: Assembler<'static>,
    /// The unfinished file, with its index.
    open: Option<(u64, File)>,
    /// Where its next part starts, and its first split if it has several.
    next: Place,
    split: Option<Split>,
}

impl Assembly {
    pub fn of(scan: &Scan) -> Option<Self> {
        Some(Self {
            assembler: Assembler::new(scan.inspection.clone()?, scan.observer()),
            open: None,
            next: (0, 0),
            split: None,
        })
    }

    pub fn abandon(&mut self) {
        self.assembler.abandon();
        (self.open, self.next, self.split) = (None, (0, 0), None);
    }

    /// Fails if a file other than the one with this index is unfinished.
    pub fn expect(&self, index: Option<u64>) -> Result<()> {
        let other = self.open.as_ref().filter(|open| Some(open.0) != index);
        other.map_or(Ok(()), |(_, file)| Err(gap(file)))
    }

    pub fn finish(&mut self, emit: &mut Emit) -> Result<()> {
        self.expect(None)?;
        self.assembler.finish(emit)
    }

    /// Tells whether the file goes on. If it has failed, its error is the last row.
    pub fn add(&mut self, scan: &Scan, part: &Part, steps: Steps, emit: &mut Emit) -> Result<bool> {
        let Steps {
            file,
            until,
            split,
            steps,
        } = steps;
        if part.place != self.next {
            return Err(gap(&file));
        }
        self.open = Some((part.file, file.clone()));
        self.split = self.split.take().or(split);
        let reopen = || {
            let input = scan.find(self.split.as_ref().ok_or_else(|| gap(&file))?)?;
            Ok(Reopened {
                source: input.entry.open()?,
                meter: Meter::new(&scan.inputs.progress),
                input,
            })
        };
        let subject = (&file.path(), file.codec());
        let outcome = (steps.into_iter())
            .try_for_each(|step| self.assembler.add(subject, step, &reopen, emit));
        self.next = until;
        if outcome.is_err() || until.0 == file.splits {
            self.abandon();
        }
        match outcome {
            Err(error) if error.kind != ErrorKind::Cancelled => {
                emit(file.name_in(error).into()).map(|()| false)
            }
            outcome => outcome.map(|()| true),
        }
    }
}
