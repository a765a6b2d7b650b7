//! The output of `check`, `verify` and `report` for people: the first few findings of each file.

use std::io::{self, Write};

use recspan::{Action, CheckedFile, Finding, FindingKind, Layout, Note, Request, Row};
use recspan_report::{is_repeat, reading};

use super::View;
use super::columns::{Columns, shortened};
use super::numbers::{counted, grouped, optional};
use super::summary::{Notes, Passing, write_layouts};
use super::verdict::Verdict;

/// Any further file with findings gets one line.
const DETAILED_FILES: u64 = 10;
/// The notes of one file, and the columns whose bad values are explained apart.
const EXPLAINED: usize = 30;
const SHOWN: usize = 10;
const PREVIEW_WIDTH: usize = 48;

pub struct FindingsTable {
    detail: Detail,
    /// Whether every file is listed, with all its notes.
    is_verbose: bool,
    file: FileFindings,
    listed_files: u64,
    passing: Passing,
    /// The first file that passed, which is shown in full if it is the only file.
    first_passing: Option<(String, Vec<Note>)>,
    notes: Notes,
    layouts: Vec<Layout>,
    verdict: Verdict,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Detail {
    /// `check`: findings of one kind have much the same message, so one stands for all.
    EachKind,
    /// `verify`: each message is its own.
    EachFinding,
    /// `report` has its page for the details.
    None,
}

#[derive(Default)]
struct FileFindings {
    /// What it is read as. `verify` does not say.
    reading: String,
    first: Vec<Finding>,
    /// Of each kind and column the longest, or else the first, with the number of that kind.
    kinds: Vec<(Finding, u64)>,
    count: u64,
    notes: Vec<Note>,
}

impl FindingsTable {
    pub fn new(request: &Request, is_verbose: bool) -> Self {
        let detail = match request.action {
            Action::Check => Detail::EachKind,
            Action::Verify { .. } => Detail::EachFinding,
            _ => Detail::None,
        };
        Self {
            detail,
            is_verbose,
            file: FileFindings::default(),
            listed_files: 0,
            passing: Passing::default(),
            first_passing: None,
            notes: Notes::default(),
            layouts: Vec::new(),
            verdict: Verdict::new(request, is_verbose),
        }
    }

    fn end_file(&mut self, checked: &CheckedFile, output: &mut dyn Write) -> io::Result<()> {
        let file = std::mem::take(&mut self.file);
        let is_length_only = self.detail == Detail::EachKind && checks_only_length(checked);
        let headline = || headline(checked, &file.reading, is_length_only);
        let is_mismatch = |finding: &Finding| finding.is_of_a_layout;
        // The table of layouts speaks for a file whose header alone is at fault.
        if !self.is_verbose && file.first.iter().all(is_mismatch) {
            if checked.findings == 0 {
                self.passing.add(&file.reading, is_length_only);
                self.first_passing
                    .get_or_insert_with(|| (headline(), file.notes.clone()));
            }
            file.notes
                .iter()
                .for_each(|note| _ = self.notes.add(note, false));
            return Ok(());
        }
        self.list(&headline(), file, output)
    }

