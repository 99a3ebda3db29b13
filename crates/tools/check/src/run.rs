//! Follows a run, one instruction at a time.

use crate::Checked;
use crate::convention::Convention;
use crate::flow::{self, Operand};
use crate::hooks::Hook;
use crate::library::{Routine, Suspension};
use crate::objects::{Objects, Tag};
use crate::program::{Author, Program};
use crate::report::{Finding, Findings};
use crate::shadow::{Shadow, ShadowMemory};
use crate::system::System;
use mcc_sim::{Hart, Inspector, Next};
use mcc_target::{Effect, Format, Instruction, Opcode, Reg};
use rustc_hash::FxHashMap;

/// Takes the shadows that are written to `zero`.
const DISCARD: u8 = Reg::COUNT as u8;
/// A stack pointer that falls by more has gone to another stack, or over the end of its own.
const LARGEST_FRAME: u64 = 8 << 20;

/// Checks a run of one [`Program`]. Give it to the simulator as its inspector.
pub struct Checker<'a> {
    blocks: Vec<Block<'a>>,
    state: State<'a>,
    /// The first fault. Once there is one, the program only writes out what it has buffered.
    finding: Option<Box<Finding>>,
}

/// All that is known of the running program.
pub(crate) struct State<'a> {
    pub program: &'a Program<'a>,
    /// By [`Reg::index`]. A place for every `u8` saves checking bounds.
    pub registers: [Shadow; 256],
    pub memory: ShadowMemory,
    pub objects: Objects,
    /// The allocations that have not been freed, by address.
    pub heap: FxHashMap<u64, Tag>,
    pub routines: FxHashMap<u64, Routine>,
    pub suspension: Option<Suspension>,
    /// Where `strtok` will go on.
    pub rest_of_tokens: Operand,
    pub system: System,
    pub convention: Convention,
    /// The address of the hook that left each variable or result unset, and what that hook was.
    pub origins: FxHashMap<u64, Hook<'a>>,
    pub leaks: Vec<Finding>,
}

struct Block<'a> {
    steps: Vec<Step>,
    code: Vec<(u64, Instruction)>,
    hooks: Vec<Hook<'a>>,
    author: Author,
    /// The library function that starts here, if the checker stands in for it.
    routine: Option<Routine>,
    is_return: bool,
}

/// An instruction, decoded for the checker.
#[derive(Clone, Copy)]
struct Step {
    action: Action,
    opcode: Opcode,
    rd: u8,
    rs1: Reg,
    rs2: Reg,
    size: u8,
    immediate: i32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    Nothing,
    /// Its result depends on no operand.
    Constant,
    /// It has two operands, of which the second may be the immediate or `zero`.
    Compute,
    Fused(Reg),
    /// It adds to the stack pointer.
    Frame,
    Load,
    Store,
    Atomic,
    Branch,
    JumpRegister,
    /// The start of the block's hook with the index in the immediate.
    Hook,
    SystemCall,
}

impl Step {
    fn new(instruction: &Instruction) -> Step {
        let Instruction { opcode, immediate, .. } = *instruction;
        let mut sources = instruction.sources();
        let [rs1, rs2] = [(); 2].map(|()| sources.next().unwrap_or(Reg::ZERO));
        let destination = instruction.destination().filter(|&it| it != Reg::ZERO);
        let action = match (opcode.format(), opcode.effect()) {
            _ if opcode == Opcode::Jalr => Action::JumpRegister,
            _ if opcode == Opcode::Ecall => Action::SystemCall,
            (Format::LoadReserved | Format::Atomic, _) => Action::Atomic,
            (_, Effect::Load) => Action::Load,
            (_, Effect::Store) => Action::Store,
            (_, Effect::Branch) => Action::Branch,
            _ if destination.is_none() => Action::Nothing,
            (Format::Upper | Format::Jump | Format::Csr | Format::CsrImmediate, _) => Action::Constant,
            (Format::Fused, _) => Action::Fused(instruction.rs3),
            _ if destination == Some(Reg::SP)
                && rs1 == Reg::SP
                && matches!(opcode, Opcode::Add | Opcode::Addi | Opcode::Sub) =>
            {
                Action::Frame
            }
            _ => Action::Compute,
        };
        let rd = destination.map_or(DISCARD, |it| it.index() as u8);
        let immediate = if action == Action::Atomic { 0 } else { immediate };
        Step { action, opcode, rd, rs1, rs2, size: opcode.memory_width().unwrap_or(0), immediate }
    }
}

