//! What a judge counts besides its verdicts.

use std::collections::BTreeMap;

use recspan_types::infer::{Place, TableEvidence};
use serde::{Deserialize, Serialize};

use super::{Columns, Fault, KeyedRows, Remark, Remarked, Shift, Sign, Spot};
use crate::{FindingKind, Terminator, TerminatorCounts};

/// The counts of some neighbouring records.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// The rows that pass as they are. A header is none, nor is a blank line that the reader skips.
    pub rows: u64,
    pub rejected: u64,
    pub(super) too_long: u64,
    /// For each kind that is only noted, how many kept records have it, and the first fault.
    pub noted: BTreeMap<FindingKind, (u64, Fault)>,
    /// For each terminator that occurs, how often, and its first place.
    pub terminators: Vec<(Terminator, u64, Spot)>,
    pub columns: Columns,
    /// No job that runs on a cluster gathers it.
    #[serde(skip)]
    pub evidence: TableEvidence,
    /// For each column of a table, by its index: the kept values that load with a remark.
    pub remarks: BTreeMap<(usize, Remark), Remarked>,
    /// The kept rows of a table with keys, for the caller to take with the verdicts.
    #[serde(skip)]
    pub keyed: KeyedRows,
    /// The first place of each that the rulebook watches, in the records that will load.
    pub signs: BTreeMap<Sign, Spot>,
    /// The start of the content's last row, if it will load and has no terminator.
    pub unended_row: Option<Spot>,
}

impl Tally {
    pub(super) fn add_terminators(
        &mut self,
        terminator: Terminator,
        count: u64,
        first: impl FnOnce() -> Spot,
    ) {
        match self
            .terminators
            .iter_mut()
            .find(|known| known.0 == terminator)
        {
            Some((_, total, _)) => *total += count,
            None if terminator == Terminator::None => {}
            None => self.terminators.push((terminator, count, first())),
        }
    }

    pub(super) fn note(&mut self, kind: FindingKind, count: u64, first: impl FnOnce() -> Fault) {
        self.noted.entry(kind).or_insert_with(|| (0, first())).0 += count;
    }

    /// Adds the counts of the records that come next.
    pub fn append(&mut self, next: Self, by: Shift) {
        self.rows += next.rows;
        self.rejected += next.rejected;
        for (sign, mut first) in next.signs {
            first.shift(by);
            self.signs.entry(sign).or_insert(first);
        }
        if let Some(mut start) = next.unended_row {
            start.shift(by);
            self.unended_row = Some(start);
        }
        for (subject, mut next) in next.remarks {
            next.first.shift(by);
            let count = std::mem::take(&mut next.count);
            self.remarks.entry(subject).or_insert(next).count += count;
        }
        self.too_long += next.too_long;
        for (count, mut first) in next.noted.into_values() {
            first.shift(by);
            self.note(first.kind(), count, || first);
        }
        for (terminator, count, mut first) in next.terminators {
            first.shift(by);
            self.add_terminators(terminator, count, || first);
        }
        self.evidence.append(&next.evidence, |place| Place {
            line: place.line.wrapping_add(by.lines),
            ..place
        });
        self.columns.append(next.columns, by.records);
    }

    pub fn terminator_counts(&self) -> TerminatorCounts {
        let count = |wanted| {
            let found = self.terminators.iter().find(|known| known.0 == wanted);
            found.map_or(0, |known| known.1)
        };
        TerminatorCounts {
            lf: count(Terminator::Lf),
            crlf: count(Terminator::CrLf),
            cr: count(Terminator::Cr),
            custom: count(Terminator::Custom),
        }
    }
}
