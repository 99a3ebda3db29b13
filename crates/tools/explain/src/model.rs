//! The report as data. This is the JSON of `mcc explain`, so fields may be added but not changed.
//!
//! Instructions and values are named by numbers that are unique within their function. A figure
//! that only a run can give is `None` if the program was not run.

mod spots;

pub use spots::{Advice, Caller, Edit, Executed, Inlined, Label, Limit, Remark, Share, Spot, SpotKind};

use mcc_timing::Misses;
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// One build of a program.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// The scheduler before allocation, the allocator and the scheduler after it, joined by commas.
    /// At `-O3` a function's trials may have chosen others: see [`Function::strategy`].
    pub strategy: String,
    /// The core that was scheduled for and timed.
    pub core: String,
    /// The names of its pipes.
    pub pipes: Vec<String>,
    /// How many integer and floating-point registers could be allocated.
    pub registers: [usize; 2],
    /// The run that gave the counts.
    pub run: Option<Run>,
    /// What that run wrote to standard output and standard error.
    #[serde(skip)]
    pub output: [Vec<u8>; 2],
    /// Why there was no run, or why it ended early.
    pub note: Option<String>,
    /// Where the run spent its time, the costliest first.
    pub spots: Vec<Spot>,
    /// The cycles in each function of the library, without its callees.
    #[serde(skip)]
    pub library: Vec<(String, u64)>,
    /// What the optimiser did and did not do; after a run, the costliest first.
    pub remarks: Vec<Remark>,
    /// The inlined calls that ran, the costliest first.
    pub inlined: Vec<Inlined>,
    /// The changes that were tried, if advice was asked for. Those that save most are first.
    pub advice: Option<Vec<Advice>>,
    /// The sum of the functions' distances to optimal.
    pub distance: Option<Distance>,
    /// The files that some code came from.
    pub files: Vec<File>,
    /// The functions that have code.
    pub functions: Vec<Function>,
    /// The functions that the optimiser removed, mostly by inlining them.
    pub removed_functions: Vec<String>,
    /// The variables that the optimiser removed.
    pub removed_variables: Vec<Removed>,
}

/// The totals of a run, the C library included.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Run {
    /// The exit status.
    pub status: u8,
    /// On [`Report::core`].
    pub cycles: u64,
    /// Instructions executed.
    pub instructions: u64,
    /// How often each cache missed, and what that cost.
    pub misses: Misses,
}

/// The misses of some code in one variable, stack frame or allocation, or in the code itself.
#[derive(Clone, Debug, Serialize)]
pub struct Missed {
    /// Which, in words.
    pub owner: String,
    /// The counts.
    #[serde(flatten)]
    pub misses: Misses,
}

impl Missed {
    /// `all` summed by owner, the costliest first.
    pub fn sum<'a>(all: impl IntoIterator<Item = &'a Missed>) -> Vec<Missed> {
        let mut sums = BTreeMap::<&str, Misses>::new();
        for missed in all {
            *sums.entry(&missed.owner).or_default() += missed.misses;
        }
        let mut sums =
            Vec::from_iter(sums.into_iter().map(|(owner, misses)| Missed { owner: owner.into(), misses }));
        sums.sort_by_key(|it| Reverse(it.misses.cycles));
        sums
    }
}

/// How far the blocks that ran are from their best orders.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Distance {
    /// How many ran.
    pub blocks: u64,
    /// How many of them are proved to be optimal.
    pub optimal: u64,
    /// For how many the search found neither that proof nor a faster order.
    pub unproved: u64,
    /// The cycles that the best orders found would save, over all runs of the blocks.
    pub cycles_left: u64,
    /// No orders would save more.
    pub cycles_left_at_most: u64,
    /// What the optimum is taken over.
    pub model: &'static str,
}

/// The cycles of one run of a block, in the model of a [`Distance`].
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Optimum {
    /// As it is.
    pub cycles: u32,
    /// In the best order found.
    pub best_found: u32,
    /// No order takes fewer.
    pub lower_bound: u32,
}

/// A source file.
#[derive(Clone, Debug, Serialize)]
pub struct File {
    /// As in a [`Place`].
    pub name: String,
    /// Its contents.
    pub text: String,
}

/// A line of source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Place {
    /// The file's name.
    pub file: String,
    /// From 1.
    pub line: u32,
}

/// A variable of which no value is left.
#[derive(Clone, Debug, Serialize)]
pub struct Removed {
    /// Its name.
    pub name: String,
    /// The function that had it.
    pub function: String,
    /// The pass after which it was gone.
    pub pass: &'static str,
}

