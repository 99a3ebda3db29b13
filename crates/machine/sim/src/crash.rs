//! Reports of programs that did not exit by themselves.

use crate::board::trap;
use crate::executable::Executable;
use crate::linux::signal;
use crate::loader::STACK_SIZE;
use crate::memory::{Access, PAGE};
use std::fmt;

/// A longer backtrace loses its middle.
const MAX_FRAMES: usize = 32;

/// Why a program was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// It used memory in a way that is not allowed.
    BadAccess {
        /// What it tried.
        access: Access,
        /// The first byte that could not be used.
        address: u64,
        /// Whether there is memory there, but with other permissions.
        is_mapped: bool,
    },
    /// It ran off the end of its stack.
    StackOverflow {
        /// The address that it tried to use.
        address: u64,
    },
    /// An atomic instruction's address is not a multiple of its width.
    MisalignedAtomic {
        /// That address.
        address: u64,
    },
    /// It reached something that is not an instruction, or one that it may not run.
    IllegalInstruction {
        /// The 16 or 32 bits.
        encoding: u32,
    },
    /// It ran `ebreak`.
    Breakpoint,
    /// It was sent this fatal signal, as by `abort`.
    Signal(u8),
    /// On a board, it took a trap for which it has no handler.
    UnhandledTrap {
        /// What `mcause` would hold.
        cause: u64,
        /// What `mtval` would hold.
        value: u64,
    },
    /// It used this part of a board, which the simulator lacks.
    NeedsQemu(&'static str),
    /// It ran `wfi`, and no interrupt can ever come.
    EndlessWait,
    /// It left this in `tohost`, which is no request that can be carried out.
    BadHostRequest(u64),
    /// A program for RARS or Venus made a system call that the simulator lacks.
    UnknownCourseCall {
        /// Its number.
        number: u64,
        /// Whether that was in `a0`, not `a7`.
        is_venus: bool,
    },
    /// Such a program asked to read a number, and the next line of input was none.
    NotANumber,
    /// It ran as many instructions as were allowed.
    InstructionLimit(u64),
    /// The deadline passed.
    Deadline,
    /// The run was cancelled.
    Cancelled,
}

impl Cause {
    /// The number of the signal that would have ended the program on Linux.
    pub fn signal(self) -> u8 {
        match self {
            Cause::BadAccess { .. } | Cause::StackOverflow { .. } => signal::SEGV,
            Cause::MisalignedAtomic { .. } => signal::BUS,
            Cause::IllegalInstruction { .. } => signal::ILL,
            Cause::Breakpoint => signal::TRAP,
            Cause::Signal(number) => number,
            Cause::UnhandledTrap { cause, .. } => trap::signal(cause),
            Cause::NeedsQemu(_) | Cause::BadHostRequest(_) | Cause::UnknownCourseCall { .. } => signal::ILL,
            Cause::NotANumber => signal::ABRT,
            Cause::InstructionLimit(_) | Cause::Deadline | Cause::EndlessWait => signal::XCPU,
            Cause::Cancelled => signal::KILL,
        }
    }
}

/// One line of a backtrace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The address of the instruction: the one that failed, or a call.
    pub address: u64,
    /// The function that holds it, and how many bytes in, if the executable has symbols.
    pub function: Option<(String, u64)>,
    /// Its source file and line, if the executable has a line table.
    pub line: Option<(String, u64)>,
    /// The inlined calls that led there, outermost first.
    pub inlined: Vec<crate::InlinedCall>,
    /// How many calls in a row were made from here; more than one in a recursion.
    pub repeats: u64,
    /// How many calls lie between this frame and the failure.
    pub depth: u64,
}

/// What stopped a program, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Crash {
    /// What went wrong.
    pub cause: Cause,
    /// The failing instruction and then its callers. Of a deep stack only both ends are kept.
    pub backtrace: Vec<Frame>,
}

