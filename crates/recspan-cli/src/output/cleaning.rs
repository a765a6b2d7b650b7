//! The output of `clean` and `restore` for people.

use std::io::{self, Write};

use recspan::{Action, Budget, CleanOutcome, Layout, Respelled, Row, printable};

use super::columns::Columns;
use super::numbers::{counted, grouped, size};
use super::{View, budget, summary};

pub struct CleaningTable {
    columns: Columns,
    is_filter: bool,
    /// The findings on whole files.
    findings: Vec<String>,
    layouts: Vec<Layout>,
    /// Summed over the files.
    respelled: Vec<Respelled>,
    /// That of the first converted file.
    statement: Option<String>,
    has_rejects: bool,
    budget: Option<Budget>,
    outcome: Option<CleanOutcome>,
}

impl CleaningTable {
    pub fn new(action: &Action) -> Self {
        let titles: &[&str] = match action {
            Action::Clean(_) => &["ROWS", "REPAIRED", "SET ASIDE", "REJECTED", "<CLEAN FILE"],
            _ => &["CONTENT", "FROM QUARANTINE", "<RESTORED FILE"],
        };
        Self {
            columns: Columns::new("", titles),
            is_filter: matches!(action, Action::Clean(options) if options.is_filter()),
            findings: Vec::new(),
            layouts: Vec::new(),
            respelled: Vec::new(),
            statement: None,
            has_rejects: false,
            budget: None,
            outcome: None,
        }
    }
}

impl View for CleaningTable {
    fn row(&mut self, row: Row, output: &mut dyn Write) -> io::Result<()> {
        let cells = match row {
            Row::Cleaned(file) => {
                let Some(out) = file.out else {
                    return Ok(());
                };
                self.statement = self.statement.take().or(file.statement);
                self.has_rejects |= file.quarantined_records > 0;
                let counts = [
                    file.rows,
                    file.repaired_records,
                    file.dropped_lines,
                    file.quarantined_records,
                ];
                let out = printable(out.as_bytes()).into_owned();
                counts.map(grouped).into_iter().chain([out]).collect()
            }
            Row::Respelled(column) => {
                match self
                    .respelled
                    .iter_mut()
                    .find(|known| known.name == column.name)
                {
                    Some(known) => {
                        (known.values, known.nulls) =
                            (known.values + column.values, known.nulls + column.nulls)
                    }
                    None => self.respelled.push(column),
                }
                return Ok(());
            }
            Row::Layout(layout) => {
                self.layouts.push(layout);
                return Ok(());
            }
            // The list of layouts says it for all such files.
            Row::Finding(finding) if !finding.is_of_a_layout => {
                self.findings.push(format!(
                    "{}: {}: {}",
                    finding.path, finding.kind, finding.message
                ));
                return Ok(());
            }
            Row::Restored(file) => vec![
                size(file.content_bytes),
                size(file.restored_bytes),
                file.path.to_string(),
            ],
            Row::Budget(budget) => {
                self.budget = Some(budget);
                return Ok(());
            }
            Row::Outcome(outcome) => {
                self.outcome = Some(outcome);
                return Ok(());
            }
            _ => return Ok(()),
        };
        self.columns.push(cells, output)
    }

    fn finish(&mut self, output: &mut dyn Write) -> io::Result<()> {
        self.columns.flush(output)?;
        (self.findings.iter()).try_for_each(|finding| writeln!(output, "{finding}"))?;
        for column in &self.respelled {
            let from = column
                .format
                .as_ref()
                .map_or(String::new(), |format| format!(" from {format}"));
            let changes = [
                (column.values, format!("respelled{from}")),
                (column.nulls, "made NULL".to_owned()),
            ];
            let made = changes.iter().filter(|(count, _)| *count > 0);
            let made: Vec<_> = made
                .map(|(count, what)| format!("{} {what}", counted(*count, "value")))
                .collect();
            writeln!(
                output,
                "{}: {}",
                column.name,
                printable(made.join(", ").as_bytes())
            )?;
        }
        summary::write_layouts(&self.layouts, output)?;
        if let Some(budget) = &self.budget {
            writeln!(output, "{}", budget::sentence(budget))?;
        }
        let Some(outcome) = &self.outcome else {
            return Ok(());
        };
        if let Some(list) = outcome.rejects.as_ref().filter(|_| self.has_rejects) {
            writeln!(
                output,
                "The rejected rows are listed in {}.",
                printable(list.as_bytes())
            )?;
        }
        if let Some(statement) = self.statement.as_ref().filter(|_| outcome.success) {
            let others = if outcome.written_files + outcome.resumed_files > 1 {
                "the first file"
            } else {
                "it"
            };
            writeln!(output, "Load {others} with:")?;
            statement
                .lines()
                .try_for_each(|line| writeln!(output, "  {}", printable(line.as_bytes())))?;
        }
        let mut line = format!("{} written", counted(outcome.written_files, "file"));
        for (count, what) in [
            (outcome.resumed_files, "finished earlier"),
            (outcome.unchanged_files, "unchanged and not written"),
        ] {
            if count > 0 {
                line += &format!(", {} {what}", grouped(count));
            }
        }
        let warning = match (outcome.success, self.is_filter) {
            (true, _) => "",
            (false, true) => " The run did not succeed, so do not commit its output.",
            (false, false) => " The run did not succeed, so there is no _SUCCESS.",
        };
        writeln!(
            output,
            "{line}, {} skipped as hidden, {} failed.{warning}",
            grouped(outcome.hidden_names),
            grouped(outcome.failed_files)
        )
    }
}
