//! Tells whether a row names the columns below it.

use recspan_core::judge::Quoting;

use crate::grid::{Cell, Grid, Row};
use crate::value::{Sort, is_one_of};

/// The rows that a candidate is compared with.
const ROWS_BELOW: usize = 24;
const COMPARED_COLUMNS: usize = 64;

/// Words that name columns, and are seldom values.
const COLUMN_WORDS: [&str; 44] = [
    "id",
    "name",
    "date",
    "time",
    "timestamp",
    "year",
    "type",
    "code",
    "title",
    "description",
    "value",
    "key",
    "city",
    "country",
    "state",
    "region",
    "address",
    "email",
    "phone",
    "url",
    "status",
    "category",
    "label",
    "text",
    "comment",
    "note",
    "notes",
    "amount",
    "price",
    "quantity",
    "count",
    "number",
    "item",
    "product",
    "customer",
    "user",
    "age",
    "column",
    "field",
    "datum",
    "nr",
    "nom",
    "nombre",
    "fecha",
];

/// The columns that speak for a row's being a header, and against.
#[derive(Clone, Copy, Default)]
pub(crate) struct Votes {
    /// A word stands above numbers, dates or the like.
    pub by_sort: usize,
    /// The value is a usual name for a column.
    pub by_word: usize,
    /// The value is like those below it.
    pub against: usize,
}

impl Votes {
    pub fn of(grid: &Grid, index: usize) -> Self {
        let (row, below) = (&grid.rows[index], &grid.rows[index + 1..]);
        let cells = grid.cells(row);
        let (width, _) = crate::grid::usual(below.iter().take(ROWS_BELOW).map(Row::width));
        let below = below
            .iter()
            .filter(|other| other.width() == width && grid.bytes(other) != grid.bytes(row));
        let below: Vec<_> = below.take(ROWS_BELOW).map(|row| grid.cells(row)).collect();
        if row.quotes == Quoting::Broken || row.width() != width && !below.is_empty() {
            return Self::of_damaged(grid, index, width);
        }
        let mut votes = Self::default();
        for (at, cell) in cells.iter().enumerate().take(COMPARED_COLUMNS) {
            let column: Vec<_> = below
                .iter()
                .filter_map(|cells| Some(cells.get(at)?.value))
                .collect();
            votes.add(cell.value, &column);
        }
        if is_numbered(cells, &below) {
            (votes.by_sort, votes.against) = (votes.by_sort + 1, 0);
        }
        votes
    }

    /// A damaged row is out of step with its columns, but a header is still words above numbers.
    fn of_damaged(grid: &Grid, index: usize, width: usize) -> Self {
        let separator = grid.dialect.separator();
        let pieces = grid
            .bytes(&grid.rows[index])
            .split(|byte| separator.contains(byte));
        let pieces = pieces.map(without_damage).filter(|piece| !piece.is_empty());
        let is_figure = |piece: &&[u8]| {
            Sort::of(piece).is_typed()
                || piece
                    .iter()
                    .all(|byte| !byte.is_ascii_alphabetic() && byte.is_ascii())
        };
        let against = pieces.clone().filter(is_figure).count();
        let typed_columns = column_sorts(grid, index + 1, width)
            .into_iter()
            .flatten()
            .count();
        Self {
            by_sort: if against == 0 {
                typed_columns
            } else {
                typed_columns.saturating_sub(against + 1)
            },
            by_word: pieces.filter(|piece| is_column_word(piece)).count(),
            against,
        }
    }

    fn add(&mut self, value: &[u8], column: &[&[u8]]) {
        let value = without_damage(value);
        let (sort, below) = (Sort::of(value), column_sort(column));
        let is_word =
            is_column_word(value) && column.iter().filter(|other| **other == value).count() < 2;
        match (sort, below) {
            (Sort::Missing, _) => {}
            (Sort::Text | Sort::Boolean, Some(below)) if below != sort => self.by_sort += 1,
            (Sort::Moment, Some(Sort::Number)) => self.by_sort += 1,
            (Sort::Text, _) if is_word => self.by_word += 1,
            (Sort::Text, _) => {
                self.against += usize::from(column.contains(&value) || is_code_like(value, column))
            }
            _ => self.against += 1,
        }
    }

    /// With no sign either way it is one, as loaders assume.
    pub fn is_header(self) -> bool {
        self.by_sort + self.by_word >= self.against
    }

