//! Faults of a table as a whole, which no setting cures.

use memchr::memmem;
use recspan_core::judge::Quoting;
use recspan_core::{Dialect, Separator, Terminator};

use crate::grid::{Grid, Row, usual};
use crate::sample::Text;
use crate::value::is_number;
use crate::{Doubt, prose};

/// With fewer rows, a first one that differs may just as well be the only sound one.
const ROWS_OF_A_PATTERN: usize = 5;

/// What is amiss with the rows from `first` on as a whole, under any settings.
pub(crate) fn shape_doubts(grid: &Grid, first: usize, header: bool) -> impl Iterator<Item = Doubt> {
    let rows = &grid.rows[first..];
    let (usual, count) = usual(rows.iter().map(Row::width));
    let is_one_column = usual == 1 || grid.dialect.separator() == b' ';
    let shape = match rows {
        [] => None,
        _ if are_wrapped(grid, rows) => Some(Doubt::WrappedRows),
        _ if is_one_column && prose::is_aligned(grid) => Some(Doubt::AlignedColumns),
        [head, rest @ ..] => {
            let like_head = rest
                .iter()
                .filter(|row| row.width() == head.width())
                .count();
            let is_pattern = count >= ROWS_OF_A_PATTERN
                && count * 2 > rest.len()
                && like_head * 10 <= rest.len();
            let is_sound = head.quotes != Quoting::Broken;
            (head.width() != usual && is_pattern && is_sound).then_some(Doubt::OddFirstRow {
                fields: head.width() as u64,
                usual: usual as u64,
            })
        }
    };
    let end = rows
        .split_first()
        .filter(|_| header)
        .and_then(|(head, rest)| {
            let others = rest
                .iter()
                .filter(|row| row.terminator != head.terminator)
                .count();
            let is_sound = head.quotes != Quoting::Broken;
            (is_sound && others >= ROWS_OF_A_PATTERN && others * 4 >= rest.len() * 3).then_some(
                Doubt::OddHeaderEnd {
                    is_cr: head.terminator == Terminator::Cr,
                },
            )
        });
    shape.into_iter().chain(end)
}

/// Whether most rows are one quoted field with as many separators as the header has. A spreadsheet
/// that expected another separator saves rows so.
fn are_wrapped(grid: &Grid, rows: &[Row]) -> bool {
    let separator = grid.dialect.separator();
    let inner = |row: &Row| match grid.cells(row) {
        [cell] if cell.is_quoted && row.quotes == Quoting::Sound => Some(cell.value),
        _ => None,
    };
    let count = |value| memmem::find_iter(value, &*separator).count() + 1;
    let width = inner(&rows[0]).map_or(rows[0].width(), count);
    let wrapped = rows[1..]
        .iter()
        .filter_map(inner)
        .filter(|value| count(value) >= width);
    // One column of names such as "Doe, Jane" may have no header.
    let is_phrase = inner(&rows[0])
        .is_some_and(|value| memmem::find(value, b", ").is_some() || is_number(value));
    let wrapped = wrapped.count();
    width > 1 && !is_phrase && wrapped >= 2 && wrapped * 2 > rows.len() - 1
}

/// Wrapped rows hide their separator from the stage that would look for it.
pub(crate) fn separator_in_wrapped_rows(text: Text) -> Option<Separator> {
    let text = text.first(4 << 10);
    memmem::find(text.bytes, b"\n\"")?;
    let header = text.filled_lines().next()?;
    let dialects = b",;\t|".iter().filter(|byte| header.contains(byte));
    let mut dialects = dialects.filter_map(|&byte| Dialect::new(byte, b'"', None).ok());
    let wrapping = dialects.find(|&dialect| {
        let grid = Grid::new(text, dialect);
        !grid.rows.is_empty() && are_wrapped(&grid, &grid.rows)
    });
    wrapping.map(Dialect::separator)
}
