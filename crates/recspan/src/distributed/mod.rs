//! A scan in steps that separate processes can take, for Python's Spark front and the jar. It is no
//! stable interface.
//!
//! 1. [`Scan::plan`] lists the files and divides them into [`Task`]s.
//! 2. [`Scan::summarise`] reduces a task to [`Part`]s.
//! 3. Any number of [`Merger`]s join neighbouring parts.
//! 4. One [`Finisher`] takes all parts in order, and gives the rows that one process would have.
//!
//! [`Scan::records`] gives a task's records instead. For some files, [`Scan::first_pass`] and
//! [`Entrances`] must first find out how each split starts. [`Scan::clean`] has steps of its own.

mod batch;
mod clean;
mod first_pass;
mod input_format;
mod inspect;
mod merge;
mod plan;
mod records;
mod summarise;
mod wire;

use std::ffi::OsString;
use std::ops::Range;
use std::path::Path;

use recspan_codec::Codec;
use recspan_core::{Checkpoint, Measure};
use recspan_source::message;
use serde::{Deserialize, Serialize};

use crate::content::Input;
use crate::error::{Error, ErrorKind, Result};
use crate::jobs::check::{self, Reporter};
use crate::jobs::stats::Measurer;
use crate::run::inspect::{Inspection, Observer};
use crate::{CleanOptions, FilePath, Inputs, StatsOptions, StorageErrorKind};
pub use batch::{RecordBatch, Values};
pub use clean::Scheduler;
pub use first_pass::Entrances;
pub use merge::{Finisher, Merger};
pub use plan::Plan;
pub use records::Records;
pub use wire::Part;

/// What a scan is for.
#[derive(Clone)]
pub enum Purpose {
    /// The rows of [`stats`](crate::stats).
    Stats(StatsOptions),
    /// The rows of [`check`](crate::check).
    Check,
    /// The files and rows of [`clean`](crate::clean).
    Clean(CleanOptions),
    /// The records themselves.
    Read {
        /// Records that are longer have no value.
        max_length: u64,
    },
}

/// The options of one scan. Every process must have the same ones, but for the paths.
#[derive(Clone)]
pub struct Scan {
    /// How to read the files. Only planning uses the paths.
    pub inputs: Inputs,
    purpose: Purpose,
    measure: Measure,
    /// Set if records are judged or columns measured, which summaries alone cannot do.
    inspection: Option<Inspection>,
}

impl Scan {
    /// Fails if the options do not suit the purpose.
    pub fn new(mut inputs: Inputs, purpose: Purpose) -> Result<Self> {
        match purpose {
            Purpose::Clean(_) => clean::refuse_comparisons(&inputs.load)?,
            _ => inputs
                .load
                .leave_keys("since Spark's tasks do not compare their rows"),
        }
        let framing = inputs.load.given_dialect()?.framing;
        let mut measure = Measure::new(framing.clone());
        measure.top = 0;
        let mut inspection = None;
        match &purpose {
            Purpose::Stats(options) if options.columns => {
                inspection = Some(options.inspection(&inputs.load)?)
            }
            Purpose::Stats(options) => measure = options.measure(&framing)?,
            Purpose::Check => inspection = Some(check::inspection(&inputs.load)?),
            Purpose::Clean(_) => {}
            Purpose::Read { max_length } if *max_length > RecordBatch::MAX_LENGTH => {
                return Err(Error::invalid(
                    message!(max_length; "{max_length} takes at most 1g here, since a value must fit in an array of the JVM"),
                ));
            }
            Purpose::Read { .. } => measure = Measure::bare(framing.clone()),
        }
        Ok(Self {
            inputs,
            purpose,
            measure,
            inspection,
        })
    }

    /// What turns the inspection's results into rows.
    fn observer(&self) -> Box<dyn Observer> {
        match &self.purpose {
            Purpose::Stats(options) => Box::new(Measurer::alone(options)),
            _ => Box::new(Reporter::new(&self.inputs)),
        }
    }

    /// Finds a listed file again, as it was listed.
    fn find(&self, split: &Split) -> Result<Input> {
        let entry = self.inputs.storage.entry(&split.address)?;
        let entry = entry.compressed_with(split.file.codec().name());
        // Some stores quote an ETag in a reply but not in a listing.
        let bare = |version: &str| version.trim_matches('"').to_owned();
        if entry.version().as_deref().map(bare) != Some(bare(&split.version)) {
            return Err(Error::new(
                ErrorKind::Storage(StorageErrorKind::Changed),
                "this is not the file that was listed; run again once nothing is writing to it, \
                 and keep a local file on a mount that all machines share",
            ));
        }
        Ok(Input {
            entry,
            path: split.file.path(),
            codec: split.file.codec(),
            transcoding: None,
        })
    }
}

/// The work of one Spark task: one split, or several small files.
#[derive(Default, Serialize, Deserialize)]
pub struct Task {
    /// Each with its file's place among the inputs.
    splits: Vec<(u64, Result<Split, wire::Failure>)>,
}

/// What each split and each part knows of its file.
#[derive(Clone, Serialize, Deserialize)]
struct File {
    /// As rows show it.
    path: OsString,
    codec: String,
    splits: u64,
}

impl File {
    fn path(&self) -> FilePath {
        self.path.as_os_str().into()
    }

    fn codec(&self) -> Codec {
        self.codec.parse().unwrap_or(Codec::None)
    }

    /// Names the file as the user did, whatever address a task reached it by.
    fn name_in(&self, error: Error) -> Error {
        Error {
            path: Some(self.path()),
            ..error
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Split {
    file: File,
    /// It may hold secrets.
    address: OsString,
    version: String,
    index: u64,
    stored: Range<u64>,
    /// Set by a first pass.
    entrance: Option<Checkpoint>,
}

/// The address by which a process with another working directory finds a file.
fn absolute_address(input: &Input) -> Result<OsString> {
    let address = Path::new(input.entry.address());
    if input.entry.is_remote()
        || address
            .as_os_str()
            .as_encoded_bytes()
            .starts_with(b"file:/")
    {
        return Ok(address.into());
    }
    Ok(std::path::absolute(address)?.into())
}
