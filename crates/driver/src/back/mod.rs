//! The back end: each function goes through selection and then down one table of passes.
//!
//! Callees go first, so that a caller knows what they overwrite. An allocator of whole programs
//! instead stops every function short of allocation, and makes its plan from all of them.

mod input;
mod passes;

pub(crate) use input::check_input;
pub(crate) use passes::{ALLOCATE, SCHEDULE};

use crate::clobbers::{self, Clobbers};
use crate::middle::{Lowering, SELECT};
use crate::runner::Runner;
use crate::strategies::Method;
use crate::tune::{Choices, TRIALS, Way};
use crate::{Level, Options, middle};
use cranelift_entity::PrimaryMap;
use mcc_emit::{EdgeFrequencies, Probes};
use mcc_ir::{Linkage, Symbol, SymbolData};
use mcc_mir::log::{History, Log, Step};
use mcc_mir::{Function, Module};
use passes::{AFTER_PLANNING, BEFORE_PLANNING, Context, Pass};

/// In a history, the order that a joint technique chose, before its registers.
const REORDER: &str = "reorder";

pub(crate) fn pass_names() -> impl Iterator<Item = &'static str> {
    BEFORE_PLANNING.iter().chain(AFTER_PLANNING).map(|pass| pass.name)
}

/// What the back end starts from.
pub(crate) enum Input {
    Optimised(mcc_ir::Module),
    Selected(Module),
}

impl Input {
    pub fn select(self, options: &Options, runner: &Runner) -> Module {
        match self {
            Input::Selected(module) => module,
            Input::Optimised(module) => select(module, options, runner),
        }
    }
}

/// What is known of a function besides its code.
#[derive(Default)]
pub(crate) struct Notes {
    pub log: Log,
    /// Every state that it was in, if that is wanted.
    pub history: Option<History>,
    pub probes: Option<Probes>,
    /// The order that the allocator chose, if it chooses one.
    pub witness: Option<mcc_joint::Witness>,
    has_pipelines: bool,
    /// How often each edge is taken, once the blocks are laid out.
    edges: EdgeFrequencies,
}

/// A function on its way down the table.
struct Job {
    function: Function,
    /// What its trials chose, if it had any.
    way: Option<Way>,
    notes: Notes,
}

