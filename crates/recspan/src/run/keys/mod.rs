//! Remembers the keys of a run's kept rows, so that the first row with each key wins.

mod ascending;
mod hashed;

use std::collections::HashSet;

use recspan_core::judge::{Code, Fault, KeyedRow, KeyedRows, Spot, Verdict};
use recspan_source::message;
use recspan_types::{Digest, Target};

use crate::FilePath;
use crate::error::{Error, Result};
use ascending::Ascending;
use hashed::Hashed;

/// Those that are not ascending integers. They take about 3 GB.
const MOST_KEYS: u64 = 100_000_000;

/// The memory of so many keys is fetched together.
const ROWS_FETCHED: usize = 64;

/// A line, counted through all files so far. It is never 0.
type Place = u64;

#[derive(Default)]
pub(crate) struct Keys {
    /// One for each of the table's keys.
    sets: Vec<(Ascending, Hashed)>,
    hashed: u64,
    /// Each file that has had a key, with the place before its first line.
    files: Vec<(Place, FilePath)>,
    is_file_listed: bool,
    last_place: Place,
}

impl Keys {
    pub fn start_file(&mut self) {
        self.is_file_listed = false;
    }

    /// Takes the next verdicts and kept rows of a file. Gives the verdicts, and among them one for
    /// each record whose key is taken, with whether the judge had found no fault in it.
    pub fn compare(
        &mut self,
        (path, target): (&FilePath, &Target),
        verdicts: Vec<Verdict>,
        keyed: &KeyedRows,
        give: &mut dyn FnMut(&Verdict, bool) -> Result<()>,
    ) -> Result<()> {
        let count = target.keys.len();
        self.sets.resize_with(count, Default::default);
        if !keyed.rows.is_empty() && !std::mem::replace(&mut self.is_file_listed, true) {
            self.files.push((self.last_place, path.clone()));
        }
        let (mut verdicts, mut digests) = (verdicts.into_iter().peekable(), &keyed.digests[..]);
        // A line of several JSON values is kept or rejected as a whole.
        let records = keyed.rows.chunk_by(|one, next| one.number == next.number);
        for (index, rows) in records.enumerate() {
            if index % ROWS_FETCHED == 0 {
                for (key, (_, hashed)) in self.sets.iter().enumerate() {
                    let own = digests.iter().skip(key).step_by(count);
                    hashed.fetch(own.take(ROWS_FETCHED).flatten().copied());
                }
            }
            let (row, own);
            (row, (own, digests)) = (&rows[0], digests.split_at(rows.len() * count));
            let Some((key, first)) = self.admit(row, own)? else {
                continue;
            };
            while let Some(earlier) =
                verdicts.next_if(|verdict| verdict.value.start < row.value.start)
            {
                give(&earlier, false)?;
            }
            // A record with a fault that can be repaired has a verdict already.
            let repairable = verdicts.next_if(|verdict| verdict.number == row.number);
            let is_new = repairable.is_none();
            let mut verdict = repairable.unwrap_or_else(|| row.verdict());
            verdict
                .faults
                .push(self.blame(row, (key, own[key]), first, target));
            give(&verdict, is_new)?;
        }
        verdicts.try_for_each(|verdict| give(&verdict, false))
    }

    /// Stores a record's keys, unless one is taken. Then it returns which, and by whom.
    fn admit(
        &mut self,
        row: &KeyedRow,
        digests: &[Option<Digest>],
    ) -> Result<Option<(usize, Place)>> {
        let (count, place) = (
            self.sets.len(),
            self.files.last().map_or(0, |file| file.0) + row.line,
        );
        let keyed = || {
            (0..count)
                .cycle()
                .zip(digests)
                .filter_map(|(key, digest)| Some((key, (*digest)?)))
        };
        let mut in_record = (digests.len() > count).then(HashSet::new);
        for (key, digest) in keyed() {
            let (ascending, hashed) = &mut self.sets[key];
            let first = match digest {
                _ if in_record
                    .as_mut()
                    .is_some_and(|seen| !seen.insert((key, digest))) =>
                {
                    Some(place)
                }
                Digest::Integer(integer) if ascending.is_below(integer) => None,
                Digest::Integer(integer) => ascending
                    .find(integer)
                    .map_err(cannot_spill)?
                    .or_else(|| hashed.find(digest)),
                Digest::Hash(_) => hashed.find(digest),
            };
            if let Some(first) = first {
                return Ok(Some((key, first)));
            }
        }
        for (key, digest) in keyed() {
            match (digest, &mut self.sets[key]) {
                (Digest::Integer(integer), (ascending, _)) if ascending.is_below(integer) => {
                    ascending.push(integer, place).map_err(cannot_spill)?;
                }
                _ if self.hashed == MOST_KEYS => {
                    return Err(Error::invalid(message!(allow;
                        "the run has over {MOST_KEYS} keys that are not ascending integers, which is the most that recspan compares; pass {allow} duplicate_key to leave them to the engine"
                    )));
                }
                (_, (_, hashed)) => {
                    hashed.insert(digest, place);
                    self.hashed += 1;
                }
            }
        }
        self.last_place = place;
        Ok(None)
    }

    fn blame(
        &self,
        row: &KeyedRow,
        (key, digest): (usize, Option<Digest>),
        first: Place,
        target: &Target,
    ) -> Fault {
        let file = self.files.partition_point(|(before, _)| *before < first) - 1;
        let (before, path) = &self.files[file];
        let code = Code::KeyRepeated {
            columns: target.table.names_of(&target.keys[key]),
            first_path: path.to_string(),
            first_line: first - before,
            is_same_file: file + 1 == self.files.len(),
        };
        let mut fault = Fault::new(
            code,
            Spot {
                offset: row.value.start,
                line: row.line,
                preview: None,
            },
        );
        if let [column] = target.keys[key].columns[..] {
            let field = target
                .fields
                .iter()
                .position(|field| field.column == Some(column));
            fault.column = field.map(|field| field as u64 + 1);
            fault.name = Some(target.table.columns[column].name.clone().into());
        }
        if let Some(Digest::Integer(integer)) = digest {
            fault.value = Some(integer.to_string().into());
        }
        fault
    }
}

fn cannot_spill(error: std::io::Error) -> Error {
    Error::invalid(format!(
        "cannot keep the keys in a temporary file: {error}; set TMPDIR to a folder with room"
    ))
}
