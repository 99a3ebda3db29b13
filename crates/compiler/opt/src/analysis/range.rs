//! What is known of an integer: bounds on its value, and which of its bits can be set.
//!
//! Like a constant, an `I32` is described as sign-extended to 64 bits.

use crate::simplify::fold;
use mcc_ir::{BinaryOp, Condition, MemoryType, Op, Type, UnaryOp, Value};

/// A set of integers that is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    /// No member is less, read as signed.
    pub min: i64,
    /// No member is greater, read as signed.
    pub max: i64,
    /// No member has any other bit set.
    pub bits: i64,
}

/// Every bit up to the highest one set in `number`.
pub fn bits_up_to(number: i64) -> i64 {
    u64::MAX.checked_shr(number.leading_zeros()).unwrap_or(0) as i64
}

/// The ranges of the operands `args` of a pure operation, padded to three.
#[inline]
pub fn operand_ranges(args: &[Value], mut range_of: impl FnMut(Value) -> Range) -> [Range; 3] {
    let mut ranges = [Range::exactly(0); 3];
    for (range, &arg) in ranges.iter_mut().zip(args) {
        *range = range_of(arg);
    }
    ranges
}

impl Range {
    /// Every value of type `ty`.
    pub fn full(ty: Type) -> Range {
        Range::signed(if ty == Type::I32 { 32 } else { 64 })
    }

    /// Every signed number of `width` bits.
    pub fn signed(width: u32) -> Range {
        Range { min: i64::MIN >> (64 - width), max: i64::MAX >> (64 - width), bits: -1 }
    }

    /// Just `number`.
    pub fn exactly(number: i64) -> Range {
        Range { min: number, max: number, bits: number }
    }

    /// The numbers from `min` to `max`.
    pub fn between(min: i64, max: i64) -> Range {
        Range::new(min, max, -1)
    }

    /// Lets the bounds and the bits sharpen each other. Facts can conflict only
    /// where no run goes, and there any answer will do.
    fn new(min: i64, max: i64, bits: i64) -> Range {
        let (min, max) = if bits >= 0 { (min.max(0), max.min(bits)) } else { (min, max) };
        match min {
            _ if min >= max => Range::exactly(min.min(max)),
            0.. if bits & bits_up_to(max) == 0 => Range::exactly(0),
            0.. => Range { min, max, bits: bits & bits_up_to(max) },
            _ => Range { min, max, bits },
        }
    }

    /// What a load gives.
    pub fn loaded(memory: MemoryType, ty: Type) -> Range {
        match memory.size() * 8 {
            width if width >= ty.bits() => Range::full(ty),
            width if memory.is_unsigned() => Range::between(0, (1 << width) - 1),
            width => Range::signed(width),
        }
    }

    /// The only member, if there is just one.
    pub fn constant(self) -> Option<i64> {
        (self.min == self.max).then_some(self.min)
    }

    /// Whether no member is negative.
    pub fn is_non_negative(self) -> bool {
        self.min >= 0
    }

    /// Whether `number` may be a member.
    pub fn admits(self, number: i64) -> bool {
        (self.min..=self.max).contains(&number) && number & !self.bits == 0
    }

    /// Whether every member is within the bounds of `other`.
    pub fn is_within(self, other: Range) -> bool {
        other.min <= self.min && self.max <= other.max
    }

    /// A set with the members of both.
    pub fn union(self, other: Range) -> Range {
        Range { min: self.min.min(other.min), max: self.max.max(other.max), bits: self.bits | other.bits }
    }

    /// A set with the members of `larger`, in which whatever grew since this has gone to its limit or to zero.
    pub fn widened_to(self, larger: Range, ty: Type) -> Range {
        let all = Range::full(ty);
        let min = match larger.min {
            min if min == self.min => min,
            0.. => 0,
            _ => all.min,
        };
        let max = if larger.max == self.max { self.max } else { all.max };
        Range::new(min, max, -1 << larger.bits.trailing_zeros().min(63))
    }

    /// A set with the members that both share.
    pub fn intersection(self, other: Range) -> Range {
        Range::new(self.min.max(other.min), self.max.min(other.max), self.bits & other.bits)
    }

    fn unsigned_bounds(self) -> (u64, u64) {
        if (self.min < 0) == (self.max < 0) { (self.min as u64, self.max as u64) } else { (0, u64::MAX) }
    }

