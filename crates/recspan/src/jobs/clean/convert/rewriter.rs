//! Has the kept rows of one file written anew, on several threads if there are cores to spare.

use std::collections::VecDeque;
use std::io::{BufWriter, Write};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

use recspan_core::BOM;

use super::layout::Layout;
use super::writer::{Changes, RowWriter, add_changes};
use crate::error::{Error, Result};
use crate::jobs::clean::quarantine::lines::Change;
use crate::text::literal;

/// A thread takes whole rows of about this size.
const BLOCK_BYTES: usize = 256 << 10;
/// With no end of a row in this many, the caller's thread writes them as they come.
const HELD_BYTES: usize = 8 * BLOCK_BYTES;
const MOST_HELPERS: usize = 8;

type Written = Result<(Vec<u8>, Changes)>;

pub struct Rewriter {
    layout: Arc<Layout>,
    /// It takes the header, and whatever is not worth a block or too long for one.
    own: RowWriter,
    is_own_turn: bool,
    is_at_start: bool,
    block: Vec<u8>,
    threads: usize,
    /// They take turns. Each ends when its queue is dropped.
    helpers: VecDeque<Sender<(Vec<u8>, Sender<Written>)>>,
    under_way: VecDeque<Receiver<Written>>,
    changes: Changes,
}

impl Rewriter {
    pub fn new(layout: &Arc<Layout>, threads: usize) -> Self {
        Self {
            layout: layout.clone(),
            own: RowWriter::new(layout, layout.book.has_header()),
            is_own_turn: true,
            is_at_start: true,
            block: Vec::new(),
            threads: threads.min(MOST_HELPERS),
            helpers: VecDeque::new(),
            under_way: VecDeque::new(),
            changes: Changes::new(),
        }
    }

    pub fn write(&mut self, bytes: &[u8], output: &mut impl Write) -> Result<()> {
        self.block.extend_from_slice(bytes);
        if self.block.len() < HELD_BYTES {
            return Ok(());
        }
        self.is_own_turn = true;
        self.write_own(false, output)
    }

    /// Says that all so far is whole rows.
    pub fn end_rows(&mut self, output: &mut impl Write) -> Result<()> {
        if self.block.len() < BLOCK_BYTES {
            return Ok(());
        }
        let helper = match self.is_own_turn || self.threads == 1 {
            true => None,
            false => self.next_helper(),
        };
        let Some(helper) = helper else {
            return self.write_own(true, output);
        };
        let (reply, written) = channel();
        _ = helper.send((std::mem::take(&mut self.block), reply));
        self.helpers.push_back(helper);
        self.under_way.push_back(written);
        self.collect(2 * self.threads, output)
    }

    pub fn finish(mut self, output: &mut impl Write) -> Result<Vec<Change>> {
        self.write_own(true, output)?;
        let changed = self
            .changes
            .iter()
            .enumerate()
            .filter(|(_, counts)| **counts != [0, 0]);
        let change = |(index, &[values, nulls]): (usize, &[u64; 2])| Change {
            column: index as u64 + 1,
            name: literal(self.layout.names[index].as_bytes()),
            format: self.layout.respellings[index].format.clone(),
            values,
            nulls,
        };
        Ok(changed.map(change).collect())
    }

    fn write_own(&mut self, ends_row: bool, output: &mut impl Write) -> Result<()> {
        self.collect(0, output)?;
        let mut output = BufWriter::with_capacity(BLOCK_BYTES, output);
        let mut rows = &self.block[..];
        if std::mem::take(&mut self.is_at_start) {
            rows = rows.strip_prefix(BOM).unwrap_or(rows);
        }
        self.own.feed(rows, &mut output)?;
        self.block.clear();
        if ends_row {
            self.own.finish(&mut self.changes, &mut output)?;
            self.is_own_turn = false;
        }
        output
            .into_inner()
            .map(drop)
            .map_err(|error| error.into_error().into())
    }

    /// There is none if the system refuses the first thread.
    fn next_helper(&mut self) -> Option<Sender<(Vec<u8>, Sender<Written>)>> {
        if self.helpers.len() < self.threads {
            let (helper, blocks) = channel::<(Vec<u8>, Sender<Written>)>();
            let mut writer = RowWriter::new(&self.layout, false);
            let work = move || {
                for (block, reply) in blocks {
                    let (mut text, mut changes) =
                        (Vec::with_capacity(2 * block.len()), Changes::new());
                    let outcome = (writer.feed(&block, &mut text))
                        .and_then(|()| writer.finish(&mut changes, &mut text));
                    _ = reply.send(outcome.map(|()| (text, changes)));
                }
            };
            if thread::Builder::new().spawn(work).is_ok() {
                return Some(helper);
            }
        }
        self.helpers.pop_front()
    }

    /// Writes finished blocks in order, until no more than `left` are under way.
    fn collect(&mut self, left: usize, output: &mut impl Write) -> Result<()> {
        for written in self
            .under_way
            .drain(..self.under_way.len().saturating_sub(left))
        {
            let (text, changes) = written.recv().map_err(|_| Error::cancelled())??;
            add_changes(&mut self.changes, &changes);
            output.write_all(&text)?;
        }
        Ok(())
    }
}
