//! System calls that map memory.

use super::Reply;
use super::errno::Errno;
use crate::loader::MAPPINGS;
use crate::memory::{Memory, PAGE, Protection, pages_of};
use std::ops::Range;

const MAP_SHARED: u64 = 0x01;
const MAP_FIXED: u64 = 0x10;
const MAP_ANONYMOUS: u64 = 0x20;
const MREMAP_MAYMOVE: u64 = 1;
const MADV_DONTNEED: u64 = 4;

pub(super) struct AddressSpace {
    heap: Range<u64>,
    /// Where the search for room starts. Freed addresses are not used again until the space wraps
    /// round, so a stale pointer faults.
    next_mapping: u64,
}

impl AddressSpace {
    pub fn new(heap: u64) -> AddressSpace {
        AddressSpace { heap: heap..heap, next_mapping: MAPPINGS }
    }

    /// Moves the end of the heap if it can, and returns where that now is.
    pub fn brk(&mut self, end: u64, memory: &mut Memory) -> u64 {
        let (old, new) = (self.heap.end.div_ceil(PAGE), end.div_ceil(PAGE));
        if (self.heap.start..=self.heap.end).contains(&end) {
            memory.unmap(new..old);
            self.heap.end = end;
        } else if end > self.heap.end && extend(old..new, Protection::DATA, memory) {
            self.heap.end = end;
        }
        self.heap.end
    }

    /// A file is mapped by copying it in with `fill`, so stores cannot reach it.
    pub fn mmap(
        &mut self,
        address: u64,
        length: u64,
        protection: u64,
        flags: u64,
        memory: &mut Memory,
        fill: impl FnOnce(u64, &mut Memory) -> Reply,
    ) -> Reply {
        let protection = Protection(protection as u8);
        let is_file = flags & MAP_ANONYMOUS == 0;
        if length == 0 {
            return Err(Errno::Invalid);
        } else if is_file && flags & MAP_SHARED != 0 && protection.allows(crate::Access::Write) {
            return Err(Errno::NoDevice);
        }
        let pages =
            if flags & MAP_FIXED != 0 { aligned(address, length)? } else { self.find_room(length, memory)? };
        memory.unmap(pages.clone());
        if is_file {
            memory.map(pages.clone(), Protection::DATA)?;
            fill(pages.start * PAGE, memory).inspect_err(|_| memory.unmap(pages.clone()))?;
        }
        memory.map(pages.clone(), protection)?;
        self.note_mapped(&pages);
        Ok(pages.start * PAGE)
    }

    pub fn mremap(
        &mut self,
        address: u64,
        old_length: u64,
        length: u64,
        flags: u64,
        memory: &mut Memory,
    ) -> Reply {
        let (old, new) = (aligned(address, old_length)?, aligned(address, length)?);
        if old.is_empty() || new.is_empty() || flags & !MREMAP_MAYMOVE != 0 {
            return Err(Errno::Invalid);
        }
        let protection =
            memory.protection(address).filter(|_| memory.is_all_mapped(old.clone())).ok_or(Errno::Fault)?;
        if new.end <= old.end {
            memory.unmap(new.end..old.end);
            return Ok(address);
        } else if extend(old.end..new.end, protection, memory) {
            return Ok(address);
        } else if flags & MREMAP_MAYMOVE == 0 {
            return Err(Errno::NoMemory);
        }
        let room = self.find_room(length, memory)?;
        memory.map(room.start + (old.end - old.start)..room.end, protection)?;
        memory.relocate(old, room.start);
        self.note_mapped(&room);
        Ok(room.start * PAGE)
    }

    fn find_room(&self, length: u64, memory: &Memory) -> Result<Range<u64>, Errno> {
        let search = |mut start| loop {
            let pages = pages_of(start, length)?;
            match memory.last_mapped(pages.clone()) {
                Some(page) => start = (page + 1) * PAGE,
                None => return Ok(pages),
            }
        };
        search(self.next_mapping).or_else(|_: Errno| search(MAPPINGS))
    }

    fn note_mapped(&mut self, pages: &Range<u64>) {
        self.next_mapping = MAPPINGS.max(pages.end * PAGE);
    }
}

/// Maps these pages if all are free and the limit allows.
fn extend(pages: Range<u64>, protection: Protection, memory: &mut Memory) -> bool {
    memory.last_mapped(pages.clone()).is_none() && memory.map(pages, protection).is_ok()
}

fn aligned(address: u64, length: u64) -> Result<Range<u64>, Errno> {
    if address.is_multiple_of(PAGE) { Ok(pages_of(address, length)?) } else { Err(Errno::Invalid) }
}

fn mapped(address: u64, length: u64, memory: &Memory) -> Result<Range<u64>, Errno> {
    let pages = aligned(address, length)?;
    if memory.is_all_mapped(pages.clone()) { Ok(pages) } else { Err(Errno::NoMemory) }
}

pub(super) fn munmap(address: u64, length: u64, memory: &mut Memory) -> Reply {
    memory.unmap(aligned(address, length)?);
    Ok(0)
}

pub(super) fn mprotect(address: u64, length: u64, protection: u64, memory: &mut Memory) -> Reply {
    memory.map(mapped(address, length, memory)?, Protection(protection as u8))?;
    Ok(0)
}

/// Only `MADV_DONTNEED` has an effect that a program can see: the pages read as zeros again.
pub(super) fn madvise(address: u64, length: u64, advice: u64, memory: &mut Memory) -> Reply {
    for page in mapped(address, length, memory)?.filter(|_| advice == MADV_DONTNEED) {
        let protection = memory.protection(page * PAGE).ok_or(Errno::NoMemory)?;
        memory.unmap(page..page + 1);
        memory.map(page..page + 1, protection)?;
    }
    Ok(0)
}

pub(super) fn flush_icache(memory: &mut Memory) -> Reply {
    memory.is_code_stale = true;
    Ok(0)
}
