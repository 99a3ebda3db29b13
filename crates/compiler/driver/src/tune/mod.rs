//! `-O3`: compiles each hot function in several ways, and keeps the one that the core's model prefers.
//!
//! First a shape is chosen for each of its loops, under the default back end. Then, with that shape, other
//! schedulers and allocators are tried, and doing without software pipelining. A trial runs to the
//! finished code and [estimates](mcc_sched::estimate) its cycles, but leaves no trace. The way that wins
//! is then run again as any other compilation is, so that it is printed, checked and logged.

mod contest;
mod heat;
mod mixture;

use crate::back::{self, Choice, Choices, TRIALS};
use crate::lowering::Lowering;
use crate::machine::Phases;
use crate::pipeline::{COUNT_TRIPS, LoopShape, pipeline};
use crate::profile::{Lookup, Source, Staleness};
use crate::runner::Runner;
use crate::strategy::Backend;
use crate::{Level, Options};
pub use contest::chosen_backend;
use contest::{Contest, Event, MIXED, Way};
use cranelift_entity::SecondaryMap;
use mcc_ir::{Function, LoopScales, Module, Site, Symbol};
use mcc_mir::Log;
use mcc_opt::run_passes;
use mcc_source::Diagnostic;
use mixture::Mixture;

/// A function of more IR instructions than this gets no trials.
const LARGEST: usize = 20_000;

/// Shapes the loops of every function, and says how the back end should go on. May warn of a stale profile.
pub(crate) fn run(module: &mut Module, source: Source, runner: &Runner) -> (Choices, Option<Diagnostic>) {
    let (options, shapes) = (runner.options, pipeline(runner.options.level).loop_shapes);
    if options.make_profile {
        for function in &mut module.functions {
            heat::split_branches(function);
        }
        return Default::default();
    }
    let backend = Backend::for_level(Level::O3);
    let quiet = Options {
        backend,
        study: false,
        print_after: Vec::new(),
        pass_limit: None,
        time_passes: false,
        ..options.clone()
    };
    let usual = options.optimiser_settings();
    let (lowering, functions) = Lowering::take_functions(module, &usual, &quiet);
    let instructions = functions.iter().map(|function| function.insts().count()).sum::<usize>();
    let tuner = Tuner {
        fetch_cost: contest::fetch_cost(&options.core, instructions),
        shapes,
        lowering,
        guessed_hot: heat::guess(&functions),
        total_runs: options.profile.as_ref().map_or(0.0, |profile| profile.total_runs()),
        source,
        options,
        runner,
        quiet: Runner::new(&quiet, runner.host),
    };
    let tuned = runner.map(functions, instructions * shapes.len(), |function| tuner.tune(function));

    let (mut choices, mut staleness) = (Choices::new(), Staleness::default());
    for (function, choice, lookup) in tuned {
        choices[function.symbol] = Some(choice);
        if let Some(lookup) = lookup {
            staleness.note(module.name(function.symbol), &lookup);
        }
        module.functions.push(function);
    }
    (choices, staleness.warning(source))
}

struct Tuner<'a> {
    lowering: Lowering<'a>,
    shapes: &'a [LoopShape],
    guessed_hot: SecondaryMap<Symbol, bool>,
    /// Of all the blocks in the profile.
    total_runs: f64,
    fetch_cost: f32,
    source: Source<'a>,
    options: &'a Options,
    runner: &'a Runner<'a>,
    /// Runs the trials.
    quiet: Runner<'a>,
}

