//! What the whole process shares: locks, the environment, and the files still being written.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{mem, thread};

/// No lock in this crate guards a value that a panic could leave half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An environment variable, unless it is blank.
pub(crate) fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

static UNFINISHED: Mutex<BTreeMap<u64, Box<dyn FnOnce() + Send>>> = Mutex::new(BTreeMap::new());

/// Removes the local files and aborts the uploads that are being written, for a process that is
/// about to end without dropping them.
pub fn discard_unfinished_files() {
    let unfinished = mem::take(&mut *lock(&UNFINISHED));
    // Each may wait for a server.
    thread::scope(|scope| {
        for discard in unfinished.into_values() {
            _ = thread::Builder::new().spawn_scoped(scope, discard);
        }
    });
}

/// While this lives, [`discard_unfinished_files`] knows how to discard one file.
pub(crate) struct Unfinished(u64);

impl Unfinished {
    pub fn new(discard: impl FnOnce() + Send + 'static) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let key = NEXT.fetch_add(1, Relaxed);
        lock(&UNFINISHED).insert(key, Box::new(discard));
        Self(key)
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        lock(&UNFINISHED).remove(&self.0);
    }
}
