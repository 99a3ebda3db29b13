//! Where variables move between registers and memory.
//!
//! A link into a span with a register needs a load, unless it comes from a span with the same one.
//! Stores must then make sure that every load, and every use in memory, finds the current value.

use super::Board;
use super::lives::{Lives, POINTS, Span};
use cranelift_entity::SecondaryMap;
use mcc_mir::VReg;
use mcc_target::Reg;

/// Where a variable that was set in a register is stored.
#[derive(Clone, Copy, PartialEq)]
pub enum Stores {
    /// After each definition that reaches a load.
    AtDefinitions,
    /// Where it leaves its register with a new value; or as above, if that runs less often.
    AtBorders,
}

/// What the gap before an instruction holds, in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    EdgeIn,
    InBlock,
    EdgeOut,
}

/// A load or a store. Sorting puts them in the order of the code, and in each stage the stores first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Transfer {
    /// The number of the instruction that it precedes.
    pub before: u32,
    stage: Stage,
    pub is_load: bool,
    pub variable: VReg,
    pub reg: Reg,
}

/// Every transfer that the board needs, sorted.
pub fn place(board: &Board, policy: Stores) -> Vec<Transfer> {
    let lives = board.lives;
    let (mut transfers, mut is_awaited, mut is_dirty) =
        (Vec::new(), SecondaryMap::new(), SecondaryMap::new());
    for variable in lives.variables() {
        let links =
            lives.of(variable).flat_map(|from| lives.successors(from).iter().map(move |&to| (from, to)));
        let borders = links.filter(|&(from, to)| board.register(from) != board.register(to));
        let loads = borders.clone().filter_map(|link| Some((link, board.register(link.1)?)));
        transfers.extend(loads.clone().map(|(link, reg)| on_link(lives, link, true, reg)));

        // The spans at whose end the slot must be up to date.
        let memory_uses =
            lives.of(variable).filter(|&span| board.register(span).is_none() && lives.has_use(span));
        let before_uses = memory_uses.flat_map(|span| lives.predecessors(span)).copied();
        let readers = loads.map(|((from, _), _)| from).chain(before_uses);
        flood(&mut is_awaited, readers, |span| lives.predecessors(span).iter().copied());
        let definitions = lives.of(variable).filter(|&span| lives.is_definition(span));
        let definitions = definitions.filter_map(|span| Some((span, board.register(span)?)));
        let early = definitions.clone().filter(|&(span, _)| is_awaited[span]);

        let stays = |from: Span| {
            lives
                .successors(from)
                .iter()
                .copied()
                .filter(move |&to| board.register(to) == board.register(from))
        };
        flood(&mut is_dirty, definitions.map(|(span, _)| span), stays);
        let late = borders
            .filter(|&(from, _)| is_dirty[from])
            .filter_map(|link| Some((link, board.register(link.0)?)));

        let early_cost: f32 = early.clone().map(|(span, _)| lives[span].frequency).sum();
        let late_cost: f32 = late.clone().map(|((from, to), _)| lives.link_frequency(from, to)).sum();
        if policy == Stores::AtBorders && late_cost < early_cost {
            transfers.extend(late.map(|(link, reg)| on_link(lives, link, false, reg)));
        } else {
            transfers.extend(early.map(|(span, reg)| {
                let before = lives[span].points.start / POINTS + 1;
                Transfer { before, stage: Stage::InBlock, is_load: false, variable, reg }
            }));
        }
    }
    transfers.sort_unstable();
    transfers
}

/// Marks `starts` and all that `next` leads to from them.
fn flood<I: Iterator<Item = Span>>(
    marks: &mut SecondaryMap<Span, bool>,
    starts: impl Iterator<Item = Span>,
    next: impl Fn(Span) -> I,
) {
    let mut work: Vec<_> = starts.collect();
    while let Some(span) = work.pop() {
        if !std::mem::replace(&mut marks[span], true) {
            work.extend(next(span));
        }
    }
}

fn on_link(lives: &Lives, (from, to): (Span, Span), is_load: bool, reg: Reg) -> Transfer {
    let (point, stage) = match lives[to].points.start {
        start if start != lives.blocks[lives[to].block].start => (start, Stage::InBlock),
        start if lives.predecessors(to).len() == 1 => (start, Stage::EdgeIn),
        // No edge is critical, so an edge into a join comes from a jump.
        _ => (lives[from].points.end - 1, Stage::EdgeOut),
    };
    Transfer { before: point / POINTS, stage, is_load, variable: lives[to].variable, reg }
}
