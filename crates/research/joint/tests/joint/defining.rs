//! For each technique, a property that sets it apart from the baselines `pre` and `post`.

use crate::support::*;
use mcc_joint::dag::Order;
use mcc_joint::{Event, Technique, dag_driven, mris, pinter, rs, ssg, ursa};
use mcc_mir::{Block, Function, Log, Op, VReg};
use mcc_sched::{Graph, critical_path};
use mcc_schedulers::{raser, region};
use mcc_target::{Core, RegClass, Registers, Target};
use std::collections::BTreeSet;

fn core(name: &str) -> &'static Core {
    Core::built_in(name).unwrap()
}

/// Copies `count` numbers, each through a slow multiplication. If `eager`, all the loads come first.
fn copies(count: usize, eager: bool) -> Function {
    let load = |n: usize| format!("a{n}x = ld p, {};", 8 * n);
    let finish = |n: usize| format!("b{n}x = mul a{n}x, a{n}x; sd p, b{n}x, {};", 8 * n + 800);
    let body: String = if eager {
        (0..count).map(load).chain((0..count).map(finish)).collect()
    } else {
        (0..count).map(|n| load(n) + &finish(n)).collect()
    };
    parse(&format!("p = entry; {body} return p"))
}

/// The longest path of an allocated block, false dependences included.
fn critical_path(function: &Function, core: &Core) -> u32 {
    let (mut graph, insts) = (Graph::default(), &code(function)[1..]);
    graph.build(function, insts, false);
    let mut heights = vec![0; insts.len()];
    for node in (0..insts.len()).rev() {
        let paths = graph.successors(node, core).map(|(next, latency)| heights[next] + latency);
        heights[node] = paths.max().unwrap_or(0);
    }
    heights.into_iter().max().unwrap()
}

fn reloads(function: &Function) -> usize {
    function.insts().filter(|inst| inst.op == Op::Reload).count()
}

fn sequence_edges(log: &Log) -> usize {
    count(log, |event| matches!(event, Event::Sequenced { .. }))
}

#[test]
fn rs_fits_the_registers_and_leaves_a_dag_that_fits_alone() {
    let (function, core) = (copies(8, true), core("wide6"));
    assert_eq!(rs::saturation(&dag_of(&function, core), RegClass::Int), 8, "`p` only passes through");
    let (roomy, log) = scheduled(rs::schedule, &function, core, 9);
    assert_eq!((max_live(&roomy), sequence_edges(&log)), (9, 0));
    let (tight, log) = scheduled(rs::schedule, &function, core, 4);
    assert!(max_live(&tight) == 4 && sequence_edges(&log) > 0);
    assert!(
        max_live(&function) > 4 && max_live(&scheduled(critical_path::schedule, &function, core, 4).0) > 4
    );
}

#[test]
fn mris_stays_within_its_lineages_whatever_the_latencies() {
    let tree = "p = entry; a = ld p, 0; b = ld p, 8; c = ld p, 16; d = ld p, 24; e = ld p, 32; f = ld p, 40; \
                g = mul a, b; h = div g, c; i = add h, d; j = add i, e; k = add j, f; return k, p";
    let function = parse(tree);
    let (_, lineages) = mris::sequence(&mut dag_of(&function, Core::u74()), &mut Log::default());
    let bound = lineages.len() + 1;
    assert_eq!(bound, 3, "the sum, the loads fused, and `p`");
    let orders = |scheduler: mcc_testing::schedules::Scheduler| -> Vec<Function> {
        Core::built_in_names().map(|name| scheduled(scheduler, &function, core(name), 32).0).collect()
    };
    let (own, by_latency) = (orders(mris::schedule), orders(critical_path::schedule));
    assert!(own.iter().all(|it| max_live(it) <= bound && code(it) == code(&own[0])));
    assert!(max_live(&function) > bound && by_latency.iter().all(|it| max_live(it) > bound));
}

#[test]
fn ursa_fits_both_supplies_before_it_schedules() {
    let function = copies(8, true);
    for name in Core::built_in_names() {
        let mut dag = dag_of(&function, core(name));
        let guide = Order::present(&dag);
        let slots =
            ursa::allot(&mut dag, core(name), guide, mcc_target::PerClass::all(8), &mut Log::default()).slots;
        assert!(slots.len() <= core(name).issue_width() as usize);
        assert!(slots.iter().all(|chain| chain.is_sorted_by(|&a, &b| dag.reach().reaches(a, b))));
    }
    let (after, log) = allocated(ursa::allocate, &function, core("wide6"), 5);
    assert!(count(&log, |event| matches!(event, Event::ExcessiveValues { .. })) > 0);
    let chains = log.events().filter_map(|it| if let Event::Chain(chain) = it { Some(chain) } else { None });
    assert_eq!((chains.count(), reloads(&after)), (4, 0));
    for baseline in BASELINES {
        assert!(reloads(&allocated(baseline, &function, core("wide6"), 5).0) > 0);
    }
}

