//! Checks against a run that `restrict` would be true of some parameters of one function.
//!
//! The program is built as it is, without inlining or loop transformations, and each parameter is followed to the
//! accesses that are based on it. During a call, a byte that is written must be reached through one such parameter
//! only, or through none.

use super::{build, studies};
use crate::{Engine, Input, Options, RunOptions, link, probes, run};
use mcc_mir::{Form, Function, InstId, Op, VReg};
use mcc_sim::Accessed;
use mcc_target::Opcode;
use object::{Object, ObjectSection, SectionKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most doublewords that one call may touch, which bounds the memory of the check.
const MOST_WORDS: usize = 1 << 24;
const MOST_PARAMETERS: usize = 7;
const ECALL: [u8; 4] = [0x73, 0, 0, 0];

/// What the check needs to know of an instruction.
#[derive(Clone, Copy, Default)]
struct Role {
    /// The parameter that its address is based on, counted from 1.
    parameter: u8,
    is_entry: bool,
    is_exit: bool,
    is_system_call: bool,
}

/// The bytes of one doubleword that were touched and written, a bit each, through one parameter or through none.
#[derive(Clone, Copy, Default)]
struct Touched {
    bytes: u8,
    written: u8,
}

/// A build in which the accesses through some parameters are known.
pub(super) struct Checker {
    /// Those of the parameters that are written through, and are never handed on.
    pub names: Vec<String>,
    executable: Vec<u8>,
    /// By halfword, from the address `first` on.
    roles: Vec<Role>,
    first: u64,
}

impl Checker {
    /// Gives nothing if none of the `candidates` of the function `name` can be checked.
    pub fn new(inputs: &[Input], options: &Options, name: &str, candidates: &[String]) -> Option<Checker> {
        let flags =
            ["-O1", "-fno-inline", "-fno-optimize-sibling-calls", "--strategy", "default", "--regs", "all"];
        let mut options = options.clone().with_flags(flags).ok()?;
        (options.scheduler, options.allocator, options.post_scheduler) = (None, None, None);
        let objects = build(inputs, &options).ok()?;
        let executable = link::link(&objects, &options).ok()?.bytes;
        let (history, key) = studies(&objects).find_map(|studied| {
            studied
                .study
                .histories
                .iter()
                .find(|(it, _)| studied.study.symbols[it.latest().symbol].name == name)
        })?;
        // The calls of an `always_inline` function would go unwatched.
        let is_inlined = studies(&objects).map(|studied| &studied.study).any(|study| {
            let mut calls = study.histories.iter().flat_map(|(it, _)| it.latest().inlined_calls.values());
            calls.any(|call| study.symbols[call.callee].name == name)
        });
        let file = object::File::parse(&executable[..]).ok().filter(|_| !is_inlined)?;
        let probes = probes::list(&file);
        let addresses =
            FxHashMap::from_iter(probes.iter().filter(|it| it.key == *key).map(|it| (it.number, it.address)));
        let address = |id: InstId| addresses.get(&id.as_u32()).copied();

        let (mut roles, mut names) = (FxHashMap::<u64, Role>::default(), Vec::new());
        let selected = history.steps.iter().map(|step| &step.function).find(|it| it.form == Form::Ssa)?;
        for candidate in candidates.iter().take(MOST_PARAMETERS) {
            let Some(accesses) =
                accesses_through(selected, candidate).filter(|all| all.iter().any(|it| it.1))
            else {
                continue;
            };
            names.push(candidate.clone());
            for (id, _) in accesses {
                roles.entry(address(id)?).or_default().parameter = names.len() as u8;
            }
        }
        roles.entry(*addresses.values().min()?).or_default().is_entry = true;
        for inst in history.latest().insts().filter(|inst| inst.op == Op::Return) {
            roles.entry(address(inst.id)?).or_default().is_exit = true;
        }
        for section in file.sections().filter(|it| it.kind() == SectionKind::Text) {
            let words = section.data().ok()?.windows(ECALL.len()).zip(section.address()..);
            words
                .filter(|(bytes, at)| *bytes == ECALL && at % 2 == 0)
                .for_each(|(_, at)| roles.entry(at).or_default().is_system_call = true);
        }
        let (first, last) = (*roles.keys().min()?, *roles.keys().max()?);
        let roles = (first..=last).step_by(2).map(|address| roles.get(&address).copied().unwrap_or_default());
        (!names.is_empty()).then(|| Checker { names, executable, roles: roles.collect(), first })
    }

    /// Fails with the reason why the promise cannot be advised.
    pub fn run(&self, how: &RunOptions) -> Result<(), &'static str> {
        let (mut watcher, mut has_run) = (Watcher::default(), false);
        let mut watch = |address: u64, accessed: Option<Accessed>| {
            let role =
                self.roles.get((address.wrapping_sub(self.first) / 2) as usize).copied().unwrap_or_default();
            has_run |= role.is_entry;
            watcher.see(role, accessed);
        };
        let max_instructions = how.max_instructions.map(|it| it.saturating_mul(4));
        let how = RunOptions { engine: Engine::Simulator, core: None, max_instructions, ..how.clone() };
        let has_ended = run::observed(&self.executable, &how, mcc_sim::Observer::Watcher(&mut watch))
            .is_ok_and(|it| it.crash.is_none());
        match watcher.fault {
            Some(fault) => Err(fault),
            None if !has_ended || !has_run => Err("it cannot be checked against the run"),
            None => Ok(()),
        }
    }
}

