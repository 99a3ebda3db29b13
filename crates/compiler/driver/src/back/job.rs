//! One function's way down the table of passes, for real or on trial.

use super::passes::{AFTER_PLANNING, BEFORE_PLANNING, Context, Pass, Phases};
use crate::lowering::{Lowering, SELECT};
use crate::profile::Probed;
use crate::runner::Runner;
use crate::tune::{Choice, TRIALS};
use cranelift_entity::PrimaryMap;
use mcc_emit::EdgeFrequencies;
use mcc_ir::{Symbol, SymbolData};
use mcc_mir::Function;
use mcc_mir::log::{History, Log, Step};

/// In a history, the order that a joint technique chose, before its registers.
const REORDER: &str = "reorder";

/// What is known of a function besides its code.
#[derive(Default)]
pub(crate) struct Notes {
    pub log: Log,
    /// Every state that it was in, if that is wanted.
    pub history: Option<History>,
    pub probes: Option<Probed>,
    /// The order that the allocator chose, if it chooses one.
    pub witness: Option<mcc_joint::Witness>,
    pub has_pipelines: bool,
    /// How often each edge is taken, once the blocks are laid out.
    pub edges: EdgeFrequencies,
}

impl Notes {
    /// Adds a pass that has run and been checked to the history, if one is kept.
    fn remember(&mut self, pass: &'static str, function: &Function) {
        let Some(history) = &mut self.history else { return };
        if let Some(witness) = self.witness.take() {
            history.add(REORDER, &witness.arrange(history.latest()), &mut Log::default());
        }
        history.add(pass, function, &mut self.log);
    }
}

/// A function on its way down the table.
pub struct Job {
    pub function: Function,
    /// What its trials chose, if it had any.
    pub phases: Option<Phases>,
    pub notes: Notes,
}

impl Job {
    pub fn new(choice: Option<Choice>, function: Function, keeps_history: bool) -> Job {
        let mut history = keeps_history.then(|| History::new(SELECT, &function));
        let phases = choice.as_ref().map(|choice| choice.way.phases);
        if let Some((history, choice)) = history.as_mut().zip(choice.filter(|it| !it.trials.is_empty())) {
            history.steps.push(Step { pass: TRIALS, events: choice.trials, function: function.clone() });
        }
        Job { function, phases, notes: Notes { log: Log::new(keeps_history), history, ..Notes::default() } }
    }

    pub fn finish(self, context: Context, symbols: &Symbols, runner: &Runner) -> Job {
        self.run(BEFORE_PLANNING, context, symbols, runner).run(AFTER_PLANNING, context, symbols, runner)
    }

    pub fn run(mut self, passes: &[Pass], context: Context, symbols: &Symbols, runner: &Runner) -> Job {
        let Job { function, phases, notes } = &mut self;
        let context =
            Context { phases: phases.unwrap_or(context.phases), ..context }.making_room_for(function);
        let name = Some(symbols[function.symbol].name.as_str());
        for pass in passes {
            if !(pass.wanted)(context) || (pass.optional && !runner.admits(pass.name, name)) {
                continue;
            }
            let before = pass.check.filter(|_| context.options.verify).map(|check| (check, function.clone()));
            runner.step(pass.name, name, || (pass.run)(function, context, notes));
            inspect(pass.name, function, symbols, runner, || {
                before.map_or(Ok(()), |(check, before)| check(&before, function, context, notes))
            });
            notes.remember(pass.name, function);
        }
        self
    }
}

/// What a trial of one function came to.
#[derive(Clone, Copy)]
pub(crate) struct Outcome {
    /// Expected, for one call.
    pub cycles: f32,
    /// In instructions.
    pub size: usize,
    pub has_pipelines: bool,
}

/// Takes `function` to its final form with these `phases`, only to measure it.
pub(crate) fn try_out(function: Function, phases: Phases, lowering: &Lowering, runner: &Runner) -> Outcome {
    let (context, symbols) = (Context::new(lowering.options), &lowering.module.symbols);
    let job = Job { function, phases: Some(phases), notes: Notes::default() };
    let Job { function, notes, .. } = job.finish(context, symbols, runner);
    let cycles = mcc_sched::estimate(&function, &notes.edges, &lowering.options.core);
    Outcome { cycles, size: function.insts().count(), has_pipelines: notes.has_pipelines }
}

pub type Symbols = PrimaryMap<Symbol, SymbolData>;

pub fn inspect(
    pass: &'static str,
    function: &Function,
    symbols: &Symbols,
    runner: &Runner,
    check: impl FnOnce() -> Result<(), String>,
) {
    let print = || mcc_mir::text::print_function(symbols, function);
    runner.inspect(pass, Some(&symbols[function.symbol].name), print, || {
        mcc_mir::verify(function).and_then(|()| check())
    });
}
