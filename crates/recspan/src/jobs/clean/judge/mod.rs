//! Turns the judge's verdicts on one file into edits, and warns of every guess among them.

mod rescue;

use std::ops::Range;

use recspan_core::judge::{Caveat, Judge, Kinds, Progress, Verdict};
use recspan_core::{FindingKind, Format, Framer, Kernel};

use super::edit::{CUT_SHORT, Edit, HandOver, Rules, Verdicts};
use crate::causes::{Cause, Opinion};
use crate::content::Backlog;
use crate::error::{Error, Result};
use crate::jobs::check::{noted_faults, over_file_limit};
use crate::load::FileLoad;
use crate::rows::Emit;
use crate::run::inspect::Reading;
use crate::text::counted;
use crate::{CleanOptions, Inputs, Note};

/// Edits are handed over once there are this many.
const HELD_EDITS: usize = 1024;

/// The rules of `check`, as `clean` applies them.
pub(super) fn policy(inputs: &Inputs, options: &CleanOptions) -> Result<FileLoad> {
    let load = &inputs.load;
    load.validate()?;
    let mut policy = load.with_dialect(load.given_dialect()?)?;
    // Even with no engine, one open quote must not cost the rest of the file.
    policy.book.recovers = true;
    // Where a length is all that was asked for, only a long record is at fault.
    let asks_only_length = policy.dialect.format() == Format::Lines
        && load.engine.is_none()
        && load.max_length.is_some();
    if options.separate_json && !asks_only_length {
        policy.book.rejects = policy
            .book
            .rejects
            .with(Kinds::of(&[FindingKind::JoinedJson]));
    }
    Ok(policy)
}

/// Decides on every byte of the content. `warn` takes notes.
pub(super) fn judge(
    rules: Rules,
    backlog: &mut Backlog,
    hand_over: &mut HandOver,
    warn: &mut Emit,
) -> Result<Verdicts> {
    let (policy, input) = (rules.policy, rules.input);
    let opinion = Opinion::of(input, policy, Opinion::sample(backlog)?);
    let is_forced = rules.options.force || policy.allows_wrong_format;
    let cause = opinion.cause.as_ref().filter(|_| !is_forced);
    if let Some(cause) = cause.filter(|cause| opinion.is_foreign() || cause.is_finding(policy)) {
        return Err(refusal(cause));
    }
    opinion
        .cause
        .iter()
        .try_for_each(|cause| warn(cause.note(&input.path)))?;

    if let Some((message, true)) = &opinion.wrong_codec {
        warn(Note::row(
            FindingKind::UnsafeCodec.name(),
            &input.path,
            0,
            message,
        ))?;
    }

    let mut editor = Editor {
        rules,
        backlog,
        hand_over: &mut |edits, decided, backlog| hand_over(edits, decided, backlog),
        warn: &mut |row| warn(row),
        edits: Vec::new(),
        counts: Verdicts::default(),
        spanning: None,
    };
    let mut judge = Judge::new(&policy.book, Kernel::default());
    loop {
        let progress = judge.step(&mut Reading::new(editor.backlog), u64::MAX)?;
        for verdict in std::mem::take(&mut judge.verdicts) {
            let is_misquoted = [FindingKind::StrayQuote, FindingKind::UnclosedQuote]
                .contains(&verdict.faults[0].kind());
            if let Some(cause) = cause.filter(|cause| is_misquoted && cause.explains_quotes()) {
                return Err(refusal(cause));
            }
            editor.take_out(&verdict, judge.head())?;
        }
        if progress == Progress::Ended {
            break;
        }
        // What has been released by the next read leaves its place in the cache to that.
        if judge.position().0 + Framer::CHUNK as u64 >= editor.backlog.end() {
            editor.send(judge.seam().offset)?;
        }
    }
    let (seam, (end, last_line)) = (judge.seam(), judge.position());
    let lines = (seam.line, last_line);
    editor.remove(judge.value_start()..end, seam.records + 1, lines, CUT_SHORT)?;
    editor.send(end)?;
    editor.warn_of_spanning()?;

    let stored_bytes = editor.backlog.content.stored_bytes();
    let too_large = over_file_limit(policy, judge.head(), input.codec, stored_bytes);
    let too_large =
        too_large.map(|problem| Note::row(FindingKind::FileLimit.name(), &input.path, 0, problem));
    let counts = editor.counts;
    (too_large
        .into_iter()
        .chain(noted_faults(&input.path, &opinion, &judge.tally)))
    .try_for_each(warn)?;
    Ok(Verdicts {
        kept: seam.records - judge.tally.rejected + counts.rescued,
        ..counts
    })
}

fn refusal(cause: &Cause) -> Error {
    Error::invalid(format!(
        "{}; or pass --force to clean it as it is",
        cause.message
    ))
}

