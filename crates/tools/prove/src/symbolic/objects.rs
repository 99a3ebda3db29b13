//! The objects that a function names, and where they lie.
//!
//! Each slot, symbol and `restrict` parameter lies in 4 GiB of its own. Every other object is *outside*, at
//! any other address. With each pointer goes its [`Reach`], the objects that it may lead to.
//!
//! Fixed addresses make the solver's work far easier. So the low bits of one are left unknown only if its
//! alignment is unknown, or if a function looks at them.

use crate::smt::{Term, Terms};
use crate::trace::Program;
use mcc_ir::{Linkage, Module};
use std::cell::{Cell, RefCell};

/// A set of objects, one bit each.
pub type Reach = u128;

/// The bit for all that is outside.
pub const OUTSIDE: Reach = 1;
/// The first page and the last are never mapped, and the named objects lie in the gap.
const OUTSIDE_ADDRESSES: [std::ops::Range<u64>; 2] = [4096..1 << 46, 1 << 48..u64::MAX - 4095];
const FIRST_REGION: u64 = 1 << 15;

/// What tells one object from another, the same on both sides of a proof.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Name {
    Symbol(String),
    /// What the parameter at this place points to, and no other pointer does.
    Parameter(usize),
    /// Passes renumber slots, so one is known by its variable, its size, and how many such came before it.
    Slot(String, u64, usize),
}

#[derive(Clone, Debug)]
pub struct Object {
    pub name: Name,
    /// Where it starts, if that is fixed.
    pub address: u64,
    /// The most that either function asks for.
    align: u32,
    /// Its bit.
    pub reach: Reach,
    size: Option<u64>,
    pub is_constant: bool,
}

pub struct Objects<'a> {
    terms: &'a Terms,
    pub program: &'a Program,
    all: RefCell<Vec<Object>>,
    /// Those that a pointer from memory or from a call may lead to.
    exposed: Cell<Reach>,
    /// Whether `exposed` is final.
    is_frozen: Cell<bool>,
    /// Those whose addresses are not fixed.
    loose: Cell<Reach>,
}

