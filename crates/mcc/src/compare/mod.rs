//! Builds programs in several ways, times each build in the simulator, and checks that all agree.
//! This is `mcc compare`.
//!
//! ```no_run
//! use mcc::compare::{self, Settings, Variant};
//!
//! let mut settings = Settings::default();
//! settings.variants = vec![Variant::strategy("unscheduled", "all")?, Variant::strategy("pre", "8")?];
//! let comparison = compare::run(&mcc::Program::find(["examples"])?, &settings, || {})?;
//! println!("{}", comparison.means[1].cycles_ratio.unwrap());
//! # Ok::<(), mcc::Error>(())
//! ```

mod variant;

pub use variant::Variant;

use variant::Built;

use crate::explain::Explanation;
use crate::{Core, Engine, Error, Options, Outcome, Program, Result, RunOptions, parallel, testing};
use serde::Serialize;
use std::time::Duration;

/// What to compare.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The compile options that mcc's variants share.
    pub options: Options,
    /// The ways to build each program. The first is the base of every ratio.
    pub variants: Vec<Variant>,
    /// The cores to schedule for and time on. If there are none, it is that of `options`.
    pub cores: Vec<Core>,
    /// How long a run may take; ten minutes by default.
    pub timeout: Duration,
    /// How many instructions a run may take.
    pub max_instructions: Option<u64>,
    /// Whether to measure each strategy's distance to optimal, which builds and runs every program again.
    pub optimal: bool,
    /// Whether to find where each variant's cycles differ from the base's, which also does that.
    pub locates: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            options: Options::default(),
            variants: Vec::new(),
            cores: Vec::new(),
            timeout: Duration::from_secs(600),
            max_instructions: None,
            optimal: false,
            locates: false,
        }
    }
}

/// One program, built in one way and run on one core. A figure that is not known is `None`.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Measurement {
    /// The program's name, or its path if two have one name.
    pub program: String,
    /// The name of the strategy, compiler or executable.
    pub variant: String,
    /// A strategy's register count, as `--regs` takes it.
    pub registers: Option<String>,
    /// The core's name.
    pub core: String,
    /// Cycles, the C library's included.
    pub cycles: Option<u64>,
    /// Cycles over those of the base variant on the same core.
    pub cycles_ratio: Option<f64>,
    /// Instructions executed.
    pub instructions: Option<u64>,
    /// Stores to spill slots executed.
    pub spills: Option<u64>,
    /// Loads from spill slots executed.
    pub reloads: Option<u64>,
    /// Copies between registers executed.
    pub moves: Option<u64>,
    /// The bytes of the program's own functions.
    pub code_bytes: Option<u64>,
    /// The time on the clock from sources to objects.
    pub compile_seconds: Option<f64>,
    /// How often the strategy fell back to a simpler one.
    pub fallbacks: Option<u32>,
    /// Of the instructions that the program's own functions executed, the share in those with no fallback.
    pub own_share: Option<f64>,
    /// Of the executed blocks of the program's own functions, the share that are proved optimal.
    pub optimal_share: Option<f64>,
    /// The share for which the search found neither that proof nor a faster order.
    pub unproved_share: Option<f64>,
    /// The cycles that the best orders found for them would save.
    pub cycles_left: Option<u64>,
    /// No orders would save more.
    pub cycles_left_at_most: Option<u64>,
    /// Why it failed, or how it differs from the first variant that ran.
    pub error: Option<String>,
    /// Misses in the first-level caches, of code and of data.
    pub misses: Option<u64>,
    /// The stall cycles that caches and TLBs caused.
    pub miss_cycles: Option<u64>,
    /// A strategy's [messages](crate::Output::messages), such as the warning of a stale profile.
    #[serde(skip)]
    pub messages: String,
    /// With [`Settings::locates`], the functions and loops in which it differs from the base, for a terminal.
    #[serde(skip)]
    pub difference: Option<String>,
    #[serde(skip)]
    explanation: Option<Explanation>,
}

/// One variant on one core, over the programs that ran correctly in every variant.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Mean {
    /// As in [`Measurement`].
    pub variant: String,
    /// As in [`Measurement`].
    pub registers: Option<String>,
    /// As in [`Measurement`].
    pub core: String,
    /// How many programs the means cover.
    pub programs: usize,
    /// The geometric mean of cycles over those of the base variant on the same core.
    pub cycles_ratio: Option<f64>,
    /// The same for instructions.
    pub instructions_ratio: Option<f64>,
    /// The same for code size.
    pub code_ratio: Option<f64>,
    /// The same for compile time.
    pub compile_ratio: Option<f64>,
    /// Spill stores and reloads executed, for each thousand instructions of the base variant, as a
    /// plain mean.
    pub spills_per_thousand: Option<f64>,
    /// The same for moves.
    pub moves_per_thousand: Option<f64>,
    /// The least [`Measurement::own_share`].
    pub least_own_share: Option<f64>,
    /// The plain mean of [`Measurement::optimal_share`].
    pub optimal_share: Option<f64>,
    /// That of [`Measurement::unproved_share`].
    pub unproved_share: Option<f64>,
    /// That of [`Measurement::cycles_left`] over the cycles.
    pub left_share: Option<f64>,
    /// That of [`Measurement::cycles_left_at_most`] over the cycles.
    pub left_share_at_most: Option<f64>,
}

