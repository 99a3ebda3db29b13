//! The tests of the driver, in one binary.

mod pipeline;
mod support;
mod text;
