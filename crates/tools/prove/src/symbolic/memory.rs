//! Memory, as the history of what was written to it.
//!
//! A read walks back through that history. A write whose address plainly differs is skipped, one whose
//! address is plainly the same gives the value, and any other makes a choice for the solver.

use super::objects::{Name, OUTSIDE, Object, Objects, Reach};
use crate::smt::{Term, Terms};
use crate::trace::Program;
use mcc_ir::{Access, Data, TypeClass};
use rustc_hash::FxHashMap;

/// The most entries of constant data that are spelt out for a read at an unknown place.
const LARGEST_TABLE: u64 = 256;

/// Memory at one moment.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Moment(usize);

/// An address, and the objects that it may be in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pointer {
    pub address: Term,
    pub reach: Reach,
}

/// What a read gives.
#[derive(Clone, Copy)]
pub struct Contents {
    pub bits: Term,
    /// What they may point to.
    pub reach: Reach,
    /// Whether they were stored as a type that the read excludes.
    pub has_wrong_type: Term,
}

/// What leads from one moment to the next.
#[derive(Clone, Copy)]
pub enum Change {
    /// An aligned store.
    Store {
        to: Pointer,
        bits: Term,
        reach: Reach,
        access: Access,
    },
    Fill {
        to: Pointer,
        size: Term,
        byte: Term,
    },
    Copy {
        to: Pointer,
        from: Pointer,
        size: Term,
        align: u32,
    },
    /// The call with this number writes what it likes.
    Call(Term),
    /// Paths meet: if the term holds, memory is as it was at this other moment.
    Join(Term, Moment),
}

/// One read, whose address is a multiple of its size.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Read {
    at: Pointer,
    size: u32,
    claim: (TypeClass, u32),
}

pub struct Memory<'a> {
    terms: &'a Terms,
    objects: &'a Objects<'a>,
    /// It has the constant data.
    program: &'a Program,
    /// Each moment but the first: the one before it, and what happened.
    history: Vec<(Moment, Change)>,
    known: FxHashMap<(Moment, Read), Contents>,
    /// The address and the contents of each word that was read as it was at the start.
    pub first_words: Vec<(Term, Term)>,
    /// Whether some read could not be described.
    pub is_vague: bool,
}

