//! Text that is not the JSON lines or the table that it is read as.

use super::sample::{Sample, is_json};
use super::{Cause, CauseKind};
use crate::load::FileLoad;
use recspan_core::Format;

pub(super) fn cause(load: &FileLoad, sample: &Sample) -> Option<Cause> {
    let text = sample.bytes.trim_ascii_start();
    let starts_with = |start: &str| {
        text.get(..start.len())
            .is_some_and(|text| text.eq_ignore_ascii_case(start.as_bytes()))
    };
    let message = match load.dialect.format() {
        Format::Lines | Format::Fixed => return None,
        _ if ["<!doctype html", "<html", "<?xml"]
            .into_iter()
            .any(starts_with) =>
        {
            "this looks like an HTML or XML page, such as a failed download leaves; fetch the file again, or leave it out with --exclude"
        }
        Format::Jsonl => not_json_lines(load, sample)?,
        // `[1,2]` could be a row, but a name in quotes after a brace could not.
        _ if memchr::memmem::find(text, b"\":").is_some() && is_json(text, sample.is_whole) => {
            "this looks like JSON, not a table; check it apart with --jsonl, and leave it out here with --exclude"
        }
        _ => return None,
    };
    Some(Cause::sure(CauseKind::OtherFormat, message.to_owned()))
}

fn not_json_lines(load: &FileLoad, sample: &Sample) -> Option<&'static str> {
    const DOCUMENT: &str = "this is a JSON document, not JSON lines; load it as one (format='array' or 'unstructured' in DuckDB, \
        multiLine=True in Spark), or give each object a line with `jq -c '.[]'` and leave this file out with --exclude";
    let rows = sample.filled_rows(&load.book.framing);
    let lines: Vec<_> = rows
        .iter()
        .map(|row| sample.value(row).trim_ascii())
        .filter(|line| !line.is_empty())
        .collect();
    let text = sample.bytes.trim_ascii_start();
    let wants_objects = load.book.json.is_some_and(|json| json.objects_only);
    let is_one_array = lines.len() <= 1
        && text.starts_with(b"[")
        && text[1..].trim_ascii_start().starts_with(b"{");
    let is_spread = || {
        lines.len() > 2
            && lines
                .iter()
                .take(100)
                .filter(|line| !is_json(line, true))
                .count()
                * 2
                > lines.len().min(100)
    };
    // A pretty-printed value can have a line too long for the sample.
    let opens_alone = lines
        .first()
        .is_some_and(|line| matches!(line, [b'{' | b'[']))
        && !sample.is_whole;
    if (wants_objects && is_one_array || opens_alone || is_spread())
        && is_json(text, sample.is_whole)
    {
        return Some(DOCUMENT);
    }
    let is_other = |line: &&[u8]| {
        !line.starts_with(b"{") && serde_json::from_slice::<serde::de::IgnoredAny>(line).is_err()
    };
    (lines.len() > 2 && lines.iter().all(is_other))
        .then_some("no line here is JSON; if this is a table, check it apart with --csv, and leave it out here with --exclude")
}
