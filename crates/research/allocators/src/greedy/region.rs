//! The region of a range for one register: the part that can have it, with the cheapest border.
//!
//! The range becomes a graph. Its nodes are its references and its *bundles*, the sets of edges that
//! meet at the start or end of a block. Its links are the stretches of code between them. Each node is
//! in the register or in memory, and:
//!
//! - a reference in memory costs its load or store;
//! - a link from memory into the register costs a load, and the reverse a store;
//! - a link where the register is taken is in memory, whatever its ends are.
//!
//! The cheapest choice is a minimum cut, which puts the border in the coldest blocks: outside a loop
//! that the value is idle in, or around a rare call. LLVM relaxes a like network to a local minimum.

use super::min_cut::Network;
use crate::intervals::Intervals;
use crate::intervals::numbering::Segment;
use crate::intervals::unions::Unions;
use mcc_mir::{Block, VReg};
use mcc_target::{Reg, RegSet};

/// A range with more links than this has no region, since a minimum cut takes more than linear time.
const MOST_LINKS: usize = 400;
/// How many of the most promising registers are tried.
const CANDIDATES: usize = 3;

const REGISTER: usize = 0;
const MEMORY: usize = 1;

pub struct Region {
    pub reg: Reg,
    /// The spill code that remains if the region has `reg` and the rest is in memory.
    pub cost: f32,
    pub windows: Vec<Segment>,
}

/// A link, or the instruction of a reference, whose node is then both its ends.
struct Stretch {
    span: Segment,
    from: usize,
    to: usize,
    free: RegSet,
    /// For a link, how often it runs. For an instruction, what its references cost in memory.
    weight: f32,
    is_link: bool,
}

struct Graph {
    /// In the order of the code.
    stretches: Vec<Stretch>,
    node_count: usize,
    /// What the value's writes cost to store. No border needs to cost more.
    store_cost: f32,
}

impl Region {
    /// The cheapest region of `whole` in a register that is open, if any is less than all of it.
    pub fn best(intervals: &Intervals, unions: &Unions, whole: VReg) -> Option<Region> {
        let open = intervals.class_registers(whole) - intervals.unsaved;
        let graph = Graph::new(intervals, unions, whole, open)?;
        let mut promise = [0.0f32; Reg::COUNT];
        for stretch in &graph.stretches {
            stretch.free.iter().for_each(|reg| promise[reg.index()] += stretch.weight);
        }
        let mut candidates: Vec<_> = open.iter().filter(|reg| promise[reg.index()] > 0.0).collect();
        candidates.sort_by(|a, b| promise[b.index()].total_cmp(&promise[a.index()]));
        let regions = candidates.into_iter().take(CANDIDATES).filter_map(|reg| graph.region(reg));
        regions.min_by(|a, b| a.cost.total_cmp(&b.cost))
    }
}

impl Graph {
    fn new(intervals: &Intervals, unions: &Unions, whole: VReg, open: RegSet) -> Option<Graph> {
        let (numbering, range) = (&intervals.numbering, &intervals.ranges[whole]);
        let blocks: usize = range.segments.iter().map(|&segment| numbering.blocks_of(segment).len()).sum();
        if blocks + range.references.len() > MOST_LINKS {
            return None;
        }
        let mut nodes = Nodes { intervals, bundles: Default::default(), count: MEMORY + 1 };
        let mut stretches = Vec::new();
        let mut add = |span: Segment, from, to, weight, is_link| {
            let free =
                if span.is_empty() { open } else { unions.free(open - numbering.disturbed(span), &[span]) };
            stretches.push(Stretch { span, from, to, free, weight, is_link });
        };
        let mut references = range.references.chunk_by(|a, b| a.point == b.point).peekable();
        for &segment in &range.segments {
            for &block in numbering.blocks_of(segment) {
                let (span, frequency) = (numbering.spans[block], intervals.function[block].frequency);
                let Segment { mut start, end } = segment.intersection(span);
                // A segment that starts with a write has no link before it; any other continues a piece.
                let mut last = (!range.is_written_at(start)).then_some(MEMORY);
                if start == span.start {
                    last = Some(nodes.before(block));
                }
                while let Some(group) = references.next_if(|group| group[0].point < end) {
                    let (point, node) = (group[0].point, nodes.fresh());
                    last.replace(node).into_iter().for_each(|from| {
                        add(Segment { start, end: point }, from, node, frequency, true);
                    });
                    start = end.min((point | 1) + 1);
                    add(
                        Segment { start: point, end: start },
                        node,
                        node,
                        group.iter().map(|it| it.cost).sum(),
                        false,
                    );
                }
                if let Some(from) = last.filter(|_| start < end || end == span.end) {
                    let to = if end == span.end { nodes.after(block) } else { MEMORY };
                    add(Segment { start, end }, from, to, frequency, true);
                }
            }
        }
        let store_cost = range.writes().map(|write| write.cost).sum();
        Some(Graph { stretches, node_count: nodes.count, store_cost })
    }

    fn region(&self, reg: Reg) -> Option<Region> {
        let mut network = Network::new(self.node_count);
        for &Stretch { from, to, free, weight, is_link, .. } in &self.stretches {
            let (load, store) = (weight, weight.min(self.store_cost));
            match (is_link, free.contains(reg)) {
                (true, true) => network.join(from, to, store, load),
                (true, false) => {
                    network.join(from, MEMORY, store, 0.0);
                    network.join(to, MEMORY, load, 0.0);
                }
                (false, true) => network.join(REGISTER, to, weight, 0.0),
                (false, false) => {
                    network.join(REGISTER, to, weight, 0.0);
                    network.join(to, MEMORY, f32::INFINITY, 0.0);
                }
            }
        }
        let (cost, is_inside) = network.minimum_cut(REGISTER, MEMORY);
        let stretches = self.stretches.iter().filter(|it| !it.span.is_empty());
        let is_kept = |it: &&Stretch| is_inside[it.from] && is_inside[it.to] && it.free.contains(reg);
        let windows: Vec<_> = stretches.clone().filter(is_kept).map(|it| it.span).collect();
        (!windows.is_empty() && windows.len() < stretches.count()).then_some(Region { reg, cost, windows })
    }
}

/// Numbers the nodes. No edge is critical, so a bundle is all the edges out of one block or into one.
struct Nodes<'a, 'b> {
    intervals: &'a Intervals<'b>,
    /// By its block, and whether its edges leave that.
    bundles: rustc_hash::FxHashMap<(Block, bool), usize>,
    count: usize,
}

impl Nodes<'_, '_> {
    fn fresh(&mut self) -> usize {
        self.count += 1;
        self.count - 1
    }

    fn before(&mut self, block: Block) -> usize {
        match *self.intervals.numbering.cfg.predecessors(block) {
            [only] => self.after(only),
            _ => self.bundle(block, false),
        }
    }

    fn after(&mut self, block: Block) -> usize {
        let cfg = &self.intervals.numbering.cfg;
        match *cfg.successors(block) {
            [only] if cfg.predecessors(only).len() > 1 => self.bundle(only, false),
            _ => self.bundle(block, true),
        }
    }

    fn bundle(&mut self, block: Block, leaves: bool) -> usize {
        let node = *self.bundles.entry((block, leaves)).or_insert(self.count);
        self.count += usize::from(node == self.count);
        node
    }
}
