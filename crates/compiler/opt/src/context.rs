//! What a function pass may know about the rest of the module.

use crate::Settings;
use crate::analysis::alias::Aliases;
use crate::analysis::call_graph::CallGraph;
use crate::analysis::effects::Effects;
use crate::analysis::library::Library;
use cranelift_entity::SecondaryMap;
use mcc_ir::{Data, Definition, Function, Linkage, Module, Primitive, Symbol, Value};

/// The settings, and read-only facts about a module.
pub struct Context<'a> {
    /// The options and costs.
    pub settings: &'a Settings,
    pub(crate) module: &'a Module,
    symbols: SecondaryMap<Symbol, Facts>,
    /// The symbols that are known functions of the C library.
    library_symbols: Vec<Symbol>,
    rounds_to_nearest: bool,
    /// By index in the module: the functions that a bottom-up stage has finished with.
    pub(crate) finished: Vec<Option<Function>>,
}

/// What is known of one symbol. The default assumes the worst.
#[derive(Clone, Default)]
struct Facts {
    definition: Definition,
    library: Option<Library>,
    effects: Option<Effects>,
    /// No pointer leads to it but those that a function derives from its name.
    private: bool,
    /// It is a function that one direct call alone refers to.
    called_once: bool,
    recursive: bool,
}

