//! The inside of a JSON string, in pieces of any size.

use crate::judge::Code;

/// What a string has next.
pub(in crate::judge) enum Token<'a> {
    /// Bytes that stand for themselves.
    Text(&'a [u8]),
    /// The character of an escape; `None` for half of a surrogate pair alone.
    Escaped(Option<char>),
    /// Part of an escape.
    Pending,
    End,
    Invalid(Code),
}

#[derive(Clone, Copy, Default)]
enum Escape {
    #[default]
    None,
    Started,
    /// The digits of a `\u` so far, and their value.
    Unicode(u8, u16),
}

#[derive(Default)]
pub(in crate::judge) struct StringReader {
    escape: Escape,
    /// The first half of a surrogate pair, if that came last.
    high: Option<u16>,
}

impl StringReader {
    /// Reads from the front of `bytes`, which is not empty, and tells how many it took.
    pub fn next<'a>(&mut self, bytes: &'a [u8]) -> (Token<'a>, usize) {
        let token = match (self.escape, bytes[0]) {
            (Escape::None, b'\\') => self.go_on(Escape::Started),
            (Escape::Started, b'u') => self.go_on(Escape::Unicode(0, 0)),
            (Escape::Unicode(digits, value), byte) => match char::from(byte).to_digit(16) {
                None => Token::Invalid(Code::JsonBadUnicodeEscape),
                Some(digit) if digits < 3 => {
                    self.go_on(Escape::Unicode(digits + 1, value << 4 | digit as u16))
                }
                Some(digit) => return self.end_unicode(value << 4 | digit as u16),
            },
            _ if self.high.take().is_some() => return (Token::Escaped(None), 0),
            (Escape::Started, byte) => {
                self.escape = Escape::None;
                let known = ESCAPES.iter().find(|&&(letter, _)| letter == byte);
                known.map_or(Token::Invalid(Code::JsonBadEscape), |known| {
                    Token::Escaped(Some(known.1))
                })
            }
            (_, b'"') => Token::End,
            (_, ..b' ') => Token::Invalid(Code::JsonControlCharacter),
            _ => {
                let length = plain_length(bytes);
                return (Token::Text(&bytes[..length]), length);
            }
        };
        (token, 1)
    }

    fn go_on(&mut self, escape: Escape) -> Token<'static> {
        self.escape = escape;
        Token::Pending
    }

    fn end_unicode(&mut self, unit: u16) -> (Token<'static>, usize) {
        let character = match (self.high.take(), unit) {
            (Some(high), 0xDC00..=0xDFFF) => {
                char::decode_utf16([high, unit]).next().and_then(Result::ok)
            }
            // The last digit is read again, with no first half before it.
            (Some(_), _) => return (Token::Escaped(None), 0),
            (None, 0xD800..=0xDBFF) => {
                self.high = Some(unit);
                return (self.go_on(Escape::None), 1);
            }
            (None, _) => char::from_u32(unit.into()),
        };
        self.escape = Escape::None;
        (Token::Escaped(character), 1)
    }
}

pub(super) const ESCAPES: [(u8, char); 8] = [
    (b'"', '"'),
    (b'\\', '\\'),
    (b'/', '/'),
    (b'b', '\x08'),
    (b'f', '\x0C'),
    (b'n', '\n'),
    (b'r', '\r'),
    (b't', '\t'),
];

/// The bytes before the first quote, backslash or control character.
fn plain_length(bytes: &[u8]) -> usize {
    let text = &bytes[..memchr::memchr2(b'"', b'\\', bytes).unwrap_or(bytes.len())];
    // With no early exit, the compiler compares many bytes at once.
    match text.iter().fold(u8::MAX, |least, &byte| least.min(byte)) {
        ..b' ' => text.iter().take_while(|&&byte| byte >= b' ').count(),
        _ => text.len(),
    }
}
