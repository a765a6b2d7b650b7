//! Chooses the quote and the escape, for a known separator. Double quotes and no escape are the
//! default, and it takes more than one damaged row to leave it.

use memchr::{memchr_iter, memmem};
use recspan_core::judge::Quoting;
use recspan_core::{Dialect, Separator};

use crate::grid::{Grid, Row};
use crate::sample::Text;
use crate::separator::opens_a_field;

/// The best dialect, and one that fits as well and gives other rows.
pub(crate) fn choose(text: Text, separator: Separator) -> Option<(Dialect, Option<Dialect>)> {
    let usual = Dialect::new(separator, b'"', None).ok()?;
    let bare = Dialect::unquoted(separator, None).ok()?;
    let other_quotes = b"'~"
        .iter()
        .filter(|&&quote| opens_a_field(text, separator, quote));
    let mut others = other_quotes
        .filter_map(|&quote| Dialect::new(separator, quote, None).ok())
        .peekable();
    let has_quotes = text.bytes.contains(&b'"');
    // Hive's separators are chosen so that nothing needs quotes.
    let is_hive = separator == 1 || separator == 0x1f;
    if !has_quotes && others.peek().is_none() && !text.bytes.contains(&b'\\') {
        return Some((if is_hive { bare } else { usual }, None));
    }
    let quoted = with_best_escape(Grid::new(text, usual));
    let mut others = others.map(|dialect| with_best_escape(Grid::new(text, dialect)));
    if let Some(other) = others.find(|other| is_better_quote(other, &quoted)) {
        return Some((other.dialect, None));
    }
    if !(is_hive || separator == b'\t' || separator == b'|') {
        return Some((quoted.dialect, None));
    }
    let unquoted = with_best_escape(Grid::new(text, bare));
    let (wrapped, loose) = (
        rows_with_quoted_field(&quoted),
        rows_with_loose_quotes(&quoted),
    );
    let is_dump = wrapped == 0 && quoted.all_cells().iter().any(|cell| cell.value == b"\\N");
    let fits_bare = unquoted.faulty_rows() <= odd_widths(&quoted);
    let least = match quoted.rows.iter().any(|row| row.quotes == Quoting::InField) {
        _ if separator == b'|' => 3.min(unquoted.rows.len().saturating_sub(1)).max(2),
        true => 1,
        false => 2,
    };
    Some(match fits_bare && loose > wrapped {
        true if loose >= least => (unquoted.dialect, None),
        true if !is_hive && !is_dump => (quoted.dialect, Some(unquoted.dialect)),
        _ if is_dump || is_hive && wrapped == 0 => (unquoted.dialect, None),
        _ => (quoted.dialect, None),
    })
}

fn odd_widths(grid: &Grid) -> usize {
    grid.rows.len() - grid.usual_width().1
}

/// Whether a quoted field holds lines that each have the table's number of fields.
fn joins_whole_rows(grid: &Grid, row: &Row) -> bool {
    let bytes = grid.bytes(row);
    let (width, _) = grid.usual_width();
    let fields = |line| memmem::find_iter(line, &*grid.dialect.separator()).count() + 1;
    let mut lines = bytes.split(|&byte| byte == b'\n');
    width > 1 && lines.all(|line| fields(line) == width)
}

fn has_loose_quotes(grid: &Grid, row: &Row) -> bool {
    row.quotes != Quoting::Sound || grid.bytes(row).contains(&b'\n') && joins_whole_rows(grid, row)
}

fn rows_with_quoted_field(grid: &Grid) -> usize {
    let has_one = |row: &&Row| {
        grid.cells(row).iter().any(|cell| cell.is_quoted) && !has_loose_quotes(grid, row)
    };
    grid.rows.iter().filter(has_one).count()
}

/// A row that joins lines has a loose quote on two of them.
fn rows_with_loose_quotes(grid: &Grid) -> usize {
    let loose = grid.rows.iter().filter(|row| has_loose_quotes(grid, row));
    loose
        .map(|row| 1 + usize::from(grid.bytes(row).contains(&b'\n')))
        .sum()
}

/// An apostrophe may well start a value, so it is the quote only where it wraps values by habit, or
/// keeps rows whole.
fn is_better_quote(other: &Grid, usual: &Grid) -> bool {
    let quote = other.dialect.quote();
    let wrapped_rows = |grid: &Grid, quote: u8| {
        let is_wrapped = |row: &&Row| {
            let mut cells = grid.cells(row).iter();
            cells.any(|cell| cell.is_quoted && grid.dialect.quote() == quote)
        };
        grid.rows.iter().filter(is_wrapped).count()
    };
    let wrapped = wrapped_rows(other, quote);
    let mends_rows = odd_widths(other) < odd_widths(usual);
    // A header alone may be quoted.
    let is_habit = wrapped * 3 >= other.rows.len()
        || other
            .rows
            .first()
            .is_some_and(|row| other.cells(row).iter().all(|cell| cell.is_quoted));
    wrapped > wrapped_rows(usual, b'"')
        && (mends_rows || is_habit && odd_widths(other) <= odd_widths(usual) + wrapped / 4)
}

/// A backslash is the escape if rows are sounder for it, and it stands only where an escape would.
fn with_best_escape(grid: Grid) -> Grid {
    let (bytes, separator) = (grid.text.bytes, grid.dialect.separator());
    let (mut needed, mut needless, mut next) = (0, 0, 0);
    for at in memchr_iter(b'\\', bytes) {
        match bytes.get(at + 1) {
            _ if at < next => continue,
            Some(&byte) if Some(byte) == grid.quote() || byte == separator[0] || byte == b'\n' => {
                needed += 1
            }
            None
            | Some(b'\\' | b'"' | b'\'' | b'n' | b'r' | b't' | b'N' | b'0' | b'\r' | b'u' | b'/') =>
                {}
            Some(_) => needless += 1,
        }
        next = at + 2;
    }
    let escaped = match grid.quote() {
        _ if needed <= needless => return grid,
        Some(quote) => Dialect::new(separator, quote, Some(b'\\')),
        None => Dialect::unquoted(separator, Some(b'\\')),
    };
    let Ok(escaped) = escaped.map(|dialect| Grid::new(grid.text, dialect)) else {
        return grid;
    };
    let mended = grid.faulty_rows().saturating_sub(escaped.faulty_rows());
    // A writer that doubles its quotes does not escape them too.
    let doubles = |row: &&Row| {
        let mut cells = escaped.cells(row).iter();
        cells.any(|cell| {
            let pair = memmem::find(cell.value, &[escaped.dialect.quote(); 2]);
            cell.is_quoted && pair.is_some() && !cell.value.contains(&b'\\')
        })
    };
    match mended > escaped.rows.iter().filter(doubles).count() {
        true => escaped,
        false => grid,
    }
}
