//! Finds out what an earlier run finished, and clears away what it did not.
//!
//! The manifest appears only at the end of a run. Until then each input has a *receipt*: a manifest
//! of that input alone, which appears just before its files do.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};

use recspan_core::Framing;
use recspan_source::{Entry, Folder};

use super::CleanOptions;
use super::folders::records_name;
use super::lines::{Header, Line};
use super::manifest::{self, Manifest, Section};
use crate::Inputs;
use crate::content::Input;
use crate::error::{Error, Result};
use crate::rows::Emit;
use crate::run::job::Job;
use crate::run::target::{SUCCESS, Target};

/// The folder of the receipts, in the quarantine.
const RECEIPTS: &str = "receipts";
const START_OVER: &str = "to start over, delete both folders";

/// The sections of the inputs that need no more work, by the names of their clean files.
pub(super) type Finished = HashMap<PathBuf, Section>;

/// A checksum of all that decides what is written for an input.
pub(super) fn options_crc32(inputs: &Inputs, options: &CleanOptions, framing: &Framing) -> u32 {
    let CleanOptions {
        separate_json,
        only_changed,
        force,
        salvage,
        out: _,
        quarantine: _,
        max_rejects: _,
        resume: _,
        sync: _,
    } = options;
    let flags = [separate_json, only_changed, force, salvage];
    let all = (
        env!("CARGO_PKG_VERSION"),
        framing,
        &inputs.load,
        inputs.codec,
        flags,
    );
    crc32fast::hash(format!("{all:?}").as_bytes())
}

/// Where in the quarantine the receipt for the clean file `name` goes.
pub(super) fn receipt_name(name: &Path) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    hasher.write(name.as_os_str().as_encoded_bytes());
    format!("{RECEIPTS}/{:016x}.recspan", hasher.finish()).into()
}

/// Removes the receipts, once the manifest has made them needless.
pub(super) fn remove_receipts(job: &Job, quarantine: &Target) -> Result<()> {
    let folder = Path::new(RECEIPTS);
    let remove = |file: Entry, _: &mut Emit<Error>| {
        Ok(quarantine.folder.remove(&folder.join(file.relative()))?)
    };
    job.each_file(
        quarantine.folder.files_in(folder)?.map(|file| Ok(file?)),
        remove,
        &mut Err,
    )?;
    quarantine.remove_folder(folder);
    Ok(())
}

/// Refuses folders that another run wrote, and otherwise leaves only finished files in them.
pub(super) fn take_up(
    out: &Target,
    quarantine: &Target,
    header: &Header,
    files: &[Result<Input>],
) -> Result<Finished> {
    let (mut clean, mut aside) = (Found::in_folder(out)?, Found::in_folder(quarantine)?);
    let sections = earlier_sections(&mut aside, header)?;
    if !sections.is_empty() {
        clean.discard(Path::new(SUCCESS));
    }
    let listed = files
        .iter()
        .enumerate()
        .filter_map(|(index, file)| Some((index, file.as_ref().ok()?)));
    let inputs: HashMap<_, _> = listed
        .map(|(index, input)| (input.entry.relative(), (index, input)))
        .collect();
    let mut finished = Finished::new();
    for (name, section) in sections {
        let records = section.input.records.path()?;
        let is_whole = match &section.last {
            Line::Done(ending) => {
                clean.size(&name) == Some(ending.stored_bytes)
                    && aside.size(&records).unwrap_or(0) == ending.quarantined_bytes
            }
            last => matches!(last, Line::Unchanged(_)),
        };
        if !is_whole {
            aside.discard(&records);
            if matches!(section.last, Line::Done(_)) {
                clean.discard(&name);
            }
            continue;
        }
        let refuse = |how| {
            let message = format!(
                "this input {how} since the earlier run finished it, so --resume would mix two states; {START_OVER}"
            );
            Err(Error::invalid(message).in_file(Path::new(&section.input.path).as_os_str()))
        };
        match inputs.get(&*name) {
            None => return refuse("has gone or been left out"),
            Some(_) if section.input.version.is_none() => {
                return refuse("is a pipe, and may have changed");
            }
            Some((_, input)) if input.entry.version() != section.input.version => {
                return refuse("has changed");
            }
            Some(&(index, _)) if records_name(&name, index) != records => {
                return refuse("has moved in the list");
            }
            Some(_) => {}
        }
        clean.keep(&name)?;
        aside.keep(&records)?;
        finished.insert(name, section);
    }
    clean.refuse_strangers()?;
    aside.refuse_strangers()?;
    clean.clear()?;
    aside.clear()?;
    Ok(finished)
}

/// What the manifest and the receipts say of each input. A receipt is the later word.
fn earlier_sections(aside: &mut Found, header: &Header) -> Result<HashMap<PathBuf, Section>> {
    let receipts = aside
        .unexplained
        .keys()
        .filter(|name| name.starts_with(RECEIPTS));
    let names: Vec<PathBuf> = [manifest::FILE_NAME.into()]
        .into_iter()
        .chain(receipts.cloned())
        .collect();
    let mut sections = HashMap::new();
    for file in names
        .iter()
        .filter_map(|name| aside.unexplained.remove(name))
    {
        let earlier = Manifest::read(file)?;
        if earlier.header != *header {
            let message = format!(
                "the earlier run had other options, or another release of recspan; give --resume the same ones, or, {START_OVER}"
            );
            return Err(Error::invalid(message).in_file(aside.target.folder.path()));
        }
        for section in earlier.sections {
            sections.insert(section.input.name.path()?, section);
        }
    }
    Ok(sections)
}

/// The files in one of the two folders.
struct Found<'a> {
    target: &'a Target,
    unexplained: HashMap<PathBuf, Entry>,
    unwanted: HashSet<PathBuf>,
}

impl<'a> Found<'a> {
    fn in_folder(target: &'a Target) -> Result<Self> {
        let files = target.files()?.collect::<Result<Vec<_>>>()?;
        let (partial, whole): (Vec<_>, _) = files.into_iter().partition(Folder::is_unfinished);
        Ok(Self {
            target,
            unexplained: whole
                .into_iter()
                .map(|file| (file.relative().to_owned(), file))
                .collect(),
            unwanted: partial
                .iter()
                .map(|file| file.relative().to_owned())
                .collect(),
        })
    }

    fn size(&self, name: &Path) -> Option<u64> {
        self.unexplained.get(name)?.size()
    }

    fn keep(&mut self, name: &Path) -> Result<()> {
        if self.unexplained.remove(name).is_some() {
            self.target.adopt(name)?;
        }
        Ok(())
    }

    fn discard(&mut self, name: &Path) {
        self.unwanted
            .extend(self.unexplained.remove_entry(name).map(|(name, _)| name));
    }

    fn refuse_strangers(&self) -> Result<()> {
        let Some(name) = self.unexplained.keys().min() else {
            return Ok(());
        };
        let message = "the quarantine knows nothing of this file, and --resume overwrites nothing; check --out and --quarantine, or move the file away";
        Err(Error::invalid(message).in_file(self.unexplained[name].path()))
    }

    fn clear(&self) -> Result<()> {
        // The marker goes first, so that it never stands beside a part of the files.
        let marker = self.unwanted.get(Path::new(SUCCESS));
        let others = self.unwanted.iter().filter(|&name| Some(name) != marker);
        for name in marker.into_iter().chain(others) {
            self.target.folder.remove(name)?;
        }
        Ok(())
    }
}
