//! One file for each type: a pure function from bytes to a value or a refusal.

pub(crate) mod boolean;
pub(crate) mod date;
pub(crate) mod decimal;
pub(crate) mod enumeration;
pub(crate) mod float;
pub(crate) mod integer;
pub(crate) mod json;
pub(crate) mod moment;
pub(crate) mod text;
pub(crate) mod time;
pub(crate) mod timestamp;
pub(crate) mod uuid;

/// Without the spaces and tabs around it, if the engine `trims`.
#[inline]
pub(crate) fn trimmed(mut text: &[u8], trims: bool) -> &[u8] {
    while trims && let [b' ' | b'\t', rest @ ..] | [rest @ .., b' ' | b'\t'] = text {
        text = rest;
    }
    text
}

fn is_among(text: &[u8], words: &[&str]) -> bool {
    words
        .iter()
        .any(|word| text.eq_ignore_ascii_case(word.as_bytes()))
}
