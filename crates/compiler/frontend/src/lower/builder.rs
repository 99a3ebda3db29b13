//! One function being lowered: its entry, its exit, and the means to add instructions.

use super::Unit;
use super::lifetimes::Lifetimes;
use super::place::Place;
use crate::Warning;
use crate::real::Precision;
use crate::semantics::Semantics;
use crate::tree::{self, ExprId, GlobalId, Label, Local, LocalId, Program};
use crate::types::{Qualifiers, STACK_ALIGNMENT, Type, TypeKind, Types};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use mcc_ir::{self as ir, BinaryOp, Block, Condition, Inst, Op, Terminator, UnaryOp, Value, Variable};
use mcc_source::{Diagnostic, Span};

pub struct Builder<'u, 'a, 's> {
    pub unit: &'u mut Unit<'a, 's>,
    pub program: &'a Program,
    pub types: &'a Types,
    pub source: &'a tree::Function,
    pub function: ir::Function,
    /// Where instructions are added.
    pub block: Block,
    /// The source of the instructions being added.
    pub span: Span,
    pub locals: PrimaryMap<LocalId, Place>,
    pub labels: SecondaryMap<Label, Option<Block>>,
    pub lifetimes: Lifetimes,
    /// What is to be evaluated on leaving the scopes that are open, the innermost last.
    pub cleanups: Vec<ExprId>,
    /// The block that every computed `goto` goes through.
    pub dispatch: Option<Block>,
    /// Where to write the result, if it is a record.
    pub result: Option<Place>,
    semantics: Semantics,
    /// Whether to add hooks here.
    pub is_instrumented: bool,
    /// See [`Builder::place_for`].
    pub is_accessing: bool,
    /// What the checks know each local by.
    pub declarations: SecondaryMap<LocalId, Option<ir::checks::Declaration>>,
}

pub fn lower_function<'a>(unit: &mut Unit<'a, '_>, id: GlobalId, source: &'a tree::Function) -> ir::Function {
    let program = unit.program;
    let global = &program.globals[id];
    let function = ir::Function::new(unit.symbol(id), ir::Signature::default(), global.span);
    let mut builder = Builder {
        is_instrumented: unit.session.options.instruments,
        is_accessing: false,
        declarations: SecondaryMap::new(),
        unit,
        program,
        types: &program.types,
        source,
        function,
        block: Block::ENTRY,
        span: global.span,
        locals: PrimaryMap::with_capacity(source.locals.len()),
        labels: SecondaryMap::new(),
        lifetimes: Lifetimes::default(),
        cleanups: Vec::new(),
        dispatch: None,
        result: None,
        semantics: global.attributes.semantics,
    };
    builder.function.attributes.inlining = global.attributes.inlining;
    builder.function.attributes.is_unguarded = global.attributes.no_stack_protector;
    builder.function.attributes.interrupt = global.attributes.interrupt;
    builder.function.attributes.needs_frame_record = source.needs_frame_record;
    let (options, history) = (builder.unit.session.options, &builder.unit.session.history);
    builder.function.attributes.may_fuse = options.fp_contract
        && options.contracts_across_statements
        && options.fused_bits == 64
        && builder.semantics.fp_contract.is_none()
        && !history.has_floating_pragma();
    builder.function.trail.is_wanted = builder.unit.session.options.describe;
    builder.enter(global.ty, source);
    builder.statement(&source.body);
    builder.clean_up_to(0);
    builder.fall_off_the_end(id, source.end);
    // `longjmp` can enter any block in the middle.
    if builder.function.calls_returns_twice() {
        builder.function.remove_lifetime_marks();
    }
    builder.function
}

