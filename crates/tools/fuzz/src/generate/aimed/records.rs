//! Random structures and unions, with padding, bit-fields, arrays, nesting, packing and raised alignment.

use crate::generate::Generator;
use crate::generate::value::Type;

/// A type, with the scalars in it. A scalar type has one, whose path is empty.
#[derive(Clone)]
pub struct Record {
    pub name: String,
    pub leaves: Vec<Leaf>,
}

#[derive(Clone)]
pub struct Leaf {
    /// Such as `.m1[2].m0`.
    pub path: String,
    pub ty: Type,
}

impl Record {
    pub fn scalar(ty: Type) -> Record {
        Record { name: ty.to_string(), leaves: vec![Leaf { path: String::new(), ty }] }
    }

    fn leaves_under(&self, prefix: &str) -> Vec<Leaf> {
        self.leaves.iter().map(|leaf| Leaf { path: format!("{prefix}{}", leaf.path), ty: leaf.ty }).collect()
    }
}

impl Leaf {
    /// The 64 random `bits` as a value for this leaf. A real gets a number that every format holds exactly.
    pub fn value_from(&self, bits: &str) -> String {
        if self.ty.is_real() {
            format!("(short){bits} / 4.f")
        } else if self.ty == Type::BOOL {
            format!("{bits} & 1")
        } else {
            bits.into()
        }
    }

    /// This leaf of `object`, as an integer.
    pub fn read(&self, object: &str) -> String {
        if self.ty.is_real() {
            format!("(long)({object}{} * 4)", self.path)
        } else {
            format!("{object}{}", self.path)
        }
    }
}

impl Generator {
    pub(super) fn leaf_type(&mut self, real_percent: u32) -> Type {
        if self.chance(real_percent) {
            if self.chance(10) { Type::QUAD } else { self.pick(&[Type::FLOAT, Type::DOUBLE]) }
        } else if self.chance(5) {
            Type::BOOL
        } else {
            self.integer_type()
        }
    }

    /// Declares a type with a member for each of `types`, or an array, a bit-field or an `earlier` type in its place.
    pub(super) fn new_record(&mut self, types: &[Type], earlier: &[Record]) -> Record {
        let is_union = self.chance(8);
        let (mut body, mut leaves) = (String::new(), Vec::new());
        for (index, &ty) in types.iter().enumerate() {
            let (declaration, inner) = self.member(&format!("m{index}"), ty, earlier, types.len() > 2);
            body += &format!(" {declaration};");
            // Only the first member of a union is used.
            if !is_union || index == 0 {
                leaves.extend(inner);
            }
        }
        let attribute = match self.random.u32(..16) {
            0 | 1 => " __attribute__((packed))",
            2 => " __attribute__((aligned(16)))",
            3 if self.chance(30) => " __attribute__((aligned(32)))",
            _ => "",
        };
        let name = format!("{} {}", if is_union { "union" } else { "struct" }, self.name("record"));
        self.global(format!("{name} {{{body} }}{attribute};"));
        Record { name, leaves }
    }

    fn member(&mut self, name: &str, ty: Type, earlier: &[Record], may_be_long: bool) -> (String, Vec<Leaf>) {
        let scalar = Record::scalar(ty);
        let path = format!(".{name}");
        match self.random.u32(..12) {
            0 | 1 if !ty.is_real() => {
                let gap = self.pick(&["", "", "", "", "int : 0; ", "int : 3; "]);
                (format!("{gap}{ty} {name} : {}", self.random.u32(1..=ty.bits)), vec![Leaf { path, ty }])
            }
            2 | 3 => {
                let length =
                    if may_be_long { self.pick(&[1, 2, 3, 5, 9, 17]) } else { self.pick(&[1, 1, 2, 3]) };
                let leaves = (0..length).flat_map(|index| scalar.leaves_under(&format!("{path}[{index}]")));
                (format!("{} {name}[{length}]", scalar.name), leaves.collect())
            }
            4 if let Some(inner) = self.random.choice(earlier).filter(|it| it.leaves.len() <= 8) => {
                (format!("{} {name}", inner.name), inner.leaves_under(&path))
            }
            _ => (format!("{} {name}", scalar.name), scalar.leaves_under(&path)),
        }
    }
}
