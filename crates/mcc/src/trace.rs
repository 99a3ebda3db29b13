//! A run that prints each instruction. This is `mcc run --trace`.

use crate::{Engine, Error, Outcome, Result, RunOptions, run};
use mcc_sim::{Hart, Inspector, Next, Observer, Row};
use mcc_source::format::{counted, grouped};
use mcc_target::{Class, Instruction, Reg, RegClass};
use std::io::Write;

/// Runs `executable` in the simulator, and writes a line to `sink` for each of its first `limit` instructions:
/// the cycle, the source line, the instruction and what it changed.
///
/// If the executable has a line table, code without lines, such as the C library's, is only counted. The cycles
/// are those of [`RunOptions::core`]; without one, each instruction takes one.
pub fn trace(executable: &[u8], options: &RunOptions, limit: u64, sink: &mut dyn Write) -> Result<Outcome> {
    if options.engine == Engine::Qemu || options.board.is_some() {
        return Err(Error::usage("`--trace` conflicts with `--engine qemu` and `--board`"));
    }
    let rows = mcc_sim::line_table(executable);
    let mut tracer = Tracer { rows, sink, left: limit, limit, code: Vec::new(), pending: None, skipped: 0 };
    tracer.print(format_args!("{:>9}  {:<20}  {:<30}  change", "cycle", "line", "instruction"));
    let how = RunOptions { engine: Engine::Simulator, ..options.clone() };
    run::observed(executable, &how, Observer::Inspector(&mut tracer))
}

struct Tracer<'a> {
    rows: Vec<Row>,
    sink: &'a mut dyn Write,
    limit: u64,
    /// How many more instructions may be shown.
    left: u64,
    /// By the number of its block, each instruction with its address and, unless it is to be skipped, its line.
    code: Vec<(u64, Instruction, Option<String>)>,
    /// The text for the last instruction, whose cycle is known only once it has been timed.
    pending: Option<String>,
    /// How many instructions without lines have run since.
    skipped: u64,
}

impl Tracer<'_> {
    fn print(&mut self, line: std::fmt::Arguments) {
        // The run matters more than its trace, so it goes on when nobody reads.
        if writeln!(self.sink, "{}", line.to_string().trim_end()).is_err() {
            self.left = 0;
        }
    }

    fn print_with_cycle(&mut self, cycle: u64, text: &str) {
        self.print(format_args!("{:>9}  {text}", grouped(cycle)));
    }
}

impl Inspector for Tracer<'_> {
    fn wants_single_steps(&self) -> bool {
        true
    }

    fn prepare(&mut self, code: &[(u64, Instruction)]) -> u32 {
        let (address, instruction) = code[0];
        let line = match row_at(&self.rows, address).map(|index| &self.rows[index]) {
            Some(row) => Some(format!("{}:{}", row.file.rsplit('/').next().unwrap_or_default(), row.line)),
            None => self.rows.is_empty().then(|| format!("{address:#x}")),
        };
        self.code.push((address, instruction, line));
        self.code.len() as u32 - 1
    }

    fn forget_blocks(&mut self) {
        self.code.clear();
    }

    fn run_block(&mut self, number: u32, hart: &mut Hart) -> Next {
        if let Some(text) = self.pending.take() {
            self.print_with_cycle(hart.cycles(), &text);
        }
        let (address, instruction, line) = &self.code[number as usize];
        let Some(line) = line.as_ref().filter(|_| self.limit > 0) else {
            self.skipped += 1;
            hart.run(0..1);
            return Next::Onward;
        };
        let (address, instruction, line) = (*address, *instruction, line.clone());
        let skipped = std::mem::take(&mut self.skipped);
        if skipped > 0 {
            self.print(format_args!("{:9}  ({} of the library)", "", counted(skipped, "instruction")));
        }
        if self.left == 0 {
            let limit = std::mem::take(&mut self.limit);
            self.print(format_args!(
                "the trace ends after {}; `--trace=N` shows more",
                counted(limit, "instruction")
            ));
            hart.run(0..1);
            return Next::Onward;
        }
        self.left -= 1;
        let stored_at = hart[instruction.rs1].wrapping_add_signed(instruction.immediate.into());
        let completes = hart.run(0..1);
        let change = match instruction.destination().filter(|&it| it != Reg::ZERO) {
            _ if !completes => "traps".into(),
            Some(register) => format!("{} = {}", register.name(), value(register, hart[register])),
            None if instruction.opcode.is_store() => {
                format!("[{stored_at:#x}] = {}", stored(instruction, hart))
            }
            None => String::new(),
        };
        let text = format!("{line:<20}  {:<30}  {change}", instruction.text_at(address));
        if completes && instruction.opcode.class() != Class::System {
            self.pending = Some(text);
        } else {
            // There may be no next instruction, and what a system call prints should follow its line.
            self.print_with_cycle(hart.cycles() + 1, &text);
        }
        Next::Onward
    }
}

/// The index of the one of `rows` that holds `address`.
pub(crate) fn row_at(rows: &[Row], address: u64) -> Option<usize> {
    let index = rows.partition_point(|row| row.addresses.start <= address).checked_sub(1)?;
    rows[index].addresses.contains(&address).then_some(index)
}

/// Small numbers in decimal, and others, which are mostly addresses, in hexadecimal too.
fn value(register: Reg, bits: u64) -> String {
    match register.class() {
        // A `float` has all ones above it.
        RegClass::Float if bits >> 32 == 0xffff_ffff => format!("{:?}", f32::from_bits(bits as u32)),
        RegClass::Float => format!("{:?}", f64::from_bits(bits)),
        RegClass::Int if (bits as i64).unsigned_abs() < 1 << 16 => (bits as i64).to_string(),
        RegClass::Int => format!("{} ({bits:#x})", bits as i64),
    }
}

fn stored(instruction: Instruction, hart: &Hart) -> String {
    let (register, unused) = (instruction.rs2, 64 - 8 * instruction.opcode.memory_width().unwrap_or(8));
    let narrowed = ((hart[register] << unused) as i64 >> unused) as u64;
    value(register, if register.class() == RegClass::Int { narrowed } else { hart[register] })
}
