//! The state of the register file: which value is in which register, looked up either way.

use crate::palette;
use cranelift_entity::EntityRef;
use mcc_mir::VReg;
use mcc_target::{Reg, RegClass, RegSet, Registers};

/// The registers and their values at one place in the code. Every operation takes constant time.
///
/// ```
/// use mcc_mir::VReg;
/// use mcc_regalloc::local::RegisterFile;
/// use mcc_target::{Abi, RegClass, Registers};
///
/// let (mut file, x) = (RegisterFile::new(Registers::first(3, 3), 1, Abi::LP64D.callee_saved), VReg::from_u32(0));
/// let reg = file.cheapest(file.free(RegClass::Int)).unwrap();
/// file.assign(x, reg);
/// assert_eq!((file.holder(reg), file.free(RegClass::Int).len()), (Some(x), 2));
/// assert_eq!(file.release(x), Some(reg));
/// ```
#[derive(Clone, Debug)]
pub struct RegisterFile {
    registers: Registers,
    occupied: RegSet,
    unsaved: RegSet,
    holders: [Option<VReg>; Reg::COUNT],
    places: Vec<Option<Reg>>,
}

impl RegisterFile {
    /// An empty file, for values with indices below `value_count`. The first use of an `unsaved`
    /// register costs a save and a restore.
    pub fn new(registers: Registers, value_count: usize, unsaved: RegSet) -> RegisterFile {
        let (holders, places) = ([None; Reg::COUNT], vec![None; value_count]);
        RegisterFile { registers, occupied: RegSet::EMPTY, unsaved, holders, places }
    }

    /// The register that `value` is in.
    pub fn place(&self, value: VReg) -> Option<Reg> {
        self.places[value.index()]
    }

    /// The value that is in `reg`.
    pub fn holder(&self, reg: Reg) -> Option<VReg> {
        self.holders[reg.index()]
    }

    /// The registers of both classes that hold a value.
    pub fn occupied(&self) -> RegSet {
        self.occupied
    }

    /// The allocatable registers of `class` that hold none.
    pub fn free(&self, class: RegClass) -> RegSet {
        self.registers.of(class) - self.occupied
    }

    /// The one of `choices` that costs least to use.
    pub fn cheapest(&self, choices: RegSet) -> Option<Reg> {
        palette::unhinted(choices, self.unsaved)
    }

    /// Puts `value`, which is in no register, into `reg`, which is free.
    #[inline]
    pub fn assign(&mut self, value: VReg, reg: Reg) {
        debug_assert!(self.place(value).is_none() && !self.occupied.contains(reg));
        self.occupied.insert(reg);
        self.unsaved.remove(reg);
        self.holders[reg.index()] = Some(value);
        self.places[value.index()] = Some(reg);
    }

    /// Takes `value` out of its register, if it has one, and returns that.
    #[inline]
    pub fn release(&mut self, value: VReg) -> Option<Reg> {
        let reg = self.places[value.index()].take()?;
        self.occupied.remove(reg);
        self.holders[reg.index()] = None;
        Some(reg)
    }

    /// Empties `reg`, and returns what it held.
    #[inline]
    pub fn vacate(&mut self, reg: Reg) -> Option<VReg> {
        self.holder(reg).inspect(|&value| _ = self.release(value))
    }
}
