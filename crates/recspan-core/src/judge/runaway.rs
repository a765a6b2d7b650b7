//! Follows the quotes of one record: finds the misplaced ones, and those that ran away.
//!
//! A quote that was never closed swallows the lines after it, up to the next quote. When a record
//! turns out faulty, the lines in its last quoted field are tried as rows. If they fit the table,
//! the record is ended at the line of that quote, and the judge starts afresh after it. Such a
//! field holds no lone quote, so no runaway can start inside it, and the work stays linear.

use std::ops::Range;

use super::record::{Piece, Record};
use super::rules::Context;
use super::sketch::{Quoting, sketch};
use super::{ByteAccess, Caveat, Code, Fault, QuoteStyle, Spot, bits};
use crate::FindingKind::{self, StrayQuote, UnclosedQuote};
use crate::Terminator;

/// How much of a quoted field is tried as rows. Past this, a field that does not hold rows need not
/// be kept for a second reading.
const TRIAL_BYTES: u64 = 256 << 10;
/// How far past the closing quote the row that holds it may end.
const CLOSING_ROW_BYTES: u64 = 4096;
/// A sound record gets a note if a field with more bytes than this holds rows. It is more than a
/// chunk, since a sound record within one chunk is never looked at.
const NOTED_BYTES: u64 = 32 << 10;
/// This many rows make up for one line that is none.
const ROWS_PER_MISFIT: u64 = 4;

/// A quoted field that spans lines, and where its record would end if it did not.
#[derive(Clone)]
pub(super) struct Span {
    pub opened: Spot,
    pub terminator: Terminator,
    /// The first terminator's place, and the place after it.
    pub line_end: Spot,
    pub next_line: Spot,
    /// Set once the field has outgrown its trial.
    holds_rows: Option<bool>,
}

/// Why a field is tried, which decides how much evidence is needed.
#[derive(Clone, Copy, PartialEq)]
enum Trial {
    /// The content ends inside it.
    Unclosed,
    /// Its closing quote is at fault.
    BadClosing,
    /// It is well quoted, but something else is wrong with its record.
    WellQuoted,
}

#[derive(Default)]
pub(super) struct QuoteTrail {
    pub last_opening: Option<Spot>,
    /// The record's last field that spans lines.
    pub span: Option<Span>,
    /// The last quote that switched quoting on in the middle of a field.
    opened_in_field: Option<u64>,
    has_bad_closing: bool,
    has_odd_quote: bool,
    /// Whether a quote that spans lines is at fault, so that the record's size means nothing.
    pub has_run_away: bool,
}

/// The record is to end at its span's first line. This many later lines were inside the quote.
pub(super) struct Cut(pub u64);

impl QuoteTrail {
    /// The first of `records` that has a quote worth a look.
    pub fn pass(chunk: &super::chunk::Chunk, records: Range<usize>, style: QuoteStyle) -> usize {
        if style == QuoteStyle::Toggling && chunk.quoted_ends.is_empty() {
            return records.end;
        }
        let start = chunk.span(&records).start;
        let later = &chunk.strays[chunk.strays.partition_point(|stray| stray.after <= start)..];
        let any_matters = matches!(style, QuoteStyle::Strict | QuoteStyle::Toggling);
        let stray = later.iter().find(|stray| stray.closes_field || any_matters);
        chunk.record_at(stray.map(|stray| stray.after - 1), &records)
    }

