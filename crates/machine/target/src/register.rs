//! The 64 registers of RV64G, and sets of them.
//!
//! Both files share one numbering, `x0`..`x31` and then `f0`..`f31`, so a table indexed by register
//! has 64 rows and a set of registers is one machine word.

use derive_more::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};
use std::fmt;
use std::ops::{Sub, SubAssign};

/// One of the two register files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum RegClass {
    /// `x0`..`x31`.
    Int,
    /// `f0`..`f31`.
    Float,
}

impl RegClass {
    /// Every class.
    pub const ALL: [RegClass; 2] = [RegClass::Int, RegClass::Float];

    /// Every register of this class.
    pub const fn registers(self) -> RegSet {
        RegSet(0xffff_ffff << (32 * self as usize))
    }
}

/// A physical register. The default is `zero`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reg(u8);

/// Declares a constant for each register, and the table of their names.
macro_rules! registers {
    ($($constant:ident $name:ident)*) => {
        #[allow(clippy::upper_case_acronyms)]
        enum Index { $($constant),* }

        impl Reg {
            $(#[doc = concat!("`", stringify!($name), "`")] pub const $constant: Reg = Reg(Index::$constant as u8);)*
        }

        const NAMES: [&str; Reg::COUNT] = [$(stringify!($name)),*];

        fn from_abi_name(name: &str) -> Option<Reg> {
            match name {
                $(stringify!($name) => Some(Reg::$constant),)*
                _ => None,
            }
        }
    };
}

registers! {
    ZERO zero  RA ra    SP sp    GP gp    TP tp    T0 t0    T1 t1      T2 t2
    S0 s0      S1 s1    A0 a0    A1 a1    A2 a2    A3 a3    A4 a4      A5 a5
    A6 a6      A7 a7    S2 s2    S3 s3    S4 s4    S5 s5    S6 s6      S7 s7
    S8 s8      S9 s9    S10 s10  S11 s11  T3 t3    T4 t4    T5 t5      T6 t6
    FT0 ft0    FT1 ft1  FT2 ft2  FT3 ft3  FT4 ft4  FT5 ft5  FT6 ft6    FT7 ft7
    FS0 fs0    FS1 fs1  FA0 fa0  FA1 fa1  FA2 fa2  FA3 fa3  FA4 fa4    FA5 fa5
    FA6 fa6    FA7 fa7  FS2 fs2  FS3 fs3  FS4 fs4  FS5 fs5  FS6 fs6    FS7 fs7
    FS8 fs8    FS9 fs9  FS10 fs10  FS11 fs11  FT8 ft8  FT9 ft9  FT10 ft10  FT11 ft11
}

impl Reg {
    /// How many registers there are in both classes together.
    pub const COUNT: usize = 64;
    /// The frame pointer, another name for `s0`.
    pub const FP: Reg = Reg::S0;

    /// Register `number` (0..32) of `class`.
    pub const fn new(class: RegClass, number: u8) -> Reg {
        assert!(number < 32, "a register file has 32 registers");
        Reg(32 * class as u8 + number)
    }

    /// The inverse of [`Reg::index`].
    pub const fn from_index(index: usize) -> Reg {
        assert!(index < Reg::COUNT, "there are 64 registers");
        Reg(index as u8)
    }

    /// The position among all registers: 0..32 for integers, 32..64 for floating point.
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The position within its own class, as instructions encode it.
    pub const fn number(self) -> u8 {
        self.0 % 32
    }

    /// The file that holds this register.
    pub const fn class(self) -> RegClass {
        if self.0 < 32 { RegClass::Int } else { RegClass::Float }
    }

    /// The psABI name, such as `a0`.
    pub const fn name(self) -> &'static str {
        NAMES[self.index()]
    }

    /// Reads a psABI name (`a0`, `fp`) or a numbered one (`x10`, `f3`).
    pub fn parse(name: &str) -> Option<Reg> {
        if name == "fp" {
            return Some(Reg::FP);
        }
        from_abi_name(name).or_else(|| {
            let (class, digits) = match name.split_at_checked(1)? {
                ("x", digits) => (RegClass::Int, digits),
                ("f", digits) => (RegClass::Float, digits),
                _ => return None,
            };
            let canonical = digits == "0" || !digits.starts_with(['0', '+']);
            digits
                .parse()
                .ok()
                .filter(|&number| canonical && number < 32)
                .map(|number| Reg::new(class, number))
        })
    }
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A set of registers. Iteration is in the order of [`Reg::index`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, BitAnd, BitAndAssign, BitOr, BitOrAssign, Not)]
pub struct RegSet(u64);