    pub fn is_sure_header(self) -> bool {
        self.by_sort + self.by_word > 2 * self.against
    }
}

/// The sort of nearly all values of a column, if that is not text.
pub(crate) fn column_sort(column: &[&[u8]]) -> Option<Sort> {
    let sorts: Vec<_> = column.iter().map(|value| Sort::of(value)).collect();
    let count = |sort| sorts.iter().filter(|&&other| other == sort).count();
    let present = sorts.len() - count(Sort::Missing);
    (Sort::TYPED.into_iter()).find(|&sort| count(sort) * 4 >= present * 3 && present > 0)
}

/// The sort of each column of the rows from `first` on that have `width` fields.
pub(crate) fn column_sorts(grid: &Grid, first: usize, width: usize) -> Vec<Option<Sort>> {
    let rows = grid.rows[first..]
        .iter()
        .filter(|row| row.width() == width)
        .take(ROWS_BELOW);
    let column = |at: usize| {
        rows.clone()
            .map(|row| grid.cells(row)[at].value)
            .collect::<Vec<_>>()
    };
    (0..width.min(COMPARED_COLUMNS))
        .map(|at| column_sort(&column(at)))
        .collect()
}

fn without_damage(mut value: &[u8]) -> &[u8] {
    while let [b'"' | b'\'' | b' ' | 0, rest @ ..] | [rest @ .., b'"' | b'\'' | b' ' | 0] = value {
        value = rest;
    }
    value
}

pub(crate) fn is_column_word(value: &[u8]) -> bool {
    let mut words = value.rsplit(|byte| b"_ .".contains(byte));
    words
        .next()
        .is_some_and(|last| is_one_of(last, &COLUMN_WORDS))
        && words.count() <= 2
}

/// Whether it has the same pattern of digits as all below it, as `AB-1234` has.
fn is_code_like(value: &[u8], column: &[&[u8]]) -> bool {
    let has_pattern = |other: &&[u8]| {
        other.len() == value.len()
            && (other.iter().zip(value))
                .all(|(left, right)| left.is_ascii_digit() == right.is_ascii_digit())
    };
    value.iter().filter(|byte| byte.is_ascii_digit()).count() >= 3
        && !column.is_empty()
        && column.iter().all(has_pattern)
}

/// Whether the columns are named by years or by their positions, which no row below is.
fn is_numbered(cells: &[Cell], below: &[&[Cell]]) -> bool {
    let counts_evenly = |cells: &[Cell]| {
        let numbers = cells
            .iter()
            .filter(|cell| Sort::of(cell.value) == Sort::Number);
        let numbers: Option<Vec<i64>> = numbers
            .map(|cell| {
                str::from_utf8(cell.value)
                    .ok()?
                    .parse::<i32>()
                    .ok()
                    .map(i64::from)
            })
            .collect();
        let numbers = numbers.unwrap_or_default();
        let steps_by = |step| numbers.windows(2).all(|pair| pair[1] - pair[0] == step);
        let are_years = numbers.iter().all(|year| (1900..=2100).contains(year));
        match numbers[..] {
            [first, second, ..] if are_years => {
                first != second && (steps_by(second - first) || numbers.is_sorted())
            }
            [0 | 1, _, ..] => steps_by(1) && (numbers.len() > 3 || cells[0].value.is_empty()),
            _ => false,
        }
    };
    let is_small = |cells: &[Cell]| cells.iter().all(|cell| cell.value.len() <= 2);
    let counts_on = |other: &&[Cell]| counts_evenly(other) || is_small(cells) && is_small(other);
    counts_evenly(cells) && !below.is_empty() && !below.iter().take(3).any(counts_on)
}

/// Whether these could be a table's names: distinct, short, and starting with a letter.
pub(crate) fn looks_like_names(cells: &[Cell]) -> bool {
    let is_name = |(at, cell): (usize, &Cell)| {
        let words = cell.value.split(|&byte| byte == b' ').count();
        cell.value.first().is_some_and(|first| {
            first.is_ascii_alphabetic() || !first.is_ascii() || b"_#".contains(first)
        }) && cell.value.len() <= 48
            && words <= 4
            && cell.value.last() != Some(&b'.')
            && !cells[..at].iter().any(|other| other.value == cell.value)
    };
    cells.iter().take(COMPARED_COLUMNS).enumerate().all(is_name)
}
