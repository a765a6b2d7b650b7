//! Finds out what an earlier run finished, and clears away what it did not.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use recspan_source::{Folder, is_remote, message};

use super::lines::{InputLine, Line};
use super::manifest::{self, Manifest, Section};
use super::{Ledger, Place, receipt, rejects};
use crate::content::Input;
use crate::error::{Error, Result};
use crate::run::target::{SUCCESS, Target};

const START_OVER: &str = "to start over, delete both folders";

impl Ledger<'_> {
    /// Refuses folders that another run wrote, and otherwise leaves only finished files in them.
    /// Unless the inputs are `independent` of each other, none counts as finished.
    pub fn take_up(
        &mut self,
        out: &Target,
        files: &[Result<Input>],
        independent: bool,
    ) -> Result<()> {
        let (mut clean, mut aside) = (Found::in_folder(out)?, Found::in_folder(self.quarantine)?);
        let inputs: HashMap<_, _> = (files.iter().flatten())
            .map(|input| (input.entry.relative(), input))
            .collect();
        // A receipt is the later word, so the manifest comes last.
        let mut lists: Vec<_> = (aside.unexplained.keys())
            .filter(|name| {
                name.starts_with(receipt::FOLDER) || *name == Path::new(manifest::FILE_NAME)
            })
            .cloned()
            .collect();
        lists.sort_unstable_by(|left, right| right.cmp(left));
        if !lists.is_empty() {
            clean.discard(Path::new(SUCCESS));
            aside.discard(Path::new(rejects::FILE_NAME));
        }
        let mut unfinished = HashSet::new();
        for list in lists {
            aside.unexplained.remove(&list);
            let file = self.quarantine.folder.entry(&list)?;
            let (mut earlier, is_receipt) =
                (Manifest::open(&file)?, list.starts_with(receipt::FOLDER));
            if earlier.header != self.header {
                let message = message!(resume; "the earlier run had other options, or another release of recspan; give {resume} the same ones, or, {START_OVER}"
                );
                return Err(Error::invalid(message).in_file(self.quarantine.folder.path()));
            }
            while let Some(section) = earlier.next_section()? {
                let (name, records) = (section.input.name.path()?, section.input.records.path()?);
                if self.has(&name) || unfinished.contains(&name) {
                    continue;
                }
                let is_whole = match &section.last {
                    Line::Done(ending) => {
                        clean.unexplained.get(&name) == Some(&ending.stored_bytes)
                            && *aside.unexplained.get(&records).unwrap_or(&0)
                                == ending.quarantined_bytes
                    }
                    last => matches!(last, Line::Unchanged(_)),
                };
                if is_whole && still_holds(&section, inputs.get(&*name).copied())? && independent {
                    clean.keep(&name)?;
                    aside.keep(&records)?;
                    let place = if is_receipt {
                        Place::Receipt
                    } else {
                        Place::Manifest
                    };
                    self.finished().insert(name, place(section.bytes));
                    continue;
                }
                aside.discard(&records);
                if matches!(section.last, Line::Done(_)) {
                    clean.discard(&name);
                }
                unfinished.insert(name);
            }
            self.earlier_manifest = (!is_receipt).then_some(file);
        }
        clean.refuse_strangers()?;
        aside.refuse_strangers()?;
        clean.clear()?;
        aside.clear()
    }
}

/// Refuses an input that is no longer the same. If only its mode has changed, its copy is too open
/// or too shut.
fn still_holds(Section { input: then, .. }: &Section, input: Option<&Input>) -> Result<bool> {
    let how = match input.map(InputLine::of) {
        None => "has gone or been left out",
        Some(_) if then.version.is_none() => "is a pipe, and may have changed",
        // Clients differ in what they call a cluster, but a URL means one place to all.
        Some(now)
            if now.place_crc32 != then.place_crc32
                && !(now.path == then.path && is_remote(now.path.as_ref())) =>
        {
            "has been replaced by one in another place"
        }
        Some(now) if now.version != then.version => "has changed",
        Some(now) => return Ok(now.mode == then.mode),
    };
    let message = message!(resume; "this input {how} since the earlier run finished it, so {resume} would mix two states; {START_OVER}"
    );
    Err(Error::invalid(message).in_file(Path::new(&then.path).as_os_str()))
}

/// The files in one of the two folders.
struct Found<'a> {
    target: &'a Target,
    /// With their sizes.
    unexplained: HashMap<PathBuf, u64>,
    unwanted: Vec<PathBuf>,
}

impl<'a> Found<'a> {
    fn in_folder(target: &'a Target) -> Result<Self> {
        let (mut unexplained, mut unwanted) = (HashMap::new(), Vec::new());
        for file in target.files()? {
            let file = file?;
            let name = file.relative().to_owned();
            match Folder::is_unfinished(&file) {
                true => unwanted.push(name),
                false => _ = unexplained.insert(name, file.size().unwrap_or(0)),
            }
        }
        Ok(Self {
            target,
            unexplained,
            unwanted,
        })
    }

    fn keep(&mut self, name: &Path) -> Result<()> {
        let kept = self.unexplained.remove(name);
        kept.map_or(Ok(()), |_| self.target.adopt(name))
    }

    fn discard(&mut self, name: &Path) {
        let found = self.unexplained.remove_entry(name);
        self.unwanted.extend(found.map(|(name, _)| name));
    }

    fn refuse_strangers(&self) -> Result<()> {
        let Some(name) = self.unexplained.keys().min() else {
            return Ok(());
        };
        let message = message!(resume, out, quarantine; "the quarantine knows nothing of this file, and {resume} overwrites nothing; check {out} and {quarantine}, or move the file away");
        Err(Error::invalid(message)
            .in_file(Path::new(self.target.folder.path()).join(name).as_os_str()))
    }

    fn clear(mut self) -> Result<()> {
        // The marker goes first, so that it never stands beside a part of the files.
        self.unwanted.sort_by_key(|name| name != Path::new(SUCCESS));
        (self.unwanted.iter()).try_for_each(|name| Ok(self.target.folder.remove(name)?))
    }
}
