//! Runs an inspection on this machine's threads.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use recspan_core::Summary;

use super::examiner::FileStart;
use super::{Assembler, Inspection, Observer, Reopened, Segment, Step};
use crate::content::Input;
use crate::error::{Error, ErrorKind, Result};
use crate::pool::{self, Outbox};
use crate::rows::Emit;
use crate::run::job::Job;
use crate::run::scan::{Segmented, Task, Tasks, whole_content};

/// The file that a step is of.
#[derive(Clone)]
pub(super) enum Subject {
    Whole(Arc<Input>),
    Segmented(Arc<Segmented>),
}

pub(super) type Message = Vec<(Option<Subject>, Result<Step>)>;
/// The first worker on a file reads its start for all.
type SharedStart = Arc<OnceLock<Result<FileStart>>>;

pub(super) fn with_starts(
    tasks: impl Iterator<Item = Task>,
) -> impl Iterator<Item = (Task, SharedStart)> {
    let mut start = SharedStart::default();
    tasks.map(move |task| {
        if matches!(&task, Task::Segment(_, range) if range.start == 0) {
            start = SharedStart::default();
        }
        (task, start.clone())
    })
}

impl Inspection {
    pub fn run(&self, job: &Job, observer: impl Observer, emit: &mut Emit) -> Result<()> {
        self.run_watched(job, observer, &mut |_, _| {}, emit)
    }

    /// After each of a file's segments but the last, `watch` sees the figures so far.
    pub fn run_watched(
        &self,
        job: &Job,
        observer: impl Observer,
        watch: &mut dyn FnMut(&Input, &Summary),
        emit: &mut Emit,
    ) -> Result<()> {
        let tasks = with_starts(Tasks::new(job, job.files()));
        let worker = |(task, start), outbox: &Outbox<Message>| self.work(job, task, &start, outbox);
        let mut receiver = Receiver::new(job, Assembler::new(self.clone(), Box::new(observer)));
        let receive = |message: Message| {
            message.into_iter().try_for_each(|(subject, step)| {
                let ends_segment = step.as_ref().is_ok_and(Step::ends_segment);
                receiver.add(subject.clone(), step, emit)?;
                if let (true, Some(Subject::Segmented(file)), Some(so_far)) =
                    (ends_segment, subject, receiver.assembler.summary())
                {
                    watch(&file.input, so_far);
                }
                Ok(())
            })
        };
        pool::in_order(job.threads, &job.meter, tasks, || &worker, receive)?;
        receiver.assembler.finish(emit)
    }

    pub(super) fn work<M: From<Message>>(
        &self,
        job: &Job,
        task: Task,
        start: &SharedStart,
        outbox: &Outbox<M>,
    ) -> Result<()> {
        let mut message = Message::new();
        let mut send = |subject: Option<&Subject>, step: Result<Step>| {
            let is_large = matches!(step, Ok(Step::Verdicts(..)));
            message.push((subject.cloned(), step));
            // The few verdicts of small files wait for each other.
            if is_large
                && message.iter().map(|(_, step)| memory(step)).sum::<usize>() > MESSAGE_BYTES
            {
                outbox.send(std::mem::take(&mut message).into())?;
            }
            Ok(())
        };
        match task {
            Task::Whole(files) => {
                for file in files {
                    let outcome = file.and_then(|input| {
                        let content = whole_content(job, &input, outbox)?;
                        let input = Arc::new(input);
                        let subject = Subject::Whole(input.clone());
                        let outcome = self.examine_whole(&input, content, &mut |step| {
                            send(Some(&subject), Ok(step))
                        });
                        outcome.map_err(|error| error.in_file(&input.path))
                    });
                    outcome.or_else(|error| send(None, Err(error)))?;
                }
            }
            Task::Segment(file, stored) => {
                let (input, source, subject) =
                    (&file.input, &*file.source, Subject::Segmented(file.clone()));
                let start = start.get_or_init(|| self.start_of(input, source, &job.meter));
                let outcome = start.as_ref().map_err(Error::clone).and_then(|start| {
                    let segment = Segment {
                        source,
                        is_last: stored.end == file.size,
                        stored,
                        usual_size: file.segment_size,
                        file: start,
                    };
                    self.examine_segment(input, segment, &job.meter, &mut |step| {
                        send(Some(&subject), Ok(step))
                    })
                });
                outcome.or_else(|error| send(Some(&subject), Err(error)))?;
            }
        }
        outbox.send(message.into())
    }
}

const MESSAGE_BYTES: usize = 128 << 10;

fn memory(step: &Result<Step>) -> usize {
    match step {
        Ok(Step::Verdicts(verdicts, keyed)) => {
            keyed.memory()
                + verdicts
                    .iter()
                    .map(|verdict| verdict.memory())
                    .sum::<usize>()
        }
        _ => 0,
    }
}

pub(super) struct Receiver<'a> {
    job: &'a Job<'a>,
    pub assembler: Assembler<'a>,
    /// The file whose later segments count for nothing.
    failed: Option<Arc<Segmented>>,
}

impl<'a> Receiver<'a> {
    pub fn new(job: &'a Job, assembler: Assembler<'a>) -> Self {
        Self {
            job,
            assembler,
            failed: None,
        }
    }

    pub fn add(
        &mut self,
        subject: Option<Subject>,
        step: Result<Step>,
        emit: &mut Emit,
    ) -> Result<()> {
        let (input, segmented) = match &subject {
            Some(Subject::Whole(input)) => (Some(input), None),
            Some(Subject::Segmented(file)) => (Some(&file.input), Some(file)),
            None => (None, None),
        };
        if segmented
            .zip(self.failed.as_ref())
            .is_some_and(|(file, failed)| Arc::ptr_eq(file, failed))
        {
            return Ok(());
        }
        let reopen = || {
            let file = segmented.ok_or_else(Error::cancelled)?;
            Ok(Reopened {
                input: Input::clone(&file.input),
                source: file.source.clone(),
                meter: self.job.meter.uncounted(),
            })
        };
        let outcome = step.and_then(|step| {
            if let (Step::Left(exit), Some(file)) = (&step, segmented)
                && exit.is_last_segment
            {
                // Only now have all segments been read.
                file.source.check_unchanged()?;
            }
            input.map_or(Ok(()), |input| {
                self.assembler
                    .add((&input.path, input.codec), step, &reopen, emit)
            })
        });
        match outcome {
            Err(error) if error.kind != ErrorKind::Cancelled => {
                self.assembler.abandon();
                self.failed = segmented
                    .cloned()
                    .inspect(|file| file.failed.store(true, Relaxed));
                emit(
                    input
                        .into_iter()
                        .fold(error, |error, input| error.in_file(&input.path))
                        .into(),
                )
            }
            outcome => outcome,
        }
    }
}
