//! The guest's address space.
//!
//! A page table maps each 4 KiB page to its permissions and, once it has been touched, to a frame in
//! one host vector. As in hardware, a translation buffer caches the table, so that a usual access is
//! one comparison and one addition. Mapped pages are counted against a limit, like `ulimit -v`, so a
//! greedy program sees `malloc` fail.

use mcc_timing::PageChange;
use std::collections::BTreeMap;
use std::ops::Range;

pub(crate) const PAGE: u64 = 4096;
/// No address from here up can be mapped.
pub(crate) const ADDRESS_LIMIT: u64 = 1 << 47;
const BUFFER_ENTRIES: usize = 1 << 16;

/// A way of using memory. The discriminant is its bit in `mmap`'s protection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// A load.
    Read = 1,
    /// A store.
    Write = 2,
    /// An instruction fetch.
    Execute = 4,
}

/// A set of [`Access`] bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Protection(pub u8);

impl Protection {
    pub const DATA: Protection = Protection(Access::Read as u8 | Access::Write as u8);
    pub const CODE: Protection = Protection(Access::Read as u8 | Access::Execute as u8);
    pub const ALL: Protection = Protection(Protection::DATA.0 | Protection::CODE.0);

    pub fn allows(self, access: Access) -> bool {
        // RISC-V has no write-only pages.
        let implied = if access == Access::Read { Access::Write as u8 } else { 0 };
        self.0 & (access as u8 | implied) != 0
    }
}

/// An access that is not allowed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fault {
    pub address: u64,
    pub access: Access,
}

/// The request would pass the memory limit, or the end of the address space.
pub(crate) struct OutOfMemory;

#[derive(Clone, Copy)]
struct Page {
    protection: Protection,
    frame: Option<u32>,
    is_written: bool,
}

/// A direct-mapped cache of translations. An entry is the complement of a page number, so that
/// zeroed memory is empty, and what to add to an address in that page to index the frames.
struct TranslationBuffer(Box<[[u64; 2]; BUFFER_ENTRIES]>);

impl TranslationBuffer {
    fn new() -> TranslationBuffer {
        TranslationBuffer(vec![[0; 2]; BUFFER_ENTRIES].try_into().expect("the length is right"))
    }

    /// Choosing the entry by the first byte and checking it by the last also rejects an access that
    /// straddles two pages.
    #[inline(always)]
    fn find(&self, address: u64, size: usize) -> Option<Range<usize>> {
        let [tag, offset] = self.0[(address / PAGE) as usize % BUFFER_ENTRIES];
        let at = address.wrapping_add(offset) as usize;
        (tag == !(address.wrapping_add(size as u64 - 1) / PAGE)).then_some(at..at.wrapping_add(size))
    }

    fn entry(&mut self, page: u64) -> &mut [u64; 2] {
        &mut self.0[page as usize % BUFFER_ENTRIES]
    }
}

pub(crate) struct Memory {
    pages: BTreeMap<u64, Page>,
    max_pages: u64,
    frames: Vec<u8>,
    free_frames: Vec<u32>,
    readable: TranslationBuffer,
    writable: TranslationBuffer,
    /// Set when instructions that may have been decoded are no longer valid.
    pub is_code_stale: bool,
    /// For the timing model, if there is one: the pages that have changed since it last looked.
    pub changed_pages: Option<Vec<(u64, PageChange)>>,
    /// For an inspector: whether the system is at work, and what it has written meanwhile.
    pub logs_writes: bool,
    pub system_writes: Vec<Range<u64>>,
}

/// The numbers of the pages that hold `length` bytes from `start`.
pub(crate) fn pages_of(start: u64, length: u64) -> Result<Range<u64>, OutOfMemory> {
    let end = start.checked_add(length).filter(|&end| end <= ADDRESS_LIMIT).ok_or(OutOfMemory)?;
    Ok(start / PAGE..end.div_ceil(PAGE))
}

