//! What local allocators share: they see one block at a time, and values cross edges in memory.
//!
//! [`RegisterFile`] says what is in each register at one place in a block, and serves a walk in
//! either direction. The rest is a backward walk that writes the code, under a policy that says
//! which values leave their registers.

mod file;
pub mod values;
pub mod walk;

pub use file::RegisterFile;
