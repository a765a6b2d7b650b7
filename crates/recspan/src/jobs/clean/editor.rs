//! Turns the verdicts on one file into edits, and warns of every guess among them.

use std::ops::Range;

use recspan_core::BOM;
use recspan_core::judge::{Bom, Caveat, Code, Fault, Repair, Seam, Verdict};
use recspan_source::message;

use super::CleanOptions;
use super::copier::Copier;
use super::quarantine::lines::{Blame, Counts, Removal};
use crate::content::Backlog;
use crate::error::{Error, Result};
use crate::rows::Emit;
use crate::run::inspect::Inspected;
use crate::text::{counted, decoded};
use crate::{FindingKind, Note};

/// A file has so many warnings of guesses, and then one that counts the rest.
const MAX_WARNINGS: u64 = 20;

/// What has become of a file's verdicts so far.
#[derive(Default)]
pub(super) struct Edits {
    pub counts: Counts,
    /// The records that had a verdict, whatever became of them.
    pub judged_records: u64,
    /// The number of fields that most rejected rows may have, and its lead over all others.
    usual_fields: (u64, u64),
    guesses: u64,
    /// Of the well-quoted records of several lines that went: their count, their lines in all, and
    /// the line and offset of the first.
    spanning: Option<(u64, u64, u64, u64)>,
}

pub(super) struct Editor<'a, 'b> {
    pub file: &'a Inspected,
    pub content: &'a mut Backlog,
    pub copier: &'a mut Copier<'b>,
    pub edits: &'a mut Edits,
}

impl Editor<'_, '_> {
    pub fn take(
        &mut self,
        verdict: &Verdict,
        options: &CleanOptions,
        emit: &mut Emit,
    ) -> Result<()> {
        self.edits.judged_records += verdict.records;
        let with =
            |repair| (verdict.faults.iter()).find(|fault| fault.repair.as_ref() == Some(&repair));
        if let Some(fault) = with(Repair::SetAside) {
            self.free_of_bom(verdict.value.start)?;
            self.edits.counts.dropped_lines +=
                verdict.records.max(verdict.lines.1 - verdict.lines.0 + 1);
            let lines = verdict.value.start..verdict.end;
            return self
                .copier
                .replace(lines, &[], fault.kind().name(), self.content);
        }
        let is_joined = with(Repair::SeparateJson).is_some() && verdict.is_repairable();
        // The keys of a rejected record's values have not been compared.
        let has_keys = (self.file.load.book.target.iter()).any(|target| !target.keys.is_empty());
        if (is_joined || options.separate_json && !has_keys) && self.separate(verdict)? {
            return Ok(());
        }
        if !is_joined && verdict.is_repairable() {
            return self.repair(verdict);
        }
        if verdict.is_header {
            let message = message!(skip_lines, no_header; "the header is at fault ({}), and without it the first row would be taken for one; mend it, \
                 or pass {skip_lines} if it is a title, or {no_header} if the file has none",
                verdict.faults[0].code
            );
            return Err(Error::invalid(message).at(0));
        }
        self.reject(verdict)?;
        self.warn_of_guess(verdict, emit)
    }

    fn repair(&mut self, verdict: &Verdict) -> Result<()> {
        let mut splices = Vec::new();
        for fault in &verdict.faults {
            if let Some(Repair::Splices(own)) = &fault.repair {
                splices.extend(own.iter().map(|splice| (splice, fault.kind().name())));
            }
        }
        splices.sort_by_key(|(splice, _)| (splice.range.start, splice.range.end));
        for (splice, reason) in splices {
            self.copier
                .replace(splice.range.clone(), &splice.bytes, reason, self.content)?;
        }
        let counts = &mut self.edits.counts;
        counts.repaired_records += 1;
        counts.kept_records += 1;
        counts.rows += u64::from(!verdict.is_header);
        Ok(())
    }

    fn reject(&mut self, verdict: &Verdict) -> Result<()> {
        let fields = verdict.faults.iter().find_map(|fault| match fault.code {
            Code::TooFewFields { fields, .. } | Code::TooManyFields { fields, .. } => Some(fields),
            _ => None,
        });
        let (usual, lead) = &mut self.edits.usual_fields;
        match fields.unwrap_or(0) {
            fields if fields == *usual || *lead == 0 => (*usual, *lead) = (fields, *lead + 1),
            _ => *lead -= 1,
        }
        let counts = &mut self.edits.counts;
        counts.quarantined_records += verdict.records.saturating_sub(1);
        counts.lost_rows += verdict.rows.saturating_sub(1);
        let line = verdict.faults[0].spot.line;
        let faults = verdict
            .faults
            .iter()
            .map(|fault| self.blame(fault, line))
            .collect();
        let lines = verdict.lines.1 - verdict.lines.0 + 1;
        let removal = Removal {
            number: verdict.number,
            line,
            lines,
            faults,
            ..Removal::default()
        };
        self.remove(verdict.value.start..verdict.end, removal)
    }

    /// `line` is that of the record's first finding.
    pub fn blame(&self, fault: &Fault, line: u64) -> Blame {
        let in_header = |column: u64| self.file.head.names.get(column as usize - 1);
        let name = fault.name.as_ref().or(fault.column.and_then(in_header));
        let column = match name.filter(|name| !name.is_empty()) {
            Some(name) => decoded(
                &name[..name.len().min(200)],
                self.file.load.dialect.encoding,
            ),
            None => fault.column.iter().map(u64::to_string).collect(),
        };
        Blame {
            kind: fault.kind().name().into(),
            line: Some(fault.spot.line).filter(|&own| own != line),
            column,
            problem: fault.code.to_string().into(),
        }
    }

