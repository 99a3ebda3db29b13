//! Files that are mapped into memory.
//!
//! The guest's pages hold a copy of the file. For a shared mapping the two must seem to be one, so the
//! copy is stored before anything reads those bytes of the file, and loaded again after anything
//! writes them. Nothing can keep two copies alike from one instruction to the next, so a page that
//! is shared and writable cannot be shared a second time.

use super::descriptor::OpenFile;
use super::errno::Errno;
use super::flags::READ_WRITE;
use crate::host::File;
use crate::memory::{Memory, PAGE};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::rc::Rc;

/// Every byte of a file, or every page of memory.
pub(super) const EVERYTHING: Range<u64> = 0..u64::MAX;

#[derive(Clone)]
pub(super) struct FileMap {
    pub pages: Range<u64>,
    pub open: Rc<OpenFile>,
    /// The place in the file of the first page.
    pub offset: u64,
    pub is_shared: bool,
    /// Whether the guest has ever been allowed to store to it.
    pub is_writable: bool,
}

fn overlap(a: &Range<u64>, b: &Range<u64>) -> Range<u64> {
    a.start.max(b.start)..a.end.min(b.end)
}

impl FileMap {
    /// The bytes of the file that it covers.
    fn bytes(&self) -> Range<u64> {
        self.offset..self.offset + (self.pages.end - self.pages.start) * PAGE
    }

    /// What there is of it within `pages`.
    fn part(&self, pages: &Range<u64>) -> Option<FileMap> {
        let pages = Some(overlap(&self.pages, pages)).filter(|pages| !pages.is_empty())?;
        Some(FileMap { offset: self.offset + (pages.start - self.pages.start) * PAGE, pages, ..self.clone() })
    }

    /// Calls `visit` on each page's share of `bytes`, with the file at that place.
    fn for_each_piece(
        &self,
        bytes: &Range<u64>,
        memory: &mut Memory,
        mut visit: impl FnMut(&mut dyn File, &mut [u8]) -> io::Result<()>,
    ) -> Result<(), Errno> {
        let mut file = self.open.file()?;
        let (position, mut left) = (file.stream_position()?, overlap(&self.bytes(), bytes));
        let mut result = Ok(());
        while !left.is_empty() && result.is_ok() {
            let (page, within) = ((left.start - self.offset) / PAGE, left.start % PAGE);
            let length = (left.end - left.start).min(PAGE - within);
            let Some(frame) = memory.contents(self.pages.start + page) else { break };
            let piece = &mut frame[within as usize..][..length as usize];
            result = file.seek(SeekFrom::Start(left.start)).and_then(|_| visit(&mut **file, piece));
            left.start += length;
        }
        file.seek(SeekFrom::Start(position))?;
        Ok(result?)
    }

    /// Copies `bytes` of the file into memory. Beyond the file's end they are zeros.
    fn load(&self, bytes: &Range<u64>, memory: &mut Memory) -> Result<(), Errno> {
        self.for_each_piece(bytes, memory, |file, mut piece| {
            piece.fill(0);
            io::copy(&mut file.take(piece.len() as u64), &mut piece).map(drop)
        })
    }

    /// Loads pages that hold only zeros so far. Those beyond the file's end need not be touched.
    pub fn fill(&self, memory: &mut Memory) -> Result<(), Errno> {
        let end = if self.open.identity.is_some() { self.open.file()?.status()?.size } else { u64::MAX };
        self.load(&(0..end), memory)
    }

    /// Copies what the guest has changed among `bytes` to the file, which never grows by it.
    fn store(&self, bytes: &Range<u64>, memory: &mut Memory) -> Result<(), Errno> {
        if !self.is_shared || !self.is_writable {
            return Ok(());
        }
        let length = self.open.file()?.status()?.size;
        self.for_each_piece(&overlap(bytes, &(0..length)), memory, |file, piece| {
            let mut old = vec![0; piece.len()];
            file.read_exact(&mut old)?;
            if old != piece {
                file.seek_relative(-(old.len() as i64))?;
                file.write_all(piece)?;
            }
            Ok(())
        })
    }
}

#[derive(Default)]
pub(super) struct FileMaps(Vec<FileMap>);

impl FileMaps {
    fn sharing<'a>(&'a self, open: &'a OpenFile) -> impl Iterator<Item = &'a FileMap> {
        self.0
            .iter()
            .filter(|map| map.is_shared && open.identity.is_some() && map.open.identity == open.identity)
    }

    pub fn is_shared(&self, open: &OpenFile) -> bool {
        self.sharing(open).next().is_some()
    }

    /// Fails if `map` cannot be kept alike with its file, once the mappings in `replaced` have gone.
    pub fn check(&self, map: &FileMap, replaced: &Range<u64>) -> Result<(), Errno> {
        if !map.is_shared {
            return Ok(());
        } else if map.is_writable && map.open.access_mode() != READ_WRITE {
            return Err(Errno::Access);
        }
        let outside =
            |other: &FileMap| [other.part(&(0..replaced.start)), other.part(&(replaced.end..u64::MAX))];
        let mut others = self.sharing(&map.open).flat_map(outside).flatten();
        let clashes = others.any(|other| {
            (map.is_writable || other.is_writable) && !overlap(&map.bytes(), &other.bytes()).is_empty()
        });
        if clashes || (map.is_writable && map.open.identity.is_none()) {
            Err(Errno::NoDevice)
        } else {
            Ok(())
        }
    }

    pub fn add(&mut self, map: FileMap) {
        self.0.push(map);
    }

    /// The parts of all mappings that lie within `pages`.
    pub fn within(&self, pages: &Range<u64>) -> Vec<FileMap> {
        self.0.iter().filter_map(|map| map.part(pages)).collect()
    }

    /// Brings the files that are mapped at `pages` up to date.
    pub fn store_pages(&self, pages: &Range<u64>, memory: &mut Memory) -> Result<(), Errno> {
        self.within(pages).iter().try_for_each(|map| map.store(&EVERYTHING, memory))
    }

    pub fn forget(&mut self, pages: &Range<u64>) {
        self.0 = [self.within(&(0..pages.start)), self.within(&(pages.end..u64::MAX))].concat();
    }

    /// To be called before `bytes` of a file are read.
    pub fn store(&self, open: &OpenFile, bytes: &Range<u64>, memory: &mut Memory) -> Result<(), Errno> {
        self.sharing(open).try_for_each(|map| map.store(bytes, memory))
    }

    /// To be called after `bytes` of a file have been written or cut off.
    pub fn load(&self, open: &OpenFile, bytes: &Range<u64>, memory: &mut Memory) -> Result<(), Errno> {
        self.sharing(open).try_for_each(|map| map.load(bytes, memory))
    }
}
