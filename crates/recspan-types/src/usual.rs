//! The fast path: whether a field has its type's usual spelling, tested eight bytes at a time.
//!
//! It may call any field unusual. One that it calls usual is read without loss, which
//! recspan-engine's `tests/fast_path.rs` holds it to.

use std::ops::Range;

use crate::calendar::least_days;
use crate::types::{float, integer};
use crate::{DataType, Grammar, Length};

/// A field's bytes and those after it.
type Window = [u8; 40];

const ONES: u64 = u64::MAX / 255;

#[derive(Clone, Debug)]
pub(crate) enum Usual {
    Nothing,
    /// Any bytes, up to so many.
    Short(usize),
    ShortAscii(usize),
    /// One of these words of up to 8 bytes: each as a number, with its length.
    Word(Vec<(u64, usize)>),
    Integer {
        digits: usize,
        is_signed: bool,
    },
    Pointed(Pointed),
    Date,
    Time {
        decimals: usize,
    },
    Timestamp(Timestamp),
    Uuid,
}

/// The most digits before the point, after it, and in all.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pointed {
    before: usize,
    after: usize,
    total: usize,
    is_signed: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Timestamp {
    joins: [u8; 2],
    decimals: usize,
    /// The first and last years, as their digits in big-endian order.
    years: (u32, u32),
    takes_z: bool,
    takes_hours: bool,
    takes_minutes: bool,
    /// Whether an offset other than zero is kept.
    has_zone: bool,
}

impl Usual {
    /// `is_read` tells whether the plain reader takes a text without loss.
    pub fn of(data_type: &DataType, grammar: &Grammar, is_read: impl Fn(&str) -> bool) -> Self {
        let pointed = |before, after, total, is_signed| {
            Self::Pointed(Pointed {
                before,
                after,
                total,
                is_signed,
            })
        };
        let decimals_in = |most: u8| usize::from(most.min(grammar.moments.most_decimals));
        match *data_type {
            DataType::Boolean => {
                let words = [
                    "true", "false", "t", "f", "True", "False", "TRUE", "FALSE", "1", "0", "Y",
                    "N", "yes", "no",
                ];
                Self::words(words.into_iter().filter(|word| is_read(word)))
            }
            DataType::Enum(ref labels) => Self::words(labels.iter().map(String::as_str).take(16)),
            DataType::Integer { .. } if grammar.integers.reads_octal => Self::Nothing,
            DataType::Integer { bits, is_unsigned } => Self::Integer {
                digits: (integer::greatest(bits, is_unsigned).ilog10() as usize).min(23),
                is_signed: !is_unsigned,
            },
            DataType::Decimal {
                precision,
                scale,
                is_unsigned,
            } => pointed((precision - scale).into(), scale.into(), 24, !is_unsigned),
            DataType::Numeric => pointed(24, 24, 24, true),
            DataType::Float { bits } => {
                pointed(float::digits(bits).1, 24, float::digits(bits).0, true)
            }
            DataType::Text(Length::Chars(most) | Length::Bytes(most)) => {
                Self::Short(most.try_into().unwrap_or(usize::MAX))
            }
            DataType::Text(Length::Any) | DataType::Other => Self::Short(usize::MAX),
            DataType::Date if is_read("2026-03-14") => Self::Date,
            DataType::Time { decimals } if is_read("10:20:30") => Self::Time {
                decimals: decimals_in(decimals),
            },
            DataType::Timestamp { decimals, has_zone } if is_read("2026-03-14 10:20:30") => {
                let ends = |zone: &str| is_read(&format!("2026-03-14 10:20:30{zone}"));
                let is_wide = is_read("1000-01-01 00:00:00") && is_read("9998-12-31 00:00:00");
                let (first, last) = if is_wide {
                    (b"1000", b"9998")
                } else {
                    (b"1971", b"2037")
                };
                Self::Timestamp(Timestamp {
                    joins: [
                        b' ',
                        if is_read("2026-03-14T10:20:30") {
                            b'T'
                        } else {
                            b' '
                        },
                    ],
                    decimals: decimals_in(decimals),
                    years: (u32::from_be_bytes(*first), u32::from_be_bytes(*last)),
                    takes_z: ends("Z"),
                    takes_hours: ends("+00"),
                    takes_minutes: ends("+00:00"),
                    has_zone,
                })
            }
            DataType::Uuid => Self::Uuid,
            _ => Self::Nothing,
        }
    }

