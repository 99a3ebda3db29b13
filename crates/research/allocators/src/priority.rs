//! Priority-based colouring: start with everything in memory, and give registers to what gains most.
//!
//! A *range* is a set of blocks in which a variable is live; calls and every few instructions end a block.
//! Its *priority* is the loads and stores that a register would save, less those that its borders would
//! need, for each block that it occupies.
//!
//! 1. Put off the variables with fewer neighbours than colours.
//! 2. Take the range of highest priority and colour it. One that would gain nothing stays in memory.
//! 3. If no colour is left for all of it, *split* it: from its most frequent reference, grow a piece
//!    breadth-first while some colour is free throughout; likewise for the references that remain.
//!    The pieces wait their turn as ranges of their own.
//!
//! So a variable can be in a register in one loop and in memory elsewhere, and no decision is ever undone.
//! Two things differ from the paper, where block-local values get reserved registers: here they compete
//! too, and ranges conflict only where they are really live, not wherever they share a block.
//!
//! Cost: the length of all lives, for each of [`GENERATIONS`].
//! Source: after Chow and Hennessy, *The Priority-Based Coloring Approach to Register Allocation*.

use crate::spans::{self, Cuts, LiveRanges, Occupancy, Span};
use mcc_mir::{Function, Log};
use mcc_regalloc::Settings;
use mcc_target::RegSet;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The most instructions in a block. A range can be split only between blocks.
const BLOCK_LENGTH: u32 = 4;

/// A piece of a piece, this many times over, is split into single blocks.
const GENERATIONS: u32 = 3;

/// Allocates a function in SSA or virtual form.
pub fn allocate(function: &mut Function, settings: Settings, log: &mut Log) {
    spans::allocate(function, settings, Cuts::Every(BLOCK_LENGTH), log, |occupancy, log| {
        let mut queue = Queue::new(occupancy.lives);
        while let Some(range) = queue.pop() {
            colour(occupancy, &mut queue, range, log);
        }
    });
}

#[derive(Default)]
struct Range {
    /// Sorted.
    spans: Vec<Span>,
    /// What a register would save.
    benefit: f32,
    /// How many splits it came from.
    generation: u32,
}

impl Range {
    fn new(lives: &LiveRanges, mut spans: Vec<Span>, generation: u32) -> Range {
        spans.sort_unstable();
        let is_outside = |other: &&Span| spans.binary_search(other).is_err();
        let [mut saved, mut entries, mut exits, mut definitions] = [0.0; 4];
        for &span in &spans {
            let crossings = |others: &[Span]| -> f32 {
                others.iter().filter(is_outside).map(|&other| lives.link_frequency(span, other)).sum()
            };
            saved += lives.profit(span);
            entries += crossings(lives.predecessors(span));
            exits += crossings(lives.successors(span));
            if lives[span].is_definition {
                definitions += lives[span].references[0].cost;
            }
        }
        let benefit =
            saved - entries * lives.load_costs[lives[spans[0]].variable] - f32::min(exits, definitions);
        Range { spans, benefit, generation }
    }

    fn priority(&self) -> f32 {
        self.benefit / self.spans.len() as f32
    }
}

/// The ranges that await their turn.
#[derive(Default)]
struct Queue {
    ranges: Vec<Range>,
    /// Whether it is constrained, the bits of its priority (which order like the number), and its index.
    order: BinaryHeap<(bool, u32, Reverse<usize>)>,
}

impl Queue {
    fn new(lives: &LiveRanges) -> Queue {
        let mut queue = Queue::default();
        for variable in lives.variables() {
            queue.push(Range::new(lives, lives.of(variable).collect(), 0), !lives.is_unconstrained[variable]);
        }
        queue
    }

    fn push(&mut self, range: Range, is_constrained: bool) {
        let priority = range.priority().max(f32::MIN_POSITIVE);
        self.order.push((is_constrained, priority.to_bits(), Reverse(self.ranges.len())));
        self.ranges.push(range);
    }

