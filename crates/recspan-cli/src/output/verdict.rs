//! The closing lines of `check`, `verify` and `report`: what was found, what was looked for, and
//! what to run next.

use std::collections::BTreeMap;
use std::io::{self, Write};

use recspan::{Action, Budget, FilePath, FindingKind, Request, Row, printable};
use recspan_report::Advice;

use super::numbers::{counted, grouped};

pub struct Verdict {
    request: Request,
    advice: Advice,
    /// Those that were read to their end.
    files: u64,
    flagged_files: u64,
    failed_files: u64,
    findings: u64,
    notes: u64,
    has_failed: bool,
    budget: Option<Budget>,
    /// In how many files each kind was looked for.
    checked: BTreeMap<FindingKind, u64>,
}

impl Verdict {
    pub fn new(request: &Request) -> Self {
        Self {
            request: request.clone(),
            advice: Advice::default(),
            files: 0,
            flagged_files: 0,
            failed_files: 0,
            findings: 0,
            notes: 0,
            has_failed: false,
            budget: None,
            checked: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, row: &Row) {
        self.advice.add(row);
        match row {
            Row::Checked(file) => {
                self.files += 1;
                self.flagged_files += u64::from(file.findings > 0);
                self.findings += file.findings;
                for &kind in &file.checked {
                    *self.checked.entry(kind).or_default() += 1;
                }
            }
            Row::Budget(budget) => self.budget = Some(*budget),
            Row::Note(_) => self.notes += 1,
            Row::Error(_) => self.failed_files += 1,
            _ => {}
        }
    }

    /// The job as a whole failed.
    pub fn fail(&mut self) {
        self.has_failed = true;
    }

    pub fn write(&self, output: &mut dyn Write) -> io::Result<()> {
        let action = &self.request.action;
        match action {
            // The error, or the warning that no files were found, has said all that is known.
            _ if self.files == 0 => return Ok(()),
            Action::Report { .. } if self.has_failed => return Ok(()),
            Action::Report { out, .. } => {
                let page = FilePath::from(out.as_os_str());
                return writeln!(output, "{} See {page}", self.summary());
            }
            _ => writeln!(output, "\n{}", self.summary())?,
        }
        if let Some(budget) = &self.budget {
            writeln!(output, "{}", super::budget::sentence(budget))?;
        }
        if let Action::Check = action
            && let Some(call) = self.request.inputs.load.assumption()
        {
            writeln!(output, "Assumed loader: {}", printable(call.as_bytes()))?;
        }
        self.write_checked(output)?;
        if let Action::Check = action
            && let Some(command) = self.advice.command(&self.request)
        {
            writeln!(output, "To set the offenders aside: {command}")?;
        }
        Ok(())
    }

    /// Failures come first, so that nobody takes the line for a pass.
    fn summary(&self) -> String {
        let failure = match (self.has_failed, self.failed_files) {
            (true, _) => "The job failed before its end. ".to_owned(),
            (_, 0) => String::new(),
            (_, failed) => format!("{} could not be read. ", counted(failed, "file")),
        };
        let other = if self.failed_files > 0 {
            "other file"
        } else {
            "file"
        };
        let files = counted(self.files, other);
        let found = match (self.findings, self.notes) {
            (0, 0) => format!("No findings in {files}."),
            (0, 1) => format!("No findings in {files}, but see the note."),
            (0, _) => format!("No findings in {files}, but see the notes."),
            (findings, _) if self.files == 1 => {
                format!("{} in {files}.", counted(findings, "finding"))
            }
            (findings, _) => format!(
                "{} in {} of {files}.",
                counted(findings, "finding"),
                grouped(self.flagged_files)
            ),
        };
        failure + &found
    }

    fn write_checked(&self, output: &mut dyn Write) -> io::Result<()> {
        let (mut in_all, mut in_some) = (Vec::new(), Vec::new());
        for (&kind, &files) in &self.checked {
            let subject = match (kind, &self.request.action) {
                (FindingKind::TooLong, Action::Check) => {
                    format!("record length against {}", self.request.inputs.load.limit())
                }
                _ => subject(kind).to_owned(),
            };
            let subjects = if files == self.files {
                &mut in_all
            } else {
                &mut in_some
            };
            if !subjects.contains(&subject) {
                subjects.push(subject);
            }
        }
        for (label, subjects) in [("Checked", in_all), ("Checked in some files", in_some)] {
            if !subjects.is_empty() {
                writeln!(output, "{label}: {}.", subjects.join(", "))?;
            }
        }
        let has_engine = !self.request.options().get("engine").is_empty();
        let unchecked = match self.request.action {
            Action::Check if has_engine => "types and constraints",
            Action::Check => {
                "types, constraints, and all else that a loader refuses; for that, name its --engine"
            }
            _ => "what the records hold; check does that",
        };
        writeln!(output, "Not checked: {unchecked}.")
    }
}

/// What is looked at to find `kind`, in a few words.
fn subject(kind: FindingKind) -> &'static str {
    use FindingKind::*;
    match kind {
        TooLong => "record length",
        PartialRecord => "a whole last record",
        UnclosedQuote | StrayQuote => "quoting",
        FieldCount => "field counts",
        FieldTooLong => "field lengths",
        InvalidEncoding => "encoding",
        NulByte => "NUL bytes",
        LineEnding => "line ends",
        NewlineInField => "line breaks in fields",
        BlankRecord => "blank records",
        RepeatedHeader => "repeated headers",
        EndMarker => "end markers",
        InvalidJson | JoinedJson => "JSON syntax",
        JsonLimit => "JSON limits",
        WrongFormat => "the file's format",
        FileLimit => "the file's size and width",
        UnsafeDelimiter => "delimiters that Hadoop misreads",
        SplitInQuotes => "line breaks in quotes",
        UnsafeCodec => "compression",
        other => other.name(),
    }
}
