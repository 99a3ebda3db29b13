//! What is known of a value besides its bits, and the same for all of memory.

use crate::objects::Tag;
use rustc_hash::FxHashMap;
use std::ops::Range;

const PAGE: u64 = 4096;
const WORDS: usize = PAGE as usize / 8;
const RECENT: usize = 1 << 12;

/// The shadow of a register, or of an aligned word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shadow {
    /// A one for each bit that has never been set.
    pub unset: u64,
    /// If there is any, the address of the hook or the call that left them so. Otherwise a [`Tag`], or zero.
    pub source: u64,
}

impl Shadow {
    /// That of a number, or of a pointer of which nothing is known.
    pub const PLAIN: Shadow = Shadow { unset: 0, source: 0 };

    pub fn tagged(tag: Tag) -> Shadow {
        Shadow { unset: 0, source: tag }
    }

    pub fn unset(origin: u64) -> Shadow {
        Shadow { unset: u64::MAX, source: origin }
    }

    pub fn tag(self) -> Tag {
        if self.unset == 0 { self.source } else { 0 }
    }

    /// The shadow of a number that is made from this one, and in which these bits are `unset`.
    #[inline(always)]
    pub fn with_unset(self, unset: u64) -> Shadow {
        if unset == 0 { Shadow::PLAIN } else { Shadow { unset, source: self.source } }
    }

    /// Whichever of the two has unset bits.
    #[inline(always)]
    pub fn or(self, other: Shadow) -> Shadow {
        if self.unset != 0 { self } else { other }
    }
}

/// The shadows of one page. A large allocation costs nothing until it is used.
#[derive(Clone, Copy)]
enum Page {
    Uniform(Shadow),
    Frame(u32),
}

/// A shadow for each word. At first all are plain.
pub struct ShadowMemory {
    pages: FxHashMap<u64, Page>,
    frames: Vec<[Shadow; WORDS]>,
    free_frames: Vec<u32>,
    /// A direct-mapped cache of `pages`: the number of a page, and its frame.
    recent: Box<[(u64, u32); RECENT]>,
}

fn low_bytes(count: u64) -> u64 {
    u64::MAX >> (64 - 8 * count)
}

impl ShadowMemory {
    pub fn new() -> ShadowMemory {
        let recent = Box::new([(u64::MAX, 0); RECENT]);
        ShadowMemory { pages: FxHashMap::default(), frames: Vec::new(), free_frames: Vec::new(), recent }
    }

    #[inline(always)]
    fn word(&mut self, address: u64) -> &mut Shadow {
        let (page, mut frame) = self.recent[(address / PAGE) as usize % RECENT];
        if page != address / PAGE {
            frame = self.find_frame(address / PAGE);
        }
        &mut self.frames[frame as usize][(address / 8) as usize % WORDS]
    }

    #[cold]
    fn find_frame(&mut self, number: u64) -> u32 {
        let page = self.pages.entry(number).or_insert(Page::Uniform(Shadow::PLAIN));
        let frame = match *page {
            Page::Frame(frame) => frame,
            Page::Uniform(shadow) => {
                let frame = self.free_frames.pop().unwrap_or(self.frames.len() as u32);
                self.frames.resize(self.frames.len().max(frame as usize + 1), [shadow; WORDS]);
                self.frames[frame as usize].fill(shadow);
                frame
            }
        };
        *page = Page::Frame(frame);
        self.recent[number as usize % RECENT] = (number, frame);
        frame
    }

    /// The shadow of `size` bytes, 1 to 8, as the low bytes of a register. Only a whole word has a tag.
    #[inline(always)]
    pub fn load(&mut self, address: u64, size: u64) -> Shadow {
        let offset = address % 8;
        if offset + size > 8 {
            return self.load_across(address, size);
        }
        let word = *self.word(address);
        if size == 8 { word } else { word.with_unset(word.unset >> (8 * offset) & low_bytes(size)) }
    }

    fn load_across(&mut self, address: u64, size: u64) -> Shadow {
        let first = 8 - address % 8;
        let (low, high) = (self.load(address, first), self.load(address.wrapping_add(first), size - first));
        low.or(high).with_unset(low.unset | high.unset << (8 * first))
    }

    #[inline(always)]
    pub fn store(&mut self, address: u64, size: u64, value: Shadow) {
        let offset = address % 8;
        if offset + size > 8 {
            return self.store_across(address, size, value);
        }
        let word = self.word(address);
        if size == 8 {
            *word = value;
            return;
        }
        let mask = low_bytes(size) << (8 * offset);
        let new = value.with_unset(value.unset << (8 * offset) & mask);
        *word = new.or(*word).with_unset(word.unset & !mask | new.unset);
    }

