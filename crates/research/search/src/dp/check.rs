//! Proves that a second choice of instructions computes what the first did. It knows no pattern.
//!
//! A register that only one of the two functions defines is a *temporary*. Without the instructions that
//! define those, the two must pair up in order. Where a pair differs, each side is written out as a sum of
//! registers times numbers, modulo 2⁶⁴, and the sums must be equal:
//!
//!   `c = 10; r = mul x, c` and `s = slli x, 3; t = slli x, 1; r = add s, t` are both `10·x`

use cranelift_entity::SecondaryMap;
use mcc_mir::{Form, Function, Immediate, Inst, Op, Operand, VReg};
use mcc_target::Opcode::*;
use std::collections::BTreeMap;

/// Each register with its factor. `None` stands for the number 1.
type Sum = BTreeMap<Option<VReg>, i64>;

type Definitions<'a> = SecondaryMap<VReg, Option<&'a Inst>>;

/// One function, seen against the other.
struct Side<'a> {
    own: &'a Definitions<'a>,
    other: &'a Definitions<'a>,
}

/// Checks that `after` is `before` with some instructions replaced by others that give the same bits.
pub fn check(before: &Function, after: &Function) -> Result<(), String> {
    mcc_mir::verify(after)?;
    if [before.form, after.form] != [Form::Ssa; 2] || before.blocks.len() != after.blocks.len() {
        return Err("instructions were selected again outside SSA form, or the blocks changed".into());
    }
    let (first, second) = (definitions(before), definitions(after));
    let (first, second) = (Side { own: &first, other: &second }, Side { own: &second, other: &first });
    for ((block, old), new) in before.blocks.iter().zip(after.blocks.values()) {
        let [olds, news] = [(&first, old), (&second, new)].map(|(side, data)| {
            data.insts.iter().filter(|inst| !side.is_temporary(inst)).collect::<Vec<_>>()
        });
        if olds.len() != news.len() || old.successors != new.successors || old.parameters != new.parameters {
            return Err(format!("{block} gained or lost more than temporaries"));
        }
        for (old, new) in olds.into_iter().zip(news).filter(|(old, new)| old != new) {
            let meaning = first.meaning(old);
            if meaning.is_none() || meaning != second.meaning(new) {
                return Err(format!("{} in {block} does not compute what {} did", new.id, old.id));
            }
        }
    }
    Ok(())
}

fn definitions(function: &Function) -> Definitions<'_> {
    let mut definitions = SecondaryMap::new();
    function.insts().for_each(|inst| inst.defined().for_each(|vreg| definitions[vreg] = Some(inst)));
    definitions
}

fn is_word(inst: &Inst) -> bool {
    matches!(inst.op, Op::Machine(Addw | Subw | Mulw | Slliw))
}

/// `first` times `factor`, plus `second`.
fn combine(first: Sum, factor: i64, mut second: Sum) -> Sum {
    for (term, times) in first {
        let sum = second.entry(term).or_default();
        *sum = sum.wrapping_add(times.wrapping_mul(factor));
    }
    second
}

/// All that an instruction does.
#[derive(PartialEq)]
struct Meaning<'a> {
    results: &'a [Operand],
    /// What it computes, or the address that it reaches.
    sum: Sum,
    /// Whether the result is the lower half of the sum, sign-extended.
    is_word: bool,
    /// For a load or store: which it is, what it touches, and what it writes.
    access: Option<(Op, mcc_mir::Memory, &'a [Operand])>,
}

impl Side<'_> {
    fn is_temporary(&self, inst: &Inst) -> bool {
        inst.def_count == 1
            && inst.memory.is_none()
            && !inst.has_effect()
            && inst.defined().all(|vreg| self.other[vreg].is_none())
    }

    fn meaning<'a>(&self, inst: &'a Inst) -> Option<Meaning<'a>> {
        let is_word = is_word(inst);
        let (mut sum, access) = match (inst.memory, inst.immediate) {
            (Some(memory), Immediate::Int(offset)) => {
                let (base, data) = inst.uses().split_first()?;
                (
                    combine([(None, offset)].into(), 1, self.operand(*base, false)?),
                    Some((inst.op, memory, data)),
                )
            }
            _ => (self.result(inst, is_word)?, None),
        };
        sum.values_mut().filter(|_| is_word).for_each(|factor| *factor &= i64::from(u32::MAX));
        sum.retain(|_, factor| *factor != 0);
        Some(Meaning { results: inst.defs(), sum, is_word, access })
    }

    /// What `inst` computes, or its `lower_half`, if that is a sum.
    fn result(&self, inst: &Inst, lower_half: bool) -> Option<Sum> {
        let operand = |index: usize| self.operand(*inst.uses().get(index)?, lower_half);
        let number = |sum: Sum| sum.keys().all(Option::is_none).then(|| sum.values().sum::<i64>());
        Some(match (inst.op, inst.immediate) {
            _ if is_word(inst) && !lower_half => return None,
            (Op::Constant, Immediate::Int(number)) => [(None, number)].into(),
            (Op::Machine(Addi), Immediate::Int(number)) => combine([(None, number)].into(), 1, operand(0)?),
            (Op::Machine(Slli | Slliw), Immediate::Int(amount)) => {
                combine(operand(0)?, 1 << amount, Sum::new())
            }
            (Op::Machine(Add | Addw), _) => combine(operand(0)?, 1, operand(1)?),
            (Op::Machine(Sub | Subw), _) => combine(operand(1)?, -1, operand(0)?),
            (Op::Machine(Sh1add), _) => combine(operand(0)?, 2, operand(1)?),
            (Op::Machine(Sh2add), _) => combine(operand(0)?, 4, operand(1)?),
            (Op::Machine(Sh3add), _) => combine(operand(0)?, 8, operand(1)?),
            (Op::Machine(Mul | Mulw), _) => match number(operand(1)?) {
                Some(factor) => combine(operand(0)?, factor, Sum::new()),
                None => combine(operand(1)?, number(operand(0)?)?, Sum::new()),
            },
            _ => return None,
        })
    }

    /// Writes out temporaries, and the numbers and offsets that both functions have. Anything else stands for itself.
    fn operand(&self, operand: Operand, lower_half: bool) -> Option<Sum> {
        let (mut next, mut offset) = (operand.vreg.expand(), 0i64);
        let term = loop {
            let Some(vreg) = next else { break Sum::new() };
            let Some(inst) = self.own[vreg] else { break [(next, 1)].into() };
            match (inst.op, inst.immediate) {
                _ if self.other[vreg].is_none() => break self.result(inst, lower_half)?,
                (Op::Constant | Op::Machine(Addi), Immediate::Int(number))
                    if self.other[vreg] == Some(inst) =>
                {
                    (next, offset) = (inst.used().next(), offset.wrapping_add(number));
                }
                _ => break [(next, 1)].into(),
            }
        };
        Some(combine([(None, offset)].into(), 1, term))
    }
}
