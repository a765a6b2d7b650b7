//! Turns the verdicts on one file into rows.

use recspan_core::FindingKind::*;
use recspan_core::Overlong;
use recspan_core::judge::{Caveat, Code, Fault, Verdict};

use super::partial_record_problem;
use crate::error::Result;
use crate::load::FileLoad;
use crate::rows::Emit;
use crate::run::inspect::{Inspected, Observer};
use crate::run::one_table::OneTable;
use crate::sniffing::long_record_note;
use crate::text::{counted, literal, preview_of};
use crate::{CheckedFile, Engine, Finding, Inputs, Note, Row};

pub(crate) struct Reporter {
    file: FileReporter,
    all_files: OneTable,
}

impl Reporter {
    pub fn new(inputs: &Inputs) -> Self {
        Self {
            file: FileReporter::default(),
            all_files: OneTable::new(inputs),
        }
    }
}

impl Observer for Reporter {
    fn open(&mut self, file: &Inspected, emit: &mut Emit) -> Result<()> {
        self.file.open(file, emit)
    }

    fn reject(&mut self, file: &Inspected, verdict: &Verdict, emit: &mut Emit) -> Result<()> {
        self.file.reject(file, verdict, emit)
    }

    fn close(&mut self, file: &Inspected, emit: &mut Emit) -> Result<()> {
        self.file.close(file, &mut self.all_files, emit)
    }

    fn finish(&mut self, emit: &mut Emit) -> Result<()> {
        self.all_files.finish(emit)
    }
}

/// What has been said of the current file.
#[derive(Default)]
struct FileReporter {
    /// Whether the file has one finding that stands for those of all its records.
    is_misread: bool,
    /// Whether it has one that stands for those on its encoding alone.
    is_in_other_encoding: bool,
    has_bad_header: bool,
    /// The rows that `clean` would probably take out, and those that it would mend.
    lost_rows: u64,
    mended_rows: u64,
    findings: u64,
    hidden_rows: u64,
    long_records: u64,
    /// The most bytes that the engine counts of any record that is too long.
    greatest: Option<u64>,
    /// Whether one of those would fail under any limit.
    fails_regardless: bool,
    partial_bytes: u64,
}

impl FileReporter {
    fn open(&mut self, file: &Inspected, emit: &mut Emit) -> Result<()> {
        let misread = file.doubts.misreading(&file.path, &file.load);
        let is_in_other_encoding = misread.is_some() && file.doubts.is_only_of_encoding(&file.load);
        *self = Self {
            is_misread: misread.is_some() && !is_in_other_encoding,
            is_in_other_encoding,
            ..Self::default()
        };
        if let Some(finding) = misread {
            self.findings += 1;
            emit(Row::Finding(finding))?;
        }
        match file.doubts.wrong_codec.clone() {
            Some((message, true)) => self.report_file(
                file,
                Finding::new(UnsafeCodec, &file.path, 0, message),
                emit,
            ),
            Some((message, false)) => emit(Note::row("native_codec", &file.path, 0, message)),
            None => Ok(()),
        }
    }

