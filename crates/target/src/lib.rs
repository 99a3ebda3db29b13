//! The RV64 registers, instructions and cores of mcc (internal).
