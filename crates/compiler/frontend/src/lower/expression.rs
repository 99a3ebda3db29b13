//! Expressions, evaluated for their values.

use super::arithmetic::Term;
use super::builder::Builder;
use super::place::Place;
use crate::operator::{Arithmetic, Comparison, Logical};
use crate::real::Precision;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Integer, Qualifiers, Type};
use mcc_ir::{self as ir, BinaryOp, Block, Edge, MemoryOrder, Op, Terminator, Value};

impl Builder<'_, '_, '_> {
    /// The value of `expr`. That of a record is the address of a temporary, or else of an object that
    /// the expression only reads. C lets such a read wait until the value is used.
    pub fn value(&mut self, expr: ExprId) -> Value {
        let outer = std::mem::replace(&mut self.is_accessing, false);
        let value = self.within(expr, |this| this.compute(expr));
        self.is_accessing = outer;
        value
    }

    /// The value of a scalar that is only compared with zero.
    pub fn tested(&mut self, expr: ExprId) -> Value {
        let value = self.value(expr);
        self.testable(value, self.ty(expr))
    }

    fn compute(&mut self, expr: ExprId) -> Value {
        let ty = self.ty(expr);
        match self.program.exprs[expr].kind {
            ExprKind::Integer(number) => {
                let ty = self.value_type(ty);
                self.function.int(ty, number)
            }
            ExprKind::Real(real) if ty.is(Type::LONG_DOUBLE) => {
                self.wide_constant(real.bits(Precision::Quad), ty)
            }
            ref wide @ ExprKind::Wide(_) => self.wide_constant(wide.as_wide().unwrap_or(0), ty),
            ExprKind::Complex(real, imaginary) => {
                let (parts, whole) = ([real, imaginary].map(|part| self.value(part)), self.temporary(ty));
                for (index, part) in (0..).zip(parts) {
                    let field = self.types.field(ty, index);
                    self.store(Place { offset: field.offset, ty: field.ty, ..whole }, part);
                }
                whole.base
            }
            ExprKind::Real(real) => {
                let ty = self.value_type(ty);
                let precision = if ty == ir::Type::F32 { Precision::Single } else { Precision::Double };
                self.function.constant(Op::Float(real.bits(precision) as u64), ty)
            }
            ExprKind::Load(place) => {
                let place = self.place_for(place, true);
                self.load(place)
            }
            ExprKind::Address(place) => {
                let place = self.place(place);
                self.address(place)
            }
            ExprKind::Decay(array) => {
                let place = self.place(array);
                self.decayed(array, place)
            }
            ExprKind::Convert(operand) if ty.is(Type::VOID) => {
                self.discard(operand);
                self.nothing()
            }
            ExprKind::Convert(operand) => {
                let value = self.value(operand);
                self.convert(value, self.ty(operand), ty)
            }
            ExprKind::Negate(operand) => {
                let value = self.value(operand);
                self.negate(value, ty)
            }
            ExprKind::Not(operand) => {
                let value = self.tested(operand);
                self.test_zero(Comparison::Equal, value)
            }
            ExprKind::Arithmetic(Arithmetic::Multiply, left, right)
                if self.types.is_wide_integer(ty)
                    && let Some(product) = self.widening_product(left, right) =>
            {
                product
            }
            ExprKind::Arithmetic(operator, left, right) => {
                let (left, right) = (self.term(operator, left), self.term(operator, right));
                self.arithmetic(operator, left, right, ty)
            }
            ExprKind::Compare(operator, left, right) => {
                let (a, b) = (self.value(left), self.value(right));
                self.compare_as(operator, a, b, self.ty(left))
            }
            ExprKind::Offset { pointer, index, stride } => {
                let (pointer, index) = (self.value(pointer), self.value(index));
                self.offset(pointer, index, stride)
            }
            ExprKind::Distance { left, right, stride } => {
                let (left, right) = (self.value(left), self.value(right));
                self.distance(left, right, stride)
            }
            ExprKind::Logical(operator, left, right) => self.logical(operator, left, right),
            ExprKind::Conditional(condition, then, otherwise) => {
                self.conditional(condition, [then, otherwise], ty)
            }
            ExprKind::Comma(left, right) => {
                self.discard(left);
                self.value(right)
            }
            ExprKind::Assign(place, value) => {
                let value = self.assign(place, value);
                self.preserve(value, ty)
            }
            ExprKind::Update { place, operator, operand, domain, postfix } => {
                self.update(place, operator, operand, domain, postfix)
            }
            ExprKind::Call(callee, ref arguments) => self.call(callee, arguments),
            ExprKind::Intrinsic(intrinsic, ref arguments) => self.intrinsic(intrinsic, arguments, ty),
            ExprKind::Statements(ref body, value) => {
                let outer = self.cleanups.len();
                self.statement_within_expression(body);
                let value = value.map(|value| self.value(value));
                let value = value.map(|value| self.preserve(value, ty));
                self.clean_up_to(outer);
                self.cleanups.truncate(outer);
                value.unwrap_or_else(|| self.nothing())
            }
            ExprKind::Error
            | ExprKind::Global(_)
            | ExprKind::Local(_)
            | ExprKind::Dereference(_)
            | ExprKind::Member(..)
            | ExprKind::Register(_)
            | ExprKind::Literal(..) => {
                unreachable!("the checker reads every place whose value is wanted")
            }
        }
    }

    /// Evaluates `expr` for its effects.
    pub fn discard(&mut self, expr: ExprId) {
        match self.program.exprs[expr].kind {
            ExprKind::Load(place)
                if !self.unit.is_volatile(self.ty(place)) && !self.ty(place).has(Qualifiers::ATOMIC) =>
            {
                self.place(place);
            }
            ExprKind::Assign(place, value) => {
                self.within(expr, |this| this.assign(place, value));
            }
            ExprKind::Comma(left, right) => {
                self.discard(left);
                self.discard(right);
            }
            _ => {
                self.value(expr);
            }
        }
    }

    /// `value` of type `ty`, where no later side effect can change it: a record goes to a new temporary.
    pub fn preserve(&mut self, value: Value, ty: Type) -> Value {
        if self.types.as_record(ty).is_none() {
            return value;
        }
        self.stored(value, ty).base
    }

    /// A new temporary that holds `value`.
    pub fn stored(&mut self, value: Value, ty: Type) -> Place {
        let copy = self.temporary(ty.unqualified());
        self.store(copy, value);
        copy
    }

    /// The value of `expr`, which no later side effect can change.
    pub fn preserved_value(&mut self, expr: ExprId) -> Value {
        let value = self.value(expr);
        match self.program.exprs[expr].kind {
            ExprKind::Call(..) | ExprKind::Assign(..) | ExprKind::Statements(..) => value,
            _ => self.preserve(value, self.ty(expr)),
        }
    }

    fn assign(&mut self, target: ExprId, source: ExprId) -> Value {
        let value = self.value(source);
        let place = self.place_for(target, true);
        self.store(place, value);
        self.as_stored(place, value)
    }

    /// What `place` holds after `value` is stored in it.
    fn as_stored(&mut self, place: Place, value: Value) -> Value {
        place.bits.map_or(value, |bits| self.extract_bits(value, 0, bits.width.into(), place.ty))
    }

    fn update(
        &mut self,
        target: ExprId,
        operator: Arithmetic,
        operand: ExprId,
        domain: Type,
        postfix: bool,
    ) -> Value {
        // The operand comes first: no call in it may fall between the load and the store.
        let operand = self.term(operator, operand);
        let place = self.place_for(target, true);
        let pointer_step =
            self.types.pointee(domain).map(|pointee| self.types.size(pointee).unwrap_or(1) as i64);
        let combine = |this: &mut Self, old, domain| {
            if let (Some(stride), Term::Value(count)) = (pointer_step, operand) {
                return this.offset(old, count, if operator == Arithmetic::Add { stride } else { -stride });
            }
            let widened = this.convert(old, place.ty, domain);
            let result = this.arithmetic(operator, Term::Value(widened), operand, domain);
            this.convert(result, domain, place.ty)
        };
        if !place.ty.has(Qualifiers::ATOMIC) {
            let old = self.load(place);
            let new = combine(self, old, domain);
            self.store(place, new);
            return if postfix { old } else { self.as_stored(place, new) };
        }
        let shortcut = match (operand, pointer_step) {
            (Term::Value(count), Some(stride)) => Some(self.binary_with(BinaryOp::Mul, count, stride)),
            (Term::Value(value), _) if self.types.is_integer(domain) && !operator.is_shift() => {
                Some(self.convert(value, domain, place.ty))
            }
            _ => None,
        };
        // An atomic sum wraps.
        let wraps = |_: &Integer| matches!(operator, Arithmetic::Add | Arithmetic::Subtract);
        let domain =
            self.types.as_integer(domain).filter(wraps).map_or(domain, |kind| Type::integer(kind.unsigned()));
        let shortcut = shortcut.map(|operand| (operator, operand));
        let [old, new] = self
            .atomic_update(place, MemoryOrder::Sequential, shortcut, |this, old| combine(this, old, domain));
        if postfix { old } else { new }
    }

    /// `a && b` is `a ? b != 0 : 0`, and `a || b` is `a ? 1 : b != 0`.
    fn logical(&mut self, operator: Logical, left: ExprId, right: ExprId) -> Value {
        let [undecided, join] = self.new_blocks();
        let result = self.add_result(join, ir::Type::I32);
        let decided = Edge::new(join, &[self.function.int(ir::Type::I32, operator.decisive().into())]);
        match operator {
            Logical::And => self.branch(left, undecided.into(), decided, undecided),
            Logical::Or => self.branch(left, decided, undecided.into(), undecided),
        }
        let mut truth = self.tested(right);
        if !matches!(self.function[truth].op, Op::Compare(_)) {
            truth = self.test_zero(Comparison::NotEqual, truth);
        }
        self.end_block(Terminator::jump(Edge::new(join, &[truth]), self.span), join);
        result
    }

    fn conditional(&mut self, condition: ExprId, branches: [ExprId; 2], ty: Type) -> Value {
        // A number that is held in memory gets one object for both branches, so that it can be taken apart.
        let shared =
            (self.types.is_scalar(ty) && self.types.is_held_in_memory(ty)).then(|| self.temporary(ty));
        let ([then, otherwise, join], ty) = (self.new_blocks(), self.value_type(ty));
        let result = (ty != ir::Type::Void && shared.is_none()).then(|| self.add_result(join, ty));
        self.branch(condition, then.into(), otherwise.into(), then);
        for (branch, next) in branches.into_iter().zip([otherwise, join]) {
            let value = self.value(branch);
            if let Some(shared) = shared {
                self.store(shared, value);
            }
            self.end_block(
                Terminator::jump(Edge::new(join, result.and(Some(value)).as_slice()), self.span),
                next,
            );
        }
        result.or(shared.map(|place| place.base)).unwrap_or_else(|| self.nothing())
    }

    fn add_result(&mut self, join: Block, ty: ir::Type) -> Value {
        let result = self.function.add_parameter(join, ty);
        self.function[result].site = self.span.into();
        result
    }
}
