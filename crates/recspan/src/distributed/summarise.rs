//! Reduces a task to parts.

use recspan_codec::Codec;
use recspan_core::Start;

use super::wire::{Body, Part, Stretch};
use super::{Scan, Split, Task};
use crate::content::Content;
use crate::error::{ErrorKind, Result};
use crate::progress::Meter;
use crate::run::scan::Summariser;

impl Scan {
    /// A file that fails gives a part that says so.
    pub fn summarise(&self, task: Task, mut emit: impl FnMut(Part) -> Result<()>) -> Result<()> {
        let mut worker = Worker {
            scan: self,
            meter: Meter::new(&self.inputs.progress),
            summariser: Summariser::new(&self.measure),
        };
        for (file, split) in task.splits {
            let mut place = (split.as_ref().map_or(0, |split| split.index), 0);
            let outcome = split.map_err(Into::into).and_then(|split| {
                let outcome = match &self.inspection {
                    Some(inspection) => {
                        self.inspect(inspection, (file, &split), &mut place, &mut emit)
                    }
                    None => worker
                        .read(&split)
                        .and_then(|stretch| emit(self.part(file, stretch)?)),
                };
                outcome.map_err(|error| split.file.name_in(error))
            });
            match outcome {
                Err(error) if error.kind == ErrorKind::Cancelled => return Err(error),
                Err(error) => emit(Part::new(file, place, &Body::Failed(error.into())))?,
                Ok(()) => {}
            }
        }
        Ok(())
    }
}

struct Worker<'a> {
    scan: &'a Scan,
    meter: Meter,
    summariser: Summariser,
}

impl Worker<'_> {
    fn read(&mut self, split: &Split) -> Result<Stretch> {
        let (input, stored) = (self.scan.find(split)?, split.stored.clone());
        let source = (split.file.splits > 1)
            .then(|| input.entry.open())
            .transpose()?;
        let is_plain = input.codec == Codec::None;
        let mut content = match &source {
            None => Content::whole(&input, 1, &self.meter),
            Some(source) if is_plain => Content::range(&input, &**source, stored, &self.meter),
            Some(source) => Content::blocks_in(&input, &**source, stored, &self.meter),
        }?;
        let start = if is_plain || split.index == 0 {
            Start::At(split.stored.start)
        } else {
            Start::Unknown
        };

        let summary = self.summariser.summarise(&mut content, start)?;
        let stored_bytes = match source {
            Some(source) => {
                source.check_unchanged()?;
                split.stored.end - split.stored.start
            }
            None => content.stored_bytes(),
        };
        Ok(Stretch {
            file: split.file.clone(),
            from: (split.index, 0),
            until: (split.index + 1, 0),
            stored_bytes,
            summary,
        })
    }
}
