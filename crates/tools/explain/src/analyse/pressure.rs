//! Which values are live before each instruction, in the code that the allocator was given.

use super::{Case, class_name};
use crate::model::{Peak, Point};
use cranelift_entity::SecondaryMap;
use mcc_mir::text::print_inst;
use mcc_mir::{Liveness, VReg};
use mcc_target::RegClass;
use std::collections::BTreeMap;

pub struct Pressure {
    pub points: Vec<Point>,
    /// How often each point is expected to run.
    frequencies: Vec<f32>,
    /// The stretches of points before which each value is live, in order.
    pub ranges: SecondaryMap<VReg, Vec<[usize; 2]>>,
}

impl Pressure {
    pub fn new(case: &Case) -> Pressure {
        let (function, cfg) = (case.before, case.before.cfg());
        let liveness = Liveness::new(function, &cfg);
        let mut pressure =
            Pressure { points: Vec::new(), frequencies: Vec::new(), ranges: SecondaryMap::new() };
        for &block in cfg.order() {
            let (insts, first) = (&function[block].insts, pressure.points.len());
            pressure.points.extend(insts.iter().map(|inst| Point {
                id: inst.id.as_u32(),
                text: print_inst(case.subject.symbols, function, inst),
                place: case.place(inst.site.span),
                block: block.as_u32(),
                pressure: [0; 2],
            }));
            pressure.frequencies.resize(pressure.points.len(), function[block].frequency);
            // Each live value, with the last point of its stretch.
            let mut live: BTreeMap<_, _> =
                liveness.live_out(block).iter().map(|&vreg| (vreg, first + insts.len() - 1)).collect();
            let mut found = Vec::new();
            for (index, inst) in insts.iter().enumerate().rev() {
                found.extend(
                    inst.defined().filter_map(|vreg| Some((vreg, [first + index + 1, live.remove(&vreg)?]))),
                );
                inst.used().for_each(|vreg| _ = live.entry(vreg).or_insert(first + index));
            }
            found.extend(live.into_iter().map(|(vreg, last)| (vreg, [first, last])));
            for (vreg, [start, last]) in found.into_iter().rev().filter(|(_, [start, last])| start <= last) {
                let class = function[vreg].class;
                pressure.points[start..=last]
                    .iter_mut()
                    .for_each(|point| point.pressure[class as usize] += 1);
                match pressure.ranges[vreg].last_mut().filter(|previous| previous[1] + 1 == start) {
                    Some(previous) => previous[1] = last,
                    None => pressure.ranges[vreg].push([start, last]),
                }
            }
        }
        pressure
    }

    /// The most crowded point of the function, if it has values of `class`.
    pub fn peak(&self, case: &Case, class: RegClass) -> Option<Peak> {
        self.peak_among(case, class, 0..self.points.len())
    }

    /// The most crowded of `points`. Of equals, it is the one that runs most often.
    pub fn peak_among(
        &self,
        case: &Case,
        class: RegClass,
        points: impl Iterator<Item = usize>,
    ) -> Option<Peak> {
        let rank = |&at: &usize| {
            let point = &self.points[at];
            (
                point.pressure[class as usize],
                self.frequencies[at].to_bits(),
                point.place.is_some(),
                std::cmp::Reverse(at),
            )
        };
        let at = points.max_by_key(rank).filter(|&at| self.points[at].pressure[class as usize] > 0)?;
        let is_live =
            |ranges: &[[usize; 2]]| ranges.iter().any(|&[start, last]| (start..=last).contains(&at));
        let live =
            self.ranges.iter().filter(|(vreg, ranges)| is_live(ranges) && case.before[*vreg].class == class);
        let mut names: Vec<_> =
            live.map(|(vreg, _)| (case.names.variable(vreg).is_none(), case.names.of(vreg))).collect();
        names.sort_unstable();
        Some(Peak {
            class: class_name(class),
            live: names.len(),
            limit: case.subject.registers.count(class),
            place: self.points[at].place.clone(),
            names: names.into_iter().map(|(_, name)| name.into()).collect(),
        })
    }
}
