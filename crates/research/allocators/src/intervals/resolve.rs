//! Resolution: from a place for each piece to allocated code.
//!
//! Wherever a value flows from one piece into another, inside a block or along an edge, it is moved.
//! Stores are the exception. A piece is *clean* if nothing writes it and it is entered only from
//! memory or from clean pieces: it leaves its register for free. And if the other stores of a value
//! would run more often than its writes, it is stored after each write instead.

use super::Intervals;
use super::numbering::{Point, is_write};
use cranelift_entity::SecondaryMap;
use mcc_mir::{Block, Form, Inst, Op, VReg};
use mcc_regalloc::moves::{Location, ParallelMove};
use mcc_regalloc::rewrite::{fixed_results, place_callee};
use mcc_regalloc::slots;
use mcc_target::RegSet;

/// The parallel moves that may come before one instruction, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    IncomingEdge,
    Before,
    /// Stores of operands whose registers the instruction may overwrite.
    LastChance,
    OutgoingEdge,
}

/// Where moves go: the reading point of the next instruction, and the phase.
type Gap = (Point, Phase);

/// A value flows from one piece into another.
struct Transfer {
    gap: Gap,
    from: VReg,
    to: VReg,
}

struct Move {
    gap: Gap,
    value: VReg,
    to: Location,
    from: Location,
}

