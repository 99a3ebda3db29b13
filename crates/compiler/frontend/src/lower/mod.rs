//! Lowering: the typed tree in, IR out.
//!
//! The translation is direct, and leaves all cleverness to the optimiser: every
//! variable is a stack slot, and every use of one is a load or a store. What it
//! does take care over is passing on what only C knows, such as which accesses
//! cannot overlap and which sums cannot overflow.
//!
//! Only what the file's external definitions can reach is lowered.

mod arithmetic;
mod bit_field;
mod builder;
mod call;
mod control;
mod describe;
mod environment;
mod expression;
mod intrinsic;
mod lifetimes;
mod long_double;
mod place;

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
        external_twins: FxHashMap::default(),
        routines: FxHashMap::default(),
        wanted: Vec::new(),
    };
    for (id, global) in &program.globals {
        if !matches!(global.definition, Definition::Elsewhere)
            && (!is_local(global) || global.attributes.used)
        {
            unit.symbol(id);
        }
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
            Definition::Elsewhere | Definition::Underway => {}
        }
        done += 1;
    }
    // The external definition has the right to the name.
    for id in unit.external_twins.keys() {
        if let Some(inline) = unit.symbols[*id] {
            unit.module.symbols[inline].name += ".inline";
        }
    }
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
    /// See [`Unit::address_symbol`].
    external_twins: FxHashMap<GlobalId, Symbol>,
    routines: FxHashMap<&'static str, Symbol>,
    /// The globals that have a symbol, in the order that they got it.
    wanted: Vec<GlobalId>,
}

impl Unit<'_, '_> {
    /// The symbol of `id`, whose definition will now be lowered.
    fn symbol(&mut self, id: GlobalId) -> Symbol {
        if let Some(symbol) = self.symbols[id] {
            return symbol;
        }
        let (global, number) = (&self.program.globals[id], self.wanted.len());
        let name = match global.name.map(|name| self.session.text(name)) {
            Some(name) if global.linkage == Linkage::None => format!("{name}.{number}"),
            Some(name) => name.into_owned(),
            None => format!(".Lliteral.{number}"),
        };
        let linkage = match (is_local(global), global.attributes.weak) {
            (true, _) => ir::Linkage::Local,
            (false, true) => ir::Linkage::Weak,
            (false, false) => ir::Linkage::Global,
        };
        let symbol = self.module.declare(name, linkage);
        let data = &mut self.module.symbols[symbol];
        data.used = global.attributes.used;
        if linkage != ir::Linkage::Local {
            // `-fvisibility=` says nothing of what is defined elsewhere.
            let is_defined = !matches!(global.definition, Definition::Elsewhere);
            let unstated = if is_defined { self.session.options.visibility } else { ir::Visibility::Default };
            data.visibility = global.attributes.visibility.unwrap_or(unstated);
        }
        if matches!(global.definition, Definition::Function(_)) {
            data.code_alignment = global.attributes.alignment.map(|alignment| alignment as u32);
        }
        self.symbols[id] = Some(symbol);
        self.wanted.push(id);
        symbol
    }

    /// The symbol whose address `id` has. An inline definition is only another way to make calls: the
    /// function has one address, that of its external definition in another file (C11 6.7.4).
    fn address_symbol(&mut self, id: GlobalId) -> Symbol {
        let global = &self.program.globals[id];
        let Some(name) = global.name.filter(|_| global.linkage == Linkage::External && is_local(global))
        else {
            return self.symbol(id);
        };
        *self.external_twins.entry(id).or_insert_with(|| {
            let symbol = self.module.declare(self.session.text(name), ir::Linkage::Global);
            self.module.symbols[symbol].visibility = global.attributes.visibility.unwrap_or_default();
            symbol
        })
    }

    /// The symbol of a function that lowering calls, which the program may declare too.
    fn routine(&mut self, name: &'static str) -> Symbol {
        if let Some(&symbol) = self.routines.get(name) {
            return symbol;
        }
        let spelling = Some(self.session.names.intern(name.as_bytes()));
        let declared =
            self.program.globals.iter().find(|(_, it)| it.name == spelling && it.linkage != Linkage::None);
        let symbol = match declared {
            Some((id, _)) => self.symbol(id),
            None => self.module.declare(name, ir::Linkage::Global),
        };
        self.routines.insert(name, symbol);
        symbol
    }

    fn define_data(&mut self, id: GlobalId, data: &Data) {
        let (global, types) = (&self.program.globals[id], &self.program.types);
        let element = types.innermost(global.ty);
        let is_constant = element.has(Qualifiers::CONST) && !self.is_volatile(element);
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
        match global.definition {
            Definition::Data(_) | Definition::Tentative if !global.attributes.weak && !is_exported => {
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
        let name = global.name.filter(|_| matches!(global.definition, Definition::Elsewhere))?;
        Some(self.session.names.bytes(name))
    }
}
