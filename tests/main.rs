//! The tests of mcc as a whole, in one binary with a module for each topic.

mod abi;
mod build_systems;
mod command_line;
mod debug;
mod effects;
mod invalid;
mod library;
mod programs;
mod released;
mod support;
mod tutorial;
