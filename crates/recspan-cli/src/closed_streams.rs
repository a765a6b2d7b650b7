//! Tells whether the process was started with standard input or output closed.
//!
//! Rust opens /dev/null in its place before `main` runs, so data written there would be lost, and
//! none read, with no error. The only time to look is before that.
#![expect(unsafe_code, reason = "a system call, made by the loader before main")]

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// By descriptor.
static WAS_CLOSED: [AtomicBool; 2] = [const { AtomicBool::new(false) }; 2];

// SAFETY: These sections list the functions to call at start-up, and `look` needs no runtime.
#[cfg_attr(target_os = "linux", unsafe(link_section = ".init_array"))]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
#[used]
static LOOK: extern "C" fn() = look;

extern "C" fn look() {
    for (descriptor, was_closed) in (0..).zip(&WAS_CLOSED) {
        // SAFETY: The call takes no pointer, and changes nothing.
        let flags = unsafe { libc::fcntl(descriptor, libc::F_GETFD) };
        was_closed.store(flags == -1, Relaxed);
    }
}

pub fn input_was_closed() -> bool {
    WAS_CLOSED[0].load(Relaxed)
}

pub fn output_was_closed() -> bool {
    WAS_CLOSED[1].load(Relaxed)
}
