//! The folder that keeps what `clean` took out, and all that is needed to put it back.
//!
//! While a run lasts, each finished input has a receipt there. At its end the receipts are joined
//! into the manifest, and the list of rejects is drawn from them.

mod halves;
pub(super) mod lines;
mod manifest;
pub(super) mod receipt;
mod rejects;
pub(super) mod restore;
pub(super) mod resume;

use std::collections::HashMap;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use recspan_source::Entry;

use crate::content::Input;
use crate::error::{Error, Result};
use crate::rows::Emit;
use crate::run::job::Job;
use crate::run::target::Target;
use lines::{Header, InputLine, Line};
use manifest::{Lines, ManifestWriter};
use rejects::RejectList;

/// Where the lines of a finished input are.
#[derive(Clone)]
enum Place {
    Receipt(Range<u64>),
    /// In the manifest of an earlier run.
    Manifest(Range<u64>),
}

/// Knows which inputs are finished.
pub(super) struct Ledger<'a> {
    pub quarantine: &'a Target,
    pub header: Header,
    earlier_manifest: Option<Entry>,
    /// By the names of their clean files.
    finished: Mutex<HashMap<PathBuf, Place>>,
}

/// Some text of one of the two files that end a run.
enum Text {
    Manifest(Vec<u8>),
    Rejects(Vec<u8>),
    Failure(Error),
}

impl From<Error> for Text {
    fn from(error: Error) -> Self {
        Self::Failure(error)
    }
}

impl<'a> Ledger<'a> {
    pub fn new(quarantine: &'a Target, header: Header) -> Self {
        Self {
            quarantine,
            header,
            earlier_manifest: None,
            finished: Mutex::default(),
        }
    }

    /// Notes that all files of an input are there. `lines` is their place in its receipt.
    pub fn add(&self, name: &Path, lines: Range<u64>) {
        self.finished()
            .insert(name.to_owned(), Place::Receipt(lines));
    }

    pub fn has(&self, name: &Path) -> bool {
        self.finished().contains_key(name)
    }

    /// The place of the lines in a finished input's receipt.
    pub fn receipt_of(&self, name: &Path) -> Option<Range<u64>> {
        match self.finished().get(name)? {
            Place::Receipt(lines) => Some(lines.clone()),
            Place::Manifest(_) => None,
        }
    }

    /// The line that ends a finished input.
    pub fn last_line(&self, name: &Path) -> Result<Line> {
        let (mut lines, mut last) = (self.lines(name)?, Line::Failed);
        while let Some(lines) = lines.as_mut().filter(|lines| !lines.is_at_end()) {
            last = lines.read()?;
        }
        Ok(last)
    }

    /// Writes the list of rejects and the manifest of all `files`, and gives the list's path.
    pub fn close(&self, job: &Job, files: &[Result<Input>]) -> Result<Option<String>> {
        // A manifest of nothing but failures would only be in the way of the corrected command.
        if self.finished().is_empty() {
            return Ok(None);
        }
        let quarantine = self.quarantine;
        let mut manifest =
            ManifestWriter::new(quarantine, manifest::FILE_NAME.into(), &self.header);
        let mut list =
            quarantine.create(Path::new(rejects::FILE_NAME), quarantine.access.strictest())?;
        list.write_all(rejects::HEADING)?;
        let work = |file, emit: &mut Emit<Text>| self.tell_of(file, emit);
        job.each_file(files.iter().map(Ok), work, &mut |text| match text {
            Text::Manifest(text) => manifest.write(&text),
            Text::Rejects(text) => Ok(list.write_all(&text)?),
            Text::Failure(error) => Err(error),
        })?;
        list.commit()?;
        manifest.commit()?;
        quarantine.sync()?;

        let folder = Path::new(receipt::FOLDER);
        let remove = |file: Entry, _: &mut Emit<Error>| {
            Ok(quarantine.folder.remove(&folder.join(file.relative()))?)
        };
        let receipts = quarantine.folder.files_in(folder)?;
        job.each_file(receipts.map(|file| Ok(file?)), remove, &mut Err)?;
        quarantine.remove_folder(folder);
        Ok(Some(quarantine.shown(Path::new(rejects::FILE_NAME))))
    }

    fn tell_of(&self, file: &Result<Input>, emit: &mut Emit<Text>) -> Result<()> {
        let input = match file {
            Ok(input) => input,
            Err(error) => {
                let path = error.path.iter().map(ToString::to_string).collect();
                let message = error.message.clone();
                return emit(Text::Manifest(Line::Unlisted { path, message }.text()));
            }
        };
        let Some(mut lines) = self.lines(input.entry.relative())? else {
            let lines = [Line::Input(InputLine::of(input)), Line::Failed];
            return emit(Text::Manifest(lines.iter().flat_map(Line::text).collect()));
        };
        let mut rejects = None;
        while !lines.is_at_end() {
            match (lines.read()?, &mut rejects) {
                (Line::Input(input), _) => {
                    rejects = Some(RejectList::new(&self.quarantine.folder, input))
                }
                (Line::Removed(removal), Some(rejects)) => {
                    rejects.add(&removal, &mut |row| emit(Text::Rejects(row)))?
                }
                _ => {}
            }
            emit(Text::Manifest(std::mem::take(&mut lines.text)))?;
        }
        Ok(())
    }

    fn lines(&self, name: &Path) -> Result<Option<Lines>> {
        let place = self.finished().get(name).cloned();
        let lines = match (place, &self.earlier_manifest) {
            (Some(Place::Manifest(bytes)), Some(manifest)) => Lines::new(manifest, bytes),
            (Some(Place::Receipt(bytes)), _) => Lines::new(
                &self.quarantine.folder.entry(&receipt::name_for(name))?,
                bytes,
            ),
            _ => return Ok(None),
        };
        lines.map(Some)
    }

    fn finished(&self) -> MutexGuard<'_, HashMap<PathBuf, Place>> {
        self.finished.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
