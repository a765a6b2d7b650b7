//! The widths of a table's columns.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Width;

/// The figures of each column, and of the rows' numbers of fields.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Columns {
    pub columns: Vec<Column>,
    /// How many rows have each number of fields.
    pub field_counts: BTreeMap<u64, u64>,
}

/// The values of one column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    pub widest: Width,
    /// The number of the first record whose value has the most bytes.
    pub widest_number: Option<u64>,
    pub empty: u64,
}

impl Column {
    #[inline(always)]
    pub(super) fn add(&mut self, width: Width, number: u64) {
        self.empty += u64::from(width.bytes == 0);
        self.widen(width, number);
    }

    #[inline(always)]
    fn widen(&mut self, width: Width, number: u64) {
        if width.bytes > self.widest.bytes || self.widest_number.is_none() {
            (self.widest.bytes, self.widest_number) = (width.bytes, Some(number));
        }
        self.widest.chars = self.widest.chars.max(width.chars);
    }
}

impl Columns {
    pub(super) fn count_rows(&mut self, fields: u64, rows: u64) {
        *self.field_counts.entry(fields).or_default() += rows;
    }

    pub(super) fn add_row(&mut self, widths: &[Width], number: u64) {
        self.make_room(widths.len());
        for (column, &width) in self.columns.iter_mut().zip(widths) {
            column.add(width, number);
        }
    }

    pub(super) fn make_room(&mut self, columns: usize) {
        if self.columns.len() < columns {
            self.columns.resize(columns, Column::default());
        }
    }

    /// Adds the rows that come next, whose numbers lack `records`.
    pub(super) fn append(&mut self, next: Self, records: u64) {
        self.make_room(next.columns.len());
        for (column, more) in self.columns.iter_mut().zip(next.columns) {
            if let Some(number) = more.widest_number {
                column.widen(more.widest, number.wrapping_add(records));
            }
            column.empty += more.empty;
        }
        for (fields, rows) in next.field_counts {
            self.count_rows(fields, rows);
        }
    }
}
