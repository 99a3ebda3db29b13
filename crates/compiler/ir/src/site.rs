//! Where an instruction came from: a span of the source, and the calls that were inlined to reach it.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, entity_impl};
use mcc_source::Span;

/// A call whose callee's body was copied into a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InlinedCall(u32);
entity_impl!(InlinedCall, "call");

/// The site of each such call of one function.
pub type InlinedCalls = PrimaryMap<InlinedCall, Site>;

/// The place of an instruction in the source. Two inlined copies of one line have different sites.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Site {
    /// The text that it came from.
    pub span: Span,
    /// The call that brought that text into this function, if any.
    pub inlined_at: PackedOption<InlinedCall>,
}

impl Site {
    /// The spans of the calls that lead to it, innermost first.
    pub fn callers(self, calls: &InlinedCalls) -> impl Iterator<Item = Span> {
        std::iter::successors(Some(self), |site| site.inlined_at.map(|call| calls[call]))
            .skip(1)
            .map(|site| site.span)
    }
}

impl From<Span> for Site {
    fn from(span: Span) -> Site {
        Site { span, inlined_at: None.into() }
    }
}
