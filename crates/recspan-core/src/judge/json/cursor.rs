//! Steps over the JSON values in a chunk. It gives up on all that is rare or wrong.
//!
//! The kernel lists the *stops*: each quote, backslash and control character. A string then costs
//! one step to its next stop, however long it is.

use std::ops::Range;

use super::string::ESCAPES;
use crate::judge::chunk::Chunk;
use crate::judge::{JsonRules, bits};
use crate::kernel::Class;

/// The open containers are the bits of one word, below a leading 1.
const MAX_DEPTH: u64 = 62;
/// A number with more bytes, or a greater exponent, may be too large for some reader.
pub(super) const LONG_NUMBER: u64 = 99;

/// A word can be read at any 16-bit position in this, so no read needs a test of its bounds.
type Padded = [u8; (1 << 16) + 8];

/// A chunk, prepared for cursors.
#[derive(Default)]
pub(in crate::judge) struct Text {
    /// The offsets of the chunk.
    offsets: Range<u64>,
    /// Its bytes, and a 0 after them.
    bytes: Vec<u8>,
    /// Its quotes, backslashes and control characters, and then its length.
    stops: Vec<u16>,
    bitmaps: [Vec<u64>; 2],
}

impl Text {
    pub fn cursor(&mut self, chunk: &Chunk, at: usize) -> Option<Cursor<'_>> {
        let offsets = chunk.start..chunk.offset(chunk.length);
        if std::mem::replace(&mut self.offsets, offsets) != self.offsets {
            let (kernel, bytes, [stops, more]) = (
                chunk.kernel,
                &chunk.bytes[..chunk.length],
                &mut self.bitmaps,
            );
            kernel.mark(bytes, Class::Byte(b'"'), stops);
            for class in [Class::Byte(b'\\'), Class::Control] {
                if kernel.mark(bytes, class, more) {
                    bits::set(stops, more);
                }
            }
            self.stops.clear();
            kernel.list(stops, 0, &mut self.stops);
            self.stops.push(bytes.len() as u16);
            self.bytes.resize(size_of::<Padded>(), 0);
            self.bytes[..bytes.len()].copy_from_slice(bytes);
            self.bytes[bytes.len()] = 0;
        }
        let passed = self.stops.partition_point(|&stop| usize::from(stop) < at);
        Some(Cursor {
            bytes: self.bytes.first_chunk()?,
            at,
            stops: &self.stops[passed..],
        })
    }
}

#[derive(Clone, Copy)]
pub(in crate::judge) struct Limits {
    /// The least word of open containers to which no other may be added.
    too_deep: u64,
    number_bytes: usize,
}

impl Limits {
    pub fn of(rules: &JsonRules) -> Self {
        Self {
            too_deep: 1 << rules.max_depth.min(MAX_DEPTH),
            number_bytes: rules.max_digits.min(LONG_NUMBER) as usize,
        }
    }
}

/// Each method that gives an `Option` reads one thing and moves past it, or gives `None`.
#[derive(Clone, Copy)]
pub(in crate::judge) struct Cursor<'a> {
    bytes: &'a Padded,
    pub at: usize,
    /// Those that are not before `at`.
    stops: &'a [u16],
}

