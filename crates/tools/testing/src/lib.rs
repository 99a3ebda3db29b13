//! What the tests of the schedulers and allocators share.

#![allow(missing_docs, reason = "only tests call these")]

pub mod allocations;
pub mod random;
pub mod schedules;
