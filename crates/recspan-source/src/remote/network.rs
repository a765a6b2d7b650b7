//! The bridge to async code, with the one policy for timeouts and retries.

use std::ffi::OsStr;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{iter, thread};

use bytes::Bytes;
use futures_util::{Stream, StreamExt};
use tokio::runtime::Handle;

use super::fault::{Fault, Retry};
use super::runtime::shared_runtime;
use crate::ErrorKind;
use crate::message;
use crate::store::Location;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(20);
/// Keeps sums of timeouts from overflowing.
const MAX_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const MAX_PAUSE: Duration = Duration::from_secs(2);
const BRIEF_TRIES: u32 = 6;

/// The bytes of a download as they arrive.
pub(super) type Body = Box<dyn Iterator<Item = Result<Bytes, Fault>> + Send>;

#[derive(Clone)]
pub(super) struct Network {
    pub runtime: Handle,
    pub timeout: Duration,
    /// The store or file that the log names. It holds no secret.
    pub subject: Arc<OsStr>,
}

impl Network {
    pub fn new(timeout: Option<Duration>, subject: &str) -> Result<Self, Fault> {
        Ok(Self {
            runtime: shared_runtime()?,
            timeout: timeout.unwrap_or(DEFAULT_TIMEOUT).min(MAX_TIMEOUT),
            subject: OsStr::new(subject).into(),
        })
    }

    /// The same, for work on one file.
    pub fn about(&self, file: &Location) -> Self {
        Self {
            subject: file.shown().into(),
            ..self.clone()
        }
    }

    /// The same, for work that may rightly stay silent for longer.
    pub fn allowing(&self, extra: Duration) -> Self {
        Self {
            timeout: self.timeout + extra,
            ..self.clone()
        }
    }

    pub async fn limit<T>(&self, work: impl Future<Output = T>) -> Result<T, Fault> {
        tokio::time::timeout(self.timeout, work).await.map_err(|_| {
            let seconds = self.timeout.as_secs_f32();
            let message = message!(timeout; "timed out: the server was silent for {seconds} s; check it, or raise {timeout}"
            );
            Fault::new(ErrorKind::Timeout, message).retried(Retry::Patiently)
        })
    }

    /// Blocks until the work is done or the timeout has passed.
    pub fn wait<T, E: Into<Fault>>(
        &self,
        work: impl Future<Output = Result<T, E>>,
    ) -> Result<T, Fault> {
        self.runtime.block_on(self.limit(work))?.map_err(Into::into)
    }

    pub fn body<E: Into<Fault>>(
        &self,
        stream: impl Stream<Item = Result<Bytes, E>> + Send + 'static,
    ) -> Body {
        let (network, mut stream) = (self.clone(), Box::pin(stream));
        Box::new(iter::from_fn(move || {
            network
                .wait(async { stream.next().await.transpose() })
                .transpose()
        }))
    }

    pub fn retry<T>(&self, mut work: impl FnMut() -> Result<T, Fault>) -> Result<T, Fault> {
        let mut tries = Tries::default();
        loop {
            match work() {
                Err(fault) => thread::sleep(tries.pause_after(fault, self)?),
                done => return done,
            }
        }
    }
}

/// The failures since the last progress.
#[derive(Default)]
pub(super) struct Tries {
    failed: u32,
    first_failure: Option<Instant>,
}

impl Tries {
    /// How long to wait before the next try, or the fault if there is to be none.
    pub fn pause_after(&mut self, mut fault: Fault, network: &Network) -> Result<Duration, Fault> {
        self.failed += 1;
        // A server that stays silent thus gets three tries.
        let in_time = self
            .first_failure
            .get_or_insert_with(Instant::now)
            .elapsed()
            < network.timeout * 3 / 2;
        let again = match fault.retry {
            Retry::Never => return Err(fault),
            Retry::Briefly => in_time && self.failed < BRIEF_TRIES,
            Retry::Patiently => in_time,
        };
        if !again {
            fault.message = fault.message.and(format!(" (tried {} times)", self.failed));
            return Err(fault);
        }
        let doubled = FIRST_PAUSE * 2u32.pow((self.failed - 1).min(8));
        let longest = doubled.min(MAX_PAUSE).min(network.timeout / 4);
        // Threads that failed together should not come back together.
        let pause = longest.mul_f32(0.5 + fastrand::f32() / 2.0);
        let (subject, failed, millis) = (&network.subject, self.failed, pause.as_millis());
        log::info!("{subject:?}: trying again in {millis} ms, after failure {failed}: {fault}");
        Ok(pause)
    }
}

/// A client for our own requests. Sizes and ranges count stored bytes, so it decodes nothing.
pub(super) fn http_client(redirects: reqwest::redirect::Policy) -> Result<reqwest::Client, Fault> {
    let builder = reqwest::Client::builder()
        .user_agent(concat!("recspan/", env!("CARGO_PKG_VERSION")))
        .redirect(redirects)
        .referer(false)
        .http1_only()
        .no_gzip()
        .no_brotli()
        .no_zstd()
        .no_deflate();
    Ok(builder.build()?)
}
