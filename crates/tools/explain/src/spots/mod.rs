//! Where a run spent its time, from the executable and the simulator's counts. It serves any compiler's code.
//!
//! Each function of the program is cut into *spots*: its loops, the rest of it, and its calls of the library.
//! What mcc knows of its own code, the inlined calls and the remarks, is added where there is any.

mod causes;
mod flow;
mod limit;

use crate::analyse::Frame;
use crate::model::{Caller, Executed, Inlined, Missed, Place, Remark, Report, Share, Spot, SpotKind};
use crate::timing::{Clock, SETTLING, bounds, has_chain_through_memory};
use flow::{Flow, Region};
use mcc_sim::{Calls, Listed, Profile, Routine};
use mcc_target::Core;
use mcc_timing::Stall;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// A run of an executable.
pub struct Measured<'a> {
    /// The code that ran.
    pub routines: &'a [Routine],
    /// The counts, with those of calls.
    pub profile: &'a Profile,
    /// The core that they are of.
    pub core: &'a Core,
    /// The first addresses of the routines that are not the library's, if that is known.
    pub own: Option<BTreeSet<u64>>,
    /// By address, where mcc's instructions came from. Each entry holds up to the next.
    pub frames: BTreeMap<u64, Vec<Frame>>,
}

/// A line, and the inlined calls that led to it.
type Site = Vec<Place>;

/// Adds the spots and the inlined calls to `report`, and ranks its remarks.
pub fn add_spots(measured: &Measured, report: &mut Report) {
    let survey = Survey::new(measured, &report.remarks);
    let mut spots = Vec::new();
    for routine in measured.routines.iter().filter(|it| survey.is_own(it)) {
        let flow = Flow::new(routine, measured.profile, measured.core);
        spots.extend(flow.regions().iter().map(|region| survey.spot(routine, &flow, region)));
        spots.extend(survey.library_calls(routine));
    }
    for routine in measured.routines.iter().filter(|it| !survey.is_own(it)) {
        let cycles = routine.code.iter().map(|it| measured.profile.cost(it.address).cycles).sum();
        report.library.push((routine.name.clone(), cycles));
    }
    spots.retain(|spot| spot.cycles > 0);
    spots.sort_by_key(|spot| Reverse(spot.cycles));
    report.inlined = survey.inlined();
    report.spots = spots;
    rank_remarks(report);
}

/// Gives each remark the cycles of its spots, and sorts by those.
fn rank_remarks(report: &mut Report) {
    let mut cycles = vec![0; report.remarks.len()];
    for spot in &report.spots {
        spot.remarks.iter().for_each(|&index| cycles[index] += spot.cycles);
    }
    let mut order = Vec::from_iter(0..cycles.len());
    order.sort_by_key(|&index| Reverse(cycles[index]));
    let mut ranks = vec![0; order.len()];
    order.iter().enumerate().for_each(|(rank, &index)| ranks[index] = rank);
    report.remarks =
        order.iter().map(|&it| Remark { cycles: Some(cycles[it]), ..report.remarks[it].clone() }).collect();
    for index in report.spots.iter_mut().flat_map(|spot| &mut spot.remarks) {
        *index = ranks[*index];
    }
}

/// A run, with tables by address.
struct Survey<'a> {
    measured: &'a Measured<'a>,
    remarks: &'a [Remark],
    remarks_by_line: BTreeMap<&'a Place, Vec<usize>>,
    code: BTreeMap<u64, (&'a Routine, &'a Listed)>,
    misses: BTreeMap<u64, Vec<Missed>>,
    calls_from: BTreeMap<u64, Vec<&'a Calls>>,
    calls_to: BTreeMap<u64, Vec<&'a Calls>>,
}

impl<'a> Survey<'a> {
    fn new(measured: &'a Measured<'a>, remarks: &'a [Remark]) -> Survey<'a> {
        let code = measured
            .routines
            .iter()
            .flat_map(|routine| routine.code.iter().map(move |it| (it.address, (routine, it))));
        let (remarks_by_line, misses, calls_from, calls_to) = Default::default();
        let mut survey =
            Survey { measured, remarks, code: code.collect(), remarks_by_line, misses, calls_from, calls_to };
        for (index, remark) in remarks.iter().enumerate() {
            survey.remarks_by_line.entry(&remark.place).or_default().push(index);
        }
        for it in measured.profile.misses() {
            survey
                .misses
                .entry(it.instruction)
                .or_default()
                .push(Missed { owner: it.owner.clone(), misses: it.misses });
        }
        for calls in measured.profile.calls() {
            survey.calls_from.entry(calls.site).or_default().push(calls);
            survey.calls_to.entry(calls.target).or_default().push(calls);
        }
        survey
    }

    fn is_own(&self, routine: &Routine) -> bool {
        self.measured.own.as_ref().is_none_or(|own| own.contains(&routine.code[0].address))
    }

    fn frames(&self, listed: &Listed) -> &'a [Frame] {
        self.measured.frames.range(..=listed.address).next_back().map_or(&[], |(_, frames)| frames)
    }

