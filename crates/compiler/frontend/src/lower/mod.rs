//! Lowering: the typed tree in, IR out.
//!
//! The translation is direct, and leaves all cleverness to the optimiser: every
//! variable is a stack slot, and every use of one is a load or a store. What it
//! does take care over is passing on what only C knows, such as which accesses
//! cannot overlap and which sums cannot overflow.
//!
//! Only what the file's external definitions can reach is lowered.

mod arithmetic;
mod assembly;
mod atomic;
mod bit_field;
mod builder;
mod call;
mod control;
mod declared;
mod describe;
mod environment;
mod expression;
mod instrument;
mod int128;
mod intrinsic;
mod lifetimes;
mod long_double;
mod place;
mod symbols;

pub use symbols::LOWEST_PRIORITY;

use crate::session::Session;
use crate::tree::{Data, Definition, Global, GlobalId, Linkage, Program};
use crate::types::{Qualifiers, Type};
use cranelift_entity::SecondaryMap;
use mcc_ir::{self as ir, Module, Symbol};
use rustc_hash::FxHashMap;

/// Aggregates of at least this size are aligned to it, so that they can be copied by words.
const WORD: u64 = 8;

/// The IR of a program that has been checked without error.
pub fn lower(program: &Program, session: &mut Session<'_>) -> Module {
    let mut unit = Unit {
        program,
        session,
        module: Module::default(),
        symbols: SecondaryMap::new(),
        by_name: FxHashMap::default(),
        is_defined: SecondaryMap::new(),
        inline_definitions: Vec::new(),
        wanted: Vec::new(),
        loops: FxHashMap::default(),
        declarations: SecondaryMap::new(),
    };
    for (id, global) in &program.globals {
        if !matches!(global.definition, Definition::Elsewhere)
            && (!is_local(global) || global.attributes.used)
        {
            unit.symbol(id);
        }
        let has_body = matches!(global.definition, Definition::Function(_)) || global.is_in_assembly;
        let arrays =
            [(".init_array", global.attributes.constructor), (".fini_array", global.attributes.destructor)];
        for (array, priority) in arrays {
            if let Some(priority) = priority.filter(|_| has_body) {
                unit.add_to_array(array, priority, id);
            }
        }
    }
    for assembly in &program.file_assembly {
        let symbol = unit.primitive(ir::Primitive::Assembly(assembly.clone().into()));
        unit.module.symbols[symbol].used = true;
    }
    let (mut functions, mut done) = (Vec::new(), 0);
    while let Some(&id) = unit.wanted.get(done) {
        match &program.globals[id].definition {
            Definition::Function(function) => {
                functions.push((id, builder::lower_function(&mut unit, id, function)))
            }
            Definition::Data(data) => unit.define_data(id, data),
            Definition::String(bytes) => {
                unit.define_data(id, &Data { bytes: bytes.to_vec(), ..Data::default() })
            }
            Definition::Tentative => unit.define_data(id, &Data::default()),
            Definition::Elsewhere | Definition::Underway | Definition::Alias(_) => {}
        }
        done += 1;
    }
    unit.rename_inline_definitions();
    functions.sort_by_key(|(id, _)| id.as_u32());
    unit.module.functions = functions.into_iter().map(|(_, function)| function).collect();
    if unit.session.options.describe {
        unit.module.descriptions = vec![describe::describe(&unit)];
    }
    unit.module
}

/// Whether `global` is defined here, for this file alone.
fn is_local(global: &Global) -> bool {
    match global.definition {
        Definition::Elsewhere => false,
        Definition::Function(_) if global.inline_only => true,
        _ => global.linkage != Linkage::External,
    }
}

/// The module being built.
struct Unit<'a, 's> {
    program: &'a Program,
    session: &'a mut Session<'s>,
    module: Module,
    symbols: SecondaryMap<GlobalId, Option<Symbol>>,
    /// The symbols whose names are not made up.
    by_name: FxHashMap<String, Symbol>,
    is_defined: SecondaryMap<Symbol, bool>,
    /// See [`Unit::address_symbol`].
    inline_definitions: Vec<Symbol>,
    /// The globals that have a symbol, in the order that they got it.
    wanted: Vec<GlobalId>,
    /// The first loop, by its function and its exit, that has had a branch at each span.
    loops: FxHashMap<mcc_source::Span, (Symbol, crate::tree::Label)>,
    /// What the checks know each global by.
    declarations: SecondaryMap<GlobalId, Option<ir::checks::Declaration>>,
}

impl Unit<'_, '_> {
    fn define_data(&mut self, id: GlobalId, data: &Data) {
        if self.session.options.instruments {
            // Another file may be the only one to use it.
            self.static_declaration(id);
        }
        let (global, types) = (&self.program.globals[id], &self.program.types);
        let element = types.innermost(global.ty);
        let is_constant =
            element.has(Qualifiers::CONST) && !self.is_volatile(element) && !element.has(Qualifiers::ATOMIC);
        let relocations = data.addresses.iter().map(|&(offset, address)| ir::Relocation {
            offset,
            symbol: self.address_symbol(address.global),
            addend: address.offset,
        });
        let relocations = relocations.collect();
        let data = ir::Data {
            symbol: self.symbol(id),
            size: data.size.max(types.size(global.ty).unwrap_or(0)),
            align: self.global_alignment(id) as u32,
            read_only: is_constant || matches!(global.definition, Definition::String(_)),
            bytes: data.bytes.clone(),
            relocations,
        };
        self.module.data.push(data);
    }

    /// Whether an object of this type, or some member of it, is `volatile`.
    fn is_volatile(&self, ty: Type) -> bool {
        ty.has(Qualifiers::VOLATILE)
            || self.program.types.layout(ty).is_some_and(|layout| layout.has_volatile)
    }

    /// The alignment that `id` is known to have.
    fn global_alignment(&self, id: GlobalId) -> u64 {
        let global = &self.program.globals[id];
        let required = self.program.types.alignment(global.ty).max(global.attributes.alignment.unwrap_or(1));
        // A definition that takes the place of this one need not be better aligned than its type.
        let is_exported = self.session.options.shared_library && global.linkage == Linkage::External;
        // Nor may padding come between the entries of a table that a section collects.
        let is_free =
            !global.attributes.weak && !is_exported && self.placement(global) == ir::Placement::Usual;
        match global.definition {
            Definition::Data(_) | Definition::Tentative if is_free => {
                self.chosen_alignment(global.ty, required)
            }
            _ => required,
        }
    }

    /// The alignment to give an object that is defined here.
    fn chosen_alignment(&self, ty: Type, required: u64) -> u64 {
        if self.program.types.size(ty) >= Some(WORD) { required.max(WORD) } else { required }
    }

    /// The name of `id`, if that may be taken to mean the C library's function.
    fn library_name(&self, id: GlobalId) -> Option<&[u8]> {
        self.undefined_name(id).filter(|_| self.session.options.builtins)
    }

    /// The name of `id`, if it is an external name that this file does not define.
    fn undefined_name(&self, id: GlobalId) -> Option<&[u8]> {
        let global = &self.program.globals[id];
        let name = global.attributes.assembly_name.or(global.name)?;
        matches!(global.definition, Definition::Elsewhere).then(|| self.session.names.bytes(name))
    }
}
