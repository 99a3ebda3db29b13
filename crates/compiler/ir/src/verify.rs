//! The verifier: every operation is well typed, and every definition dominates its uses.

use crate::{
    Aggregate, BinaryOp, Block, Exit, Function, MemoryType, Module, Op, Parameter, Signature, Type, UnaryOp,
    Value,
};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

/// No object is larger than this, so sums of sizes cannot overflow.
pub const LARGEST_OBJECT: u64 = 1 << 40;

fn is_layout(size: u64, align: u32) -> bool {
    size <= LARGEST_OBJECT && align.is_power_of_two()
}

fn is_well_formed(signature: &Signature) -> bool {
    let fits = |part: &Parameter| match part {
        Parameter::Scalar(ty) => *ty != Type::Void,
        Parameter::Aggregate(Aggregate { size, align, fields }) => {
            is_layout(*size, *align)
                && fields.len() <= 2
                && fields.iter().all(|field| u64::from(field.offset) < (*size).min(1 << 30))
        }
    };
    signature.parameters.iter().chain(&signature.results).all(fits)
        && matches!(signature.results[..], [] | [_] | [Parameter::Scalar(_), Parameter::Scalar(_)])
}

/// Checks a whole module, and describes the first fault.
pub fn verify(module: &Module) -> Result<(), String> {
    let mut names = FxHashSet::default();
    if let Some(twice) = module.symbols.values().find(|symbol| !names.insert(&symbol.name)) {
        return Err(format!("two symbols are called @{}", twice.name));
    }
    let mut defined = FxHashSet::default();
    let mut definitions =
        module.functions.iter().map(|f| f.symbol).chain(module.data.iter().map(|d| d.symbol));
    if let Some(twice) = definitions.find(|&symbol| !defined.insert(symbol)) {
        return Err(format!("@{} is defined twice", module.name(twice)));
    }
    for (symbol, data) in &module.symbols {
        let is_alias_wrong = data.alias_of.is_some_and(|target| !defined.contains(&target));
        if is_alias_wrong
            || (defined.contains(&symbol) && (data.alias_of.is_some() || data.primitive.is_some()))
        {
            return Err(format!("@{} is defined twice, or is an alias of what is not defined", data.name));
        }
    }
    for data in &module.data {
        let mut ends = data.relocations.iter().map(|relocation| relocation.offset.saturating_add(8));
        let starts = data.relocations.iter().skip(1).map(|relocation| relocation.offset).chain([data.size]);
        let fits =
            data.bytes.len() as u64 <= data.size && starts.zip(&mut ends).all(|(next, end)| end <= next);
        if !fits || !is_layout(data.size, data.align) {
            return Err(format!("the contents or alignment of @{} do not fit it", module.name(data.symbol)));
        }
    }
    module.functions.iter().try_for_each(|function| {
        let checked = verify_function(function).and_then(|()| verify_primitives(module, function));
        checked.map_err(|fault| format!("in @{}: {fault}", module.name(function.symbol)))
    })
}

/// Checks that each primitive is only called, and with what it takes.
fn verify_primitives(module: &Module, function: &Function) -> Result<(), String> {
    let primitive = |value: Value| match function[value].op {
        Op::Symbol(symbol) => module.symbols[symbol].primitive.as_ref(),
        _ => None,
    };
    let mut calls = 0;
    for inst in function.insts().map(|inst| &function[inst]) {
        if let (Op::Call(signature), Some(callee)) =
            (inst.op, inst.args.first().and_then(|&it| primitive(it)))
        {
            calls += usize::from(callee.fits(&function.signatures[signature]));
        }
    }
    if function.uses().filter_map(primitive).count() > calls {
        return Err("a primitive can only be called, with its own signature".into());
    }
    Ok(())
}

/// Checks the reachable blocks of one function, and describes the first fault.
pub fn verify_function(function: &Function) -> Result<(), String> {
    let cfg = function.cfg();
    let dominators = cfg.dominators();
    if !cfg.predecessors(Block::ENTRY).is_empty() {
        return Err("an edge leads to the entry block".into());
    }
    if !types(function, &function[Block::ENTRY].parameters).eq(function.signature.argument_types()) {
        return Err("the entry block's parameters differ from the signature".into());
    }
    if function.slots.values().any(|slot| !is_layout(slot.size, slot.align)) {
        return Err("a slot is too large, or its alignment is not a power of two".into());
    }
    if !function.signatures.values().chain([&function.signature]).all(is_well_formed) {
        return Err("a signature has an impossible aggregate, or too many results".into());
    }

    let mut seen = SecondaryMap::<Value, bool>::new();
    for &block in cfg.order() {
        let data = &function[block];
        let check_use = |seen: &SecondaryMap<Value, bool>, value: Value| {
            let dominates = |home| seen[value] && dominators.dominates(home, block);
            if !function[value].op.is_constant() && !function[value].block.expand().is_some_and(dominates) {
                return Err(format!("{value} is used in {block}, where its definition does not dominate"));
            }
            if function[value].ty == Type::Void {
                return Err(format!("{value} is used in {block}, but has no result"));
            }
            Ok(())
        };
        let mut previous = None;
        for (index, &value) in data.parameters.iter().chain(&data.insts).enumerate() {
            let inst = &function[value];
            inst.args.iter().try_for_each(|&arg| check_use(&seen, arg))?;
            let in_place = (inst.op == Op::Parameter) == (index < data.parameters.len())
                && (inst.op != Op::Second || inst.args.first() == previous.as_ref());
            if inst.block != block.into() || !in_place || std::mem::replace(&mut seen[value], true) {
                return Err(format!("{value} is out of place in {block}"));
            }
            if !is_well_typed(function, value) {
                let operands: Vec<_> = types(function, &inst.args).collect();
                return Err(format!(
                    "{value} in {block} is ill typed: {:?} of {operands:?} to {}",
                    inst.op, inst.ty
                ));
            }
            previous = Some(value);
        }
        data.terminator.uses().try_for_each(|value| check_use(&seen, value))?;
        check_terminator(function, block)?;
    }
    Ok(())
}

