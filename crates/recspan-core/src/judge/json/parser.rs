//! The grammar of JSON, as a machine that can stop after any byte.

use std::ops::Range;

use super::names::Names;
use super::string::{StringReader, Token};
use crate::FindingKind::JsonLimit;
use crate::judge::{Code, JsonRules};

/// What may come next.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Expect {
    Value,
    ValueOrEnd,
    Name,
    NameOrEnd,
    Colon,
    CommaOrEnd,
    InString {
        is_name: bool,
    },
    InNumber(Number),
    /// The rest of `true`, `false` or `null`.
    Letters(&'static [u8]),
    /// The text is not JSON, or too deep to follow.
    Nothing,
}

/// What a number has had last.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Number {
    Minus,
    Zero,
    Integer,
    Point,
    Fraction,
    E,
    ExponentSign,
    Exponent,
}

impl Number {
    fn after(self, byte: u8) -> Option<Self> {
        use Number::*;
        Some(match (self, byte) {
            (Minus, b'0') => Zero,
            (Minus | Integer, b'0'..=b'9') => Integer,
            (Zero | Integer, b'.') => Point,
            (Point | Fraction, b'0'..=b'9') => Fraction,
            (Zero | Integer | Fraction, b'e' | b'E') => E,
            (E, b'+' | b'-') => ExponentSign,
            (E | ExponentSign | Exponent, b'0'..=b'9') => Exponent,
            _ => return None,
        })
    }

    fn is_whole(self) -> bool {
        matches!(
            self,
            Self::Zero | Self::Integer | Self::Fraction | Self::Exponent
        )
    }
}

/// Reads any number of JSON values that follow one another, up to the first syntax error.
pub struct Parser {
    rules: JsonRules,
    expect: Expect,
    /// For each open container, whether it is an object.
    open: Vec<bool>,
    string: StringReader,
    names: Names,
    /// The size of the open string or number, as its limit counts.
    size: u64,
    value_start: u64,
    /// The kinds of fault that have been given.
    reported: [bool; 2],
    /// The first fault of each kind, with its offset, for the caller to take.
    pub(crate) faults: Vec<(Code, u64)>,
    /// The outermost values that have ended.
    pub(crate) values: u64,
    pub(crate) second_value: Option<u64>,
    /// Whether one of them is no object or array.
    pub(crate) has_scalar: bool,
}

impl Parser {
    pub fn new(rules: JsonRules) -> Self {
        Self {
            rules,
            expect: Expect::Value,
            open: Vec::new(),
            string: StringReader::default(),
            names: Names::default(),
            size: 0,
            value_start: 0,
            reported: [false; 2],
            faults: Vec::new(),
            values: 0,
            second_value: None,
            has_scalar: false,
        }
    }

    pub(crate) fn restart(&mut self) {
        self.open.clear();
        self.faults.clear();
        (self.expect, self.reported) = (Expect::Value, [false; 2]);
        (self.values, self.second_value, self.has_scalar) = (0, None, false);
    }

    /// Whether all so far is objects and arrays, the last of which may still be open.
    pub fn has_only_containers(&self) -> bool {
        self.expect != Expect::Nothing && !self.has_scalar
    }

