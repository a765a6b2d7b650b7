//! Cleans one input, as the inspection tells of it, and reports on it.

use recspan_codec::{Codec, Container, Encoder};
use recspan_core::FindingKind::{self, FileLimit, StrayQuote, UnclosedQuote, UnsafeCodec};
use recspan_core::judge::{Seam, Verdict};
use recspan_core::{BOM, Terminator};
use recspan_source::message;

use super::CleanOptions;
use super::copier::{Copier, changed_meanwhile};
use super::editor::{Editor, Edits};
use super::output::Output;
use super::quarantine::Ledger;
use super::quarantine::lines::{Damage, Ending, InputLine, Line, records_name};
use super::quarantine::receipt::Receipt;
use crate::content::{Backlog, Content, Input};
use crate::error::{Error, Result};
use crate::jobs::check::noted_faults;
use crate::progress::Meter;
use crate::rows::Emit;
use crate::run::inspect::{Inspected, Kept, Observer};
use crate::run::target::Target;
use crate::text::counted;
use crate::{CleanedFile, Finding, Note, Row};

/// What the work on all files shares.
pub(super) struct Cleaning<'a> {
    pub options: &'a CleanOptions,
    /// `None` stands for standard output.
    pub out: Option<&'a Target>,
    pub ledger: Ledger<'a>,
    pub meter: &'a Meter,
    /// The threads that may decode or encode one file.
    pub codec_threads: usize,
}

/// Cleans one file after another.
pub(super) struct Cleaner<'a> {
    job: &'a Cleaning<'a>,
    /// There is none yet while the file may turn out to need no copy.
    copier: Option<Copier<'a>>,
    edits: Edits,
    /// The end of the last record that it was told of.
    seam: Seam,
}

impl Observer for Cleaner<'_> {
    fn open(&mut self, file: &Inspected, emit: &mut Emit) -> Result<()> {
        *self = Self::new(self.job);
        let (path, doubts) = (&file.path, &file.doubts);
        if !self.is_forced(file)
            && (doubts.is_foreign() || doubts.misreading(path, &file.load).is_some())
        {
            return Err(refusal(file));
        }
        doubts
            .notes(path, &file.load)
            .into_iter()
            .try_for_each(emit)
    }

    fn reject(&mut self, file: &Inspected, verdict: &Verdict, emit: &mut Emit) -> Result<()> {
        if (verdict.has(StrayQuote) || verdict.has(UnclosedQuote))
            && file.doubts.explains_quotes()
            && !self.is_forced(file)
        {
            return Err(refusal(file));
        }
        let options = self.job.options;
        self.edit(file, |mut editor| editor.take(verdict, options, emit))
    }

    fn pass(&mut self, file: &Inspected, seam: Seam) -> Result<()> {
        if self.may_skip(&*file.kept()?) {
            file.kept()?.content.release(seam.offset);
        } else {
            let is_stream = self.job.out.is_none();
            self.edit(file, |editor| {
                editor.copier.keep_until(seam.offset, editor.content)?;
                if is_stream {
                    editor.copier.flush()
                } else {
                    Ok(())
                }
            })?;
        }
        self.seam = seam;
        Ok(())
    }

    fn close(&mut self, file: &Inspected, emit: &mut Emit) -> Result<()> {
        let (seam, end) = (self.seam, file.totals.bytes);
        let has_grown = file.kept()?.input.entry.has_grown();
        if seam.offset < end || has_grown || !self.may_skip(&*file.kept()?) {
            self.edit(file, |mut editor| {
                editor.remove_tail(seam, end)?;
                editor.copier.keep_until(end, editor.content)
            })?;
        }
        if let Some(row) = &file.tally.unended_row {
            if has_grown {
                // It was not growing yet when its last record was judged.
                return Err(changed_meanwhile());
            }
            if file.load.book.table.is_some() {
                let message = "the last row has no terminator, so it may have been cut short; see that it is whole";
                emit(Note::row("unended", &file.path, row.offset, message))?;
            }
        } else if has_grown {
            let message = format!(
                "the file grew while it was read, so the copy has only the whole records in its first {end} bytes; run again once nothing writes to it"
            );
            emit(Note::row("grew", &file.path, end, message))?;
        }
        self.edits.warn(file, emit)?;
        noted_faults(file).try_for_each(&mut *emit)?;

        let Kept { input, content } = &*file.kept()?;
        let ending = self.ending(file, content);
        // An interrupt may have ended the program that feeds a pipe, and so the content.
        let is_running = || self.job.meter.check();
        let last = match self.copier.take() {
            Some(copier) => copier.commit(ending, &heading(file), is_running)?,
            None => {
                is_running()?;
                let last = Line::Unchanged(ending);
                let lines = self.receipt(file, input)?.commit(&last)?;
                self.job.ledger.add(input.entry.relative(), lines);
                last
            }
        };
        self.job.report(input, &last, false, emit)
    }

    fn abandon(&mut self) {
        self.copier = None;
    }
}

