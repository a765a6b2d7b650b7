//! The output of `check`, `verify` and `report` for people: the first few findings of each file.

use std::io::{self, Write};

use recspan::{Action, CheckedFile, Finding, Note, Request, Row};

use super::View;
use super::columns::{Columns, shortened};
use super::numbers::{counted, grouped, optional};
use super::verdict::Verdict;

const SHOWN: usize = 10;
const PREVIEW_WIDTH: usize = 48;

pub struct FindingsTable {
    detail: Detail,
    file: FileFindings,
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
    first: Vec<Finding>,
    /// Of each kind the longest, or else the first, with the number of that kind.
    kinds: Vec<(Finding, u64)>,
    count: u64,
    /// One of each kind.
    notes: Vec<Note>,
}

impl FindingsTable {
    pub fn new(request: &Request) -> Self {
        let detail = match request.action {
            Action::Check => Detail::EachKind,
            Action::Verify { .. } => Detail::EachFinding,
            _ => Detail::None,
        };
        Self {
            detail,
            file: FileFindings::default(),
            verdict: Verdict::new(request),
        }
    }
}

impl View for FindingsTable {
    fn row(&mut self, row: Row, output: &mut dyn Write) -> io::Result<()> {
        self.verdict.add(&row);
        match row {
            _ if self.detail == Detail::None => {}
            Row::Finding(finding) => self.file.add(finding),
            Row::Note(note) if self.file.notes.iter().all(|known| known.kind != note.kind) => {
                self.file.notes.push(note)
            }
            Row::Checked(file) => {
                writeln!(output, "{}", headline(&file))?;
                std::mem::take(&mut self.file).write(self.detail, output)?;
            }
            Row::Error(error) => {
                let file = std::mem::take(&mut self.file);
                if let Some(path) = error
                    .path
                    .filter(|_| file.count > 0 || !file.notes.is_empty())
                {
                    writeln!(
                        output,
                        "{path}: {} before the error",
                        counted(file.count, "finding")
                    )?;
                    file.write(self.detail, output)?;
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
        self.verdict.write(output)
    }
}

fn headline(file: &CheckedFile) -> String {
    let findings = match (file.findings, file.rejected_records) {
        (0, _) => "no findings".to_owned(),
        (findings, Some(rejected @ 1..)) if rejected != findings => {
            format!(
                "{} in {} of them",
                counted(findings, "finding"),
                grouped(rejected)
            )
        }
        (findings, _) => counted(findings, "finding"),
    };
    format!(
        "{}: {}, {findings}",
        file.path,
        counted(file.records, "record")
    )
}

impl FileFindings {
    fn add(&mut self, finding: Finding) {
        self.count += 1;
        if self.first.len() < SHOWN {
            self.first.push(finding.clone());
        }
        let mut kinds = self.kinds.iter_mut();
        let Some((worst, count)) = kinds.find(|(worst, _)| worst.kind == finding.kind) else {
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
        let mut notes = self.notes.iter();
        notes.try_for_each(|note| writeln!(output, "  note ({}): {}", note.kind, note.message))
    }

    fn write_table(&self, output: &mut dyn Write) -> io::Result<()> {
        type Figure = fn(&Finding) -> Option<u64>;
        let mut figures: Vec<(&str, Figure)> = vec![
            ("LINE", |finding| finding.line),
            ("RECORD", |finding| finding.number),
            ("OFFSET", |finding| Some(finding.offset)),
            ("FIELDS", |finding| finding.fields),
            ("COLUMN", |finding| finding.column),
            ("LENGTH", |finding| finding.length),
        ];
        figures.retain(|(_, figure)| self.first.iter().any(|finding| figure(finding).is_some()));
        let titles = figures.iter().map(|(title, _)| *title);
        let titles: Vec<_> = ["<KIND"]
            .into_iter()
            .chain(titles)
            .chain(["<PREVIEW"])
            .collect();
        let mut columns = Columns::new("  ", &titles);
        for finding in &self.first {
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

/// Writes the message of a finding that stands for `count` of its kind.
fn explain(finding: &Finding, count: u64, output: &mut dyn Write) -> io::Result<()> {
    let place = match finding.line {
        Some(line) => format!("line {line}"),
        None => format!("offset {}", finding.offset),
    };
    let others = match count - 1 {
        0 => String::new(),
        others => format!(" (and {} more)", grouped(others)),
    };
    writeln!(
        output,
        "  {} at {place}{others}: {}",
        finding.kind, finding.message
    )
}
