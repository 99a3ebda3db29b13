//! The middle end: optimises the IR, and lowers its aggregates.
//!
//! Aggregates are lowered between the scalar passes and the loop passes: inlining is easier
//! before, and a structure that arrives in registers can stay in them only after.

use crate::lowering::{LEGALISE, SAVE_ACROSS_SETJMP, SELECT};
use crate::runner::Runner;
use crate::{Level, Options};
use mcc_ir::{Function, Module};
use mcc_opt::{Context, Observer, Pass, Pipeline, Settings, run_passes};
use mcc_source::Diagnostic;
use mcc_target::RegClass;
use std::collections::BTreeSet;

const AGGREGATES: &str = "lower-aggregates";

/// The passes that `-fno-unroll-loops` turns off.
const UNROLLING: [&str; 4] = ["flatten", "jam", "unroll", "unroll-with-tests"];

pub(crate) fn pass_names() -> impl Iterator<Item = &'static str> {
    mcc_opt::PASSES.iter().map(|pass| pass.name).chain([AGGREGATES, LEGALISE, SAVE_ACROSS_SETJMP, SELECT])
}

fn pipelines(level: Level) -> (Pipeline, Pipeline) {
    match level {
        Level::O0 => (mcc_opt::O0, &[]),
        Level::O1 => (mcc_opt::O1, mcc_opt::LOOPS_QUICK),
        Level::O2 => (mcc_opt::O2, mcc_opt::LOOPS),
        Level::O3 => (mcc_opt::O2, mcc_opt::LOOPS_BEFORE_SHAPING),
        Level::Os => (mcc_opt::OS, mcc_opt::LOOPS_FOR_SIZE),
    }
}

/// What the optimiser is told of the target and of the user's wishes.
pub(crate) fn settings(options: &Options) -> Settings {
    let base = if options.level == Level::Os { Settings::for_size() } else { Settings::default() };
    Settings {
        int_registers: options.registers.count(RegClass::Int) as u32,
        cheap_selects: options.core.has_short_forward_branches(),
        builtins: options.builtins,
        ..base
    }
}

impl Runner<'_> {
    pub(crate) fn required_pass(
        &self,
        pass: &'static str,
        module: &Module,
        function: &mut Function,
        run: impl FnOnce(&mut Function),
    ) {
        let name = Some(module.name(function.symbol));
        self.step(pass, name, || run(function));
        self.inspect(
            pass,
            name,
            || mcc_ir::text::print_function(module, function),
            || mcc_ir::verify_function(function),
        );
        self.remember(pass, module, function);
    }
}

impl Observer for Runner<'_> {
    fn function_pass(
        &self,
        pass: &'static str,
        module: &Module,
        function: &mut Function,
        run: &dyn Fn(&mut Function),
    ) {
        let is_wanted = self.options.unroll_loops || !UNROLLING.contains(&pass);
        if is_wanted && self.admits(pass, Some(module.name(function.symbol))) {
            self.required_pass(pass, module, function, run);
        }
    }

    fn module_pass(&self, pass: &'static str, module: &mut Module, run: &dyn Fn(&mut Module)) {
        if Pass::named(pass).is_some_and(|pass| !pass.is_optional) || self.admits(pass, None) {
            self.step(pass, None, || run(module));
            self.inspect_module(pass, module);
        }
    }

    fn wants_threads(&self, size: usize) -> bool {
        self.is_parallel(size)
    }
}

/// What the attributes `error` and `warning` say about the calls that the optimiser has left.
pub(crate) fn unwanted_calls(module: &mut Module) -> Vec<Diagnostic> {
    let mut diagnostics = std::mem::take(&mut module.unwanted_calls);
    if diagnostics.is_empty() {
        return diagnostics;
    }
    let mut calls = BTreeSet::new();
    for function in &module.functions {
        for &block in function.cfg().order() {
            let direct = function[block].insts.iter().filter(|&&inst| function.callee(inst).is_some());
            calls.extend(direct.map(|&call| function[call].span));
        }
    }
    diagnostics.retain(|diagnostic| calls.contains(&diagnostic.span));
    diagnostics
}

pub(crate) fn optimise(module: &mut Module, options: &Options, runner: &Runner) {
    let (settings, (scalar, loops)) = (settings(options), pipelines(options.level));
    mcc_opt::optimise(module, scalar, &settings, runner);

    let mut functions = std::mem::take(&mut module.functions);
    let context = Context::declared(module, &functions, &settings);
    let passes: &[&str] = if options.level == Level::O0 { &[] } else { &["sroa", "simplify", "dead-code"] };
    for function in functions.iter_mut().filter(|function| mcc_isel::has_aggregates(function)) {
        runner.required_pass(AGGREGATES, module, function, mcc_isel::lower_aggregates);
        run_passes(passes, function, &context, runner);
    }
    module.functions = functions;

    for name in ["memcpy", "memset"] {
        module.find_or_declare(name);
    }
    mcc_opt::optimise(module, loops, &settings, runner);
}
