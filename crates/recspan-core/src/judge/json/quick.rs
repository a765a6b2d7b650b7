//! Passes the ordinary lines of a chunk, several times as fast as the [`Parser`](super::Parser).
//!
//! The kernel lists the *stops*: each quote, backslash and control character. A string then costs
//! one step to its next stop, however long it is. Whatever is rare or wrong is left to the parser.

use std::ops::Range;

use super::string::ESCAPES;
use crate::Framer;
use crate::judge::JsonRules;
use crate::judge::chunk::Chunk;
use crate::kernel::Class;

/// The open containers are the bits of one word, below a leading 1.
const MAX_DEPTH: u64 = 62;
/// A number with more bytes, or a greater exponent, may be too large for some reader.
const LONG_NUMBER: u64 = 99;

pub(in crate::judge) struct QuickCheck {
    rules: JsonRules,
    /// The offsets of the chunk that `stops` is for.
    listed: Range<u64>,
    stops: Vec<u16>,
    bitmaps: [Vec<u64>; 2],
    /// Fingerprints of the outermost names in the latest line, and in one where all differed.
    names: Vec<u64>,
    distinct_names: Vec<u64>,
}

impl QuickCheck {
    pub fn new(rules: JsonRules) -> Self {
        Self {
            rules,
            listed: 0..0,
            stops: Vec::new(),
            bitmaps: Default::default(),
            names: Vec::new(),
            distinct_names: Vec::new(),
        }
    }

    /// The first of `records` that is not plainly one good value, or their end.
    pub fn pass(&mut self, chunk: &Chunk, records: Range<usize>) -> usize {
        self.first_suspect(chunk, records, |_| false)
    }

    /// The same, but a record that starts like no object or array passes too.
    pub fn pass_other_text(&mut self, chunk: &Chunk, records: Range<usize>) -> usize {
        let is_other = |line: &[u8]| !matches!(line.trim_ascii_start(), [b'{' | b'[', ..]);
        self.first_suspect(chunk, records, is_other)
    }

    #[inline(always)]
    fn first_suspect(
        &mut self,
        chunk: &Chunk,
        records: Range<usize>,
        passes: impl Fn(&[u8]) -> bool,
    ) -> usize {
        let rules = self.rules;
        let least_length = rules
            .max_string
            .min(rules.max_string_bytes)
            .min(rules.max_name);
        if least_length < Framer::CHUNK as u64 || rules.max_exponent < 2 * LONG_NUMBER {
            return records.start;
        }
        self.list_stops(chunk);
        let first = chunk.span(&records).start;
        let mut next_stop = self
            .stops
            .partition_point(|&stop| usize::from(stop) < first);
        chunk.first_record(
            records,
            #[inline(always)]
            |value| {
                if passes(&chunk.bytes[value.clone()]) {
                    return false;
                }
                while usize::from(self.stops[next_stop]) < value.start {
                    next_stop += 1;
                }
                self.names.clear();
                let mut line = Line {
                    bytes: &chunk.bytes[..value.end],
                    at: value.start,
                    stops: &self.stops,
                    next_stop,
                };
                let is_good = match rules.unique_names {
                    true => line.value(&rules, Some(&mut self.names)),
                    false => line.value(&rules, None),
                };
                next_stop = line.next_stop.min(self.stops.len() - 1);
                is_good.is_none() || rules.unique_names && !self.names_differ()
            },
        )
    }

    fn list_stops(&mut self, chunk: &Chunk) {
        let offsets = chunk.start..chunk.offset(chunk.length);
        if std::mem::replace(&mut self.listed, offsets) == self.listed {
            return;
        }
        let (kernel, bytes, [stops, more]) = (
            chunk.kernel,
            &chunk.bytes[..chunk.length],
            &mut self.bitmaps,
        );
        kernel.mark(bytes, Class::Byte(b'"'), stops);
        for class in [Class::Byte(b'\\'), Class::Control] {
            kernel.mark(bytes, class, more);
            stops
                .iter_mut()
                .zip(&*more)
                .for_each(|(stop, more)| *stop |= more);
        }
        self.stops.clear();
        kernel.list(stops, 0, &mut self.stops);
        self.stops.push(u16::MAX);
    }

    /// Most lines have the names of the line before.
    fn names_differ(&mut self) -> bool {
        if self.names == self.distinct_names {
            return true;
        }
        self.distinct_names.clone_from(&self.names);
        self.names.sort_unstable();
        let differ = self.names.windows(2).all(|pair| pair[0] != pair[1]);
        if !differ {
            self.distinct_names.clear();
        }
        differ
    }
}

/// Each method reads one thing and moves past it, or gives `None`.
struct Line<'a> {
    /// The chunk, up to the line's end.
    bytes: &'a [u8],
    at: usize,
    stops: &'a [u16],
    /// The first stop that is not before `at`.
    next_stop: usize,
}

