//! Unrolling for loops that follow links, whose trips are not known. Every copy keeps its test.
//!
//! In `for (; p; p = p->next) use(p);` the next link should be loaded first, since the next trip waits for it. But
//! then it needs a second register, and a move at the end. With two copies the registers take turns instead:
//!
//!   `for (;;) { q = p->next; use(p); if (!q) break; p = q->next; use(q); if (!p) break; }`
//!
//! A loop that also remembers the link before, as one that reverses a list does, needs three.

use super::counter::Counter;
use super::nest::{Nest, Shape};
use super::unroll::{copies_allowed, counted_copies};
use crate::Context;
use crate::transform::clone::Cloner;
use crate::transform::edit::split_address;
use crate::transform::ssa::merge_copies;
use mcc_ir::{Function, Op, Value};

const MOST_COPIES: u32 = 4;
const MOST_BLOCKS: usize = 2;

/// Unrolls the small loops that follow links, and any other that is not counted if a pragma asks for it.
pub fn run(function: &mut Function, context: &Context) -> bool {
    let Some(nest) = Nest::new(function) else { return false };
    let (mut cloner, mut copies) = (Cloner::default(), Vec::new());
    for shape in nest.shapes().filter(|shape| shape.innermost) {
        if let Some(count) = copies_for(function, context, &shape) {
            shape.remark(
                function,
                context,
                "unroll",
                format_args!("unrolled the loop into {}, each with its test", counted_copies(count)),
            );
            let (first, last) = shape.chain_copies(function, &mut cloner, count, true, &mut copies);
            last.get_mut(function).target = first;
            shape.entry.get_mut(function).target = first;
        }
    }
    if !copies.is_empty() {
        merge_copies(function, &copies);
    }
    !copies.is_empty()
}

fn copies_for(function: &Function, context: &Context, shape: &Shape) -> Option<u32> {
    if let Some(requested) = shape.hint(function, context).copies {
        // A counted loop can do without the tests, and gets its copies later.
        let copies = copies_allowed(function, shape, requested);
        return (copies > 1 && Counter::find(function, shape).is_none()).then_some(copies);
    }
    let count = registers_in_turn(function, shape).filter(|_| shape.blocks.len() <= MOST_BLOCKS)?;
    let fits = shape.size(function) * count <= shape.budget(function, context) / 4;
    (fits && !shape.has_call(function) && !shape.is_cold(function)).then_some(count)
}

/// If the loop loads the next value of a pointer through that pointer, how many links it holds at a time.
fn registers_in_turn(function: &Function, shape: &Shape) -> Option<u32> {
    let (parameters, next) = (&function[shape.header].parameters, &shape.back.get(function).args);
    let is_link = |&(&parameter, &next): &(&Value, &Value)| {
        matches!(function[next].op, Op::Load(_))
            && split_address(function, function[next].args[0]).0 == parameter
    };
    let (&link, _) = parameters.iter().zip(next).find(is_link)?;
    let heirs =
        std::iter::successors(Some(link), |value| Some(parameters[next.iter().position(|it| it == value)?]));
    Some(1 + heirs.take(MOST_COPIES as usize - 1).count() as u32)
}