    /// Reads the bytes at `offset`. `found` is given the offsets of each outermost object or array
    /// that ends in them, until there is a value that is neither.
    pub fn feed(&mut self, bytes: &[u8], offset: u64, mut found: impl FnMut(Range<u64>)) {
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            let place = offset + at as u64;
            let in_object = self.open.last() == Some(&true);
            at += 1;
            match (self.expect, byte) {
                (Expect::Nothing, _) => return,
                (Expect::InString { is_name }, _) => {
                    at = at - 1 + self.read_string(&bytes[at - 1..], place, is_name)
                }
                (Expect::InNumber(number), _) => match number.after(byte) {
                    Some(next) => self.read_number(next, byte, place),
                    None if number.is_whole() && !byte.is_ascii_digit() => {
                        self.end_value();
                        at -= 1;
                    }
                    None => self.fail(place, Code::JsonBadNumber),
                },
                (Expect::Letters([last]), _) if byte == *last => self.end_value(),
                (Expect::Letters([next, rest @ ..]), _) if byte == *next => {
                    self.expect = Expect::Letters(rest)
                }
                (Expect::Letters(_), _) => self.fail(place, Code::JsonBareWord),
                (_, b' ' | b'\t' | b'\r' | b'\n') => {}
                (Expect::NameOrEnd | Expect::CommaOrEnd, b'}')
                | (Expect::ValueOrEnd | Expect::CommaOrEnd, b']')
                    if in_object == (byte == b'}') =>
                {
                    self.open.pop();
                    self.end_value();
                    if self.open.is_empty() && !self.has_scalar {
                        found(self.value_start..place + 1);
                    }
                }
                (Expect::Value | Expect::ValueOrEnd, _) => self.start_value(byte, place),
                (Expect::Name | Expect::NameOrEnd, b'"') => self.start_string(true),
                (Expect::Name | Expect::NameOrEnd, _) => self.fail(place, Code::JsonNameExpected),
                (Expect::Colon, b':') => self.expect = Expect::Value,
                (Expect::Colon, _) => self.fail(place, Code::JsonColonExpected),
                (Expect::CommaOrEnd, b',') if in_object => self.expect = Expect::Name,
                (Expect::CommaOrEnd, b',') => self.expect = Expect::Value,
                (Expect::CommaOrEnd, _) => self.fail(place, Code::JsonCommaExpected),
            }
        }
    }

    /// Ends the text, and tells whether all of it was well-formed values.
    pub fn finish(&mut self) -> bool {
        if matches!(self.expect, Expect::InNumber(number) if number.is_whole()) {
            self.end_value();
        }
        if self.expect != Expect::Nothing && (self.expect != Expect::Value || !self.open.is_empty())
        {
            self.fail(u64::MAX, Code::JsonUnfinished);
        }
        self.expect != Expect::Nothing
    }

    fn start_value(&mut self, byte: u8, place: u64) {
        let is_outermost = self.open.is_empty();
        self.size = 0;
        match byte {
            b'{' | b'[' if self.open.len() as u64 >= self.rules.max_depth => {
                let limit = self.rules.max_depth;
                self.fail(place, Code::JsonTooDeep { limit });
            }
            b'{' | b'[' => {
                self.open.push(byte == b'{');
                self.expect = if byte == b'{' {
                    Expect::NameOrEnd
                } else {
                    Expect::ValueOrEnd
                };
            }
            b'"' => self.start_string(false),
            b'-' => self.expect = Expect::InNumber(Number::Minus),
            b'0' => self.read_number(Number::Zero, byte, place),
            b'1'..=b'9' => self.read_number(Number::Integer, byte, place),
            b't' => self.expect = Expect::Letters(b"rue"),
            b'f' => self.expect = Expect::Letters(b"alse"),
            b'n' => self.expect = Expect::Letters(b"ull"),
            _ if is_outermost && self.values > 0 => {
                return self.fail(place, Code::JsonTrailingText);
            }
            _ => return self.fail(place, Code::JsonValueExpected),
        }
        if is_outermost {
            self.value_start = place;
            self.second_value = self.second_value.or((self.values > 0).then_some(place));
            self.has_scalar |= !matches!(byte, b'{' | b'[');
            self.names.clear();
            if self.rules.objects_only && byte != b'{' {
                self.report(place, Code::JsonNotObject);
            }
        }
    }

    fn end_value(&mut self) {
        self.values += u64::from(self.open.is_empty());
        self.expect = if self.open.is_empty() {
            Expect::Value
        } else {
            Expect::CommaOrEnd
        };
    }

    fn read_number(&mut self, number: Number, byte: u8, place: u64) {
        self.expect = Expect::InNumber(number);
        self.size += u64::from(byte.is_ascii_digit());
        let limit = self.rules.max_digits;
        if self.size > limit {
            self.report(place, Code::JsonNumberTooLong { limit });
        }
    }

    fn start_string(&mut self, is_name: bool) {
        (self.expect, self.size) = (Expect::InString { is_name }, 0);
        self.string = StringReader::default();
        self.names.start();
    }

    /// Returns how many bytes it took.
    fn read_string(&mut self, bytes: &[u8], place: u64, is_name: bool) -> usize {
        let (token, taken) = self.string.next(bytes);
        let is_column = is_name && self.rules.unique_names && self.open.len() == 1;
        let mut spelling = [0; 4];
        let (text, is_raw): (&[u8], _) = match token {
            Token::Text(text) => (text, true),
            Token::Escaped(character) => {
                if character.is_none() && self.rules.pairs_surrogates {
                    self.report(place, Code::JsonLoneSurrogate);
                }
                let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
                (character.encode_utf8(&mut spelling).as_bytes(), false)
            }
            Token::Pending => return taken,
            Token::End if is_name => {
                if is_column && self.names.is_repeat() {
                    self.report(place, Code::JsonRepeatedName);
                }
                self.expect = Expect::Colon;
                return taken;
            }
            Token::End => {
                self.end_value();
                return taken;
            }
            Token::Invalid(code) => {
                self.fail(place, code);
                return taken;
            }
        };
        if is_column {
            self.names.extend(text);
        }
        let limit = match is_name {
            true => self.rules.max_name,
            false => self.rules.max_string,
        };
        if limit < u64::MAX && self.size <= limit {
            let units = |&byte: &u8| {
                u64::from(is_name || byte & 0xC0 != 0x80) + u64::from(!is_name && byte >= 0xF0)
            };
            let mut size = self.size;
            self.size += text.iter().map(units).sum::<u64>();
            if self.size > limit {
                let fitting = text.iter().take_while(|byte| {
                    size += units(byte);
                    size <= limit && is_raw
                });
                let code = match is_name {
                    true => Code::JsonNameTooLong { limit },
                    false => Code::JsonStringTooLong { limit },
                };
                self.report(place + fitting.count() as u64, code);
            }
        }
        taken
    }

    fn fail(&mut self, place: u64, code: Code) {
        self.report(place, code);
        self.expect = Expect::Nothing;
    }

    fn report(&mut self, place: u64, code: Code) {
        if !std::mem::replace(
            &mut self.reported[usize::from(code.kind() == JsonLimit)],
            true,
        ) {
            self.faults.push((code, place));
        }
    }
}
