//! Keeps logs, prose and program text from being taken for tables. `clean` would remove their lines,
//! which is worse than to miss a table.

use memchr::memmem;

use crate::grid::{Grid, Row};
use crate::header::{Votes, column_sorts, looks_like_names};
use crate::sample::Name;
use crate::separator::is_usual;
use crate::value::{Sort, is_one_of, share, tidiness};

const LEVELS: [&str; 12] = [
    "trace",
    "debug",
    "info",
    "information",
    "notice",
    "warn",
    "warning",
    "error",
    "severe",
    "critical",
    "fatal",
    "log",
];
const JUDGED_ROWS: usize = 60;

/// Whether the rows from `first` on are a table, in a file whose name does not say so.
pub(crate) fn is_table(grid: &Grid, first: usize, name: Name) -> bool {
    let rows = &grid.rows[first..];
    let rows = &rows[..rows.len().min(JUDGED_ROWS)];
    let Some(head) = rows
        .first()
        .filter(|_| is_usual(grid.dialect.separator()) && !name.is_markup)
    else {
        return false;
    };
    let part = |test: &dyn Fn(&Row) -> bool| {
        share(rows.iter().filter(|row| test(row)).count(), rows.len())
    };
    let (width, _) = crate::grid::usual(rows.iter().map(Row::width).filter(|&width| width > 1));
    let regular = part(&|row| row.width() == width);
    let cells = || rows.iter().flat_map(|row| grid.cells(row)).take(600);
    let tidy = cells()
        .map(|cell| {
            if cell.is_quoted {
                1.0
            } else {
                tidiness(cell.value)
            }
        })
        .sum::<f32>()
        / cells().count() as f32;
    // Sentences and lists of arguments have a space after each comma.
    let spaced = part(&|row| {
        grid.cells(row)
            .iter()
            .any(|cell| cell.is_padded && !cell.is_quoted && Sort::of(cell.value) == Sort::Text)
    });
    let votes = Votes::of(grid, first);
    let has_names = head.width() > 1 && looks_like_names(grid.cells(head)) && votes.against == 0;
    let has_header = head.width() > 1
        && votes.is_sure_header()
        && (has_names || votes.by_sort > 0 && regular >= 0.8);
    if name.is_log {
        return has_header
            && has_names
            && regular == 1.0
            && rows.len() > 1
            && !is_log_row(grid, head);
    }
    if has_names && !is_log_row(grid, head) && (spaced < 0.3 || votes.by_sort > 0) {
        let divided = part(&|row| row.width() > 1);
        let is_terse =
            !grid.bytes(head).contains(&b' ') && spaced == 0.0 && tidy >= 0.85 && divided > 0.5;
        if is_terse
            || rows.len() > 1 && (has_header && divided > 0.5 || regular >= 0.6 && tidy >= 0.7)
        {
            return true;
        }
    }
    if !has_header && part(&|row| is_log_row(grid, row)) >= 0.3
        || part(&|row| grid.filled(row) > 1) < 0.25
    {
        return false;
    }
    let has_typed_column =
        column_sorts(grid, first, width).iter().any(Option::is_some) || has_header;
    let has_quoted =
        part(&|row| row.width() > 1 && grid.cells(row).iter().any(|cell| cell.is_quoted)) >= 0.5;
    let is_indented = part(&|row| {
        matches!(grid.bytes(row), [b' ' | b'\t', ..])
            && !grid
                .bytes(row)
                .trim_ascii_start()
                .first()
                .is_some_and(u8::is_ascii_digit)
    }) >= 0.5;
    let is_control = grid.dialect.separator()[0].is_ascii_control();
    match rows.len() {
        _ if is_indented && !has_header => false,
        1 => tidy >= 0.9 && spaced == 0.0 && (width > 2 || is_control),
        _ if has_typed_column || has_quoted => {
            regular >= 0.65
                && (is_control
                    || spaced < 0.5 && tidy >= 0.7
                    || regular >= 0.95 && tidy >= 0.85
                    || has_header)
        }
        _ => regular >= 0.9 && (is_control || spaced < 0.2 && tidy >= 0.75),
    }
}

/// Whether a line has a level beside a time or in front, or is a web server's.
pub(crate) fn is_log_line(line: &[u8]) -> bool {
    let start = &line[..line.len().min(72)];
    let is_level = |word: &[u8]| word.len() > 2 && is_one_of(word, &LEVELS);
    let mut words = start
        .split(|byte| !byte.is_ascii_alphabetic())
        .filter(|word| !word.is_empty());
    let has_level = match holds_clock(start) {
        true => words.any(is_level),
        false => words
            .next()
            .is_some_and(|word| word.iter().all(u8::is_ascii_uppercase) && is_level(word)),
    };
    has_level || memchr::memchr_iter(b'/', line).any(|at| line[..at].ends_with(b" HTTP"))
}

fn holds_clock(bytes: &[u8]) -> bool {
    (bytes.windows(4)).any(|bytes| matches!(bytes, [b':', b'0'..=b'5', b'0'..=b'9', b':']))
}

/// In a table a time is a value of its own. In a log it starts a sentence, or has milliseconds after
/// a comma.
fn is_log_row(grid: &Grid, row: &Row) -> bool {
    let (first, second) = (grid.cells(row)[0].value, grid.cells(row).get(1));
    let starts_sentence = Sort::of(first) == Sort::Text && first.len() > 32;
    let has_millis = second.is_some_and(|cell| {
        matches!(cell.value.split_at_checked(3), Some((digits, [next, ..])) if digits.iter().all(u8::is_ascii_digit) && b" ]:\t|".contains(next))
    });
    is_log_line(grid.bytes(row)) || holds_clock(first) && (starts_sentence || has_millis)
}

/// Whether runs of spaces set the same number of values in each line.
pub(crate) fn is_aligned(grid: &Grid) -> bool {
    let rows = &grid.rows[..grid.rows.len().min(JUDGED_ROWS)];
    let words = |row| {
        grid.bytes(row)
            .split(|&byte| byte == b' ')
            .filter(|word| !word.is_empty())
            .count()
    };
    let (usual, count) = crate::grid::usual(rows.iter().map(words));
    let with_runs = rows
        .iter()
        .filter(|row| memmem::find(grid.bytes(row).trim_ascii(), b"  ").is_some());
    usual > 1
        && rows.len() > 2
        && count * 10 >= rows.len() * 9
        && with_runs.count() * 2 > rows.len()
}
