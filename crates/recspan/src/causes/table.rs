//! Signs that a table is read with the wrong options.

use recspan_core::judge::{Quoting, RowSketch, Rulebook};
use recspan_core::{Dialect, Framing, Terminator};

use super::sample::{Sample, usual_fields};
use super::{Cause, CauseKind};
use crate::text::{counted, literal};

/// The bytes that usually separate fields. A later one wins a tie.
pub(super) const SEPARATORS: [u8; 5] = *b"|\t;\x01,";
/// With fewer rows, a first one that differs may just as well be the only sound one.
const ROWS_OF_A_PATTERN: usize = 5;

pub(super) fn cause(book: &Rulebook, sample: &Sample) -> Option<Cause> {
    let table = book.table.as_ref()?;
    let dialect = wrong_dialect(&book.framing, sample).filter(|_| table.fields != Some(1));
    dialect.or_else(|| odd_first_row(book, sample))
}

/// A wrong separator, or quotes that are data.
pub(super) fn wrong_dialect(framing: &Framing, sample: &Sample) -> Option<Cause> {
    let dialect = framing.dialect()?;
    let rows = sample.filled_rows(framing);
    wrong_separator(framing, dialect, sample, &rows)
        .or_else(|| data_quotes(framing, dialect, sample, &rows))
}

/// `framing`, with fields cut at another byte.
pub(super) fn separated_by(
    framing: &Framing,
    separator: impl Into<recspan_core::Separator>,
    quote: Option<u8>,
) -> Option<Framing> {
    let escape = framing.dialect().and_then(Dialect::escape);
    let dialect = match quote {
        Some(quote) => Dialect::new(separator, quote, escape),
        None => Dialect::unquoted(separator, escape),
    };
    framing.without_csv().with_csv(dialect.ok()?).ok()
}

/// Whether most rows have several fields, and whether nearly all have as many, with sound quotes. A
/// few may differ, such as a title.
pub(super) fn fitness(rows: &[RowSketch]) -> (bool, bool) {
    let usual = usual_fields(rows).0;
    let divided = rows.iter().filter(|row| row.fields > 1).count();
    let odd = rows
        .iter()
        .filter(|row| row.fields != usual || row.quotes == Quoting::Broken)
        .count();
    (2 * divided > rows.len(), usual > 1 && odd <= rows.len() / 5)
}

fn wrong_separator(
    framing: &Framing,
    dialect: Dialect,
    sample: &Sample,
    rows: &[RowSketch],
) -> Option<Cause> {
    // With decimal commas, only the header tells that the comma is not the separator.
    let header_fits = |rows: &[RowSketch]| {
        rows.first()
            .is_some_and(|row| row.fields == usual_fields(rows).0)
    };
    let own = fitness(rows);
    if own.1 && header_fits(rows) {
        return None;
    }
    let quote = dialect.has_quotes().then(|| dialect.quote());
    let opens_field = |separator| {
        quote.is_some_and(|quote| memchr::memmem::find(sample.bytes, &[separator, quote]).is_some())
    };
    let others = SEPARATORS
        .into_iter()
        .filter(|separator| sample.bytes.contains(separator));
    let fitting = others.filter_map(|separator| {
        let rows = sample.filled_rows(&separated_by(framing, separator, quote)?);
        Some((
            (fitness(&rows), header_fits(&rows), opens_field(separator)),
            rows.len(),
            separator,
        ))
    });
    let (score @ ((is_divided, is_regular), _, opens), rows_then, best) =
        fitting.max_by_key(|&(score, ..)| score)?;
    if !(is_divided && (is_regular || opens))
        || score
            <= (
                own,
                header_fits(rows),
                opens_field(dialect.separator()[dialect.separator().len() - 1]),
            )
    {
        return None;
    }
    let (best, current) = (literal(&[best]), literal(&dialect.separator()));
    let message = format!(
        "the fields look separated by '{best}', not '{current}'; pass --separator '{best}'"
    );
    let is_undivided = !own.0 || rows.first().is_some_and(|row| row.fields == 1);
    Some(match is_regular && rows_then > 1 && is_undivided {
        true => Cause::sure(CauseKind::WrongSeparator, message),
        false => Cause::unsure(CauseKind::WrongSeparator, message),
    })
}

