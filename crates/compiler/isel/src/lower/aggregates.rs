//! Passes structures and unions as the psABI says, leaving only scalars in signatures.
//!
//! An aggregate of one float, two floats, or a float and an integer travels as those
//! fields, if registers remain for them all. Otherwise one of up to 16 bytes travels
//! as one or two words, and a larger one as the address of a copy.
//!
//! The pieces go through a fresh slot, which the optimiser then turns back into values.

use super::{Builder, Outcome, rewrite};
use crate::convention::Assigner;
use mcc_ir::{
    Access, Aggregate, BinaryOp, Block, Exit, Field, Function, MemoryType, Op, Parameter, Signature, Type,
    Value,
};
use mcc_target::{Abi, RegClass};
use smallvec::SmallVec;

type Pieces = SmallVec<[Field; 2]>;

/// How one parameter or result travels.
enum Passing {
    /// As it is. For a result this includes a large aggregate, whose address is the first argument.
    Scalar,
    /// As these scalars, after a dummy word if `padded`.
    Pieces { aggregate: Aggregate, pieces: Pieces, padded: bool },
    /// As the address of a copy.
    Reference(Aggregate),
}

/// A signature without aggregates, and how the old one maps to it.
struct Plan {
    signature: Signature,
    /// One for each old argument, the address for an aggregate result included.
    arguments: Vec<Passing>,
    result: Option<(Aggregate, Pieces)>,
}

/// Whether [`lower_aggregates`] has anything to do.
pub fn has_aggregates(function: &Function) -> bool {
    function.signatures.values().chain([&function.signature]).any(Signature::has_aggregates)
}

/// Lowers the signature of `function` and those of its calls.
pub fn lower_aggregates(function: &mut Function, abi: &Abi) {
    rewrite(function, |builder, value| match builder.function[value].op {
        Op::Call(id) if builder.function.signatures[id].has_aggregates() => {
            let plan = Plan::new(abi, &builder.function.signatures[id]);
            lower_call(builder, value, plan)
        }
        _ => Outcome::Keep,
    });
    if function.signature.has_aggregates() {
        lower_definition(function, abi);
    }
}

fn classify(aggregate: &Aggregate, assigner: &Assigner, named: bool) -> Passing {
    let floats = aggregate.fields.iter().filter(|field| field.memory.value_type().is_float()).count();
    if named && floats > 0 && assigner.has_room(aggregate.fields.len() - floats, floats) {
        return Passing::Pieces {
            aggregate: aggregate.clone(),
            pieces: aggregate.fields.clone(),
            padded: false,
        };
    }
    if aggregate.size > 16 {
        return Passing::Reference(aggregate.clone());
    }
    let words = 0..aggregate.size.div_ceil(8) as u32;
    let pieces: Pieces = words.map(|word| Field { offset: word * 8, memory: MemoryType::I64 }).collect();
    let misplaced = if assigner.has_room(1, 0) {
        !named && assigner.used[RegClass::Int] % 2 == 1
    } else {
        assigner.stack_bytes % 16 != 0
    };
    let padded = aggregate.align >= 16 && !pieces.is_empty() && misplaced;
    Passing::Pieces { aggregate: aggregate.clone(), pieces, padded }
}

/// The psABI leaves the bits above an integer field undefined, so it travels as a whole register:
/// an `I32` would be taken to be sign-extended.
fn piece_type(piece: &Field) -> Type {
    let ty = piece.memory.value_type();
    if ty.is_float() { ty } else { Type::I64 }
}

fn piece_types(pieces: &Pieces) -> impl Iterator<Item = Type> + '_ {
    pieces.iter().map(piece_type)
}

impl Plan {
    fn new(abi: &Abi, old: &Signature) -> Plan {
        let signature = Signature { returns_twice: old.returns_twice, ..Signature::default() };
        let mut plan = Plan { signature, arguments: Vec::new(), result: None };
        let mut assigner = Assigner::new(abi);
        match old.aggregate_result().map(|aggregate| classify(aggregate, &assigner, true)) {
            None => plan.signature.results = old.results.clone(),
            Some(Passing::Pieces { aggregate, pieces, .. }) => {
                plan.signature.results = piece_types(&pieces).map(Parameter::Scalar).collect();
                plan.result = Some((aggregate, pieces));
            }
            Some(_) => {
                plan.pass(Type::I64, &mut assigner);
                plan.arguments.push(Passing::Scalar);
            }
        }
        for index in 0..=old.parameters.len() {
            if old.variadic_from == Some(index) {
                plan.signature.variadic_from = Some(plan.signature.parameters.len());
            }
            let Some(parameter) = old.parameters.get(index) else { break };
            let passing = match parameter {
                Parameter::Scalar(_) => Passing::Scalar,
                Parameter::Aggregate(it) => classify(it, &assigner, plan.signature.variadic_from.is_none()),
            };
            if let Passing::Pieces { pieces, padded, .. } = &passing {
                for ty in padded.then_some(Type::I64).into_iter().chain(piece_types(pieces)) {
                    plan.pass(ty, &mut assigner);
                }
            } else {
                plan.pass(parameter.value_type(), &mut assigner);
            }
            plan.arguments.push(passing);
        }
        plan
    }

