//! The results of all jobs. Each serialises as one object of `--format json`.

mod dialect;
mod figures;
mod findings;
mod layout;
mod schema;
mod written;

use serde::Serialize;

use crate::error::{Error, Result};
pub(crate) use dialect::Retry;
pub use dialect::{FoundDialect, Layout};
pub use figures::*;
pub use findings::*;
pub use layout::*;
pub use schema::*;
pub use written::*;

/// Takes a job's rows. An error from it ends the job.
pub(crate) type Emit<'a, T = Row> = dyn FnMut(T) -> Result<()> + 'a;

/// One result. Rows come in the order of the inputs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Row {
    /// How a file is read. It comes before the file's other rows.
    Dialect(FoundDialect),
    /// The files that share a header, after a run in which headers differed.
    Layout(Layout),
    /// One file's figures.
    #[serde(rename = "file")]
    Stats(Box<FileStats>),
    /// Those of all files together.
    Total(Box<TotalStats>),
    /// One column of the table whose [`Row::Stats`] came last.
    Column(Column),
    /// A block of a file.
    Block(Block),
    /// A record that a block edge cuts.
    Cut(Cut),
    /// One task's share of a file.
    Split(Split),
    /// The place of a record that `read` selected.
    Record(Record),
    /// Something that makes a job fail or misread.
    Finding(Finding),
    /// A likely cause or an oddity.
    Note(Note),
    /// Ends one file's findings.
    #[serde(rename = "file")]
    Checked(CheckedFile),
    /// What `clean` did with one file.
    #[serde(rename = "file")]
    Cleaned(CleanedFile),
    /// Comes before the [`Row::Cleaned`] of a converted file.
    Respelled(Respelled),
    /// A file that `restore` wrote.
    #[serde(rename = "file")]
    Restored(RestoredFile),
    /// Follows the last file, if a budget was given.
    Budget(Budget),
    /// The last row of `clean`.
    Outcome(CleanOutcome),
    /// A file that `shard` wrote.
    Shard(Shard),
    /// One column of the table that `schema` found.
    #[serde(rename = "column")]
    InferredColumn(InferredColumn),
    /// That table.
    #[serde(rename = "table")]
    InferredTable(InferredTable),
    /// A file failed. The job goes on with the next.
    Error(Error),
}

impl From<Error> for Row {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}
