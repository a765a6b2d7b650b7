//! Guesses, from a bounded sample, why a file's records are not what its owner expects.

mod foreign;
mod framing;
mod json;
mod record;
mod sample;
mod table;
mod unchecked;

use recspan_codec::Codec;
use recspan_core::judge::Tally;
use recspan_core::{BOM, FindingKind, Framing, Overlong, Summary, Totals};
use serde::{Deserialize, Serialize};

use crate::content::Input;
use crate::content::{Backlog, Content};
use crate::error::Result;
use crate::load::FileLoad;
use crate::load::misread_codec;
use crate::progress::Meter;
use crate::text::preview;
use crate::{FilePath, Note, Row};
use framing::{absent_delimiter, odd_line_ends, wrong_record_length};
use record::{nul_run, unseparated_json};
use recspan_core::Format;
use sample::Sample;
use unchecked::Unchecked;

/// How much of a file's start a check or a cleaning looks at before it judges any record.
const SAMPLE_BYTES: usize = 64 << 10;

/// A kind of note, and its message.
type Remark = (&'static str, String);

/// One reason for which many of a file's records would be at fault.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Cause {
    kind: CauseKind,
    /// It names the option to pass.
    pub message: String,
    /// False if the signs are too weak for more than a note.
    is_sure: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum CauseKind {
    CodecMismatch,
    NotText,
    Utf16,
    /// Text, but not the table or JSON lines that it is read as.
    OtherFormat,
    WrongSeparator,
    WrongDelimiter,
    WrongQuoting,
    /// The first row is unlike all others.
    OddFirstRow,
    WrongEncoding,
}

impl Cause {
    fn sure(kind: CauseKind, message: String) -> Self {
        Self {
            kind,
            message,
            is_sure: true,
        }
    }

    fn unsure(kind: CauseKind, message: String) -> Self {
        Self {
            is_sure: false,
            ..Self::sure(kind, message)
        }
    }

    /// Whether it takes the place of the findings of the file's records.
    pub fn is_finding(&self, load: &FileLoad) -> bool {
        let matters = match self.kind {
            CauseKind::WrongEncoding => load.rejects(FindingKind::InvalidEncoding),
            CauseKind::OddFirstRow | CauseKind::WrongSeparator | CauseKind::WrongQuoting => {
                load.rejects(FindingKind::FieldCount)
            }
            _ => true,
        };
        self.is_sure && matters && load.rejects(FindingKind::WrongFormat)
    }

    /// Whether the file's quotes mean nothing, as it is read.
    pub fn explains_quotes(&self) -> bool {
        matches!(
            self.kind,
            CauseKind::WrongSeparator | CauseKind::OtherFormat
        )
    }

    pub fn note(&self, path: &FilePath) -> Row {
        let kind = match self.kind {
            CauseKind::CodecMismatch => "codec_mismatch",
            CauseKind::NotText => "not_text",
            CauseKind::Utf16 => "utf16",
            CauseKind::OtherFormat => "other_format",
            CauseKind::WrongSeparator => "wrong_separator",
            CauseKind::WrongDelimiter => "wrong_delimiter",
            CauseKind::WrongQuoting => "wrong_quoting",
            CauseKind::OddFirstRow => "odd_first_row",
            CauseKind::WrongEncoding => "wrong_encoding",
        };
        Note::row(kind, path, 0, self.message.clone())
    }
}

/// What a file's start says, before any record is judged.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Opinion {
    pub cause: Option<Cause>,
    unchecked: Option<Unchecked>,
    /// Why the engine would not decompress the file, and whether that is certain.
    pub wrong_codec: Option<(String, bool)>,
    /// Of the first line.
    pub preview: String,
}

impl Opinion {
    /// The bytes that [`Self::of`] takes.
    pub fn sample(backlog: &mut Backlog) -> Result<&[u8]> {
        let held = backlog.at(0, SAMPLE_BYTES)?;
        Ok(&held[..held.len().min(SAMPLE_BYTES)])
    }

