//! Lowers each switch to a search tree whose leaves are comparisons, bit tests and jump tables.
//!
//! Ensures: a switch that remains is a jump table. Its cases are 0, 1, 2 and so on, its
//! `I64` operand is known to be one of them, and its edges have no arguments.

use super::Builder;
use mcc_ir::BinaryOp::{Add, And, ShiftRightUnsigned};
use mcc_ir::{Block, Condition, Edge, Exit, Function, Terminator, Type, UnaryOp, Value};
use rustc_hash::FxHashMap;

/// An indirect jump is slow and badly predicted, so a table must replace at least this many tests.
const FEWEST_IN_TABLE: usize = 6;
/// A table has at most this many entries for each range that it replaces.
const SPARSEST_TABLE: u64 = 10;
/// Up to this many ranges are tested one after another.
const LONGEST_CHAIN: usize = 3;

/// Consecutive cases with one target.
#[derive(Clone, Copy)]
struct Range {
    first: i64,
    last: i64,
    target: Block,
}

pub(crate) fn lower_switches(function: &mut Function) {
    for block in function.blocks.keys() {
        if !matches!(function[block].terminator.exit, Exit::Switch(_)) {
            continue;
        }
        let Terminator { exit: Exit::Switch(cases), args, edges, site, .. } =
            std::mem::take(&mut function[block].terminator)
        else {
            continue;
        };
        let mut carriers = FxHashMap::default();
        let mut target_of = |edge: Edge| {
            if edge.args.is_empty() {
                return edge.target;
            }
            *carriers.entry((edge.target, edge.args.clone())).or_insert_with(|| {
                let carrier = function.add_block();
                function[carrier].terminator = Terminator::jump(edge, site);
                carrier
            })
        };
        let targets: Vec<Block> = edges.into_iter().map(&mut target_of).collect();
        let default = targets[0];
        let ranges = ranges_of(&cases, &targets[1..], default);
        Tree { builder: Builder { function, block, site }, value: args[0], default }.search(&ranges);
    }
}

/// The cases that do not lead to `default`, in rising order, with neighbours joined.
fn ranges_of(cases: &[i64], targets: &[Block], default: Block) -> Vec<Range> {
    let mut ranges: Vec<Range> = (cases.iter().zip(targets))
        .filter(|(_, target)| **target != default)
        .map(|(&case, &target)| Range { first: case, last: case, target })
        .collect();
    ranges.sort_by_key(|range| range.first);
    ranges.dedup_by(|next, range| {
        let joins = range.target == next.target && range.last + 1 == next.first;
        range.last = if joins { next.last } else { range.last };
        joins
    });
    ranges
}

struct Tree<'a> {
    builder: Builder<'a>,
    value: Value,
    default: Block,
}

/// The greatest case less the least.
fn extent(ranges: &[Range]) -> u64 {
    ranges[ranges.len() - 1].last.abs_diff(ranges[0].first)
}

impl Tree<'_> {
    fn finish(&mut self, terminator: Terminator) {
        self.builder.function[self.builder.block].terminator = terminator;
    }

    /// Leaves for `target` if `condition` holds, and otherwise goes on in a new block.
    fn leave_if(&mut self, condition: Value, target: Block) {
        let next = self.builder.function.add_block();
        self.finish(Terminator::branch(condition, target, next, self.builder.site));
        self.builder.block = next;
    }

    fn search(&mut self, ranges: &[Range]) {
        let few_targets = || {
            let other = ranges.iter().find(|range| range.target != ranges[0].target).unwrap_or(&ranges[0]);
            ranges.iter().all(|range| range.target == ranges[0].target || range.target == other.target)
        };
        if ranges.len() > LONGEST_CHAIN && extent(ranges) < 64 && few_targets() {
            self.test_bits(ranges);
        } else if ranges.len() >= FEWEST_IN_TABLE && extent(ranges) < ranges.len() as u64 * SPARSEST_TABLE {
            return self.jump_through_table(ranges);
        } else if ranges.len() > LONGEST_CHAIN {
            let (below, above) = ranges.split_at(split_point(ranges));
            let is_below = self.builder.compare(Condition::Less, self.value, above[0].first);
            let lower = self.builder.function.add_block();
            self.leave_if(is_below, lower);
            self.search(above);
            self.builder.block = lower;
            return self.search(below);
        } else {
            for range in ranges {
                self.test_range(range);
            }
        }
        self.finish(Terminator::jump(self.default, self.builder.site));
    }

    fn test_range(&mut self, range: &Range) {
        let matches = if range.first == range.last {
            self.builder.compare(Condition::Equal, self.value, range.first)
        } else {
            let index = self.builder.with_int(Add, self.value, range.first.wrapping_neg());
            self.builder.compare(Condition::BelowEqual, index, range.last.wrapping_sub(range.first))
        };
        self.leave_if(matches, range.target);
    }

    /// Sends values outside `ranges` to the default, unless that is unreachable.
    /// Returns the index of the rest, and the case at index 0.
    fn bounded_index(&mut self, ranges: &[Range], spare_entries: i64) -> (Value, i64) {
        let least = if (0..=spare_entries).contains(&ranges[0].first) { 0 } else { ranges[0].first };
        let index = self.builder.with_int(Add, self.value, least.wrapping_neg());
        let default = &self.builder.function[self.default];
        // The block being built has no terminator yet, and may be its own default.
        let is_finished = self.default != self.builder.block;
        if !(is_finished && default.insts.is_empty() && default.terminator.exit == Exit::Unreachable) {
            let outside =
                self.builder.compare(Condition::Above, index, ranges[ranges.len() - 1].last - least);
            self.leave_if(outside, self.default);
        }
        (self.builder.widen(UnaryOp::SignExtend, index), least)
    }

    fn test_bits(&mut self, ranges: &[Range]) {
        let (index, least) = self.bounded_index(ranges, 63 - extent(ranges) as i64);
        let mut targets: Vec<Block> = ranges.iter().map(|range| range.target).collect();
        targets.sort();
        targets.dedup();
        for target in targets {
            let cases = ranges
                .iter()
                .filter(|range| range.target == target)
                .flat_map(|range| range.first..=range.last);
            let mask =
                self.builder.function.int(Type::I64, cases.fold(0, |mask, case| mask | 1 << (case - least)));
            let shifted = self.builder.binary(ShiftRightUnsigned, mask, index);
            let bit = self.builder.with_int(And, shifted, 1);
            self.leave_if(bit, target);
        }
    }

    fn jump_through_table(&mut self, ranges: &[Range]) {
        let (index, least) = self.bounded_index(ranges, 3);
        let mut cases: Vec<_> =
            (0..=ranges[ranges.len() - 1].last - least).map(|case| (case, self.default)).collect();
        for range in ranges {
            for case in range.first..=range.last {
                cases[(case - least) as usize].1 = range.target;
            }
        }
        self.finish(Terminator::switch(index, cases[0].1, &cases, self.builder.site));
    }
}

/// Splits at a gap that is most of the whole extent, which keeps a dense run together; otherwise in the middle.
fn split_point(ranges: &[Range]) -> usize {
    let is_wide =
        |&index: &usize| ranges[index].first.abs_diff(ranges[index - 1].last) > extent(ranges) / 4 * 3;
    (1..ranges.len()).find(is_wide).filter(|_| ranges.len() > FEWEST_IN_TABLE).unwrap_or(ranges.len() / 2)
}
