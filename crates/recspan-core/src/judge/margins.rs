//! The lines before a file's first row and after its last, in which a quote means nothing.

use super::{ByteAccess, Rulebook};
use crate::{Framer, Framing, Invalid, Kernel, State, Terminator};

/// A footer must be shorter, since it can only be found by looking ahead.
pub const FOOTER_BYTES: usize = 128 << 10;
const FIRST_LOOK_BYTES: usize = 4096;

/// Passes over the first lines of some content, which comes in pieces of any size.
pub struct Title {
    framer: Framer,
    state: State,
    left: u64,
    /// The first line's terminator, and that of the last so far.
    pub(super) terminators: Option<(Terminator, Terminator)>,
    is_in_line: bool,
}

impl Title {
    /// It starts after any BOM.
    pub fn new(framing: &Framing, lines: u64) -> Self {
        let framing = framing.without_csv();
        Self {
            framer: Framer::new(&framing, Kernel::default()),
            state: State::at(&framing, 0),
            left: lines,
            terminators: None,
            is_in_line: false,
        }
    }

    /// Takes the next bytes, and tells how many of them belong to the title.
    pub fn pass(&mut self, bytes: &[u8]) -> usize {
        let mut taken = 0;
        while !self.is_passed() && taken < bytes.len() {
            let length = self.framer.frame(&mut self.state, &bytes[taken..]);
            let ends = self.framer.ends();
            let passed = (ends.positions().len() as u64).min(self.left);
            self.left -= passed;
            let mut end = 0;
            if let Some(last) = (passed as usize).checked_sub(1) {
                end = ends.positions()[last].into();
                let first = self.terminators.map_or(ends.terminator(0), |known| known.0);
                self.terminators = Some((first, ends.terminator(last)));
            }
            self.is_in_line = !self.is_passed() && end < length;
            taken += if self.is_passed() { end } else { length };
        }
        taken
    }

    pub fn is_passed(&self) -> bool {
        self.left == 0
    }

    /// The lines that have not even begun.
    pub fn lines_left(&self) -> u64 {
        self.left - u64::from(self.is_in_line)
    }
}

/// Where the last `lines` lines start in `tail`, which ends the content. It is 0 if it has no more.
pub fn footer_start(framing: &Framing, lines: u64, tail: &[u8]) -> usize {
    last_lines(framing, lines, tail).0
}

/// That position, and the lines that there are from it on.
fn last_lines(framing: &Framing, wanted: u64, tail: &[u8]) -> (usize, u64) {
    let (mut start, mut lines) = (tail.len(), 0);
    while lines < wanted && start > 0 {
        let before = &tail[..start];
        start = match (framing.record_length(), framing.delimiter()) {
            (Some(length), _) => ((start as u64 - 1) / length * length) as usize,
            (_, Some(delimiter)) => {
                let line = before.strip_suffix(delimiter).unwrap_or(before);
                memchr::memmem::rfind(line, delimiter).map_or(0, |at| at + delimiter.len())
            }
            _ => {
                let line = before.strip_suffix(b"\n").unwrap_or(before);
                let line = line.strip_suffix(b"\r").unwrap_or(line);
                memchr::memrchr2(b'\r', b'\n', line).map_or(0, |at| at + 1)
            }
        };
        lines += 1;
    }
    (start, lines)
}

/// What a judge knows of where the footer starts.
#[derive(Clone, Copy)]
pub(super) struct Footer {
    /// It starts here or later.
    pub start: u64,
    /// Once the content's end has been seen: that offset, and the lines that the footer has.
    pub end: Option<(u64, u64)>,
}

impl Footer {
    pub fn not_before(start: u64) -> Self {
        Self { start, end: None }
    }

    /// Reads ahead until the bytes before `needed` are known to be no footer, or the footer is known.
    fn look_ahead<A: ByteAccess>(
        &mut self,
        needed: u64,
        book: &Rulebook,
        content: &mut A,
    ) -> Result<(), A::Error> {
        let mut wanted = FIRST_LOOK_BYTES;
        while self.start < needed && self.end.is_none() {
            let held = content.at(self.start, wanted)?;
            // What is read later can only move the start of the last lines forwards.
            let (length, (mut start, mut lines)) = (
                held.len(),
                last_lines(&book.framing, book.skip_footer, held),
            );
            if length < wanted {
                if content.is_cut_short() {
                    (start, lines) = (length, 0);
                }
                self.end = Some((self.start + length as u64, lines));
            }
            if length - start >= FOOTER_BYTES {
                if self.end.is_some() || book.framing.record_length().is_some() {
                    let lines = book.skip_footer;
                    let problem = format!(
                        "the last {lines} lines are no footer, which must be under 128 KiB; skip fewer"
                    );
                    return Err(Invalid::new(problem).into());
                }
                start = length - FOOTER_BYTES;
            }
            self.start += start as u64;
            wanted = (2 * wanted).min(2 * FOOTER_BYTES);
        }
        Ok(())
    }
}

/// The content without its footer.
pub(super) struct Body<'a, A> {
    pub content: &'a mut A,
    pub book: &'a Rulebook,
    pub footer: Footer,
}

impl<A: ByteAccess> ByteAccess for Body<'_, A> {
    type Error = A::Error;

    #[inline]
    fn at(&mut self, offset: u64, wanted: usize) -> Result<&[u8], A::Error> {
        if self.book.skip_footer == 0 {
            return self.content.at(offset, wanted);
        }
        (self.footer).look_ahead(offset + wanted as u64, self.book, self.content)?;
        let (held, left) = (
            self.content.at(offset, wanted)?,
            self.footer.start.saturating_sub(offset),
        );
        Ok(&held[..left.min(held.len() as u64) as usize])
    }

    fn is_cut_short(&self) -> bool {
        self.content.is_cut_short()
    }
}
