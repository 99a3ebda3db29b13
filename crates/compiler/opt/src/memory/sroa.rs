//! Scalar replacement of aggregates: stack slots become SSA values.
//!
//! Each part of a slot (see [`super::partition`]) is a variable. A store defines it, a load
//! uses it, and a copy or fill does so part by part. An access that does not match a part
//! is put together with shifts, masks and bit casts, so unions work too:
//!
//! ```text
//! store slot0, v0 [f64]               v2 = bitcast i64 v0
//! v1 = offset slot0, 4L        =>     v3 = ushr i64 v2, 32
//! v2 = load i32 v1 [i32]              v4 = trunc i32 v3
//! ```
//!
//! Within a block a use takes the latest definition; [`SsaBuilder`] connects the blocks.
//! A part that was never written reads as zero.

use super::partition::{Partition, Place, pieces};
use crate::transform::edit::{alignment_at, prune};
use crate::transform::ssa::{SsaBuilder, placeholder};
use crate::transform::trail::{Recorder, forget_changing_parameters};
use crate::{Builder, Context};
use mcc_ir::{Access, BinaryOp, Block, Function, Lists, MemoryType, Op, Type, Value};

/// Promotes every slot whose address is only used for accesses at constant offsets.
pub fn run(function: &mut Function, context: &Context) {
    let recorder = std::mem::take(&mut function.trail.is_wanted).then(Recorder::default);
    if recorder.is_some() {
        forget_changing_parameters(function, context);
    }
    if function.slots.is_empty() && (recorder.is_none() || function.trail.passed.is_empty()) {
        return;
    }
    let cfg = prune(function);
    let Some(partition) = Partition::new(function, &cfg) else {
        return recorder.map_or((), |recorder| recorder.finish_without_parts(function, &cfg));
    };
    let (count, site) = (partition.parts.len(), function.span.into());
    let mut rewriter = Rewriter {
        builder: Builder::new(function, context, Block::ENTRY, site),
        partition: &partition,
        current: vec![None; count],
        definitions: Vec::new(),
        placeholders: Vec::new(),
        recorder,
    };
    let mut insts = Vec::new();
    for &block in cfg.order() {
        rewriter.builder.block = block;
        insts.append(&mut rewriter.builder.function[block].insts);
        for inst in insts.drain(..) {
            rewriter.visit(inst);
        }
        if let Some(recorder) = &mut rewriter.recorder {
            recorder.leave(rewriter.builder.function, block);
        }
    }

    let definitions = Lists::group(count, &rewriter.definitions);
    let placeholders = Lists::group(count, &rewriter.placeholders);
    let dominators = cfg.dominators();
    let mut ssa = SsaBuilder::new(&cfg, &dominators);
    let mut recorder = rewriter.recorder;
    for part in 0..count {
        let first_new = function.values.len();
        ssa.resolve(function, definitions.get(part), placeholders.get(part));
        if let Some(recorder) = &mut recorder {
            recorder.join(function, part, first_new);
        }
    }
    if let Some(recorder) = recorder {
        recorder.finish(function, &cfg, partition.parts.iter().map(|it| (it.slot, it.offset, it.size())));
    }
    function.sweep();
}

struct Rewriter<'a> {
    builder: Builder<'a>,
    partition: &'a Partition,
    /// Each part's value, and the block in which it has that value.
    current: Vec<Option<(Block, Value)>>,
    definitions: Vec<(u32, (Block, Value))>,
    placeholders: Vec<(u32, Value)>,
    recorder: Option<Recorder>,
}

/// The low `size` bytes of a word.
fn byte_mask(size: u64) -> i64 {
    (u64::MAX >> (64 - size * 8)) as i64
}

