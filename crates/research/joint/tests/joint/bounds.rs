//! What the techniques claim of all orders, against exhaustive search on small random graphs.

use crate::support::*;
use mcc_joint::dag::{Chains, Dag, Killing, Order, Set, Value};
use mcc_joint::{mris, pinter, rs, ursa};
use mcc_mir::{Function, Log};
use mcc_regalloc::Event;
use mcc_target::{Core, PerClass, RegClass, Registers};
use mcc_timing::IssueState;

/// Random blocks of 4 to 7 instructions, with their DAGs and all their orders.
fn cases(count: u64) -> impl Iterator<Item = (Function, Dag, Vec<Vec<usize>>)> {
    (0..count).map(|seed| {
        let function = random_block(seed, 4 + seed as usize % 4);
        let (dag, orders) = (dag_of(&function, Core::u74()), all_orders(&function));
        (function, dag, orders)
    })
}

/// Whether `order` honours the sequence edges of `dag` too. Indices in the block are its nodes.
fn honours(dag: &Dag, order: &[usize]) -> bool {
    (0..order.len()).all(|late| order[..late].iter().all(|&early| !dag.reach().reaches(order[late], early)))
}

/// The least and the most registers that an order of `dag` needs.
fn needs(function: &Function, dag: &Dag, orders: &[Vec<usize>]) -> (usize, usize) {
    let all = orders.iter().filter(|order| honours(dag, order)).map(|order| max_live_in(function, order));
    all.fold((usize::MAX, 0), |(least, most), need| (least.min(need), most.max(need)))
}

#[test]
fn the_fewest_chains_are_as_many_as_the_largest_antichain() {
    for (_, dag, _) in cases(200) {
        let (nodes, below) = (dag.instructions(), |node| dag.reach().descendants(node) - Set::of(node));
        let is_antichain = |set: &Set| set.iter().all(|node| !below(node).meets(*set));
        let subsets = (0..1 << dag.node_count()).map(|bits| nodes.filter(|node| bits >> node & 1 == 1));
        let width = subsets.filter(is_antichain).map(Set::len).max().unwrap();
        let chains = Chains::new(nodes, below);
        assert_eq!((chains.count(), chains.antichain().len()), (width, width));
        assert!(is_antichain(&chains.antichain()));
        assert!(chains.iter().all(|chain| chain.windows(2).all(|link| below(link[0]).contains(link[1]))));
        assert_eq!(chains.iter().flatten().collect::<Set>(), nodes);
    }
}

/// The largest antichain over all choices of killers for the values from `next` on.
fn widest(dag: &Dag, killing: &Killing, next: Value) -> usize {
    if next == dag.values().len() {
        return killing.chains().count();
    }
    let choices = killing.potential_killers(next).iter().map(|killer| {
        let mut chosen = killing.clone();
        chosen.choose(next, killer);
        widest(dag, &chosen, next + 1)
    });
    choices.max().unwrap()
}

#[test]
fn saturation_over_all_killers_is_the_worst_need_of_any_order() {
    let mut exact = 0;
    for (function, dag, orders) in cases(400) {
        let (_, worst) = needs(&function, &dag, &orders);
        assert_eq!(widest(&dag, &Killing::new(&dag, RegClass::Int), 0), worst);
        assert!(rs::saturation(&dag, RegClass::Int) <= worst);
        exact += usize::from(rs::saturation(&dag, RegClass::Int) == worst);
    }
    assert!(exact >= 360, "Greedy-k was exact {exact} times");
}

#[test]
fn rs_serialises_only_what_does_not_fit() {
    let mut reduced = 0;
    for (function, mut dag, orders) in cases(300) {
        let (fitted, mut log) = (needs(&function, &dag, &orders).1 <= 3, Log::new(true));
        rs::reduce(&mut dag, Registers::first(3, 3), &mut log);
        assert!(!fitted || log.is_empty());
        assert!(rs::saturation(&dag, RegClass::Int) <= max_live(&function).max(3));
        reduced += usize::from(!fitted && needs(&function, &dag, &orders).1 <= 3);
    }
    assert!(reduced >= 75, "{reduced}");
}

#[test]
fn mris_needs_no_more_registers_than_it_has_lineages() {
    let mut optimal = 0;
    for (function, mut dag, orders) in cases(400) {
        let (best, _) = needs(&function, &dag, &orders);
        let (order, lineages) = mris::sequence(&mut dag, &mut Log::default());
        assert!(orders.iter().any(|legal| legal == order.nodes()) && honours(&dag, order.nodes()));
        assert!(needs(&function, &dag, &orders).1 <= lineages.len(), "in every order that is left");
        optimal += usize::from(max_live_in(&function, order.nodes()) == best);
    }
    assert!(optimal >= 320, "it was optimal {optimal} times");
}

