//! A table that streams: it holds back only enough rows to choose its widths.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use unicode_width::UnicodeWidthStr;

const HELD_ROWS: usize = 1000;
const HELD_TIME: Duration = Duration::from_secs(10);

pub struct Columns {
    /// Whether each column is aligned to the left, and its width so far.
    columns: Vec<(bool, usize)>,
    indent: &'static str,
    header: Option<Vec<String>>,
    held: Vec<Vec<String>>,
    flushed: Instant,
}

impl Columns {
    /// A title that starts with `<` is aligned to the left.
    pub fn new(indent: &'static str, titles: &[&str]) -> Self {
        Self {
            columns: titles
                .iter()
                .map(|title| (title.starts_with('<'), 0))
                .collect(),
            indent,
            header: Some(
                titles
                    .iter()
                    .map(|title| title.trim_start_matches('<').to_owned())
                    .collect(),
            ),
            held: Vec::new(),
            flushed: Instant::now(),
        }
    }

    pub fn push(&mut self, row: Vec<String>, output: &mut dyn Write) -> io::Result<()> {
        self.held.extend(self.header.take());
        self.held.push(row);
        if self.held.len() < HELD_ROWS && self.flushed.elapsed() < HELD_TIME {
            Ok(())
        } else {
            self.flush(output)
        }
    }

    pub fn flush(&mut self, output: &mut dyn Write) -> io::Result<()> {
        for row in &self.held {
            for ((_, width), cell) in self.columns.iter_mut().zip(row) {
                *width = cell.width().max(*width);
            }
        }
        let mut text = String::new();
        for row in self.held.drain(..) {
            text.push_str(self.indent);
            // Spaces are owed until text follows, so that no line ends in padding.
            let mut owed = 0;
            for (&(to_left, width), cell) in self.columns.iter().zip(&row) {
                let padding = width - cell.width();
                owed += if to_left { 0 } else { padding };
                if !cell.is_empty() {
                    text.extend(std::iter::repeat_n(' ', std::mem::take(&mut owed)));
                    text.push_str(cell);
                }
                owed += 2 + if to_left { padding } else { 0 };
            }
            text.push('\n');
        }
        self.flushed = Instant::now();
        output.write_all(text.as_bytes())
    }
}

/// `text`, cut short with `…` if it takes more than `width` columns of a terminal.
pub fn shortened(text: &str, width: usize) -> String {
    let mut characters = text.char_indices();
    match characters
        .find(|&(start, character)| text[..start + character.len_utf8()].width() > width)
    {
        Some((start, _)) => format!("{}…", &text[..start]),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_characters_keep_a_table_in_line() {
        let (mut columns, mut output) = (Columns::new("", &["<A", "<B"]), Vec::new());
        for name in ["日本", "abc"] {
            let row = vec![name.to_owned(), "x".to_owned()];
            columns.push(row, &mut output).unwrap();
        }
        columns.flush(&mut output).unwrap();
        assert_eq!(output, "A     B\n日本  x\nabc   x\n".as_bytes());
    }
}
