//! A file that has been listed, and not yet opened.

use recspan_codec::Codec;
use recspan_core::Framing;
use recspan_source::{Entry, Message};

use crate::error::{Error, Result};
use crate::{FilePath, Note, Row};

/// One listed file.
#[derive(Clone)]
pub(crate) struct Input {
    pub entry: Entry,
    pub path: FilePath,
    pub codec: Codec,
    /// Set if its content is turned into UTF-8 from this, and so has other offsets than the file.
    pub transcoding: Option<&'static encoding_rs::Encoding>,
}

impl Input {
    /// Without a `codec`, the extension decides.
    pub fn new(entry: Entry, codec: Option<Codec>) -> Self {
        let codec = codec.unwrap_or_else(|| Codec::from_path(entry.relative()));
        Self {
            path: entry.path().into(),
            codec,
            transcoding: None,
            entry: entry.compressed_with(codec.name()),
        }
    }

    /// A note if the store may have given something other than the file that was meant.
    pub fn store_warning(&self) -> Option<Row> {
        Some(Note::row(
            "redirected",
            &self.path,
            0,
            self.entry.warning()?,
        ))
    }

    /// Whether its content is the stored bytes.
    pub fn is_plain(&self) -> bool {
        self.codec == Codec::None && self.transcoding.is_none()
    }

    /// Whether Hadoop can start to read it in the middle.
    pub fn is_splittable(&self, framing: &Framing) -> bool {
        self.codec == Codec::None || self.codec == Codec::Bzip2 && framing.record_length().is_none()
    }

    /// Refuses a pipe. `purpose` is what needs more than one pass.
    pub fn require_size(&self, purpose: impl Into<Message>) -> Result<u64> {
        self.entry.size().ok_or_else(|| {
            let message = purpose.into().and(
                " needs more than the one pass that this input allows; save it to a file first",
            );
            Error::invalid(message).in_file(&self.path)
        })
    }
}