/// A TSV whose every line is a whole row, though its quotes join some of them.
fn data_quotes(
    framing: &Framing,
    dialect: Dialect,
    sample: &Sample,
    rows: &[RowSketch],
) -> Option<Cause> {
    if !(dialect.has_quotes() && dialect.separator()[0].is_ascii_control()) {
        return None;
    }
    let lines = sample.filled_rows(&separated_by(framing, dialect.separator(), None)?);
    let (fields, count) = usual_fields(&lines);
    let holds_lines = |row: &&RowSketch| {
        lines
            .iter()
            .filter(|line| row.value.contains(&line.value.start))
            .count()
            > 1
    };
    let joined = rows
        .iter()
        .filter(|row| sample.value(row).contains(&b'\n'))
        .take(1)
        .find(holds_lines)?;
    let message = "each line has all its fields, yet quotes join some lines into one row, so those quotes look like data; pass --no-quote";
    (fields > 1 && count == lines.len()).then(|| match joined.quotes {
        Quoting::Sound => Cause::sure(CauseKind::WrongQuoting, message.to_owned()),
        _ => Cause::unsure(CauseKind::WrongQuoting, message.to_owned()),
    })
}

/// A title above the header, or a header that is unlike the rows.
fn odd_first_row(book: &Rulebook, sample: &Sample) -> Option<Cause> {
    let (table, all) = (book.table.as_ref()?, sample.rows(&book.framing));
    let rows: Vec<_> = all
        .iter()
        .filter(|row| !row.value.is_empty())
        .cloned()
        .collect();
    let (first, (usual, count)) = (rows.first()?, usual_fields(&rows));
    let above = all
        .iter()
        .position(|row| row.fields == usual && !row.value.is_empty())?;
    let below = rows
        .iter()
        .filter(|row| row.value.start >= all[above].value.start)
        .count();
    let like_first = rows[1..].iter().filter(|row| row.fields == first.fields);
    let is_pattern =
        count >= ROWS_OF_A_PATTERN && count * 2 > below && like_first.count() * 10 <= below;
    let message = if first.fields != usual
        && first.quotes != Quoting::Broken
        && table.fields.is_none_or(|fields| fields == usual)
    {
        let lines = sample.rows(&book.framing.without_csv());
        let skipped = book.skip_lines
            + lines
                .iter()
                .take_while(|line| line.value.start < all[above].value.start)
                .count() as u64;
        let is_title = first.fields == 1 || all[above - 1].value.is_empty() && first.fields < usual;
        let found = format!(
            "the first row has {}, and the rows from line {} on have {usual}",
            counted(first.fields, "field"),
            skipped + 1
        );
        if table.header && is_title && usual > 1 && count >= 2 && count * 5 >= below * 4 {
            format!("{found}, so what is above looks like a title; pass --skip-lines {skipped}")
        } else if is_pattern && table.fields.is_none() {
            format!(
                "{found}; pass --fields {usual} if that is right, or --skip-lines {skipped} if the first is a title"
            )
        } else {
            return None;
        }
    } else {
        let others = rows[1..]
            .iter()
            .filter(|row| row.terminator != first.terminator)
            .count();
        let ends_alone =
            table.header && others >= ROWS_OF_A_PATTERN && others * 4 >= (rows.len() - 1) * 3;
        let minds = book.rejects.has(recspan_core::FindingKind::LineEnding)
            && (book.line_ends == Default::default() || first.terminator == Terminator::Cr);
        (ends_alone && minds).then_some(())?;
        "the header's line ends in another way than most rows'; give it the same terminator, or drop it and pass --no-header".to_owned()
    };
    Some(Cause::sure(CauseKind::OddFirstRow, message))
}

/// `--delimiter` ends records, though in other tools that word stands for what separates fields.
pub(super) fn wrong_delimiter(framing: &Framing, opening: &[u8]) -> Option<Cause> {
    let &[byte] = framing.delimiter()? else {
        return None;
    };
    let table =
        separated_by(&Framing::lines(), byte, Some(b'"')).filter(|_| SEPARATORS.contains(&byte))?;
    let rows = Sample::new(&table, opening, false, 0).filled_rows(&table);
    let spelled = literal(&[byte]);
    let message = format!(
        "each line has as many '{spelled}', so it looks like what separates fields, but --delimiter is what ends a record; \
         --separator '{spelled}' was probably meant"
    );
    (rows.len() > 1 && fitness(&rows).1).then(|| Cause::unsure(CauseKind::WrongDelimiter, message))
}
