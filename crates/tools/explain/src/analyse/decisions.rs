//! Views of the decision log: picks by instruction, rounds of colouring, and the rest as sentences.

use super::Case;
use crate::model::{Block, Decision, Pick, Round, Search, Step};
use mcc_mir::VReg;
use mcc_mir::log::{self, Mention};
use mcc_regalloc::Event;
use mcc_search::Verdict;
use mcc_target::RegSet;
use std::collections::BTreeMap;

/// How many rivals of a pick are named.
const RIVALS: usize = 3;

pub fn add_picks(case: &Case, blocks: &mut [Block]) {
    let mut by_id: BTreeMap<_, _> =
        blocks.iter_mut().flat_map(|it| &mut it.instructions).map(|it| (it.id, it)).collect();
    let mut overtakers = BTreeMap::<u32, Vec<_>>::new();
    for (pass, event) in case.events() {
        let Some(&mcc_sched::Event::Picked { inst, cycle, reason, ref rivals, .. }) = event.get() else {
            continue;
        };
        let (id, rivals) = (inst.as_u32(), rivals.iter().map(|rival| rival.as_u32()));
        let overtaken_by = overtakers.remove(&id).unwrap_or_default();
        let named = rivals.clone().filter(|rival| by_id.contains_key(rival)).take(RIVALS).collect();
        let Some(instruction) = by_id.get_mut(&id) else { continue };
        // A scheduler may go over a block more than once. Its last word stands.
        instruction.picks.retain(|earlier| earlier.pass != pass);
        instruction.picks.push(Pick { pass, cycle, reason, rivals: named, overtaken_by });
        for rival in rivals {
            let list = overtakers.entry(rival).or_default();
            list.extend((list.len() < RIVALS).then_some((id, reason)));
        }
    }
}

pub fn rounds(case: &Case) -> Vec<Round> {
    let mut rounds = Vec::new();
    for (pass, event) in case.events() {
        let pairs = |pairs: &[[VReg; 2]]| pairs.iter().map(|pair| pair.map(VReg::as_u32)).collect();
        let (action, value, other, register) = match (event.get(), event.get()) {
            (Some(Event::Graph { nodes, edges, moves }), _) => {
                let palettes = palettes(nodes);
                let nodes = nodes.iter().map(|(vreg, colours)| (vreg.as_u32(), colours.len())).collect();
                rounds.push(Round {
                    nodes,
                    palettes,
                    edges: pairs(edges),
                    moves: pairs(moves),
                    steps: Vec::new(),
                });
                continue;
            }
            (Some(&Event::Simplified(vreg, _)), _) => ("simplify", vreg, None, None),
            (_, Some(&mcc_allocators::Event::Folded(vreg, _))) => ("fold", vreg, None, None),
            (Some(&Event::Pushed(vreg)), _) => ("push", vreg, None, None),
            (Some(&Event::Popped(vreg, reg)), _) => ("pop", vreg, None, reg),
            (Some(&Event::Victim { chosen, .. }), _) => ("victim", chosen.0, None, None),
            (Some(&Event::Coalesced(kept, merged)), _) => ("coalesce", merged, Some(kept), None),
            (Some(&Event::Frozen(vreg)), _) => ("freeze", vreg, None, None),
            (Some(&Event::Spilled(vreg, _)), _) => ("spill", vreg, None, None),
            (Some(&Event::Rematerialised(vreg)), _) => ("rematerialise", vreg, None, None),
            (Some(&Event::Assigned(vreg, reg)), _) => ("assign", vreg, None, Some(reg)),
            _ => continue,
        };
        let (value, other, register) =
            (value.as_u32(), other.map(VReg::as_u32), register.map(|reg| reg.name()));
        let step = || Step { action, value, other, register, text: sentence(case, pass, event).text };
        rounds.last_mut().into_iter().for_each(|round| round.steps.push(step()));
    }
    rounds.retain(|round| !round.steps.is_empty());
    rounds
}

/// `nodes`, grouped by the registers that they may take.
fn palettes(nodes: &[(VReg, RegSet)]) -> Vec<(Vec<&'static str>, Vec<u32>)> {
    let mut groups = BTreeMap::<Vec<_>, Vec<_>>::new();
    for &(vreg, colours) in nodes {
        groups.entry(colours.into_iter().map(|reg| reg.name()).collect()).or_default().push(vreg.as_u32());
    }
    groups.into_iter().collect()
}

pub fn searches(case: &Case) -> Vec<Search> {
    let search = |(pass, event): (_, &dyn log::Decision)| {
        let &mcc_search::Event::Searched(block, Verdict { cycles, lower_bound, steps, model }) =
            event.get()?
        else {
            return None;
        };
        Some(Search { pass, block: block.as_u32(), cycles, lower_bound, steps, model })
    };
    case.events().filter_map(search).collect()
}

pub fn log(case: &Case) -> Vec<Decision> {
    let events = case.events().filter(|(_, event)| {
        !matches!(event.get(), Some(mcc_sched::Event::Picked { .. }))
            && !matches!(event.get(), Some(Event::Graph { .. }))
    });
    events.map(|(pass, event)| sentence(case, pass, event)).collect()
}

/// The event's own words, with variables in place of the numbers of their values.
fn sentence(case: &Case, pass: &'static str, event: &dyn log::Decision) -> Decision {
    let (mut values, mut instructions) = (Vec::new(), Vec::new());
    let mut text = event.text_with(|mention| match mention {
        Mention::Value(vreg) => {
            values.push(vreg.as_u32());
            case.names.variable(vreg).map(String::from)
        }
        Mention::Inst(inst) => {
            instructions.push(inst.as_u32());
            None
        }
    });
    if let Some(&(mcc_sched::Event::Pipelined { block, .. } | mcc_sched::Event::NotPipelined(block, _))) =
        event.get()
        && let Some(line) = line_of_loop(case, pass, block)
    {
        text = text.replacen(&block.to_string(), &format!("the loop at line {line}"), 1);
    }
    Decision { pass, text, values, instructions }
}

/// The line of the branch that ended `block` before `pass`.
fn line_of_loop(case: &Case, pass: &str, block: mcc_mir::Block) -> Option<u32> {
    let before = case.history.steps.iter().take_while(|step| step.pass != pass).last()?;
    Some(case.place(before.function[block].terminator().site.span)?.line)
}
