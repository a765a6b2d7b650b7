//! One run of a job: its files, its threads, and where its rows go.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::mpsc;
use std::thread;

use recspan_core::Framing;
use recspan_source::{SkipCounter, is_remote, message, open_file_limit};

use crate::content::Input;
use crate::error::{Error, ErrorKind, Result};
use crate::pool::{self, Outbox};
use crate::progress::Meter;
use crate::rows::Emit;
use crate::text::counted;
use crate::{Inputs, Load, Note, Row};

/// Threads that wait on a network outnumber cores to good effect.
const MIN_REMOTE_THREADS: usize = 8;
/// Rows go from a worker to the caller this many at a time.
const ROWS_AT_ONCE: usize = 256;
/// The most files that the work on one input has open, and how many are left for all else.
const OPEN_FILES_PER_THREAD: usize = 8;
const SPARE_OPEN_FILES: usize = 32;

/// One run of a command over its inputs.
pub(crate) struct Job<'a> {
    pub inputs: &'a Inputs,
    pub meter: Meter,
    framing: Framing,
    /// How many threads can compute at once.
    pub cores: usize,
    /// How many read at once.
    pub threads: usize,
    /// The hidden names that the listing has passed over.
    pub hidden: SkipCounter,
    /// Takes the listing's warnings.
    warnings: Option<mpsc::Sender<Row>>,
}

impl<'a> Job<'a> {
    pub fn new(inputs: &'a Inputs) -> Result<Self> {
        inputs.list.validate()?;
        let asked = inputs.threads.map(NonZeroUsize::get);
        if asked.is_some_and(|threads| threads > Inputs::MAX_THREADS) {
            return Err(Error::invalid(message!(threads;
                "{threads} takes at most {}",
                Inputs::MAX_THREADS
            )));
        }
        let cores =
            asked.unwrap_or_else(|| thread::available_parallelism().map_or(1, NonZeroUsize::get));
        let waits = asked.is_none() && inputs.paths.iter().any(|path| is_remote(path));
        let threads = if waits {
            cores.max(MIN_REMOTE_THREADS)
        } else {
            cores
        };
        Ok(Self {
            inputs,
            framing: framing_of(&inputs.load)?,
            meter: Meter::new(&inputs.progress),
            cores,
            threads,
            hidden: SkipCounter::default(),
            warnings: None,
        })
    }

    /// Runs `work`, and ends without an error if `sink` asks to stop.
    pub fn run(
        inputs: &'a Inputs,
        mut sink: impl FnMut(Row) -> ControlFlow<()>,
        work: impl FnOnce(&Self, &mut Emit) -> Result<()>,
    ) -> Result<()> {
        let (sender, warnings) = mpsc::channel();
        let mut job = Self::new(inputs)?;
        job.warnings = Some(sender);
        let mut stopped = false;
        let mut emit = |mut row| {
            job.meter.check()?;
            inputs.complete_advice(&mut row);
            stopped = sink(row).is_break();
            if stopped {
                Err(Error::cancelled())
            } else {
                Ok(())
            }
        };
        // The listing runs ahead by a varying amount, so its warnings wait for a fixed place: just
        // before their file's verdict, or else the end.
        let mut waiting = Vec::new();
        let outcome = work(&job, &mut |row| {
            if let Row::Checked(file) = &row {
                waiting.extend(warnings.try_iter());
                let is_its =
                    |row: &mut Row| matches!(row, Row::Note(note) if note.path == file.path);
                waiting.extract_if(.., is_its).try_for_each(&mut emit)?;
            }
            emit(row)
        });
        waiting.extend(warnings.try_iter());
        let outcome = outcome.and_then(|()| waiting.into_iter().try_for_each(emit));
        if stopped {
            Ok(())
        } else {
            outcome.and(job.meter.check())
        }
    }

    /// What the options spell out, for the jobs that detect nothing.
    pub fn framing(&self) -> &Framing {
        &self.framing
    }