    pub fn feed<A: ByteAccess>(
        &mut self,
        piece: &Piece,
        record: &mut Record,
        context: &Context,
        content: &mut A,
    ) -> Result<Option<Cut>, A::Error> {
        let (book, strays) = (context.book, &piece.chunk.strays);
        let toggles = book.dialect().style() == QuoteStyle::Toggling;
        let first = strays.partition_point(|stray| stray.after < piece.range.start);
        let mut from = piece.range.start;
        for stray in strays[first..]
            .iter()
            .take_while(|stray| stray.after <= piece.range.end)
        {
            if self.follow(piece, from..stray.after, context) {
                return Ok(Some(Cut(0)));
            }
            from = stray.after;
            let quote = piece.chunk.offset(stray.after).saturating_sub(1);
            let code = if stray.closes_field {
                let spans_lines = self.open_span().is_some();
                // After a field that spans lines, such a quote may show that two rows were joined.
                if toggles && self.span.is_none() {
                    continue;
                }
                if spans_lines
                    && book.rejects.has(StrayQuote)
                    && let Some(cut) =
                        self.try_cut(Trial::BadClosing, piece.spot_at(quote), context, content)?
                {
                    return Ok(Some(cut));
                }
                self.has_bad_closing = true;
                self.has_run_away |= spans_lines && book.looks_for(StrayQuote);
                let opened = self.last_opening.as_ref();
                let opened_before = opened.map(|opened| quote - opened.offset);
                Code::TextAfterQuote { opened_before }
            } else {
                self.opened_in_field = toggles.then_some(quote);
                self.has_odd_quote ^= !toggles;
                if book.dialect().style() != QuoteStyle::Strict {
                    continue;
                }
                Code::QuoteInField
            };
            if book.looks_for(StrayQuote) && !(book.recovers && record.has(StrayQuote)) {
                record.faults.push(Fault::new(code, piece.spot_at(quote)));
            }
        }
        Ok(self
            .follow(piece, from..piece.range.end, context)
            .then_some(Cut(0)))
    }

    /// Notes the fields that open and span lines in `range`, and tells whether the record must end
    /// at the last of those: other readers would not even take its quote for an opening one.
    fn follow(
        &mut self,
        piece: &Piece,
        Range { mut start, end }: Range<usize>,
        context: &Context,
    ) -> bool {
        let chunk = piece.chunk;
        let openings = chunk
            .framer
            .quotes()
            .map_or(&[][..], |quotes| &quotes.openings);
        loop {
            let line_end = bits::first(&chunk.quoted_ends, start..end);
            if let Some(opening) = bits::last(openings, start..line_end.unwrap_or(end)) {
                self.last_opening = Some(piece.spot(opening));
            }
            let (Some(last_byte), Some(opened)) = (line_end, &self.last_opening) else {
                return false;
            };
            if self.open_span().is_none() {
                let framing = &context.book.framing;
                let (terminator, rest) = match &chunk.bytes[last_byte..] {
                    _ if framing.delimiter().is_some() => (Terminator::Custom, 0),
                    [b'\r', b'\n', ..] => (Terminator::CrLf, 1),
                    [b'\r', ..] => (Terminator::Cr, 0),
                    _ => (Terminator::Lf, 0),
                };
                let (spelling, after) = (
                    framing.spelling(terminator),
                    chunk.offset(last_byte + 1 + rest),
                );
                let line_end = piece.spot_at(after - spelling.len() as u64);
                let feeds = spelling.iter().filter(|&&byte| byte == b'\n').count();
                self.span = Some(Span {
                    opened: opened.clone(),
                    terminator,
                    next_line: Spot::new(after, line_end.line + feeds as u64),
                    line_end,
                    holds_rows: None,
                });
                if self.opened_in_field == Some(opened.offset) && may_cut(context) {
                    return true;
                }
            }
            match bits::first(openings, last_byte..end) {
                Some(opening) => start = opening,
                None => return false,
            }
        }
    }

    /// The span, if it is the field that was opened last.
    fn open_span(&self) -> Option<&Span> {
        let opened = self.last_opening.as_ref()?;
        self.span
            .as_ref()
            .filter(|span| span.opened.offset == opened.offset)
    }

    /// Ends a record that the content leaves `in_quotes`, or that all other rules have seen.
    pub fn close<A: ByteAccess>(
        &mut self,
        last_byte: Spot,
        in_quotes: bool,
        record: &mut Record,
        context: &Context,
        content: &mut A,
    ) -> Result<Option<Cut>, A::Error> {
        let book = context.book;
        if in_quotes
            && let Some(opened) = self
                .last_opening
                .clone()
                .filter(|_| book.looks_for(UnclosedQuote))
        {
            self.has_run_away = true;
            record.blame(Code::QuoteNeverCloses, opened);
            return match self.open_span() {
                Some(_) => self.try_cut(Trial::Unclosed, last_byte, context, content),
                None => Ok(None),
            };
        }
        let Some(span) = self.span.as_ref().filter(|_| !self.has_run_away) else {
            return Ok(None);
        };
        let rejects = |kind| record.has(kind) && book.rejects.has(kind);
        let first_line_passes = span.line_end.offset - record.value.start <= book.length.bytes;
        use FindingKind::{FieldCount, FieldTooLong, NewlineInField, TooLong};
        if [FieldCount, FieldTooLong, NewlineInField, StrayQuote]
            .into_iter()
            .any(rejects)
            || rejects(TooLong) && first_line_passes
        {
            return self.try_cut(Trial::WellQuoted, last_byte, context, content);
        }
        let is_large = last_byte.offset.saturating_sub(span.next_line.offset) > NOTED_BYTES;
        if is_large
            && record.faults.is_empty()
            && may_cut(context)
            && span.holds_rows(Trial::WellQuoted, last_byte.offset, context, content)?
        {
            record.swallowed = Some(span.opened.clone());
        }
        Ok(None)
    }