impl<'a> Context<'a> {
    /// Analyses every function of `module`.
    pub fn new(module: &'a Module, settings: &'a Settings) -> Context<'a> {
        Context::with_functions(module, &module.functions, settings)
    }

    /// Analyses `functions`, which may have been taken out of `module`.
    pub fn with_functions(module: &'a Module, functions: &[Function], settings: &'a Settings) -> Context<'a> {
        let mut context = Context::declared(module, functions, settings);
        context.analyse(functions, &CallGraph::new(module, functions));
        context
    }

    /// Knows only what the declarations say. The `functions` may have been taken out of `module`.
    pub fn declared(module: &'a Module, functions: &[Function], settings: &'a Settings) -> Context<'a> {
        let mut symbols = SecondaryMap::<Symbol, Facts>::new();
        symbols.resize(module.symbols.len());
        for (index, data) in module.data.iter().enumerate() {
            symbols[data.symbol].definition = Definition::Data(index);
        }
        for (index, function) in functions.iter().enumerate() {
            symbols[function.symbol].definition = Definition::Function(index);
        }
        let is_watched = module.symbols.values().any(|data| Library::watches_mathematics(&data.name));
        for (symbol, data) in &module.symbols {
            let facts = &mut symbols[symbol];
            if settings.builtins
                && facts.definition == Definition::Elsewhere
                && data.linkage == Linkage::Global
            {
                facts.library = Library::named(&data.name);
                facts.effects = facts.library.map(|library| library.effects(is_watched));
            }
            if let Some(primitive) = &data.primitive {
                facts.effects = Some(Effects::of_primitive(primitive));
            }
        }
        let library_symbols =
            symbols.iter().filter(|(_, facts)| facts.library.is_some()).map(|(symbol, _)| symbol).collect();
        let rounds_to_nearest =
            settings.builtins && !module.symbols.values().any(|data| Library::uses_environment(&data.name));
        Context { settings, module, symbols, library_symbols, rounds_to_nearest, finished: Vec::new() }
    }

    /// Learns what each function does, and which symbols are private.
    pub(crate) fn analyse(&mut self, functions: &[Function], graph: &CallGraph) {
        let mut exposed = SecondaryMap::<Symbol, bool>::new();
        for relocation in self.module.data.iter().flat_map(|data| &data.relocations) {
            exposed[relocation.symbol] = true;
        }
        for &index in graph.order.levels().iter().flatten() {
            let function = &functions[index];
            let aliases = Aliases::new(function, self);
            for symbol in aliases.exposed_symbols(function) {
                exposed[symbol] = true;
            }
            let effects = Effects::of_function(function, &aliases);
            self.set_effects(function.symbol, effects);
            self.symbols[function.symbol].recursive = graph.order.is_recursive(index);
        }
        for (symbol, data) in &self.module.symbols {
            let facts = &mut self.symbols[symbol];
            let is_defined = facts.definition != Definition::Elsewhere;
            facts.private = is_defined && data.linkage == Linkage::Local && !data.used && !exposed[symbol];
            facts.called_once = facts.private && graph.references(symbol) == 1;
        }
    }

    /// Records what a function defined here does, unless another may take its place.
    pub(crate) fn set_effects(&mut self, symbol: Symbol, effects: Effects) {
        self.symbols[symbol].effects = (!self.may_be_replaced(symbol)).then_some(effects);
    }

    /// Whether another module may replace the definition of `symbol`.
    pub fn may_be_replaced(&self, symbol: Symbol) -> bool {
        self.module.symbols[symbol].may_be_replaced()
    }

    /// Whether a pointer that comes from memory, a parameter or a call can lead to `symbol`.
    pub fn is_address_taken(&self, symbol: Symbol) -> bool {
        !self.symbols[symbol].private
    }

    /// The definition of `symbol`, if it is data that no other module can replace.
    pub fn data(&self, symbol: Symbol) -> Option<&'a Data> {
        match self.symbols[symbol].definition {
            Definition::Data(index) if !self.may_be_replaced(symbol) => Some(&self.module.data[index]),
            _ => None,
        }
    }

    /// Like [`Context::data`], if the contents never change.
    pub fn constant_data(&self, symbol: Symbol) -> Option<&'a Data> {
        self.data(symbol).filter(|data| data.read_only)
    }

    /// How many bytes from the address of `symbol` are sure to be its own; `None` if the address may be null.
    pub fn known_size(&self, symbol: Symbol) -> Option<u64> {
        let is_function = matches!(self.symbols[symbol].definition, Definition::Function(_));
        let is_weak = self.module.symbols[symbol].linkage == Linkage::Weak;
        (!is_weak && !self.settings.objects_at_zero)
            .then(|| self.data(symbol).map_or(is_function.into(), |data| data.size))
    }

    /// What a call of `symbol` may do.
    pub fn effects(&self, symbol: Symbol) -> Effects {
        self.symbols[symbol].effects.unwrap_or(Effects::UNKNOWN)
    }

    /// The primitive that the instruction `call` calls, if it is such a call.
    pub(crate) fn primitive(&self, function: &Function, call: Value) -> Option<&'a Primitive> {
        self.module.symbols[function.callee(call)?].primitive.as_ref()
    }

    pub(crate) fn library(&self, symbol: Symbol) -> Option<Library> {
        self.symbols[symbol].library
    }

    /// The function of the library that the instruction `call` calls, if it is such a call.
    pub(crate) fn library_called(&self, function: &Function, call: Value) -> Option<Library> {
        self.library(function.callee(call)?)
    }

    /// Whether arithmetic is sure to round to nearest, and nothing looks at the exceptions that it raises.
    pub(crate) fn rounds_to_nearest(&self) -> bool {
        self.rounds_to_nearest
    }

    /// The symbol that the module has declared for `library`.
    pub(crate) fn library_symbol(&self, library: Library) -> Option<Symbol> {
        self.library_symbols.iter().copied().find(|&symbol| self.library(symbol) == Some(library))
    }

    /// Whether this module defines `symbol` as a function.
    pub(crate) fn is_function(&self, symbol: Symbol) -> bool {
        matches!(self.symbols[symbol].definition, Definition::Function(_))
    }

    pub(crate) fn is_called_once(&self, symbol: Symbol) -> bool {
        self.symbols[symbol].called_once
    }

    pub(crate) fn is_recursive(&self, symbol: Symbol) -> bool {
        self.symbols[symbol].recursive
    }

    /// The optimised body of a function, once a bottom-up stage has finished with it.
    pub(crate) fn body(&self, symbol: Symbol) -> Option<&Function> {
        match self.symbols[symbol].definition {
            Definition::Function(index) if !self.may_be_replaced(symbol) => {
                self.finished.get(index)?.as_ref()
            }
            _ => None,
        }
    }
}
