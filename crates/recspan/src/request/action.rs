//! The jobs that a request can stand for.

use std::path::PathBuf;

use crate::{CleanOptions, PlanOptions, RestoreOptions, Selection, ShardOptions, StatsOptions};

/// What a [`Request`](crate::Request) does: a job, with the settings that it takes besides its inputs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Action {
    /// Runs [`stats`](crate::stats).
    Stats(StatsOptions),
    /// Runs [`blocks`](crate::blocks).
    Blocks {
        /// How the files are stored.
        plan: PlanOptions,
        /// Whether to read them too.
        ownership: bool,
    },
    /// Runs [`splits`](crate::splits).
    Splits {
        /// How the files are stored and split.
        plan: PlanOptions,
        /// Whether to read them too.
        ownership: bool,
    },
    /// Gives the place of each selected record. A [`RecordReader`](crate::RecordReader) gives its bytes.
    Read {
        /// At least one.
        selections: Vec<Selection>,
        /// The most bytes to show of a record.
        head: Option<u64>,
    },
    /// Runs [`verify`](crate::verify).
    Verify {
        /// How the files are stored and split.
        plan: PlanOptions,
        /// The heap of the JVM that runs a task.
        heap: u64,
    },
    /// Runs [`check`](crate::check).
    Check,
    /// Runs [`clean`](crate::clean).
    Clean(CleanOptions),
    /// Runs [`restore`](crate::restore).
    Restore(RestoreOptions),
    /// Runs [`schema`](crate::schema).
    Schema,
    /// Runs [`shard`](crate::shard).
    Shard(ShardOptions),
    /// Writes the HTML page. This crate has no templates, so only the command and Python run it.
    Report {
        /// The local file to write.
        out: PathBuf,
        /// What to measure.
        stats: StatsOptions,
        /// How the files are stored and split.
        plan: PlanOptions,
    },
}
