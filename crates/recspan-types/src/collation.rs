//! Which texts are equal.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Collation {
    pub ignores_case: bool,
    pub ignores_accents: bool,
    pub ignores_trailing_spaces: bool,
}

/// Letters that Unicode does not take apart, but that its collation counts as these.
const LIGATURES: [(char, &str); 7] = [
    ('ß', "ss"),
    ('æ', "ae"),
    ('œ', "oe"),
    ('ø', "o"),
    ('đ', "d"),
    ('ð', "d"),
    ('ł', "l"),
];

impl Collation {
    pub const EXACT: Self = Self {
        ignores_case: false,
        ignores_accents: false,
        ignores_trailing_spaces: false,
    };

    /// The form that equal texts share.
    pub fn fold(self, mut text: &[u8]) -> Cow<'_, [u8]> {
        while self.ignores_trailing_spaces
            && let [rest @ .., b' '] = text
        {
            text = rest;
        }
        if !self.ignores_case && !self.ignores_accents {
            return text.into();
        } else if text.is_ascii() {
            let is_changed = self.ignores_case && text.iter().any(u8::is_ascii_uppercase);
            return if is_changed {
                text.to_ascii_lowercase().into()
            } else {
                text.into()
            };
        }
        let mut folded = String::with_capacity(text.len());
        for letter in String::from_utf8_lossy(text).nfkc() {
            match self.ignores_case {
                true => letter
                    .to_lowercase()
                    .for_each(|letter| self.push(letter, &mut folded)),
                false => self.push(letter, &mut folded),
            }
        }
        folded.into_bytes().into()
    }

    fn push(self, letter: char, folded: &mut String) {
        match (
            letter,
            LIGATURES.iter().find(|(ligature, _)| *ligature == letter),
        ) {
            ('ς', _) => folded.push('σ'),
            // The breve makes a letter of its own here, and is no accent.
            _ if !self.ignores_accents || letter == 'й' => folded.push(letter),
            (_, Some((_, letters))) => folded.push_str(letters),
            _ => folded.extend(
                letter
                    .nfd()
                    .filter(|part| !('\u{300}'..='\u{36f}').contains(part)),
            ),
        }
    }
}
