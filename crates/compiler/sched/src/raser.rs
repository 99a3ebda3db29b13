//! Register-allocation-sensitive region scheduling (`raser`): [`region`](crate::region), within the registers.
//!
//! Each round does this, until nothing changes:
//!
//! 1. Order every block by [`ips`], so that the counts of live values are near their final ones.
//! 2. Find the most values live at once (MAXLIVE) in each block of each region.
//! 3. Where that exceeds the registers, take values that are live there and compute them just before
//!    each use instead, if they are cheap and their operands are live at those places anyway.
//! 4. Fill poor regions as `region` does, but refuse a move that could take MAXLIVE above the registers.
//!
//!   `q = p + 8; (crowded code); use q, p`  becomes  `(crowded code); q = p + 8; use q, p`
//!
//! Needs: a function that is not yet allocated.
//! Ensures: SSA form. Cost: up to eight rounds, each with a run of `ips`.
//! Source: after Norris and Pollock, *Register Allocation Sensitive Region Scheduling*.

use crate::global::{copy_for, is_pure, restore_ssa};
use crate::graph::timing_class;
use crate::pressure::{Counts, supply};
use crate::region::{ROUNDS, RegionScheduler, Veto};
use crate::{Machine, ips};
use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_ir::flow::Lists;
use mcc_mir::log::{Event, Log};
use mcc_mir::{Block, Function, Inst, Liveness, Op, VReg};
use mcc_timing::is_alu;
use rustc_hash::FxHashSet;

/// A value is computed at its uses only if that adds no more than this many instructions for each
/// run of the crowded block, which is what a spill and a reload there would cost.
const SPILL_COST: f32 = 2.0;

/// Redistributes the code of `function`, and schedules every block.
pub fn schedule(function: &mut Function, machine: &Machine, log: &mut Log) {
    let mut scheduler = RegionScheduler::start(function, machine, log);
    let mut budget = Budget { supply: supply(machine), peaks: SecondaryMap::new() };
    for _ in 0..ROUNDS {
        ips::schedule(function, machine, &mut Log::default());
        let has_relieved = relieve(function, budget.supply, log);
        if !scheduler.round(function, &mut budget, log) && !has_relieved {
            break;
        }
    }
    ips::schedule(function, machine, log);
}

/// Refuses the moves that need registers which are not there.
struct Budget {
    supply: Counts,
    /// No less than each block's MAXLIVE.
    peaks: SecondaryMap<Block, Counts>,
}

impl Veto for Budget {
    fn prepare(&mut self, function: &Function) {
        let liveness = Liveness::new(function, &function.cfg());
        for block in function.blocks.keys() {
            self.peaks[block] = peaks(function, &liveness, block).map(|peak| peak.count);
        }
    }

    fn object(&mut self, blocks: &[Block], growth: Counts) -> Option<&'static str> {
        let overflows = |class: usize| {
            growth[class] > 0
                && blocks.iter().any(|&it| self.peaks[it][class] + growth[class] > self.supply[class])
        };
        if overflows(0) || overflows(1) {
            return Some("more values would be live than there are registers");
        }
        for &block in blocks {
            self.peaks[block] = [0, 1].map(|class| self.peaks[block][class] + growth[class].max(0));
        }
        None
    }
}

/// The most crowded place of a block, for one class.
#[derive(Clone, Copy, Default)]
struct Peak {
    count: i32,
    /// It is just before this instruction.
    position: usize,
}

fn peaks(function: &Function, liveness: &Liveness, block: Block) -> [Peak; 2] {
    let mut peaks = [Peak::default(); 2];
    walk_back(function, liveness, block, 0, |position, counts| {
        for (peak, count) in peaks.iter_mut().zip(counts).filter(|(peak, count)| *count > peak.count) {
            *peak = Peak { count, position };
        }
    });
    peaks
}

/// Reports how many values are live before each instruction, back to `first`, and returns those live there.
fn walk_back(
    function: &Function,
    liveness: &Liveness,
    block: Block,
    first: usize,
    mut report: impl FnMut(usize, Counts),
) -> FxHashSet<VReg> {
    let mut live: FxHashSet<VReg> = liveness.live_out(block).iter().copied().collect();
    let mut counts = [0; 2];
    live.iter().for_each(|&vreg| counts[function[vreg].class.index()] += 1);
    for (position, inst) in function[block].insts.iter().enumerate().skip(first).rev() {
        inst.defined().for_each(|vreg| counts[function[vreg].class.index()] -= i32::from(live.remove(&vreg)));
        inst.used().for_each(|vreg| counts[function[vreg].class.index()] += i32::from(live.insert(vreg)));
        report(position, counts);
    }
    live
}

