//! Any other host. The only permission that its files have is the right to write.

use super::NewTime;
use crate::Status;
use crate::linux::flags::{ACCESS_MODE, CREATE, DIRECTORY, EXCLUSIVE, NO_FOLLOW, TRUNCATE, WRITE_ONLY};
use std::fs::{self, File, FileTimes, Metadata, OpenOptions, Permissions};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

pub fn path(name: Vec<u8>) -> PathBuf {
    match &*String::from_utf8_lossy(&name) {
        name if cfg!(target_family = "wasm") => name.into(),
        "/dev/null" => r"\\.\NUL".into(),
        name => {
            name.strip_prefix("/tmp/").map_or_else(|| name.into(), |rest| std::env::temp_dir().join(rest))
        }
    }
}

pub fn path_of(_file: &File, path: &Path) -> PathBuf {
    path.into()
}

pub fn open(path: &Path, flags: u64, _mode: u32) -> io::Result<File> {
    if flags & DIRECTORY != 0 || (flags & NO_FOLLOW != 0 && path.is_symlink()) {
        return Err(ErrorKind::Unsupported.into());
    }
    // Rust will not create a file without write access; the descriptor's flags still forbid writing.
    OpenOptions::new()
        .read(flags & ACCESS_MODE != WRITE_ONLY)
        .write(flags & (ACCESS_MODE | CREATE | TRUNCATE) != 0)
        .create(flags & CREATE != 0)
        .create_new(flags & CREATE != 0 && flags & EXCLUSIVE != 0)
        .truncate(flags & TRUNCATE != 0)
        .open(path)
}

/// A plain file never blocks anyway.
pub fn set_blocking(file: &File, blocks: bool) -> io::Result<()> {
    if blocks || file.metadata()?.is_file() { Ok(()) } else { Err(ErrorKind::Unsupported.into()) }
}

pub fn make_directory(path: &Path, _mode: u32) -> io::Result<()> {
    fs::create_dir(path)
}

pub fn make_symbolic_link(_path: &Path, _target: &Path) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

pub fn make_pipe(_path: &Path, _mode: u32) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

pub fn permissions(old: &Metadata, mode: u32) -> Permissions {
    let mut permissions = old.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    permissions
}

pub fn access(path: &Path, mode: u64) -> io::Result<()> {
    let is_denied = path.metadata()?.permissions().readonly() && mode & 2 != 0;
    if is_denied { Err(ErrorKind::PermissionDenied.into()) } else { Ok(()) }
}

pub fn set_times(path: &Path, follows_links: bool, times: [NewTime; 2]) -> io::Result<()> {
    if !follows_links && path.is_symlink() {
        return Err(ErrorKind::Unsupported.into());
    }
    let mut changes = FileTimes::new();
    for (time, set) in times.into_iter().zip([FileTimes::set_accessed, FileTimes::set_modified]) {
        let moment = match time {
            NewTime::Unchanged => continue,
            NewTime::Now => Some(SystemTime::now()),
            NewTime::At(seconds, nanoseconds) => u64::try_from(seconds)
                .ok()
                .and_then(|seconds| SystemTime::UNIX_EPOCH.checked_add(Duration::new(seconds, nanoseconds))),
        };
        changes = set(changes, moment.ok_or(ErrorKind::InvalidInput)?);
    }
    File::options().write(true).open(path)?.set_times(changes)
}

pub fn status(metadata: &Metadata) -> Status {
    let kind = match metadata.file_type() {
        kind if kind.is_file() => Status::FILE,
        kind if kind.is_dir() => Status::DIRECTORY,
        kind if kind.is_symlink() => Status::LINK,
        _ => Status::DEVICE,
    };
    let time = |time: io::Result<SystemTime>| {
        let since =
            time.ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok()).unwrap_or_default();
        [since.as_secs() as i64, since.subsec_nanos().into()]
    };
    Status {
        // There is no inode to be had, and the moment of creation is the nearest thing to one.
        identity: [0, BuildHasherDefault::<DefaultHasher>::default().hash_one(time(metadata.created()))],
        mode: kind | if metadata.permissions().readonly() { 0o555 } else { 0o755 },
        links: 1,
        device: 0,
        size: metadata.len(),
        blocks: metadata.len().div_ceil(512),
        times: [time(metadata.accessed()), time(metadata.modified()), time(metadata.modified())],
    }
}
