//! Turns text in another encoding into UTF-8.
//!
//! What is no character becomes the byte 0xFF, which is none in UTF-8 either. So the judge finds it,
//! and no value is changed in silence.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use recspan_codec::Codec;

use super::{Input, READ_BYTES};

const INVALID: u8 = 0xFF;

/// For showing some bytes of a file. In UTF-8, what is no character stays invalid.
pub(crate) fn to_utf8(bytes: &[u8], encoding: recspan_core::Encoding) -> Cow<'_, [u8]> {
    match encoding {
        recspan_core::Encoding::Utf8 => bytes.into(),
        _ => crate::text::decoded(bytes, encoding).into_bytes().into(),
    }
}

/// The encoding with this label in the WHATWG's standard, or a near spelling of one.
pub(crate) fn encoding_named(label: &str) -> Result<&'static Encoding, String> {
    let spellings = [
        label.to_owned(),
        label.replace('_', "-"),
        label
            .to_lowercase()
            .replace("utf16", "utf-16")
            .replace("win1", "windows-1"),
    ];
    let found = spellings
        .iter()
        .find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    found.ok_or_else(|| format!("unknown encoding {label:?}; give a name such as utf-8, windows-1252, iso-8859-2, utf-16le or shift_jis"))
}

impl Input {
    /// Has its content read as UTF-8, from `named` or the encoding of its BOM. A plain file that is
    /// UTF-8 already is left as it is, so that it can still be read in any place.
    pub fn transcode(mut self, named: &'static Encoding) -> crate::error::Result<Self> {
        self.transcoding = Some(named);
        if let Some(size) = self.entry.size().filter(|_| self.codec == Codec::None)
            && let source = self.entry.open()?
            && source.size().is_some()
        {
            let mut start = Vec::new();
            source.range(0..size.min(3))?.read_to_end(&mut start)?;
            let found = Encoding::for_bom(&start).map_or(named, |found| found.0);
            self.transcoding = Some(found).filter(|&found| found != UTF_8);
        }
        Ok(self)
    }
}

/// Reads text in some encoding, or in that of its BOM, and gives UTF-8.
pub(super) struct Transcoder<R> {
    input: BufReader<io::Chain<Cursor<Vec<u8>>, R>>,
    /// There is none for UTF-8, which passes as it is.
    decoder: Option<Decoder>,
    output: Cursor<Vec<u8>>,
    has_ended: bool,
}

impl<R: Read> Transcoder<R> {
    pub fn new(mut input: R, named: &'static Encoding) -> io::Result<Self> {
        let mut start = Vec::new();
        input.by_ref().take(3).read_to_end(&mut start)?;
        let encoding = Encoding::for_bom(&start).map_or(named, |found| found.0);
        let decoder = (encoding != UTF_8).then(|| encoding.new_decoder_with_bom_removal());
        // The BOM goes on to the rejected rows, and says that they are no longer as the file was.
        let opening = decoder.as_ref().map_or(&[][..], |_| recspan_core::BOM);
        Ok(Self {
            input: BufReader::with_capacity(READ_BYTES / 4, Cursor::new(start).chain(input)),
            decoder,
            output: Cursor::new(opening.to_vec()),
            has_ended: false,
        })
    }

    /// Whether its offsets are those of its input.
    pub fn is_idle(&self) -> bool {
        self.decoder.is_none()
    }

    pub fn get_ref(&self) -> &R {
        self.input.get_ref().get_ref().1
    }
}

impl<R: Read> Read for Transcoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(decoder) = &mut self.decoder else {
            return self.input.read(buffer);
        };
        while self.output.fill_buf()?.is_empty() && !self.has_ended {
            let (stored, text) = (self.input.fill_buf()?, self.output.get_mut());
            self.has_ended = stored.is_empty();
            let used = stored.len();
            decode(decoder, stored, text);
            self.input.consume(used);
            self.output.set_position(0);
        }
        self.output.read(buffer)
    }
}

/// Puts all of `stored`, which is empty at the end, into `text`.
fn decode(decoder: &mut Decoder, mut stored: &[u8], text: &mut Vec<u8>) {
    let (is_last, mut length) = (stored.is_empty(), 0);
    // No byte gives more than four, and the decoder may hold a few.
    text.resize(4 * stored.len() + 32, 0);
    loop {
        let (result, read, written) =
            decoder.decode_to_utf8_without_replacement(stored, &mut text[length..], is_last);
        (stored, length) = (&stored[read..], length + written);
        match result {
            DecoderResult::InputEmpty => break,
            DecoderResult::Malformed(..) => {
                text.push(0);
                text[length] = INVALID;
                length += 1;
            }
            DecoderResult::OutputFull => text.resize(2 * text.len(), 0),
        }
    }
    text.truncate(length);
    // The library takes a code page's unused bytes for the control characters U+0080 to U+009F.
    if decoder.encoding().is_single_byte() {
        let mut from = 0;
        while let Some(found) = memchr::memchr(0xC2, &text[from..]) {
            from += found + 1;
            if text[from] < 0xA0 {
                text[from - 1] = INVALID;
            }
        }
    }
}