    fn pass(&mut self, ty: Type, assigner: &mut Assigner) {
        assigner.next(ty, self.signature.variadic_from.is_none());
        self.signature.parameters.push(Parameter::Scalar(ty));
    }
}

impl Builder<'_> {
    /// A slot for `aggregate` that whole words, and a bit-field's integer, can be read from and written to.
    fn slot_for(&mut self, aggregate: &Aggregate) -> Value {
        let overhang = aggregate.fields.iter().map(|field| u64::from(field.offset + field.memory.size()));
        let size = overhang.fold(aggregate.size, u64::max).next_multiple_of(8);
        self.function.add_slot(size, aggregate.align.max(8), None)
    }

    fn copy_aggregate(&mut self, aggregate: &Aggregate, destination: Value, source: Value) {
        let op = Op::Copy { size: aggregate.size, align: aggregate.align.min(8) as u16, volatile: false };
        self.add(op, Type::Void, &[destination, source]);
    }

    fn piece(&mut self, slot: Value, piece: Field) -> (Value, Access) {
        let align = 1 << (piece.offset | piece.memory.size()).trailing_zeros();
        (
            self.with_int(BinaryOp::Offset, slot, piece.offset.into()),
            Access { align, ..Access::plain(piece.memory) },
        )
    }

    fn load_pieces(&mut self, slot: Value, pieces: &Pieces) -> SmallVec<[Value; 4]> {
        let load = |&piece: &Field| {
            let (address, access) = self.piece(slot, piece);
            self.add(Op::Load(access), piece_type(&piece), &[address])
        };
        pieces.iter().map(load).collect()
    }

    /// Floats go last: the integer that covers a packed bit-field may overhang the float after it.
    fn store_pieces(&mut self, aggregate: &Aggregate, pieces: &Pieces, values: &[Value]) -> Value {
        let slot = self.slot_for(aggregate);
        let mut stores: SmallVec<[_; 2]> = pieces.iter().zip(values).collect();
        stores.sort_by_key(|(piece, _)| piece.memory.value_type().is_float());
        for (&piece, &value) in stores {
            let (address, access) = self.piece(slot, piece);
            self.add(Op::Store(access), Type::Void, &[address, value]);
        }
        slot
    }
}

fn lower_call(builder: &mut Builder, call: Value, plan: Plan) -> Outcome {
    let old = builder.function[call].args.clone();
    let (mut args, mut copies) = (vec![old[0]], Vec::new());
    for (passing, &value) in plan.arguments.iter().zip(&old[1 + usize::from(plan.result.is_some())..]) {
        match passing {
            Passing::Scalar => args.push(value),
            Passing::Pieces { aggregate, pieces, padded } => {
                let slot = builder.slot_for(aggregate);
                builder.copy_aggregate(aggregate, slot, value);
                args.extend(padded.then(|| builder.function.zero(Type::I64)));
                args.extend(builder.load_pieces(slot, pieces));
            }
            Passing::Reference(aggregate) => {
                let slot = builder.slot_for(aggregate);
                builder.add(Op::Begin, Type::Void, &[slot]);
                copies.push(slot);
                builder.copy_aggregate(aggregate, slot, value);
                args.push(slot);
            }
        }
    }
    let types: SmallVec<[Type; 2]> = plan.signature.result_types().collect();
    let id = builder.function.signatures.push(plan.signature);
    let first = builder.add(Op::Call(id), types.first().copied().unwrap_or(Type::Void), &args);
    let second = types.get(1).map_or(first, |&ty| builder.add(Op::Second, ty, &[first]));
    for slot in copies {
        builder.add(Op::End, Type::Void, &[slot]);
    }
    let Some((aggregate, pieces)) = plan.result else { return Outcome::Replace(first) };
    let slot = builder.store_pieces(&aggregate, &pieces, &[first, second]);
    builder.copy_aggregate(&aggregate, old[1], slot);
    Outcome::Remove
}

fn lower_definition(function: &mut Function, abi: &Abi) {
    let plan = Plan::new(abi, &function.signature);
    let mut old = std::mem::take(&mut function[Block::ENTRY].parameters).into_iter();
    let site = function.span.into();
    if let Some((aggregate, pieces)) = &plan.result {
        let slot = Builder { function, block: Block::ENTRY, site }.slot_for(aggregate);
        function.replace(old.next().expect("an aggregate result has an address"), slot);
        for block in function.blocks.keys() {
            if function[block].terminator.exit == Exit::Return {
                let site = function[block].terminator.site;
                function[block].terminator.args = Builder { function, block, site }.load_pieces(slot, pieces);
            }
        }
    }
    Builder { function, block: Block::ENTRY, site }.prepend(|builder| {
        for (passing, value) in plan.arguments.iter().zip(old) {
            let Passing::Pieces { aggregate, pieces, padded } = passing else {
                builder.function[Block::ENTRY].parameters.push(value);
                continue;
            };
            if *padded {
                builder.function.add_parameter(Block::ENTRY, Type::I64);
            }
            let values: Vec<_> =
                piece_types(pieces).map(|ty| builder.function.add_parameter(Block::ENTRY, ty)).collect();
            let slot = builder.store_pieces(aggregate, pieces, &values);
            builder.function.replace(value, slot);
        }
    });
    function.signature = plan.signature;
    function.sweep();
}
