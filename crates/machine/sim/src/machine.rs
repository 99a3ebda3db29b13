//! The main loop: run a block, count and time it, and find the next.
//!
//! [`Machine::run_blocks`] does only that. Whatever is rare (decoding, system instructions, traps,
//! limits) makes it return an [`Event`], so the loop stays small. What a system instruction or a trap
//! then does is up to the [`Platform`]: Linux, or a bare board.

use crate::board::RAM;
use crate::call_costs::CallCosts;
use crate::call_stack::CallStack;
use crate::code::{Block, Code};
use crate::cpu::{Cpu, Flow, Operation, Trap};
use crate::executable::Executable;
use crate::loader::STACK_BOTTOM;
use crate::memory::Memory;
use crate::misses::MissLog;
use crate::{Accessed, Cause, Crash, Hart, Next, Observer, Options, Outcome, Profile, Statistics, Watcher};
use mcc_target::{Core, Opcode, Reg};
use mcc_timing::{Addresses, Cost, Link, Model};
use std::collections::BTreeSet;
use std::sync::atomic::Ordering;
use std::time::Instant;

/// Instructions between looks at the deadline and the cancel flag: about a millisecond's worth.
const POLL_INTERVAL: u64 = 1 << 18;

/// Why the fast loop returned.
enum Event {
    /// The block at the program counter has to be found or decoded.
    NewBlock,
    /// The next block would take the count of instructions past the point given.
    Pause,
    /// The block just counted ends with this instruction, at this address. It has yet to take effect.
    System(Operation, u64),
    /// The block at the program counter trapped after this many instructions.
    Trap(usize, Trap),
    /// The inspector has ended the run.
    Stopped,
}

/// How a run ends.
pub(crate) enum Ending {
    Exit(u8),
    Crash(Cause),
}

/// What a program runs on, beyond the hart and its memory.
pub(crate) trait Platform {
    /// Has its turn between two blocks. It gives the number of instructions that may run before the next.
    fn attend(&mut self, machine: &mut Machine) -> Result<u64, Ending>;

    /// Carries out the system instruction at `address`. The program counter is already past it.
    fn system(&mut self, machine: &mut Machine, operation: &Operation, address: u64) -> Result<(), Ending>;

    /// Deals with a trap in the block at the program counter, after `completed` instructions that are
    /// not yet counted.
    fn trap(&mut self, machine: &mut Machine, completed: usize, trap: Trap) -> Result<(), Ending>;

    /// Writes out what is pending, and gives the numbers of the system calls that were missed.
    fn finish(self, machine: &mut Machine) -> BTreeSet<u16>;
}

pub(crate) struct Machine<'a> {
    executable: &'a Executable<'a>,
    options: &'a Options<'a>,
    observer: Observer<'a>,
    pub cpu: Cpu,
    pub memory: Memory,
    pub code: Code<'a>,
    timer: Option<Timer<'a>>,
    pub calls: CallStack,
    call_costs: Option<CallCosts>,
    pub instructions: u64,
    /// For an inspector, what the last block took.
    last_cost: Cost,
    profile: Profile,
}