impl Intervals<'_> {
    /// Writes the code, once every piece has a place.
    pub fn finish(mut self) {
        let (moves, busy) = (self.moves(), self.busy_registers());
        let mut groups = moves.chunk_by(|a, b| a.gap == b.gap).peekable();
        let mut parallel = ParallelMove::default();
        for block in self.numbering.order.clone() {
            let old = std::mem::take(&mut self.function[block].insts);
            let mut code = Vec::with_capacity(old.len());
            for (inst, point) in old.into_iter().zip((self.numbering.spans[block].start..).step_by(2)) {
                while let Some(group) = groups.next_if(|group| group[0].gap.0 == point) {
                    group.iter().for_each(|it| parallel.add(it.value, it.to, it.from));
                    parallel.emit(self.function, &mut code, inst.site);
                }
                self.rewrite(inst, point, &busy, &mut parallel, &mut code);
            }
            self.function[block].insts = code;
        }
        self.function.form = Form::Allocated;
        slots::share(self.function, &self.numbering.cfg, self.first_slot);
    }

    /// Where the moves of an edge go: before its jump, or else at the start of its target, which has no other way in.
    pub(super) fn edge_point(&self, from: Block, to: Block) -> Point {
        match self.function[from].terminator().op {
            Op::Jump => self.numbering.spans[from].end - 2,
            _ => self.numbering.spans[to].start,
        }
    }

    fn transfers(&self) -> Vec<Transfer> {
        let mut transfers = Vec::new();
        for (before, after) in self.pieces.iter().zip(self.pieces.iter().skip(1)) {
            let ((&(value, _), &(end, from)), (&(next_value, start), &(_, to))) = (before, after);
            let touch = (value, end) == (next_value, start) && !self.numbering.starts_block(start);
            if touch && !self.ranges[to].is_written_at(start) {
                let gap =
                    if is_write(start) { (start - 1, Phase::LastChance) } else { (start, Phase::Before) };
                transfers.push(Transfer { gap, from, to });
            }
        }
        for &block in &self.numbering.order {
            let start = self.numbering.spans[block].start;
            for &vreg in self.liveness.live_in(block).iter().filter(|&&vreg| self.is_cut[self.value_of(vreg)])
            {
                for &before in self.numbering.cfg.predecessors(block) {
                    let [from, to] = [self.numbering.spans[before].end - 1, start]
                        .map(|point| self.piece_at(vreg, point).expect("it is live on the edge"));
                    let is_jump = self.function[before].terminator().op == Op::Jump;
                    let phase = if is_jump { Phase::OutgoingEdge } else { Phase::IncomingEdge };
                    let gap = (self.edge_point(before, block), phase);
                    transfers.extend((from != to).then_some(Transfer { gap, from, to }));
                }
            }
        }
        transfers
    }

    /// The pieces whose register may be newer than their slot. `transfers` are sorted by source.
    fn dirty_pieces(&self, transfers: &[Transfer]) -> SecondaryMap<VReg, bool> {
        let mut is_dirty = SecondaryMap::<VReg, bool>::new();
        let sources = transfers.chunk_by(|a, b| a.from == b.from).map(|group| group[0].from);
        let mut work: Vec<_> =
            sources.filter(|&piece| self.ranges[piece].writes().next().is_some()).collect();
        while let Some(piece) = work.pop() {
            if self.ranges[piece].register().is_some() && !std::mem::replace(&mut is_dirty[piece], true) {
                let leaving = &transfers[transfers.partition_point(|it| it.from < piece)..];
                work.extend(leaving.iter().take_while(|it| it.from == piece).map(|it| it.to));
            }
        }
        is_dirty
    }

    /// All moves between pieces, in the order of the code.
    fn moves(&self) -> Vec<Move> {
        let mut transfers = self.transfers();
        transfers.sort_by_key(|transfer| transfer.from);
        let is_dirty = self.dirty_pieces(&transfers);
        let place = |piece: VReg| self.ranges[piece].place.expect("every piece has a place");
        // For each value: the stores where it leaves registers, and those after its writes.
        let (mut moves, mut late_stores, mut early_stores) = (Vec::new(), Vec::new(), Vec::new());
        for Transfer { gap, from, to } in transfers {
            let step = Move { gap, value: self.value_of(from), to: place(to), from: place(from) };
            match step.to {
                Location::Reg(_) => moves.push(step),
                Location::Slot(_) if is_dirty[from] => late_stores.push(step),
                _ => {}
            }
        }
        for (piece, _) in is_dirty.iter().filter(|entry| *entry.1) {
            let value = self.value_of(piece);
            let Some(to @ Location::Slot(_)) = self.homes[value] else { continue };
            let after =
                |point: Point| Move { gap: (point + 1, Phase::Before), value, to, from: place(piece) };
            early_stores.extend(self.ranges[piece].writes().map(|write| after(write.point)));
        }
        let [late, early] = [&late_stores, &early_stores].map(|stores| self.frequencies(stores));
        moves.extend(late_stores.into_iter().filter(|store| late[store.value] < early[store.value]));
        moves.extend(early_stores.into_iter().filter(|store| late[store.value] >= early[store.value]));
        moves.sort_by_key(|step| step.gap);
        moves
    }

    fn frequencies(&self, moves: &[Move]) -> SecondaryMap<VReg, f32> {
        let mut sums = SecondaryMap::new();
        for step in moves {
            sums[step.value] += self.function[self.numbering.block_at(step.gap.0)].frequency;
        }
        sums
    }

    /// For each point, the registers that hold a piece.
    fn busy_registers(&self) -> Vec<RegSet> {
        let mut changes = vec![0; self.numbering.end() as usize + 1];
        for range in self.ranges.values() {
            let bit = range.register().map_or(0, |reg| RegSet::from(reg).bits());
            for segment in &range.segments {
                changes[segment.start as usize] ^= bit;
                changes[segment.end as usize] ^= bit;
            }
        }
        let apply = |busy: &mut u64, change: u64| {
            *busy ^= change;
            Some(RegSet::from_bits(*busy))
        };
        changes.into_iter().scan(0, apply).collect()
    }

    /// Where a move at `point` best reads `vreg`: a register that it has only just left still holds it.
    fn source(&self, vreg: VReg, point: Point, busy: &[RegSet]) -> Location {
        let place = self.place_at(vreg, point).expect("a value that is read has a place");
        if !matches!(place, Location::Reg(_))
            && !self.numbering.starts_block(point)
            && let Some(earlier @ Location::Reg(reg)) = self.place_at(vreg, point - 1)
            && !busy[point as usize].contains(reg)
        {
            return earlier;
        }
        place
    }

    fn rewrite(
        &mut self,
        mut inst: Inst,
        point: Point,
        busy: &[RegSet],
        parallel: &mut ParallelMove,
        code: &mut Vec<Inst>,
    ) {
        let site = inst.site;
        if inst.is_constrained() {
            let last = inst.used().last().map(|vreg| self.source(vreg, point, busy));
            place_callee(&mut inst, last, RegSet::EMPTY);
            for (vreg, operand) in inst.used().zip(inst.uses()) {
                parallel.add(vreg, Location::Reg(operand.assigned()), self.source(vreg, point, busy));
            }
            parallel.emit(self.function, code, site);
            for (vreg, reg) in fixed_results(&inst) {
                let from = Location::Reg(reg);
                parallel.add(vreg, self.place_at(vreg, point + 1).unwrap_or(from), from);
            }
            code.push(inst);
            parallel.emit(self.function, code, site);
        } else if inst.op == Op::Copy {
            let [to, from] = [0, 1].map(|index| inst.operands[index].vreg.unwrap());
            let is_needed = self.value_of(to) != self.value_of(from);
            if let Some(place) = self.place_at(to, point + 1).filter(|_| is_needed) {
                parallel.add(to, place, self.source(from, point, busy));
                let allocatable = self.registers.set();
                let idle = allocatable - self.unsaved - busy[point as usize] - busy[point as usize + 1];
                parallel.emit_with(self.function, code, site, idle, allocatable);
            }
        } else {
            let def_count = usize::from(inst.def_count);
            for (position, operand) in inst.operands.iter_mut().enumerate() {
                let Some(vreg) = operand.vreg.expand() else { continue };
                match self.place_at(vreg, point + u32::from(position < def_count)) {
                    Some(Location::Reg(reg)) => operand.reg = Some(reg),
                    _ if inst.op == Op::Constant => return,
                    _ => unreachable!("an operand that needs a register has one"),
                }
            }
            code.push(inst);
        }
    }
}
