//! A host with no files and no clock, as in a browser.

use super::{Change, File, Host};
use crate::Status;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// No path leads anywhere, nothing can be created, and the run starts in 1970.
#[derive(Debug)]
pub struct Isolated;

impl Host for Isolated {
    fn date(&self) -> Duration {
        Duration::ZERO
    }

    fn open(&self, _: &Path, _: u64, _: u32) -> io::Result<Box<dyn File>> {
        Err(ErrorKind::NotFound.into())
    }

    fn status(&self, _: &Path, _: bool) -> io::Result<Status> {
        Err(ErrorKind::NotFound.into())
    }

    fn access(&self, _: &Path, _: u64) -> io::Result<()> {
        Err(ErrorKind::NotFound.into())
    }

    fn real_path(&self, _: &Path) -> io::Result<PathBuf> {
        Err(ErrorKind::NotFound.into())
    }

    fn read_link(&self, _: &Path) -> io::Result<PathBuf> {
        Err(ErrorKind::NotFound.into())
    }

    fn list(&self, _: &Path) -> io::Result<Vec<OsString>> {
        Err(ErrorKind::NotFound.into())
    }

    fn change(&self, _: &Path, _: Change) -> io::Result<()> {
        Err(ErrorKind::NotFound.into())
    }
}
