//! Trimming the signatures of local functions whose every call is in sight.
//!
//! A parameter that gets the same constant from every call becomes that constant, and
//! one that is never used is no longer passed.

use crate::Settings;
use crate::transform::edit::{prune, use_counts};
use cranelift_entity::SecondaryMap;
use mcc_ir::{Block, Definition, Function, Linkage, Module, Op, Parameter, Signature, Symbol, Value};

/// Each round carries a constant one call further down.
const ROUNDS: usize = 3;

/// What the calls seen so far pass for one parameter.
#[derive(Clone, Copy, PartialEq)]
enum Passed {
    Nothing,
    Always(Op),
    Various,
}

/// For each function that can be changed, an entry for each of its arguments.
type Survey = SecondaryMap<Symbol, Option<Vec<Passed>>>;

/// Removes the constant and the unused parameters of local functions.
pub fn run(module: &mut Module, _: &Settings) {
    for function in &mut module.functions {
        drop(prune(function));
    }
    // A function's parameters can fall out of use only if a call that it makes has lost some.
    let mut may_have_unused = SecondaryMap::with_default(true);
    for _ in 0..ROUNDS {
        if !trim(module, &mut may_have_unused) {
            break;
        }
    }
}

/// Returns whether it removed any parameter.
fn trim(module: &mut Module, may_have_unused: &mut SecondaryMap<Symbol, bool>) -> bool {
    let survey = survey(module);
    let mut removed = SecondaryMap::<Symbol, Vec<bool>>::new();
    for function in &mut module.functions {
        let Some(passed) = &survey[function.symbol] else { continue };
        let has_constant = passed.iter().any(|it| matches!(it, Passed::Always(_)));
        if std::mem::take(&mut may_have_unused[function.symbol]) || has_constant {
            removed[function.symbol] = remove_parameters(function, passed);
        }
    }
    for function in &mut module.functions {
        if !function.symbols().any(|symbol| removed[symbol].contains(&true)) {
            continue;
        }
        let is_trimmed =
            |&call: &Value| function.callee(call).is_some_and(|callee| removed[callee].contains(&true));
        for call in function.insts().filter(is_trimmed).collect::<Vec<_>>() {
            let (Op::Call(signature), Some(callee)) = (function[call].op, function.callee(call)) else {
                continue;
            };
            let signature =
                function.signatures.push(trimmed(&function.signatures[signature], &removed[callee]));
            function[call].op = Op::Call(signature);
            may_have_unused[function.symbol] = true;
            let mut is_removed = [false].iter().chain(&removed[callee]);
            function[call].args.retain(|_| is_removed.next() == Some(&false));
        }
    }
    removed.values().flatten().any(|&is_removed| is_removed)
}

fn survey(module: &Module) -> Survey {
    let mut survey = Survey::new();
    for function in &module.functions {
        let symbol = &module.symbols[function.symbol];
        if symbol.linkage == Linkage::Local && !symbol.used && function.signature.variadic_from.is_none() {
            survey[function.symbol] = Some(vec![Passed::Nothing; function[Block::ENTRY].parameters.len()]);
        }
    }
    for relocation in module.data.iter().flat_map(|data| &data.relocations) {
        survey[relocation.symbol] = None;
    }
    let definitions = module.definitions();
    for function in &module.functions {
        let is_proper_call =
            |inst: Value| match (function[inst].op, function.callee(inst).map(|s| definitions[s])) {
                (Op::Call(signature), Some(Definition::Function(index))) => {
                    function.signatures[signature] == module.functions[index].signature
                }
                _ => false,
            };
        let note_use = |value: Value, survey: &mut Survey| {
            if let Op::Symbol(symbol) = function[value].op {
                survey[symbol] = None;
            }
        };
        for data in function.blocks.values() {
            for &inst in &data.insts {
                for &arg in &function[inst].args[is_proper_call(inst).into()..] {
                    note_use(arg, &mut survey);
                }
                note_call(function, inst, &mut survey);
            }
            data.terminator.uses().for_each(|value| note_use(value, &mut survey));
        }
    }
    survey
}

fn note_call(function: &Function, call: Value, survey: &mut Survey) {
    let Some(callee) = function.callee(call) else { return };
    let own = &function[Block::ENTRY].parameters;
    for (index, (passed, &argument)) in
        survey[callee].iter_mut().flatten().zip(&function[call].args[1..]).enumerate()
    {
        *passed = match function[argument].op {
            _ if callee == function.symbol && own[index] == argument => *passed,
            op @ (Op::Int(_) | Op::Float(_) | Op::Symbol(_))
                if [Passed::Nothing, Passed::Always(op)].contains(passed) =>
            {
                Passed::Always(op)
            }
            _ => Passed::Various,
        };
    }
}

/// Returns which arguments the function no longer takes.
fn remove_parameters(function: &mut Function, passed: &[Passed]) -> Vec<bool> {
    let uses = use_counts(function);
    let parameters = std::mem::take(&mut function[Block::ENTRY].parameters);
    let first_declared = parameters.len() - function.signature.parameters.len();
    let mut removed = vec![false; parameters.len()];
    for (index, &parameter) in parameters.iter().enumerate() {
        let declared = index.checked_sub(first_declared).map(|index| &function.signature.parameters[index]);
        match (declared, passed[index]) {
            (Some(&Parameter::Scalar(ty)), Passed::Always(op)) => {
                let constant = function.constant(op, ty);
                function.replace(parameter, constant);
            }
            (Some(Parameter::Scalar(_)), _) if uses[parameter] == 0 => {}
            _ => {
                function[Block::ENTRY].parameters.push(parameter);
                continue;
            }
        }
        removed[index] = true;
        function.attributes.restrict.retain(|&other| other != parameter);
    }
    if removed.contains(&true) {
        function.signature = trimmed(&function.signature, &removed);
        function.sweep();
    }
    removed
}

fn trimmed(signature: &Signature, removed: &[bool]) -> Signature {
    let declared = &removed[removed.len() - signature.parameters.len()..];
    let kept = signature.parameters.iter().zip(declared).filter(|(_, removed)| !**removed);
    Signature { parameters: kept.map(|(parameter, _)| parameter.clone()).collect(), ..signature.clone() }
}
