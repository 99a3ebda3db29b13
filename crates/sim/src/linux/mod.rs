//! The part of Linux that a single-threaded static program needs, on top of Rust's `std`.
//!
//! Files are the host's own. Everything else is made up and the same on every run: the process's
//! identity, its random bytes, and a clock that ticks one nanosecond for each instruction. Only the
//! date at the start comes from the host.

mod address_space;
mod attributes;
mod clock;
mod descriptor;
mod errno;
mod paths;
mod process;
pub(crate) mod signal;

use crate::cpu::Cpu;
use crate::loader::USER;
use crate::memory::Memory;
use crate::{Cause, Options, Streams};
use address_space::AddressSpace;
use clock::Clock;
use descriptor::Descriptors;
use errno::Errno;
use mcc_target::Reg;
use paths::Paths;
use signal::Signals;
use std::collections::BTreeSet;
use std::fs::File;

pub(crate) const RT_SIGRETURN: u64 = 139;
const PROCESS_ID: u64 = 1000;

/// The result of a system call.
type Reply = Result<u64, Errno>;

/// How a process ends.
pub(crate) enum Ending {
    Exit(u8),
    Crash(Cause),
}

pub(crate) struct Linux<'a> {
    descriptors: Descriptors<'a>,
    paths: Paths,
    address_space: AddressSpace,
    clock: Clock,
    random: fastrand::Rng,
    pub signals: Signals,
    pub missing_calls: BTreeSet<u16>,
}

impl<'a> Linux<'a> {
    pub fn new(options: &Options<'_>, streams: Streams<'a>, heap: u64) -> Linux<'a> {
        Linux {
            descriptors: Descriptors::new(streams, options.terminals),
            paths: Paths::new(options.directory.as_deref()),
            address_space: AddressSpace::new(heap),
            clock: Clock::new(),
            random: fastrand::Rng::with_seed(0),
            signals: Signals::default(),
            missing_calls: BTreeSet::new(),
        }
    }

    /// Carries out an `ecall`, made after this many instructions.
    pub fn system_call(
        &mut self,
        cpu: &mut Cpu,
        memory: &mut Memory,
        instructions: u64,
    ) -> Result<(), Ending> {
        self.clock.instructions = instructions;
        let arguments = [Reg::A0, Reg::A1, Reg::A2, Reg::A3, Reg::A4, Reg::A5].map(|register| cpu[register]);
        match cpu[Reg::A7] {
            93 | 94 => return Err(Ending::Exit(arguments[0] as u8)), // exit, exit_group
            RT_SIGRETURN => self.signals.restore(cpu, memory)?,
            number => {
                let reply = self.dispatch(number, arguments, memory);
                if reply == Err(Errno::BrokenPipe) {
                    self.signals.raise(signal::PIPE);
                }
                cpu[Reg::A0] = reply.unwrap_or_else(|errno| (errno as u64).wrapping_neg());
            }
        }
        self.signals.deliver_pending(cpu, memory)
    }

    fn dispatch(&mut self, number: u64, [a, b, c, d, e, f]: [u64; 6], memory: &mut Memory) -> Reply {
        let Linux { descriptors, paths, address_space, clock, signals, .. } = self;
        match number {
            17 => paths.getcwd(a, b, memory),
            23 => descriptors.dup(a),
            24 => descriptors.dup3(a, b),
            25 => descriptors.fcntl(a, b, c, memory),
            29 => descriptors.ioctl(a, b, c, memory),
            34 => paths::mkdir(&paths.resolve(a, b, memory)?),
            35 => paths::unlink(&paths.resolve(a, b, memory)?, c),
            46 => descriptors.ftruncate(a, b),
            48 | 439 => paths::access(&paths.resolve(a, b, memory)?, c),
            49 => paths.chdir(a, memory),
            52 => attributes::set_mode(descriptors.get(a)?.file()?, b),
            53 => attributes::set_mode(&File::open(paths.resolve(a, b, memory)?)?, c),
            55 => descriptors.get(a).and_then(|_| attributes::set_owner(b, c)),
            56 => descriptors.open(&paths.resolve(a, b, memory)?, c, d),
            57 => descriptors.close(a),
            62 => descriptors.lseek(a, b, c),
            63 => descriptors.read(a, b, c, memory),
            64 => descriptors.write(a, b, c, memory),
            65 => descriptors.vectored(Descriptors::read, a, b, c, memory),
            66 => descriptors.vectored(Descriptors::write, a, b, c, memory),
            67 => descriptors.at_offset(a, d, |descriptors| descriptors.read(a, b, c, memory)),
            68 => descriptors.at_offset(a, d, |descriptors| descriptors.write(a, b, c, memory)),
            78 => paths::readlink(&paths.resolve(a, b, memory)?, c, d, memory),
            79 if d & paths::EMPTY_PATH != 0 && memory.load(b)? == [0] => descriptors.fstat(a, c, memory),
            79 => paths::stat(&paths.resolve(a, b, memory)?, c, d, memory),
            80 => descriptors.fstat(a, b, memory),
            82 | 83 => descriptors.fsync(a),
            88 => attributes::set_times(&File::open(paths.resolve(a, b, memory)?)?, c, memory),
            276 => paths::rename(&paths.resolve(a, b, memory)?, &paths.resolve(c, d, memory)?, e),

            214 => Ok(address_space.brk(a, memory)),
            215 => address_space::munmap(a, b, memory),
            216 => address_space.mremap(a, b, c, d, memory),
            222 => address_space.mmap(a, b, c, d, memory, |start, memory| {
                descriptors.at_offset(e, f, |descriptors| descriptors.read(e, start, b, memory))
            }),
            226 => address_space::mprotect(a, b, c, memory),
            233 => address_space::madvise(a, b, c, memory),
            259 => address_space::flush_icache(memory),

            101 => clock.nanosleep(a, memory),
            113 => clock.gettime(a, b, memory),
            114 => clock::getres(b, memory),
            115 => clock.clock_nanosleep(a, b, c, memory),
            153 => clock.times(a, memory),
            165 => clock.getrusage(b, memory),
            169 => clock.gettimeofday(a, memory),

            129 | 130 => signals.kill(a, b),
            131 => signals.kill(b, c),
            134 => signals.sigaction(a, b, c, memory),
            135 => signals.sigprocmask(a, b, c, memory),

            96 | 172 | 178 => Ok(PROCESS_ID), // set_tid_address, getpid, gettid
            173 => Ok(1),                     // getppid
            174..=177 => Ok(USER),            // getuid, geteuid, getgid, getegid
            98 | 99 | 124 => Ok(0),           // futex, set_robust_list, sched_yield: there is one thread
            160 => process::uname(a, memory),
            163 => process::getrlimit(a, b, memory),
            261 => process::getrlimit(b, d, memory),
            278 => process::getrandom(&mut self.random, a, b, memory),
            _ => {
                self.missing_calls.extend(u16::try_from(number).ok());
                Err(Errno::NoSystemCall)
            }
        }
    }
}

/// Stores a call's result where the program asked, unless it passed a null pointer.
fn write_if_wanted(address: u64, words: &[u64], memory: &mut Memory) -> Reply {
    if address != 0 {
        memory.write_words(address, words)?;
    }
    Ok(0)
}
