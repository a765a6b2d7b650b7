//! Tells a local file that was rewritten from one that was only appended to.
//!
//! The size and the time of change cannot: both grow either way. So the readers of a file keep
//! samples of what they hand out, and once the file has been touched, these must still be there.
//! A longer rewrite goes unnoticed only if it leaves every sample in its place.

use std::cmp::Ordering;
use std::fs::{File, Metadata};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::sync::Mutex;
use std::time::Duration;
use std::{fmt, io, thread};

use crate::process::lock;

const SAMPLE_BYTES: usize = 512;
const MAX_SAMPLES: usize = 64;
/// An append sets the time before the size. This is how long the size gets to follow.
const APPEND_PATIENCE: Duration = Duration::from_millis(50);

/// What all readers of one listed file know of it.
pub(crate) struct Watch {
    size: u64,
    modified: i128,
    identity: (u64, u64),
    seen: Mutex<Seen>,
}

struct Seen {
    /// The state in which the samples were last known to hold.
    verified: Stamp,
    /// The start of every `stride`th read.
    spread: Vec<Sample>,
    /// The end of the latest read. Bytes put in or taken out anywhere before it move it.
    latest: Sample,
    reads: u64,
    stride: u64,
}

#[derive(Default)]
struct Sample {
    offset: u64,
    bytes: Vec<u8>,
}

/// Differs after any write. Unlike `mtime`, which `cp -p` sets back, `ctime` cannot be chosen.
#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    inode: u64,
    size: u64,
    ctime: (i64, i64),
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        Self {
            inode: metadata.ino(),
            size: metadata.len(),
            ctime: (metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}

impl Watch {
    pub fn new(listed: &Metadata) -> Self {
        let seen = Seen {
            verified: Stamp::of(listed),
            spread: Vec::new(),
            latest: Sample::default(),
            reads: 0,
            stride: 1,
        };
        Self {
            size: listed.len(),
            modified: modified(listed),
            identity: (listed.dev(), listed.ino()),
            seen: Mutex::new(seen),
        }
    }

    /// How the file has changed, if it has. Otherwise keeps samples of `bytes`, which were just
    /// read at `offset` and may be empty.
    pub fn check(&self, file: &File, offset: u64, bytes: &[u8]) -> io::Result<Option<String>> {
        let mut now = file.metadata()?;
        if now.len() == self.size && modified(&now) != self.modified {
            thread::sleep(APPEND_PATIENCE);
            now = file.metadata()?;
        }
        let is_same_file = self.identity == (now.dev(), now.ino());
        let how = match now.len().cmp(&self.size) {
            Ordering::Less => format!("it shrank from {} to {} bytes", self.size, now.len()),
            Ordering::Equal if modified(&now) != self.modified => "it was rewritten".into(),
            Ordering::Greater if !is_same_file => "it was replaced".into(),
            _ if lock(&self.seen).check(file, &now, offset, bytes)? => return Ok(None),
            _ => "it was rewritten".into(),
        };
        Ok(Some(how))
    }
}

impl Seen {
    /// Whether the earlier samples and the new ones are all in the file as it is now.
    fn check(
        &mut self,
        file: &File,
        now: &Metadata,
        offset: u64,
        bytes: &[u8],
    ) -> io::Result<bool> {
        let tail = bytes.len().saturating_sub(SAMPLE_BYTES);
        if Stamp::of(now) != self.verified {
            let kept = self.spread.iter().chain([&self.latest]);
            let kept = kept.map(|sample| (sample.offset, &sample.bytes[..]));
            for (offset, bytes) in kept.chain([(offset + tail as u64, &bytes[tail..])]) {
                if !holds(file, offset, bytes)? {
                    return Ok(false);
                }
            }
            self.verified = Stamp::of(now);
        }
        if !bytes.is_empty() {
            self.latest.offset = offset + tail as u64;
            bytes[tail..].clone_into(&mut self.latest.bytes);
            self.spread_out(offset, &bytes[..bytes.len().min(SAMPLE_BYTES)]);
        }
        Ok(true)
    }

    /// Keeps a bounded number of samples, evenly spaced among all reads so far.
    fn spread_out(&mut self, offset: u64, bytes: &[u8]) {
        if self.reads.is_multiple_of(self.stride) {
            if self.spread.len() == MAX_SAMPLES {
                self.spread = self.spread.drain(..).step_by(2).collect();
                self.stride *= 2;
            }
            let bytes = bytes.to_vec();
            self.spread.push(Sample { offset, bytes });
        }
        self.reads += 1;
    }
}

/// In nanoseconds since 1970.
pub(crate) fn modified(metadata: &Metadata) -> i128 {
    i128::from(metadata.mtime()) * 1_000_000_000 + i128::from(metadata.mtime_nsec())
}

fn holds(file: &File, offset: u64, sample: &[u8]) -> io::Result<bool> {
    let found = &mut [0; SAMPLE_BYTES][..sample.len()];
    match file.read_exact_at(found, offset) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(false),
        outcome => outcome.map(|()| found == sample),
    }
}

/// The samples are the user's data, so they are not shown.
impl fmt::Debug for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Watch")
    }
}