struct Editor<'a> {
    rules: Rules<'a>,
    backlog: &'a mut Backlog,
    hand_over: &'a mut HandOver<'a>,
    warn: &'a mut Emit<'a>,
    edits: Vec<Edit>,
    counts: Verdicts,
    /// Of the well-quoted records of several lines that went: their count, their lines in all, and
    /// the line and offset of the first.
    spanning: Option<(u64, u64, u64, u64)>,
}

impl Editor<'_> {
    fn take_out(&mut self, verdict: &Verdict, head: &recspan_core::judge::Head) -> Result<()> {
        let (fault, (first, last)) = (&verdict.faults[0], verdict.lines);
        if verdict.is_header {
            let message = format!(
                "the header is at fault ({}), and without it the first row would be taken for one; mend it, \
                 or pass --skip-lines if it is a title, or --no-header if the file has none",
                fault.code
            );
            return Err(Error::invalid(message).at(0));
        }
        if self.rules.options.separate_json && self.rescue(verdict, head)? {
            return Ok(());
        }
        let is_runaway = fault.kind() == FindingKind::UnclosedQuote;
        let reason = if is_runaway {
            "runaway_quote"
        } else {
            fault.kind().name()
        };
        let span = last - first;
        self.counts.quarantined += verdict.records.saturating_sub(1);
        self.remove(
            verdict.value.start..verdict.end,
            verdict.number,
            (fault.spot.line, fault.spot.line + span),
            reason,
        )?;
        let (offset, went) = (fault.spot.offset, counted(span + 1, "line"));
        let message = match verdict.caveat {
            Some(Caveat::LinesReadAnew(1)) => format!(
                "the quote on line {last} was not closed, so {went} went; the next line was taken for a row, \
                 which is a guess: see that it is not the text of that field"
            ),
            Some(Caveat::LinesReadAnew(lines)) => format!(
                "the quote on line {last} was not closed, so {went} went; the {} inside that quote (lines {} to {}) \
                 were taken for rows, which is a guess: see that they are not the text of its field",
                counted(lines, "line"),
                last + 1,
                last + lines
            ),
            Some(Caveat::MayHoldRows) => format!(
                "the quotes from line {first} on do not pair up, so {went} went as one record; rows may be among those, \
                 and what follows line {last} may be the rest of its field"
            ),
            Some(Caveat::MayBeEndOfField) => format!(
                "line {first} has a misplaced quote and too few fields, so it may be the end of a field that \
                 began earlier: see that the record before it has not swallowed rows"
            ),
            Some(Caveat::OnlyAsFirstRow) => {
                let message = format!(
                    "the row on line {first} went because it would have become the first, where the engine \
                     misreads its line break; it loads after any other row"
                );
                let path = &self.rules.input.path;
                return (self.warn)(Note::row("first_row", path, offset, message));
            }
            None => {
                if span > 0 && self.rules.policy.book.framing.dialect().is_some() {
                    let (records, lines, ..) = self.spanning.get_or_insert((0, 0, first, offset));
                    (*records, *lines) = (*records + 1, *lines + span + 1);
                }
                return Ok(());
            }
        };
        (self.warn)(Note::row(
            "runaway_quote",
            &self.rules.input.path,
            offset,
            message,
        ))
    }

    fn warn_of_spanning(&mut self) -> Result<()> {
        let Some((records, lines, first_line, offset)) = self.spanning else {
            return Ok(());
        };
        let message = format!(
            "{lines} lines went as {} with line breaks in a field, the first on line {first_line}; if a quote was left open, rows are among them",
            counted(records, "record")
        );
        (self.warn)(Note::row(
            "spanning_records",
            &self.rules.input.path,
            offset,
            message,
        ))
    }

    /// `lines` are the line to report, and that plus the further lines that the bytes touch.
    fn remove(
        &mut self,
        range: Range<u64>,
        number: u64,
        (line, last): (u64, u64),
        reason: &'static str,
    ) -> Result<()> {
        if range.is_empty() {
            return Ok(());
        }
        let (end, lines) = (range.end, last - line + 1);
        if reason != rescue::SPACING {
            self.counts.quarantined += 1;
            self.counts.quarantined_lines += lines;
        }
        self.edit(
            end,
            Edit::Remove {
                range,
                number,
                line,
                lines,
                reason,
            },
        )
    }

    fn edit(&mut self, end: u64, edit: Edit) -> Result<()> {
        self.edits.push(edit);
        if self.edits.len() < HELD_EDITS {
            Ok(())
        } else {
            self.send(end)
        }
    }

    fn send(&mut self, decided: u64) -> Result<()> {
        (self.hand_over)(&self.edits, decided, self.backlog)?;
        self.edits.clear();
        Ok(())
    }
}