    fn place(&self, listed: &Listed) -> Option<Place> {
        let in_table = || listed.line.clone().map(|(file, line)| Place { file, line: line as u32 });
        self.frames(listed).first().map(|frame| frame.place.clone()).or_else(in_table)
    }

    fn executed(&self, listed: &Listed) -> Executed {
        let Listed { address, instruction, .. } = *listed;
        Executed {
            address,
            text: instruction.text_at(address),
            place: self.place(listed),
            runs: self.measured.profile.count(address),
            mispredicted_cycles: self.measured.profile.cost(address).stalls[Stall::Misprediction as usize],
            misses: Missed::sum(self.misses.get(&address).into_iter().flatten()),
            wait: None,
        }
    }

    /// A spot at `anchor`, with no figures yet.
    fn blank(&self, kind: SpotKind, routine: &Routine, anchor: &Listed) -> Spot {
        let frames = self.frames(anchor);
        Spot {
            kind,
            function: routine.name.clone(),
            inlined_from: frames
                .first()
                .filter(|_| frames.len() > 1 && kind != SpotKind::Function)
                .and_then(|it| it.function.clone()),
            callee: None,
            is_compiled: self
                .measured
                .frames
                .range(routine.code[0].address..=anchor.address)
                .any(|(_, it)| !it.is_empty()),
            place: self.place(anchor),
            address: anchor.address,
            cycles: 0,
            runs: 0,
            entries: 0,
            causes: Vec::new(),
            limit: limit::of_call(),
            bounds: None,
            callers: self.callers(routine),
            remarks: Vec::new(),
            code: Vec::new(),
        }
    }

    fn spot(&self, routine: &Routine, flow: &Flow, region: &Region) -> Spot {
        let listed = Vec::from_iter(region.code.iter().map(|&index| &routine.code[index]));
        let ends = Vec::from_iter(region.loop_ends.iter().map(|&index| &routine.code[index]));
        let mut spot = match ends.first() {
            Some(end) => self.blank(SpotKind::Loop, routine, end),
            None => self.blank(SpotKind::Function, routine, &routine.code[0]),
        };
        if spot.kind == SpotKind::Function {
            // Code that was inlined may come first.
            let outermost = listed.iter().filter_map(|it| Some(self.frames(it).last()?.place.clone())).min();
            spot.place = outermost.or(spot.place);
        }
        (spot.address, spot.runs, spot.entries) =
            (routine.code[region.start].address, region.runs, region.entries);
        spot.code = listed.iter().map(|it| self.executed(it)).collect();
        spot.causes = causes::of(&listed, self.measured.profile);
        spot.cycles = spot.causes.iter().map(|share| share.cycles).sum();
        spot.remarks = self.remarks_about(listed.iter().chain(&ends).copied());
        // A load that stayed is of interest only where it ran.
        let own = BTreeSet::from_iter(self.remarks_on(listed.iter().copied()));
        spot.remarks.retain(|index| {
            self.remarks[*index].is_done || self.remarks[*index].pass != "hoist" || own.contains(index)
        });

        let (core, mut flows) = (self.measured.core, limit::Flows::default());
        if let Some(round) = flow.round(region) {
            let mut clock = Clock::new(core);
            let steps = Vec::from_iter(round.iter().flat_map(|(_, steps)| steps));
            let mut waits = Vec::new();
            for _ in 0..SETTLING {
                waits.clear();
                clock.go_round(&round, |_, times| waits.extend(times));
            }
            for (step, (_, wait)) in steps.iter().zip(waits) {
                spot.code[step.id as usize].wait = wait;
            }
            // A loop that is left early, or often goes another way, can beat the bounds of its path.
            let (least, measured) = (bounds(core, &round), spot.cycles as f64 / spot.runs as f64);
            let holds = least.latency.max(least.issue_slots).max(least.pipes) <= measured * limit::TOLERANCE;
            spot.bounds = holds.then_some(crate::model::Bounds { path: Vec::new(), ..least });
            flows.is_through_memory = has_chain_through_memory(core, &round);
            flows.repeated_load = crate::timing::repeated_load(&round);
        }
        let is_usual = |listed: &&&Listed| {
            spot.kind == SpotKind::Loop && self.measured.profile.count(listed.address) * 2 >= spot.runs
        };
        let remarks = Vec::from_iter(
            self.remarks_on(listed.iter().filter(is_usual).copied()).map(|index| &self.remarks[index]),
        );
        spot.limit = limit::of(&spot, &listed, &remarks, flows);
        spot
    }

