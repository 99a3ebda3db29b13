//! Every pass, and the order in which each level runs them.
//!
//! A pass runs no other. Where one leaves work for others, its row says which follow it.

use crate::level::Level;
use crate::machine::{self, MachinePass};
use mcc_opt::Stage::{BottomUp, Functions, Local, Module};
use mcc_opt::{ModulePass, Pass, Stage, control, interprocedural, loops, memory, scalar, transform};

/// What one level does, from the front end's IR to code that is ready to emit. The fields are in order.
pub(crate) struct Pipeline {
    /// Scalar optimisation and inlining.
    pub scalar: &'static [Stage<'static>],
    /// Follows [`LOWER_AGGREGATES`], in the functions that pass structures.
    pub after_aggregates: &'static [Pass],
    /// Loop optimisation, once nothing more will be inlined.
    pub loops: &'static [Stage<'static>],
    /// If there are any, each hot function is tried with each of these, and keeps the best.
    pub loop_shapes: &'static [LoopShape],
    /// Follows [`LEGALISE`], where that has added code. Then come [`SOFTEN`], [`SAVE_ACROSS_SETJMP`] and [`SELECT`].
    pub after_legalising: &'static [Pass],
    /// The passes on machine IR.
    pub machine: &'static [MachinePass],
}

pub(crate) fn pipeline(level: Level) -> &'static Pipeline {
    match level {
        Level::O0 => &O0,
        Level::O1 => &O1,
        Level::O2 => &O2,
        Level::O3 => &O3,
        Level::Os => &OS,
    }
}

/// Locals stay in the frame, where a debugger can always read and change them.
const O0: Pipeline = Pipeline {
    scalar: &[Module(ALWAYS_INLINE), Local(&[CLEAN_FLOW, DEAD_CODE, COMPACT]), Module(DEAD_SYMBOLS)],
    after_aggregates: &[],
    loops: &[],
    loop_shapes: &[],
    after_legalising: &[],
    machine: &[SCHEDULE, ALLOCATE, PROMOTE, EXPAND, FRAME, PROBES, LAYOUT, POST_SCHEDULE],
};

/// Inlining, and one round of the passes that gain most.
#[rustfmt::skip]
const O1: Pipeline = Pipeline {
    scalar: &[
        Module(DEAD_SYMBOLS),
        Local(&[ENTER_SSA]),
        BottomUp(&[INLINE.rounds(1).finally(&[SIMPLIFY, DEAD_CODE, CLEAN_FLOW, SROA]), LOADS, DEAD_CODE, CLEAN_FLOW, THREAD, IF_CONVERT, DEAD_CODE, COMPACT]),
        Local(&[CONSTANT_TESTS]),
        Module(DEAD_SYMBOLS),
    ],
    loops: &[Functions(&[ROTATE, HOIST, CLEAN_FLOW, LOG_LOADS])],
    ..O2
};

#[rustfmt::skip]
const O2: Pipeline = Pipeline {
    scalar: &[
        Module(DEAD_SYMBOLS),
        Local(&[ENTER_SSA, ROTATE_CALL_TABLES]),
        Module(SPECIALISE), Module(DEAD_SYMBOLS), Module(ARGUMENTS), Module(GLOBALS),
        BottomUp(&[
            INDIRECT_CALLS, INLINE, LOADS, CLEAN_FLOW, THREAD, MERGE_TESTS,
            PROPAGATE, DEAD_CODE, CLEAN_FLOW, TAIL_RECURSION, COMPACT,
        ]),
        Local(&[CONSTANT_TESTS]),
        Module(DEAD_SYMBOLS), Module(ARGUMENTS), Module(GLOBALS), Module(SWITCH_TABLES),
        Functions(&[
            INLINE_RECURSION, SROA, LOADS, DEAD_CODE, CLEAN_FLOW, THREAD, COMMON_CODE, IF_CONVERT, DEAD_STORES,
        ]),
        Module(BIT_SERIAL),
        Local(&[NARROW, PAIR_DIVISIONS, SINK, THREAD_SWITCHES, SIMPLIFY, DEAD_CODE, CLEAN_FLOW, COMPACT]),
        Module(DEAD_SYMBOLS),
    ],
    after_aggregates: &[SROA, SIMPLIFY, DEAD_CODE],
    loops: &[Functions(&[CANONICAL_LOOPS, NESTS, JAM, LOOP_BODIES, UNROLL_WALKS, UNROLL, FINISH_LOOPS]), Module(ALIGN_ARRAYS)],
    loop_shapes: &[],
    after_legalising: &[SIMPLIFY, DEAD_CODE],
    machine: &[PRE_SPILL, SCHEDULE, ALLOCATE, PROMOTE, EXPAND, FRAME, PROBES, LAYOUT, POST_SCHEDULE],
};

