//! From the record of a compilation to a report.

mod decisions;
mod dependences;
mod distance;
mod inlining;
mod listing;
mod loops;
mod names;
mod pressure;
mod roles;
mod schedules;
mod stages;
mod timeline;
mod variables;

pub use inlining::{Frame, Origins, definitions, origins};

use crate::model::{File, Function, Missed, Place, Report};
use cranelift_entity::PrimaryMap;
use mcc_asm::Unit;
use mcc_ir::text::Snapshot;
use mcc_ir::{Symbol, SymbolData};
use mcc_mir::log::Event;
use mcc_mir::{Decision, Form, History, InstId};
use mcc_search::Budget;
use mcc_source::{SourceMap, Span};
use mcc_target::{Core, RegClass, Registers};
use names::Names;
use std::collections::{BTreeMap, BTreeSet};

/// What one instruction did in a run.
#[derive(Clone, Debug, Default)]
pub struct Count {
    /// How often it ran.
    pub runs: u64,
    /// The cycles of its misses, and its even share of the others of the straight code around it.
    pub cycles: u64,
    /// What it missed.
    pub misses: Vec<Missed>,
}

/// By the key of a function and the id of an instruction.
pub type Counts = BTreeMap<(u64, u32), Count>;

/// The record of one compilation.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// Every file that was read.
    pub sources: &'a SourceMap,
    /// The module's names.
    pub symbols: &'a PrimaryMap<Symbol, SymbolData>,
    /// By function name, its IR after each pass that changed it.
    pub ir: &'a BTreeMap<String, Vec<(&'static str, Snapshot)>>,
    /// Each function's way through the back end, and its key.
    pub histories: &'a [(History, u64)],
    /// The assembly, with tags.
    pub unit: &'a Unit,
    /// What the optimiser logged.
    pub remarks: &'a [mcc_ir::Remark],
    /// Whether the level is `-O0`.
    pub keeps_locals_in_frame: bool,
    /// The core to time on.
    pub core: &'a Core,
    /// The registers that could be allocated.
    pub registers: Registers,
    /// How long the best order of a block may be searched for.
    pub budget: Budget,
    /// What a run counted.
    pub counts: Option<&'a Counts>,
}

/// Adds the functions and files of `subject` to `report`.
pub fn analyse(subject: Subject, report: &mut Report) -> Result<(), mcc_asm::Error> {
    report.core = subject.core.name().into();
    report.pipes = subject.core.pipes().to_vec();
    report.registers = RegClass::ALL.map(|class| subject.registers.count(class));
    let assembly = listing::Assembly::of_unit(subject.unit)?;
    let first = report.functions.len();
    for (history, key) in subject.histories {
        let case = Case::new(subject, history, *key);
        report.functions.push(case.report(&assembly[case.name]));
    }
    report.remarks.extend(inlining::remarks(subject));
    report.distance = distance::sum(report.functions.iter().filter_map(|function| function.distance));
    let functions = &report.functions[first..];
    let kept: BTreeSet<_> = functions.iter().map(|function| function.name.as_str()).collect();
    report.removed_functions.extend(subject.ir.keys().filter(|name| !kept.contains(name.as_str())).cloned());
    report.removed_variables.extend(stages::removed_variables(subject.ir, functions));

    let instructions = functions.iter().flat_map(|it| &it.blocks).flat_map(|block| &block.instructions);
    let used: BTreeSet<_> = instructions.filter_map(|it| Some(it.place.as_ref()?.file.as_str())).collect();
    for file in subject.sources.files() {
        let name = subject.sources.file_name(file);
        if used.contains(name) && report.files.iter().all(|known| known.name != name) {
            let text = String::from_utf8_lossy(subject.sources.file_text(file)).into_owned();
            report.files.push(File { name: name.into(), text });
        }
    }
    Ok(())
}

/// One function under study.
struct Case<'a> {
    subject: Subject<'a>,
    name: &'a str,
    history: &'a History,
    key: u64,
    /// The function as the allocator got it.
    before: &'a mcc_mir::Function,
    /// The function as it was emitted.
    after: &'a mcc_mir::Function,
    names: Names,
}

impl<'a> Case<'a> {
    fn new(subject: Subject<'a>, history: &'a History, key: u64) -> Case<'a> {
        let mut states = history.steps.iter().map(|step| &step.function);
        let after = states.next_back().expect("a history has steps");
        let before =
            states.rfind(|it| it.form != Form::Allocated).expect("selection comes before allocation");
        let names = Names::new(subject, history, before, after);
        Case { subject, name: &subject.symbols[after.symbol].name, history, key, before, after, names }
    }

    fn report(&self, assembly: &listing::Assembly) -> Function {
        let mut blocks = listing::blocks(self, assembly);
        let loops = loops::loops(self, &blocks);
        timeline::add(self, &loops, &mut blocks);
        dependences::add(self, &mut blocks);
        decisions::add_picks(self, &mut blocks);
        let pressure = pressure::Pressure::new(self);
        let declared = self.subject.ir.get(self.name).map(|steps| steps[0].1.spans[0]);
        let spans = declared.into_iter().chain(self.before.insts().map(|inst| inst.site.span));
        let place = spans.into_iter().find_map(|span| self.place(span));
        let cycles = self.after.insts().map(|inst| Some(self.count(inst.id)?.cycles)).sum();
        let fallback = |(_, event): (_, &dyn Decision)| match event.get()? {
            Event::Fallback(why) => Some(*why),
            Event::Split(..) => None,
        };
        Function {
            name: self.name.into(),
            strategy: None,
            cycles,
            misses: Missed::sum(
                blocks.iter().flat_map(|block| &block.instructions).flat_map(|it| &it.misses),
            ),
            distance: distance::add(self, &mut blocks),
            peaks: RegClass::ALL.into_iter().filter_map(|class| pressure.peak(self, class)).collect(),
            variables: variables::variables(self, &blocks, &pressure),
            values: variables::values(self, &blocks, &pressure),
            rounds: decisions::rounds(self),
            schedules: schedules::schedules(self, &blocks),
            decisions: decisions::log(self),
            fallbacks: self.events().filter_map(fallback).collect(),
            searches: decisions::searches(self),
            stages: stages::stages(self, place.as_ref()),
            points: pressure.points,
            place,
            loops,
            blocks,
        }
    }

    fn place(&self, span: Span) -> Option<Place> {
        inlining::place(self.subject.sources, span)
    }

    /// Nothing if there was no run; zero for what the run did not reach.
    fn count(&self, inst: InstId) -> Option<Count> {
        self.subject.counts.map(|counts| counts.get(&(self.key, inst.as_u32())).cloned().unwrap_or_default())
    }

    /// Every event, with its pass.
    fn events(&self) -> impl Iterator<Item = (&'static str, &'a dyn Decision)> + use<'a> {
        self.history.steps.iter().flat_map(|step| step.events.iter().map(|event| (step.pass, &**event)))
    }
}

fn class_name(class: RegClass) -> &'static str {
    if class == RegClass::Int { "integer" } else { "floating-point" }
}