    fn store_across(&mut self, address: u64, size: u64, value: Shadow) {
        let first = 8 - address % 8;
        self.store(address, first, value);
        self.store(address.wrapping_add(first), size - first, value.with_unset(value.unset >> (8 * first)));
    }

    /// Whether the page of `address` has been neither read nor written since it was filled.
    pub fn is_untouched(&self, address: u64) -> bool {
        !matches!(self.pages.get(&(address / PAGE)), Some(Page::Frame(_)))
    }

    /// Gives each byte of `range` the `shadow`, which is plain or wholly unset.
    #[inline]
    pub fn fill(&mut self, Range { mut start, end }: Range<u64>, shadow: Shadow) {
        while start < end {
            if start.is_multiple_of(PAGE) && end - start >= PAGE {
                self.fill_page(start / PAGE, shadow);
                start += PAGE;
            } else {
                let size = (8 - start % 8).min(end - start);
                self.store(start, size, shadow);
                start += size;
            }
        }
    }

    fn fill_page(&mut self, number: u64, shadow: Shadow) {
        let old = if shadow == Shadow::PLAIN {
            self.pages.remove(&number)
        } else {
            self.pages.insert(number, Page::Uniform(shadow))
        };
        if let Some(Page::Frame(frame)) = old {
            self.free_frames.push(frame);
            self.recent[number as usize % RECENT] = (u64::MAX, 0);
        }
    }

    /// Moves shadows as `memmove` moves bytes.
    pub fn copy(&mut self, to: u64, from: u64, size: u64) {
        let is_backward = to.wrapping_sub(from) < size;
        let mut left = size;
        while left > 0 {
            if !is_backward && left >= PAGE && (from + size - left) % PAGE < 8 {
                let done = size - left;
                let run = self.copy_untouched(to + done, from + done, left);
                left -= run;
                if run > 0 {
                    continue;
                }
            }
            // Each piece lies within one word of the destination.
            let room = if is_backward { (to + left - 1) % 8 + 1 } else { 8 - (to + size - left) % 8 };
            let piece = room.min(left);
            let offset = if is_backward { left - piece } else { size - left };
            let shadow = self.load(from + offset, piece);
            self.store(to + offset, piece, shadow);
            left -= piece;
        }
    }

    /// Copies as many of `size` bytes as lie in untouched pages that are alike, and says how many that is.
    fn copy_untouched(&mut self, to: u64, from: u64, size: u64) -> u64 {
        let uniform = |address: u64| match self.pages.get(&(address / PAGE)) {
            Some(Page::Frame(_)) => None,
            Some(&Page::Uniform(shadow)) => Some(shadow),
            None => Some(Shadow::PLAIN),
        };
        let Some(shadow) = uniform(from) else { return 0 };
        let mut end = from;
        while end - from < size && uniform(end) == Some(shadow) {
            end = (end / PAGE + 1) * PAGE;
        }
        let run = size.min(end - from);
        self.fill(to..to + run, shadow);
        run
    }

    /// The shadow of the first word in `range` that has unset bits there.
    pub fn first_unset(&mut self, Range { mut start, end }: Range<u64>) -> Option<Shadow> {
        while start < end {
            let size = (8 - start % 8).min(end - start);
            let shadow = self.load(start, size);
            if shadow.unset != 0 {
                return Some(shadow);
            }
            start += size;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_moves_unset_bytes_as_memmove_moves_bytes() {
        for (to, from, size) in (0..20).flat_map(|to| (0..20).map(move |from| (to, from, 23))) {
            let (mut memory, start) = (ShadowMemory::new(), PAGE - 16);
            let mut model: Vec<bool> = (0..48).map(|index| index % 5 < 2).collect();
            for index in (0..48).filter(|&index| model[index as usize]) {
                memory.store(start + index, 1, Shadow::unset(7));
            }
            memory.copy(start + to, start + from, size);
            model.copy_within(from as usize..(from + size) as usize, to as usize);
            let seen: Vec<bool> = (0..48).map(|index| memory.load(start + index, 1).unset != 0).collect();
            assert_eq!(seen, model, "from {from} to {to}");
        }
    }

    #[test]
    fn a_pointer_loses_its_tag_when_a_byte_of_it_is_written() {
        let mut memory = ShadowMemory::new();
        memory.store(64, 8, Shadow::tagged(9));
        memory.copy(80, 64, 8);
        memory.store(67, 1, Shadow::PLAIN);
        assert_eq!([memory.load(64, 8).tag(), memory.load(80, 8).tag()], [0, 9]);
    }
}
