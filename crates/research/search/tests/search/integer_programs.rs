//! `ilp` against exhaustive search, and its choice of what to spill.

use crate::exhaustive::{Latencies, length_in, problem_of, shortest};
use crate::spilling::shortest_with_spills;
use crate::support::*;
use mcc_joint::dag::Order;
use mcc_mir::{Function, Log};
use mcc_search::plan::{Found, Plan, Problem, Step};
use mcc_search::{Budget, Event, Settings, ilp};
use mcc_target::{Core, RegClass, Registers};
use mcc_testing::seed_count;

const AMPLE: u64 = 10_000_000;

/// What the solver makes of `problem` with ample steps, from `order`.
pub fn solved(problem: &Problem, order: &Order, spills: bool) -> Found {
    let mut found = Found::start(problem, Plan::of_order(problem, order));
    ilp::solve(problem, &mut found, spills, AMPLE);
    assert!(found.plan.is_legal(problem) && found.is_optimal() && found.failure.is_none(), "{found:?}");
    found
}

fn core_for(seed: u64) -> &'static Core {
    Core::built_in(["u74", "rocket", "wide6"][seed as usize % 3]).unwrap()
}

#[test]
fn it_equals_exhaustive_search_without_spills() {
    let (seeds, mut searched, mut limited) = (seed_count(150), 0, 0);
    for seed in 0..seeds {
        let (function, core) = (random_block(seed, 6 + seed as usize / 3 % 3), core_for(seed));
        let orders = all_orders(&function);
        let fewest = orders.iter().map(|order| max_live_in(&function, order)).min().unwrap();
        let problem = problem_of(&function, core, fewest + usize::from(seed % 4 == 0));
        let registers = problem.supply()[RegClass::Int];
        let fitting = orders.into_iter().filter(|order| max_live_in(&function, order) <= registers);
        let worst = fitting.max_by_key(|order| length_in(&function, order, core, Latencies::Fixed)).unwrap();
        let found = solved(&problem, &Order::new(worst), false);
        let best = shortest(&function, core, registers, Latencies::Fixed);
        assert_eq!((Some(found.plan.cycles()), found.plan.transfers()), (best, 0), "seed {seed}");
        searched += u64::from(found.steps > 0);
        limited += u64::from(best > shortest(&function, core, usize::MAX, Latencies::Fixed));
    }
    println!("{seeds} blocks: the solver ran on {searched}, and registers lengthened {limited}");
    assert!(searched > seeds / 2 && limited > seeds / 20);
}

#[test]
fn it_equals_exhaustive_search_with_spills() {
    let (seeds, mut spilled, mut equal, mut proved) = (seed_count(30), 0, 0, 0);
    let cases = (0..).filter_map(|seed| {
        let function = random_block(seed, 5);
        let problem = problem_of(&function, core_for(seed), 2);
        let start = Plan::of_order(&problem, &Order::present(&problem.dag));
        // Both searches grow steeply with the length.
        (start.transfers() > 0 && start.cycles() <= 9).then_some((seed, function, problem, start))
    });
    for (seed, function, problem, start) in cases.take(seeds as usize) {
        let mut found = Found::start(&problem, start);
        ilp::solve(&problem, &mut found, true, 50_000);
        let (plan, registers) = (&found.plan, problem.supply()[RegClass::Int]);
        let best = shortest_with_spills(&function, problem.core, registers, plan.cycles() + 1);
        assert!(plan.is_legal(&problem) && found.failure.is_none(), "seed {seed}: {found:?}");
        assert!((found.lower_bound..=plan.cycles()).contains(&best), "seed {seed}: {found:?}");
        spilled += u64::from(plan.transfers() > 0);
        equal += u64::from(plan.cycles() == best);
        proved += u64::from(found.is_optimal());
    }
    println!("{seeds} crowded blocks: {equal} equal, {proved} proved, {spilled} with spill code");
    assert!(spilled > seeds / 2 && proved * 20 >= seeds * 19);
}

