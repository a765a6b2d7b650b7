//! In the text format of PostgreSQL's `COPY`, a backslash can end the data or spell a bad byte.

use std::ops::Range;

use super::{Chunk, Code, Context, Piece, Record, Rule, Rulebook, rule_if};
use crate::FindingKind::{EndMarker, NewlineInField};

#[derive(Default)]
struct Backslashes {
    /// The offset after the last escape.
    read_until: u64,
}

pub(super) fn rule(book: &Rulebook) -> Option<Box<dyn Rule>> {
    rule_if(
        book.backslash_escapes && book.reads_content(),
        Backslashes::default(),
    )
}

impl Rule for Backslashes {
    fn pass(&mut self, chunk: &Chunk, records: Range<usize>, _: &Context) -> usize {
        let span = chunk.span(&records);
        let is_harmless = |next: u8| next.is_ascii_alphabetic() && next != b'x';
        let mut backslashes =
            memchr::memchr_iter(b'\\', &chunk.bytes[span.clone()]).map(|at| span.start + at);
        let suspect =
            backslashes.find(|&at| !chunk.bytes.get(at + 1).copied().is_some_and(is_harmless));
        chunk.record_at(suspect, &records)
    }

    fn feed(&mut self, piece: &Piece, record: &mut Record, context: &Context) {
        if piece.is_first {
            self.read_until = 0;
        }
        for at in memchr::memchr_iter(b'\\', piece.bytes()).map(|at| piece.range.start + at) {
            if piece.chunk.offset(at) < self.read_until {
                continue;
            }
            let (width, fault) = escape(&piece.chunk.bytes[at..]);
            self.read_until = piece.chunk.offset(at + width);
            // The values in a header are never decoded.
            let matters = |kind| {
                context.book.looks_for(kind)
                    && (!record.is_header || kind == EndMarker || kind == NewlineInField)
            };
            if let Some(code) = fault.filter(|code| matters(code.kind())) {
                record.blame(code, piece.spot(at));
            }
        }
    }
}

/// The width of the escape that `bytes` starts with, and what is wrong with it.
fn escape(bytes: &[u8]) -> (usize, Option<Code>) {
    let Some((lead, mut width)) = spelled_byte(bytes) else {
        let fault = match bytes.get(1) {
            Some(b'.') => Some(Code::EndMarkerEscape),
            Some(b'\r' | b'\n') | None => Some(Code::EscapedLineEnd),
            _ => None,
        };
        return (2, fault);
    };
    let mut character = vec![lead];
    while character.len() < lead.leading_ones().min(4) as usize
        && let Some((byte, more)) =
            spelled_byte(&bytes[width..]).filter(|(byte, _)| byte & 0xC0 == 0x80)
    {
        character.push(byte);
        width += more;
    }
    let fault = match str::from_utf8(&character) {
        Ok("\0") => Some(Code::EscapeSpellsNul),
        Ok(_) => None,
        Err(_) => Some(Code::EscapeSpellsInvalidByte),
    };
    (width, fault)
}

/// The byte of an octal or hexadecimal escape, and the escape's width.
fn spelled_byte(bytes: &[u8]) -> Option<(u8, usize)> {
    let (skipped, radix, most) = match bytes {
        [b'\\', b'x', ..] => (2, 16, 2),
        [b'\\', ..] => (1, 8, 3),
        _ => return None,
    };
    let digits = bytes[skipped..].iter().take(most);
    let digits = digits.map_while(|&digit| char::from(digit).to_digit(radix));
    let (value, count) = digits.fold((0, 0), |(value, count), digit| {
        (value * radix + digit, count + 1)
    });
    (count > 0).then_some((value as u8, skipped + count))
}