impl Cursor<'_> {
    #[inline(always)]
    pub fn go_to(&mut self, at: usize) {
        self.at = at;
        while let [stop, later @ ..] = self.stops
            && usize::from(*stop) < at
        {
            self.stops = later;
        }
    }

    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.bytes[usize::from(at as u16)]
    }

    #[inline(always)]
    fn word(&self, at: usize) -> u64 {
        let word = self.bytes[usize::from(at as u16)..].first_chunk();
        word.map_or(0, |word| u64::from_le_bytes(*word))
    }

    /// The next byte that is no space. It is not taken.
    #[inline(always)]
    pub fn peek(&mut self) -> u8 {
        while self.byte(self.at) == b' ' {
            self.at += 1;
        }
        self.byte(self.at)
    }

    /// Whether that is `byte`. Most JSON has no spaces, so they are looked for last.
    #[inline(always)]
    pub fn sees(&mut self, byte: u8) -> bool {
        self.byte(self.at) == byte || self.peek() == byte
    }

    /// The cursor after one value. With `NAMES`, it adds a fingerprint of each outermost name.
    // Taken by value and kept out of line, the cursor stays in registers.
    #[inline(never)]
    pub fn past_value<const NAMES: bool>(
        mut self,
        limits: Limits,
        names: &mut Vec<u64>,
    ) -> Option<Self> {
        // A set bit stands for an object.
        let mut open = 1_u64;
        loop {
            let mut is_whole = true;
            let first = self.byte(self.at);
            if first == b'"' {
                self.string()?;
            } else if first < b'A' {
                if first == b' ' {
                    self.at += 1;
                    continue;
                }
                self.number(limits.number_bytes)?;
            } else if first | 0x20 == b'{' {
                (open < limits.too_deep).then_some(())?;
                self.at += 1;
                // In ASCII each closing bracket is two after its opening one.
                is_whole = self.peek() == first + 2;
                if is_whole {
                    self.at += 1;
                } else {
                    open = open << 1 | u64::from(first == b'{');
                }
            } else {
                self.bare_word()?;
            }
            if is_whole && self.close(&mut open)? {
                return Some(self);
            }
            if open & 1 == 1 {
                self.sees(b'"').then_some(())?;
                let start = self.at + 1;
                let has_escape = self.string()?;
                if NAMES && open == 0b11 {
                    (!has_escape).then(|| names.push(self.fingerprint(start)))?;
                }
                self.sees(b':').then(|| self.at += 1)?;
            }
        }
    }

    /// Takes the closing brackets after a value, and then a comma. Tells whether none is left `open`.
    #[inline(always)]
    fn close(&mut self, open: &mut u64) -> Option<bool> {
        while *open != 1 {
            let next = self.byte(self.at);
            self.at += 1;
            match next {
                b',' => return Some(false),
                _ if next == b']' + ((*open as u8 & 1) << 5) => *open >>= 1,
                b' ' => {}
                _ => return None,
            }
        }
        Some(true)
    }

    /// Tells whether the string has an escape.
    #[inline(always)]
    pub fn string(&mut self) -> Option<bool> {
        let [_, end, later @ ..] = self.stops else {
            return None;
        };
        if self.byte((*end).into()) == b'"' {
            (self.at, self.stops) = (usize::from(*end) + 1, later);
            return Some(false);
        }
        let taken = escaped_string(self.bytes, self.stops)?;
        (self.at, self.stops) = (usize::from(self.stops[taken - 1]) + 1, &self.stops[taken..]);
        Some(true)
    }

    /// Takes `true`, `false` or `null`, with no branch on which it is.
    #[inline(always)]
    fn bare_word(&mut self) -> Option<()> {
        let word = self.word(self.at);
        let starts = |letters: &[u8; 4]| word as u32 == u32::from_le_bytes(*letters);
        let is_false = word << 24 == u64::from_le_bytes(*b"\0\0\0false");
        self.at += 4 + usize::from(is_false);
        (u8::from(starts(b"true")) + u8::from(starts(b"null")) + u8::from(is_false) > 0)
            .then_some(())
    }

    #[inline(always)]
    fn number(&mut self, most_bytes: usize) -> Option<()> {
        let start = self.at;
        self.at += usize::from(self.byte(self.at) == b'-');
        let starts_with_zero = self.byte(self.at) == b'0';
        if (self.digits()? > 1) & starts_with_zero {
            return None;
        }
        if self.byte(self.at) == b'.' {
            self.at += 1;
            self.digits()?;
        }
        if self.byte(self.at) | 0x20 == b'e' {
            self.at += 1 + usize::from(matches!(self.byte(self.at + 1), b'+' | b'-'));
            self.digits().filter(|&digits| digits <= 2)?;
        }
        (self.at - start <= most_bytes).then_some(())
    }

    /// Takes one digit or more, and tells how many. Eight at a time leave no branch to mispredict.
    #[inline(always)]
    fn digits(&mut self) -> Option<usize> {
        const BYTES: u64 = u64::MAX / 0xFF;
        let start = self.at;
        loop {
            let values = self.word(self.at) ^ (BYTES * u64::from(b'0'));
            // Adding sets the high bit of a value above 9. A carry spoils only later bytes.
            let others = (values | values.wrapping_add(BYTES * 0x76)) & (BYTES * 0x80);
            if others != 0 {
                self.at += others.trailing_zeros() as usize / 8;
                return Some(self.at - start).filter(|&count| count > 0);
            }
            self.at += 8;
        }
    }

    /// Of the name from `start` up to here: equal for names that are equal in any case of their
    /// letters, and seldom for others.
    #[inline(always)]
    fn fingerprint(&self, mut start: usize) -> u64 {
        let folded = |at| self.word(at) | u64::from_le_bytes([0x20; 8]);
        let mut hash = 0_u64;
        while start + 8 < self.at {
            hash = (hash.rotate_left(23) ^ folded(start)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            start += 8;
        }
        hash ^ folded(start) << (8 * (start + 8 - self.at))
    }
}

/// How many of `stops` a string has, from its opening quote to its closing one.
#[inline(never)]
fn escaped_string(bytes: &[u8], stops: &[u16]) -> Option<usize> {
    let unit = |at: usize| {
        let digits = bytes.get(at..at + 6)?.strip_prefix(br"\u")?;
        (digits.iter()).try_fold(0, |unit, &digit| {
            Some(unit << 4 | char::from(digit).to_digit(16)?)
        })
    };
    let mut taken = 1;
    loop {
        let stop = usize::from(*stops.get(taken)?);
        taken += match bytes.get(stop..)? {
            [b'"', ..] => return Some(taken + 1),
            [b'\\', b'"' | b'\\', ..] => 2,
            [b'\\', b'u', ..] => match unit(stop)? {
                0xD800..=0xDBFF => (0xDC00..=0xDFFF).contains(&unit(stop + 6)?).then_some(2)?,
                0 | 0xDC00..=0xDFFF => return None,
                _ => 1,
            },
            [b'\\', letter, ..] if ESCAPES.iter().any(|known| known.0 == *letter) => 1,
            _ => return None,
        };
    }
}
