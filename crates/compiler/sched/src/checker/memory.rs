//! What the old and the new code have done to memory, as far as they differ.
//!
//! An *effect* (a store, a call, a volatile access) stays in the ledger from when one side performs
//! it until the other does. Whatever overtakes it meanwhile must be independent of it. A *load* stays
//! while either side could still repeat it and get the same value: that is, with the same writes to
//! its memory behind it. Otherwise a load yields a new unknown, which fails the first comparison that
//! it reaches. A load of the new code that might fault is a debt until the old code makes it too.

use super::values::{Operands, Value, Values};
use mcc_mir::{Function, Immediate, Inst, Op, SlotKind};
use rustc_hash::FxHashMap;

/// Loads beyond this many are forgotten, oldest first. That can fail a proof, but never pass one.
const MOST_LOADS: usize = 2048;

/// Which function; also an index.
pub(super) type Side = usize;
pub(super) const OLD: Side = 0;
pub(super) const NEW: Side = 1;

/// An address: a slot or symbol at offset 0, or else a value; and an offset from that.
pub(super) fn address(values: &Values, inst: &Inst, operands: &[Value]) -> (Result<Immediate, Value>, i64) {
    let named = |immediate| match immediate {
        Immediate::Slot(slot, offset) => Some((Immediate::Slot(slot, 0), i64::from(offset))),
        Immediate::Symbol(symbol, offset) => Some((Immediate::Symbol(symbol, 0), i64::from(offset))),
        _ => None,
    };
    if let Some((name, offset)) = named(inst.immediate) {
        return (Ok(name), offset);
    }
    let offset = if let Immediate::Int(offset) = inst.immediate { offset } else { 0 };
    let base = values.as_constant(operands[0]).and_then(named);
    base.map_or((Err(operands[0]), offset), |(name, start)| (Ok(name), start + offset))
}

/// How many bytes `inst` reads or writes, if it is a load or a store.
pub(super) fn width(inst: &Inst) -> Option<i64> {
    match inst.op {
        Op::Machine(opcode) => opcode.memory_width().map(i64::from),
        op => matches!(op, Op::Spill | Op::Reload).then_some(8),
    }
}

/// Whether the two differ in nothing but their virtual registers and the names of their pointers.
pub(super) fn same_operation(a: &Inst, b: &Inst) -> bool {
    let facts = |inst: &Inst| inst.memory.map(|memory| (memory.access, memory.object));
    (a.op, a.immediate, a.def_count, facts(a)) == (b.op, b.immediate, b.def_count, facts(b))
        && a.operands.iter().map(|it| it.reg).eq(b.operands.iter().map(|it| it.reg))
}

fn might_fault(function: &Function, load: &Inst) -> bool {
    match load.immediate {
        Immediate::Slot(slot, offset) => {
            let (slot, end) = (function.slots[slot], i64::from(offset) + width(load).unwrap_or(0));
            !matches!(slot.kind, SlotKind::Local | SlotKind::Spill) || offset < 0 || end as u64 > slot.size
        }
        Immediate::Symbol(_, offset) => offset != 0,
        _ => true,
    }
}

/// One run of a load or an effect.
#[derive(Clone)]
struct Entry<'a> {
    inst: &'a Inst,
    side: Side,
    is_effect: bool,
    operands: Operands,
    results: Operands,
    /// For a load, whether each side has since written to what it read.
    is_stale: [bool; 2],
    /// Whether the other side has yet to do the same.
    is_owed: bool,
    /// Whether it was made before the last branch.
    is_carried: bool,
}

