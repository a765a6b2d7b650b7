//! Each record must be one JSON value that the reader takes.

use std::ops::Range;

use super::{Chunk, Code, Context, Piece, Record, Rule, Rulebook, rule_if};
use crate::FindingKind::{BlankRecord, InvalidJson, JoinedJson};
use crate::judge::json::{Parser, QuickCheck};
use crate::judge::{JsonRules, Spot};

struct JsonLine {
    quick: QuickCheck,
    parser: Parser,
    /// The place after the last piece.
    end: Spot,
    /// Whether the record's first line starts with white space, once that is known.
    is_indented: Option<bool>,
    /// Whether the record has gone on past a line end.
    spans_lines: bool,
    /// Whether only white space has come since it last did.
    is_in_gap: bool,
    /// The places after a syntax error where one object seems to follow another.
    later_joins: u64,
}

pub(super) fn rule(book: &Rulebook) -> Option<Box<dyn Rule>> {
    let rules = book.json.unwrap_or(JsonRules::RFC_8259);
    let rule = JsonLine {
        quick: QuickCheck::new(rules),
        parser: Parser::new(rules),
        end: Spot::default(),
        is_indented: None,
        spans_lines: false,
        is_in_gap: false,
        later_joins: 0,
    };
    rule_if(
        book.json.is_some() && book.reads_content() || book.looks_for(JoinedJson),
        rule,
    )
}

impl Rule for JsonLine {
    fn pass(&mut self, chunk: &Chunk, records: Range<usize>, context: &Context) -> usize {
        self.quick.pass(chunk, records, context.book.json.is_some())
    }

    fn feed(&mut self, piece: &Piece, record: &mut Record, context: &Context) {
        let (book, chunk) = (context.book, piece.chunk);
        if piece.is_first {
            self.parser.restart();
            (self.is_indented, self.spans_lines, self.later_joins) = (None, false, 0);
        }
        self.is_in_gap &= self.spans_lines && piece.bytes().trim_ascii_start().is_empty();
        self.is_indented =
            (self.is_indented).or(piece.bytes().first().map(u8::is_ascii_whitespace));
        (self.parser).feed(piece.bytes(), chunk.offset(piece.range.start), |_| {});
        if let (None, Some(offset)) = (&record.suspect, self.parser.second_value) {
            record.suspect = Some(chunk.spot_at(offset));
        }
        self.end = chunk.spot_at(record.value.end);
        for (code, offset) in self.parser.faults.drain(..) {
            if book.json.is_some() && book.looks_for(code.kind()) {
                record.blame(code, chunk.spot_at(offset));
            }
        }
        if let Some(offset) = self.parser.failed_at {
            let from = (offset.saturating_sub(chunk.start) as usize)
                .clamp(piece.range.start, piece.range.end);
            let ends = memchr::memchr_iter(b'}', &chunk.bytes[from..piece.range.end]);
            let is_join =
                |at: &usize| matches!(chunk.bytes[from + at + 1..], [b'{', ..] | [b' ', b'{', ..]);
            self.later_joins += ends.filter(is_join).count() as u64;
        }
        let ends_at_lines = book.framing.has_terminators()
            && book
                .framing
                .delimiter()
                .is_none_or(|end| end.ends_with(b"\n"));
        record.may_go_on = piece.terminator.is_some()
            && (self.parser.is_inside_container()
                || self.spans_lines && self.parser.failed_at.is_some())
            && book.rejects.has(InvalidJson)
            && ends_at_lines;
    }

    /// A value that was printed over several lines stays one record, or its inner objects would pass
    /// for rows. But after a line that was merely cut short, the next is a row.
    fn goes_on(&mut self, record: &mut Record, following: &[u8]) -> bool {
        // The line after the blank ones has been looked at already.
        if self.is_in_gap {
            return true;
        }
        let is_end = |byte: &u8| b"\r\n".contains(byte);
        let mut lines = following
            .split(is_end)
            .filter(|line| !line.trim_ascii().is_empty());
        let Some(line) = lines.next() else {
            return false;
        };
        let after = lines.next().unwrap_or_default();
        let continues =
            |line: &[u8]| matches!(line.trim_ascii_start(), [b']' | b'}' | b',' | b':', ..]);
        let is_indented = |line: &[u8]| line.first().is_some_and(u8::is_ascii_whitespace);
        let goes_on = continues(line)
            || continues(after)
            || matches!(line.trim_ascii_end(), [.., b',' | b':' | b'{' | b'['])
            || self.is_indented == Some(false)
                && is_indented(line)
                && (self.spans_lines || is_indented(after));
        if goes_on {
            record.blame(Code::JsonOverLines, self.end.clone());
            self.parser.feed(b"\n", self.end.offset, |_| {});
            self.parser.faults.clear();
            (self.spans_lines, self.is_in_gap) = (true, true);
        }
        goes_on
    }

    fn close(&mut self, record: &mut Record, context: &Context) {
        let (book, is_whole) = (context.book, self.parser.finish());
        let (values, is_json) = (self.parser.values, book.json.is_some());
        for (code, _) in self.parser.faults.drain(..) {
            if is_json && book.looks_for(code.kind()) {
                record.blame(code, self.end.clone());
            }
        }
        if is_json {
            (record.is_blank, record.json_values) = (is_whole && values == 0, values);
            record.rows = self.parser.rows + self.later_joins;
            if record.is_blank && book.looks_for(BlankRecord) {
                record.blame_whole(Code::BlankLine);
            }
        }
        record.is_separable_json = values > 1 && is_whole && !self.parser.has_scalar;
        // In a file that is not JSON lines, only a line of nothing but objects and arrays counts.
        let is_joined = values > 1 && is_json || record.is_separable_json;
        if let Some(second) =
            (record.suspect.take()).filter(|_| is_joined && book.looks_for(JoinedJson))
        {
            record.blame(Code::JsonValuesJoined { values }, second);
        }
    }
}
