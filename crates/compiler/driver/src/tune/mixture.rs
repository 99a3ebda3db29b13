//! A shape for each loop, from the trials that gave all the loops of a function one shape.
//!
//! Every finished instruction still has a site, which names the loop that it came from. So each trial says what
//! each loop cost in that shape, and a loop that gains need not wait for the others to gain too.

use super::contest::weighted_by_growth;
use mcc_ir::{Function, Loop, LoopScales, Site};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Its trips are a guess, and a short loop loses by a larger shape. So that must promise it this share.
const MARGIN: f32 = 0.02;

/// What one loop came to in one trial.
#[derive(Clone, Copy)]
struct Cost {
    scale: u32,
    cycles: f32,
    size: usize,
}

/// The best scale so far for each loop.
pub struct Mixture {
    /// A loop with just one loop inside counts as part of that one, since jamming moves work between the two.
    loop_at: FxHashMap<Site, Loop>,
    best: BTreeMap<Loop, Cost>,
    /// See [`super::contest::fetch_cost`].
    fetch_cost: f32,
}

impl Mixture {
    /// Prepares for the loops of `function`, which have no shape yet.
    pub fn new(function: &Function, fetch_cost: f32) -> Mixture {
        let cfg = function.cfg();
        let (loops, mut children, mut stands_for) = (cfg.loops(), FxHashMap::default(), FxHashMap::default());
        // Inner loops come first.
        for id in loops.iter() {
            let unit = match children.get(&id).map(Vec::as_slice) {
                Some([only]) => stands_for[only],
                _ => id,
            };
            stands_for.insert(id, unit);
            if let Some(parent) = loops[id].parent {
                children.entry(parent).or_insert_with(Vec::new).push(id);
            }
        }
        // The guard of a loop shares the site of its test, so deeper blocks go last and have the last word.
        let mut blocks = cfg.order().to_vec();
        blocks.sort_by_key(|&block| loops.depth(block));
        let mut loop_at = FxHashMap::default();
        for block in blocks {
            let Some(id) = loops.of(block) else { continue };
            let sites = function[block].insts.iter().map(|&inst| function[inst].site);
            loop_at
                .extend(sites.chain([function[block].terminator.site]).map(|site| (site, stands_for[&id])));
        }
        loop_at.remove(&Site::default());
        Mixture { loop_at, best: BTreeMap::new(), fetch_cost }
    }

    /// Takes in a trial at `scale`, as the site and the cycles of each instruction. Returns whether any loop gained.
    pub fn enter(&mut self, scale: u32, shares: &[(Site, f32)]) -> bool {
        let mut costs = BTreeMap::new();
        for (site, cycles) in shares {
            if let Some(&id) = self.loop_at.get(site) {
                let cost = costs.entry(id).or_insert(Cost { scale, cycles: 0.0, size: 0 });
                cost.cycles += cycles + self.fetch_cost;
                cost.size += 1;
            }
        }
        let mut has_gained = false;
        for (id, cost) in costs {
            let best = self.best.entry(id).or_insert(cost);
            if weighted_by_growth(cost.cycles, cost.size, best.size) < best.cycles * (1.0 - MARGIN) {
                (*best, has_gained) = (cost, true);
            }
        }
        has_gained
    }

    /// The scales, if the loops do not all want the same.
    pub fn scales(&self) -> Option<LoopScales> {
        let first = self.best.values().next()?.scale;
        let by_site = self.loop_at.iter().filter_map(|(&site, id)| Some((site, self.best.get(id)?.scale)));
        self.best.values().any(|cost| cost.scale != first).then(|| LoopScales::BySite(by_site.collect()))
    }
}
