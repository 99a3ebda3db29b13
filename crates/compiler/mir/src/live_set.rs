//! The registers that are live at one point, for a walk backwards through a block.
//!
//! It is as cheap to clear and to list as it is to change.
//! Source: Briggs and Torczon, *An Efficient Representation for Sparse Sets*.

use crate::{Function, Inst, VReg};
use cranelift_entity::EntityRef;
use mcc_target::{PerClass, RegClass};

/// The members in a list, and for each register a guess at its place there.
pub struct LiveSet {
    members: Vec<VReg>,
    places: Vec<(u32, RegClass)>,
    counts: PerClass<i32>,
}

impl LiveSet {
    /// An empty set, for the registers that `function` has now.
    pub fn new(function: &Function) -> LiveSet {
        let places = function.vregs.values().map(|data| (0, data.class)).collect();
        LiveSet { members: Vec::new(), places, counts: PerClass::default() }
    }

    /// Makes `vregs` the only members. A walk starts with those that are [live out](crate::Liveness::live_out).
    pub fn reset(&mut self, vregs: &[VReg]) {
        self.members.clear();
        self.counts = PerClass::default();
        for &vreg in vregs {
            self.insert(vreg);
        }
    }

    /// Goes from just after `inst` to just before it. Only the registers that are `wanted` become members.
    #[inline]
    pub fn step_back(&mut self, inst: &Inst, wanted: impl Fn(VReg) -> bool) {
        for vreg in inst.defined() {
            self.remove(vreg);
        }
        for vreg in inst.used().filter(|&vreg| wanted(vreg)) {
            self.insert(vreg);
        }
    }

    /// In no particular order.
    pub fn members(&self) -> &[VReg] {
        &self.members
    }

    /// How many members each class has: the register pressure.
    pub fn counts(&self) -> PerClass<i32> {
        self.counts
    }

    /// Whether `vreg` is a member.
    pub fn contains(&self, vreg: VReg) -> bool {
        self.members.get(self.places[vreg.index()].0 as usize) == Some(&vreg)
    }

    /// Adds `vreg`, unless it is a member.
    pub fn insert(&mut self, vreg: VReg) {
        if !self.contains(vreg) {
            let (place, class) = &mut self.places[vreg.index()];
            *place = self.members.len() as u32;
            self.members.push(vreg);
            self.counts[*class] += 1;
        }
    }

    /// Removes `vreg`, if it is a member.
    pub fn remove(&mut self, vreg: VReg) {
        if self.contains(vreg) {
            let (place, class) = self.places[vreg.index()];
            self.places[self.members[self.members.len() - 1].index()].0 = place;
            self.members.swap_remove(place as usize);
            self.counts[class] -= 1;
        }
    }
}
