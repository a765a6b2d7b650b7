//! The widths of the values in some stretch of a chunk.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::bits::{Counted, clear, set};
use super::chunk::Chunk;
use crate::kernel::Class;

/// The size of a field's value, without its quoting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Width {
    pub bytes: u64,
    pub chars: u64,
}

impl std::ops::AddAssign for Width {
    fn add_assign(&mut self, more: Self) {
        self.bytes += more.bytes;
        self.chars += more.chars;
    }
}

/// What has been worked out for the stretch. Its bitmaps start at `range.start`.
#[derive(Default)]
pub(super) struct Measured {
    pub range: Range<usize>,
    separators: Vec<u16>,
    separators_before: usize,
    /// The bytes that a value's length leaves out, in bytes and in characters.
    not_bytes: Counted,
    not_chars: Counted,
}

impl Chunk {
    /// Prepares the methods below for any stretch within `range`.
    pub fn measure(&mut self, range: Range<usize>, is_utf8: bool) {
        let measured = &mut self.measured;
        if !measured.range.is_empty()
            && measured.range.start <= range.start
            && range.end <= measured.range.end
        {
            return;
        }
        let (kernel, words) = (self.kernel, range.start / 64..range.end.div_ceil(64));
        measured.range = words.start * 64..self.length.min(words.end * 64);
        let part = |bitmap| part_of(bitmap, &words);
        measured.separators.clear();
        measured.separators_before = self.separators.before(measured.range.start);
        kernel.list(
            part(&self.separators.words),
            measured.range.start as u16,
            &mut measured.separators,
        );

        let (not_bytes, not_chars) = (&mut measured.not_bytes.words, &mut measured.not_chars.words);
        not_bytes.clear();
        if let Some(quotes) = self.framer.quotes().filter(|_| self.length > 0) {
            // Of a doubled quote the first closes, and the second is the value's.
            not_bytes.extend_from_slice(part(&quotes.quotes));
            clear(not_bytes, part(&quotes.data));
            set(not_bytes, part(&quotes.openings));
            // An escape and the byte after it count as one.
            set(not_bytes, part(&quotes.escapes));
        }
        not_bytes.resize(words.len(), 0);
        if is_utf8 {
            kernel.mark(
                &self.bytes[measured.range.clone()],
                Class::Continuation,
                not_chars,
            );
            set(not_chars, not_bytes);
        } else {
            not_chars.clone_from(not_bytes);
        }
        measured.not_bytes.recount(kernel);
        measured.not_chars.recount(kernel);
    }

    #[inline(always)]
    pub fn width(&self, range: Range<usize>) -> Width {
        let Measured {
            not_bytes,
            not_chars,
            range: measured,
            ..
        } = &self.measured;
        let range = range.start - measured.start..range.end - measured.start;
        Width {
            bytes: (range.len() - not_bytes.within(range.clone())) as u64,
            chars: (range.len() - not_chars.within(range)) as u64,
        }
    }

    /// False if it is certain that no field in the stretch is a pair of quotes.
    pub fn may_have_quoted_empty(&self) -> bool {
        let words = &self.measured.not_bytes.words;
        let pairs = words.iter().zip(&words[1..]);
        let any = || pairs.fold(0, |any, (word, next)| any | word & (word >> 1 | next << 63));
        self.kernel.vectorise(any) != 0
    }

    #[inline(always)]
    fn separators_in(&self, range: Range<usize>) -> &[u16] {
        let index = |position| self.separators.before(position) - self.measured.separators_before;
        &self.measured.separators[index(range.start)..index(range.end)]
    }

    /// The stretches of `range` between its separators. There is always at least one.
    pub fn fields(
        &self,
        Range { mut start, end }: Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> + '_ {
        let width = self.separator_width;
        let ends = self
            .separators_in(start..end)
            .iter()
            .map(move |&last| usize::from(last) + 1 - width);
        ends.chain([end])
            .map(move |end| std::mem::replace(&mut start, end + width)..end)
    }

    /// The bytes of a field's value.
    pub fn unquoted(&self, field: Range<usize>) -> impl Iterator<Item = u8> + '_ {
        let is_value = |&position: &usize| self.width(position..position + 1).bytes == 1;
        field.filter(is_value).map(|position| self.bytes[position])
    }
}

/// Those of `words` that the bitmap has.
fn part_of<'a>(bitmap: &'a [u64], words: &Range<usize>) -> &'a [u64] {
    bitmap.get(words.clone()).unwrap_or_default()
}
