//! Holds the values of one row that are too long for a batch, where their start is not enough.

use super::column::Column;

/// The most that is held of a row.
pub(super) const MOST_BYTES: usize = 16 << 20;

pub(super) struct LongValues {
    /// For each place in a row, whether its value is wanted.
    wanted: Vec<bool>,
    /// A member's name comes too late to tell, so all members are wanted or none.
    wants_members: bool,
    /// Each with its place. `None` once the row has too much.
    held: Vec<(usize, Option<Vec<u8>>)>,
}

impl LongValues {
    pub fn new(columns: &[Column], is_json: bool) -> Self {
        let mut wanted = vec![false; columns.last().map_or(0, |last| last.at + 1)];
        columns
            .iter()
            .for_each(|column| wanted[column.at] = column.needs_whole_values());
        Self {
            wants_members: is_json && wanted.contains(&true),
            wanted,
            held: Vec::new(),
        }
    }

    pub fn add(&mut self, at: usize, offset: u64, piece: &[u8]) {
        if !self.wants_members && self.wanted.get(at) != Some(&true) {
            return;
        }
        if offset == 0 {
            // Those of later places are from a row that was dropped.
            self.held.retain(|(earlier, _)| *earlier < at);
            self.held.push((at, Some(Vec::new())));
        }
        let size: usize = self
            .held
            .iter()
            .flat_map(|(_, value)| value)
            .map(Vec::len)
            .sum();
        match self.held.last_mut() {
            Some((_, Some(value))) if size + piece.len() <= MOST_BYTES => {
                value.extend_from_slice(piece)
            }
            Some((_, value)) => *value = None,
            None => {}
        }
    }

    pub fn whole(&self, at: usize) -> Option<&[u8]> {
        self.held.iter().find(|(own, _)| *own == at)?.1.as_deref()
    }

    pub fn clear(&mut self) {
        self.held.clear();
    }
}
