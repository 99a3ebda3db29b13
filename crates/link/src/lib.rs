//! The static linker of mcc (internal).
