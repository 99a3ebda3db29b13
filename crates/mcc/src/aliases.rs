//! Checks what the schedulers were told about memory against the addresses of a real run.
//!
//! The schedule checkers take each access's alias facts on trust. Here the simulator shows every address.
//! Whenever two accesses touch one byte with no call between them, and one is a store, their facts must
//! allow that. If they do not, either the program has broken C's rules on types or `restrict`, or mcc is wrong.
//! The same goes for an access below the stack pointer, which works until a signal comes.

use crate::study::Studied;
use crate::{Engine, Error, Input, Options, Outcome, Result, RunOptions, link, probes, run};
use mcc_driver::Level;
use mcc_driver::strategy::Backend;
use mcc_mir::{Base, Block, Inst, Memory, Op};
use mcc_sim::{Accessed, Observer};
use mcc_source::{Colour, Diagnostic};
use mcc_target::Reg;
use rustc_hash::FxHashMap;

/// Builds the program of `inputs` and runs it in the simulator.
/// Also gives a report of the first two accesses that overlap although the compiler took them to be apart,
/// or else of the first access below the stack pointer.
pub fn check_aliases(
    inputs: &[Input],
    options: &Options,
    how: &RunOptions,
) -> Result<(Outcome, Option<String>)> {
    let mut options = options.clone();
    (options.driver.study, options.driver.make_profile) = (true, false);
    let objects = link::objects(inputs, &options)?;
    let executable = link::link(&objects, &options)?;

    let mut by_number = FxHashMap::default();
    for studied in objects.iter().filter_map(|object| object.contents.study.as_deref()) {
        for (history, key) in &studied.study.histories {
            for (block, data) in &history.latest().blocks {
                for (position, inst) in data.insts.iter().enumerate() {
                    let site = Site { studied, function: *key, block, position, inst };
                    by_number.insert((*key, inst.id.as_u32()), site);
                }
            }
        }
    }
    let file = object::File::parse(&executable.bytes[..]).map_err(Error::internal)?;
    let probes = probes::list(&file);
    let sites: FxHashMap<u64, &Site> =
        probes.iter().filter_map(|it| Some((it.address, by_number.get(&(it.key, it.number))?))).collect();

    let level = options.driver.level;
    let may_speculate =
        level == Level::O3 || options.driver.backend.names() != Backend::for_level(level).names();
    let mut watcher = Watcher { may_speculate, ..Watcher::default() };
    let mut watch = |address, accessed: Option<Accessed>| {
        if let Some(site) = sites.get(&address) {
            watcher.reach(site);
        }
        if let Some(accessed) = accessed {
            watcher.access(accessed);
        }
    };
    let how = RunOptions { engine: Engine::Simulator, board: options.board(), ..how.clone() };
    let outcome = run::observed(&executable.bytes, &how, Observer::Watcher(&mut watch))?;
    let conflict = watcher.conflict.map(|(first, second)| report(first, second));
    Ok((outcome, conflict.or_else(|| watcher.below_stack.map(report_below_stack))))
}

/// One instruction of finished machine IR.
struct Site<'a> {
    studied: &'a Studied,
    function: u64,
    block: Block,
    position: usize,
    inst: &'a Inst,
}

impl Site<'_> {
    fn is_store(&self) -> bool {
        matches!(self.inst.op, Op::Machine(opcode) if opcode.is_store())
    }

    fn kind(&self) -> &'static str {
        if self.is_store() { "store" } else { "load" }
    }

    /// Whether no access moves past it. Memory may be freed and used again here.
    fn is_fence(&self) -> bool {
        let moves_stack = self.inst.defined_registers().contains(Reg::SP);
        moves_stack || matches!(self.inst.op, Op::Call(_) | Op::TailCall | Op::Return)
    }
}

/// One run of a load or a store.
#[derive(Clone, Copy)]
struct Touch<'a> {
    site: &'a Site<'a>,
    facts: Memory,
    /// The number of the run of its block.
    visit: u64,
}

