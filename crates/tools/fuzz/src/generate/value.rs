//! C expressions that know their type and the range of their value.
//!
//! The range is what keeps a program defined without hiding its arithmetic from the optimiser:
//! `i * 4 + j` stays signed where it cannot overflow, and only otherwise is computed unsigned.

/// An arithmetic type of LP64 with an unsigned `char`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
#[display("{name}")]
pub struct Type {
    name: &'static str,
    pub bits: u32,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Signed,
    Unsigned,
    Real,
}

impl Type {
    pub const BOOL: Type = Type { name: "_Bool", bits: 1, kind: Kind::Unsigned };
    pub const INT: Type = Type { name: "int", bits: 32, kind: Kind::Signed };
    pub const UNSIGNED: Type = Type { name: "unsigned", bits: 32, kind: Kind::Unsigned };
    pub const LONG: Type = Type { name: "long", bits: 64, kind: Kind::Signed };
    pub const UNSIGNED_LONG: Type = Type { name: "unsigned long", bits: 64, kind: Kind::Unsigned };
    pub const FLOAT: Type = Type { name: "float", bits: 32, kind: Kind::Real };
    pub const DOUBLE: Type = Type { name: "double", bits: 64, kind: Kind::Real };
    pub const QUAD: Type = Type { name: "quad", bits: 128, kind: Kind::Real };
    pub const INTEGERS: [Type; 8] = [
        Type { name: "signed char", bits: 8, kind: Kind::Signed },
        Type { name: "char", bits: 8, kind: Kind::Unsigned },
        Type { name: "short", bits: 16, kind: Kind::Signed },
        Type { name: "unsigned short", bits: 16, kind: Kind::Unsigned },
        Type::INT,
        Type::UNSIGNED,
        Type::LONG,
        Type::UNSIGNED_LONG,
    ];

    pub fn is_real(self) -> bool {
        self.kind == Kind::Real
    }

    pub fn is_signed(self) -> bool {
        self.kind == Kind::Signed
    }

    /// Every value of an integer type. A real one gets a range too wide to say anything.
    pub fn range(self) -> Range {
        let count = 1 << self.bits.min(64);
        if self.is_signed() { Range::new(-count / 2, count / 2 - 1) } else { Range::new(0, count - 1) }
    }

    /// What `value` becomes when it is converted to this integer type.
    pub fn wrap(self, value: i128) -> i128 {
        let low = self.range().low;
        if self == Type::BOOL { (value != 0).into() } else { (value - low).rem_euclid(1 << self.bits) + low }
    }

    pub fn promoted(self) -> Type {
        if self.bits < 32 { Type::INT } else { self }
    }

    /// The usual arithmetic conversions.
    pub fn common(self, other: Type) -> Type {
        let rank = |it: &Type| (it.is_real(), it.bits, !it.is_signed());
        std::cmp::max_by_key(self.promoted(), other.promoted(), rank)
    }

    /// The signed type as wide as this one is once promoted.
    pub fn signed(self) -> Type {
        if self.bits == 64 { Type::LONG } else { Type::INT }
    }

    /// The unsigned type as wide as this one is once promoted.
    pub fn unsigned(self) -> Type {
        if self.bits == 64 { Type::UNSIGNED_LONG } else { Type::UNSIGNED }
    }
}

/// The integers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: i128,
    pub high: i128,
}

impl Range {
    pub fn new(low: i128, high: i128) -> Range {
        Range { low, high }
    }

    /// The smallest range that holds `values`, if there are any.
    pub fn around(values: impl IntoIterator<Item = i128>) -> Option<Range> {
        values.into_iter().map(|it| Range::new(it, it)).reduce(Range::union)
    }

    pub fn union(self, other: Range) -> Range {
        Range::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn contains(self, value: i128) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub fn fits(self, ty: Type) -> bool {
        ty.range().contains(self.low) && ty.range().contains(self.high)
    }

    /// The results of an operation that has its extremes at the ends of its operands.
    fn corners(self, other: Range, apply: impl Fn(i128, i128) -> i128) -> Range {
        let row = |left| [apply(left, other.low), apply(left, other.high)];
        Range::around([row(self.low), row(self.high)].concat()).expect("there are four corners")
    }
}

/// An expression with no side effect and no undefined behaviour.
#[derive(Clone, Debug, derive_more::Display)]
#[display("{text}")]
pub struct Value {
    pub text: String,
    pub ty: Type,
    /// Of a real it is only a hint, from the integer that it was made of, for what to compare it with.
    pub range: Range,
}

impl Value {
    /// An expression that may have any value of its type.
    pub fn any(text: String, ty: Type) -> Value {
        Value { text, ty, range: ty.range() }
    }

    /// An expression whose value is known to lie in `range`, unless that has wrapped round.
    pub fn within(text: String, ty: Type, range: Range) -> Value {
        Value { text, ty, range: if range.fits(ty) { range } else { ty.range() } }
    }

    pub fn constant(value: i128, ty: Type) -> Value {
        let (value, ty) = (ty.wrap(value), ty.promoted());
        let suffix = [["U", ""], ["UL", "L"]][usize::from(ty.bits == 64)][usize::from(ty.is_signed())];
        let text = match value {
            0.. => format!("{value}{suffix}"),
            _ if value == ty.range().low => format!("({}{suffix} - 1)", value + 1),
            _ => format!("({value}{suffix})"),
        };
        Value::within(text, ty, Range::new(value, value))
    }

    pub fn int(value: i128) -> Value {
        Value::constant(value, Type::INT)
    }

