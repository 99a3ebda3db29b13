//! The table of passes, and the order in which each level runs them.

use crate::{Context, Settings, control, interprocedural, loops, memory, scalar, transform};
use mcc_ir::{Function, Module};

/// A pass.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    /// What pipelines and the command line call it.
    pub name: &'static str,
    /// Its entry point.
    pub run: Run,
}

/// What a pass works on.
#[derive(Clone, Copy, Debug)]
pub enum Run {
    /// One function.
    Function(fn(&mut Function, &Context)),
    /// The whole module.
    Module(fn(&mut Module, &Settings)),
}

impl Pass {
    /// The pass called `name`.
    pub fn named(name: &str) -> Option<&'static Pass> {
        PASSES.iter().find(|pass| pass.name == name)
    }
}

const fn on_function(name: &'static str, run: fn(&mut Function, &Context)) -> Pass {
    Pass { name, run: Run::Function(run) }
}

const fn on_module(name: &'static str, run: fn(&mut Module, &Settings)) -> Pass {
    Pass { name, run: Run::Module(run) }
}

/// Every pass.
pub const PASSES: &[Pass] = &[
    on_function("sroa", memory::sroa::run),
    on_function("simplify", scalar::value_numbering::run),
    on_function("dead-code", scalar::dead_code::run),
    on_function("clean-flow", control::clean::run),
    on_function("inline", interprocedural::inline::run),
    on_function("inline-required", interprocedural::inline::run_required),
    on_function("compact", transform::clone::compact),
    on_function("rotate", loops::rotate::run),
    on_function("hoist", loops::hoist::run),
    on_function("unswitch", loops::unswitch::run),
    on_function("flatten", loops::flatten::run),
    on_function("loop-idioms", loops::idioms::run),
    on_function("reduce-strength", loops::reduce::run),
    on_function("unroll", loops::unroll::run),
    on_module("always-inline", interprocedural::inline::run_required_on_module),
    on_module("dead-symbols", interprocedural::dead_symbols::run),
];

/// One step of a pipeline. Each function goes through all the passes of a stage in a row.
#[derive(Clone, Copy, Debug)]
pub enum Stage<'a> {
    /// A module pass.
    Module(&'a str),
    /// Function passes that know nothing of what other functions do, which saves analysing them.
    Local(&'a [&'a str]),
    /// Function passes.
    Functions(&'a [&'a str]),
    /// Function passes, callees first, with their finished bodies at hand for inlining.
    BottomUp(&'a [&'a str]),
}

/// A list of stages.
pub type Pipeline = &'static [Stage<'static>];

/// `-O0`. Locals still go into registers, because that is the fastest way through the back end.
pub const O0: Pipeline = &[
    Stage::Module("always-inline"),
    Stage::Local(&["sroa", "clean-flow", "dead-code", "compact"]),
    Stage::Module("dead-symbols"),
];

/// `-O1`.
pub const O1: Pipeline = &[
    Stage::Module("dead-symbols"),
    Stage::Local(&["sroa", "simplify", "dead-code", "clean-flow", "compact"]),
    Stage::BottomUp(&["inline", "sroa", "simplify", "dead-code", "clean-flow", "compact"]),
    Stage::Module("dead-symbols"),
];

/// `-O2`.
pub const O2: Pipeline = O1;

/// `-Os`, with [`Settings::for_size`].
pub const OS: Pipeline = O1;
