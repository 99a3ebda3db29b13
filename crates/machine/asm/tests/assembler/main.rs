//! Tests of the instruction set and the assembler, with GNU binutils and QEMU as the judges.

mod branches;
mod encoding;
mod parser;
mod tools;
mod units;
