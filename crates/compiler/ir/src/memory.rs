//! What is known about a load or a store.

use crate::{Type, named_enum};

named_enum! {
    /// The width of a value in memory, and how a load extends it. Stores ignore the sign.
    MemoryType {
        I8 = "i8",
        U8 = "u8",
        I16 = "i16",
        U16 = "u16",
        I32 = "i32",
        U32 = "u32",
        I64 = "i64",
        F32 = "f32",
        F64 = "f64",
    }
}

impl MemoryType {
    /// In bytes.
    pub fn size(self) -> u32 {
        match self {
            MemoryType::I8 | MemoryType::U8 => 1,
            MemoryType::I16 | MemoryType::U16 => 2,
            MemoryType::I32 | MemoryType::U32 | MemoryType::F32 => 4,
            MemoryType::I64 | MemoryType::F64 => 8,
        }
    }

    /// The narrowest type of value that holds this.
    pub fn value_type(self) -> Type {
        match self {
            MemoryType::I64 => Type::I64,
            MemoryType::F32 => Type::F32,
            MemoryType::F64 => Type::F64,
            _ => Type::I32,
        }
    }

    /// Whether a load fills the upper bits with zeros.
    pub fn is_unsigned(self) -> bool {
        matches!(self, MemoryType::U8 | MemoryType::U16 | MemoryType::U32)
    }

    /// The integer of `size` bytes: 1, 2, 4 or 8.
    pub fn int(size: u32, signed: bool) -> MemoryType {
        match (size, signed) {
            (1, true) => MemoryType::I8,
            (1, false) => MemoryType::U8,
            (2, true) => MemoryType::I16,
            (2, false) => MemoryType::U16,
            (4, true) => MemoryType::I32,
            (4, false) => MemoryType::U32,
            _ => MemoryType::I64,
        }
    }

    /// How a whole value of type `ty` is kept in memory.
    pub fn of(ty: Type) -> MemoryType {
        match ty {
            Type::F32 => MemoryType::F32,
            Type::F64 => MemoryType::F64,
            _ => MemoryType::int(ty.bits() / 8, true),
        }
    }
}

named_enum! {
    /// The kind of object that an access may touch. Different classes never overlap, except for `Any`.
    TypeClass {
        /// Characters, members of unions, bit-fields, and whatever is not known.
        Any = "any",
        Short = "short",
        Int = "int",
        /// Every 64-bit integer.
        Long = "long",
        /// Every pointer.
        Pointer = "pointer",
        Float = "float",
        Double = "double",
    }
}

/// The facts that travel with a load or store, as far as the scheduler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// What is in memory.
    pub memory: MemoryType,
    /// The address is a multiple of this. At most the size of `memory`, and less only in packed structures.
    pub align: u8,
    /// A volatile access is never removed, merged, or moved past another.
    pub volatile: bool,
    /// For type-based alias analysis.
    pub class: TypeClass,
    /// The innermost structure member on the way to the object (a hash of its
    /// name and offset; an element counts as its array), or 0 if there is none
    /// or the way leads through a union. Different members never overlap.
    pub member: u32,
}

impl Access {
    /// An aligned access about which nothing more is known.
    pub fn plain(memory: MemoryType) -> Access {
        Access { memory, align: memory.size() as u8, volatile: false, class: TypeClass::Any, member: 0 }
    }

    /// The same access, saying nothing of the type of the object.
    pub fn untyped(self) -> Access {
        Access { class: TypeClass::Any, member: 0, ..self }
    }

    /// In bytes.
    pub fn size(self) -> u32 {
        self.memory.size()
    }

    /// Whether the address is known to be a multiple of the size.
    pub fn is_aligned(self) -> bool {
        u32::from(self.align) >= self.size()
    }

    /// Whether the two have types that one object cannot have at once. Then a load by one cannot read what
    /// the other stored. But a store may give memory a new type, so it may overwrite either.
    pub fn excludes(self, other: Access) -> bool {
        let typed = self.class != TypeClass::Any && other.class != TypeClass::Any;
        let members = self.member != 0 && other.member != 0;
        (typed && self.class != other.class) || (members && self.member != other.member)
    }
}
