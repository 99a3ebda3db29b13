//! Where an instruction came from: a span of the source, and the calls that were inlined to reach it.

use crate::debug::{Assignments, Replica};
use crate::{Symbol, Variable};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, entity_impl};
use mcc_source::Span;
use std::sync::Arc;

/// A call whose callee's body was copied into a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InlinedCall(u32);
entity_impl!(InlinedCall, "call");

/// Each such call of one function.
pub type InlinedCalls = PrimaryMap<InlinedCall, InlinedCallData>;

/// What is remembered of an inlined call.
#[derive(Clone, Debug)]
pub struct InlinedCallData {
    /// The call.
    pub site: Site,
    /// The callee.
    pub callee: Symbol,
    /// Its [`span`](crate::Function::span).
    pub definition: Span,
    /// For a debugger, the callee's assignments, and what has been added to their versions in this copy.
    pub assignments: Option<(Arc<Assignments>, u32)>,
    /// The callee's variables that have slots: what each is here, and what it was there.
    pub objects: Vec<(Variable, Variable)>,
}

/// The place of an instruction in the source. Two inlined copies of one line have different sites.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub struct Site {
    /// The text that it came from.
    pub span: Span,
    /// The call that brought that text into this function, if any.
    pub inlined_at: PackedOption<InlinedCall>,
    /// For a debugger, which copy of that text it is, once a pass has duplicated it. Comparisons ignore this.
    pub replica: PackedOption<Replica>,
}

impl std::hash::Hash for Site {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.span, self.inlined_at).hash(state);
    }
}

impl PartialEq for Site {
    fn eq(&self, other: &Site) -> bool {
        (self.span, self.inlined_at) == (other.span, other.inlined_at)
    }
}

impl Site {
    /// Itself, and then the calls that lead to it, innermost first.
    pub fn chain(self, calls: &InlinedCalls) -> impl Iterator<Item = Site> {
        std::iter::successors(Some(self), |site| site.inlined_at.map(|call| calls[call].site))
    }

    /// Its own span and then those of its callers. That names it even after the calls have been renumbered.
    pub fn path(self, calls: &InlinedCalls) -> Vec<Span> {
        self.chain(calls).map(|site| site.span).collect()
    }

    /// The spans of the calls that lead to it, innermost first.
    pub fn callers(self, calls: &InlinedCalls) -> impl Iterator<Item = Span> {
        self.chain(calls).skip(1).map(|site| site.span)
    }
}

impl From<Span> for Site {
    fn from(span: Span) -> Site {
        Site { span, ..Site::default() }
    }
}
