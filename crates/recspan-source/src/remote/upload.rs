//! Gathers small writes into the pieces that a store takes.

use std::io::{self, Write};
use std::mem;

use bytes::Bytes;

use super::fault::Fault;
use crate::Error;
use crate::store::{Location, Sink};

/// A file on its way to a store. It takes its name only in `finish`.
pub(super) trait Transfer: Send + 'static {
    /// The size of the next piece.
    fn piece_size(&self) -> usize {
        1 << 20
    }

    fn send(&mut self, piece: Bytes) -> Result<(), Fault>;

    /// The last piece is short, and may be empty.
    fn finish(&mut self, last: Bytes) -> Result<(), Fault>;

    /// Removes what was sent, as far as the store can still be reached.
    fn abandon(&mut self);
}

pub(super) fn sink(transfer: impl Transfer, location: &Location) -> Box<dyn Sink> {
    Box::new(Gathering {
        transfer,
        location: location.clone(),
        piece: Vec::new(),
        failure: None,
        committed: false,
    })
}

struct Gathering<T: Transfer> {
    transfer: T,
    location: Location,
    piece: Vec<u8>,
    /// After a piece is lost, the file must never be committed.
    failure: Option<Error>,
    committed: bool,
}

impl<T: Transfer> Gathering<T> {
    fn hand_over(&mut self, to: fn(&mut T, Bytes) -> Result<(), Fault>) -> Result<(), Error> {
        let piece = mem::take(&mut self.piece).into();
        if self.failure.is_none() {
            self.failure = to(&mut self.transfer, piece)
                .err()
                .map(|fault| fault.at(&self.location));
        }
        self.failure.clone().map_or(Ok(()), Err)
    }
}

impl<T: Transfer> Write for Gathering<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let size = self.transfer.piece_size();
        let count = bytes.len().min(size - self.piece.len());
        self.piece.extend_from_slice(&bytes[..count]);
        if self.piece.len() == size {
            self.hand_over(T::send)?;
            self.piece.reserve_exact(self.transfer.piece_size());
        }
        Ok(count)
    }

    /// Nobody can read the file before it is committed, so there is nothing to hurry.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<T: Transfer> Sink for Gathering<T> {
    fn commit(mut self: Box<Self>) -> Result<(), Error> {
        self.hand_over(T::finish)?;
        self.committed = true;
        Ok(())
    }
}

impl<T: Transfer> Drop for Gathering<T> {
    fn drop(&mut self) {
        if !self.committed {
            self.transfer.abandon();
        }
    }
}