#[test]
fn after_ursa_no_order_needs_more_than_its_chains() {
    for (function, mut dag, orders) in cases(200) {
        let (supply, guide) = (max_live(&function), Order::present(&dag));
        let allotment = ursa::allot(&mut dag, Core::u74(), guide, PerClass::all(supply), &mut Log::default());
        assert!(needs(&function, &dag, &orders).1 <= allotment.registers.len());
        assert!(allotment.registers.len() <= supply && allotment.slots.len() <= 2);
    }
}

/// The pairs of instructions that come in either order, and that the U74 can issue together.
fn parallel_pairs(dag: &Dag, orders: &[Vec<usize>]) -> Vec<(usize, usize)> {
    let pairs = dag.instructions().iter().flat_map(|a| (a + 1..dag.exit()).map(move |b| (a, b)));
    let is_parallel = |&(a, b): &(usize, usize)| {
        let mut state = IssueState::new(Core::u74());
        state.issue(dag.operation(a).class);
        let is_swapped = |order: &Vec<usize>| order.iter().find(|&&node| node == a || node == b) == Some(&b);
        state.can_issue(dag.operation(b).class) && orders.iter().any(is_swapped)
    };
    pairs.filter(is_parallel).collect()
}

/// Every way to colour `count` values, up to the names of the colours, that keeps `clash`ing ones apart.
fn colourings(count: usize, clash: impl Fn(Value, Value) -> bool) -> Vec<Vec<usize>> {
    (0..count).fold(vec![vec![]], |partial, value| {
        let extend = |colours: &Vec<usize>| {
            let choices = 0..=colours.iter().max().map_or(0, |most| most + 1);
            let free =
                choices.filter(|&it| (0..value).all(|other| colours[other] != it || !clash(other, value)));
            free.map(|colour| [&colours[..], &[colour]].concat()).collect::<Vec<_>>()
        };
        partial.iter().flat_map(extend).collect()
    })
}

#[test]
fn no_colouring_of_the_parallel_interference_graph_ties_a_parallel_pair() {
    for (_, dag, orders) in cases(200) {
        let (order, edges) = (Order::present(&dag), pinter::parallel_edges(&dag, Core::u74()));
        let apart = |a, b| order.precedes(&dag, a, b) && !edges.contains(&(a, b));
        let parallel = parallel_pairs(&dag, &orders);
        for colours in colourings(dag.values().len(), |a, b| !apart(a, b) && !apart(b, a)) {
            for (writer, other) in parallel.iter().flat_map(|&(a, b)| [(a, b), (b, a)]) {
                let written = colours[dag.result(writer).unwrap()];
                let mut touched = dag
                    .values()
                    .iter()
                    .zip(&colours)
                    .filter(|(it, _)| it.def == other || it.users.contains(other));
                assert!(touched.all(|(_, &colour)| colour != written));
            }
        }
    }
}

#[test]
fn pinter_ties_no_parallel_pair_unless_it_drops_an_edge_or_spills() {
    let (mut intact, mut broken) = (0, [0; 2]);
    for (index, (function, dag, orders)) in cases(200).enumerate() {
        let (registers, parallel) = ([4, 32][index % 2], parallel_pairs(&dag, &orders));
        let ties_a_pair = |after: &Function| {
            let find = |node: usize| code(after).iter().find(|inst| inst.id == code(&function)[node].id);
            parallel.iter().any(|&(a, b)| find(a).zip(find(b)).is_some_and(|(a, b)| share_a_register(a, b)))
        };
        let (after, log) = allocated(pinter::allocate, &function, Core::u74(), registers);
        let dropped = count(&log, |event| matches!(event, mcc_joint::Event::ParallelEdgeDropped(..)));
        if dropped + count(&log, |event| matches!(event, Event::Spilled(..) | Event::Rematerialised(_))) == 0
        {
            intact += 1;
            assert!(!ties_a_pair(&after), "case {index}");
            for (baseline, broken) in BASELINES.into_iter().zip(&mut broken) {
                *broken +=
                    usize::from(ties_a_pair(&allocated(baseline, &function, Core::u74(), registers).0));
            }
        }
    }
    assert!(
        intact >= 30 && broken.iter().all(|&times| times >= 10),
        "{intact} intact; baselines: {broken:?}"
    );
}
