//! Signs that a file's records end in another way than they are read.

use memchr::memmem;
use recspan_core::judge::{Rulebook, Tally};
use recspan_core::{Framing, Terminator, TerminatorCounts, Totals};

use crate::text::{counted, literal};
use crate::{FilePath, Note, Row};

pub(crate) fn absent_delimiter(
    path: &FilePath,
    framing: &Framing,
    totals: &Totals,
    has_offender: bool,
) -> Option<Row> {
    let opening = &totals.opening;
    let count = |bytes: &[u8]| memmem::find_iter(opening, bytes).count() as u64;
    // A runaway quote hides terminators that do occur.
    let occurs = framing
        .delimiter()
        .map_or_else(|| count(b"\n") + count(b"\r"), count)
        > 0;
    if totals.terminators != TerminatorCounts::default() || occurs || totals.records == 0 {
        return None;
    }
    let absent = framing
        .delimiter()
        .map_or("a line end".to_owned(), |bytes| {
            format!("'{}'", literal(bytes))
        });
    let others = [
        ("LF", b'\n'),
        ("CR", b'\r'),
        ("RS", 0x1e),
        ("STX", 2),
        ("ETX", 3),
        ("FF", 12),
    ];
    let advice = match others
        .into_iter()
        .find(|&(_, byte)| opening.contains(&byte))
    {
        Some((name, byte)) => {
            let times = counted(count(&[byte]), "time");
            let sample = if totals.bytes > opening.len() as u64 {
                format!(" in the first {} bytes", opening.len())
            } else {
                String::new()
            };
            let remedy = if name == "LF" || name == "CR" {
                "leave out --delimiter".to_owned()
            } else {
                format!("try --delimiter '{}'", literal(&[byte]))
            };
            format!("{name} occurs {times}{sample}, so {remedy}")
        }
        None if has_offender => {
            "if it should be many, name their --delimiter or --record-length".to_owned()
        }
        None => return None,
    };
    Some(Note::row(
        "delimiter_absent",
        path,
        0,
        format!("{absent} never occurs, so the file is one record; {advice}"),
    ))
}

/// A note on a mix of terminators, at the first of the rarest kind.
pub(crate) fn odd_line_ends(path: &FilePath, tally: &Tally) -> Option<Row> {
    let counts = tally.terminator_counts();
    let kinds = [("LF", counts.lf), ("CRLF", counts.crlf), ("CR", counts.cr)];
    let present = kinds.iter().filter(|(_, count)| *count > 0);
    let present: Vec<_> = present
        .map(|(name, count)| format!("{count} {name}"))
        .collect();
    if present.len() < 2 {
        let message = "every line ends in a lone CR; Hadoop reads that, but `wc -l` and readers that cut at LF see \
                       one giant line, so convert it for them with `tr '\\r' '\\n'`";
        return (counts.cr > 0).then(|| Note::row("cr_only", path, 0, message));
    }
    let (rarest, _, first) = tally
        .terminators
        .iter()
        .rev()
        .min_by_key(|(_, count, _)| *count)?;
    let (name, advice) = match rarest {
        Terminator::Cr => (
            "a lone CR",
            "if that is data, set the job's line separator to LF and pass --delimiter '\\n'",
        ),
        Terminator::Lf if counts.crlf > 0 => (
            "an LF",
            "if that is data, set the job's line separator to CRLF and pass --delimiter '\\r\\n'",
        ),
        _ => (
            if *rarest == Terminator::Lf {
                "an LF"
            } else {
                "a CRLF"
            },
            "a reader that cuts at LF alone keeps the CR, and some CSV readers refuse the mix, so convert the file to one kind",
        ),
    };
    let (all, line) = (present.join(" and "), first.line);
    let message = format!(
        "the lines end in {all}, and the first odd one is {name} at offset {}, on line {line}; {advice}",
        first.offset
    );
    Some(Note::row("mixed_terminators", path, first.offset, message))
}

/// A table that is cut short in its last value looks whole, but for the terminator.
pub(crate) fn unended_row(path: &FilePath, book: &Rulebook, tally: &Tally) -> Option<Row> {
    let row = tally
        .unended_row
        .as_ref()
        .filter(|_| book.table.is_some())?;
    let message =
        "the last row has no terminator, so it may have been cut short; see that it is whole";
    Some(Note::row("unended", path, row.offset, message))
}
