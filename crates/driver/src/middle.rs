//! The middle end: optimises the IR, and lowers it to what instruction selection takes.

use crate::runner::Runner;
use crate::{Level, Options};
use mcc_ir::{Function, Module};
use mcc_target::RegClass;

const LEGALISE: &str = "legalise";

pub(crate) fn pass_names() -> impl Iterator<Item = &'static str> {
    [LEGALISE].into_iter()
}

pub(crate) fn optimise(_module: &mut Module, _options: &Options, _runner: &Runner) {}

/// What lowering needs to know about a module.
pub(crate) struct Lowering {
    helpers: mcc_isel::Helpers,
    symbols: mcc_isel::Symbols,
    settings: mcc_isel::Settings,
}

impl Lowering {
    pub fn new(module: &mut Module, options: &Options) -> Lowering {
        let settings = mcc_isel::Settings {
            isa: options.isa,
            int_registers: options.registers.count(RegClass::Int),
            for_size: options.level == Level::Os,
            tail_calls: !matches!(options.level, Level::O0 | Level::O1),
        };
        Lowering {
            helpers: mcc_isel::Helpers::declare(module),
            symbols: mcc_isel::Symbols::new(module),
            settings,
        }
    }

    pub fn lower(&self, mut function: Function, module: &Module, runner: &Runner) -> Function {
        let name = Some(module.name(function.symbol));
        runner.step(LEGALISE, name, || {
            mcc_isel::lower_aggregates(&mut function);
            mcc_isel::legalise(&mut function, self.helpers, &self.settings);
        });
        runner.inspect(
            LEGALISE,
            name,
            || mcc_ir::text::print_function(module, &function),
            || mcc_ir::verify_function(&function),
        );
        function
    }

    pub fn select(&self, function: Function, _module: &Module) -> mcc_mir::Function {
        mcc_isel::select(function, &self.symbols, &self.settings, |_| |_| mcc_mir::Object::Unknown)
    }
}
