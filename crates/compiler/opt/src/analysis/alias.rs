//! Alias analysis: can two accesses touch the same byte?
//!
//! Four tests are tried in turn:
//! 1. Constant offsets from the same pointer overlap or they do not.
//! 2. Types and structure members may exclude each other. To move or remove a store, see [`Location::as_target`].
//! 3. Each pointer has a *base*, the object that it was derived from by `offset`s, selects and
//!    block parameters. Different objects do not overlap, and a pointer of unknown origin can only
//!    lead to an object whose address *escapes*: is stored, computed with, or kept by a callee.
//! 4. A test at run time may have shown that the pointers lead to different [parts](super::parts) of memory.
//!
//! The first test assumes that both accesses see the same run of their pointer's definition.
//! To compare different iterations of a loop that defines it, use [`Location::anywhere_in_object`].
//! The last assumes that both see the same run of their [`Op::Scope`], which only [`Aliases::may_ever_overlap`] does not.
//!
//! The answers stay correct while a pass edits the function, provided that no address escapes anew.

use super::effects::{Effects, Footprint, argument_bit};
use super::parts::Parts;
use crate::Context;
use crate::transform::edit::{alignment_at, split_address};
use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_ir::{
    Access, Base, BinaryOp, Block, Exit, Function, Object, Op, Parameter, Symbol, Type, TypeClass, Value,
    table,
};

/// Some bytes of memory.
#[derive(Clone, Copy, Debug)]
pub struct Location {
    /// The address, less its constant offset.
    pub pointer: Value,
    /// From `pointer` to the first byte.
    pub offset: i64,
    /// In bytes, or `None` for any part of the object.
    pub size: Option<u64>,
    /// The load's or store's own facts.
    pub access: Option<Access>,
}

impl Location {
    /// `size` bytes at `address`.
    pub fn bytes(function: &Function, address: Value, size: u64) -> Location {
        let (pointer, offset) = split_address(function, address);
        Location { pointer, offset, size: Some(size), access: None }
    }

    /// What a load or store at `address` touches.
    pub fn accessed(function: &Function, address: Value, access: Access) -> Location {
        Location { access: Some(access), ..Location::bytes(function, address, access.size().into()) }
    }

    /// What a load or a copy reads.
    pub fn read_by(function: &Function, inst: Value) -> Option<Location> {
        match function[inst].op {
            Op::Load(access) => Some(Location::accessed(function, function[inst].args[0], access)),
            Op::Copy { size, .. } => Some(Location::bytes(function, function[inst].args[1], size)),
            _ => None,
        }
    }

    /// What a store, a copy or a fill writes, or the slot whose contents the mark of a lifetime discards.
    pub fn written_by(function: &Function, inst: Value) -> Option<Location> {
        match function[inst].op {
            Op::Store(access) => Some(Location::accessed(function, function[inst].args[0], access)),
            Op::Copy { size, .. } | Op::Fill { size, .. } => {
                Some(Location::bytes(function, function[inst].args[0], size))
            }
            Op::Begin | Op::End => {
                let size = function.slots[function.marked_slot(inst)?].size;
                Some(Location::bytes(function, function[inst].args[0], size))
            }
            _ => None,
        }
    }

    /// The same kind of access at any offset in the same object.
    pub fn anywhere_in_object(self) -> Location {
        Location { size: None, ..self }
    }

    /// These bytes as something to store to. Types say what a load can read, but a store may reuse
    /// memory of any type: an allocation, a union, or an array that serves as a pool.
    pub fn as_target(self) -> Location {
        Location { access: None, ..self }
    }

    /// How far into this `inner` starts, if it is sure to lie wholly inside.
    pub fn position_of(&self, inner: &Location) -> Option<u64> {
        let skip = inner.offset.wrapping_sub(self.offset) as u64;
        (self.pointer == inner.pointer && skip.checked_add(inner.size?)? <= self.size?).then_some(skip)
    }
}

/// Where a value's pointer comes from.
#[derive(Clone, Copy, Default, PartialEq)]
enum Origin {
    /// Null, or not reached yet.
    #[default]
    Nowhere,
    /// The slot, symbol, parameter or allocation that is this value.
    Root(Value),
    Unknown,
}

impl Origin {
    fn merge(self, other: Origin) -> Origin {
        match (self, other) {
            (Origin::Nowhere, only) | (only, Origin::Nowhere) => only,
            _ if self == other => self,
            _ => Origin::Unknown,
        }
    }
}

