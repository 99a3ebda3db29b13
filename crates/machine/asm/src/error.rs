//! Why a unit cannot be assembled.

use std::fmt;

/// A fault in a [`Unit`](crate::Unit) as a whole, such as a label that is never defined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