    /// For a pass over the same inputs that does not count as progress, and gives no warnings.
    pub fn unmetered(&self) -> Self {
        Self {
            meter: self.meter.uncounted(),
            hidden: SkipCounter::default(),
            warnings: None,
            framing: self.framing.clone(),
            ..*self
        }
    }

    /// The files, listed as they are asked for.
    pub fn files(&self) -> impl Iterator<Item = Result<Input>> + Send + use<'a> {
        let (inputs, meter, hidden) = (self.inputs, self.meter.clone(), self.hidden.clone());
        let warnings = self.warnings.clone();
        let entries = inputs
            .paths
            .iter()
            .flat_map(move |path| inputs.storage.list_counting(path, &inputs.list, &hidden));
        entries
            .take_while(move |_| meter.check().is_ok())
            .map(|entry| {
                let input = Input::new(entry?, inputs.codec);
                match inputs.transcoding {
                    Some(named) => input.transcode(named),
                    None => Ok(input),
                }
            })
            .inspect(move |input| {
                let warning = input.as_ref().ok().and_then(Input::store_warning);
                if let (Some(warnings), Some(warning)) = (&warnings, warning) {
                    _ = warnings.send(warning);
                }
            })
    }

    /// Markers such as `_SUCCESS` are no loss, but other hidden names may hold records. `loss` says
    /// what follows for one.
    pub fn warn_of_hidden(&self, loss: &str, emit: &mut Emit) -> Result<()> {
        let skipped = self.hidden.get();
        let Some(first) = &skipped.first_other else {
            return Ok(());
        };
        let others = match skipped.others - 1 {
            0 => String::new(),
            count => format!(", like {}", counted(count, "other name")),
        };
        let message =
            format!("skipped as hidden{others}, so it {loss}; pass --hidden to take such names");
        emit(Note::row("hidden", &first.as_os_str().into(), 0, message))
    }

    /// The threads that may decode one file, of `files` that are read at once.
    pub fn decoders_among(&self, files: usize) -> usize {
        (self.cores / files.max(1)).max(1)
    }

    /// How many threads can each have the files of one input open.
    pub fn writers(&self) -> usize {
        let affordable = open_file_limit().saturating_sub(SPARE_OPEN_FILES) / OPEN_FILES_PER_THREAD;
        self.threads.min(affordable).max(1)
    }

    /// Works on several files at once, and gives their items in the files' order. A file's failure
    /// becomes its last item.
    pub fn each_file<F, T: Send + From<Error>>(
        &self,
        files: impl Iterator<Item = Result<F>> + Send,
        work: impl Fn(F, &mut Emit<T>) -> Result<()> + Sync,
        emit: &mut Emit<T>,
    ) -> Result<()> {
        let worker = |file: Result<F>, outbox: &Outbox<Vec<T>>| {
            let mut items = Vec::new();
            let mut gather = |item| {
                items.push(item);
                if items.len() < ROWS_AT_ONCE {
                    Ok(())
                } else {
                    outbox.send(std::mem::take(&mut items))
                }
            };
            match file.and_then(|file| work(file, &mut gather)) {
                Err(error) if error.kind == ErrorKind::Cancelled => return Err(error),
                Err(error) => items.push(error.into()),
                Ok(()) => {}
            }
            outbox.send(items)
        };
        let receive = |items: Vec<T>| items.into_iter().try_for_each(&mut *emit);
        let needed = files.size_hint().1.unwrap_or(usize::MAX);
        let threads = self.writers().min(needed).max(1);
        pool::in_order(threads, &self.meter, files, || &worker, receive)
    }
}

/// That of the options. The quotes of a table are read as the engine reads them.
fn framing_of(load: &Load) -> Result<Framing> {
    let given = load.given_dialect()?;
    Ok(match load.engine.and(given.framing.dialect()) {
        Some(_) => load.with_dialect(given)?.book.framing,
        None => given.framing,
    })
}
