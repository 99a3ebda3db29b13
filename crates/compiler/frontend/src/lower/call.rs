//! Calls and signatures. The back end applies the calling convention; this only describes the types to it.

use super::builder::Builder;
use crate::Warning;
use crate::real::Precision;
use crate::tree::{ExprId, ExprKind, GlobalId};
use crate::types::{FunctionType, Type, TypeKind};
use mcc_ir::{
    self as ir, Aggregate, Args, Field, MemoryType, Op, Parameter, Signature, Symbol, UnaryOp, Value,
};
use mcc_source::Diagnostic;
use smallvec::SmallVec;

/// No convention passes more scalars of one aggregate in floating-point registers.
const MOST_FIELDS: usize = 2;

type Fields = SmallVec<[Field; MOST_FIELDS]>;

impl Builder<'_, '_, '_> {
    /// The signature of a call of `function` with arguments of the types `passed`.
    pub fn signature(&mut self, function: &FunctionType, passed: impl Iterator<Item = Type>) -> Signature {
        let named = function.parameters.iter().filter(|&&ty| self.occupies_space(ty)).count();
        Signature {
            parameters: passed
                .filter_map(|ty| match self.types.is_passed_as_pointer(ty) {
                    true => Some(Parameter::Scalar(ir::Type::I64)),
                    false => self.parameter(ty),
                })
                .collect(),
            results: self.parameter(function.result).into_iter().collect(),
            variadic_from: function.variadic.then_some(named),
            ..Signature::default()
        }
    }

    /// Neither `void` nor an empty structure is passed at all.
    fn occupies_space(&self, ty: Type) -> bool {
        self.types.size(ty) > Some(0)
    }

    pub fn parameter(&mut self, ty: Type) -> Option<Parameter> {
        let size = self.types.size(ty).filter(|&size| size > 0)?;
        if !self.types.is_held_in_memory(ty) {
            return Some(Parameter::Scalar(self.value_type(ty)));
        }
        let mut fields = Fields::new();
        if self.flatten(ty, 0, &mut fields).is_none() {
            fields.clear();
        }
        Some(Parameter::Aggregate(Aggregate {
            size,
            align: self.types.alignment(ty.unqualified()) as u32,
            fields,
        }))
    }

    /// Adds the scalars in `ty` to `fields`. Fails where [`Aggregate::fields`] must be empty.
    fn flatten(&mut self, ty: Type, offset: u64, fields: &mut Fields) -> Option<()> {
        let add = |fields: &mut Fields, offset: u64, memory| {
            fields.push(Field { offset: offset.try_into().ok()?, memory });
            (fields.len() <= MOST_FIELDS).then_some(())
        };
        match self.types.kind(ty) {
            _ if self.types.size(ty)? == 0 => Some(()),
            TypeKind::Pointer(_) | TypeKind::Real(Precision::Quad) => None,
            _ if self.types.is_wide_integer(ty) => None,
            TypeKind::Complex(part) => {
                self.flatten(part, offset, fields)?;
                self.flatten(part, offset + self.types.size(part)?, fields)
            }
            TypeKind::Array(element, length) => {
                let stride = self.types.size(element)?;
                let length = length.filter(|&length| length <= MOST_FIELDS as u64)?;
                (0..length).try_for_each(|index| self.flatten(element, offset + index * stride, fields))
            }
            TypeKind::Record(_) => {
                let layout = self.types.layout(ty).filter(|layout| !layout.is_union)?;
                layout.fields.iter().try_for_each(|field| match field.bits {
                    None => self.flatten(field.ty, offset + field.offset, fields),
                    Some(bits) if bits.width == 0 => Some(()),
                    Some(bits) => add(
                        fields,
                        offset + field.offset,
                        MemoryType::int(bits.bytes().next_power_of_two() as u32, false),
                    ),
                })
            }
            _ => add(fields, offset, self.memory_type(ty)),
        }
    }

    pub fn call(&mut self, callee: ExprId, arguments: &[ExprId]) -> Value {
        let (types, exprs) = (self.types, &self.program.exprs);
        let function = types
            .pointee(self.ty(callee))
            .and_then(|ty| types.as_function(ty))
            .expect("a callee is a function");
        self.note_call();
        let global = self.direct_callee(callee);
        if let Some(operation) = global.and_then(|global| self.library_operation(global, function)) {
            let argument = self.value(arguments[0]);
            return self.unary(operation, self.function[argument].ty, argument);
        }
        if global.is_some_and(|global| self.is_fused_multiply_add(global, function)) {
            let operands = [0, 1, 2].map(|index| self.value(arguments[index]));
            return self.emit(Op::Fma, self.function[operands[0]].ty, &operands);
        }
        let mut signature = self.signature(function, arguments.iter().map(|&argument| exprs[argument].ty));
        signature.returns_twice = global.is_some_and(|global| self.returns_twice(global));
        // Old C may call a function as if it gave an `int`, and only later say that it gives nothing.
        let declared = global.and_then(|global| types.as_function(self.program.globals[global].ty));
        let lacks_result =
            function.result.is(Type::INT) && declared.is_some_and(|it| it.result.is(Type::VOID));
        if lacks_result {
            signature.results.clear();
        }

        let target = match global {
            Some(global) => {
                self.note_unwanted_call(global);
                self.function.address(self.unit.symbol(global))
            }
            None => self.value(callee),
        };
        let mut args = Args::from_slice(&[target]);
        let result = types.is_held_in_memory(function.result).then(|| self.temporary(function.result).base);
        args.extend(result.filter(|_| self.occupies_space(function.result)));
        let mut values: Args = arguments.iter().map(|&argument| self.argument(argument)).collect();
        if let Some(global) = global.filter(|_| self.is_instrumented) {
            self.check_arguments(global, arguments, &mut values);
        }
        for (&argument, &value) in arguments.iter().zip(&values) {
            args.extend(self.occupies_space(self.ty(argument)).then_some(value));
        }
        let ty = signature.result_types().next().unwrap_or(ir::Type::Void);
        let signature = self.function.signatures.push(signature);
        let call = self.emit(Op::Call(signature), ty, &args);
        if global.is_some_and(|global| self.never_returns(global)) {
            self.unreachable();
        }
        if lacks_result { self.function.zero(ir::Type::I32) } else { result.unwrap_or(call) }
    }

    /// Calls a function that the program did not name.
    pub fn call_routine(&mut self, name: &'static str, signature: Signature, arguments: &[Value]) -> Value {
        let callee = self.unit.routine(name);
        self.call_symbol(callee, signature, arguments)
    }

    /// The same, with the C types of the result and of each operand.
    pub fn support_routine(&mut self, name: &'static str, result: Type, operands: &[(Value, Type)]) -> Value {
        let signature = Signature {
            parameters: operands.iter().filter_map(|&(_, ty)| self.parameter(ty)).collect(),
            results: self.parameter(result).into_iter().collect(),
            ..Signature::default()
        };
        let destination =
            self.types.is_held_in_memory(result).then(|| self.temporary(result.unqualified()).base);
        let arguments: Vec<_> = destination.into_iter().chain(operands.iter().map(|it| it.0)).collect();
        let call = self.call_routine(name, signature, &arguments);
        destination.unwrap_or(call)
    }

    pub fn call_symbol(&mut self, callee: Symbol, signature: Signature, arguments: &[Value]) -> Value {
        let mut args = Args::from_slice(&[self.function.address(callee)]);
        args.extend_from_slice(arguments);
        let ty = signature.result_types().next().unwrap_or(ir::Type::Void);
        let signature = self.function.signatures.push(signature);
        self.emit(Op::Call(signature), ty, &args)
    }

    /// A record that is the result of side effects is copied at once: a later argument may change the original.
    fn argument(&mut self, argument: ExprId) -> Value {
        if self.types.is_passed_as_pointer(self.ty(argument)) {
            let address = self.value(argument);
            return self.emit(Op::Load(ir::Access::plain(MemoryType::I64)), ir::Type::I64, &[address]);
        }
        match self.program.exprs[argument].kind {
            ExprKind::Load(_) => self.value(argument),
            _ => self.preserved_value(argument),
        }
    }

    /// The function that `callee` names, as `f` or as `*f`.
    fn direct_callee(&self, callee: ExprId) -> Option<GlobalId> {
        let ExprKind::Address(place) = self.program.exprs[callee].kind else { return None };
        match self.program.exprs[place].kind {
            ExprKind::Global(global) => Some(global),
            ExprKind::Dereference(pointer) => self.direct_callee(pointer),
            _ => None,
        }
    }

    /// Prepares what the attributes `error` and `warning` have to say about the call being lowered.
    fn note_unwanted_call(&mut self, callee: GlobalId) {
        let (global, session) = (&self.program.globals[callee], &*self.unit.session);
        let Some(reason) = global.attributes.call_error.or(global.attributes.call_warning) else { return };
        let name = global.name.map(|name| session.text(name)).unwrap_or_default();
        let message = format!("`{name}` should not be called: {}", session.text(reason));
        let diagnostic = match global.attributes.call_error {
            Some(_) => Some(Diagnostic::error(self.span, message)),
            None => session.judge(Warning::AttributeWarning, Diagnostic::warning(self.span, message)),
        };
        self.unit.module.unwanted_calls.extend(diagnostic);
    }

    /// The instruction that does the whole work of a library function.
    fn library_operation(&self, callee: GlobalId, function: &FunctionType) -> Option<UnaryOp> {
        let (operation, ty) = match self.unit.library_name(callee)? {
            b"sqrt" => (UnaryOp::FloatSqrt, Type::DOUBLE),
            b"sqrtf" => (UnaryOp::FloatSqrt, Type::FLOAT),
            b"fabs" => (UnaryOp::FloatAbs, Type::DOUBLE),
            b"fabsf" => (UnaryOp::FloatAbs, Type::FLOAT),
            _ => return None,
        };
        (function.result == ty && function.parameters == [ty] && !function.variadic).then_some(operation)
    }

    fn is_fused_multiply_add(&self, callee: GlobalId, function: &FunctionType) -> bool {
        let ty = match self.unit.library_name(callee) {
            Some(b"fma") => Type::DOUBLE,
            Some(b"fmaf") => Type::FLOAT,
            _ => return false,
        };
        function.result == ty && function.parameters == [ty; 3] && !function.variadic
    }

    /// Headers do not mark these functions for a compiler that they do not know. To assume it is always
    /// safe, so `-fno-builtin` makes no difference.
    fn returns_twice(&self, callee: GlobalId) -> bool {
        let name = self.unit.undefined_name(callee).unwrap_or_default();
        self.program.globals[callee].attributes.returns_twice
            || matches!(
                name,
                b"setjmp" | b"_setjmp" | b"sigsetjmp" | b"__sigsetjmp" | b"vfork" | b"getcontext"
            )
    }

    fn never_returns(&self, callee: GlobalId) -> bool {
        let name = self.unit.library_name(callee).unwrap_or_default();
        self.program.globals[callee].attributes.no_return
            || matches!(name, b"exit" | b"_Exit" | b"abort" | b"longjmp")
    }
}