/// Every measurement, and their means.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// By program, then core, then variant.
    pub results: Vec<Measurement>,
    /// By core, then variant.
    pub means: Vec<Mean>,
    /// What the optimum is taken over, if the distance to it was measured.
    pub model: Option<&'static str>,
}

impl Comparison {
    /// One page for a browser, which needs no other file:
    /// plots of cycles and spills, and the figures as a table.
    pub fn html(&self) -> String {
        mcc_explain::html::comparison(self)
    }
}

/// Measures every program in every variant on every core, in parallel, and calls `finished` after each.
pub fn run(programs: &[Program], settings: &Settings, finished: impl Fn() + Sync) -> Result<Comparison> {
    if programs.is_empty() || settings.variants.is_empty() {
        return Err(Error::usage("there is nothing to compare: it takes a program and a way to build it"));
    }
    let own = || vec![Core(settings.options.driver.core.clone())];
    let cores = if settings.cores.is_empty() { own() } else { settings.cores.clone() };
    let names: Vec<_> = programs.iter().map(Program::name).collect();
    let mut cells = Vec::new();
    for (program, name) in programs.iter().zip(&names) {
        let is_shared = names.iter().filter(|&other| other == name).count() > 1;
        let name = if is_shared { program.path().display().to_string() } else { name.clone() };
        for core in &cores {
            cells.extend(settings.variants.iter().map(|variant| (program, name.clone(), core, variant)));
        }
    }
    let mut runs = parallel::map(&cells, settings.options.jobs, |(program, name, core, variant)| {
        let mut result = Measurement { program: name.clone(), core: core.name().into(), ..variant.blank() };
        let outcome = measure(program, variant, core, settings, &mut result);
        result.error = outcome.as_ref().err().map(Error::to_string);
        finished();
        (result, outcome.ok())
    })?;
    let columns = cores.len() * settings.variants.len();
    runs.chunks_mut(columns).for_each(check_agreement);
    let mut results: Vec<_> = runs.into_iter().map(|(result, _)| result).collect();
    for on_one_core in results.chunks_mut(settings.variants.len()) {
        let base = on_one_core[0].cycles;
        on_one_core.iter_mut().for_each(|it| it.cycles_ratio = ratio(float(it.cycles), float(base)));
        locate_differences(on_one_core, settings.options.has_colour(&std::io::stdout()));
    }
    let means =
        (0..columns).map(|column| mean(&results, columns, column, column - column % settings.variants.len()));
    Ok(Comparison {
        means: means.collect(),
        results,
        model: settings.optimal.then_some(mcc_explain::DISTANCE_MODEL),
    })
}

fn measure(
    program: &Program,
    variant: &Variant,
    core: &Core,
    settings: &Settings,
    result: &mut Measurement,
) -> Result<Outcome> {
    let Built { executable, functions } = variant.build(program, &settings.options, core, result)?;
    let run = RunOptions {
        engine: Engine::Simulator,
        board: program.options(&settings.options)?.board(),
        core: Some(settings.options.as_timed(core)),
        timeout: Some(settings.timeout),
        max_instructions: settings.max_instructions,
        ..RunOptions::default()
    };
    let run = program.run_options(&run)?;
    let mut outcome = crate::run(&executable, &run)?;
    if let Some(crash) = &outcome.crash
        && (outcome.was_stopped || program.expected_status()? != Some(outcome.status))
    {
        return Err(Error::input(crash));
    }
    if let Some(crate::Statistics(statistics)) = outcome.statistics.take() {
        let (total, marked) = (statistics.total, |count| statistics.has_origins.then_some(count));
        (result.cycles, result.instructions) = (Some(total.cycles), Some(total.instructions));
        if statistics.has_caches {
            (result.misses, result.miss_cycles) =
                (Some(total.misses.code + total.misses.data), Some(total.misses.cycles));
        }
        (result.spills, result.reloads, result.moves) =
            (marked(total.spills), marked(total.reloads), marked(total.moves));
        let executed = |only_handled: bool| {
            let counts = |name| functions.get(name).is_some_and(|&fell_back| !(only_handled && fell_back));
            statistics
                .functions
                .iter()
                .filter(|it| counts(&it.name))
                .map(|it| it.counts.instructions)
                .sum::<u64>()
        };
        result.own_share =
            Some(executed(true) as f64 / executed(false) as f64).filter(|share| !share.is_nan());
    }
    if settings.locates || (settings.optimal && variant.is_own()) {
        result.explanation = Some(variant.explain(program, &executable, &settings.options, core, run)?);
    }
    let distance = result.explanation.as_ref().and_then(Explanation::distance);
    // An explanation is large, and a comparison may make thousands.
    result.explanation.take_if(|_| !settings.locates);
    if let Some(distance) = distance.filter(|_| settings.optimal) {
        let share = |count: u64| Some(count as f64 / distance.blocks as f64);
        (result.optimal_share, result.unproved_share) = (share(distance.optimal), share(distance.unproved));
        (result.cycles_left, result.cycles_left_at_most) =
            (Some(distance.cycles_left), Some(distance.cycles_left_at_most));
    }
    Ok(outcome)
}

