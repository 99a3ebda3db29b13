//! The calls in progress, kept beside the guest's own stack.
//!
//! A backtrace then needs neither frame pointers nor unwind tables, and survives a smashed stack.
//! Each call is recorded with the stack pointer, and a return ends every call made at or below the
//! stack pointer that it returns with. So `longjmp`, which ends in a return, needs no special case.

/// More than an 8 MiB stack can hold, since a frame takes at least 16 bytes.
const MAX_DEPTH: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct CallStack {
    /// The address of each call instruction and the stack pointer at the time, outermost first.
    calls: Vec<(u64, u64)>,
}

impl CallStack {
    #[inline]
    pub fn call(&mut self, address: u64, stack_pointer: u64) {
        if self.calls.len() == MAX_DEPTH {
            self.calls.drain(..MAX_DEPTH / 2);
        }
        self.calls.push((address, stack_pointer));
    }

    #[inline]
    pub fn unwind_to(&mut self, stack_pointer: u64) {
        while self.calls.pop_if(|&mut (_, at_call)| at_call <= stack_pointer).is_some() {}
    }

    /// The call that was made from the frame which holds the stack `address`, or none if that is the innermost frame.
    pub fn call_from_frame_at(&self, address: u64) -> Option<u64> {
        self.calls.get(self.calls.partition_point(|&(_, at_call)| at_call > address)).map(|call| call.0)
    }

    /// The addresses of the calls, innermost first.
    pub fn call_sites(&self) -> impl Iterator<Item = u64> {
        self.innermost_first().map(|(address, _)| address)
    }

    pub fn innermost_first(&self) -> impl Iterator<Item = (u64, u64)> {
        self.calls.iter().rev().copied()
    }
}
