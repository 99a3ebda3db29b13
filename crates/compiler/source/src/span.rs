//! A place in the source.

/// A range of bytes. All files of a compilation share one space of offsets,
/// so a span names its file too. Offset 0 belongs to no file.
///
/// Text that came from a macro has offsets of its own, which
/// [`SourceMap::resolve`](crate::SourceMap::resolve) turns into those of the macro's use.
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

    /// The bytes from `start` up to `end`.
    pub const fn new(start: u32, end: u32) -> Span {
        Span { start, end }
    }

    /// From the start of this span to the end of `last`.
    pub const fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    /// The empty span just after this one, where something missing would go.
    pub const fn after(self) -> Span {
        Span { start: self.end, end: self.end }
    }
}
