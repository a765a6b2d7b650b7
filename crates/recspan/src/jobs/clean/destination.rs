//! Takes the kept bytes of one file, and passes them on as they are or has their rows written anew.

use std::io::{self, Write};
use std::sync::Arc;

use recspan_codec::Encoder;

use super::convert::{Layout, Rewriter};
use super::output::Output;
use super::quarantine::lines::Change;
use crate::error::Result;

pub(super) struct Destination {
    content: Counting,
    rewriter: Option<Rewriter>,
    /// Whether a reader waits for the bytes.
    is_stream: bool,
}

struct Counting {
    encoder: Encoder<Output>,
    bytes: u64,
}

impl Destination {
    pub fn new(encoder: Encoder<Output>, is_stream: bool) -> Self {
        Self {
            content: Counting { encoder, bytes: 0 },
            rewriter: None,
            is_stream,
        }
    }

    /// From here on the rows are written as `layout` says, on up to so many `threads`.
    pub fn rewrite(
        &mut self,
        layout: &Arc<Layout>,
        with_header: bool,
        threads: usize,
    ) -> Result<()> {
        if with_header && !layout.new_names.is_empty() {
            self.content
                .write_all(&[layout.header(), b"\n".to_vec()].concat())?;
        }
        self.rewriter = Some(Rewriter::new(layout, threads));
        Ok(())
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        match &mut self.rewriter {
            Some(rewriter) => rewriter.write(bytes, &mut self.content),
            None => Ok(self.content.write_all(bytes)?),
        }
    }

    pub fn end_records(&mut self) -> Result<()> {
        if let Some(rewriter) = &mut self.rewriter {
            rewriter.end_rows(&mut self.content)?;
        }
        if self.is_stream {
            self.content.flush()?;
        }
        Ok(())
    }

    /// Gives the output, the columns that were respelled, and the size of the content.
    pub fn finish(mut self) -> Result<(Output, Vec<Change>, u64)> {
        let changes = self
            .rewriter
            .map(|rewriter| rewriter.finish(&mut self.content))
            .transpose()?;
        Ok((
            self.content.encoder.finish()?,
            changes.unwrap_or_default(),
            self.content.bytes,
        ))
    }
}

impl Write for Counting {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.encoder
            .write(bytes)
            .inspect(|&count| self.bytes += count as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.encoder.flush()
    }
}