    fn words<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        let number = |word: &str| {
            word.bytes()
                .rev()
                .fold(0, |sum, byte| sum << 8 | u64::from(byte))
        };
        Self::Word(
            words
                .filter(|word| (1..=8).contains(&word.len()))
                .map(|word| (number(word), word.len()))
                .collect(),
        )
    }

    #[inline]
    pub fn sift(
        &self,
        bytes: &[u8],
        fields: impl Iterator<Item = Range<usize>>,
        mut unusual: impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        macro_rules! by {
            ($is_usual:expr) => {
                sift_windows(bytes, fields, &mut unusual, $is_usual)
            };
        }
        match *self {
            Self::Nothing => fields.enumerate().position(|(index, _)| !unusual(index)),
            Self::Short(most) => (fields.enumerate()).position(|(index, field)| {
                field.end.wrapping_sub(field.start + 1) >= most && !unusual(index)
            }),
            Self::ShortAscii(most) => fields.enumerate().position(|(index, field)| {
                !((1..=most).contains(&field.len()) && bytes[field].is_ascii() || unusual(index))
            }),
            Self::Word(ref words) => by!(|window, length| is_word(window, length, words)),
            Self::Integer { digits, is_signed } => {
                by!(|window, length| is_integer(window, length, digits, is_signed))
            }
            Self::Pointed(shape) => by!(|window, length| shape.fits(window, length)),
            Self::Date => by!(|window, length| (length == 10) & starts_with_date(window)),
            Self::Time { decimals } => by!(|window, length| is_clock(word(window, 0))
                && clock_end(window, 8, length, decimals) == length),
            Self::Timestamp(shape) => by!(|window, length| shape.fits(window, length)),
            Self::Uuid => by!(is_uuid),
        }
    }
}

#[inline(always)]
fn sift_windows(
    bytes: &[u8],
    fields: impl Iterator<Item = Range<usize>>,
    unusual: &mut impl FnMut(usize) -> bool,
    is_usual: impl Fn(&Window, usize) -> bool,
) -> Option<usize> {
    let mut padded = [0; size_of::<Window>()];
    for (index, field) in fields.enumerate() {
        let rest = &bytes[field.start..];
        let window = rest.first_chunk().unwrap_or_else(|| {
            padded[..rest.len()].copy_from_slice(rest);
            &padded
        });
        if !is_usual(window, field.end - field.start) && !unusual(index) {
            return Some(index);
        }
    }
    None
}

#[inline(always)]
fn word(window: &Window, at: usize) -> u64 {
    u64::from_le_bytes(window[at..at + 8].try_into().unwrap_or_default())
}

/// The high bit of each byte that, once XORed with its byte of `shape`, is over that of `most`.
#[inline(always)]
fn strays(word: u64, shape: &[u8; 8], most: [u8; 8]) -> u64 {
    let offsets = word ^ u64::from_le_bytes(*shape);
    (((offsets & (ONES * 0x7f)) + (ONES * 0x7f - u64::from_le_bytes(most))) | offsets)
        & (ONES * 0x80)
}

/// A bit for each of the eight bytes from `at` that is no digit.
#[inline(always)]
fn non_digits_at(window: &Window, at: usize) -> u32 {
    (strays(word(window, at), b"00000000", [9; 8]).wrapping_mul(0x0002_0408_1020_4081) >> 56) as u32
}

/// The same for a field of up to 24 bytes.
#[inline(always)]
fn non_digits(window: &Window, length: usize) -> u32 {
    let mut bits = non_digits_at(window, 0) | non_digits_at(window, 8) << 8;
    if length > 16 {
        bits |= non_digits_at(window, 16) << 16;
    }
    bits & ((1 << length.min(24)) - 1)
}

#[inline(always)]
fn is_word(window: &Window, length: usize, words: &[(u64, usize)]) -> bool {
    let own = word(window, 0) & (u64::MAX >> (64 - 8 * length.clamp(1, 8)));
    // Which of two words comes next cannot be predicted, so they are tested without a branch.
    (words.chunks(2))
        .any(|pair| (pair[0] == (own, length)) | (pair[pair.len() - 1] == (own, length)))
}

#[inline(always)]
fn is_integer(window: &Window, length: usize, digits: usize, is_signed: bool) -> bool {
    let sign = is_signed & (window[0] == b'-');
    (non_digits(window, length) == u32::from(sign))
        & (length.wrapping_sub(1 + usize::from(sign)) < digits)
}

