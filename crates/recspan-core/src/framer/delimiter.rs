//! Finds the leftmost, non-overlapping matches of a custom delimiter, or of a long separator.
//!
//! Matches inside a chunk come from bitmaps. Those across its edges come from a Knuth-Morris-Pratt
//! automaton, whose state (the bytes matched so far) is all that crosses an edge.

use crate::framing::overlaps_itself;
use crate::kernel::{Class, Kernel};

/// Comparing one candidate whole costs about as much as marking this many bytes.
const BYTES_MARKED_PER_COMPARISON: usize = 256;

pub(super) struct Matcher {
    delimiter: Vec<u8>,
    as_word: Option<u64>,
    overlaps_itself: bool,
    /// For each count of matched bytes, the longest shorter count that is then matched too.
    fallback: Vec<usize>,
    starts: Vec<u64>,
    column: Vec<u64>,
}

impl Matcher {
    pub(super) fn new(delimiter: &[u8]) -> Self {
        let mut matcher = Self {
            delimiter: delimiter.to_vec(),
            as_word: (delimiter.len() <= 8).then(|| {
                delimiter
                    .iter()
                    .rev()
                    .fold(0, |word, &byte| word << 8 | u64::from(byte))
            }),
            overlaps_itself: overlaps_itself(delimiter),
            fallback: vec![0; delimiter.len() + 1],
            starts: Vec::new(),
            column: Vec::new(),
        };
        for (matched, &byte) in delimiter.iter().enumerate().skip(1) {
            matcher.fallback[matched + 1] = matcher.step(matcher.fallback[matched], byte);
        }
        matcher
    }

    pub(super) fn first_byte(&self) -> u8 {
        self.delimiter[0]
    }

    /// Appends the end of each match to `ends`. Takes and returns the count of matched bytes.
    pub(super) fn find(
        &mut self,
        kernel: Kernel,
        chunk: &[u8],
        matched: usize,
        ends: &mut Vec<u16>,
    ) -> usize {
        let width = self.delimiter.len();
        let (mut matched, mut at) = (matched % width, 0);
        while matched > at {
            let Some(&byte) = chunk.get(at) else {
                return matched;
            };
            (matched, at) = (self.step(matched, byte), at + 1);
            if matched == width {
                ends.push(at as u16);
                matched = 0;
            }
        }
        let from = at - matched;
        if chunk.len() - from >= width {
            self.find_inside(kernel, chunk, from, ends);
        }
        let last_end = ends.last().map_or(from, |&end| from.max(end.into()));
        let tail = &chunk[last_end.max(chunk.len().saturating_sub(width - 1))..];
        tail.iter()
            .fold(0, |matched, &byte| self.step(matched, byte))
    }

    fn step(&self, mut matched: usize, byte: u8) -> usize {
        while matched > 0 && self.delimiter[matched] != byte {
            matched = self.fallback[matched];
        }
        matched + usize::from(self.delimiter[matched] == byte)
    }

    fn find_inside(&mut self, kernel: Kernel, chunk: &[u8], from: usize, ends: &mut Vec<u16>) {
        let width = self.delimiter.len();
        let certain = self.mark_starts(kernel, &chunk[from..]);
        let first = ends.len();
        kernel.list(&self.starts, (from + width) as u16, ends);
        let overlapping = self.overlaps_itself
            && kernel.vectorise(
                #[inline(always)]
                || {
                    let gaps = ends
                        .iter()
                        .zip(ends.iter().skip(1))
                        .map(|(left, right)| right - left);
                    gaps.fold(u16::MAX, u16::min) < width as u16
                },
            );
        if certain && !overlapping {
            return;
        }
        let (mut kept, mut earliest, candidates) = (0, 0, &mut ends[first..]);
        for index in 0..candidates.len() {
            let end = usize::from(candidates[index]);
            if end >= earliest && (certain || self.ends_with_match(&chunk[..end])) {
                candidates[kept] = end as u16;
                (kept, earliest) = (kept + 1, end + width);
            }
        }
        ends.truncate(first + kept);
    }

    /// A short delimiter is compared as one word, which is several times faster than `memcmp`.
    #[inline(always)]
    fn ends_with_match(&self, bytes: &[u8]) -> bool {
        match (self.as_word, bytes.last_chunk::<8>()) {
            (Some(word), Some(last)) => {
                u64::from_le_bytes(*last) >> (64 - 8 * self.delimiter.len()) == word
            }
            _ => bytes.ends_with(&self.delimiter),
        }
    }

    /// Marks where a match may start, one delimiter byte at a time, until so few candidates are
    /// left that comparing them whole is cheaper. Tells whether all bytes were compared.
    fn mark_starts(&mut self, kernel: Kernel, bytes: &[u8]) -> bool {
        let width = self.delimiter.len();
        let places = bytes.len() - width + 1;
        kernel.mark(
            &bytes[..places],
            Class::Byte(self.delimiter[0]),
            &mut self.starts,
        );
        for index in (1..width).rev() {
            if kernel.count(&self.starts) * BYTES_MARKED_PER_COMPARISON < index * places {
                return false;
            }
            let shifted = &bytes[index..index + places];
            kernel.mark(
                shifted,
                Class::Byte(self.delimiter[index]),
                &mut self.column,
            );
            self.starts
                .iter_mut()
                .zip(&self.column)
                .for_each(|(start, column)| *start &= column);
        }
        true
    }
}
