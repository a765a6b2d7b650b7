//! Picks the members out of outermost JSON objects that come in pieces.
//!
//! It takes the text to be valid. Where it is not, the parser finds a fault, and no rule is shown
//! what was gathered here.

use super::Form;
use super::carry::{Gathered, Rules};
use crate::judge::json::{StringReader, Token};

#[derive(Clone, Copy, Default, PartialEq)]
enum Within {
    #[default]
    Nothing,
    /// A name or a string, which is decoded.
    String,
    /// A number or a word.
    Scalar(Form),
    /// A member's object or array, which is copied; or an outermost value that is passed over.
    Nested(Option<Form>),
}

#[derive(Default)]
pub(super) struct Members {
    within: Within,
    is_in_object: bool,
    /// The names and values that have ended in this object.
    ended: usize,
    string: StringReader,
    /// Of the nested value.
    depth: u64,
    is_in_string: bool,
    is_escaped: bool,
}

impl Members {
    /// `place` gives the offset and the line of a position in `bytes`.
    pub fn feed(
        &mut self,
        bytes: &[u8],
        place: impl Fn(usize) -> (u64, u64),
        out: &mut Gathered,
        rules: Rules,
    ) {
        let mut at = 0;
        while at < bytes.len() {
            let (rest, value) = (&bytes[at..], &mut out.open.value);
            let (taken, ended) = match self.within {
                Within::Nothing => {
                    out.place = place(at);
                    at += self.start(rest[0], out);
                    continue;
                }
                Within::String => read_string(&mut self.string, rest, value),
                Within::Scalar(form) => {
                    let end = rest
                        .iter()
                        .position(|&byte| byte <= b' ' || b",}".contains(&byte));
                    value.extend_from_slice(&rest[..end.unwrap_or(rest.len())]);
                    (end.unwrap_or(rest.len()), end.map(|_| form))
                }
                Within::Nested(form) => {
                    let end = self.end_of_nested(rest);
                    let taken = end.unwrap_or(rest.len());
                    if form.is_some() {
                        value.extend_from_slice(&rest[..taken]);
                    } else if end.is_some() {
                        self.within = Within::Nothing;
                        out.end_row();
                    }
                    (taken, end.and(form))
                }
            };
            at += taken;
            if ended.is_some() || at == bytes.len() {
                let is_name = self.ended.is_multiple_of(2);
                out.spill(self.ended / 2, if is_name { &mut [] } else { &mut *rules });
            }
            if let Some(form) = ended {
                out.end(form);
                (self.within, self.ended) = (Within::Nothing, self.ended + 1);
            }
        }
    }

    /// Looks at a byte between values, and tells how many it took.
    fn start(&mut self, byte: u8, out: &mut Gathered) -> usize {
        self.within = match (self.is_in_object, byte) {
            (false, b'{') | (true, b'}') => {
                if self.is_in_object {
                    out.end_row();
                }
                (self.is_in_object, self.ended) = (!self.is_in_object, 0);
                return 1;
            }
            (false, b'[' | b'"') => Within::Nested(None),
            (false, _) | (true, ..=b' ' | b',' | b':') => return 1,
            (true, b'"') => {
                (self.within, self.string) = (Within::String, StringReader::default());
                return 1;
            }
            (true, b'{' | b'[') => Within::Nested(Some(form_of(byte))),
            (true, _) => Within::Scalar(form_of(byte)),
        };
        0
    }

    fn end_of_nested(&mut self, bytes: &[u8]) -> Option<usize> {
        let last = bytes.iter().position(|&byte| {
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'\\' => self.is_escaped = self.is_in_string,
                b'"' => self.is_in_string ^= true,
                _ if self.is_in_string => {}
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            self.depth == 0 && !self.is_in_string
        });
        last.map(|last| last + 1)
    }
}

/// The form of the value that starts with this byte.
#[inline]
pub(super) fn form_of(first: u8) -> Form {
    match first {
        b'"' => Form::Quoted,
        b'{' => Form::Object,
        b'[' => Form::Array,
        b't' | b'f' => Form::Boolean,
        b'n' => Form::Null,
        _ => Form::Number,
    }
}

/// Decodes more of a string. Tells how many bytes it took, and gives a form if the string has ended.
pub(super) fn read_string(
    string: &mut StringReader,
    bytes: &[u8],
    value: &mut Vec<u8>,
) -> (usize, Option<Form>) {
    let mut at = 0;
    while at < bytes.len() {
        let (token, taken) = string.next(&bytes[at..]);
        at += taken;
        match token {
            Token::Text(text) => value.extend_from_slice(text),
            Token::Escaped(character) => {
                let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
                value.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            }
            Token::Pending => {}
            Token::End | Token::Invalid(_) => return (at, Some(Form::Quoted)),
        }
    }
    (at, None)
}
