//! List scheduling pick by pick, from the decision log.
//!
//! The log has the whole ready list at every pick. An instruction stays on that list until it is picked, so it is
//! enough to keep the pick at which each one joined it.

use super::Case;
use crate::model::{Block, Picked, Schedule};
use mcc_mir::text::print_inst;
use mcc_mir::{Form, Function, Inst, InstId};
use mcc_sched::Event;
use std::collections::{BTreeMap, BTreeSet};

/// Each time that a scheduler went over a block, in the order of the log.
pub fn schedules(case: &Case, blocks: &[Block]) -> Vec<Schedule> {
    let instructions = blocks.iter().flat_map(|block| &block.instructions);
    let assembly: BTreeMap<_, _> = instructions.map(|it| (it.id, &it.text)).collect();
    let mut schedules = Vec::new();
    for (before, step) in case.history.steps.iter().zip(&case.history.steps[1..]) {
        let sweeps = sweeps(step.events.iter().filter_map(|event| event.get()));
        if sweeps.is_empty() {
            continue;
        }
        // A pass may add instructions, and may drop those of an attempt that it gives up.
        let mut known = BTreeMap::new();
        for function in [&before.function, &step.function] {
            known.extend(function.insts().map(|inst| (inst.id, (function, inst))));
        }
        let describe = |id: InstId| match (known.get(&id), assembly.get(&id.as_u32())) {
            (Some(&(function, inst)), lines) => {
                (text(case, function, inst, lines.copied()), case.place(inst.site.span))
            }
            (None, _) => (id.to_string(), None),
        };
        for Sweep { block, picks, ready_from, .. } in sweeps {
            let mut order = step.function.blocks.get(block).into_iter().flat_map(|data| &data.insts);
            let is_kept = picks.iter().all(|pick| order.any(|inst| inst.id == pick.inst));
            let picked = |&Choice { inst, cycle, stalled, reason }: &Choice| {
                let (text, place) = describe(inst);
                Picked {
                    id: inst.as_u32(),
                    text,
                    place,
                    ready_from: ready_from[&inst],
                    cycle,
                    stalled,
                    reason,
                }
            };
            let picks = picks.iter().map(picked).collect();
            schedules.push(Schedule { pass: step.pass, block: block.as_u32(), is_kept, picks });
        }
    }
    schedules
}

/// The picks of one block.
struct Sweep {
    block: mcc_mir::Block,
    picks: Vec<Choice>,
    picked: BTreeSet<InstId>,
    /// The first pick at which each instruction was ready.
    ready_from: BTreeMap<InstId, usize>,
}

struct Choice {
    inst: InstId,
    cycle: u32,
    stalled: u32,
    reason: &'static str,
}

/// A new sweep starts with another block, or when an instruction is picked again.
fn sweeps<'a>(events: impl Iterator<Item = &'a Event>) -> Vec<Sweep> {
    let mut sweeps: Vec<Sweep> = Vec::new();
    for event in events {
        let &Event::Picked { block, inst, cycle, stalled, reason, ref rivals } = event else { continue };
        if sweeps.last().is_none_or(|last| last.block != block || last.picked.contains(&inst)) {
            sweeps.push(Sweep {
                block,
                picks: Vec::new(),
                picked: BTreeSet::new(),
                ready_from: BTreeMap::new(),
            });
        }
        let sweep = sweeps.last_mut().expect("a sweep has been started");
        for &ready in rivals.iter().chain([&inst]) {
            sweep.ready_from.entry(ready).or_insert(sweep.picks.len());
        }
        sweep.picked.insert(inst);
        sweep.picks.push(Choice { inst, cycle, stalled, reason });
    }
    sweeps
}

/// Assembly once there are registers, and machine IR before.
fn text(case: &Case, function: &Function, inst: &Inst, assembly: Option<&Vec<String>>) -> String {
    match assembly {
        Some(lines) if function.form == Form::Allocated => {
            Vec::from_iter(lines.join("; ").split_whitespace()).join(" ")
        }
        _ => print_inst(case.subject.symbols, function, inst),
    }
}