    pub fn of(input: &Input, load: &FileLoad, bytes: &[u8]) -> Self {
        let (book, opening) = (
            &load.book,
            &bytes[..bytes.len().min(Summary::OPENING_BYTES)],
        );
        let sample = Sample::new(
            &book.framing,
            bytes,
            bytes.len() < SAMPLE_BYTES,
            book.skip_lines,
        )
        .quoted(book.framing.dialect().unwrap_or_default().style());
        let cause = foreign::cause(&input.path, input.codec, &book.framing, opening)
            .or_else(|| json::cause(load, &sample))
            .or_else(|| table::cause(book, &sample))
            .or_else(|| table::wrong_delimiter(&book.framing, opening))
            .or_else(|| framing::wrong_encoding(book, &sample));
        let is_lines = load.dialect.format() == Format::Lines && cause.is_none();
        let mut lines = bytes
            .strip_prefix(BOM)
            .unwrap_or(bytes)
            .split(|byte| b"\r\n".contains(byte));
        let first_line = lines.next().unwrap_or_default();
        // A pipe has no name for an engine to go by.
        let opener = load
            .opener()
            .filter(|_| input.entry.size().is_some() && load.rejects(FindingKind::UnsafeCodec));
        let named = (&input.path, input.entry.relative());
        let wrong_codec =
            opener.and_then(
                |opener| match misread_codec(opener, named, input.codec, &[])? {
                    Row::Finding(finding) => Some((finding.message, true)),
                    Row::Note(note) => Some((note.message, false)),
                    _ => None,
                },
            );
        Self {
            wrong_codec,
            unchecked: is_lines
                .then(|| Unchecked::of(&input.path, &book.framing, opening, book.skip_lines))
                .flatten(),
            preview: preview(
                &first_line[..first_line.len().min(Overlong::PREVIEW_BYTES)],
                first_line.len() as u64,
            ),
            cause,
        }
    }

    /// Whether the file is no text at all.
    pub fn is_foreign(&self) -> bool {
        let kind = self.cause.as_ref().map(|cause| cause.kind);
        matches!(
            kind,
            Some(CauseKind::CodecMismatch | CauseKind::NotText | CauseKind::Utf16)
        )
    }

    /// The notes on a file that has been judged.
    pub fn notes(
        &self,
        path: &FilePath,
        load: &FileLoad,
        tally: &Tally,
        totals: &Totals,
        has_long_record: bool,
    ) -> Vec<Row> {
        let framing = &load.book.framing;
        let mut notes: Vec<_> = self.cause.iter().map(|cause| cause.note(path)).collect();
        if self.is_foreign() {
            return notes;
        }
        let remark = match framing.record_length() {
            Some(length) => wrong_record_length(length, totals),
            None => absent_delimiter(framing, totals, has_long_record),
        };
        notes.extend(remark.map(|(kind, message)| Note::row(kind, path, 0, message)));
        let may_be_quoted = self.unchecked.as_ref().is_some_and(Unchecked::has_quotes);
        let odd = odd_line_ends(tally, may_be_quoted)
            .filter(|_| !(load.rejects(FindingKind::LineEnding) && tally.rejected > 0));
        notes.extend(odd.map(|(offset, (kind, message))| Note::row(kind, path, offset, message)));
        notes.extend(self.unchecked.iter().map(|unchecked| unchecked.note(path)));
        notes
    }
}

/// Signs that a file is not what it is read as, so that any figure of it misleads.
pub(crate) fn warnings(
    path: &FilePath,
    codec: Codec,
    framing: &Framing,
    totals: &Totals,
) -> impl Iterator<Item = Row> {
    warning(path, codec, framing, &totals.opening).into_iter()
}

/// A note if a file that is read as lines looks like a table or JSON lines.
pub(crate) fn unchecked_format(path: &FilePath, framing: &Framing, opening: &[u8]) -> Option<Row> {
    Some(Unchecked::of(path, framing, opening, 0)?.note(path))
}

/// Whether a file that is read as lines looks like CSV, whose fields may be quoted.
pub(crate) fn looks_quoted(
    path: &FilePath,
    framing: &Framing,
    opening: &[u8],
    skip_lines: u64,
) -> bool {
    Unchecked::of(path, framing, opening, skip_lines).is_some_and(|format| format.has_quotes())
}

/// Whether the quotes of a table look like data.
pub(crate) fn has_data_quotes(framing: &Framing, opening: &[u8]) -> bool {
    let sample = Sample::new(framing, opening, opening.len() < Summary::OPENING_BYTES, 0);
    table::wrong_dialect(framing, &sample)
        .is_some_and(|cause| cause.kind == CauseKind::WrongQuoting)
}

/// The warning of a job that makes no summary, from a look at the file's start. If `may_read` is
/// false, or the file is a pipe, only its name is known.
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

/// The warning that the first bytes of a file give cause for.
pub(crate) fn warning(
    path: &FilePath,
    codec: Codec,
    framing: &Framing,
    opening: &[u8],
) -> Option<Row> {
    let sample = || Sample::new(framing, opening, opening.len() < Summary::OPENING_BYTES, 0);
    let cause = foreign::cause(path, codec, framing, opening)
        .or_else(|| table::wrong_dialect(framing, &sample()))
        .or_else(|| table::wrong_delimiter(framing, opening))?;
    Some(cause.note(path))
}

/// Why the record at `offset`, which starts with `sample`, is as long as it is.
pub(crate) fn of_record(path: &FilePath, offset: u64, length: u64, sample: &[u8]) -> Option<Row> {
    let (kind, message) = nul_run(offset, length, sample).or_else(|| unseparated_json(sample))?;
    Some(Note::row(kind, path, offset, message))
}
