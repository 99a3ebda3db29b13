//! Places: where an object is, what is known about it, and how to read and write it.

use super::builder::Builder;
use crate::tree::{Content, ExprId, ExprKind, GlobalId, Piece};
use crate::types::{BitField, Integer, Qualifiers, Type, TypeKind};
use mcc_ir::{
    self as ir, Access, BinaryOp, MemoryOrder, MemoryType, Op, Placement, ThreadModel, TypeClass, Value,
};
use mcc_source::Name;
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::Hasher;

/// Copies and fills gain nothing from a greater alignment.
const GREATEST_COPY_ALIGNMENT: u64 = 16;

/// A structure of more floats than this is assigned as bytes.
const MOST_TYPED_WORDS: u64 = 4;

/// An object at `base + offset`.
#[derive(Clone, Copy)]
pub struct Place {
    pub base: Value,
    pub offset: u64,
    /// Of `base`.
    pub alignment: u64,
    pub ty: Type,
    pub bits: Option<BitField>,
    /// Whether it may also be accessed as another type, as a member of a union may.
    pub punned: bool,
    /// See [`Access::member`].
    pub member: u32,
    /// The machine's register that it is, in which case it has no address.
    pub register: Option<Name>,
}

impl Place {
    /// The alignment of the byte at `offset` from the base.
    pub fn alignment_at(&self, offset: u64) -> u64 {
        1 << (self.alignment | offset).trailing_zeros()
    }

    fn copy_alignment(&self) -> u16 {
        self.alignment_at(self.offset).min(GREATEST_COPY_ALIGNMENT) as u16
    }
}