impl Line<'_> {
    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(0)
    }

    /// The next byte that is no space. It is not taken.
    #[inline(always)]
    fn peek(&mut self) -> u8 {
        loop {
            match self.byte(self.at) {
                b' ' => self.at += 1,
                byte => return byte,
            }
        }
    }

    #[inline(always)]
    fn value(&mut self, rules: &JsonRules, mut names: Option<&mut Vec<u64>>) -> Option<()> {
        if rules.objects_only && self.peek() != b'{' {
            return None;
        }
        // A set bit stands for an object.
        let mut open = 1_u64;
        loop {
            let mut is_whole = true;
            match self.peek() {
                b'"' => _ = self.string()?,
                opening @ (b'{' | b'[') => {
                    self.at += 1;
                    // In ASCII each closing bracket is two after its opening one.
                    is_whole = self.peek() == opening + 2;
                    if open >> MAX_DEPTH.min(rules.max_depth) > 0 {
                        return None;
                    } else if is_whole {
                        self.at += 1;
                    } else {
                        open = open << 1 | u64::from(opening == b'{');
                    }
                }
                b't' => self.word(b"true")?,
                b'f' => self.word(b"false")?,
                b'n' => self.word(b"null")?,
                _ => self.number(rules.max_digits.min(LONG_NUMBER))?,
            }
            while is_whole {
                is_whole = self.close(&mut open)?;
                if open == 0 {
                    return Some(());
                }
            }
            if open & 1 == 1 {
                self.name(names.as_deref_mut().filter(|_| open == 0b11))?;
            }
        }
    }

    /// Takes what follows a value, and tells whether that ends another. At the line's end it leaves
    /// `open` at 0.
    #[inline(always)]
    fn close(&mut self, open: &mut u64) -> Option<bool> {
        let next = self.peek();
        let ends = match next {
            _ if *open == 1 => matches!(self.bytes[self.at..], [] | [b'\r']).then_some(true),
            b',' => Some(false),
            _ => (next == if *open & 1 == 1 { b'}' } else { b']' }).then_some(true),
        }?;
        self.at += 1;
        if ends {
            *open >>= 1;
        }
        Some(ends)
    }

    #[inline(always)]
    fn name(&mut self, names: Option<&mut Vec<u64>>) -> Option<()> {
        (self.peek() == b'"').then_some(())?;
        let start = self.at + 1;
        let has_escape = self.string()?;
        if let Some(names) = names {
            (!has_escape).then_some(())?;
            names.push(fingerprint(&self.bytes[start..self.at]));
        }
        (self.peek() == b':').then(|| self.at += 1)
    }

    /// Tells whether the string has an escape.
    #[inline(always)]
    fn string(&mut self) -> Option<bool> {
        let end = usize::from(*self.stops.get(self.next_stop + 1)?);
        if self.byte(end) != b'"' {
            (self.at, self.next_stop) =
                Self::escaped_string(self.bytes, self.stops, self.next_stop + 1)?;
            return Some(true);
        }
        (self.at, self.next_stop) = (end + 1, self.next_stop + 2);
        Some(false)
    }

    /// Returns the position and the stop after the closing quote.
    #[inline(never)]
    fn escaped_string(bytes: &[u8], stops: &[u16], mut next_stop: usize) -> Option<(usize, usize)> {
        let unit = |at: usize| {
            let digits = bytes.get(at..at + 6)?.strip_prefix(br"\u")?;
            (digits.iter()).try_fold(0, |unit, &digit| {
                Some(unit << 4 | char::from(digit).to_digit(16)?)
            })
        };
        loop {
            let stop = usize::from(*stops.get(next_stop)?);
            next_stop += match bytes.get(stop..)? {
                [b'"', ..] => return Some((stop + 1, next_stop + 1)),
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

    #[inline(always)]
    fn word<const N: usize>(&mut self, word: &[u8; N]) -> Option<()> {
        (self.bytes.get(self.at..)?.first_chunk() == Some(word)).then(|| self.at += N)
    }

    #[inline(always)]
    fn number(&mut self, max_digits: u64) -> Option<()> {
        let start = self.at;
        self.at += usize::from(self.byte(self.at) == b'-');
        let starts_with_zero = self.byte(self.at) == b'0';
        if self.digits()? > 1 && starts_with_zero {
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
        ((self.at - start) as u64 <= max_digits).then_some(())
    }

    /// Takes one digit or more, and tells how many. Eight at a time leave no branch to mispredict.
    #[inline(always)]
    fn digits(&mut self) -> Option<usize> {
        const BYTES: u64 = u64::MAX / 0xFF;
        let start = self.at;
        while let Some(&eight) = self.bytes.get(self.at..)?.first_chunk() {
            let values = u64::from_le_bytes(eight) ^ (BYTES * u64::from(b'0'));
            // Adding sets the high bit of a value above 9. A carry spoils only later bytes.
            let others = (values | values.wrapping_add(BYTES * 0x76)) & (BYTES * 0x80);
            self.at += others.trailing_zeros() as usize / 8;
            if others != 0 {
                return Some(self.at - start).filter(|&count| count > 0);
            }
        }
        while self.byte(self.at).is_ascii_digit() {
            self.at += 1;
        }
        Some(self.at - start).filter(|&count| count > 0)
    }
}

/// Equal for names that are equal in any case of their letters, and seldom for others.
#[inline(always)]
fn fingerprint(name: &[u8]) -> u64 {
    let (words, rest) = name.as_chunks::<8>();
    let rest = rest
        .iter()
        .fold(0, |word, &byte| word << 8 | u64::from(byte | 0x20));
    let mix = |hash: u64, word: &[u8; 8]| {
        hash.rotate_left(23).wrapping_mul(0x9E37_79B9_7F4A_7C15)
            ^ (u64::from_le_bytes(*word) | u64::from_le_bytes([0x20; 8]))
    };
    words.iter().fold(rest, mix)
}
