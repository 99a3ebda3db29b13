//! How the reports of `mcc run --check` name the objects of a program.

use super::Unit;
use super::builder::Builder;
use crate::tree::{Definition, ExprId, ExprKind, GlobalId, Linkage, LocalId};
use crate::types::Type;
use mcc_ir::checks::{Declaration, Declared};
use mcc_source::{Name, Span};

impl Unit<'_, '_> {
    /// An object with this `name`, or else the one that `anonymous` describes.
    fn declared(&self, name: Option<Name>, anonymous: &str, ty: Type, span: Span) -> Declared {
        let (types, names) = (&self.program.types, &self.session.names);
        Declared {
            text: name
                .map_or(anonymous.into(), |name| format!("`{}`", types.show_declaration(ty, name, names))),
            span,
            size: types.size(ty),
            is_scalar: types.is_scalar(ty),
            stride: types.element(ty).and_then(|element| types.size(element)).filter(|&size| size > 0),
            ..Declared::default()
        }
    }

    /// Describes `global`, and all that its initialiser leads to.
    pub(super) fn static_declaration(&mut self, global: GlobalId) -> Declaration {
        let (program, mut work) = (self.program, Vec::new());
        let first = self.declare_static(global, &mut work);
        while let Some((global, declaration)) = work.pop() {
            let Definition::Data(data) = &program.globals[global].definition else { continue };
            for &(offset, address) in &data.addresses {
                if !program.types.is_function(program.globals[address.global].ty) {
                    let target = self.declare_static(address.global, &mut work);
                    self.module.checks.declarations[declaration].pointers.push((
                        offset,
                        target,
                        address.offset,
                    ));
                }
            }
        }
        first
    }

    fn declare_static(&mut self, id: GlobalId, new: &mut Vec<(GlobalId, Declaration)>) -> Declaration {
        if let Some(known) = self.declarations[id] {
            return known;
        }
        let global = &self.program.globals[id];
        let is_string = matches!(global.definition, Definition::String(_));
        let anonymous = if is_string { "a string literal" } else { "a compound literal" };
        let mut declared = self.declared(global.name, anonymous, global.ty, global.span);
        declared.size = match &global.definition {
            // Programs walk through the objects of a section as if they were one array.
            _ if global.attributes.weak || global.attributes.section.is_some() => None,
            Definition::Data(data) => declared.size.max(Some(data.size)),
            Definition::String(bytes) => Some(bytes.len() as u64),
            Definition::Tentative => declared.size,
            _ => None,
        };
        let name =
            global.attributes.assembly_name.or(global.name).filter(|_| global.linkage == Linkage::External);
        declared.symbol = name.map(|name| self.session.text(name).into_owned());
        let declaration = self.module.checks.declarations.push(declared);
        self.declarations[id] = Some(declaration);
        new.push((id, declaration));
        declaration
    }
}

impl Builder<'_, '_, '_> {
    pub fn local_declaration(&mut self, id: LocalId) -> Declaration {
        *self.declarations[id].get_or_insert_with(|| {
            let local = &self.source.locals[id];
            let declared = self.unit.declared(local.name, "a compound literal", local.ty, local.span);
            self.unit.module.checks.declarations.push(declared)
        })
    }

    /// Describes the array of the declaration being lowered, or else a call of `alloca`.
    pub fn allocation_declaration(&mut self, is_array: bool) -> Declaration {
        let text = match is_array {
            true => format!("the array `{}`", self.unit.session.map.text(self.span)),
            false => "memory from `alloca`".into(),
        };
        self.unit.module.checks.declarations.push(Declared { text, span: self.span, ..Declared::default() })
    }

    pub fn array_declaration(&mut self, array: ExprId) -> Declaration {
        let declared = self.declared_array(array);
        self.unit.module.checks.declarations.push(declared)
    }

    fn declared_array(&self, array: ExprId) -> Declared {
        let (program, ty) = (self.program, self.ty(array));
        let unnamed = format!("an array of the type `{}`", self.types.show(ty, &self.unit.session.names));
        let (name, span) = match program.exprs[array].kind {
            ExprKind::Local(id) => (self.source.locals[id].name, self.source.locals[id].span),
            ExprKind::Global(id) => (program.globals[id].name, program.globals[id].span),
            ExprKind::Member(base, index) => {
                let member =
                    self.unit.declared(self.types.field(self.ty(base), index).name, &unnamed, ty, Span::NONE);
                return Declared { text: format!("the member {}", member.text), ..member };
            }
            ExprKind::Dereference(pointer) => {
                if let ExprKind::Offset { pointer, .. } = program.exprs[pointer].kind
                    && let ExprKind::Decay(rows) = program.exprs[pointer].kind
                {
                    let rows = self.declared_array(rows);
                    return self.unit.declared(None, &format!("a row of {}", rows.text), ty, rows.span);
                }
                (None, Span::NONE)
            }
            _ => (None, Span::NONE),
        };
        self.unit.declared(name, &unnamed, ty, span)
    }
}
