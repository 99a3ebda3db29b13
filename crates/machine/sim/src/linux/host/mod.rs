//! What `std` cannot do with files on every host. Off Unix, as much is done as `std` allows.

#[cfg(not(unix))]
mod portable;
#[cfg(unix)]
mod unix;

#[cfg(not(unix))]
pub(super) use portable::*;
#[cfg(unix)]
pub(super) use unix::*;

/// What a file's time of access or of modification is to become.
#[derive(Clone, Copy)]
pub(super) enum NewTime {
    Now,
    Unchanged,
    /// Seconds and nanoseconds since 1970.
    At(i64, u32),
}
