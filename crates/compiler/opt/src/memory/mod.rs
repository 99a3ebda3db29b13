//! Passes that remove loads and stores.

pub mod align_arrays;
pub mod constant_data;
pub mod dead_stores;
pub mod loads;
mod partition;
pub mod sroa;