/// Takes every function of `module` to its final form, and gives the notes on each.
pub(crate) fn generate(
    module: &mut Module,
    mut choices: Choices,
    is_whole_program: bool,
    keeps_history: bool,
    options: &Options,
    runner: &Runner,
) -> Vec<Notes> {
    let start = |function: Function| {
        let choice = choices[function.symbol].take();
        let mut notes = Notes { log: Log::new(keeps_history), ..Notes::default() };
        if keeps_history {
            let history = notes.history.insert(History::new(SELECT, &function));
            if let Some(choice) = choice.as_ref().filter(|choice| !choice.trials.is_empty()) {
                history.steps.push(Step {
                    pass: TRIALS,
                    events: choice.trials.clone(),
                    function: function.clone(),
                });
            }
        }
        Job { function, way: choice.map(|choice| choice.way), notes }
    };
    let jobs: Vec<Job> = module.functions.drain(..).map(start).collect();
    let context = Context::new(options);
    let jobs = match context.backend.allocator.method {
        Method::WholeProgram(make_plan) => {
            let context = jobs.iter().fold(context, |context, job| context.making_room_for(&job.function));
            let jobs = run_all(jobs, BEFORE_PLANNING, context, &module.symbols, runner);
            let (mut functions, notes): (Vec<_>, Vec<_>) =
                jobs.into_iter().map(|job| (job.function, (job.way, job.notes))).unzip();
            let plan = runner.step("plan", None, || {
                make_plan(&mut functions, module, is_whole_program, context.allocation())
            });
            let jobs = functions
                .into_iter()
                .zip(notes)
                .map(|(function, (way, notes))| Job { function, way, notes })
                .collect();
            run_all(jobs, AFTER_PLANNING, Context { plan: Some(&*plan), ..context }, &module.symbols, runner)
        }
        _ => run_callees_first(jobs, context, &module.symbols, runner),
    };
    let notes;
    (module.functions, notes) = jobs.into_iter().map(|job| (job.function, job.notes)).unzip();
    notes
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

/// Takes `function` to its final form in one `way`, only to measure it.
pub(crate) fn try_out(function: Function, way: Way, lowering: &Lowering, runner: &Runner) -> Outcome {
    let (context, symbols) = (Context::new(lowering.options), &lowering.module.symbols);
    let job = Job { function, way: Some(way), notes: Notes::default() };
    let Job { function, notes, .. } = job.finish(context, symbols, runner);
    let cycles = mcc_sched::estimate(&function, &notes.edges, &lowering.options.core);
    Outcome { cycles, size: function.insts().count(), has_pipelines: notes.has_pipelines }
}

fn size(jobs: &[Job]) -> usize {
    jobs.iter().map(|job| job.function.inst_count()).sum()
}

fn run_all(
    jobs: Vec<Job>,
    passes: &[Pass],
    context: Context,
    symbols: &Symbols,
    runner: &Runner,
) -> Vec<Job> {
    let size = size(&jobs);
    runner.map(jobs, size, |job| job.run(passes, context, symbols, runner))
}

fn run_callees_first(jobs: Vec<Job>, context: Context, symbols: &Symbols, runner: &Runner) -> Vec<Job> {
    let finish = |job: Job| job.finish(context, symbols, runner);
    if context.options.level == Level::O0 {
        let size = size(&jobs);
        return runner.map(jobs, size, finish);
    }
    let rounds = clobbers::rounds(&jobs.iter().map(|job| &job.function).collect::<Vec<_>>());
    let mut jobs: Vec<_> = jobs.into_iter().enumerate().collect();
    jobs.sort_by_key(|&(index, _)| rounds[index]);
    let mut jobs = jobs.into_iter().peekable();
    let (mut clobbers, mut finished) = (Clobbers::unknown(), Vec::new());
    while let Some(round) = jobs.peek().map(|&(index, _)| rounds[index]) {
        let (indices, batch): (Vec<_>, Vec<_>) =
            std::iter::from_fn(|| jobs.next_if(|job| rounds[job.0] == round)).unzip();
        let size = size(&batch);
        let done = runner.map(batch, size, |mut job| {
            clobbers.apply(&mut job.function);
            finish(job)
        });
        for job in done.iter().filter(|job| symbols[job.function.symbol].linkage != Linkage::Weak) {
            clobbers.record(&job.function);
        }
        finished.extend(indices.into_iter().zip(done));
    }
    finished.sort_by_key(|&(index, _)| index);
    finished.into_iter().map(|(_, job)| job).collect()
}

impl Job {
    fn finish(self, context: Context, symbols: &Symbols, runner: &Runner) -> Job {
        self.run(BEFORE_PLANNING, context, symbols, runner).run(AFTER_PLANNING, context, symbols, runner)
    }

    fn run(mut self, passes: &[Pass], context: Context, symbols: &Symbols, runner: &Runner) -> Job {
        let Job { function, way, notes } = &mut self;
        let context = way.map_or(context, |way| context.following(way)).making_room_for(function);
        let name = Some(symbols[function.symbol].name.as_str());
        for pass in passes {
            if !(pass.wanted)(context) || (pass.optional && !runner.admits(pass.name, name)) {
                continue;
            }
            let before = pass.check.filter(|_| context.options.verify).map(|check| (check, function.clone()));
            runner.step(pass.name, name, || (pass.run)(function, context, notes));
            if let Some(history) = &mut notes.history {
                if let Some(witness) = notes.witness.as_ref().filter(|_| pass.name == ALLOCATE) {
                    history.add(REORDER, &witness.arrange(history.latest()), &mut Log::default());
                }
                history.add(pass.name, function, &mut notes.log);
            }
            inspect(pass.name, function, symbols, runner, || {
                before.map_or(Ok(()), |(check, before)| check(&before, function, context, notes))
            });
        }
        self
    }
}

fn select(mut module: mcc_ir::Module, options: &Options, runner: &Runner) -> Module {
    let (helpers, symbols) = (mcc_isel::Helpers::declare(&mut module), mcc_isel::Symbols::new(&module));
    let functions = std::mem::take(&mut module.functions);
    let settings = middle::settings(options);
    let context = runner.step("analyse", None, || middle::context(&module, &functions, &settings, options));
    let lowering = Lowering { module: &module, context, helpers, symbols, options };
    let size =
        functions.iter().flat_map(|function| function.blocks.values()).map(|block| block.insts.len()).sum();
    let functions = runner.map(functions, size, |mut function| {
        let function = lowering.lower(&mut function, runner);
        inspect(SELECT, &function, &module.symbols, runner, || Ok(()));
        function
    });
    Module { symbols: module.symbols, functions, data: module.data }
}

type Symbols = PrimaryMap<Symbol, SymbolData>;

fn inspect(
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
