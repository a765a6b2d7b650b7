//! The evidence of all columns of some rows.

use std::collections::HashMap;

use super::{Evidence, Place};

/// The evidence of a table's columns by position, or of the members of JSON objects by name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TableEvidence {
    pub rows: u64,
    pub columns: Vec<Evidence>,
    /// The members' names, in the order in which they first came.
    pub names: Vec<Vec<u8>>,
    /// Set once a member has found no room.
    pub is_overfull: bool,
    indices: HashMap<Vec<u8>, usize>,
    name_bytes: usize,
}

impl TableEvidence {
    pub const MOST_MEMBERS: usize = 10_000;
    /// Of all names together.
    pub const MOST_NAME_BYTES: usize = 4 << 20;

    /// The index of the member with this name, which is most often `likely`.
    #[inline]
    pub fn member(&mut self, name: &[u8], likely: usize) -> Option<usize> {
        match self.names.get(likely) {
            Some(known) if known == name => Some(likely),
            _ => self
                .indices
                .get(name)
                .copied()
                .or_else(|| self.add_member(name)),
        }
    }

    #[cold]
    fn add_member(&mut self, name: &[u8]) -> Option<usize> {
        let index = self.names.len();
        if index == Self::MOST_MEMBERS || self.name_bytes + name.len() > Self::MOST_NAME_BYTES {
            self.is_overfull = true;
            return None;
        }
        self.name_bytes += name.len();
        self.indices.insert(name.to_vec(), index);
        self.names.push(name.to_vec());
        self.columns.push(Evidence::default());
        Some(index)
    }

    /// Makes room for so many columns by position.
    pub fn widen(&mut self, columns: usize) {
        if self.columns.len() < columns {
            self.columns.resize_with(columns, Evidence::default);
        }
    }

    /// Takes the evidence of later rows, whose places `moved` makes true.
    pub fn append(&mut self, later: &Self, moved: impl Fn(Place) -> Place) {
        self.rows += later.rows;
        self.is_overfull |= later.is_overfull;
        if later.names.is_empty() {
            self.widen(later.columns.len());
        }
        for (position, column) in later.columns.iter().enumerate() {
            let name = later.names.get(position);
            if let Some(index) = name.map_or(Some(position), |name| self.member(name, position)) {
                self.columns[index].append(column, &moved);
            }
        }
    }
}
