//! System calls and signals, which read and change memory and registers from outside the program.

use crate::Checked;
use crate::access::Touch;
use crate::program::Author;
use crate::run::State;
use crate::shadow::Shadow;
use mcc_sim::{Hart, STACK_SIZE};
use mcc_target::{Reg, RegSet};
use std::collections::BTreeMap;

const READ: u64 = 63;
const WRITE: u64 = 64;
const PWRITE: u64 = 68;
const EXIT: u64 = 93;
const EXIT_GROUP: u64 = 94;
const SIGACTION: u64 = 134;
const MUNMAP: u64 = 215;
const MREMAP: u64 = 216;
const MMAP: u64 = 222;
const PRINT_STRING: u64 = 4;
const READ_STRING: u64 = 8;
const SIGSEGV: u64 = 11;

const ARGUMENTS: [Reg; 6] = [Reg::A0, Reg::A1, Reg::A2, Reg::A3, Reg::A4, Reg::A5];

/// What the checker knows of the process.
pub struct System {
    /// Whether the system has had a turn since the last block. At the start it has.
    pub needs_attention: bool,
    /// The registers before that turn.
    before: [u64; Reg::COUNT],
    /// The first stack pointer.
    pub stack_top: u64,
    /// Whether the program has its own handler for bad accesses.
    pub catches_faults: bool,
    /// The ends of the memory that the program has mapped for itself, by its start.
    pub mappings: BTreeMap<u64, u64>,
}

impl Default for System {
    fn default() -> System {
        System {
            needs_attention: true,
            before: [0; Reg::COUNT],
            stack_top: 0,
            catches_faults: false,
            mappings: BTreeMap::new(),
        }
    }
}

impl System {
    pub fn is_on_stack(&self, address: u64) -> bool {
        self.stack_top.wrapping_sub(address) < STACK_SIZE
    }

    /// A stack pointer with room below it, whatever has become of the program's own.
    pub fn spare_stack(&self) -> u64 {
        self.stack_top - STACK_SIZE / 2
    }

    /// Notes that the system comes next, and may start or end a signal handler.
    pub fn expect_signal(&mut self, hart: &Hart) {
        self.needs_attention = true;
        self.before = std::array::from_fn(|index| hart[Reg::from_index(index)]);
        self.before[Reg::A7.index()] = 0;
    }
}

impl State<'_> {
    pub fn before_system_call(&mut self, author: Author, hart: &mut Hart) -> Checked {
        self.system.expect_signal(hart);
        let [a, b, c, ..] = ARGUMENTS.map(|register| self.operand(register, hart));
        // The calls of RARS and Venus have other numbers.
        if author == Author::Hand && self.convention.is_for_course {
            return match if self.convention.is_for_venus { (a.value, b) } else { (hart[Reg::A7], a) } {
                (PRINT_STRING, text) => self.scan(text, u64::MAX, |byte| byte == 0, hart).map(drop),
                (READ_STRING, room) if !self.convention.is_for_venus => {
                    self.reach(room, b.value.min(1), true, hart)
                }
                _ => Ok(()),
            };
        }
        self.system.before[Reg::A7.index()] = hart[Reg::A7];
        match hart[Reg::A7] {
            // A wild pointer is no fault here: the call fails with an error number.
            WRITE | PWRITE if self.objects.bounds(b.shadow.tag()).is_some() => {
                self.output(b, c.value, a.value <= 2, hart)?
            }
            READ => {
                self.check_range(b.shadow, Touch { address: b.value, size: c.value.min(1), is_write: true })?
            }
            EXIT | EXIT_GROUP => {
                self.require_set(a.shadow.with_unset(a.shadow.unset & 0xff), "the exit status")?;
                self.leaks = self.find_leaks(hart);
            }
            SIGACTION if a.value == SIGSEGV && b.value != 0 => self.system.catches_faults = true,
            _ => {}
        }
        Ok(())
    }

    /// Catches up with what the system has done.
    #[cold]
    pub fn after_system(&mut self, hart: &mut Hart) -> Checked {
        self.system.needs_attention = false;
        if self.system.stack_top == 0 {
            self.system.stack_top = hart[Reg::SP];
        }
        let before = self.system.before;
        for written in hart.take_system_writes() {
            if let Some(&pointer) = ARGUMENTS.iter().find(|it| before[it.index()] == written.start) {
                let touch =
                    Touch { address: written.start, size: written.end - written.start, is_write: true };
                self.check_range(Shadow::tagged(self.shadow(pointer).tag()), touch)?;
            }
            self.memory.fill(written, Shadow::PLAIN);
        }
        let ([a, b, c, ..], result) = (ARGUMENTS.map(|it| before[it.index()]), hart[Reg::A0]);
        let number = if (result as i64) < 0 { 0 } else { before[Reg::A7.index()] };
        if matches!(number, MUNMAP | MREMAP) {
            self.system.mappings.remove(&a);
        }
        if matches!(number, MMAP | MREMAP) {
            let end = result + if number == MMAP { b } else { c };
            self.memory.fill(result..end, Shadow::PLAIN);
            self.system.mappings.insert(result, end);
        }
        for register in RegSet::ALL.iter().filter(|&it| it == Reg::A0 || hart[it] != before[it.index()]) {
            self.registers[register.index()] = Shadow::PLAIN;
        }
        Ok(())
    }
}
