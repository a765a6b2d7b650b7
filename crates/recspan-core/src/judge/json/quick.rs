//! Passes the ordinary lines of a chunk, several times as fast as the [`Parser`](super::Parser).

use std::ops::Range;

use super::cursor::{Cursor, LONG_NUMBER, Limits, Text};
use crate::Framer;
use crate::judge::JsonRules;
use crate::judge::chunk::Chunk;

pub(in crate::judge) struct QuickCheck {
    rules: JsonRules,
    text: Text,
    /// Fingerprints of the outermost names in the latest line, and in one where all differed.
    names: Vec<u64>,
    distinct_names: Vec<u64>,
}

impl QuickCheck {
    pub fn new(rules: JsonRules) -> Self {
        Self {
            rules,
            text: Text::default(),
            names: Vec::new(),
            distinct_names: Vec::new(),
        }
    }

    /// The first of `records` that is not plainly one good value, or their end. Unless `is_json`, a
    /// record that starts like no object or array passes too.
    pub fn pass(&mut self, chunk: &Chunk, records: Range<usize>, is_json: bool) -> usize {
        let rules = self.rules;
        let least_length = (rules.max_string.min(rules.max_string_bytes)).min(rules.max_name);
        if least_length < Framer::CHUNK as u64 || rules.max_exponent < 2 * LONG_NUMBER {
            return records.start;
        }
        let Some(mut cursor) = self.text.cursor(chunk, chunk.span(&records).start) else {
            return records.start;
        };
        let limits = Limits::of(&rules);
        for record in records.clone() {
            let line = chunk.value(record);
            cursor.go_to(line.start);
            match cursor.peek() {
                b'{' => {}
                b'[' if !rules.objects_only => {}
                _ if !is_json => continue,
                _ if rules.objects_only => return record,
                _ => {}
            }
            self.names.clear();
            let after = match rules.unique_names {
                true => cursor.past_value::<true>(limits, &mut self.names),
                false => cursor.past_value::<false>(limits, &mut self.names),
            };
            let ends_line = |after: &Cursor| {
                after.at == line.end
                    || (chunk.bytes.get(after.at..line.end))
                        .is_some_and(|rest| rest.iter().all(|byte| b" \r".contains(byte)))
            };
            match after.filter(ends_line) {
                Some(after)
                    if !rules.unique_names || differ(&mut self.names, &mut self.distinct_names) =>
                {
                    cursor = after
                }
                _ => return record,
            }
        }
        records.end
    }
}

/// Most lines have the names of the line before, which were `distinct`.
fn differ(names: &mut [u64], distinct: &mut Vec<u64>) -> bool {
    if names == distinct {
        return true;
    }
    names.clone_into(distinct);
    names.sort_unstable();
    let differ = names.windows(2).all(|pair| pair[0] != pair[1]);
    if !differ {
        distinct.clear();
    }
    differ
}
