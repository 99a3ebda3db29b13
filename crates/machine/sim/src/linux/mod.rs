//! The part of Linux that a single-threaded static program needs.
//!
//! Files are the host's own. Everything else is made up and the same on every run: the process's
//! identity, its random bytes, and a clock that ticks one nanosecond for each instruction. Only the
//! date at the start comes from the host.
//!
//! A call, or a flag of one, is obeyed or fails with an error number. Only hints are passed over.

mod address_space;
mod attributes;
mod clock;
pub(crate) mod course;
mod descriptor;
mod errno;
mod file_maps;
mod files;
pub(crate) mod flags;
mod listing;
pub(crate) mod missing;
mod paths;
pub(crate) mod platform;
mod poll;
mod process;
pub(crate) mod signal;
pub(crate) mod status;

use crate::cpu::Cpu;
use crate::host::Host;
use crate::loader::USER;
use crate::machine::Ending;
use crate::memory::Memory;
use crate::{Options, Streams};
use address_space::AddressSpace;
use clock::Clock;
use descriptor::Descriptors;
use errno::Errno;
use mcc_target::Reg;
use paths::{CURRENT_DIRECTORY, Paths};
use signal::Signals;
use std::collections::BTreeSet;

pub(crate) const RT_SIGRETURN: u64 = 139;
const PROCESS_ID: u64 = 1000;

/// The result of a system call.
type Reply = Result<u64, Errno>;

pub(crate) struct Linux<'a> {
    descriptors: Descriptors<'a>,
    host: &'a dyn Host,
    paths: Paths<'a>,
    limits: process::Limits,
    address_space: AddressSpace,
    clock: Clock,
    random: fastrand::Rng,
    course: Option<course::Course>,
    pub signals: Signals,
    pub missing_calls: BTreeSet<u16>,
}

