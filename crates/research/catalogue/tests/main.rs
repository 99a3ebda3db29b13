//! The tests of the driver with every strategy, in one binary.

mod large_functions;
mod pipeline;
mod random_functions;
mod support;
mod text;
#[path = "../../../../tests/text_cases.rs"]
mod text_cases;
mod trials;
