//! All that the simulator asks of the computer that it runs on: files and the date.

mod isolated;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "portable.rs")]
mod system;

pub use isolated::Isolated;
pub(crate) use system::path;

use crate::Status;
use std::ffi::OsString;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fmt, fs};

/// The files and the clock that a program sees. Flags and modes are Linux's.
pub trait Host: fmt::Debug {
    /// The time since 1970.
    fn date(&self) -> Duration;
    /// Opens a file or a directory. `mode` is for one that is created.
    fn open(&self, path: &Path, flags: u64, mode: u32) -> io::Result<Box<dyn File>>;
    /// What `stat` or `lstat` says.
    fn status(&self, path: &Path, follows_links: bool) -> io::Result<Status>;
    /// Whether the user may read (4), write (2) and execute (1) as `mode` asks.
    fn access(&self, path: &Path, mode: u64) -> io::Result<()>;
    /// The same file's path with no links and no dots.
    fn real_path(&self, path: &Path) -> io::Result<PathBuf>;
    /// Where a link leads.
    fn read_link(&self, path: &Path) -> io::Result<PathBuf>;
    /// The names in a directory, in any order.
    fn list(&self, path: &Path) -> io::Result<Vec<OsString>>;
    /// Changes what is at `path`.
    fn change(&self, path: &Path, change: Change) -> io::Result<()>;
}

/// What [`Host::change`] can do.
#[derive(Clone, Copy)]
pub enum Change<'a> {
    /// Make a directory with this mode.
    MakeDirectory(u32),
    /// Remove an empty directory.
    RemoveDirectory,
    /// Remove anything else.
    Remove,
    /// Move it there.
    Rename(&'a Path),
    /// Make a symbolic link that holds this text.
    MakeSymbolicLink(&'a Path),
    /// Give this file, or link, another name.
    MakeLink(&'a Path),
    /// Make a named pipe with this mode.
    MakePipe(u32),
    /// Set its permissions.
    Mode(u32),
    /// Set its times of access and of modification; if the flag says so, those of what a link leads to.
    Times([NewTime; 2], bool),
}

/// What a file's time is to become.
#[derive(Clone, Copy)]
pub enum NewTime {
    /// The present.
    Now,
    /// What it is.
    Unchanged,
    /// Seconds and nanoseconds since 1970.
    At(i64, u32),
}

/// An open file.
pub trait File: Read + Write + Seek {
    /// What `fstat` says.
    fn status(&self) -> io::Result<Status>;
    /// A name by which the host finds it, given the one that it was opened by.
    fn path(&self, opened_by: &Path) -> PathBuf;
    /// Cuts it or pads it with zeros.
    fn set_length(&self, length: u64) -> io::Result<()>;
    /// Sets whether a read waits for data.
    fn set_blocking(&self, blocks: bool) -> io::Result<()>;
    /// Waits until it is on the disk.
    fn sync(&self) -> io::Result<()>;
}

/// The computer that mcc runs on. Off Unix, it does as much as `std` allows.
#[derive(Debug)]
pub struct Native;

impl Host for Native {
    fn date(&self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
    }

    fn open(&self, path: &Path, flags: u64, mode: u32) -> io::Result<Box<dyn File>> {
        Ok(Box::new(system::open(path, flags, mode)?))
    }

    fn status(&self, path: &Path, follows_links: bool) -> io::Result<Status> {
        Ok(system::status(&if follows_links { path.metadata() } else { path.symlink_metadata() }?))
    }

    fn access(&self, path: &Path, mode: u64) -> io::Result<()> {
        system::access(path, mode)
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        path.read_link()
    }

    fn list(&self, path: &Path) -> io::Result<Vec<OsString>> {
        path.read_dir()?.map(|entry| Ok(entry?.file_name())).collect()
    }

    fn change(&self, path: &Path, change: Change) -> io::Result<()> {
        match change {
            Change::MakeDirectory(mode) => system::make_directory(path, mode),
            Change::RemoveDirectory => fs::remove_dir(path),
            Change::Remove => fs::remove_file(path),
            Change::Rename(to) => fs::rename(path, to),
            Change::MakeSymbolicLink(target) => system::make_symbolic_link(path, target),
            Change::MakeLink(original) => fs::hard_link(original, path),
            Change::MakePipe(mode) => system::make_pipe(path, mode),
            Change::Mode(mode) => fs::set_permissions(path, system::permissions(&path.metadata()?, mode)),
            Change::Times(times, follows_links) => system::set_times(path, follows_links, times),
        }
    }
}

impl File for fs::File {
    fn status(&self) -> io::Result<Status> {
        Ok(system::status(&self.metadata()?))
    }

    fn path(&self, opened_by: &Path) -> PathBuf {
        system::path_of(self, opened_by)
    }

    fn set_length(&self, length: u64) -> io::Result<()> {
        self.set_len(length)
    }

    fn set_blocking(&self, blocks: bool) -> io::Result<()> {
        system::set_blocking(self, blocks)
    }

    fn sync(&self) -> io::Result<()> {
        self.sync_all()
    }
}
