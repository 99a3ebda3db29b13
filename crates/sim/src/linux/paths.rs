//! System calls that name files. The guest has its own working directory, so that several can run
//! in one host process.

use super::Reply;
use super::errno::Errno;
use crate::loader::USER;
use crate::memory::{Memory, PAGE};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub(super) const EMPTY_PATH: u64 = 0x1000;
const CURRENT_DIRECTORY: i32 = -100;
const NO_FOLLOW: u64 = 0x100;
const REMOVE_DIRECTORY: u64 = 0x200;
const NO_REPLACE: u64 = 1;
const WRITE_OK: u64 = 2;
const PATH_MAX: u64 = 4096;

pub(super) struct Paths {
    directory: PathBuf,
}

impl Paths {
    pub fn new(directory: Option<&Path>) -> Paths {
        let directory = directory.unwrap_or(Path::new("."));
        Paths { directory: std::path::absolute(directory).unwrap_or_else(|_| directory.to_owned()) }
    }

    /// The host's path for the string at `address`. Relative paths can start only at `AT_FDCWD`.
    pub fn resolve(&self, base: u64, address: u64, memory: &mut Memory) -> Result<PathBuf, Errno> {
        let name = read_string(address, memory)?;
        if name.is_empty() {
            Err(Errno::NoEntry)
        } else if name[0] != b'/' && base as i32 != CURRENT_DIRECTORY {
            Err(Errno::NotDirectory)
        } else {
            Ok(self.directory.join(host_name(name)))
        }
    }

    pub fn getcwd(&self, address: u64, size: u64, memory: &mut Memory) -> Reply {
        let name = [self.directory.as_os_str().as_encoded_bytes(), b"\0"].concat();
        if name.len() as u64 > size {
            return Err(Errno::Range);
        }
        memory.write(address, &name)?;
        Ok(name.len() as u64)
    }

    pub fn chdir(&mut self, address: u64, memory: &mut Memory) -> Reply {
        let directory = self.resolve(CURRENT_DIRECTORY as u64, address, memory)?.canonicalize()?;
        if !directory.is_dir() {
            return Err(Errno::NotDirectory);
        }
        self.directory = directory;
        Ok(0)
    }
}

fn read_string(address: u64, memory: &mut Memory) -> Result<Vec<u8>, Errno> {
    let mut string = Vec::new();
    for offset in 0..PATH_MAX {
        match memory.load(address.wrapping_add(offset))? {
            [0] => return Ok(string),
            [byte] => string.push(byte),
        }
    }
    Err(Errno::NameTooLong)
}

#[cfg(unix)]
fn host_name(name: Vec<u8>) -> PathBuf {
    <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(name).into()
}

#[cfg(not(unix))]
fn host_name(name: Vec<u8>) -> PathBuf {
    match &*String::from_utf8_lossy(&name) {
        "/dev/null" => r"\\.\NUL".into(),
        name => {
            name.strip_prefix("/tmp/").map_or_else(|| name.into(), |rest| std::env::temp_dir().join(rest))
        }
    }
}

pub(super) fn mkdir(path: &Path) -> Reply {
    fs::create_dir(path)?;
    Ok(0)
}

pub(super) fn unlink(path: &Path, flags: u64) -> Reply {
    if flags & REMOVE_DIRECTORY != 0 {
        fs::remove_dir(path)?;
    } else if path.symlink_metadata()?.is_dir() {
        // Hosts differ on this error, and C's `remove` depends on it.
        return Err(Errno::IsDirectory);
    } else {
        fs::remove_file(path)?;
    }
    Ok(0)
}

pub(super) fn rename(from: &Path, to: &Path, flags: u64) -> Reply {
    match flags {
        NO_REPLACE if to.symlink_metadata().is_ok() => return Err(Errno::Exists),
        0 | NO_REPLACE => fs::rename(from, to)?,
        _ => return Err(Errno::Invalid),
    }
    Ok(0)
}

pub(super) fn access(path: &Path, mode: u64) -> Reply {
    if path.metadata()?.permissions().readonly() && mode & WRITE_OK != 0 { Err(Errno::Access) } else { Ok(0) }
}

pub(super) fn readlink(path: &Path, address: u64, size: u64, memory: &mut Memory) -> Reply {
    // These links describe the host, and following them would make runs differ between hosts.
    if path.starts_with("/proc") {
        return Err(Errno::NoEntry);
    }
    let mut target = path.read_link()?.into_os_string().into_encoded_bytes();
    target.truncate(size.min(PATH_MAX) as usize);
    memory.write(address, &target)?;
    Ok(target.len() as u64)
}

pub(super) fn stat(path: &Path, address: u64, flags: u64, memory: &mut Memory) -> Reply {
    let metadata = if flags & NO_FOLLOW != 0 { path.symlink_metadata() } else { path.metadata() };
    Status::of(&metadata?).write(address, memory)
}

/// The fields of `struct stat` that every host can supply.
#[derive(Default)]
pub(super) struct Status {
    /// The device and the inode, by which programs tell whether two files are one.
    identity: [u64; 2],
    mode: u64,
    size: u64,
    modified: u64,
}

impl Status {
    const PIPE: u64 = 0o010_000;
    const DEVICE: u64 = 0o020_000;
    const DIRECTORY: u64 = 0o040_000;
    const FILE: u64 = 0o100_000;
    const LINK: u64 = 0o120_000;

    pub fn of_stream(is_terminal: bool) -> Status {
        Status { mode: if is_terminal { Status::DEVICE } else { Status::PIPE } | 0o600, ..Status::default() }
    }

    pub fn of(metadata: &Metadata) -> Status {
        let kind = match metadata.file_type() {
            kind if kind.is_file() => Status::FILE,
            kind if kind.is_dir() => Status::DIRECTORY,
            kind if kind.is_symlink() => Status::LINK,
            _ => Status::DEVICE,
        };
        let modified =
            metadata.modified().ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        #[cfg(unix)]
        let (identity, permissions) = {
            use std::os::unix::fs::MetadataExt;
            ([metadata.dev(), metadata.ino()], u64::from(metadata.mode() & 0o777))
        };
        #[cfg(not(unix))]
        let (identity, permissions) = ([0; 2], if metadata.permissions().readonly() { 0o555 } else { 0o755 });
        Status {
            identity,
            mode: kind | permissions,
            size: metadata.len(),
            modified: modified.unwrap_or_default().as_secs(),
        }
    }

    pub fn write(&self, address: u64, memory: &mut Memory) -> Reply {
        let Status { identity: [device, inode], mode, size, modified } = *self;
        let (one_link, owners, blocks) = (1 << 32, USER << 32 | USER, size.div_ceil(512));
        let fields = [
            device,
            inode,
            one_link | mode,
            owners,
            0,
            0,
            size,
            PAGE,
            blocks,
            modified,
            0,
            modified,
            0,
            modified,
            0,
            0,
        ];
        memory.write_words(address, &fields)?;
        Ok(0)
    }
}
