//! What sets each graph colourer apart from the baseline, `chaitin`, and what they all share.

use mcc_mir::log::{Event, Log};
use mcc_mir::{Block, Function, Op, Registers, VReg, text};
use mcc_regalloc::coalesce::{Merge, coalesce};
use mcc_regalloc::rounds::{self, Outcome};
use mcc_regalloc::{Allocator, Settings, SpillRule, check, simplify};
use mcc_regalloc::{briggs, chaitin, irc, ls_range, pbqp, priority};
use mcc_target::Reg;

const WITH_A_STACK: [Allocator; 4] = [chaitin::allocate, briggs::allocate, irc::allocate, pbqp::allocate];

/// A function made of the blocks in `body`, where `; ` separates lines.
fn parse(body: &str) -> Function {
    text::parse(&format!("function @f {{\n{}\n}}", body.replace("; ", "\n"))).unwrap().functions.remove(0)
}

fn textbook_example() -> Function {
    text::parse(include_str!("../../../../../examples/colouring.mir")).unwrap().functions.remove(0)
}

fn registers(count: usize) -> Settings {
    Registers::first(count, count).into()
}

/// An allocation that has passed the checker.
struct Run {
    function: Function,
    log: Log,
}

impl Run {
    fn new(
        allocate: impl FnOnce(&mut Function, Settings, &mut Log),
        before: &Function,
        settings: Settings,
    ) -> Run {
        assert_eq!(mcc_mir::verify(before), Ok(()));
        let (mut function, mut log) = (before.clone(), Log::new(true));
        allocate(&mut function, settings, &mut log);
        assert_eq!(check(before, &function, settings.registers), Ok(()));
        Run { function, log }
    }

    fn name(&self, vreg: VReg) -> &str {
        &self.function.variables[self.function[vreg].variable.unwrap()]
    }

    fn count(&self, op: Op) -> usize {
        self.function.insts().filter(|inst| inst.op == op).count()
    }

    /// How often the instructions that the allocator added run.
    fn overhead(&self) -> f32 {
        let added =
            |block: &mcc_mir::BlockData| block.insts.iter().filter(|inst| inst.origin.is_some()).count();
        self.function.blocks.values().map(|block| added(block) as f32 * block.frequency).sum()
    }

    fn touches_the_stack_in(&self, block: u32) -> bool {
        self.function[Block::from_u32(block)].insts.iter().any(|inst| inst.slot().is_some())
    }

    /// The log in short: `|` for a graph, `a2` for `a` simplified at degree 2, `a?` for a victim,
    /// `a!` for a spill and `=` for a merge.
    fn story(&self) -> String {
        let words = self.log.events().iter().filter_map(|event| match *event {
            Event::Graph { .. } => Some("|".into()),
            Event::Simplified(vreg, degree) => Some(format!("{}{degree}", self.name(vreg))),
            Event::Victim { chosen, .. } => Some(format!("{}?", self.name(chosen.0))),
            Event::Spilled(vreg, _) => Some(format!("{}!", self.name(vreg))),
            Event::Coalesced(..) => Some("=".into()),
            _ => None,
        });
        words.collect::<Vec<String>>().join(" ")
    }

    /// The edges of each round's graph, by the names of their ends.
    fn graphs(&self) -> Vec<String> {
        let graphs = self.log.events().iter().filter_map(|event| {
            let Event::Graph { edges, .. } = event else { return None };
            Some(
                edges
                    .iter()
                    .map(|edge| edge.map(|end| self.name(end)).concat())
                    .collect::<Vec<_>>()
                    .join(" "),
            )
        });
        graphs.collect()
    }
}

#[test]
fn chaitin_colours_the_textbook_example_with_four_registers() {
    let run = Run::new(chaitin::allocate, &textbook_example(), registers(4));
    assert_eq!(run.graphs(), ["ac af bc be bf cd ce cf de df ef"]);
    assert_eq!(run.story(), "| a2 d3 c3 b2 e1 f0");
    let colours = run.log.events().iter().filter_map(|event| match *event {
        Event::Popped(vreg, Some(reg)) => Some(format!("{}:{reg}", run.name(vreg))),
        _ => None,
    });
    assert_eq!(colours.collect::<Vec<_>>(), ["f:a2", "e:a0", "b:a1", "c:s0", "d:a1", "a:a0"]);
}

