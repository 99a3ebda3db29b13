//! A set of virtual registers that is as cheap to clear and to list as it is to change.
//!
//! Source: Briggs and Torczon, *An Efficient Representation for Sparse Sets*.

use cranelift_entity::EntityRef;
use mcc_mir::VReg;

/// The members in a list, and for each register a guess at its place there.
pub struct LiveSet {
    members: Vec<VReg>,
    places: Vec<u32>,
}

impl LiveSet {
    /// An empty set, for registers with indices below `count`.
    pub fn new(count: usize) -> LiveSet {
        LiveSet { members: Vec::new(), places: vec![0; count] }
    }

    pub fn members(&self) -> &[VReg] {
        &self.members
    }

    pub fn contains(&self, vreg: VReg) -> bool {
        self.members.get(self.places[vreg.index()] as usize) == Some(&vreg)
    }

    pub fn insert(&mut self, vreg: VReg) {
        if !self.contains(vreg) {
            self.places[vreg.index()] = self.members.len() as u32;
            self.members.push(vreg);
        }
    }

    /// Returns whether `vreg` was a member.
    pub fn remove(&mut self, vreg: VReg) -> bool {
        let was_member = self.contains(vreg);
        if was_member {
            let place = self.places[vreg.index()];
            self.places[self.members[self.members.len() - 1].index()] = place;
            self.members.swap_remove(place as usize);
        }
        was_member
    }

    /// Makes `vregs` the only members.
    pub fn reset(&mut self, vregs: impl IntoIterator<Item = VReg>) {
        self.members.clear();
        vregs.into_iter().for_each(|vreg| self.insert(vreg));
    }
}
