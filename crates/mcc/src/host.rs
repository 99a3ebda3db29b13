//! This computer, as a compilation sees it. Its files are the disk, inputs held in memory, and the built-in headers.

use crate::Input;
use rayon::prelude::*;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{fs, io};

/// The directory in which the built-in headers appear. No Windows file can have this name.
pub(crate) const BUILT_IN_HEADERS: &str = "<mcc>/include";

/// What build systems are told in its place, since they would hand the brackets to a shell. Flags take it for the same.
pub(crate) const BUILT_IN_HEADERS_ALIAS: &str = "/mcc-built-in/include";

pub(crate) struct Host<'a> {
    inputs: &'a [Input],
    read_from_disk: Mutex<Vec<PathBuf>>,
    /// WebAssembly has no clock.
    start: Option<Instant>,
    has_threads: bool,
}

impl<'a> Host<'a> {
    pub fn new(inputs: &'a [Input], jobs: Option<NonZeroUsize>) -> Host<'a> {
        Host {
            inputs,
            read_from_disk: Mutex::default(),
            start: (!cfg!(target_family = "wasm")).then(Instant::now),
            has_threads: jobs != Some(NonZeroUsize::MIN),
        }
    }

    /// The files read from disk, in order and with any repeats.
    pub fn into_paths(self) -> Vec<PathBuf> {
        self.read_from_disk.into_inner().unwrap_or_default()
    }
}

/// The name by which the runtime knows `path`, if that is among the built-in headers.
fn built_in_name(path: &Path) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.strip_prefix(BUILT_IN_HEADERS).ok()? {
        match parts.last() {
            Some(last) if part == ".." && last != ".." => drop(parts.pop()),
            _ => parts.push(part.to_string_lossy()),
        }
    }
    Some(parts.join("/"))
}

impl mcc_driver::Host for Host<'_> {
    fn for_each(&self, count: usize, work: &(dyn Fn(usize) + Sync)) {
        if self.has_threads { (0..count).into_par_iter().for_each(work) } else { (0..count).for_each(work) }
    }

    fn now(&self) -> Duration {
        self.start.map_or(Duration::ZERO, |start| start.elapsed())
    }
}

impl mcc_driver::Files for Host<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if let Some(name) = built_in_name(path) {
            return mcc_runtime::header(&name).map(Vec::from).ok_or_else(|| io::ErrorKind::NotFound.into());
        }
        if let Some(text) = self.inputs.iter().find(|input| input.path() == path).and_then(Input::in_memory) {
            return Ok(text.into());
        }
        let bytes = read_bounded(path)?;
        if let Ok(mut paths) = self.read_from_disk.lock() {
            paths.push(path.into());
        }
        Ok(bytes)
    }

    fn list(&self, directory: &Path) -> Vec<String> {
        if directory == Path::new(BUILT_IN_HEADERS) {
            return mcc_runtime::HEADERS.iter().map(|(name, _)| name.to_string()).collect();
        }
        let entries = fs::read_dir(Path::new(".").join(directory)).into_iter().flatten().flatten();
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
    }

    fn identity(&self, path: &Path) -> PathBuf {
        match built_in_name(path) {
            Some(name) => Path::new(BUILT_IN_HEADERS).join(name),
            None => fs::canonicalize(path).unwrap_or_else(|_| path.into()),
        }
    }
}

/// The largest file that is read. Without a bound, `#include "/dev/zero"` would take all memory.
const LARGEST_FILE: u64 = 1 << 30;

pub(crate) fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    if cfg!(target_family = "wasm") {
        return Err(io::ErrorKind::NotFound.into());
    }
    let too_large = || io::Error::new(io::ErrorKind::FileTooLarge, "it is larger than 1 GiB");
    let file = fs::File::open(path)?;
    let size = file.metadata()?.len();
    if size >= LARGEST_FILE {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    let read = io::Read::read_to_end(&mut io::Read::take(file, LARGEST_FILE), &mut bytes)?;
    if read as u64 == LARGEST_FILE { Err(too_large()) } else { Ok(bytes) }
}

/// A text file as an editor saved it, without its byte-order mark, UTF-16 or CRLF.
pub(crate) fn plain_text(bytes: Vec<u8>) -> Vec<u8> {
    // Without a mark it may be a program's own output, in which a lone CR or a Ctrl-Z is meant.
    if mcc_source::decode(&bytes) != bytes {
        return mcc_source::normalise(bytes);
    }
    let is_kept = |&(index, _): &(usize, &u8)| !bytes[index..].starts_with(b"\r\n");
    bytes.iter().enumerate().filter(is_kept).map(|(_, &byte)| byte).collect()
}
