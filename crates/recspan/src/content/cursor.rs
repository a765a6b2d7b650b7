//! Walks the records of some content, holding none of them.

use recspan_core::{BOM, Checkpoint, Framer, Framing, Kernel, State, Terminator};

use super::{Content, Piece, Span, Window};
use crate::error::{Error, Result};
use crate::text::counted;

/// A piece that does not end its record stops short by this much, which may prove to be a terminator.
const LONGEST_TERMINATOR: u64 = 64;

/// The first start of a record that is not before some place.
#[derive(Clone, Copy)]
pub(crate) enum Goal {
    /// An offset in the content.
    Offset(u64),
    /// The records of a split that starts at this stored byte.
    Split(u64),
    /// The record with this many before it.
    Records(u64),
    End,
}

/// The number of LF bytes.
pub(crate) fn line_feeds(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}

pub(crate) struct Cursor {
    window: Window,
    framing: Framing,
    framer: Framer,
    state: State,
    starts_with_bom: bool,
    /// Before this offset a quote means nothing.
    title_end: u64,
    /// The chunk that was framed last, and the next of its ends.
    chunk_start: u64,
    chunk_end: u64,
    next_end: usize,
    /// The bytes before this have been handed out or passed.
    position: u64,
    /// Where the current record starts. At first it is where the cursor does.
    record_start: u64,
    records: u64,
    last: Span,
}

impl Cursor {
    /// Starts at the content's next byte, where the framer is in `state`.
    pub fn new(content: Content, framing: &Framing, state: State) -> Result<Self> {
        let mut window = Window::new(content);
        let start = window.end();
        let may_have_bom = start == 0 && framing.may_have_bom();
        Ok(Self {
            starts_with_bom: may_have_bom && window.at(0, BOM.len())?.starts_with(BOM),
            title_end: 0,
            window,
            framing: framing.clone(),
            framer: Framer::new(framing, Kernel::default()),
            state,
            chunk_start: start,
            chunk_end: start,
            next_end: 0,
            position: start,
            record_start: start,
            records: 0,
            last: Span::default(),
        })
    }

    pub fn at_start(content: Content, framing: &Framing) -> Result<Self> {
        Self::new(content, framing, State::at(framing, 0))
    }

    /// Makes a new cursor at `checkpoint` count from the content's start.
    pub fn resumed(self, checkpoint: &Checkpoint, starts_with_bom: bool) -> Self {
        Self {
            record_start: checkpoint.record_start,
            records: checkpoint.records,
            starts_with_bom,
            ..self
        }
    }

    pub fn with_title(self, title_end: u64) -> Self {
        Self { title_end, ..self }
    }

    pub fn record_start(&self) -> u64 {
        self.record_start
    }

    /// How far into the content it has read, which may be past where it stands.
    pub fn bytes_read(&self) -> u64 {
        self.window.end()
    }

    /// How many records have ended since the cursor's start.
    pub fn records(&self) -> u64 {
        self.records
    }

    /// The last of them.
    pub fn last(&self) -> Span {
        self.last
    }

    /// Where in the content a split that starts at `stored` begins, once the cursor has reached it.
    pub fn offset_of(&self, stored: u64) -> u64 {
        self.window
            .content
            .offset_of(stored)
            .unwrap_or(self.window.end())
    }

    /// Whether the cursor stands at the start of a record that is not before `goal`.
    #[inline]
    pub fn has_reached(&self, goal: Goal) -> bool {
        self.position == self.record_start
            && match goal {
                Goal::Records(records) => self.records >= records,
                _ => self.record_start >= self.least_start(goal),
            }
    }

    /// Whether the record that starts here exists. Telling reads no more than its first bytes.
    pub fn has_record(&mut self) -> Result<bool> {
        let follows_bom = self.record_start == 0 && self.starts_with_bom;
        let least = self
            .framing
            .record_length()
            .map_or(1, |length| length.min(Window::KEPT_BYTES as u64) as usize);
        let wanted = least + if follows_bom { BOM.len() } else { 0 };
        Ok(self.window.at(self.record_start, wanted)?.len() >= wanted)
    }

    /// Moves to `goal`, or to the end of the content.
    pub fn skip_to(&mut self, goal: Goal) -> Result<()> {
        self.pass(goal, Goal::End, |_| Ok(())).map(drop)
    }

    /// Moves past the record that holds `offset`, unless it has just done so.
    pub fn pass_record_at(&mut self, offset: u64) -> Result<Span> {
        self.skip_to(Goal::Offset(offset.saturating_add(1)))?;
        if (self.last.offset..self.last.end).contains(&offset) {
            return Ok(self.last);
        }
        let bytes = counted(self.record_start, "byte");
        let message = format!("no record holds offset {offset}: the content has {bytes}");
        Err(Error::invalid(message))
    }

    /// The offset at which `line` starts, where the cursor is on line 1; or else how many lines
    /// there are. The cursor moves, but not past that offset.
    pub fn find_line(&mut self, line: u64) -> Result<Result<u64, u64>> {
        let (mut passed, mut is_unended) = (0, false);
        loop {
            let held = self.window.slice(self.position..self.window.end());
            let count = line_feeds(held);
            let ends = memchr::memchr_iter(b'\n', held).map(|at| at + 1);
            let mut starts = std::iter::once(0).chain(ends);
            // A line's start at the window's end waits for the next, which may not come.
            if passed + count >= line - 1
                && let Some(start) = starts.nth((line - 1 - passed) as usize)
                && start < held.len()
            {
                return Ok(Ok(self.position + start as u64));
            }
            passed += count;
            is_unended = held.last().map_or(is_unended, |&byte| byte != b'\n');
            self.skim_window(Goal::End);
            self.position = self.window.end();
            if !self.window.advance()? {
                return Ok(Err(passed + u64::from(is_unended)));
            }
        }
    }

