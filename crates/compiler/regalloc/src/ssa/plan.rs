//! Coalescing: plans the registers of the segments whose choice matters beyond themselves.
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
use crate::Event;
use crate::palette::{self, COMPRESSIBLE, PRESERVED, Votes, narrow};
use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_ir::{Lists, table};
use mcc_mir::{Function, Log};
use mcc_target::{Reg, RegSet, Registers};
use std::cmp::Reverse;

/// How many registers a web that does not fit in one may be spread over. The rest is left to chance.
const MOST_PIECES: usize = 4;

/// A web with more points than this for each use leaves the compressible registers to busier ones.
const SPARSE: usize = 24;

/// The reservations.
pub struct Plan {
    pub registers: SecondaryMap<SegmentId, Option<Reg>>,
    /// For each point, the registers reserved there.
    pub reserved: Vec<RegSet>,
    /// The registers whose first use would cost a save and a restore.
    pub unsaved: RegSet,
}

impl Plan {
    /// The registers reserved at any of `points`.
    #[inline]
    pub fn reserved_in(&self, points: std::ops::Range<usize>) -> RegSet {
        self.reserved[points].iter().fold(RegSet::EMPTY, |all, &here| all | here)
    }

    fn reserve(&mut self, segments: &Segments, id: SegmentId, reg: Reg) {
        self.registers[id] = Some(reg);
        self.unsaved.remove(reg);
        for here in &mut self.reserved[segments.all[id].points()] {
            here.insert(reg);
        }
    }
}

/// Two segments that need a move unless they share a register.
#[derive(Clone, Copy)]
struct Link {
    own: SegmentId,
    other: SegmentId,
    /// How often the move would run.
    frequency: f32,
}

/// What is known of a whole web, kept at its root.
#[derive(Clone, Copy, Default)]
struct Summary {
    /// What the calls that it crosses overwrite.
    forbidden: RegSet,
    /// The frequency of its links, and of its fixed operands.
    link_weight: f32,
    hint_weight: f32,
    use_count: u32,
    /// Some of it lies outside the [`FrameRegion`].
    is_partly_unframed: bool,
    needs_plan: bool,
}

type Summaries = SecondaryMap<SegmentId, Summary>;

struct Planner<'a> {
    function: &'a Function,
    segments: &'a Segments,
    registers: Registers,
    webs: Webs<SegmentId>,
    summaries: Summaries,
    /// These three are by root.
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
    let links = group_links(links, segments, &mut webs, &mut summaries);
    let hints = group_hints(segments, &mut webs, &mut summaries);
    let count = segments.all.len();
    let (mut members, mut roots) = (Vec::with_capacity(count), Vec::new());
    for id in segments.all.keys() {
        let root = webs.root(id);
        if summaries[root].needs_plan {
            members.push((root.as_u32(), id));
            if id == root {
                roots.push(root);
            }
        }
    }
    let members = Lists::group(count, &members);
    let plan = Plan {
        registers: table(count),
        reserved: vec![RegSet::EMPTY; uses.point_count],
        unsaved: palette::unsaved(function),
    };
    let mut planner = Planner { function, segments, registers, webs, summaries, members, links, hints, plan };
    planner.run(roots);
    planner.plan
}

