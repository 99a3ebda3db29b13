//! Where the user wants code and data to lie: how aligned, and in which sections.

use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_asm::{Section, SectionKind, Unit};
use mcc_mir::{Block, Function, Op};

/// The alignments of `-falign-functions=` and its kin, in bytes. Each is a power of two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Alignments {
    /// Of each function.
    pub functions: Option<u64>,
    /// Of each block that is jumped to.
    pub labels: Option<u64>,
    /// Of each block that a jump leads back to.
    pub loops: Option<u64>,
    /// Of each block that only jumps reach, so that its padding never runs.
    pub jumps: Option<u64>,
}

impl Alignments {
    /// The alignment of each block of `function`, which is laid out, if that block is jumped to.
    pub(crate) fn of_blocks(self, function: &Function) -> SecondaryMap<Block, Option<u64>> {
        let mut alignments = SecondaryMap::with_default(self.labels);
        if self.loops.is_none() && self.jumps.is_none() {
            return alignments;
        }
        for (block, data) in &function.blocks {
            for &target in data.successors.iter().filter(|&&target| target <= block) {
                if function[target].loop_depth > 0 {
                    alignments[target] = alignments[target].max(self.loops);
                }
            }
            let next = Block::new(block.index() + 1);
            if data.successors.last() != Some(&next) || data.terminator().op == Op::JumpTable {
                alignments[next] = alignments[next].max(self.jumps);
            }
        }
        alignments
    }
}

/// The sections that functions and objects share when they do not get one each. A longer name comes
/// before any that it starts with.
const SHARED_SECTIONS: [&str; 8] =
    [".text", ".data.rel.ro", ".data", ".sdata", ".bss", ".sbss", ".rodata", ".srodata"];

/// Joins `.text.f` and `.text.g` into `.text`, and so on, for each kind of section that `is_joined`.
pub fn join_sections(unit: &mut Unit, is_joined: impl Fn(SectionKind) -> bool) {
    let mut shared: Vec<Section> = Vec::new();
    let mut others = Vec::new();
    for section in std::mem::take(&mut unit.sections) {
        let is_part_of =
            |name: &&str| section.name.strip_prefix(name).is_some_and(|rest| rest.starts_with('.'));
        let Some(name) = SHARED_SECTIONS.into_iter().find(is_part_of).filter(|_| is_joined(section.kind))
        else {
            others.push(section);
            continue;
        };
        match shared.iter_mut().find(|whole| whole.name == name) {
            Some(whole) => whole.items.extend(section.items),
            None => shared.push(Section { name: name.into(), ..section }),
        }
    }
    shared.extend(others);
    unit.sections = shared;
}
