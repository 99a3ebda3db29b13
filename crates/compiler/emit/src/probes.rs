//! Probes: a section that gives the addresses of chosen instructions, so that their runs can be counted.

use mcc_asm::{Item, Label, Section, SectionKind};
use std::ops::Range;

/// The section that lists probes. It is not loaded. Each entry is an instruction's address (8 bytes),
/// its function's [`Probes::key`] (8) and its number among that function's probes (4), all little-endian.
pub const PROBES_SECTION: &str = ".mcc.probes";

/// The instructions of one function whose addresses are wanted.
#[derive(Clone, Debug)]
pub struct Probes {
    /// What the reader knows the function by.
    pub key: u64,
    /// Their ids. A probe's number is its place in this range.
    pub ids: Range<u32>,
}

impl Probes {
    /// The entry for the instruction with this `id`, which follows `label`.
    pub(crate) fn entry(&self, id: u32, label: Label) -> [Item; 2] {
        let bytes = [&self.key.to_le_bytes()[..], &(id - self.ids.start).to_le_bytes()].concat();
        [Item::pointer(label), Item::Bytes(bytes)]
    }
}

pub(crate) fn section(items: Vec<Item>) -> Option<Section> {
    (!items.is_empty()).then(|| Section { name: PROBES_SECTION.into(), kind: SectionKind::Unloaded, items })
}
