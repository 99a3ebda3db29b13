//! Linux's error numbers, and the host's errors in their terms.

use crate::memory::{Fault, OutOfMemory};
use std::io::{self, ErrorKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(unix), allow(dead_code, reason = "only a Unix host gives some of them"))]
pub(super) enum Errno {
    NotPermitted = 1,
    NoEntry = 2,
    NoProcess = 3,
    InputOutput = 5,
    NoAddress = 6,
    BadDescriptor = 9,
    Again = 11,
    NoMemory = 12,
    Access = 13,
    Fault = 14,
    Busy = 16,
    Exists = 17,
    CrossDevice = 18,
    NoDevice = 19,
    NotDirectory = 20,
    IsDirectory = 21,
    Invalid = 22,
    TooManyFiles = 24,
    NotTerminal = 25,
    TextBusy = 26,
    FileTooLarge = 27,
    NoSpace = 28,
    NotSeekable = 29,
    ReadOnly = 30,
    TooManyLinks = 31,
    BrokenPipe = 32,
    Range = 34,
    Deadlock = 35,
    NameTooLong = 36,
    NoSystemCall = 38,
    NotEmpty = 39,
    Loop = 40,
    NotSupported = 95,
    TimedOut = 110,
    Quota = 122,
}

impl From<Fault> for Errno {
    fn from(_: Fault) -> Errno {
        Errno::Fault
    }
}

impl From<OutOfMemory> for Errno {
    fn from(_: OutOfMemory) -> Errno {
        Errno::NoMemory
    }
}

/// Goes by the kind, since the host's own numbers need not be Linux's.
impl From<io::Error> for Errno {
    fn from(error: io::Error) -> Errno {
        // These have no kind of their own.
        #[cfg(unix)]
        match rustix::io::Errno::from_io_error(&error) {
            Some(rustix::io::Errno::PERM) => return Errno::NotPermitted,
            Some(rustix::io::Errno::NXIO) => return Errno::NoAddress,
            Some(rustix::io::Errno::MFILE) => return Errno::TooManyFiles,
            Some(rustix::io::Errno::LOOP) => return Errno::Loop,
            _ => {}
        }
        match error.kind() {
            ErrorKind::NotFound => Errno::NoEntry,
            ErrorKind::WouldBlock => Errno::Again,
            ErrorKind::OutOfMemory => Errno::NoMemory,
            ErrorKind::PermissionDenied => Errno::Access,
            ErrorKind::ResourceBusy => Errno::Busy,
            ErrorKind::AlreadyExists => Errno::Exists,
            ErrorKind::CrossesDevices => Errno::CrossDevice,
            ErrorKind::NotADirectory => Errno::NotDirectory,
            ErrorKind::IsADirectory => Errno::IsDirectory,
            ErrorKind::InvalidInput => Errno::Invalid,
            ErrorKind::FileTooLarge => Errno::FileTooLarge,
            ErrorKind::StorageFull | ErrorKind::WriteZero => Errno::NoSpace,
            ErrorKind::NotSeekable => Errno::NotSeekable,
            ErrorKind::ReadOnlyFilesystem => Errno::ReadOnly,
            ErrorKind::BrokenPipe => Errno::BrokenPipe,
            ErrorKind::InvalidFilename => Errno::NameTooLong,
            ErrorKind::DirectoryNotEmpty => Errno::NotEmpty,
            ErrorKind::ExecutableFileBusy => Errno::TextBusy,
            ErrorKind::TooManyLinks => Errno::TooManyLinks,
            ErrorKind::QuotaExceeded => Errno::Quota,
            ErrorKind::Unsupported => Errno::NotSupported,
            _ => Errno::InputOutput,
        }
    }
}
