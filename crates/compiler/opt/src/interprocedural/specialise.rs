//! Specialisation: a function that is given a known function to call gets a copy that calls it directly.
//!
//! `sort(items, by_name)` becomes `sort.specialised.7(items, by_name)`, in which the comparison
//! can be inlined. The copy's own calls are treated alike, so the constant reaches helpers too.

use crate::Settings;
use cranelift_entity::SecondaryMap;
use mcc_ir::{Block, Definition, Function, Inlining, Linkage, Module, Op, Symbol, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most copies of one function.
const MAX_COPIES: u32 = 4;
/// The most instructions in all copies together, beyond half of the module's own.
const ALLOWANCE: usize = 3000;
/// Through how many functions a pointer may be handed on before it is called.
const MAX_DEPTH: usize = 4;

/// A function, and the place of one of its arguments.
type Parameter = (Symbol, usize);

/// Copies the functions that call an argument, once for each function that they are given.
pub fn run(module: &mut Module, settings: &Settings) {
    let called = called_parameters(module);
    if settings.optimise_for_size || called.is_empty() {
        return;
    }
    let size: usize = module.functions.iter().map(|function| function.insts().count()).sum();
    let mut specialiser = Specialiser {
        definitions: module.definitions(),
        called,
        made: FxHashMap::default(),
        copies: SecondaryMap::new(),
        allowance: ALLOWANCE + size / 2,
    };
    let mut next = 0;
    while let Some(function) = module.functions.get(next) {
        for call in function.insts().filter(|&inst| function.callee(inst).is_some()).collect::<Vec<_>>() {
            if let Some(copy) = specialiser.copy_for(module, next, call) {
                let caller = &mut module.functions[next];
                caller[call].args[0] = caller.address(copy);
            }
        }
        next += 1;
    }
}

/// The parameters that their function calls, or hands on to be called.
fn called_parameters(module: &Module) -> FxHashSet<Parameter> {
    let (mut called, mut handed_on) = (FxHashSet::default(), Vec::new());
    for function in &module.functions {
        let own = |value: Value| {
            let place = function[Block::ENTRY].parameters.iter().position(|&parameter| parameter == value);
            Some((function.symbol, place?))
        };
        for call in function.insts().filter(|&inst| matches!(function[inst].op, Op::Call(_))) {
            let args = &function[call].args;
            called.extend(own(args[0]));
            if let Some(callee) = function.callee(call) {
                handed_on.extend(
                    args[1..]
                        .iter()
                        .enumerate()
                        .filter_map(|(place, &arg)| Some((own(arg)?, (callee, place)))),
                );
            }
        }
    }
    for _ in 0..MAX_DEPTH {
        for (from, to) in &handed_on {
            if called.contains(to) {
                called.insert(*from);
            }
        }
    }
    called
}

struct Specialiser {
    /// Of the module as it was: copies are not copied again.
    definitions: SecondaryMap<Symbol, Definition>,
    called: FxHashSet<Parameter>,
    /// The copy of each function for the given places and functions.
    made: FxHashMap<(Symbol, Vec<(usize, Symbol)>), Symbol>,
    copies: SecondaryMap<Symbol, u32>,
    allowance: usize,
}

impl Specialiser {
    fn index_of(&self, symbol: Symbol) -> Option<usize> {
        if let Definition::Function(index) = self.definitions[symbol] { Some(index) } else { None }
    }

    /// The copy that `call`, in the function at `caller`, should go to.
    fn copy_for(&mut self, module: &mut Module, caller: usize, call: Value) -> Option<Symbol> {
        let caller = &module.functions[caller];
        let (Op::Call(signature), symbol) = (caller[call].op, caller.callee(call)?) else { return None };
        let callee = &module.functions[self.index_of(symbol)?];
        let known = |(place, &argument): (usize, &Value)| match caller[argument].op {
            Op::Symbol(given) if self.called.contains(&(symbol, place)) => {
                self.index_of(given).map(|_| (place, given))
            }
            _ => None,
        };
        let key = (symbol, caller[call].args[1..].iter().enumerate().filter_map(known).collect::<Vec<_>>());
        let is_fixed =
            !module.symbols[symbol].may_be_replaced() && callee.attributes.inlining != Inlining::Never;
        if key.1.is_empty() || !is_fixed || caller.signatures[signature] != callee.signature {
            return None;
        }
        if let Some(&copy) = self.made.get(&key) {
            return Some(copy);
        }
        self.allowance = self
            .allowance
            .checked_sub(callee.insts().count())
            .filter(|_| self.copies[symbol] < MAX_COPIES)?;
        self.copies[symbol] += 1;

        let mut copy = callee.clone();
        for &(place, given) in &key.1 {
            fix_parameter(&mut copy, place, given);
        }
        copy.symbol = module
            .declare(format!("{}.specialised.{}", module.name(symbol), module.symbols.len()), Linkage::Local);
        self.made.insert(key, copy.symbol);
        module.functions.push(copy);
        module.functions.last().map(|copy| copy.symbol)
    }
}

/// Makes the uses of the parameter at `place` use `symbol`. The parameter stays, unused.
fn fix_parameter(function: &mut Function, place: usize, symbol: Symbol) {
    let old = function[Block::ENTRY].parameters[place];
    function[Block::ENTRY].parameters[place] = function.create(Block::ENTRY, function[old].clone());
    let address = function.address(symbol);
    function.replace(old, address);
    function.attributes.restrict.retain(|&parameter| parameter != old);
    function.sweep();
}
