//! The integer types of RV64 LP64D, and C's rules for mixing them.

/// An integer type. They are listed by rising rank, each unsigned type after its signed one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Integer {
    Bool,
    /// Plain `char`, which is unsigned.
    Char,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    UnsignedInt,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
}

use Integer::*;

impl Integer {
    #[rustfmt::skip]
    pub const ALL: [Integer; 12] = [
        Bool, Char, SignedChar, UnsignedChar, Short, UnsignedShort,
        Int, UnsignedInt, Long, UnsignedLong, LongLong, UnsignedLongLong,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Bool => "_Bool",
            Char => "char",
            SignedChar => "signed char",
            UnsignedChar => "unsigned char",
            Short => "short",
            UnsignedShort => "unsigned short",
            Int => "int",
            UnsignedInt => "unsigned int",
            Long => "long",
            UnsignedLong => "unsigned long",
            LongLong => "long long",
            UnsignedLongLong => "unsigned long long",
        }
    }

    pub fn size(self) -> u64 {
        match self {
            Bool | Char | SignedChar | UnsignedChar => 1,
            Short | UnsignedShort => 2,
            Int | UnsignedInt => 4,
            Long | UnsignedLong | LongLong | UnsignedLongLong => 8,
        }
    }

    pub fn bits(self) -> u32 {
        self.size() as u32 * 8
    }

    pub fn is_signed(self) -> bool {
        matches!(self, SignedChar | Short | Int | Long | LongLong)
    }

    /// The unsigned type of the same rank.
    pub fn unsigned(self) -> Integer {
        match self {
            Char => UnsignedChar,
            _ => Integer::ALL[self as usize + usize::from(self.is_signed())],
        }
    }

    /// The type after the integer promotions.
    pub fn promoted(self) -> Integer {
        self.max(Int)
    }

    /// The type in which the usual arithmetic conversions combine two operands.
    pub fn common(self, other: Integer) -> Integer {
        let (lower, higher) = (self.min(other).promoted(), self.max(other).promoted());
        if !lower.is_signed() && lower.size() == higher.size() { higher.unsigned() } else { higher }
    }

    /// `value` cut to this type and extended by its signedness: the form in which constants are kept.
    pub fn wrap(self, value: i64) -> i64 {
        let unused = 64 - self.bits();
        match self {
            Bool => (value != 0).into(),
            _ if self.is_signed() => value << unused >> unused,
            _ => ((value as u64) << unused >> unused) as i64,
        }
    }

    /// The number that a constant of this type stands for.
    pub fn exact(self, value: i64) -> i128 {
        if self.is_signed() { value.into() } else { (value as u64).into() }
    }

    /// Whether `number` is in the range of this type.
    pub fn holds(self, number: i128) -> bool {
        self.exact(self.wrap(number as i64)) == number
    }
}