fn types<'a>(function: &'a Function, values: &'a [Value]) -> impl Iterator<Item = Type> + 'a {
    values.iter().map(|&value| function[value].ty)
}

fn check_terminator(function: &Function, block: Block) -> Result<(), String> {
    let terminator = &function[block].terminator;
    let tested = match terminator.args[..] {
        [value] => Some(function[value].ty).filter(|ty| ty.is_int()),
        _ => None,
    };
    let (edges, args_fit) = match &terminator.exit {
        Exit::Unreachable => (0, terminator.args.is_empty()),
        Exit::Jump => (1, terminator.args.is_empty()),
        Exit::Branch => (2, tested.is_some()),
        Exit::Switch(cases) => {
            let mut distinct = FxHashSet::default();
            let fit = |ty: Type| cases.iter().all(|&case| ty.wrap(case) == case && distinct.insert(case));
            (cases.len() + 1, tested.is_some_and(fit))
        }
        Exit::Return => (0, types(function, &terminator.args).eq(function.signature.result_types())),
    };
    if !args_fit || terminator.edges.len() != edges {
        return Err(format!("the terminator of {block} has the wrong operands"));
    }
    for edge in &terminator.edges {
        if !types(function, &edge.args).eq(types(function, &function[edge.target].parameters)) {
            return Err(format!("the edge from {block} to {} has the wrong arguments", edge.target));
        }
    }
    Ok(())
}

fn is_well_typed(function: &Function, value: Value) -> bool {
    use Type::{I32, I64, Void};
    let inst = &function[value];
    let ty = inst.ty;
    let args: smallvec::SmallVec<[Type; 8]> = types(function, &inst.args).collect();
    let holds =
        |memory: MemoryType, ty: Type| ty == memory.value_type() || (ty, memory.value_type()) == (I64, I32);
    match (inst.op, &args[..]) {
        (Op::Parameter, []) => ty != Void,
        (Op::Unary(op), &[from]) => unary_is_well_typed(op, from, ty),
        (Op::Binary(op), &[left, right]) => {
            let wide = matches!(op, BinaryOp::Offset | BinaryOp::MulHighSigned | BinaryOp::MulHighUnsigned);
            let right_fits = right == ty || (op.is_shift() && right.is_int());
            left == ty && right_fits && op.is_float() == ty.is_float() && (!wide || ty == I64)
        }
        (Op::Compare(condition), &[left, right]) => {
            left == right && condition.is_float() == left.is_float() && ty == I32
        }
        (Op::Fma, &[a, b, c]) => ty.is_float() && [a, b, c] == [ty; 3],
        (Op::Select, &[condition, a, b]) => condition.is_int() && [a, b] == [ty; 2],
        (Op::Load(access), [I64]) => holds(access.memory, ty) && access.align.is_power_of_two(),
        (Op::Store(access), &[I64, stored]) => {
            holds(access.memory, stored) && access.align.is_power_of_two() && ty == Void
        }
        (Op::Copy { align, .. }, [I64, I64]) | (Op::Fill { align, .. }, [I64]) => {
            align.is_power_of_two() && ty == Void
        }
        (Op::Call(signature), [I64, arguments @ ..]) => {
            let signature = &function.signatures[signature];
            arguments.iter().copied().eq(signature.argument_types())
                && ty == signature.result_types().next().unwrap_or(Void)
        }
        (Op::Second, [_]) => match function[inst.args[0]].op {
            Op::Call(signature) => function.signatures[signature].result_types().nth(1) == Some(ty),
            _ => false,
        },
        (Op::VariadicStart, []) => ty == I64 && function.signature.variadic_from.is_some(),
        (Op::Begin | Op::End, [_]) => ty == Void && matches!(function[inst.args[0]].op, Op::Slot(_)),
        (Op::Scope, []) => ty == I64,
        (Op::Apart, [I64, I64, I32]) => ty == I64 && function.as_int(inst.args[2]).is_some(),
        (Op::Trap, []) => ty == Void,
        _ => false,
    }
}

fn unary_is_well_typed(op: UnaryOp, from: Type, to: Type) -> bool {
    use UnaryOp::*;
    match op {
        SignExtend8 | SignExtend16 | LeadingZeros | TrailingZeros | CountOnes | SwapBytes => {
            from.is_int() && from == to
        }
        SignExtend | ZeroExtend => (from, to) == (Type::I32, Type::I64),
        Truncate => (from, to) == (Type::I64, Type::I32),
        FloatNegate | FloatAbs | FloatSqrt => from.is_float() && from == to,
        FloatResize => from.is_float() && to.is_float() && from != to,
        SignedToFloat | UnsignedToFloat => from.is_int() && to.is_float(),
        FloatToSigned | FloatToUnsigned => from.is_float() && to.is_int(),
        Bitcast => from.bits() == to.bits() && from != to,
    }
}
