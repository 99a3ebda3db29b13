//! A translation unit: its symbols, functions and data.

use crate::{Function, Symbol, named_enum};
use cranelift_entity::{PrimaryMap, SecondaryMap};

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

/// A name and what was declared about it.
#[derive(Clone, Debug)]
pub struct SymbolData {
    /// As the assembler spells it. Names that start with `.L` stay out of the symbol table.
    pub name: String,
    /// Who can see it.
    pub linkage: Linkage,
    /// Keep the definition even if nothing refers to it.
    pub used: bool,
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
        self.symbols.push(SymbolData { name: name.into(), linkage, used: false })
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
