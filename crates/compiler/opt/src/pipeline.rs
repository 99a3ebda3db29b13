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
    /// Whether the program is still right without it.
    pub is_optional: bool,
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
    Pass { name, run: Run::Function(run), is_optional: true }
}

const fn on_module(name: &'static str, run: fn(&mut Module, &Settings)) -> Pass {
    Pass { name, run: Run::Module(run), is_optional: true }
}

/// Every pass.
pub const PASSES: &[Pass] = &[
    on_function("sroa", memory::sroa::run),
    on_function("simplify", scalar::value_numbering::run),
    on_function("propagate", scalar::propagate::run),
    on_function("narrow", scalar::narrow::run),
    on_function("pair-divisions", scalar::divisions::run),
    on_function("sink", scalar::sink::run),
    on_function("loads", memory::loads::run),
    on_function("dead-stores", memory::dead_stores::run),
    on_function("dead-code", scalar::dead_code::run),
    on_function("clean-flow", control::clean::run),
    on_function("thread", control::thread::run),
    on_function("thread-switches", control::thread::run_on_switches),
    on_function("merge-tests", control::if_convert::merge_tests),
    on_function("if-convert", control::if_convert::run),
    on_function("common-code", control::common_code::run),
    on_function("tail-recursion", control::tail_recursion::run),
    on_function("inline", interprocedural::inline::run),
    on_function("inline-required", interprocedural::inline::run_required),
    on_function("compact", transform::clone::compact),
    on_function("rotate", loops::rotate::run),
    on_function("hoist", loops::hoist::run),
    on_function("unswitch", loops::unswitch::run),
    on_function("peel", loops::peel::run),
    on_function("count-trips", loops::trips::run),
    on_function("flatten", loops::flatten::run),
    on_function("loop-idioms", loops::idioms::run),
    on_function("jam", loops::jam::run),
    on_function("reduce-strength", loops::reduce::run),
    on_function("widen", loops::widen::run),
    on_function("unroll", loops::unroll::run),
    on_function("unroll-with-tests", loops::unroll::run_with_tests),
    on_module("always-inline", interprocedural::inline::run_required_on_module),
    on_module("globals", interprocedural::globals::run),
    on_module("arguments", interprocedural::arguments::run),
    on_module("specialise", interprocedural::specialise::run),
    on_module("switch-tables", control::switch_tables::run),
    // An unused `static` function may refer to a symbol that nothing defines.
    Pass { is_optional: false, ..on_module("dead-symbols", interprocedural::dead_symbols::run) },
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

/// `-O0`. Locals stay in the frame, where a debugger can always read and change them.
pub const O0: Pipeline = &[
    Stage::Module("always-inline"),
    Stage::Local(&["clean-flow", "dead-code", "compact"]),
    Stage::Module("dead-symbols"),
];

/// Brings a function from the front end into SSA form. Simplifying makes more offsets constant.
const ENTER: Stage =
    Stage::Local(&["sroa", "simplify", "dead-code", "sroa", "clean-flow", "tail-recursion", "compact"]);

/// `-O1`: inlining and one round of the passes that gain most.
#[rustfmt::skip]
pub const O1: Pipeline = &[
    Stage::Module("dead-symbols"),
    ENTER,
    Stage::BottomUp(&[
        "inline", "clean-flow", "sroa", "simplify", "loads", "dead-code", "clean-flow", "thread", "if-convert",
        "dead-code", "compact",
    ]),
    Stage::Module("dead-symbols"),
];

/// `-O2`.
#[rustfmt::skip]
pub const O2: Pipeline = &[
    Stage::Module("dead-symbols"),
    ENTER,
    Stage::Module("specialise"),
    Stage::Module("dead-symbols"),
    Stage::Module("arguments"),
    Stage::Module("globals"),
    Stage::BottomUp(&[
        // The second round of inlining takes the calls that the first made direct.
        "inline", "clean-flow", "sroa", "simplify", "dead-code", "inline", "clean-flow", "sroa",
        "loads", "dead-stores", "dead-code", "clean-flow", "thread", "merge-tests",
        "propagate", "dead-code", "clean-flow", "tail-recursion", "compact",
    ]),
    Stage::Module("dead-symbols"),
    Stage::Module("arguments"),
    Stage::Module("globals"),
    Stage::Module("switch-tables"),
    Stage::Functions(&[
        "sroa", "loads", "dead-code", "clean-flow", "thread", "common-code", "clean-flow", "if-convert",
        "propagate", "dead-stores", "dead-code", "clean-flow",
    ]),
    Stage::Functions(&[
        "narrow", "pair-divisions", "sink", "thread-switches", "simplify", "dead-code", "clean-flow", "compact",
    ]),
    Stage::Module("dead-symbols"),
];

/// `-Os`: the same passes, which [`Settings::for_size`] keeps from growing the code.
pub const OS: Pipeline = O2;

/// What follows [`O1`].
pub const LOOPS_QUICK: Pipeline = &[Stage::Functions(&["rotate", "hoist", "clean-flow"])];

/// What follows [`OS`].
pub const LOOPS_FOR_SIZE: Pipeline =
    &[Stage::Functions(&["rotate", "hoist", "flatten", "reduce-strength", "clean-flow"])];

/// What follows [`O2`], once nothing more will be inlined. Both halves are one stage, so they share one analysis.
pub const LOOPS: Pipeline = &[Stage::Functions(LOOP_PASSES)];

/// What follows [`O2`] at `-O3`, before each function gets the shape of loops that suits it.
pub const LOOPS_BEFORE_SHAPING: Pipeline = &[Stage::Functions(HALVES.0)];

#[rustfmt::skip]
const LOOP_PASSES: &[&str] = &[
    "rotate", "hoist", "unswitch", "peel",
    "flatten", "loop-idioms", "reduce-strength", "widen", "unroll", "clean-flow",
];
/// The passes that prepare loops, and those that shape them.
const HALVES: (&[&str], &[&str]) = LOOP_PASSES.split_at(4);

/// The rest of [`LOOPS`], after [`LOOPS_BEFORE_SHAPING`].
pub const SHAPE_USUAL: &[&str] = HALVES.1;

/// The same without unrolling.
pub const SHAPE_ROLLED: &[&str] = &["flatten", "loop-idioms", "reduce-strength", "widen", "clean-flow"];

/// The same with jamming, and with tests that let the copies' loads pass their stores.
#[rustfmt::skip]
pub const SHAPE_EAGER: &[&str] = &[
    "flatten", "loop-idioms", "jam", "reduce-strength", "widen", "unroll-with-tests", "hoist", "loads",
    "dead-code", "clean-flow",
];
