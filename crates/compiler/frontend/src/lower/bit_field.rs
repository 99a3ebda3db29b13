//! Bit-fields, as loads, shifts and masks.
//!
//! A field is reached through one aligned integer if there is one that holds it
//! and touches no ordinary member. Otherwise, as in a packed structure, it is
//! reached a byte at a time.

use super::builder::Builder;
use super::place::Place;
use crate::types::{BitField, Type};
use mcc_ir::{self as ir, BinaryOp, MemoryType, Op, Value};
use smallvec::{SmallVec, smallvec};

/// An integer in memory that holds some of a field's bits.
#[derive(Clone, Copy)]
struct Container {
    /// From the base of the place.
    offset: u64,
    size: u64,
    /// Where those bits start in the integer.
    shift: u32,
    width: u32,
    /// Where they start in the field.
    position: u32,
}

fn containers(place: Place, bits: BitField, type_size: u64) -> SmallVec<[Container; 2]> {
    let (shift, width) = (u32::from(bits.shift), u32::from(bits.width));
    // The declared size comes first, so that neighbouring fields share a container.
    for size in [type_size, 1, 2, 4].into_iter().filter(|&size| size <= type_size.min(place.alignment)) {
        let before = place.offset % size;
        if before <= bits.room_before.into()
            && (bits.bytes()..=bits.room_after.into()).contains(&(size - before))
        {
            let shift = shift + before as u32 * 8;
            return smallvec![Container { offset: place.offset - before, size, shift, width, position: 0 }];
        }
    }
    let byte = |index: u32| {
        let (low, high) = (shift.max(index * 8), (shift + width).min(index * 8 + 8));
        let offset = place.offset.wrapping_add(index.into());
        Container { offset, size: 1, shift: low % 8, width: high - low, position: low - shift }
    };
    (0..bits.bytes() as u32).map(byte).collect()
}

fn low_bits(width: u32) -> i64 {
    (u64::MAX >> (64 - width)) as i64
}

impl Builder<'_, '_, '_> {
    /// The address of `container`, and how to access it.
    fn reach(&mut self, place: Place, container: Container) -> (Value, ir::Access) {
        let place = Place { offset: container.offset, ..place };
        let memory = MemoryType::int(container.size as u32, container.size >= 4);
        (self.address(place), self.untyped_access(place, memory))
    }

    pub fn load_bits(&mut self, place: Place, bits: BitField) -> Value {
        let ty = self.value_type(place.ty);
        let containers = containers(place, bits, self.types.size(place.ty).unwrap_or(1));
        let mut gathered = None;
        for &container in &containers {
            let (address, access) = self.reach(place, container);
            let word = self.emit(Op::Load(access), ty, &[address]);
            if containers.len() == 1 {
                return self.extract_bits(word, container.shift, container.width, place.ty);
            }
            let low = self.binary_with(BinaryOp::ShiftRightUnsigned, word, container.shift.into());
            let placed = self.binary_with(BinaryOp::ShiftLeft, low, container.position.into());
            gathered = Some(gathered.map_or(placed, |earlier| self.binary(BinaryOp::Or, earlier, placed)));
        }
        self.extract_bits(gathered.expect("a named bit-field has bits"), 0, bits.width.into(), place.ty)
    }

    /// The `width` bits of `word` from `shift` up, extended as the type `ty` says.
    pub fn extract_bits(&mut self, word: Value, shift: u32, width: u32, ty: Type) -> Value {
        let total = self.function[word].ty.bits();
        if self.types.is_signed(ty) {
            let top = self.binary_with(BinaryOp::ShiftLeft, word, (total - shift - width).into());
            return self.binary_with(BinaryOp::ShiftRightSigned, top, (total - width).into());
        }
        let low = self.binary_with(BinaryOp::ShiftRightUnsigned, word, shift.into());
        if shift + width == total { low } else { self.binary_with(BinaryOp::And, low, low_bits(width)) }
    }

    pub fn store_bits(&mut self, place: Place, bits: BitField, value: Value) {
        for container in containers(place, bits, self.types.size(place.ty).unwrap_or(1)) {
            let (address, access) = self.reach(place, container);
            let mut word = self.binary_with(BinaryOp::ShiftRightUnsigned, value, container.position.into());
            if u64::from(container.width) < container.size * 8 {
                let mask = low_bits(container.width);
                let new = self.binary_with(BinaryOp::And, word, mask);
                let new = self.binary_with(BinaryOp::ShiftLeft, new, container.shift.into());
                let old = self.emit(Op::Load(access), self.function[value].ty, &[address]);
                let kept = self.binary_with(BinaryOp::And, old, !(mask << container.shift));
                word = self.binary(BinaryOp::Or, kept, new);
            }
            self.emit(Op::Store(access), ir::Type::Void, &[address, word]);
        }
    }
}