impl Touch<'_> {
    /// A variable may be loaded before a loop that turns out not to use it, and that breaks no promise of
    /// `restrict`. Such a load has no type.
    fn may_be_ignored_by(&self, other: &Touch) -> bool {
        !self.site.is_store()
            && self.facts.access == self.facts.access.untyped()
            && matches!(
                (self.facts.object.base, other.facts.object.base),
                (Base::Symbol(_), Base::Exclusive(_))
            )
    }
}

#[derive(Default)]
struct Watcher<'a> {
    /// Whether a scheduler may have moved the load of a variable to a path that does not use it.
    may_speculate: bool,
    current: Option<&'a Site<'a>>,
    /// Counts the blocks that have started.
    visit: u64,
    /// The first visit since the last fence. Earlier touches are forgotten.
    first_visit: u64,
    /// For each byte, the last store to it and the loads since.
    touches: FxHashMap<u64, Vec<Touch<'a>>>,
    /// The access of `current`, until its address is seen.
    awaited: Option<Memory>,
    conflict: Option<(&'a Site<'a>, &'a Site<'a>)>,
    below_stack: Option<&'a Site<'a>>,
}

impl<'a> Watcher<'a> {
    fn reach(&mut self, site: &'a Site<'a>) {
        let Some(last) = self.current.replace(site) else {
            self.awaited = site.inst.memory;
            return;
        };
        // A signal handler starts without a call.
        let is_fenced = last.is_fence() || last.function != site.function;
        if is_fenced || last.block != site.block || last.position >= site.position {
            self.visit += 1;
        }
        if is_fenced {
            self.first_visit = self.visit;
        }
        self.awaited = site.inst.memory;
    }

    fn access(&mut self, Accessed { address, is_below_stack, .. }: Accessed) {
        let (Some(site), Some(mut facts)) = (self.current, self.awaited.take()) else { return };
        if is_below_stack {
            self.below_stack.get_or_insert(site);
        }
        // On such a path the variable may have any type.
        if self.may_speculate
            && !site.is_store()
            && matches!(facts.object.base, Base::Symbol(_) | Base::Slot(_))
        {
            facts.access = facts.access.untyped();
        }
        let touch = Touch { site, facts, visit: self.visit };
        for byte in (0..facts.access.size()).map(|offset| address.wrapping_add(offset.into())) {
            let touches = self.touches.entry(byte).or_default();
            touches.retain(|touch| touch.visit >= self.first_visit);
            for earlier in touches.iter().filter(|earlier| site.is_store() || earlier.site.is_store()) {
                // The names of pointers mean something only within one run of a block.
                let is_allowed = if earlier.visit == self.visit {
                    earlier.facts.may_overlap(&facts, site.is_store())
                } else {
                    earlier.facts.may_share_object(&facts, site.is_store())
                };
                if !is_allowed && !earlier.may_be_ignored_by(&touch) && !touch.may_be_ignored_by(earlier) {
                    self.conflict.get_or_insert((earlier.site, site));
                }
            }
            touches.retain(|touch| !site.is_store() && !std::ptr::eq(touch.site, site));
            touches.push(touch);
        }
    }
}

fn report(first: &Site, second: &Site) -> String {
    let kind = Site::kind;
    let message =
        format!("this {} overlaps an earlier {}, which was taken to be elsewhere", kind(second), kind(first));
    let diagnostic = Diagnostic::error(second.inst.site.span, message)
        .with_label(first.inst.site.span, format!("the earlier {}", kind(first)))
        .with_help("check for a wrong `restrict`, an index out of bounds, or an object read as another type");
    second.studied.sources.render(&diagnostic, Colour::Off)
}

fn report_below_stack(site: &Site) -> String {
    let diagnostic =
        Diagnostic::error(site.inst.site.span, format!("this {} is below the stack pointer", site.kind()))
            .with_help("check for a pointer to a variable of a function that has returned");
    site.studied.sources.render(&diagnostic, Colour::Off)
}
