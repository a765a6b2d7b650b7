//! The parallel scan: reduces each file to a summary, with all threads on one large file or spread
//! over many small ones.

mod merger;
mod summariser;
mod tasks;
mod worker;

use recspan_core::{Measure, Totals};

use crate::content::Input;
use crate::error::{Error, Result};
use crate::pool::{self, Outbox};
use crate::run::job::Job;
use merger::Merger;
pub(crate) use summariser::Summariser;
pub(crate) use tasks::{Segmented, Task, Tasks, whole_content};
use worker::{Scanned, Worker};

/// What a scan reports, in file order.
#[allow(clippy::large_enum_variant, reason = "events are passed one at a time")]
pub(crate) enum Event<'a> {
    Done {
        input: &'a Input,
        stored_bytes: u64,
        totals: Totals,
    },
    Failed(Error),
}

pub(crate) fn scan(
    job: &Job,
    measure: &Measure,
    mut report: impl FnMut(Event) -> Result<()>,
) -> Result<()> {
    let tasks = Tasks::new(job, job.files());
    let new_worker = || {
        let mut worker = Worker::new(job, measure);
        move |task, outbox: &Outbox<Vec<Scanned>>| worker.run(task, outbox)
    };
    let mut merger = Merger::default();
    let receive = |all: Vec<Scanned>| {
        all.into_iter()
            .try_for_each(|scanned| merger.add(scanned, &mut report))
    };
    pool::in_order(job.threads, &job.meter, tasks, new_worker, receive)
}