#[test]
fn splitting_loads_less_than_spilling() {
    // No order spares `x` from living through the crowd in the middle.
    let function = parse(
        "p = entry; x = ld p, 0; y = xori x, 1; z = add y, x; a = ld z, 0; b = ld z, 8; c = add a, b; \
         d = xor a, b; e = mul c, a; f = mul d, e; g = add f, c; h = add g, x; i = xor h, x; j = mul i, x; return j",
    );
    let loads = |technique| reloads(&allocated(technique, &function, Core::u74(), 3).0);
    let split = loads(ursa::allocate_splitting);
    assert_eq!(split, 1);
    assert!([ursa::allocate, pre, post].into_iter().all(|other| loads(other) > split));
}

#[test]
fn pinter_drops_parallel_edges_before_it_spills() {
    let function = copies(6, false);
    let dropped = |registers| {
        let (after, log) = allocated(pinter::allocate, &function, Core::u74(), registers);
        assert_eq!(reloads(&after), 0);
        count(&log, |event| matches!(event, Event::ParallelEdgeDropped(..)))
    };
    assert!(dropped(3) > 0 && dropped(32) == 0);
}

/// The pairs of values that the present order makes interfere, in the first graph of `log`.
fn first_graph(log: &Log) -> BTreeSet<[VReg; 2]> {
    let graph = log
        .events()
        .find_map(|it| if let mcc_regalloc::Event::Graph { edges, .. } = it { Some(edges) } else { None });
    graph.unwrap().iter().copied().collect()
}

#[test]
fn shuffling_a_block_leaves_the_graph_of_ssg_unchanged() {
    let (function, core) = (copies(4, false), Core::u74());
    let shuffles: Vec<_> = (1..12)
        .map(|seed| {
            scheduled(
                |it, target, log| mcc_schedulers::random::schedule(it, target, seed, log),
                &function,
                core,
                32,
            )
            .0
        })
        .collect();
    let distinct = |graph: &dyn Fn(&Function) -> BTreeSet<[VReg; 2]>| {
        BTreeSet::from_iter(shuffles.iter().map(graph)).len()
    };
    let whole_graph = |shuffled: &Function| {
        let dag = dag_of(shuffled, core);
        let removable = ssg::removable_interferences(&dag).into_iter().map(|(a, b)| dag.pair(a, b));
        let mut graph = first_graph(&allocated(ssg::allocate, shuffled, core, 32).1);
        graph.extend(removable.map(|[a, b]| [a.min(b), a.max(b)]));
        graph
    };
    assert_eq!(distinct(&whole_graph), 1);
    for baseline in BASELINES {
        assert!(distinct(&|shuffled| first_graph(&allocated(baseline, shuffled, core, 32).1)) > 1);
    }
}

#[test]
fn ssg_adds_edges_instead_of_spilling() {
    let (function, core) = (copies(6, true), core("wide6"));
    assert_eq!(sequence_edges(&allocated(ssg::allocate, &function, core, 32).1), 0);
    let (after, log) = allocated(ssg::allocate, &function, core, 4);
    assert!(sequence_edges(&log) > 0 && reloads(&after) == 0);
    assert!(BASELINES.into_iter().all(|baseline| reloads(&allocated(baseline, &function, core, 4).0) > 0));
}

#[test]
fn dag_driven_keeps_the_critical_path_of_independent_chains() {
    let (function, core) = (copies(10, false), Core::u74());
    let path = |technique: Technique| critical_path(&allocated(technique, &function, core, 32).0, core);
    assert_eq!(path(dag_driven::allocate), critical_path(&function, core));
    assert!(BASELINES.into_iter().all(|baseline| path(baseline) > path(dag_driven::allocate)));
}

#[test]
fn rassg_and_regssg_both_move_code_but_only_regssg_crowds_a_region() {
    // The first block stalls, and the last has work to spare whose results are stored at once.
    let work: String =
        (0..12).map(|n| format!("w{n}x = addi a, {n}; sd p, w{n}x, {};", 16 + 8 * n)).collect();
    let before = parse(&format!(
        "p, a = entry; q = ld p, 0; r = ld q, 0; x = ld r, 0; bne x, zero -> left, right; \
         left:; y = addi x, 1; jump y -> join; right:; jump x -> join; join(z):; {work} return z"
    ));
    let (core, count) = (Core::u74(), 6);
    let outcome = |scheduler: fn(&mut Function, &Target, &mut Log), technique: Technique| {
        let mut function = before.clone();
        let target = Target::new(core, Registers::first(count, count));
        scheduler(&mut function, &target, &mut Log::default());
        assert_eq!(mcc_sched::check_global(&before, &function), Ok(()));
        let has_moved = function[Block::ENTRY].insts.len() > before[Block::ENTRY].insts.len();
        (has_moved, reloads(&allocated(technique, &function, core, count).0) > 0)
    };
    assert_eq!(outcome(raser::schedule, ssg::allocate), (true, false));
    assert_eq!(outcome(region::schedule, ssg::allocate), (true, true));
    assert_eq!(BASELINES.map(|baseline| outcome(|_, _, _| {}, baseline)), [(false, false); 2]);
}
