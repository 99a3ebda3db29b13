//! Modulo scheduling, and its checker.

use mcc_mir::{Function, Immediate, Inst, Log, Op, verify};
use mcc_sched::{Event, balanced, check_pipelines, modulo};
use mcc_target::{Core, Opcode, Registers, Target};
use mcc_testing::schedules::{core, cores, lines, parse, peak_pressure};

/// A loop that steps `p` and `q` by `stride`, and carries `sum` round as `next`.
fn looping(body: &str, stride: i32) -> Function {
    let text = format!(
        "first, second, end, start = entry\n jump first, second, start -> round
        round(p, q, sum):\n {body}\n p1 = addi p, {stride}\n q1 = addi q, {stride}\n bne p1, end -> back, out
        back:\n jump p1, q1, next -> round
        out:\n result = add next, sum\n return result"
    );
    parse("", &text)
}

/// Stores at `q` the fourth power of the word at `p`. `object` says where both point.
fn powers(objects: [&str; 2]) -> Function {
    let [source, target] = objects;
    let body = format!(
        "x = ld p, 0 [i64 in {source} at 1+0]\n y = mul x, x\n z = mul y, y
        sd q, z, 0 [i64 in {target} at 2+0]\n next = addi sum, 1"
    );
    looping(&body, 8)
}

const APART: [&str; 2] = ["read_only", "unknown"];

/// The function before and after pipelining, and the stages and the cycles a trip if it happened.
fn pipelined(function: &Function, core: &Core, registers: usize) -> (Function, Function, Option<(u32, f32)>) {
    let target = Target::new(core, Registers::first(registers, registers));
    let (mut before, mut log) = (function.clone(), Log::new(true));
    balanced::schedule(&mut before, &target, &mut Log::default());
    let mut after = before.clone();
    modulo::pipeline(&mut after, &target, &mut log);
    assert_eq!(verify(&after).and_then(|()| check_pipelines(&before, &after)), Ok(()));
    let figures = log.events().find_map(|event| match *event {
        Event::Pipelined { stages, cycles, .. } => Some((stages, cycles)),
        _ => None,
    });
    (before, after, figures)
}

#[test]
fn a_chain_of_latencies_goes_round_as_fast_as_its_pipes_allow() {
    // Nine instructions, with the copy of `sum`, on two pipes.
    assert_eq!(pipelined(&powers(APART), Core::u74(), 32).2, Some((3, 5.0)));
}

#[test]
fn a_load_stays_after_the_last_trips_store_if_they_may_overlap() {
    // The load, two multiplications and the store are then one recurrence.
    assert_eq!(pipelined(&powers(["unknown"; 2]), Core::u74(), 32).2, Some((2, 8.0)));
}

#[test]
fn a_recurrence_through_memory_is_told_from_neighbouring_elements() {
    let in_place = |distance: i32| {
        let body = format!(
            "x = ld p, 0 [i64 in unknown at 1+0]\n y = mul x, x\n z = mul y, y
            sd p, z, {distance} [i64 in unknown at 1+{distance}]\n next = addi sum, 1"
        );
        pipelined(&looping(&body, 8), Core::u74(), 32).2.is_some_and(|(_, cycles)| cycles < 7.0)
    };
    assert_eq!([0, 8, 64].map(in_place), [true, false, true]);
}

#[test]
fn types_let_a_load_pass_a_store_but_not_a_store_a_load() {
    let typed = |body: &str| {
        let body = body
            .replace("LOAD", "ld p, 0 [i64 long in unknown at 1+0]")
            .replace("AT", "0 [i64 pointer in unknown at 2+0]");
        looping(&format!("{body}\n next = addi sum, 1"), 8)
    };
    let powers = typed("x = LOAD\n y = mul x, x\n z = mul y, y\n sd q, z, AT");
    assert_eq!(pipelined(&powers, Core::u74(), 32).2, Some((3, 5.0)));

    let before = typed("x = LOAD\n sd q, start, AT");
    let mut after = before.clone();
    let header = after.blocks.values_mut().find(|block| block.insts.iter().any(|inst| inst.memory.is_some()));
    header.expect("the loop").insts.swap(0, 1);
    assert!(check_pipelines(&before, &after).is_err_and(|fault| fault.contains("yet to load")));
    assert!(mcc_sched::check(&before, &after).is_err_and(|fault| fault.contains("memory dependence")));
    assert_eq!(mcc_sched::check(&after, &before), Ok(()));
}

