//! The preprocessor, parser and type checker of mcc (internal).