#[test]
fn with_three_registers_the_textbook_example_is_stuck_until_f_is_spilled() {
    let settings = Settings { spill_rule: SpillRule::MostConflicts, ..registers(3) };
    let run = Run::new(chaitin::allocate, &textbook_example(), settings);
    assert_eq!(run.story(), "| a2 f? b2 c2 d1 e0 f! | f1 f1 a1 f2 d2 c2 b1 e0");
    assert_eq!(run.graphs()[1], "ac bc be cd ce cf cf cf de df");
    // One store is for the value that `f` has on entry.
    assert_eq!((run.count(Op::Spill), run.count(Op::Reload)), (2, 2));
}

#[test]
fn the_log_replays_the_stack() {
    for allocate in WITH_A_STACK {
        let run = Run::new(allocate, &textbook_example(), registers(3));
        let (mut graph, mut stack) = (Vec::new(), Vec::new());
        for event in run.log.events() {
            match *event {
                Event::Graph { ref nodes, .. } => {
                    (graph, stack) = (nodes.iter().map(|it| it.0).collect(), Vec::new())
                }
                Event::Simplified(vreg, _) | Event::Folded(vreg, _) | Event::Pushed(vreg) => {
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

#[test]
fn briggs_colours_a_square_with_two_registers_where_chaitin_spills() {
    let square = parse(
        "again:; b = ld a, 0; sd a, b, 0; c = ld b, 0; sd b, c, 0; d = ld c, 0; sd c, d, 0; \
         a = ld d, 0; bne a, d -> again, done; done:; return",
    );
    let [briggs, chaitin] =
        [briggs::allocate, chaitin::allocate].map(|it| Run::new(it, &square, registers(2)));
    assert_eq!(briggs.graphs(), ["ba bc ad cd"]);
    assert_eq!(briggs.count(Op::Spill), 0);
    assert!(chaitin.count(Op::Spill) > 0);
}

#[test]
fn briggs_rematerialises_a_constant_through_copies_and_parameters() {
    // The first two registers do not survive a call.
    let function = parse(
        "b0:; x = constant 9; y = copy x; jump y -> b1; b1(z):; r = call @g; bne r, z -> b2, b3; \
         b2:; jump z -> b1; b3:; return z",
    );
    assert!(Run::new(briggs::allocate, &function, registers(2)).function.slots.is_empty());
    assert!(Run::new(chaitin::allocate, &function, registers(2)).count(Op::Reload) > 0);
}

#[test]
fn irc_merges_a_copy_that_is_safe_only_after_simplifying() {
    // Three short-lived neighbours make a node significant, until they are simplified.
    let busy = |name: &str| {
        [1, 2, 3].map(|n| format!("{name}{n} = ld {name}, 0; sd {name}, {name}{n}, 0; ")).concat()
    };
    let function = parse(&format!(
        "b0:; x = entry; p = ld x, 0; {}q = ld x, 8; {}y = copy x; r = ld y, 0; {}return y",
        busy("p"),
        busy("q"),
        busy("r")
    ));
    let in_one_sweep = |function: &mut Function, settings, log: &mut Log| {
        rounds::allocate(function, settings, log, |round, log| {
            coalesce(round, log, |_, _| Merge::Conservatively);
            simplify::colour_optimistically(round, log)
        })
    };
    let merged_at = |run: Run| run.story().split(' ').position(|word| word == "=");
    assert_eq!(merged_at(Run::new(in_one_sweep, &function, registers(3))), None);
    assert!(merged_at(Run::new(irc::allocate, &function, registers(3))) > Some(1));
    // Chaitin merges it at once, with no test.
    assert_eq!(merged_at(Run::new(chaitin::allocate, &function, registers(3))), Some(1));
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