#[test]
fn a_core_with_a_window_gets_no_pipeline() {
    assert_eq!(pipelined(&powers(APART), core("ooo"), 32).2, None);
}

fn random_loop(seed: u64) -> Function {
    let mut random = fastrand::Rng::with_seed(seed);
    let count = random.usize(3..16);
    let body = lines(count, |number| {
        let mut random = fastrand::Rng::with_seed(seed << 8 | number as u64);
        let mut earlier = || match random.usize(..number + 1) {
            0 => ["sum", "start", "p"][random.usize(..3)].to_string(),
            back => format!("x{}", number - back.min(3)),
        };
        let (a, b) = (earlier(), earlier());
        let (name, base) = [("p", 1), ("q", 2), ("start", 3)][random.usize(..3)];
        let (offset, object) = (random.i32(-2..3) * 8, ["unknown", "read_only"][random.usize(..2)]);
        match random.usize(..8) {
            0 | 1 => format!("x{number} = ld {name}, {offset} [i64 in {object} at {base}+{offset}]"),
            2 => format!(
                "sd {name}, {a}, {offset} [i64 in unknown at {base}+{offset}]\n x{number} = addi {b}, 8"
            ),
            3 => format!("x{number} = ld {a}, 0 [i64 in {object} at {}+0]", number + 4),
            4 if random.bool() => format!("x{number} = divw {a}, {b}"),
            kind => format!("x{number} = {} {a}, {b}", ["mul", "xor"][kind % 2]),
        }
    });
    looping(
        &format!("{body} next = add x{}, x{}", count - 1, random.usize(..count)),
        [8, -8, 16, 1000][random.usize(..4)],
    )
}

#[test]
fn random_loops_pass_the_checker_and_keep_to_the_registers() {
    let seeds = mcc_testing::seed_count(1500);
    let mut by_stages = [0; 4];
    for seed in 0..seeds {
        let (cores, registers) = (cores(), [6, 8, 32][seed as usize % 3]);
        let (_, after, figures) =
            pipelined(&random_loop(seed), cores[seed as usize % cores.len()], registers);
        if let Some((stages, _)) = figures {
            by_stages[stages as usize] += 1;
            assert!(peak_pressure(&after) <= registers + 1, "seed {seed}: {} values", peak_pressure(&after));
        }
    }
    assert!(by_stages[1..].iter().all(|&count| count > 0), "{by_stages:?}");
}

#[test]
fn the_checker_refuses_each_kind_of_fault() {
    let (before, after, _) = pipelined(&powers(APART), Core::u74(), 32);
    let is = |opcode| move |inst: &Inst| inst.op == Op::Machine(opcode);
    let expect = |complaint: &str, wanted: &dyn Fn(&Inst) -> bool, damage: &dyn Fn(&mut Vec<Inst>, usize)| {
        let places = after
            .blocks
            .iter()
            .filter_map(|(block, data)| Some((block, data.insts.iter().position(wanted)?)));
        let places = Vec::from_iter(places);
        assert!(!places.is_empty());
        for (block, position) in places {
            let mut damaged = after.clone();
            damage(&mut damaged[block].insts, position);
            let fault = check_pipelines(&before, &damaged).expect_err(complaint);
            assert!(fault.contains(complaint), "{block}: {fault}");
        }
    };
    let shift = |insts: &mut Vec<Inst>, at: usize| insts[at].immediate = Immediate::Int(64);
    expect("loads something else", &is(Opcode::Ld), &shift);
    expect("stores something else", &is(Opcode::Sd), &shift);
    expect("stores something else", &is(Opcode::Sd), &|insts, at| _ = insts.remove(at));
    expect("tests something else", &is(Opcode::Bne), &|insts, at| insts[at].op = Op::Machine(Opcode::Blt));
    expect("leaves another value", &|inst| inst.immediate == Immediate::Int(1), &shift);
    expect("not in a loop", &is(Opcode::Add), &|insts, at| insts[at].op = Op::Machine(Opcode::Sub));

    // The same pipeline is wrong if the load may read what the last trip stored.
    let [before, after] = [before, after].map(|mut function| {
        let accesses = function.blocks.values_mut().flat_map(|block| &mut block.insts);
        accesses.filter_map(|inst| inst.memory.as_mut()).for_each(|it| it.object = mcc_mir::Object::UNKNOWN);
        function
    });
    assert!(check_pipelines(&before, &after).is_err_and(|fault| fault.contains("loads something else")));
}
