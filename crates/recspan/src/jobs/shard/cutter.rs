//! Cuts one input's content into shards, in one pass.
//!
//! Whether a record fits in the current shard is known only at its end, so the open record waits in
//! a [`Backlog`]. It waits only until the shard would be full; after that it starts the next one.

use recspan_core::judge::{FOOTER_BYTES, Title, footer_start};
use recspan_core::{BOM, Framer, Framing};
use recspan_source::message;

use super::marks::Marks;
use super::readers::Readers;
use super::writer::ShardWriter;
use crate::content::{Backlog, READ_BYTES, Span};
use crate::error::{Error, Result};
use crate::load::FileLoad;
use crate::text::counted;

/// A header is held in memory.
const MAX_HEADER_BYTES: u64 = 4 << 20;

/// When a shard is full.
pub(super) enum Fullness {
    /// Before the record that would take it over this many bytes.
    Size(u64),
    /// With the record that reaches the next mark.
    Parts(Marks),
}

/// What the user should know of the shards, with the offset of a record.
pub(super) enum Oddity {
    /// The last fixed-length record is short.
    PartialRecord(u64),
    /// The last record has a quote that is never closed.
    UnclosedQuote(u64),
    /// Readers cut this record or a later one differently.
    Disputed(u64),
}

pub(super) struct Cutter<'a, 'scope, 'env> {
    backlog: Backlog,
    load: &'a FileLoad,
    framing: &'a Framing,
    fullness: Fullness,
    writer: &'a mut ShardWriter<'scope, 'env>,
    readers: Readers,
    /// The offsets up to which the content has been framed, given to shards, and written.
    framed: u64,
    accepted: u64,
    written: u64,
    /// Where the footer starts, once the content's end is in sight.
    rows_end: u64,
    /// The first record, with its terminator, if it is repeated.
    header: Vec<u8>,
    /// Where the current shard's own records start, and its bytes before them.
    start: u64,
    leading_bytes: u64,
    /// The records before the last chunk, those before `accepted`, and those before `start`.
    records: u64,
    records_accepted: u64,
    records_taken: u64,
}

impl<'a, 'scope, 'env> Cutter<'a, 'scope, 'env> {
    pub fn new(
        backlog: Backlog,
        load: &'a FileLoad,
        fullness: Fullness,
        writer: &'a mut ShardWriter<'scope, 'env>,
    ) -> Self {
        let framing = &load.book.framing;
        Self {
            backlog,
            load,
            framing,
            fullness,
            writer,
            readers: Readers::new(framing, load.engine.is_some(), 0),
            framed: 0,
            accepted: 0,
            written: 0,
            rows_end: u64::MAX,
            header: Vec::new(),
            start: 0,
            leading_bytes: 0,
            records: 0,
            records_accepted: 0,
            records_taken: 0,
        }
    }

    /// A title starts the first shard and a footer ends the last. Neither is read as records.
    pub fn run(mut self, mut wants_header: bool) -> Result<Vec<Oddity>> {
        let has_bom =
            self.framing.may_have_bom() && self.backlog.at(0, BOM.len())?.starts_with(BOM);
        self.writer.open()?;
        self.pass_title()?;
        let (mut oddities, mut last_start) = (Vec::new(), self.framed);
        while let Some(chunk_start) = self.frame_chunk()? {
            if self.readers.have_differed && oddities.is_empty() {
                oddities.push(Oddity::Disputed(
                    self.first_disputed(chunk_start, last_start),
                ));
            }
            wants_header = wants_header && !self.take_header(chunk_start, has_bom)?;
            self.take_records(chunk_start)?;
            let ends = self.readers.ends().positions();
            self.records += ends.len() as u64;
            last_start = ends
                .last()
                .map_or(last_start, |&end| chunk_start + u64::from(end));
            // Writing before each read lets the backlog reuse its buffer. Marks read on their own.
            let ahead = self.backlog.end() - self.framed;
            if (ahead == 0 || ahead > READ_BYTES as u64) && !wants_header {
                // A record that is the first of its shard stays there, however long it gets.
                let is_settled = self.is_empty() || matches!(self.fullness, Fullness::Parts(_));
                self.write_until(if is_settled {
                    self.framed
                } else {
                    self.accepted
                })?;
            }
        }
        let state = self.readers.state;
        let terminator = state.terminator_at_end(self.framing);
        let last = Span::new(last_start, self.framed, terminator, has_bom, self.framing);
        self.accepted = u64::MAX;
        self.close(self.records + u64::from(last.is_last_record(self.framing)))?;
        if state.in_quotes() {
            oddities.push(Oddity::UnclosedQuote(last.offset));
        } else if !self.framing.has_terminators() && last.end > last.offset {
            oddities.push(Oddity::PartialRecord(last.offset));
        }
        Ok(oddities)
    }

    fn is_empty(&self) -> bool {
        self.accepted == self.start
    }

    fn pass_title(&mut self) -> Result<()> {
        let mut title = Title::new(self.framing, self.load.dialect.skip_lines);
        while !title.is_passed()
            && let bytes @ [_, ..] = self.backlog.at(self.framed, 1)?
        {
            self.framed += title.pass(bytes) as u64;
            self.write_until(self.framed)?;
        }
        self.readers = Readers::new(self.framing, self.load.engine.is_some(), self.framed);
        (self.start, self.accepted, self.leading_bytes) = (self.framed, self.framed, self.framed);
        Ok(())
    }

