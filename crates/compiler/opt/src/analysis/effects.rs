//! A summary of what a call can do: the memory that it reads and writes, and the pointers that it keeps.
//!
//! A function's summary is the sum of its instructions', with those of its callees already known.
//! Its own frame is left out, since no caller can see it.

use super::alias::Aliases;
use crate::Context;
use crate::transform::edit::starts_cycle;
use mcc_ir::{Base, Block, Exit, Function, MemoryOrder, Op, Parameter, Primitive, Symbol, TypeClass, Value};

/// What a call may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects {
    /// The memory that it may read.
    pub reads: Footprint,
    /// The memory that it may write.
    pub writes: Footprint,
    /// The arguments whose value it may store, return or compute with, by [`argument_bit`].
    pub captures: u32,
    /// It may do more than read and write: fail to return, or touch something volatile.
    pub observable: bool,
    /// It may touch something volatile, so two calls are not as good as one.
    pub volatile: bool,
    /// Its result is null or leads to new memory, which nothing else reaches.
    pub allocates: bool,
}

/// Some of the memory that a caller can see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Footprint {
    /// The objects that these arguments point into, by [`argument_bit`].
    pub arguments: u32,
    /// Any object whose address has got out.
    pub escaped: bool,
    /// The data reached by name. Many symbols share each bit.
    symbols: u128,
    /// The type classes of the accesses, one bit each.
    classes: u8,
}

/// The bit for the argument at `index`. The late ones share the last.
pub fn argument_bit(index: usize) -> u32 {
    1 << index.min(31)
}

fn symbol_bit(symbol: Symbol) -> u128 {
    1 << (symbol.as_u32() % u128::BITS)
}

const fn class_bits(class: TypeClass) -> u8 {
    if matches!(class, TypeClass::Any) { !0 } else { 1 << class as u8 }
}

impl Footprint {
    /// No memory.
    pub const NOTHING: Footprint = Footprint { arguments: 0, escaped: false, symbols: 0, classes: 0 };
    const EVERYTHING: Footprint = Footprint { arguments: !0, ..Footprint::anywhere(TypeClass::Any) };

    /// Every object of one class that can be reached without the arguments.
    pub const fn anywhere(class: TypeClass) -> Footprint {
        Footprint { arguments: 0, escaped: true, symbols: !0, classes: class_bits(class) }
    }

    /// The objects that some arguments point into.
    pub fn through_arguments(arguments: u32) -> Footprint {
        Footprint { arguments, classes: if arguments == 0 { 0 } else { !0 }, ..Footprint::NOTHING }
    }

    /// Whether this is no memory at all.
    pub fn is_empty(self) -> bool {
        self.arguments == 0 && !self.escaped && self.symbols == 0
    }

    /// Whether an access of `class` can be among these.
    pub fn has_class(self, class: TypeClass) -> bool {
        self.classes & class_bits(class) != 0
    }

    /// Whether `symbol`, or with `None` any symbol, may be reached by name.
    pub fn names(self, symbol: Option<Symbol>) -> bool {
        self.symbols & symbol.map_or(!0, symbol_bit) != 0
    }

    /// Adds accesses through `pointer`, a value of the function being summarised.
    fn add(&mut self, function: &Function, aliases: &Aliases, pointer: Value, classes: u8) {
        let parameters = &function[Block::ENTRY].parameters;
        match aliases.base(function, pointer) {
            Base::Slot(_) | Base::ReadOnly => return,
            Base::Symbol(symbol) if aliases.context().constant_data(symbol).is_some() => return,
            Base::Symbol(symbol) => self.symbols |= symbol_bit(symbol),
            Base::Argument(value) | Base::Exclusive(value) => {
                match parameters.iter().position(|&p| p == value) {
                    Some(index) => self.arguments |= argument_bit(index),
                    None => return,
                }
            }
            Base::Escaped | Base::Anything => self.escaped = true,
        }
        self.classes |= classes;
    }

    /// Adds the footprint of a callee that is given `arguments`.
    fn add_call(&mut self, function: &Function, aliases: &Aliases, callee: Footprint, arguments: &[Value]) {
        self.escaped |= callee.escaped;
        self.symbols |= callee.symbols;
        self.classes |= callee.classes;
        for pointer in callee.pointers(function, arguments) {
            self.add(function, aliases, pointer, callee.classes);
        }
    }

    /// Those of a call's `arguments` through which memory is reached.
    pub fn pointers(self, function: &Function, arguments: &[Value]) -> impl Iterator<Item = Value> {
        let chosen =
            arguments.iter().enumerate().filter(move |&(index, _)| self.arguments & argument_bit(index) != 0);
        chosen.map(|(_, &value)| value).filter(|&value| function[value].ty == mcc_ir::Type::I64)
    }
}

impl Effects {
    /// A call about which nothing is known.
    pub const UNKNOWN: Effects = Effects {
        reads: Footprint::EVERYTHING,
        writes: Footprint::EVERYTHING,
        captures: !0,
        observable: true,
        volatile: true,
        allocates: false,
    };
    /// A call that only computes.
    pub const NONE: Effects = Effects {
        reads: Footprint::NOTHING,
        writes: Footprint::NOTHING,
        captures: 0,
        observable: false,
        volatile: false,
        allocates: false,
    };

    /// Whether the call can go if nothing uses its result.
    pub fn is_removable(self) -> bool {
        !self.observable && self.writes.is_empty()
    }

