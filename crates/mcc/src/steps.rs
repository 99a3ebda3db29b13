//! A part of a run, recorded instruction by instruction, so that it can be shown forwards and backwards.

use crate::trace::row_at;
use crate::{Engine, Error, Outcome, Result, RunOptions, run};
use mcc_sim::{Hart, Inspector, Next, Observer, Row};
use mcc_target::{Instruction, Reg, RegSet};
use serde::Serialize;

/// How much of the stack each step keeps.
const STACK_WORDS: u64 = 24;

/// Which instructions to record. Only those that have a source line count.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Window {
    /// How many to pass over first.
    pub skip: u64,
    /// After those, also pass over any that come before this line is next reached.
    pub until_line: Option<u64>,
    /// How many to record.
    pub length: usize,
}

/// One instruction, and the machine just before it runs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// How many instructions with lines came before.
    pub number: u64,
    /// How many without lines, such as the library's, came directly before.
    pub skipped: u64,
    /// Its source file.
    pub file: String,
    /// Its line in that.
    pub line: u64,
    /// As in assembly.
    pub instruction: String,
    /// The count of cycles before it was timed, and after.
    pub cycles: [u64; 2],
    /// Those of them in which nothing issued, by cause.
    pub stalls: Vec<(&'static str, u64)>,
    /// The registers that have changed since the last step, in hexadecimal; for the first, all.
    pub registers: Vec<(&'static str, String)>,
    /// The words from the stack pointer up, in hexadecimal.
    pub stack: Vec<String>,
}

/// Runs `executable`, which needs a line table, as far as the end of `window`.
/// The outcome is given only if the program has ended by then.
pub fn record(
    executable: &[u8],
    options: &RunOptions,
    window: Window,
) -> Result<(Vec<Step>, Option<Outcome>)> {
    if options.engine == Engine::Qemu || options.board.is_some() {
        return Err(Error::usage("only a Linux program in the simulator can be recorded"));
    }
    let mut recorder = Recorder {
        rows: mcc_sim::line_table(executable),
        window,
        code: Vec::new(),
        steps: Vec::new(),
        registers: [None; Reg::COUNT],
        seen: 0,
        skipped: 0,
        awaits_timing: false,
        is_full: false,
    };
    let how = RunOptions { engine: Engine::Simulator, ..options.clone() };
    let outcome = run::observed(executable, &how, Observer::Inspector(&mut recorder))?;
    Ok((recorder.steps, (!recorder.is_full).then_some(outcome)))
}

struct Recorder {
    rows: Vec<Row>,
    window: Window,
    /// By the number of its block, each instruction with its address and the index of its row.
    code: Vec<(u64, Instruction, Option<usize>)>,
    steps: Vec<Step>,
    /// As the last step has them.
    registers: [Option<u64>; Reg::COUNT],
    seen: u64,
    skipped: u64,
    /// Whether the instruction that has just run is the last step.
    awaits_timing: bool,
    is_full: bool,
}

impl Recorder {
    fn add(&mut self, (address, instruction): (u64, Instruction), row: usize, hart: &mut Hart) {
        let mut registers = Vec::new();
        for register in RegSet::ALL.iter() {
            if self.registers[register.index()].replace(hart[register]) != Some(hart[register]) {
                registers.push((register.name(), format!("{:#x}", hart[register])));
            }
        }
        let top = hart[Reg::SP];
        let words = (0..STACK_WORDS).map_while(|index| hart.load(top.wrapping_add(8 * index)));
        let stack = words.map(|bytes| format!("{:#x}", u64::from_le_bytes(bytes))).collect();
        self.steps.push(Step {
            number: self.seen,
            skipped: self.skipped,
            file: self.rows[row].file.clone(),
            line: self.rows[row].line,
            instruction: instruction.text_at(address),
            cycles: [hart.cycles(); 2],
            stalls: Vec::new(),
            registers,
            stack,
        });
        self.awaits_timing = true;
    }
}

impl Inspector for Recorder {
    fn wants_single_steps(&self) -> bool {
        true
    }

    fn prepare(&mut self, code: &[(u64, Instruction)]) -> u32 {
        self.code.push((code[0].0, code[0].1, row_at(&self.rows, code[0].0)));
        self.code.len() as u32 - 1
    }

    fn forget_blocks(&mut self) {
        self.code.clear();
    }

    fn run_block(&mut self, number: u32, hart: &mut Hart) -> Next {
        if let Some(step) = self.steps.last_mut().filter(|_| std::mem::take(&mut self.awaits_timing)) {
            (step.cycles[1], step.stalls) = (hart.cycles(), hart.last_stalls());
        }
        let (address, instruction, row) = self.code[number as usize];
        if let Some(row) = row {
            self.is_full = self.steps.len() == self.window.length;
            if self.is_full {
                return Next::Stop;
            }
            let has_arrived = self.seen >= self.window.skip
                && self.window.until_line.is_none_or(|it| it == self.rows[row].line);
            if has_arrived || !self.steps.is_empty() {
                self.add((address, instruction), row, hart);
            }
            (self.seen, self.skipped) = (self.seen + 1, 0);
        } else {
            self.skipped += 1;
        }
        hart.run(0..1);
        Next::Onward
    }
}
