//! Writes on a second thread, so that the first can go on reading and judging.

use std::io::{self, Write};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, JoinHandle};

/// A shorter file is not worth a thread.
const BYTES_WITHOUT_THREAD: u64 = 2 << 20;
const BUFFER_BYTES: usize = 512 << 10;
/// They go round between the two threads.
const BUFFERS: usize = 4;

/// Passes bytes on to `W`. A failure may show only in a later call.
pub(super) struct WriteBehind<W> {
    /// `None` while the thread has it.
    output: Option<W>,
    thread: Option<WritingThread<W>>,
    /// How many more bytes are written directly.
    direct_bytes: u64,
}

struct WritingThread<W> {
    filling: Vec<u8>,
    full: Sender<Vec<u8>>,
    empty: Receiver<Vec<u8>>,
    handle: JoinHandle<io::Result<W>>,
}

impl<W: Write + Send + 'static> WriteBehind<W> {
    /// Without a core to spare, a thread would only add a copy.
    pub fn new(output: W, has_spare_core: bool) -> Self {
        Self {
            output: Some(output),
            thread: None,
            direct_bytes: if has_spare_core {
                BYTES_WITHOUT_THREAD
            } else {
                u64::MAX
            },
        }
    }

    /// Waits until all is written, and gives the output back.
    pub fn finish(mut self) -> io::Result<W> {
        self.stop_thread()?;
        self.output.take().ok_or_else(lost)
    }

    fn start_thread(&mut self) {
        let ((full, to_write), (written, empty), (give, given)) =
            (channel::<Vec<u8>>(), channel(), channel::<W>());
        (1..BUFFERS).for_each(|_| _ = written.send(Vec::with_capacity(BUFFER_BYTES)));
        let work = move || {
            let mut output = given.recv().map_err(|_| lost())?;
            for mut buffer in to_write {
                output.write_all(&buffer)?;
                buffer.clear();
                _ = written.send(buffer);
            }
            Ok(output)
        };
        // The output is sent only now, so that it stays here if the system refuses a thread.
        if let Ok(handle) = thread::Builder::new().spawn(work) {
            _ = self.output.take().map(|output| give.send(output));
            let filling = Vec::with_capacity(BUFFER_BYTES);
            self.thread = Some(WritingThread {
                filling,
                full,
                empty,
                handle,
            });
        }
    }
}

impl<W> WriteBehind<W> {
    fn stop_thread(&mut self) -> io::Result<()> {
        if let Some(WritingThread {
            filling,
            full,
            handle,
            ..
        }) = self.thread.take()
        {
            _ = full.send(filling);
            drop(full);
            self.output = Some(handle.join().map_err(|_| lost())??);
        }
        Ok(())
    }
}

impl<W: Write + Send + 'static> Write for WriteBehind<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.direct_bytes == 0 {
            self.direct_bytes = u64::MAX;
            self.start_thread();
        }
        let Some(thread) = &mut self.thread else {
            let count = self.output.as_mut().ok_or_else(lost)?.write(bytes)?;
            self.direct_bytes = self.direct_bytes.saturating_sub(count as u64);
            return Ok(count);
        };
        let count = bytes.len().min(BUFFER_BYTES - thread.filling.len());
        thread.filling.extend_from_slice(&bytes[..count]);
        if thread.filling.len() == BUFFER_BYTES {
            _ = thread.full.send(std::mem::take(&mut thread.filling));
            match thread.empty.recv() {
                Ok(buffer) => thread.filling = buffer,
                // The thread has failed, and stopping it gives the cause.
                Err(_) => self.stop_thread()?,
            }
        }
        Ok(count)
    }

    /// It also ends the thread.
    fn flush(&mut self) -> io::Result<()> {
        self.stop_thread()?;
        self.output.as_mut().ok_or_else(lost)?.flush()
    }
}

/// An unfinished file must be gone before the job removes its folder.
impl<W> Drop for WriteBehind<W> {
    fn drop(&mut self) {
        _ = self.stop_thread();
    }
}

fn lost() -> io::Error {
    io::Error::other("an earlier write failed")
}
