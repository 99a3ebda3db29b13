//! The tests of mcc as a whole, in one binary with a module for each topic.

mod abi;
mod assembling;
mod board;
mod build_systems;
mod caches;
mod checker;
mod command_line;
mod debug;
mod effects;
mod glibc;
mod gnu_c;
mod interrupts;
mod invalid;
mod layout;
mod library;
mod linker_scripts;
mod linking;
mod obeyed_flags;
mod programs;
mod released;
mod shared_libraries;
mod small_cores;
mod support;
mod system_linker;
mod tutorial;
