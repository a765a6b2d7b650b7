//! Each byte must be part of a character in the file's encoding.

use std::ops::Range;

use super::{Chunk, Code, Context, Piece, Record, Rule, Rulebook, rule_if};
use crate::FindingKind::InvalidEncoding;
use crate::judge::Fault;
use crate::kernel::Class;
use crate::{Encoding, Kernel};

#[derive(Default)]
struct Characters {
    /// The offsets of a character that reaches past the last piece, and the byte that starts it.
    unfinished: Option<(Range<u64>, u8)>,
    /// Buffers for [`Self::is_sparse_utf8`].
    bitmap: Vec<u64>,
    positions: Vec<u16>,
    gathered: Vec<u8>,
}

impl Characters {
    /// Whether few of `bytes` are not ASCII, and they are UTF-8. On such text a validator mispredicts
    /// a branch at each accent, so it is given only those bytes, with a 0 for each stretch of ASCII.
    fn is_sparse_utf8(&mut self, bytes: &[u8], kernel: Kernel) -> bool {
        if !kernel.mark(bytes, Class::NonAscii, &mut self.bitmap) {
            return true;
        }
        if kernel.count(&self.bitmap) > 2 * self.bitmap.len() {
            return false;
        }
        self.positions.clear();
        kernel.list(&self.bitmap, 0, &mut self.positions);
        self.gathered.clear();
        self.gathered.resize(2 * self.positions.len(), 0);
        let (mut length, mut adjacent) = (0, 0);
        for &position in &self.positions {
            length += usize::from(position != adjacent);
            self.gathered[length] = bytes[usize::from(position)];
            (length, adjacent) = (length + 1, position + 1);
        }
        simdutf8::basic::from_utf8(&self.gathered[..length]).is_ok()
    }
}

pub(super) fn rule(book: &Rulebook) -> Option<Box<dyn Rule>> {
    let can_fail = book.encoding != Encoding::Latin1 || book.refuses_c1_controls;
    rule_if(
        book.looks_for(InvalidEncoding) && can_fail,
        Characters::default(),
    )
}

impl Rule for Characters {
    fn pass(&mut self, chunk: &Chunk, records: Range<usize>, context: &Context) -> usize {
        let framing = &context.book.framing;
        if !(framing.has_terminators() && framing.delimiter().is_none_or(<[u8]>::is_ascii)) {
            // A record can end inside a character, so each has to be valid by itself.
            return chunk.first_record(records, |value| {
                first_invalid(&chunk.bytes[value], context.book).is_some()
            });
        }
        let span = chunk.span(&records);
        let bytes = &chunk.bytes[span.clone()];
        // After one fault more are likely, and each would cost another look at the whole chunk.
        let is_first_look = records.start == 1 && context.book.encoding == Encoding::Utf8;
        if is_first_look && self.is_sparse_utf8(bytes, chunk.kernel) {
            return records.end;
        }
        let invalid = first_invalid(bytes, context.book);
        chunk.record_at(invalid.map(|at| span.start + at), &records)
    }

    fn feed(&mut self, piece: &Piece, record: &mut Record, context: &Context) {
        let (chunk, book) = (piece.chunk, context.book);
        if record.is_header && book.skips_header_undecoded {
            return;
        }
        let mut unfinished = self.unfinished.take().filter(|_| !piece.is_first);
        let mut from = piece.range.start;
        if let Some((character, _)) =
            unfinished.take_if(|(character, _)| character.end <= record.value.end)
        {
            from = (character.end - chunk.start) as usize;
        }
        while unfinished.is_none()
            && !record.has(InvalidEncoding)
            && let Some(at) = first_invalid(&chunk.bytes[from..piece.range.end], book)
        {
            let (at, byte) = (from + at, chunk.bytes[from + at]);
            from = at + 1;
            let whole = chunk.bytes[at..].get(..byte.leading_ones() as usize);
            match whole
                .filter(|whole| book.encoding == Encoding::Utf8 && str::from_utf8(whole).is_ok())
            {
                Some(whole) => {
                    unfinished = Some((chunk.offset(at)..chunk.offset(at + whole.len()), byte))
                }
                None if is_in_separator(&chunk.bytes, at, book) => {}
                None => record.blame_byte(invalid(byte, book), piece, at),
            }
        }
        match unfinished {
            Some((character, byte)) if piece.terminator.is_some() => {
                let fault = Fault::new(invalid(byte, book), chunk.spot_at(character.start));
                record.add(fault.in_column(piece.column(piece.range.end, record)));
            }
            unfinished => self.unfinished = unfinished,
        }
    }
}

#[inline]
fn first_invalid(bytes: &[u8], book: &Rulebook) -> Option<usize> {
    match book.encoding {
        Encoding::Utf8 => Some(simdutf8::compat::from_utf8(bytes).err()?.valid_up_to()),
        _ if bytes.is_ascii() => None,
        Encoding::Latin1 => bytes.iter().position(|byte| (0x80..0xA0).contains(byte)),
        Encoding::Windows1252 => {
            (bytes.iter()).position(|byte| matches!(byte, 0x81 | 0x8D | 0x8F | 0x90 | 0x9D))
        }
    }
}

/// Whether the byte at `at` is part of a separator, which need not be text.
fn is_in_separator(bytes: &[u8], at: usize, book: &Rulebook) -> bool {
    let separator = book.dialect().separator();
    let mut starts = at.saturating_sub(separator.len() - 1)..=at;
    starts.any(|start| bytes[start..].starts_with(&separator))
}

fn invalid(byte: u8, book: &Rulebook) -> Code {
    let encoding = book.encoding;
    Code::InvalidByte { byte, encoding }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gathering_the_accents_keeps_text_valid_or_invalid() {
        let pieces: [&[u8]; 8] = [
            b"a",
            b"\xC3",
            b"\xA9",
            b"\xE2\x82",
            b"\xAC",
            "é".as_bytes(),
            "🙂".as_bytes(),
            &[b'x'; 63],
        ];
        let (mut random, mut rule) = (fastrand::Rng::with_seed(1), Characters::default());
        for _ in 0..5000 {
            let mut bytes: Vec<u8> = (0..4)
                .flat_map(|_| random.choice(pieces).unwrap())
                .copied()
                .collect();
            bytes.splice(0..0, [b' '; 600]);
            bytes.rotate_left(random.choice([0, 600]).unwrap());
            for kernel in Kernel::available() {
                assert_eq!(
                    rule.is_sparse_utf8(&bytes, kernel),
                    str::from_utf8(&bytes).is_ok()
                );
            }
        }
    }
}
