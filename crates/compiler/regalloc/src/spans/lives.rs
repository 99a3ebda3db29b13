//! The life of each variable, as spans of points and the links between them.
//!
//! Instructions are numbered block by block, and each has three points: where it reads, where a call
//! overwrites registers, and where it writes. A definition always begins a span, which no link leads to.

use crate::cost::{self, Constants};
use crate::spill::Spills;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use mcc_ir::flow::{Cfg, Lists};
use mcc_mir::{Block, Function, Inst, Liveness, Op, VReg};
use mcc_target::Reg;
use std::ops::Range;

/// A moment in the code: [`POINTS`] times an instruction's number, plus one of the three below.
pub type Point = u32;
pub const READ: Point = 0;
pub const CLOBBER: Point = 1;
pub const WRITE: Point = 2;
pub const POINTS: Point = 3;

/// A part of a variable's life within one block. They are numbered by variable, then by position.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span(u32);
entity_impl!(Span);

pub struct SpanData {
    pub variable: VReg,
    pub block: Block,
    pub points: Range<Point>,
    /// Those of its block.
    pub frequency: f32,
    pub loop_depth: u32,
    /// Indices into the variable's references.
    references: Range<usize>,
}

/// Where to cut lives, besides at the borders of blocks.
#[derive(Clone, Copy)]
pub enum Cuts {
    /// Around each call, and after this many instructions.
    Every(u32),
    /// Around each definition and use, which so becomes a span of one point.
    AtReferences,
}

/// What would save a move at a reference.
#[derive(Clone, Copy)]
pub enum Hint {
    Fixed(Reg),
    /// The register that this variable has at this point.
    Partner(VReg, Point),
}

/// A definition of a variable, or all its uses by one instruction.
#[derive(Clone, Copy)]
pub struct Reference {
    pub point: Point,
    /// What being in a register saves here.
    pub profit: f32,
    /// If the variable is in memory, it must borrow a register.
    pub needs_register: bool,
    pub hint: Option<Hint>,
}

pub struct Lives {
    pub spans: PrimaryMap<Span, SpanData>,
    /// The points of each block.
    pub blocks: SecondaryMap<Block, Range<Point>>,
    /// What bringing each variable back into a register costs.
    pub load_costs: SecondaryMap<VReg, f32>,
    references: Lists<Reference>,
    /// The indices of each variable's spans.
    of_variable: SecondaryMap<VReg, Range<u32>>,
    predecessors: Lists<Span>,
    successors: Lists<Span>,
}

impl Lives {
    /// `liveness` leaves out the variables in `spills`, which get no spans.
    pub fn new(
        function: &Function,
        cfg: &Cfg,
        liveness: &Liveness,
        spills: &Spills,
        constants: &Constants,
        cuts: Cuts,
    ) -> Lives {
        let (mut blocks, mut end) = (SecondaryMap::<Block, Range<Point>>::new(), 0);
        for (block, data) in &function.blocks {
            blocks[block] = end..end + POINTS * data.insts.len() as Point;
            end = blocks[block].end;
        }
        let mut load_costs = SecondaryMap::with_default(1.0);
        for (vreg, constant) in constants.iter() {
            load_costs[vreg] = constant.map_or(1.0, cost::rematerialisation_cost);
        }
        let mut lives = Lives {
            references: references(function, constants, &load_costs),
            spans: PrimaryMap::new(),
            blocks,
            load_costs,
            of_variable: SecondaryMap::new(),
            predecessors: Lists::group(0, &[]),
            successors: Lists::group(0, &[]),
        };
        let borders = if let Cuts::Every(length) = cuts { borders(function, length) } else { Vec::new() };
        for (variable, points, block) in lives.segments(function, liveness, spills) {
            let mut start = points.start;
            for end in lives.cuts_within(variable, &points, cuts, &borders).chain([points.end]) {
                if start < end {
                    lives.add_span(function, variable, block, start..end);
                    start = end;
                }
            }
        }
        lives.link(cfg);
        lives
    }

