//! The spill code of one value within a window.
//!
//! Each load defines a new register, so SSA form survives. The value's old name stays with the
//! piece that meets the rest of the function: the last if it lives on, and otherwise the first.

use mcc_mir::{Function, Inst, Log, Operand, Site, VReg, rename};
use mcc_regalloc::Event;
use mcc_regalloc::moves::{Location, move_between};

/// What has become of a value so far, as its window is written from first to last.
pub struct Pieces {
    whole: VReg,
    /// The name of the current piece.
    pub name: VReg,
    /// Where a load finds it.
    home: Option<Location>,
    loads_left: usize,
    lives_on: bool,
}

impl Pieces {
    /// For a value that is to be loaded so many times. It has a `home` already if it needs no store.
    pub fn new(
        function: &mut Function,
        whole: VReg,
        home: Option<Location>,
        loads: usize,
        lives_on: bool,
        log: &mut Log,
    ) -> Pieces {
        if loads > 0 {
            log.record(|| match home {
                Some(Location::Constant(_)) => Event::Rematerialised(whole),
                _ => Event::Spilled(whole, (loads + usize::from(home.is_none())) as f32),
            });
        }
        let name = if loads > 0 && lives_on { function.split_off(whole, log) } else { whole };
        Pieces { whole, name, home, loads_left: loads, lives_on }
    }

    /// Makes those of `operands` that name the value name the current piece.
    pub fn rename(&self, operands: &mut [Operand]) {
        rename(operands, self.whole, self.name);
    }

    /// A store of the current piece to a new slot.
    pub fn store(&mut self, function: &mut Function, site: Site) -> Inst {
        let slot = function.add_spill_slot(function[self.name].variable);
        self.home = Some(Location::Slot(slot));
        function.adopt(Inst::spill(slot, self.name, site))
    }

    /// The load that starts the next piece.
    pub fn load(&mut self, function: &mut Function, site: Site, log: &mut Log) -> Inst {
        self.loads_left -= 1;
        let takes_over = self.loads_left == 0 && self.lives_on;
        self.name = if takes_over { self.whole } else { function.split_off(self.whole, log) };
        function.adopt(move_between(self.name.into(), self.home.expect("a store comes before a load"), site))
    }
}
