//! The variables and allocations that pointers can reach, alive and dead.
//!
//! A *tag* names one of them. Tags are added and subtracted with the pointers that carry them, so `q + (p - q)`
//! has the tag of `p`, and `p - p` has none. A tag holds a checksum, so that other sums name nothing.

use crate::program::Name;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// From its low bits up: an index into the table, how often that place has been used, and a checksum of those.
pub type Tag = u64;

const INDEX_BITS: u32 = 26;
/// This many dead objects of the stack, and as many of the heap, are remembered in full.
const MOST_REMEMBERED: usize = 1 << 15;

/// The innermost two calls in the user's code, or zeros.
pub type Trace = [u64; 2];

/// What kind of thing an object is.
#[derive(Clone, Copy)]
pub enum What {
    Local(Name),
    /// A variable-length array, or memory from `alloca`.
    Dynamic(Name),
    Static(Name),
    /// An array within the object with this tag.
    Member(Name, Tag),
    /// A block that was allocated there, by this function.
    Block(Trace, &'static str),
}

/// How an object's life ended.
#[derive(Clone, Copy)]
pub enum Death {
    Return,
    Scope,
    Free(Trace),
    /// `realloc` put the object with this tag in its place.
    Resize(Trace, Tag),
}

/// What every access needs to know, kept apart so that it stays in the cache.
#[derive(Clone, Copy, Default)]
pub struct Bounds {
    pub tag: Tag,
    pub start: u64,
    /// The bytes that may be used, which for a dead object is none.
    pub usable: u64,
}

#[derive(Clone)]
pub struct Object {
    pub what: What,
    pub start: u64,
    pub size: u64,
    pub death: Option<Death>,
    members: Vec<Tag>,
}

#[derive(Default)]
pub struct Objects {
    bounds: Vec<Bounds>,
    all: Vec<Object>,
    /// The places of dead objects, the oldest first: those of blocks, and the others.
    graveyards: [VecDeque<usize>; 2],
    /// The living variables and members, by address and declaration.
    named: FxHashMap<(u64, Name), Tag>,
    /// Those of the stack, the innermost frame last.
    stack: Vec<Tag>,
}

fn index(tag: Tag) -> usize {
    (tag % (1 << INDEX_BITS)) as usize
}

fn with_checksum(low: u32) -> Tag {
    // The shift between the products keeps the checksum of a sum from being the sum of the checksums.
    let mixed = (u64::from(low) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) & !0xffff_ffff | u64::from(low)
}

impl Objects {
    #[inline(always)]
    pub fn bounds(&self, tag: Tag) -> Option<&Bounds> {
        self.bounds.get(index(tag)).filter(|bounds| bounds.tag == tag)
    }

    pub fn get(&self, tag: Tag) -> Option<&Object> {
        self.bounds(tag).map(|_| &self.all[index(tag)])
    }

    /// Whether `tag` is that of an object which died too long ago to be remembered.
    pub fn is_forgotten(&self, tag: Tag) -> bool {
        tag == with_checksum(tag as u32) && self.bounds(tag).is_none()
    }

    /// The tag of the whole object, if `tag` is that of a member.
    pub fn whole(&self, tag: Tag) -> Tag {
        if let Some(Object { what: What::Member(_, whole), .. }) = self.get(tag) { *whole } else { tag }
    }

    /// A new object. If the table is full it gets no tag, and so goes unchecked.
    pub fn add(&mut self, what: What, start: u64, size: u64) -> Tag {
        let object = Object { what, start, size, death: None, members: Vec::new() };
        let graveyard = &mut self.graveyards[usize::from(matches!(what, What::Block(..)))];
        let oldest = if graveyard.len() > MOST_REMEMBERED { graveyard.pop_front() } else { None };
        // One that was forgiven lives again.
        let low = if let Some(place) = oldest.filter(|&place| self.all[place].death.is_some()) {
            self.all[place] = object;
            (self.bounds[place].tag as u32).wrapping_add(1 << INDEX_BITS)
        } else if self.all.len() < 1 << INDEX_BITS {
            self.all.push(object);
            self.bounds.push(Bounds::default());
            self.all.len() as u32 - 1
        } else {
            return 0;
        };
        let tag = with_checksum(low);
        self.bounds[index(tag)] = Bounds { tag, start, usable: size };
        if matches!(what, What::Local(_) | What::Dynamic(_)) {
            self.stack.push(tag);
        }
        tag
    }

    /// The living variable or member `name` at `start`.
    pub fn find(&self, name: Name, start: u64) -> Option<Tag> {
        self.named.get(&(start, name)).copied()
    }

    /// The same, which begins its life if it has not yet.
    pub fn find_or_add(&mut self, what: What, name: Name, start: u64, size: u64) -> Tag {
        if let Some(tag) = self.find(name, start) {
            return tag;
        }
        let tag = self.add(what, start, size);
        self.named.insert((start, name), tag);
        if let What::Member(_, whole) = what
            && self.bounds(whole).is_some()
        {
            self.all[index(whole)].members.push(tag);
        }
        tag
    }

    /// Makes [`Objects::find`] give `tag` for another declaration of a static object.
    pub fn remember(&mut self, name: Name, start: u64, tag: Tag) {
        self.named.insert((start, name), tag);
    }

    pub fn kill(&mut self, tag: Tag, death: Death) {
        if self.get(tag).is_none_or(|object| object.death.is_some()) {
            return;
        }
        let object = &mut self.all[index(tag)];
        (object.death, self.bounds[index(tag)].usable) = (Some(death), 0);
        if let What::Local(name) | What::Member(name, _) = object.what {
            self.named.remove(&(object.start, name));
        }
        self.graveyards[usize::from(matches!(object.what, What::Block(..)))].push_back(index(tag));
        for member in std::mem::take(&mut object.members) {
            self.kill(member, death);
        }
    }

    pub fn end_scope(&mut self, tag: Tag) {
        if let Some(position) = self.stack.iter().rposition(|&it| it == tag) {
            self.stack.remove(position);
        }
        self.kill(tag, Death::Scope);
    }

    /// Ends the objects of the frames that a return to this `stack_pointer` has left.
    #[inline]
    pub fn unwind_to(&mut self, stack_pointer: u64) {
        while let Some(tag) = self.stack.pop_if(|tag| self.bounds[index(*tag)].start < stack_pointer) {
            self.kill(tag, Death::Return);
        }
    }

    /// Ends the variable-length arrays below `address`. Only the innermost frame has objects so low.
    pub fn release_below(&mut self, address: u64) {
        while let Some(&tag) =
            self.stack.iter().rev().find(|&&tag| matches!(self.all[index(tag)].what, What::Dynamic(_)))
            && self.all[index(tag)].start < address
        {
            self.end_scope(tag);
        }
    }

    /// Lets the block with `tag` be used up to `size`.
    pub fn grow(&mut self, tag: Tag, size: u64) {
        if self.get(tag).is_some_and(|object| object.death.is_none()) {
            (self.all[index(tag)].size, self.bounds[index(tag)].usable) = (size, size);
        }
    }

    /// Notes that the program has found two pointers with these tags to be equal. If `realloc` made one from the
    /// other, the program knows that the block has not moved, and may go on with the old pointer.
    pub fn forgive(&mut self, a: Tag, b: Tag) {
        for (old, new) in [(a, b), (b, a)] {
            if matches!(self.get(old), Some(Object { death: Some(Death::Resize(_, next)), .. }) if *next == new)
            {
                self.all[index(old)].death = None;
                self.bounds[index(old)].usable = u64::MAX;
            }
        }
    }
}
