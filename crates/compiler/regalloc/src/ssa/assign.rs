//! Colouring: walks the blocks in dominance order, gives each segment a register, and writes the code.
//!
//! Eviction left a register free wherever one is needed, so this cannot fail. A segment takes its
//! planned register if that is free and [chooses](super::choose) another if not. Parallel moves
//! mend whatever then disagrees: the two sides of an edge, or a value in a register that a call disturbs.

use super::choose::{Choice, Wishes};
use super::frame_region::FrameRegion;
use super::plan::Plan;
use super::segments::{End, SegmentId, Segments, Side, Start};
use super::stores::{Homes, is_dirty};
use super::uses::{Point, Uses};
use crate::Event;
use crate::moves::{Location, ParallelMove, move_between};
use crate::palette::PRESERVED;
use crate::rewrite::{fixed_results, place_callee};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_ir::{Cfg, table};
use mcc_mir::{Block, Form, Function, Inst, Log, Op, Operand, Site, VReg};
use mcc_target::{Reg, RegSet, Registers};
use std::ops::Range;

/// What the earlier steps decided.
#[derive(Clone, Copy)]
pub struct Decisions<'a> {
    pub uses: &'a Uses,
    pub segments: &'a Segments,
    pub homes: &'a Homes,
    pub region: &'a FrameRegion,
    pub registers: Registers,
}

/// For each register, the value last put there, even if the register is free again.
type Contents = [PackedOption<VReg>; Reg::COUNT];

struct Assigner<'a> {
    function: &'a mut Function,
    decided: Decisions<'a>,
    plan: Plan,
    log: &'a mut Log,
    /// For each segment, its register at its start; `zero` until it has one.
    first: SecondaryMap<SegmentId, Reg>,
    /// Its register now, or at its end. A call may have moved it.
    latest: SecondaryMap<SegmentId, Reg>,
    /// For each value, its segment if it is in a register or is about to be reloaded.
    current: Vec<PackedOption<SegmentId>>,
    /// The segments of this block that have yet to start.
    waiting: Range<u32>,
    free: RegSet,
    contents: Contents,
    freed_at: [Point; Reg::COUNT],
    moves: ParallelMove,
    code: Vec<Inst>,
}

/// Leaves `function` allocated.
pub fn assign(function: &mut Function, cfg: &Cfg, decided: Decisions, plan: Plan, log: &mut Log) {
    let mut assigner = Assigner {
        first: table(decided.segments.all.len()),
        latest: table(decided.segments.all.len()),
        current: vec![None.into(); function.vregs.len()],
        function,
        decided,
        plan,
        log,
        waiting: 0..0,
        free: RegSet::EMPTY,
        contents: [None.into(); Reg::COUNT],
        freed_at: [0; Reg::COUNT],
        moves: ParallelMove::default(),
        code: Vec::new(),
    };
    let mut contents_at_branch = table::<Block, Option<Box<Contents>>>(cfg.block_count());
    for &block in cfg.order() {
        // After a branch the registers still hold what they did, which can spare a move or a reload.
        let before = cfg.predecessors(block).first().copied();
        let inherited = before.and_then(|before| contents_at_branch[before].as_deref());
        assigner.contents = inherited.copied().unwrap_or([None.into(); Reg::COUNT]);
        assigner.run(block, before);
        if assigner.function[block].successors.len() > 1 {
            contents_at_branch[block] = Some(Box::new(assigner.contents));
        }
    }
    // Only now are the registers on both sides of every jump known.
    for &block in cfg.order() {
        assigner.mend_jump(block);
    }
    for block in function.blocks.values_mut() {
        block.parameters.clear();
    }
    function.form = Form::Allocated;
}