    fn reject(&mut self, file: &Inspected, verdict: &Verdict, emit: &mut Emit) -> Result<()> {
        if self.is_misread {
            return Ok(());
        }
        let (load, head) = (&*file.load, &file.head);
        self.hidden_rows += verdict.rows.saturating_sub(verdict.records.max(1));
        let length = verdict.value.end - verdict.value.start;
        let has = |kind| verdict.has(kind);
        let other_cure = match () {
            _ if has(JsonLimit) || has(UnclosedQuote) || verdict.caveat.is_some() => {
                Some("a greater limit would not mend its other fault, so take it out with `clean`")
            }
            _ if has(JoinedJson) => Some(
                "it holds several JSON values, and `clean` gives each a line, which loses nothing",
            ),
            _ => None,
        };
        let is_mended = |fault: &Fault| {
            matches!(
                fault.kind(),
                LineEnding | BlankRecord | RepeatedHeader | JoinedJson | NotARow
            )
        };
        match has(JoinedJson) || verdict.faults.iter().all(is_mended) {
            _ if has(BlankRecord) || has(RepeatedHeader) => {}
            true => self.mended_rows += verdict.rows,
            false if verdict.is_header => self.has_bad_header = true,
            false => self.lost_rows += verdict.rows,
        }
        for fault in &verdict.faults {
            if self.is_in_other_encoding && fault.kind() == InvalidEncoding {
                continue;
            }
            let mut finding = Finding {
                record: Some(verdict.value.clone()),
                code: Some(fault.code.clone()),
                number: Some(verdict.number),
                line: Some(fault.spot.line),
                preview: fault.spot.preview.as_ref().map(preview_of),
                column: fault.column,
                value: fault.value.as_deref().map(literal),
                name: (fault.name.as_ref())
                    .or_else(|| head.names.get(fault.column? as usize - 1))
                    .map(|name| literal(name)),
                ..Finding::new(fault.kind(), &file.path, fault.spot.offset, String::new())
            };
            finding.message = match fault.code {
                Code::EndsInsideRecord { length } => {
                    (finding.length, self.partial_bytes) = (Some(length), length);
                    partial_record_problem(length, &load.book.framing)
                }
                Code::RecordTooLong { length, counted } => {
                    finding.length = Some(length);
                    self.greatest = self.greatest.max(Some(counted));
                    self.fails_regardless |= other_cure.is_some();
                    load.limit.explain_or(other_cure, length, counted)
                }
                Code::TooFewFields { fields, expected }
                | Code::TooManyFields { fields, expected } => {
                    (finding.fields, finding.expected) = (Some(fields), Some(expected));
                    message(load, fault, verdict)
                }
                Code::ValueTooLong { length, .. } => {
                    finding.length = Some(length);
                    message(load, fault, verdict)
                }
                Code::CheckFails { ref constraint, .. } => {
                    finding.constraint = Some(literal(constraint.as_bytes()));
                    message(load, fault, verdict)
                }
                Code::KeyRepeated {
                    ref first_path,
                    first_line,
                    ..
                } => {
                    (finding.first_path, finding.first_line) =
                        (Some(first_path.clone()), Some(first_line));
                    message(load, fault, verdict)
                }
                _ => message(load, fault, verdict),
            };
            self.findings += 1;
            emit(Row::Finding(finding))?;
        }
        let is_explained =
            Overlong::is_explained(self.long_records, length) && !file.doubts.is_foreign();
        self.long_records += u64::from(has(TooLong));
        match (&verdict.sample, verdict.faults.last()) {
            (Some(sample), Some(last)) if is_explained => {
                long_record_note(&file.path, last.spot.offset, length, sample).map_or(Ok(()), emit)
            }
            _ => Ok(()),
        }
    }

    fn close(&mut self, file: &Inspected, all_files: &mut OneTable, emit: &mut Emit) -> Result<()> {
        let (load, head, tally, stored_bytes) =
            (&*file.load, &file.head, &file.tally, file.stored_bytes);
        let mut totals = file.totals.clone();
        let loading = file.loading().filter(|_| !self.is_misread);
        for finding in loading
            .iter()
            .flat_map(|loading| loading.findings(stored_bytes, false))
        {
            self.report_file(file, finding, emit)?;
        }
        if self.is_misread {
            all_files.add_misread();
        } else {
            for finding in file
                .misread_columns
                .iter()
                .cloned()
                .chain(file.late_footer())
            {
                self.findings += 1;
                emit(Row::Finding(finding))?;
            }
            let dialect = &load.dialect;
            let rows = tally.rows + self.lost_rows + self.mended_rows;
            self.findings +=
                all_files.add(&file.path, dialect, &head.names, head.fields, rows, emit)?;
            (totals.terminators, totals.partial_bytes) =
                (tally.terminator_counts(), self.partial_bytes);
            let notes = file.doubts.notes_on_ends(
                &file.path,
                load,
                tally,
                &totals,
                self.greatest.is_some(),
            );
            let doubts = (!self.is_in_other_encoding).then(|| file.doubts.notes(&file.path, load));
            (doubts.into_iter().flatten())
                .chain(notes)
                .chain(noted_faults(file))
                .chain(loading.as_ref().and_then(|loading| loading.note(tally)))
                .try_for_each(&mut *emit)?;
        }
        let greatest = self.greatest.filter(|_| !self.fails_regardless);
        emit(Row::Checked(CheckedFile {
            hidden_rows: self.hidden_rows,
            is_misread: self.is_misread,
            is_beyond_cleaning: self.has_bad_header
                || self.lost_rows > tally.rows + self.mended_rows,
            path: file.path.clone(),
            records: totals.records,
            findings: self.findings,
            rejected_records: Some(if self.is_misread { 0 } else { tally.rejected }),
            statement: loading.and_then(|loading| loading.statement()),
            checked: load.book.rejects.iter().collect(),
            unchecked: load.unchecked(),
            remedy: greatest.and_then(|bytes| load.limit.remedy(bytes)),
        }))
    }

