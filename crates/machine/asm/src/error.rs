//! Why a unit cannot be assembled.

/// A fault in a [`Unit`](crate::Unit) as a whole, such as a label that is never defined.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display)]
pub struct Error(pub String);

impl std::error::Error for Error {}