    /// The stretches of a block from where a variable is set or enters to where it dies or leaves, sorted.
    fn segments(
        &self,
        function: &Function,
        liveness: &Liveness,
        spills: &Spills,
    ) -> Vec<(VReg, Range<Point>, Block)> {
        let (mut segments, mut ends) = (Vec::new(), SecondaryMap::<VReg, Option<Point>>::new());
        for (block, data) in &function.blocks {
            let mut point = self.blocks[block].end;
            liveness.live_out(block).iter().for_each(|&vreg| ends[vreg] = Some(point));
            for inst in data.insts.iter().rev() {
                point -= POINTS;
                for vreg in inst.defined().filter(|&vreg| !spills.is_spilled(vreg)) {
                    // A fixed result that is never read can stay where it arrives.
                    let end = ends[vreg].take().or((!inst.is_constrained()).then_some(point + POINTS));
                    segments.extend(end.map(|end| (vreg, point + WRITE..end, block)));
                }
                inst.used().for_each(|vreg| _ = ends[vreg].get_or_insert(point + READ + 1));
            }
            for &vreg in liveness.live_in(block) {
                segments.extend(ends[vreg].take().map(|end| (vreg, point..end, block)));
            }
        }
        segments.sort_unstable_by_key(|(vreg, points, _)| (*vreg, points.start));
        segments
    }

    /// Where a segment is cut, in rising order and perhaps with repeats.
    fn cuts_within(
        &self,
        variable: VReg,
        points: &Range<Point>,
        cuts: Cuts,
        borders: &[Point],
    ) -> std::vec::IntoIter<Point> {
        let found: Vec<_> = match cuts {
            Cuts::Every(_) => borders[within(borders, points, |&point| point)].to_vec(),
            Cuts::AtReferences => {
                let all = self.references.get(variable.index());
                all[within(all, points, |it| it.point)]
                    .iter()
                    .flat_map(|it| [it.point, it.point + 1])
                    .collect()
            }
        };
        found.into_iter()
    }

    fn add_span(&mut self, function: &Function, variable: VReg, block: Block, points: Range<Point>) {
        let references = within(self.references.get(variable.index()), &points, |it| it.point);
        let (frequency, loop_depth) = (function[block].frequency, function[block].loop_depth);
        let span = self.spans.push(SpanData { variable, block, points, frequency, loop_depth, references });
        let known = &mut self.of_variable[variable];
        *known = if known.end == 0 { span.0 } else { known.start }..span.0 + 1;
    }

    fn link(&mut self, cfg: &Cfg) {
        let mut links = Vec::new();
        for (span, data) in self.spans.iter().filter(|&(span, _)| !self.is_definition(span)) {
            if data.points.start == self.blocks[data.block].start {
                let last_points =
                    cfg.predecessors(data.block).iter().map(|&block| self.blocks[block].end - 1);
                links.extend(last_points.filter_map(|point| Some((span.0, self.at(data.variable, point)?))));
            } else {
                links.push((span.0, Span(span.0 - 1)));
            }
        }
        self.predecessors = Lists::group(self.spans.len(), &links);
        links.iter_mut().for_each(|link| *link = (link.1.0, Span(link.0)));
        self.successors = Lists::group(self.spans.len(), &links);
    }

    /// The spans of a variable.
    pub fn of(&self, variable: VReg) -> impl Iterator<Item = Span> + Clone + use<> {
        self.of_variable[variable].clone().map(Span)
    }

    /// The variables that have spans.
    pub fn variables(&self) -> impl Iterator<Item = VReg> {
        self.of_variable.iter().filter(|(_, spans)| !spans.is_empty()).map(|(variable, _)| variable)
    }

    /// The span of `variable` that holds `point`.
    pub fn at(&self, variable: VReg, point: Point) -> Option<Span> {
        let Range { start, end } = self.of_variable[variable];
        let spans = &self.spans.values().as_slice()[start as usize..end as usize];
        let index = spans.partition_point(|span| span.points.end <= point);
        spans.get(index)?.points.contains(&point).then_some(Span(start + index as u32))
    }

    /// All the references to a variable, even one with no spans.
    pub fn references_to(&self, variable: VReg) -> &[Reference] {
        self.references.get(variable.index())
    }

