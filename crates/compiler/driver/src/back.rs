//! The back end: takes each function of machine IR through the passes of its level.
//!
//! Callees go first, so that a caller knows what they overwrite. An allocator of whole programs
//! instead stops every function short of allocation, and makes its plan from all of them.

use crate::clobbers::{self, Clobbers};
use crate::machine::{Context, MachinePass, Notes, Phases};
use crate::pipeline::{ALLOCATE, SELECT, pipeline};
use crate::runner::{Runner, Symbols};
use crate::strategy::Method;
use crate::{Level, Options};
use cranelift_entity::SecondaryMap;
use mcc_mir::{Function, History, Log, Module, Site, Symbol};

/// In a history, the trials of `-O3`; and the order that a joint allocator chose, before its registers.
pub const TRIALS: &str = "trials";
const REORDER: &str = "reorder";

/// The phases that trials chose for a function, and what they logged.
#[derive(Clone)]
pub struct Choice {
    pub phases: Phases,
    pub trials: Log,
}

pub type Choices = SecondaryMap<Symbol, Option<Choice>>;

/// Takes every function of `module` to its final form, and gives the notes on each.
pub fn generate(
    module: &mut Module,
    mut choices: Choices,
    is_whole_program: bool,
    keeps_history: bool,
    runner: &Runner,
) -> Vec<Notes> {
    let start = |function: Function| Job::new(choices[function.symbol].take(), function, keeps_history);
    let jobs: Vec<Job> = module.functions.drain(..).map(start).collect();
    let (context, passes) = (Context::new(runner.options), pipeline(runner.options.level).machine);
    let jobs = if let Method::WholeProgram(make_plan) = context.phases.backend.allocator.method {
        let allocation =
            passes.iter().position(|pass| pass.name == ALLOCATE.name).expect("every level allocates");
        let context = jobs.iter().fold(context, |context, job| context.making_room_for(&job.function));
        let mut jobs = run_all(jobs, &passes[..allocation], context, &module.symbols, runner);
        let mut functions: Vec<Function> = jobs.iter().map(|job| job.function.clone()).collect();
        let settings = context.request().allocation();
        let plan =
            runner.step("plan", None, || make_plan(&mut functions, module, is_whole_program, settings));
        for (job, function) in jobs.iter_mut().zip(functions) {
            job.function = function;
        }
        run_all(
            jobs,
            &passes[allocation..],
            Context { plan: Some(&*plan), ..context },
            &module.symbols,
            runner,
        )
    } else if runner.options.level == Level::O0 {
        run_all(jobs, passes, context, &module.symbols, runner)
    } else {
        run_callees_first(jobs, passes, context, &module.symbols, runner)
    };
    let notes;
    (module.functions, notes) = jobs.into_iter().map(|job| (job.function, job.notes)).unzip();
    notes
}

fn run_all(
    jobs: Vec<Job>,
    passes: &[MachinePass],
    context: Context,
    symbols: &Symbols,
    runner: &Runner,
) -> Vec<Job> {
    let size = jobs.iter().map(|job| job.function.inst_count()).sum();
    runner.map(jobs, size, |job| job.run(passes, context, symbols, runner))
}

fn run_callees_first(
    jobs: Vec<Job>,
    passes: &[MachinePass],
    context: Context,
    symbols: &Symbols,
    runner: &Runner,
) -> Vec<Job> {
    let order = clobbers::call_order(&Vec::from_iter(jobs.iter().map(|job| &job.function)));
    let mut jobs: Vec<Option<Job>> = jobs.into_iter().map(Some).collect();
    let mut clobbers = Clobbers::unknown(context.target.abi);
    for level in order.levels() {
        let mut batch: Vec<Job> = level.iter().filter_map(|&index| jobs[index].take()).collect();
        for job in &mut batch {
            clobbers.apply(&mut job.function);
        }
        for (&index, job) in level.iter().zip(run_all(batch, passes, context, symbols, runner)) {
            if symbols[job.function.symbol].binds_locally() {
                clobbers.record(&job.function);
            }
            jobs[index] = Some(job);
        }
    }
    jobs.into_iter().flatten().collect()
}

