//! The checker's symbolic machine: a value number for each name.

use cranelift_entity::EntityRef;
use mcc_mir::{Function, Immediate, Op, Slot, VReg};
use mcc_target::Reg;
use rustc_hash::FxHashMap;

/// Something that holds a value.
#[derive(Clone, Copy)]
pub enum Name {
    Virtual(VReg),
    Physical(Reg),
    Slot(Slot),
    Constant(Immediate),
}

/// The number of a name about which nothing is known. It equals nothing, not even itself.
const UNKNOWN: u32 = 0;

/// Each constant has a number of its own below this, which is the same everywhere.
const FIRST_COMPUTED: u32 = 1 << 30;

/// What is known at the border of a block: `(name's index, number)` by rising index.
/// Computed values are numbered in order of appearance, so equal knowledge compares equal.
#[derive(Clone, Default, PartialEq)]
pub struct Facts(Vec<(u32, u32)>);

impl Facts {
    /// What holds on both paths.
    pub fn meet(&self, other: &Facts) -> Facts {
        if self == other {
            return self.clone();
        }
        let mut numbers = FxHashMap::default();
        let common = self.0.iter().filter_map(|&(name, mine)| {
            let theirs = other.0[other.0.binary_search_by_key(&name, |fact| fact.0).ok()?].1;
            if mine == theirs && mine < FIRST_COMPUTED {
                return Some((name, mine));
            }
            let next = FIRST_COMPUTED + numbers.len() as u32;
            Some((name, *numbers.entry((mine, theirs)).or_insert(next)))
        });
        Facts(common.collect())
    }
}

/// What is known inside a block.
pub struct State {
    /// For the virtual registers, then the physical ones, then the slots.
    numbers: Vec<u32>,
    vreg_count: usize,
    /// The indices that may have a number.
    touched: Vec<u32>,
    constants: FxHashMap<Immediate, u32>,
    next_number: u32,
}

impl State {
    pub fn new(before: &Function, after: &Function) -> State {
        let mut constants = FxHashMap::from_iter([(Immediate::Int(0), 1)]);
        for inst in before.insts().filter(|inst| inst.op == Op::Constant) {
            let next = constants.len() as u32 + 1;
            constants.entry(inst.immediate).or_insert(next);
        }
        let vreg_count = before.vregs.len();
        let numbers = vec![UNKNOWN; vreg_count + Reg::COUNT + after.slots.len()];
        State { numbers, vreg_count, touched: Vec::new(), constants, next_number: FIRST_COMPUTED }
    }

    fn index(&self, name: Name) -> usize {
        match name {
            Name::Virtual(vreg) => vreg.index(),
            Name::Physical(reg) => self.vreg_count + reg.index(),
            Name::Slot(slot) => self.vreg_count + Reg::COUNT + slot.index(),
            Name::Constant(_) => unreachable!("a constant is never written"),
        }
    }

    fn get(&self, name: Name) -> u32 {
        match name {
            Name::Constant(constant) => self.constants.get(&constant).copied().unwrap_or(UNKNOWN),
            Name::Physical(Reg::ZERO) => self.get(Name::Constant(Immediate::Int(0))),
            _ => self.numbers[self.index(name)],
        }
    }

    fn set(&mut self, name: Name, number: u32) {
        let index = self.index(name);
        if std::mem::replace(&mut self.numbers[index], number) == UNKNOWN && number != UNKNOWN {
            self.touched.push(index as u32);
        }
    }

    pub fn are_equal(&self, a: Name, b: Name) -> bool {
        self.get(a) != UNKNOWN && self.get(a) == self.get(b)
    }

    pub fn assign(&mut self, to: Name, from: Name) {
        self.set(to, self.get(from));
    }

    pub fn forget(&mut self, name: Name) {
        self.set(name, UNKNOWN);
    }

    /// Puts a value unlike any other into both registers.
    pub fn define(&mut self, vreg: VReg, reg: Reg) {
        self.set(Name::Virtual(vreg), self.next_number);
        self.set(Name::Physical(reg), self.next_number);
        self.next_number += 1;
    }

    /// Sets all `parameters` at once.
    pub fn pass(&mut self, parameters: &[VReg], arguments: impl Iterator<Item = VReg>) {
        let numbers: Vec<u32> = arguments.map(|vreg| self.get(Name::Virtual(vreg))).collect();
        for (&vreg, number) in parameters.iter().zip(numbers) {
            self.set(Name::Virtual(vreg), number);
        }
    }

    /// Knows `facts` and nothing else.
    pub fn load(&mut self, facts: &Facts) {
        for index in self.touched.drain(..) {
            self.numbers[index as usize] = UNKNOWN;
        }
        self.next_number = FIRST_COMPUTED;
        for &(index, number) in &facts.0 {
            self.numbers[index as usize] = number;
            self.touched.push(index);
            self.next_number = self.next_number.max(number + 1);
        }
    }

    /// What is known about constants, and about the values of the virtual registers for which `matters` holds.
    pub fn save(&mut self, matters: impl Fn(VReg) -> bool) -> Facts {
        self.touched.sort();
        self.touched.dedup();
        let mut renumbered = vec![UNKNOWN; (self.next_number - FIRST_COMPUTED) as usize];
        let mut fresh = FIRST_COMPUTED..;
        let facts = self.touched.iter().filter_map(|&index| {
            let is_virtual = (index as usize) < self.vreg_count;
            let mut number = self.numbers[index as usize];
            if is_virtual && !matters(VReg::from_u32(index)) {
                return None;
            }
            if let Some(computed) = number.checked_sub(FIRST_COMPUTED) {
                // Virtual registers come first, so a value that none of them has stays unknown.
                let new = &mut renumbered[computed as usize];
                if is_virtual && *new == UNKNOWN {
                    *new = fresh.next()?;
                }
                number = *new;
            }
            (number != UNKNOWN).then_some((index, number))
        });
        Facts(facts.collect())
    }
}
