//! Load/store range analysis: colour not variables, but the reasons to keep them in registers.
//!
//! The *load range* of a use runs back to the previous reference on every path. A register throughout
//! it saves exactly one thing, that use's load. The *store range* of a definition is the load ranges
//! of all the uses that it reaches, and a register there saves its store too.
//!
//! ```text
//! x = ...     +           +
//! use x       + load +    |
//! (a loop)           | load   store
//! use x       + load +    |
//! use x       +           +
//! ```
//!
//! 1. Take the ranges by falling profit, the frequency of the load or store saved; shorter ones first.
//! 2. Colour a range if a register is free throughout. Ranges of a variable that touch share a register.
//! 3. Load at each use whose range has no colour, and store where that is cheapest: after the definitions
//!    that reach such a use, or where the value leaves its register.
//!
//! If the loop above is crowded, only the long range fails, and `x` is loaded once for the last two uses.
//!
//! Ranges that get different registers can never be joined. So when a variable's first range is coloured,
//! the variable is *promised* the register that suits most of its life, and others take that one last.
//!
//! Weakness: a load is never moved away from its use, so not out of a loop either.
//! Cost: at most [`WINDOW`] steps for each reference.
//! Source: after Kolte and Harrold, *Load/Store Range Analysis for Global Register Allocation*.

use crate::spans::{self, Cuts, LiveRanges, Occupancy, Span};
use cranelift_entity::SecondaryMap;
use mcc_mir::{Function, Log, VReg};
use mcc_regalloc::{Settings, palette};
use mcc_target::{Reg, RegSet};

/// A range of more points than this, two to an instruction, gets no colour.
const WINDOW: usize = 4000;

/// Allocates a function in SSA or virtual form.
pub fn allocate(function: &mut Function, settings: Settings, log: &mut Log) {
    spans::allocate(function, settings, Cuts::AtReferences, log, |occupancy, log| {
        let lives = occupancy.lives;
        let mut finder = Finder { lives, range: Vec::new(), last_search: SecondaryMap::new(), search: 0 };
        let references = lives.spans.keys().filter(|&span| lives.profit(span) > 0.0);
        let mut ranked: Vec<_> =
            references.filter_map(|span| Some((lives.profit(span), finder.find(span)?, span))).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let mut promises = SecondaryMap::new();
        for (profit, _, reference) in ranked {
            finder.find(reference);
            let colour = choose(occupancy, &mut promises, &finder.range);
            let kind = if lives[reference].is_definition { "store range" } else { "load range" };
            log.record(|| occupancy.weighed(kind, &finder.range, profit, colour));
            for &span in &finder.range {
                if let (Some(reg), None) = (colour, occupancy.register(span)) {
                    occupancy.assign(span, reg);
                }
            }
        }
    });
}

/// Finds the spans of one range at a time.
struct Finder<'a> {
    lives: &'a LiveRanges,
    range: Vec<Span>,
    /// The number of the last search that met each span.
    last_search: SecondaryMap<Span, u32>,
    search: u32,
}

impl Finder<'_> {
    /// Sets `range` to the load range of a use, or the store range of a definition, and gives its length.
    fn find(&mut self, reference: Span) -> Option<usize> {
        let lives = self.lives;
        self.search += 1;
        self.range.clear();
        let mut length = self.add(&[reference]);
        if lives[reference].is_definition {
            self.extend(&mut length, |span| lives.successors(span))?;
        }
        // Every use so far is one whose load must be saved; a reference met from here on ends a path.
        let (mut index, covered) = (0, self.range.len());
        self.extend(&mut length, |span| {
            index += 1;
            if index <= covered || lives[span].references.is_empty() { lives.predecessors(span) } else { &[] }
        })?;
        Some(length)
    }

    /// Adds what `next` gives for each span of the range in turn, unless that makes it too long.
    fn extend<'s>(&mut self, length: &mut usize, mut next: impl FnMut(Span) -> &'s [Span]) -> Option<()> {
        let mut index = 0;
        while let Some(&span) = self.range.get(index) {
            *length += self.add(next(span));
            if *length > WINDOW {
                return None;
            }
            index += 1;
        }
        Some(())
    }

    /// Gives the number of points that are new.
    fn add(&mut self, spans: &[Span]) -> usize {
        let known = self.range.len();
        let is_new =
            |&&span: &&Span| std::mem::replace(&mut self.last_search[span], self.search) != self.search;
        self.range.extend(spans.iter().take(WINDOW + 1).filter(is_new));
        self.range[known..].iter().map(|&span| self.lives[span].points.indices().len()).sum()
    }
}

/// What a variable was promised, and what it can gain in all.
#[derive(Clone, Copy)]
struct Promise {
    reg: Option<Reg>,
    profit: f32,
}

fn choose(
    occupancy: &mut Occupancy,
    promises: &mut SecondaryMap<VReg, Option<Promise>>,
    range: &[Span],
) -> Option<Reg> {
    let mut choices = !RegSet::EMPTY;
    for &span in range {
        choices &= occupancy.register(span).map_or_else(|| occupancy.available(span), RegSet::from);
        choices.first()?;
    }
    let variable = occupancy.lives[range[0]].variable;
    let promise = *promises[variable].get_or_insert_with(|| make_promise(occupancy, variable, choices));
    choices &= occupancy.affordable(promise.profit);
    promise.reg.filter(|&reg| choices.contains(reg)).or_else(|| {
        let promised = range.iter().fold(RegSet::EMPTY, |set, &span| set | occupancy.promised(span));
        occupancy.choose(range, palette::narrow(choices, !promised))
    })
}

/// Finds the one of `choices` that no other variable has or hopes for in the busiest parts of this one's life.
fn make_promise(occupancy: &mut Occupancy, variable: VReg, choices: RegSet) -> Promise {
    let lives = occupancy.lives;
    let mut life: Vec<_> = lives.of(variable).collect();
    life.sort_by(|&a, &b| lives[b].frequency.total_cmp(&lives[a].frequency));
    let profit = life.iter().map(|&span| lives.profit(span)).sum();
    let unclaimed = life.iter().map(|&span| occupancy.available(span) - occupancy.promised(span));
    let reg =
        occupancy.choose(&life, unclaimed.fold(choices & occupancy.affordable(profit), palette::narrow));
    if let Some(reg) = reg {
        life.iter().for_each(|&span| occupancy.promise(span, reg));
    }
    Promise { reg, profit }
}