impl Entry<'_> {
    fn repeats(&self, other: &Entry) -> bool {
        self.operands == other.operands && same_operation(self.inst, other.inst)
    }

    /// Whether the order of the two matters.
    fn conflicts(&self, other: &Entry, values: &Values) -> bool {
        let (a, b) = (self.inst, other.inst);
        let (Some(a_width), Some(b_width)) = (width(a), width(b)) else { return true };
        if a.has_hidden_effect() || b.has_hidden_effect() {
            return true;
        }
        let is_spill = |inst: &Inst| matches!(inst.op, Op::Spill | Op::Reload);
        if is_spill(a) || is_spill(b) {
            return a.slot() == b.slot();
        }
        let (Some(first), Some(second)) = (a.memory, b.memory) else { return true };
        if first.access.volatile && second.access.volatile {
            return true;
        }
        let ((a_base, a_start), (b_base, b_start)) =
            (address(values, a, &self.operands), address(values, b, &other.operands));
        let are_apart = a_base == b_base && (a_start + a_width <= b_start || b_start + b_width <= a_start);
        // Types let only a load pass an earlier store. A load of the old code that meets a store of the new came first.
        let is_early_load = |load: &Entry, store: &Entry| load.side == OLD && store.side == NEW;
        let ends_in_store = match (a.is_store(), b.is_store()) {
            (false, false) => return false,
            (false, true) => is_early_load(self, other),
            (true, false) => is_early_load(other, self),
            (true, true) => true,
        };
        !are_apart && first.may_share_object(&second, ends_in_store)
    }

    /// What is wrong if the other side never does the same.
    fn complaint(&self) -> String {
        let id = self.inst.id;
        match (self.side, self.is_effect) {
            (OLD, _) => format!("the effect of {id} is missing on some path: it needs compensation code"),
            (_, true) => format!("{id} has an effect, and is speculated or differs from the old code's"),
            (_, false) => format!("{id} is a speculated load that might fault, or broke a memory dependence"),
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Ledger<'a>(Vec<Entry<'a>>);

impl<'a> Ledger<'a> {
    /// Runs a load or an effect of `function` on `side`, and returns its results.
    pub fn run(
        &mut self,
        values: &mut Values,
        function: &Function,
        side: Side,
        inst: &'a Inst,
        operands: Operands,
    ) -> Result<Operands, String> {
        let (is_effect, results) = (inst.has_effect(), Operands::new());
        let mut entry = Entry {
            inst,
            side,
            is_effect,
            operands,
            results,
            is_stale: [false; 2],
            is_owed: true,
            is_carried: false,
        };
        if is_effect {
            return self.perform(values, entry);
        }
        entry.is_owed = side == NEW && might_fault(function, inst);
        self.load(values, entry)
    }

    fn perform(&mut self, values: &mut Values, mut effect: Entry<'a>) -> Result<Operands, String> {
        let side = effect.side;
        let partner = self.0.iter().position(|other| other.side != side && other.repeats(&effect));
        for (position, other) in self.0.iter_mut().enumerate() {
            let is_overtaken = other.side != side && partner.is_none_or(|partner| position < partner);
            let matters = is_overtaken || (other.side == side && !other.is_effect);
            if !matters || !other.conflicts(&effect, values) {
                continue;
            }
            if other.is_effect {
                let [old, new] =
                    if side == OLD { [effect.inst, other.inst] } else { [other.inst, effect.inst] };
                let (old, new) = (old.id, new.id);
                return Err(format!(
                    "{new} is not the effect {old}: a register or memory dependence is broken"
                ));
            }
            if other.is_owed && is_overtaken {
                return Err(other.complaint());
            }
            other.is_stale[side] = true;
        }
        let results = match partner {
            Some(partner) => self.0.remove(partner).results,
            None => {
                effect.results = effect.inst.defs().iter().map(|_| values.unknown()).collect();
                self.0.push(effect.clone());
                effect.results
            }
        };
        self.0.retain(|entry| entry.is_stale != [true; 2]);
        Ok(results)
    }

    fn load(&mut self, values: &mut Values, mut load: Entry<'a>) -> Result<Operands, String> {
        let side = load.side;
        // The other side's loads from here on saw a write that this side has not made yet.
        let unseen =
            self.0.iter().position(|it| it.is_effect && it.side != side && it.conflicts(&load, values));
        load.is_stale[1 - side] = unseen.is_some();
        for (position, other) in self.0.iter_mut().enumerate() {
            let is_ahead = other.side != side && unseen.is_some_and(|unseen| position > unseen);
            if !is_ahead && !other.is_stale[side] && other.repeats(&load) {
                load.results = other.results.clone();
                load.is_owed &= other.is_owed;
                other.is_owed &= side == NEW;
            }
        }
        if load.is_owed && unseen.is_some() {
            return Err(load.complaint());
        }
        if load.results.is_empty() {
            load.results.push(values.unknown());
        }
        if self.0.len() >= MOST_LOADS
            && let Some(oldest) = self.0.iter().position(|entry| !entry.is_owed)
        {
            self.0.remove(oldest);
        }
        self.0.push(load.clone());
        Ok(load.results)
    }

    /// Checks the debts at a branch or, if `is_end`, where the function ends. None may go round a loop.
    pub fn settle(&mut self, is_end: bool, has_looped: bool) -> Result<(), String> {
        for entry in &mut self.0 {
            let is_due = is_end || (entry.is_effect && entry.side == NEW) || (has_looped && entry.is_carried);
            if entry.is_owed && is_due {
                return Err(entry.complaint());
            }
            entry.is_carried = true;
        }
        Ok(())
    }

    /// Every value that it mentions.
    pub fn values(&mut self) -> impl Iterator<Item = &mut Value> {
        self.0.iter_mut().flat_map(|entry| entry.operands.iter_mut().chain(&mut entry.results))
    }

    /// Keeps what also holds of `other`, which came by another path, and lines that up entry by
    /// entry. Returns whether this ledger now says less.
    pub fn meet(&mut self, other: &mut Ledger<'a>) -> Result<bool, String> {
        let mut places = FxHashMap::<_, Vec<usize>>::default();
        for (place, key) in other.keys().into_iter().enumerate() {
            places.entry(key).or_default().push(place);
        }
        let mut unpaired: Vec<_> = other.0.drain(..).map(Some).collect();
        let mut is_weaker = false;
        // From the end, since a load that ran twice is best known by its last run.
        for (key, mut entry) in self.keys().into_iter().zip(std::mem::take(&mut self.0)).rev() {
            let place = places.get_mut(&key).and_then(Vec::pop);
            let partner =
                place.and_then(|place| unpaired[place].take_if(|it| same_operation(it.inst, entry.inst)));
            let Some(partner) = partner else {
                is_weaker = true;
                unpaired.push(Some(entry));
                continue;
            };
            let before = (entry.is_stale, entry.is_owed);
            entry.is_stale = [OLD, NEW].map(|side| entry.is_stale[side] || partner.is_stale[side]);
            entry.is_owed |= partner.is_owed;
            is_weaker |= before != (entry.is_stale, entry.is_owed);
            self.0.push(entry);
            other.0.push(partner);
        }
        self.0.reverse();
        other.0.reverse();
        unpaired
            .iter()
            .flatten()
            .find(|entry| entry.is_owed)
            .map_or(Ok(is_weaker), |debt| Err(debt.complaint()))
    }

    /// What identifies each entry: its side, how many of that side's effects precede it, and which load it is.
    fn keys(&self) -> Vec<(Side, usize, Option<mcc_mir::InstId>)> {
        let mut effects = [0; 2];
        let key = |entry: &Entry| {
            let before = effects[entry.side];
            effects[entry.side] += usize::from(entry.is_effect);
            (entry.side, before, (!entry.is_effect).then_some(entry.inst.id))
        };
        self.0.iter().map(key).collect()
    }
}
