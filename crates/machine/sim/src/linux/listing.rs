//! Reading a directory. Its entries come in order of name, so that a run is the same on every host.

use super::Reply;
use super::descriptor::OpenFile;
use super::errno::Errno;
use crate::host::Host;
use crate::memory::Memory;
use std::ffi::OsString;

/// The bytes of a `linux_dirent64` before its name.
const HEADER_SIZE: usize = 19;

#[derive(Default)]
pub(super) struct Listing {
    /// The names as they were when reading last started from the beginning.
    names: Vec<OsString>,
    position: usize,
}

impl Listing {
    pub fn seek(&mut self, offset: u64, origin: u64) -> Reply {
        match (origin, offset as i64) {
            (0, 0..) => self.position = offset as usize,
            (1, 0) => {}
            _ => return Err(Errno::Invalid),
        }
        Ok(self.position as u64)
    }
}

/// `getdents64`: gives as many entries as fit in `size` bytes.
pub(super) fn read(host: &dyn Host, open: &OpenFile, address: u64, size: u64, memory: &mut Memory) -> Reply {
    let mut listing = open.listing.borrow_mut();
    let listing = listing.as_mut().ok_or(Errno::NotDirectory)?;
    let directory = open.directory(host)?;
    if listing.position == 0 || listing.names.is_empty() {
        listing.names = vec![".".into(), "..".into()];
        listing.names.extend(host.list(&directory)?);
        listing.names.sort();
    }
    let mut entries = Vec::new();
    while let Some(name) = listing.names.get(listing.position) {
        let length = (HEADER_SIZE + name.len() + 1).next_multiple_of(8);
        let end = entries.len() + length;
        if end as u64 > size {
            if entries.is_empty() {
                return Err(Errno::Invalid);
            }
            break;
        }
        listing.position += 1;
        // A file that has been removed since is left out.
        let Ok(status) = host.status(&directory.join(name), false) else { continue };
        entries.extend(status.identity[1].to_le_bytes());
        entries.extend((listing.position as u64).to_le_bytes());
        entries.extend((length as u16).to_le_bytes());
        entries.push((status.kind() >> 12) as u8);
        entries.extend(name.as_encoded_bytes());
        entries.resize(end, 0);
    }
    memory.write(address, &entries)?;
    Ok(entries.len() as u64)
}