    /// Returns where the chunk starts, or `None` at the end of the rows.
    fn frame_chunk(&mut self) -> Result<Option<u64>> {
        let start = self.framed;
        if let Fullness::Parts(marks) = &mut self.fullness {
            marks.read_ahead(&mut self.backlog, start)?;
        }
        self.look_for_footer()?;
        let bytes = self.backlog.at(start, 1)?;
        let length = (bytes.len() as u64).min(self.rows_end - start) as usize;
        self.framed += self.readers.frame(&bytes[..length]) as u64;
        Ok((self.framed > start).then_some(start))
    }

    fn look_for_footer(&mut self) -> Result<()> {
        const SIGHT: usize = FOOTER_BYTES + Framer::CHUNK;
        let lines = self.load.dialect.skip_footer;
        if lines > 0
            && self.rows_end == u64::MAX
            && let tail = self.backlog.at(self.framed, SIGHT)?
            && tail.len() < SIGHT
        {
            let start = footer_start(self.framing, lines, tail);
            if tail.len() - start >= FOOTER_BYTES {
                return Err(Error::invalid(message!(skip_footer;
                    "the last {lines} lines are no footer, which must be under 128 KiB; lower {skip_footer}"
                )));
            }
            self.rows_end = self.framed + start as u64;
        }
        Ok(())
    }

    /// The start of the first record in the chunk that does not end for every reader.
    fn first_disputed(&self, chunk_start: u64, open_record: u64) -> u64 {
        let pairs = self
            .readers
            .ends()
            .positions()
            .iter()
            .zip(self.readers.cuts());
        let last_shared = pairs.take_while(|(own, shared)| own == shared).last();
        last_shared.map_or(open_record, |(&end, _)| chunk_start + u64::from(end))
    }

    /// Tells whether the header ends in this chunk.
    fn take_header(&mut self, chunk_start: u64, has_bom: bool) -> Result<bool> {
        let first = self.readers.ends().positions().first();
        let end = first.map(|&end| chunk_start + u64::from(end));
        if end.unwrap_or(self.framed) - self.start > MAX_HEADER_BYTES {
            let most = counted(MAX_HEADER_BYTES, "byte");
            return Err(Error::invalid(message!(no_header;
                "the first record has more than {most}, which is too many for a header; see with `check` where its records end, or pass {no_header}"
            )));
        }
        let Some(end) = end else {
            return Ok(false);
        };
        if first != self.readers.cuts().first() {
            return Err(Error::invalid(message!(engine, no_quote;
                "engines disagree on where the header ends, because of a misplaced quote; name one with {engine}, or pass {no_quote} if quotes are data"
            )));
        }
        let terminator = self.readers.ends().terminator(0);
        let span = Span::new(self.start, end, terminator, has_bom, self.framing);
        self.backlog.copy(span.value_start..end, |bytes| {
            self.header.extend(bytes);
            Ok(())
        })?;
        (self.start, self.accepted, self.leading_bytes) = (end, end, end);
        self.records_taken = 1;
        Ok(true)
    }

    /// Gives the chunk's records to shards.
    fn take_records(&mut self, chunk_start: u64) -> Result<()> {
        let end = |&position: &u16| chunk_start + u64::from(position);
        loop {
            let cuts = self.readers.cuts();
            let cuts = &cuts[cuts.partition_point(|position| end(position) <= self.accepted)..];
            let (count, is_full) = match &self.fullness {
                Fullness::Size(size) => {
                    let limit =
                        (self.start).saturating_add(size.saturating_sub(self.leading_bytes));
                    let fit = cuts.partition_point(|position| end(position) <= limit);
                    let least = usize::from(self.is_empty() && !cuts.is_empty());
                    (fit.max(least), self.framed > limit)
                }
                Fullness::Parts(marks) => {
                    let mark = marks.next(self.start);
                    // An estimated mark can move back, but not into what has been written.
                    let is_reached = !self.is_empty() && self.accepted >= mark.max(self.written);
                    let short = cuts.partition_point(|position| end(position) < mark);
                    match is_reached {
                        true => (0, true),
                        false => (cuts.len().min(short + 1), short < cuts.len()),
                    }
                }
            };
            if let Some(last) = cuts[..count].last() {
                let ends = self.readers.ends().positions();
                self.accepted = end(last);
                self.records_accepted =
                    self.records + ends.partition_point(|end| end <= last) as u64;
            }
            // The next shard starts only once there is a byte for it.
            if !is_full || self.is_empty() || self.accepted == self.framed {
                return Ok(());
            }
            self.start_next()?;
        }
    }

    fn start_next(&mut self) -> Result<()> {
        self.close(self.records_accepted)?;
        self.writer.open()?;
        self.writer.write(&self.header)?;
        (self.start, self.leading_bytes) = (self.accepted, self.header.len() as u64);
        if let Fullness::Parts(marks) = &mut self.fullness {
            marks.pass();
        }
        Ok(())
    }

    /// Ends the shard after the first `records` of the content.
    fn close(&mut self, records: u64) -> Result<()> {
        self.write_until(self.accepted)?;
        let own = records - std::mem::replace(&mut self.records_taken, records);
        self.writer.close(own + u64::from(!self.header.is_empty()))
    }

    fn write_until(&mut self, end: u64) -> Result<()> {
        let writer = &mut *self.writer;
        self.written = self
            .backlog
            .drain(self.written..end, |bytes| writer.write(bytes))?;
        Ok(())
    }
}