impl Memory {
    pub fn new(limit: u64) -> Memory {
        Memory {
            pages: BTreeMap::new(),
            max_pages: (limit.min(isize::MAX as u64) / PAGE).min(u32::MAX.into()),
            frames: Vec::new(),
            free_frames: Vec::new(),
            readable: TranslationBuffer::new(),
            writable: TranslationBuffer::new(),
            is_code_stale: false,
            changed_pages: None,
            logs_writes: false,
            system_writes: Vec::new(),
        }
    }

    /// The bytes at `address`, if the translation buffer says that they can be read.
    #[inline(always)]
    pub fn cached<const N: usize>(&self, address: u64) -> Option<&[u8; N]> {
        self.frames.get(self.readable.find(address, N)?)?.first_chunk()
    }

    #[inline(always)]
    pub fn cached_mut<const N: usize>(&mut self, address: u64) -> Option<&mut [u8; N]> {
        self.frames.get_mut(self.writable.find(address, N)?)?.first_chunk_mut()
    }

    pub fn load<const N: usize>(&mut self, address: u64) -> Result<[u8; N], Fault> {
        self.load_for(Access::Read, address)
    }

    pub fn load_for<const N: usize>(&mut self, access: Access, address: u64) -> Result<[u8; N], Fault> {
        let mut bytes = [0; N];
        self.pieces(address, N, access, |frame, range| bytes[range].copy_from_slice(frame))?;
        Ok(bytes)
    }

    pub fn read(&mut self, address: u64, bytes: &mut [u8]) -> Result<(), Fault> {
        self.pieces(address, bytes.len(), Access::Read, |frame, range| bytes[range].copy_from_slice(frame))
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        self.pieces(address, bytes.len(), Access::Write, |frame, range| {
            frame.copy_from_slice(&bytes[range])
        })?;
        if self.logs_writes {
            self.system_writes.push(address..address + bytes.len() as u64);
        }
        Ok(())
    }

    pub fn read_words<const N: usize>(&mut self, address: u64) -> Result<[u64; N], Fault> {
        let mut bytes = [[0; 8]; N];
        self.read(address, bytes.as_flattened_mut())?;
        Ok(bytes.map(u64::from_le_bytes))
    }

    pub fn write_words(&mut self, address: u64, words: &[u64]) -> Result<(), Fault> {
        self.write(address, &words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())
    }

    /// Visits the bytes page by page, each piece with its position within the whole.
    fn pieces(
        &mut self,
        address: u64,
        length: usize,
        access: Access,
        mut visit: impl FnMut(&mut [u8], Range<usize>),
    ) -> Result<(), Fault> {
        let mut done = 0;
        while done < length {
            let address = address.wrapping_add(done as u64);
            let at = self.translate(address, access).ok_or(Fault { address, access })?;
            let size = (length - done).min((PAGE - address % PAGE) as usize);
            visit(&mut self.frames[at..at + size], done..done + size);
            done += size;
        }
        Ok(())
    }

    /// Walks the page table, gives the page a frame if it has none, and caches the answer.
    fn translate(&mut self, address: u64, access: Access) -> Option<usize> {
        let number = address / PAGE;
        let page = *self.pages.get(&number).filter(|page| page.protection.allows(access))?;
        let frame = self.frame(number, page, access == Access::Write)?;
        let offset = (u64::from(frame) * PAGE).wrapping_sub(number * PAGE);
        match access {
            Access::Read => *self.readable.entry(number) = [!number, offset],
            Access::Write => *self.writable.entry(number) = [!number, offset],
            Access::Execute => {}
        }
        Some(address.wrapping_add(offset) as usize)
    }

    /// The frame of `page`, which gets one if it has none.
    fn frame(&mut self, number: u64, mut page: Page, writes: bool) -> Option<u32> {
        let is_first_write = writes && !page.is_written;
        if page.frame.is_none() || is_first_write {
            page.frame = page.frame.or_else(|| self.free_frames.pop()).or_else(|| self.new_frame());
            page.is_written |= writes;
            self.pages.insert(number, page);
        }
        if is_first_write {
            self.note_change(number, PageChange::Written);
        }
        page.frame
    }

