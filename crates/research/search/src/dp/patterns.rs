//! Other instructions for what selection chose, where the better choice depends on the schedule.
//!
//! | Selected | Alternative | Wins when |
//! |---|---|---|
//! | `x * c` | Shifts and a sum, or `shNadd` | The multiplier's latency shows |
//! | `(x << n) + y` | `shNadd` | Issue slots are short |
//! | `shNadd` | `(x << n) + y` | Its pipe is busy |
//! | `(a + b) + c` | `(a + c) + b`, `(b + c) + a` | `a` or `b` comes last |
//! | `load 4(p + 8)` | `load 12(p)` | The sum is on the critical path |
//!
//! All give the same bits. Fusing or parting a floating-point multiplication and addition would not,
//! and a program's output must not depend on the strategy.

use cranelift_entity::SecondaryMap;
use mcc_mir::{Form, Function, Immediate, Inst, Op, VReg};
use mcc_target::Opcode::{self, *};
use mcc_target::{Isa, fits_immediate};
use smallvec::{SmallVec, smallvec};

const SHIFTED_SUMS: [Opcode; 3] = [Sh1add, Sh2add, Sh3add];

/// What an instruction of an alternative reads.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    /// A register of the function.
    Register(VReg),
    /// The result of an earlier instruction of the alternative, by its index.
    Part(usize),
}

use Source::{Part, Register};

/// An instruction of an alternative. The last has the result of the pattern's root.
#[derive(Clone, Debug)]
pub struct Piece {
    pub opcode: Opcode,
    pub sources: SmallVec<[Source; 2]>,
    pub immediate: Immediate,
}

/// Instructions that can stand in for a pattern.
pub type Alternative = Vec<Piece>;

/// Some selected instructions, and the other ways to do their work.
pub struct Pattern {
    /// The position of an instruction whose result only the root reads, and which goes with it.
    pub inner: Option<usize>,
    pub alternatives: Vec<Alternative>,
}

/// Finds the patterns of one function.
pub struct Matcher {
    isa: Isa,
    is_ssa: bool,
    numbers: SecondaryMap<VReg, Option<i64>>,
    use_counts: SecondaryMap<VReg, u32>,
}

fn binary(opcode: Opcode, left: Source, right: Source) -> Piece {
    Piece { opcode, sources: smallvec![left, right], immediate: Immediate::None }
}

fn shift(opcode: Opcode, source: Source, amount: u32) -> Piece {
    Piece { opcode, sources: smallvec![source], immediate: Immediate::Int(amount.into()) }
}

/// The registers that `inst` reads, if they are `N` and none is `zero`.
fn sources<const N: usize>(inst: &Inst) -> Option<[VReg; N]> {
    let registers: SmallVec<[VReg; 3]> = inst.used().collect();
    registers[..].try_into().ok().filter(|_| inst.uses().len() == N)
}

fn number(inst: &Inst) -> Option<i64> {
    if let Immediate::Int(number) = inst.immediate { Some(number) } else { None }
}

impl Matcher {
    pub fn new(function: &Function, isa: Isa) -> Matcher {
        let (mut numbers, mut use_counts) = (SecondaryMap::new(), SecondaryMap::new());
        for inst in function.insts() {
            inst.used().for_each(|vreg| use_counts[vreg] += 1);
            inst.defined().filter(|_| inst.op == Op::Constant).for_each(|vreg| numbers[vreg] = number(inst));
        }
        Matcher { isa, is_ssa: function.form == Form::Ssa, numbers, use_counts }
    }