/// One function.
#[derive(Clone, Debug, Serialize)]
pub struct Function {
    /// Its symbol.
    pub name: String,
    /// Where it is defined.
    pub place: Option<Place>,
    /// As [`Report::strategy`], if `-O3` held trials for it: what compiled it in the end.
    pub strategy: Option<String>,
    /// Cycles spent in it, apart from its callees.
    pub cycles: Option<u64>,
    /// The misses among those, the costliest first.
    pub misses: Vec<Missed>,
    /// How far its blocks are from optimal, if any ran.
    pub distance: Option<Distance>,
    /// The most crowded point for each class that it uses.
    pub peaks: Vec<Peak>,
    /// Its variables, and the unnamed values that were spilled or computed again.
    pub variables: Vec<Variable>,
    /// Its loops, inner ones first.
    pub loops: Vec<Loop>,
    /// Its final code, in order.
    pub blocks: Vec<Block>,
    /// The instructions as the allocator got them, in reverse postorder.
    pub points: Vec<Point>,
    /// Its virtual registers, by rising number.
    pub values: Vec<Value>,
    /// The rounds of graph colouring, if the allocator colours a graph.
    pub rounds: Vec<Round>,
    /// Each time that a scheduler picked its way through a block.
    pub schedules: Vec<Schedule>,
    /// The decision log, but for picks and graphs.
    pub decisions: Vec<Decision>,
    /// Why a simpler method took over, each time that one did.
    pub fallbacks: Vec<&'static str>,
    /// What each search found, block by block.
    pub searches: Vec<Search>,
    /// Its text after each pass that changed it.
    pub stages: Vec<Stage>,
}

/// Where most values of a class are live.
#[derive(Clone, Debug, Serialize)]
pub struct Peak {
    /// `integer` or `floating-point`.
    pub class: &'static str,
    /// How many are live.
    pub live: usize,
    /// How many registers there are for them.
    pub limit: usize,
    /// The source of the instruction before which they are.
    pub place: Option<Place>,
    /// Their names.
    pub names: Vec<String>,
}

/// A source variable, or an unnamed value.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Variable {
    /// A variable's name, or an unnamed value's number and source, as in `v7 (a[i])`.
    pub name: String,
    /// Its virtual registers.
    pub values: Vec<u32>,
    /// Whether it has a stack slot of its own.
    pub is_object: bool,
    /// Whether that is only because `-O0` gives every local one.
    pub is_kept_by_level: bool,
    /// For a value that the compiler made up, the variables that it is computed from.
    pub made_from: Vec<String>,
    /// Where it is found, in the order of the final code.
    pub homes: Vec<Home>,
    /// Its stores to spill slots.
    pub spills: Tally,
    /// Its loads from spill slots.
    pub reloads: Tally,
    /// The instructions that compute it again.
    pub rematerialised: Tally,
    /// The most crowded point of its life.
    pub peak: Option<Peak>,
    /// Each time that the allocator chose it over others to lose a register, the costliest first.
    pub losses: Vec<Loss>,
}

impl Variable {
    /// The name under which the saves of a register that a parallel move borrows are counted.
    pub(crate) const BORROWED: &str = "a borrowed register";
}

/// Instructions of one kind.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Tally {
    /// How many are in the code.
    pub written: u32,
    /// How often they ran.
    pub executed: Option<u64>,
}

/// A stretch of code in which a variable is read or written in one place.
#[derive(Clone, Debug, Serialize)]
pub struct Home {
    /// A register's name, or `stack`.
    pub location: &'static str,
    /// The source lines of those instructions.
    pub lines: Vec<u32>,
}

/// A contest for a register.
#[derive(Clone, Debug, Serialize)]
pub struct Loss {
    /// Where, if the allocator decides point by point.
    pub place: Option<Place>,
    /// Why one had to lose.
    pub reason: String,
    /// What the contenders' figures are.
    pub measure: &'static str,
    /// The loser.
    pub loser: Contender,
    /// The nearest of those that were spared this time.
    pub rivals: Vec<Contender>,
}

/// A value in a [`Loss`].
#[derive(Clone, Debug, Serialize)]
pub struct Contender {
    /// As in [`Variable`].
    pub name: String,
    /// What the allocator ranked it by; `null` in JSON if infinite.
    pub figure: f32,
    /// Its definitions and uses for each call of the function, by the block frequencies.
    pub cost: f32,
}

/// A loop of the final code.
#[derive(Clone, Debug, Serialize)]
pub struct Loop {
    /// The source of its closing branch.
    pub place: Option<Place>,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// Its blocks, the header first, as indices.
    pub blocks: Vec<usize>,
    /// How often the header is expected to run for each call.
    pub frequency: f32,
    /// How often it ran. Unrolling makes one iteration of several in the source.
    pub iterations: Option<u64>,
    /// Cycles for each of those, with inner loops but without callees.
    pub measured_cycles: Option<f64>,
    /// The misses of all its iterations, likewise, the costliest first.
    pub misses: Vec<Missed>,
    /// What an iteration must cost, if the loop holds no other.
    pub bounds: Option<Bounds>,
}

