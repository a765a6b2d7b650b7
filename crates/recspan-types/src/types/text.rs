//! `char(n)`, `varchar(n)` and text.

use crate::{Cause, Length, Loss, Reading, Texts, Value};

pub(crate) fn read<'a>(text: &'a [u8], limit: Length, rules: &Texts) -> Reading<'a> {
    let end = match limit {
        Length::Chars(most) | Length::Bytes(most) if text.len() as u64 <= most => None,
        Length::Any => None,
        Length::Bytes(most) => Some(most as usize),
        Length::Chars(most) => (0..text.len())
            .filter(|&at| starts_char(text[at]))
            .nth(most as usize),
    };
    match end.map(|end| text.split_at(end)) {
        None => Value::Text(text.into()).whole(),
        Some((kept, excess)) if rules.cuts_spaces && excess.iter().all(|&byte| byte == b' ') => {
            Value::Text(kept.into()).losing(Some(Loss::Spaces))
        }
        Some(_) => Cause::TooLong.refused(),
    }
}

pub(crate) fn starts_char(byte: u8) -> bool {
    byte as i8 >= -0x40
}
