//! Gathers the values of a row that comes in pieces, in bounded memory.

use std::ops::Range;

use super::members::Members;
use super::rows::{Cell, Cells, Origin};
use super::{Form, Nulls, RowRule, Rows, Width};
use crate::judge::chunk::Chunk;
use crate::judge::record::{Piece, Record};
use crate::judge::{MAX_COLUMNS, Rulebook};

/// The most of a value that a batch has.
pub(super) const VALUE_BYTES: usize = u16::MAX as usize;
/// Once a row's values take more, only [`SHORT_VALUE_BYTES`] of each further one is held.
const ROW_BYTES: usize = 4 << 20;
const SHORT_VALUE_BYTES: usize = 128;

pub(super) type Rules<'a, 'b> = &'a mut [Box<dyn RowRule + 'b>];

/// The field that a chunk ended in.
#[derive(Default)]
pub(super) struct OpenField {
    /// What has not been handed on of its value.
    pub value: Vec<u8>,
    /// Its first bytes as they are written: more than any NULL marker has.
    written: Vec<u8>,
    is_quoted: bool,
}

impl OpenField {
    pub fn push(&mut self, chunk: &Chunk, range: Range<usize>, nulls: &Nulls) {
        let longest = nulls.markers.iter().map(Vec::len).max().unwrap_or(0);
        let room = (longest + 1).saturating_sub(self.written.len());
        (self.written).extend(chunk.bytes[range.clone()].iter().take(room));
        self.is_quoted |= chunk.unescape(range, &mut self.value);
    }

    /// `is_whole` is false once some of the value has been handed on.
    pub fn form(&self, nulls: &Nulls, is_whole: bool) -> Form {
        match is_whole {
            true => nulls.form(&self.written, &self.value, self.is_quoted),
            false => Nulls::default().form(&[], &[], self.is_quoted),
        }
    }

    pub fn clear(&mut self) {
        self.value.clear();
        self.written.clear();
        self.is_quoted = false;
    }
}

/// The values so far, of fields or of members.
#[derive(Default)]
pub(super) struct Gathered {
    pub cells: Cells,
    pub open: OpenField,
    /// The offset and the line of the open value.
    pub place: (u64, u64),
    /// Where the copy has its start, and its width so far, once it is too long to hold.
    streamed: Option<(usize, Width)>,
    /// Set once values had to be left out.
    is_full: bool,
}

impl Gathered {
    fn clear(&mut self) {
        self.cells.clear();
        self.open.clear();
        (self.streamed, self.is_full) = (None, false);
    }

    /// Hands the open value on if it has grown too long.
    pub fn spill(&mut self, column: usize, rules: Rules) {
        let (copy, value) = (&mut self.cells.copy, &mut self.open.value);
        let room = if copy.len() < ROW_BYTES {
            VALUE_BYTES
        } else {
            SHORT_VALUE_BYTES
        };
        if self.streamed.is_none() && value.len() > room && !self.is_full {
            self.streamed = Some((copy.len(), Width::default()));
            copy.extend_from_slice(&value[..room]);
        }
        if let Some((_, width)) = &mut self.streamed {
            (rules.iter_mut()).for_each(|rule| rule.stream(column, width.bytes, value));
            *width += Width::of(value);
        }
        if self.streamed.is_some() || self.is_full {
            value.clear();
        }
    }

    /// Ends the open value, which has had its last [`Self::spill`].
    pub fn end(&mut self, form: Form) {
        let cells = &mut self.cells;
        if !self.is_full {
            let (start, streamed) = (cells.copy.len(), self.streamed.take());
            if streamed.is_none() && form != Form::Null {
                cells.copy.extend_from_slice(&self.open.value);
            }
            cells.cut.extend(streamed);
            cells.cells.push(match streamed {
                Some((held, _)) => Cell::new(held, start - held, form).cut(),
                None => Cell::new(start, cells.copy.len() - start, form),
            });
            cells.places.push(self.place);
        }
        self.open.clear();
        self.check_room();
    }

    pub fn end_row(&mut self) {
        if !self.is_full {
            // A name that no value follows is no member.
            self.cells.cells.truncate(self.cells.cells.len() & !1);
            self.cells.places.truncate(self.cells.cells.len());
            self.cells.row_ends.push(self.cells.cells.len());
        }
        self.check_room();
    }

    fn check_room(&mut self) {
        let most = MAX_COLUMNS as usize;
        self.is_full |= self.cells.cells.len() > 2 * most || self.cells.row_ends.len() > most;
    }
}

#[derive(Default)]
pub(in crate::judge) struct Carry {
    gathered: Gathered,
    members: Members,
}

impl Carry {
    pub fn feed(&mut self, piece: &Piece, book: &Rulebook, rules: Rules) {
        let (chunk, gathered) = (piece.chunk, &mut self.gathered);
        let place = |position| (chunk.offset(position), chunk.line(position));
        if piece.is_first {
            gathered.clear();
            (gathered.place, self.members) = (place(piece.range.start), Members::default());
        }
        if book.table.is_none() {
            let place = |at| place(piece.range.start + at);
            return (self.members).feed(piece.bytes(), place, gathered, rules);
        }
        for (nth, field) in chunk.fields(piece.range.clone()).enumerate() {
            if nth > 0 {
                gathered.end(gathered.open.form(&book.nulls, gathered.streamed.is_none()));
                gathered.place = place(field.start);
            }
            gathered.open.push(chunk, field, &book.nulls);
            gathered.spill(gathered.cells.cells.len(), rules);
        }
    }

    /// Ends the record that has this `number`. Gives `None` if it has too many values to hold.
    pub fn rows(&mut self, record: &Record, number: u64, book: &Rulebook) -> Option<Rows<'_>> {
        let gathered = &mut self.gathered;
        if book.table.is_some() {
            gathered.end(gathered.open.form(&book.nulls, gathered.streamed.is_none()));
        } else if gathered.cells.row_ends.is_empty() {
            gathered.end_row();
        }
        (!gathered.is_full).then(|| self.last_rows(record, number, record.start.line))
    }

    /// The same rows again, once the line on which they end is known.
    pub fn last_rows(&self, record: &Record, number: u64, last_line: u64) -> Rows<'_> {
        let (value, line) = (record.value.clone(), record.start.line);
        let cells = &self.gathered.cells;
        Rows {
            cells,
            text: &cells.copy,
            count: cells.row_ends.len().max(1),
            columns: if cells.row_ends.is_empty() {
                cells.cells.len()
            } else {
                0
            },
            first_number: number,
            origin: Origin::Record {
                value,
                line,
                terminator: record.terminator,
                last_line,
            },
        }
    }
}
