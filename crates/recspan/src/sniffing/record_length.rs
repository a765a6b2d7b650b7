//! Signs that fixed-length records have another length than was given.

use recspan_core::Totals;

use crate::text::counted;

/// Lengths beyond this are not offered.
const LONGEST: u64 = 1 << 16;
const MOST_LISTED: usize = 40;

pub(crate) fn wrong_record_length(length: u64, totals: &Totals) -> Option<String> {
    let opening = &totals.opening;
    let (whole, partial) = (totals.bytes - totals.partial_bytes, totals.partial_bytes);
    let rest = opening
        .get(usize::try_from(whole).ok()?..)
        .unwrap_or_default();
    Some(match line_length(opening) {
        Some(line) if !length.is_multiple_of(line) => {
            format!(
                "a line ends every {line} bytes, its terminator included; try --record-length {line}"
            )
        }
        _ if partial == 0 => return None,
        _ if rest.len() as u64 == partial && matches!(rest, b"\n" | b"\r\n") => {
            "the length fits but for a line end after the last record; `clean` takes it off"
                .to_owned()
        }
        _ => {
            let size = totals.bytes;
            let divisors: Vec<_> = (2..size.min(LONGEST))
                .filter(|&other| size.is_multiple_of(other))
                .collect();
            let advice = match period(opening) {
                Some(period) if period == length => String::new(),
                Some(period) if divisors.contains(&period) => {
                    format!(
                        ", or its pattern, which repeats every {period} bytes, is the record; try --record-length {period}"
                    )
                }
                _ if divisors.is_empty() => ", or the length is wrong".to_owned(),
                _ => format!(
                    ", or the length is one of those that divide its size: {}",
                    listed(divisors, length)
                ),
            };
            format!(
                "the {} are no multiple of {length}; the file is cut short{advice}",
                counted(size, "byte")
            )
        }
    })
}

fn line_length(opening: &[u8]) -> Option<u64> {
    let ends: Vec<_> = memchr::memchr_iter(b'\n', opening)
        .map(|at| at as u64 + 1)
        .collect();
    let first = *ends.first().filter(|_| ends.len() > 1)?;
    (1..)
        .zip(&ends)
        .all(|(line, &end)| end == line * first)
        .then_some(first)
}

/// The shortest distance at which digits, letters and other bytes fall in the same places, if
/// they do so at no distance but its multiples.
fn period(opening: &[u8]) -> Option<u64> {
    let class = |byte: &u8| match byte {
        b'0'..=b'9' => b'0',
        _ if byte.is_ascii_alphabetic() || *byte == b' ' => b'a',
        other => *other,
    };
    let classes: Vec<_> = opening.iter().map(class).collect();
    let repeats = |&distance: &usize| {
        let pairs = classes.iter().zip(&classes[distance..]);
        pairs.filter(|(left, right)| left != right).count() * 50 <= classes.len() - distance
    };
    let distances: Vec<_> = (1..=classes.len() / 3).filter(repeats).collect();
    let first = *distances.first().filter(|&&first| first > 2)?;
    distances
        .iter()
        .all(|other| other % first == 0)
        .then_some(first as u64)
}

/// All of `divisors`, or those that are nearest to `length`.
fn listed(mut divisors: Vec<u64>, length: u64) -> String {
    let more = if divisors.len() > MOST_LISTED {
        " and others"
    } else {
        ""
    };
    divisors.sort_by_key(|other| other.abs_diff(length));
    divisors.truncate(MOST_LISTED);
    divisors.sort_unstable();
    divisors
        .iter()
        .map(u64::to_string)
        .collect::<Vec<_>>()
        .join(", ")
        + more
}