#[rustfmt::skip]
const O3: Pipeline = Pipeline {
    loops: &[Functions(&[CANONICAL_LOOPS]), Module(ALIGN_ARRAYS)],
    // Each shape follows `COUNT_TRIPS`. A cold function gets the first.
    loop_shapes: &[
        LoopShape { name: "loops as at -O2", scale: 1, needs_profile: false, passes: &[NESTS, JAM, LOOP_BODIES, UNROLL_WALKS, UNROLL, FINISH_LOOPS] },
        LoopShape { name: "loops rolled", scale: 1, needs_profile: true, passes: &[NESTS, LOOP_BODIES, FINISH_LOOPS] },
        LoopShape { name: "loops jammed and unrolled twice as far", scale: 2, needs_profile: false, passes: EAGER },
        LoopShape { name: "loops jammed and unrolled four times as far", scale: 4, needs_profile: false, passes: EAGER },
    ],
    machine: &[PRE_SPILL, SCHEDULE, PIPELINE, ALLOCATE, PROMOTE, EXPAND, FRAME, PROBES, LAYOUT, POST_SCHEDULE, SEARCH],
    ..O2
};

/// The scalar passes of `-O2`, whose settings now keep them from growing the code.
const OS: Pipeline =
    Pipeline { loops: &[Functions(&[ROTATE, HOIST, FLATTEN, REDUCE_STRENGTH, CLEAN_FLOW])], ..O2 };

/// Brings a function from the front end into SSA form. Simplifying makes more offsets constant.
const ENTER_SSA: Pass = Pass::all(&[SROA, SIMPLIFY, DEAD_CODE, SROA, CLEAN_FLOW, TAIL_RECURSION, COMPACT]);

/// Gives loops the form that the other passes expect, and takes out of them what need not be there.
#[rustfmt::skip]
const CANONICAL_LOOPS: Pass = Pass::all(&[CARRY_ELEMENTS, SHIFT_COUNTERS, ROTATE, HOIST, FUSE, UNSWITCH, PEEL, CLOSED_FORM, VERSION_BOUNDS]);

/// Changes which loops there are.
#[rustfmt::skip]
const NESTS: Pass = Pass::all(&[FLATTEN, SPLIT, LOOP_IDIOMS, RECIPROCALS, WIDEN_INDICES, UNSWITCH_NESTS, VERSION, LOOK_AHEAD, JAM_COLUMNS]);

/// Makes a trip cheaper.
const LOOP_BODIES: Pass =
    Pass::all(&[CARRY, QUOTIENTS, REMAINDERS, LOG_LOADS, REDUCE_STRENGTH, WIDEN, REGROUP]);

const FINISH_LOOPS: Pass =
    Pass::all(&[LOW_BITS, GUARD_DIVISIONS, ROTATIONS, EARLY_ADDRESSES, DEAD_CODE, CLEAN_FLOW]);

/// The loops of `-O2`, with more tests that let the loads of the copies pass their stores.
const EAGER: &[Pass] =
    &[NESTS, JAM, LOOP_BODIES, UNROLL_WALKS, UNROLL_WITH_TESTS, UNROLL_LEFT_OVERS, HOIST, FINISH_LOOPS];

/// Folds what copying a loop has made constant, and joins the blocks of the copies.
const TIDY: &[Pass] = &[CLEAN_FLOW, SIMPLIFY, DEAD_CODE, CLEAN_FLOW];

/// The same, where a trip may load what the last one, or the last copy, has loaded or stored.
const TIDY_LOADS: &[Pass] = &[CLEAN_FLOW, LOADS, DEAD_CODE, CLEAN_FLOW];