impl<'a> Machine<'a> {
    pub fn new(
        executable: &'a Executable<'a>,
        options: &'a Options<'a>,
        observer: Observer<'a>,
        mut memory: Memory,
        stack_pointer: u64,
    ) -> Machine<'a> {
        let timer =
            options.core.map(|core| Timer::new(core, executable, options.board.is_some(), &mut memory));
        let mut code = Code::new(options.core);
        if matches!(&observer, Observer::Inspector(inspector) if inspector.wants_single_steps()) {
            code.longest = 1;
        }
        Machine {
            executable,
            options,
            observer,
            cpu: Cpu::new(executable.entry & !1, stack_pointer),
            memory,
            code,
            timer,
            calls: CallStack::default(),
            call_costs: options.counts_calls.then(CallCosts::default),
            instructions: 0,
            last_cost: Cost::default(),
            profile: Profile::default(),
        }
    }

    pub fn run(mut self, mut platform: impl Platform) -> Outcome {
        let Err(ending) = self.run_to_end(&mut platform);
        let (status, crash) = match ending {
            Ending::Exit(status) => (status, None),
            Ending::Crash(cause) => {
                let addresses: Vec<_> = std::iter::once(self.cpu.pc).chain(self.calls.call_sites()).collect();
                (128 + cause.signal(), Some(Crash::new(cause, &addresses, self.executable)))
            }
        };
        let missing_system_calls = platform.finish(&mut self);
        self.discard_code();
        if let Some(timer) = &self.timer {
            self.profile.add_misses(timer.log.finish(self.executable));
        }
        let now = self.cycles();
        self.profile.calls = self.call_costs.take().map(|costs| costs.finish(now)).unwrap_or_default();
        let statistics = Statistics::new(&self.profile, self.executable, self.options.core);
        let profile = self.profile.as_linked(self.executable.base);
        Outcome { status, crash, statistics, profile, missing_system_calls }
    }

    fn run_to_end(&mut self, platform: &mut impl Platform) -> Result<std::convert::Infallible, Ending> {
        let limit = self.options.max_instructions.unwrap_or(u64::MAX);
        let mut next_poll = POLL_INTERVAL;
        loop {
            let allowed = platform.attend(self)?;
            // However soon the platform wants its next turn, one block must run first.
            let length = self.code.recent(self.cpu.pc).map_or(0, |block| block.operations.len());
            let next_turn = self.instructions.saturating_add(allowed.max(length as u64));
            let pause = limit.min(next_poll).min(next_turn);
            self.memory.logs_writes = false;
            let event = self.run_blocks(pause);
            self.memory.logs_writes = matches!(self.observer, Observer::Inspector(_));
            match event {
                Event::NewBlock => self.prepare_block().or_else(|trap| platform.trap(self, 0, trap))?,
                Event::System(operation, address) => match operation.opcode {
                    Opcode::Fence => {}
                    Opcode::FenceI => {
                        self.discard_code();
                        self.poll()?;
                    }
                    _ => platform.system(self, &operation, address)?,
                },
                Event::Trap(completed, trap) => platform.trap(self, completed, trap)?,
                Event::Stopped => return Err(Ending::Crash(Cause::Cancelled)),
                Event::Pause if pause == limit => self.run_up_to(limit, platform)?,
                Event::Pause if pause == next_poll => {
                    next_poll = self.instructions + POLL_INTERVAL;
                    self.poll()?;
                }
                Event::Pause => {}
            }
        }
    }

    #[inline(never)]
    fn run_blocks(&mut self, pause: u64) -> Event {
        loop {
            let Some(block) = self.code.recent(self.cpu.pc) else { return Event::NewBlock };
            let length = block.operations.len();
            if self.instructions + length as u64 > pause {
                return Event::Pause;
            }
            if block.starts_allocator
                && let Some(timer) = &mut self.timer
            {
                timer.log.allocations.enter(&self.cpu, &self.calls);
            }
            let stack_pointer = self.cpu[Reg::SP];
            let flow = if let Observer::Inspector(inspector) = &mut self.observer {
                let Some(number) = block.number else { return Event::NewBlock };
                let mut hart = Hart {
                    cpu: &mut self.cpu,
                    memory: &mut self.memory,
                    calls: &self.calls,
                    operations: &block.operations,
                    end: block.end,
                    cycles: self.timer.as_ref().map_or(self.instructions, |timer| timer.model.cycles()),
                    last_cost: &self.last_cost,
                    flow: Flow::Continue(block.end),
                };
                match inspector.run_block(number, &mut hart) {
                    Next::Onward => hart.flow,
                    Next::Jump(target) => {
                        self.cpu.pc = target;
                        continue;
                    }
                    Next::Stop => return Event::Stopped,
                }
            } else {
                self.cpu.run(&block.operations, block.end, &mut self.memory)
            };
            let (next, is_system) = match flow {
                Flow::Continue(next) => (next, false),
                Flow::System => (block.end, true),
                Flow::Trap(completed, trap) => return Event::Trap(completed, trap),
            };
            self.cpu.pc = next;
            self.instructions += length as u64;
            block.runs += 1;
            block.taken += u64::from(next != block.end);
            if let Some(timer) = &mut self.timer {
                if block.number.is_some() {
                    let earlier = std::mem::take(&mut block.cost);
                    timer.time(block, &self.cpu, &mut self.memory, &self.calls);
                    self.last_cost = block.cost;
                    block.cost += &earlier;
                } else {
                    timer.time(block, &self.cpu, &mut self.memory, &self.calls);
                }
                if let Some(costs) = &mut self.call_costs {
                    let (stack_pointer, now) = (self.cpu[Reg::SP], timer.model.cycles());
                    let site = block.address_of(length - 1);
                    let is_jump = matches!(block.operations[length - 1].opcode, Opcode::Jal | Opcode::Jalr);
                    match block.link {
                        Link::Call => costs.call(site, next, false, stack_pointer, now),
                        Link::Return => costs.unwind_to(stack_pointer, now),
                        Link::None if is_jump && self.executable.enters_other_function(site, next) => {
                            costs.call(site, next, true, stack_pointer, now);
                        }
                        Link::None => {}
                    }
                }
            }
            if let Observer::Watcher(watcher) = &mut self.observer {
                show_run(block, &self.cpu, Some(stack_pointer), self.executable.base, watcher);
            }
            match block.link {
                Link::Call => self.calls.call(block.address_of(length - 1), self.cpu[Reg::SP]),
                Link::Return => self.calls.unwind_to(self.cpu[Reg::SP]),
                Link::None if is_system => {
                    return Event::System(block.operations[length - 1], block.address_of(length - 1));
                }
                Link::None => {}
            }
        }
    }

    fn prepare_block(&mut self) -> Result<(), Trap> {
        if self.code.is_full() {
            self.discard_code();
        }
        self.code.prepare(self.cpu.pc, &mut self.memory)?;
        if let (Some(timer), Some(block)) = (&self.timer, self.code.recent(self.cpu.pc)) {
            block.starts_allocator = timer.log.allocations.is_allocator(block.start);
        }
        if let Observer::Inspector(inspector) = &mut self.observer
            && self.code.recent(self.cpu.pc).is_some_and(|block| block.number.is_none())
        {
            let number = inspector.prepare(&self.code.instructions(self.cpu.pc, &mut self.memory));
            self.code.recent(self.cpu.pc).expect("it has just been prepared").number = Some(number);
        }
        Ok(())
    }

    pub fn discard_code(&mut self) {
        if let Observer::Inspector(inspector) = &mut self.observer {
            inspector.forget_blocks();
        }
        for block in self.code.take_blocks() {
            self.profile.add_block(&block, self.executable);
        }
    }

    /// The cycles so far. Without a core, each instruction takes one.
    pub fn cycles(&self) -> u64 {
        self.timer.as_ref().map_or(self.instructions, |timer| timer.model.cycles())
    }

    /// Counts the first instructions of the current block, untimed, and moves on past them.
    pub fn count_part_of_block(&mut self, length: usize) {
        if let Some(block) = self.code.recent(self.cpu.pc) {
            self.profile.add_runs(block, length, 1, self.executable);
            self.instructions += length as u64;
            self.cpu.pc = block.address_of(length);
        }
    }

    /// The same, but timed. Only whole blocks can be timed, so from now on the block ends there.
    pub fn time_part_of_block(&mut self, length: usize) {
        let Some(block) = self.code.shorten(self.cpu.pc, length, &mut self.memory) else {
            return self.count_part_of_block(length);
        };
        self.cpu.pc = block.end;
        self.instructions += length as u64;
        block.runs += 1;
        if let Some(timer) = &mut self.timer {
            timer.time(block, &self.cpu, &mut self.memory, &self.calls);
        }
        if let Observer::Watcher(watcher) = &mut self.observer {
            show_run(block, &self.cpu, None, self.executable.base, watcher);
        }
    }

    /// Runs as much of the current block as the limit allows, which is never all of it.
    fn run_up_to(&mut self, limit: u64, platform: &mut impl Platform) -> Result<(), Ending> {
        let allowed = (limit - self.instructions) as usize;
        if let Some(block) = self.code.recent(self.cpu.pc)
            && let Flow::Trap(completed, trap) =
                self.cpu.run(&block.operations[..allowed], block.end, &mut self.memory)
        {
            return platform.trap(self, completed, trap);
        }
        self.count_part_of_block(allowed);
        Err(Ending::Crash(Cause::InstructionLimit(limit)))
    }

    /// Ends the run if it is cancelled or out of time.
    pub fn poll(&self) -> Result<(), Ending> {
        if self.options.cancel.is_some_and(|cancel| cancel.load(Ordering::Relaxed)) {
            Err(Ending::Crash(Cause::Cancelled))
        } else if self.options.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Ending::Crash(Cause::Deadline))
        } else {
            Ok(())
        }
    }
}