impl<'a> Objects<'a> {
    pub fn new(terms: &'a Terms, program: &'a Program) -> Objects<'a> {
        Objects {
            terms,
            program,
            all: RefCell::default(),
            exposed: Cell::new(OUTSIDE),
            is_frozen: Cell::new(false),
            loose: Cell::new(0),
        }
    }

    /// The object called `name`, unless it would be one too many.
    pub fn get(&self, name: Name, size: Option<u64>, align: u32) -> Option<Object> {
        let mut all = self.all.borrow_mut();
        if let Some(known) = all.iter_mut().find(|object| object.name == name) {
            known.align = known.align.max(align);
            return Some(known.clone());
        }
        let number = all.len() as u32 + 1;
        let reach = Reach::checked_shl(1, number)?;
        // A pass may raise a slot's alignment, so there the watched byte tells what each side may rely on.
        let skew = if matches!(name, Name::Slot(..)) { 0 } else { u64::from(align) };
        let address = ((FIRST_REGION + u64::from(number)) << 32) + (1 << 31) + skew;
        if size.is_none() && !matches!(&name, Name::Symbol(name) if self.program.version(name).is_some()) {
            self.loosen(reach);
        }
        let is_constant = matches!(&name, Name::Symbol(name) if self.program.is_constant(name));
        all.push(Object { name, address, align, reach, size, is_constant });
        all.last().cloned()
    }

    /// The object that `symbol` of `module` names.
    pub fn symbol(&self, module: &Module, symbol: mcc_ir::Symbol) -> Option<Object> {
        let name = module.name(symbol);
        let data = self.program.data(name);
        let object =
            self.get(Name::Symbol(name.into()), data.map(|it| it.size), data.map_or(1, |it| it.align))?;
        if self.program.linkage(name) != Linkage::Local {
            self.expose(object.reach);
        }
        Some(object)
    }

    /// Leaves the low bits of the addresses of these objects unknown.
    pub fn loosen(&self, reach: Reach) {
        self.loose.set(self.loose.get() | reach);
    }

    /// The address of the first byte of `object`.
    pub fn start(&self, object: &Object) -> Term {
        let t = self.terms;
        if self.loose.get() & object.reach == 0 {
            return t.word(object.address);
        }
        let unknown = t.resize(t.call(&format!("place{}", object.reach.ilog2()), 8, &[]), 64, false);
        t.plus(t.with("bvmul", unknown, object.align.into()), object.address)
    }

    pub fn starts(&self) -> Vec<Term> {
        self.all.borrow().iter().map(|object| self.start(object)).collect()
    }

    /// Its start, or null if it is a weak symbol that nothing defines, or a parameter that is given none.
    pub fn pointer_to(&self, object: &Object) -> Term {
        let t = self.terms;
        let may_be_null = match &object.name {
            Name::Symbol(name) => self.program.may_be_absent(name),
            Name::Parameter(_) => object.size.is_none(),
            Name::Slot(..) => false,
        };
        let is_null = t.and(t.truth(may_be_null), t.call(&format!("null{}", object.reach.ilog2()), 0, &[]));
        t.ite(is_null, t.word(0), self.start(object))
    }

    pub fn within(&self, reach: Reach) -> Vec<Object> {
        self.all.borrow().iter().filter(|object| object.reach & reach != 0).cloned().collect()
    }

    pub fn such_that(&self, test: impl Fn(&Object) -> bool) -> Reach {
        self.all.borrow().iter().filter(|object| test(object)).fold(0, |reach, object| reach | object.reach)
    }

    pub fn exposed(&self) -> Reach {
        self.exposed.get()
    }

    pub fn expose(&self, reach: Reach) {
        if !self.is_frozen.get() {
            self.exposed.set(self.exposed.get() | reach);
        }
    }

    pub fn freeze(&self) {
        self.is_frozen.set(true);
    }

    fn symbols(&self) -> Reach {
        self.such_that(|object| matches!(object.name, Name::Symbol(_)))
    }

    /// What a pointer from the caller may lead to.
    pub fn known_to_caller(&self) -> Reach {
        OUTSIDE | (self.exposed() & self.symbols())
    }

    /// What a function of another module may change. It may call back into this one, and so reach any symbol.
    pub fn changed_by_calls(&self) -> Reach {
        (self.exposed() | self.symbols()) & !self.such_that(|object| object.is_constant)
    }

    /// What can still be read once the function has ended.
    pub fn lasting(&self) -> Reach {
        OUTSIDE | self.such_that(|object| !matches!(object.name, Name::Slot(..)) && !object.is_constant)
    }

    /// The number of the 4 GiB that `address` lies in, or 0 for every address that is not near a named object.
    pub fn region(&self, address: Term) -> Term {
        let t = self.terms;
        t.ite(
            t.is(t.extract(address, 40, 24), FIRST_REGION >> 8),
            t.extract(address, 32, 8),
            t.constant(8, 0),
        )
    }

    pub fn is_near(&self, address: Term, object: &Object) -> Term {
        self.terms.is(self.terms.extract(address, 32, 32), object.address >> 32)
    }

    /// Whether `address` is in one of the slots of `reach`.
    pub fn is_in_slot(&self, address: Term, reach: Reach) -> Term {
        let slots = self.within(reach).into_iter().filter(|object| matches!(object.name, Name::Slot(..)));
        self.terms.any(slots.map(|slot| self.is_near(address, &slot)))
    }

    /// Whether `size` bytes at `address` lie in one of the objects of `reach`, and can be read or written.
    ///
    /// Where an object's size is unknown, some one byte is taken to be missing and another to be read-only.
    /// A proof holds wherever those two are, so the new code touches nothing that the old code did not.
    pub fn can_access(&self, address: Term, size: Term, reach: Reach, is_write: bool) -> Term {
        let t = self.terms;
        let lies_in = |start: Term, length: u64| {
            let room = t.sub(t.word(length), size);
            t.not(t.or(t.below(t.word(length), size), t.below(room, t.sub(address, start))))
        };
        let covers = |name| t.below(t.sub(t.call(name, 64, &[]), address), size);
        let has_no_hole = t.not(t.or(covers("missing"), t.and(t.truth(is_write), covers("read-only"))));
        let mut ways = Vec::new();
        if reach & OUTSIDE != 0 {
            let is_outside = OUTSIDE_ADDRESSES.map(|part| lies_in(t.word(part.start), part.end - part.start));
            ways.push(t.and(t.any(is_outside), has_no_hole));
        }
        for object in self.within(reach).iter().filter(|object| !(is_write && object.is_constant)) {
            ways.push(match object.size {
                Some(length) => lies_in(self.start(object), length),
                None => t.and(lies_in(t.word(object.address >> 32 << 32), 1 << 32), has_no_hole),
            });
        }
        t.any(ways)
    }
}
