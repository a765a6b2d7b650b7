//! Where a field of the file goes, and what the load does to it on the way.

use crate::{Fill, Table};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Field {
    /// An index into the table's columns. `None` if the field is read and dropped.
    pub column: Option<usize>,
    /// More markers of NULL, which count in quotes too: MySQL's `NULLIF`.
    pub nulls: Vec<String>,
    /// A format of its own, in `strftime`'s letters.
    pub format: Option<String>,
    /// `FORCE_NULL` and `FORCE_NOT_NULL`.
    pub takes_quoted_null: bool,
    pub takes_no_null: bool,
}

impl Field {
    pub fn of(column: usize) -> Self {
        Self {
            column: Some(column),
            ..Self::default()
        }
    }

    /// Those of a load that lists no columns.
    pub fn all_of(table: &Table) -> Vec<Self> {
        let given =
            (0..table.columns.len()).filter(|&index| table.columns[index].fill != Fill::Computed);
        given.map(Self::of).collect()
    }
}
