//! Files that are not plain text: archives, binary formats, wide encodings and web pages.

use memchr::memmem;
use recspan_core::Framing;

use crate::sample::Text;
use crate::value::starts_with_word;
use crate::{Doubt, Foreign, Sample};

/// A signature or an encoding shows within this many bytes.
const OPENING_BYTES: usize = 4 << 10;

/// What the file is, if `framing` cannot cut it into records that mean something.
pub fn foreign(sample: &Sample, framing: &Framing) -> Option<Foreign> {
    let opening = &sample.start[..sample.start.len().min(OPENING_BYTES)];
    let ends_at_lines =
        framing.has_terminators() && framing.delimiter().is_none_or(|bytes| bytes == b"\n");
    let knows_wide =
        !framing.has_terminators() || framing.delimiter().is_some_and(|bytes| bytes.contains(&0));
    (by_signature(opening).or(sample.name.binary))
        .or_else(|| mainframe(opening).filter(|_| ends_at_lines))
        .or_else(|| utf16(opening).filter(|_| !knows_wide))
}

fn by_signature(opening: &[u8]) -> Option<Foreign> {
    let holds = |name: &[u8]| memmem::find(opening, name).is_some();
    Some(match opening {
        [b'P', b'K', 3, 4, ..]
            if holds(b"xl/")
                || holds(b"[Content_Types].xml")
                || holds(b"opendocument.spreadsheet") =>
        {
            Foreign::Workbook
        }
        [b'P', b'K', 3, 4, ..] => Foreign::Zip,
        [0xD0, 0xCF, 0x11, 0xE0, ..] => Foreign::Workbook,
        _ if opening.get(257..262) == Some(b"ustar") && opening[..257].contains(&0) => Foreign::Tar,
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => Foreign::Utf32,
        [b'P', b'A', b'R', b'1', 0..=31, ..] => Foreign::Parquet,
        [b'O', b'R', b'C', rest @ ..] if rest.iter().take(16).any(|&byte| byte < b'\t') => {
            Foreign::Orc
        }
        [b'O', b'b', b'j', 1, ..] => Foreign::Avro,
        [b'S', b'E', b'Q', 1..=6, ..] => Foreign::SequenceFile,
        [0x89, b'L', b'Z', b'O', ..] => Foreign::Lzo,
        [b'%', b'P', b'D', b'F', b'-', b'1' | b'2', ..] => Foreign::Pdf,
        [0x89, b'P', b'N', b'G', ..]
        | [0xFF, 0xD8, 0xFF, ..]
        | [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Foreign::Image,
        _ if opening.starts_with(b"SQLite format 3\0") => Foreign::Sqlite,
        _ => return None,
    })
}

/// Bytes that have no signature and are no text either. A run of NULs among text is only damage.
pub(crate) fn unnamed_binary(sample: &Sample) -> Option<Foreign> {
    let is_nuls = |bytes: &[u8]| {
        !bytes.is_empty() && bytes.trim_ascii().iter().all(|&byte| byte == 0) && bytes[0] == 0
    };
    if is_nuls(sample.start) && sample.end.is_none_or(is_nuls) {
        return Some(Foreign::Nuls);
    }
    let opening = &sample.start[..sample.start.len().min(OPENING_BYTES)];
    // Hive separates with the first three, and terminals are sent the bell, backspace and escape.
    let odd = opening
        .iter()
        .filter(|byte| matches!(byte, 4..=6 | 0x0E..=0x19))
        .count();
    (odd >= 8 && odd * 50 > opening.len() && str::from_utf8(opening).is_err())
        .then_some(Foreign::Binary)
}

/// What a download leaves in place of the file, when it fails.
pub(crate) fn web_reply(text: Text) -> Option<Doubt> {
    const REFUSALS: [&str; 8] = [
        "access denied",
        "accessdenied",
        "permission denied",
        "forbidden",
        "unauthorized",
        "not found",
        "server error",
        "bad gateway",
    ];
    let start = text.bytes.trim_ascii();
    if ["<!doctype html", "<html", "<?xml"]
        .into_iter()
        .any(|opening| starts_with_word(start, opening))
    {
        return Some(Doubt::Markup);
    }
    let is_phrase = text.is_whole
        && start.len() <= 80
        && !start.iter().any(|byte| b"\n\r\t,;|{".contains(byte));
    let holds = |words| (0..start.len()).any(|at| starts_with_word(&start[at..], words));
    (is_phrase && REFUSALS.into_iter().any(holds)).then_some(Doubt::Refusal)
}

fn mainframe(opening: &[u8]) -> Option<Foreign> {
    // IBM's descriptor word counts itself. Other writers give the length of the value alone.
    let descriptor = |word: [u8; 4]| {
        (word[2..] == [0, 0]).then(|| usize::from(u16::from_be_bytes([word[0], word[1]])))
    };
    let prefix =
        |word: [u8; 4]| (word[..2] == [0, 0]).then(|| 4 + u32::from_be_bytes(word) as usize);
    if is_chained(opening, descriptor) || is_chained(opening, prefix) {
        return Some(Foreign::LengthPrefixed);
    }
    if !str::from_utf8(opening).is_err_and(|error| error.error_len().is_some()) {
        return None;
    }
    // Letters, digits, the space, line ends and common punctuation.
    let is_ebcdic = |byte: &&u8| {
        matches!(byte, 0x15 | 0x25 | 0x40 | 0x4B..=0x4E | 0x5C..=0x5E | 0x60 | 0x61 | 0x6B | 0x6D | 0x7A..=0x7F | 0xF0..=0xF9)
            || matches!(*byte & 0xBF, 0x81..=0x89 | 0x91..=0x99 | 0xA2..=0xA9)
    };
    let mut letters: Vec<_> = opening.iter().filter(|byte| !byte.is_ascii()).collect();
    letters.sort_unstable();
    letters.dedup();
    (letters.len() >= 5 && opening.iter().filter(is_ebcdic).count() * 20 >= opening.len() * 19)
        .then_some(Foreign::Ebcdic)
}

/// Whether the bytes are two records or more, each of the size that its first four bytes give.
fn is_chained(mut bytes: &[u8], size_of: impl Fn([u8; 4]) -> Option<usize>) -> bool {
    let mut records = 0;
    while let Some(&word) = bytes.first_chunk() {
        let Some(size) = size_of(word).filter(|&size| size > 4) else {
            return false;
        };
        records += 1;
        bytes = bytes.get(size..).unwrap_or_default();
    }
    records > 1
}

fn utf16(opening: &[u8]) -> Option<Foreign> {
    let (units, _) = opening[..opening.len().min(64)].as_chunks::<2>();
    let is_ascii = |low: usize| {
        units.len() >= 4
            && units
                .iter()
                .all(|unit| unit[1 - low] == 0 && (b'\t'..=b'~').contains(&unit[low]))
    };
    let (is_big_endian, crlf): (_, &[u8]) = match () {
        _ if opening.starts_with(b"\xFF\xFE") || is_ascii(0) => (false, b"\r\0\n\0"),
        _ if opening.starts_with(b"\xFE\xFF") || is_ascii(1) => (true, b"\0\r\0\n"),
        _ => return None,
    };
    Some(Foreign::Utf16 {
        is_big_endian,
        has_crlf: memmem::find(opening, crlf).is_some(),
    })
}