impl Builder<'_, '_, '_> {
    /// An object of which nothing is known but its type.
    pub fn place_at(&self, base: Value, ty: Type) -> Place {
        Place {
            base,
            offset: 0,
            alignment: self.types.alignment(ty),
            ty,
            bits: None,
            punned: false,
            member: 0,
            register: None,
        }
    }

    /// The object that `expr` denotes, or that holds its value if it is a record.
    pub fn place(&mut self, expr: ExprId) -> Place {
        let ty = self.ty(expr);
        self.within(expr, |this| match this.program.exprs[expr].kind {
            ExprKind::Local(local) => this.local(local),
            ExprKind::Global(global) => Place { ty, ..this.global(global) },
            ExprKind::Dereference(pointer) => {
                this.checked_element(pointer, ty).unwrap_or_else(|| this.pointee(pointer, ty))
            }
            ExprKind::Member(base, index) => this.member(base, index, ty),
            ExprKind::Literal(local, ref pieces) => {
                this.initialise(this.locals[local], pieces);
                this.local(local)
            }
            ExprKind::Register(name) => {
                let nowhere = this.nothing();
                Place { register: Some(name), ..this.place_at(nowhere, ty) }
            }
            ExprKind::Load(place) if !this.ty(place).has(Qualifiers::ATOMIC) => this.place(place),
            _ => {
                let address = this.value(expr);
                this.place_at(address, ty)
            }
        })
    }

    fn global(&mut self, global: GlobalId) -> Place {
        let (symbol, data) = (self.unit.address_symbol(global), &self.program.globals[global]);
        let mut address = self.function.address(symbol);
        if self.unit.module.symbols[symbol].placement == Placement::ThreadLocal(ThreadModel::Dynamic) {
            address =
                self.support_routine("__tls_get_addr", Type::VOID_POINTER, &[(address, Type::VOID_POINTER)]);
        } else if data.attributes.alias.is_some() && !self.types.is_function(data.ty) {
            // The optimiser takes two symbols for two objects, so it must not see where this address comes from.
            address = self.opaque(address);
        }
        let address = self.tag_static(global, address);
        Place {
            alignment: self.unit.global_alignment(global),
            ..self.place_at(address, self.program.globals[global].ty)
        }
    }

    /// What `pointer` points to. An element keeps what is known of its array: that it is packed, say.
    fn pointee(&mut self, pointer: ExprId, ty: Type) -> Place {
        let exprs = &self.program.exprs;
        match exprs[pointer].kind {
            ExprKind::Decay(whole) | ExprKind::Address(whole) => Place { ty, ..self.place(whole) },
            ExprKind::Offset { pointer: start, index, stride }
                if matches!(exprs[start].kind, ExprKind::Decay(_) | ExprKind::Offset { .. }) =>
            {
                let outer = std::mem::replace(&mut self.is_accessing, false);
                let first = self.pointee(start, ty);
                self.is_accessing = outer;
                if let Some(count) = exprs[index].as_integer() {
                    return Place {
                        offset: first.offset.wrapping_add(count.wrapping_mul(stride) as u64),
                        ..first
                    };
                }
                let (start, index) = (self.address(first), self.value(index));
                let alignment = first.alignment_at(first.offset | stride as u64);
                Place { base: self.offset(start, index, stride), offset: 0, alignment, ..first }
            }
            _ => {
                let address = self.value(pointer);
                self.place_at(address, ty)
            }
        }
    }

    fn member(&mut self, base: ExprId, index: u32, ty: Type) -> Place {
        // An array in a value such as `c ? a : b` is used through a pointer, and perhaps much later.
        let whole = if self.types.is_scalar(ty) || self.program.exprs[base].kind.is_place() {
            self.place(base)
        } else {
            let address = self.preserved_value(base);
            self.place_at(address, self.ty(base))
        };
        let field = self.types.field(self.ty(base), index);
        let in_union = self.types.layout(self.ty(base)).is_some_and(|layout| layout.is_union);
        // An array of no elements exists to overlay what follows it.
        let name = field
            .name
            .filter(|_| self.types.size(ty) != Some(0))
            .map(|name| self.unit.session.names.bytes(name));
        let member = name.map_or(0, |name| member_number(name, field.offset));
        Place {
            offset: whole.offset.wrapping_add(field.offset),
            ty,
            bits: field.bits,
            punned: whole.punned || in_union,
            member,
            ..whole
        }
    }

    pub fn address(&mut self, place: Place) -> Value {
        self.binary_with(BinaryOp::Offset, place.base, place.offset as i64)
    }

    /// How a scalar of type `ty` is kept in memory.
    pub fn memory_type(&mut self, ty: Type) -> MemoryType {
        match self.types.as_integer(ty) {
            Some(kind) if kind.bits() < 32 => MemoryType::int(kind.size() as u32, kind.is_signed()),
            _ => MemoryType::of(self.value_type(ty)),
        }
    }

    /// An access to `place`, without what its type would say about overlap.
    pub fn untyped_access(&self, place: Place, memory: MemoryType) -> Access {
        let align = place.alignment_at(place.offset).min(memory.size().into()) as u8;
        Access { align, volatile: place.ty.has(Qualifiers::VOLATILE), ..Access::plain(memory) }
    }

    fn access(&mut self, place: Place) -> Access {
        let memory = self.memory_type(place.ty);
        let untyped = place.punned || place.ty.has(Qualifiers::MAY_ALIAS) || !self.has_strict_aliasing();
        let class = match (self.types.kind(place.ty), self.types.as_integer(place.ty).map(Integer::size)) {
            _ if untyped => TypeClass::Any,
            (TypeKind::Pointer(_), _) => TypeClass::Pointer,
            (TypeKind::Real(_), _) if memory == MemoryType::F32 => TypeClass::Float,
            (TypeKind::Real(_), _) => TypeClass::Double,
            (_, Some(2)) => TypeClass::Short,
            (_, Some(4)) => TypeClass::Int,
            (_, Some(8)) => TypeClass::Long,
            _ => TypeClass::Any,
        };
        Access {
            class,
            member: if class == TypeClass::Any { 0 } else { place.member },
            ..self.untyped_access(place, memory)
        }
    }

    /// The value in `place`. That of a record is the address of an aligned object that holds it.
    pub fn load(&mut self, place: Place) -> Value {
        if let Some(bits) = place.bits {
            return self.load_bits(place, bits);
        }
        if let Some(register) = place.register {
            let word = self.plain_assembly(&format!("mv %0, {}", self.unit.session.text(register)), &[]);
            return self.convert(word, Type::LONG, place.ty);
        }
        if place.ty.has(Qualifiers::ATOMIC) {
            return self.atomic_load(place, MemoryOrder::Sequential);
        }
        if place.ty.is(Type::VOID) {
            return self.nothing();
        }
        if self.types.is_held_in_memory(place.ty) {
            let (plain, mut source) = (place.ty.unqualified(), place);
            if self.unit.is_volatile(place.ty)
                || self.types.is_scalar(plain)
                || place.alignment_at(place.offset) < self.types.alignment(plain)
            {
                source = self.temporary(plain);
                self.copy(source, place, self.types.size(plain).unwrap_or(0));
            }
            return self.address(source);
        }
        let (access, address) = (self.access(place), self.address(place));
        self.emit(Op::Load(access), access.memory.value_type(), &[address])
    }

    /// Writes `value`, which has the type of `place`.
    pub fn store(&mut self, place: Place, value: Value) {
        if let Some(bits) = place.bits {
            return self.store_bits(place, bits, value);
        }
        if let Some(register) = place.register {
            self.plain_assembly(&format!("mv {}, %0", self.unit.session.text(register)), &[value]);
            return;
        }
        if place.ty.has(Qualifiers::ATOMIC) {
            self.atomic_store(place, value, MemoryOrder::Sequential);
            return;
        }
        if self.types.is_held_in_memory(place.ty) {
            let source = self.place_at(value, place.ty.unqualified());
            return match self.typed_words(place) {
                Some((word, count)) => self.copy_words(place, source, word, count),
                None => self.copy(place, source, self.types.size(place.ty).unwrap_or(0)),
            };
        }
        let (access, address) = (self.access(place), self.address(place));
        self.emit(Op::Store(access), ir::Type::Void, &[address, value]);
    }

    /// If `place` is a point, a colour or the like, the one floating type of its members, and their number.
    /// Assigning it then cannot change a pointer or an integer, which a copy of bytes could.
    fn typed_words(&self, place: Place) -> Option<(Type, u64)> {
        let is_plain = !place.punned && self.has_strict_aliasing() && !self.unit.session.options.instruments;
        let word = self.only_float(place.ty).filter(|_| is_plain && self.types.layout(place.ty).is_some())?;
        let (size, word_size) = (self.types.size(place.ty)?, self.types.size(word)?);
        let fits = size % word_size == 0 && size / word_size <= MOST_TYPED_WORDS;
        (fits && place.alignment_at(place.offset) >= word_size).then_some((word, size / word_size))
    }

    /// The `float` or `double` that all of `ty` is made of, without qualifiers or unions.
    fn only_float(&self, ty: Type) -> Option<Type> {
        match self.types.kind(ty) {
            _ if ty != ty.unqualified() || !(1..=8 * MOST_TYPED_WORDS).contains(&self.types.size(ty)?) => {
                None
            }
            TypeKind::Real(_) => Some(ty).filter(|_| self.types.size(ty) <= Some(8)),
            TypeKind::Array(element, _) => self.only_float(element),
            TypeKind::Record(_) => {
                let layout = self.types.layout(ty).filter(|layout| !layout.is_union)?;
                let mut words = layout.fields.iter().map(|it| self.only_float(it.ty));
                words.next()?.filter(|&first| words.all(|word| word == Some(first)))
            }
            _ => None,
        }
    }

    /// The source may be a member of a union, or be reached through a cast, so only the stores have a type.
    fn copy_words(&mut self, target: Place, source: Place, word: Type, count: u64) {
        let size = u64::from(self.memory_type(word).size());
        let at =
            |whole: Place, index| Place { ty: word, offset: whole.offset + index * size, member: 0, ..whole };
        let values: Vec<Value> =
            (0..count).map(|index| self.load(Place { punned: true, ..at(source, index) })).collect();
        for (index, value) in (0..).zip(values) {
            self.store(at(target, index), value);
        }
    }

    pub fn copy(&mut self, target: Place, source: Place, size: u64) {
        if size > 0 {
            let align = target.copy_alignment().min(source.copy_alignment());
            let volatile =
                [target, source].iter().any(|place| self.unit.is_volatile(self.types.innermost(place.ty)));
            let addresses = [self.address(target), self.address(source)];
            self.emit(Op::Copy { size, align, volatile }, ir::Type::Void, &addresses);
        }
    }

    fn clear(&mut self, place: Place, size: u64) {
        if size > 0 {
            let address = self.address(place);
            self.emit(Op::Fill { size, align: place.copy_alignment(), byte: 0 }, ir::Type::Void, &[address]);
        }
    }

    /// Gives the variable `whole` its initial value.
    pub fn initialise(&mut self, mut whole: Place, pieces: &[Piece]) {
        // No other thread can know of it yet.
        whole.ty.qualifiers = whole.ty.qualifiers.without(Qualifiers::ATOMIC);
        if let [Piece { content: Content::Value(value, None), .. }] = *pieces
            && self.ty(value).is(whole.ty)
        {
            let value = self.value(value);
            return self.store(whole, value);
        }
        let size = self.types.size(whole.ty).unwrap_or(0);
        if !self.covers(pieces, size) {
            self.clear(whole, size);
        }
        let qualifiers = self.types.innermost(whole.ty).qualifiers.without(Qualifiers::ATOMIC);
        // A range designator repeats an expression, which must still run only once.
        let mut evaluated = FxHashMap::default();
        let repeated = self.repeated_records(pieces);
        for piece in pieces {
            // Pieces do not say whether they are inside a union.
            let mut part = Place { offset: whole.offset + piece.offset, punned: true, ..whole };
            match piece.content {
                Content::Value(expr, bits) => {
                    (part.ty, part.bits) = (self.ty(expr), bits);
                    part.ty.qualifiers = qualifiers;
                    let value = *evaluated.entry(expr).or_insert_with(|| {
                        if repeated.contains(&expr) { self.preserved_value(expr) } else { self.value(expr) }
                    });
                    self.store(part, value);
                }
                Content::Copy(global, length) => {
                    let source = self.global(global);
                    self.copy(part, source, length);
                }
                Content::Zero(length) => self.clear(part, length),
            }
        }
    }

    /// The records that are the value of several `pieces`. The pieces between those may have side effects.
    fn repeated_records(&self, pieces: &[Piece]) -> FxHashSet<ExprId> {
        let (mut seen, mut repeated) = (FxHashSet::default(), FxHashSet::default());
        for piece in pieces {
            if let Content::Value(expr, _) = piece.content
                && self.types.as_record(self.ty(expr)).is_some()
                && !seen.insert(expr)
            {
                repeated.insert(expr);
            }
        }
        repeated
    }

    /// Whether `pieces` set all of `size` bytes, one after another.
    fn covers(&self, pieces: &[Piece], size: u64) -> bool {
        let end = pieces.iter().try_fold(0, |end, piece| {
            let length = match piece.content {
                Content::Value(_, Some(_)) => return None,
                Content::Value(value, None) => self.types.size(self.ty(value))?,
                Content::Copy(_, length) | Content::Zero(length) => length,
            };
            (piece.offset == end).then_some(end + length)
        });
        end == Some(size)
    }
}

/// Names a member for alias analysis, alike in every file and on every host.
fn member_number(name: &[u8], offset: u64) -> u32 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(&offset.to_le_bytes());
    hasher.write(name);
    hasher.finish() as u32
}
