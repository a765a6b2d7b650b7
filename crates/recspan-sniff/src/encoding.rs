//! Counts the signs of an 8-bit encoding. Which one it is, is never guessed.

use recspan_core::FileDialect;
use serde::{Deserialize, Serialize};

use crate::Sample;

/// What the bytes beyond ASCII in a sample are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct EightBit {
    /// The lines that are not blank.
    pub lines: u64,
    /// Those that are not UTF-8.
    pub other_lines: u64,
    /// Those that are UTF-8 beyond ASCII, which any 8-bit encoding would garble.
    pub utf8_lines: u64,
    /// Those with a byte from 0x80 to 0x9F: punctuation in Windows-1252, and a control in Latin-1.
    pub c1_lines: u64,
    /// Whether one of the five bytes occurs that Windows-1252 lacks.
    pub has_undefined: bool,
}

impl EightBit {
    /// Whether `count` lines are too many to be damage.
    pub fn is_many(&self, count: u64) -> bool {
        let mut thresholds = [(3, 2), (5, 5), (20, 50)].into_iter();
        thresholds.any(|(least, one_in)| count >= least && count * one_in > self.lines)
    }
}

/// Returns nothing for a sample that is all UTF-8.
pub fn eight_bit(sample: &Sample, dialect: &FileDialect) -> Option<EightBit> {
    let text = sample.text();
    if text.bytes.is_ascii()
        || !str::from_utf8(text.bytes).is_err_and(|error| error.error_len().is_some())
    {
        return None;
    }
    let separator = dialect.framing.dialect().map(|dialect| dialect.separator());
    let is_data = |byte: &u8| !separator.is_some_and(|separator| separator.contains(byte));
    let mut counts = EightBit::default();
    for line in text.after_lines(dialect.skip_lines).filled_lines() {
        counts.lines += 1;
        if line
            .utf8_chunks()
            .flat_map(|chunk| chunk.invalid())
            .any(is_data)
        {
            counts.other_lines += 1;
            counts.c1_lines += u64::from(line.iter().any(|byte| (0x80..0xA0).contains(byte)));
            counts.has_undefined |= line
                .iter()
                .any(|byte| matches!(byte, 0x81 | 0x8D | 0x8F | 0x90 | 0x9D));
        } else if line.iter().any(|byte| !byte.is_ascii() && is_data(byte)) {
            counts.utf8_lines += 1;
        }
    }
    (counts.other_lines > 0).then_some(counts)
}
