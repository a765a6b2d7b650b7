//! Matches the members of a line of JSON to columns, by name.

use std::collections::HashMap;

use recspan_types::Target;

use super::column::Column;
use crate::judge::{Code, RowFaults, Rows, Value};

pub(super) struct Members {
    names: Vec<Vec<u8>>,
    /// The index of each name, which is in lower case if the engine ignores case.
    places: HashMap<Vec<u8>, usize>,
    ignores_case: bool,
    refuses_unknown: bool,
}

fn lowered(name: &[u8]) -> Vec<u8> {
    String::from_utf8_lossy(name).to_lowercase().into()
}

impl Members {
    pub fn new(target: &Target, columns: &[Column]) -> Self {
        let rules = &target.grammar.members;
        let names: Vec<Vec<u8>> = columns.iter().map(|column| column.name().into()).collect();
        let folded = names.iter().map(|name| {
            if rules.ignores_case {
                lowered(name)
            } else {
                name.clone()
            }
        });
        Self {
            places: folded.zip(0..).collect(),
            names,
            ignores_case: rules.ignores_case,
            refuses_unknown: rules.refuses_unknown,
        }
    }

    /// Gives `found` an entry for each column: its member's place in the row, and its value.
    pub fn find<'a>(
        &self,
        rows: &Rows<'a>,
        row: usize,
        found: &mut Vec<Option<(usize, Value<'a>)>>,
        faults: &mut RowFaults,
    ) {
        found.clear();
        found.resize(self.names.len(), None);
        let mut next = 0;
        for (at, (name, value)) in rows.members(row).enumerate() {
            let place = match self.names.get(next) {
                Some(expected) if expected == name => Some(&next),
                _ if self.ignores_case => self.places.get(&lowered(name)),
                _ => self.places.get(name),
            };
            match place.copied() {
                Some(place) => (found[place], next) = (Some((at, value)), place + 1),
                None if self.refuses_unknown => {
                    faults.add(row, Some(at), Code::UnknownMember).column = None
                }
                None => {}
            }
        }
    }
}
