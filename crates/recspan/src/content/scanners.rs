//! Summarises the same bytes by several measures at once.

use recspan_core::{Framer, Measure, Scanner, Start, Summary};

use crate::error::Result;

/// Lists of records are handed on once they take this much memory.
const LISTED_BYTES: usize = 256 << 10;

pub(crate) struct Scanners(Vec<Scanner>);

/// One summary for each measure.
pub(crate) struct Summaries(pub Vec<Summary>);

impl Scanners {
    pub fn new(measures: &[Measure], offset: u64) -> Self {
        let scanner = |measure| Scanner::new(measure, Start::At(offset));
        Self(measures.iter().map(scanner).collect())
    }

    /// Where listed records pile up, `send` takes the summaries so far.
    pub fn feed(
        &mut self,
        bytes: &[u8],
        mut send: impl FnMut(Summaries) -> Result<()>,
    ) -> Result<()> {
        for chunk in bytes.chunks(Framer::CHUNK) {
            self.0.iter_mut().for_each(|scanner| scanner.feed(chunk));
            if self.0.iter().map(Scanner::listed_bytes).sum::<usize>() > LISTED_BYTES {
                send(self.take())?;
            }
        }
        Ok(())
    }

    /// The summaries of what has been fed since the last were taken.
    pub fn take(&mut self) -> Summaries {
        Summaries(self.0.iter_mut().map(Scanner::take).collect())
    }
}

impl Summaries {
    pub fn merge(&mut self, next: &Self) -> Result<()> {
        let mut pairs = self.0.iter_mut().zip(&next.0);
        Ok(pairs.try_for_each(|(summary, next)| summary.merge(next))?)
    }
}
