//! Passes that reshape control flow.

pub mod clean;
