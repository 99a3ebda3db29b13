//! The final code: each machine instruction with its assembly, source, origin and count.

use super::Case;
use crate::model::{Block, Instruction, Missed, Operand, Variable};
use cranelift_entity::EntityRef;
use mcc_asm::{Item, SectionKind, Unit};
use mcc_mir::{Inst, Op, Origin};
use std::collections::BTreeMap;

/// The text of one function, by instruction id.
#[derive(Default)]
pub struct Assembly {
    lines: BTreeMap<u32, Vec<String>>,
    /// The label just before an instruction.
    labels: BTreeMap<u32, String>,
}

impl Assembly {
    /// By function name.
    pub fn of_unit(unit: &Unit) -> Result<BTreeMap<String, Assembly>, mcc_asm::Error> {
        let mut functions = BTreeMap::new();
        for (section, texts) in unit.sections.iter().zip(unit.to_text_by_item()?) {
            let symbol = |item: &Item| if let Item::Symbol(symbol) = *item { Some(symbol) } else { None };
            if let (SectionKind::Code, Some(symbol)) = (section.kind, section.items.iter().find_map(symbol)) {
                functions.insert(unit[symbol].name.to_string(), Assembly::new(&section.items, &texts));
            }
        }
        Ok(functions)
    }

    fn new(items: &[Item], texts: &[String]) -> Assembly {
        let (mut assembly, mut current, mut label) = (Assembly::default(), None, None);
        for (item, text) in items.iter().zip(texts) {
            match item {
                Item::Tag(id) => {
                    current = Some(*id);
                    assembly.labels.extend(label.take().map(|label| (*id, label)));
                }
                Item::Label(_) => label = Some(text.trim().trim_end_matches(':').to_owned()),
                _ if item.data_size().is_none() => {
                    let lines = text.lines().map(|line| line.trim().to_owned());
                    current
                        .into_iter()
                        .for_each(|id| assembly.lines.entry(id).or_default().extend(lines.clone()));
                    label = None;
                }
                _ => {}
            }
        }
        assembly
    }
}

/// The blocks, with everything but timing, dependences and picks.
pub fn blocks(case: &Case, assembly: &Assembly) -> Vec<Block> {
    let cfg = case.after.cfg();
    let block = |(block, data): (mcc_mir::Block, &mcc_mir::BlockData)| {
        let with_text = |inst: &Inst| Some(instruction(case, inst, assembly.lines.get(&inst.id.as_u32())?));
        let instructions: Vec<_> = data.insts.iter().filter_map(with_text).collect();
        let is_fallen_into = cfg.predecessors(block).iter().all(|before| before.index() + 1 == block.index());
        Block {
            label: assembly.labels.get(&data.insts[0].id.as_u32()).filter(|_| !is_fallen_into).cloned(),
            successors: data.successors.iter().map(|next| next.index()).collect(),
            loop_depth: data.loop_depth,
            frequency: data.frequency,
            runs: case.subject.counts.map(|_| instructions.first().and_then(|first| first.runs).unwrap_or(0)),
            instructions,
            optimum: None,
            critical_path: Vec::new(),
        }
    };
    case.after.blocks.iter().map(block).collect()
}

fn instruction(case: &Case, inst: &Inst, text: &[String]) -> Instruction {
    // The assembly marks no conditional move, since only a part of it may run.
    let origin = inst.origin.filter(|_| !matches!(inst.op, Op::Select { .. }));
    let operand = |(index, operand): (usize, &mcc_mir::Operand)| Operand {
        register: operand.assigned().name(),
        is_result: index < inst.def_count.into(),
        value: operand.vreg.expand().map(|vreg| vreg.as_u32()),
        variable: operand.vreg.expand().and_then(|vreg| case.names.variable(vreg)).map(String::from),
    };
    Instruction {
        id: inst.id.as_u32(),
        text: text.to_vec(),
        place: case.place(inst.site.span),
        origin: origin.map(Origin::name),
        owner: matches!(origin, Some(Origin::Spill | Origin::Reload | Origin::Rematerialised))
            .then(|| owner(case, inst)),
        operands: inst.operands.iter().enumerate().map(operand).collect(),
        cycle: 0,
        pipe: 0,
        latency: 0,
        wait: None,
        dependences: Vec::new(),
        picks: Vec::new(),
        runs: case.count(inst.id).map(|count| count.runs),
        misses: Missed::sum(&case.count(inst.id).unwrap_or_default().misses),
    }
}

/// Whose spill or reload it is. Slots are shared, so the value says more than the slot.
/// A parallel move that has no register to spare saves one that belongs to no value of its own.
fn owner(case: &Case, inst: &Inst) -> String {
    let of_slot = || Some(case.after.variables[case.after.slots[inst.slot()?].variable?].clone());
    let of_value = inst.operands[0].vreg.expand().map(|vreg| case.names.of(vreg).to_owned());
    of_value.or_else(of_slot).unwrap_or_else(|| Variable::BORROWED.into())
}
