//! Things that are no fault, but that a loader may need a setting for.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::chunk::Chunk;
use super::{Spot, bits};

/// Only the first place of each is kept, so it costs nothing once it has been seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Sign {
    /// One that opens a field.
    Quote,
    DoubledQuote,
    Backslash,
    /// A `"` in a table that has no quoting.
    QuoteAsData,
}

impl Sign {
    pub(super) fn look(self, chunk: &Chunk, range: Range<usize>, seen: &mut BTreeMap<Self, Spot>) {
        if seen.contains_key(&self) {
            return;
        }
        let find = |byte| Some(range.start + memchr::memchr(byte, &chunk.bytes[range.clone()])?);
        let first = match self {
            Self::Quote => bits::first(chunk.openings(), range.clone()),
            Self::DoubledQuote => chunk.framer.quotes().and_then(|quotes| {
                let seconds =
                    |word: usize| quotes.quotes[word] & quotes.data[word] & !quotes.openings[word];
                bits::first_where(seconds, range.clone())
            }),
            Self::Backslash => find(b'\\'),
            Self::QuoteAsData => find(b'"'),
        };
        seen.extend(first.map(|at| (self, chunk.spot(at))));
    }
}
