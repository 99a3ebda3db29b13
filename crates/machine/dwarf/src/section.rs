//! The contents of debugging sections, as items in which addresses are still symbolic.

use gimli::write::{EndianVec, RelocateWriter, Relocation};
use gimli::{LittleEndian, Register, leb128};
use mcc_asm::{Item, Label, Section, SectionKind, Width};
use mcc_target::Reg;

/// No instruction of machine IR or of assembly text comes to 64 bytes, so this many fit a 16-bit distance.
pub const NEAR: usize = 1000;

pub fn register(reg: Reg) -> Register {
    Register(mcc_asm::frames::register_number(reg).into())
}

/// Part of a section being written by hand.
#[derive(Default)]
pub struct Contents(pub Vec<Item>);

impl Contents {
    pub fn bytes(&mut self, bytes: &[u8]) {
        match self.0.last_mut() {
            Some(Item::Bytes(earlier)) => earlier.extend_from_slice(bytes),
            _ => self.0.push(Item::Bytes(bytes.to_vec())),
        }
    }

    pub fn unsigned(&mut self, number: u64) {
        self.bytes(leb128::write::Leb128::unsigned(number).bytes());
    }

    pub fn signed(&mut self, number: i64) {
        self.bytes(leb128::write::Leb128::signed(number).bytes());
    }

    pub fn distance(&mut self, width: Width, from: Label, to: Label) {
        self.0.push(Item::Difference(width, to.into(), from.into()));
    }

    pub fn size(&self) -> u64 {
        self.0.iter().filter_map(Item::data_size).sum()
    }

    /// Appends the length of `record` and then the record.
    pub fn counted(&mut self, record: Contents) {
        self.bytes(&(record.size() as u32).to_le_bytes());
        self.0.extend(record.0);
    }

    pub fn into_section(self, name: &str) -> Section {
        Section { name: name.into(), kind: SectionKind::Unloaded, items: self.0 }
    }
}

/// A section that gimli writes.
#[derive(Clone)]
pub struct Written {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<Relocation>,
}

impl Written {
    pub fn new() -> Written {
        Written { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() }
    }

    /// The items, with `pointer` giving the one for each relocation.
    pub fn items(&mut self, pointer: impl Fn(&Relocation) -> Item) -> Vec<Item> {
        self.relocations.sort_by_key(|relocation| relocation.offset);
        let (bytes, mut items, mut done) = (self.bytes.slice(), Vec::new(), 0);
        let plain = |bytes: &[u8]| (!bytes.is_empty()).then(|| Item::Bytes(bytes.to_vec()));
        for relocation in &self.relocations {
            items.extend(plain(&bytes[done..relocation.offset]));
            items.push(pointer(relocation));
            done = relocation.offset + usize::from(relocation.size);
        }
        items.extend(plain(&bytes[done..]));
        items
    }
}

impl RelocateWriter for Written {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}
