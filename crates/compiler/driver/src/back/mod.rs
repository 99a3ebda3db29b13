//! The back end: each function goes through selection and then down one table of passes.
//!
//! Callees go first, so that a caller knows what they overwrite. An allocator of whole programs
//! instead stops every function short of allocation, and makes its plan from all of them.

mod input;
mod job;
mod passes;

pub(crate) use input::check_input;
pub(crate) use job::{Notes, Outcome, try_out};
pub(crate) use passes::{ALLOCATE, Phases, SCHEDULE};

use crate::clobbers::{self, Clobbers};
use crate::lowering::{Lowering, SELECT};
use crate::runner::Runner;
use crate::strategies::Method;
use crate::tune::Choices;
use crate::{Level, Options, middle};
use job::{Job, Symbols, inspect};
use mcc_mir::{Function, Module};
use passes::{AFTER_PLANNING, BEFORE_PLANNING, Context, Pass};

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

/// Takes every function of `module` to its final form, and gives the notes on each.
pub(crate) fn generate(
    module: &mut Module,
    mut choices: Choices,
    is_whole_program: bool,
    keeps_history: bool,
    options: &Options,
    runner: &Runner,
) -> Vec<Notes> {
    let start = |function: Function| Job::new(choices[function.symbol].take(), function, keeps_history);
    let jobs: Vec<Job> = module.functions.drain(..).map(start).collect();
    let context = Context::new(options);
    let jobs = match context.phases.backend.allocator.method {
        Method::WholeProgram(make_plan) => {
            let context = jobs.iter().fold(context, |context, job| context.making_room_for(&job.function));
            let jobs = run_all(jobs, BEFORE_PLANNING, context, &module.symbols, runner);
            let (mut functions, notes): (Vec<_>, Vec<_>) =
                jobs.into_iter().map(|job| (job.function, (job.phases, job.notes))).unzip();
            let plan = runner.step("plan", None, || {
                make_plan(&mut functions, module, is_whole_program, context.allocation())
            });
            let jobs = functions
                .into_iter()
                .zip(notes)
                .map(|(function, (phases, notes))| Job { function, phases, notes })
                .collect();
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
        for job in done.iter().filter(|job| symbols[job.function.symbol].binds_locally()) {
            clobbers.record(&job.function);
        }
        finished.extend(indices.into_iter().zip(done));
    }
    finished.sort_by_key(|&(index, _)| index);
    finished.into_iter().map(|(_, job)| job).collect()
}

fn select(mut module: mcc_ir::Module, options: &Options, runner: &Runner) -> Module {
    let settings = middle::settings(options);
    let (lowering, functions) =
        runner.step("analyse", None, || Lowering::take_functions(&mut module, &settings, options));
    let size =
        functions.iter().flat_map(|function| function.blocks.values()).map(|block| block.insts.len()).sum();
    let functions = runner.map(functions, size, |mut function| {
        let function = lowering.lower(&mut function, runner);
        inspect(SELECT, &function, &lowering.module.symbols, runner, || Ok(()));
        function
    });
    Module { symbols: module.symbols, functions, data: module.data }
}
