//! What sets each interval or local allocator apart from the baseline, `chaitin`.

use mcc_allocators::{basic, greedy, hfg, linear_scan};
use mcc_mir::{Block, Decision, Function, Log, Op, VReg, text};
use mcc_regalloc::{Allocator, Event, chaitin, check, fast};
use mcc_target::{RegSet, Registers};

/// Allocates `count` registers to the blocks in `body`, where `; ` separates lines, and checks the result.
fn run(allocate: Allocator, count: usize, body: &str) -> (Function, Log) {
    run_as("", allocate, count, body)
}

fn run_as(attribute: &str, allocate: Allocator, count: usize, body: &str) -> (Function, Log) {
    let source = format!("function @f {attribute} {{\n{}\n}}", body.replace("; ", "\n"));
    let before = text::parse(&source).unwrap().functions.remove(0);
    let (mut after, mut log, registers) = (before.clone(), Log::new(true), Registers::first(count, count));
    allocate(&mut after, registers.into(), &mut log);
    assert_eq!((check(&before, &after, registers), log.fallbacks()), (Ok(()), 0));
    (after, log)
}

/// The spills and reloads in these blocks.
fn traffic(function: &Function, blocks: &[u32]) -> usize {
    let insts = blocks.iter().flat_map(|&block| &function[Block::from_u32(block)].insts);
    insts.filter(|inst| matches!(inst.op, Op::Spill | Op::Reload)).count()
}

/// The variables of the registers that `pick` finds in the log, in order.
fn logged<E: Decision>((function, log): &(Function, Log), pick: impl Fn(&E) -> Option<VReg>) -> Vec<String> {
    let name = |vreg: VReg| function.variables[function[vreg].variable.unwrap()].clone();
    log.events().filter_map(pick).map(name).collect()
}

fn spilled(event: &Event) -> Option<VReg> {
    if let Event::Spilled(vreg, _) = event { Some(*vreg) } else { None }
}

/// One instruction for each of `names`, which reads it.
fn reads(names: &str) -> String {
    names.split(' ').map(|name| format!("sd zero, {name}, 0; ")).collect()
}

const CROWDED_LOOP: &str = "b0:; p, n, idle = entry; jump p -> b1; b1(q):; x = ld q, 0; sd n, x, 0; \
                            r = addi q, 8; bne r, n -> b2, b3; b2:; jump r -> b1; \
                            b3:; a = add idle, idle; b = add a, idle; c = add b, idle; return c";

/// Its first `a` dies before `b` and `c` are born, and its second is born after they die.
const HOLE: &str = "b0:; a = ld zero, 0; sd a, a, 0; b = ld zero, 0; c = ld zero, 0; sd b, c, 0; \
                    a = ld zero, 0; sd a, a, 0; return";

#[test]
fn fast_carries_no_register_across_an_edge() {
    let carries = |allocate| {
        run(allocate, 32, CROWDED_LOOP).0.blocks.values().any(|block| {
            let mut written = RegSet::EMPTY;
            block.insts.iter().any(|inst| {
                let reads_old = inst.uses().iter().any(|operand| !written.contains(operand.assigned()));
                written.extend(inst.defs().iter().map(|operand| operand.assigned()));
                reads_old
            })
        })
    };
    assert_eq!([fast::allocate as Allocator, chaitin::allocate].map(carries), [false, true]);
}

#[test]
fn fast_evicts_a_clean_value_before_a_dirty_one() {
    let body = format!("b0:; y, z = entry; jump -> b1; b1:; x = ld zero, 0; {}return", reads("z y x"));
    let evicted =
        |event: &Event| if let Event::Evicted { chosen, .. } = event { Some(chosen.0) } else { None };
    assert_eq!(logged(&run(fast::allocate, 2, &body), evicted), ["y"]);
}

#[test]
fn linear_scan_spills_the_last_to_end_exactly_when_too_many_intervals_overlap() {
    let outcome = run(linear_scan::allocate, 2, HOLE);
    assert_eq!(logged(&outcome, spilled), ["a"]);
    assert!(!outcome.1.events().any(|event| matches!(event, Event::Graph { .. })));
    assert!(logged(&run(linear_scan::allocate, 3, HOLE), spilled).is_empty());
    assert!(logged(&run(chaitin::allocate, 2, HOLE), spilled).is_empty());
}