    /// A spot for each line of `routine` that calls a function of the library.
    fn library_calls(&self, routine: &Routine) -> Vec<Spot> {
        let mut spots = BTreeMap::new();
        for listed in &routine.code {
            for calls in self.calls_from.get(&listed.address).into_iter().flatten() {
                let Some(&(callee, _)) = self.code.get(&calls.target).filter(|it| !self.is_own(it.0)) else {
                    continue;
                };
                let spot = spots.entry((self.place(listed), &callee.name)).or_insert_with(|| Spot {
                    callee: Some(callee.name.clone()),
                    remarks: self.remarks_on([listed].into_iter()).collect(),
                    ..self.blank(SpotKind::Call, routine, listed)
                });
                (spot.cycles, spot.runs) = (spot.cycles + calls.cycles, spot.runs + calls.count);
                spot.causes = vec![Share { cause: "call", cycles: spot.cycles }];
            }
        }
        spots.into_values().collect()
    }

    fn callers(&self, routine: &Routine) -> Vec<Caller> {
        let mut counts = BTreeMap::<_, u64>::new();
        for calls in self.calls_to.get(&routine.code[0].address).into_iter().flatten() {
            if let Some(&(caller, call)) = self.code.get(&calls.site) {
                *counts.entry((&caller.name, self.place(call))).or_default() += calls.count;
            }
        }
        let caller = |((function, place), count): ((&String, _), _)| Caller {
            function: function.clone(),
            place,
            count,
        };
        let mut callers = Vec::from_iter(counts.into_iter().map(caller));
        callers.sort_by_key(|it| Reverse(it.count));
        callers
    }

    /// The remarks on the lines of `code`, but not those on other inlined copies of them.
    fn remarks_about<'c>(&self, code: impl Iterator<Item = &'c Listed>) -> Vec<usize> {
        let mut sites = BTreeSet::<Site>::new();
        for frames in code.map(|it| self.frames(it)) {
            sites.extend(
                (0..frames.len()).map(|level| frames[level..].iter().map(|it| it.place.clone()).collect()),
            );
        }
        let mut found = BTreeSet::new();
        for site in &sites {
            found.extend(self.remarks_by_line.get(&site[0]).into_iter().flatten().filter(|&&index| {
                let Remark { pass, callers, .. } = &self.remarks[index];
                // These two run before the function that holds the place is itself inlined.
                *callers == site[1..]
                    || (["inline", "bit-serial"].contains(pass) && site[1..].starts_with(callers))
            }));
        }
        found.into_iter().collect()
    }

    /// The same, but only those on the very expressions of `code`.
    fn remarks_on<'c>(&self, code: impl Iterator<Item = &'c Listed> + Clone) -> impl Iterator<Item = usize> {
        let spans = BTreeSet::from_iter(
            code.clone().filter_map(|it| self.frames(it).first()).map(|it| (it.span.start, it.span.end)),
        );
        let is_there = move |&index: &usize| {
            spans.contains(&(self.remarks[index].span.start, self.remarks[index].span.end))
        };
        self.remarks_about(code).into_iter().filter(is_there)
    }

    fn inlined(&self) -> Vec<Inlined> {
        let mut cycles = BTreeMap::<_, u64>::new();
        for &(routine, listed) in self.code.values() {
            let mut counted = BTreeSet::new();
            // A recursive function may be in its own chain, and its cycles count once.
            for pair in self.frames(listed).windows(2).rev() {
                if let Some(name) = pair[0].function.as_ref().filter(|&name| counted.insert(name)) {
                    *cycles.entry((name, &routine.name, &pair[1].place)).or_default() +=
                        self.measured.profile.cost(listed.address).cycles;
                }
            }
        }
        let mut all = Vec::from_iter(cycles.into_iter().map(|((name, function, place), cycles)| Inlined {
            name: name.clone(),
            function: function.clone(),
            place: Some(place.clone()),
            cycles,
        }));
        all.sort_by_key(|it| Reverse(it.cycles));
        all
    }
}
