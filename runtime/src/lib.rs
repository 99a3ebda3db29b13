//! The headers and C library that mcc carries (internal).
