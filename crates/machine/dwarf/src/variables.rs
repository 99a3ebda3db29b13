//! Finds where each variable that left the frame is, at each instruction.
//!
//! Two questions are answered apart. *Which value should it have?* The instruction's span names a
//! place in the function as it was written, and the [`Assignments`](mcc_ir::debug::Assignments) say what reaches that place.
//! *Where is that value?* [`crate::values`] says. If either has no answer, the variable is optimised
//! out. So an older or newer value of the variable is never shown, whichever registers hold them,
//! and `y = x` or `y = 5` needs no instruction for `y` to be known.
//!
//! Cost: parts of variables times instructions, up to [`MOST_WORK`].

use crate::arguments;
use crate::calls::Body;
use crate::code::{Code, Position};
use crate::operations;
use crate::values::{self, Facts, Home};
use cranelift_entity::SecondaryMap;
use mcc_ir::debug::{Content, Part, Point, ReplicaData, Version};
use mcc_ir::{Cfg, InlinedCall, Site, Symbol, Type};
use mcc_mir::{Block, Op, Slot, Trail, Variable};
use mcc_source::Span;
use mcc_target::{Reg, RegClass};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

/// A function that would cost more than this shows only the variables in its frame.
const MOST_WORK: usize = 1 << 24;

/// The most operations that a debugger is asked to do for one value.
const MOST_OPERATIONS: u32 = 8;
/// How often formulas are tried in one function, for all its variables at all its instructions.
const MOST_FORMULAS: usize = 1 << 19;

/// Where a variable is, over stretches of code in rising order.
pub type Stretches = Vec<(Range<Position>, Vec<(Piece, Shown)>)>;

/// What a debugger is shown for a part of a variable.
#[derive(Clone, PartialEq)]
pub enum Shown {
    /// What is there, plus a number.
    At(Home, i64),
    Constant(u64),
    /// An address, so many bytes into a slot or a symbol.
    InSlot(Slot, i64),
    InSymbol(Symbol, i64),
    /// What the caller put in this register, plus a number.
    OnEntry(Reg, i64),
    /// The result of an operation, plus a number. The type is that of the first operand.
    Computed(mcc_ir::Op, Type, Vec<Shown>, i64),
    Nothing,
}

/// Which bytes of a variable a part is.
#[derive(Clone, Copy)]
pub struct Piece {
    pub offset: u64,
    pub size: u64,
    pub whole_size: u64,
    /// Whether what is shown is the address of those bytes.
    pub is_indirect: bool,
}

/// Knows where the values of one function are.
pub struct Finder<'a> {
    trail: &'a Trail,
    facts: Vec<Facts>,
    /// The registers in which the versions of parameters arrived, if the caller can be asked for those.
    arrivals: FxHashMap<Version, Reg>,
    work_left: usize,
    formulas_left: Cell<usize>,
}

