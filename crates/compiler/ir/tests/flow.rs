//! Dominators and loops of random graphs, against their definitions.

use mcc_ir::{Block, Cfg, Dominators, Loops};

/// Whether a path leads from `from` to `to` without going on from `barrier`.
fn reaches(cfg: &Cfg, from: Block, to: Block, barrier: Block) -> bool {
    let (mut seen, mut work) = (Vec::new(), vec![from]);
    while let Some(block) = work.pop() {
        if !seen.contains(&block) {
            seen.push(block);
            work.extend(cfg.successors(block).iter().filter(|_| block != barrier));
        }
    }
    seen.contains(&to)
}

#[test]
fn analyses_match_brute_force() {
    for seed in 0..2000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let count = rng.u32(2..14);
        let edges: Vec<Vec<Block>> = (0..count)
            .map(|_| (0..rng.u8(1..4)).map(|_| Block::from_u32(rng.u32(1..count))).collect())
            .collect();
        let cfg = Cfg::new(edges.len(), |block| edges[block.as_u32() as usize].iter().copied());
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let dominates = |a, b| a == b || !reaches(&cfg, Block::ENTRY, b, a);
        for (a, b) in cfg.order().iter().flat_map(|&a| cfg.order().iter().map(move |&b| (a, b))) {
            assert_eq!(dominators.dominates(a, b), dominates(a, b), "seed {seed}: {a} over {b}");
            let lowest = cfg.order().iter().rfind(|&&above| dominates(above, a) && dominates(above, b));
            assert_eq!(Some(&dominators.common(a, b)), lowest, "seed {seed}: above {a} and {b}");
            let mut latches = cfg.predecessors(a).iter().filter(|&&latch| dominates(a, latch));
            let is_inside = latches.any(|&latch| a == b || (latch != a && reaches(&cfg, b, latch, a)));
            assert_eq!(
                loops.headed_by(a).is_some_and(|it| loops.contains(it, b)),
                is_inside,
                "seed {seed}: {b} in {a}"
            );
        }
    }
}