    fn list(
        &mut self,
        headline: &str,
        mut file: FileFindings,
        output: &mut dyn Write,
    ) -> io::Result<()> {
        writeln!(output, "{headline}")?;
        self.listed_files += 1;
        let is_detailed = self.is_verbose || self.listed_files <= DETAILED_FILES;
        if !self.is_verbose {
            file.notes.retain(|note| self.notes.add(note, is_detailed));
        }
        match is_detailed {
            true => file.write(self.detail, output),
            false => {
                let kinds = file
                    .kinds
                    .iter()
                    .map(|(finding, count)| format!("{} {}", grouped(count), finding.kind));
                writeln!(output, "  {}", kinds.collect::<Vec<_>>().join(", "))
            }
        }
    }
}

impl View for FindingsTable {
    fn row(&mut self, row: Row, output: &mut dyn Write) -> io::Result<()> {
        self.verdict.add(&row);
        match row {
            _ if self.detail == Detail::None => {}
            Row::Finding(finding) => self.file.add(finding),
            Row::Note(note)
                if self.file.notes.len() < EXPLAINED
                    && !self.file.notes.iter().any(|known| is_repeat(known, &note)) =>
            {
                self.file.notes.push(note)
            }
            Row::Dialect(dialect) => self.file.reading = reading(&dialect),
            Row::Layout(layout) => self.layouts.push(layout),
            Row::Checked(file) => self.end_file(&file, output)?,
            Row::Error(error) => {
                let file = std::mem::take(&mut self.file);
                if let Some(path) = error
                    .path
                    .filter(|_| file.count > 0 || !file.notes.is_empty())
                {
                    let headline = format!(
                        "{path}: {} before the error",
                        counted(file.count, "finding")
                    );
                    self.list(&headline, file, output)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn fail(&mut self) {
        self.verdict.fail();
    }

    fn finish(&mut self, output: &mut dyn Write) -> io::Result<()> {
        match self
            .first_passing
            .take()
            .filter(|_| self.verdict.is_of_one_file())
        {
            Some((headline, notes)) => {
                writeln!(output, "{headline}")?;
                write_notes(&notes, output)?;
            }
            None => {
                write_layouts(&self.layouts, output)?;
                for (kind, text) in self.notes.lines() {
                    writeln!(output, "note ({kind}): {text}")?;
                }
            }
        }
        // These follow the last file, and are about all together.
        for finding in &self.file.first {
            writeln!(output, "{}: {}", finding.kind, finding.message)?;
        }
        let has_text_above = self.listed_files > 0
            || !self.layouts.is_empty()
            || self.file.count > 0
            || self.notes.lines().next().is_some();
        self.verdict.write(&self.passing, has_text_above, output)
    }
}

/// Whether no rule looked into the file's records.
fn checks_only_length(file: &CheckedFile) -> bool {
    let mut of_records = file.checked.iter().filter(|kind| !kind.is_of_whole_file());
    of_records.all(|kind| matches!(kind, FindingKind::TooLong | FindingKind::PartialRecord))
}

fn headline(file: &CheckedFile, reading: &str, is_length_only: bool) -> String {
    let records = counted(file.records, "record");
    let found = match (file.findings, file.rejected_records) {
        (0, _) => format!("no findings in {records}"),
        (findings, Some(rejected @ 1..)) if rejected != findings => {
            format!(
                "{} in {} of {records}",
                counted(findings, "finding"),
                grouped(rejected)
            )
        }
        (findings, _) => format!("{} in {records}", counted(findings, "finding")),
    };
    let read = if reading.is_empty() { "" } else { ", read as " };
    let caveat = match is_length_only && file.findings == 0 {
        true => "; only their length was checked",
        false => "",
    };
    format!("{}: {found}{read}{reading}{caveat}", file.path)
}

fn write_notes(notes: &[Note], output: &mut dyn Write) -> io::Result<()> {
    let mut notes = notes.iter();
    notes.try_for_each(|note| writeln!(output, "  note ({}): {}", note.kind, note.message))
}

impl FileFindings {
    fn add(&mut self, finding: Finding) {
        self.count += 1;
        if self.first.len() < SHOWN {
            self.first.push(finding.clone());
        }
        let has_room = self.kinds.len() < EXPLAINED;
        let is_alike = |known: &Finding| {
            known.kind == finding.kind && (!has_room || bad_column(known) == bad_column(&finding))
        };
        let Some((worst, count)) = self.kinds.iter_mut().find(|(worst, _)| is_alike(worst)) else {
            return self.kinds.push((finding, 1));
        };
        *count += 1;
        if finding.length > worst.length {
            *worst = finding;
        }
    }

    fn write(&self, detail: Detail, output: &mut dyn Write) -> io::Result<()> {
        match detail {
            Detail::EachFinding => self
                .first
                .iter()
                .try_for_each(|finding| explain(finding, 1, output))?,
            _ => self.write_table(output)?,
        }
        if let more @ 1.. = self.count - self.first.len() as u64 {
            writeln!(
                output,
                "  and {} more; --format json or csv lists them all",
                grouped(more)
            )?;
        }
        for (finding, count) in &self.kinds {
            if detail == Detail::EachKind || !self.first.contains(finding) {
                explain(finding, *count, output)?;
            }
        }
        write_notes(&self.notes, output)
    }

    fn write_table(&self, output: &mut dyn Write) -> io::Result<()> {
        let of_records: Vec<_> = self
            .first
            .iter()
            .filter(|finding| !is_of_whole_file(finding))
            .collect();
        type Figure = fn(&Finding) -> Option<u64>;
        let mut figures: Vec<(&str, Figure)> = vec![
            ("LINE", |finding| finding.line),
            ("RECORD", |finding| finding.number),
            ("OFFSET", |finding| Some(finding.offset)),
            ("FIELDS", |finding| finding.fields),
            ("COLUMN", |finding| finding.column),
            ("LENGTH", |finding| finding.length),
        ];
        figures.retain(|(_, figure)| of_records.iter().any(|finding| figure(finding).is_some()));
        let titles = figures.iter().map(|(title, _)| *title);
        let titles: Vec<_> = ["<KIND"]
            .into_iter()
            .chain(titles)
            .chain(["<PREVIEW"])
            .collect();
        let mut columns = Columns::new("  ", &titles);
        for finding in of_records {
            let mut cells = vec![finding.kind.to_owned()];
            cells.extend(figures.iter().map(|(_, figure)| optional(figure(finding))));
            cells.push(match finding.preview.as_deref().unwrap_or_default() {
                // It was cut to show the guilty byte, which a second cut could hide.
                around if around.starts_with('…') => around.to_owned(),
                start => shortened(start, PREVIEW_WIDTH),
            });
            columns.push(cells, output)?;
        }
        columns.flush(output)
    }
}

/// The name of the column, if the value is at fault. Each column may have a cause of its own.
fn bad_column(finding: &Finding) -> Option<&str> {
    use FindingKind::{InvalidValue, MisreadValue, NullValue};
    let is_of_value = matches!(
        finding.kind.parse(),
        Ok(InvalidValue | MisreadValue | NullValue)
    );
    finding.name.as_deref().filter(|_| is_of_value)
}

fn is_of_whole_file(finding: &Finding) -> bool {
    finding
        .kind
        .parse()
        .is_ok_and(FindingKind::is_of_whole_file)
}

/// Writes the message of a finding that stands for `count` of its kind.
fn explain(finding: &Finding, count: u64, output: &mut dyn Write) -> io::Result<()> {
    let place = match finding.line {
        _ if is_of_whole_file(finding) && finding.offset == 0 => String::new(),
        Some(line) => format!(" at line {line}"),
        None => format!(" at offset {}", finding.offset),
    };
    let column = bad_column(finding).map(|name| format!(" in {}", shortened(name, PREVIEW_WIDTH)));
    let column = column.unwrap_or_default();
    let others = match count - 1 {
        0 => String::new(),
        others => format!(" (and {} more)", grouped(others)),
    };
    writeln!(
        output,
        "  {}{column}{place}{others}: {}",
        finding.kind, finding.message
    )
}
