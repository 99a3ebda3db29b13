//! A translation unit: its symbols, functions and data.

use crate::{Function, Inlining, Primitive, Symbol, named_enum};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use mcc_source::{Diagnostic, Span};
use std::collections::BTreeMap;

/// Everything that goes into one object file.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// Every name, defined here or not. No two are spelt alike.
    pub symbols: PrimaryMap<Symbol, SymbolData>,
    /// The functions defined here.
    pub functions: Vec<Function>,
    /// The data defined here.
    pub data: Vec<Data>,
    /// For a debugger, the declarations of each translation unit that went into it.
    pub descriptions: Vec<crate::debug::Description>,
    /// Each is to be reported if a call with its span is left after optimisation.
    pub unwanted_calls: Vec<Diagnostic>,
    /// What the hooks of an instrumented build mean.
    pub checks: crate::checks::Checks,
    /// What pragmas ask of loops, by the spans of their tests and of the jumps that lead round.
    pub loop_hints: BTreeMap<Span, LoopHint>,
    /// What the passes logged of the functions that have since been removed.
    pub remarks: Vec<crate::Remark>,
}

/// What `#pragma GCC unroll` and `ivdep` say of one loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LoopHint {
    /// How many copies of its body to make.
    pub copies: Option<u32>,
    /// No trip loads what an earlier one stores further on in the body.
    pub is_independent: bool,
}

named_enum! {
    /// Who can see a symbol.
    Linkage {
        /// Only this module.
        Local = "local",
        Global = "global",
        /// Another module may replace the definition; with no definition the address is null.
        Weak = "weak",
    }
}

named_enum! {
    /// Who outside its executable or shared library can see a symbol. Each is stricter than the last.
    #[derive(Default)]
    Visibility {
        #[default]
        Default = "default",
        /// All can see it, but none can pre-empt it.
        Protected = "protected",
        /// None can see it.
        Hidden = "hidden",
        /// Hidden, and not even called from outside through a pointer.
        Internal = "internal",
    }
}

named_enum! {
    /// Whether the dynamic linker may bind a symbol to another definition than this module's.
    #[derive(Default)]
    Preemption {
        #[default]
        Never = "fixed",
        /// Only to one that does the same. Its address is unknown, but its body may be inlined.
        ByEquivalent = "equivalent",
        /// To any other.
        ByAnything = "preemptible",
    }
}

named_enum! {
    /// How code finds its thread's copy of a variable.
    ThreadModel {
        /// It lies at a fixed distance from the thread pointer, and the symbol's address is that of the copy.
        Static = "static",
        /// Its library may be loaded at any time. The symbol's address is only an argument for `__tls_get_addr`.
        Dynamic = "dynamic",
    }
}

/// Where a symbol's definition goes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Placement {
    /// In a section that suits its contents.
    #[default]
    Usual,
    /// In the section of this name.
    Section(String),
    /// Among the zeros that the linker shares among all the modules that define this name.
    Common,
    /// Each thread has a copy.
    ThreadLocal(ThreadModel),
}

/// A name and what was declared about it.
#[derive(Clone, Debug)]
pub struct SymbolData {
    /// As the assembler spells it. Names that start with `.L` stay out of the symbol table.
    pub name: String,
    /// Who can see it.
    pub linkage: Linkage,
    /// Keep the definition even if nothing refers to it.
    pub used: bool,
    /// Who can see it from another executable or shared library.
    pub visibility: Visibility,
    /// What the dynamic linker may put in its place.
    pub preemption: Preemption,
    /// For a function, the alignment in bytes that was asked for.
    pub code_alignment: Option<u32>,
    /// Where its definition goes.
    pub placement: Placement,
    /// The symbol, defined in this module, for which it is another name.
    pub alias_of: Option<Symbol>,
    /// What a call of it does, if it is not a real function. It can only be called.
    pub primitive: Option<Primitive>,
}

impl SymbolData {
    /// A symbol of which nothing more is said.
    pub fn new(name: impl Into<String>, linkage: Linkage) -> SymbolData {
        SymbolData {
            name: name.into(),
            linkage,
            used: false,
            visibility: Visibility::Default,
            preemption: Preemption::Never,
            code_alignment: None,
            placement: Placement::Usual,
            alias_of: None,
            primitive: None,
        }
    }

    /// Whether a definition that does something else may take the place of this module's.
    pub fn may_be_replaced(&self) -> bool {
        self.linkage == Linkage::Weak || self.preemption == Preemption::ByAnything
    }

    /// Whether the name is sure to mean this module's own code or data, if the module defines it.
    pub fn binds_locally(&self) -> bool {
        self.linkage != Linkage::Weak && self.preemption == Preemption::Never
    }
}

/// A static object.
#[derive(Clone, Debug)]
pub struct Data {
    /// Its name.
    pub symbol: Symbol,
    /// In bytes.
    pub size: u64,
    /// In bytes.
    pub align: u32,
    /// Whether the program never writes it.
    pub read_only: bool,
    /// The first bytes. The rest are zero.
    pub bytes: Vec<u8>,
    /// The addresses in it, by rising offset. The bytes under them are ignored.
    pub relocations: Vec<Relocation>,
}

/// Eight bytes of data that hold an address.
#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    /// Where, in bytes from the start of the data.
    pub offset: u64,
    /// Whose address.
    pub symbol: Symbol,
    /// Added to the address.
    pub addend: i64,
}

/// Where a symbol is defined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Definition {
    /// In another module.
    #[default]
    Elsewhere,
    /// At this index of [`Module::functions`].
    Function(usize),
    /// At this index of [`Module::data`].
    Data(usize),
}

impl Module {
    /// Adds a symbol. The name must be new.
    pub fn declare(&mut self, name: impl Into<String>, linkage: Linkage) -> Symbol {
        self.symbols.push(SymbolData::new(name, linkage))
    }

    /// Makes this a part of a shared library, whose exported definitions may be pre-empted like this.
    pub fn allow_preemption(&mut self, preemption: Preemption) {
        let definitions = self.definitions();
        for (symbol, data) in &mut self.symbols {
            if data.linkage == Linkage::Local || data.visibility != Visibility::Default {
                continue;
            }
            // To declare a function `inline` is to allow calls to use this body.
            let is_inline = |index: usize| {
                matches!(self.functions[index].attributes.inlining, Inlining::Hint | Inlining::Always)
            };
            data.preemption = match definitions[symbol] {
                Definition::Elsewhere => continue,
                Definition::Function(index) if is_inline(index) => preemption.min(Preemption::ByEquivalent),
                _ => preemption,
            };
        }
    }

    /// The symbol called `name`, declared as global if there is none. Takes linear time.
    pub fn find_or_declare(&mut self, name: &str) -> Symbol {
        let found = self.symbols.iter().find(|(_, data)| data.name == name).map(|(symbol, _)| symbol);
        found.unwrap_or_else(|| self.declare(name, Linkage::Global))
    }

    /// The spelling of `symbol`.
    pub fn name(&self, symbol: Symbol) -> &str {
        &self.symbols[symbol].name
    }

    /// Where each symbol is defined.
    pub fn definitions(&self) -> SecondaryMap<Symbol, Definition> {
        let mut definitions = SecondaryMap::with_capacity(self.symbols.len());
        for (index, function) in self.functions.iter().enumerate() {
            definitions[function.symbol] = Definition::Function(index);
        }
        for (index, data) in self.data.iter().enumerate() {
            definitions[data.symbol] = Definition::Data(index);
        }
        definitions
    }
}
