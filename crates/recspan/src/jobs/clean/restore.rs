//! Undoes a cleaning.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::Write;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::Path;

use crc32fast::Hasher;
use recspan_codec::{Codec, Container, Encoder};
use recspan_source::{Access, Entry, Folder, Storage, Upload};

use super::folders;
use super::lines::{Ending, Line, malformed};
use super::manifest::{Manifest, Section};
use crate::content::Input;
use crate::content::{Backlog, Content};
use crate::error::{Error, ErrorKind, Result};
use crate::progress::Meter;
use crate::rows::Emit;
use crate::run::job::Job;
use crate::run::target::{FolderAccess, Target};
use crate::{FilePath, Inputs, Note, Progress, RestoredFile, Row};

/// What [`restore`] reads, and where it writes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RestoreOptions {
    /// The folder that [`clean`](crate::clean) wrote. If it wrote to standard output, this is
    /// the file in which that was saved, or `-` for standard input.
    pub cleaned: OsString,
    /// Its quarantine, if that is not beside it.
    pub quarantine: Option<OsString>,
    /// A new or empty folder.
    pub out: OsString,
    /// Holds the settings of remote stores.
    pub storage: Storage,
    /// By default one for each core.
    pub threads: Option<NonZeroUsize>,
    /// Counts the bytes that have been read, and cancels the job.
    pub progress: Progress,
    /// Whether local files are on the disk when the job ends. It is on by default.
    pub sync: bool,
}

impl RestoreOptions {
    /// Restores what `clean` wrote to `cleaned`, in `out`.
    pub fn new(cleaned: impl Into<OsString>, out: impl Into<OsString>) -> Self {
        let storage = Storage::new(Default::default());
        Self {
            cleaned: cleaned.into(),
            quarantine: None,
            out: out.into(),
            storage,
            threads: None,
            progress: Progress::default(),
            sync: true,
        }
    }
}

/// Writes each input's content as it was, and gives a [`Row::Restored`] for it. A file appears only
/// once its checksum has been found right.
pub fn restore(options: &RestoreOptions, sink: impl FnMut(Row) -> ControlFlow<()>) -> Result<()> {
    let inputs = Inputs {
        threads: options.threads,
        progress: options.progress.clone(),
        ..Inputs::new([&options.cleaned])
    };
    Job::run(&inputs, sink, |job, emit| {
        let (cleaned, quarantine) = folders::locate(
            &options.storage,
            &options.cleaned,
            options.quarantine.as_deref(),
        )?;
        let read = [cleaned.path(), quarantine.path()];
        let mut out = Target::new(
            options.storage.folder(&options.out)?,
            "--out",
            read,
            options.sync,
        )?;
        out.require_empty()?;
        let manifest = Manifest::open(&quarantine)?;
        let cleaned = if manifest.header.stream {
            out.access
                .limit(Path::new(""), quarantine.access(Path::new(""))?);
            Cleaned::Stream(Box::new(options.storage.entry(&options.cleaned)?))
        } else {
            out.access = folder_access(&cleaned, &manifest);
            Cleaned::Folder(cleaned)
        };
        out.claim(false)?;
        let restorer = Restorer {
            cleaned,
            quarantine,
            out,
            meter: &job.meter,
            codec_threads: job.decoders_among(manifest.sections.len()),
        };
        let work = |section, emit: &mut Emit| restorer.input(section, emit);
        job.each_file(manifest.sections.iter().map(Ok), work, emit)?;
        for (path, cause) in &manifest.unlisted {
            let message = format!(
                "`clean` could not list this, so whatever it holds is missing here; the cause was: {cause}"
            );
            emit(
                Error::invalid(message)
                    .in_file(Path::new(path).as_os_str())
                    .into(),
            )?;
        }
        restorer.out.sync()
    })
}

/// Like the clean folders. One that cannot be looked at fails later, with its files.
fn folder_access(cleaned: &Folder, manifest: &Manifest) -> FolderAccess {
    let names: Vec<_> = manifest
        .sections
        .iter()
        .flat_map(|section| section.input.name.path())
        .collect();
    let folders: BTreeSet<_> = names
        .iter()
        .flat_map(|name| name.ancestors().skip(1))
        .collect();
    let mut access = FolderAccess::default();
    for folder in folders {
        access.limit(folder, cleaned.access(folder).unwrap_or_default());
    }
    access
}

/// Where the clean content is.
enum Cleaned {
    Folder(Folder),
    Stream(Box<Entry>),
}

struct Restorer<'a> {
    cleaned: Cleaned,
    quarantine: Folder,
    out: Target,
    meter: &'a Meter,
    /// The threads that may decode or encode one file.
    codec_threads: usize,
}