    /// What the instruction `call` may do, the copying of aggregates included.
    pub fn of_call(function: &Function, context: &Context, call: Value) -> Effects {
        let mut effects = function.callee(call).map_or(Effects::UNKNOWN, |callee| context.effects(callee));
        let Op::Call(signature) = function[call].op else { return effects };
        let signature = &function.signatures[signature];
        let has_destination = signature.aggregate_result().is_some();
        if has_destination {
            effects.writes =
                Footprint { arguments: effects.writes.arguments | 1, classes: !0, ..effects.writes };
            effects.captures &= !1;
        }
        for (index, parameter) in (usize::from(has_destination)..).zip(&signature.parameters) {
            if let Parameter::Aggregate(_) = parameter {
                let bit = argument_bit(index);
                effects.reads =
                    Footprint { arguments: effects.reads.arguments | bit, classes: !0, ..effects.reads };
                if bit != argument_bit(usize::MAX) {
                    effects.writes.arguments &= !bit;
                    effects.captures &= !bit;
                }
            }
        }
        effects
    }

    /// What a call of `primitive` may do.
    pub fn of_primitive(primitive: &Primitive) -> Effects {
        let (mut reads, mut writes) = (0, 0);
        match primitive {
            Primitive::IsConstant => return Effects::NONE,
            Primitive::Atomic(atomic) if atomic.order == MemoryOrder::Relaxed => {
                let own = Footprint::through_arguments(argument_bit(0));
                return Effects { reads: own, writes: own, ..Effects::UNKNOWN };
            }
            Primitive::Assembly(assembly) if !assembly.is_volatile => {
                for (operand, constraint) in assembly.constraints.iter().enumerate() {
                    let bit = assembly.argument_of(operand).map_or(0, argument_bit);
                    if constraint.is_output() {
                        writes |= bit;
                    }
                    if constraint.allows('m') {
                        reads |= bit;
                    }
                }
            }
            // Where an operation orders other accesses, another thread's code may as well run within it.
            _ => return Effects::UNKNOWN,
        }
        let [reads, writes] = [reads, writes].map(Footprint::through_arguments);
        Effects { reads, writes, captures: !0, ..Effects::NONE }
    }

    /// Summarises a function.
    pub fn of_function(function: &Function, aliases: &Aliases) -> Effects {
        let mut effects = Effects { observable: !always_returns(function), ..Effects::NONE };
        effects.allocates = aliases.returns_new_memory(function);
        let calls_itself = |&value: &Value| {
            function.callee(value) == Some(function.symbol) && !function.signature.has_aggregates()
        };
        let mut own_calls = Vec::new();
        for value in function.insts() {
            if calls_itself(&value) {
                own_calls.push(value);
            } else {
                effects.add_inst(function, aliases, value);
            }
        }
        // Calling itself does nothing new, except to other objects, but it may go on for ever.
        for call in own_calls {
            effects.observable = true;
            for footprint in
                [&mut effects.reads, &mut effects.writes].into_iter().filter(|f| f.arguments != 0)
            {
                let callee = Footprint { arguments: !0, ..*footprint };
                footprint.add_call(function, aliases, callee, &function[call].args[1..]);
            }
        }
        let parameters = &function[Block::ENTRY].parameters;
        for (index, _) in parameters.iter().enumerate().filter(|&(_, &parameter)| aliases.escapes(parameter))
        {
            effects.captures |= argument_bit(index);
        }
        // A symbol that passes for private may yet have gone into a pointer that only this function sees.
        for footprint in [&mut effects.reads, &mut effects.writes].into_iter().filter(|f| f.escaped) {
            for symbol in aliases.exposed_symbols(function) {
                footprint.symbols |= symbol_bit(symbol);
            }
        }
        if function.signature.variadic_from.is_some() {
            effects.captures |= !(argument_bit(parameters.len()) - 1);
        }
        effects
    }

    fn add_inst(&mut self, function: &Function, aliases: &Aliases, value: Value) {
        let args = &function[value].args;
        match function[value].op {
            op @ (Op::Load(access) | Op::Store(access)) => {
                let footprint = if op == Op::Load(access) { &mut self.reads } else { &mut self.writes };
                footprint.add(function, aliases, args[0], class_bits(access.class));
                self.observable |= access.volatile;
            }
            Op::Copy { volatile, .. } => {
                self.writes.add(function, aliases, args[0], !0);
                self.reads.add(function, aliases, args[1], !0);
                self.observable |= volatile;
            }
            Op::Fill { .. } => self.writes.add(function, aliases, args[0], !0),
            Op::Trap => self.observable = true,
            Op::Call(_) => {
                let callee = Effects::of_call(function, aliases.context(), value);
                self.reads.add_call(function, aliases, callee.reads, &args[1..]);
                self.writes.add_call(function, aliases, callee.writes, &args[1..]);
                self.observable |= callee.observable;
                self.volatile |= callee.volatile;
            }
            _ => {}
        }
        self.volatile |= function[value].op.is_volatile();
    }
}

/// Whether every path leads to a `return`. Any loop may be endless, even one that has a way out.
fn always_returns(function: &Function) -> bool {
    let cfg = function.cfg();
    let may_stay =
        |&block: &Block| starts_cycle(&cfg, block) || function[block].terminator.exit == Exit::Unreachable;
    !cfg.order().iter().any(may_stay)
}