/// The cycles of one iteration along a loop's likeliest path.
#[derive(Clone, Debug, Serialize)]
pub struct Bounds {
    /// The blocks of that path.
    pub path: Vec<usize>,
    /// Its instructions.
    pub instructions: usize,
    /// As scheduled, issuing in order with every branch predicted.
    pub scheduled: f64,
    /// The longest chain of results from one iteration to the next, through registers and memory.
    pub latency: f64,
    /// The instructions over the issue width.
    pub issue_slots: f64,
    /// The queue for the busiest pipes or divider.
    pub pipes: f64,
    /// Their names.
    pub busiest: String,
    /// The share of the iterations that the three bounds count, and have been multiplied by. It is below 1 if the
    /// loop beat those of its steady state, by leaving the path or by overlapping with the code around it.
    pub steady_share: f64,
}

impl Function {
    /// Its label or, if nothing jumps to it, its number.
    pub(crate) fn block_name(&self, index: usize) -> String {
        self.blocks[index].label.clone().unwrap_or_else(|| format!("block {index}"))
    }
}

/// A block of the final code.
#[derive(Clone, Debug, Serialize)]
pub struct Block {
    /// Its label in the assembly, if anything jumps to it.
    pub label: Option<String>,
    /// The blocks that may follow, as indices.
    pub successors: Vec<usize>,
    /// How many loops hold it.
    pub loop_depth: u32,
    /// How often it is expected to run for each call.
    pub frequency: f32,
    /// How often it ran.
    pub runs: Option<u64>,
    /// How it compares with its best order, if it ran.
    pub optimum: Option<Optimum>,
    /// Those that have any assembly.
    pub instructions: Vec<Instruction>,
    /// The longest chain of dependences among them.
    pub critical_path: Vec<u32>,
}

/// A machine instruction.
#[derive(Clone, Debug, Serialize)]
pub struct Instruction {
    /// Its number.
    pub id: u32,
    /// Its lines of assembly. A conditional move or a far access has several.
    pub text: Vec<String>,
    /// Its source.
    pub place: Option<Place>,
    /// Why the back end added it: `copy`, `spill`, `reload`, `rematerialised`, `clone` or `callee_save`.
    pub origin: Option<&'static str>,
    /// The [`Variable`] that it spills, reloads or computes again.
    pub owner: Option<String>,
    /// The registers that it writes and reads, in that order.
    pub operands: Vec<Operand>,
    /// When it issues, from the start of its block; in a loop, once that has settled.
    pub cycle: u32,
    /// The pipe that takes it, as an index.
    pub pipe: usize,
    /// Cycles until anything can use its result.
    pub latency: u32,
    /// What kept it from issuing sooner.
    pub wait: Option<Wait>,
    /// The instructions of its block that must come first.
    pub dependences: Vec<Dependence>,
    /// Why each scheduler put it where it did.
    pub picks: Vec<Pick>,
    /// How often it ran.
    pub runs: Option<u64>,
    /// The misses of all those runs, the costliest first.
    pub misses: Vec<Missed>,
}

/// A register in an instruction.
#[derive(Clone, Debug, Serialize)]
pub struct Operand {
    /// Its name.
    pub register: &'static str,
    /// Whether it is written.
    pub is_result: bool,
    /// The virtual register in it.
    pub value: Option<u32>,
    /// The source variable in it.
    pub variable: Option<String>,
}

/// Why an instruction is late.
#[derive(Clone, Debug, Serialize)]
pub struct Wait {
    /// The cycles before it in which nothing issued; 0 if it only missed a free slot.
    pub stall: u32,
    /// `alu`, `load`, `multiply`, `float` or `divide` for an operand; `store` for one in memory; `divider` or `pipe` for a busy unit.
    pub cause: &'static str,
    /// The register that it waited for.
    pub register: Option<&'static str>,
    /// The instruction that writes that.
    pub producer: Option<u32>,
}

/// An edge of a block's dependence graph.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Dependence {
    /// The earlier instruction.
    pub on: u32,
    /// The least distance in cycles; 0 if only the order matters.
    pub latency: u32,
}

