//! Runs the stages that describe a table.

use recspan_core::{Dialect, FileDialect, Framing, Separator};

use crate::grid::Grid;
use crate::header::{Votes, looks_like_names};
use crate::sample::{Name, Sample, Text, usual_terminator};
use crate::shape::{separator_in_wrapped_rows, shape_doubts};
use crate::{Doubt, Given, Setting, Sniffed, footer, prose, quoting, separator, title};

/// Every separator is tried on this much, or on the first rows if they are longer.
const TRIAL_BYTES: usize = 8 << 10;
const TRIAL_LINES: usize = 12;
/// A second separator that scores this share of the best is worth a word.
const CLOSE_SCORE: f32 = 0.93;

/// Reads the sample as a table, unless it is none.
pub(crate) fn sniff(sample: &Sample, given: &Given) -> Option<Sniffed> {
    let all = sample.text();
    let named = title::named_separator(all);
    let text = all.after_lines(given.skip_lines.unwrap_or(named.is_some().into()));
    // An empty delivery must not pass as lines, of which none are asked for.
    let is_empty = all.is_whole && all.bytes.trim_ascii().is_empty() && !sample.name.is_log;
    let is_table = given.is_table || named.is_some() || sample.name.separator.is_some() || is_empty;
    let (after_comments, last_comment) = match given.skip_lines {
        Some(_) => (0, None),
        None => title::comments(text),
    };
    let body = text.from(after_comments);
    let wrapped = separator_in_wrapped_rows(body);
    let is_table = is_table || wrapped.is_some() && !sample.name.is_log;
    let (separator, rival) = match named.or(wrapped) {
        Some(separator) => (separator, None),
        None => choose_separator(trial(body), sample.name, is_table)?,
    };
    let (dialect, other_quoting) = quoting::choose(body, separator)?;
    let commented = last_comment.map(|offset| Grid::new(trial(text.from(offset)), dialect));
    let (grid, start) = match commented.filter(title::is_commented_row) {
        Some(_) if is_all_rows(text, after_comments, dialect) => {
            (Grid::new(trial(text), dialect), 0)
        }
        Some(grid) => (grid, last_comment.unwrap_or(0)),
        None => (Grid::new(trial(body), dialect), after_comments),
    };
    let first = if given.skip_lines.is_some() {
        0
    } else {
        title::first_row(&grid)
    };
    if !is_table && !prose::is_table(&grid, first, sample.name) {
        return None;
    }
    let votes = (first < grid.rows.len()).then(|| Votes::of(&grid, first));
    let is_hive = separator == 1 && !votes.is_some_and(Votes::is_sure_header);
    let table_start = grid.rows.get(first).map_or(0, |row| start + row.span.start);
    let mut found = FileDialect {
        framing: Framing::lines().with_csv(dialect).ok()?,
        header: (given.header).unwrap_or_else(|| !is_hive && votes.is_none_or(Votes::is_header)),
        skip_lines: (given.skip_lines)
            .unwrap_or_else(|| u64::from(named.is_some()) + text.lines_before(table_start)),
        terminator: usual_terminator(grid.rows[first..].iter().map(|row| row.terminator)),
        encoding: given.encoding,
        ..FileDialect::default()
    };
    let footer = sample
        .end
        .filter(|end| {
            let is_possible = |byte| footer::is_possible(end, byte, grid.usual_width().0);
            given.skip_footer.is_none()
                && (dialect.quote() != b'"' || separator.single().is_none_or(is_possible))
        })
        .map(|end| {
            // Only a sample of the whole file can show that a last row is the sum of the others.
            let rows = text.from(table_start);
            let table = Grid::new(if rows.is_whole { rows } else { trial(rows) }, dialect);
            footer::find(&table, usize::from(found.header).min(table.rows.len()), end)
        });
    let footer = footer.unwrap_or_default();
    found.skip_footer = given.skip_footer.unwrap_or(footer.sure_lines);

    let mut doubts: Vec<_> = shape_doubts(&grid, first, found.header).collect();
    let mut also_fits = |setting, dialect| {
        doubts.push(Doubt::OtherReading {
            setting,
            dialect,
            is_sure: false,
        })
    };
    for (setting, other) in [(Setting::Separator, rival), (Setting::Quote, other_quoting)] {
        if let Some(framing) = other.and_then(|other| Framing::lines().with_csv(other).ok()) {
            also_fits(
                setting,
                FileDialect {
                    framing,
                    ..found.clone()
                },
            );
        }
    }
    let is_unclear = |votes: Votes| match found.header {
        true => !votes.is_sure_header() && !looks_like_names(grid.cells(&grid.rows[first])),
        false => !is_hive && votes.by_sort + votes.by_word > 0,
    };
    if given.header.is_none()
        && grid.rows.len() > first + 1
        && votes.is_some_and(is_unclear)
        && grid.rows[first].width() == grid.usual_width().0
    {
        also_fits(
            Setting::Header,
            FileDialect {
                header: !found.header,
                ..found.clone()
            },
        );
    }
    if footer.possible_lines > 0 {
        also_fits(
            Setting::Footer,
            FileDialect {
                skip_footer: footer.possible_lines,
                ..found.clone()
            },
        );
    }
    Some(Sniffed {
        dialect: found,
        doubts,
    })
}

pub(crate) fn trial(text: Text) -> Text {
    let mut feeds = memchr::memchr2_iter(b'\n', b'\r', text.bytes);
    let lines_end = feeds.nth(2 * TRIAL_LINES).unwrap_or(text.bytes.len());
    text.first(lines_end.max(TRIAL_BYTES))
}

/// The separator, and a dialect with another that fits as well.
fn choose_separator(
    text: Text,
    name: Name,
    is_table: bool,
) -> Option<(Separator, Option<Dialect>)> {
    let readings = separator::readings(text, name, is_table);
    let best = readings
        .first()
        .filter(|best| best.is_divided || is_table)?;
    let rival = readings.get(1).filter(|next| {
        let is_part = best.grid.dialect.separator().len() > 1;
        next.is_divided
            && next.score >= best.score * CLOSE_SCORE
            && !is_part
            && next.grid.dialect.separator() != best.grid.dialect.separator()
    });
    Some((
        best.grid.dialect.separator(),
        rival.map(|reading| reading.grid.dialect),
    ))
}

/// Whether all the lines before `offset`, which start like comments, are as wide as the rows.
fn is_all_rows(text: Text, offset: usize, dialect: Dialect) -> bool {
    let grid = Grid::new(trial(text), dialect);
    let (width, _) = grid.usual_width();
    let mut above = grid.rows.iter().take_while(|row| row.span.start < offset);
    above.all(|row| row.width() == width && grid.bytes(row).get(1) != Some(&b' '))
}
