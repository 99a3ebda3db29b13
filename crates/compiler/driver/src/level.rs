//! How hard to optimise.

/// How hard to optimise, and for what.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    /// Not at all: every variable stays in memory.
    O0,
    /// The optimisations that take little time.
    O1,
    /// The fastest code, short of much larger code.
    #[default]
    O2,
    /// As `O2`, with software pipelining, and several trials of each hot function.
    O3,
    /// The smallest code.
    Os,
}