    fn report_file(&mut self, file: &Inspected, finding: Finding, emit: &mut Emit) -> Result<()> {
        self.findings += 1;
        emit(Row::Finding(Finding {
            number: Some(1),
            line: finding.line.or(Some(1)),
            preview: Some(file.doubts.preview.clone()),
            ..finding
        }))
    }
}

/// A note for each kind of fault that is no finding, unless one cause explains them.
pub(crate) fn noted_faults(file: &Inspected) -> impl Iterator<Item = Row> {
    let (path, tally) = (&file.path, &file.tally);
    let is_explained = !tally.noted.is_empty() && file.doubts.is_any(&file.load);
    let noted = tally.noted.values().filter(move |_| !is_explained);
    noted.map(move |(count, Fault { code, spot, .. })| {
        let advice = match code.kind() {
            kind if file.load.engine.is_none() && kind != UnclosedQuote => {
                let engines = Engine::titles_minding(kind, file.load.dialect.format());
                format!("; that is legal, but trips {}", engines.join(", "))
            }
            _ => String::new(),
        };
        let (records, line) = (counted(*count, "record"), spot.line);
        let message = format!("{records} like this, the first on line {line}: {code}{advice}");
        Note::row(code.kind().name(), path, spot.offset, message)
    })
}

/// What is wrong, and what to do about it.
fn message(load: &FileLoad, fault: &Fault, verdict: &Verdict) -> String {
    let mut message = crate::printable(fault.code.to_string().as_bytes()).into_owned();
    if let Code::TextAfterQuote {
        opened_before: Some(distance),
    } = fault.code
    {
        message += &format!(
            " (it was opened at offset {})",
            fault.spot.offset - distance
        );
    }
    if let Some(advice) = fault.code.advice() {
        message += &format!("; {advice}");
    }
    let is_the_users_limit = fault.kind() == FieldTooLong
        && load
            .book
            .table
            .iter()
            .flat_map(|table| &table.field_limits)
            .any(|limit| !limit.is_engines);
    if let Some(cure) = load
        .loader
        .and_then(|loader| loader.cure(&fault.code))
        .filter(|_| !is_the_users_limit)
    {
        message += &format!("; the loader's setting for this is {cure}");
    }
    if load
        .loader
        .is_some_and(|loader| loader.precautions.contains(&fault.kind()))
    {
        message += " (a precaution: the engine's makers do not say what it does then)";
    }
    match verdict.caveat {
        Some(Caveat::LinesReadAnew(lines)) => {
            message
                + &format!(
                    "; the check goes on at the next line, and reads {} anew",
                    counted(lines, "line")
                )
        }
        Some(Caveat::MayHoldRows) if verdict.lines.1 > verdict.lines.0 => {
            message
                + &format!(
                    "; lines {} to {} count as one record",
                    verdict.lines.0, verdict.lines.1
                )
        }
        _ => message,
    }
}
