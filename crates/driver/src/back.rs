//! The back end: each function goes through selection and then down one table of passes.

use crate::clobbers::{self, Clobbers};
use crate::runner::Runner;
use crate::strategies::{Backend, Method};
use crate::{Level, Options, Stage, middle, profile};
use cranelift_entity::PrimaryMap;
use mcc_emit::Probes;
use mcc_ir::{Linkage, Symbol, SymbolData};
use mcc_mir::log::{Event, Log};
use mcc_mir::{Form, Function, Module};
use mcc_sched::Machine;
use mcc_target::RegClass;
use rayon::prelude::*;

const SELECT: &str = "select";
const LAYOUT: &str = "layout";
/// A module with fewer instructions than this is not worth starting threads for.
const WORTH_THREADS: usize = 4000;

/// A step on machine IR.
struct Pass {
    name: &'static str,
    /// Whether it has anything to do.
    wanted: fn(&Function, &Options) -> bool,
    /// Whether the pass limit may leave it out.
    optional: bool,
    run: fn(&mut Function, &Options, &mut Log),
    /// Compares the function before and after.
    check: Option<Check>,
}

type Check = fn(&Function, &Function, &Options) -> Result<(), String>;

const fn required(name: &'static str, run: fn(&mut Function, &Options, &mut Log)) -> Pass {
    Pass { name, wanted: |_, _| true, optional: false, run, check: None }
}

fn schedule(
    function: &mut Function,
    scheduler: Option<&crate::strategies::Scheduler>,
    options: &Options,
    log: &mut Log,
) {
    let machine = Machine { core: &options.core, registers: options.registers, seed: options.seed };
    scheduler.into_iter().for_each(|scheduler| (scheduler.run)(function, &machine, log));
}

const PASSES: &[Pass] = &[
    Pass {
        name: "schedule",
        wanted: |function, options| options.backend.scheduler.is_some() && function.form != Form::Allocated,
        optional: true,
        run: |function, options, log| schedule(function, options.backend.scheduler, options, log),
        check: Some(|before, after, _| mcc_sched::check(before, after)),
    },
    Pass {
        name: "allocate",
        wanted: |function, _| function.form != Form::Allocated,
        optional: false,
        run: |function, options, log| {
            let settings =
                mcc_regalloc::Settings { registers: options.registers, spill_rule: options.spill_rule };
            match options.backend.allocator.method {
                Method::InOrder(allocate) => allocate(function, settings, log),
            }
        },
        check: Some(|before, after, options| mcc_regalloc::check(before, after, options.registers)),
    },
    required("expand", |function, options, _| mcc_emit::expand(function, options.isa)),
    required("frame", |function, options, _| {
        mcc_emit::add_frame(function, matches!(options.level, Level::O2 | Level::O3))
    }),
    required(LAYOUT, |function, options, _| mcc_emit::lay_out(function, longest_copy(options))),
    Pass {
        name: "post-schedule",
        wanted: |_, options| options.backend.post_scheduler.is_some(),
        optional: true,
        run: |function, options, log| schedule(function, options.backend.post_scheduler, options, log),
        check: Some(|before, after, _| mcc_sched::check(before, after)),
    },
];

/// The longest block that layout may copy to save a jump.
fn longest_copy(options: &Options) -> usize {
    match options.level {
        _ if options.make_profile => 0,
        Level::O0 => 0,
        Level::O1 | Level::Os => 1,
        Level::O2 => 4,
        Level::O3 => 6,
    }
}

pub(crate) fn pass_names() -> impl Iterator<Item = &'static str> {
    [SELECT].into_iter().chain(PASSES.iter().map(|pass| pass.name))
}

/// Checks that a module read from text is one that selection could have made.
pub(crate) fn check_input(module: &Module, options: &Options) -> Result<(), String> {
    let (symbols, data) = (module.symbols.clone(), module.data.clone());
    mcc_ir::verify(&mcc_ir::Module { symbols, data, functions: Vec::new() })?;
    module.functions.iter().try_for_each(|function| check_function(function, options))
}

