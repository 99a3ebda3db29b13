//! Carries out the checks that the front end has put in the code.

use crate::Checked;
use crate::access::indices;
use crate::objects::{Tag, What};
use crate::program::{Name, Program};
use crate::report::{Finding, Kind};
use crate::run::State;
use crate::shadow::Shadow;
use mcc_ir::BinaryOp;
use mcc_ir::checks::{Check, IntegerType};
use mcc_sim::Hart;
use mcc_target::Reg;

/// One hook in the code.
#[derive(Clone, Copy)]
pub struct Hook<'a> {
    address: u64,
    pub unit: usize,
    /// None if inline assembly only looks like a hook.
    pub check: Option<&'a Check>,
}

impl<'a> Hook<'a> {
    /// The hook whose first instruction is at `address`.
    pub fn at(address: u64, program: &Program<'a>) -> Hook<'a> {
        let found = program.check(address);
        Hook { address, unit: found.map_or(0, |it| it.0), check: found.map(|it| it.1) }
    }
}

impl<'a> State<'a> {
    pub fn hook(&mut self, hook: &Hook<'a>, registers: [Reg; 2], hart: &mut Hart) -> Checked {
        let Some(check) = hook.check else { return Ok(()) };
        let [a, b] = registers.map(|register| self.operand(register, hart));
        let program = self.program;
        let size = |id| program.declared((hook.unit, id)).size.unwrap_or(0);
        let mut result = a.shadow;
        match *check {
            // A number that is unset has no value to judge. Its use is reported later.
            Check::Arithmetic { .. } | Check::Conversion { .. } if a.shadow.unset | b.shadow.unset != 0 => {}
            Check::Arithmetic { op, ty } => arithmetic(op, ty, a.value, b.value)?,
            Check::Conversion { is_single, ty } => conversion(is_single, ty, a.value)?,
            Check::Index(id) => {
                self.require_set(a.shadow, "this index")?;
                self.index((hook.unit, id), a.value)?;
            }
            Check::Variable(id) => {
                let name = (hook.unit, id);
                result = Shadow::tagged(self.objects.find_or_add(What::Local(name), name, a.value, size(id)));
            }
            Check::EndOfScope(id) => {
                if let Some(tag) = self.objects.find((hook.unit, id), a.value) {
                    self.objects.end_scope(tag);
                }
            }
            Check::Static(id) => result = Shadow::tagged(self.static_object((hook.unit, id), a.value, hart)),
            Check::Member(id) if a.shadow.unset == 0 => {
                result = Shadow::tagged(self.member((hook.unit, id), a.shadow.source, a.value));
            }
            Check::Whole if a.shadow.unset == 0 => {
                result = Shadow::tagged(self.objects.whole(a.shadow.source))
            }
            Check::Member(_) | Check::Whole => {}
            Check::Unset(id) => self.leave_unset(hook, a.value, size(id)),
            Check::NoResult(_, Some(size)) => self.leave_unset(hook, a.value, size),
            Check::NoResult(_, None) => {
                self.origins.insert(hook.address, *hook);
                result = Shadow::unset(hook.address);
            }
            Check::Length(id) => {
                self.require_set(a.shadow, "the length of this array")?;
                if a.value as i64 <= 0 {
                    let (name, size) = (&program.declared((hook.unit, id)).text, a.value as i64);
                    let message = format!("{name} would have {size} bytes, but a length must be positive");
                    return Err(Finding::new(Kind::ArraySize, message));
                }
            }
            Check::Allocation(id) => {
                // One that does not fit the stack is reported when the stack is next used.
                if self.system.is_on_stack(a.value) && self.system.is_on_stack(a.value.wrapping_add(b.value))
                {
                    self.leave_unset(hook, a.value, b.value);
                }
                result = Shadow::tagged(self.objects.add(What::Dynamic((hook.unit, id)), a.value, b.value));
            }
            Check::StackMoved => self.objects.release_below(a.value),
            Check::Argument(ref function) if a.shadow.unset != 0 => {
                self.require_set(a.shadow, &format!("this argument of `{function}`"))?;
            }
            Check::Argument(_) => {}
            Check::Format { integers: Some([given, wanted]), .. }
                if read_as(given, a.value) == read_as(wanted, a.value) => {}
            Check::Format { ref warning, .. } => {
                return Err(Box::new(Finding {
                    help: warning.help.clone(),
                    ..*Finding::new(Kind::Format, warning.message.clone())
                }));
            }
            Check::Apart if a.value == b.value && a.value != 0 => {
                let finding =
                    Finding::new(Kind::Overlap, "this string is also the one that is being written".into());
                return Err(finding.help("to append, write at its end: `text + strlen(text)`"));
            }
            Check::Apart => {}
            Check::Unreachable => {
                return Err(Finding::new(
                    Kind::Unreachable,
                    "the program reached a place that it calls unreachable".into(),
                ));
            }
        }
        self.registers[registers[0].index()] = result;
        Ok(())
    }

    fn leave_unset(&mut self, hook: &Hook<'a>, address: u64, size: u64) {
        self.origins.insert(hook.address, *hook);
        self.memory.fill(address..address.saturating_add(size), Shadow::unset(hook.address));
    }

