//! The assembler and ELF object writer of mcc (internal).