#[test]
fn it_spills_the_cheaper_value() {
    let block = "x = entry; cheap = constant 7; dear = add x, cheap; a = add dear, cheap; b = add a, dear; \
        c = add a, b; d = add c, dear; e = add d, cheap; return e";
    let function = parse(block);
    let problem = problem_of(&function, Core::built_in("rocket").unwrap(), 3);
    let [cheap, dear] = [1, 2].map(|node| problem.dag.result(node).unwrap());
    let transfers = |plan: &Plan| -> Vec<Step> {
        plan.steps().iter().map(|timed| timed.0).filter(|step| !matches!(step, Step::Run(_))).collect()
    };
    let mut ranking = Vec::from_iter(0..problem.dag.values().len());
    ranking.sort_by_key(|&value| value == dear);
    let mut found = Found::start(&problem, Plan::allot(&problem, &Order::present(&problem.dag), &ranking));
    assert_eq!(transfers(&found.plan), [Step::Store(dear), Step::Load(dear)]);
    ilp::solve(&problem, &mut found, true, AMPLE);
    assert_eq!(transfers(&found.plan), [Step::Load(cheap)], "the constant needs no store");
    assert!(found.is_optimal());
}

#[test]
fn it_waits_for_a_divider_and_gives_a_select_its_own_cycle() {
    let block = "a, b = entry; c = div a, b; d = divw b, a; e = add a, b; f = select blt addi a, b, d, e, 0; \
        g = add f, e; h = add e, a; return c, g, h";
    let function = parse(block);
    let problem = problem_of(&function, Core::u74(), 8);
    let plan = solved(&problem, &Order::present(&problem.dag), false).plan;
    let orders = all_orders(&function).into_iter().map(Order::new);
    assert_eq!(Some(plan.cycles()), orders.map(|order| Plan::of_order(&problem, &order).cycles()).min());
}

#[test]
fn an_illegal_plan_is_recognised() {
    let function = parse("x = entry; a = addi x, 1; b = addi x, 2; c = add a, b; d = add c, x; return d");
    let problem = problem_of(&function, Core::u74(), 2);
    let [a, b, c, d] = [1, 2, 3, 4].map(Step::Run);
    let (store, load) = (Step::Store(0), Step::Load(0));
    let is_legal = |steps: &[Step]| Plan::new(&problem, steps.iter().copied()).is_legal(&problem);
    assert!(is_legal(&[store, a, b, c, load, d]));
    assert!(!is_legal(&[a, b, c, d]), "three values in two registers");
    assert!(!is_legal(&[store, a, b, load, c, d]), "a load with no room");
    assert!(!is_legal(&[a, b, c, load, d]), "a load with no store");
    assert!(!is_legal(&[store, a, c, b, load, d]), "a use before its definition");
    assert!(!is_legal(&[store, a, b, c]), "an instruction left out");
    assert!(!is_legal(&[store, a, b, c, load, d, d]), "one repeated");
}

#[test]
fn a_crowded_block_is_cut_until_the_solver_can_start_on_every_window() {
    for seed in 0..3 {
        let (function, registers) = (random_block(seed, 64), Registers::first(4, 4));
        let (mut allocated, mut log) = (function.clone(), Log::new(true));
        let witness = ilp::allocate(&mut allocated, Core::u74(), registers.into(), &mut log);
        assert_eq!(mcc_joint::check(&function, &witness, &allocated, registers), Ok(()));
        assert!(log.events().any(|event| matches!(event, Event::Searched(_, it) if it.steps > 0)));
        assert_eq!(log.fallbacks(), 0, "seed {seed}");
    }
}

#[test]
fn steps_buy_a_proof_and_too_few_are_a_fallback() {
    let verdict = |function: &Function, percent| {
        let settings = Settings { budget: Budget(percent), ..Registers::first(4, 4).into() };
        let mut log = Log::new(true);
        ilp::allocate(&mut function.clone(), Core::u74(), settings, &mut log);
        let searched = |event: &Event| if let Event::Searched(_, it) = *event { Some(it) } else { None };
        (log.events().find_map(searched).unwrap(), log.fallbacks())
    };
    let mut open = 0;
    for function in (0..20).map(|seed| random_block(seed, 8)) {
        let ((listed, fallbacks), (proved, none)) = (verdict(&function, 0), verdict(&function, 100_000));
        assert_eq!((listed.steps, fallbacks, none), (0, u32::from(!listed.is_optimal()), 0));
        assert!(proved.is_optimal() && (listed.lower_bound..=listed.cycles).contains(&proved.cycles));
        open += fallbacks;
    }
    assert!(open > 2);
}
