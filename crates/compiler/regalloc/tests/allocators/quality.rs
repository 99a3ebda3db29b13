//! What each allocator is meant to achieve, beyond being right.

use mcc_mir::{Block, Function, Inst, Log, Op, text};
use mcc_regalloc::{Allocator, Event, check, irc, ssa};
use mcc_target::{Abi, Registers};

const BOTH: [Allocator; 2] = [irc::allocate, ssa::allocate];

/// Allocates the blocks in `body`, where `; ` separates lines, to `count` registers.
fn run(allocate: Allocator, count: usize, body: &str) -> (Function, Log) {
    let mut module = text::parse(&format!("function @f {{\n{}\n}}", body.replace("; ", "\n"))).unwrap();
    let (before, registers, mut log) =
        (module.functions[0].clone(), Registers::first(count, count), Log::new(true));
    assert_eq!(mcc_mir::verify(&before), Ok(()));
    allocate(&mut module.functions[0], registers.into(), &mut log);
    println!("{}", text::print(&module));
    assert_eq!(check(&before, &module.functions[0], registers), Ok(()));
    (module.functions.remove(0), log)
}

fn count(function: &Function, op: Op) -> usize {
    function.insts().filter(|inst| inst.op == op).count()
}

/// How many instructions the allocator added to these blocks.
fn added(function: &Function, blocks: &[u32]) -> usize {
    let insts = blocks.iter().flat_map(|&block| &function[Block::from_u32(block)].insts);
    insts.filter(|inst| inst.origin.is_some()).count()
}

fn needs_frame(inst: &Inst) -> bool {
    inst.slot().is_some()
        || inst.operands.iter().any(|operand| Abi::LP64D.callee_saved.contains(operand.assigned()))
}

#[test]
fn a_loop_needs_no_moves() {
    let body = "b0:; p, n = entry; s = constant 0; jump p, s -> b1; b1(q, t):; x = ld q, 0; \
                u = select blt add x, zero, t, t, x; r = addi q, 8; bne r, n -> b2, b3; \
                b2:; jump r, u -> b1; b3:; return u";
    for allocate in BOTH {
        assert_eq!(added(&run(allocate, 32, body).0, &[1, 2]), 0);
    }
}

#[test]
fn a_constant_never_touches_the_stack() {
    let body = "b0:; a, b, c = entry; k = constant 9; d = add a, b; e = add d, c; f = add e, a; g = add f, k; return g";
    for allocate in BOTH {
        let (function, log) = run(allocate, 3, body);
        assert_eq!(count(&function, Op::Spill), 0);
        assert!(log.events().any(|event| matches!(event, Event::Rematerialised(_))));
    }
}

#[test]
fn a_value_that_crosses_only_a_cold_call_takes_no_callee_saved_register() {
    let body = "b0:; x = entry; beq x, zero -> b1, b2; b1 [frequency 0.01]:; call @g; return x; b2:; return";
    let (function, _) = run(ssa::allocate, 32, body);
    assert_eq!((count(&function, Op::Spill), added(&function, &[0, 2])), (1, 0));
}

#[test]
fn spill_slots_are_shared_unless_a_call_returns_twice() {
    let body = "b0:; a = entry; call @g; b = call a, @g; call @g; return b";
    for (attribute, slots) in [("", 1), ("returns_twice", 2)] {
        let source = format!("function @f {attribute} {{\n{}\n}}", body.replace("; ", "\n"));
        for allocate in BOTH {
            let mut function = text::parse(&source).unwrap().functions.remove(0);
            allocate(&mut function, Registers::first(2, 2).into(), &mut Log::default());
            assert_eq!(function.slots.len(), slots);
        }
    }
}

#[test]
fn ssa_falls_back_on_a_function_that_sets_a_register_twice() {
    assert_eq!(run(ssa::allocate, 4, "b0:; x = entry; x = addi x, 1; return x").1.fallbacks(), 1);
}

#[test]
fn ssa_spills_a_value_that_is_idle_in_a_loop_around_it() {
    let body = "b0:; p, n, idle = entry; jump p -> b1; b1(q):; x = ld q, 0; sd n, x, 0; r = addi q, 8; \
                bne r, n -> b2, b3; b2:; jump r -> b1; \
                b3:; a = add idle, idle; b = add a, idle; return b";
    let (function, _) = run(ssa::allocate, 3, body);
    assert_eq!((added(&function, &[1, 2]), count(&function, Op::Reload)), (0, 1));
}

#[test]
fn ssa_keeps_an_early_exit_clear_of_the_frame() {
    let body = "b0:; n = entry; beq n, zero -> b1, b2; b1 [frequency 0.5]:; return n; \
                b2 [frequency 0.5]:; a = call n, @f; m = addi n, -2; b = call m, @f; c = add a, b; return c";
    let (function, _) = run(ssa::allocate, 32, body);
    assert!(!function.blocks.values().take(2).flat_map(|block| &block.insts).any(needs_frame));
    // `n` and `a` each move to a callee-saved register, and `n` is still in `a0` for the first call.
    assert!(added(&function, &[2]) <= 3);
}

#[test]
fn ssa_shifts_a_chain_of_parameters_without_a_cycle() {
    let body = "b0:; x, y, z = entry; jump x, y, z -> b1; b1(a, b, c):; d = add a, b; bne d, c -> b2, b3; \
                b2:; jump b, c, d -> b1; b3:; return";
    assert_eq!(added(&run(ssa::allocate, 32, body).0, &[1, 2]), 3);
}

#[test]
fn ssa_keeps_a_running_minimum_in_one_register() {
    let body = "b0:; p, first = entry; jump first -> b1; b1(least):; x = ld p, 0; \
                next = select blt addi x, least, x, least, 0; bne next, zero -> b2, b3; \
                b2:; jump next -> b1; b3:; return";
    assert_eq!(added(&run(ssa::allocate, 32, body).0, &[1, 2]), 0);
}
