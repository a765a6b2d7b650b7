//! Takes offending records out of files, and loses nothing.
//!
//! Each input is read once, into a [`Backlog`]. The judge decides on edits, and the copier follows,
//! makes them and releases what it has written.

mod copier;
mod edit;
mod file;
mod folders;
mod judge;
mod lines;
mod manifest;
mod output;
mod restore;
mod resume;
mod write_behind;

use std::ffi::OsString;
use std::ops::ControlFlow;

use recspan_core::Framing;
use recspan_source::{ErrorKind as StorageErrorKind, SkipCounter};

use crate::content::Input;
use crate::error::{Error, ErrorKind, Result};
use crate::jobs::budget::Rejects;
use crate::rows::Emit;
use crate::run::job::Job;
use crate::run::target::warn_of_hidden;
use crate::{CleanOutcome, Inputs, MaxRejects, Row};
use file::{Cleaner, Item};
use folders::Places;
use lines::{Header, Line, VERSION};
use manifest::ManifestWriter;
pub use restore::{RestoreOptions, restore};

/// What [`clean`] takes out, and where it writes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CleanOptions {
    /// A new or empty folder for the clean files. With `-`, the content of the one input goes to
    /// standard output, uncompressed.
    pub out: OsString,
    /// A new or empty folder for the other records. By default it is `out` with `.quarantine` added.
    pub quarantine: Option<OsString>,
    /// Makes a record of each JSON value in a line that is such values run together.
    pub separate_json: bool,
    /// Writes only the files that have offenders.
    pub only_changed: bool,
    /// Cleans a file that seems to be something else, which is otherwise an error.
    pub force: bool,
    /// Keeps the whole records before the damage in a truncated or corrupt compressed file.
    pub salvage: bool,
    /// Beyond this budget, there is no `_SUCCESS`.
    pub max_rejects: Option<MaxRejects>,
    /// Goes on in the folders of a failed or killed run that had the same options.
    pub resume: bool,
    /// Whether local files are on the disk before `_SUCCESS` appears. It is on by default.
    pub sync: bool,
}

impl CleanOptions {
    /// Writes the sound records to `out`.
    pub fn new(out: impl Into<OsString>) -> Self {
        Self {
            out: out.into(),
            quarantine: None,
            separate_json: false,
            only_changed: false,
            force: false,
            salvage: false,
            max_rejects: None,
            resume: false,
            sync: true,
        }
    }

    /// Whether the clean content goes to standard output.
    pub fn is_filter(&self) -> bool {
        self.out == "-"
    }
}

/// Gives a [`Row::Cleaned`] for each file, a [`Row::Budget`] if there is a budget, and a
/// [`Row::Outcome`]. `_SUCCESS` is written last, and only if every file succeeded, the budget was
/// kept and `sink` did not stop the job.
pub fn clean(
    inputs: &Inputs,
    options: &CleanOptions,
    sink: impl FnMut(Row) -> ControlFlow<()>,
) -> Result<()> {
    Job::run(inputs, sink, |job, emit| {
        let policy = judge::policy(inputs, options)?;
        let framing = &policy.book.framing;
        if options.separate_json {
            check_json_framing(framing)?;
        }
        let mut places = Places::choose(inputs, options)?;
        let hidden = SkipCounter::default();
        let mut files: Vec<_> = job.files_counting(&hidden).collect();
        job.meter.check()?;
        warn_of_hidden(&hidden.get(), "clean copy", emit)?;
        places.prepare(&mut files, options.resume)?;
        let header = Header {
            version: VERSION,
            options_crc32: Some(resume::options_crc32(inputs, options, framing)),
            stream: options.is_filter(),
        };
        let cleaner = Cleaner {
            options,
            policy: &policy,
            places: &places,
            header: &header,
            meter: &job.meter,
            codec_threads: job.decoders_among(files.len()),
        };
        let (mut outcome, rejects) = clean_files(job, &cleaner, &files, emit)?;

        let budget = options.max_rejects.map(|most| rejects.against(most));
        outcome.hidden_names = hidden.get().markers + hidden.get().others;
        outcome.success = outcome.failed_files == 0 && budget.is_none_or(|budget| budget.within);
        budget.map_or(Ok(()), |budget| emit(Row::Budget(budget)))?;
        job.meter.check()?;
        match &places.out {
            Some(out) if outcome.success => out.succeed()?,
            Some(out) => out.sync()?,
            None => {}
        }
        emit(Row::Outcome(outcome))
    })
}

/// Writes all but `_SUCCESS`.
fn clean_files(
    job: &Job,
    cleaner: &Cleaner,
    files: &[Result<Input>],
    emit: &mut Emit,
) -> Result<(CleanOutcome, Rejects)> {
    let Places { out, quarantine } = cleaner.places;
    let finished = match out {
        Some(out) if cleaner.options.resume => {
            resume::take_up(out, quarantine, cleaner.header, files)?
        }
        _ => resume::Finished::new(),
    };
    let work = |(index, file): (usize, &Result<Input>), emit: &mut Emit<Item>| match file {
        Ok(input) => match finished.get(input.entry.relative()) {
            Some(section) => cleaner.repeat(input, section, emit),
            None => cleaner.clean(index, input, emit),
        },
        Err(error) => {
            let path = error
                .path
                .as_ref()
                .map(ToString::to_string)
                .unwrap_or_default();
            let message = error.message.clone();
            emit(Item::Line(Line::Unlisted { path, message }.text()))?;
            Err(error.clone())
        }
    };
    let mut manifest = ManifestWriter::create(quarantine, cleaner.header)?;
    let (mut outcome, mut rejects) = (CleanOutcome::default(), Rejects::default());
    job.each_file(
        files.iter().enumerate().map(Ok),
        work,
        &mut |item| match item {
            Item::Line(text) => manifest.write(&text),
            Item::Row(row) => {
                rejects.add(&row);
                match &row {
                    Row::Cleaned(file) if file.out.is_none() => outcome.unchanged_files += 1,
                    Row::Cleaned(file) if file.resumed => outcome.resumed_files += 1,
                    Row::Cleaned(_) => outcome.written_files += 1,
                    Row::Error(_) => outcome.failed_files += 1,
                    _ => {}
                }
                emit(row)
            }
        },
    )?;
    // A manifest of nothing but failures would only be in the way of the corrected command.
    if outcome.failed_files < files.len() as u64 {
        manifest.commit()?;
        quarantine.sync()?;
        resume::remove_receipts(job, quarantine)?;
    }
    Ok((outcome, rejects))
}

fn check_json_framing(framing: &Framing) -> Result<()> {
    if framing.dialect().is_some() || !framing.has_terminators() {
        return Err(Error::invalid(
            "--separate-json is for JSON lines, not for CSV or fixed-length records",
        ));
    }
    if framing
        .delimiter()
        .is_some_and(|bytes| bytes.contains(&b'}') || bytes.contains(&b']'))
    {
        return Err(Error::invalid(
            "--separate-json needs a delimiter without } and ], which would fuse with a value's end",
        ));
    }
    Ok(())
}

fn changed_meanwhile() -> Error {
    let message = "the file changed while it was read; run again once nothing writes to it";
    Error::new(ErrorKind::Storage(StorageErrorKind::Changed), message)
}