impl Rewriter<'_> {
    fn visit(&mut self, value: Value) {
        let inst = &self.builder.function[value];
        let place = |index: usize| inst.args.get(index).and_then(|&arg| self.partition.place(arg));
        let (op, ty, first, second) = (inst.op, inst.ty, place(0), place(1));
        self.builder.site = inst.site;
        if let Some(recorder) = &mut self.recorder {
            recorder.visit(self.builder.block, self.builder.site.span);
        }
        self.builder.function.resolve_args(value);
        let arg = |index: usize| self.builder.function[value].args[index];
        match (op, first, second) {
            (Op::Binary(BinaryOp::Offset) | Op::Begin | Op::End, Some(_), _) => {}
            (Op::Load(access), Some(place), _) => {
                let loaded = self.read(place, access.memory, ty);
                self.builder.function.replace(value, loaded);
            }
            (Op::Store(access), Some(place), _) => self.write(place, access.size().into(), arg(1)),
            (Op::Fill { size, byte, .. }, Some(place), _) => {
                let pattern = self.builder.int(Type::I64, i64::from_le_bytes([byte; 8]));
                for (offset, memory) in self.fragments(place, size) {
                    self.write((place.0, offset), memory.size().into(), pattern);
                }
            }
            (Op::Copy { size, align, .. }, to, from) if to.or(from).is_some() => {
                self.copy([(to, arg(0)), (from, arg(1))], size, align.into());
            }
            _ => self.builder.function[self.builder.block].insts.push(value),
        }
    }

    /// The bytes of the parts within `size` bytes at `place`, as offsets and types.
    fn fragments(&self, place: Place, size: u64) -> Vec<(u64, MemoryType)> {
        let mut fragments = Vec::new();
        for part in &self.partition.parts[self.partition.overlapping(place, size)] {
            match part.offset.max(place.1)..part.end().min(place.1 + size) {
                bytes if bytes == (part.offset..part.end()) => fragments.push((part.offset, part.memory)),
                bytes => fragments.extend(pieces(bytes, part.offset, 8)),
            }
        }
        fragments
    }

    /// Each end is a place in a promoted slot, or else an address.
    fn copy(&mut self, [to, from]: [(Option<Place>, Value); 2], size: u64, align: u64) {
        let guide = to.0.or(from.0).expect("one end is promoted");
        for (offset, memory) in self.fragments(guide, size) {
            let (skip, ty) = (offset - guide.1, memory.value_type());
            let align = alignment_at(align, skip).min(memory.size().into()) as u8;
            let access = Access { align, ..Access::plain(memory) };
            let value = match from {
                (Some((slot, start)), _) => self.read((slot, start + skip), memory, ty),
                (None, address) => {
                    let address = self.builder.binary_int(BinaryOp::Offset, address, skip as i64);
                    self.builder.load(access, ty, address)
                }
            };
            match to {
                (Some((slot, start)), _) => self.write((slot, start + skip), memory.size().into(), value),
                (None, address) => {
                    let address = self.builder.binary_int(BinaryOp::Offset, address, skip as i64);
                    self.builder.store(access, address, value);
                }
            }
        }
    }

    fn read(&mut self, place: Place, memory: MemoryType, ty: Type) -> Value {
        let (start, end) = (place.1, place.1 + u64::from(memory.size()));
        let mut bits = None;
        for index in self.partition.overlapping(place, memory.size().into()) {
            let (part, value) = (self.partition.parts[index], self.get(index));
            if part.offset == start && part.memory == memory && ty == memory.value_type() {
                return value;
            }
            if part.offset <= start && end <= part.end() {
                return self.builder.extract(value, start - part.offset, memory, ty);
            }
            let moved = self.shifted(value, part.size(), part.offset as i64 - start as i64, Type::I64);
            bits = Some(bits.map_or(moved, |bits| self.builder.binary(BinaryOp::Or, bits, moved)));
        }
        let bits = bits.unwrap_or_else(|| self.builder.int(Type::I64, 0));
        self.builder.reinterpret(bits, memory, ty)
    }

    fn write(&mut self, place: Place, size: u64, value: Value) {
        let (start, end) = (place.1, place.1 + size);
        for index in self.partition.overlapping(place, size) {
            let part = self.partition.parts[index];
            let ty = part.memory.value_type();
            let new = if start <= part.offset && part.end() <= end {
                self.builder.extract(value, part.offset - start, part.memory, ty)
            } else {
                let distance = start as i64 - part.offset as i64;
                let old = self.get(index);
                let old = self.builder.bits_of(old);
                let (wide, ones) = (self.builder.ty(old), self.builder.int(Type::I64, -1));
                let [inserted, mask] = [value, ones].map(|bits| self.shifted(bits, size, distance, wide));
                let keep = self.builder.binary_int(BinaryOp::Xor, mask, -1);
                let kept = self.builder.binary(BinaryOp::And, old, keep);
                let merged = self.builder.binary(BinaryOp::Or, kept, inserted);
                self.builder.reinterpret(merged, part.memory, ty)
            };
            self.set(index, new);
        }
    }

    /// The low `size` bytes of `value`, moved up by `distance` bytes (or down), as the integer type `ty`.
    fn shifted(&mut self, value: Value, size: u64, distance: i64, ty: Type) -> Value {
        let bits = self.builder.bits_of(value);
        let bits = self.builder.resize(bits, if distance < 0 { Type::I64 } else { ty }, false);
        let bits = self.builder.binary_int(BinaryOp::And, bits, byte_mask(size));
        let op = if distance < 0 { BinaryOp::ShiftRightUnsigned } else { BinaryOp::ShiftLeft };
        let moved = self.builder.binary_int(op, bits, distance.abs() * 8);
        self.builder.resize(moved, ty, false)
    }

    fn get(&mut self, index: usize) -> Value {
        let block = self.builder.block;
        match self.current[index] {
            Some((home, value)) if home == block => value,
            _ => {
                let value = placeholder(
                    self.builder.function,
                    block,
                    self.partition.parts[index].memory.value_type(),
                );
                self.placeholders.push((index as u32, value));
                self.name(index, value);
                value
            }
        }
    }

    fn set(&mut self, index: usize, value: Value) {
        self.definitions.push((index as u32, (self.builder.block, value)));
        if let Some(recorder) = &mut self.recorder {
            recorder.assign(self.builder.function, index, self.builder.block, self.builder.site.span, value);
        }
        self.name(index, value);
    }

    /// Makes `value` the current one of a part, and a value of its slot's variable.
    fn name(&mut self, index: usize, value: Value) {
        self.current[index] = Some((self.builder.block, value));
        let function = &mut *self.builder.function;
        if function[value].variable.is_none() && !function[value].op.is_constant() {
            function[value].variable = function.slots[self.partition.parts[index].slot].variable.into();
        }
    }
}
