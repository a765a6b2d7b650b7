//! The compressed files that a loader can read.

use recspan_codec::Codec;

use crate::{Call, Obstacle};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Codecs {
    pub chosen: Chosen,
    /// Sound streams that its decoders fail on.
    pub refuses: &'static [Stream],
}

/// How a loader learns a file's codec.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Chosen {
    /// From the statement, where these words stand for them.
    Told(&'static [(Codec, &'static str)]),
    /// From the end of its name, in exactly this spelling.
    ByExtension(&'static [(Codec, &'static str)]),
    /// As Hadoop does, which `verify` knows.
    By(Opener),
}

/// Code that opens a file by way of Hadoop's codecs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opener {
    /// Hadoop's input formats, and so `sc.textFile`.
    Hadoop,
    /// Spark SQL's file sources.
    SparkSql,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// The frames of Snappy's and LZ4's own tools, as opposed to Hadoop's blocks.
    StandardFrames,
    /// zstd with a window of over 8 MiB, as `--long` and `--ultra` write it.
    LongWindow,
    /// Several bzip2 streams in a row, as `pbzip2` and `cat` write them.
    JoinedBzip2,
}

impl Codecs {
    pub const NONE: Self = Self::told(&[]);

    pub const fn told(words: &'static [(Codec, &'static str)]) -> Self {
        Self {
            chosen: Chosen::Told(words),
            refuses: &[],
        }
    }

    pub fn opener(&self) -> Option<Opener> {
        match self.chosen {
            Chosen::By(opener) => Some(opener),
            _ => None,
        }
    }

    /// What the statement calls `codec`.
    pub fn word(&self, codec: Codec) -> Option<&'static str> {
        match self.chosen {
            Chosen::Told(words) => find(words, codec),
            _ => None,
        }
    }

    pub fn obstacle(&self, call: &Call) -> Option<Obstacle> {
        // The loader of a pipe reads what is written to it, and that has no name.
        let (name, codec) = (call.path?.as_encoded_bytes(), call.codec);
        let known = match self.chosen {
            Chosen::Told(known) | Chosen::ByExtension(known) => Some(known),
            Chosen::By(_) => None,
        };
        if let Some(known) = known.filter(|_| codec != Codec::None)
            && find(known, codec).is_none()
        {
            let takes_gzip = find(known, Codec::Gzip).is_some();
            return Some(Obstacle::Codec { codec, takes_gzip });
        }
        if let Chosen::ByExtension(extensions) = self.chosen {
            let named = (extensions.iter()).find(|(_, end)| name.ends_with(end.as_bytes()));
            if named.map_or(Codec::None, |&(codec, _)| codec) != codec {
                return Some(Obstacle::Extension(find(extensions, codec)));
            }
        }
        let found = |stream: &&Stream| stream.is_in(codec, call.stored);
        self.refuses
            .iter()
            .find(found)
            .copied()
            .map(Obstacle::Stream)
    }
}

fn find(words: &[(Codec, &'static str)], codec: Codec) -> Option<&'static str> {
    let known = words.iter().find(|(known, _)| *known == codec);
    known.map(|&(_, word)| word)
}

impl Stream {
    /// How many of a file's stored bytes show it. A stream of `pbzip2` holds at most 900 kB.
    pub(crate) fn shows_within(self, codec: Codec) -> usize {
        match (self, codec) {
            (Self::StandardFrames, Codec::Snappy | Codec::Lz4) => 32,
            (Self::LongWindow, Codec::Zstd) => 32,
            (Self::JoinedBzip2, Codec::Bzip2) => 1 << 20,
            _ => 0,
        }
    }

    fn is_in(self, codec: Codec, stored: &[u8]) -> bool {
        match self {
            _ if self.shows_within(codec) == 0 => false,
            Self::StandardFrames => Codec::sniff(stored) == Some(codec),
            Self::LongWindow => zstd_window(stored).is_some_and(|window| window > 8 << 20),
            Self::JoinedBzip2 => (stored.windows(10).skip(1))
                .any(|bytes| bytes.starts_with(b"BZh") && bytes.ends_with(b"1AY&SY")),
        }
    }
}

/// The window that a frame asks for, by RFC 8878, unless the frame is one segment.
fn zstd_window(frame: &[u8]) -> Option<u64> {
    let &[0x28, 0xB5, 0x2F, 0xFD, flags, window, ..] = frame else {
        return None;
    };
    let base = 1 << (10 + (window >> 3));
    (flags & 0x20 == 0).then(|| base + base / 8 * u64::from(window & 7))
}
