//! Hooks for `mcc run --check`, which [`mcc_ir::checks`] explains. Nothing here runs in any other build.
//!
//! A pointer needs a tag only if it is computed with or kept. An access such as `grid[i].cells[j]` needs none,
//! since each index is checked against its own array.

use super::builder::{Builder, source_type};
use super::place::Place;
use crate::tree::{ExprId, ExprKind, GlobalId, LocalId};
use crate::types::{Type, TypeKind};
use mcc_ir::checks::{Check, IntegerType, MOST_CHECKS};
use mcc_ir::{self as ir, BinaryOp, Constraint, Value};

impl Builder<'_, '_, '_> {
    /// Shows the checker up to two `operands`.
    pub fn hook(&mut self, check: Check, operands: &[Value]) {
        if self.is_instrumented {
            self.emit_hook(check, "slt zero, %z0, %z1", &["rJ", "rJ"], operands, ir::Type::Void);
        }
    }

    /// The same, but gives the first operand back, as the checker has tagged it.
    fn tag(&mut self, check: Check, operands: &[Value]) -> Value {
        self.emit_hook(check, "slt zero, %0, %z2", &["=r", "0", "rJ"], operands, ir::Type::I64)
    }

    fn emit_hook(
        &mut self,
        check: Check,
        start: &str,
        letters: &[&str],
        operands: &[Value],
        ty: ir::Type,
    ) -> Value {
        let number = self.unit.module.checks.list.len();
        if number == MOST_CHECKS {
            self.unit.session.over_limit(self.span, "this file needs too many checks", MOST_CHECKS as u64);
        }
        self.unit.module.checks.list.push(check);
        let assembly = ir::Assembly {
            template: format!("{start}; lui zero, {number}"),
            constraints: letters.iter().map(|&letters| Constraint(letters.into())).collect(),
            is_volatile: true,
            span: self.span,
            ..Default::default()
        };
        let zero = self.long(0);
        let operands = [0, 1].map(|index| operands.get(index).copied().unwrap_or(zero));
        self.call_assembly(assembly, &operands, ty)
    }

    /// The place of `expr`, which is read or written at once if `is_accessed`, and else may be kept as a pointer.
    pub fn place_for(&mut self, expr: ExprId, is_accessed: bool) -> Place {
        let outer = std::mem::replace(&mut self.is_accessing, is_accessed);
        let place = self.place(expr);
        self.is_accessing = outer;
        place
    }

    /// The place of `local`, tagged if need be.
    pub fn local(&mut self, local: LocalId) -> Place {
        let mut place = self.locals[local];
        if self.is_instrumented && !self.is_accessing {
            let declaration = self.local_declaration(local);
            place.base = self.tag(Check::Variable(declaration), &[place.base]);
        }
        place
    }

    /// `address`, which is that of `global`, tagged if need be.
    pub fn tag_static(&mut self, global: GlobalId, address: Value) -> Value {
        if !self.is_instrumented || self.types.is_function(self.program.globals[global].ty) {
            return address;
        }
        let declaration = self.unit.static_declaration(global);
        let declared = &self.unit.module.checks.declarations[declaration];
        // The checker tags the pointers inside an object when it first meets the object.
        let may_hold_pointers = !declared.pointers.is_empty()
            || (declared.size.is_none() && !self.types.is_arithmetic(self.program.globals[global].ty));
        if self.is_accessing && !may_hold_pointers {
            return address;
        }
        self.tag(Check::Static(declaration), &[address])
    }

    /// The pointer that `array`, which is at `place`, decays to.
    pub fn decayed(&mut self, array: ExprId, place: Place) -> Value {
        let address = self.address(place);
        let is_member = matches!(self.program.exprs[array].kind, ExprKind::Member(..));
        if !self.is_instrumented || !is_member || place.punned || !self.has_bounds(array) {
            return address;
        }
        let declaration = self.array_declaration(array);
        self.tag(Check::Member(declaration), &[address])
    }

    /// The element that `pointer` points to, with its index checked, if it is written as `array[index]`.
    pub fn checked_element(&mut self, pointer: ExprId, ty: Type) -> Option<Place> {
        let ExprKind::Offset { pointer: start, index, stride } = self.program.exprs[pointer].kind else {
            return None;
        };
        let ExprKind::Decay(array) = self.program.exprs[start].kind else { return None };
        let is_one_step = stride > 0 && self.types.size(ty) == Some(stride as u64);
        if !self.is_instrumented || !self.is_accessing || !is_one_step || !self.has_bounds(array) {
            return None;
        }
        let first = Place { ty, ..self.place(array) };
        let (start, index) = (self.address(first), self.value(index));
        let declaration = self.array_declaration(array);
        self.hook(Check::Index(declaration), &[index]);
        let alignment = first.alignment_at(first.offset | stride as u64);
        Some(Place { base: self.offset(start, index, stride), offset: 0, alignment, ..first })
    }

    /// Whether `array` must keep to the length in its type.
    fn has_bounds(&self, array: ExprId) -> bool {
        let has_length = matches!(self.types.kind(self.ty(array)), TypeKind::Array(_, Some(1..)));
        let is_member = matches!(self.program.exprs[array].kind, ExprKind::Member(..));
        has_length && !(is_member && self.may_run_on(array))
    }

    /// Whether `expr` may go on past the end of its type: it is in a union, or last in something that a pointer
    /// leads to. Programs allocate extra room there.
    fn may_run_on(&self, expr: ExprId) -> bool {
        let exprs = &self.program.exprs;
        match exprs[expr].kind {
            ExprKind::Member(base, index) => self.types.layout(self.ty(base)).is_none_or(|layout| {
                layout.is_union || (index as usize + 1 == layout.fields.len() && self.may_run_on(base))
            }),
            ExprKind::Dereference(pointer) => !matches!(exprs[pointer].kind,
                ExprKind::Offset { pointer, .. } if matches!(exprs[pointer].kind, ExprKind::Decay(_))),
            _ => false,
        }
    }

    /// `value`, which is about to be converted, after any check of that.
    pub fn check_conversion(&mut self, value: Value, from: Type, to: Type) -> Value {
        if !self.is_instrumented {
            return value;
        }
        let is_to_record = self.types.pointee(to).is_some_and(|it| self.types.as_record(it).is_some());
        if is_to_record && self.function[value].ty == ir::Type::I64 && self.function.as_int(value).is_none() {
            return self.tag(Check::Whole, &[value]);
        }
        if let Some(ty) = self.types.checked_integer(to).filter(|_| self.function[value].ty.is_float()) {
            let bits = self.bits_of(value, from);
            self.hook(Check::Conversion { is_single: from.is(Type::FLOAT), ty }, &[bits]);
        }
        value
    }

    fn bits_of(&mut self, value: Value, ty: Type) -> Value {
        if self.function[value].ty.is_float() { self.reinterpret(value, ty, Type::LONG) } else { value }
    }

    /// Checks the operands of `result`, which has the type `ty`. No operation traps, so it may come first.
    pub fn check_arithmetic(&mut self, result: Value, ty: Type) -> Value {
        use BinaryOp::*;
        if !self.is_instrumented {
            return result;
        }
        let inst = &self.function[result];
        let (ir::Op::Binary(op), &[left, right], Some(ty)) =
            (inst.op, &inst.args[..], self.types.checked_integer(ty))
        else {
            return result;
        };
        let known = self.function.as_int(right);
        let may_fail = match op {
            DivSigned | DivUnsigned | RemSigned | RemUnsigned => known.is_none_or(|it| it == 0 || it == -1),
            ShiftLeft if ty.is_signed && !self.wraps() => true,
            ShiftLeft | ShiftRightSigned | ShiftRightUnsigned => {
                known.is_none_or(|it| !(0..ty.bits.into()).contains(&it))
            }
            _ => inst.no_signed_wrap,
        };
        // Under `-fwrapv` a shift may lose bits, as an unsigned one may.
        let ty = IntegerType { is_signed: ty.is_signed && !(op == ShiftLeft && self.wraps()), ..ty };
        if may_fail {
            self.hook(Check::Arithmetic { op, ty }, &[left, right]);
        }
        result
    }

    /// Checks the `values` of the `arguments` of a call of `callee`.
    pub fn check_arguments(&mut self, callee: GlobalId, arguments: &[ExprId], values: &mut [Value]) {
        let (program, outer) = (self.program, self.span);
        let Some(name) = self.unit.undefined_name(callee).map(|it| String::from_utf8_lossy(it).into_owned())
        else {
            return;
        };
        let is_library = self.unit.session.is_system(program.globals[callee].span);
        for (&argument, value) in arguments.iter().zip(&mut *values) {
            if name.starts_with("str") && is_library {
                *value = self.tag_row(argument, *value);
            }
        }
        for (&argument, &value) in arguments.iter().zip(&*values) {
            let ty = self.ty(argument);
            self.span = program.exprs[argument].span;
            match program.format_faults.get(&argument) {
                Some(Check::Apart) => self.hook(Check::Apart, &[values[0], value]),
                Some(check @ Check::Format { integers: Some(_), .. }) => self.hook(check.clone(), &[value]),
                Some(check) => self.hook(check.clone(), &[]),
                None => {}
            }
            if self.types.is_held_in_memory(ty) || self.function[value].op.is_constant() {
                continue;
            }
            if is_library {
                let bits = self.bits_of(value, ty);
                self.hook(Check::Argument(name.clone()), &[bits]);
            }
        }
        self.span = outer;
    }

    /// Confines a string to its row, if `pointer` is one. Other pointers to rows often run on through the next.
    fn tag_row(&mut self, mut pointer: ExprId, address: Value) -> Value {
        let exprs = &self.program.exprs;
        while let ExprKind::Convert(inner) = exprs[pointer].kind {
            pointer = inner;
        }
        match exprs[pointer].kind {
            ExprKind::Decay(row)
                if matches!(exprs[row].kind, ExprKind::Dereference(_)) && self.has_bounds(row) =>
            {
                let declaration = self.array_declaration(row);
                self.tag(Check::Member(declaration), &[address])
            }
            _ => address,
        }
    }

    /// The memory at `address`, which has just been taken from the stack, with `size` bytes.
    pub fn allocation(&mut self, is_array: bool, size: ExprId, address: ExprId) -> Value {
        let declaration = self.allocation_declaration(is_array);
        let size = self.value(size);
        if is_array {
            self.hook(Check::Length(declaration), &[size]);
        }
        let address = self.value(address);
        self.tag(Check::Allocation(declaration), &[address, size])
    }

    /// What a function gives when it has no value to return. `ty` is that of its result in the IR.
    pub fn missing_result(&mut self, ty: Option<ir::Type>) -> Option<Value> {
        let zero = ty.map(|ty| self.function.zero(ty));
        let name = &self.unit.module.symbols[self.function.symbol].name;
        if !self.is_instrumented || name == "main" {
            return zero;
        }
        let name = name.to_string();
        if let Some(result) = self.result {
            self.hook(Check::NoResult(name, self.types.size(result.ty)), &[result.base]);
            return zero;
        }
        let ty = source_type(ty?);
        let unset = self.tag(Check::NoResult(name, None), &[]);
        Some(self.reinterpret(unset, Type::LONG, ty))
    }
}
