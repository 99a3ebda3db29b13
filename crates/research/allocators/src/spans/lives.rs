//! The life of each value, as spans and the links between them. A write always begins a span, which no link leads to.

use crate::intervals::Intervals;
use crate::intervals::numbering::{Point, Segment, is_write};
use crate::intervals::range::Reference;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use mcc_ir::Lists;
use mcc_mir::{Block, Liveness, Op, VReg};
use mcc_regalloc::cost;
use mcc_regalloc::interference::Graph;
use mcc_regalloc::pressure_cap::over_the_cap;
use mcc_target::RegSet;
use smallvec::SmallVec;
use std::collections::BTreeSet;
use std::ops::Range;

/// A part of a value's life within one block. They are numbered by value, then by position.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span(u32);
entity_impl!(Span);

pub struct SpanData {
    pub variable: VReg,
    pub block: Block,
    pub points: Segment,
    /// Those of its block.
    pub frequency: f32,
    pub loop_depth: u32,
    /// The registers of its class that no call overwrites meanwhile.
    pub allowed: RegSet,
    pub is_definition: bool,
    pub references: SmallVec<[Reference; 1]>,
}

/// Where to cut lives, besides at the borders of blocks.
#[derive(Clone, Copy)]
pub enum Cuts {
    /// Around each call, and after this many instructions.
    Every(u32),
    /// Around each definition and use, which so becomes a span of one point.
    AtReferences,
}

#[derive(derive_more::Index)]
pub struct LiveRanges {
    #[index]
    pub spans: PrimaryMap<Span, SpanData>,
    /// What bringing each value back into a register costs.
    pub load_costs: SecondaryMap<VReg, f32>,
    /// Whether a value has fewer neighbours in the interference graph than colours.
    pub is_unconstrained: SecondaryMap<VReg, bool>,
    /// The indices of each value's spans.
    of_variable: SecondaryMap<VReg, Range<u32>>,
    predecessors: Lists<Span>,
    successors: Lists<Span>,
}

impl LiveRanges {
    /// Where far too many values are live, the cheapest get no spans, and so stay in memory.
    pub fn new(intervals: &Intervals, cuts: Cuts) -> LiveRanges {
        let (function, numbering) = (&*intervals.function, &intervals.numbering);
        let costs = cost::spill_costs(function, &intervals.constants);
        let crowd = over_the_cap(function, &intervals.liveness, &costs);
        let crowd = BTreeSet::from_iter(crowd.into_iter().map(|vreg| intervals.value_of(vreg)));
        let has_spans = |vreg| !crowd.contains(&intervals.value_of(vreg));
        let graph = Graph::new(function, &Liveness::of_some(function, &numbering.cfg, has_spans), has_spans);
        let mut neighbours = SecondaryMap::<VReg, BTreeSet<VReg>>::new();
        for &node in &graph.nodes {
            neighbours[intervals.value_of(node)]
                .extend(graph.neighbours[node].iter().map(|&it| intervals.value_of(it)));
        }

        let (spans, load_costs, is_unconstrained, of_variable) = Default::default();
        let (predecessors, successors) = (Lists::group(0, &[]), Lists::group(0, &[]));
        let mut lives =
            LiveRanges { spans, load_costs, is_unconstrained, of_variable, predecessors, successors };
        let borders = borders(intervals, cuts);
        for value in intervals.initial().into_iter().filter(|&value| has_spans(value)) {
            lives.load_costs[value] = intervals.constants[value].map_or(1.0, cost::rematerialisation_cost);
            lives.is_unconstrained[value] = neighbours[value].len() < intervals.allowed(value).len();
            let first = lives.spans.len() as u32;
            for &segment in &intervals.ranges[value].segments {
                lives.add_spans(intervals, value, segment, &borders, cuts);
            }
            lives.of_variable[value] = first..lives.spans.len() as u32;
        }
        lives.link(intervals);
        lives
    }