/// Joins segments into webs. Gives the webs, their summaries by root, and all the links.
fn build_webs(
    segments: &Segments,
    region: &FrameRegion,
    log: &mut Log,
) -> (Webs<SegmentId>, Summaries, Vec<Link>) {
    let mut webs = Webs::new(segments.all.len());
    let is_framed = |id: SegmentId| region.contains(segments.all[id].block);
    let exists = |id: SegmentId| segments.all[id].start != Start::Dropped;

    // The segments of one value never overlap, so those that an edge links are joined at once. The other
    // links are *doubtful*: their ends may overlap, or lie on both sides of the frame's border.
    let mut links = Vec::with_capacity(segments.transfers.len() + segments.affinities.len());
    let mut doubtful = Vec::new();
    for &(own, other, frequency) in &segments.affinities {
        if exists(own) && exists(other) {
            doubtful.push(Link { own, other, frequency });
        }
    }
    for transfer in &segments.transfers {
        let (Some(own), Some(other)) = (transfer.from.segment.expand(), transfer.to.segment.expand()) else {
            continue;
        };
        let link = Link { own, other, frequency: transfer.frequency };
        if transfer.is_argument || is_framed(own) != is_framed(other) {
            doubtful.push(link);
        } else {
            webs.join(own, other);
            links.push(link);
        }
    }

    let mut summaries: Summaries = table(segments.all.len());
    for (id, segment) in segments.all.iter().filter(|&(id, _)| exists(id)) {
        webs.extend(id, segment.from, segment.to);
        let summary = &mut summaries[webs.root(id)];
        summary.forbidden |= segment.forbidden;
        summary.use_count += u32::from(segment.use_count) + u32::from(segment.start == Start::Definition);
        summary.is_partly_unframed |= !is_framed(id);
        summary.needs_plan |= !segment.forbidden.is_empty();
    }

    doubtful.sort_by(|a, b| b.frequency.total_cmp(&a.frequency));
    for &Link { own, other, .. } in &doubtful {
        let (first, second) = (summaries[webs.root(own)], summaries[webs.root(other)]);
        let union = Summary {
            forbidden: first.forbidden | second.forbidden,
            use_count: first.use_count + second.use_count,
            is_partly_unframed: first.is_partly_unframed || second.is_partly_unframed,
            ..first
        };
        // A web that crosses a call takes a callee-saved register, and would drag the frame out with it.
        let widens_frame = !union.forbidden.is_empty() && union.is_partly_unframed;
        if !widens_frame && let Some(root) = webs.try_join(own, other) {
            summaries[root] = union;
            let (merged, kept) = (segments.all[own].value, segments.all[other].value);
            if merged != kept {
                log.record(|| Event::Coalesced(kept, merged));
            }
        }
    }
    links.extend(doubtful);
    (webs, summaries, links)
}

/// Lists the links of each web, and adds them to its summary.
fn group_links(
    links: Vec<Link>,
    segments: &Segments,
    webs: &mut Webs<SegmentId>,
    summaries: &mut Summaries,
) -> Lists<Link> {
    let mut by_root = Vec::with_capacity(links.len());
    let mut add = |root: SegmentId, link: Link| {
        // A parameter goes before its arguments, which can then keep out of the way.
        let is_parameter = segments.all[link.own].start == Start::Parameter;
        summaries[root].link_weight += if is_parameter { 2.0 * link.frequency } else { link.frequency };
        summaries[root].needs_plan = true;
        by_root.push((root.as_u32(), link));
    };
    for link in links {
        let (own_root, other_root) = (webs.root(link.own), webs.root(link.other));
        if own_root != other_root {
            add(own_root, link);
        }
        add(other_root, Link { own: link.other, other: link.own, ..link });
    }
    Lists::group(segments.all.len(), &by_root)
}

/// Lists the fixed registers that each web wants, and adds them to its summary.
fn group_hints(
    segments: &Segments,
    webs: &mut Webs<SegmentId>,
    summaries: &mut Summaries,
) -> Lists<(Reg, f32)> {
    let mut by_root = Vec::with_capacity(segments.hints.len());
    for &(id, reg, weight) in &segments.hints {
        if segments.all[id].start != Start::Dropped {
            let root = webs.root(id);
            summaries[root].hint_weight += weight;
            summaries[root].needs_plan = true;
            by_root.push((root.as_u32(), (reg, weight)));
        }
    }
    Lists::group(segments.all.len(), &by_root)
}

/// Which registers will do for a web.
#[derive(Clone, Copy, PartialEq)]
enum Accept {
    Any,
    /// Only one that saves a move.
    Wanted,
}