    /// The result of comparing a member of this with one of `other`, if it is always the same.
    pub fn decide(self, condition: Condition, other: Range) -> Option<bool> {
        if matches!(condition, Condition::Equal | Condition::NotEqual) {
            let excludes = |a: Range, b: Range| b.constant().is_some_and(|number| !a.admits(number));
            let apart = self.max < other.min
                || other.max < self.min
                || excludes(self, other)
                || excludes(other, self);
            let same = self.constant().is_some() && self.constant() == other.constant();
            return (apart || same).then_some(same == (condition == Condition::Equal));
        }
        let bounds = |range: Range| match range.unsigned_bounds() {
            (low, high) if condition.is_unsigned() => (low as i64, high as i64),
            _ => (range.min, range.max),
        };
        let (a, b) = (bounds(self), bounds(other));
        let at_one_extreme = fold::compare(condition, a.0, b.1);
        (at_one_extreme == fold::compare(condition, a.1, b.0)).then_some(at_one_extreme)
    }

    /// The members for which `condition` can hold against a member of `other`.
    pub fn given(self, condition: Condition, other: Range) -> Range {
        use Condition::*;
        let strict = i64::from(matches!(condition, Less | Greater | Below | Above));
        let (upper, lower) = (other.max.saturating_sub(strict), other.min.saturating_add(strict));
        let (min, max) = match condition {
            Equal => return self.intersection(other),
            NotEqual if other.constant() == Some(self.min) => (self.min.saturating_add(1), self.max),
            NotEqual if other.constant() == Some(self.max) => (self.min, self.max.saturating_sub(1)),
            Less | LessEqual => (self.min, upper),
            Greater | GreaterEqual => (lower, self.max),
            Below | BelowEqual if other.is_non_negative() => (0, upper),
            Above | AboveEqual if self.is_non_negative() && other.is_non_negative() => (lower, self.max),
            _ => return self,
        };
        let (min, max) = (min.max(self.min), max.min(self.max));
        if min <= max { Range::new(min, max, self.bits) } else { self }
    }

    /// The results of the pure integer operation `op` on operands in the given ranges.
    pub fn of_operation(op: Op, ty: Type, no_signed_wrap: bool, operands: &[Range]) -> Range {
        match (op, operands) {
            (Op::Unary(op), &[a]) => unary(op, ty, a),
            (Op::Binary(op), &[a, b]) => binary(op, ty, no_signed_wrap, a, b),
            (Op::Compare(condition), &[a, b]) if !condition.is_float() => {
                a.decide(condition, b).map_or(Range::between(0, 1), |holds| Range::exactly(holds.into()))
            }
            (Op::Compare(_), _) => Range::between(0, 1),
            (Op::Select, &[condition, a, b]) => {
                match condition.decide(Condition::NotEqual, Range::exactly(0)) {
                    Some(true) => a,
                    Some(false) => b,
                    None => a.union(b),
                }
            }
            _ => Range::full(ty),
        }
    }
}

fn unary(op: UnaryOp, ty: Type, a: Range) -> Range {
    use UnaryOp::*;
    let low_bits = |width: u32| {
        let (all, unused) = (Range::signed(width), 64 - width);
        match a.constant() {
            Some(number) => Range::exactly(number << unused >> unused),
            None if a.is_within(all) => a,
            None => Range::new(all.min, all.max, a.bits << unused >> unused),
        }
    };
    match op {
        SignExtend8 => low_bits(8),
        SignExtend16 => low_bits(16),
        Truncate => low_bits(32),
        SignExtend => a,
        ZeroExtend => binary(BinaryOp::And, ty, false, a, Range::exactly(0xffff_ffff)),
        LeadingZeros | TrailingZeros | CountOnes => Range::between(0, ty.bits().into()),
        _ => Range::full(ty),
    }
}

/// The bounds of a sum, difference, product or left shift, were there no limit to its width.
fn unbounded(op: BinaryOp, ty: Type, a: Range, b: Range) -> Option<(i128, i128)> {
    let [a_min, a_max, b_min, b_max] = [a.min, a.max, b.min, b.max].map(i128::from);
    let product = |low: i128, high: i128| {
        let corners = [a_min * low, a_min * high, a_max * low, a_max * high];
        (corners.into_iter().fold(i128::MAX, i128::min), corners.into_iter().fold(i128::MIN, i128::max))
    };
    match op {
        BinaryOp::Add => Some((a_min + b_min, a_max + b_max)),
        BinaryOp::Sub => Some((a_min - b_max, a_max - b_min)),
        BinaryOp::Mul => Some(product(b_min, b_max)),
        BinaryOp::ShiftLeft => {
            let (least, most) = shift_amounts(ty, b);
            Some(product(1 << least, 1 << most))
        }
        _ => None,
    }
}