impl<'a> Memory<'a> {
    pub fn new(terms: &'a Terms, objects: &'a Objects<'a>, program: &'a Program) -> Memory<'a> {
        let (history, known, first_words) = Default::default();
        Memory { terms, objects, program, history, known, first_words, is_vague: false }
    }

    pub fn change(&mut self, before: Moment, change: Change) -> Moment {
        self.history.push((before, change));
        Moment(self.history.len())
    }

    pub fn store(
        &mut self,
        mut now: Moment,
        to: Pointer,
        access: Access,
        bits: Term,
        reach: Reach,
    ) -> Moment {
        let step = access.size().min(access.align.into());
        for skip in (0..access.size()).step_by(step as usize) {
            let (to, bits) = (self.moved(to, skip.into()), self.terms.extract(bits, 8 * skip, 8 * step));
            now = self.change(now, Change::Store { to, bits, reach, access });
        }
        now
    }

    pub fn load(&mut self, now: Moment, at: Pointer, access: Access) -> Contents {
        let read = Read { at, size: access.size(), claim: (access.class, access.member) };
        if access.is_aligned() { self.read(now, read) } else { self.read_bytes(now, read) }
    }

    /// What the pointers that have been put in the objects `holders` may lead to.
    pub fn pointers_in(&self, mut holders: Reach) -> Reach {
        let mut pointers = 0;
        for &(_, change) in self.history.iter().rev() {
            match change {
                Change::Store { to, reach, .. } if to.reach & holders != 0 => pointers |= reach,
                Change::Copy { to, from, .. } if to.reach & holders != 0 => holders |= from.reach,
                _ => {}
            }
        }
        pointers
    }

    fn moved(&self, pointer: Pointer, bytes: u64) -> Pointer {
        Pointer { address: self.terms.plus(pointer.address, bytes), ..pointer }
    }

    fn plain(&self, bits: Term, reach: Reach) -> Contents {
        Contents { bits, reach, has_wrong_type: self.terms.truth(false) }
    }

    /// `a` if `condition` holds, and otherwise `b`. Each is worked out only if it may be needed.
    fn choose(
        &mut self,
        condition: Term,
        a: impl FnOnce(&mut Self) -> Contents,
        b: impl FnOnce(&mut Self) -> Contents,
    ) -> Contents {
        let t = self.terms;
        match t.value(condition) {
            Some(0) => b(self),
            Some(_) => a(self),
            None => {
                let (a, b) = (a(self), b(self));
                let has_wrong_type = t.ite(condition, a.has_wrong_type, b.has_wrong_type);
                Contents { bits: t.ite(condition, a.bits, b.bits), reach: a.reach | b.reach, has_wrong_type }
            }
        }
    }

    fn read_bytes(&mut self, now: Moment, read: Read) -> Contents {
        let t = self.terms;
        let mut whole = self.read(now, Read { size: 1, ..read });
        for skip in 1..read.size {
            let byte = self.read(now, Read { at: self.moved(read.at, skip.into()), size: 1, ..read });
            let has_wrong_type = t.or(whole.has_wrong_type, byte.has_wrong_type);
            whole = Contents {
                bits: t.concat(byte.bits, whole.bits),
                reach: whole.reach | byte.reach,
                has_wrong_type,
            };
        }
        whole
    }

    fn read(&mut self, now: Moment, read: Read) -> Contents {
        if let Some(&known) = self.known.get(&(now, read)) {
            return known;
        }
        let contents = match now.0.checked_sub(1) {
            None => self.read_at_start(read),
            Some(index) => self.read_after(self.history[index].0, self.history[index].1, now, read),
        };
        self.known.insert((now, read), contents);
        contents
    }

    fn read_after(&mut self, before: Moment, change: Change, now: Moment, read: Read) -> Contents {
        let t = self.terms;
        let earlier = |this: &mut Self| this.read(before, read);
        match change {
            Change::Join(condition, other) => self.choose(condition, |this| this.read(other, read), earlier),
            Change::Call(number) => {
                let changed = self.objects.changed_by_calls();
                let is_kept = self.lies_in_one_of(read.at, !changed);
                self.choose(is_kept, earlier, |this| this.unknown(t.plus(number, 1), read))
            }
            Change::Store { to, .. } | Change::Fill { to, .. } | Change::Copy { to, .. }
                if to.reach & read.at.reach == 0 =>
            {
                earlier(self)
            }
            Change::Store { to, bits, reach, access } => {
                let (class, member) = read.claim;
                let differs =
                    (class != access.class && class != TypeClass::Any && access.class != TypeClass::Any)
                        || (member != access.member && member != 0 && access.member != 0);
                self.read_stored(
                    before,
                    to.address,
                    Contents { bits, reach, has_wrong_type: t.truth(differs) },
                    read,
                )
            }
            Change::Fill { to, size, .. } | Change::Copy { to, size, .. } => {
                let skip = t.sub(read.at.address, to.address);
                let [starts_inside, ends_inside] =
                    [0, read.size - 1].map(|byte| t.below(t.plus(skip, byte.into()), size));
                let is_plain = t.value(skip).and(t.value(size)).is_some_and(|size| size >= read.size.into());
                if read.size > 1 && !(is_plain && starts_inside == ends_inside) {
                    return self.read_bytes(now, read);
                }
                self.choose(starts_inside, |this| this.read_transferred(before, change, skip, read), earlier)
            }
        }
    }

    /// Reads from `skip` bytes into what a fill or a copy wrote.
    fn read_transferred(&mut self, before: Moment, change: Change, skip: Term, read: Read) -> Contents {
        let t = self.terms;
        match change {
            Change::Copy { from, align, .. } => {
                let at = Pointer { address: t.add(from.address, skip), ..from };
                let read = Read { at, claim: (TypeClass::Any, 0), ..read };
                if align >= read.size { self.read(before, read) } else { self.read_bytes(before, read) }
            }
            Change::Fill { byte, .. } => {
                self.plain((1..read.size).fold(byte, |bits, _| t.concat(byte, bits)), 0)
            }
            _ => unreachable!("only fills and copies are given"),
        }
    }

    /// Both the store and the read are aligned, so either they are apart or the smaller lies in the larger.
    fn read_stored(&mut self, before: Moment, address: Term, stored: Contents, read: Read) -> Contents {
        let t = self.terms;
        let (width, stored_width) = (8 * read.size, t.width(stored.bits));
        let earlier = |this: &mut Self| this.read(before, read);
        if width == stored_width {
            return self.choose(t.equal(read.at.address, address), |_| stored, earlier);
        }
        if width < stored_width {
            let skip = t.sub(read.at.address, address);
            let part = |_: &mut Self| Contents { bits: part_of(t, stored.bits, skip, width), ..stored };
            return self.choose(t.below(skip, t.word((stored_width / 8).into())), part, earlier);
        }
        let skip = t.sub(address, read.at.address);
        // Each part is read on its own, so that it hides the type that was there before.
        let merged = |this: &mut Self| {
            let mut parts = (0..read.size).step_by(stored_width as usize / 8).map(|start| {
                let part = Read { at: this.moved(read.at, start.into()), size: stored_width / 8, ..read };
                this.choose(t.is(skip, start.into()), |_| stored, |this| this.read(before, part))
            });
            let first = parts.next().expect("the read is the larger");
            parts.fold(first, |whole, part| Contents {
                bits: t.concat(part.bits, whole.bits),
                reach: whole.reach | part.reach,
                has_wrong_type: t.or(whole.has_wrong_type, part.has_wrong_type),
            })
        };
        self.choose(t.below(skip, t.word(read.size.into())), merged, earlier)
    }

    /// Whether `pointer` leads to one of the objects `among`, given that it leads to one within its reach.
    fn lies_in_one_of(&self, pointer: Pointer, among: Reach) -> Term {
        if pointer.reach & !among == 0 {
            return self.terms.truth(true);
        }
        let objects = self.objects.within(pointer.reach & among & !OUTSIDE);
        self.terms.any(objects.iter().map(|object| self.objects.is_near(pointer.address, object)))
    }

    /// Contents about which nothing is known, but that they stay the same within one `era`.
    fn unknown(&mut self, era: Term, read: Read) -> Contents {
        let t = self.terms;
        let address = if read.size == 8 { read.at.address } else { t.with("bvand", read.at.address, !7) };
        let word = t.call("memory", 64, &[era, address]);
        if t.is_false(era) {
            self.first_words.push((address, word));
        }
        let bits = part_of(t, word, t.with("bvand", read.at.address, 7), 8 * read.size);
        self.plain(bits, self.objects.exposed())
    }

    /// A slot may hold anything at first. Zeros are one such thing, and the one that the optimiser picks.
    fn read_at_start(&mut self, read: Read) -> Contents {
        let t = self.terms;
        let slots = self.objects.such_that(|object| matches!(object.name, Name::Slot(..)));
        let zeros = self.plain(t.constant(8 * read.size, 0), 0);
        let mut contents = self.choose(
            self.lies_in_one_of(read.at, slots),
            |_| zeros,
            |this| this.unknown(t.constant(16, 0), read),
        );
        for object in self.objects.within(read.at.reach).iter().filter(|object| object.is_constant) {
            let Name::Symbol(name) = &object.name else { continue };
            let Some(data) = self.program.data(name) else { continue };
            let is_inside = self.lies_in_one_of(read.at, object.reach);
            contents = self.choose(is_inside, |this| this.read_constant(object, data, read), |_| contents);
        }
        contents
    }

    fn read_constant(&mut self, object: &Object, data: &Data, read: Read) -> Contents {
        let (t, size) = (self.terms, u64::from(read.size));
        let skip = t.sub(read.at.address, self.objects.start(object));
        let places = match t.value(skip) {
            Some(skip) => skip..skip.saturating_add(1),
            None => 0..data.size.min(LARGEST_TABLE * size),
        };
        self.is_vague |= t.value(skip).is_none() && places.end < data.size;
        let mut contents = self.plain(t.constant(8 * read.size, 0), 0);
        for place in places.step_by(read.size.min(data.align) as usize) {
            let mut bytes = Vec::new();
            for at in (0..size).map(|byte| place.wrapping_add(byte)) {
                let mut byte = t.constant(8, data.bytes.get(at as usize).copied().unwrap_or(0).into());
                if let Some(relocation) = data.relocations.iter().find(|it| at.wrapping_sub(it.offset) < 8) {
                    let target = self.objects.symbol(self.program.declarations(), relocation.symbol);
                    self.is_vague |= target.is_none();
                    if let Some(target) = target {
                        let address = t.plus(self.objects.pointer_to(&target), relocation.addend as u64);
                        byte = t.extract(address, 8 * (at - relocation.offset) as u32, 8);
                        contents.reach |= target.reach;
                    }
                }
                bytes.push(byte);
            }
            let bits = bytes[1..].iter().fold(bytes[0], |lower, &byte| t.concat(byte, lower));
            contents.bits = t.ite(t.is(skip, place), bits, contents.bits);
        }
        contents
    }
}

/// The `width` bits that start `skip` bytes into `whole`, where that is a multiple of their size.
fn part_of(t: &Terms, whole: Term, skip: Term, width: u32) -> Term {
    let later = (width..t.width(whole)).step_by(width as usize);
    later.fold(t.extract(whole, 0, width), |part, low| {
        t.ite(t.is(t.extract(skip, 0, 3), (low / 8).into()), t.extract(whole, low, width), part)
    })
}