/// What a trial of one function came to.
#[derive(Clone, Copy)]
pub struct Outcome {
    /// Expected, for one call.
    pub cycles: f32,
    /// In instructions.
    pub size: usize,
    pub has_pipelines: bool,
    /// The moves, spills and saves that allocation added, as they are expected to run in one call.
    pub overhead: f32,
    /// The share of the instructions that run which lie in loops of one block.
    pub share_in_simple_loops: f32,
}

/// Takes `function` to its final form with these `phases`, only to measure it. Also gives the site of each
/// instruction, with its share of the cycles.
pub fn try_out(
    function: Function,
    phases: Phases,
    symbols: &Symbols,
    runner: &Runner,
) -> (Outcome, Vec<(Site, f32)>) {
    let Options { level, core, .. } = runner.options;
    let job = Job { function, phases: Some(phases), notes: Notes::default() };
    let Job { function, notes, .. } =
        job.run(pipeline(*level).machine, Context::new(runner.options), symbols, runner);
    let (by_block, mut shares) = (mcc_sched::estimate(&function, &notes.edges, core), Vec::new());
    for (data, cycles) in function.blocks.values().zip(&by_block) {
        shares.extend(data.insts.iter().map(|inst| (inst.site, cycles / data.insts.len() as f32)));
    }
    let (mut all, mut in_simple_loops, mut overhead) = (0.0, 0.0, 0.0);
    for (block, data) in &function.blocks {
        let runs = data.frequency * data.insts.len() as f32;
        all += runs;
        if data.successors.contains(&block) {
            in_simple_loops += runs;
        }
        overhead += data.frequency * data.insts.iter().filter(|inst| inst.origin.is_some()).count() as f32;
    }
    let (size, has_pipelines) = (function.insts().count(), notes.has_pipelines);
    let cycles = by_block.iter().sum();
    (Outcome { cycles, size, has_pipelines, overhead, share_in_simple_loops: in_simple_loops / all }, shares)
}

/// A function on its way through the passes.
struct Job {
    function: Function,
    /// What its trials chose, if it had any.
    phases: Option<Phases>,
    notes: Notes,
}

impl Job {
    fn new(choice: Option<Choice>, function: Function, keeps_history: bool) -> Job {
        let mut history = keeps_history.then(|| History::new(SELECT, &function));
        let phases = choice.as_ref().map(|choice| choice.phases);
        if let (Some(history), Some(mut choice)) = (&mut history, choice)
            && !choice.trials.is_empty()
        {
            history.add(TRIALS, &function, &mut choice.trials);
        }
        Job { function, phases, notes: Notes { log: Log::new(keeps_history), history, ..Notes::default() } }
    }

    fn run(mut self, passes: &[MachinePass], context: Context, symbols: &Symbols, runner: &Runner) -> Job {
        let Job { function, phases, notes } = &mut self;
        let context =
            Context { phases: phases.unwrap_or(context.phases), ..context }.making_room_for(function);
        let name = Some(symbols[function.symbol].name.as_str());
        for pass in passes {
            if !(pass.is_wanted)(context) || (pass.is_optional && !runner.admits(pass.name, name)) {
                continue;
            }
            let before = (runner.options.verify && pass.check.is_some()).then(|| function.clone());
            runner.step(pass.name, name, || (pass.run)(function, context, notes));
            runner.inspect_machine_code(pass.name, function, symbols, || match (pass.check, &before) {
                (Some(check), Some(before)) => check(before, function, context, notes),
                _ => Ok(()),
            });
            if let Some(history) = &mut notes.history {
                if let Some(reordering) = notes.reordering.take() {
                    history.add(REORDER, &reordering.arrange(history.latest()), &mut Log::default());
                }
                history.add(pass.name, function, &mut notes.log);
            }
        }
        self
    }
}