impl<'a> Cleaner<'a> {
    pub fn new(job: &'a Cleaning) -> Self {
        Self {
            job,
            copier: None,
            edits: Edits::default(),
            seam: Seam::default(),
        }
    }

    fn is_forced(&self, file: &Inspected) -> bool {
        self.job.options.force || file.load.allows_wrong_format
    }

    fn may_skip(&self, Kept { input, content }: &Kept) -> bool {
        // A pipe's clean file is its only copy.
        self.job.options.only_changed
            && self.copier.is_none()
            && input.entry.size().is_some()
            && content.damage().is_none()
    }

    fn edit(&mut self, file: &Inspected, edit: impl FnOnce(Editor) -> Result<()>) -> Result<()> {
        let Kept { input, content } = &mut *file.kept()?;
        let copier = match &mut self.copier {
            Some(copier) => copier,
            None => {
                let copier = self.start_copy(file, input, content.content.container())?;
                self.copier.insert(copier)
            }
        };
        edit(Editor {
            file,
            content,
            copier,
            edits: &mut self.edits,
        })
    }

    fn start_copy(
        &self,
        file: &Inspected,
        input: &Input,
        container: Container,
    ) -> Result<Copier<'a>> {
        let Cleaning {
            options,
            out,
            ledger,
            meter,
            codec_threads,
        } = self.job;
        let (codec, output) = match out {
            Some(out) => {
                let upload = out.create(input.entry.relative(), input.entry.access())?;
                let has_spare_core = *codec_threads > 1 && input.codec == Codec::None;
                (input.codec, Output::file(upload, has_spare_core))
            }
            None => (Codec::None, Output::standard(options.sync)?),
        };
        let clean = Encoder::with_threads(codec, container, output, *codec_threads)?;
        let receipt = self.receipt(file, input)?;
        let mut copier = Copier::new(ledger, input, &file.load.book.framing, receipt, clean);
        if self.seam.offset > 0 {
            let skipped = Content::whole(input, *codec_threads, &meter.uncounted())?;
            copier.keep_until(self.seam.offset, &mut Backlog::new(skipped, input))?;
        }
        Ok(copier)
    }

    fn receipt(&self, file: &Inspected, input: &Input) -> Result<Receipt<'a>> {
        let (ledger, encoding) = (&self.job.ledger, file.load.dialect.encoding);
        Receipt::new(
            ledger.quarantine,
            &ledger.header,
            InputLine {
                encoding,
                ..InputLine::of(input)
            },
        )
    }

    fn ending(&self, file: &Inspected, content: &Backlog) -> Ending {
        let mut counts = self.edits.counts;
        let untouched = file.totals.records - self.edits.judged_records;
        counts.kept_records += untouched;
        counts.rows += file.tally.rows;
        let mut findings: Vec<(FindingKind, String)> = Vec::new();
        if let Some(loading) = file.loading() {
            let found = loading.findings(file.stored_bytes, true).into_iter();
            findings
                .extend(found.filter_map(|found| Some((found.kind.parse().ok()?, found.message))));
        }
        let footer = file.late_footer().filter(|_| !self.is_forced(file));
        let misread = file.misread_columns.iter();
        findings.extend(misread.map(|column| {
            (
                FindingKind::MisreadValue,
                format!(
                    "{}: {}",
                    column.name.as_deref().unwrap_or_default(),
                    column.message
                ),
            )
        }));
        findings.extend(footer.map(|footer| (FindingKind::WrongFormat, footer.message)));
        let layout = (&file.load.dialect, &file.head.names, file.head.fields);
        if let Some((problem, true)) = &file.doubts.wrong_codec {
            findings.push((UnsafeCodec, problem.clone()));
        }
        // A stream is not compressed, and is no file.
        findings
            .retain(|(kind, _)| self.job.out.is_some() || ![UnsafeCodec, FileLimit].contains(kind));
        Ending {
            layout: hex::encode(postcard::to_allocvec(&layout).unwrap_or_default()),
            content_bytes: file.totals.bytes,
            kept_bytes: file.totals.bytes,
            counts,
            damage: content.damage().map(|error| Damage {
                stored_offset: error.offset.unwrap_or(0),
                checked_bytes: content.content.checked_bytes(),
                cause: error.kind.name().to_owned(),
            }),
            standard_frames: content.content.container() == Container::Standard,
            cause: self
                .edits
                .cause(file)
                .filter(|_| counts.lost_rows > counts.rows),
            findings,
            ..Ending::default()
        }
    }
}

