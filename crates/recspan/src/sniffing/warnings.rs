//! Warnings of the jobs that detect nothing, from the few first bytes that a summary keeps.

use recspan_codec::Codec;
use recspan_core::{FileDialect, Format, Framing, Summary};
use recspan_sniff::{Doubt, Given, Sample, Setting, foreign, review, sniff};

use super::words::options;
use super::{Explanation, explain, file_name, inner_codec};
use crate::content::{Content, Input};
use crate::progress::Meter;
use crate::rows::Retry;
use crate::text::literal;
use crate::{FilePath, Row};

fn sample<'a>(path: &FilePath, opening: &'a [u8]) -> Sample<'a> {
    match opening.len() < Summary::OPENING_BYTES {
        true => Sample::whole(&file_name(path), opening),
        false => Sample::start(&file_name(path), opening),
    }
}

fn dialect_of(framing: &Framing) -> FileDialect {
    FileDialect {
        framing: framing.clone(),
        header: framing.dialect().is_some(),
        ..FileDialect::default()
    }
}

/// A sign that a file is not what it is read as, so that any figure of it misleads.
pub(crate) fn warning(
    path: &FilePath,
    codec: Codec,
    framing: &Framing,
    opening: &[u8],
) -> Option<Row> {
    if let Some(message) = inner_codec(codec, opening) {
        return Some(Explanation::new("codec_mismatch", message).note(path));
    }
    let (sample, dialect) = (sample(path, opening), dialect_of(framing));
    let cuts_otherwise = |doubt: &Doubt| {
        matches!(
            doubt,
            Doubt::OtherReading {
                setting: Setting::Separator | Setting::Quote,
                ..
            }
        )
    };
    let doubt = (foreign(&sample, framing).map(Doubt::NotText)).or_else(|| {
        framing
            .dialect()
            .and_then(|_| review(&sample, &dialect).into_iter().find(cuts_otherwise))
    });
    let explanation = match doubt {
        Some(doubt) => Explanation {
            retry: None,
            ..explain(&doubt, &dialect)
        },
        None => Explanation::new("wrong_delimiter", wrong_delimiter(framing, opening)?),
    };
    Some(explanation.note(path))
}

/// The same for a job that makes no summary. If `may_read` is false, or the file is a pipe, only its
/// name is known.
pub(crate) fn warning_ahead(
    input: &Input,
    framing: &Framing,
    may_read: bool,
    meter: &Meter,
) -> Option<Row> {
    let mut opening = [0; Summary::OPENING_BYTES];
    let mut length = 0;
    if may_read && input.entry.size().is_some() {
        // The job's own reading will meet any error again, and report it.
        let mut content = Content::start(input, opening.len() as u64, &meter.uncounted()).ok()?;
        while length < opening.len()
            && let count @ 1.. = content.read(&mut opening[length..]).ok()?
        {
            length += count;
        }
    }
    warning(&input.path, input.codec, framing, &opening[..length])
}

/// A note if a file that is read as lines looks like a table or JSON lines.
pub(crate) fn unchecked_format(path: &FilePath, framing: &Framing, opening: &[u8]) -> Option<Row> {
    if *framing != Framing::lines() || opening.trim_ascii().is_empty() {
        return None;
    }
    let found = sniff(&sample(path, opening), &Given::default()).dialect;
    let format = match found.format() {
        Format::Jsonl => "JSON lines",
        Format::Csv | Format::Text => "a table",
        _ => return None,
    };
    let message = format!("this looks like {format}, but was checked only as lines");
    let retry = Retry::Dialect(options(&found).join(" "));
    Some(
        Explanation::new("unchecked_format", message)
            .with_retry(retry)
            .note(path),
    )
}

/// Whether the quotes of a table look like data.
pub(crate) fn has_data_quotes(framing: &Framing, opening: &[u8]) -> bool {
    let sample = sample(&std::ffi::OsStr::new("").into(), opening);
    review(&sample, &dialect_of(framing)).iter().any(|doubt| {
        matches!(doubt, Doubt::OtherReading { setting: Setting::Quote, dialect, .. } if dialect.format() == Format::Text)
    })
}

/// `--delimiter` ends records, though in other tools that word stands for what separates fields.
pub(crate) fn wrong_delimiter(framing: &Framing, opening: &[u8]) -> Option<String> {
    let delimiter = framing
        .delimiter()
        .filter(|bytes| opening.contains(&b'\n') && **bytes != *b"\n")?;
    let found = sniff(&Sample::start("", opening), &Given::default()).dialect;
    let spelled = literal(delimiter);
    (*found.framing.dialect()?.separator() == *delimiter).then(|| {
        format!(
            "each line has as many '{spelled}', so it looks like what separates fields, but --delimiter is what ends a record; \
             --separator '{spelled}' was probably meant"
        )
    })
}
