//! `char(n)`, `varchar(n)` and text.

use crate::{Cause, Length, Loss, Reading, Repertoire, Texts, Value};

/// The characters of its bytes 0x80 to 0x9F. In the rest it is Latin-1.
const WINDOWS_1252: [char; 32] = [
    '€', '\u{81}', '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', '\u{8d}', 'Ž', '\u{8f}',
    '\u{90}', '‘', '’', '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', '\u{9d}', 'ž', 'Ÿ',
];

pub(crate) fn read<'a>(
    text: &'a [u8],
    limit: Length,
    repertoire: Repertoire,
    rules: &Texts,
) -> Reading<'a> {
    let is_known = |letter: char| match repertoire {
        Repertoire::Any => true,
        Repertoire::BasicPlane => letter.len_utf8() < 4,
        Repertoire::Windows1252 => {
            letter.is_ascii()
                || ('\u{a0}'..='ÿ').contains(&letter)
                || WINDOWS_1252.contains(&letter)
        }
        Repertoire::Ascii => letter.is_ascii(),
    };
    if repertoire != Repertoire::Any && !String::from_utf8_lossy(text).chars().all(is_known) {
        return Cause::Character.refused();
    }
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

/// The character that a byte is in Windows-1252.
pub fn windows_1252(byte: u8) -> char {
    WINDOWS_1252
        .get(usize::from(byte.wrapping_sub(0x80)))
        .copied()
        .unwrap_or(byte.into())
}
