//! System calls that change a file's mode, owner or times.

use super::Reply;
use super::errno::Errno;
use crate::loader::USER;
use crate::memory::Memory;
use std::fs::{File, FileTimes};
use std::time::{Duration, SystemTime};

/// Only the permission bits are set, and off Unix only the owner's right to write.
pub(super) fn set_mode(file: &File, mode: u64) -> Reply {
    let mut permissions = file.metadata()?.permissions();
    #[cfg(unix)]
    std::os::unix::fs::PermissionsExt::set_mode(&mut permissions, mode as u32 & 0o777);
    #[cfg(not(unix))]
    permissions.set_readonly(mode & 0o200 == 0);
    file.set_permissions(permissions)?;
    Ok(0)
}

/// Every file seems to be the guest's, and it may give none away.
pub(super) fn set_owner(owner: u64, group: u64) -> Reply {
    let is_unchanged = |id: u64| [USER as u32, u32::MAX].contains(&(id as u32));
    if is_unchanged(owner) && is_unchanged(group) { Ok(0) } else { Err(Errno::NotPermitted) }
}

/// `address` holds the times of access and of modification, or is null for the present.
pub(super) fn set_times(file: &File, address: u64, memory: &mut Memory) -> Reply {
    let mut time_at = |offset: u64| {
        if address == 0 {
            return Ok(SystemTime::now());
        }
        let mut word = |at: u64| memory.load(address.wrapping_add(offset + at)).map(u64::from_le_bytes);
        let (seconds, nanoseconds) = (word(0)?, word(8)?);
        let since = (nanoseconds < 1_000_000_000).then(|| Duration::new(seconds, nanoseconds as u32));
        since.and_then(|since| SystemTime::UNIX_EPOCH.checked_add(since)).ok_or(Errno::Invalid)
    };
    file.set_times(FileTimes::new().set_accessed(time_at(0)?).set_modified(time_at(16)?))?;
    Ok(0)
}
