//! System calls that change a file's mode, owner or times.

use super::Reply;
use super::errno::Errno;
use super::flags::AT_NO_FOLLOW;
use crate::host::{Change, Host, NewTime};
use crate::loader::USER;
use crate::memory::Memory;
use std::path::Path;

/// The bits of a mode that are not the file's kind.
pub(super) const PERMISSIONS: u32 = 0o7777;

/// These stand in place of a time's nanoseconds.
const UTIME_NOW: u64 = (1 << 30) - 1;
const UTIME_OMIT: u64 = (1 << 30) - 2;

pub(super) fn set_mode(host: &dyn Host, path: &Path, mode: u64) -> Reply {
    host.change(path, Change::Mode(mode as u32 & PERMISSIONS))?;
    Ok(0)
}

/// Every file seems to be the guest's, and it may give none away.
pub(super) fn set_owner(owner: u64, group: u64) -> Reply {
    let is_unchanged = |id: u64| [USER as u32, u32::MAX].contains(&(id as u32));
    if is_unchanged(owner) && is_unchanged(group) { Ok(0) } else { Err(Errno::NotPermitted) }
}

/// `address` holds the times of access and of modification, or is null for the present.
pub(super) fn set_times(
    host: &dyn Host,
    path: &Path,
    address: u64,
    flags: u64,
    memory: &mut Memory,
) -> Reply {
    let follows_links = flags & AT_NO_FOLLOW == 0;
    host.status(path, follows_links)?;
    let words = if address == 0 { [0, UTIME_NOW, 0, UTIME_NOW] } else { memory.read_words(address)? };
    let time = |seconds: u64, nanoseconds: u64| match nanoseconds {
        UTIME_NOW => Ok(NewTime::Now),
        UTIME_OMIT => Ok(NewTime::Unchanged),
        0..1_000_000_000 => Ok(NewTime::At(seconds as i64, nanoseconds as u32)),
        _ => Err(Errno::Invalid),
    };
    host.change(path, Change::Times([time(words[0], words[1])?, time(words[2], words[3])?], follows_links))?;
    Ok(0)
}