/// The core that a run is timed on, and the misses so far.
struct Timer<'a> {
    executable: &'a Executable<'a>,
    model: Model<'a>,
    log: MissLog<'a>,
}

impl<'a> Timer<'a> {
    fn new(core: &'a Core, executable: &'a Executable<'a>, is_board: bool, memory: &mut Memory) -> Timer<'a> {
        let has_caches = core.caches().is_some();
        if has_caches && !is_board {
            memory.watch_pages();
        }
        Timer {
            executable,
            model: Model::new(core, if is_board { Addresses::Physical(RAM) } else { Addresses::Virtual }),
            log: if has_caches { MissLog::new(executable) } else { MissLog::default() },
        }
    }

    /// Times the run of `block` that has just led to the program counter.
    #[inline(always)]
    fn time(&mut self, block: &mut Block, cpu: &Cpu, memory: &mut Memory, calls: &CallStack) {
        if let Some(changes) = memory.changed_pages.as_mut().filter(|changes| !changes.is_empty()) {
            for (page, change) in changes.drain(..) {
                self.model.change_page(page, change);
            }
        }
        let Some(timing) = &block.timing else { return };
        for miss in self.model.run(timing, &cpu.facts, cpu.pc, &mut block.cost) {
            self.log.add(miss, calls, self.executable);
        }
        if block.link == Link::Return {
            self.log.allocations.leave(cpu, memory);
        }
    }
}

/// Tells the watcher of a run of `block`, which began with `stack_pointer` if that is known.
fn show_run(block: &Block, cpu: &Cpu, mut stack_pointer: Option<u64>, base: u64, watcher: &mut Watcher) {
    for (index, operation) in block.operations.iter().enumerate() {
        let address = cpu.facts[index];
        let is_below_stack = stack_pointer.is_some_and(|top| (STACK_BOTTOM..top).contains(&address));
        let accessed = operation.opcode.memory_width().map(|size| Accessed {
            address,
            size,
            is_store: !matches!(operation.opcode.effect(), mcc_target::Effect::Load),
            is_below_stack,
        });
        stack_pointer = stack_pointer.and_then(|before| operation.stack_pointer_after(before));
        watcher(block.address_of(index).wrapping_sub(base), accessed);
    }
}
