//! mcc as WebAssembly, for the playground (internal).
//!
//! The page's worker writes a request as JSON into this module's memory, calls [`answer`], and reads the reply from
//! there. The module is given nothing but a clock that stands still, so neither the compiler nor a program can reach anything outside it.
//! `jobs` has the requests, and the `page` folder has the rest.

#![allow(unsafe_code, reason = "Rust counts exporting a function under its own name as unsafe")]

mod jobs;
mod listing;

use std::cell::RefCell;

thread_local! {
    /// The request, and then the reply.
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Makes room for a request of `length` bytes at [`address`].
#[unsafe(no_mangle)]
pub extern "C" fn reserve(length: usize) {
    BUFFER.set(vec![0; length]);
}

/// Where the request or the reply is.
#[unsafe(no_mangle)]
pub extern "C" fn address() -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| buffer.as_mut_ptr())
}

/// How many bytes it has.
#[unsafe(no_mangle)]
pub extern "C" fn length() -> usize {
    BUFFER.with_borrow(Vec::len)
}

/// Replaces the request with its reply. A panic traps, and leaves its message as the reply.
#[unsafe(no_mangle)]
pub extern "C" fn answer() {
    std::panic::set_hook(Box::new(|panic| BUFFER.set(panic.to_string().into_bytes())));
    let reply = jobs::answer(&BUFFER.take());
    BUFFER.set(reply.to_string().into_bytes());
}
