//! Chooses the separator: the one whose rows are most alike and whose values are tidiest.

use memchr::memmem;
use recspan_core::judge::Quoting;
use recspan_core::{Dialect, Separator};

use crate::grid::{Cell, Grid, Row};
use crate::sample::{Name, Text};
use crate::value::{Sort, share, tidiness};

/// Each candidate, with how readily it is believed. The later ones are common inside values.
const CANDIDATES: [(u8, f32); 11] = [
    (b',', 1.0),
    (b'\t', 1.0),
    (b';', 0.98),
    (b'|', 0.95),
    (1, 1.0),
    (0x1f, 1.0),
    (b'^', 0.7),
    (b'~', 0.65),
    (b':', 0.58),
    (b' ', 0.55),
    (b'#', 0.5),
];
/// Runs of these bytes, such as `||` or `~|~`, separate fields too.
const OF_LONG_SEPARATORS: &[u8] = b"|$~^:#@*!%";
/// How readily each line is believed to be one value.
const ONE_COLUMN: f32 = 0.5;
const QUOTES: [u8; 3] = *b"\"'~";
/// The values whose tidiness is measured, for each reading.
const MEASURED_CELLS: usize = 300;

/// One way to cut the sample, and how well it fits.
pub(crate) struct Reading<'a> {
    pub grid: Grid<'a>,
    pub score: f32,
    /// False for the reading as one column.
    pub is_divided: bool,
}

/// Whether a table with no telling name is ever believed to have this separator.
pub(crate) fn is_usual(separator: Separator) -> bool {
    separator
        .single()
        .is_none_or(|byte| b",\t;|\x01\x1f^~".contains(&byte))
}

/// The best reading for each separator that occurs, and that as one column. The best is first.
pub(crate) fn readings(text: Text, name: Name, is_table: bool) -> Vec<Reading> {
    // What need not be a table is one only if a usual separator is in many lines.
    let lines = memchr::memchr_iter(b'\n', text.bytes).count();
    let is_frequent = |byte: u8| {
        is_usual(byte.into()) && memchr::memchr_iter(byte, text.bytes).count() * 4 >= lines
    };
    let singles = CANDIDATES
        .into_iter()
        .filter(|(byte, _)| text.bytes.contains(byte) && (is_table || is_frequent(*byte)));
    let singles = singles.filter_map(|(byte, belief)| {
        let named = if name.separator == Some(byte) && byte != b',' {
            1.2
        } else {
            1.0
        };
        Some((Separator::new(&[byte]).ok()?, belief * named))
    });
    let long = long_separator(text).map(|separator| (separator, 1.1));
    let mut readings: Vec<_> = (singles.chain(long))
        .filter_map(|(separator, belief)| best_quoted(text, separator, belief))
        .collect();
    if is_table || !readings.is_empty() {
        readings.extend(one_column(text, name));
    }
    readings.sort_by(|left, right| right.score.total_cmp(&left.score));
    readings
}

fn best_quoted(text: Text, separator: Separator, belief: f32) -> Option<Reading> {
    let quotes = QUOTES.into_iter();
    let quotes = quotes.filter(|&quote| quote == b'"' || opens_a_field(text, separator, quote));
    let has_escapes = memmem::find(text.bytes, b"\\\"").is_some();
    let escaped = has_escapes.then(|| Dialect::new(separator, b'"', Some(b'\\')));
    let may_be_data = !b", ".contains(&separator[0]) && text.bytes.contains(&b'"');
    let dialects = (quotes.map(|quote| Dialect::new(separator, quote, None)))
        .chain(escaped)
        .chain(may_be_data.then(|| Dialect::unquoted(separator, None)));
    let readings = dialects.flatten().map(|dialect| {
        let grid = Grid::new(text, dialect);
        Reading {
            score: fit(&grid, belief),
            grid,
            is_divided: true,
        }
    });
    readings
        .filter(|reading| reading.score > 0.0)
        .reduce(|best, next| if next.score > best.score { next } else { best })
}

pub(crate) fn opens_a_field(text: Text, separator: Separator, quote: u8) -> bool {
    memchr::memchr_iter(quote, text.bytes).any(|at| {
        let before = &text.bytes[..at];
        let unpadded = before.strip_suffix(b" ").unwrap_or(before);
        matches!(before, [] | [.., b'\n' | b'\r'])
            || before.ends_with(&separator)
            || unpadded.ends_with(&separator)
    })
}

/// The shortest run of several marks in the first lines, if most have it.
fn long_separator(text: Text) -> Option<Separator> {
    let lines: Vec<_> = text.first(2 << 10).filled_lines().take(8).collect();
    let runs = lines
        .iter()
        .flat_map(|line| line.split(|byte| !OF_LONG_SEPARATORS.contains(byte)));
    let shortest = runs
        .filter(|run| run.len() > 1)
        .min_by_key(|run| run.len())?;
    let holders = lines
        .iter()
        .filter(|line| memmem::find(line, shortest).is_some());
    (shortest.len() <= 4 && holders.count() * 2 >= lines.len())
        .then(|| Separator::new(shortest).ok())?
}

