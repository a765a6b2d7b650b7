//! Finds what stands above the header: a `sep=` line, comments, and a title.

use recspan_core::Separator;
use recspan_core::judge::Quoting;

use crate::grid::{Grid, Row};
use crate::header::{Votes, looks_like_names};
use crate::sample::Text;
use crate::value::{Sort, starts_with_word};

/// More rows than this above a header are no title.
const MOST_TITLE_ROWS: usize = 40;

/// The separator that a first line such as `sep=;` names, as Excel reads it.
pub(crate) fn named_separator(text: Text) -> Option<Separator> {
    let unquoted = text.bytes.strip_prefix(b"\"").unwrap_or(text.bytes);
    match unquoted
        .get(4..)
        .filter(|_| starts_with_word(unquoted, "sep="))?
    {
        [b'\\', b't', b'\r' | b'\n', ..] => Separator::new(b"\t").ok(),
        // Saving such a file again pads the line like a row.
        [byte, next, ..] if b"\r\n\"".contains(next) || next == byte => {
            Separator::new(&[*byte]).ok()
        }
        _ => None,
    }
}

/// Where the first line starts that is neither blank nor a comment, and where the last comment does.
pub(crate) fn comments(text: Text) -> (usize, Option<usize>) {
    let is_comment = |line: &[u8]| matches!(line, [b'#' | b'%', ..] | [b'/', b'/', ..]);
    if !is_comment(text.bytes.trim_ascii_start()) {
        return (0, None);
    }
    let mut last = None;
    for (offset, line) in text.lines() {
        if is_comment(line) {
            last = Some(offset);
        } else if !line.trim_ascii().is_empty() {
            return (offset, last);
        }
    }
    (0, None)
}

/// Whether the first row, which starts like a comment, belongs to the table: `#id,name` or `#fff,white`.
pub(crate) fn is_commented_row(grid: &Grid) -> bool {
    let [first, _, ..] = &grid.rows[..] else {
        return false;
    };
    let (width, _) = crate::grid::usual(grid.rows[1..].iter().map(Row::width));
    let votes = Votes::of(grid, 1);
    let is_sentence =
        grid.bytes(first).get(1) == Some(&b' ') && !Votes::of(grid, 0).is_sure_header();
    let is_one_word = width == 1 && !grid.bytes(first).contains(&b' ');
    first.width() == width
        && (grid.filled(first) > 1 || is_one_word)
        && !votes.is_sure_header()
        && !is_sentence
}

/// The index of the row at which the table starts.
///
/// What is above must be narrower than the table, and the row itself a header on positive signs. A
/// damaged header is thus never skipped, since data follows it.
pub(crate) fn first_row(grid: &Grid) -> usize {
    let (width, _) = grid.usual_divided_width();
    let mut fills: Vec<_> = grid.rows.iter().map(|row| grid.filled(row)).collect();
    fills.sort_unstable();
    let usual_fill = fills.get(fills.len() * 3 / 4).copied().unwrap_or(0);
    let is_full = |row: &Row| {
        let filled = grid.filled(row);
        row.width() == width
            && row.quotes != Quoting::Broken
            && filled > 1
            && (filled * 2 > usual_fill || filled * 2 > width)
    };
    let leading_empty = grid
        .rows
        .iter()
        .take_while(|row| grid.filled(row) == 0)
        .count();
    let fallback = if leading_empty < grid.rows.len()
        && leading_empty > 0
        && Votes::of(grid, leading_empty).is_sure_header()
    {
        leading_empty
    } else {
        0
    };
    let full = grid.rows.iter().take(MOST_TITLE_ROWS).position(is_full);
    let Some(mut first) = full else {
        return fallback;
    };
    if let Some(later) = after_key_value_block(grid, first) {
        first = later;
    }
    // Data under a row of words that is not as wide: that row is a damaged header.
    if first > 0
        && !Votes::of(grid, first).is_sure_header()
        && grid.filled(&grid.rows[first - 1]) > 0
    {
        let row = &grid.rows[first - 1];
        let has_separator = grid.bytes(row).contains(&grid.dialect.separator()[0]);
        first -=
            usize::from(has_separator && (row.width() != width || row.quotes == Quoting::Broken));
    }
    if first == 0 {
        return 0;
    }
    let (above, row) = (&grid.rows[..first], &grid.rows[first]);
    let votes = Votes::of(grid, first);
    let is_set_off = is_after_gap(grid, first);
    let are_single = above
        .iter()
        .all(|row| grid.filled(row) <= 1 && row.quotes != Quoting::Broken);
    let is_plausible =
        votes.against == 0 && looks_like_names(grid.cells(row)) && first + 1 < grid.rows.len();
    // Rows of one column, with a stray separator in one of them, have no title.
    let is_table = grid.rows[first..]
        .iter()
        .filter(|row| row.width() == width)
        .count()
        * 2
        > grid.rows.len() - first
        && (grid.rows.len() - first > 1 || first == 1);
    // Padded like a row, a word or two may be a row with empty values.
    let is_phrase = above[0].width() == 1
        || grid.cells(&above[0])[0]
            .value
            .split(|&byte| byte == b' ')
            .count()
            > 2;
    let is_title = votes.is_sure_header() && (votes.against == 0 || are_single || is_set_off)
        || is_plausible && are_single && (is_set_off || width > 2 && is_phrase);
    if is_title && is_table && !holds_data(grid, above) {
        first
    } else {
        fallback
    }
}

/// Whether a blank line or an empty row comes just before this row.
fn is_after_gap(grid: &Grid, index: usize) -> bool {
    let (before, row) = (&grid.rows[index - 1], &grid.rows[index]);
    grid.filled(before) == 0
        || grid
            .text
            .from(before.span.end)
            .lines_before(row.span.start - before.span.end)
            > 1
}

/// In a narrow table, lines such as `Exported,2026-03-02` are as wide as the header. A gap and a sure
/// header below them set them apart.
fn after_key_value_block(grid: &Grid, first: usize) -> Option<usize> {
    let is_pair = |row: &Row| grid.filled(row) <= 2;
    let pairs = grid.rows[first..]
        .iter()
        .take(8)
        .take_while(|row| is_pair(row))
        .count();
    let last = (first + pairs).min(grid.rows.len().saturating_sub(2));
    let has_figure = |row: &Row| {
        grid.cells(row)
            .get(1)
            .is_some_and(|cell| Sort::of(cell.value) == Sort::Number)
    };
    let is_own_table = |rows: &[Row]| rows.len() > 2 && rows[1..].iter().all(has_figure);
    (first + 1..=last).find(|&index| {
        let (row, votes) = (&grid.rows[index], || Votes::of(grid, index));
        row.width() == grid.rows[first].width()
            && grid.filled(row) == row.width()
            && is_after_gap(grid, index)
            && votes().by_sort > 0
            && votes().against == 0
            && !is_own_table(&grid.rows[first..index])
    })
}

/// Whether these rows are a table of their own, which must not be set aside as a title.
fn holds_data(grid: &Grid, rows: &[Row]) -> bool {
    let is_data = |row: &&Row| {
        let cells = grid.cells(row);
        let typed = cells
            .iter()
            .filter(|cell| Sort::of(cell.value).is_typed())
            .count();
        grid.filled(row) > 1 && (Sort::of(cells[0].value).is_typed() || typed > 1)
    };
    rows.iter().filter(is_data).count() >= 2
}
