//! Cleans one input, and reports on it.

use std::cell::RefCell;
use std::path::Path;

use recspan_codec::{Codec, Container, Encoder};

use super::copier::Copier;
use super::edit::{Edit, Rules, Verdicts};
use super::folders::{Places, records_name};
use super::lines::{Damage, Ending, Header, InputLine, Line, Name};
use super::manifest::{ManifestWriter, Section};
use super::output::Output;
use super::resume::receipt_name;
use super::{CleanOptions, judge};
use crate::content::Input;
use crate::content::{Backlog, Content};
use crate::error::{Error, Result};
use crate::load::FileLoad;
use crate::progress::Meter;
use crate::rows::Emit;
use crate::text::counted;
use crate::{CleanedFile, Note, Row};

/// What the work on one file gives the job.
pub(super) enum Item {
    /// The text of a line of the manifest.
    Line(Vec<u8>),
    Row(Row),
}

impl From<Error> for Item {
    fn from(error: Error) -> Self {
        Self::Row(error.into())
    }
}

/// What the work on all files shares.
pub(super) struct Cleaner<'a> {
    pub options: &'a CleanOptions,
    pub policy: &'a FileLoad,
    pub places: &'a Places,
    pub header: &'a Header,
    pub meter: &'a Meter,
    /// The threads that may decode or encode one file.
    pub codec_threads: usize,
}

