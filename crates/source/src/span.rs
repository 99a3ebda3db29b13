//! A place in the source.

/// A range of bytes. All files of a compilation share one space of offsets,
/// so a span names its file too. Offset 0 belongs to no file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The offset of the first byte.
    pub start: u32,
    /// The offset just past the last byte.
    pub end: u32,
}

impl Span {
    /// The place of code that the user did not write.
    pub const NONE: Span = Span { start: 0, end: 0 };
}