/// How far a root's address gets.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Exposure {
    #[default]
    Hidden,
    /// A callee sees it, and does not keep it.
    Lent,
    /// The caller gets it.
    Returned,
    Escaped,
}

/// The alias facts of one function.
pub struct Aliases<'a> {
    context: &'a Context<'a>,
    origins: Vec<Origin>,
    exposures: SecondaryMap<Value, Exposure>,
    exclusive: SecondaryMap<Value, bool>,
    parts: Parts,
    /// The function calls something like `setjmp`.
    resumes: bool,
}

impl<'a> Aliases<'a> {
    /// Analyses `function`, which is swept.
    pub fn new(function: &Function, context: &'a Context<'a>) -> Aliases<'a> {
        let mut may_have_scopes = false;
        let origins = function.values.iter().map(|(value, inst)| match inst.op {
            Op::Scope => {
                may_have_scopes = true;
                Origin::Unknown
            }
            Op::Slot(_) | Op::Symbol(_) => Origin::Root(value),
            Op::Parameter if inst.block == Block::ENTRY.into() && inst.ty == Type::I64 => Origin::Root(value),
            Op::Parameter
            | Op::Select
            | Op::Binary(BinaryOp::Offset)
            | Op::Apart
            | Op::Call(_)
            | Op::Int(0) => Origin::Nowhere,
            _ => Origin::Unknown,
        });
        let origins = origins.collect();
        let parts = if may_have_scopes { Parts::new(function) } else { Parts::default() };
        let (exposures, exclusive) = (table(function.values.len()), SecondaryMap::new());
        let resumes = function.calls_returns_twice();
        let mut aliases = Aliases { context, origins, exposures, exclusive, parts, resumes };
        let parameters = &function[Block::ENTRY].parameters;
        let is_aggregate = |parameter| matches!(parameter, &Parameter::Aggregate(_));
        let destination = function.signature.aggregate_result().map(|_| true);
        let owned = destination.into_iter().chain(function.signature.parameters.iter().map(is_aggregate));
        for (&parameter, owned) in parameters.iter().zip(owned) {
            aliases.exclusive[parameter] = owned || function.attributes.restrict.contains(&parameter);
        }
        let cfg = function.cfg();
        while aliases.trace_origins(function, &cfg) {}
        for &block in cfg.order() {
            aliases.find_escapes(function, block);
        }
        aliases
    }

    /// One sweep. Returns whether it changed a parameter that it had already passed.
    fn trace_origins(&mut self, function: &Function, cfg: &mcc_ir::Cfg) -> bool {
        let mut unsettled = false;
        for &block in cfg.order() {
            for &value in function[block].insts.iter().filter(|&&value| function[value].ty == Type::I64) {
                let operand = |index: usize| self.origins[function[value].args[index].index()];
                self.origins[value.index()] = match function[value].op {
                    Op::Binary(BinaryOp::Offset) | Op::Apart
                        if function.as_int(function[value].args[0]).is_some() =>
                    {
                        Origin::Unknown
                    }
                    Op::Binary(BinaryOp::Offset) | Op::Apart => operand(0),
                    Op::Select => operand(1).merge(operand(2)),
                    Op::Call(_)
                        if function.callee(value).is_some_and(|it| self.context.effects(it).allocates) =>
                    {
                        self.exclusive[value] = true;
                        Origin::Root(value)
                    }
                    Op::Call(_) => match self.context.library_called(function, value) {
                        Some(library) if library.returns_into_first() && function[value].args.len() > 1 => {
                            operand(1)
                        }
                        _ => Origin::Unknown,
                    },
                    _ => continue,
                };
            }
            for edge in &function[block].terminator.edges {
                let pairs = edge.args.iter().zip(&function[edge.target].parameters);
                for (arg, parameter) in pairs.filter(|(arg, _)| function[**arg].ty == Type::I64) {
                    let merged = self.origins[parameter.index()].merge(self.origins[arg.index()]);
                    let changed = std::mem::replace(&mut self.origins[parameter.index()], merged) != merged;
                    unsettled |= changed && cfg.position(edge.target) <= cfg.position(block);
                }
            }
        }
        unsettled
    }

    fn find_escapes(&mut self, function: &Function, block: Block) {
        for &value in &function[block].insts {
            let args = &function[value].args;
            match function[value].op {
                Op::Load(_)
                | Op::Copy { .. }
                | Op::Fill { .. }
                | Op::Begin
                | Op::End
                | Op::Compare(_)
                | Op::Apart => {}
                Op::Store(_) | Op::Binary(BinaryOp::Offset) => self.expose(args[1], Exposure::Escaped),
                Op::Select => {
                    for &arm in &args[1..] {
                        self.flow(arm, value);
                    }
                }
                Op::Call(_) => {
                    if !args[1..].iter().any(|arg| matches!(self.origins[arg.index()], Origin::Root(_))) {
                        continue;
                    }
                    let captures = Effects::of_call(function, self.context, value).captures;
                    let least = if self.context.library_called(function, value).is_some() {
                        Exposure::Hidden
                    } else {
                        Exposure::Lent
                    };
                    for (index, &arg) in args[1..].iter().enumerate() {
                        self.expose(
                            arg,
                            if captures & argument_bit(index) != 0 { Exposure::Escaped } else { least },
                        );
                    }
                }
                _ => {
                    for &arg in args {
                        self.expose(arg, Exposure::Escaped);
                    }
                }
            }
        }
        let terminator = &function[block].terminator;
        if terminator.edges.is_empty() {
            for &result in &terminator.args {
                self.expose(result, Exposure::Returned);
            }
        }
        for edge in &terminator.edges {
            for (&arg, &to) in edge.args.iter().zip(&function[edge.target].parameters) {
                self.flow(arg, to);
            }
        }
    }

    /// Once mixed with another object's address, an address is lost from sight.
    fn flow(&mut self, from: Value, to: Value) {
        if self.origins[from.index()] != self.origins[to.index()] {
            self.expose(from, Exposure::Escaped);
        }
    }

    fn expose(&mut self, value: Value, exposure: Exposure) {
        if let Origin::Root(root) = self.origins[value.index()]
            && self.exposures[root] < exposure
        {
            self.exposures[root] = exposure;
        }
    }

    /// The facts that this analysis used.
    pub fn context(&self) -> &'a Context<'a> {
        self.context
    }

    /// Whether the address that `root` is escapes: a slot's or symbol's, a parameter, or an allocation.
    pub fn escapes(&self, root: Value) -> bool {
        self.exposures[root] >= Exposure::Returned
    }

    /// Whether every result is null, or leads to memory that the function has allocated and told nobody else of.
    pub fn returns_new_memory(&self, function: &Function) -> bool {
        let is_new = |result: Value| match self.origins[result.index()] {
            Origin::Root(root) => {
                matches!(function[root].op, Op::Call(_)) && self.exposures[root] == Exposure::Returned
            }
            _ => function.as_int(result) == Some(0),
        };
        let mut returns =
            function.blocks.values().map(|data| &data.terminator).filter(|it| it.exit == Exit::Return);
        !function.signature.has_aggregates()
            && returns.all(
                |it| matches!(it.args[..], [result] if function[result].ty == Type::I64 && is_new(result)),
            )
    }

    /// The symbols whose address this function lets out of its sight.
    pub(crate) fn exposed_symbols(&self, function: &Function) -> impl Iterator<Item = Symbol> {
        let exposed = self.exposures.iter().filter(|&(_, &exposure)| exposure != Exposure::Hidden);
        exposed.filter_map(|(value, _)| match function[value].op {
            Op::Symbol(symbol) => Some(symbol),
            _ => None,
        })
    }

    /// The object that `pointer` leads into.
    pub fn base(&self, function: &Function, pointer: Value) -> Base {
        self.object(function, pointer).base
    }

    /// The object that `pointer` leads into, in a form that can be compared without the function.
    pub fn object(&self, function: &Function, pointer: Value) -> Object {
        let mut pointer = function.resolve(pointer);
        while let (None, Some((inner, _))) =
            (self.origins.get(pointer.index()), function.as_binary(pointer, BinaryOp::Offset))
        {
            pointer = function.resolve(inner);
        }
        let root = match self.origins.get(pointer.index()) {
            Some(&Origin::Root(root)) => root,
            Some(_) => return Object { base: Base::Escaped, escaped: true },
            None if matches!(function[pointer].op, Op::Slot(_) | Op::Symbol(_)) => pointer,
            None => return Object { base: Base::Anything, escaped: true },
        };
        let escaped = self.escapes(root);
        match function[root].op {
            Op::Slot(slot) => Object { base: Base::Slot(slot), escaped },
            Op::Symbol(symbol) => Object {
                base: Base::Symbol(symbol),
                escaped: escaped || self.context.is_address_taken(symbol),
            },
            _ if self.exclusive[root] => Object { base: Base::Exclusive(root), escaped },
            _ => Object { base: Base::Argument(root), escaped: true },
        }
    }

    /// Whether the two may share a byte.
    pub fn may_overlap(&self, function: &Function, a: &Location, b: &Location) -> bool {
        if let (true, Some(a_size), Some(b_size)) = (a.pointer == b.pointer, a.size, b.size) {
            let distance = b.offset.wrapping_sub(a.offset);
            return distance.unsigned_abs() < if distance >= 0 { a_size } else { b_size };
        }
        self.may_ever_overlap(function, a, b) && !self.parts.are_apart(function, a.pointer, b.pointer)
    }

    /// The same by types and objects alone, which holds whichever runs of the two are compared.
    pub fn may_ever_overlap(&self, function: &Function, a: &Location, b: &Location) -> bool {
        !a.access.zip(b.access).is_some_and(|(a, b)| a.excludes(b))
            && self.object(function, a.pointer).may_overlap(self.object(function, b.pointer))
    }

    /// Whether `location` is in data that never changes.
    pub fn is_constant(&self, function: &Function, location: &Location) -> bool {
        let base = self.base(function, location.pointer);
        matches!(base, Base::Symbol(symbol) if self.context.constant_data(symbol).is_some())
    }

    /// Whether the instruction `inst` may change `location`.
    pub fn may_write(&self, function: &Function, inst: Value, location: &Location) -> bool {
        let overlaps = match function[inst].op {
            Op::Call(_) => {
                self.reaches(function, inst, Effects::of_call(function, self.context, inst).writes, location)
            }
            _ => Location::written_by(function, inst)
                .is_some_and(|own| self.may_overlap(function, &own, location)),
        };
        overlaps && !self.is_constant(function, location)
    }

    /// Whether the instruction `inst` may read `location`.
    pub fn may_read(&self, function: &Function, inst: Value, location: &Location) -> bool {
        match function[inst].op {
            Op::Call(_) => {
                let effects = Effects::of_call(function, self.context, inst);
                // If the call never comes back, a caller may go on, by `longjmp`, and read what is there now.
                let may_leave = effects.observable && self.context.library_called(function, inst).is_none();
                (may_leave && self.outlives_function(function, location))
                    || self.reaches(function, inst, effects.reads, location)
            }
            _ => Location::read_by(function, inst)
                .is_some_and(|own| self.may_overlap(function, &own, location)),
        }
    }

    /// Whether a caller can reach `location`, if only after this function has ended.
    fn outlives_function(&self, function: &Function, location: &Location) -> bool {
        match self.base(function, location.pointer) {
            Base::Slot(_) => false,
            Base::Exclusive(root) => function[root].op == Op::Parameter || self.escapes(root),
            _ => true,
        }
    }

    fn reaches(&self, function: &Function, call: Value, footprint: Footprint, location: &Location) -> bool {
        // Any call may go on after a `setjmp`, by an edge that is not in the graph. So the function's own code
        // may run within it, and that reaches even `restrict` and hidden objects.
        if self.resumes {
            return true;
        }
        if !footprint.has_class(location.access.map_or(TypeClass::Any, |access| access.class)) {
            return false;
        }
        let object = self.object(function, location.pointer);
        let by_name = match object.base {
            Base::Symbol(symbol) => footprint.names(Some(symbol)),
            Base::Slot(_) | Base::Exclusive(_) | Base::ReadOnly => false,
            Base::Argument(_) | Base::Escaped | Base::Anything => footprint.names(None),
        };
        let mut pointers = footprint.pointers(function, &function[call].args[1..]);
        by_name
            || (footprint.escaped && object.escaped)
            || pointers.any(|pointer| self.object(function, pointer).may_overlap(object))
    }
}

/// Whether `access` can read at `address` wherever that is defined: it lies, aligned, inside a slot or data.
pub fn is_always_readable(function: &Function, context: &Context, address: Value, access: Access) -> bool {
    let (pointer, offset) = split_address(function, address);
    let (size, align) = match function[pointer].op {
        Op::Slot(slot) => (function.slots[slot].size, function.slots[slot].align),
        Op::Symbol(symbol) => context.data(symbol).map_or((0, 1), |data| (data.size, data.align)),
        _ => return false,
    };
    (offset as u64).checked_add(access.size().into()).is_some_and(|end| end <= size)
        && alignment_at(align.into(), offset as u64) >= access.align.into()
}
