//! The table of passes on machine IR.

use super::Notes;
use crate::strategies::{Method, Scheduler};
use crate::{Level, Options, profile};
use mcc_mir::log::Log;
use mcc_mir::{Function, Registers};
use mcc_regalloc::ProgramPlan;
use mcc_sched::Machine;

pub const SCHEDULE: &str = "schedule";
pub const ALLOCATE: &str = "allocate";

/// What a pass may know besides its function.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub options: &'a Options,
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

pub const BEFORE_PLANNING: &[Pass] = &[Pass {
    name: SCHEDULE,
    wanted: |context| context.options.backend.scheduler.is_some(),
    optional: true,
    run: |function, context, notes| {
        context.schedule(function, context.options.backend.scheduler, &mut notes.log)
    },
    check: Some(|before, after, _, _| mcc_sched::check_global(before, after)),
}];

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
        mcc_emit::add_frame(function, matches!(context.options.level, Level::O2 | Level::O3))
    }),
    Pass {
        wanted: |context| context.options.make_profile,
        ..required("probes", |function, _, notes| notes.probes = Some(profile::add_probes(function)))
    },
    required("layout", |function, context, _| mcc_emit::lay_out(function, context.longest_copy())),
    Pass {
        name: "post-schedule",
        wanted: |context| context.options.backend.post_scheduler.is_some(),
        optional: true,
        run: |function, context, notes| {
            context.schedule(function, context.options.backend.post_scheduler, &mut notes.log)
        },
        check: Some(|before, after, _, _| mcc_sched::check(before, after)),
    },
];

impl<'a> Context<'a> {
    /// The context for `function`, or for all the functions that share an assignment with it.
    pub fn making_room_for(self, function: &Function) -> Self {
        let reserved = function.stack_mover.map(|_| self.options.registers.without_frame_pointer());
        Context { registers: reserved.unwrap_or(self.registers), ..self }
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
        match self.options.backend.allocator.method {
            Method::InOrder(allocate) => allocate(function, self.allocation(), log),
            Method::Joint(technique) => {
                *witness = Some(technique(function, &self.options.core, self.allocation(), log))
            }
            Method::WholeProgram(_) => self.plan.expect("the plan comes first").allocate(function, log),
        }
    }

    /// The longest block that layout may copy to save a jump.
    fn longest_copy(self) -> usize {
        match self.options.level {
            // A copy of a probe would not be counted.
            _ if self.options.make_profile => 0,
            Level::O0 => 0,
            Level::O1 | Level::Os => 1,
            Level::O2 => 4,
            Level::O3 => 6,
        }
    }
}
