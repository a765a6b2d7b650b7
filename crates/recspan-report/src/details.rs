//! What is kept of one file's findings and notes, in bounded memory.

use std::collections::BTreeMap;

use recspan::{Column, Finding, FindingKind, FoundDialect, Note};

use crate::file_map::{Stretch, extend};
use crate::html::shortened;
use crate::words::{heading, is_of_whole_file, is_repeat, means_misread};

const LONGEST_RECORDS: usize = 10;
pub const CAUSE_CHARACTERS: usize = 300;
const NOTES: usize = 20;
const COLUMNS: usize = 200;
/// Up to this many records over the limit, each one's place is known.
const EXACT_PLACES: u64 = 4000;

#[derive(Default)]
pub struct Details {
    /// How many records the check saw.
    pub records: u64,
    pub dialect: Option<FoundDialect>,
    /// Whether one finding stands for those of all its records.
    pub is_misread: bool,
    /// The findings in each column, by its number.
    pub bad_values: BTreeMap<u64, u64>,
    /// In the order of their first findings.
    pub kinds: Vec<Kind>,
    pub notes: Vec<Note>,
    /// The records over the limit, by number. If there are many, close ones are joined.
    pub oversized: Vec<Stretch>,
    grain: u64,
    /// The first columns of a table.
    pub columns: Vec<Column>,
    pub more_columns: u64,
}

/// A file's findings of one kind.
pub struct Kind {
    pub name: &'static str,
    pub count: u64,
    /// The first, or of records over the limit the longest few.
    pub examples: Vec<Finding>,
}

impl Details {
    pub fn findings(&self) -> u64 {
        self.kinds.iter().map(|kind| kind.count).sum()
    }

    /// In a few words, what keeps the file from a plain pass.
    pub fn cause(&self) -> String {
        let first = self
            .kinds
            .iter()
            .map(|kind| &kind.examples[0])
            .find(|finding| is_of_whole_file(finding) && !finding.is_of_a_layout);
        let note = self.notes.iter().find(|note| means_misread(note.kind));
        let message = first
            .map(|finding| &finding.message)
            .or(note.map(|note| &note.message));
        let kinds = self.kinds.iter().map(|kind| kind.name);
        let mut headings: Vec<_> = kinds
            .chain(self.notes.iter().map(|note| note.kind))
            .map(heading)
            .collect();
        headings.dedup();
        shortened(message.unwrap_or(&headings.join(", ")), CAUSE_CHARACTERS)
    }

    /// Whether [`Self::oversized`] has each record on its own.
    pub fn has_every_place(&self) -> bool {
        self.grain == 0
    }

    pub fn add_finding(&mut self, finding: Finding) {
        if let Some(column) = finding.column.filter(|&column| column <= COLUMNS as u64) {
            *self.bad_values.entry(column).or_default() += 1;
        }
        if finding.kind == FindingKind::TooLong.name()
            && let (Some(number), Some(length)) = (finding.number, finding.length)
        {
            self.add_place(Stretch::new(
                finding.offset..finding.offset + length,
                number,
            ));
        }
        let Some(kind) = self.kinds.iter_mut().find(|kind| kind.name == finding.kind) else {
            return self.kinds.push(Kind {
                name: finding.kind,
                count: 1,
                examples: vec![finding],
            });
        };
        kind.count += 1;
        if kind.name != FindingKind::TooLong.name() {
            return;
        }
        let examples = &mut kind.examples;
        let place = examples.partition_point(|known| known.length >= finding.length);
        examples.insert(place, finding);
        examples.truncate(LONGEST_RECORDS);
    }

    pub fn add_note(&mut self, note: Note) {
        self.is_misread |= means_misread(note.kind);
        if self.notes.len() < NOTES && !self.notes.iter().any(|known| is_repeat(known, &note)) {
            self.notes.push(note);
        }
    }

    pub fn add_column(&mut self, column: Column) {
        if self.columns.len() < COLUMNS {
            self.columns.push(column);
        } else {
            self.more_columns += 1;
        }
    }

    fn add_place(&mut self, record: Stretch) {
        let end = record.bytes.end;
        extend(&mut self.oversized, record, self.grain);
        // The content's size is not known yet, so the grain grows with what has been seen.
        if self.oversized.len() as u64 > EXACT_PLACES {
            self.grain = end.div_ceil(EXACT_PLACES / 4);
            for stretch in std::mem::take(&mut self.oversized) {
                extend(&mut self.oversized, stretch, self.grain);
            }
        }
    }
}
