//! The tests of the driver, in one binary.

mod pipeline;
mod support;
mod text;
#[path = "../../../../tests/text_cases.rs"]
mod text_cases;
mod trials;
