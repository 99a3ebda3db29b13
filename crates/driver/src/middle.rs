//! The middle end: optimises the IR, and lowers it to what instruction selection takes.
//!
//! Aggregates are lowered between the scalar passes and the loop passes: inlining is easier
//! before, and a structure that arrives in registers can stay in them only after.

use crate::runner::Runner;
use crate::{Level, Options};
use cranelift_entity::SecondaryMap;
use mcc_ir::{Function, Module, Value};
use mcc_mir::Object;
use mcc_opt::analysis::alias::{Aliases, Base};
use mcc_opt::{Context, Observer, Pass, Pipeline, Run, Settings};
use mcc_target::RegClass;

const AGGREGATES: &str = "lower-aggregates";
const LEGALISE: &str = "legalise";
pub(crate) const SELECT: &str = "select";

pub(crate) fn pass_names() -> impl Iterator<Item = &'static str> {
    mcc_opt::PASSES.iter().map(|pass| pass.name).chain([AGGREGATES, LEGALISE, SELECT])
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
    fn required_pass(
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

    /// Runs some of the optimiser's function passes outside a pipeline.
    pub(crate) fn run_passes(
        &self,
        passes: &[&str],
        module: &Module,
        context: &Context,
        function: &mut Function,
    ) {
        for pass in passes.iter().filter_map(|name| Pass::named(name)) {
            if let Run::Function(run) = pass.run {
                self.function_pass(pass.name, module, function, &|function| run(function, context));
            }
        }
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
        if self.admits(pass, Some(module.name(function.symbol))) {
            self.required_pass(pass, module, function, run);
        }
    }

    fn module_pass(&self, pass: &'static str, module: &mut Module, run: &dyn Fn(&mut Module)) {
        if Pass::named(pass).is_some_and(|pass| !pass.is_optional) || self.admits(pass, None) {
            self.step(pass, None, || run(module));
            self.inspect_module(pass, module);
        }
    }
}

pub(crate) fn optimise(module: &mut Module, options: &Options, runner: &Runner) {
    let (settings, (scalar, loops)) = (settings(options), pipelines(options.level));
    let run = |module: &mut Module, pipeline| {
        runner.in_turn(|| mcc_opt::optimise(module, pipeline, &settings, runner))
    };
    run(module, scalar);

    let mut functions = std::mem::take(&mut module.functions);
    let context = Context::declared(module, &functions, &settings);
    let passes: &[&str] = if options.level == Level::O0 { &[] } else { &["sroa", "simplify", "dead-code"] };
    for function in functions.iter_mut().filter(|function| mcc_isel::has_aggregates(function)) {
        runner.required_pass(AGGREGATES, module, function, mcc_isel::lower_aggregates);
        runner.run_passes(passes, module, &context, function);
    }
    module.functions = functions;

    for name in ["memcpy", "memset"] {
        module.find_or_declare(name);
    }
    run(module, loops);
}

/// The facts about a module that the last steps need. `-O0` does without an analysis.
pub(crate) fn context<'a>(
    module: &'a Module,
    functions: &[Function],
    settings: &'a Settings,
    options: &Options,
) -> Context<'a> {
    let build = if options.level == Level::O0 { Context::declared } else { Context::with_functions };
    build(module, functions, settings)
}

/// The steps from optimised IR to machine IR.
pub(crate) struct Lowering<'a> {
    pub module: &'a Module,
    pub context: Context<'a>,
    pub helpers: mcc_isel::Helpers,
    pub symbols: mcc_isel::Symbols,
    pub options: &'a Options,
}

impl Lowering<'_> {
    fn settings(&self) -> mcc_isel::Settings {
        mcc_isel::Settings {
            isa: self.options.isa,
            int_registers: self.options.registers.count(RegClass::Int),
            for_size: self.options.level == Level::Os,
            // A function that saves registers on behalf of its callees must outlast them.
            tail_calls: !matches!(self.options.level, Level::O0 | Level::O1)
                && !self.options.backend.allocator.needs_whole_program(),
        }
    }

    /// Legalises `function` and selects its instructions. Machine block i is then the i-th of its reverse postorder.
    pub fn lower(&self, function: &mut Function, runner: &Runner) -> mcc_mir::Function {
        let mut grew = false;
        runner.required_pass(LEGALISE, self.module, function, |function| {
            grew = mcc_isel::legalise(function, self.helpers, &self.settings());
        });
        if grew && self.options.level != Level::O0 {
            runner.run_passes(&["simplify", "dead-code"], self.module, &self.context, function);
        }
        runner.step(SELECT, Some(self.module.name(function.symbol)), || {
            mcc_isel::select(function, &self.symbols, &self.settings(), |function| self.objects(function))
        })
    }

    /// What the address of each load and store points into, for the schedulers.
    fn objects(&self, function: &Function) -> SecondaryMap<Value, Object> {
        let mut objects = SecondaryMap::with_default(Object::Unknown);
        if self.options.level == Level::O0 {
            return objects;
        }
        let aliases = Aliases::new(function, &self.context);
        for access in function
            .insts()
            .filter(|&inst| matches!(function[inst].op, mcc_ir::Op::Load(_) | mcc_ir::Op::Store(_)))
        {
            let address = function[access].args[0];
            let object = aliases.object(function, address);
            objects[address] = match object.base {
                Base::Symbol(symbol) if self.context.constant_data(symbol).is_some() => Object::ReadOnly,
                Base::Symbol(symbol) => Object::Symbol(symbol, object.escaped),
                Base::Slot(slot) => Object::Slot(slot, object.escaped),
                Base::Exclusive(root) => Object::Parameter(root.as_u32(), true),
                Base::Argument(root) => Object::Parameter(root.as_u32(), false),
                Base::Escaped | Base::Anything => Object::Unknown,
            };
        }
        objects
    }
}
