//! Spilling: decides which values are in registers at each point, never more than there are.
//!
//! Within a block this is Belady's rule for caches: when a register is needed, evict the value
//! whose next use is furthest, here weighed by what bringing it back costs. A block starts with the
//! values that its likely predecessors end with, and a loop with those that it needs soonest.
//! At a call, only as many values stay as there are registers that survive it.

use super::frame_region::FrameRegion;
use super::segments::{End, Lookup, Segment, SegmentId, Segments, Start};
use super::uses::{LATER, LOOP_EXIT, NEVER, Point, Uses};
use crate::RIVALS;
use crate::cost::rematerialisation_cost;
use crate::palette::PRESERVED;
use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use mcc_ir::flow::Cfg;
use mcc_mir::log::{Event, Log};
use mcc_mir::{Block, Function, Inst, Op, Registers, VReg};
use mcc_target::RegClass;

/// A value whose calls together run less often than this is cheaper stored around them than in a callee-saved register.
const COLD_CALLS: f32 = 0.2;

/// At a join, the greatest share of arrivals that may have to reload a value whose use is nearer than the distance.
const RELOAD_SHARES: [(f32, f32); 3] = [(40.0, 0.6), (LOOP_EXIT / 2.0, 0.3), (f32::INFINITY, 0.03)];

struct Evictor<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    uses: &'a Uses,
    region: &'a FrameRegion,
    registers: Registers,
    log: &'a mut Log,
    segments: Segments,
    block: Block,
    /// For each class, the values in registers.
    resident: [Vec<VReg>; 2],
    values: Vec<ValueState>,
    /// Beyond the end of the block `urgency_of`.
    urgency: Vec<f32>,
    urgency_of: Option<Block>,
    /// For each class, the most values that have been worth a callee-saved register at one call.
    opened: [usize; 2],
    lookup: Lookup,
    ranked: Vec<(f32, VReg)>,
}

#[derive(Clone, Copy, Default)]
struct ValueState {
    segment: PackedOption<SegmentId>,
    next_use: Point,
    /// At a join, the frequency of the edges that bring it in a register.
    arrives: f32,
    was_evicted: bool,
}

/// Makes the segments of `function`.
pub fn evict(
    function: &Function,
    cfg: &Cfg,
    uses: &Uses,
    region: &FrameRegion,
    registers: Registers,
    log: &mut Log,
) -> Segments {
    let mut evictor = Evictor {
        function,
        cfg,
        uses,
        region,
        registers,
        log,
        segments: Segments::default(),
        block: Block::ENTRY,
        resident: Default::default(),
        values: vec![ValueState::default(); function.vregs.len()],
        urgency: Vec::new(),
        urgency_of: None,
        opened: [0; 2],
        lookup: Lookup::new(function),
        ranked: Vec::new(),
    };
    evictor.segments.all.reserve(function.inst_count() * 2);
    cfg.order().iter().for_each(|&block| evictor.run(block));
    evictor.segments
}

/// Whether a parallel move fetches the operands of `inst` from wherever they are.
fn is_moved(inst: &Inst) -> bool {
    inst.is_constrained() || inst.op == Op::Jump
}