impl RegSet {
    /// No register.
    pub const EMPTY: RegSet = RegSet(0);
    /// Every register of both classes.
    pub const ALL: RegSet = RegSet(u64::MAX);

    /// The set of the listed registers.
    pub const fn of(registers: &[Reg]) -> RegSet {
        match registers {
            [] => RegSet::EMPTY,
            [first, rest @ ..] => RegSet::of(rest).with(*first),
        }
    }

    /// The set in which bit *i* stands for the register of index *i*.
    pub const fn from_bits(bits: u64) -> RegSet {
        RegSet(bits)
    }

    /// The inverse of [`RegSet::from_bits`].
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// This set and `register`.
    pub const fn with(self, register: Reg) -> RegSet {
        RegSet(self.0 | 1 << register.0)
    }

    /// This set less `register`.
    pub const fn without(self, register: Reg) -> RegSet {
        RegSet(self.0 & !(1 << register.0))
    }

    /// `self | other`, for constants.
    pub const fn union(self, other: RegSet) -> RegSet {
        RegSet(self.0 | other.0)
    }

    /// `self - other`, for constants.
    pub const fn difference(self, other: RegSet) -> RegSet {
        RegSet(self.0 & !other.0)
    }

    /// Adds `register`.
    pub fn insert(&mut self, register: Reg) {
        *self = self.with(register);
    }

    /// Takes out `register`.
    pub fn remove(&mut self, register: Reg) {
        *self = self.without(register);
    }

    /// Whether `register` is a member.
    pub const fn contains(self, register: Reg) -> bool {
        self.0 >> register.0 & 1 == 1
    }

    /// The number of members.
    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether there is no member.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The member of lowest index.
    pub const fn first(self) -> Option<Reg> {
        if self.is_empty() { None } else { Some(Reg(self.0.trailing_zeros() as u8)) }
    }

    /// The members, lowest index first.
    pub fn iter(self) -> RegSetIter {
        RegSetIter(self)
    }
}

/// The members of a [`RegSet`].
#[derive(Clone, Debug)]
pub struct RegSetIter(RegSet);

impl Iterator for RegSetIter {
    type Item = Reg;

    fn next(&mut self) -> Option<Reg> {
        self.0.first().inspect(|&register| self.0.remove(register))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl ExactSizeIterator for RegSetIter {}

impl IntoIterator for RegSet {
    type Item = Reg;
    type IntoIter = RegSetIter;

    fn into_iter(self) -> RegSetIter {
        self.iter()
    }
}

impl FromIterator<Reg> for RegSet {
    fn from_iter<I: IntoIterator<Item = Reg>>(registers: I) -> RegSet {
        registers.into_iter().fold(RegSet::EMPTY, RegSet::with)
    }
}

impl Extend<Reg> for RegSet {
    fn extend<I: IntoIterator<Item = Reg>>(&mut self, registers: I) {
        *self |= registers.into_iter().collect();
    }
}

impl From<Reg> for RegSet {
    fn from(register: Reg) -> RegSet {
        RegSet::EMPTY.with(register)
    }
}

impl Sub for RegSet {
    type Output = RegSet;

    fn sub(self, other: RegSet) -> RegSet {
        self & !other
    }
}

impl SubAssign for RegSet {
    fn sub_assign(&mut self, other: RegSet) {
        *self &= !other;
    }
}

impl fmt::Debug for RegSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_parse_back() {
        for register in RegSet::ALL {
            assert_eq!(Reg::parse(register.name()), Some(register));
        }
        assert_eq!(["x10", "f10", "fp"].map(Reg::parse), [Reg::A0, Reg::FA0, Reg::S0].map(Some));
        assert_eq!(["x32", "x01", "x+1", "f", "", "é"].map(Reg::parse), [None; 6]);
    }

    #[test]
    fn set_operators() {
        let (a, b) = (RegSet::of(&[Reg::FT11, Reg::A0]), RegSet::of(&[Reg::A0, Reg::RA]));
        assert_eq!(Vec::from_iter(a | b), [Reg::RA, Reg::A0, Reg::FT11]);
        assert_eq!(a & b, Reg::A0.into());
        assert_eq!(a - b, a & RegClass::Float.registers());
        assert_eq!((!a).len(), 62);
    }
}