impl<'a> Finder<'a> {
    /// Gives nothing if no variable was promoted to values.
    pub fn new(code: &Code<'a>) -> Option<Finder<'a>> {
        let trail = code.function.trail.as_deref()?;
        let parts = trail.source.assignments.as_ref().map_or(0, |it| it.parts.len());
        let entry = code.function.insts().take(1).filter(|_| arguments::are_known_to_caller(code.function));
        let arrivals = entry.flat_map(|entry| trail.versions_of(entry).iter().zip(entry.defs()));
        let arrivals = arrivals
            .filter_map(|(version, def)| version.zip(def.reg))
            .filter(|it| it.1.class() == RegClass::Int);
        (parts * code.steps.len() <= MOST_WORK).then(|| Finder {
            trail,
            facts: values::locate(code, trail),
            arrivals: arrivals.collect(),
            work_left: MOST_WORK,
            formulas_left: Cell::new(MOST_FORMULAS),
        })
    }

    /// The stretches of each promoted variable of the function, or of one inlined `call`, whose code is `body`.
    pub fn locate(
        &mut self,
        code: &Code,
        call: Option<InlinedCall>,
        body: &Body,
    ) -> FxHashMap<Variable, Stretches> {
        let record = match call {
            Some(call) => code.function.inlined_calls[call].assignments.clone(),
            None => self.trail.source.assignments.clone().map(|it| (it, 0)),
        };
        let Some((assignments, first_version)) = record else { return FxHashMap::default() };
        let work = assignments.parts.len() * (body.steps.len() + assignments.cfg.block_count());
        let Some(work_left) = self.work_left.checked_sub(work) else { return FxHashMap::default() };
        self.work_left = work_left;
        let points = |&(index, span): &(usize, Span)| {
            let is_merged = self.trail.source.merged.contains(&code.steps[index].site.span);
            (index, assignments.points.get(&span).filter(|_| !is_merged).map_or(&[][..], |points| points))
        };
        let locator = Locator {
            code,
            trail: self.trail,
            cfg: &assignments.cfg,
            first_version,
            points: body.steps.iter().map(points).collect(),
            facts: &self.facts,
            // From an inlined frame, gdb looks for the caller's values in the wrong frame.
            arrivals: call.is_none().then_some(&self.arrivals),
            formulas_left: &self.formulas_left,
        };
        let variables = assignments.parts.chunk_by(|a, b| a.variable == b.variable);
        variables.map(|parts| (parts[0].variable, locator.stretches(parts))).collect()
    }
}

struct Locator<'a> {
    code: &'a Code<'a>,
    trail: &'a Trail,
    cfg: &'a Cfg,
    first_version: u32,
    /// The index of each step, and the places in the source that it may stand for.
    points: Vec<(usize, &'a [Point])>,
    facts: &'a [Facts],
    arrivals: Option<&'a FxHashMap<Version, Reg>>,
    formulas_left: &'a Cell<usize>,
}

/// The search for one value at one step.
struct Search {
    index: usize,
    /// Whether the step is under way, so that the homes which it overwrites are no use.
    is_within: bool,
    operations_left: u32,
}

/// The replicas that a step is in and that have yet to be looked at, the latest first.
type Replicas<'a> = &'a [&'a ReplicaData];

impl Locator<'_> {
    fn stretches(&self, parts: &[Part]) -> Stretches {
        let reaching: Vec<_> = parts.iter().map(|part| Reaching::new(part, self.cfg)).collect();
        let mut changes: Vec<(Position, Vec<Shown>)> = Vec::new();
        let mut shown = vec![Shown::Nothing; parts.len()];
        let mut note = |position, shown: &[Shown]| {
            if changes.last().is_none_or(|last| last.1 != shown) {
                changes.push((position, shown.to_vec()));
            }
        };
        for (position, &(index, points)) in self.points.iter().enumerate() {
            let step = &self.code.steps[index];
            let replicas = Vec::from_iter(self.trail.source.ancestry(step.site.replica.expand()));
            let update = |shown: &mut [Shown], is_within| {
                for (shown, reaching) in shown.iter_mut().zip(&reaching) {
                    let content = reaching.at_all(points).shifted(self.first_version);
                    let mut search = Search { index, is_within, operations_left: MOST_OPERATIONS };
                    *shown = self.show(&mut search, content, &replicas, shown);
                }
            };
            update(&mut shown, false);
            note((index, 0), &shown);
            // A debugger looks up a caller's variables inside the call, by when its registers are lost.
            if matches!(step.inst.op, Op::Call(_) | Op::Select { .. }) {
                update(&mut shown, true);
                note((index, 1), &shown);
            }
            if self.points.get(position + 1).is_none_or(|next| next.0 != index + 1) {
                shown.fill(Shown::Nothing);
                note((index + 1, 0), &shown);
            }
        }
        let ends = changes.iter().skip(1).map(|change| change.0).chain([(self.code.steps.len(), 0)]);
        let known =
            changes.iter().zip(ends).filter(|(it, _)| it.1.iter().any(|shown| *shown != Shown::Nothing));
        let pieces = || {
            parts.iter().map(|&Part { offset, size, whole_size, is_indirect, .. }| Piece {
                offset,
                size,
                whole_size,
                is_indirect,
            })
        };
        known
            .map(|((start, shown), end)| (*start..end, pieces().zip(shown.iter().cloned()).collect()))
            .collect()
    }

    /// What the optimiser has made of `content`, as far as that holds at an instruction at `site`; and a number to add.
    fn follow(&self, mut content: Content, site: Site, replicas: &mut Replicas) -> (Content, i64) {
        let (source, mut total) = (&self.trail.source, 0i64);
        while let Content::Version(version) = content {
            let is_here =
                |paths: &Arc<FxHashSet<_>>| paths.contains(&site.path(&self.code.function.inlined_calls));
            if !source.confinements.get(&version).is_none_or(is_here) {
                return (Content::Unknown, 0);
            }
            // The earliest duplication of a version retired it, so only later ones matter from there on.
            if let Some(place) = replicas.iter().rposition(|replica| replica.versions.contains_key(&version))
            {
                content = Content::Version(replicas[place].versions[&version]);
                *replicas = &replicas[..place];
            } else if let Some(&(equal, addend)) = source.equals.get(&version) {
                (content, total) = (equal, total.wrapping_add(addend));
            } else {
                break;
            }
        }
        (content, total)
    }

    /// Finds `content`, or failing that its operands.
    fn show(&self, search: &mut Search, content: Content, mut replicas: Replicas, last: &Shown) -> Shown {
        let (content, addend) = self.follow(content, self.code.steps[search.index].site, &mut replicas);
        let version = match content {
            Content::Unknown => return Shown::Nothing,
            Content::Constant(bits) => return Shown::Constant(bits.wrapping_add_signed(addend)),
            Content::Address(symbol) => return Shown::InSymbol(symbol, addend),
            Content::Version(version) => version,
        };
        if let Some(slot) = self.trail.slots[version] {
            Shown::InSlot(slot, addend)
        } else if let Some(home) = self.home(search, version, last) {
            Shown::At(home, addend)
        } else if let Some(&reg) = self.arrivals.and_then(|arrivals| arrivals.get(&version)) {
            Shown::OnEntry(reg, addend)
        } else {
            self.compute(search, version, replicas, addend).unwrap_or(Shown::Nothing)
        }
    }

    /// Of several homes it takes one that outlasts the step, then the `last`.
    fn home(&self, search: &Search, version: Version, last: &Shown) -> Option<Home> {
        let (inst, facts) = (self.code.steps[search.index].inst, &self.facts[search.index]);
        let from = &facts[facts.partition_point(|fact| fact.0 < version)..];
        let homes = from.iter().take_while(|fact| fact.0 == version).map(|fact| fact.1);
        let is_last = |home| matches!(*last, Shown::At(earlier, _) if earlier == home);
        let best = homes.min_by_key(|&home| (values::overwrites(inst, home), !is_last(home)))?;
        (!search.is_within || !values::overwrites(inst, best)).then_some(best)
    }

    fn compute(
        &self,
        search: &mut Search,
        version: Version,
        replicas: Replicas,
        addend: i64,
    ) -> Option<Shown> {
        let formula = self.trail.source.formulas.get(&version)?;
        search.operations_left = search.operations_left.checked_sub(1)?;
        self.formulas_left.set(self.formulas_left.get().checked_sub(1)?);
        let mut operands = Vec::new();
        for &operand in &formula.operands {
            let shown = self.show(search, operand, replicas, &Shown::Nothing);
            operands.push(Some(shown).filter(|it| *it != Shown::Nothing)?);
        }
        operations::is_known(formula.op, formula.ty, &operands)
            .then_some(Shown::Computed(formula.op, formula.ty, operands, addend))
    }
}

/// Which assignment to a part reaches each place.
struct Reaching<'a> {
    part: &'a Part,
    /// Nothing for a block that has not been reached.
    on_entry: SecondaryMap<Block, Option<Content>>,
}

