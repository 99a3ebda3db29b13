//! The tags that the psABI gives to the attributes of a RISC-V object.

/// The alignment of `sp`.
pub const STACK_ALIGNMENT: u64 = 4;
/// The extensions.
pub const ARCHITECTURE: u64 = 5;
/// Whether accesses may be misaligned.
pub const UNALIGNED_ACCESS: u64 = 6;
/// Which fences go with which atomics.
pub const ATOMIC_ABI: u64 = 14;
/// What `gp` is used for.
pub const GP_USAGE: u64 = 16;
