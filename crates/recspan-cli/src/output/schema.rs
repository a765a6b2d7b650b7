//! The output of `schema` for people: a table of the columns, or with an engine its SQL.

use std::io::{self, Write};

use recspan::{InferredColumn, InferredTable, Row, printable};

use super::View;
use super::columns::{Columns, shortened};
use super::numbers::{counted, grouped};

const NAME_WIDTH: usize = 40;
const VALUE_WIDTH: usize = 26;

#[derive(Default)]
pub struct SchemaTable {
    columns: Vec<InferredColumn>,
}

impl SchemaTable {
    fn write(&self, table: &InferredTable, output: &mut dyn Write) -> io::Result<()> {
        let shown = |text: &str, width| shortened(&printable(text.as_bytes()), width);
        let titles = ["<COLUMN", "<TYPE", "NULLS", "<MIN", "<MAX", "WIDTH"];
        let mut columns = Columns::new("", &titles);
        for column in &self.columns {
            let format = column.format.iter().map(|format| format!(" as {format}"));
            let null_text = column.null_text.iter().map(|text| format!(" ({text})"));
            let [min, max] = [&column.min, &column.max]
                .map(|end| shown(end.as_deref().unwrap_or_default(), VALUE_WIDTH));
            let cells = vec![
                shown(&column.name, NAME_WIDTH),
                column.data_type.to_string() + &format.collect::<String>(),
                grouped(column.nulls) + &null_text.collect::<String>(),
                min,
                max,
                grouped(column.max_chars),
            ];
            columns.push(cells, output)?;
        }
        columns.flush(output)?;
        for column in &self.columns {
            if let Some(reason) = &column.reason {
                writeln!(output, "{}: {reason}.", shown(&column.name, NAME_WIDTH))?;
            }
        }
        let left_out = match table.left_out {
            0 => String::new(),
            count => format!(", besides {} with a fault", grouped(count)),
        };
        let (rows, files) = (counted(table.rows, "row"), counted(table.files, "file"));
        writeln!(output, "From {rows} in {files}{left_out}.")
    }
}

impl View for SchemaTable {
    fn row(&mut self, row: Row, output: &mut dyn Write) -> io::Result<()> {
        match row {
            Row::InferredColumn(column) => self.columns.push(column),
            Row::InferredTable(InferredTable { sql: Some(sql), .. }) => write!(output, "{sql}")?,
            Row::InferredTable(table) => self.write(&table, output)?,
            _ => {}
        }
        Ok(())
    }
}
