//! Passes that remove loads and stores.

mod partition;
pub mod sroa;