    fn index(&self, array: Name, index: u64) -> Checked {
        let declared = self.program.declared(array);
        let (Some(size), Some(stride)) = (declared.size, declared.stride) else { return Ok(()) };
        if index.checked_mul(stride).is_some_and(|offset| offset < size) {
            return Ok(());
        }
        let message = format!("index {} of {} is out of bounds", index as i64, declared.text);
        let finding = Finding::new(Kind::OutOfBounds, message).help(indices(size / stride));
        Err(finding.note_span(array.0, declared.span, "it is declared here"))
    }

    /// The tag for the member `name` at `address`, which a pointer with the tag `outer` has led to.
    fn member(&mut self, name: Name, outer: Tag, address: u64) -> Tag {
        let (whole, size) = (self.objects.whole(outer), self.program.declared(name).size.unwrap_or(0));
        // If the member is not wholly inside a living object, that object's bounds are the ones to report.
        let is_inside = self.objects.bounds(whole).is_some_and(|it| {
            address.wrapping_sub(it.start).checked_add(size).is_some_and(|end| end <= it.usable)
                && it.usable != u64::MAX
        });
        if is_inside {
            self.objects.find_or_add(What::Member(name, whole), name, address, size)
        } else {
            outer
        }
    }

    /// The tag of a static object. When it is first met, the pointers that it starts with get their tags too.
    fn static_object(&mut self, name: Name, address: u64, hart: &mut Hart) -> Tag {
        if let Some(tag) = self.objects.find(name, address) {
            return tag;
        }
        let mut new = Vec::new();
        let first = self.meet(name, address, &mut new);
        while let Some((name, address)) = new.pop() {
            for &(offset, target, addend) in &self.program.declared(name).pointers {
                if let Some(pointer) = hart.load(address + offset).map(u64::from_le_bytes) {
                    let tag = self.meet((name.0, target), pointer.wrapping_sub(addend as u64), &mut new);
                    self.memory.store(address + offset, 8, Shadow::tagged(tag));
                }
            }
        }
        first
    }

    fn meet(&mut self, name: Name, address: u64, new: &mut Vec<(Name, u64)>) -> Tag {
        let tag = self.program.definition(name).map_or(0, |defined| {
            if self.objects.find(defined, address).is_none() {
                new.push((defined, address));
            }
            let size = self.program.declared(defined).size.unwrap_or(0);
            self.objects.find_or_add(What::Static(defined), defined, address, size)
        });
        self.objects.remember(name, address, tag);
        tag
    }
}

/// The least and the greatest number of `ty`.
fn range(ty: IntegerType) -> (i128, i128) {
    if ty.is_signed { (-1 << (ty.bits - 1), (1 << (ty.bits - 1)) - 1) } else { (0, (1 << ty.bits) - 1) }
}

/// The number that the low bits of a register are, as a `ty`.
fn read_as(ty: IntegerType, bits: u64) -> i128 {
    let unused = 64 - ty.bits;
    if ty.is_signed { ((bits << unused) as i64 >> unused).into() } else { (bits << unused >> unused).into() }
}

/// Registers hold a 32-bit number sign-extended, so both widths read alike.
#[inline(always)]
fn arithmetic(op: BinaryOp, ty: IntegerType, left: u64, right: u64) -> Checked {
    use BinaryOp::*;
    let (a, b) = (i128::from(left as i64), i128::from(right as i64));
    let (least, mut greatest) = range(ty);
    let (sign, exact) = match op {
        Add => ("+", a + b),
        Sub => ("-", a - b),
        Mul => ("*", a * b),
        DivSigned | DivUnsigned | RemSigned | RemUnsigned if b == 0 => {
            return Err(Finding::new(Kind::DivisionByZero, "division by zero".into()));
        }
        DivSigned | RemSigned if b == -1 => ("/", -a),
        ShiftLeft | ShiftRightSigned | ShiftRightUnsigned if !(0..ty.bits.into()).contains(&b) => {
            let finding = Finding::new(Kind::Shift, format!("shift of `{}` by {b} bits", ty.name));
            return Err(finding.help(format!("the count must be from 0 to {}", ty.bits - 1)));
        }
        ShiftLeft if ty.is_signed => {
            // Programs rely on `1 << 31`, and mcc defines it.
            greatest = 2 * greatest + 1;
            ("<<", a << b)
        }
        _ => return Ok(()),
    };
    if (least..=greatest).contains(&exact) {
        return Ok(());
    }
    let kind = if op == ShiftLeft { Kind::Shift } else { Kind::Overflow };
    Err(does_not_fit(kind, format!("{a} {sign} {b} is {exact}, which"), ty))
}

fn conversion(is_single: bool, ty: IntegerType, bits: u64) -> Checked {
    let number = if is_single { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) };
    let (least, greatest) = range(ty);
    if !number.is_nan() && (least..=greatest).contains(&(number as i128)) {
        return Ok(());
    }
    Err(does_not_fit(Kind::Conversion, format!("{number:?}"), ty))
}

#[cold]
fn does_not_fit(kind: Kind, subject: String, ty: IntegerType) -> Box<Finding> {
    let (least, greatest) = range(ty);
    Finding::new(kind, format!("{subject} does not fit in `{}`", ty.name))
        .help(format!("`{}` holds the numbers from {least} to {greatest}", ty.name))
}
