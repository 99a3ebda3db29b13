//! A module as an assembly unit: its symbols, data, functions and pooled constants.

use crate::instructions::Writer;
use crate::placement::Alignments;
use crate::probes::{self, Probes};
use cranelift_entity::SecondaryMap;
use mcc_asm::{Address, Binding, Item, SymbolId, Unit};
use mcc_ir::{Data, Linkage, Visibility};
use mcc_mir::{Module, Symbol};
use mcc_target::Isa;

/// The unit being written, and the module that it comes from.
pub(crate) struct Output<'a> {
    pub unit: Unit,
    /// The entries of the section of probes.
    pub probes: Vec<Item>,
    pub alignments: Alignments,
    module: &'a Module,
    symbols: SecondaryMap<Symbol, Option<SymbolId>>,
}

/// Writes a module whose functions have frames and are laid out, with the `probes` of each.
/// If `tagged`, an [`Item::Tag`] with its id precedes the items of each instruction.
pub fn to_unit(
    module: &Module,
    isa: Isa,
    alignments: Alignments,
    tagged: bool,
    probes: &[Option<Probes>],
) -> Unit {
    let mut output =
        Output { unit: Unit::new(isa), probes: Vec::new(), alignments, module, symbols: SecondaryMap::new() };
    for (function, probes) in module.functions.iter().zip(probes) {
        let symbol = output.symbol(function.symbol);
        let body = Writer::new(&mut output, function).write(tagged, probes.as_ref());
        let wanted = alignments.functions.max(module.symbols[function.symbol].code_alignment.map(u64::from));
        let least = if isa.c { 2 } else { 4 };
        output.unit.add_function(symbol, wanted.unwrap_or(least).max(least), body);
    }
    for data in &module.data {
        let (symbol, contents) = (output.symbol(data.symbol), output.contents(data));
        output.unit.add_object(symbol, !data.read_only, data.align.into(), contents);
    }
    output.unit.sections.extend(probes::section(output.probes));
    output.unit
}

impl Output<'_> {
    /// The unit's symbol for `symbol`. One that is never asked for stays out of the object.
    pub fn symbol(&mut self, symbol: Symbol) -> SymbolId {
        *self.symbols[symbol].get_or_insert_with(|| {
            let data = &self.module.symbols[symbol];
            let id = self.unit.symbol(&data.name);
            self.unit[id].binding = match data.linkage {
                Linkage::Local => Binding::Local,
                Linkage::Global => Binding::Global,
                Linkage::Weak => Binding::Weak,
            };
            self.unit[id].visibility = match data.visibility {
                Visibility::Default => mcc_asm::Visibility::Default,
                Visibility::Protected => mcc_asm::Visibility::Protected,
                Visibility::Hidden => mcc_asm::Visibility::Hidden,
                Visibility::Internal => mcc_asm::Visibility::Internal,
            };
            id
        })
    }

    /// The address of a read-only copy of the low `size` bytes of `bits`.
    pub fn pooled(&mut self, bits: u64, size: usize) -> Address {
        let symbol = self.unit.symbol(&format!(".Lconstant.{bits:0width$x}", width = size * 2));
        if self.unit[symbol].kind == mcc_asm::SymbolKind::Unknown {
            self.unit.add_object(
                symbol,
                false,
                size as u64,
                vec![Item::Bytes(bits.to_le_bytes()[..size].to_vec())],
            );
        }
        symbol.into()
    }

    fn contents(&mut self, data: &Data) -> Vec<Item> {
        let mut items = Vec::new();
        let plain = |items: &mut Vec<Item>, start: u64, end: u64| {
            let given = |offset: u64| offset.min(data.bytes.len() as u64) as usize;
            let bytes = &data.bytes[given(start)..given(end)];
            let zeros = end - start - bytes.len() as u64;
            items.extend((!bytes.is_empty()).then(|| Item::Bytes(bytes.to_vec())));
            items.extend((zeros > 0).then_some(Item::Zeros(zeros)));
        };
        let mut written = 0;
        for relocation in &data.relocations {
            plain(&mut items, written, relocation.offset);
            items.push(Item::pointer(Address::new(self.symbol(relocation.symbol), relocation.addend)));
            written = relocation.offset + 8;
        }
        plain(&mut items, written, data.size);
        items
    }
}