#[test]
fn basic_goes_by_weight_and_fills_holes() {
    // `long` has the most references, but they are far apart.
    let idle = reads(&["zero"; 60].join(" "));
    let body = format!(
        "b0:; long = ld zero, 0; b = ld zero, 0; c = ld zero, 0; {}{idle}{}return",
        reads("b c c"),
        reads("long long long")
    );
    let outcome = run(basic::allocate, 2, &body);
    let assigned = |event: &Event| if let Event::Assigned(vreg, _) = event { Some(*vreg) } else { None };
    assert_eq!(logged(&outcome, assigned)[..2], ["c", "b"]);
    assert_eq!(logged(&outcome, spilled), ["long"]);
    assert_eq!(logged(&run(chaitin::allocate, 2, &body), spilled)[0], "b");
    assert!(logged(&run(basic::allocate, 2, HOLE), spilled).is_empty());
}

#[test]
fn greedy_splits_an_idle_value_around_a_loop_where_basic_reloads_it_at_every_use() {
    let outcome = run(greedy::allocate, 3, CROWDED_LOOP);
    assert_eq!((traffic(&outcome.0, &[1, 2]), traffic(&outcome.0, &[3])), (0, 1));
    let cut = |event: &mcc_allocators::Event| {
        if let mcc_allocators::Event::Cut { whole, .. } = event { Some(whole.0) } else { None }
    };
    assert_eq!(logged(&outcome, cut), ["idle"]);
    assert!(outcome.0.slots.values().all(|slot| slot.variable.is_some()));
    for allocate in [basic::allocate as Allocator, chaitin::allocate] {
        assert_eq!(traffic(&run(allocate, 3, CROWDED_LOOP).0, &[3]), 3);
    }
}

#[test]
fn greedy_splits_around_a_rare_call_rather_than_save_a_register() {
    let body = "b0:; x = entry; beq x, zero -> b1, b2; b1 [frequency 0.01]:; call @g; jump -> b3; \
                b2:; jump -> b3; b3:; y = add x, x; return y";
    let (function, _) = run(greedy::allocate, 32, body);
    assert_eq!((traffic(&function, &[1]), traffic(&function, &[0, 2, 3])), (2, 0));
}

#[test]
fn a_second_return_finds_its_slot_untouched() {
    // `a` seems dead once `b` is born, but `longjmp` may come back to read it.
    let body = "b0:; a = entry; call @setjmp; b = copy a; call @g; return b";
    for allocate in
        [fast::allocate as Allocator, hfg::allocate, linear_scan::allocate, basic::allocate, greedy::allocate]
    {
        assert_eq!(run_as("returns_twice", allocate, 2, body).0.slots.len(), 2);
    }
}

#[test]
fn hfg_evicts_a_near_clean_value_to_spare_a_far_dirty_one() {
    let body = |order| format!("b0:; y, z = entry; jump -> b1; b1:; x = ld zero, 0; {}return", reads(order));
    let cost = |allocate, order| traffic(&run(allocate, 2, &body(order)).0, &[1]);
    assert_eq!(cost(hfg::allocate, "y z y x"), 3);
    assert_eq!(cost(hfg::allocate, "y y z z y x"), 3);
    assert!(cost(chaitin::allocate, "y y z z y x") > 3);
}

/// The least cost of `accesses`, each a value and whether it is written, from `held` values and their dirty bits.
fn optimum(accesses: &[(usize, bool)], mut held: Vec<(usize, bool)>, count: usize) -> usize {
    let Some((&(value, is_write), rest)) = accesses.split_first() else { return 0 };
    held.retain(|resident| accesses.iter().any(|access| access.0 == resident.0));
    if held.iter().any(|resident| resident.0 == value) {
        return optimum(rest, held, count);
    }
    held.push((value, is_write));
    let without = |victim: usize| {
        let mut held = held.clone();
        usize::from(held.remove(victim).1) + optimum(rest, held, count)
    };
    let evicting = (0..count).filter(|_| held.len() > count).map(without).min();
    usize::from(!is_write) + evicting.unwrap_or_else(|| optimum(rest, held.clone(), count))
}

#[test]
fn hfg_equals_exhaustive_search() {
    for seed in 1..200u64 {
        let (mut digits, count) = (seed.wrapping_mul(0x9e37_79b9_7f4a_7c15), 2 + seed as usize % 2);
        let (mut accesses, mut code, mut exists) =
            (Vec::new(), String::new(), [true, true, false, false, false, false]);
        for _ in 0..16 {
            let value = (digits % 6) as usize;
            let is_write = !std::mem::replace(&mut exists[value], true);
            code += &if is_write { format!("v{value} = ld zero, 0; ") } else { reads(&format!("v{value}")) };
            accesses.push((value, is_write));
            digits /= 6;
        }
        let (function, _) =
            run(hfg::allocate, count, &format!("b0:; v0, v1 = entry; jump -> b1; b1:; {code}return"));
        assert_eq!(traffic(&function, &[1]), optimum(&accesses, Vec::new(), count), "{code}");
    }
}
