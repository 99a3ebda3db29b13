//! Names for a function's labels: `.Lmix_3`, `.Lmix_loop2`, `.Lmix_skip1`, `.Lmix_table1` and `.Lmix_end`.

use mcc_asm::{Address, Item, Place, Size, Unit};
use mcc_ir::{Dominators, Loops};
use mcc_mir::Function;
use rustc_hash::{FxHashMap, FxHashSet};

/// Names the labels in the section of `function`, which is called `name`. Each kind is numbered from 1.
pub fn name_labels(unit: &mut Unit, section: usize, function: &Function, name: &str) {
    let cfg = function.cfg();
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let kind_of = |block| if loops.headed_by(block).is_some() { "loop" } else { "" };
    let blocks: FxHashMap<u32, &str> =
        function.blocks.iter().map(|(block, data)| (data.insts[0].id.as_u32(), kind_of(block))).collect();

    let items = &unit.sections[section].items;
    let (mut kinds, mut targets) = (Vec::new(), FxHashSet::default());
    for (item, next) in items.iter().zip(&items[1..]) {
        match (item, next) {
            (&Item::Label(label), Item::Tag(id)) if let Some(&kind) = blocks.get(id) => {
                kinds.push((label, kind))
            }
            (&Item::Label(label), _) if targets.contains(&label.into()) => kinds.push((label, "skip")),
            (&Item::LoadAddress(_, Address { place: Place::Label(table), .. }), _)
                if targets.insert(table.into()) =>
            {
                kinds.push((table, "table"))
            }
            (Item::Branch { target, .. }, _) => _ = targets.insert(target.place),
            _ => {}
        }
    }
    let mut counts = FxHashMap::<&str, u32>::default();
    for (label, kind) in kinds {
        let count = counts.entry(kind).or_default();
        *count += 1;
        unit.name_label(label, format!(".L{name}_{kind}{count}"));
    }
    let symbol = unit.symbol(name);
    if let Size::UpTo(Place::Label(end)) = unit[symbol].size {
        unit.name_label(end, format!(".L{name}_end"));
    }
}
