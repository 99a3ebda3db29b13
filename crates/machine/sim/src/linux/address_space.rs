//! System calls that map memory.

use super::descriptor::OpenFile;
use super::errno::Errno;
use super::file_maps::{EVERYTHING, FileMap, FileMaps};
use super::{Reply, flags};
use crate::Access;
use crate::loader::MAPPINGS;
use crate::memory::{Memory, PAGE, Protection, pages_of};
use std::ops::Range;
use std::rc::Rc;

const MAP_SHARED: u64 = 0x01;
const MAP_TYPE: u64 = 0x0f;
const MAP_FIXED: u64 = 0x10;
pub(super) const MAP_ANONYMOUS: u64 = 0x20;
const MAP_GROWSDOWN: u64 = 0x100;
const MAP_HUGETLB: u64 = 0x4_0000;
const MAP_FIXED_NOREPLACE: u64 = 0x10_0000;
const MREMAP_MAYMOVE: u64 = 1;
const MADV_DONTNEED: u64 = 4;

pub(super) struct AddressSpace {
    heap: Range<u64>,
    /// Where the search for room starts. Freed addresses are not used again until the space wraps
    /// round, so a stale pointer faults.
    next_mapping: u64,
    pub files: FileMaps,
}

impl AddressSpace {
    pub fn new(heap: u64) -> AddressSpace {
        AddressSpace { heap: heap..heap, next_mapping: MAPPINGS, files: FileMaps::default() }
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

    /// `file` is what to map and from which offset, unless the memory is anonymous.
    pub fn mmap(
        &mut self,
        [address, length, protection, flags]: [u64; 4],
        file: Option<(Rc<OpenFile>, u64)>,
        memory: &mut Memory,
    ) -> Reply {
        let protection = Protection(protection as u8 & Protection::ALL.0);
        if length == 0 || !(1..=3).contains(&(flags & MAP_TYPE)) || flags & MAP_GROWSDOWN != 0 {
            return Err(Errno::Invalid);
        } else if flags & MAP_HUGETLB != 0 {
            return Err(Errno::NoMemory);
        }
        let is_fixed = flags & (MAP_FIXED | MAP_FIXED_NOREPLACE) != 0;
        let pages = if is_fixed { aligned(address, length)? } else { self.find_room(length, memory)? };
        if flags & MAP_FIXED_NOREPLACE != 0 && memory.last_mapped(pages.clone()).is_some() {
            return Err(Errno::Exists);
        }
        let (is_shared, is_writable) = (flags & MAP_SHARED != 0, protection.allows(Access::Write));
        let map =
            file.map(|(open, offset)| FileMap { pages: pages.clone(), open, offset, is_shared, is_writable });
        if let Some(map) = &map {
            if !map.offset.is_multiple_of(PAGE) || (map.offset as i64) < 0 {
                return Err(Errno::Invalid);
            } else if map.open.access_mode() == flags::WRITE_ONLY {
                return Err(Errno::Access);
            } else if map.open.file().is_err() || map.open.listing.borrow().is_some() {
                return Err(Errno::NoDevice);
            }
            self.files.check(map, &pages)?;
            self.files.store(&map.open, &EVERYTHING, memory)?;
        }
        self.unmap(pages.clone(), memory)?;
        memory.map(pages.clone(), protection)?;
        if let Some(map) = map {
            map.fill(memory).inspect_err(|_| memory.unmap(pages.clone()))?;
            self.files.add(map);
        }
        self.note_mapped(&pages);
        Ok(pages.start * PAGE)
    }

    fn unmap(&mut self, pages: Range<u64>, memory: &mut Memory) -> Result<(), Errno> {
        self.files.store_pages(&pages, memory)?;
        self.files.forget(&pages);
        memory.unmap(pages);
        Ok(())
    }

    pub fn munmap(&mut self, address: u64, length: u64, memory: &mut Memory) -> Reply {
        if length == 0 {
            return Err(Errno::Invalid);
        }
        self.unmap(aligned(address, length)?, memory).map(|()| 0)
    }

    pub fn mprotect(&mut self, address: u64, length: u64, protection: u64, memory: &mut Memory) -> Reply {
        flags::only(protection, Protection::ALL.0.into())?;
        let (pages, protection) = (mapped(address, length, memory)?, Protection(protection as u8));
        for mut map in self.files.within(&pages).into_iter().filter(|_| protection.allows(Access::Write)) {
            map.is_writable = true;
            self.files.check(&map, &map.pages)?;
            self.files.forget(&map.pages);
            self.files.add(map);
        }
        memory.map(pages, protection)?;
        Ok(0)
    }

    /// Only `MADV_DONTNEED` has an effect that a program can see: the pages read as they did at first.
    pub fn madvise(&mut self, address: u64, length: u64, advice: u64, memory: &mut Memory) -> Reply {
        // The others that are accepted concern only speed, core dumps and child processes.
        if !matches!(advice, 0..=4 | 8 | 10..=23) {
            return Err(Errno::Invalid);
        }
        let pages = mapped(address, length, memory)?;
        if advice == MADV_DONTNEED {
            self.files.store_pages(&pages, memory)?;
            for page in pages.clone() {
                let protection = memory.protection(page * PAGE).ok_or(Errno::NoMemory)?;
                memory.unmap(page..page + 1);
                memory.map(page..page + 1, protection)?;
            }
            self.files.within(&pages).iter().try_for_each(|map| map.fill(memory))?;
        }
        Ok(0)
    }

    pub fn msync(&self, address: u64, length: u64, flags: u64, memory: &mut Memory) -> Reply {
        flags::only(flags, 7)?; // MS_ASYNC, MS_INVALIDATE, MS_SYNC
        self.files.store_pages(&mapped(address, length, memory)?, memory).map(|()| 0)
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
            return self.unmap(new.end..old.end, memory).map(|()| address);
        }
        let grown = self.files.within(&old).pop().map(|map| FileMap { pages: new.clone(), ..map });
        if let Some(map) = &grown {
            // As on Linux, the old pages must all be of one mapping.
            if self.files.within(&old)[0].pages != old {
                return Err(Errno::Fault);
            }
            self.files.check(map, &old)?;
        }
        let kept = old.end - old.start;
        let mut room = new.clone();
        if !extend(old.end..new.end, protection, memory) {
            if flags & MREMAP_MAYMOVE == 0 {
                return Err(Errno::NoMemory);
            }
            room = self.find_room(length, memory)?;
            memory.map(room.start + kept..room.end, protection)?;
            memory.relocate(old.clone(), room.start);
            self.note_mapped(&room);
        }
        if let Some(map) = grown {
            self.files.forget(&old);
            self.files.add(FileMap { pages: room.clone(), ..map });
            self.files
                .within(&(room.start + kept..room.end))
                .iter()
                .try_for_each(|added| added.fill(memory))?;
        }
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

pub(super) fn flush_icache(memory: &mut Memory) -> Reply {
    memory.is_code_stale = true;
    Ok(0)
}
