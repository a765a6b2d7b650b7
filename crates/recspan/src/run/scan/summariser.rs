//! The inner loop of every scan, on threads and in Spark tasks.

use recspan_core::{Measure, Scanner, Start, Summary};

use crate::content::{Buffer, Content};
use crate::error::Result;

/// Keeps its buffers from one range to the next.
pub(crate) struct Summariser {
    scanner: Scanner,
    buffer: Box<Buffer>,
}

impl Summariser {
    pub fn new(measure: &Measure) -> Self {
        Self {
            scanner: Scanner::new(measure, Start::At(0)),
            buffer: Buffer::new(),
        }
    }

    /// Reads `content` to its end.
    pub fn summarise(&mut self, content: &mut Content, start: Start) -> Result<Summary> {
        self.scanner.restart(start);
        let mut feed = |bytes: &[u8]| {
            self.scanner.feed(bytes);
            Ok(())
        };
        while content.lend(&mut self.buffer.0, &mut feed)? > 0 {}
        Ok(self.scanner.take())
    }
}
