//! The decision log: what schedulers and allocators chose, against what, and why.
//!
//! An event is built inside a closure, so a log that is off costs one test.

pub use crate::history::{History, Step};
pub use crate::mentions::Mention;

use crate::{Block, InstId, VReg, Verdict};
use mcc_source::format::counted;
use mcc_target::{Opcode, Reg, RegSet};
use std::fmt::{self, Display, Formatter};

/// The decisions made for one function.
#[derive(Clone, Debug, Default)]
pub struct Log {
    events: Option<Vec<Event>>,
    fallbacks: u32,
}

/// One decision.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A scheduler issued an instruction.
    Picked {
        /// Where.
        block: Block,
        /// What.
        inst: InstId,
        /// When, counted from the start of the block.
        cycle: u32,
        /// How many cycles passed with nothing issued, waiting for it.
        stalled: u32,
        /// The rule that decided.
        reason: &'static str,
        /// The other instructions whose dependences were met.
        rivals: Vec<InstId>,
    },
    /// An edge was added to a dependence graph.
    Sequenced {
        /// The instruction that must now come first.
        earlier: InstId,
        /// The one that waits for it.
        later: InstId,
        /// The cycles that this added to the critical path.
        growth: u32,
        /// Why.
        reason: &'static str,
    },
    /// More values could be live at once than there are registers.
    ExcessiveValues {
        /// Where.
        block: Block,
        /// How many registers are left for them.
        supply: usize,
        /// The values.
        members: Vec<VReg>,
    },
    /// More instructions could issue at once than there are pipes.
    ExcessiveInsts {
        /// How many pipes they can use.
        supply: usize,
        /// The instructions.
        members: Vec<InstId>,
    },
    /// Each of these values hands its register to the next, whose instruction reads it last.
    Lineage(Vec<VReg>),
    /// The lineage that starts with the second register continues the one that starts with the first.
    Fused(VReg, VReg),
    /// These values can use one register in turn, in every legal order.
    Chain(Vec<VReg>),
    /// The two share a colour, although their instructions could have issued together.
    ParallelEdgeDropped(VReg, VReg),
    /// These blocks, each the likeliest successor of the last, are scheduled as one.
    Traced(Vec<Block>),
    /// These blocks run under the same conditions, and have so many instructions for each cycle of their critical paths.
    Estimated(Vec<Block>, f32),
    /// The second block is a new copy of the first, for this reason.
    Duplicated(Block, Block, &'static str),
    /// A scheduler took an instruction to another block, or to another place in its own.
    Moved {
        /// What.
        inst: InstId,
        /// The block that it was in.
        from: Block,
        /// The block that it is in now.
        to: Block,
        /// Why.
        reason: &'static str,
    },
    /// A scheduler repeated an instruction in another place.
    Copied {
        /// The original.
        inst: InstId,
        /// The new instruction.
        copy: InstId,
        /// Where that is.
        to: Block,
        /// Why.
        reason: &'static str,
    },
    /// A scheduler would have moved this instruction, but for this reason.
    Refused(InstId, &'static str),
    /// An instruction was put off by so many cycles.
    Delayed(InstId, u32),
    /// An instruction went so many places down its block, or up if negative, to shorten a live range.
    Shifted(InstId, i32),
    /// The trips of the loop at this block now overlap.
    Pipelined {
        /// Where.
        block: Block,
        /// How many trips are in flight at once.
        stages: u32,
        /// The cycles that a trip takes now.
        cycles: f32,
        /// Those that it took before.
        before: f32,
        /// The fewest that its pipes and recurrences allow.
        least: u32,
    },
    /// An instruction of a pipeline's kernel got its place.
    Staged {
        /// What.
        inst: InstId,
        /// How many trips it runs behind the newest.
        stage: u32,
        /// When, counted from the start of the kernel.
        cycle: u32,
    },
    /// The loop at this block was not pipelined, for this reason.
    NotPipelined(Block, &'static str),
    /// The loop at this block got its old order back, because that goes round faster.
    Restored(Block),
    /// The function was compiled on trial, in one of several ways.
    Tried {
        /// How.
        way: String,
        /// The cycles that a call is then expected to take.
        cycles: f32,
        /// How many instructions it then has.
        size: usize,
        /// Whether this way was chosen.
        is_kept: bool,
    },
    /// After its trials the function is compiled in this other way, whose back end the user chose.
    Named(String),
    /// A round of colouring begins, with this interference graph and an empty stack.
    Graph {
        /// The registers, each with the colours that it may take.
        nodes: Vec<(VReg, RegSet)>,
        /// The pairs that may not share a colour.
        edges: Vec<[VReg; 2]>,
        /// The pairs that save a move by sharing one.
        moves: Vec<[VReg; 2]>,
    },
    /// A register left the graph for the stack, and its costs passed to its neighbours, of which it had this many.
    Folded(VReg, u32),
    /// A part of a register's life had its turn to be coloured.
    Weighed {
        /// Whose life.
        vreg: VReg,
        /// What the allocator calls such a part.
        kind: &'static str,
        /// The blocks that it touches.
        blocks: Vec<Block>,
        /// The figure that it was ranked by.
        figure: f32,
        /// Its colour, if it got one.
        outcome: Option<Reg>,
    },
    /// The victim that has just left the graph went on the stack, in the hope of a colour.
    Pushed(VReg),
    /// The register on top of the stack came back into the graph and took this colour, or found none.
    Popped(VReg, Option<Reg>),
    /// A register left the graph for the stack with this many neighbours, sure of a colour.
    Simplified(VReg, u32),
    /// The second register was merged into the first, which removes the moves between them.
    Coalesced(VReg, VReg),
    /// The allocator gave up coalescing this register's moves.
    Frozen(VReg),
    /// A register was chosen to go to memory if need be.
    Victim {
        /// Which, and the figure that it was ranked by.
        chosen: (VReg, f32),
        /// The same for the nearest of those that were spared.
        rivals: Vec<(VReg, f32)>,
    },
    /// A register's value had to leave the physical registers for a while.
    Evicted {
        /// Which, and the figure that the allocator ranked it by, such as the distance to its next use.
        chosen: (VReg, f32),
        /// At which instruction.
        inst: InstId,
        /// Why one had to.
        reason: &'static str,
        /// The same for the nearest of those that were spared.
        rivals: Vec<(VReg, f32)>,
    },
    /// A register went to memory, at this estimated cost.
    Spilled(VReg, f32),
    /// A register lives in memory between blocks, as under every local allocator.
    CrossesBlocks(VReg),
    /// One live range lost its register to another.
    Displaced {
        /// The register.
        reg: Reg,
        /// The range that lost it, and its weight.
        loser: (VReg, f32),
        /// The range that took it, and its weight.
        winner: (VReg, f32),
    },
    /// A live range is about to be split; a [`Event::Split`] follows for each piece.
    Cut {
        /// Which, and what spilling all of it would cost.
        whole: (VReg, f32),
        /// Where the cuts are.
        method: &'static str,
        /// The register that a piece is cut to fit, and the spill code that would then remain.
        fitted: Option<(Reg, f32)>,
    },
    /// A register is computed again wherever it is needed.
    Rematerialised(VReg),
    /// The second register takes over part of the life of the first.
    Split(VReg, VReg),
    /// A register got its colour.
    Assigned(VReg, Reg),
    /// A load or store of a global gave way to the register that it lives in.
    Promoted(InstId, Reg),
    /// A search chose other instructions for some work than selection had. This is one of them.
    Selected {
        /// The new instruction.
        inst: InstId,
        /// What it is.
        opcode: Opcode,
        /// The one that gave the result before.
        instead_of: InstId,
    },
    /// A search of this block ended.
    Searched(Block, Verdict),
    /// A simpler method took over, for this reason.
    Fallback(&'static str),
}

impl Log {
    /// A log that keeps events if `enabled`.
    pub fn new(enabled: bool) -> Log {
        Log { events: enabled.then(Vec::new), fallbacks: 0 }
    }

    /// Records the event that `event` builds, if the log is on.
    #[inline]
    pub fn record(&mut self, event: impl FnOnce() -> Event) {
        if let Some(events) = &mut self.events {
            events.push(event());
        }
    }

    /// Records that a simpler method took over. These are counted even when the log is off.
    pub fn fall_back(&mut self, reason: &'static str) {
        self.fallbacks += 1;
        self.record(|| Event::Fallback(reason));
    }

    /// What has been recorded.
    pub fn events(&self) -> &[Event] {
        self.events.as_deref().unwrap_or_default()
    }

    /// Takes away what has been recorded.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.events.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// How often a simpler method took over.
    pub fn fallbacks(&self) -> u32 {
        self.fallbacks
    }
}

impl Display for Event {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Event::Picked { block, inst, cycle, stalled, reason, rivals } => {
                write!(f, "{block} cycle {cycle}: picked {inst} ({reason})")?;
                if *stalled > 0 {
                    write!(f, " after a stall of {stalled}")?;
                }
                f.write_str(if rivals.is_empty() { "" } else { " over" })?;
                rivals.iter().try_for_each(|rival| write!(f, " {rival}"))
            }
            Event::Sequenced { earlier, later, growth, reason } => {
                write!(f, "put {earlier} before {later} ({reason}); the critical path grew by {growth}")
            }
            Event::ExcessiveValues { block, supply, members } => {
                write!(f, "{block} has {supply} registers for the excessive set")?;
                write_all(f, members)
            }
            Event::ExcessiveInsts { supply, members } => {
                write!(f, "{supply} can issue together of the excessive set")?;
                write_all(f, members)
            }
            Event::Lineage(values) => f.write_str("formed the lineage").and(write_all(f, values)),
            Event::Fused(first, second) => write!(f, "fused the lineages of {first} and {second}"),
            Event::Chain(values) => f.write_str("formed the chain").and(write_all(f, values)),
            Event::ParallelEdgeDropped(a, b) => write!(f, "dropped the parallel edge between {a} and {b}"),
            Event::Traced(blocks) => f.write_str("formed the trace").and(write_all(f, blocks)),
            Event::Estimated(blocks, parallelism) => {
                write!(f, "parallelism {parallelism:.2} in region")?;
                write_all(f, blocks)
            }
            Event::Duplicated(block, copy, reason) => write!(f, "duplicated {block} as {copy} ({reason})"),
            Event::Moved { inst, from, to, reason } => {
                write!(f, "moved {inst} from {from} to {to} ({reason})")
            }
            Event::Copied { inst, copy, to, reason } => {
                write!(f, "copied {inst} to {to} as {copy} ({reason})")
            }
            Event::Refused(inst, reason) => write!(f, "refused to move {inst} ({reason})"),
            Event::Delayed(inst, cycles) => write!(f, "delayed {inst} by {cycles} cycles"),
            Event::Shifted(inst, places) => write!(f, "shifted {inst} by {places:+} places"),
            Event::Pipelined { block, stages, cycles, before, least } => {
                write!(f, "pipelined {block} in {}: ", counted((*stages).into(), "stage"))?;
                write!(f, "{cycles} cycles a trip, from {before}; the least is {least}")
            }
            Event::Staged { inst, stage, cycle } => write!(f, "put {inst} in stage {stage}, cycle {cycle}"),
            Event::NotPipelined(block, reason) => write!(f, "did not pipeline {block} ({reason})"),
            Event::Restored(block) => write!(f, "put {block} back in its old order, which goes round faster"),
            Event::Named(way) => write!(f, "compiled by the back end that you named: {way}"),
            Event::Tried { way, cycles, size, is_kept } => {
                let verb = if *is_kept { "kept" } else { "tried" };
                write!(f, "{verb} {way}: {cycles:.0} cycles a call, {size} instructions")
            }
            Event::Graph { nodes, edges, moves } => {
                write!(f, "built a graph of {} nodes and {} edges", nodes.len(), edges.len())?;
                edges.iter().try_for_each(|[a, b]| write!(f, ", {a}-{b}"))?;
                moves.iter().try_for_each(|[to, from]| write!(f, ", move {to}={from}"))
            }
            Event::Folded(vreg, degree) => write!(f, "folded {vreg} at degree {degree}"),
            Event::Weighed { vreg, kind, blocks, figure, outcome } => {
                write!(
                    f,
                    "gave {} to the {kind} of {vreg} ({figure:.2}) in",
                    outcome.map_or("no colour", Reg::name)
                )?;
                blocks.iter().try_for_each(|block| write!(f, " {block}"))
            }
            Event::Pushed(vreg) => write!(f, "pushed {vreg} in hope"),
            Event::Popped(vreg, Some(reg)) => write!(f, "popped {vreg} and coloured it {reg}"),
            Event::Popped(vreg, None) => write!(f, "popped {vreg} and found no colour"),
            Event::Simplified(vreg, degree) => write!(f, "simplified {vreg} at degree {degree}"),
            Event::Coalesced(kept, merged) => write!(f, "coalesced {merged} into {kept}"),
            Event::Frozen(vreg) => write!(f, "froze the moves of {vreg}"),
            Event::Victim { chosen, rivals } => {
                write!(f, "chose {} ({:.2}) as victim", chosen.0, chosen.1)?;
                write_rivals(f, rivals)
            }
            Event::Evicted { chosen, inst, reason, rivals } => {
                write!(f, "at {inst} {reason}: evicted {} ({:.2})", chosen.0, chosen.1)?;
                write_rivals(f, rivals)
            }
            Event::Spilled(vreg, cost) => write!(f, "spilled {vreg} at cost {cost:.2}"),
            Event::CrossesBlocks(vreg) => write!(f, "{vreg} crosses blocks in memory"),
            Event::Displaced { reg, loser, winner } => {
                write!(f, "{} ({:.2}) lost {reg} to {} ({:.2})", loser.0, loser.1, winner.0, winner.1)
            }
            Event::Cut { whole, method, fitted } => {
                write!(f, "cut {} (spill cost {:.2}) {method}", whole.0, whole.1)?;
                fitted.iter().try_for_each(|(reg, cost)| write!(f, " for {reg}, at cost {cost:.2}"))
            }
            Event::Rematerialised(vreg) => write!(f, "rematerialised {vreg}"),
            Event::Split(whole, piece) => write!(f, "split {piece} off {whole}"),
            Event::Assigned(vreg, reg) => write!(f, "assigned {reg} to {vreg}"),
            Event::Promoted(inst, reg) => write!(f, "{inst} finds its global in {reg}"),
            Event::Selected { inst, opcode, instead_of } => {
                write!(f, "selected {inst} ({}) for the work of {instead_of}", opcode.mnemonic())
            }
            Event::Searched(block, verdict) => write!(f, "searched {block}: {verdict}"),
            Event::Fallback(reason) => write!(f, "fell back: {reason}"),
        }
    }
}

fn write_all(f: &mut Formatter<'_>, items: &[impl Display]) -> fmt::Result {
    items.iter().try_for_each(|item| write!(f, " {item}"))
}

fn write_rivals(f: &mut Formatter<'_>, rivals: &[(VReg, f32)]) -> fmt::Result {
    f.write_str(if rivals.is_empty() { "" } else { " over" })?;
    rivals.iter().try_for_each(|(rival, figure)| write!(f, " {rival} ({figure:.2})"))
}