impl Pointed {
    #[inline(always)]
    fn fits(self, window: &Window, length: usize) -> bool {
        if length > 24 {
            return false;
        }
        let sign = usize::from(self.is_signed & (window[0] == b'-'));
        let marks = non_digits(window, length) & !(sign as u32);
        let point = (marks | 1 << length).trailing_zeros() as usize;
        let (before, after) = (point.wrapping_sub(sign), length.saturating_sub(point + 1));
        let is_shaped = (marks & marks.wrapping_sub(1) == 0)
            & ((marks == 0) | (window[point] == b'.') & (after > 0));
        let zeros = || {
            window[sign..length]
                .iter()
                .take_while(|&&byte| byte <= b'0')
                .count()
                .saturating_sub(1)
        };
        (is_shaped & (before.wrapping_sub(1) < self.before) & (after <= self.after))
            && (before + after <= self.total || before + after - zeros() <= self.total)
    }
}

#[inline(always)]
fn two_digits(window: &Window, at: usize) -> u8 {
    (window[at] & 15) * 10 + (window[at + 1] & 15)
}

/// `2026-03-14`, from the year 1000 on, and not 29 February.
#[inline(always)]
fn starts_with_date(window: &Window) -> bool {
    let odd = strays(word(window, 0), b"0000-00-", [9, 9, 9, 9, 0, 9, 9, 0])
        | strays(word(window, 2), b"00-00-00", [9, 9, 0, 9, 9, 0, 9, 9]);
    (odd == 0)
        & (window[0] != b'0')
        & (two_digits(window, 8).wrapping_sub(1) < least_days(two_digits(window, 5)))
}

/// `10:20:30`.
#[inline(always)]
fn is_clock(word: u64) -> bool {
    (strays(word, b"00:00:00", [2, 9, 0, 5, 9, 0, 5, 9]) == 0)
        & ((word as u16).swap_bytes() < u16::from_be_bytes(*b"24"))
}

/// Where a clock ends whose seconds end `at`. It is past the field if there are too many decimals.
#[inline(always)]
fn clock_end(window: &Window, at: usize, length: usize, decimals: usize) -> usize {
    if length <= at || window[at] != b'.' {
        return at;
    }
    let marks = non_digits_at(window, at + 1) | non_digits_at(window, at + 9) << 8 | 1 << 16;
    let count = (marks.trailing_zeros() as usize).min(length - at - 1);
    if (1..=decimals).contains(&count) {
        at + 1 + count
    } else {
        usize::MAX
    }
}

impl Timestamp {
    #[inline(always)]
    fn fits(self, window: &Window, length: usize) -> bool {
        let year = (word(window, 0) as u32).swap_bytes();
        let is_joined = (window[10] == self.joins[0]) | (window[10] == self.joins[1]);
        let is_in_range = (year >= self.years.0) & (year <= self.years.1);
        if !(starts_with_date(window) & is_joined & is_in_range & is_clock(word(window, 11))) {
            return false;
        }
        let end = clock_end(window, 19, length, self.decimals);
        let is_offset = |sign: u8, hours: [u8; 2], minutes: [u8; 2]| match (sign, hours, minutes) {
            (b'+', [b'0', b'0'], [b'0', b'0']) => true,
            (
                b'+' | b'-',
                [b'0', b'1'..=b'9'] | [b'1', b'0'..=b'2'],
                [b'0'..=b'5', b'0'..=b'9'],
            ) => self.has_zone,
            _ => false,
        };
        match window.get(end..length) {
            Some([]) => true,
            Some([b'Z']) => self.takes_z,
            Some(&[sign, tens, hours]) => {
                self.takes_hours && is_offset(sign, [tens, hours], *b"00")
            }
            Some(&[sign, a, b, b':', c, d]) => {
                self.takes_minutes && is_offset(sign, [a, b], [c, d])
            }
            _ => false,
        }
    }
}

#[inline(always)]
fn is_uuid(window: &Window, length: usize) -> bool {
    // One fold over all bytes, with no early exit, becomes vector code.
    let shape = b"00000000-0000-0000-0000-000000000000";
    let fits = |(&byte, &wanted): (&u8, &u8)| {
        let is_hex = (byte.wrapping_sub(b'0') < 10) | ((byte | 0x20).wrapping_sub(b'a') < 6);
        (is_hex & (wanted == b'0')) | (byte == wanted)
    };
    (length == 36)
        & window
            .iter()
            .zip(shape)
            .fold(true, |all, pair| all & fits(pair))
}
