//! What each thread of a scan does with a task.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use recspan_core::{Measure, Start, Summary};

use super::Summariser;
use super::tasks::{Segmented, Task, whole_content};
use crate::content::Content;
use crate::content::Input;
use crate::error::Result;
use crate::pool::Outbox;
use crate::run::job::Job;

/// What came of reading something.
pub(super) enum Scanned {
    /// All of a file, with its stored size.
    Whole(Result<(Arc<Input>, Summary, u64)>),
    Segment(Arc<Segmented>, Result<Summary>),
}

pub(super) struct Worker<'a> {
    job: &'a Job<'a>,
    summariser: Summariser,
}

impl<'a> Worker<'a> {
    pub fn new(job: &'a Job, measure: &Measure) -> Self {
        Self {
            job,
            summariser: Summariser::new(measure),
        }
    }

    pub fn run(&mut self, task: Task, outbox: &Outbox<Vec<Scanned>>) -> Result<()> {
        outbox.send(match task {
            Task::Whole(files) => {
                let mut read = |input: Input| {
                    let mut content = whole_content(self.job, &input, outbox)?;
                    let summary = self.summariser.summarise(&mut content, Start::At(0))?;
                    Ok((Arc::new(input), summary, content.stored_bytes()))
                };
                let files = files.into_iter();
                files
                    .map(|file| Scanned::Whole(file.and_then(&mut read)))
                    .collect()
            }
            Task::Segment(file, range) => {
                let start = Start::At(range.start);
                let summary = Content::range(&file.input, &*file.source, range, &self.job.meter)
                    .and_then(|mut content| self.summariser.summarise(&mut content, start));
                file.failed.fetch_or(summary.is_err(), Relaxed);
                vec![Scanned::Segment(file, summary)]
            }
        })
    }
}