    fn add_spans(
        &mut self,
        intervals: &Intervals,
        variable: VReg,
        segment: Segment,
        borders: &[Point],
        cuts: Cuts,
    ) {
        let range = &intervals.ranges[variable];
        let references = |points| within(&range.references, points, |it| it.point);
        let mut ends = within(borders, segment, |&point| point).to_vec();
        if let Cuts::AtReferences = cuts {
            ends.extend(references(segment).iter().flat_map(|it| [it.point, it.point + 1]));
        }
        ends.extend([segment.start, segment.end]);
        ends.sort_unstable();
        ends.dedup();
        for (&start, &end) in ends.iter().zip(&ends[1..]) {
            let (points, block) = (Segment { start, end }, intervals.numbering.block_at(start));
            let is_definition = range.is_written_at(start);
            // A value that is there when an instruction writes has lived through that instruction.
            let crossed = Segment { start: start - u32::from(is_write(start) && !is_definition), end };
            self.spans.push(SpanData {
                variable,
                block,
                points,
                frequency: intervals.function[block].frequency,
                loop_depth: intervals.function[block].loop_depth,
                allowed: intervals.class_registers(variable) - intervals.numbering.disturbed(crossed),
                is_definition,
                references: references(points).into(),
            });
        }
    }

    fn link(&mut self, Intervals { numbering, .. }: &Intervals) {
        let mut links = Vec::new();
        for (span, data) in self.spans.iter().filter(|(_, data)| !data.is_definition) {
            if numbering.starts_block(data.points.start) {
                let last_points =
                    numbering.cfg.predecessors(data.block).iter().map(|&it| numbering.spans[it].end - 1);
                links.extend(last_points.filter_map(|point| Some((span.0, self.at(data.variable, point)?))));
            } else {
                links.push((span.0, Span(span.0 - 1)));
            }
        }
        self.predecessors = Lists::group(self.spans.len(), &links);
        let reversed: Vec<_> = links.iter().map(|&(to, from)| (from.0, Span(to))).collect();
        self.successors = Lists::group(self.spans.len(), &reversed);
    }

    /// The spans of a value.
    pub fn of(&self, variable: VReg) -> impl Iterator<Item = Span> + Clone + use<> {
        self.of_variable[variable].clone().map(Span)
    }

    /// The values that have spans.
    pub fn variables(&self) -> impl Iterator<Item = VReg> {
        self.of_variable.iter().filter(|(_, spans)| !spans.is_empty()).map(|(variable, _)| variable)
    }

    /// The span of `variable` that holds `point`.
    pub fn at(&self, variable: VReg, point: Point) -> Option<Span> {
        let Range { start, end } = self.of_variable[variable];
        let spans = &self.spans.values().as_slice()[start as usize..end as usize];
        let index = spans.partition_point(|span| span.points.end <= point);
        (spans.get(index)?.points.start <= point).then_some(Span(start + index as u32))
    }

    /// What a register saves at the references in a span.
    pub fn profit(&self, span: Span) -> f32 {
        self[span].references.iter().map(|reference| reference.cost).sum()
    }

    pub fn has_use(&self, span: Span) -> bool {
        self[span].references.len() > usize::from(self[span].is_definition)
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

/// The `sorted` items that lie in `points`.
fn within<T>(sorted: &[T], points: Segment, point: impl Fn(&T) -> Point) -> &[T] {
    &sorted[sorted.partition_point(|it| point(it) < points.start)
        ..sorted.partition_point(|it| point(it) < points.end)]
}

/// The points at which every life is cut, in rising order.
fn borders(Intervals { function, numbering, .. }: &Intervals, cuts: Cuts) -> Vec<Point> {
    let mut borders = Vec::new();
    for &block in &numbering.order {
        // How many more instructions the current span may take.
        let mut room = 0;
        for (inst, point) in function[block].insts.iter().zip((numbering.spans[block].start..).step_by(2)) {
            let stands_alone = matches!((cuts, inst.op), (Cuts::Every(_), Op::Call(_)));
            if room == 0 || stands_alone {
                borders.push(point);
                room = if let Cuts::Every(length) = cuts { length } else { u32::MAX };
            }
            room = if stands_alone { 0 } else { room - 1 };
        }
    }
    borders
}