impl Planner<'_> {
    fn run(&mut self, mut roots: Vec<SegmentId>) {
        // Frequencies are not negative, so their bits order like them.
        let weight = |summary: &Summary| Reverse((summary.link_weight + summary.hint_weight).to_bits());
        roots.sort_by_cached_key(|&root| {
            let summary = &self.summaries[root];
            (summary.forbidden.is_empty(), summary.hint_weight == 0.0, weight(summary))
        });
        // First the webs that cross calls, and then those that can have the fixed register that they want.
        let mut rest = Vec::new();
        for root in roots {
            let summary = self.summaries[root];
            let is_coloured = if !summary.forbidden.is_empty() {
                self.colour(root, Accept::Any)
            } else {
                summary.hint_weight != 0.0 && self.colour(root, Accept::Wanted)
            };
            if !is_coloured {
                rest.push((weight(&summary), root));
            }
        }
        // Then the others, busiest first.
        rest.sort_unstable();
        for (_, root) in rest {
            self.colour(root, Accept::Any);
        }
    }

    fn allowed(&self, root: SegmentId) -> RegSet {
        self.registers.of(self.function[self.segments.all[root].value].class)
    }

    /// Reserves a register for a web, and returns whether it did.
    fn colour(&mut self, root: SegmentId, accept: Accept) -> bool {
        let summary = self.summaries[root];
        let (mut taken, mut length) = (summary.forbidden, 0);
        for &(from, to) in self.webs.stretches(root) {
            taken |= self.plan.reserved_in(from as usize..to as usize + 1);
            length += (to - from + 1) as usize;
        }
        let mut free = narrow(self.allowed(root) - taken, !self.plan.unsaved);
        if summary.is_partly_unframed {
            free = narrow(free, !PRESERVED);
        }

        // Each neighbour that has a register, and each fixed operand, votes for the one that spares its move.
        let links = self.links.get(root.index()).iter();
        let linked = links.filter_map(|link| Some((self.plan.registers[link.other]?, link.frequency)));
        let favourite =
            Votes::from_iter(linked.chain(self.hints.get(root.index()).iter().copied())).winner(free);
        if favourite.is_none() && accept == Accept::Wanted {
            return false;
        }
        match favourite.or_else(|| self.least_missed(root, free, length)) {
            Some(reg) => {
                for &id in self.members.get(root.index()) {
                    self.plan.reserve(self.segments, id, reg);
                }
            }
            None => self.spread(root),
        }
        true
    }

    /// The one of `free` that others will miss least, for a web of so many points.
    fn least_missed(&self, root: SegmentId, free: RegSet, length: usize) -> Option<Reg> {
        let Summary { forbidden, use_count, .. } = self.summaries[root];
        let mut free = narrow(free, !self.fellow_parameters(root));
        if length > SPARSE * use_count as usize && forbidden.is_empty() {
            free = narrow(narrow(free, !PRESERVED), !COMPRESSIBLE);
        }
        let choices = palette::cheapest(free, self.plan.unsaved);
        // The low argument registers are left to short-lived values.
        if forbidden.is_empty() && !(choices & COMPRESSIBLE).is_empty() {
            choices.iter().last()
        } else {
            choices.first()
        }
    }

    /// The registers of the blocks that a web is an argument of. Taking one would make the jump's moves a cycle.
    fn fellow_parameters(&self, root: SegmentId) -> RegSet {
        let mut registers = RegSet::EMPTY;
        for link in self.links.get(root.index()) {
            let other = &self.segments.all[link.other];
            if other.start == Start::Parameter && self.plan.registers[link.other].is_some() {
                registers |= self.plan.reserved[other.from as usize];
            }
        }
        registers
    }

    /// Splits a web that no one register can hold.
    fn spread(&mut self, root: SegmentId) {
        // The members that have no register yet, each with those that are free for it.
        let mut rest = Vec::new();
        for &id in self.members.get(root.index()) {
            let segment = &self.segments.all[id];
            rest.push((id, self.allowed(root) - segment.forbidden - self.plan.reserved_in(segment.points())));
        }
        for _ in 0..MOST_PIECES {
            let choices_of = |id: SegmentId| match rest.binary_search_by_key(&id, |&(id, _)| id) {
                Ok(index) => rest[index].1,
                Err(_) => self.plan.registers[id].map_or(RegSet::EMPTY, RegSet::from),
            };
            // Each link that is still open votes for the registers that both its ends could have.
            let mut votes = Votes::default();
            for &Link { own, other, frequency } in self.links.get(root.index()) {
                if self.plan.registers[own].is_none() || self.plan.registers[other].is_none() {
                    for reg in choices_of(own) & choices_of(other) {
                        votes.add(reg, frequency);
                    }
                }
            }
            let anywhere = rest.iter().fold(RegSet::EMPTY, |all, &(_, free)| all | free);
            let Some(reg) = votes.winner(narrow(anywhere, !self.plan.unsaved)) else { return };
            for (id, _) in rest.extract_if(.., |(_, free)| free.contains(reg)) {
                self.plan.reserve(self.segments, id, reg);
            }
        }
    }
}