impl Crash {
    pub(crate) fn new(cause: Cause, addresses: &[u64], executable: &Executable<'_>) -> Crash {
        let runs = || addresses.chunk_by(|a, b| a == b);
        let omitted = MAX_FRAMES / 2..runs().count().saturating_sub(MAX_FRAMES / 2);
        let (mut backtrace, mut depth) = (Vec::new(), 0);
        for (index, run) in runs().enumerate() {
            let (address, repeats) = (run[0], run.len() as u64);
            if !omitted.contains(&index) {
                let function = executable.function_at(address).map(|index| &executable.functions[index]);
                let function = function.map(|it| (it.name(), address - it.addresses.start));
                backtrace.push(Frame { address, function, line: None, inlined: Vec::new(), repeats, depth });
            }
            depth += repeats;
        }
        let lines =
            crate::lines::find(backtrace.iter().map(|it| it.address), executable.file, executable.base);
        let calls = crate::lines::inlined_calls(
            backtrace.iter().map(|it| it.address),
            executable.file,
            executable.base,
        );
        for frame in &mut backtrace {
            frame.inlined = calls[&frame.address].clone();
            frame.line = lines[&frame.address].clone();
        }
        Crash { cause, backtrace }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Cause::BadAccess { access, address, is_mapped } => {
                let (action, missing) = match access {
                    Access::Read => ("load from", "not readable"),
                    Access::Write => ("store to", "read-only"),
                    Access::Execute => ("jump to", "not code"),
                };
                let reason = if is_mapped { missing } else { "not mapped" };
                let hint = if !is_mapped && address < PAGE { " (a null pointer?)" } else { "" };
                write!(f, "segmentation fault: {action} {address:#x}, which is {reason}{hint}")
            }
            Cause::StackOverflow { address } => {
                write!(f, "stack overflow: {address:#x} is beyond the {} MiB stack", STACK_SIZE >> 20)
            }
            Cause::MisalignedAtomic { address } => {
                write!(f, "bus error: misaligned atomic access to {address:#x}")
            }
            Cause::IllegalInstruction { encoding } => {
                write!(
                    f,
                    "illegal instruction {encoding:#0width$x}",
                    width = if encoding & 3 == 3 { 10 } else { 6 }
                )
            }
            Cause::Breakpoint => f.write_str("trap: the program ran `ebreak`"),
            Cause::Signal(signal::ABRT) => f.write_str("aborted (SIGABRT)"),
            Cause::Signal(number) => match signal::name(number) {
                Some(name) => write!(f, "killed by SIG{name}"),
                None => write!(f, "killed by signal {number}"),
            },
            Cause::UnhandledTrap { cause, value } => {
                f.write_str("unhandled trap: ")?;
                trap::describe(f, cause, value)
            }
            Cause::NeedsQemu(part) => write!(f, "the simulator has no {part}; use `--engine qemu`"),
            Cause::EndlessWait => {
                f.write_str("stopped at `wfi`: no interrupt that `mie` enables can ever come")
            }
            Cause::BadHostRequest(request) => {
                write!(f, "cannot carry out the request {request:#x} in `tohost`")
            }
            Cause::UnknownCourseCall { number, is_venus: false } => {
                write!(f, "`ecall` with {} in `a7`, which is no call of RARS that mcc has", number as i64)
            }
            Cause::UnknownCourseCall { number, is_venus: true } => write!(
                f,
                "`ecall` with {} in `a0`, which is no call of Venus that mcc has; a program for RARS sets `a7`",
                number as i64
            ),
            Cause::NotANumber => {
                f.write_str("the program reads a number, but the next line of input is not one")
            }
            Cause::InstructionLimit(limit) => write!(f, "stopped at the limit of {limit} instructions"),
            Cause::Deadline => f.write_str("stopped at the time limit"),
            Cause::Cancelled => f.write_str("cancelled"),
        }
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:<2} {:#x}", self.depth, self.address)?;
        if let Some((name, offset)) = &self.function {
            write!(f, " in {name}+{offset:#x}")?;
        }
        if let Some((file, line)) = &self.line {
            write!(f, " at {file}:{line}")?;
        }
        if self.repeats > 1 {
            write!(f, " ({} times)", self.repeats)?;
        }
        for call in self.inlined.iter().rev() {
            write!(f, "\n      in {}, inlined", call.function)?;
            if let Some((file, line)) = &call.line {
                write!(f, " at {file}:{line}")?;
            }
        }
        Ok(())
    }
}

/// Prints the cause and then the backtrace, with no final newline.
impl fmt::Display for Crash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.cause)?;
        let mut depth = 0;
        for frame in &self.backtrace {
            if frame.depth > depth {
                write!(f, "\n  ... {} more calls", frame.depth - depth)?;
            }
            write!(f, "\n  {frame}")?;
            depth = frame.depth + frame.repeats;
        }
        Ok(())
    }
}