    /// Moves to `goal`, and gives `tap` every byte on the way. Inside a record that runs past
    /// `limit` it gives up, and returns false.
    pub fn pass(
        &mut self,
        goal: Goal,
        limit: Goal,
        mut tap: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<bool> {
        loop {
            let reached = self.has_reached(goal) || self.skim_window(goal);
            let until = if reached {
                self.record_start
            } else {
                self.window.end()
            };
            tap(self.window.slice(self.position..until))?;
            self.position = until;
            if reached || until >= self.least_start(limit) {
                return Ok(reached);
            }
            if let Goal::Split(stored) = goal {
                self.window.content.forget_before(stored);
            }
            if !self.window.advance()? {
                self.end_content();
                return Ok(true);
            }
        }
    }

    /// How far the current record is known, and whether that is its end. It is `None` at the end of
    /// the content. The caller must then take that [`Self::piece`].
    #[inline]
    pub fn next_span(&mut self) -> Result<Option<(Span, bool)>> {
        Ok(Some(loop {
            if self.next_end < self.framer.ends().positions().len() {
                self.end_records(1);
                break (self.last, true);
            } else if self.chunk_end < self.window.end() {
                self.frame_chunk();
            } else if self.window.end() - self.position > Window::KEPT_BYTES as u64 {
                break (
                    self.span(self.window.end() - LONGEST_TERMINATOR, Terminator::None),
                    false,
                );
            } else if !self.window.advance()? {
                let position = self.position;
                if !self.end_content() {
                    return Ok(None);
                }
                self.position = position;
                break (self.last, true);
            }
        }))
    }

    #[inline]
    pub fn piece(&mut self, (span, is_last): (Span, bool)) -> Piece<'_> {
        let from = std::mem::replace(&mut self.position, span.end);
        Piece {
            offset: span.offset,
            after_bom: from < span.value_start,
            bytes: self
                .window
                .slice(from.max(span.value_start)..span.value_end),
            length: span.length(),
            terminator: is_last.then(|| self.framing.spelling(span.terminator)),
        }
    }

    fn least_start(&self, goal: Goal) -> u64 {
        match goal {
            Goal::Offset(offset) => offset,
            Goal::Split(0) => 0,
            Goal::Split(stored) => {
                let start = self.window.content.offset_of(stored).unwrap_or(u64::MAX);
                start.saturating_add(self.framing.anchor_distance())
            }
            Goal::Records(_) | Goal::End => u64::MAX,
        }
    }

    /// Ends the records of the window up to `goal`, a chunk at a time, and tells whether it is there.
    fn skim_window(&mut self, goal: Goal) -> bool {
        let least_start = self.least_start(goal);
        loop {
            let ends = &self.framer.ends().positions()[self.next_end..];
            let too_early = match goal {
                Goal::Records(records) => {
                    (records - self.records - 1).min(ends.len() as u64) as usize
                }
                _ => ends.partition_point(|&end| self.chunk_start + u64::from(end) < least_start),
            };
            let reached = too_early < ends.len();
            self.end_records(too_early + usize::from(reached));
            if reached || self.chunk_end == self.window.end() {
                return reached;
            }
            self.frame_chunk();
        }
    }

    fn frame_chunk(&mut self) {
        let bytes = self.window.slice(self.chunk_end..self.window.end());
        self.chunk_start = self.chunk_end;
        self.chunk_end += match self.title_end.saturating_sub(self.chunk_end) as usize {
            0 => self.framer.frame(&mut self.state, bytes),
            left => (self.framer).frame_title(&mut self.state, &bytes[..left.min(bytes.len())]),
        } as u64;
        self.next_end = 0;
    }

    /// Moves past the chunk's next `count` ends.
    #[inline]
    fn end_records(&mut self, count: usize) {
        if count == 0 {
            return;
        }
        self.next_end += count;
        let ends = self.framer.ends();
        let end = |index: usize| self.chunk_start + u64::from(ends.positions()[index]);
        if count > 1 {
            self.record_start = end(self.next_end - 2);
        }
        self.last = self.span(end(self.next_end - 1), ends.terminator(self.next_end - 1));
        self.record_start = self.last.end;
        self.records += count as u64;
    }

    /// Moves to the end of the content, and tells whether that ends a record.
    fn end_content(&mut self) -> bool {
        let span = self.span(
            self.window.end(),
            self.state.terminator_at_end(&self.framing),
        );
        (self.position, self.record_start) = (span.end, span.end);
        let is_record = span.is_last_record(&self.framing);
        if is_record {
            (self.last, self.records) = (span, self.records + 1);
        }
        is_record
    }

    #[inline]
    fn span(&self, end: u64, terminator: Terminator) -> Span {
        Span::new(
            self.record_start,
            end,
            terminator,
            self.starts_with_bom,
            &self.framing,
        )
    }
}
