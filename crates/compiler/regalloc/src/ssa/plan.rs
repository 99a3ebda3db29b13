//! The plan: registers for the segments whose choice matters beyond themselves.
//!
//! Segments that an edge, a copy or a select links are joined into webs, the most frequent links
//! first, unless they overlap. Each web then *reserves* one register at all its points: first the
//! webs that cross calls, since few registers suit them; then those that want a fixed register;
//! then the rest, busiest first. A loop variable's register is thus kept free for its next value,
//! and the back edge needs no move.
//!
//! A web for which no register is free throughout takes the one that keeps the most frequent
//! links, wherever that one is free, and its other segments try again.

use super::frame_region::FrameRegion;
use super::segments::{SegmentId, Segments, Start};
use super::uses::Uses;
use super::webs::Webs;
use crate::palette::{self, COMPRESSIBLE, PRESERVED, Votes, narrow};
use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_ir::flow::Lists;
use mcc_mir::log::{Event, Log};
use mcc_mir::{Function, Registers};
use mcc_target::{Reg, RegSet};

/// How many registers a web that does not fit in one may be spread over. The rest is left to chance.
const MOST_PIECES: usize = 4;

/// A web with more points than this for each use leaves the compressible registers to busier ones.
const SPARSE: usize = 24;

/// The reservations.
pub struct Plan {
    pub registers: SecondaryMap<SegmentId, Option<Reg>>,
    /// For each point, the registers reserved there.
    pub reserved: Vec<RegSet>,
    pub unopened: RegSet,
}

impl Plan {
    /// The registers reserved at any of `points`.
    #[inline]
    pub fn reserved_in(&self, points: std::ops::Range<usize>) -> RegSet {
        self.reserved[points].iter().fold(RegSet::EMPTY, |all, &here| all | here)
    }
}

/// Two segments that need a move, this often, unless they share a register.
type Link = (SegmentId, SegmentId, f32);

/// What is known of a whole web, kept at its root.
#[derive(Clone, Copy, Default)]
struct Summary {
    forbidden: RegSet,
    /// The frequency of its links, and of its fixed operands.
    link_weight: f32,
    hint_weight: f32,
    use_count: u32,
    is_partly_unframed: bool,
    needs_plan: bool,
}

struct Planner<'a> {
    function: &'a Function,
    segments: &'a Segments,
    registers: Registers,
    webs: Webs,
    summaries: Vec<Summary>,
    /// By root.
    members: Lists<SegmentId>,
    links: Lists<Link>,
    hints: Lists<(Reg, f32)>,
    plan: Plan,
}

/// Builds the webs of `segments`, and reserves a register for each that needs one.
pub fn plan(
    function: &Function,
    uses: &Uses,
    segments: &Segments,
    region: &FrameRegion,
    registers: Registers,
    log: &mut Log,
) -> Plan {
    let (mut webs, mut summaries, links) = build_webs(segments, region, log);
    let links = file_links(links, segments, &mut webs, &mut summaries);
    let hints = file_hints(segments, &mut webs, &mut summaries);
    let mut members = Vec::with_capacity(segments.all.len());
    members.extend(
        segments
            .all
            .keys()
            .map(|id| (webs.root(id.index()) as u32, id))
            .filter(|it| summaries[it.0 as usize].needs_plan),
    );
    let order: Vec<usize> =
        members.iter().filter(|it| it.0 == it.1.as_u32()).map(|it| it.0 as usize).collect();
    let count = segments.all.len();
    let mut planner = Planner {
        function,
        segments,
        registers,
        webs,
        summaries,
        members: Lists::group(count, &members),
        links,
        hints,
        plan: Plan {
            registers: SecondaryMap::with_capacity(count),
            reserved: vec![RegSet::EMPTY; uses.point_count],
            unopened: palette::unopened(function),
        },
    };
    planner.run(order);
    planner.plan
}