impl Evictor<'_> {
    fn run(&mut self, block: Block) {
        self.block = block;
        let first = self.segments.all.len() as u32;
        self.enter();
        let first_inner = self.segments.all.len() as u32;
        let mut next_uses = self.uses.next_uses(block).copied();
        for (inst, point) in self.function[block].insts.iter().zip((self.uses.entry(block) + 1..).step_by(2))
        {
            self.step(inst, point, &mut next_uses);
        }
        let first_leaving = self.segments.leaving.len();
        for value in self.resident.iter_mut().flat_map(|values| values.drain(..)) {
            let id = self.values[value.index()].segment.take().expect("a resident has a segment");
            (self.segments.all[id].end, self.segments.all[id].to) = (End::Leaves, self.uses.exit(block));
            self.segments.leaving.push(id);
        }
        let parts = &mut self.segments.blocks[block];
        (parts.arriving, parts.inner) = (first..first_inner, first_inner..self.segments.all.len() as u32);
        parts.leaving = first_leaving..self.segments.leaving.len();
    }

    /// Chooses the values that the block starts with.
    fn enter(&mut self) {
        let (function, uses, block) = (self.function, self.uses, self.block);
        let (total, is_header) = self.weigh_arrivals();
        let (entry, live_in_count) = (uses.entry(block), uses.liveness.live_in(block).len());
        for (index, (value, first_use)) in uses.arrivals(function, block).enumerate() {
            self.values[value.index()].next_use = first_use;
            let missing = 1.0 - std::mem::take(&mut self.values[value.index()].arrives) / total;
            let is_wanted = if index >= live_in_count {
                first_use != NEVER
            } else if missing <= 0.0 || (missing >= 1.0 && !is_header) {
                missing <= 0.0
            } else {
                let distance = self.distance(value, entry);
                let is_cheap = |&(limit, share): &(f32, f32)| distance <= limit && missing <= share;
                (is_header && distance < LOOP_EXIT / 2.0) || RELOAD_SHARES.iter().any(is_cheap)
            };
            if is_wanted {
                self.open(value, if index < live_in_count { Start::LiveIn } else { Start::Parameter }, entry);
            }
        }
        self.limit_both_classes(&function[block].insts[0], entry);
    }

    /// Sets `arrives` from the predecessors that are done. Returns their frequency, and whether there are others.
    fn weigh_arrivals(&mut self) -> (f32, bool) {
        let (mut total, live_in) = (0.0, self.uses.liveness.live_in(self.block));
        for &from in self.cfg.predecessors(self.block) {
            if self.cfg.position(from) >= self.cfg.position(self.block) {
                return (total, true);
            }
            let frequency = self.function[from].frequency.max(f32::MIN_POSITIVE);
            total += frequency;
            self.lookup.set(&self.segments, self.segments.leaving(from));
            for value in live_in.iter().filter(|&&value| self.lookup.has(value)) {
                self.values[value.index()].arrives += frequency;
            }
        }
        (total, false)
    }

    fn step(&mut self, inst: &Inst, point: Point, next_uses: &mut impl Iterator<Item = Point>) {
        self.read_operands(inst, point);
        let partners = inst
            .partners()
            .map(|partner| partner.and_then(|value| self.values[value.index()].segment.expand()));
        for (value, next_use) in inst.used().zip(&mut *next_uses) {
            self.values[value.index()].next_use = next_use;
            if next_use == NEVER && inst.op != Op::Jump {
                self.close(value);
            }
        }
        if matches!(inst.op, Op::Call(_)) {
            RegClass::ALL.into_iter().for_each(|class| self.cross_call(class, inst, point));
        }
        self.define_results(inst, point, partners, next_uses);
    }

    /// Reloads the operands that need a register, and notes each use in its segment.
    fn read_operands(&mut self, inst: &Inst, point: Point) {
        let frequency = self.function[self.block].frequency;
        for operand in inst.uses() {
            let Some(value) = operand.vreg.expand() else { continue };
            if self.values[value.index()].segment.is_none() && !is_moved(inst) {
                self.make_room(value, inst, point);
                self.open(value, Start::Reload, point);
            }
            let Some(id) = self.values[value.index()].segment.expand() else { continue };
            let segment = &mut self.segments.all[id];
            (segment.first_use, segment.last_use, segment.to) = (segment.first_use.min(point), point, point);
            segment.forbidden_until_last_use = segment.forbidden;
            segment.use_count = segment.use_count.saturating_add(1);
            self.segments.hints.extend(operand.reg.map(|reg| (id, reg, frequency)));
        }
    }

    /// Opens a segment for each result. `partners` are the segments whose register would spare it a move.
    fn define_results(
        &mut self,
        inst: &Inst,
        point: Point,
        partners: [Option<SegmentId>; 2],
        next_uses: &mut impl Iterator<Item = Point>,
    ) {
        let frequency = self.function[self.block].frequency;
        // A fixed result can go straight to memory and a constant can wait, so those compete for their registers.
        let needs_register = !is_moved(inst) && inst.op != Op::Constant;
        for operand in inst.defs() {
            let Some(value) = operand.vreg.expand() else { continue };
            let next_use = next_uses.next().expect("each operand has a next use");
            self.values[value.index()].next_use = next_use;
            if next_use == NEVER && (is_moved(inst) || matches!(inst.op, Op::Copy | Op::Constant)) {
                continue;
            }
            if needs_register {
                self.make_room(value, inst, point);
            }
            let id = self.open(value, Start::Definition, point + 1);
            self.segments.hints.extend(operand.reg.map(|reg| (id, reg, frequency)));
            // Either of two partners will do, so neither should stand in the way of a move that has no choice.
            let weight = if partners[1].is_some() { frequency / 2.0 } else { frequency };
            self.segments
                .affinities
                .extend(partners.into_iter().flatten().map(|partner| (id, partner, weight)));
            if next_use == NEVER {
                self.close(value);
            }
        }
        if !needs_register && inst.def_count > 0 {
            self.limit_both_classes(inst, point);
        }
    }

    fn open(&mut self, value: VReg, start: Start, point: Point) -> SegmentId {
        let id = self.segments.all.push(Segment::new(value, self.block, start, point));
        self.values[value.index()].segment = id.into();
        self.resident[self.function[value].class.index()].push(value);
        id
    }

    fn close(&mut self, value: VReg) -> Option<SegmentId> {
        let id = self.values[value.index()].segment.take()?;
        let resident = &mut self.resident[self.function[value].class.index()];
        resident.swap_remove(resident.iter().rposition(|&other| other == value)?);
        Some(id)
    }

    fn make_room(&mut self, value: VReg, inst: &Inst, point: Point) {
        let class = self.function[value].class;
        self.limit(class, self.registers.count(class) - 1, inst, point);
    }

    fn limit_both_classes(&mut self, inst: &Inst, point: Point) {
        for class in RegClass::ALL {
            self.limit(class, self.registers.count(class), inst, point);
        }
    }

    /// Evicts values of `class` until at most `count` are left.
    #[inline]
    fn limit(&mut self, class: RegClass, count: usize, inst: &Inst, point: Point) {
        if self.resident[class.index()].len() > count {
            self.evict_down_to(class, count, inst, point, "no register is free");
        }
    }

    fn cross_call(&mut self, class: RegClass, call: &Inst, point: Point) {
        let (disturbed, resident) = (call.disturbed(), &self.resident[class.index()]);
        let survivors = self.registers.of(class) - disturbed;
        let free_of_charge = (survivors - PRESERVED).len();
        let worthy = resident.iter().filter(|&&value| self.is_worth_saving(value)).count();
        let opened = &mut self.opened[class.index()];
        *opened = worthy.saturating_sub(free_of_charge).max(*opened);
        let count = survivors.len().min(*opened + free_of_charge);
        if resident.len() > count {
            self.evict_down_to(
                class,
                count,
                call,
                point,
                "no register that survives the call is free or worth saving",
            );
        }
        for value in &self.resident[class.index()] {
            self.segments.all[self.values[value.index()].segment.unwrap()].forbidden |= disturbed;
        }
    }

    /// Whether keeping `value` across its calls repays opening a callee-saved register.
    fn is_worth_saving(&self, value: VReg) -> bool {
        let facts = &self.uses.values[value];
        match facts.constant {
            Some(constant) => {
                facts.call_frequency.min(facts.use_frequency) * rematerialisation_cost(constant)
                    > self.region.opening_cost
            }
            None => facts.call_frequency >= COLD_CALLS,
        }
    }

    fn evict_down_to(
        &mut self,
        class: RegClass,
        count: usize,
        inst: &Inst,
        point: Point,
        reason: &'static str,
    ) {
        let mut ranked = std::mem::take(&mut self.ranked);
        let is_call = matches!(inst.op, Op::Call(_)) && point != self.uses.entry(self.block);
        ranked.clear();
        for index in 0..self.resident[class.index()].len() {
            let value = self.resident[class.index()][index];
            let is_first_to_go = count == 0 || (is_call && !self.is_worth_saving(value));
            let figure =
                if is_first_to_go { f32::INFINITY } else { self.distance(value, point) / self.cost(value) };
            ranked.push((figure, value));
        }
        let order = |a: &(f32, VReg), b: &(f32, VReg)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
        ranked.select_nth_unstable_by(count, order);
        let (spared, victims) = ranked.split_at_mut(count);
        self.resident[class.index()].clear();
        self.resident[class.index()].extend(spared.iter().map(|entry| entry.1));
        for &mut (figure, value) in victims {
            self.log.record(|| {
                let mut rivals = spared.to_vec();
                rivals.sort_unstable_by(|a, b| order(b, a));
                let rivals = rivals.into_iter().take(RIVALS).map(|(figure, value)| (value, figure)).collect();
                Event::Evicted { chosen: (value, figure), inst: inst.id, reason, rivals }
            });
            self.values[value.index()].was_evicted = true;
            let id = self.values[value.index()].segment.take().expect("a resident has a segment");
            self.segments.all[id].evict(self.uses.values[value].needs_register);
        }
        self.segments.any_evicted = true;
        self.ranked = ranked;
    }

    /// How far the next use of `value` is from `point`.
    fn distance(&mut self, value: VReg, point: Point) -> f32 {
        let next_use = self.values[value.index()].next_use;
        if next_use != LATER {
            return (next_use - point) as f32;
        }
        if self.urgency_of.replace(self.block) != Some(self.block) {
            self.urgency.resize(self.values.len(), 0.0);
            self.uses.urgency_after(self.function, self.cfg, self.block, &mut self.urgency);
        }
        (self.uses.exit(self.block) - point) as f32 + 1.0 / self.urgency[value.index()]
    }

    /// What evicting `value` here costs, where a reload costs 1.
    fn cost(&self, value: VReg) -> f32 {
        let facts = &self.uses.values[value];
        let store = (facts.definition_frequency / self.function[self.block].frequency).min(1.0);
        let is_stored = self.values[value.index()].was_evicted;
        facts.constant.map_or(if is_stored { 1.0 } else { 1.0 + store }, rematerialisation_cost)
    }
}
