//! Joins parts, and turns them into rows.

use recspan_core::Totals;

use super::inspect::Assembly;
use super::wire::{Body, Part, Stretch, decode};
use super::{File, Purpose, Scan};
use crate::error::Result;
use crate::jobs::check::no_input;
use crate::jobs::stats::{Total, warn};
use crate::rows::Emit;
use crate::{Row, sniffing};

impl Scan {
    pub(super) fn part(&self, file: u64, stretch: Stretch) -> Result<Part> {
        if !stretch.is_whole() {
            return Ok(Part::new(file, stretch.from, &Body::Stretch(stretch)));
        }
        let mut totals = stretch.summary.into_totals()?;
        // A file's opening is most of its part, and is needed only if it leads to a warning.
        let (path, codec) = (stretch.file.path(), stretch.file.codec());
        if sniffing::warning(&path, codec, &self.measure.framing, &totals.opening).is_none() {
            totals.opening = Vec::new();
        }
        let body = Body::Whole(stretch.file, stretch.stored_bytes, totals);
        Ok(Part::new(file, (0, 0), &body))
    }
}

fn gathered(work: impl FnOnce(&mut Emit) -> Result<()>) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    work(&mut |row| {
        rows.push(row);
        Ok(())
    })?;
    Ok(rows)
}

/// Takes any parts in order, and joins those that are neighbours.
pub struct Merger {
    scan: Scan,
    open: Option<(u64, Stretch)>,
}

impl Merger {
    pub fn new(scan: Scan) -> Self {
        Self { scan, open: None }
    }

    /// Returns the parts that can grow no more, in any order.
    pub fn add(&mut self, part: Part) -> Result<Option<Part>> {
        let Body::Stretch(next) = decode(&part.bytes)? else {
            return Ok(Some(part));
        };
        if let Some((file, open)) = &mut self.open
            && (*file, open.until) == (part.file, next.from)
        {
            return open.extend(&next).map(|()| None);
        }
        let done = self.finish();
        self.open = Some((part.file, next));
        done
    }

    pub fn finish(&mut self) -> Result<Option<Part>> {
        let open = self.open.take();
        open.map(|(file, stretch)| self.scan.part(file, stretch))
            .transpose()
    }
}

/// Takes all parts in order, and gives rows as soon as they are certain.
pub struct Finisher {
    scan: Scan,
    open: Option<(u64, Stretch)>,
    inspected: Option<Assembly>,
    total: Total,
    /// The file whose later parts count for nothing.
    failed: Option<u64>,
    has_input: bool,
}

impl Finisher {
    pub fn new(scan: Scan) -> Self {
        Self {
            open: None,
            inspected: Assembly::of(&scan),
            total: Total::default(),
            failed: None,
            has_input: false,
            scan,
        }
    }

    pub fn add(&mut self, part: &Part) -> Result<Vec<Row>> {
        self.has_input = true;
        if self.failed == Some(part.file) {
            return Ok(Vec::new());
        }
        (self.inspected.iter()).try_for_each(|inspected| inspected.expect(Some(part.file)))?;
        let open = match self.open.take() {
            Some((file, open)) if file != part.file => return Err(open.gap()),
            open => open.map(|(_, stretch)| stretch),
        };
        let mut rows = gathered(|emit| match (open, decode(&part.bytes)?) {
            (_, Body::Failed(failure)) => {
                self.failed = Some(part.file);
                self.inspected.iter_mut().for_each(Assembly::abandon);
                emit(Row::Error(failure.into()))
            }
            (_, Body::Steps(steps)) => {
                if let Some(inspected) = &mut self.inspected
                    && !inspected.add(&self.scan, part, steps, emit)?
                {
                    self.failed = Some(part.file);
                }
                Ok(())
            }
            (None, Body::Whole(file, stored_bytes, totals)) => {
                self.end_file(&file, stored_bytes, totals, emit)
            }
            (None, Body::Stretch(first)) => self.go_on(part.file, first, emit),
            (Some(mut open), Body::Stretch(next)) => {
                open.extend(&next)?;
                self.go_on(part.file, open, emit)
            }
            (Some(open), Body::Whole(..)) => Err(open.gap()),
        })?;
        rows.iter_mut()
            .for_each(|row| self.scan.inputs.complete_advice(row));
        Ok(rows)
    }

    pub fn finish(&mut self) -> Result<Vec<Row>> {
        if matches!(self.scan.purpose, Purpose::Check) && !self.has_input {
            return Err(no_input());
        }
        if let Some(inspected) = &mut self.inspected {
            return gathered(|emit| inspected.finish(emit));
        }
        match (self.open.take(), &self.scan.purpose) {
            (Some((_, open)), _) => Err(open.gap()),
            (_, Purpose::Stats(options)) => {
                gathered(|emit| std::mem::take(&mut self.total).finish(options, emit))
            }
            _ => Ok(Vec::new()),
        }
    }

    fn go_on(&mut self, file: u64, stretch: Stretch, emit: &mut Emit) -> Result<()> {
        if stretch.is_whole() {
            let totals = stretch.summary.into_totals()?;
            return self.end_file(&stretch.file, stretch.stored_bytes, totals, emit);
        }
        self.open = Some((file, stretch));
        Ok(())
    }

    fn end_file(
        &mut self,
        file: &File,
        stored_bytes: u64,
        totals: Totals,
        emit: &mut Emit,
    ) -> Result<()> {
        let (path, codec) = (file.path(), file.codec());
        let Purpose::Stats(options) = &self.scan.purpose else {
            return Ok(());
        };
        warn(&path, codec, &self.scan.measure.framing, &totals, emit)?;
        self.total.add(&path, stored_bytes, &totals, options);
        options.file_rows(&path, stored_bytes, &totals, None, emit)
    }
}