/// From 0 to about 1: how much `grid` looks like a table of several columns.
fn fit(grid: &Grid, belief: f32) -> f32 {
    let (width, _) = grid.usual_divided_width();
    let Some(first) = grid.rows.iter().position(|row| row.width() == width) else {
        return 0.0;
    };
    let body = &grid.rows[first..];
    // A ragged row speaks for the separator too, though less. A title says little against it.
    let likeness = |row: &Row| match row.width() {
        1 => 0.0,
        other if other == width => 1.0,
        other => 0.3 + 0.4 * share(other.min(width), other.max(width)),
    };
    let above = &grid.rows[..first];
    let weight_above = if body.len() > 1 { 0.4 } else { 1.0 };
    let sum = |rows: &[Row]| rows.iter().map(likeness).sum::<f32>();
    let regularity = (sum(body) + weight_above * sum(above))
        / (body.len() as f32 + weight_above * above.len() as f32);
    let is_weak = !is_usual(grid.dialect.separator());
    let is_typed = |cell: &Cell| Sort::of(cell.value).is_typed();
    let is_ragged =
        grid.dialect.separator() != b'\t' && grid.usual_width().1 * 3 < grid.rows.len() * 2;
    // A time or a URL is one value, however regular its colons and spaces are.
    let whole_values = body
        .iter()
        .filter(|row| is_weak && Sort::of(grid.bytes(row)).is_typed());
    if whole_values.count() * 2 >= body.len() {
        return 0.0;
    }
    // With decimal commas or lists in a column, only the first row tells the separators apart.
    let start = match grid.rows[0].width() {
        // One name above values that hold spaces or colons is one column.
        1 if is_weak && first == 1 && grid.cells(&body[0]).iter().any(is_typed) => 0.4,
        // So is one above lists of words.
        1 if is_ragged && !grid.all_cells().iter().any(is_typed) => 0.3,
        1 => 0.72,
        other if other == width => 1.0,
        _ => 0.85,
    };
    let cells = measured_cells(grid);
    // Quotes that open and close just at the separators are no accident.
    let divided = body
        .iter()
        .filter(|row| row.width() > 1 && row.quotes != Quoting::Broken);
    let quoted = divided
        .filter(|row| grid.cells(row).iter().any(|cell| cell.is_quoted))
        .count();
    let belief = belief.max(belief + (0.9 - belief) * share(quoted, body.len()));
    let broken = share(
        body.iter()
            .filter(|row| row.quotes == Quoting::Broken)
            .count(),
        body.len(),
    );
    // One value with a separator after it, or before it, is hardly two.
    let spread = share(
        body.iter().filter(|row| grid.filled(row) > 1).count(),
        body.len(),
    );
    // A few lines may have equally many words by chance.
    let is_chance = is_weak && body.len() < 4 && quoted == 0 && !cells.iter().any(is_typed);
    belief
        * if is_chance { 0.8 } else { 1.0 }
        * regularity
        * start
        * mean_tidiness(grid, cells)
        * (1.0 - 0.3 / width as f32)
        * (1.0 - 0.3 * broken)
        * (0.7 + 0.3 * spread)
}

fn measured_cells<'a>(grid: &'a Grid) -> &'a [Cell<'a>] {
    let cells = grid.all_cells();
    // The header's names tell least, so a wide table is measured from its second row.
    let skipped = grid.rows.first().map_or(0, Row::width);
    let cells = if cells.len() >= skipped + MEASURED_CELLS {
        &cells[skipped..]
    } else {
        cells
    };
    &cells[..cells.len().min(MEASURED_CELLS)]
}

fn mean_tidiness(grid: &Grid, cells: &[Cell]) -> f32 {
    let each = cells.iter().map(|cell| match cell.is_quoted {
        true if has_lone_quote(grid, cell.value) => 0.3,
        true => 1.0,
        // Prose has a space after its commas.
        false if cell.is_padded => 0.92 * tidiness(cell.value),
        false => tidiness(cell.value),
    });
    each.sum::<f32>() / cells.len().max(1) as f32
}

/// Whether a value that starts and ends with a quote is really several, as `"a";"b"` is.
fn has_lone_quote(grid: &Grid, value: &[u8]) -> bool {
    let quote = grid.dialect.quote();
    let mut runs = value.split(|&byte| byte != quote);
    grid.dialect.escape().is_none() && runs.any(|run| run.len() % 2 == 1)
}

/// Each line as one value. It has the usual separator of its name, which later rows may hold.
fn one_column(text: Text, name: Name) -> Option<Reading> {
    let grid = Grid::new(
        text,
        Dialect::new(name.separator.unwrap_or(b','), b'"', None).ok()?,
    );
    let whole = |row| Cell::new(grid.bytes(row), grid.quote());
    let cells: Vec<_> = grid.rows.iter().map(whole).take(MEASURED_CELLS).collect();
    Some(Reading {
        score: ONE_COLUMN * mean_tidiness(&grid, &cells),
        grid,
        is_divided: false,
    })
}