impl Tuner<'_> {
    fn tune(&self, mut function: Function) -> (Function, Choice, Option<Lookup<bool>>) {
        let (module, profile) = (self.lowering.module, self.options.profile.as_ref());
        let lookup = profile.map(|profile| {
            heat::apply(profile, self.total_runs, self.source, &mut function, &self.lowering, &self.quiet)
        });
        let (is_hot, is_profiled) = match lookup {
            Some(Lookup::Found(is_hot)) => (is_hot, true),
            _ => (self.guessed_hot[function.symbol], false),
        };
        run_passes(&[COUNT_TRIPS], &mut function, &self.lowering.context, self.runner);
        let (scales, shape, choice) = if is_hot && function.insts().count() <= LARGEST {
            self.runner
                .step(TRIALS, Some(module.name(function.symbol)), || self.choose(&function, is_profiled))
        } else {
            let phases = Phases { backend: self.options.backend, pipelines: false, searches: false };
            (LoopScales::default(), 0, Choice { phases, trials: Log::default() })
        };
        self.shape(&mut function, shape, scales, self.runner);
        (function, choice, lookup)
    }

    fn shape(&self, function: &mut Function, shape: usize, scales: LoopScales, runner: &Runner) {
        function.attributes.loop_scales = scales;
        run_passes(self.shapes[shape].passes, function, &self.lowering.context, runner);
    }

    /// Enters one trial. Returns whether it leads, and the site and the cycles of each instruction.
    fn attempt(
        &self,
        contest: &mut Contest,
        selected: &mcc_mir::Function,
        way: Way,
    ) -> (bool, Vec<(Site, f32)>) {
        let (outcome, shares) =
            back::try_out(selected.clone(), way.phases, &self.lowering.module.symbols, &self.quiet);
        (contest.enter(way, outcome), shares)
    }

    /// Tries each shape for all the loops, and then the best for each. Gives the winner's scales and instructions.
    fn try_shapes(
        &self,
        function: &Function,
        contest: &mut Contest,
        phases: Phases,
        is_profiled: bool,
    ) -> (LoopScales, mcc_mir::Function) {
        let select = |shape: usize, scales: &LoopScales| {
            let mut shaped = function.clone();
            self.shape(&mut shaped, shape, scales.clone(), &self.quiet);
            self.lowering.lower(&mut shaped, &self.quiet)
        };
        let mut mixture = Mixture::new(function, self.fetch_cost);
        let (mut tried, mut best) = (Vec::<(LoopScales, mcc_mir::Function)>::new(), 0);
        for (shape, &LoopShape { name, scale, needs_profile, .. }) in self.shapes.iter().enumerate() {
            if needs_profile && !is_profiled {
                continue;
            }
            let scales = LoopScales::All(scale);
            let selected = select(shape, &scales);
            if tried.iter().any(|other| is_alike(&other.1, &selected)) {
                continue;
            }
            let (leads, shares) = self.attempt(contest, &selected, Way { shape: (shape, name), phases });
            let helps_a_loop = !needs_profile && mixture.enter(scale, &shares);
            if leads {
                best = tried.len();
            }
            tried.push((scales, selected));
            // If these copies were too many, so are more.
            if scale > 1 && !helps_a_loop && contest.was_last_slower() {
                break;
            }
        }
        if let Some(scales) = mixture.scales() {
            // The passes of the last shape serve every scale.
            let shape = self.shapes.len() - 1;
            let selected = select(shape, &scales);
            if !tried.iter().any(|other| is_alike(&other.1, &selected))
                && self.attempt(contest, &selected, Way { shape: (shape, MIXED), phases }).0
            {
                return (scales, selected);
            }
        }
        tried.swap_remove(best)
    }

    /// Runs the trials, and gives the best scales, shape and back end.
    fn choose(&self, function: &Function, is_profiled: bool) -> (LoopScales, usize, Choice) {
        let usual = Backend::for_level(Level::O3);
        // A search keeps only the orders that its model prefers, so trials save time by leaving it out.
        let pipelines = self.options.backend.scheduler.is_some();
        let phases = Phases { backend: usual, pipelines, searches: false };
        let mut contest = Contest::new(is_profiled, self.fetch_cost);
        let (scales, selected) = self.try_shapes(function, &mut contest, phases, is_profiled);
        let (way, outcome) = contest.best();
        if outcome.has_pipelines {
            self.attempt(
                &mut contest,
                &selected,
                Way { phases: Phases { pipelines: false, ..phases }, ..way },
            );
        }
        // A back end that the user has named has no rivals.
        let is_named = self.options.backend.names() != usual.names();
        if !is_named && contest.leaves_room_for_schedulers() {
            for &scheduler in self.options.extras.schedulers {
                let mut way = contest.best().0;
                way.phases.backend.scheduler = Some(scheduler);
                self.attempt(&mut contest, &selected, way);
            }
        }
        if !is_named && contest.leaves_room_for_allocators() {
            for &allocator in self.options.extras.allocators {
                let mut way = contest.best().0;
                way.phases.backend.allocator = allocator;
                self.attempt(&mut contest, &selected, way);
            }
        }
        let mut choice = contest.finish();
        choice.phases.searches = true;
        if is_named {
            choice.phases.backend = self.options.backend;
            choice.trials.record(|| Event::Named(Way { phases: choice.phases, ..way }));
        }
        (scales, way.shape.0, choice)
    }
}

/// Whether two shapes gave the same operations in the same order, so that one trial does for both.
fn is_alike(a: &mcc_mir::Function, b: &mcc_mir::Function) -> bool {
    a.insts().map(|inst| (inst.op, inst.immediate)).eq(b.insts().map(|inst| (inst.op, inst.immediate)))
}