    fn note_change(&mut self, number: u64, change: PageChange) {
        if let Some(changes) = &mut self.changed_pages {
            changes.push((number, change));
        }
    }

    /// Starts to list changes of pages, with those that have been written so far.
    pub fn watch_pages(&mut self) {
        let written = self.pages.iter().filter(|(_, page)| page.is_written);
        self.changed_pages = Some(written.map(|(&number, _)| (number, PageChange::Written)).collect());
    }

    /// If the host refuses, the guest faults; the host goes on.
    fn new_frame(&mut self) -> Option<u32> {
        let used = self.frames.len();
        if used == self.frames.capacity() {
            let room = (self.max_pages * PAGE) as usize - used;
            self.frames.try_reserve_exact(used.max(64 * PAGE as usize).min(room)).ok()?;
        }
        self.frames.resize(used + PAGE as usize, 0);
        Some((used as u64 / PAGE) as u32)
    }

    /// The bytes of a mapped page, whatever its protection, as the kernel sees them.
    pub fn contents(&mut self, number: u64) -> Option<&mut [u8]> {
        let frame = self.frame(number, *self.pages.get(&number)?, true)?;
        Some(&mut self.frames[frame as usize * PAGE as usize..][..PAGE as usize])
    }

    pub fn protection(&self, address: u64) -> Option<Protection> {
        self.pages.get(&(address / PAGE)).map(|page| page.protection)
    }

    /// The highest of these pages that is mapped.
    pub fn last_mapped(&self, pages: Range<u64>) -> Option<u64> {
        self.pages.range(pages).next_back().map(|(&number, _)| number)
    }

    pub fn is_all_mapped(&self, pages: Range<u64>) -> bool {
        self.pages.range(pages.clone()).count() as u64 == pages.end - pages.start
    }

    /// Sets the protection of these pages. Those that were not mapped start as zeros.
    pub fn map(&mut self, pages: Range<u64>, protection: Protection) -> Result<(), OutOfMemory> {
        let new = pages.end - pages.start - self.pages.range(pages.clone()).count() as u64;
        if self.pages.len() as u64 + new > self.max_pages {
            return Err(OutOfMemory);
        }
        for number in pages {
            let page =
                self.pages.entry(number).or_insert(Page { protection, frame: None, is_written: false });
            let old = *page;
            page.protection = protection;
            self.forget(number, old);
        }
        Ok(())
    }

    pub fn unmap(&mut self, pages: Range<u64>) {
        for (number, page) in self.remove(pages) {
            if page.is_written {
                self.note_change(number, PageChange::Gone);
            }
            if let Some(frame) = page.frame {
                self.frames[frame as usize * PAGE as usize..][..PAGE as usize].fill(0);
                self.free_frames.push(frame);
            }
        }
    }

    /// Moves pages, with their contents, to the unmapped pages from `first` on.
    pub fn relocate(&mut self, pages: Range<u64>, first: u64) {
        for (number, page) in self.remove(pages.clone()) {
            self.pages.insert(number - pages.start + first, page);
            if page.is_written {
                self.note_change(number - pages.start + first, PageChange::MovedFrom(number));
            }
        }
    }

    fn remove(&mut self, pages: Range<u64>) -> Vec<(u64, Page)> {
        let removed: Vec<_> = self.pages.extract_if(pages, |_, _| true).collect();
        for &(number, page) in &removed {
            self.forget(number, page);
        }
        removed
    }

    /// Drops whatever was cached about a page. An untouched page has nothing cached.
    fn forget(&mut self, number: u64, page: Page) {
        if page.frame.is_some() {
            *self.readable.entry(number) = [0; 2];
            *self.writable.entry(number) = [0; 2];
            self.is_code_stale |= page.protection.allows(Access::Execute);
        }
    }
}
