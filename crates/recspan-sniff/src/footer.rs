//! Finds totals, counts and remarks below a table's last row.

use recspan_core::{Dialect, FileDialect};

use crate::grid::{Cell, Grid};
use crate::header::column_sorts;
use crate::sample::{Sample, Text};
use crate::value::{Sort, is_number, is_one_of, starts_with_word};

const MOST_LINES: usize = 8;
const TOTALS: [&str; 21] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "summe",
    "gesamt",
    "gesamtsumme",
    "insgesamt",
    "ergebnis",
    "gesamtergebnis",
    "totaal",
    "totale",
    "totalt",
    "total général",
    "suma",
    "summa",
    "razem",
    "Итого",
    "合计",
    "合計",
];
const TRAILERS: [&str; 6] = [
    "trailer",
    "trl",
    "eof",
    "end of file",
    "end of report",
    "footer",
];
const REMARKS: [&str; 9] = [
    "source:",
    "sources:",
    "note:",
    "notes:",
    "quelle:",
    "generated ",
    "exported ",
    "copyright ",
    "©",
];

/// The last lines of a file that are no rows.
#[derive(Clone, Copy, Default)]
pub(crate) struct Footer {
    /// Those for which the signs are strong.
    pub sure_lines: u64,
    /// With one above them that may as well be a row.
    pub possible_lines: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Line {
    Blank,
    Row,
    /// Words alone, which are a remark if a gap sets them off, and else a row that was cut short.
    Words,
    MaybeTotals,
    Footer,
}

/// Whether the last line that is not blank could be part of a footer. It spares most files the rest.
pub(crate) fn is_possible(end: &[u8], separator: u8, width: usize) -> bool {
    let end = end.trim_ascii_end();
    let line = &end[memchr::memrchr2(b'\n', b'\r', end).map_or(0, |at| at + 1)..];
    let mut values = line
        .split(|&byte| byte == separator)
        .map(|bytes| Cell::new(bytes, Some(b'"')).value);
    values.clone().count() < width
        || values.clone().filter(|value| !value.is_empty()).count() <= 1
        || values
            .find(|value| !value.is_empty())
            .is_some_and(|label| is_totals_label(label) || is_one_of(label, &TRAILERS))
}

/// The lines of a footer that the signs leave no doubt of, in a table whose dialect is settled.
pub fn sure_footer(sample: &Sample, dialect: &FileDialect) -> Option<u64> {
    let table = Grid::new(
        sample.text().after_lines(dialect.skip_lines),
        dialect.framing.dialect()?,
    );
    let first = usize::from(dialect.header).min(table.rows.len());
    let ends_at_lines = dialect.framing.delimiter().is_none();
    Some(find(&table, first, sample.end?).sure_lines).filter(|&lines| lines > 0 && ends_at_lines)
}

/// `table` is the file's start, whose data begins at row `first`. `end` is the file's last bytes.
pub(crate) fn find(table: &Grid, first: usize, end: &[u8]) -> Footer {
    let (width, _) = crate::grid::usual(table.rows[first..].iter().map(|row| row.width()));
    let has_like = |width: &usize| table.rows[first..].iter().any(|row| row.width() == *width);
    let width = table.rows[..first]
        .last()
        .map(|header| header.width())
        .filter(has_like)
        .unwrap_or(width);
    let text = Text {
        bytes: end,
        is_whole: true,
    };
    // The first line may be cut short, or be the header.
    let lines: Vec<_> = text.lines().skip(1).map(|(_, line)| line).collect();
    let data_rows = if table.text.is_whole {
        table.rows.len() - first
    } else {
        usize::MAX
    };
    let (mut footer, mut has_words, mut is_open, mut filled) = (Footer::default(), false, false, 0);
    for (count, line) in (1..).zip(lines.iter().rev().take(MOST_LINES)) {
        let kind = classify(table, first, width, line, filled);
        filled += usize::from(!line.trim_ascii().is_empty());
        match kind {
            // A footer has rows above it.
            _ if width < 2 || filled >= data_rows && kind != Line::Blank => break,
            Line::Blank if has_words || is_open => {
                (footer.sure_lines, has_words, is_open) = (count, false, true)
            }
            Line::Blank => {}
            Line::Words => (has_words, is_open) = (true, false),
            Line::Footer => (footer.sure_lines, has_words, is_open) = (count, false, true),
            Line::MaybeTotals => {
                footer.possible_lines = count;
                break;
            }
            Line::Row => break,
        }
    }
    footer
}

fn classify(table: &Grid, first: usize, width: usize, line: &[u8], rows_below: usize) -> Line {
    let text = Text {
        bytes: line,
        is_whole: true,
    };
    let grid = Grid::new(text, table.dialect);
    let Some(row) = grid.rows.first() else {
        return Line::Blank;
    };
    let cells = grid.cells(row);
    let Some(at) = cells.iter().position(|cell| !cell.value.is_empty()) else {
        return Line::Blank;
    };
    let (label, filled) = (cells[at].value, grid.filled(row));
    let sorts = || column_sorts(table, first, width);
    let fits_no_row = || row.width() != width || sorts().get(at).is_some_and(Option::is_some);
    let are_figures = cells[at + 1..]
        .iter()
        .all(|cell| matches!(Sort::of(cell.value), Sort::Number | Sort::Missing));
    let is_remark =
        || REMARKS.iter().any(|start| starts_with_word(label, start)) || label.starts_with(b"# ");
    match () {
        // This may be the end of a quoted field that began on an earlier line.
        _ if has_odd_quotes(line, table.dialect) => Line::Row,
        _ if is_totals_label(label) && are_figures && filled > 1 => {
            match fits_no_row()
                || leaves_a_gap(table, first, cells, rows_below)
                || adds_up(table, first, cells, rows_below)
            {
                true => Line::Footer,
                false => Line::MaybeTotals,
            }
        }
        _ if is_one_of(label, &TRAILERS) && fits_no_row() => Line::Footer,
        _ if filled == 1 && (counts_rows(label) || is_remark()) && fits_no_row() => Line::Footer,
        _ if filled == 1
            && at == 0
            && label.contains(&b' ')
            && Sort::of(label) == Sort::Text
            && fits_no_row() =>
        {
            Line::Words
        }
        _ => Line::Row,
    }
}

fn has_odd_quotes(line: &[u8], dialect: Dialect) -> bool {
    dialect.has_quotes() && memchr::memchr_iter(dialect.quote(), line).count() % 2 == 1
}

fn is_totals_label(label: &[u8]) -> bool {
    is_one_of(label.strip_suffix(b":").unwrap_or(label), &TOTALS)
}

/// `(12 rows)`, `12 rows selected.` and `Total records: 12`, as database clients print them.
fn counts_rows(label: &[u8]) -> bool {
    let words = label
        .split(|byte| !byte.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    words.clone().count() <= 4
        && words.clone().any(is_number)
        && words
            .clone()
            .any(|word| is_one_of(word, &["row", "rows", "record", "records", "total"]))
}

/// The values of one column, in the rows above the line that is being judged.
fn column<'a>(
    table: &'a Grid,
    first: usize,
    at: usize,
    rows_below: usize,
) -> impl Iterator<Item = &'a [u8]> {
    let last = table.rows.len()
        - if table.text.is_whole {
            rows_below + 1
        } else {
            0
        }
        .min(table.rows.len());
    let rows = table.rows[first.min(last)..last]
        .iter()
        .filter(|row| table.filled(row) > 0);
    rows.map(move |row| table.cells(row).get(at).map_or(&[][..], |cell| cell.value))
}