impl<'a> Checker<'a> {
    /// A checker for a run that has yet to start.
    pub fn new(program: &'a Program<'a>) -> Checker<'a> {
        let state = State {
            program,
            registers: [Shadow::PLAIN; 256],
            memory: ShadowMemory::new(),
            objects: Objects::default(),
            heap: FxHashMap::default(),
            routines: crate::library::routines(program),
            suspension: None,
            rest_of_tokens: Operand { value: 0, shadow: Shadow::PLAIN },
            system: System::default(),
            convention: Convention::new(program),
            origins: FxHashMap::default(),
            leaks: Vec::new(),
        };
        Checker { blocks: Vec::new(), state, finding: None }
    }

    /// What the run has shown.
    pub fn findings(self, colour: mcc_source::Colour) -> Findings {
        let describe = |finding: &Finding| finding.describe(self.state.program, colour);
        Findings {
            fault: self.finding.as_deref().map(describe),
            leaks: self.state.leaks.iter().map(describe).collect(),
        }
    }

    /// Ends the run, but first has the library write out its buffers: they show how far the program came.
    fn stop(&mut self, finding: Box<Finding>, hart: &mut Hart) -> Next {
        self.finding = Some(finding);
        let program = self.state.program;
        let flush = program.symbol("__mcc_flush_at_exit").and_then(|address| hart.load(address));
        match flush.map(u64::from_le_bytes) {
            Some(flush) if program.function(flush) == "flush_at_exit" => {
                (hart[Reg::RA], hart[Reg::SP]) = (program.entry, self.state.system.spare_stack());
                Next::Jump(flush)
            }
            _ => Next::Stop,
        }
    }
}

impl Inspector for Checker<'_> {
    fn prepare(&mut self, code: &[(u64, Instruction)]) -> u32 {
        let (program, start, last) = (self.state.program, code[0].0, code[code.len() - 1].1);
        let (mut steps, mut hooks) = (Vec::from_iter(code.iter().map(|it| Step::new(&it.1))), Vec::new());
        for (step, &(address, instruction)) in steps.iter_mut().zip(code) {
            if instruction.opcode == Opcode::Slt
                && instruction.rd == Reg::ZERO
                && program.author(address) == Author::Compiler
            {
                (step.action, step.immediate) = (Action::Hook, hooks.len() as i32);
                hooks.push(Hook::at(address, program));
            }
        }
        self.blocks.push(Block {
            steps,
            code: code.to_vec(),
            hooks,
            author: program.author(start),
            routine: self.state.routines.get(&start).copied(),
            is_return: last.opcode == Opcode::Jalr && last.rs1 == Reg::RA && last.rd == Reg::ZERO,
        });
        self.blocks.len() as u32 - 1
    }

    fn forget_blocks(&mut self) {
        self.blocks.clear();
    }

    fn run_block(&mut self, number: u32, hart: &mut Hart) -> Next {
        let block = &self.blocks[number as usize];
        if self.finding.is_some() {
            let goes_on = block.code[0].0 != self.state.program.entry && hart.run(0..block.steps.len());
            return if goes_on { Next::Onward } else { Next::Stop };
        }
        let mut position = 0;
        match self.state.run_block(block, hart, &mut position) {
            Ok(()) => Next::Onward,
            Err(mut finding) => {
                finding.calls =
                    [block.code[position].0].into_iter().chain(hart.calls().map(|it| it.0)).collect();
                self.stop(finding, hart)
            }
        }
    }
}

