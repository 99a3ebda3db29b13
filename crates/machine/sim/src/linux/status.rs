//! What `stat` says of a file.

use super::Reply;
use crate::loader::USER;
use crate::memory::{Memory, PAGE};

/// The fields of `struct stat` that come from the host. Every file seems to be the guest's own.
#[derive(Default)]
pub struct Status {
    /// The device and the inode, by which programs tell whether two files are one.
    pub identity: [u64; 2],
    /// Its kind and its permissions.
    pub mode: u32,
    /// How many names it has.
    pub links: u32,
    /// Which device it is, if it is one.
    pub device: u64,
    /// In bytes.
    pub size: u64,
    /// In units of 512 bytes.
    pub blocks: u64,
    /// The seconds and nanoseconds of the last access, modification and change of status.
    pub times: [[i64; 2]; 3],
}

#[allow(missing_docs, reason = "the constants are the kinds of file")]
impl Status {
    pub const PIPE: u32 = 0o010_000;
    pub const DEVICE: u32 = 0o020_000;
    pub const DIRECTORY: u32 = 0o040_000;
    pub const FILE: u32 = 0o100_000;
    pub const LINK: u32 = 0o120_000;

    pub(super) fn of_stream(is_terminal: bool) -> Status {
        let kind = if is_terminal { Status::DEVICE } else { Status::PIPE };
        Status { mode: kind | 0o600, links: 1, ..Status::default() }
    }

    /// One of the constants above, or another of Linux's.
    pub fn kind(&self) -> u32 {
        self.mode & 0o170_000
    }

    pub(super) fn write(&self, address: u64, memory: &mut Memory) -> Reply {
        let mut words = Vec::from(self.identity);
        words.extend([u64::from(self.links) << 32 | u64::from(self.mode), USER << 32 | USER]);
        // C libraries size their buffers by the block, so it is the same on every host.
        words.extend([self.device, 0, self.size, PAGE, self.blocks]);
        words.extend(self.times.as_flattened().iter().map(|&part| part as u64));
        words.push(0);
        memory.write_words(address, &words)?;
        Ok(0)
    }
}