/// Step 3. Returns whether it changed anything.
fn relieve(function: &mut Function, supply: Counts, log: &mut Log) -> bool {
    // After a second return from `setjmp`, an operand's register need not hold what it held.
    if function.calls_returns_twice {
        return false;
    }
    let mut chooser = Chooser::new(function);
    for block in function.blocks.keys() {
        for (class, peak) in peaks(function, &chooser.liveness, block).into_iter().enumerate() {
            if peak.count > supply[class] {
                chooser.choose(block, peak, class, supply[class]);
            }
        }
    }
    let chosen = chooser.chosen;
    let has_any = chosen.values().any(Option::is_some);
    if has_any {
        move_to_uses(function, &chosen, log);
        restore_ssa(function);
    }
    has_any
}

/// An instruction's block, and its position there.
type Place = (Block, usize);

/// Chooses the values to compute at their uses.
struct Chooser<'a> {
    function: &'a Function,
    liveness: Liveness,
    /// Where each register is read, in the order of blocks and positions.
    uses: Lists<Place>,
    /// How often each register is read.
    reads: SecondaryMap<VReg, f32>,
    /// The definitions that are cheap enough, and have not yet been ruled out.
    cheap: SecondaryMap<VReg, Option<Place>>,
    chosen: SecondaryMap<VReg, Option<(Block, Inst)>>,
}

impl<'a> Chooser<'a> {
    fn new(function: &'a Function) -> Chooser<'a> {
        let (mut uses, mut reads, mut cheap) = (Vec::new(), SecondaryMap::new(), SecondaryMap::new());
        for (block, data) in &function.blocks {
            for (position, inst) in data.insts.iter().enumerate() {
                uses.extend(inst.used().map(|vreg| (vreg.as_u32(), (block, position))));
                inst.used().for_each(|vreg| reads[vreg] += data.frequency);
                let is_simple = matches!(inst.op, Op::Machine(_)) && is_alu(timing_class(function, inst));
                if inst.op == Op::Constant || (is_simple && is_pure(inst)) {
                    inst.defined().for_each(|vreg| cheap[vreg] = Some((block, position)));
                }
            }
        }
        let (liveness, uses) =
            (Liveness::new(function, &function.cfg()), Lists::group(function.vregs.len(), &uses));
        Chooser { function, liveness, uses, reads, cheap, chosen: SecondaryMap::new() }
    }

    /// Chooses the cheapest values that bring `peak` down to `supply`, or as many as there are.
    fn choose(&mut self, block: Block, peak: Peak, class: usize, supply: i32) {
        let mut live = walk_back(self.function, &self.liveness, block, peak.position, |_, _| {});
        live.retain(|&vreg| self.function[vreg].class.index() == class && self.chosen[vreg].is_none());
        let mut excess = live.len() as i32 - supply;
        self.function[block].insts[peak.position].used().for_each(|vreg| _ = live.remove(&vreg));
        let mut costs: Vec<_> = live.into_iter().filter_map(|vreg| Some((self.cost(vreg)?, vreg))).collect();
        costs.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        for (cost, vreg) in costs {
            if excess <= 0 || cost > SPILL_COST * self.function[block].frequency {
                break;
            }
            let Some((home, position)) = self.cheap[vreg].take() else { continue };
            let inst = &self.function[home].insts[position];
            let stays_live = |operand| {
                self.chosen[operand].is_none()
                    && self.uses.get(vreg.index()).iter().all(|&place| self.is_live_at(operand, place))
            };
            if inst.used().all(stays_live) {
                inst.used().for_each(|operand| self.cheap[operand] = None);
                self.chosen[vreg] = Some((home, inst.clone()));
                excess -= 1;
            }
        }
    }

    /// How many more instructions would run.
    fn cost(&self, vreg: VReg) -> Option<f32> {
        let (home, _) = self.cheap[vreg]?;
        Some(self.reads[vreg] - self.function[home].frequency)
    }

    fn is_live_at(&self, vreg: VReg, place: Place) -> bool {
        let uses = self.uses.get(vreg.index());
        self.liveness.live_out(place.0).binary_search(&vreg).is_ok()
            || uses.get(uses.partition_point(|&other| other < place)).is_some_and(|next| next.0 == place.0)
    }
}

/// Puts each `chosen` definition just before every use: itself before the first, and copies before the rest.
fn move_to_uses(function: &mut Function, chosen: &SecondaryMap<VReg, Option<(Block, Inst)>>, log: &mut Log) {
    const REASON: &str = "to its use, to free a register";
    let mut is_placed = SecondaryMap::<VReg, bool>::new();
    for to in function.blocks.keys() {
        for user in std::mem::take(&mut function[to].insts) {
            for (index, vreg) in user.used().enumerate() {
                let is_new = || user.used().take(index).all(|other| other != vreg);
                let Some((from, inst)) = chosen[vreg].as_ref().filter(|_| is_new()) else { continue };
                let inst = if std::mem::replace(&mut is_placed[vreg], true) {
                    copy_for(function, inst, to, REASON, log)
                } else {
                    log.record(|| Event::Moved { inst: inst.id, from: *from, to, reason: REASON });
                    inst.clone()
                };
                function[to].insts.push(inst);
            }
            if user.defined().all(|vreg| chosen[vreg].is_none()) {
                function[to].insts.push(user);
            }
        }
    }
}
