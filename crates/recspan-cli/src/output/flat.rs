//! `--format csv`: a command's main rows, with the names of the JSON fields as columns.

use std::io::{self, Write};

use recspan::{Action, Row, Selection, printable};
use serde_json::Value;

use super::View;

/// A line for each row's struct, which scripts/row_schemas.py writes.
const COLUMNS: &str = include_str!("csv_columns.txt");

pub struct Csv {
    /// A dot leads into a nested field. The header has an underscore in its place.
    columns: Vec<&'static str>,
    has_header: bool,
    is_main: fn(&Row) -> bool,
    is_terminal: bool,
}

impl Csv {
    pub fn new(action: &Action, is_terminal: bool) -> Self {
        let (name, is_main): (&str, fn(&Row) -> bool) = match action {
            Action::Stats(options) if options.columns => {
                ("Column", |row| matches!(row, Row::Column(_)))
            }
            Action::Stats(_) => ("FileStats", |row| matches!(row, Row::Stats(_))),
            Action::Blocks { .. } => ("Block", |row| matches!(row, Row::Block(_))),
            Action::Splits { .. } => ("Split", |row| matches!(row, Row::Split(_))),
            Action::Read { .. } => ("Record", |row| matches!(row, Row::Record(_))),
            Action::Verify { .. } | Action::Check => {
                ("Finding", |row| matches!(row, Row::Finding(_)))
            }
            Action::Clean(_) => ("CleanedFile", |row| matches!(row, Row::Cleaned(_))),
            Action::Schema => ("InferredColumn", |row| {
                matches!(row, Row::InferredColumn(_))
            }),
            Action::Shard(_) => ("Shard", |row| matches!(row, Row::Shard(_))),
            Action::Restore(_) => ("RestoredFile", |row| matches!(row, Row::Restored(_))),
            _ => ("CheckedFile", |row| matches!(row, Row::Checked(_))),
        };
        let never_set: &[&str] = match action {
            Action::Splits {
                ownership: false, ..
            } => &["records", "skipped_bytes", "extra_bytes", "remote_bytes"],
            Action::Read { selections, .. } => match selections[..] {
                [_, _, ..] => &["number", "line"],
                [Selection::Line(_) | Selection::Around(_)] => &["split_start"],
                _ => &["split_start", "number", "line"],
            },
            _ => &[],
        };
        let columns = (COLUMNS.lines().filter_map(|line| line.split_once(' ')))
            .filter(|(row, _)| *row == name)
            .flat_map(|(_, columns)| columns.split(' '))
            .filter(|column| !never_set.contains(column));
        Self {
            columns: columns.collect(),
            has_header: false,
            is_main,
            is_terminal,
        }
    }

    fn write_header(&mut self, output: &mut dyn Write) -> io::Result<()> {
        if std::mem::replace(&mut self.has_header, true) {
            return Ok(());
        }
        writeln!(output, "{}", self.columns.join(",").replace('.', "_"))
    }

    fn cell(&self, value: &Value) -> String {
        let text = match value {
            Value::String(text) if self.is_terminal => printable(text.as_bytes()),
            Value::String(text) => text.into(),
            Value::Null => return String::new(),
            other => return other.to_string(),
        };
        // A spreadsheet would run these. The apostrophe is its own mark for text.
        let is_formula =
            text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
        if is_formula && text != "-" {
            format!("'{text}")
        } else {
            text.into_owned()
        }
    }
}

impl View for Csv {
    fn row(&mut self, row: Row, output: &mut dyn Write) -> io::Result<()> {
        if !(self.is_main)(&row) {
            return Ok(());
        }
        self.write_header(output)?;
        let fields = serde_json::to_value(row)?;
        let cells = self
            .columns
            .iter()
            .map(|column| self.cell(column.split('.').fold(&fields, |value, name| &value[name])));
        let mut line = csv::WriterBuilder::new()
            .buffer_capacity(256)
            .from_writer(Vec::new());
        line.write_record(cells)?;
        output.write_all(&line.into_inner().map_err(|error| error.into_error())?)
    }

    fn finish(&mut self, output: &mut dyn Write) -> io::Result<()> {
        self.write_header(output)
    }
}
