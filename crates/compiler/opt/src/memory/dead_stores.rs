//! Dead-store elimination.
//!
//! A store, copy or fill is dead if on every path the same bytes are written again before anything
//! may read them, or they are in a slot whose lifetime ends first. Each is searched forwards
//! for at most [`BUDGET`] steps; a slot or an allocation that nothing reads at all needs no search.

use crate::Context;
use crate::analysis::alias::{Aliases, Location};
use crate::analysis::library::Library;
use crate::transform::edit::prune;
use crate::transform::trail::note_lost_store;
use mcc_ir::{Base, Block, Cfg, Function, Op, table};
use rustc_hash::FxHashSet;

/// How many memory instructions and edges one search may pass.
const BUDGET: u32 = 64;

/// Removes the writes that nothing can read.
pub fn run(function: &mut Function, context: &Context) {
    remove(function, context, &[]);
}

/// The same, given the headers of some loops that are sure to end.
pub(crate) fn remove(function: &mut Function, context: &Context, finite_loops: &[Block]) {
    let cfg = prune(function);
    let aliases = Aliases::new(function, context);
    let read = objects_read(function, &aliases);
    let mut search =
        Search { function, aliases: &aliases, cfg: &cfg, finite_loops, steps: 0, visited: Vec::new() };
    let (mut dead, mut bases) = (table(function.values.len()), Vec::new());
    for &block in cfg.order() {
        for (place, &inst) in function[block].insts.iter().enumerate() {
            let must_stay = function[inst].op.is_volatile() || function[inst].op.marks_lifetime();
            let Some(location) = Location::written_by(function, inst).filter(|_| !must_stay) else {
                continue;
            };
            let object = aliases.object(function, location.pointer);
            let in_slot = matches!(object.base, Base::Slot(_));
            let is_allocated = matches!(object.base, Base::Exclusive(root)
                if context.library_called(function, root) == Some(Library::Allocate));
            search.steps = BUDGET;
            search.visited.clear();
            dead[inst] = ((in_slot || is_allocated) && !object.escaped && !read.contains(&object.base))
                || search.is_dead(block, place + 1, location, in_slot);
            bases.extend(dead[inst].then_some(object.base));
        }
    }
    if bases.is_empty() {
        return;
    }
    for base in FxHashSet::from_iter(bases) {
        note_lost_store(function, &aliases, base);
    }
    for data in function.blocks.values_mut() {
        data.insts.retain(|&inst| !dead[inst]);
    }
}

fn objects_read(function: &Function, aliases: &Aliases) -> FxHashSet<Base> {
    let mut read = FxHashSet::default();
    for inst in function.insts() {
        let args = &function[inst].args;
        let pointers = match function[inst].op {
            Op::Call(_) if aliases.context().library_called(function, inst) == Some(Library::Free) => {
                continue;
            }
            Op::Load(_) | Op::Call(_) => &args[..],
            Op::Copy { .. } => &args[1..],
            _ => continue,
        };
        for &pointer in pointers {
            if let base @ (Base::Slot(_) | Base::Exclusive(_)) = aliases.base(function, pointer) {
                read.insert(base);
            }
        }
    }
    read
}

struct Search<'a> {
    function: &'a Function,
    aliases: &'a Aliases<'a>,
    cfg: &'a Cfg,
    finite_loops: &'a [Block],
    steps: u32,
    /// Each block, and whether the exact bytes were still known there.
    visited: Vec<(Block, bool)>,
}

impl Search<'_> {
    fn step(&mut self) -> bool {
        self.steps = self.steps.saturating_sub(1);
        self.steps > 0
    }

    /// Whether nothing reads what `location` holds at `place` in `block`.
    fn is_dead(&mut self, block: Block, place: usize, location: Location, in_slot: bool) -> bool {
        let function = self.function;
        for &inst in function[block].insts[place..].iter().filter(|&&inst| !function[inst].op.is_pure()) {
            // Round a loop this may be the store's own scope, whose next run divides memory anew.
            let starts_scope = in_slot && function[inst].op == Op::Scope;
            if !self.step() || starts_scope || self.aliases.may_read(function, inst, &location) {
                return false;
            }
            if Location::written_by(function, inst)
                .is_some_and(|later| later.position_of(&location).is_some())
            {
                return true;
            }
        }
        let successors = self.cfg.successors(block);
        if successors.is_empty() {
            return in_slot;
        }
        successors.iter().all(|&next| {
            // A loop may never end, and then its writes to other memory are all that it does.
            let may_stay =
                self.cfg.position(next) <= self.cfg.position(block) && !self.finite_loops.contains(&next);
            if !self.step() || (may_stay && !in_slot) {
                return false;
            }
            let is_redefined = function[location.pointer].block == next.into();
            let location = if is_redefined { location.anywhere_in_object() } else { location };
            let key = (next, location.size.is_some());
            self.visited.contains(&key) || {
                self.visited.push(key);
                self.is_dead(next, 0, location, in_slot)
            }
        })
    }
}
