//! A JSON value in a field.

use serde::de::IgnoredAny;

use crate::numeral::Numeral;
use crate::{Cause, Json, Reading, Value};

pub(crate) fn read<'a>(text: &'a [u8], is_binary: bool, rules: &Json) -> Reading<'a> {
    if serde_json::from_slice::<IgnoredAny>(text).is_err() {
        return Cause::NotJson.refused();
    }
    let (mut rest, mut depth) = (text, 0);
    while let Some(&byte) = rest.first() {
        let mut length = 1;
        match byte {
            b'[' | b'{' if depth == rules.most_depth => return Cause::OutOfRange.refused(),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            b'"' => {
                length = string_length(rest);
                if is_binary && !has_sound_escapes(&rest[..length], rules) {
                    return Cause::NotJson.refused();
                }
            }
            b'-' | b'0'..=b'9' if is_binary => {
                length = rest
                    .iter()
                    .take_while(|byte| b"0123456789+-.eE".contains(byte))
                    .count();
                if !is_in_range(&rest[..length], rules.most_exponent) {
                    return Cause::OutOfRange.refused();
                }
            }
            _ => {}
        }
        rest = &rest[length..];
    }
    Value::Text(text.into()).whole()
}

/// Of the string that `text` starts with, and both its quotes.
pub(crate) fn string_length(text: &[u8]) -> usize {
    let mut at = 1;
    while at < text.len() && text[at] != b'"' {
        at += 1 + usize::from(text[at] == b'\\');
    }
    text.len().min(at + 1)
}

fn has_sound_escapes(string: &[u8], rules: &Json) -> bool {
    !string.windows(2).any(|pair| pair == b"\\u")
        || serde_json::from_slice::<String>(string)
            .is_ok_and(|text| rules.takes_nul || !text.contains('\0'))
}

fn is_in_range(number: &[u8], most: i32) -> bool {
    Numeral::parse(number).is_some_and(|numeral| {
        let decimals =
            numeral.fraction.map_or(0, <[u8]>::len) as i32 - numeral.exponent.unwrap_or(0);
        numeral.whole.len() as i32 + numeral.exponent.unwrap_or(0) <= most
            && decimals <= most.max(400)
    })
}
