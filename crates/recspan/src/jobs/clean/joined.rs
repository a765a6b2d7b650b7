//! Separates JSON values that were run together into one record.

use std::ops::Range;

use recspan_core::FindingKind::{JoinedJson, LineEnding, TooLong};
use recspan_core::judge::{
    ByteAccess, Code, Counts, Fault, JsonParser, JsonRules, Judge, Progress, Rulebook, Spot,
    Verdict,
};
use recspan_core::{BOM, Framing, Kernel, Terminator};

use super::editor::Editor;
use super::quarantine::lines::{Bytes, Removal};
use crate::content::Backlog;
use crate::error::{Error, Result};

/// Values are looked for in this many bytes at a time.
const STEP_BYTES: u64 = 64 << 10;

/// A bracket in a delimiter would fuse with a value's end.
pub(super) fn may_separate(framing: &Framing) -> bool {
    let has_bracket = |bytes: &[u8]| bytes.contains(&b'}') || bytes.contains(&b']');
    framing.dialect().is_none()
        && framing.has_terminators()
        && !framing.delimiter().is_some_and(has_bracket)
}

impl Editor<'_, '_> {
    /// Makes a record of each JSON object or array in the record, if it starts with two.
    pub fn separate(&mut self, record: &Verdict) -> Result<bool> {
        let file = self.file;
        if !(record.has(TooLong) || record.has(JoinedJson))
            || record.has(LineEnding)
            || !may_separate(&file.load.book.framing)
        {
            return Ok(false);
        }
        let (book, reason) = (self.book_for_values(), JoinedJson.name());
        let terminator = book.framing.spelling(match record.terminator {
            Terminator::None if book.framing.delimiter().is_some() => Terminator::Custom,
            Terminator::None => file.head.terminator.unwrap_or(Terminator::Lf),
            own => own,
        });
        // If the record has no other fault, none of its values has.
        let only_length_matters =
            (record.faults.iter()).all(|fault| [TooLong, JoinedJson].contains(&fault.kind()));
        let (mut parser, mut values) = (JsonParser::new(JsonRules::RFC_8259), Vec::new());
        let (mut read, mut done) = (record.value.start, record.value.start);
        // What the last value still needs after it.
        let mut owed: &[u8] = &[];
        while read < record.value.end && parser.has_only_containers() {
            let step = read..record.value.end.min(read + STEP_BYTES);
            self.content.copy(step.clone(), |bytes| {
                parser.feed(bytes, read, |value| values.push(value));
                read += bytes.len() as u64;
                Ok(())
            })?;
            read = step.end;
            if done == record.value.start && values.len() < 2 {
                continue;
            }
            for value in values.drain(..) {
                self.copier.replace(
                    done..value.start,
                    std::mem::take(&mut owed),
                    reason,
                    self.content,
                )?;
                done = value.end;
                let length = value.end - value.start;
                let faults = match only_length_matters && length <= book.length.bytes {
                    true => Vec::new(),
                    false => faults_of(&book, self.content, value.clone())?,
                };
                if faults.is_empty() {
                    let counts = &mut self.edits.counts;
                    for count in [
                        &mut counts.rescued_records,
                        &mut counts.repaired_records,
                        &mut counts.kept_records,
                        &mut counts.rows,
                    ] {
                        *count += 1;
                    }
                    owed = terminator;
                } else {
                    self.remove_part(record, value, &faults, Some(Bytes::of(terminator)))?;
                }
            }
        }
        if done == record.value.start {
            return Ok(false);
        }
        if parser.finish() && parser.has_only_containers() {
            let end = if owed.is_empty() {
                record.end
            } else {
                record.value.end
            };
            self.copier.replace(done..end, &[], reason, self.content)?;
        } else {
            self.copier
                .replace(done..done, owed, reason, self.content)?;
            let fault = Fault::new(Code::JsonTrailingText, Spot::default());
            self.remove_part(record, done..record.end, &[fault], None)?;
        }
        Ok(true)
    }

    fn remove_part(
        &mut self,
        record: &Verdict,
        part: Range<u64>,
        faults: &[Fault],
        lacks: Option<Bytes>,
    ) -> Result<()> {
        let faults = faults
            .iter()
            .map(|fault| self.blame(fault, fault.spot.line))
            .collect();
        let (number, line) = (record.number, record.lines.0);
        self.remove(
            part,
            Removal {
                number,
                line,
                lines: 1,
                faults,
                lacks,
                ..Removal::default()
            },
        )
    }

    /// The rules for a value alone, with room for all that an engine may count around it.
    fn book_for_values(&self) -> Rulebook {
        let mut book = self.file.load.book.clone();
        if std::mem::take(&mut book.length.counts) != Counts::Value {
            let around = book
                .framing
                .spelling(Terminator::Custom)
                .len()
                .max(BOM.len() + 1);
            book.length.bytes = book.length.bytes.saturating_sub(around as u64);
        }
        Rulebook {
            skip_lines: 0,
            ..book
        }
    }
}

fn faults_of(book: &Rulebook, backlog: &mut Backlog, range: Range<u64>) -> Result<Vec<Fault>> {
    let (mut judge, mut value) = (
        Judge::new(book, Kernel::default()),
        Stretch { backlog, range },
    );
    while judge.verdicts.is_empty() && judge.step(&mut value, u64::MAX)? != Progress::Ended {}
    Ok(judge
        .verdicts
        .into_iter()
        .flat_map(|verdict| verdict.faults)
        .collect())
}

/// Part of the content, as if it were a file.
struct Stretch<'a> {
    backlog: &'a mut Backlog,
    range: Range<u64>,
}

impl ByteAccess for Stretch<'_> {
    type Error = Error;

    fn at(&mut self, offset: u64, wanted: usize) -> Result<&[u8]> {
        let start = self.range.end.min(self.range.start + offset);
        let left = usize::try_from(self.range.end - start).unwrap_or(usize::MAX);
        let held = self.backlog.at(start, wanted.min(left))?;
        Ok(&held[..held.len().min(left)])
    }
}
