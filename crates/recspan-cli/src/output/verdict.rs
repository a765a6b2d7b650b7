//! The closing lines of `check`, `verify` and `report`: what was found, what was looked for, and
//! what to run next.

use std::collections::BTreeMap;
use std::io::{self, Write};

use recspan::{Action, Budget, FilePath, FindingKind, Request, Row, printable};
use recspan_report::Advice;

use super::numbers::{counted, grouped};
use super::summary::Passing;

pub struct Verdict {
    request: Request,
    is_verbose: bool,
    advice: Advice,
    /// Those that were read to their end.
    files: u64,
    flagged_files: u64,
    failed_files: u64,
    findings: u64,
    /// Whether the last row was a finding, as one on all files together is.
    ends_in_finding: bool,
    has_failed: bool,
    budget: Option<Budget>,
    /// That of the first file that has one.
    statement: Option<String>,
    unchecked: Vec<String>,
    /// In how many files each kind was looked for.
    checked: BTreeMap<FindingKind, u64>,
}

impl Verdict {
    pub fn new(request: &Request, is_verbose: bool) -> Self {
        Self {
            request: request.clone(),
            is_verbose,
            advice: Advice::default(),
            files: 0,
            flagged_files: 0,
            failed_files: 0,
            findings: 0,
            ends_in_finding: false,
            has_failed: false,
            budget: None,
            statement: None,
            unchecked: Vec::new(),
            checked: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, row: &Row) {
        self.advice.add(row);
        match row {
            Row::Checked(file) => {
                (self.files, self.ends_in_finding) = (self.files + 1, false);
                self.flagged_files += u64::from(file.findings > 0);
                self.findings += file.findings;
                self.statement = self.statement.take().or_else(|| file.statement.clone());
                if self.unchecked.is_empty() {
                    self.unchecked.clone_from(&file.unchecked);
                }
                for &kind in &file.checked {
                    *self.checked.entry(kind).or_default() += 1;
                }
            }
            Row::Budget(budget) => self.budget = Some(*budget),
            Row::Finding(_) => self.ends_in_finding = true,
            Row::Error(_) => {
                (self.failed_files, self.ends_in_finding) = (self.failed_files + 1, false)
            }
            _ => {}
        }
    }

    /// The job as a whole failed.
    pub fn fail(&mut self) {
        self.has_failed = true;
    }

    /// Whether the one file's own line says all that a summary would.
    pub fn is_of_one_file(&self) -> bool {
        self.files == 1 && self.failed_files == 0 && !self.has_failed && !self.ends_in_finding
    }

    pub fn write(
        &self,
        passing: &Passing,
        has_text_above: bool,
        output: &mut dyn Write,
    ) -> io::Result<()> {
        let action = &self.request.action;
        match action {
            // The error, or the warning that no files were found, has said all that is known.
            _ if self.files == 0 => return Ok(()),
            Action::Report { .. } if self.has_failed => return Ok(()),
            Action::Report { out, .. } => {
                let page = FilePath::from(out.as_os_str());
                return writeln!(output, "{} See {page}", self.summary(passing));
            }
            _ if self.is_of_one_file() => {}
            _ => writeln!(
                output,
                "{}{}",
                if has_text_above { "\n" } else { "" },
                self.summary(passing)
            )?,
        }
        if let Some(budget) = &self.budget {
            writeln!(output, "{}", super::budget::sentence(budget))?;
        }
        self.write_statement(output)?;
        if !self.unchecked.is_empty() {
            writeln!(output, "Not checked: {}.", self.unchecked.join("; "))?;
        }
        if self.is_verbose {
            self.write_checked(output)?;
        }
        if let Action::Check = action
            && let Some(command) = self.advice.command(&self.request)
        {
            writeln!(output, "To set the offenders aside: {command}")?;
        }
        Ok(())
    }

    fn write_statement(&self, output: &mut dyn Write) -> io::Result<()> {
        let (Some(engine), Some(statement)) = (self.request.inputs.load.engine, &self.statement)
        else {
            return Ok(());
        };
        let evidence = if engine.is_tested() {
            ""
        } else {
            ", by its maker's documentation (not run)"
        };
        let scope = if self.files == 1 {
            ""
        } else {
            "; --format json has each file's"
        };
        writeln!(
            output,
            "Judged for this load{evidence}{scope}:\n  {}",
            printable(statement.as_bytes())
        )
    }

    /// Failures come first, so that nobody takes the line for a pass.
    fn summary(&self, passing: &Passing) -> String {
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
        let found = match (self.findings, self.ends_in_finding) {
            (0, true) => format!("Too few rows in {files}."),
            (0, false) if passing.files > 0 => passing.line(other),
            (0, false) => format!("No findings in {files}."),
            (findings, _) if self.files == 1 => {
                format!("{} in {files}.", counted(findings, "finding"))
            }
            (findings, _) => {
                let rest = match passing.files {
                    0 => String::new(),
                    _ => format!("\n{}", passing.line("other file")),
                };
                format!(
                    "{} in {} of {files}.{rest}",
                    counted(findings, "finding"),
                    grouped(self.flagged_files)
                )
            }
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
        UnsupportedDialect => "what the loader can be told",
        NotARow => "titles and footers",
        MisreadValue => "values that load altered",
        UnsafeCodec => "compression",
        HeaderMismatch => "headers",
        TooFewRows => "the number of rows",
        other => other.name(),
    }
}
