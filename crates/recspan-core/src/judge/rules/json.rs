//! Each record must be one JSON value that the reader takes.

use std::ops::Range;

use super::{Chunk, Code, Context, Piece, Record, Rule, Rulebook, rule_if};
use crate::FindingKind::{BlankRecord, JoinedJson};
use crate::judge::json::{Parser, QuickCheck};
use crate::judge::{JsonRules, Spot};

struct JsonLine {
    quick: QuickCheck,
    parser: Parser,
    /// The place after the last piece.
    end: Spot,
}

pub(super) fn rule(book: &Rulebook) -> Option<Box<dyn Rule>> {
    let rules = book.json.unwrap_or(JsonRules::RFC_8259);
    let rule = JsonLine {
        quick: QuickCheck::new(rules),
        parser: Parser::new(rules),
        end: Spot::default(),
    };
    rule_if(
        book.json.is_some() && book.reads_content() || book.looks_for(JoinedJson),
        rule,
    )
}

impl Rule for JsonLine {
    fn pass(&mut self, chunk: &Chunk, records: Range<usize>, context: &Context) -> usize {
        if context.book.json.is_none() {
            return self.quick.pass_other_text(chunk, records);
        }
        self.quick.pass(chunk, records)
    }

    fn feed(&mut self, piece: &Piece, record: &mut Record, context: &Context) {
        if piece.is_first {
            self.parser.restart();
        }
        self.parser
            .feed(piece.bytes(), piece.chunk.offset(piece.range.start), |_| {});
        if let (None, Some(offset)) = (&record.suspect, self.parser.second_value) {
            record.suspect = Some(piece.spot_at(offset));
        }
        self.end = piece.spot_at(record.value.end);
        for (code, offset) in self.parser.faults.drain(..) {
            if context.book.json.is_some() && context.book.looks_for(code.kind()) {
                record.blame(code, piece.spot_at(offset));
            }
        }
    }

    fn close(&mut self, record: &mut Record, context: &Context) {
        let (book, is_whole) = (context.book, self.parser.finish());
        let (values, is_json) = (self.parser.values, book.json.is_some());
        for (code, _) in self.parser.faults.drain(..) {
            if is_json && book.looks_for(code.kind()) {
                record.blame(code, self.end.clone());
            }
        }
        if is_json && is_whole && values == 0 && book.looks_for(BlankRecord) {
            record.blame_whole(Code::BlankLine);
        }
        // In a file that is not JSON lines, only a line of nothing but objects and arrays counts.
        let is_joined = values > 1 && (is_json || is_whole && !self.parser.has_scalar);
        if let Some(second) = record
            .suspect
            .take()
            .filter(|_| is_joined && book.looks_for(JoinedJson))
        {
            record.blame(Code::JsonValuesJoined { values }, second);
        }
    }
}
