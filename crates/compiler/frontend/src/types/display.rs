//! Types as C spells them, for messages.

use super::{FunctionType, Qualifiers, Type, TypeKind, Types};
use mcc_source::{Name, Names};

/// Function types inside function types are shown to this depth.
const DEEPEST_PARAMETERS: u32 = 3;

impl Types {
    /// `ty` as it would be written in a cast.
    pub fn show(&self, ty: Type, names: &Names) -> String {
        self.spell(ty, String::new(), names, 0)
    }

    /// `ty` as a checked run knows it, if it is an integer that a register holds.
    pub fn checked_integer(&self, ty: Type) -> Option<mcc_ir::checks::IntegerType> {
        let kind = self.as_integer(ty).filter(|kind| !kind.is_wide())?;
        Some(mcc_ir::checks::IntegerType {
            name: kind.name(),
            bits: kind.bits(),
            is_signed: kind.is_signed(),
        })
    }

    /// The declaration of `name` as a `ty`.
    pub fn show_declaration(&self, ty: Type, name: Name, names: &Names) -> String {
        self.spell(ty, names.text(name).into(), names, 0)
    }

    fn spell(&self, mut ty: Type, mut declarator: String, names: &Names, depth: u32) -> String {
        let tagged = |keyword: &str, tag: Option<Name>| {
            format!("{keyword} {}", tag.map_or("(unnamed)".into(), |tag| names.text(tag)))
        };
        // The declarator grows outwards from the name.
        let base = loop {
            let kind = self.kind(ty);
            if declarator.starts_with('*') && (self.is_array(ty) || self.is_function(ty)) {
                declarator = format!("({declarator})");
            }
            ty = match kind {
                TypeKind::Pointer(pointee) => {
                    declarator = format!("*{}{declarator}", qualifiers(ty)).trim_end().into();
                    pointee
                }
                TypeKind::Array(element, length) => {
                    declarator += &length.map_or("[]".into(), |length| format!("[{length}]"));
                    element
                }
                TypeKind::VariableArray(element, _) => {
                    declarator += "[*]";
                    element
                }
                TypeKind::Function(_) => {
                    let function = self.as_function(ty).expect("the kind says so");
                    declarator += &format!("({})", self.parameters(function, names, depth));
                    function.result
                }
                TypeKind::Error => break "(unknown)".into(),
                TypeKind::Void => break "void".into(),
                TypeKind::Integer(kind) => break kind.name().into(),
                TypeKind::Real(precision) => break precision.name().into(),
                TypeKind::Complex(part) => break format!("_Complex {}", self.show(part, names)),
                TypeKind::Enum(id) => break tagged("enum", self.enums[id].tag),
                TypeKind::Record(id) => {
                    let record = &self.records[id];
                    if let Some(alias) = record.alias {
                        break names.text(alias).into();
                    }
                    break tagged(if record.is_union { "union" } else { "struct" }, record.tag);
                }
            };
        };
        let space = if declarator.is_empty() || declarator.starts_with('[') { "" } else { " " };
        format!("{}{base}{space}{declarator}", qualifiers(ty))
    }

    fn parameters(&self, function: &FunctionType, names: &Names, depth: u32) -> String {
        if depth == DEEPEST_PARAMETERS {
            return "…".into();
        }
        let mut list: Vec<String> =
            function.parameters.iter().map(|&ty| self.spell(ty, String::new(), names, depth + 1)).collect();
        if function.variadic {
            list.push("...".into());
        } else if function.prototyped && list.is_empty() {
            list.push("void".into());
        }
        list.join(", ")
    }
}

fn qualifiers(ty: Type) -> String {
    let words = [
        (Qualifiers::CONST, "const "),
        (Qualifiers::VOLATILE, "volatile "),
        (Qualifiers::RESTRICT, "restrict "),
        (Qualifiers::ATOMIC, "_Atomic "),
    ];
    words.iter().filter(|(qualifier, _)| ty.has(*qualifier)).map(|(_, word)| *word).collect()
}