/// Lists the links of each web, with its own end first, and adds them to its summary.
fn file_links(
    links: Vec<Link>,
    segments: &Segments,
    webs: &mut Webs,
    summaries: &mut [Summary],
) -> Lists<Link> {
    let mut by_root = Vec::with_capacity(links.len());
    for (a, b, weight) in links {
        let roots = [webs.root(a.index()), webs.root(b.index())];
        for (root, link) in
            roots.into_iter().zip([(a, b, weight), (b, a, weight)]).skip((roots[0] == roots[1]).into())
        {
            // A parameter goes before its arguments, which can then keep out of the way.
            let is_parameter = segments.all[link.0].start == Start::Parameter;
            summaries[root].link_weight += if is_parameter { 2.0 * weight } else { weight };
            summaries[root].needs_plan = true;
            by_root.push((root as u32, link));
        }
    }
    Lists::group(segments.all.len(), &by_root)
}

/// Lists the fixed registers that each web wants, and adds them to its summary.
fn file_hints(segments: &Segments, webs: &mut Webs, summaries: &mut [Summary]) -> Lists<(Reg, f32)> {
    let mut by_root = Vec::with_capacity(segments.hints.len());
    for &(id, reg, weight) in
        segments.hints.iter().filter(|hint| segments.all[hint.0].start != Start::Dropped)
    {
        let root = webs.root(id.index());
        summaries[root].hint_weight += weight;
        summaries[root].needs_plan = true;
        by_root.push((root as u32, (reg, weight)));
    }
    Lists::group(segments.all.len(), &by_root)
}

/// Joins the segments of one value across edges, and then tries the *doubtful* links, whose ends may overlap
/// or lie on both sides of the frame's border. Gives the webs, their summaries by root, and all the links.
fn build_webs(segments: &Segments, region: &FrameRegion, log: &mut Log) -> (Webs, Vec<Summary>, Vec<Link>) {
    let mut webs = Webs::new(segments.all.len());
    let is_framed = |id: SegmentId| region.contains(segments.all[id].block);
    let mut links = Vec::with_capacity(segments.transfers.len() + segments.affinities.len());
    let mut doubtful = segments.affinities.clone();
    doubtful.retain(|link| [link.0, link.1].iter().all(|&id| segments.all[id].start != Start::Dropped));
    for transfer in &segments.transfers {
        let Some((from, to)) = transfer.from.segment.expand().zip(transfer.to.segment.expand()) else {
            continue;
        };
        if transfer.is_argument || is_framed(from) != is_framed(to) {
            doubtful.push((from, to, transfer.frequency));
        } else {
            webs.join(from.index(), to.index());
            links.push((from, to, transfer.frequency));
        }
    }
    let mut summaries = vec![Summary::default(); segments.all.len()];
    for (id, segment) in segments.all.iter().filter(|(_, segment)| segment.start != Start::Dropped) {
        webs.extend(id.index(), segment.from, segment.to);
        let summary = &mut summaries[webs.root(id.index())];
        summary.forbidden |= segment.forbidden;
        summary.use_count += u32::from(segment.use_count) + u32::from(segment.start == Start::Definition);
        summary.is_partly_unframed |= !is_framed(id);
        summary.needs_plan |= !segment.forbidden.is_empty();
    }
    doubtful.sort_by(|a, b| b.2.total_cmp(&a.2));
    for &(a, b, _) in &doubtful {
        let [first, second] = [a, b].map(|id| summaries[webs.root(id.index())]);
        let union = Summary {
            forbidden: first.forbidden | second.forbidden,
            use_count: first.use_count + second.use_count,
            is_partly_unframed: first.is_partly_unframed || second.is_partly_unframed,
            ..first
        };
        if (union.forbidden.is_empty() || !union.is_partly_unframed)
            && let Some(root) = webs.try_join(a.index(), b.index())
        {
            summaries[root] = union;
            let [a, b] = [a, b].map(|id| segments.all[id].value);
            if a != b {
                log.record(|| Event::Coalesced(b, a));
            }
        }
    }

    links.extend(doubtful);
    (webs, summaries, links)
}

