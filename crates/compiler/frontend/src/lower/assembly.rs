//! Inline assembly, as a call of a primitive. See [`mcc_ir::Assembly`] for its arguments.

use super::builder::Builder;
use super::place::Place;
use crate::tree::{Assembly, AssemblyOperand, ExprKind, Stmt};
use crate::types::Type;
use mcc_ir::{self as ir, Constraint, Primitive, Signature, Terminator, Value};

impl Builder<'_, '_, '_> {
    pub fn assembly(&mut self, source: &Assembly) {
        self.span = source.assembly.span;
        let mut assembly = source.assembly.clone();
        assembly.constraints = source.operands.iter().map(|operand| operand.constraint.clone()).collect();
        let outputs = source.operands.iter().take_while(|operand| operand.constraint.is_output());
        let places = Vec::from_iter(outputs.clone().map(|output| self.place(output.expr)));

        // Each output in a register, with the temporary that receives it unless it is the result.
        let (mut arguments, mut received) = (Vec::new(), Vec::new());
        for (index, (output, &place)) in outputs.clone().zip(&places).enumerate() {
            if output.constraint.allows('m') {
                arguments.push(self.address(place));
                continue;
            }
            let temporary = (assembly.result_operand() != Some(index)).then(|| self.temporary(Type::LONG));
            arguments.extend(temporary.map(|it| it.base));
            received.push((place, self.type_in_register(output, place.ty), temporary));
        }
        for (index, input) in source.operands.iter().enumerate().skip(places.len()) {
            let output = input.constraint.tied_to().map(|output| (&source.operands[output], places[output]));
            arguments.push(self.assembly_input(input, output));
            if output.is_some_and(|(output, _)| output.constraint.allows('m')) {
                assembly.constraints[index] = Constraint("m".into());
            }
        }
        // `+` adds an input that is tied to the output.
        for (index, (output, &place)) in outputs.zip(&places).enumerate().filter(|(_, (it, _))| it.is_read) {
            let is_in_memory = output.constraint.allows('m');
            assembly.constraints.push(Constraint(if is_in_memory { "n".into() } else { index.to_string() }));
            // Memory is read anyway, so a number only keeps the later operands in their places.
            let value = if is_in_memory { self.long(0) } else { self.load(place) };
            arguments.push(if is_in_memory { value } else { self.in_register(value, place.ty, output) });
        }

        let result_type = match received.iter().find(|output| output.2.is_none()) {
            Some(&(_, ty, _)) => self.value_type(ty),
            None if source.labels.is_empty() => ir::Type::Void,
            None => ir::Type::I64,
        };
        let result = self.call_assembly(assembly, &arguments, result_type);
        // A variable that stands for a register has been written already.
        for (place, ty, temporary) in received.into_iter().filter(|output| output.0.register.is_none()) {
            let value = temporary.map_or(result, |it| self.load(Place { ty, punned: true, ..it }));
            let value = self.reinterpret(value, ty, place.ty);
            self.store(place, value);
        }
        if !source.labels.is_empty() {
            self.follow_jump(source, result);
        }
    }

    /// The argument for `input`, which may be tied to an `output` in some place.
    fn assembly_input(
        &mut self,
        input: &AssemblyOperand,
        output: Option<(&AssemblyOperand, Place)>,
    ) -> Value {
        let (kind, ty) = (&self.program.exprs[input.expr].kind, self.ty(input.expr));
        if input.constraint.allows('m') && kind.is_place() {
            let place = self.place(input.expr);
            return self.address(place);
        }
        let is_register = matches!(*kind, ExprKind::Load(it) if matches!(self.program.exprs[it].kind, ExprKind::Register(_)));
        let value = if is_register && input.constraint.register().is_some() {
            self.long(0)
        } else {
            self.value(input.expr)
        };
        match output {
            Some((output, place)) if output.constraint.allows('m') => {
                self.store(place, value);
                self.address(place)
            }
            Some((output, _)) => self.in_register(value, ty, output),
            None if input.constraint.allows('m') => self.stored(value, ty).base,
            None => self.in_register(value, ty, input),
        }
    }

    /// The type as which a `ty` is in the register of `operand`.
    fn type_in_register(&self, operand: &AssemblyOperand, ty: Type) -> Type {
        match operand.constraint.allows('f') {
            false => Type::LONG,
            true if self.types.size(ty) <= Some(4) => Type::FLOAT,
            true => Type::DOUBLE,
        }
    }

    /// `value` of type `ty`, as it goes into the register of `operand`.
    fn in_register(&mut self, value: Value, ty: Type, operand: &AssemblyOperand) -> Value {
        // As for any call, 32 bits are sign-extended whatever their type.
        let is_word = self.types.size(ty) <= Some(4) && !operand.constraint.allows('f');
        self.reinterpret(value, ty, if is_word { Type::INT } else { self.type_in_register(operand, ty) })
    }

    /// Goes to the label that `number` tells of, if any.
    fn follow_jump(&mut self, source: &Assembly, number: Value) {
        let after = self.function.add_block();
        let cases = Vec::from_iter((1..).zip(source.labels.iter().map(|_| self.function.add_block())));
        self.end_block(Terminator::switch(number, after, &cases, self.span), after);
        for (&(_, landing), &label) in cases.iter().zip(&source.labels) {
            self.block = landing;
            self.statement(&Stmt::Goto(label, self.span));
        }
        self.block = after;
    }

    pub fn call_assembly(&mut self, assembly: ir::Assembly, arguments: &[Value], result: ir::Type) -> Value {
        let types = Vec::from_iter(arguments.iter().map(|&argument| self.function[argument].ty));
        let callee = self.unit.primitive(Primitive::Assembly(assembly.into()));
        self.call_symbol(callee, Signature::scalar(&types, result), arguments)
    }

    /// `pointer`, by a way that hides it from the optimiser.
    pub fn opaque(&mut self, pointer: Value) -> Value {
        let constraints = ["=r", "0"].map(|letters| Constraint(letters.into())).into();
        self.call_assembly(ir::Assembly { constraints, ..Default::default() }, &[pointer], ir::Type::I64)
    }

    /// Runs `template` with these integer `inputs`. If it has more operands, the first is the result.
    pub fn plain_assembly(&mut self, template: &str, inputs: &[Value]) -> Value {
        let has_result = template.matches('%').count() > inputs.len();
        let letters = has_result.then_some("=r").into_iter().chain(inputs.iter().map(|_| "r"));
        let assembly = ir::Assembly {
            template: template.into(),
            constraints: letters.map(|letters| Constraint(letters.into())).collect(),
            is_volatile: true,
            span: self.span,
            ..Default::default()
        };
        self.call_assembly(assembly, inputs, if has_result { ir::Type::I64 } else { ir::Type::Void })
    }
}
