//! What the start of one long record gives away.

use memchr::memmem;

use recspan_core::judge::{JsonParser, JsonRules};

use crate::{FilePath, Note, Row};

/// Why the record at `offset`, which starts with `sample`, is as long as it is.
pub(crate) fn long_record_note(
    path: &FilePath,
    offset: u64,
    length: u64,
    sample: &[u8],
) -> Option<Row> {
    let nuls = nul_run(offset, length, sample).map(|message| ("nul_run", message));
    let (kind, message) = nuls.or_else(|| Some(("unseparated_json", unseparated_json(sample)?)))?;
    Some(Note::row(kind, path, offset, message))
}

fn nul_run(offset: u64, length: u64, sample: &[u8]) -> Option<String> {
    let start = memmem::find(sample, &[0; 8][..sample.len().clamp(4, 8)])?;
    let run = sample[start..]
        .iter()
        .take_while(|&&byte| byte == 0)
        .count();
    let at_least = if start + run == sample.len() && length > sample.len() as u64 {
        "at least "
    } else {
        ""
    };
    let message = format!(
        "the record has a run of {at_least}{run} NUL bytes from offset {}, as a crash or a log rotation by truncation leaves; \
         `clean` takes the record out, and `tr -d '\\0'` only the NULs",
        offset + start as u64
    );
    Some(message)
}

fn unseparated_json(sample: &[u8]) -> Option<String> {
    let mut values = Vec::new();
    JsonParser::new(JsonRules::RFC_8259).feed(sample, 0, |value| values.push(value));
    let (first, second) = (values.first()?, values.get(1));
    let next_opens = sample[first.end as usize..]
        .trim_ascii_start()
        .starts_with(b"{\"");
    let lengths = match second {
        Some(second) => format!(
            "the first two have {} and {} bytes",
            first.end - first.start,
            second.end - second.start
        ),
        None if next_opens => format!("the first has {} bytes", first.end - first.start),
        None => return None,
    };
    let message = format!(
        "the record is JSON values with no terminator between them ({lengths}); `clean --separate-json` makes a record of each"
    );
    Some(message)
}