/// The loads and stores that are based on the parameter `name`, each with whether it is a store.
/// Gives nothing if the pointer goes where it cannot be followed: to a callee, to memory, or to meet another.
fn accesses_through(function: &Function, name: &str) -> Option<Vec<(InstId, bool)>> {
    let is_named = |&vreg: &VReg| function[vreg].variable.is_some_and(|it| function.variables[it] == name);
    let mut based = FxHashSet::from_iter([function.insts().next()?.defined().find(is_named)?]);
    let passed = || {
        let jumps = function.blocks.values().filter(|data| data.terminator().op == Op::Jump);
        jumps.flat_map(|data| function[data.successors[0]].parameters.iter().zip(data.terminator().uses()))
    };
    let mut count = 0;
    while std::mem::replace(&mut count, based.len()) < based.len() {
        for inst in function.insts().filter(|inst| is_offset(inst.op)) {
            based.extend(inst.defined().next().filter(|_| inst.used().any(|it| based.contains(&it))));
        }
        for (&parameter, argument) in passed() {
            based.extend(argument.vreg.expand().filter(|it| based.contains(it)).map(|_| parameter));
        }
    }
    let is_based = |operand: &mcc_mir::Operand| operand.vreg.expand().is_some_and(|it| based.contains(&it));
    if passed().any(|(parameter, argument)| based.contains(parameter) && !is_based(argument)) {
        return None;
    }
    let mut accesses = Vec::new();
    for inst in function.insts().filter(|inst| inst.uses().iter().any(is_based)) {
        let is_first_alone = !inst.uses()[1..].iter().any(is_based);
        match inst.op {
            Op::Machine(opcode) if opcode.memory_width().is_some() => {
                // A store to a slot or a symbol has only its data.
                let has_base = inst.uses().len() > usize::from(opcode.is_store());
                accesses.push((has_base && is_first_alone).then_some((inst.id, opcode.is_store()))?);
            }
            Op::Machine(opcode) if opcode.is_branch() || matches!(opcode, Opcode::Sltu | Opcode::Sltiu) => {}
            Op::Machine(Opcode::Sub) if is_first_alone => {}
            op if is_offset(op) && op != Op::Machine(Opcode::Sub) => {}
            Op::Jump | Op::Return => {}
            _ => return None,
        }
    }
    Some(accesses)
}

fn is_offset(op: Op) -> bool {
    use Opcode::{Add, Addi, Sh1add, Sh2add, Sh3add, Sub};
    matches!(op, Op::Copy | Op::Machine(Add | Addi | Sub | Sh1add | Sh2add | Sh3add))
}

#[derive(Default)]
struct Watcher {
    is_inside: bool,
    words: FxHashMap<u64, [Touched; MOST_PARAMETERS + 1]>,
    fault: Option<&'static str>,
}

impl Watcher {
    fn see(&mut self, role: Role, accessed: Option<Accessed>) {
        if role.is_entry && std::mem::replace(&mut self.is_inside, true) {
            self.fault.get_or_insert("its calls overlap, so the run cannot show that it is safe");
        }
        if let Some(Accessed { address, size, is_store, .. }) =
            accessed.filter(|_| self.is_inside && self.fault.is_none())
        {
            let bytes = ((1u16 << size) - 1) << (address % 8);
            for (word, bytes) in (address / 8..).zip(bytes.to_le_bytes()).filter(|it| it.1 != 0) {
                self.touch(
                    word,
                    role.parameter.into(),
                    Touched { bytes, written: if is_store { bytes } else { 0 } },
                );
            }
        }
        if role.is_system_call && self.is_inside {
            self.fault.get_or_insert("it makes system calls, whose accesses cannot be watched");
        }
        if role.is_exit {
            // Clearing would take as long as the largest call so far, each time.
            (self.is_inside, self.words) = Default::default();
        }
    }

    fn touch(&mut self, word: u64, parameter: usize, new: Touched) {
        if self.words.len() == MOST_WORDS {
            self.fault = Some("one call touches too much memory to be checked");
        }
        for (other, old) in self.words.entry(word).or_default().iter_mut().enumerate() {
            if other == parameter {
                (old.bytes, old.written) = (old.bytes | new.bytes, old.written | new.written);
            } else if (old.written & new.bytes) | (old.bytes & new.written) != 0 {
                self.fault = Some("the pointers overlap in this run");
            }
        }
    }
}
