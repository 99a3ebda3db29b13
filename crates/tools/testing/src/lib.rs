//! What the tests of the schedulers and allocators share.

#![allow(missing_docs, reason = "only tests call these")]

pub mod allocations;
pub mod random;
pub mod schedules;

/// How many random cases to try: `usual`, unless `MCC_SEEDS` asks for another number.
pub fn seed_count(usual: u64) -> u64 {
    std::env::var("MCC_SEEDS").map_or(usual, |count| count.parse().expect("MCC_SEEDS is a number"))
}
