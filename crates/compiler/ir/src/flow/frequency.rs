//! How often each block is expected to run, given a weight for each edge.
//!
//! Method: push one unit of flow through the graph in reverse postorder. For each
//! loop, inner ones first, the share *p* that comes back to the header makes the
//! header run 1 / (1 - *p*) times for each entry.
//! Source: Wu and Larus, *Static Branch Frequency and Program Profile Analysis*.

use super::{Cfg, Loops};
use crate::Block;
use cranelift_entity::SecondaryMap;

/// No loop is expected to go round more often than this, on guesses alone.
pub const MOST_GUESSED_TRIPS: f32 = 32.0;
/// Frequencies stay within these bounds, so that costs built on them neither vanish nor overflow.
const BOUNDS: (f32, f32) = (1e-6, 1e12);

/// The runs of each reachable block for one run of the entry. `weight(block, i)` is
/// positive, and relative to the other edges of `block`. No loop makes more than `most_trips(header)`.
pub fn frequencies(
    cfg: &Cfg,
    loops: &Loops,
    weight: impl Fn(Block, usize) -> f32,
    most_trips: impl Fn(Block) -> f32,
) -> SecondaryMap<Block, f32> {
    let mut trips = SecondaryMap::<Block, f32>::with_default(1.0);
    let mut flow = SecondaryMap::<Block, f32>::new();
    let propagate =
        |blocks: &[Block], trips: &SecondaryMap<Block, f32>, flow: &mut SecondaryMap<Block, f32>| {
            for &block in blocks {
                flow[block] = 0.0;
            }
            flow[blocks[0]] = 1.0;
            let mut returned = 0.0;
            for &block in blocks {
                flow[block] = (flow[block] * trips[block]).clamp(BOUNDS.0, BOUNDS.1);
                let successors = cfg.successors(block);
                let total: f32 = (0..successors.len()).map(|index| weight(block, index)).sum();
                for (index, &next) in successors.iter().enumerate() {
                    let share = flow[block] * weight(block, index) / total;
                    if next == blocks[0] {
                        returned += share;
                    } else if cfg.position(next) > cfg.position(block) {
                        flow[next] += share;
                    }
                }
            }
            returned
        };
    for this in loops.iter() {
        let returned = propagate(&loops[this].blocks, &trips, &mut flow);
        trips[loops[this].header] = 1.0 / (1.0 - returned).max(1.0 / most_trips(loops[this].header));
    }
    propagate(cfg.order(), &trips, &mut flow);
    flow
}
