//! The system calls of RARS and Venus, for programs that the assembler has marked as theirs.
//!
//! RARS takes the number of a call in `a7` and its argument in `a0`. Venus takes them in `a0` and `a1`. Both treat
//! an integer as 32 bits. docs/assembly.md lists the calls.

use super::Linux;
use crate::Cause;
use crate::cpu::Cpu;
use crate::executable::Executable;
use crate::machine::Ending;
use crate::memory::{Access, Fault, Memory, PAGE};
use mcc_asm::{COURSE_MARKERS, COURSE_STACK_TOP};
use mcc_target::Reg;
use std::ops::Range;

/// A page above the stack, through which text passes to and from the streams.
pub(crate) const SCRATCH: u64 = COURSE_STACK_TOP;
/// Of a longer line of input, the rest is left for the next call.
const LONGEST_LINE: u64 = 1 << 16;

/// Whose calls a program makes.
pub(crate) struct Course {
    is_venus: bool,
    /// The code through which the C library makes its calls, which stay Linux's.
    library: Range<u64>,
}

impl Course {
    pub fn of(executable: &Executable) -> Option<Course> {
        let [is_rars, is_venus] = COURSE_MARKERS.map(|marker| executable.address_of(marker).is_some());
        if !is_rars && !is_venus {
            return None;
        }
        let library =
            executable.address_of("__mcc_syscall").and_then(|address| executable.function_at(address));
        let library = library.map_or(0..0, |index| executable.functions[index].addresses.clone());
        Some(Course { is_venus, library })
    }
}

/// Whether `executable` makes the system calls of RARS or Venus, which only this simulator serves.
pub fn is_for_course(executable: &[u8]) -> bool {
    Executable::parse(executable).is_ok_and(|executable| Course::of(&executable).is_some())
}

impl Linux<'_> {
    /// Carries out the `ecall` at `address` if it is a course's, and returns whether it was.
    pub(super) fn course_call(
        &mut self,
        address: u64,
        cpu: &mut Cpu,
        memory: &mut Memory,
    ) -> Result<bool, Ending> {
        let Some(course) = self.course.as_ref().filter(|it| !it.library.contains(&address)) else {
            return Ok(false);
        };
        let is_venus = course.is_venus;
        let (number, argument) =
            if is_venus { (cpu[Reg::A0], cpu[Reg::A1]) } else { (cpu[Reg::A7], cpu[Reg::A0]) };
        let (single, double) = (f32::from_bits(cpu[Reg::FA0] as u32), f64::from_bits(cpu[Reg::FA0]));
        let bad_access = |Fault { address, access }| {
            Ending::Crash(Cause::BadAccess {
                access,
                address,
                is_mapped: access == Access::Write && address >= PAGE,
            })
        };
        let text = match (number, is_venus) {
            (1, _) => (argument as i32).to_string().into_bytes(),
            (2, false) => format!("{single:?}").into_bytes(),
            (3, false) => format!("{double:?}").into_bytes(),
            (4, _) => string_at(argument, memory).map_err(bad_access)?,
            (11, _) => vec![argument as u8],
            (34, _) => format!("{:#010x}", argument as u32).into_bytes(),
            (35, false) => format!("{:032b}", argument as u32).into_bytes(),
            (36, false) => (argument as u32).to_string().into_bytes(),
            (10, _) => return Err(Ending::Exit(0)),
            (17, true) | (93, false) => return Err(Ending::Exit(argument as u8)),
            (5..=7, false) => {
                let line = self.read_line(memory);
                let line = String::from_utf8_lossy(line.trim_ascii());
                let bad_input = || Ending::Crash(Cause::NotANumber);
                match number {
                    5 => cpu[Reg::A0] = line.parse::<i32>().map_err(|_| bad_input())? as u64,
                    6 => {
                        cpu[Reg::FA0] = u64::MAX << 32
                            | u64::from(line.parse::<f32>().map_err(|_| bad_input())?.to_bits())
                    }
                    _ => cpu[Reg::FA0] = line.parse::<f64>().map_err(|_| bad_input())?.to_bits(),
                }
                return Ok(true);
            }
            (8, false) => {
                let mut line = self.read_line(memory);
                if let Some(room) =
                    (cpu[Reg::A1] as i32).checked_sub(1).and_then(|it| usize::try_from(it).ok())
                {
                    line.truncate(room);
                    line.push(0);
                    memory.write(argument, &line).map_err(bad_access)?;
                }
                return Ok(true);
            }
            (12, false) => {
                cpu[Reg::A0] = self.read_byte(memory).map_or(u64::MAX, u64::from);
                return Ok(true);
            }
            (9, _) => {
                let start = self.address_space.brk(0, memory);
                let end = start + u64::from(argument as u32).next_multiple_of(8);
                cpu[Reg::A0] = if self.address_space.brk(end, memory) == end { start } else { u64::MAX };
                return Ok(true);
            }
            (41 | 42, false) => {
                let bound = (cpu[Reg::A1] as i32).max(1);
                cpu[Reg::A0] =
                    if number == 41 { self.random.i32(..) } else { self.random.i32(0..bound) } as u64;
                return Ok(true);
            }
            // RARS has these from Linux: close, lseek, read and write.
            (57 | 62..=64, false) => return Ok(false),
            _ => return Err(Ending::Crash(Cause::UnknownCourseCall { number, is_venus })),
        };
        for piece in text.chunks(PAGE as usize) {
            memory.write(SCRATCH, piece).map_err(bad_access)?;
            if self.write([1, SCRATCH, piece.len() as u64], memory).is_err() {
                return Err(Ending::Crash(Cause::Signal(super::signal::PIPE)));
            }
        }
        Ok(true)
    }

    fn read_byte(&mut self, memory: &mut Memory) -> Option<u8> {
        self.read([0, SCRATCH, 1], memory).ok().filter(|&count| count == 1)?;
        memory.load(SCRATCH).ok().map(|[byte]| byte)
    }

    /// The next line of input, with its newline.
    fn read_line(&mut self, memory: &mut Memory) -> Vec<u8> {
        let mut line = Vec::new();
        while line.last() != Some(&b'\n')
            && (line.len() as u64) < LONGEST_LINE
            && let Some(byte) = self.read_byte(memory)
        {
            line.push(byte);
        }
        line
    }
}

fn string_at(address: u64, memory: &mut Memory) -> Result<Vec<u8>, Fault> {
    let mut text = Vec::new();
    while let [byte @ 1..=255] = memory.load(address.wrapping_add(text.len() as u64))? {
        text.push(byte);
    }
    Ok(text)
}