/// Whether it is empty in a column that every row fills.
fn leaves_a_gap(table: &Grid, first: usize, cells: &[Cell], rows_below: usize) -> bool {
    let mut gaps = (0..cells.len()).filter(|&at| cells[at].value.is_empty());
    gaps.any(|at| column(table, first, at, rows_below).all(|value| !value.is_empty()))
}

/// Whether one of its numbers is the sum of the column, all of which must be in view.
fn adds_up(table: &Grid, first: usize, cells: &[Cell], rows_below: usize) -> bool {
    let sums_with = |at: usize, point: u8| {
        let parse = |value: &[u8]| {
            let kept = value
                .iter()
                .filter(|&&byte| byte.is_ascii_digit() || byte == point || byte == b'-');
            let digits: String = kept
                .map(|&byte| if byte == point { '.' } else { char::from(byte) })
                .collect();
            digits.parse::<f64>().ok().filter(|_| is_number(value))
        };
        let terms: Vec<_> = column(table, first, at, rows_below)
            .filter_map(parse)
            .collect();
        let is_sum = |total: f64| {
            total != 0.0 && (terms.iter().sum::<f64>() - total).abs() <= 0.005 + total.abs() * 1e-9
        };
        terms.len() > 1 && parse(cells[at].value).is_some_and(is_sum)
    };
    table.text.is_whole && (0..cells.len()).any(|at| sums_with(at, b'.') || sums_with(at, b','))
}