impl Assigner<'_> {
    fn run(&mut self, block: Block, before: Option<Block>) {
        let Decisions { uses, segments, .. } = self.decided;
        let mut insts = std::mem::take(&mut self.function[block].insts);
        self.code.reserve(insts.len() + 2);
        self.enter(block, before, insts[0].site);
        self.waiting = segments.blocks[block].inner.clone();
        for (inst, point) in insts.drain(..).zip((uses.entry(block) + 1..).step_by(2)) {
            self.reload_operands(&inst, point);
            if inst.is_constrained() {
                self.constrained(inst, point);
            } else {
                self.plain(inst, point);
            }
        }
        for id in segments.leaving(block) {
            self.current[segments.all[id].value.index()] = None.into();
        }
        self.function[block].insts = std::mem::replace(&mut self.code, insts);
    }

    /// Places the values that `block` starts with. `before` is its first predecessor.
    fn enter(&mut self, block: Block, before: Option<Block>, site: Site) {
        let segments = self.decided.segments;
        let parts = &segments.blocks[block];
        self.free = self.decided.registers.set();
        // The planned segments take their registers first.
        for id in parts.arriving.clone().map(SegmentId::from_u32) {
            if segments.all[id].start != Start::Dropped {
                self.current[segments.all[id].value.index()] = id.into();
            }
            if let Some(reg) = self.plan.registers[id].filter(|_| segments.all[id].enters()) {
                self.occupy(id, reg);
            }
        }
        // The others would like to stay where the first predecessor has them.
        let by_jump = before.map_or(0..0, |before| segments.blocks[before].before_jump.clone());
        for transfer in
            segments.transfers[by_jump].iter().chain(&segments.transfers[parts.after_branch.clone()])
        {
            if let Some(id) = transfer.to.segment.expand().filter(|&id| self.plan.registers[id].is_none()) {
                let source = transfer.from.segment.map(|from| self.latest[from]);
                self.start(id, Wishes::for_one_of(source.into_iter().collect()));
            }
        }
        // The moves of an edge from a branch go at the start of its target.
        for transfer in &segments.transfers[parts.after_branch.clone()] {
            if let Some((to, from)) = self.edge_move(transfer.to, transfer.from) {
                self.add_move(transfer.to.value, to, from);
            }
        }
        self.moves.emit(self.function, &mut self.code, site);
        for id in segments.entering(block) {
            self.contents[self.first[id].index()] = segments.all[id].value.into();
            if segments.all[id].start == Start::Parameter {
                self.defined(id, site);
            }
        }
    }

    /// The target and source of the move that a transfer needs, if any.
    fn edge_move(&self, to: Side, from: Side) -> Option<(Location, Location)> {
        let target =
            to.segment.map(|id| Location::Reg(self.first[id])).unwrap_or_else(|| self.home(to.value));
        // A clean value is in its slot as well as in its register.
        let is_stored = to.segment.is_none()
            && self.decided.homes[from.value].location == Some(target)
            && !is_dirty(self.decided.segments, from);
        let source =
            from.segment.map(|id| Location::Reg(self.latest[id])).unwrap_or_else(|| self.home(from.value));
        (!is_stored && target != source).then_some((target, source))
    }

    /// Adds the moves of the edge that `block` jumps along.
    fn mend_jump(&mut self, block: Block) {
        // A move from memory to memory needs a register that neither side of the edge uses.
        let mut idle = self.decided.registers.set() - self.plan.unsaved.with(Reg::RA);
        for transfer in
            &self.decided.segments.transfers[self.decided.segments.blocks[block].before_jump.clone()]
        {
            for (side, registers) in [(transfer.to, &self.first), (transfer.from, &self.latest)] {
                if let Some(id) = side.segment.expand() {
                    idle.remove(registers[id]);
                }
            }
            if let Some((to, from)) = self.edge_move(transfer.to, transfer.from) {
                self.moves.add(transfer.to.value, to, from);
            }
        }
        let site = self.function[block].terminator().site;
        self.moves.emit_with(self.function, &mut self.code, site, idle, self.decided.registers.set());
        let insts = &mut self.function[block].insts;
        if !self.code.is_empty() {
            insts.splice(insts.len() - 1..insts.len() - 1, self.code.drain(..));
        }
    }

    /// Starts the segments that `inst` is the first to read.
    fn reload_operands(&mut self, inst: &Inst, point: Point) {
        let segments = self.decided.segments;
        while let Some(id) = self.next_starting_at(point) {
            self.current[segments.all[id].value.index()] = id.into();
        }
        if !segments.any_evicted {
            return;
        }
        for value in inst.used() {
            let Some(id) = self.current[value.index()].expand() else { continue };
            if self.first[id] == Reg::ZERO {
                let reg = self.start(id, Wishes::default());
                self.push(move_between(Operand::fixed(value, reg), self.home(value), inst.site));
                self.contents[reg.index()] = value.into();
            }
        }
    }

    /// Takes the next segment of this block that starts at `point`.
    fn next_starting_at(&mut self, point: Point) -> Option<SegmentId> {
        loop {
            let id = SegmentId::from_u32(self.waiting.clone().next()?);
            let segment = &self.decided.segments.all[id];
            if segment.from > point {
                return None;
            }
            self.waiting.start += 1;
            if segment.start != Start::Dropped {
                return Some(id);
            }
        }
    }

    /// Colours an instruction whose operands may be in any registers.
    fn plain(&mut self, mut inst: Inst, point: Point) {
        if inst.op == Op::Jump {
            inst.operands.clear();
            return self.code.push(inst);
        }
        let mut read = RegSet::EMPTY;
        for operand in inst.uses_mut() {
            if let Some(value) = operand.vreg.expand() {
                operand.reg = Some(self.register_of(value));
                read.insert(operand.assigned());
            }
        }
        self.release_operands(&inst, point);
        let Some(id) = self.next_starting_at(point + 1) else {
            // A copy or a constant that nothing reads from a register has no segment.
            if !matches!(inst.op, Op::Copy | Op::Constant) {
                self.code.push(inst);
            }
            return;
        };
        let partners = inst.partners();
        let is_partner =
            |operand: &&Operand| operand.vreg.is_some() && partners.contains(&operand.vreg.expand());
        let preferred: RegSet =
            inst.uses().iter().filter(is_partner).map(|operand| operand.assigned()).collect();
        let reg = match inst.op {
            // A select may write its result before it has read all its operands.
            Op::Select { .. } => {
                self.start(id, Wishes { shunned: read - preferred, ..Wishes::for_one_of(preferred) })
            }
            _ => self.start(id, Wishes { overwritable: read, ..Wishes::for_one_of(preferred) }),
        };
        let (value, site) = (self.decided.segments.all[id].value, inst.site);
        inst.operands[0].reg = Some(reg);
        if matches!(inst.op, Op::Select { .. }) && !read.contains(reg) && inst.operands[3].vreg.is_some() {
            // The move that the select would hide is better in the open, where it can be scheduled.
            let kept = inst.operands[3];
            inst.operands[3].reg = Some(reg);
            self.push(Inst::copy(inst.operands[3], kept, site));
        }
        if inst.op != Op::Copy || !read.contains(reg) {
            self.code.push(inst);
        }
        self.contents[reg.index()] = value.into();
        self.defined(id, site);
        self.release_if_over(value, point + 1, site);
    }

    /// Colours a call, a return or the entry, with a parallel move before it and one after it.
    fn constrained(&mut self, mut inst: Inst, point: Point) {
        let (site, disturbed) = (inst.site, inst.disturbed());
        let sources: smallvec::SmallVec<[Location; 8]> =
            inst.used().map(|value| self.locate(value)).collect();
        self.release_operands(&inst, point);
        // A value that lives on must leave a register that the call overwrites.
        let mut overwritten = RegSet::EMPTY;
        for from in (self.decided.registers.set() - self.free) & disturbed {
            let value = self.contents[from.index()].unwrap();
            let id = self.current[value.index()].unwrap();
            let to = self.choose(id, self.free - disturbed, Wishes::default());
            self.log.record(|| Event::Assigned(value, to));
            self.latest[id] = to;
            self.free = self.free.with(from).without(to);
            self.plan.unsaved.remove(to);
            overwritten.insert(to);
            self.add_move(value, Location::Reg(to), Location::Reg(from));
        }
        place_callee(&mut inst, sources.last().copied(), overwritten);
        for (operand, from) in inst.uses().iter().zip(sources) {
            self.add_move(operand.vreg.unwrap(), Location::Reg(operand.assigned()), from);
        }
        self.moves.emit(self.function, &mut self.code, site);
        for reg in disturbed {
            self.contents[reg.index()] = None.into();
        }
        self.place_results(&inst, point + 1);
        self.code.push(inst);
        self.moves.emit(self.function, &mut self.code, site);
    }

    /// Moves the results of `inst` from their fixed registers to their own places.
    fn place_results(&mut self, inst: &Inst, point: Point) {
        let segments = self.decided.segments;
        let mut placed = smallvec::SmallVec::<[SegmentId; 8]>::new();
        placed.extend(std::iter::from_fn(|| self.next_starting_at(point)));
        // Those with a plan go first, so that no other takes their registers.
        placed.sort_by_key(|&id| self.plan.registers[id].is_none());
        for (value, reg) in fixed_results(inst) {
            self.contents[reg.index()] = value.into();
            let home = self.decided.homes[value];
            let has_segment = placed.iter().any(|&id| segments.all[id].value == value);
            if let Some(slot) = home.location.filter(|_| home.is_stored_at_definition || !has_segment) {
                self.moves.add(value, slot, Location::Reg(reg));
            }
        }
        for id in placed {
            let value = segments.all[id].value;
            let from = fixed_results(inst).find(|result| result.0 == value).expect("a result starts here").1;
            let to = self.start(id, Wishes::for_one_of(from.into()));
            self.log.record(|| Event::Assigned(value, to));
            self.add_move(value, Location::Reg(to), Location::Reg(from));
        }
    }

    /// Adds a move to the parallel move, unless its target still holds the value.
    fn add_move(&mut self, value: VReg, to: Location, from: Location) {
        if let Location::Reg(reg) = to
            && std::mem::replace(&mut self.contents[reg.index()], value.into()) == value.into()
        {
            return;
        }
        self.moves.add(value, to, from);
    }

    /// Gives a segment its first register: the planned one, if that is free.
    fn start(&mut self, id: SegmentId, wishes: Wishes) -> Reg {
        let planned = self.plan.registers[id].filter(|&reg| self.free.contains(reg));
        let reg = planned.unwrap_or_else(|| {
            let free = self.free & self.function[self.decided.segments.all[id].value].class.registers();
            // To keep clear of the shunned registers is not worth a save.
            let is_easy = !(free - wishes.shunned - self.plan.unsaved).is_empty();
            self.choose(id, if is_easy { free - wishes.shunned } else { free }, wishes)
        });
        self.occupy(id, reg);
        reg
    }

    fn choose(&self, id: SegmentId, free: RegSet, wishes: Wishes) -> Reg {
        let (segment, region) = (&self.decided.segments.all[id], self.decided.region);
        let choice = Choice {
            segment,
            free: free & self.function[segment.value].class.registers(),
            unsaved: if region.contains(segment.block) { self.plan.unsaved } else { PRESERVED },
            is_hot: self.function[segment.block].frequency > region.save_cost,
            wishes,
            freed_at: &self.freed_at,
        };
        choice.make(&self.plan)
    }

    fn occupy(&mut self, id: SegmentId, reg: Reg) {
        (self.first[id], self.latest[id]) = (reg, reg);
        self.current[self.decided.segments.all[id].value.index()] = id.into();
        self.free.remove(reg);
        self.plan.unsaved.remove(reg);
    }

    /// Follows the definition of a value in a register.
    fn defined(&mut self, id: SegmentId, site: Site) {
        let (value, reg) = (self.decided.segments.all[id].value, self.first[id]);
        self.log.record(|| Event::Assigned(value, reg));
        if self.decided.homes[value].is_stored_at_definition {
            self.store(value, reg, site);
        }
    }

    fn release_operands(&mut self, inst: &Inst, point: Point) {
        for value in inst.used() {
            self.release_if_over(value, point, inst.site);
        }
    }

    /// Frees the register of `value` if its segment ends at `point`, after storing it if need be.
    fn release_if_over(&mut self, value: VReg, point: Point, site: Site) {
        let Some(id) = self.current[value.index()].expand() else { return };
        let (segment, reg) = (&self.decided.segments.all[id], self.latest[id]);
        if segment.to != point {
            return;
        }
        if segment.end == End::Evicted && segment.is_dirty {
            self.store(value, reg, site);
        }
        self.current[value.index()] = None.into();
        self.free.insert(reg);
        self.freed_at[reg.index()] = point;
    }

    fn store(&mut self, value: VReg, reg: Reg, site: Site) {
        if let Location::Slot(slot) = self.home(value) {
            self.push(Inst::spill(slot, Operand::fixed(value, reg), site));
        }
    }

    fn push(&mut self, inst: Inst) {
        self.code.push(self.function.adopt(inst));
    }

    fn register_of(&self, value: VReg) -> Reg {
        self.latest[self.current[value.index()].expect("an operand is in a register")]
    }

    fn locate(&self, value: VReg) -> Location {
        match self.current[value.index()].expand() {
            Some(id) => Location::Reg(self.latest[id]),
            None => self.home(value),
        }
    }

    fn home(&self, value: VReg) -> Location {
        self.decided.homes[value].location.expect("a value outside the registers has a home")
    }
}
