//! Comparisons: as values, fused into branches, and fused into selects.

use super::{Selector, class_of};
use mcc_ir::Condition::{self, *};
use mcc_ir::{self as ir, BinaryOp, Type, Value};
use mcc_mir::{Immediate, Op, Operand};
use mcc_target::{Class, Opcode, fits_immediate};
use smallvec::SmallVec;

/// A branch and its two registers.
type Test = (Opcode, [Operand; 2]);

fn inverted(branch: Opcode) -> Opcode {
    branch.inverted_branch().expect("a test is a branch")
}

impl Selector<'_> {
    /// Puts a constant on the right.
    fn orient(&self, condition: Condition, left: Value, right: Value) -> (Condition, Value, Value) {
        if self.source.as_int(left).is_some() {
            (condition.swapped(), right, left)
        } else {
            (condition, left, right)
        }
    }

    /// The comparison as 1 or 0.
    pub(super) fn compare(&mut self, condition: Condition, left: Value, right: Value) -> Operand {
        if condition.is_float() {
            let answer = self.compare_floats(condition, left, right);
            return if condition == FloatNotEqual {
                self.apply_immediate(Opcode::Xori, answer, 1)
            } else {
                answer
            };
        }
        let (condition, left, right) = self.orient(condition, left, right);
        let number = self.source.as_int(right);
        if matches!(condition, Equal | NotEqual) {
            let source = self.operand(left);
            let difference = match number {
                Some(0) => source,
                Some(number) if fits_immediate(number) => self.apply_immediate(Opcode::Xori, source, number),
                _ => {
                    let right = self.operand(right);
                    self.apply(Opcode::Xor, &[source, right])
                }
            };
            return match condition {
                Equal => self.apply_immediate(Opcode::Sltiu, difference, 1),
                _ => self.apply(Opcode::Sltu, &[Operand::zero(), difference]),
            };
        }
        let (less, less_immediate) =
            if condition.is_signed() { (Opcode::Slt, Opcode::Slti) } else { (Opcode::Sltu, Opcode::Sltiu) };
        // `x <= c` is `x < c + 1`, unless that wraps round.
        let bound = match condition {
            Less | Below | GreaterEqual | AboveEqual => number,
            LessEqual | BelowEqual => {
                number.filter(|&number| number != -1 || condition == LessEqual).and_then(|n| n.checked_add(1))
            }
            _ => None,
        };
        let (answer, is_opposite) = match bound.filter(|&bound| fits_immediate(bound)) {
            Some(bound) => {
                let left = self.operand(left);
                (
                    self.apply_immediate(less_immediate, left, bound),
                    matches!(condition, GreaterEqual | AboveEqual),
                )
            }
            None => {
                let as_written = matches!(condition, Less | Below | GreaterEqual | AboveEqual);
                let answer = self.apply_to(less, &if as_written { [left, right] } else { [right, left] });
                (answer, !matches!(condition, Less | Below | Greater | Above))
            }
        };
        if is_opposite { self.apply_immediate(Opcode::Xori, answer, 1) } else { answer }
    }

    /// A branch that is taken if `value` is not zero.
    pub(super) fn test(&mut self, value: Value) -> Test {
        let inst = &self.source[value];
        let ir::Op::Compare(condition) = inst.op else { return self.test_bits(value) };
        if condition.is_float() {
            let answer = match condition {
                FloatNotEqual => self.compare_floats(condition, inst.args[0], inst.args[1]),
                _ => self.operand(value),
            };
            return (
                if condition == FloatNotEqual { Opcode::Beq } else { Opcode::Bne },
                [answer, Operand::zero()],
            );
        }
        let (condition, left, right) = self.orient(condition, inst.args[0], inst.args[1]);
        // Where it can, compare with zero, which needs no register.
        let (condition, right) = match (condition, self.source.as_int(right)) {
            (NotEqual | Above, Some(0)) | (AboveEqual, Some(1)) => return self.test_bits(left),
            (Equal | BelowEqual, Some(0)) | (Below, Some(1)) => {
                let (branch, operands) = self.test_bits(left);
                return (inverted(branch), operands);
            }
            (Less, Some(1)) => (LessEqual, Operand::zero()),
            (GreaterEqual, Some(1)) => (Greater, Operand::zero()),
            (Greater, Some(-1)) => (GreaterEqual, Operand::zero()),
            (LessEqual, Some(-1)) => (Less, Operand::zero()),
            _ => (condition, self.operand(right)),
        };
        let left = self.operand(left);
        match condition {
            Equal => (Opcode::Beq, [left, right]),
            NotEqual => (Opcode::Bne, [left, right]),
            Less => (Opcode::Blt, [left, right]),
            GreaterEqual => (Opcode::Bge, [left, right]),
            Below => (Opcode::Bltu, [left, right]),
            AboveEqual => (Opcode::Bgeu, [left, right]),
            Greater => (Opcode::Blt, [right, left]),
            LessEqual => (Opcode::Bge, [right, left]),
            Above => (Opcode::Bltu, [right, left]),
            _ => (Opcode::Bgeu, [right, left]),
        }
    }

    /// A mask too large for `andi` is often tested with one shift.
    fn test_bits(&mut self, value: Value) -> Test {
        let ty = self.source[value].ty;
        let masked = self.source.as_binary_with_int(value, BinaryOp::And);
        if let Some((source, mask)) =
            masked.filter(|&(_, mask)| self.is_private(value) && !fits_immediate(mask))
        {
            let mask = ty.unsigned(mask);
            let down = if ty == Type::I32 { Opcode::Srliw } else { Opcode::Srli };
            let plan = match mask {
                _ if mask.is_power_of_two() => Some((Opcode::Blt, Opcode::Slli, mask.leading_zeros())),
                _ if mask & mask.wrapping_add(1) == 0 => {
                    Some((Opcode::Bne, Opcode::Slli, mask.leading_zeros()))
                }
                _ if mask == ty.unsigned(-1 << mask.trailing_zeros()) => {
                    Some((Opcode::Bne, down, mask.trailing_zeros()))
                }
                _ => None,
            };
            if let Some((branch, shift, amount)) = plan {
                let source = self.operand(source);
                return (branch, [self.apply_immediate(shift, source, amount.into()), Operand::zero()]);
            }
        }
        (Opcode::Bne, [self.operand(value), Operand::zero()])
    }

    /// How much is gained by making `arm` the instruction that a select branches over.
    fn gain_from_skipping(&self, arm: Value, select: Value) -> u8 {
        let inst = &self.source[arm];
        match inst.op {
            ir::Op::Binary(op) if self.can_fold(arm, select) && self.settings.int_registers >= 5 => {
                let is_simple =
                    op.is_shift() || matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Offset);
                if is_simple || matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) {
                    3 + u8::from(inst.args.iter().any(|arg| self.source[select].args[1..].contains(arg)))
                } else {
                    1
                }
            }
            ir::Op::Int(number) if fits_immediate(number) => 2,
            // A register that lives on would have to be copied if it were the one kept.
            _ => u8::from(!self.is_private(arm) && inst.op != ir::Op::Parameter),
        }
    }

    /// A select: a branch over one instruction, which some cores run without predicting it.
    pub(super) fn choose(&mut self, value: Value) -> Operand {
        if let Some(result) = self.extreme(value) {
            return result;
        }
        let inst = &self.source[value];
        let (condition, mut kept, mut skipped) = (inst.args[0], inst.args[1], inst.args[2]);
        let (mut branch, compared) = match self.settings.int_registers {
            ..4 => (Opcode::Bne, [self.operand(condition), Operand::zero()]),
            _ => self.test(condition),
        };
        if self.gain_from_skipping(kept, value) > self.gain_from_skipping(skipped, value) {
            (kept, skipped, branch) = (skipped, kept, inverted(branch));
        }
        let mut uses: SmallVec<[Operand; 5]> = SmallVec::from_slice(&compared);
        uses.push(self.vreg(kept).into());
        let (operation, immediate) = self.skipped_instruction(skipped, value, &mut uses);
        self.compute(Op::Select { branch, operation }, class_of(inst.ty), &uses, immediate)
    }

    /// The last step in computing `arm`, if it is simple enough, or else a move. Adds its inputs to `uses`.
    fn skipped_instruction(
        &mut self,
        arm: Value,
        select: Value,
        uses: &mut SmallVec<[Operand; 5]>,
    ) -> (Opcode, Immediate) {
        let gain = self.gain_from_skipping(arm, select);
        if let (2, Some(number)) = (gain, self.source.as_int(arm)) {
            uses.push(Operand::zero());
            return (Opcode::Addi, Immediate::Int(number));
        }
        let computed_here = gain >= 3 && self.as_constant(arm).is_none();
        let input = if computed_here { self.integer(arm) } else { self.operand(arm) };
        let is_simple = |op| matches!(op, Op::Machine(opcode) if opcode.class() == Class::Alu);
        if let Some(last) = self.code.pop_if(|last| computed_here && is_simple(last.op))
            && let Op::Machine(operation) = last.op
        {
            uses.extend_from_slice(last.uses());
            return (operation, last.immediate);
        }
        uses.push(input);
        if self.source[arm].ty.is_float() {
            uses.push(input);
            return (Opcode::FsgnjD, Immediate::None);
        }
        (Opcode::Addi, Immediate::Int(0))
    }

    /// Zbb's minimum and maximum.
    fn extreme(&mut self, value: Value) -> Option<Operand> {
        let args = &self.source[value].args;
        let compare = &self.source[args[0]];
        let condition = match compare.op {
            ir::Op::Compare(_) if !self.settings.isa.zbb => return None,
            ir::Op::Compare(condition) if compare.args[..] == args[1..] => condition,
            ir::Op::Compare(condition) if compare.args[..] == [args[2], args[1]] => condition.swapped(),
            _ => return None,
        };
        let opcode = match condition {
            Less | LessEqual => Opcode::Min,
            Greater | GreaterEqual => Opcode::Max,
            Below | BelowEqual => Opcode::Minu,
            Above | AboveEqual => Opcode::Maxu,
            _ => return None,
        };
        Some(self.apply_to(opcode, &args[1..]))
    }
}
