//! Why no statement can load a file.

use std::fmt;

use recspan_codec::Codec;
use recspan_core::{Encoding, FindingKind, Format};

use crate::codecs::Stream;

/// Something in a load that the engine cannot be told. It displays as words that follow the
/// engine's name, such as "cannot skip a title".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Format(Format),
    Separator,
    Escape,
    Delimiter,
    Encoding(Encoding),
    Title,
    Footer,
    Codec {
        codec: Codec,
        takes_gzip: bool,
    },
    /// The one that the name should end in.
    Extension(Option<&'static str>),
    Stream(Stream),
    /// The table has several columns, and each JSON line is loaded into one.
    Members,
    Null,
    Nulls,
    DateFormat,
    TimestampFormat,
    /// The file would load, but no statement can be written for it.
    Name,
}

impl Obstacle {
    /// Whether `convert` writes a file that does not meet it.
    pub fn yields_to_convert(self) -> bool {
        match self {
            Self::Format(format) => matches!(format, Format::Csv | Format::Text),
            Self::Members | Self::Name => false,
            _ => self.kind() != FindingKind::UnsafeCodec,
        }
    }

    pub fn kind(self) -> FindingKind {
        match self {
            Self::Codec { .. } | Self::Extension(_) | Self::Stream(_) => FindingKind::UnsafeCodec,
            _ => FindingKind::UnsupportedDialect,
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match *self {
            Self::Format(Format::Jsonl) => "cannot load JSON lines",
            Self::Format(Format::Fixed) => "cannot load records of a fixed length",
            Self::Format(Format::Lines) => "cannot load plain lines",
            Self::Format(_) => "cannot load a table",
            Self::Separator => "cannot be told this file's separator",
            Self::Escape => "cannot be told this file's escape",
            Self::Delimiter => "cannot be told to end records at this delimiter",
            Self::Encoding(encoding) => return write!(formatter, "cannot read {encoding}"),
            Self::Title => "cannot skip the lines before this file's rows",
            Self::Footer => "cannot skip the lines after this file's rows",
            Self::Codec { codec, takes_gzip } => {
                let or_gzip = if takes_gzip { ", or compress it with gzip" } else { "" };
                return write!(formatter, "cannot read {codec} data; decompress the file{or_gzip}");
            }
            Self::Extension(Some(extension)) => {
                return write!(
                    formatter,
                    "goes by a file's name, and would not decompress this one as it should; rename it to end in {extension}"
                );
            }
            Self::Extension(None) => {
                "goes by a file's name, and would take this one for compressed; take the extension off"
            }
            Self::Stream(Stream::StandardFrames) => {
                "reads this codec only in Hadoop's blocks, and the file has the codec's own frames; compress it with gzip"
            }
            Self::Stream(Stream::LongWindow) => {
                "fails on zstd with a window of over 8 MiB; compress the file without --long and --ultra"
            }
            Self::Stream(Stream::JoinedBzip2) => {
                "fails on several bzip2 streams in one file; compress it with bzip2 itself, or with gzip"
            }
            Self::Members => "loads each JSON line whole, into a table of one column",
            Self::Null => "cannot be told what is NULL in such a file",
            Self::Nulls => "takes only one NULL marker",
            Self::DateFormat => "cannot be told this format of dates",
            Self::TimestampFormat => "cannot be told this format of timestamps",
            Self::Name => "cannot be told this file's name",
        })
    }
}
