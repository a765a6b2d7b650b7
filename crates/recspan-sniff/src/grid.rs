//! A sample as one dialect reads it.

use std::ops::Range;

use memchr::{memchr2, memmem};
use recspan_core::judge::{Quoting, RowSketch, sketch_fields};
use recspan_core::{Dialect, Framing, QuoteStyle, Terminator};

use crate::sample::Text;

/// Each restart frames the rest again, so hostile input must not have many.
const MOST_RESTARTS: usize = 12;

pub(crate) struct Row {
    /// Its bytes in the text.
    pub span: Range<usize>,
    pub terminator: Terminator,
    pub quotes: Quoting,
    cells: Range<usize>,
}

impl Row {
    pub fn width(&self) -> usize {
        self.cells.len()
    }
}

/// A field as it is written.
#[derive(Clone, Copy)]
pub(crate) struct Cell<'a> {
    /// Without the spaces and the quotes around it. Escapes are left in.
    pub value: &'a [u8],
    pub is_quoted: bool,
    /// Whether a space follows the separator before it.
    pub is_padded: bool,
}

impl<'a> Cell<'a> {
    pub fn new(bytes: &'a [u8], quote: Option<u8>) -> Self {
        let trimmed = trim_spaces(bytes);
        let inner = quote.and_then(|quote| trimmed.strip_prefix(&[quote])?.strip_suffix(&[quote]));
        Self {
            value: inner.map_or(trimmed, trim_spaces),
            is_quoted: inner.is_some(),
            is_padded: bytes.first() == Some(&b' ') && !trimmed.is_empty(),
        }
    }
}

fn trim_spaces(mut bytes: &[u8]) -> &[u8] {
    while let [b' ', rest @ ..] | [rest @ .., b' '] = bytes {
        bytes = rest;
    }
    bytes
}

/// The rows that are not blank, and their cells.
pub(crate) struct Grid<'a> {
    pub text: Text<'a>,
    pub dialect: Dialect,
    pub rows: Vec<Row>,
    cells: Vec<Cell<'a>>,
}

impl<'a> Grid<'a> {
    /// A quote that runs away spoils only its own line, so that damage does not hide the rest.
    pub fn new(text: Text<'a>, dialect: Dialect) -> Self {
        let mut grid = Self {
            text,
            dialect,
            rows: Vec::new(),
            cells: Vec::new(),
        };
        let Ok(framing) = Framing::lines().with_csv(dialect) else {
            return grid;
        };
        let framing = match is_padded(text, dialect) {
            true => framing.in_style(QuoteStyle::Padded),
            false => framing,
        };
        let mut from = Some(0);
        for restarts in 0..=MOST_RESTARTS {
            let Some(start) = from else { break };
            from = grid.add_rows(&framing, start, restarts < MOST_RESTARTS);
        }
        grid
    }

    /// Returns where to go on after a quote that ran away.
    fn add_rows(&mut self, framing: &Framing, from: usize, may_restart: bool) -> Option<usize> {
        let bytes = &self.text.bytes[from..];
        let (rows, separators) = sketch_fields(framing, bytes, true);
        let mut separators = separators.into_iter().peekable();
        for mut row in rows {
            let is_cut = !self.text.is_whole && row.value.end + 1 >= bytes.len();
            // The sample's end may fall inside a sound row, but a long open one is more likely damage.
            if is_cut && !self.rows.is_empty() && row.value.len() * 2 < self.text.bytes.len() {
                break;
            }
            let line_end = memchr2(b'\n', b'\r', &bytes[row.value.clone()])
                .filter(|_| row.quotes == Quoting::Broken && may_restart)
                .map(|at| row.value.start + at);
            row.value.end = line_end.unwrap_or(row.value.end);
            let end = row.value.end;
            self.add_row(
                from,
                &row,
                std::iter::from_fn(|| separators.next_if(|&at| at < end)),
            );
            if line_end.is_some() {
                return Some(from + end + 1);
            }
        }
        None
    }

    fn add_row(&mut self, from: usize, row: &RowSketch, separators: impl Iterator<Item = usize>) {
        let bytes = &self.text.bytes[from..];
        let (first, mut start) = (self.cells.len(), row.value.start);
        let (quote, step) = (self.quote(), self.dialect.separator().len());
        for end in separators.chain([row.value.end]) {
            self.cells
                .push(Cell::new(&bytes[start.min(end)..end], quote));
            start = end + step;
        }
        if trim_spaces(&bytes[row.value.clone()]).is_empty() {
            return self.cells.truncate(first);
        }
        self.rows.push(Row {
            span: from + row.value.start..from + row.value.end,
            terminator: row.terminator,
            quotes: row.quotes,
            cells: first..self.cells.len(),
        });
    }

    pub fn quote(&self) -> Option<u8> {
        self.dialect.has_quotes().then(|| self.dialect.quote())
    }

    pub fn cells(&self, row: &Row) -> &[Cell<'a>] {
        &self.cells[row.cells.clone()]
    }

    pub fn all_cells(&self) -> &[Cell<'a>] {
        &self.cells
    }

    pub fn bytes(&self, row: &Row) -> &'a [u8] {
        &self.text.bytes[row.span.clone()]
    }

    pub fn filled(&self, row: &Row) -> usize {
        let cells = self.cells(row).iter();
        cells.filter(|cell| !cell.value.is_empty()).count()
    }

    /// The most common number of fields and the rows that have it. Of two that tie, the greater.
    pub fn usual_width(&self) -> (usize, usize) {
        usual(self.rows.iter().map(Row::width))
    }

    /// The same among the rows that have several fields.
    pub fn usual_divided_width(&self) -> (usize, usize) {
        usual(self.rows.iter().map(Row::width).filter(|&width| width > 1))
    }

    /// The rows with the usual number of fields and no quoted field that ends badly.
    pub fn sound_rows(&self) -> usize {
        let (width, _) = self.usual_width();
        let is_sound = |row: &&Row| row.width() == width && row.quotes != Quoting::Broken;
        self.rows.iter().filter(is_sound).count()
    }

    pub fn faulty_rows(&self) -> usize {
        self.rows.len() - self.sound_rows()
    }
}

/// Whether quoted fields start after a space, as in `1, "a, b"`.
fn is_padded(text: Text, dialect: Dialect) -> bool {
    let separator = dialect.separator();
    dialect.has_quotes()
        && separator != b' '
        && memmem::find(
            text.bytes,
            &[separator[separator.len() - 1], b' ', dialect.quote()],
        )
        .is_some()
}

pub(crate) fn usual(widths: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut widths: Vec<_> = widths.collect();
    widths.sort_unstable();
    let runs = widths.chunk_by(|left, right| left == right);
    runs.max_by_key(|run| run.len())
        .map_or((0, 0), |run| (run[0], run.len()))
}
