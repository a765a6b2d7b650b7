//! `--format csv`: a command's main rows, with the names of the JSON fields as columns.

use std::io::{self, Write};

use recspan::{Action, Row, Selection, printable};
use serde_json::Value;

use super::View;

pub struct Csv {
    /// A dot leads into a nested field. The header has an underscore in its place.
    columns: Vec<&'static str>,
    has_header: bool,
    is_main: fn(&Row) -> bool,
    is_terminal: bool,
}

impl Csv {
    pub fn new(action: &Action, is_terminal: bool) -> Self {
        let (columns, is_main): (&str, fn(&Row) -> bool) = match action {
            Action::Stats(options) if options.columns => (
                "path column name max_bytes max_chars widest_number empty path_hex",
                |row| matches!(row, Row::Column(_)),
            ),
            Action::Stats(_) => (
                "path bytes content_bytes unit records empty_records min max sum mean stdev p50 p90 p99 p999 \
                 terminators.lf terminators.crlf terminators.cr terminators.custom bom partial_bytes path_hex",
                |row| matches!(row, Row::Stats(_)),
            ),
            Action::Blocks { .. } => ("path index offset length replication id path_hex", |row| {
                matches!(row, Row::Block(_))
            }),
            Action::Splits {
                ownership: false, ..
            } => ("path start length partition path_hex", |row| {
                matches!(row, Row::Split(_))
            }),
            Action::Splits { .. } => (
                "path start length partition records skipped_bytes extra_bytes remote_bytes path_hex",
                |row| matches!(row, Row::Split(_)),
            ),
            Action::Read { selections, .. } => (
                match selections[..] {
                    [_, _, ..] => "offset length split_start",
                    [Selection::Line(_) | Selection::Around(_)] => "offset length number line",
                    _ => "offset length",
                },
                |row| matches!(row, Row::Record(_)),
            ),
            Action::Verify { .. } | Action::Check => (
                "kind path number offset length preview message path_hex line fields expected column name",
                |row| matches!(row, Row::Finding(_)),
            ),
            Action::Clean(_) => (
                "path out quarantine kept_records kept_bytes quarantined_records quarantined_bytes rescued_records path_hex quarantined_lines salvaged",
                |row| matches!(row, Row::Cleaned(_)),
            ),
            Action::Shard(_) => ("path out records content_bytes path_hex", |row| {
                matches!(row, Row::Shard(_))
            }),
            Action::Restore(_) => ("path content_bytes restored_bytes path_hex", |row| {
                matches!(row, Row::Restored(_))
            }),
            _ => ("path records findings path_hex rejected_records", |row| {
                matches!(row, Row::Checked(_))
            }),
        };
        Self {
            columns: columns.split_whitespace().collect(),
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
