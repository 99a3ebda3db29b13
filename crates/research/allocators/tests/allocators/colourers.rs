//! What sets each graph colourer apart from the baseline, `chaitin`.

use mcc_allocators::{ls_range, pbqp, priority};
use mcc_mir::{Function, Log, Op, VReg};
use mcc_regalloc::rounds::{self, Outcome};
use mcc_regalloc::{Allocator, Event, Settings, SpillRule, briggs, chaitin, irc};
use mcc_target::Reg;
use mcc_testing::allocations::{Run, parse, registers, textbook_example};

const WITH_A_STACK: [Allocator; 4] = [chaitin::allocate, briggs::allocate, irc::allocate, pbqp::allocate];

#[test]
fn the_log_replays_the_stack() {
    for allocate in WITH_A_STACK {
        let run = Run::new(allocate, &textbook_example(), registers(3));
        let (mut graph, mut stack) = (Vec::new(), Vec::new());
        for event in run.log.clone().take_events() {
            let event = match event.get() {
                Some(&mcc_allocators::Event::Folded(vreg, degree)) => &Event::Simplified(vreg, degree),
                _ if let Some(shared) = event.get() => shared,
                _ => continue,
            };
            match *event {
                Event::Graph { ref nodes, .. } => {
                    (graph, stack) = (nodes.iter().map(|it| it.0).collect(), Vec::new())
                }
                Event::Simplified(vreg, _) | Event::Pushed(vreg) => {
                    stack.push(graph.swap_remove(graph.iter().position(|&node| node == vreg).unwrap()));
                }
                Event::Popped(vreg, _) => assert_eq!((stack.pop(), graph.len()), (Some(vreg), 0)),
                _ => {}
            }
        }
        assert_eq!((stack.len(), run.graphs().len()), (0, 2));
    }
}

#[test]
fn each_spill_rule_chooses_its_own_victim() {
    let function = parse(
        "b0:; wide, rare, outside, cheap = entry; sd outside, outside, 0; jump -> b1; \
         b1 [frequency 0.1 depth 1]:; sd cheap, cheap, 0; jump -> b2; \
         b2 [frequency 100 depth 1]:; x = ld rare, 0; y = ld wide, 0; z = ld wide, 8; \
         sd x, y, 0; sd y, z, 0; sd z, x, 0; return wide",
    );
    for (spill_rule, victim) in [
        (SpillRule::CostOverDegree, "cheap?"),
        (SpillRule::MostConflicts, "wide?"),
        (SpillRule::FewestReferences, "rare?"),
        (SpillRule::OutsideLoops, "outside?"),
    ] {
        for allocate in WITH_A_STACK {
            let story = Run::new(allocate, &function, Settings { spill_rule, ..registers(3) }).story();
            assert_eq!(story.split(' ').nth(1), Some(victim), "{story}");
        }
    }
}

/// A loop that needs three registers for itself, as the block `crowded`, followed by the block `after`.
const CROWDED_LOOP: &str = "p = ld v, 0; n = ld v, 8; jump -> crowded; \
    crowded:; x = ld p, 0; sd n, x, 0; p = add p, x; bne p, n -> crowded, after; after:";

#[test]
fn priority_keeps_a_variable_in_a_register_in_one_loop_and_in_memory_in_another() {
    let function = parse(&format!(
        "b0:; v, i = entry; jump -> busy; busy:; i = add i, v; bne i, zero -> busy, between; \
         between:; {CROWDED_LOOP}; return v"
    ));
    let in_loops = |run: &Run| [1, 3].into_iter().any(|block| run.touches_the_stack_in(block));
    let run = Run::new(priority::allocate, &function, registers(3));
    assert!(!in_loops(&run));
    assert_eq!((run.story().as_str(), run.count(Op::Spill), run.count(Op::Reload)), ("v!", 1, 1));
    let baseline = Run::new(chaitin::allocate, &function, registers(3));
    assert!(in_loops(&baseline) && baseline.graphs().len() > 1);
}

#[test]
fn ls_range_reloads_once_for_a_burst_of_uses() {
    let burst = "sd v, zero, 0; sd v, zero, 8; sd v, zero, 16";
    let function = parse(&format!("b0:; {burst}; {CROWDED_LOOP}; {burst}; return"));
    assert_eq!(Run::new(ls_range::allocate, &function, registers(3)).count(Op::Reload), 1);
    assert_eq!(Run::new(chaitin::allocate, &function, registers(3)).count(Op::Reload), 8);
}

const CHAIN_LENGTH: u32 = 5;
const CHAIN_REGISTERS: [Reg; 3] = [Reg::A0, Reg::A1, Reg::A2];

/// A function whose graph is a path or a cycle. Each value may be returned, in a register that `seed` picks.
fn chain(is_cycle: bool, seed: u32) -> Function {
    let mut body = "start:; v0 = entry; jump -> b0".to_string();
    for n in 0..CHAIN_LENGTH {
        let next = (n + 1) % CHAIN_LENGTH;
        let (wish, weight) = (CHAIN_REGISTERS[(seed >> n) as usize % 3], 1 + (seed + 3 * n) % 7);
        body += &format!("; b{n} [frequency 100]:; ");
        body += &if is_cycle || next > 0 {
            format!("v{next} = ld v{n}, 0; bne v{n}, v{next} -> b{next}, exit{n}")
        } else {
            format!("jump -> exit{n}")
        };
        body += &format!("; exit{n} [frequency {weight}]:; return v{n}:{wish}");
    }
    parse(&body)
}

/// The least overhead of all the ways to colour a [`chain`].
fn brute_force(function: &Function) -> f32 {
    let overhead = |code: usize| {
        let colour = |vreg: VReg| CHAIN_REGISTERS[code / 3usize.pow(vreg.as_u32()) % 3];
        let (mut function, mut is_proper) = (function.clone(), true);
        rounds::allocate(&mut function, registers(4), &mut Log::default(), |round, _| {
            let graph = &round.graph;
            is_proper = graph.leaders().all(|a| graph.neighbours[a].iter().all(|&b| colour(a) != colour(b)));
            Outcome::Coloured(graph.leaders().map(|node| (node, Some(colour(node)))).collect())
        });
        is_proper.then(|| Run { function, log: Log::default() }.overhead())
    };
    (0..3usize.pow(CHAIN_LENGTH)).filter_map(overhead).fold(f32::INFINITY, f32::min)
}

#[test]
fn pbqp_equals_brute_force_on_paths_and_cycles() {
    let mut baseline_misses = 0;
    for seed in 0..32 {
        let function = chain(seed % 2 == 0, seed);
        let best = brute_force(&function);
        assert_eq!(Run::new(pbqp::allocate, &function, registers(4)).overhead(), best, "seed {seed}");
        baseline_misses += u32::from(Run::new(chaitin::allocate, &function, registers(4)).overhead() > best);
    }
    assert!(baseline_misses > 0);
}
