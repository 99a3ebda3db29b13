//! How shadows flow from the operands of an instruction to its result.
//!
//! Unset bits are followed exactly where code relies on that: masks and shifts build bit-fields and pack
//! structures into registers, and must not smear padding over the rest.

use crate::objects::{Bounds, Objects};
use crate::shadow::Shadow;
use mcc_target::Opcode::{self, *};

/// No object lies below this address, so a smaller number is no pointer.
const LOWEST_ADDRESS: i64 = 0x1_0000;
/// Programs hide flags in the bits of a pointer above these.
const ADDRESS_BITS: u64 = (1 << 47) - 1;

/// An operand: its bits and its shadow.
#[derive(Clone, Copy)]
pub struct Operand {
    pub value: u64,
    pub shadow: Shadow,
}

/// The shadow of the result of `opcode`, of whose operands at least one is not plain.
pub fn result(opcode: Opcode, a: Operand, b: Operand, objects: &mut Objects) -> Shadow {
    if a.shadow.unset | b.shadow.unset != 0 {
        return a.shadow.or(b.shadow).with_unset(unset_bits(opcode, a, b));
    }
    let (left, right) = (a.shadow.source, b.shadow.source);
    if a.value == b.value && left != right {
        objects.forgive(left, right);
    }
    // A pointer that is masked keeps its tag while it points where it did, or into the same object.
    let masked = |result: u64| {
        let stays = |it: &Operand| {
            let is_inside = |it: &Bounds| (result & ADDRESS_BITS).wrapping_sub(it.start) < it.usable;
            it.shadow.source != 0
                && (result == it.value || objects.bounds(it.shadow.source).is_some_and(is_inside))
        };
        [a, b].into_iter().find(stays).map_or(0, |it| it.shadow.source)
    };
    Shadow::tagged(match opcode {
        Add | Addi => left.wrapping_add(right),
        // What is subtracted may be a pointer that has lost its tag, and the difference then has none.
        Sub if right == 0 && b.value as i64 >= LOWEST_ADDRESS => masked(a.value.wrapping_sub(b.value)),
        Sub if left == right || objects.whole(left) == objects.whole(right) => 0,
        Sub => left.wrapping_sub(right),
        AddUw | Sh1add | Sh2add | Sh3add | Sh1addUw | Sh2addUw | Sh3addUw => right,
        And | Andi => masked(a.value & b.value),
        Andn => masked(a.value & !b.value),
        Or | Ori => masked(a.value | b.value),
        Xor | Xori => masked(a.value ^ b.value),
        Bclri => masked(a.value & !(1 << b.value)),
        // A pointer may be copied through a floating-point register.
        FmvXD | FmvDX => left,
        FsgnjD if a.value == b.value => left,
        _ => 0,
    })
}

/// Whether the bits that are set settle a comparison.
pub fn is_decided(opcode: Opcode, a: Operand, b: Operand) -> bool {
    let unset = a.shadow.unset | b.shadow.unset;
    if matches!(opcode, Beq | Bne) {
        return unset == 0 || (a.value ^ b.value) & !unset != 0;
    }
    // Flipping the sign bit orders signed numbers as unsigned ones.
    let sign = if matches!(opcode, Blt | Bge | Slt | Slti) { 1 << 63 } else { 0 };
    let range = |it: Operand| ((it.value ^ sign) & !it.shadow.unset, (it.value ^ sign) | it.shadow.unset);
    let ((least_a, most_a), (least_b, most_b)) = (range(a), range(b));
    (most_a < least_b) == (least_a < most_b)
}

fn unset_bits(opcode: Opcode, a: Operand, b: Operand) -> u64 {
    let (x, y) = (a.shadow.unset, b.shadow.unset);
    let word = |bits: u64| bits as i32 as u64;
    let low = |bits: u64| bits as u32 as u64;
    // A carry can take an unset bit to any higher place.
    let carried = |bits: u64| bits | bits.wrapping_neg();
    let all_if = |bits: u64| if bits == 0 { 0 } else { u64::MAX };
    let and = |p: u64, q: u64| x & y | x & q | p & y;
    let count = b.value as u32;
    match opcode {
        Addi if b.value == 0 => x,
        Addiw if b.value == 0 => word(x),
        // That is how a compressed move decodes.
        Add if (a.value, x) == (0, 0) => y,
        Mul | Mulw if (a.value, x) == (0, 0) || (b.value, y) == (0, 0) => 0,
        Add | Addi | Sub | Mul => carried(x | y),
        Addw | Addiw | Subw | Mulw => word(carried(x | y)),
        AddUw if (b.value, y) == (0, 0) => low(x),
        AddUw | Sh1addUw | Sh2addUw | Sh3addUw => carried(low(x) | y),
        And | Andi => and(a.value, b.value),
        Andn => and(a.value, !b.value),
        Or | Ori => and(!a.value, !b.value),
        Orn => and(!a.value, b.value),
        Xor | Xori | Xnor => x | y,
        Slt | Slti | Sltu | Sltiu => (!is_decided(opcode, a, b)).into(),
        Sll | Slli if y == 0 => x.wrapping_shl(count),
        Srl | Srli if y == 0 => x.wrapping_shr(count),
        Sra | Srai if y == 0 => (x as i64).wrapping_shr(count) as u64,
        Sllw | Slliw if y == 0 => word((x as u32).wrapping_shl(count).into()),
        Srlw | Srliw if y == 0 => word((x as u32).wrapping_shr(count).into()),
        Sraw | Sraiw if y == 0 => (x as i32).wrapping_shr(count) as u64,
        SlliUw => low(x).wrapping_shl(count),
        Ror | Rori if y == 0 => x.rotate_right(count),
        Bext | Bexti if y == 0 => x.wrapping_shr(count) & 1,
        Bclr | Bclri | Bset | Bseti if y == 0 => x & !1u64.wrapping_shl(count),
        Binv | Binvi if y == 0 => x,
        SextB => x as i8 as u64,
        SextH => x as i16 as u64,
        ZextH => x & 0xffff,
        Rev8 => x.swap_bytes(),
        FmvXD | FmvDX | FsgnjD | FsgnjS => x | y & (1 << 63 | 1 << 31),
        FmvXW => word(x),
        FmvWX => low(x),
        Divw | Divuw | Remw | Remuw | Clzw | Ctzw | Cpopw | FcvtSW | FcvtSWu | FcvtDW | FcvtDWu => {
            all_if(low(x | y))
        }
        _ => u64::MAX,
    }
}
