//! Runs an allocator on a small function, and says what it did.

use mcc_mir::{Block, Function, Log, Op, VReg, text};
use mcc_regalloc::{Event, Settings, check};
use mcc_target::Registers;

/// A function made of the blocks in `body`, where `; ` separates lines.
pub fn parse(body: &str) -> Function {
    text::parse(&format!("function @f {{\n{}\n}}", body.replace("; ", "\n"))).unwrap().functions.remove(0)
}

pub fn textbook_example() -> Function {
    text::parse(include_str!("../../../../examples/colouring.mir")).unwrap().functions.remove(0)
}

pub fn registers(count: usize) -> Settings {
    Registers::first(count, count).into()
}

/// An allocation that has passed the checker.
pub struct Run {
    pub function: Function,
    pub log: Log,
}

impl Run {
    pub fn new(
        allocate: impl FnOnce(&mut Function, Settings, &mut Log),
        before: &Function,
        settings: Settings,
    ) -> Run {
        assert_eq!(mcc_mir::verify(before), Ok(()));
        let (mut function, mut log) = (before.clone(), Log::new(true));
        allocate(&mut function, settings, &mut log);
        assert_eq!(check(before, &function, settings.registers), Ok(()));
        Run { function, log }
    }

    pub fn name(&self, vreg: VReg) -> &str {
        &self.function.variables[self.function[vreg].variable.unwrap()]
    }

    pub fn count(&self, op: Op) -> usize {
        self.function.insts().filter(|inst| inst.op == op).count()
    }

    /// How often the instructions that the allocator added run.
    pub fn overhead(&self) -> f32 {
        let added =
            |block: &mcc_mir::BlockData| block.insts.iter().filter(|inst| inst.origin.is_some()).count();
        self.function.blocks.values().map(|block| added(block) as f32 * block.frequency).sum()
    }

    pub fn touches_the_stack_in(&self, block: u32) -> bool {
        self.function[Block::from_u32(block)].insts.iter().any(|inst| inst.slot().is_some())
    }

    /// The log in short: `|` for a graph, `a2` for `a` simplified at degree 2, `a?` for a victim,
    /// `a!` for a spill and `=` for a merge.
    pub fn story(&self) -> String {
        let words = self.log.events().filter_map(|event| match *event {
            Event::Graph { .. } => Some("|".into()),
            Event::Simplified(vreg, degree) => Some(format!("{}{degree}", self.name(vreg))),
            Event::Victim { chosen, .. } => Some(format!("{}?", self.name(chosen.0))),
            Event::Spilled(vreg, _) => Some(format!("{}!", self.name(vreg))),
            Event::Coalesced(..) => Some("=".into()),
            _ => None,
        });
        words.collect::<Vec<String>>().join(" ")
    }

    /// The edges of each round's graph, by the names of their ends.
    pub fn graphs(&self) -> Vec<String> {
        let graphs = self.log.events().filter_map(|event| {
            let Event::Graph { edges, .. } = event else { return None };
            Some(
                edges
                    .iter()
                    .map(|edge| edge.map(|end| self.name(end)).concat())
                    .collect::<Vec<_>>()
                    .join(" "),
            )
        });
        graphs.collect()
    }
}
