//! Rescues JSON values that were run together into one record.

use std::ops::Range;

use recspan_core::FindingKind::{JoinedJson, LineEnding, TooLong};
use recspan_core::judge::{
    ByteAccess, Counts, Head, JsonParser, JsonRules, Judge, Progress, Rulebook, Verdict,
};
use recspan_core::{BOM, FindingKind, Kernel, Terminator};

use super::{Edit, Editor};
use crate::content::Backlog;
use crate::error::{Error, Result};

/// The reason for removing the white space between values, which is no record.
pub(super) const SPACING: &str = "json_spacing";
/// Values are looked for in this many bytes at a time.
const STEP_BYTES: u64 = 64 << 10;

impl Editor<'_> {
    /// Makes a record of each JSON object or array in the record, if it starts with two.
    pub(super) fn rescue(&mut self, record: &Verdict, head: &Head) -> Result<bool> {
        let has = |kind| record.faults.iter().any(|fault| fault.kind() == kind);
        if !(has(TooLong) || has(JoinedJson)) || has(LineEnding) {
            return Ok(false);
        }
        let book = self.book_for_values();
        let terminator = match record.terminator {
            Terminator::None if book.framing.delimiter().is_some() => Terminator::Custom,
            Terminator::None => head.terminator.unwrap_or(Terminator::Lf),
            own => own,
        };
        // If the record has no other fault, none of its values has.
        let only_length_matters =
            (record.faults.iter()).all(|fault| [TooLong, JoinedJson].contains(&fault.kind()));
        let (number, line) = (record.number, (record.lines.0, record.lines.0));
        let (mut parser, mut values) = (JsonParser::new(JsonRules::RFC_8259), Vec::new());
        let (mut read, mut done) = (record.value.start, record.value.start);
        while read < record.value.end && parser.has_only_containers() {
            let step = read..record.value.end.min(read + STEP_BYTES);
            self.backlog.copy(step.clone(), |bytes| {
                parser.feed(bytes, read, |value| values.push(value));
                read += bytes.len() as u64;
                Ok(())
            })?;
            read = step.end;
            if done == record.value.start && values.len() < 2 {
                continue;
            }
            for value in values.drain(..) {
                self.remove(done..value.start, number, line, SPACING)?;
                done = value.end;
                let fault = match only_length_matters {
                    true => (value.end - value.start > book.length.bytes
                        && book.rejects.has(TooLong))
                    .then_some(TooLong),
                    false => first_fault(&book, self.backlog, value.clone())?,
                };
                if let Some(kind) = fault {
                    self.remove(value, number, line, kind.name())?;
                    continue;
                }
                self.counts.rescued += 1;
                if done == record.value.end {
                    return Ok(true);
                }
                self.edit(
                    done,
                    Edit::Terminate {
                        offset: done,
                        terminator,
                    },
                )?;
            }
        }
        if done == record.value.start {
            return Ok(false);
        }
        let is_spacing = parser.finish() && parser.has_only_containers();
        self.remove(
            done..record.end,
            number,
            line,
            if is_spacing {
                SPACING
            } else {
                "malformed_json"
            },
        )?;
        Ok(true)
    }

    /// The rules for a value alone, with room for all that an engine may count around it.
    fn book_for_values(&self) -> Rulebook {
        let mut book = self.rules.policy.book.clone();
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

fn first_fault(
    book: &Rulebook,
    backlog: &mut Backlog,
    range: Range<u64>,
) -> Result<Option<FindingKind>> {
    let (mut judge, mut value) = (
        Judge::new(book, Kernel::default()),
        Stretch { backlog, range },
    );
    while judge.verdicts.is_empty() && judge.step(&mut value, u64::MAX)? != Progress::Ended {}
    Ok(judge
        .verdicts
        .first()
        .map(|verdict| verdict.faults[0].kind()))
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
