//! Reads the records of findings once more, to show each whole with its guilty part marked.

use std::ops::Range;

use recspan_codec::Codec;
use recspan_core::judge::sketch_fields;
use recspan_core::{Encoding, FindingKind, Framing};

use crate::content::{Backlog, Content, Input, to_utf8};
use crate::error::Result;
use crate::run::job::Job;
use crate::{Finding, FoundDialect, Inputs, printable};

/// A record up to this long is shown whole.
const WHOLE_BYTES: u64 = 600;
/// Of a longer one, this much of its start, of the guilty part, and of each side of that.
const PART_BYTES: u64 = 120;
/// Fields are looked for in this much of a record.
const FRAMED_BYTES: u64 = 64 << 10;
/// A shorter stretch is read rather than jumped over.
const BYTES_WORTH_A_JUMP: u64 = 1 << 20;

/// A record as printable text, in three parts. `…` stands for what is left out. It is no stable
/// interface.
#[doc(hidden)]
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Quotation {
    pub before: String,
    /// Empty if no one part is at fault.
    pub guilty: String,
    pub after: String,
}

/// For each of `files`, the record of each finding. There is none for a pipe, or after an error.
#[doc(hidden)]
pub fn quote_records(
    inputs: &Inputs,
    files: &[(&FoundDialect, &[Finding])],
) -> Result<Vec<Vec<Option<Quotation>>>> {
    let job = Job::new(inputs)?;
    let mut quoted: Vec<Vec<_>> = vec![Vec::new(); files.len()];
    let mut wanted: std::collections::HashMap<_, _> = (files.iter().enumerate())
        .map(|(index, file)| (&file.0.path, index))
        .collect();
    let mut listed = job.files().flatten();
    while !wanted.is_empty()
        && let Some(input) = listed.next()
    {
        if let Some(index) = wanted
            .remove(&input.path)
            .filter(|_| input.entry.size().is_some())
        {
            let (dialect, findings) = files[index];
            let mut reader = Reader {
                job: &job,
                input: &input,
                dialect,
                backlog: None,
            };
            quoted[index] = findings
                .iter()
                .map(|finding| reader.quote(finding).ok().flatten())
                .collect();
        }
    }
    job.meter.check().map(|()| quoted)
}

struct Reader<'a> {
    job: &'a Job<'a>,
    input: &'a Input,
    dialect: &'a FoundDialect,
    /// With the offset before which it has let go.
    backlog: Option<(Backlog, u64)>,
}

impl Reader<'_> {
    fn quote(&mut self, finding: &Finding) -> Result<Option<Quotation>> {
        let Some(record) = finding.record.clone() else {
            return Ok(None);
        };
        let length = record.end - record.start;
        let start = self.read(record.start, length.min(FRAMED_BYTES))?;
        let place = finding.offset.saturating_sub(record.start).min(length);
        let guilty = guilty_part(finding, &self.dialect.framing, &start, place);
        let encoding = self.dialect.encoding;
        let mut text = |range: Range<u64>| -> Result<String> {
            let range = range.start.min(length)..range.end.min(length);
            Ok(match start.get(range.start as usize..range.end as usize) {
                Some(bytes) => shown(bytes, encoding),
                None => shown(
                    &self.read(record.start + range.start, range.end - range.start)?,
                    encoding,
                ),
            })
        };
        let most = if length <= WHOLE_BYTES {
            WHOLE_BYTES
        } else {
            PART_BYTES
        };
        let cut = |is_cut| if is_cut { "…" } else { "" };
        let before = match guilty.start <= 2 * most {
            true => text(0..guilty.start)?,
            false => text(0..most)? + "…" + &text(guilty.start - most..guilty.start)?,
        };
        let guilty_end = guilty.end.min(guilty.start + most);
        Ok(Some(Quotation {
            before,
            guilty: text(guilty.start..guilty_end)? + cut(guilty_end < guilty.end),
            after: text(guilty.end..guilty.end + most)? + cut(guilty.end + most < length),
        }))
    }

    fn read(&mut self, offset: u64, length: u64) -> Result<Vec<u8>> {
        let (input, meter) = (self.input, self.job.meter.uncounted());
        let is_plain = input.codec == Codec::None;
        let is_near = |(backlog, released): &(Backlog, u64)| {
            *released <= offset && (!is_plain || offset < backlog.end() + BYTES_WORTH_A_JUMP)
        };
        let mut backlog = match self.backlog.take().filter(is_near) {
            Some((backlog, _)) => backlog,
            None if is_plain => {
                let source = input.entry.open()?;
                let rest = offset..source.size().unwrap_or(0).max(offset);
                Backlog::new(Content::range(input, &*source, rest, &meter)?, input)
            }
            None => Backlog::new(Content::whole(input, 1, &meter)?, input),
        };
        backlog.release(offset);
        let held = backlog.at(offset, length as usize)?;
        let bytes = held[..held.len().min(length as usize)].to_vec();
        self.backlog = Some((backlog, offset));
        Ok(bytes)
    }
}

/// `start` is the record's first bytes, and `place` the finding's offset in the record.
fn guilty_part(finding: &Finding, framing: &Framing, start: &[u8], place: u64) -> Range<u64> {
    use FindingKind::*;
    let fields = |first: u64, last: u64| {
        let width = framing.dialect()?.separator().len();
        let (_, separators) = sketch_fields(framing, start, true);
        let from = match first.checked_sub(2) {
            Some(before) => separators.get(before as usize)? + width,
            None => 0,
        };
        Some(from as u64..*separators.get(last as usize - 1).unwrap_or(&start.len()) as u64)
    };
    let character = || {
        let rest = start.get(place as usize..).unwrap_or_default();
        let first = rest
            .utf8_chunks()
            .next()
            .and_then(|chunk| chunk.valid().chars().next());
        place..place + first.map_or(1, char::len_utf8) as u64
    };
    let part = match (
        finding.kind.parse(),
        finding.column,
        finding.fields.zip(finding.expected),
    ) {
        (
            Ok(
                InvalidEncoding | NulByte | StrayQuote | UnclosedQuote | LineEnding
                | NewlineInField,
            ),
            ..,
        ) => Some(character()),
        (_, Some(column @ 1..), _) if framing.dialect().is_some() => fields(column, column),
        (_, _, Some((count, expected))) if count > expected => fields(expected + 1, count),
        _ => (place > 0).then(character),
    };
    part.unwrap_or(0..0)
}

fn shown(bytes: &[u8], encoding: Encoding) -> String {
    printable(&to_utf8(bytes, encoding)).into_owned()
}