    /// Whether lines that are no rows may have been taken for rows, or rows for part of a field.
    pub fn caveat(&self, lacks_fields: bool) -> Option<Caveat> {
        if self.has_run_away || self.has_bad_closing && self.has_odd_quote {
            return Some(Caveat::MayHoldRows);
        }
        (self.has_bad_closing && lacks_fields).then_some(Caveat::MayBeEndOfField)
    }

    /// Where a second reading may start, now that the record has reached `position`.
    pub fn needs_from<A: ByteAccess>(
        &mut self,
        position: u64,
        context: &Context,
        content: &mut A,
    ) -> Result<Option<u64>, A::Error> {
        let Some(span) = self.span.as_mut().filter(|_| may_cut(context)) else {
            return Ok(None);
        };
        if span.holds_rows.is_none() && position > span.next_line.offset + 2 * TRIAL_BYTES {
            span.holds_rows =
                Some(span.holds_rows(Trial::BadClosing, position, context, content)?);
        }
        Ok((span.holds_rows != Some(false)).then_some(span.next_line.offset))
    }

    fn try_cut<A: ByteAccess>(
        &self,
        trial: Trial,
        closed: Spot,
        context: &Context,
        content: &mut A,
    ) -> Result<Option<Cut>, A::Error> {
        let Some(span) = self.span.as_ref().filter(|_| may_cut(context)) else {
            return Ok(None);
        };
        let freed = (closed.line + 1).saturating_sub(span.next_line.line);
        Ok(span
            .holds_rows(trial, closed.offset, context, content)?
            .then_some(Cut(freed.max(1))))
    }
}

fn may_cut(context: &Context) -> bool {
    context.book.recovers && context.book.rejects.has(UnclosedQuote)
}

impl Span {
    /// Whether the lines up to the one that holds the offset `closed` look like the table's rows.
    fn holds_rows<A: ByteAccess>(
        &self,
        trial: Trial,
        closed: u64,
        context: &Context,
        content: &mut A,
    ) -> Result<bool, A::Error> {
        let Some(closed) = closed
            .checked_sub(self.next_line.offset)
            .filter(|_| self.holds_rows != Some(false))
        else {
            return Ok(false);
        };
        let wanted = (closed + CLOSING_ROW_BYTES).min(TRIAL_BYTES) as usize;
        let held = content.at(self.next_line.offset, wanted)?;
        let sample = &held[..held.len().min(wanted)];
        let style = context.book.dialect().style().for_sketch();
        let (mut rows, mut misfits) = (0, 0);
        let framing = context.book.framing.in_style(style);
        for row in sketch(&framing, sample, sample.len() < wanted) {
            if row.value.start as u64 > closed {
                break;
            }
            let fits = row.quotes != Quoting::Broken
                && context
                    .head
                    .fields
                    .is_none_or(|fields| fields == row.fields);
            // The line of the closing quote says most: in a real field it is that field's end.
            let closes = trial != Trial::Unclosed && row.value.end as u64 > closed;
            match (fits, closes) {
                _ if row.value.is_empty() => {}
                (true, true) if row.quotes == Quoting::InField => {}
                (true, _) => rows += 1,
                (false, true) => misfits += ROWS_PER_MISFIT,
                (false, false) => misfits += 1,
            }
        }
        let least_rows = match trial {
            // With one column, every line looks like a row.
            Trial::WellQuoted if context.head.fields.is_none_or(|fields| fields == 1) => u64::MAX,
            Trial::WellQuoted => 2,
            _ => 1,
        };
        Ok(rows >= least_rows && rows >= misfits * ROWS_PER_MISFIT)
    }
}
