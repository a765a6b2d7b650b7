//! Where content is cut so that each part stands for the same share of the stored file.

use crate::content::Backlog;
use crate::error::Result;

/// How far decoding is ahead of cutting. Content that ends within this is divided exactly.
const LEAD_BYTES: u64 = 2 << 20;

pub(super) struct Marks {
    stored_size: u64,
    parts: u64,
    /// The parts that have been cut off.
    passed: u64,
    /// The content that is known to exist, and how much of the stored file has been fetched for it.
    read: Progress,
    /// The latest point at which both amounts are known to match. A decoder fetches ahead, but when
    /// it fetches again it has used up what it had.
    decoded: Progress,
    is_whole: bool,
}

#[derive(Clone, Copy, Default)]
struct Progress {
    content: u64,
    stored: u64,
}

impl Marks {
    pub fn new(stored_size: u64, is_compressed: bool, parts: u64) -> Self {
        let known = if is_compressed { 0 } else { stored_size };
        let read = Progress {
            content: known,
            stored: known,
        };
        Self {
            stored_size,
            parts,
            passed: 0,
            read,
            decoded: read,
            is_whole: !is_compressed,
        }
    }

    /// Decodes past `offset`, to learn which content the stored bytes around it stand for.
    pub fn read_ahead(&mut self, backlog: &mut Backlog, offset: u64) -> Result<()> {
        while !self.is_whole && backlog.end() < offset + LEAD_BYTES {
            self.is_whole = backlog.at(backlog.end(), 1)?.is_empty();
            let (content, stored) = (backlog.end(), backlog.content.stored_bytes());
            if stored > self.read.stored || self.is_whole {
                self.decoded = Progress {
                    content,
                    ..self.read
                };
            }
            self.read = Progress { content, stored };
        }
        Ok(())
    }

    /// The offset that the part which begins at `start` has to reach, as far as is known yet.
    pub fn next(&self, start: u64) -> u64 {
        let parts_left = self.parts - self.passed;
        if parts_left == 1 {
            return u64::MAX;
        }
        // After a record that is longer than a part, the rest is still shared evenly.
        let even_share = start + self.read.content.saturating_sub(start).div_ceil(parts_left);
        let stored =
            u128::from(self.stored_size) * u128::from(self.passed + 1) / u128::from(self.parts);
        let scaled =
            (stored * u128::from(self.decoded.content)).checked_div(self.decoded.stored.into());
        match scaled.and_then(|offset| u64::try_from(offset).ok()) {
            _ if self.is_whole => even_share,
            Some(offset) if stored <= self.read.stored.into() => offset.max(even_share),
            _ => u64::MAX,
        }
    }

    pub fn pass(&mut self) {
        self.passed += 1;
    }
}
