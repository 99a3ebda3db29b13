//! The SSA intermediate representation of mcc (internal).
