//! The back end: each function goes through selection and then down one table of passes.
//!
//! Callees go first, so that a caller knows what they overwrite. An allocator of whole programs
//! instead stops every function short of allocation, and makes its plan from all of them.

mod input;
mod passes;

pub(crate) use input::check_input;
pub(crate) use passes::{ALLOCATE, SCHEDULE};

use crate::clobbers::{self, Clobbers};
use crate::runner::Runner;
use crate::strategies::{Backend, Method};
use crate::{Level, Options, middle};
use cranelift_entity::PrimaryMap;
use mcc_emit::Probes;
use mcc_ir::{Linkage, Symbol, SymbolData};
use mcc_mir::log::{History, Log};
use mcc_mir::{Function, Module};
use passes::{AFTER_PLANNING, BEFORE_PLANNING, Context, Pass};
use rayon::prelude::*;

const SELECT: &str = "select";
/// In a history, the order that a joint technique chose, before its registers.
const REORDER: &str = "reorder";
/// A module with fewer instructions than this is not worth starting threads for.
const WORTH_THREADS: usize = 4000;

pub(crate) fn pass_names() -> impl Iterator<Item = &'static str> {
    [SELECT].into_iter().chain(BEFORE_PLANNING.iter().chain(AFTER_PLANNING).map(|pass| pass.name))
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
pub(crate) struct Notes {
    pub log: Log,
    /// Every state that it was in, if that is wanted.
    pub history: Option<History>,
    pub probes: Option<Probes>,
    /// The order that the allocator chose, if it chooses one.
    pub witness: Option<mcc_joint::Witness>,
}

/// A function on its way down the table.
struct Job {
    function: Function,
    notes: Notes,
}

/// Takes every function of `module` to its final form, and gives the notes on each.
pub(crate) fn generate(
    module: &mut Module,
    is_whole_program: bool,
    keeps_history: bool,
    options: &Options,
    runner: &Runner,
) -> Vec<Notes> {
    let for_profile;
    let options = if options.make_profile {
        for_profile = Options { backend: Backend::for_level(Level::O0), ..options.clone() };
        &for_profile
    } else {
        options
    };
    let start = |function| {
        let history = keeps_history.then(|| History::new(SELECT, &function));
        Job { function, notes: Notes { log: Log::new(keeps_history), history, probes: None, witness: None } }
    };
    let jobs: Vec<Job> = module.functions.drain(..).map(start).collect();
    let context = Context { options, registers: options.registers, plan: None };
    let jobs = match options.backend.allocator.method {
        Method::WholeProgram(make_plan) => {
            let context = jobs.iter().fold(context, |context, job| context.making_room_for(&job.function));
            let jobs = run_all(jobs, BEFORE_PLANNING, context, &module.symbols, runner);
            let (mut functions, notes): (Vec<_>, Vec<_>) =
                jobs.into_iter().map(|job| (job.function, job.notes)).unzip();
            let plan = runner.step("plan", None, || {
                make_plan(&mut functions, module, is_whole_program, context.allocation())
            });
            let jobs =
                functions.into_iter().zip(notes).map(|(function, notes)| Job { function, notes }).collect();
            run_all(jobs, AFTER_PLANNING, Context { plan: Some(&*plan), ..context }, &module.symbols, runner)
        }
        _ => run_callees_first(jobs, context, &module.symbols, runner),
    };
    let notes;
    (module.functions, notes) = jobs.into_iter().map(|job| (job.function, job.notes)).unzip();
    notes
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
    map(jobs, size, runner, |job| job.run(passes, context, symbols, runner))
}

fn run_callees_first(jobs: Vec<Job>, context: Context, symbols: &Symbols, runner: &Runner) -> Vec<Job> {
    let finish = |job: Job| {
        job.run(BEFORE_PLANNING, context, symbols, runner).run(AFTER_PLANNING, context, symbols, runner)
    };
    if context.options.level == Level::O0 {
        let size = size(&jobs);
        return map(jobs, size, runner, finish);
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
        let done = map(batch, size, runner, |mut job| {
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
    fn run(mut self, passes: &[Pass], context: Context, symbols: &Symbols, runner: &Runner) -> Job {
        let Job { function, notes } = &mut self;
        let context = context.making_room_for(function);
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

/// Applies `work` to every job, in parallel if their `size` in instructions is worth it.
fn map<T: Send, U: Send>(
    jobs: Vec<T>,
    size: usize,
    runner: &Runner,
    work: impl Fn(T) -> U + Sync + Send,
) -> Vec<U> {
    if runner.is_serial() || jobs.len() < 2 || size < WORTH_THREADS {
        jobs.into_iter().map(work).collect()
    } else {
        jobs.into_par_iter().map(work).collect()
    }
}

fn select(mut module: mcc_ir::Module, options: &Options, runner: &Runner) -> Module {
    let (helpers, symbols) = (mcc_isel::Helpers::declare(&mut module), mcc_isel::Symbols::new(&module));
    let functions = std::mem::take(&mut module.functions);
    let settings = middle::settings(options);
    let context = runner.step("analyse", None, || middle::context(&module, &functions, &settings, options));
    let lowering = middle::Lowering { module: &module, context, helpers, symbols, options };
    let size =
        functions.iter().flat_map(|function| function.blocks.values()).map(|block| block.insts.len()).sum();
    let functions = map(functions, size, runner, |function| {
        let name = Some(module.name(function.symbol));
        let function = lowering.legalise(function, runner);
        let function = runner.step(SELECT, name, || lowering.select(function));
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
