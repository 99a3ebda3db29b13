//! What each call cost, with all that its callee called. It is kept only on request, since it slows every call.

use rustc_hash::FxHashMap;

/// More calls than an 8 MiB stack can hold are never in progress, unless a program calls and does not return.
const MOST_OPEN: usize = 1 << 20;
/// Past this many pairs of a call and a callee, new ones are not counted.
const MOST_PAIRS: usize = 1 << 18;

/// The runs of one call instruction that went to one function.
#[derive(Clone, Copy, Debug)]
pub struct Calls {
    /// The address of the call.
    pub site: u64,
    /// That of the callee.
    pub target: u64,
    /// How many there were.
    pub count: u64,
    /// The cycles in which at least one of them was in progress.
    pub cycles: u64,
}

#[derive(Default)]
pub(crate) struct CallCosts {
    /// Each with how many of its calls are in progress, and when the outermost of those began.
    all: Vec<(Calls, u32, u64)>,
    by_ends: FxHashMap<(u64, u64), usize>,
    /// The calls in progress: an index into `all`, and the stack pointer at the time.
    open: Vec<(usize, u64)>,
}

impl CallCosts {
    /// A tail call ends with the call that it continues.
    pub fn call(&mut self, site: u64, target: u64, is_tail: bool, stack_pointer: u64, now: u64) {
        if self.open.len() == MOST_OPEN
            || (self.all.len() == MOST_PAIRS && !self.by_ends.contains_key(&(site, target)))
        {
            return;
        }
        let index = *self.by_ends.entry((site, target)).or_insert_with(|| {
            self.all.push((Calls { site, target, count: 0, cycles: 0 }, 0, 0));
            self.all.len() - 1
        });
        let (calls, depth, start) = &mut self.all[index];
        if *depth == 0 {
            *start = now;
        }
        calls.count += 1;
        // Functions may jump to each other for ever, and the first of those jumps covers the rest.
        if !is_tail || *depth == 0 {
            *depth += 1;
            self.open.push((index, stack_pointer));
        }
    }

    /// Ends calls as the [call stack](crate::call_stack) does.
    pub fn unwind_to(&mut self, stack_pointer: u64, now: u64) {
        while let Some((index, _)) = self.open.pop_if(|&mut (_, at_call)| at_call <= stack_pointer) {
            let (calls, depth, start) = &mut self.all[index];
            *depth -= 1;
            if *depth == 0 {
                calls.cycles += now - *start;
            }
        }
    }

    pub fn finish(mut self, now: u64) -> Vec<Calls> {
        self.unwind_to(u64::MAX, now);
        self.all.into_iter().map(|(calls, ..)| calls).collect()
    }
}