impl Cleaning<'_> {
    /// Gives the rows of an input whose lines in the manifest end in `last`.
    pub fn report(&self, input: &Input, last: &Line, resumed: bool, emit: &mut Emit) -> Result<()> {
        let (Line::Done(ending) | Line::Unchanged(ending)) = last else {
            return Ok(());
        };
        let (path, name, counts) = (&input.path, input.entry.relative(), ending.counts);
        if let Some(damage) = &ending.damage {
            let message = damage.describe(ending.content_bytes);
            emit(Note::row("salvaged", path, ending.content_bytes, message))?;
        }
        if let Some(message) = large_share(ending, self.options) {
            emit(Note::row("much_quarantined", path, 0, message))?;
        }
        for (kind, message) in &ending.findings {
            emit(Row::Finding(Finding::new(*kind, path, 0, message.clone())))?;
        }
        let shown = || self.out.map_or("-".to_owned(), |out| out.shown(name));
        let records = || self.ledger.quarantine.shown(&records_name(name));
        emit(Row::Cleaned(CleanedFile {
            path: path.clone(),
            out: matches!(last, Line::Done(_)).then(shown),
            quarantine: (ending.quarantined_bytes > 0).then(records),
            rows: counts.rows,
            kept_records: counts.kept_records,
            kept_bytes: ending.kept_bytes,
            repaired_records: counts.repaired_records,
            dropped_lines: counts.dropped_lines,
            quarantined_records: counts.quarantined_records,
            quarantined_lines: counts.quarantined_lines,
            quarantined_bytes: ending.quarantined_bytes,
            rescued_records: counts.rescued_records,
            salvaged: ending.damage.is_some(),
            resumed,
            lost_rows: counts.lost_rows,
            layout: hex::decode(&ending.layout).unwrap_or_default(),
        }))
    }
}

/// The file's header, with its BOM and its terminator.
fn heading(file: &Inspected) -> Vec<u8> {
    let (head, framing) = (&file.head, &file.load.book.framing);
    let terminator = match framing.delimiter() {
        _ if head.header.is_empty() => return Vec::new(),
        Some(delimiter) => delimiter,
        None => framing.spelling(head.terminator.unwrap_or(Terminator::Lf)),
    };
    [
        if head.has_bom { BOM } else { &[] },
        &head.header,
        terminator,
    ]
    .concat()
}

fn refusal(file: &Inspected) -> Error {
    Error::invalid(message!(force; "{}; or pass {force} to clean it as it is",
        file.doubts.in_words(&file.load)
    ))
}

/// A warning if more than a tenth of the records or of the bytes were taken out.
fn large_share(ending: &Ending, options: &CleanOptions) -> Option<String> {
    let (counts, bytes) = (ending.counts, ending.quarantined_bytes);
    let (lost, quarantined) = (counts.lost_rows, counts.quarantined_records);
    if lost > counts.rows && options.max_rejects.is_none() {
        let accept = match options.is_filter() {
            true => "pass --max-rejects 100%",
            false => "add --max-rejects 100% --resume",
        };
        let cause = ending.cause.as_deref().unwrap_or("rejects.csv says why");
        return Some(format!(
            "over half of the rows went to the quarantine, {lost} of {}: {cause}; to accept that, {accept}",
            lost + counts.rows
        ));
    }
    let is_large = |part: u64, whole: u64| part > whole / 10;
    let records = counts.kept_records + quarantined;
    let lines = match counts.quarantined_lines > quarantined {
        true => format!(" on {}", counted(counts.quarantined_lines, "line")),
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
