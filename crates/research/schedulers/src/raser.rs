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
use crate::pressure::{Counts, supply};
use crate::region::{ROUNDS, RegionScheduler, Veto};
use crate::{Event, ips};
use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_ir::Lists;
use mcc_mir::{Block, Function, Inst, LiveSet, Liveness, Log, Op, VReg};
use mcc_sched::timing_class;
use mcc_target::{PerClass, RegClass, Target};
use mcc_timing::is_alu;

/// A value is computed at its uses only if that adds no more than this many instructions for each
/// run of the crowded block, which is what a spill and a reload there would cost.
const SPILL_COST: f32 = 2.0;

/// Redistributes the code of `function`, and schedules every block.
pub fn schedule(function: &mut Function, target: &Target, log: &mut Log) {
    let mut scheduler = RegionScheduler::start(function, target, log);
    let mut budget = Budget { supply: supply(target), peaks: SecondaryMap::new() };
    for _ in 0..ROUNDS {
        ips::schedule(function, target, &mut Log::default());
        let has_relieved = relieve(function, budget.supply, log);
        if !scheduler.round(function, &mut budget, log) && !has_relieved {
            break;
        }
    }
    ips::schedule(function, target, log);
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
        let mut live = LiveSet::new(function);
        for block in function.blocks.keys() {
            let peaks = peaks(function, &liveness, block, &mut live);
            self.peaks[block] = PerClass::from_fn(|class| peaks[class].count);
        }
    }

    fn object(&mut self, blocks: &[Block], growth: Counts) -> Option<&'static str> {
        let overflows = |class: RegClass| {
            growth[class] > 0
                && blocks.iter().any(|&it| self.peaks[it][class] + growth[class] > self.supply[class])
        };
        if RegClass::ALL.into_iter().any(overflows) {
            return Some("more values would be live than there are registers");
        }
        for &block in blocks {
            self.peaks[block] = PerClass::from_fn(|class| self.peaks[block][class] + growth[class].max(0));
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

fn peaks(function: &Function, liveness: &Liveness, block: Block, live: &mut LiveSet) -> PerClass<Peak> {
    let mut peaks = PerClass::<Peak>::default();
    live.reset(liveness.live_out(block));
    for (position, inst) in function[block].insts.iter().enumerate().rev() {
        live.step_back(inst, |_| true);
        for class in RegClass::ALL {
            if live.counts()[class] > peaks[class].count {
                peaks[class] = Peak { count: live.counts()[class], position };
            }
        }
    }
    peaks
}

/// Step 3. Returns whether it changed anything.
fn relieve(function: &mut Function, supply: Counts, log: &mut Log) -> bool {
    // After a second return from `setjmp`, an operand's register need not hold what it held.
    if function.calls_returns_twice {
        return false;
    }
    let (mut chooser, mut live) = (Chooser::new(function), LiveSet::new(function));
    for block in function.blocks.keys() {
        let peaks = peaks(function, &chooser.liveness, block, &mut live);
        for class in RegClass::ALL {
            if peaks[class].count > supply[class] {
                chooser.choose(block, peaks[class], class, supply[class], &mut live);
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
    fn choose(&mut self, block: Block, peak: Peak, class: RegClass, supply: i32, live: &mut LiveSet) {
        let insts = &self.function[block].insts;
        live.reset(self.liveness.live_out(block));
        for inst in insts[peak.position..].iter().rev() {
            live.step_back(inst, |_| true);
        }
        let mut live = live.members().to_vec();
        live.retain(|&vreg| self.function[vreg].class == class && self.chosen[vreg].is_none());
        let mut excess = live.len() as i32 - supply;
        live.retain(|&vreg| insts[peak.position].used().all(|operand| operand != vreg));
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
