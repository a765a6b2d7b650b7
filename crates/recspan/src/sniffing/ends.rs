//! Reads the sample that the sniffer takes.

use std::borrow::Cow;
use std::path::Path;

use recspan_codec::Codec;
use recspan_sniff::Sample;

use crate::FilePath;
use crate::content::{Backlog, Content, Input};
use crate::error::Result;
use crate::progress::{Meter, Progress};

/// The first and the last bytes of a file's content.
pub(crate) struct Ends<'a> {
    name: Cow<'a, str>,
    start: &'a [u8],
    end: Option<Vec<u8>>,
}

impl<'a> Ends<'a> {
    /// `backlog` is at the start of `input`. The end is read only where that takes no more than a seek.
    pub fn read(input: &'a Input, backlog: &'a mut Backlog, wants_end: bool) -> Result<Self> {
        let held = backlog.at(0, Sample::START_BYTES + 1)?;
        let mut ends = Self {
            name: file_name(&input.path),
            start: &held[..held.len().min(Sample::START_BYTES + 1)],
            end: None,
        };
        let size = input.entry.size().filter(|_| input.codec == Codec::None);
        if let Some(size) = size.filter(|_| wants_end && !ends.is_whole()) {
            let last = size.saturating_sub(Sample::END_BYTES as u64)..size;
            ends.end = match held
                .get(last.start as usize..size as usize)
                .filter(|_| input.is_plain())
            {
                Some(bytes) => Some(bytes.to_vec()),
                None => {
                    let source = input.entry.open()?;
                    last_bytes(input, Content::range(input, &*source, last, &uncounted()))
                }
            };
        }
        Ok(ends)
    }

    /// Decompresses the whole of a file once more, for its end.
    pub fn read_to_end(&mut self, input: &Input) {
        if input.entry.size().is_some() && self.lacks_end() {
            self.end = last_bytes(input, Content::whole(input, 1, &uncounted()));
        }
    }

    pub fn lacks_end(&self) -> bool {
        !self.is_whole() && self.end.is_none()
    }

    fn is_whole(&self) -> bool {
        self.start.len() <= Sample::START_BYTES
    }

    pub fn sample(&self) -> Sample<'_> {
        match &self.end {
            _ if self.is_whole() => Sample::whole(&self.name, self.start),
            Some(end) => Sample::start(&self.name, self.start).with_end(end),
            None => Sample::start(&self.name, self.start),
        }
    }
}

fn uncounted() -> Meter {
    Meter::new(&Progress::default())
}

/// The job's own reading will meet any error again, and report it.
fn last_bytes(input: &Input, content: Result<Content>) -> Option<Vec<u8>> {
    let mut backlog = Backlog::new(content.ok()?, input);
    backlog.keep_last(Sample::END_BYTES);
    backlog.drain(backlog.end()..u64::MAX, |_| Ok(())).ok()?;
    Some(backlog.last_bytes().to_vec())
}

pub(crate) fn file_name(path: &FilePath) -> Cow<'_, str> {
    let name = Path::new(path.as_os_str()).file_name();
    name.unwrap_or_default().to_string_lossy()
}
