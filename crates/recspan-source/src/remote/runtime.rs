//! The threads that do network work, from their start to the end of the process.

use std::sync::{Mutex, mpsc};
use std::time::Duration;
use std::{process, thread};

use tokio::runtime::{self, Handle};

use super::fault::Fault;
use crate::ErrorKind;
use crate::process::lock;

const MAX_WORKERS: usize = 8;
/// How long an exit waits for each worker.
const EXIT_PATIENCE: Duration = Duration::from_secs(1);

/// The runtime, and the process that has its threads.
static RUNTIME: Mutex<Option<(u32, Handle)>> = Mutex::new(None);

/// One runtime for the process. A forked child has none of its threads, so it starts its own.
pub(super) fn shared_runtime() -> Result<Handle, Fault> {
    let mut shared = lock(&RUNTIME);
    if let Some((_, handle)) = shared.as_ref().filter(|(owner, _)| *owner == process::id()) {
        return Ok(handle.clone());
    }
    // This fails only if the program has chosen a provider already.
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds far faster"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let runtime = runtime::Builder::new_multi_thread()
        .worker_threads(
            thread::available_parallelism()
                .map_or(1, usize::from)
                .min(MAX_WORKERS),
        )
        .thread_name("recspan-network")
        .enable_all()
        .build()
        .map_err(|error| Fault::new(ErrorKind::Io, format!("cannot start threads: {error}")))?;
    let handle = Box::leak(Box::new(runtime)).handle().clone();
    // A forked child inherits the handler along with its parent's entry.
    if shared.replace((process::id(), handle.clone())).is_none() {
        // SAFETY: the handler takes no arguments and cannot unwind. The C library runs it no later
        // than this code is unloaded.
        #[allow(unsafe_code)]
        unsafe {
            libc::atexit(halt_at_exit)
        };
    }
    Ok(handle)
}

/// Exit handlers run before the destructors of shared libraries. Without this one, a worker that is
/// still closing a connection calls into a destroyed Kerberos library, which aborts the process.
extern "C" fn halt_at_exit() {
    // A forked child may have inherited the lock held.
    if let Ok(shared) = RUNTIME.try_lock()
        && let Some((owner, handle)) = &*shared
        && *owner == process::id()
    {
        halt(handle, EXIT_PATIENCE);
    }
}

/// Blocks every worker for good, between tasks. A shutdown would instead make any thread that still
/// waits on the runtime panic.
fn halt(handle: &Handle, patience: Duration) {
    let (sender, halted) = mpsc::channel();
    for _ in 0..handle.metrics().num_workers() {
        let sender = sender.clone();
        handle.spawn(async move {
            _ = sender.send(());
            loop {
                thread::park();
            }
        });
        if halted.recv_timeout(patience).is_err() {
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_halt_lets_running_work_finish_and_starts_no_more() {
        let runtime = runtime::Builder::new_multi_thread()
            .worker_threads(3)
            .build()
            .unwrap();
        let handle = Box::leak(Box::new(runtime)).handle();
        let (sender, events) = mpsc::channel();
        let running = sender.clone();
        handle.spawn(async move {
            running.send("started").unwrap();
            thread::sleep(Duration::from_millis(100));
            running.send("finished").unwrap();
        });
        assert_eq!(events.recv(), Ok("started"));

        halt(handle, Duration::from_secs(60));
        assert_eq!(events.try_recv(), Ok("finished"));

        handle.spawn(async move { sender.send("late") });
        assert_eq!(
            events.recv_timeout(Duration::from_millis(100)),
            Err(mpsc::RecvTimeoutError::Timeout)
        );
    }
}