    /// The pattern whose root is the last of `insts`. It may look at those of the others that are `free`.
    pub fn find(&self, insts: &[Inst], is_free: impl Fn(usize) -> bool) -> Option<Pattern> {
        let (root, earlier) = insts.split_last().filter(|_| self.is_ssa)?;
        let Op::Machine(opcode) = root.op else { return None };
        let definition = |vreg: VReg| {
            let position = earlier.iter().rposition(|inst| inst.defined().any(|it| it == vreg))?;
            is_free(position).then_some((position, &earlier[position]))
        };
        let private = |vreg: VReg| definition(vreg).filter(|_| self.use_counts[vreg] == 1);
        if opcode.memory_width().is_some() {
            let base = root.uses().first()?.vreg.expand()?;
            let alternatives = vec![folded_offset(root, opcode, definition(base)?.1)?];
            return Some(Pattern { inner: private(base).map(|it| it.0), alternatives });
        }
        let [a, b] = sources(root)?;
        if let Some(index) = SHIFTED_SUMS.iter().position(|&it| it == opcode) {
            let parted = vec![shift(Slli, Register(a), index as u32 + 1), binary(Add, Part(0), Register(b))];
            return Some(Pattern { inner: None, alternatives: vec![parted] });
        }
        [(a, b), (b, a)].into_iter().find_map(|(first, second)| {
            let alternatives = match opcode {
                Mul | Mulw => self.products(second, self.numbers[first]?, opcode == Mulw),
                Add | Addw => self.sums(opcode, private(first)?.1, second)?,
                _ => return None,
            };
            (!alternatives.is_empty()).then(|| Pattern { inner: private(first).map(|it| it.0), alternatives })
        })
    }

    /// Ways to add `last` by `opcode` to the result of `inner`.
    fn sums(&self, opcode: Opcode, inner: &Inst, last: VReg) -> Option<Vec<Alternative>> {
        if inner.op == Op::Machine(Slli) && opcode == Add && self.isa.zba {
            let ([scaled], index) = (sources(inner)?, usize::try_from(number(inner)? - 1).ok()?);
            return Some(vec![vec![binary(*SHIFTED_SUMS.get(index)?, Register(scaled), Register(last))]]);
        }
        let [a, b] = sources(inner).filter(|_| [Add, opcode].map(Op::Machine).contains(&inner.op))?;
        let regrouped = |(early, late)| {
            vec![binary(Add, Register(early), Register(last)), binary(opcode, Part(0), Register(late))]
        };
        Some([(a, b), (b, a)].map(regrouped).into())
    }

    /// Ways to multiply `value` by `factor`, as a `word` or not.
    fn products(&self, value: VReg, factor: i64, word: bool) -> Vec<Alternative> {
        let Some(factor) = u32::try_from(factor).ok().filter(|&factor| factor > 2 && factor < 1 << 31) else {
            return Vec::new();
        };
        let (value, low) = (Register(value), factor.trailing_zeros());
        let (odd, [add, subtract, last_shift]) =
            (factor >> low, if word { [Addw, Subw, Slliw] } else { [Add, Sub, Slli] });
        let mut alternatives = Vec::new();
        let near_power = [(odd - 1, add), (odd + 1, subtract)].into_iter().find(|it| it.0.is_power_of_two());
        if let Some((power, opcode)) = near_power {
            let high = shift(Slli, value, power.ilog2() + low);
            alternatives.push(match low {
                0 => vec![high, binary(opcode, Part(0), value)],
                _ => vec![high, shift(Slli, value, low), binary(opcode, Part(0), Part(1))],
            });
        }
        let times = |by: u32, source| {
            let index = [3, 5, 9].iter().position(|&it| it == by).filter(|_| self.isa.zba)?;
            Some(binary(SHIFTED_SUMS[index], source, source))
        };
        let twice = |by: u32| {
            Some(vec![times(by, value)?, times(factor / by, Part(0))?]).filter(|_| factor % by == 0)
        };
        let scaled = (word || low > 0).then(|| shift(last_shift, Part(0), low));
        alternatives.extend(times(odd, value).map(|sum| [sum].into_iter().chain(scaled).collect()));
        alternatives.extend([3, 5, 9].into_iter().filter(|_| !word).find_map(twice));
        alternatives
    }
}

/// `access`, with the number that `sum` adds to make its base taken into its offset.
fn folded_offset(access: &Inst, opcode: Opcode, sum: &Inst) -> Option<Alternative> {
    let [base] = sources(sum).filter(|_| sum.op == Op::Machine(Addi))?;
    let offset = number(access)?.checked_add(number(sum)?).filter(|&offset| fits_immediate(offset))?;
    let mut read: SmallVec<_> = smallvec![Register(base)];
    if opcode.is_store() {
        let [address, data] = sources(access)?;
        read.push(Some(Register(data)).filter(|_| data != address)?);
    }
    Some(vec![Piece { opcode, sources: read, immediate: Immediate::Int(offset) }])
}
