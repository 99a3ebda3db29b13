//! Simulated time. An instruction takes a nanosecond on every core, and sleeping takes the host no
//! time at all, so a program that measures itself prints the same on every run.

use super::errno::Errno;
use super::{Reply, write_if_wanted};
use crate::memory::Memory;
use std::time::Duration;

const TIMER_ABSTIME: u64 = 1;
const TICK: Duration = Duration::from_millis(10);

pub(super) struct Clock {
    /// The host's date when the program started.
    start: Duration,
    slept: Duration,
    pub instructions: u64,
}

impl Clock {
    pub fn new(start: Duration) -> Clock {
        Clock { start, slept: Duration::ZERO, instructions: 0 }
    }

    fn busy(&self) -> Duration {
        Duration::from_nanos(self.instructions)
    }

    fn elapsed(&self) -> Duration {
        self.busy().saturating_add(self.slept)
    }

    fn date(&self) -> Duration {
        self.start.saturating_add(self.elapsed())
    }

    fn read(&self, clock: u64) -> Result<Duration, Errno> {
        match clock {
            0 | 5 => Ok(self.date()),            // REALTIME, REALTIME_COARSE
            2 | 3 => Ok(self.busy()),            // PROCESS_CPUTIME_ID, THREAD_CPUTIME_ID
            1 | 4 | 6 | 7 => Ok(self.elapsed()), // MONOTONIC and its kin, BOOTTIME
            _ => Err(Errno::Invalid),
        }
    }

    pub fn gettime(&self, clock: u64, address: u64, memory: &mut Memory) -> Reply {
        let time = self.read(clock)?;
        memory.write_words(address, &[time.as_secs(), time.subsec_nanos().into()])?;
        Ok(0)
    }

    pub fn getres(&self, clock: u64, address: u64, memory: &mut Memory) -> Reply {
        self.read(clock)?;
        write_if_wanted(address, &[0, 1], memory)
    }

    pub fn gettimeofday(&self, address: u64, zone: u64, memory: &mut Memory) -> Reply {
        write_if_wanted(zone, &[0], memory)?;
        write_if_wanted(address, &timeval(self.date()), memory)
    }

    pub fn times(&self, address: u64, memory: &mut Memory) -> Reply {
        let ticks = |time: Duration| (time.as_nanos() / TICK.as_nanos()) as u64;
        write_if_wanted(address, &[ticks(self.busy()), 0, 0, 0], memory)?;
        Ok(ticks(self.elapsed()))
    }

    pub fn getrusage(&self, whose: u64, address: u64, memory: &mut Memory) -> Reply {
        let mut usage = [0; 18];
        match whose as i32 {
            0 | 1 => usage[..2].copy_from_slice(&timeval(self.busy())), // RUSAGE_SELF, RUSAGE_THREAD
            -1 => {}                                                    // RUSAGE_CHILDREN
            _ => return Err(Errno::Invalid),
        }
        write_if_wanted(address, &usage, memory)
    }

    pub fn nanosleep(&mut self, address: u64, memory: &mut Memory) -> Reply {
        self.clock_nanosleep(0, 0, address, memory)
    }

    pub fn clock_nanosleep(&mut self, clock: u64, flags: u64, address: u64, memory: &mut Memory) -> Reply {
        let [seconds, nanoseconds] = memory.read_words(address)?;
        if (seconds as i64) < 0 || nanoseconds >= 1_000_000_000 {
            return Err(Errno::Invalid);
        }
        let now = self.read(clock)?;
        let from = if flags & TIMER_ABSTIME != 0 { now } else { Duration::ZERO };
        self.slept =
            self.slept.saturating_add(Duration::new(seconds, nanoseconds as u32).saturating_sub(from));
        Ok(0)
    }
}

fn timeval(time: Duration) -> [u64; 2] {
    [time.as_secs(), time.subsec_micros().into()]
}