fn check_function(function: &Function, options: &Options) -> Result<(), String> {
    mcc_mir::verify(function)?;
    if function
        .slots
        .values()
        .any(|slot| slot.size > mcc_ir::LARGEST_OBJECT || ![1, 2, 4, 8, 16].contains(&slot.align))
    {
        return Err("a slot is too large, or its alignment is not a power of two up to 16".into());
    }
    if function.form == Form::Allocated {
        return Err("machine IR is valid input only before allocation".into());
    }
    let fits = |inst: &mcc_mir::Inst| {
        let is_plain = matches!(inst.op, mcc_mir::Op::Machine(_) | mcc_mir::Op::Select { .. });
        let read: std::collections::BTreeSet<_> =
            inst.used().filter(|&vreg| function[vreg].class == RegClass::Int).collect();
        !is_plain || read.len() <= options.registers.count(RegClass::Int)
    };
    if function.insts().all(fits) {
        Ok(())
    } else {
        Err("an instruction reads more registers than `--regs` allows".into())
    }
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

pub(crate) struct Generated {
    pub module: Module,
    pub decisions: String,
    pub fallbacks: Vec<(String, u32)>,
    /// For each function.
    pub probes: Vec<Option<Probes>>,
}

/// Takes `module` as far as `stage` needs.
pub(crate) fn generate(module: Module, stage: Stage, options: &Options, runner: &Runner) -> Generated {
    let Module { symbols, functions, data } = module;
    let for_profile;
    let options = if options.make_profile {
        for_profile = Options { backend: Backend::for_level(Level::O0), ..options.clone() };
        &for_profile
    } else {
        options
    };
    let rounds =
        if options.level == Level::O0 { vec![0; functions.len()] } else { clobbers::rounds(&functions) };
    let mut jobs: Vec<_> = functions.into_iter().zip(rounds).enumerate().collect();
    jobs.sort_by_key(|(_, (_, round))| *round);
    let mut jobs = jobs.into_iter().peekable();
    let (mut clobbers, mut finished) = (Clobbers::unknown(), Vec::new());
    while let Some(&(_, (_, round))) = jobs.peek() {
        let batch: Vec<_> = std::iter::from_fn(|| jobs.next_if(|(_, job)| job.1 == round)).collect();
        let size = batch.iter().map(|(_, (function, _))| function.inst_count()).sum();
        let done = map(batch, size, runner, |(index, (mut function, _))| {
            if options.level != Level::O0 {
                clobbers.apply(&mut function);
            }
            (index, finish(function, &symbols, stage, options, runner))
        });
        let is_final =
            |function: &&Function| stage > Stage::Mir && symbols[function.symbol].linkage != Linkage::Weak;
        done.iter()
            .map(|(_, (function, ..))| function)
            .filter(is_final)
            .for_each(|function| clobbers.record(function));
        finished.extend(done);
    }
    finished.sort_by_key(|(index, _)| *index);

    let module = Module { symbols, functions: Vec::new(), data };
    let mut generated =
        Generated { module, decisions: String::new(), fallbacks: Vec::new(), probes: Vec::new() };
    for (_, (function, decisions, fallbacks, probes)) in finished {
        let name = || generated.module.symbols[function.symbol].name.clone();
        generated.fallbacks.extend((fallbacks > 0).then(|| (name(), fallbacks)));
        generated.probes.push(probes);
        generated.module.functions.push(function);
        generated.decisions += &decisions;
    }
    generated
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

/// Runs the table. Returns the function, its decisions as text if they are wanted, and its fallbacks.
fn finish(
    mut function: Function,
    symbols: &Symbols,
    stage: Stage,
    options: &Options,
    runner: &Runner,
) -> (Function, String, u32, Option<Probes>) {
    let name = Some(symbols[function.symbol].name.as_str());
    let mut log = Log::new(stage == Stage::Decisions);
    let mut decisions = String::new();
    let mut probes = None;
    for pass in PASSES.iter().filter(|_| stage > Stage::Mir) {
        if options.make_profile && pass.name == LAYOUT {
            probes = Some(profile::add_probes(&mut function));
        }
        if !(pass.wanted)(&function, options) || (pass.optional && !runner.admits(pass.name, name)) {
            continue;
        }
        let before = pass.check.filter(|_| options.verify).map(|check| (check, function.clone()));
        let explained = stage == Stage::Decisions && pass.check.is_some();
        if explained {
            decisions += &mcc_mir::text::print_function_with_ids(symbols, &function);
        }
        let logged = log.events().len();
        log.record(|| Event::Pass(pass.name));
        runner.step(pass.name, name, || (pass.run)(&mut function, options, &mut log));
        decisions
            .extend(log.events()[logged..].iter().filter(|_| explained).map(|event| format!("; {event}\n")));
        inspect(pass.name, &function, symbols, runner, || {
            before.map_or(Ok(()), |(check, before)| check(&before, &function, options))
        });
    }
    (function, decisions, log.fallbacks(), probes)
}
