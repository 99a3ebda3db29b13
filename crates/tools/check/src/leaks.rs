//! At exit, finds the blocks that nothing points to: a conservative mark phase, as in a garbage collector.

use crate::objects::{Trace, What};
use crate::program::Author;
use crate::report::{Finding, Kind};
use crate::run::State;
use mcc_sim::Hart;
use mcc_source::format::counted;
use std::cmp::Reverse;
use std::collections::BTreeMap;

const PAGE: u64 = 4096;

impl State<'_> {
    /// One finding for each place that allocated lost blocks, the largest loss first.
    pub fn find_leaks(&mut self, hart: &mut Hart) -> Vec<Finding> {
        let blocks = self.heap.values().filter_map(|&tag| self.objects.get(tag));
        let mut unreached = BTreeMap::from_iter(blocks.map(|block| (block.start, block)));
        let mut work = self.program.writable.clone();
        work.extend(self.system.mappings.iter().map(|(&start, &end)| start..end));
        // The library's frames hold stale copies of pointers. If `main` has returned, there are no others.
        let innermost = hart.calls().find(|&(call, _)| self.program.author(call) != Author::Library);
        let stack_pointer = innermost.map(|it| it.1).filter(|&it| self.system.is_on_stack(it));
        work.extend(stack_pointer.map(|start| start..self.system.stack_top));
        while let Some(range) = work.pop().filter(|_| !unreached.is_empty()) {
            let mut address = range.start.next_multiple_of(8);
            while address.saturating_add(8) <= range.end {
                // No pointer to a block has been stored in a page that the checker never saw used.
                if address.is_multiple_of(PAGE) && self.memory.is_untouched(address) {
                    address += PAGE;
                    continue;
                }
                let word = hart.load(address).map_or(0, u64::from_le_bytes);
                if let Some((&start, block)) = unreached.range(..=word).next_back()
                    && word - start < block.size.max(1)
                    && self.memory.load(address, 8).unset == 0
                {
                    work.push(start..start + block.size);
                    unreached.remove(&start);
                }
                address += 8;
            }
        }

        let mut losses = BTreeMap::<Trace, (u64, u64)>::new();
        for block in unreached.values() {
            if let What::Block(trace, function) = block.what
                && trace[0] != 0
                && !function.starts_with("__mcc")
            {
                let (bytes, count) = losses.entry(trace).or_default();
                (*bytes, *count) = (*bytes + block.size, *count + 1);
            }
        }
        let mut losses = Vec::from_iter(losses);
        losses.sort_by_key(|&(_, loss)| Reverse(loss));
        let finding = |(trace, (bytes, count)): (Trace, (u64, u64))| {
            let message = format!(
                "{} in {} from here, never freed and now out of reach",
                counted(bytes, "byte"),
                counted(count, "block")
            );
            Finding {
                calls: trace.into_iter().filter(|&it| it != 0).collect(),
                ..*Finding::new(Kind::Leak, message)
            }
        };
        losses.into_iter().map(finding).collect()
    }
}