/// Whether `op` is one that can overflow as signed, but does not on these operands.
pub fn never_wraps(op: BinaryOp, ty: Type, a: Range, b: Range) -> bool {
    let all = Range::full(ty);
    unbounded(op, ty, a, b).is_some_and(|(min, max)| min >= all.min.into() && max <= all.max.into())
}

fn shift_amounts(ty: Type, amount: Range) -> (u32, u32) {
    let last = ty.bits() - 1;
    let in_width = amount.min >= 0 && amount.max <= last.into();
    if in_width { (amount.min as u32, amount.max as u32) } else { (0, last) }
}

fn binary(op: BinaryOp, ty: Type, no_signed_wrap: bool, a: Range, b: Range) -> Range {
    use BinaryOp::*;
    let all = Range::full(ty);
    if let (Some(a), Some(b)) = (a.constant(), b.constant()) {
        return fold::binary(op, ty, a, b).map_or(all, Range::exactly);
    }
    let (least, most) = shift_amounts(ty, b);
    let low_zeros = |count: u32| ty.wrap((-1i64).checked_shl(count).unwrap_or(0));
    // A bitwise operation keeps the sign bits that both operands have.
    let bitwise = |bits| {
        let magnitude =
            bits_up_to([a.min, a.max, b.min, b.max].iter().fold(0, |sum, n| sum | (n ^ (n >> 63))));
        Range::new(!magnitude, magnitude, bits)
    };
    match op {
        Add | Sub | Mul | ShiftLeft => {
            let bits = match op {
                Mul => low_zeros(a.bits.trailing_zeros() + b.bits.trailing_zeros()),
                ShiftLeft if least == most => ty.wrap(a.bits << least),
                ShiftLeft => low_zeros(a.bits.trailing_zeros() + least),
                Add if a.bits & b.bits == 0 => a.bits | b.bits,
                _ => low_zeros((a.bits | b.bits).trailing_zeros()),
            };
            let (low, high) = (i128::from(all.min), i128::from(all.max));
            match unbounded(op, ty, a, b) {
                Some((min, max))
                    if (low <= min && max <= high) || (no_signed_wrap && min < high && max > low) =>
                {
                    Range::new(min.max(low) as i64, max.min(high) as i64, bits)
                }
                _ => Range::new(all.min, all.max, bits),
            }
        }
        And => {
            let limit = |range: Range| if range.is_non_negative() { range.max } else { all.max };
            bitwise(a.bits & b.bits).intersection(Range::between(all.min, limit(a).min(limit(b))))
        }
        Or if a.is_non_negative() && b.is_non_negative() => {
            Range::new(a.min.max(b.min), all.max, a.bits | b.bits)
        }
        Or | Xor => bitwise(a.bits | b.bits),
        ShiftRightUnsigned if !a.is_non_negative() => match least {
            0 => all,
            _ if least == most => Range::new(0, all.max, (ty.unsigned(a.bits) >> least) as i64),
            _ => Range::between(0, (ty.unsigned(-1) >> least) as i64),
        },
        ShiftRightSigned | ShiftRightUnsigned => {
            let bits = if least == most { a.bits >> least } else { -1 };
            Range::new((a.min >> least).min(a.min >> most), (a.max >> least).max(a.max >> most), bits)
        }
        DivSigned | DivUnsigned if b.min > 0 && (op == DivSigned || a.is_non_negative()) => {
            Range::between((a.min / b.min).min(a.min / b.max), (a.max / b.min).max(a.max / b.max))
        }
        DivUnsigned if b.min > 1 => Range::between(0, (ty.unsigned(-1) / b.min as u64) as i64),
        RemSigned if b.min > 0 => Range::between(a.min.clamp(1 - b.max, 0), a.max.clamp(0, b.max - 1)),
        RemUnsigned if b.min > 0 => Range::between(0, b.max - 1),
        RemSigned | RemUnsigned if a.is_non_negative() => Range::between(0, a.max),
        _ => all,
    }
}
