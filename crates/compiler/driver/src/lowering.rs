//! The steps from optimised IR to machine IR: legalising, softening, then instruction selection.

use crate::pipeline::{LEGALISE, SAVE_ACROSS_SETJMP, SELECT, SOFTEN, pipeline};
use crate::runner::Runner;
use crate::{Level, Options};
use cranelift_entity::SecondaryMap;
use mcc_ir::{Base, Function, Module, Object, Op, Primitive, Value};
use mcc_opt::analysis::alias::Aliases;
use mcc_opt::control::second_return::save_across_second_returns;
use mcc_opt::{Context, Settings, run_passes};
use mcc_source::Diagnostic;
use mcc_target::{Isa, RegClass};
use std::collections::BTreeMap;

/// Takes every function of `module` to machine IR.
pub(crate) fn select(mut module: Module, runner: &Runner) -> mcc_mir::Module {
    let settings = runner.options.optimiser_settings();
    let (lowering, functions) =
        runner.step("analyse", None, || Lowering::take_functions(&mut module, &settings, runner.options));
    let size =
        functions.iter().flat_map(|function| function.blocks.values()).map(|block| block.insts.len()).sum();
    let functions = runner.map(functions, size, |mut function| {
        let function = lowering.lower(&mut function, runner);
        runner.inspect_machine_code(SELECT, &function, &lowering.module.symbols, || Ok(()));
        function
    });
    mcc_mir::Module { symbols: module.symbols, functions, data: module.data }
}

/// An error for each statement of inline assembly that wants an operand in a register which `isa` lacks.
/// Softening could do nothing for it.
pub(crate) fn impossible_operands(module: &Module, isa: Isa) -> Vec<Diagnostic> {
    let mut errors = BTreeMap::new();
    for function in module.functions.iter().filter(|_| !isa.d) {
        for call in function.insts() {
            let primitive =
                function.callee(call).and_then(|callee| module.symbols[callee].primitive.as_ref());
            let Some(Primitive::Assembly(assembly)) = primitive else { continue };
            let lacks = |value: &Value| mcc_isel::lacks_registers(isa, function[*value].ty);
            let has_no_class = !isa.f && assembly.constraints.iter().any(|it| it.allows('f'));
            if has_no_class || lacks(&call) || function[call].args.iter().any(lacks) {
                let extension = if isa.f { "d" } else { "f" };
                let message =
                    format!("an operand with the constraint `f` needs the {extension} extension here");
                errors.insert(assembly.span, Diagnostic::error(assembly.span, message));
            }
        }
    }
    errors.into_values().collect()
}

/// What those steps share among the functions of a module.
pub(crate) struct Lowering<'a> {
    pub module: &'a Module,
    pub context: Context<'a>,
    helpers: mcc_isel::Helpers,
    /// Only a machine that needs softening has them.
    routines: Option<mcc_isel::Routines>,
    guards: Option<mcc_isel::Guards>,
    symbols: mcc_isel::Symbols<'a>,
    options: &'a Options,
}

impl<'a> Lowering<'a> {
    /// Takes the functions out of `module`, after declaring the helpers that they may come to call.
    pub fn take_functions(
        module: &'a mut Module,
        settings: &'a Settings,
        options: &'a Options,
    ) -> (Lowering<'a>, Vec<Function>) {
        let helpers = mcc_isel::Helpers::declare(module);
        let routines = mcc_isel::Routines::declare(module, options.isa, options.abi);
        let guards = mcc_isel::Guards::declare(module, options.stack_protector);
        let functions = std::mem::take(&mut module.functions);
        let symbols = mcc_isel::Symbols::new(module, &functions);
        let analyse = if options.level == Level::O0 { Context::declared } else { Context::with_functions };
        let context = analyse(module, &functions, settings);
        (Lowering { module, context, helpers, routines, guards, symbols, options }, functions)
    }

    fn settings(&self) -> mcc_isel::Settings {
        mcc_isel::Settings {
            isa: self.options.isa,
            abi: self.options.target().abi,
            int_registers: self.options.registers.count(RegClass::Int),
            guards: self.guards,
            for_size: self.options.level == Level::Os,
            // A function that saves registers on behalf of its callees must outlast them.
            tail_calls: self.options.tail_calls
                && !matches!(self.options.level, Level::O0 | Level::O1)
                && !self.options.backend.allocator.needs_whole_program(),
        }
    }

    /// Legalises `function` and selects its instructions. Machine block i is then the i-th of its reverse postorder.
    pub fn lower(&self, function: &mut Function, runner: &Runner) -> mcc_mir::Function {
        let legalise = |function: &mut Function| {
            let mut grew = false;
            runner.required_pass(LEGALISE, self.module, function, |function| {
                grew = mcc_isel::legalise(function, self.helpers, &self.settings());
            });
            grew
        };
        mcc_opt::transform::formulas::note_all(function);
        if legalise(function) {
            run_passes(pipeline(self.options.level).after_legalising, function, &self.context, runner);
            // Simplifying turns a `memset` or `memcpy` whose size it finds back into a fill or a copy.
            if function.insts().any(|inst| matches!(function[inst].op, Op::Copy { .. } | Op::Fill { .. })) {
                legalise(function);
            }
        }
        if let Some(routines) = &self.routines {
            runner.required_pass(SOFTEN, self.module, function, |function| {
                mcc_isel::soften(function, self.module, routines, &self.settings());
            });
        }
        if function.calls_returns_twice() {
            runner.required_pass(SAVE_ACROSS_SETJMP, self.module, function, save_across_second_returns);
        }
        runner.step(SELECT, Some(self.module.name(function.symbol)), || {
            mcc_isel::select(function, &self.symbols, &self.settings(), |function| self.objects(function))
        })
    }

    /// What the address of each load and store points into, for the schedulers.
    fn objects(&self, function: &Function) -> SecondaryMap<Value, Object> {
        let mut objects = SecondaryMap::with_default(Object::UNKNOWN);
        if self.options.level == Level::O0 {
            return objects;
        }
        let aliases = Aliases::new(function, &self.context);
        for access in function.insts().filter(|&inst| matches!(function[inst].op, Op::Load(_) | Op::Store(_)))
        {
            let address = function[access].args[0];
            let object = aliases.object(function, address);
            objects[address] = match object.base {
                Base::Symbol(symbol) if self.context.constant_data(symbol).is_some() => Object::READ_ONLY,
                Base::Symbol(_) | Base::Slot(_) => object,
                Base::Anything => Object::UNKNOWN,
                // The text of machine IR cannot say that what a pointer leads to has not escaped.
                base => Object { base, escaped: true },
            };
        }
        objects
    }
}
