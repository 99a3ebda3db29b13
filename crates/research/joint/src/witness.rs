//! Proving a step that both reorders and allocates, as two steps.
//!
//! The technique says which order it chose. Putting the original function in that order gives one
//! that is scheduled but not allocated. The schedule checker compares that with the original, and the
//! allocation checker compares the result with it. The witness is not trusted: a false one fails a check.
//!
//! A technique that also chooses other instructions shows the function with those, in the old order. That is a third step.

use cranelift_entity::SecondaryMap;
use mcc_mir::{Function, InstId};
use mcc_sched::is_barrier;
use mcc_target::Registers;

/// Proves that the second function computes what the first does, with other instructions.
pub type CheckSelection = fn(&Function, &Function) -> Result<(), String>;

/// The order of a function's instructions.
#[derive(Clone, Debug, Default)]
pub struct Witness {
    /// The place of each in its block, from 1; 0 for one that is gone.
    places: SecondaryMap<InstId, u32>,
    /// The function before it was reordered, if that has other instructions than the original.
    selected: Option<(Box<Function>, CheckSelection)>,
}

impl Witness {
    /// The order that `function` has now. It may have gained moves and spill code, and lost constants.
    pub fn of(function: &Function) -> Witness {
        let mut places = SecondaryMap::with_capacity(function.inst_count());
        for block in function.blocks.values() {
            (1..).zip(&block.insts).for_each(|(place, inst)| places[inst.id] = place);
        }
        Witness { places, selected: None }
    }

    /// This order, of the instructions that `selected` has in place of the original's.
    pub fn after_selecting(self, selected: Function, check: CheckSelection) -> Witness {
        Witness { selected: Some((Box::new(selected), check)), ..self }
    }

    /// `original` in this order. A constant that is gone goes as early as it may.
    pub fn arrange(&self, original: &Function) -> Function {
        let original = self.selected.as_ref().map_or(original, |(selected, _)| selected);
        let (mut function, mut places) = (original.clone(), self.places.clone());
        for block in function.blocks.values_mut() {
            let mut last_barrier = 0;
            for inst in &block.insts {
                if is_barrier(inst) {
                    last_barrier = places[inst.id];
                } else if places[inst.id] == 0 {
                    places[inst.id] = last_barrier;
                }
            }
            block.insts.sort_by_key(|inst| places[inst.id]);
        }
        function
    }
}

/// Proves that `after` is a correct allocation to `registers` of a legal reordering of `before`.
pub fn check(
    before: &Function,
    witness: &Witness,
    after: &Function,
    registers: Registers,
) -> Result<(), String> {
    let reordered = witness.arrange(before);
    match &witness.selected {
        Some((selected, check)) => {
            check(before, selected).and_then(|()| mcc_sched::check(selected, &reordered))?
        }
        None => mcc_sched::check(before, &reordered)?,
    }
    mcc_regalloc::check(&reordered, after, registers)
}