impl Builder<'_, '_, '_> {
    /// Sets the signature, and gives every variable its place.
    fn enter(&mut self, ty: Type, source: &tree::Function) {
        let function = self.types.as_function(ty).expect("only a function has a body");
        let parameters = source.locals.values().take(source.parameter_count).map(|local| local.ty);
        let signature = self.signature(function, parameters);
        if signature.aggregate_result().is_some() {
            let address = self.function.add_parameter(Block::ENTRY, ir::Type::I64);
            self.result = Some(self.place_at(address, function.result));
        }
        self.function.signature = signature;
        for (index, local) in source.locals.values().enumerate() {
            self.span = local.span;
            let name = local.name.map(|name| self.unit.session.text(name).into_owned());
            let variable = name.map(|name| self.function.variables.push(name));
            let is_passed = index < source.parameter_count && self.types.size(local.ty) != Some(0);
            let place = if is_passed {
                self.receive(local, variable)
            } else {
                self.allocate(local.ty, local.alignment, variable)
            };
            self.locals.push(place);
        }
    }

    fn receive(&mut self, parameter: &Local, variable: Option<Variable>) -> Place {
        let ty = self.value_type(parameter.ty);
        let value = self.function.add_parameter(Block::ENTRY, ty);
        self.function[value].site = parameter.span.into();
        if self.types.is_passed_as_pointer(parameter.ty) {
            let (place, word) =
                (self.allocate(parameter.ty, parameter.alignment, variable), mcc_ir::MemoryType::I64);
            self.emit(
                mcc_ir::Op::Store(mcc_ir::Access::plain(word)),
                mcc_ir::Type::Void,
                &[place.base, value],
            );
            return place;
        }
        if !self.types.is_held_in_memory(parameter.ty) {
            self.function[value].variable = variable.into();
        } else if !self.unit.session.options.copy_parameters && !parameter.ty.has(Qualifiers::ATOMIC) {
            if let Some((variable, size)) = variable.zip(self.types.size(parameter.ty)) {
                self.function.trail.passed.push((value, variable, size));
            }
            return self.place_at(value, parameter.ty);
        }
        if parameter.ty.has(Qualifiers::RESTRICT) {
            self.function.attributes.restrict.push(value);
        }
        let place = self.allocate(parameter.ty, parameter.alignment, variable);
        self.store(place, value);
        place
    }

    /// A new object in the frame.
    pub fn allocate(&mut self, ty: Type, alignment: u64, variable: Option<Variable>) -> Place {
        let (size, alignment) = (self.types.size(ty).unwrap_or(0), self.unit.chosen_alignment(ty, alignment));
        // The checker remembers one origin for the unset bytes of each word.
        let alignment = if self.is_instrumented { alignment.max(super::WORD) } else { alignment };
        let slack = alignment.saturating_sub(STACK_ALIGNMENT);
        let mut address = self.function.add_slot(size + slack, (alignment - slack) as u32, variable);
        if slack > 0 {
            let zero = self.long(0);
            let negated = self.binary(BinaryOp::Sub, zero, address);
            let padding = self.binary_with(BinaryOp::And, negated, alignment as i64 - 1);
            address = self.binary(BinaryOp::Offset, address, padding);
        }
        Place { alignment, ..self.place_at(address, ty) }
    }

    /// Ends the body. A result that is missing is zero, as C requires for `main`.
    fn fall_off_the_end(&mut self, id: GlobalId, end: Span) {
        let global = &self.program.globals[id];
        let name = global.name.map(|name| self.unit.session.text(name)).unwrap_or_default();
        let has_result = !self.function.signature.results.is_empty();
        if has_result
            && name != "main"
            && self.unit.session.wants(Warning::ReturnType, end)
            && self.function.cfg().is_reachable(self.block)
        {
            let warning =
                Diagnostic::warning(end, format!("`{name}` can reach its end without returning a value"));
            self.unit.session.warn(Warning::ReturnType, warning.with_help("add a `return` for every path"));
        }
        let ty = self.function.signature.result_types().next();
        self.span = end;
        let zero = self.missing_result(ty);
        self.function[self.block].terminator = Terminator::returning(zero.as_slice(), end);
    }

    /// The IR type of a value of type `ty`. A record, or a number that no register holds, is handled by its address.
    pub fn value_type(&mut self, ty: Type) -> ir::Type {
        match self.types.kind(ty) {
            TypeKind::Void => ir::Type::Void,
            TypeKind::Real(Precision::Single) => ir::Type::F32,
            TypeKind::Real(Precision::Double) => ir::Type::F64,
            _ if self.types.as_integer(ty).is_some_and(|kind| kind.bits() <= 32) => ir::Type::I32,
            _ => ir::Type::I64,
        }
    }

    /// Whether signed overflow wraps in this function.
    pub fn wraps(&self) -> bool {
        self.semantics.wrapv.unwrap_or(self.unit.session.options.wrapv)
    }

    /// Whether this function's accesses of different types may be assumed not to overlap.
    pub fn has_strict_aliasing(&self) -> bool {
        self.semantics.strict_aliasing.unwrap_or(self.unit.session.options.strict_aliasing)
    }

    /// Whether the `product` may be fused with a sum, and so not be rounded.
    pub fn may_contract(&self, product: ExprId) -> bool {
        let session = &self.unit.session;
        let by_pragma = session.history.at(self.program.exprs[product].span).floating.contract;
        let bits = if self.ty(product).is(Type::FLOAT) { 32 } else { 64 };
        bits <= session.options.fused_bits
            && by_pragma.or(self.semantics.fp_contract).unwrap_or(session.options.fp_contract)
    }

    pub fn ty(&self, expr: ExprId) -> Type {
        self.program.exprs[expr].ty
    }

    /// Runs `work` with the instructions that it adds attributed to `expr`.
    pub fn within<T>(&mut self, expr: ExprId, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.span, self.program.exprs[expr].span);
        let result = work(self);
        self.span = outer;
        result
    }

    pub fn emit(&mut self, op: Op, ty: ir::Type, args: &[Value]) -> Value {
        if self.must_stay_in_place(op, ty, args) {
            return self.emit_in_place(op, ty, args);
        }
        self.function.append(self.block, Inst::new(op, ty, args, self.span))
    }

    pub fn long(&mut self, number: i64) -> Value {
        self.function.int(ir::Type::I64, number)
    }

    /// Stands for the value of a `void` expression, which nothing reads.
    pub fn nothing(&mut self) -> Value {
        self.long(0)
    }

    pub fn unary(&mut self, op: UnaryOp, ty: ir::Type, operand: Value) -> Value {
        self.emit(Op::Unary(op), ty, &[operand])
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.emit(Op::Binary(op), self.function[left].ty, &[left, right])
    }

    /// `left op number`. Moving a value by nothing adds no instruction.
    pub fn binary_with(&mut self, op: BinaryOp, left: Value, number: i64) -> Value {
        if number == 0 && (op.is_shift() || op == BinaryOp::Offset) {
            return left;
        }
        let right = self.function.int(self.function[left].ty, number);
        self.binary(op, left, right)
    }

    pub fn compare(&mut self, condition: Condition, left: Value, right: Value) -> Value {
        self.emit(Op::Compare(condition), ir::Type::I32, &[left, right])
    }

    /// Ends the current block, and continues in `next`.
    pub fn end_block(&mut self, terminator: Terminator, next: Block) {
        self.function[self.block].terminator = terminator;
        self.block = next;
    }

    /// Ends the current block. What follows is unreachable until a label.
    pub fn leave(&mut self, terminator: Terminator) {
        let next = self.function.add_block();
        self.end_block(terminator, next);
    }

    pub fn unreachable(&mut self) {
        self.leave(Terminator { site: self.span.into(), ..Terminator::default() });
    }

    /// Falls through into `next`.
    pub fn continue_in(&mut self, next: Block) {
        self.end_block(Terminator::jump(next, self.span), next);
    }
}

/// A type of C whose values have the type `ty` in the IR.
pub fn source_type(ty: ir::Type) -> Type {
    match ty {
        ir::Type::F32 => Type::FLOAT,
        ir::Type::F64 => Type::DOUBLE,
        ir::Type::I32 => Type::INT,
        _ => Type::LONG,
    }
}