    fn pop(&mut self) -> Option<Range> {
        let (.., Reverse(index)) = self.order.pop()?;
        Some(std::mem::take(&mut self.ranges[index]))
    }
}

fn colour(occupancy: &mut Occupancy, queue: &mut Queue, range: Range, log: &mut Log) {
    let (lives, affordable) = (occupancy.lives, occupancy.affordable(range.benefit));
    let gains = range.benefit >= 0.0;
    let choices = range.spans.iter().fold(affordable, |choices, &span| choices & occupancy.available(span));
    let colour = occupancy.choose(&range.spans, choices).filter(|_| gains);
    let kind = if range.generation == 0 { "range" } else { "piece" };
    log.record(|| occupancy.weighed(kind, &range.spans, range.priority(), colour));
    if let Some(reg) = colour {
        range.spans.iter().for_each(|&span| occupancy.assign(span, reg));
    } else if range.spans.len() > 1 {
        let pieces = if gains && range.generation < GENERATIONS {
            split(occupancy, &range.spans, affordable)
        } else {
            range.spans.iter().filter(|&&span| lives.has_use(span)).map(|&span| vec![span]).collect()
        };
        for spans in pieces {
            queue.push(Range::new(lives, spans, range.generation + 1), true);
        }
    }
}

/// Divides the sorted `spans` into pieces that each have one of the `affordable` colours left.
fn split(occupancy: &Occupancy, spans: &[Span], affordable: RegSet) -> Vec<Vec<Span>> {
    let lives = occupancy.lives;
    // A span that has joined a piece has no colour to offer another.
    let mut offers: Vec<_> = spans.iter().map(|&span| occupancy.available(span) & affordable).collect();
    let mut seeds: Vec<_> =
        (0..spans.len()).filter(|&index| !lives[spans[index]].references.is_empty()).collect();
    seeds.sort_by(|&a, &b| lives[spans[b]].frequency.total_cmp(&lives[spans[a]].frequency));
    let mut pieces = Vec::new();
    for seed in seeds {
        let mut colours = std::mem::replace(&mut offers[seed], RegSet::EMPTY);
        if colours.is_empty() {
            continue;
        }
        let (mut piece, mut next) = (vec![spans[seed]], 0);
        while let Some(&span) = piece.get(next) {
            next += 1;
            for &other in lives.successors(span).iter().chain(lives.predecessors(span)) {
                let Ok(index) = spans.binary_search(&other) else { continue };
                // A border inside a deeper loop would cost more than the piece can gain.
                if !(colours & offers[index]).is_empty()
                    && lives[other].loop_depth <= lives[piece[0]].loop_depth
                {
                    colours &= std::mem::replace(&mut offers[index], RegSet::EMPTY);
                    piece.push(other);
                }
            }
        }
        pieces.push(trim(lives, piece));
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

/// Keeps the spans of `piece` that lie on a path within it from a reference to a use.
fn trim(lives: &LiveRanges, mut piece: Vec<Span>) -> Vec<Span> {
    piece.sort_unstable();
    let after_reference =
        reach(&piece, |span| !lives[span].references.is_empty(), |span| lives.successors(span));
    reach(&after_reference, |span| lives.has_use(span), |span| lives.predecessors(span))
}

/// Those of the sorted `spans` that `next` leads to, through others of them, from one that `is_start`.
fn reach<'a>(
    spans: &[Span],
    is_start: impl Fn(Span) -> bool,
    next: impl Fn(Span) -> &'a [Span],
) -> Vec<Span> {
    let mut is_reached = vec![false; spans.len()];
    let mut work: Vec<_> = spans.iter().copied().filter(|&span| is_start(span)).collect();
    while let Some(span) = work.pop() {
        if spans.binary_search(&span).is_ok_and(|index| !std::mem::replace(&mut is_reached[index], true)) {
            work.extend(next(span));
        }
    }
    spans.iter().zip(is_reached).filter(|pair| pair.1).map(|pair| *pair.0).collect()
}