    /// Takes out `bytes` as one row. `removal` has its lines and faults.
    pub fn remove(&mut self, bytes: Range<u64>, removal: Removal) -> Result<()> {
        self.free_of_bom(bytes.start)?;
        let counts = &mut self.edits.counts;
        counts.quarantined_records += 1;
        counts.quarantined_lines += removal.lines;
        counts.lost_rows += 1;
        let removal = Removal {
            offset: bytes.start,
            length: bytes.end - bytes.start,
            reason: removal.faults[0].kind.clone(),
            ..removal
        };
        self.copier.remove(removal, self.content)
    }

    /// If the record that goes from `start` is the first, a BOM would become the next one's fault.
    fn free_of_bom(&mut self, start: u64) -> Result<()> {
        let bom = 0..BOM.len() as u64;
        if self.file.load.book.bom != Bom::Skipped
            && self.copier.is_at_start()
            && start == bom.end
            && self.content.at(0, BOM.len())?.starts_with(BOM)
        {
            self.copier.replace(bom, &[], "bom", self.content)?;
        }
        Ok(())
    }

    /// Takes out what follows the last whole record, which ends at `seam`.
    pub fn remove_tail(&mut self, seam: Seam, end: u64) -> Result<()> {
        let start = seam.offset.max(if self.file.head.has_bom {
            BOM.len() as u64
        } else {
            0
        });
        if start >= end {
            return Ok(());
        }
        let mut lines = 1;
        self.content.copy(start..end - 1, |bytes| {
            lines += memchr::memchr_iter(b'\n', bytes).count() as u64;
            Ok(())
        })?;
        self.edits.counts.lost_rows += lines - 1;
        let blame = Blame {
            kind: "cut_short".into(),
            problem: "the file was cut short in this row, or was still being written".into(),
            ..Blame::default()
        };
        let (number, line) = (seam.records + 1, seam.line.max(1));
        self.remove(
            start..end,
            Removal {
                number,
                line,
                lines,
                faults: vec![blame],
                ..Removal::default()
            },
        )
    }

    fn warn_of_guess(&mut self, verdict: &Verdict, emit: &mut Emit) -> Result<()> {
        let ((first, last), offset) = (verdict.lines, verdict.faults[0].spot.offset);
        let span = last - first + 1;
        let Some(caveat) = verdict.caveat else {
            if span > 1 && self.file.load.book.framing.dialect().is_some() {
                let (records, lines, ..) = self.edits.spanning.get_or_insert((0, 0, first, offset));
                (*records, *lines) = (*records + 1, *lines + span);
            }
            return Ok(());
        };
        self.edits.guesses += 1;
        if self.edits.guesses > MAX_WARNINGS {
            return Ok(());
        }
        let went = counted(span, "line");
        let message = match caveat {
            Caveat::LinesReadAnew(1) => format!(
                "the quote on line {last} was not closed, so {went} went; the next line was taken for a row, \
                 which is a guess: see that it is not the text of that field"
            ),
            Caveat::LinesReadAnew(lines) => format!(
                "the quote on line {last} was not closed, so {went} went; the {} inside that quote (lines {} to {}) \
                 were taken for rows, which is a guess: see that they are not the text of its field",
                counted(lines, "line"),
                last + 1,
                last + lines
            ),
            Caveat::MayHoldRows => format!(
                "the quotes from line {first} on do not pair up, so {went} went as one record; rows may be among those, \
                 and what follows line {last} may be the rest of its field"
            ),
            Caveat::MayBeEndOfField => format!(
                "line {first} has a misplaced quote and too few fields, so it may be the end of a field that \
                 began earlier: see that the record before it has not swallowed rows"
            ),
            Caveat::OnlyAsFirstRow => {
                let message = format!(
                    "the row on line {first} went because it would have become the first, where the engine \
                     misreads its line break; it loads after any other row"
                );
                return emit(Note::row("first_row", &self.file.path, offset, message));
            }
        };
        emit(Note::row(
            FindingKind::UnclosedQuote.name(),
            &self.file.path,
            offset,
            message,
        ))
    }
}

impl Edits {
    /// The warnings that sum up the whole file.
    pub fn warn(&self, file: &Inspected, emit: &mut Emit) -> Result<()> {
        if let Some(more) = self
            .guesses
            .checked_sub(MAX_WARNINGS)
            .filter(|&more| more > 0)
        {
            let message = format!(
                "{} went for such reasons; rejects.csv lists them",
                counted(more, "more record")
            );
            emit(Note::row(
                FindingKind::UnclosedQuote.name(),
                &file.path,
                0,
                message,
            ))?;
        }
        let Some((records, lines, first_line, offset)) = self.spanning else {
            return Ok(());
        };
        let message = format!(
            "{lines} lines went as {} with line breaks in a field, the first on line {first_line}; if a quote was left open, rows are among them",
            counted(records, "record")
        );
        emit(Note::row("spanning_records", &file.path, offset, message))
    }

    /// Blames the first row, if most rejected rows agree on another number of fields.
    pub fn cause(&self, file: &Inspected) -> Option<String> {
        let (fields, lead) = self.usual_fields;
        let expected = file.head.fields?;
        let first = if file.load.dialect.header {
            "header"
        } else {
            "first row"
        };
        (fields > 0 && lead > self.counts.quarantined_records / 2).then(|| {
            format!("the {first} has {}, and most rows have {fields}, so the {first} is the likely fault", counted(expected, "field"))
        })
    }
}
