//! The rules: one file each, and one row in [`RULES`].

mod backslash;
mod blank;
mod encoding;
mod end_marker;
mod escape;
mod field_count;
mod field_length;
mod first_row;
mod json;
mod length;
mod line_ending;
mod newline;
mod nul;
mod repeated_header;
pub(super) mod values;

use std::ops::Range;

use super::chunk::Chunk;
use super::record::{Piece, Record};
use super::{Code, Head, Rulebook, Seam, Tally};

/// Gives its rule if the rulebook has a use for it.
type MakeRule = fn(&Rulebook) -> Option<Box<dyn Rule>>;

/// A rule may look at the faults that those before it have found.
const RULES: &[MakeRule] = &[
    nul::rule,
    nul::rule_for_separator,
    encoding::rule,
    backslash::rule,
    escape::rule,
    end_marker::rule,
    line_ending::rule,
    first_row::rule,
    newline::rule,
    blank::rule,
    repeated_header::rule,
    field_count::rule,
    field_length::rule,
    json::rule,
    length::rule,
];

pub(super) fn for_book(book: &Rulebook) -> Vec<Box<dyn Rule>> {
    RULES.iter().filter_map(|rule| rule(book)).collect()
}

/// What a rule may know besides the record.
pub(super) struct Context<'a> {
    pub book: &'a Rulebook,
    pub head: &'a Head,
    /// Where the record starts.
    pub seam: &'a Seam,
}

/// One thing that can be wrong with a record.
///
/// Only `feed` and `close` find faults. They are given each record that any rule does not `pass`,
/// and each that lies across chunks. A record may be dropped without being closed, so a rule with
/// state starts it anew at a piece that `is_first`.
pub(super) trait Rule: Send {
    /// The first of `records`, which lie whole in the chunk, that may have this fault, or their end.
    /// Stopping too early only costs time. The head is complete by then.
    fn pass(&mut self, chunk: &Chunk, records: Range<usize>, context: &Context) -> usize;

    /// Takes records that every rule has passed. A fault that is common, and only noted, is counted here.
    fn note(&mut self, _chunk: &Chunk, _records: Range<usize>, _tally: &mut Tally) {}

    /// Takes the next bytes of a record's value. They are already counted in `record`.
    fn feed(&mut self, _piece: &Piece, _record: &mut Record, _case: &Context) {}

    /// Tells whether a record that it said `may_go_on` does, given what follows its terminator.
    fn goes_on(&mut self, _record: &mut Record, _following: &[u8]) -> bool {
        false
    }

    /// Takes the record once it has ended.
    fn close(&mut self, _record: &mut Record, _case: &Context) {}
}

fn rule_if(is_wanted: bool, rule: impl Rule + 'static) -> Option<Box<dyn Rule>> {
    is_wanted.then(|| Box::new(rule) as Box<dyn Rule>)
}

impl Context<'_> {
    /// Whether a record of one field is sure to be looked at, since its count is wrong.
    fn counts_fields_above_one(&self) -> bool {
        self.book.looks_for(crate::FindingKind::FieldCount) && self.head.fields > Some(1)
    }
}
