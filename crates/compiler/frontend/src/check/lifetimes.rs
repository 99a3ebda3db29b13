//! Which block each object in the frame lives in, so that objects of different blocks can share room.
//!
//! A lifetime must begin on every way into its block. So a block that a jump may enter in the middle has no
//! objects of its own: they count as those of the block around it.

use super::Checker;
use crate::tree::Stmt;

impl Checker<'_, '_> {
    /// Checks a block by `work`, and notes the objects that live only in it.
    pub(super) fn with_lifetimes(&mut self, work: impl FnOnce(&mut Self) -> Stmt) -> Stmt {
        let (first, ways_in) = (self.body().long_lived.len(), self.ways_in());
        let body = work(self);
        if self.ways_in() != ways_in {
            return body;
        }
        let function = self.function.as_mut().expect("blocks occur only in functions");
        let mut objects = function.long_lived.split_off(first);
        // The others will be in registers.
        objects.retain(|&local| {
            function.usage[local].is_addressed || !self.types.is_scalar(function.locals[local].ty)
        });
        if objects.is_empty() { body } else { Stmt::Scope(objects.into(), Box::new(body)) }
    }

    /// How many named labels there have been, and cases of the innermost `switch`.
    fn ways_in(&mut self) -> usize {
        let function = self.body();
        function.labels.defined_count() + function.switch.as_ref().map_or(0, |switch| switch.label_count())
    }
}
