//! Writes an object in one request, or in parts if it is large. Either way it appears whole.

use std::collections::VecDeque;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use bytes::Bytes;
use object_store::multipart::PartId;
use object_store::path::Path as Key;
use object_store::{MultipartId, PutOptions};

use super::bucket::{Bucket, Client};
use crate::ErrorKind;
use crate::process::Unfinished;
use crate::remote::fault::Fault;
use crate::remote::network::Network;
use crate::remote::upload::Transfer;

/// Joining the parts can take a store minutes, so it gets as long as a part of this size.
const JOINING_BYTES: usize = 8 << 20;
const PARTS_IN_FLIGHT: usize = 2;
/// A server is rightly silent while it receives, so an upload gets time for this rate as well.
const SLOWEST_BYTES_PER_SECOND: usize = 64 << 10;
/// How long a process that is told to end waits for an abort.
const LAST_PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct ObjectUpload {
    bucket: Bucket,
    key: Key,
    id: Option<(MultipartId, Unfinished)>,
    bytes: u64,
    done: Vec<PartId>,
    in_flight: VecDeque<JoinHandle<Result<PartId, Fault>>>,
}

fn send<T>(
    bucket: &Bucket,
    size: usize,
    call: impl AsyncFn(&dyn Client) -> object_store::Result<T>,
) -> Result<T, Fault> {
    let patient = bucket.network().allowing(Duration::from_secs(
        (size / SLOWEST_BYTES_PER_SECOND) as u64,
    ));
    bucket.network().retry(|| bucket.call(&patient, &call))
}

fn abort(bucket: &Bucket, network: &Network, key: &Key, id: &MultipartId) {
    _ = bucket.call(network, async |client| {
        client.abort_multipart(key, id).await
    });
}

impl ObjectUpload {
    pub fn new(bucket: Bucket, key: Key) -> Self {
        Self {
            bucket,
            key,
            id: None,
            bytes: 0,
            done: Vec::new(),
            in_flight: VecDeque::new(),
        }
    }

    fn parts(&self) -> usize {
        self.done.len() + self.in_flight.len()
    }

    /// The upload's id. The first call starts it.
    fn id(&mut self) -> Result<MultipartId, Fault> {
        if let Some((id, _)) = &self.id {
            return Ok(id.clone());
        }
        let (bucket, key) = (self.bucket.clone(), self.key.clone());
        let id = bucket.retry(async |client| client.create_multipart(&key).await)?;
        let (own_id, mut network) = (id.clone(), bucket.network().clone());
        network.timeout = network.timeout.min(LAST_PATIENCE);
        let unfinished = Unfinished::new(move || abort(&bucket, &network, &key, &own_id));
        self.id = Some((id.clone(), unfinished));
        Ok(id)
    }

    /// A try whose reply is lost may still have joined the parts. The next then finds no upload.
    fn complete(&self, id: &MultipartId) -> Result<(), Fault> {
        let version = || match self.bucket.head(&self.key) {
            Ok(status) => Some(Some((status.size, status.etag))),
            Err(fault) => (fault.kind == ErrorKind::NotFound).then_some(None),
        };
        let before = version();
        let complete = async |client: &dyn Client| {
            client
                .complete_multipart(&self.key, id, self.done.clone())
                .await
        };
        match send(&self.bucket, JOINING_BYTES, complete) {
            Err(fault) if fault.kind == ErrorKind::NotFound => match (before, version()) {
                (Some(before), Some(Some(now)))
                    if now.0 == self.bytes && before.as_ref() != Some(&now) =>
                {
                    Ok(())
                }
                _ => Err(Fault::new(
                    ErrorKind::Io,
                    "the store no longer has the upload, and no new object of its size is to be seen; it may have been aborted, so run again",
                )),
            },
            outcome => outcome.map(drop),
        }
    }

    fn wait_until_in_flight(&mut self, most: usize) -> Result<(), Fault> {
        while self.in_flight.len() > most
            && let Some(part) = self.in_flight.pop_front()
        {
            let lost = |_| Fault::new(ErrorKind::Io, "the upload of a part was interrupted");
            self.done.push(part.join().map_err(lost)??);
        }
        Ok(())
    }
}

impl Transfer for ObjectUpload {
    fn piece_size(&self) -> usize {
        self.bucket.rules().parts.size_of(self.parts())
    }

    fn send(&mut self, piece: Bytes) -> Result<(), Fault> {
        let (bucket, key, index) = (self.bucket.clone(), self.key.clone(), self.parts());
        bucket.rules().parts.check(index)?;
        let id = self.id()?;
        self.bytes += piece.len() as u64;
        self.wait_until_in_flight(PARTS_IN_FLIGHT - 1)?;
        let part = thread::Builder::new().spawn(move || {
            send(&bucket, piece.len(), async |client| {
                client
                    .put_part(&key, &id, index, piece.clone().into())
                    .await
            })
        });
        let part = part.map_err(|error| {
            Fault::new(ErrorKind::Io, format!("cannot start a thread: {error}"))
        })?;
        self.in_flight.push_back(part);
        Ok(())
    }

    fn finish(&mut self, last: Bytes) -> Result<(), Fault> {
        let Some(id) = self.id.as_ref().map(|(id, _)| id.clone()) else {
            let put = async |client: &dyn Client| {
                client
                    .put_opts(&self.key, last.clone().into(), PutOptions::default())
                    .await
            };
            return send(&self.bucket, last.len(), put).map(drop);
        };
        if !last.is_empty() {
            self.send(last)?;
        }
        self.wait_until_in_flight(0)?;
        self.complete(&id)
    }

    fn abandon(&mut self) {
        // A part that arrived after the abort would be kept, and billed.
        self.in_flight.drain(..).for_each(|part| _ = part.join());
        if let Some((id, _)) = &self.id {
            abort(&self.bucket, self.bucket.network(), &self.key, id);
        }
    }
}