/// Compares the explanation of each of `results` with that of the first, if they have any.
fn locate_differences(results: &mut [Measurement], has_colour: bool) {
    let label = |it: &Measurement| match it.registers.as_deref() {
        None | Some("all") => it.variant.clone(),
        Some(count) => format!("{} with {count} registers", it.variant),
    };
    let (base, base_label) = (results[0].explanation.take(), label(&results[0]));
    for result in &mut results[1..] {
        if let Some((base, own)) = base.as_ref().zip(result.explanation.take()) {
            result.difference = base.difference(&own, [&base_label, &label(result)], has_colour).ok();
        }
    }
}

/// Marks the runs of one program that print or return something other than the first does.
fn check_agreement(runs: &mut [(Measurement, Option<Outcome>)]) {
    let mut finished = runs.iter_mut().filter_map(|(result, outcome)| Some((result, outcome.as_ref()?)));
    let Some((first, expected)) = finished.next() else { return };
    for (result, outcome) in finished {
        let name = &first.variant;
        if outcome.status != expected.status {
            let (status, expected) = (outcome.status, expected.status);
            result.error = Some(format!("error: the status is {status}, but that of `{name}` is {expected}"));
        } else if outcome.output != expected.output {
            let difference = testing::difference(&expected.output, &outcome.output);
            result.error =
                Some(format!("error: the output differs from that of `{name}`\n{}", difference.trim_end()));
        }
    }
}

fn float(count: Option<u64>) -> Option<f64> {
    count.map(|count| count as f64)
}

fn ratio(figure: Option<f64>, base: Option<f64>) -> Option<f64> {
    Some(figure? / base?).filter(|ratio| ratio.is_normal())
}

/// The means of one `column` of `results` against column `base`. A row of `columns` is one program.
fn mean(results: &[Measurement], columns: usize, column: usize, base: usize) -> Mean {
    let rows: Vec<_> =
        results.chunks(columns).filter(|row| row.iter().all(|it| it.error.is_none())).collect();
    let geometric = |figure: fn(&Measurement) -> Option<f64>| {
        let logarithms = rows.iter().map(|row| ratio(figure(&row[column]), figure(&row[base])).map(f64::ln));
        logarithms
            .sum::<Option<f64>>()
            .filter(|_| !rows.is_empty())
            .map(|sum| (sum / rows.len() as f64).exp())
    };
    let plain = |figure: &dyn Fn(&Measurement, &Measurement) -> Option<f64>| {
        let figures = rows.iter().map(|row| figure(&row[column], &row[base]));
        figures.sum::<Option<f64>>().filter(|_| !rows.is_empty()).map(|sum| sum / rows.len() as f64)
    };
    let per_thousand = |count: fn(&Measurement) -> Option<u64>| {
        plain(&|it, base| Some(1e3 * float(count(it))? / float(base.instructions)?))
    };
    let Measurement { variant, registers, core, .. } = results[column].clone();
    Mean {
        variant,
        registers,
        core,
        programs: rows.len(),
        cycles_ratio: geometric(|it| float(it.cycles)),
        instructions_ratio: geometric(|it| float(it.instructions)),
        code_ratio: geometric(|it| float(it.code_bytes)),
        compile_ratio: geometric(|it| it.compile_seconds),
        spills_per_thousand: per_thousand(|it| Some(it.spills? + it.reloads?)),
        moves_per_thousand: per_thousand(|it| it.moves),
        least_own_share: rows.iter().filter_map(|row| row[column].own_share).reduce(f64::min),
        optimal_share: plain(&|it, _| it.optimal_share),
        unproved_share: plain(&|it, _| it.unproved_share),
        left_share: plain(&|it, _| Some(float(it.cycles_left)? / float(it.cycles)?)),
        left_share_at_most: plain(&|it, _| Some(float(it.cycles_left_at_most)? / float(it.cycles)?)),
    }
}