impl Cleaner<'_> {
    /// Gives the lines of the manifest and the rows of the input with this index.
    pub fn clean(&self, index: usize, input: &Input, emit: &mut Emit<Item>) -> Result<()> {
        let name = input.entry.relative();
        let records = records_name(name, index);
        let first = Line::Input(InputLine {
            path: input.path.to_string(),
            name: Name::of(name),
            records: Name::of(&records),
            codec: input.codec.name().to_owned(),
            version: input.entry.version(),
            mode: Some(input.entry.access().mode()),
        });
        emit(Item::Line(first.text()))?;
        match self.write(input, &first, &records, emit) {
            Ok(last) => {
                emit(Item::Line(last.text()))?;
                self.report(input, &records, &last, false, emit)
            }
            Err(error) => {
                emit(Item::Line(Line::Failed.text()))?;
                Err(error.in_file(&input.path))
            }
        }
    }

    /// Like [`Self::clean`], for an input that an earlier run finished.
    pub fn repeat(&self, input: &Input, section: &Section, emit: &mut Emit<Item>) -> Result<()> {
        let mut lines = section.lines()?;
        while !lines.is_at_end() {
            emit(Item::Line(lines.read()?.text()))?;
        }
        self.meter.add(input.entry.size().unwrap_or(0));
        self.report(
            input,
            &section.input.records.path()?,
            &section.last,
            true,
            emit,
        )
    }

    /// Writes the input's files, and returns the line that ends it in the manifest.
    fn write(
        &self,
        input: &Input,
        first: &Line,
        records: &Path,
        emit: &mut Emit<Item>,
    ) -> Result<Line> {
        let Places { quarantine, out } = self.places;
        // A stream cannot be resumed, so it needs no receipt.
        let mut receipt = out.as_ref().map(|_| {
            let name = receipt_name(input.entry.relative());
            ManifestWriter::deferred(quarantine, name, self.header, first)
        });
        let emit = RefCell::new(emit);
        let mut note = |line: Line| {
            let text = line.text();
            receipt
                .iter_mut()
                .try_for_each(|receipt| receipt.write(&text))?;
            emit.borrow_mut()(Item::Line(text))
        };
        let mut backlog = Backlog::new(
            Content::whole(input, self.codec_threads, self.meter)?,
            input,
        );
        if self.options.salvage {
            backlog.end_at_damage();
        }
        let mut warn = |row| emit.borrow_mut()(Item::Row(row));
        let (verdicts, copier) =
            self.judge_and_copy(input, records, &mut backlog, &mut note, &mut warn)?;

        let damage = backlog.damage().map(|error| Damage {
            stored_offset: error.offset.unwrap_or(0),
            checked_bytes: backlog.content.checked_bytes(),
            cause: error.kind.name().to_owned(),
        });
        let mut ending = Ending {
            content_bytes: backlog.end(),
            kept_bytes: backlog.end(),
            verdicts,
            damage,
            standard_frames: backlog.content.container() == Container::Standard,
            ..Ending::default()
        };
        let files = copier
            .map(|copier| copier.finish(&mut ending, &mut note))
            .transpose()?;
        let last = match files {
            Some(_) => Line::Done(ending),
            None => Line::Unchanged(ending),
        };
        // An interrupt may have ended the program that feeds a pipe, and so the content.
        self.meter.check()?;
        // Each file appears only after what is needed to make sense of it: the receipt, by which
        // `resume` knows it, and then the records that were taken out.
        if let Some(mut receipt) = receipt {
            receipt.write(&last.text())?;
            receipt.commit()?;
        }
        if let Some((records, clean)) = files {
            records.map_or(Ok(()), |records| records.commit())?;
            clean.commit()?;
        }
        Ok(last)
    }

    /// There is no copier if the file is not to be written.
    fn judge_and_copy(
        &self,
        input: &Input,
        records: &Path,
        backlog: &mut Backlog,
        note: &mut Emit<Line>,
        warn: &mut Emit,
    ) -> Result<(Verdicts, Option<Copier<'_>>)> {
        // A pipe's clean file is its only copy.
        let may_skip = self.options.only_changed && input.entry.size().is_some();
        let (mut copier, mut skipped) = (None, 0);
        let mut copy = |edits: &[Edit], decided, backlog: &mut Backlog| {
            let copier = match &mut copier {
                Some(copier) => copier,
                None if may_skip && edits.is_empty() && backlog.damage().is_none() => {
                    skipped = decided;
                    backlog.release(decided);
                    return Ok(());
                }
                none => {
                    let copier =
                        none.insert(self.copier(input, records, backlog.content.container())?);
                    if skipped > 0 {
                        let again =
                            Content::whole(input, self.codec_threads, &self.meter.uncounted())?;
                        copier.apply(&[], skipped, &mut Backlog::new(again, input), note)?;
                    }
                    copier
                }
            };
            copier.apply(edits, decided, backlog, note)
        };
        let rules = Rules {
            input,
            policy: self.policy,
            options: self.options,
        };
        let verdicts = judge::judge(rules, backlog, &mut copy, warn)?;
        Ok((verdicts, copier))
    }

    fn copier(&self, input: &Input, records: &Path, container: Container) -> Result<Copier<'_>> {
        let access = input.entry.access();
        let has_spare_core = self.codec_threads > 1 && input.codec == Codec::None;
        let (codec, output) = match &self.places.out {
            Some(out) => (
                input.codec,
                Output::file(out.create(input.entry.relative(), access)?, has_spare_core),
            ),
            None => (Codec::None, Output::standard(input, self.options.sync)?),
        };
        let clean = Encoder::with_threads(codec, container, output, self.codec_threads)?;
        let (quarantine, records) = (&self.places.quarantine, records.to_owned());
        let create_records = Box::new(move || quarantine.create(&records, access));
        Ok(Copier::new(
            &self.policy.book.framing,
            clean,
            self.places.out.is_none(),
            create_records,
        ))
    }

    /// Gives the rows of an input whose lines in the manifest end in `last`.
    fn report(
        &self,
        input: &Input,
        records: &Path,
        last: &Line,
        resumed: bool,
        emit: &mut Emit<Item>,
    ) -> Result<()> {
        let (Line::Done(ending) | Line::Unchanged(ending)) = last else {
            return Ok(());
        };
        let mut warn =
            |kind, offset, message| emit(Item::Row(Note::row(kind, &input.path, offset, message)));
        if let Some(damage) = &ending.damage {
            warn(
                "salvaged",
                ending.content_bytes,
                damage.describe(ending.content_bytes),
            )?;
        }
        if let Some(message) = large_share(ending) {
            warn("much_quarantined", 0, message)?;
        }
        let Places { out, quarantine } = self.places;
        let shown = || {
            out.as_ref()
                .map_or("-".to_owned(), |out| out.shown(input.entry.relative()))
        };
        emit(Item::Row(Row::Cleaned(CleanedFile {
            path: input.path.clone(),
            out: matches!(last, Line::Done(_)).then(shown),
            quarantine: (ending.quarantined_bytes > 0).then(|| quarantine.shown(records)),
            kept_records: ending.verdicts.kept,
            kept_bytes: ending.kept_bytes,
            quarantined_records: ending.verdicts.quarantined,
            quarantined_lines: ending.verdicts.quarantined_lines,
            quarantined_bytes: ending.quarantined_bytes,
            rescued_records: ending.verdicts.rescued,
            salvaged: ending.damage.is_some(),
            resumed,
        })))
    }
}

/// A warning if more than a tenth of the records or of the bytes were taken out.
fn large_share(ending: &Ending) -> Option<String> {
    let Verdicts {
        kept,
        quarantined,
        quarantined_lines,
        ..
    } = ending.verdicts;
    let is_large = |part: u64, whole: u64| part > whole / 10;
    let (records, bytes) = (kept + quarantined, ending.quarantined_bytes);
    let lines = match quarantined_lines > quarantined {
        true => format!(" on {}", counted(quarantined_lines, "line")),
        false => String::new(),
    };
    (quarantined > 0 && (is_large(quarantined, records) || is_large(bytes, ending.content_bytes))).then(|| {
        format!(
            "more than a tenth went to the quarantine: {quarantined} of {}{lines}, and {:.0}% of the bytes; look at them before you delete the input",
            counted(records, "record"),
            100.0 * bytes as f64 / ending.content_bytes as f64
        )
    })
}