impl Planner<'_> {
    fn run(&mut self, roots: Vec<usize>) {
        // Frequencies are not negative, so their bits order like them.
        let rank = |root: usize| {
            let summary = &self.summaries[root];
            let weight = (summary.link_weight + summary.hint_weight).to_bits();
            (summary.forbidden.is_empty(), summary.hint_weight == 0.0, std::cmp::Reverse(weight), root)
        };
        let mut order: Vec<_> = roots.into_iter().map(rank).collect();
        order.sort_unstable();
        order.retain(|&(crosses_no_call, has_no_hint, _, root)| match (crosses_no_call, has_no_hint) {
            (false, _) => !self.colour(root, false),
            (true, false) => !self.colour(root, true),
            (true, true) => true,
        });
        order.sort_unstable_by_key(|entry| (entry.2, entry.3));
        order.into_iter().for_each(|entry| _ = self.colour(entry.3, false));
    }

    fn allowed(&self, root: usize) -> RegSet {
        self.registers.of(self.function[self.segments.all[SegmentId::new(root)].value].class)
    }

    /// Reserves a register for a web; if `only_if_wanted`, only one that saves a move. Returns whether it did.
    fn colour(&mut self, root: usize, only_if_wanted: bool) -> bool {
        let (summary, stretches) = (self.summaries[root], self.webs.stretches(root));
        let points = || stretches.iter().map(|&(from, to)| from as usize..to as usize + 1);
        let taken = points().fold(summary.forbidden, |taken, points| taken | self.plan.reserved_in(points));
        let mut free = narrow(self.allowed(root) - taken, !self.plan.unopened);
        if summary.is_partly_unframed {
            free = narrow(free, !PRESERVED);
        }
        let linked =
            self.links.get(root).iter().filter_map(|link| Some((self.plan.registers[link.1]?, link.2)));
        let favourite = Votes::from_iter(linked.chain(self.hints.get(root).iter().copied())).winner(free);
        if favourite.is_none() && only_if_wanted {
            return false;
        }
        free = narrow(free, !self.fellow_parameters(root));
        let is_sparse =
            points().map(|points| points.len()).sum::<usize>() > SPARSE * summary.use_count as usize;
        if is_sparse && summary.forbidden.is_empty() {
            free = narrow(narrow(free, !PRESERVED), !COMPRESSIBLE);
        }
        // Short-lived values take the low argument registers.
        let choices = palette::cheapest(free, self.plan.unopened);
        let spare = if summary.forbidden.is_empty() && !(choices & COMPRESSIBLE).is_empty() {
            choices.iter().last()
        } else {
            choices.first()
        };
        match favourite.or(spare) {
            Some(reg) => (0..self.members.get(root).len())
                .for_each(|index| self.reserve(self.members.get(root)[index], reg)),
            None => self.spread(root),
        }
        true
    }

    /// The registers of the blocks that a web is an argument of. Taking one would make the jump's moves a cycle.
    fn fellow_parameters(&self, root: usize) -> RegSet {
        let others = self.links.get(root).iter().filter(|link| self.plan.registers[link.1].is_some());
        let parameters =
            others.map(|link| &self.segments.all[link.1]).filter(|other| other.start == Start::Parameter);
        parameters.fold(RegSet::EMPTY, |all, parameter| all | self.plan.reserved[parameter.from as usize])
    }

    fn reserve(&mut self, id: SegmentId, reg: Reg) {
        self.plan.registers[id] = Some(reg);
        self.plan.unopened.remove(reg);
        self.plan.reserved[self.segments.all[id].points()].iter_mut().for_each(|here| here.insert(reg));
    }

    /// Splits a web that no one register can hold.
    fn spread(&mut self, root: usize) {
        let free_in = |&id: &SegmentId| {
            let segment = &self.segments.all[id];
            (id, self.allowed(root) - segment.forbidden - self.plan.reserved_in(segment.points()))
        };
        let mut rest: Vec<(SegmentId, RegSet)> = self.members.get(root).iter().map(free_in).collect();
        for _ in 0..MOST_PIECES {
            let free_in = |id: SegmentId| match rest.binary_search_by_key(&id, |entry| entry.0) {
                Ok(index) => rest[index].1,
                Err(_) => self.plan.registers[id].map_or(RegSet::EMPTY, RegSet::from),
            };
            let mut votes = Votes::default();
            for &(a, b, weight) in self.links.get(root) {
                if self.plan.registers[a].is_none() || self.plan.registers[b].is_none() {
                    (free_in(a) & free_in(b)).iter().for_each(|reg| votes.add(reg, weight));
                }
            }
            let anywhere = rest.iter().fold(RegSet::EMPTY, |all, entry| all | entry.1);
            let Some(reg) = votes.winner(narrow(anywhere, !self.plan.unopened)) else { return };
            rest.extract_if(.., |entry| entry.1.contains(reg)).for_each(|(id, _)| self.reserve(id, reg));
        }
    }
}