impl Restorer<'_> {
    fn input(&self, section: &Section, emit: &mut Emit) -> Result<()> {
        let (name, path) = (section.input.name.path()?, &section.input.path);
        let place = match &self.cleaned {
            Cleaned::Folder(folder) => {
                FilePath::from(Path::new(folder.path()).join(&name).as_os_str())
            }
            Cleaned::Stream(file) => file.path().into(),
        };
        let outcome = match &section.last {
            Line::Done(ending) => self.restore(section, &name, ending, emit),
            Line::Unchanged(_) => {
                let message =
                    format!("not written, because nothing in it changed; {path} is the original");
                emit(Note::row("unchanged", &place, 0, message))
            }
            _ => Err(Error::invalid(format!(
                "`clean` failed on this input, so {path} is the only copy"
            ))),
        };
        outcome.map_err(|error| error.in_file(place))
    }

    fn open(&self, input: Input) -> Result<Half> {
        let mut backlog = Backlog::new(
            Content::whole(&input, self.codec_threads, self.meter)?,
            &input,
        );
        // The first read shows the container.
        backlog.at(0, 1)?;
        Ok(Half {
            backlog,
            access: input.entry.access(),
            path: input.path,
            position: 0,
        })
    }

    fn restore(
        &self,
        section: &Section,
        name: &Path,
        ending: &Ending,
        emit: &mut Emit,
    ) -> Result<()> {
        let codec = section.input.codec.parse().map_err(|_| malformed())?;
        let mut clean = self.open(match &self.cleaned {
            Cleaned::Folder(folder) => Input::new(folder.entry(name)?, Some(codec)),
            Cleaned::Stream(file) => Input::new(Entry::clone(file), None),
        })?;
        let container = match ending.standard_frames {
            true => Container::Standard,
            false => clean.backlog.content.container(),
        };
        let access = section
            .input
            .mode
            .map_or(clean.access, |mode| clean.access.within(mode));
        let mut original = Original {
            encoder: Encoder::with_threads(
                codec,
                container,
                self.out.create(name, access)?,
                self.codec_threads,
            )?,
            checksum: Hasher::new(),
            bytes: 0,
        };
        let restored_bytes = self.join(section, ending, &mut clean, &mut original)?;
        clean.finish(original.checksum.finalize() == ending.content_crc32)?;
        original.encoder.finish()?.commit()?;

        let path = Path::new(self.out.folder.path())
            .join(name)
            .as_os_str()
            .into();
        let content_bytes = ending.content_bytes;
        if let Some(damage) = &ending.damage {
            emit(Note::row(
                "salvaged",
                &path,
                content_bytes,
                damage.describe(content_bytes),
            ))?;
        }
        emit(Row::Restored(RestoredFile {
            path,
            content_bytes,
            restored_bytes,
            salvaged: ending.damage.is_some(),
        }))
    }

    /// Undoes the section's edits, and returns how many bytes came from the quarantine.
    fn join(
        &self,
        section: &Section,
        ending: &Ending,
        clean: &mut Half,
        original: &mut Original,
    ) -> Result<u64> {
        let (mut records, mut checksum) = (None, Hasher::new());
        let mut lines = section.lines()?;
        while !lines.is_at_end() {
            match lines.read()? {
                Line::Removed { offset, length, .. } => {
                    original.fill_until(offset, clean)?;
                    let records = match &mut records {
                        Some(records) => records,
                        none => {
                            let file = self.quarantine.entry(&section.input.records.path()?)?;
                            none.insert(self.open(Input::new(file, Some(Codec::None)))?)
                        }
                    };
                    records.take(length, |bytes| {
                        checksum.update(bytes);
                        original.write(bytes)
                    })?;
                }
                Line::Inserted { offsets, hex, .. } => {
                    for offset in offsets {
                        original.fill_until(offset, clean)?;
                        clean.take(hex.len() as u64 / 2, |_| Ok(()))?;
                    }
                }
                _ => {}
            }
        }
        original.fill_until(ending.content_bytes, clean)?;
        let Some(mut records) = records else {
            return Ok(0);
        };
        records.finish(checksum.finalize() == ending.quarantined_crc32)?;
        Ok(records.position)
    }
}

/// The clean file, or the file of quarantined records.
struct Half {
    backlog: Backlog,
    access: Access,
    path: FilePath,
    position: u64,
}

impl Half {
    fn take(&mut self, length: u64, take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let end = self.position.checked_add(length).ok_or_else(malformed)?;
        self.position = self.backlog.drain(self.position..end, take)?;
        if self.position < end {
            Err(self.damaged("is shorter than"))
        } else {
            Ok(())
        }
    }

    fn finish(&mut self, checksum_is_right: bool) -> Result<()> {
        if !self.backlog.at(self.position, 1)?.is_empty() {
            return Err(self.damaged("is longer than"));
        }
        if checksum_is_right {
            Ok(())
        } else {
            Err(self.damaged("has another checksum than"))
        }
    }

    fn damaged(&self, how: &str) -> Error {
        let message = format!(
            "the content {how} the manifest says, so it changed after `clean`; put back an unchanged copy"
        );
        Error::new(ErrorKind::Damaged, message).in_file(&self.path)
    }
}

struct Original {
    encoder: Encoder<Upload>,
    checksum: Hasher,
    bytes: u64,
}

impl Original {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.checksum.update(bytes);
        self.bytes += bytes.len() as u64;
        Ok(self.encoder.write_all(bytes)?)
    }

    fn fill_until(&mut self, offset: u64, clean: &mut Half) -> Result<()> {
        clean.take(
            offset.checked_sub(self.bytes).ok_or_else(malformed)?,
            |bytes| self.write(bytes),
        )
    }
}