impl<'a> Linux<'a> {
    pub fn new(
        options: &Options<'a>,
        streams: Streams<'a>,
        heap: u64,
        course: Option<course::Course>,
    ) -> Linux<'a> {
        Linux {
            descriptors: Descriptors::new(options.host, streams, options.terminals),
            limits: process::Limits::default(),
            host: options.host,
            paths: Paths::new(options.host, options.directory.as_deref()),
            address_space: AddressSpace::new(heap),
            clock: Clock::new(options.host.date()),
            random: fastrand::Rng::with_seed(0),
            course,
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
                    let _ = self.signals.raise(signal::PIPE, signal::SENT_TO_PROCESS);
                } else if reply == Err(Errno::NoSystemCall) {
                    self.missing_calls.extend(u16::try_from(number).ok());
                }
                cpu[Reg::A0] = reply.unwrap_or_else(|errno| (errno as u64).wrapping_neg());
            }
        }
        self.signals.deliver_pending(cpu, memory)
    }

    fn dispatch(&mut self, number: u64, [a, b, c, d, e, f]: [u64; 6], memory: &mut Memory) -> Reply {
        match number {
            17 => self.paths.getcwd(a, b, memory),
            23 => self.descriptors.dup(a),
            24 => self.descriptors.dup3(a, b, c),
            25 => self.descriptors.fcntl(a, b, c, memory),
            29 => self.descriptors.ioctl(a, b, c, memory),
            32 => self.descriptors.flock(a, b),
            33 => self.paths.mknod(&self.path(a, b, memory)?, c),
            34 => self.paths.mkdir(&self.path(a, b, memory)?, c),
            35 => self.paths.unlink(&self.path(a, b, memory)?, c),
            36 => self.paths.symlink(a, &self.path(b, c, memory)?, memory),
            37 => self.paths.link(&self.path(a, b, memory)?, &self.path(c, d, memory)?, e),
            43 => self.file_system(a, b, memory),
            44 => self.descriptors.get(a).and_then(|_| files::describe_file_system(b, memory)),
            45 => self.truncate_by_name(a, b, memory),
            46 => self.truncate(a, b, memory),
            48 => self.access([a, b, c, 0], memory),
            49 => self.paths.chdir(&self.path(CURRENT_DIRECTORY, a, memory)?),
            50 => self.paths.chdir(&self.descriptors.get(a)?.directory(self.host)?),
            52 => attributes::set_mode(self.host, &self.descriptors.get(a)?.path()?, b),
            53 => attributes::set_mode(self.host, &self.path(a, b, memory)?, c),
            54 => self.set_owner([a, b, c, d, e], memory),
            55 => self.descriptors.get(a).and_then(|_| attributes::set_owner(b, c)),
            56 => self.open([a, b, c, d], memory),
            57 => self.descriptors.close(a),
            61 => listing::read(self.host, &*self.descriptors.get(a)?, b, c, memory),
            62 => self.descriptors.lseek(a, b, c),
            63 => self.read([a, b, c], memory),
            64 => self.write([a, b, c], memory),
            65 => self.vectored(Linux::read, [a, b, c], memory),
            66 => self.vectored(Linux::write, [a, b, c], memory),
            67 => self.at_offset(Linux::read, [a, b, c, d], memory),
            68 => self.at_offset(Linux::write, [a, b, c, d], memory),
            72 => self.pselect([a, b, c, d, e, f], memory),
            73 => self.ppoll([a, b, c, d], memory),
            78 => self.paths.readlink(&self.path(a, b, memory)?, c, d, memory),
            79 => self.stat([a, b, c, d], memory),
            80 => self.descriptors.fstat(a, b, memory),
            82 | 83 => self.sync(a, memory),
            88 => self.set_times([a, b, c, d], memory),
            166 => self.paths.umask(a),
            276 => self.paths.rename(&self.path(a, b, memory)?, &self.path(c, d, memory)?, e),
            439 => self.access([a, b, c, d], memory),

            214 => Ok(self.address_space.brk(a, memory)),
            215 => self.address_space.munmap(a, b, memory),
            216 => self.address_space.mremap(a, b, c, d, memory),
            222 if d & address_space::MAP_ANONYMOUS != 0 => {
                self.address_space.mmap([a, b, c, d], None, memory)
            }
            222 => self.address_space.mmap([a, b, c, d], Some((self.descriptors.get(e)?, f)), memory),
            226 => self.address_space.mprotect(a, b, c, memory),
            227 => self.address_space.msync(a, b, c, memory),
            233 => self.address_space.madvise(a, b, c, memory),
            259 => address_space::flush_icache(memory),

            98 => process::futex([a, b, c, d], &mut self.clock, memory),
            101 => self.clock.nanosleep(a, memory),
            113 => self.clock.gettime(a, b, memory),
            114 => self.clock.getres(a, b, memory),
            115 => self.clock.clock_nanosleep(a, b, c, memory),
            153 => self.clock.times(a, memory),
            165 => self.clock.getrusage(a, b, memory),
            169 => self.clock.gettimeofday(a, b, memory),

            129 => self.signals.kill(a, b, signal::SENT_TO_PROCESS),
            130 => self.signals.kill(a, b, signal::SENT_TO_THREAD),
            131 if a != PROCESS_ID => Err(Errno::NoProcess),
            131 => self.signals.kill(b, c, signal::SENT_TO_THREAD),
            134 | 135 if d != signal::SET_SIZE => Err(Errno::Invalid),
            134 => self.signals.sigaction(a, b, c, memory),
            135 => self.signals.sigprocmask(a, b, c, memory),
            136 => self.signals.sigpending(a, memory),

            96 | 172 | 178 => Ok(PROCESS_ID), // set_tid_address, getpid, gettid
            173 => Ok(1),                     // getppid
            174..=177 => Ok(USER),            // getuid, geteuid, getgid, getegid
            99 | 124 => Ok(0),                // set_robust_list, sched_yield: there is one thread
            123 => process::affinity([a, b, c], memory),
            155 | 156 => process::own_id(a),
            158 => Ok(0), // getgroups: the user is in no other
            160 => process::uname(a, memory),
            163 => self.limits.prlimit([0, a, 0, b], memory),
            179 => process::sysinfo(a, memory),
            261 => self.limits.prlimit([a, b, c, d], memory),
            278 => process::getrandom(&mut self.random, [a, b, c], memory),
            _ => Err(Errno::NoSystemCall),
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