/// A scheduler's choice of an instruction.
#[derive(Clone, Debug, Serialize)]
pub struct Pick {
    /// The pass.
    pub pass: &'static str,
    /// The cycle that it planned.
    pub cycle: u32,
    /// The rule that decided.
    pub reason: &'static str,
    /// The first few of the other instructions that were ready.
    pub rivals: Vec<u32>,
    /// The instructions that were picked while this one was ready, the first few, each with the
    /// rule that decided.
    pub overtaken_by: Vec<(u32, &'static str)>,
}

/// One scheduler's way through one block.
#[derive(Clone, Debug, Serialize)]
pub struct Schedule {
    /// The pass.
    pub pass: &'static str,
    /// The number that the block had in that pass.
    pub block: u32,
    /// Whether the pass left the instructions in this order. A later pass may still move them.
    pub is_kept: bool,
    /// In the order in which they were made.
    pub picks: Vec<Picked>,
}

/// An instruction of a [`Schedule`].
#[derive(Clone, Debug, Serialize)]
pub struct Picked {
    /// Its number, which it keeps in the final code.
    pub id: u32,
    /// As machine IR before allocation, and as assembly after.
    pub text: String,
    /// Its source.
    pub place: Option<Place>,
    /// The first pick at which the log has it as ready, as an index. It stays ready until its own.
    pub ready_from: usize,
    /// The cycle that was planned for it.
    pub cycle: u32,
    /// The cycles before that in which nothing issued.
    pub stalled: u32,
    /// The rule that decided.
    pub reason: &'static str,
}

/// An instruction before allocation.
#[derive(Clone, Debug, Serialize)]
pub struct Point {
    /// Its number, which it keeps in the final code.
    pub id: u32,
    /// As machine IR.
    pub text: String,
    /// Its source.
    pub place: Option<Place>,
    /// The number of its block, which is not that of the final code.
    pub block: u32,
    /// How many integer and floating-point values are live before it.
    pub pressure: [u32; 2],
}

/// A virtual register.
#[derive(Clone, Debug, Serialize)]
pub struct Value {
    /// Its number.
    pub id: u32,
    /// Its variable's name, or its number and source.
    pub name: String,
    /// As in [`Peak`].
    pub class: &'static str,
    /// The first and last of each stretch of [`Function::points`] before which it is live.
    pub ranges: Vec<[usize; 2]>,
    /// The registers that it or its pieces have in the final code.
    pub registers: Vec<&'static str>,
    /// Whether it or a piece of it is stored to or loaded from a spill slot.
    pub is_spilled: bool,
}

/// One attempt to colour an interference graph.
#[derive(Clone, Debug, Serialize)]
pub struct Round {
    /// The values, each with how many colours it may take.
    pub nodes: Vec<(u32, usize)>,
    /// Those colours: each set of registers, with the values that may take just these.
    pub palettes: Vec<(Vec<&'static str>, Vec<u32>)>,
    /// The pairs that may not share a register.
    pub edges: Vec<[u32; 2]>,
    /// The pairs that a move joins.
    pub moves: Vec<[u32; 2]>,
    /// What was done, in order.
    pub steps: Vec<Step>,
}

/// A step of colouring.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    /// `simplify`, `fold` or `push` put `value` on the stack, and `pop` takes it off; `victim` takes it
    /// out of the graph; `coalesce` merges it into `other`; `freeze`; `spill`; `rematerialise`; `assign`.
    pub action: &'static str,
    /// The value acted on.
    pub value: u32,
    /// The other value.
    pub other: Option<u32>,
    /// The colour that it got.
    pub register: Option<&'static str>,
    /// As a sentence.
    pub text: String,
}

/// An entry of the decision log.
#[derive(Clone, Debug, Serialize)]
pub struct Decision {
    /// The pass that made it.
    pub pass: &'static str,
    /// As a sentence, with the names of variables.
    pub text: String,
    /// The values that it mentions.
    pub values: Vec<u32>,
    /// The instructions that it mentions.
    pub instructions: Vec<u32>,
}

/// How good the code is that a search found for one block.
#[derive(Clone, Debug, Serialize)]
pub struct Search {
    /// The pass that searched.
    pub pass: &'static str,
    /// The number that the block had in that pass.
    pub block: u32,
    /// What the code takes in the model.
    pub cycles: u32,
    /// Nothing in the model takes less. If this equals `cycles`, the code is proved optimal.
    pub lower_bound: u32,
    /// The work that was spent.
    pub steps: u64,
    /// What was open to choice, and how it was timed.
    pub model: &'static str,
}

/// A function's text after a pass.
#[derive(Clone, Debug, Serialize)]
pub struct Stage {
    /// The pass.
    pub pass: &'static str,
    /// IR or machine IR.
    pub text: String,
    /// For each line of that, its line in the function's own file, or 0.
    pub lines: Vec<u32>,
    /// By the index of a line, its source if that is in another file, such as a header.
    pub elsewhere: BTreeMap<usize, Place>,
    /// For each line of machine IR, the number of its instruction. It is empty for IR.
    pub instructions: Vec<Option<u32>>,
}