    pub fn references(&self, span: Span) -> &[Reference] {
        &self.references_to(self[span].variable)[self[span].references.clone()]
    }

    /// What a register saves at the references in a span.
    pub fn profit(&self, span: Span) -> f32 {
        self.references(span).iter().map(|reference| reference.profit).sum()
    }

    /// Whether the span begins with a definition.
    pub fn is_definition(&self, span: Span) -> bool {
        self[span].points.start % POINTS == WRITE
    }

    pub fn has_use(&self, span: Span) -> bool {
        self.references(span).len() > usize::from(self.is_definition(span))
    }

    pub fn predecessors(&self, span: Span) -> &[Span] {
        self.predecessors.get(span.index())
    }

    pub fn successors(&self, span: Span) -> &[Span] {
        self.successors.get(span.index())
    }

    /// How often control takes the link between two spans. No edge is critical, so one of them tells.
    pub fn link_frequency(&self, from: Span, to: Span) -> f32 {
        self[from].frequency.min(self[to].frequency)
    }
}

impl std::ops::Index<Span> for Lives {
    type Output = SpanData;
    fn index(&self, span: Span) -> &SpanData {
        &self.spans[span]
    }
}

/// The indices of the `sorted` items that lie in `points`.
fn within<T>(sorted: &[T], points: &Range<Point>, point: impl Fn(&T) -> Point) -> Range<usize> {
    sorted.partition_point(|it| point(it) < points.start)..sorted.partition_point(|it| point(it) < points.end)
}

/// The points at which [`Cuts::Every`] cuts.
fn borders(function: &Function, length: u32) -> Vec<Point> {
    let (mut borders, mut run) = (Vec::new(), 0);
    for (number, inst) in (0..).zip(function.insts()) {
        let is_call = matches!(inst.op, Op::Call(_));
        if run == length || is_call {
            borders.push(number * POINTS);
            run = 0;
        }
        run = if is_call || inst.is_terminator() { length } else { run + 1 };
    }
    borders
}

fn references(
    function: &Function,
    constants: &Constants,
    load_costs: &SecondaryMap<VReg, f32>,
) -> Lists<Reference> {
    let (mut found, mut first) = (Vec::new(), 0);
    let mut last_point = SecondaryMap::<VReg, Option<Point>>::new();
    for block in function.blocks.values() {
        for inst in &block.insts {
            let uses = inst.uses().iter().map(|operand| (operand, first + READ));
            for (operand, point) in uses.chain(inst.defs().iter().map(|operand| (operand, first + WRITE))) {
                let Some(vreg) = operand.vreg.expand() else { continue };
                if last_point[vreg].replace(point) == Some(point) {
                    continue;
                }
                let is_use = point == first + READ;
                let saved = match constants[vreg] {
                    // In memory, a constant needs no definition, and is computed in place of a move.
                    Some(_) if !is_use => -load_costs[vreg],
                    Some(_) if !cost::needs_registers(inst) => (load_costs[vreg] - 0.5).max(0.0),
                    _ => load_costs[vreg],
                };
                // A copy from memory to memory goes through a register.
                let needs_register = cost::needs_registers(inst) || (inst.op == Op::Copy && is_use);
                let hint = operand.reg.map(Hint::Fixed).or_else(|| partner(inst, vreg, is_use, first));
                found.push((
                    vreg.as_u32(),
                    Reference { point, profit: saved * block.frequency, needs_register, hint },
                ));
            }
            first += POINTS;
        }
    }
    Lists::group(function.vregs.len(), &found)
}

/// The other end of the move that `inst`, whose points start at `first`, may need.
fn partner(inst: &Inst, vreg: VReg, is_use: bool, first: Point) -> Option<Hint> {
    let (to, from) = inst.affinity()?;
    let (to, from) = (to.vreg.expand()?, from.vreg.expand()?);
    if is_use {
        (vreg == from).then_some(Hint::Partner(to, first + WRITE))
    } else {
        Some(Hint::Partner(from, first + READ))
    }
}
