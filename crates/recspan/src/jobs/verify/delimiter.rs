//! Reports the places where Hadoop's matcher can disagree with a whole-file read.

use recspan_core::{Ambiguity, AmbiguityFinder, FindingKind, Framer, Framing};

use super::{Tasks, task};
use crate::error::Result;
use crate::rows::Emit;
use crate::text::literal;
use crate::{Finding, Note, Row};

const ADVICE: &str =
    "use a delimiter whose first byte does not occur again in it, or read the file with recspan";

pub(super) struct DelimiterWatch {
    finder: AmbiguityFinder,
    found: Vec<Ambiguity>,
    runs: Runs,
}

/// Joins ambiguities that touch, so that a long run of the delimiter is one finding.
struct Runs {
    delimiter: String,
    width: u64,
    is_splittable: bool,
    open: Option<Run>,
    reported: bool,
}

struct Run {
    /// The first one that this plan trips over, or else the first.
    worst: Ambiguity,
    /// The task that trips over it.
    victim: Option<String>,
    last_offset: u64,
}

impl DelimiterWatch {
    /// Returns `None` if Hadoop is always right about the framing's terminators.
    pub fn new(framing: &Framing, is_splittable: bool) -> Option<Self> {
        let bytes = framing.delimiter()?;
        let runs = Runs {
            delimiter: literal(bytes),
            width: bytes.len() as u64,
            is_splittable,
            open: None,
            reported: false,
        };
        Some(Self {
            finder: AmbiguityFinder::new(bytes)?,
            found: Vec::new(),
            runs,
        })
    }

    pub fn feed(&mut self, bytes: &[u8], tasks: Tasks, emit: &mut Emit) -> Result<()> {
        // Any byte can be an ambiguity, so only a chunk's are held at once.
        bytes.chunks(Framer::CHUNK).try_for_each(|chunk| {
            self.finder.feed(chunk, &mut self.found);
            let mut found = self.found.drain(..);
            found.try_for_each(|place| self.runs.add(place, tasks, emit))
        })
    }

    pub fn finish(self, tasks: Tasks, emit: &mut Emit) -> Result<()> {
        let Self {
            finder,
            mut found,
            mut runs,
        } = self;
        finder.finish(&mut found);
        found
            .into_iter()
            .try_for_each(|place| runs.add(place, tasks, emit))?;
        runs.close(tasks, emit)?;
        if runs.reported {
            return Ok(());
        }
        let message = format!(
            "Hadoop can misread the delimiter '{}', because its first byte occurs again in it; nothing in this file \
             sets that off, but other data could",
            runs.delimiter
        );
        emit(Note::row("unsafe_delimiter", tasks.path, 0, message))
    }
}

impl Runs {
    fn add(&mut self, place: Ambiguity, tasks: Tasks, emit: &mut Emit) -> Result<()> {
        let (offset, victim) = match place {
            Ambiguity::Overlapping { offset, from } if self.is_splittable => {
                (offset, tasks.starting_between(from - 1, offset))
            }
            // The split that ends there refills its buffer.
            Ambiguity::Hidden { offset, until } => (
                offset,
                tasks
                    .starting_between(offset, until)
                    .and(tasks.holding(offset)),
            ),
            _ => return Ok(()),
        };
        if self
            .open
            .as_ref()
            .is_some_and(|run| offset > run.last_offset + self.width)
        {
            self.close(tasks, emit)?;
        }
        let run = self.open.get_or_insert(Run {
            worst: place,
            victim: None,
            last_offset: offset,
        });
        run.last_offset = offset;
        if let (None, Some(split)) = (&run.victim, victim) {
            (run.worst, run.victim) = (place, Some(task(split)));
        }
        Ok(())
    }

    fn close(&mut self, tasks: Tasks, emit: &mut Emit) -> Result<()> {
        let Some(run) = self.open.take() else {
            return Ok(());
        };
        let delimiter = &self.delimiter;
        let (offset, fault) = match run.worst {
            Ambiguity::Overlapping { offset, .. } => {
                let outcome = format!(
                    "takes it for a terminator and adds a false record at offset {}",
                    offset + self.width
                );
                let who = run.victim.map_or(
                    "this plan is safe, but a split that starts here".to_owned(),
                    |task| format!("under this plan {task}"),
                );
                (
                    offset,
                    format!(
                        "this '{delimiter}' overlaps the terminator before it; {who} {outcome}"
                    ),
                )
            }
            Ambiguity::Hidden { offset, .. } => {
                let when = run.victim.map_or(
                    "if a split or its read buffer ends here, Hadoop".to_owned(),
                    |task| format!("under this plan {task} ends here, so Hadoop"),
                );
                let next = offset + self.width;
                (
                    offset,
                    format!(
                        "this '{delimiter}' starts inside a partial match; {when} can miss it, and merge or lose the record at offset {next}"
                    ),
                )
            }
            _ => return Ok(()),
        };
        self.reported = true;
        emit(Row::Finding(Finding::new(
            FindingKind::UnsafeDelimiter,
            tasks.path,
            offset,
            format!("{fault}; {ADVICE}"),
        )))
    }
}