impl<'a> State<'a> {
    /// After a fault, `position` is that of the instruction at fault.
    #[inline(always)]
    fn run_block(&mut self, block: &Block<'a>, hart: &mut Hart, position: &mut usize) -> Checked {
        let start = block.code[0].0;
        if self.system.needs_attention {
            self.after_system(hart)?;
        }
        self.resume_at(start, hart);
        if let Some(routine) = block.routine.filter(|_| self.suspension.is_none()) {
            self.stand_in_for(routine, hart)?;
        }
        self.convention.enter(start, block.author, hart);
        let mut completes = true;
        if self.suspension.is_some() {
            completes = hart.run(0..block.steps.len());
        } else {
            for (index, step) in block.steps.iter().enumerate() {
                *position = index;
                if block.author == Author::Hand {
                    self.convention.step(block.code[index], self.program, hart)?;
                }
                self.step(step, block, hart)?;
                if !hart.run(index..index + 1) {
                    completes = false;
                    break;
                }
            }
        }
        if !completes && let Some((index, cause)) = hart.trap() {
            *position = index;
            return self.trapped(cause, block.steps[index].rs1, hart);
        }
        if block.is_return {
            self.objects.unwind_to(hart[Reg::SP]);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn shadow(&self, register: Reg) -> Shadow {
        self.registers[register.index()]
    }

    #[inline(always)]
    pub fn operand(&self, register: Reg, hart: &Hart) -> Operand {
        Operand { value: hart[register], shadow: self.shadow(register) }
    }

    /// Judges an instruction that is about to run, and gives its result a shadow.
    #[inline(always)]
    fn step(&mut self, step: &Step, block: &Block<'a>, hart: &mut Hart) -> Checked {
        let (first, second) = (self.shadow(step.rs1), self.shadow(step.rs2));
        let is_plain = first.unset | first.source | second.unset | second.source == 0;
        let address = hart[step.rs1].wrapping_add_signed(step.immediate.into());
        let size = u64::from(step.size);
        self.registers[usize::from(step.rd)] = match step.action {
            Action::Nothing | Action::Constant => Shadow::PLAIN,
            Action::Compute | Action::Branch if is_plain => Shadow::PLAIN,
            Action::Compute => self.compute(step, hart),
            Action::Fused(third) => {
                let culprit = first.or(second).or(self.shadow(third));
                if culprit.unset == 0 { Shadow::PLAIN } else { culprit.with_unset(u64::MAX) }
            }
            Action::Frame => {
                self.move_stack(step, block.author, hart);
                Shadow::PLAIN
            }
            Action::Load => {
                self.check_access(first, address, size, false, block.author)?;
                let loaded = self.memory.load(address, size);
                if loaded.unset == 0 { loaded } else { extended(step.opcode, loaded) }
            }
            Action::Store => {
                self.check_access(first, address, size, true, block.author)?;
                self.memory.store(address, size, second);
                Shadow::PLAIN
            }
            Action::Atomic => self.atomic(step, address, block.author)?,
            Action::Branch => self.branch(step, hart)?,
            Action::JumpRegister => self.check_jump(first, address, hart).map(|()| Shadow::PLAIN)?,
            Action::Hook => {
                return self.hook(&block.hooks[step.immediate as usize], [step.rs1, step.rs2], hart);
            }
            Action::SystemCall => return self.before_system_call(block.author, hart),
        };
        Ok(())
    }

    fn compute(&mut self, step: &Step, hart: &Hart) -> Shadow {
        let mut second = self.operand(step.rs2, hart);
        // An instruction has either a second register or an immediate, and the other reads as zero.
        second.value = second.value.wrapping_add_signed(step.immediate.into());
        flow::result(step.opcode, self.operand(step.rs1, hart), second, &mut self.objects)
    }

    fn branch(&mut self, step: &Step, hart: &Hart) -> Checked<Shadow> {
        let [a, b] = [step.rs1, step.rs2].map(|register| self.operand(register, hart));
        if !flow::is_decided(step.opcode, a, b) {
            self.require_set(a.shadow.or(b.shadow), "this condition")?;
        }
        if a.value == b.value && a.shadow != b.shadow {
            self.objects.forgive(a.shadow.tag(), b.shadow.tag());
        }
        Ok(Shadow::PLAIN)
    }

    /// A new frame must not inherit the shadows of an old one.
    fn move_stack(&mut self, step: &Step, author: Author, hart: &Hart) {
        let change = hart[step.rs2].wrapping_add_signed(step.immediate.into());
        let growth = if step.opcode == Opcode::Sub { change } else { change.wrapping_neg() };
        // Hand-written code may store first and move the pointer afterwards.
        if growth <= LARGEST_FRAME && author != Author::Hand {
            self.memory.fill(hart[Reg::SP].saturating_sub(growth)..hart[Reg::SP], Shadow::PLAIN);
        }
    }

    fn atomic(&mut self, step: &Step, address: u64, author: Author) -> Checked<Shadow> {
        use Opcode::*;
        let (size, only_loads) = (step.size.into(), matches!(step.opcode, LrW | LrD));
        // A narrower object is updated through the whole word around it.
        let needed = if size == 4 && author != Author::Hand { 1 } else { size };
        self.check_access(self.shadow(step.rs1), address, needed, !only_loads, author)?;
        let (old, operand) = (self.memory.load(address, size), self.shadow(step.rs2));
        let new = match step.opcode {
            LrW | LrD => old,
            ScW | ScD | AmoswapW | AmoswapD => operand,
            _ => old.or(operand).with_unset(old.unset | operand.unset),
        };
        self.memory.store(address, size, new);
        Ok(if matches!(step.opcode, ScW | ScD) { Shadow::PLAIN } else { old })
    }
}

/// The shadow of a register that `opcode` has filled from bytes with the shadow `loaded`.
fn extended(opcode: Opcode, loaded: Shadow) -> Shadow {
    loaded.with_unset(match opcode {
        Opcode::Lb => loaded.unset as i8 as u64,
        Opcode::Lh => loaded.unset as i16 as u64,
        Opcode::Lw => loaded.unset as i32 as u64,
        _ => loaded.unset,
    })
}
