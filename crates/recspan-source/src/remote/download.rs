//! Turns requests that may fail at any byte into readers that give exactly the bytes asked for.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::thread;

use bytes::{Buf, Bytes};

use super::fault::Fault;
use super::network::{Body, Network, Tries};
use crate::store::{Kind, Location, Reader, Status};
use crate::{Error, ErrorKind, Source};

/// The end of a range that runs to wherever the server stops.
pub(super) const UNKNOWN_END: u64 = u64::MAX;

/// One version of one remote file.
pub(super) trait Fetch: Send + Sync + 'static {
    /// Makes one request for a range that is not empty, and fails if the reply is of another
    /// version. The body may end early or run over.
    fn fetch(&self, range: Range<u64>) -> Result<Body, Fault>;

    /// Asks the store whether this version is still the file's.
    fn check_unchanged(&self) -> Result<(), Fault>;

    /// Whether a request for the whole file says all that a check at its end would.
    fn is_read_at_once(&self) -> bool {
        false
    }
}

#[derive(Clone)]
pub(super) struct Download(Arc<Shared>);

struct Shared {
    file: Box<dyn Fetch>,
    location: Location,
    size: u64,
    network: Network,
    /// Once one range has given up, the others do not each sit through the same timeouts.
    failure: OnceLock<Error>,
}

impl Download {
    pub fn new(file: impl Fetch, location: &Location, listed: &Status, network: &Network) -> Self {
        Self(Arc::new(Shared {
            file: Box::new(file),
            location: location.clone(),
            size: if listed.kind == Kind::Stream {
                UNKNOWN_END
            } else {
                listed.size
            },
            network: network.about(location),
            failure: OnceLock::new(),
        }))
    }

    pub fn whole(&self) -> Reader {
        let check_at_end = self.0.size > 0 && !self.0.file.is_read_at_once();
        self.reader(0..self.0.size, check_at_end)
    }

    fn reader(&self, left: Range<u64>, check_at_end: bool) -> Reader {
        Box::new(Resuming {
            download: self.clone(),
            left,
            body: None,
            piece: Bytes::new(),
            check_at_end,
        })
    }

    fn describe(&self, fault: Fault) -> Error {
        match fault.kind {
            ErrorKind::NotFound => Fault::changed("it was deleted"),
            _ => fault,
        }
        .at(&self.0.location)
    }
}

impl Source for Download {
    fn size(&self) -> Option<u64> {
        Some(self.0.size)
    }

    fn range(&self, range: Range<u64>) -> Result<Reader, Error> {
        self.0.location.check_range(&range, self.0.size)?;
        Ok(self.reader(range, false))
    }

    fn check_unchanged(&self) -> Result<(), Error> {
        let checked = self.0.network.retry(|| self.0.file.check_unchanged());
        checked.map_err(|fault| self.describe(fault))
    }
}

struct Resuming {
    download: Download,
    /// What has not arrived yet.
    left: Range<u64>,
    body: Option<Body>,
    piece: Bytes,
    check_at_end: bool,
}

impl Resuming {
    fn receive(&mut self) -> Result<(), Fault> {
        let mut body = match self.body.take() {
            Some(body) => body,
            None => self.download.0.file.fetch(self.left.clone())?,
        };
        match body.find(|piece| !matches!(piece, Ok(bytes) if bytes.is_empty())) {
            Some(piece) => self.piece = piece?,
            None if self.left.end == UNKNOWN_END => self.left.end = self.left.start,
            None => return Err(Fault::broken("the server ended its reply early")),
        }
        let wanted = usize::try_from(self.left.end - self.left.start).unwrap_or(usize::MAX);
        self.piece.truncate(wanted);
        self.left.start += self.piece.len() as u64;
        self.body = Some(body);
        Ok(())
    }

    fn receive_or_resume(&mut self) -> Result<(), Error> {
        let shared = self.download.0.clone();
        let mut tries = Tries::default();
        loop {
            if let Some(failure) = shared.failure.get() {
                return Err(failure.clone());
            }
            let Err(fault) = self.receive() else {
                return Ok(());
            };
            match tries.pause_after(fault, &shared.network) {
                Ok(pause) => thread::sleep(pause),
                Err(fault) => _ = shared.failure.set(self.explain(fault)),
            }
        }
    }

    fn explain(&self, fault: Fault) -> Error {
        // A file that was cut short or replaced fails in many ways that do not say so.
        let fault = match fault.kind {
            ErrorKind::Network | ErrorKind::Io => self
                .download
                .0
                .file
                .check_unchanged()
                .err()
                .filter(|found| matches!(found.kind, ErrorKind::Changed | ErrorKind::NotFound))
                .unwrap_or(fault),
            _ => fault,
        };
        let error = self.download.describe(fault);
        match error.kind() {
            ErrorKind::PermissionDenied | ErrorKind::Credentials => error,
            _ => error.at(self.left.start),
        }
    }
}

impl Read for Resuming {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.piece.is_empty() && !self.left.is_empty() {
            self.receive_or_resume()?;
        }
        if self.piece.is_empty() && self.check_at_end {
            self.download.check_unchanged()?;
            self.check_at_end = false;
        }
        let count = self.piece.len().min(buffer.len());
        self.piece.copy_to_slice(&mut buffer[..count]);
        Ok(count)
    }
}

/// Fails unless both describe the same content, as far as the store lets one tell.
pub(super) fn check_same(listed: &Status, now: &Status) -> Result<(), Fault> {
    let sized = listed.kind != Kind::Stream && now.kind != Kind::Stream;
    if sized && now.size != listed.size {
        let how = format!("it went from {} to {} bytes", listed.size, now.size);
        return Err(Fault::changed(how));
    }
    let same = match (&listed.etag, &now.etag) {
        (Some(listed), Some(now)) => listed == now,
        _ => (listed.modified, listed.identity) == (now.modified, now.identity),
    };
    if same && listed.encoding == now.encoding {
        Ok(())
    } else {
        Err(Fault::changed("it was replaced"))
    }
}
