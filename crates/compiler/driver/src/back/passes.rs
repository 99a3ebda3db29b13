//! The table of passes on machine IR.

use super::job::Notes;
use crate::strategies::{Backend, Method, Scheduler};
use crate::{Level, Options, profile};
use mcc_emit::{Copying, FrameChain};
use mcc_mir::log::Log;
use mcc_mir::{Function, Registers};
use mcc_regalloc::ProgramPlan;
use mcc_sched::Machine;

pub const SCHEDULE: &str = "schedule";
pub const ALLOCATE: &str = "allocate";
/// The steps of exact search that `-O3` allows a hot function, for each of its instructions.
const SEARCH_STEPS: u64 = 30;

/// Which scheduling and allocation a function gets.
#[derive(Clone, Copy)]
pub struct Phases {
    pub backend: Backend,
    /// Whether to overlap the trips of loops.
    pub pipelines: bool,
    /// Whether to search the orders of the hottest blocks.
    pub searches: bool,
}

/// What a pass may know besides its function.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub options: &'a Options,
    /// Those of the options, or those that trials chose for this function.
    pub phases: Phases,
    /// Those of the options, less a frame pointer where one is needed.
    pub registers: Registers,
    /// What an allocator of whole programs has decided.
    pub plan: Option<&'a dyn ProgramPlan>,
}

/// A step on machine IR.
pub struct Pass {
    pub name: &'static str,
    /// Whether it has anything to do.
    pub wanted: fn(Context) -> bool,
    /// Whether the pass limit may leave it out.
    pub optional: bool,
    pub run: fn(&mut Function, Context, &mut Notes),
    /// Compares the function before and after.
    pub check: Option<Check>,
}

type Check = fn(&Function, &Function, Context, &Notes) -> Result<(), String>;

const fn required(name: &'static str, run: fn(&mut Function, Context, &mut Notes)) -> Pass {
    Pass { name, wanted: |_| true, optional: false, run, check: None }
}

pub const BEFORE_PLANNING: &[Pass] = &[
    Pass {
        wanted: |context| context.options.level != Level::O0,
        ..required("pre-spill", |function, _, notes| mcc_regalloc::pre_spill(function, &mut notes.log))
    },
    Pass {
        name: SCHEDULE,
        wanted: |context| context.phases.backend.scheduler.is_some(),
        optional: true,
        run: |function, context, notes| {
            context.schedule(function, context.phases.backend.scheduler, &mut notes.log)
        },
        check: Some(|before, after, _, _| mcc_sched::check_global(before, after)),
    },
    Pass {
        name: "pipeline",
        // A pipelined loop holds several copies of its body.
        wanted: |context| {
            context.phases.pipelines
                && context.phases.backend.scheduler.is_some()
                && context.options.unroll_loops
        },
        optional: true,
        run: |function, context, notes| {
            notes.has_pipelines = mcc_sched::modulo::pipeline(function, &context.machine(), &mut notes.log)
        },
        check: Some(|before, after, _, _| mcc_sched::check_pipelines(before, after)),
    },
];

pub const AFTER_PLANNING: &[Pass] = &[
    Pass {
        check: Some(|before, after, context, notes| match &notes.witness {
            Some(witness) => mcc_joint::check(before, witness, after, context.registers),
            None => mcc_regalloc::check(before, after, context.registers),
        }),
        ..required(ALLOCATE, |function, context, notes| context.allocate(function, notes))
    },
    Pass {
        wanted: |context| context.plan.is_some(),
        ..required("promote", |function, context, notes| {
            context.plan.into_iter().for_each(|plan| plan.promote(function, &mut notes.log))
        })
    },
    required("expand", |function, context, _| mcc_emit::expand(function, context.options.isa)),
    required("frame", |function, context, _| {
        let shrink_wrap = matches!(context.options.level, Level::O2 | Level::O3);
        mcc_emit::add_frame(function, shrink_wrap, context.options.frame_chain)
    }),
    Pass {
        wanted: |context| context.options.make_profile,
        ..required("probes", |function, _, notes| notes.probes = Some(profile::add_probes(function)))
    },
    required("layout", |function, context, notes| {
        notes.edges = mcc_emit::lay_out(function, context.copying())
    }),
    Pass {
        name: "post-schedule",
        wanted: |context| context.phases.backend.post_scheduler.is_some(),
        optional: true,
        run: |function, context, notes| {
            let kernels = notes.has_pipelines.then(|| mcc_sched::modulo::Kernels::new(function));
            context.schedule(function, context.phases.backend.post_scheduler, &mut notes.log);
            kernels
                .into_iter()
                .for_each(|kernels| kernels.restore(function, &context.options.core, &mut notes.log))
        },
        check: Some(|before, after, _, _| mcc_sched::check(before, after)),
    },
    Pass {
        name: "search",
        wanted: |context| context.phases.searches && context.phases.backend.post_scheduler.is_some(),
        optional: true,
        run: |function, context, notes| {
            let steps = context.options.search_budget.steps(SEARCH_STEPS * function.insts().count() as u64);
            mcc_joint::search::exact::improve(function, &context.options.core, steps, &mut notes.log);
        },
        check: Some(|before, after, _, _| mcc_sched::check(before, after)),
    },
];

impl<'a> Context<'a> {
    pub fn new(options: &'a Options) -> Self {
        // Counting needs the blocks of selection, so it takes the plainest back end.
        let backend = if options.make_profile { Backend::for_level(Level::O0) } else { options.backend };
        let is_thorough = options.level == Level::O3;
        let phases = Phases { backend, pipelines: is_thorough, searches: is_thorough };
        Context { options, phases, registers: options.registers, plan: None }
    }

    /// The context for `function`, or for all the functions that share an assignment with it.
    pub fn making_room_for(self, function: &Function) -> Self {
        if function.stack_mover.is_none() && self.options.frame_chain == FrameChain::None {
            return self;
        }
        Context { registers: self.options.registers.without_frame_pointer(), ..self }
    }

    fn machine(self) -> Machine<'a> {
        let Options { core, seed, search_budget, .. } = self.options;
        Machine { core, registers: self.registers, seed: *seed, budget: *search_budget }
    }

    pub fn allocation(self) -> mcc_regalloc::Settings {
        let Options { spill_rule, search_budget, isa, .. } = *self.options;
        mcc_regalloc::Settings { registers: self.registers, spill_rule, budget: search_budget, isa }
    }

    fn schedule(self, function: &mut Function, scheduler: Option<&Scheduler>, log: &mut Log) {
        scheduler.into_iter().for_each(|scheduler| (scheduler.run)(function, &self.machine(), log));
    }

    fn allocate(self, function: &mut Function, Notes { log, witness, .. }: &mut Notes) {
        match self.phases.backend.allocator.method {
            Method::InOrder(allocate) => allocate(function, self.allocation(), log),
            Method::Joint(technique) => {
                *witness = Some(technique(function, &self.options.core, self.allocation(), log))
            }
            Method::WholeProgram(_) => self.plan.expect("the plan comes first").allocate(function, log),
        }
    }

    fn copying(self) -> Copying {
        // A copy of a probe would not be counted.
        let level = if self.options.make_profile { Level::O0 } else { self.options.level };
        let longest = match level {
            Level::O0 => 0,
            Level::O1 | Level::Os => 1,
            Level::O2 => 4,
            Level::O3 => 6,
        };
        Copying { longest, dispatch: level == Level::O3 }
    }
}
