//! Cuts one input's content into shards, in one pass.
//!
//! Whether a record fits in the current shard is known only at its end, so the open record waits in
//! a [`Backlog`]. It waits only until the shard would be full; after that it starts the next one.

use recspan_core::{BOM, Framer, Framing, Kernel, State};

use super::marks::Marks;
use super::writer::ShardWriter;
use crate::content::{Backlog, READ_BYTES, Span};
use crate::error::{Error, Result};
use crate::text::counted;

/// A header is held in memory.
const MAX_HEADER_BYTES: u64 = 4 << 20;

/// When a shard ends.
pub(super) enum Rule {
    /// Before the record that would take it over this many bytes.
    Size(u64),
    /// With the record that reaches the next mark.
    Parts(Marks),
}

/// What follows the last terminator, if it is not a whole record.
pub(super) enum Leftover {
    /// A fixed-length record that starts at this offset.
    PartialRecord(u64),
    /// A record that starts at this offset, and has a quote that is never closed.
    UnclosedQuote(u64),
}

pub(super) struct Cutter<'a, 'scope, 'env> {
    backlog: Backlog,
    framing: &'a Framing,
    rule: Rule,
    writer: &'a mut ShardWriter<'scope, 'env>,
    framer: Framer,
    state: State,
    /// The offsets up to which the content has been framed, given to shards, and written.
    framed: u64,
    accepted: u64,
    written: u64,
    /// The first record, with its terminator, if it is repeated.
    header: Vec<u8>,
    /// Where the current shard's own records start, how many it has, and its bytes before them.
    start: u64,
    records: u64,
    leading_bytes: u64,
}

impl<'a, 'scope, 'env> Cutter<'a, 'scope, 'env> {
    pub fn new(
        backlog: Backlog,
        framing: &'a Framing,
        rule: Rule,
        writer: &'a mut ShardWriter<'scope, 'env>,
    ) -> Self {
        Self {
            backlog,
            framing,
            rule,
            writer,
            framer: Framer::new(framing, Kernel::default()),
            state: State::at(framing, 0),
            framed: 0,
            accepted: 0,
            written: 0,
            header: Vec::new(),
            start: 0,
            records: 0,
            leading_bytes: 0,
        }
    }

    /// The first shard starts with `skipped_lines` lines, which are not read as records.
    pub fn run(mut self, skipped_lines: u64, has_header: bool) -> Result<Option<Leftover>> {
        let has_bom =
            self.framing.may_have_bom() && self.backlog.at(0, BOM.len())?.starts_with(BOM);
        self.writer.open()?;
        self.skip_lines(skipped_lines)?;
        let mut wants_header = has_header;
        (self.start, self.leading_bytes) = (self.accepted, self.accepted);
        while let Some(chunk_start) = self.frame_chunk()? {
            let mut taken = 0;
            if wants_header {
                taken = self.take_header(chunk_start, has_bom)?;
                wants_header = taken == 0;
            }
            self.take_records(chunk_start, taken)?;
            // Writing before each read lets the backlog reuse its buffer. Marks read on their own.
            let ahead = self.backlog.end() - self.framed;
            let is_due = ahead == 0 || ahead > READ_BYTES as u64;
            if is_due && !wants_header {
                // A record that is the first of its shard stays there, however long it gets.
                let is_settled = self.records == 0 || matches!(self.rule, Rule::Parts(_));
                self.write_until(if is_settled {
                    self.framed
                } else {
                    self.accepted
                })?;
            }
        }
        let terminator = self.state.terminator_at_end(self.framing);
        let last = Span::new(
            self.accepted,
            self.framed,
            terminator,
            has_bom,
            self.framing,
        );
        self.records += u64::from(last.is_last_record(self.framing));
        self.accepted = self.framed;
        self.close()?;
        Ok(if self.state.in_quotes() {
            Some(Leftover::UnclosedQuote(last.offset))
        } else {
            let is_partial = !self.framing.has_terminators() && last.end > last.offset;
            is_partial.then_some(Leftover::PartialRecord(last.offset))
        })
    }