impl<'a> Reaching<'a> {
    fn new(part: &'a Part, cfg: &Cfg) -> Reaching<'a> {
        let mut reaching = Reaching { part, on_entry: SecondaryMap::with_capacity(cfg.block_count()) };
        reaching.on_entry[Block::ENTRY] = Some(Content::Unknown);
        let mut work = vec![Block::ENTRY];
        while let Some(block) = work.pop() {
            let on_exit = reaching.at((block, u32::MAX));
            for &next in cfg.successors(block) {
                let met = Some(reaching.on_entry[next].map_or(on_exit, |known| meet(known, on_exit)));
                if std::mem::replace(&mut reaching.on_entry[next], met) != met {
                    work.push(next);
                }
            }
        }
        reaching
    }

    fn at(&self, point: Point) -> Content {
        let earlier = &self.part.assignments[..self.part.assignments.partition_point(|it| it.0 < point)];
        let in_block = earlier.last().filter(|((block, _), _)| *block == point.0).map(|it| it.1);
        in_block.or(self.on_entry[point.0]).unwrap_or(Content::Unknown)
    }

    /// What reaches every one of `points`.
    fn at_all(&self, points: &[Point]) -> Content {
        /// One span has more points than this only in a long initialiser, which is not worth the time.
        const MOST_POINTS: usize = 32;
        let few = if points.len() <= MOST_POINTS { points } else { &[] };
        few.iter().map(|&point| self.at(point)).reduce(meet).unwrap_or(Content::Unknown)
    }
}

fn meet(a: Content, b: Content) -> Content {
    if a == b { a } else { Content::Unknown }
}
