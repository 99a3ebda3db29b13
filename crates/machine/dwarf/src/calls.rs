//! The inlined calls of one function as a tree. A debugger shows each as a frame of its own.

use crate::code::Code;
use mcc_ir::InlinedCall;
use mcc_source::Span;
use std::collections::BTreeMap;
use std::ops::Range;

/// The code of a function, or of one call that was inlined into it.
#[derive(Default)]
pub struct Body {
    /// The index of each of its steps, rising, and the place in its own source: for inlined code, the call.
    pub steps: Vec<(usize, Span)>,
    /// The calls that were inlined directly into it, and have any code.
    pub calls: Vec<InlinedCall>,
}

/// By call; the function's own is under `None`.
pub type Bodies = BTreeMap<Option<InlinedCall>, Body>;

pub fn bodies(code: &Code) -> Bodies {
    let (calls, mut bodies) = (&code.function.inlined_calls, Bodies::new());
    for (index, step) in code.steps.iter().enumerate() {
        for site in step.site.chain(calls) {
            bodies.entry(site.inlined_at.expand()).or_default().steps.push((index, site.span));
        }
    }
    for call in Vec::from_iter(bodies.keys().flatten().copied()) {
        bodies.entry(calls[call].site.inlined_at.expand()).or_default().calls.push(call);
    }
    bodies
}

/// Adds `index` to `stretches`, which end no later.
pub fn extend(stretches: &mut Vec<Range<usize>>, index: usize) {
    match stretches.last_mut() {
        Some(last) if last.end == index => last.end += 1,
        _ => stretches.push(index..index + 1),
    }
}