    fn skip_lines(&mut self, mut lines: u64) -> Result<()> {
        while lines > 0
            && let bytes @ [_, ..] = self.backlog.at(self.framed, 1)?
        {
            let end = memchr::memchr(b'\n', bytes);
            lines -= u64::from(end.is_some());
            self.framed += end.map_or(bytes.len(), |at| at + 1) as u64;
            self.write_until(self.framed)?;
        }
        (self.accepted, self.state) = (self.framed, State::at(self.framing, self.framed));
        Ok(())
    }

    /// Returns where the chunk starts, or `None` at the content's end.
    fn frame_chunk(&mut self) -> Result<Option<u64>> {
        let start = self.framed;
        if let Rule::Parts(marks) = &mut self.rule {
            marks.read_ahead(&mut self.backlog, start)?;
        }
        self.framed += self
            .framer
            .frame(&mut self.state, self.backlog.at(start, 1)?) as u64;
        Ok((self.framed > start).then_some(start))
    }

    /// Returns 1 if the header ends in this chunk, and else 0.
    fn take_header(&mut self, chunk_start: u64, has_bom: bool) -> Result<usize> {
        let first = self.framer.ends().positions().first();
        let end = first.map(|&end| chunk_start + u64::from(end));
        if end.unwrap_or(self.framed) - self.start > MAX_HEADER_BYTES {
            return Err(Error::invalid(format!(
                "the first record has more than {}, which is too many for a header; see with `check` where its records end, or leave out --header",
                counted(MAX_HEADER_BYTES, "byte")
            )));
        }
        let Some(end) = end else {
            return Ok(0);
        };
        let terminator = self.framer.ends().terminator(0);
        let span = Span::new(self.start, end, terminator, has_bom, self.framing);
        self.backlog.copy(span.value_start..end, |bytes| {
            self.header.extend(bytes);
            Ok(())
        })?;
        (self.start, self.accepted, self.leading_bytes) = (end, end, end);
        Ok(1)
    }

    /// Gives the chunk's records to shards, except the first `taken`.
    fn take_records(&mut self, chunk_start: u64, mut taken: usize) -> Result<()> {
        loop {
            let ends = &self.framer.ends().positions()[taken..];
            let end = |&position: &u16| chunk_start + u64::from(position);
            let (count, is_full) = match &self.rule {
                Rule::Size(size) => {
                    let limit = self
                        .start
                        .saturating_add(size.saturating_sub(self.leading_bytes));
                    let fit = ends.partition_point(|position| end(position) <= limit);
                    let least = usize::from(self.records == 0 && !ends.is_empty());
                    (fit.max(least), self.framed > limit)
                }
                Rule::Parts(marks) => {
                    let mark = marks.next(self.start);
                    // An estimated mark can move back, but not into what has been written.
                    let is_reached = self.records > 0 && self.accepted >= mark.max(self.written);
                    let short = ends.partition_point(|position| end(position) < mark);
                    match is_reached {
                        true => (0, true),
                        false => (ends.len().min(short + 1), short < ends.len()),
                    }
                }
            };
            self.accepted = ends[..count].last().map_or(self.accepted, end);
            (self.records, taken) = (self.records + count as u64, taken + count);
            // The next shard starts only once there is a byte for it.
            if !is_full || self.records == 0 || self.accepted == self.framed {
                return Ok(());
            }
            self.start_next()?;
        }
    }

    fn start_next(&mut self) -> Result<()> {
        self.close()?;
        self.writer.open()?;
        self.writer.write(&self.header)?;
        (self.start, self.records) = (self.accepted, 0);
        self.leading_bytes = self.header.len() as u64;
        if let Rule::Parts(marks) = &mut self.rule {
            marks.pass();
        }
        Ok(())
    }

    fn close(&mut self) -> Result<()> {
        self.write_until(self.accepted)?;
        self.writer
            .close(self.records + u64::from(!self.header.is_empty()))
    }

    fn write_until(&mut self, end: u64) -> Result<()> {
        let writer = &mut *self.writer;
        self.written = self
            .backlog
            .drain(self.written..end, |bytes| writer.write(bytes))?;
        Ok(())
    }
}