    pub fn cast(&self, ty: Type) -> Value {
        if self.ty == ty {
            self.clone()
        } else if !self.ty.is_real() {
            Value::within(format!("({ty}){self}"), ty, self.range)
        } else if ty.is_real() || ty == Type::BOOL {
            Value::any(format!("({ty}){self}"), ty)
        } else {
            let Range { low, high } = ty.range();
            Value::any(format!("({ty}){}_within({self}, {}., {}.)", self.ty, low - 1, high + 1), ty)
        }
    }

    /// This value in a form that assignment can convert to `ty`.
    pub fn assignable_to(&self, ty: Type) -> Value {
        if self.ty.is_real() && !ty.is_real() { self.cast(ty) } else { self.clone() }
    }

    /// The range after an implicit conversion to `ty`.
    fn range_as(&self, ty: Type) -> Range {
        if self.range.fits(ty) { self.range } else { ty.range() }
    }

    /// `self operator right` as it stands, or `None` if that might be undefined.
    pub fn checked(&self, operator: &str, right: &Value) -> Option<Value> {
        let is_shift = matches!(operator, "<<" | ">>");
        let ty = if is_shift { self.ty.promoted() } else { self.ty.common(right.ty) };
        let text = format!("({self} {operator} {right})");
        if ty.is_real() || right.ty.is_real() {
            return matches!(operator, "+" | "-" | "*" | "/").then(|| Value::any(text, ty));
        }
        let (a, b) = (self.range_as(ty), if is_shift { right.range } else { right.range_as(ty) });
        let range = match operator {
            "+" => a.corners(b, i128::saturating_add),
            "-" => a.corners(b, i128::saturating_sub),
            "*" => a.corners(b, i128::saturating_mul),
            "/" | "%" if b.contains(0) || (b.contains(-1) && a.contains(ty.range().low)) => return None,
            "/" => a.corners(b, i128::saturating_div),
            "%" => {
                let largest = b.low.abs().max(b.high.abs()) - 1;
                Range::new(if a.low < 0 { -largest } else { 0 }, largest)
            }
            "<<" | ">>" if b.low < 0 || b.high >= ty.bits.into() => return None,
            "<<" if a.low < 0 => return None,
            "<<" => a.corners(b, |value, count| value << count),
            ">>" => a.corners(b, |value, count| value >> count),
            "&" if b.low >= 0 => Range::new(0, b.high),
            _ => ty.range(),
        };
        (!ty.is_signed() || range.fits(ty)).then(|| Value::within(text, ty, range))
    }

    /// `self operator right`, changed as little as it takes to be defined.
    pub fn apply(&self, operator: &str, right: &Value) -> Value {
        if let Some(value) = self.checked(operator, right) {
            return value;
        }
        if self.ty.is_real() || right.ty.is_real() {
            let integer = |it: &Value| it.assignable_to(Type::INT);
            return integer(self).apply(operator, &integer(right));
        }
        let (ty, promoted) = (self.ty.common(right.ty), self.ty.promoted());
        match operator {
            "/" | "%" => {
                let low = ty.range().low;
                let overflows = format!(" || ({self} == {} && {right} == -1)", Value::constant(low, ty));
                let overflows = if ty.is_signed() { overflows.as_str() } else { "" };
                Value::any(format!("({right} == 0{overflows} ? {self} : {self} {operator} {right})"), ty)
            }
            "<<" | ">>" if right.range.low < 0 || right.range.high >= promoted.bits.into() => {
                self.apply(operator, &right.apply("&", &Value::int((promoted.bits - 1).into())))
            }
            "<<" => self.cast(promoted.unsigned()).apply(operator, right).cast(promoted),
            _ => self.cast(ty.unsigned()).apply(operator, right).cast(ty),
        }
    }

    /// A comparison or a logical operation.
    pub fn test(&self, operator: &str, right: &Value) -> Value {
        Value::within(format!("({self} {operator} {right})"), Type::INT, Range::new(0, 1))
    }

    pub fn select(&self, yes: &Value, no: &Value) -> Value {
        let ty = yes.ty.common(no.ty);
        Value::within(format!("({self} ? {yes} : {no})"), ty, yes.range.union(no.range))
    }

    /// The statement that adds this value to the checksum.
    pub fn mixed(&self) -> String {
        format!("{}({self});", if self.ty.is_real() { "mix_real" } else { "mix" })
    }

    /// An index into `length` elements, a power of two. It is a linear function of `self` if it can be.
    pub fn as_index(&self, length: i128) -> Value {
        let Range { low, high } = self.range;
        if self.ty.is_real() || high - low >= length {
            self.apply("&", &Value::int(length - 1))
        } else if low >= 0 && high < length {
            self.clone()
        } else {
            self.apply("-", &Value::constant(low, self.ty))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_stays_signed_only_where_it_cannot_overflow() {
        let small = Value::within("i".into(), Type::INT, Range::new(0, 9));
        assert_eq!(small.apply("*", &Value::int(4)).text, "(i * 4)");
        let large = Value::any("x".into(), Type::INT);
        assert_eq!(large.apply("*", &Value::int(4)).text, "(int)((unsigned)x * 4)");
    }

    #[test]
    fn an_index_is_shifted_or_masked_into_its_array() {
        let counter = |low, high| Value::within("i".into(), Type::INT, Range::new(low, high));
        assert_eq!(counter(100, 110).as_index(64).text, "(i - 100)");
        assert_eq!(counter(0, 64).as_index(64).text, "(i & 63)");
    }
}