/// One way to transform the loops of a function.
pub(crate) struct LoopShape {
    pub name: &'static str,
    /// How many times the usual number of copies a loop may get.
    pub scale: u32,
    /// It wins only on short loops, and a guess that a loop is short costs too much when it is wrong.
    pub needs_profile: bool,
    pub passes: &'static [Pass],
}

/// Declares a constant for each pass, and a list of them all.
macro_rules! passes {
    ($(#[$doc:meta])* $visibility:vis $list:ident: $kind:ty { $($name:ident = $pass:expr;)* }) => {
        $(pub(crate) const $name: $kind = $pass;)*
        $(#[$doc])* $visibility const $list: &[$kind] = &[$($name),*];
    };
}

passes! {
    /// The passes on one function of IR.
    pub FUNCTION_PASSES: Pass {
        // Scalar replacement of aggregates, and SSA construction (mem2reg).
        SROA = Pass::new("sroa", memory::sroa::run);
        // Global value numbering, with constant folding and the algebraic rules.
        SIMPLIFY = Pass::new("simplify", scalar::value_numbering::run);
        // Sparse conditional propagation of constants and ranges.
        PROPAGATE = Pass::new("propagate", scalar::propagate::run);
        CONSTANT_TESTS = Pass::followed("constant-tests", scalar::constant_tests::run, TIDY);
        NARROW = Pass::new("narrow", scalar::narrow::run);
        PAIR_DIVISIONS = Pass::new("pair-divisions", scalar::divisions::run);
        SINK = Pass::new("sink", scalar::sink::run);
        LOADS = Pass::new("loads", memory::loads::run);
        DEAD_STORES = Pass::new("dead-stores", memory::dead_stores::run);
        DEAD_CODE = Pass::new("dead-code", scalar::dead_code::run);
        CLEAN_FLOW = Pass::new("clean-flow", control::clean::run);
        // Jump threading.
        THREAD = Pass::followed("thread", control::thread::run, &[CLEAN_FLOW]).rounds(3);
        THREAD_SWITCHES = Pass::followed("thread-switches", control::thread::run_on_switches, &[CLEAN_FLOW]);
        MERGE_TESTS = Pass::followed("merge-tests", control::if_convert::merge_tests, &[CLEAN_FLOW]).rounds(4);
        IF_CONVERT = Pass::followed("if-convert", control::if_convert::run, &[CLEAN_FLOW]).rounds(4);
        COMMON_CODE = Pass::followed("common-code", control::common_code::run, &[CLEAN_FLOW]);
        TAIL_RECURSION = Pass::new("tail-recursion", control::tail_recursion::run);
        INDIRECT_CALLS = Pass::followed("indirect-calls", interprocedural::inline::has_indirect_call, &[CLEAN_FLOW, SROA, SIMPLIFY, DEAD_CODE]);
        // The second round takes the calls that the first brought in, or made direct.
        INLINE = Pass::followed("inline", interprocedural::inline::run, &[CLEAN_FLOW, SROA, INDIRECT_CALLS]).rounds(2);
        INLINE_RECURSION = Pass::followed("inline-recursion", interprocedural::inline::run_on_recursion, &[CLEAN_FLOW]);
        INLINE_REQUIRED = Pass::new("inline-required", interprocedural::inline::run_required);
        COMPACT = Pass::new("compact", transform::clone::compact);
        ROTATE = Pass::followed("rotate", loops::rotate::run, TIDY_LOADS);
        // Loop-invariant code motion. It promotes memory to new slots, which `SROA` turns into values.
        HOIST = Pass::followed("hoist", loops::hoist::run, &[SROA, DEAD_CODE, CLEAN_FLOW]);
        UNSWITCH = Pass::followed("unswitch", loops::unswitch::run, TIDY);
        PEEL = Pass::followed("peel", loops::peel::run, TIDY).rounds(2);
        // The loop round one that has gone may go too.
        CLOSED_FORM = Pass::followed("closed-form", loops::closed_form::run, &[CLEAN_FLOW, SIMPLIFY, DEAD_CODE, CLEAN_FLOW, HOIST, UNSWITCH])
            .rounds(8);
        COUNT_TRIPS = Pass::new("count-trips", loops::trips::run);
        // Full unrolling. Indices become constants, so small arrays can be registers and more loads are known.
        FLATTEN = Pass::followed("flatten", loops::flatten::run, TIDY).rounds(3)
            .finally(&[SROA, LOADS, DEAD_STORES, HOIST, PROPAGATE, CLEAN_FLOW]);
        ROTATE_CALL_TABLES = Pass::followed("rotate-call-tables", loops::call_tables::rotate, TIDY).finally(&[FLATTEN_CALL_TABLES]);
        FLATTEN_CALL_TABLES = Pass::followed("flatten-call-tables", loops::call_tables::flatten, TIDY).finally(&[SROA, SIMPLIFY, DEAD_CODE]);
        SHIFT_COUNTERS = Pass::new("shift-counters", loops::shift_counters::run);
        LOOP_IDIOMS = Pass::new("loop-idioms", loops::idioms::run);
        RECIPROCALS = Pass::followed("reciprocals", loops::reciprocals::run, &[HOIST, SIMPLIFY, DEAD_CODE]);
        UNSWITCH_NESTS = Pass::followed("unswitch-nests", loops::unswitch::run_on_nests, TIDY).finally(&[HOIST, CLEAN_FLOW]);
        VERSION_BOUNDS = Pass::followed("version-bounds", loops::version::run_on_bounds, TIDY).finally(&[HOIST]);
        VERSION = Pass::followed("version", loops::version::run, TIDY)
            .finally(&[HOIST, LOADS, OVERWRITTEN_STORES, DEAD_CODE, CLEAN_FLOW, HOIST, RECIPROCALS]);
        LOOK_AHEAD = Pass::followed("look-ahead", loops::look_ahead::run, &[SROA, CLEAN_FLOW, LOADS, DEAD_CODE, CLEAN_FLOW]);
        SPLIT = Pass::followed("split", loops::split::run, TIDY).finally(&[HOIST, CLOSED_FORM]);
        CARRY = Pass::followed("carry", loops::carry::run, &[SROA, SIMPLIFY, DEAD_CODE]);
        CARRY_ELEMENTS = Pass::followed("carry-elements", loops::carry::run_on_elements, &[SROA, SIMPLIFY, DEAD_CODE]);
        REMAINDERS = Pass::new("remainders", scalar::remainders::run);
        JAM_COLUMNS = Pass::followed("jam-columns", loops::jam::run_on_columns, TIDY).finally(&[LOADS, DEAD_STORES, DELAY_STORES]);
        FUSE = Pass::followed("fuse", scalar::fuse::run, &[DEAD_CODE]);
        LOG_LOADS = Pass::new("log-loads", loops::hoist::log_loads_left);
        JAM = Pass::followed("jam", loops::jam::run, TIDY).finally(&[LOADS, DEAD_STORES, DELAY_STORES]);
        OVERWRITTEN_STORES = Pass::new("overwritten-stores", loops::stores::remove_overwritten);
        DELAY_STORES = Pass::new("delay-stores", loops::stores::delay);
        REDUCE_STRENGTH = Pass::followed("reduce-strength", loops::reduce::run, &[DEAD_CODE, REPLACE_TESTS]);
        // Linear function test replacement.
        REPLACE_TESTS = Pass::followed("replace-tests", loops::reduce::replace_tests, TIDY_LOADS);
        WIDEN_INDICES = Pass::followed("widen-indices", loops::indices::run, TIDY);
        EARLY_ADDRESSES = Pass::new("early-addresses", loops::addresses::run);
        ROTATIONS = Pass::new("rotations", scalar::rotations::run);
        REGROUP = Pass::new("regroup", loops::regroup::run);
        WIDEN = Pass::followed("widen", loops::widen::run, TIDY);
        UNROLL = Pass::followed("unroll", loops::unroll::run, TIDY_LOADS);
        UNROLL_WALKS = Pass::followed("unroll-walks", loops::walks::run, TIDY_LOADS);
        LOW_BITS = Pass::followed("low-bits", loops::low_bits::run, TIDY_LOADS);
        QUOTIENTS = Pass::followed("quotients", scalar::quotients::run, &[SIMPLIFY, DEAD_CODE, HOIST]);
        GUARD_DIVISIONS = Pass::new("guard-divisions", control::guard_divisions::run);
        UNROLL_LEFT_OVERS = Pass::followed("unroll-left-overs", loops::unroll::run_on_left_overs, TIDY_LOADS);
        UNROLL_WITH_TESTS = Pass::followed("unroll-with-tests", loops::unroll::run_with_tests, TIDY_LOADS);
    }
}

/// The passes that `-fno-unroll-loops` turns off. It turns off `PIPELINE` too.
pub(crate) const UNROLLING: [Pass; 9] = [
    ROTATE_CALL_TABLES,
    FLATTEN,
    LOOK_AHEAD,
    JAM_COLUMNS,
    JAM,
    UNROLL,
    UNROLL_WALKS,
    UNROLL_WITH_TESTS,
    UNROLL_LEFT_OVERS,
];

passes! {
    /// The passes on a whole module of IR.
    pub MODULE_PASSES: ModulePass {
        ALWAYS_INLINE = ModulePass::new("always-inline", interprocedural::inline::run_required_on_module);
        GLOBALS = ModulePass::new("globals", interprocedural::globals::run);
        ARGUMENTS = ModulePass::new("arguments", interprocedural::arguments::run);
        SPECIALISE = ModulePass::new("specialise", interprocedural::specialise::run);
        SWITCH_TABLES = ModulePass::new("switch-tables", control::switch_tables::run);
        ALIGN_ARRAYS = ModulePass::new("align-arrays", memory::align_arrays::run);
        BIT_SERIAL = ModulePass::new("bit-serial", loops::bit_serial::run);
        // An unused `static` function may refer to a symbol that nothing defines, so this must run.
        DEAD_SYMBOLS = ModulePass::new("dead-symbols", interprocedural::dead_symbols::run).required();
    }
}

passes! {
    /// The steps that change one form into the next, which every level takes if the function and the machine need them.
    LOWERING_STEPS: &str {
        FRONT_END = "front-end";
        LOWER_AGGREGATES = "lower-aggregates";
        LEGALISE = "legalise";
        SOFTEN = "soften";
        SAVE_ACROSS_SETJMP = "save-across-setjmp";
        SELECT = "select";
    }
}

passes! {
    MACHINE_PASSES: MachinePass {
        PRE_SPILL = MachinePass::new("pre-spill", machine::pre_spill);
        SCHEDULE = MachinePass::new("schedule", machine::schedule)
            .optional(|it| it.phases.backend.scheduler.is_some()).checked(machine::check_schedule);
        PIPELINE = MachinePass::new("pipeline", machine::pipeline)
            .optional(|it| it.phases.pipelines && it.phases.backend.scheduler.is_some() && it.options.unroll_loops)
            .checked(machine::check_pipelines);
        ALLOCATE = MachinePass::new("allocate", machine::allocate).checked(machine::check_allocation);
        PROMOTE = MachinePass::new("promote", machine::promote).only_if(|it| it.plan.is_some());
        EXPAND = MachinePass::new("expand", machine::expand);
        FRAME = MachinePass::new("frame", machine::frame);
        PROBES = MachinePass::new("probes", machine::probes).only_if(|it| it.options.make_profile);
        LAYOUT = MachinePass::new("layout", machine::layout);
        POST_SCHEDULE = MachinePass::new("post-schedule", machine::post_schedule)
            .optional(|it| it.phases.backend.post_scheduler.is_some()).checked(machine::check_schedule);
        SEARCH = MachinePass::new("search", machine::search)
            .optional(|it| it.phases.searches && it.phases.backend.post_scheduler.is_some())
            .checked(machine::check_schedule);
    }
}

/// The passes after which functions can be printed.
pub fn pass_names() -> Vec<&'static str> {
    let mut names = LOWERING_STEPS.to_vec();
    names
        .splice(1..1, FUNCTION_PASSES.iter().map(|it| it.name).chain(MODULE_PASSES.iter().map(|it| it.name)));
    names.extend(MACHINE_PASSES.iter().map(|it| it.name));
    names
}
