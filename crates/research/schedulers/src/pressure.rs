//! Register pressure within a region, for both classes.
//!
//! [`Lifetimes`] says which nodes write and read each value, and which values outlive the region.
//! [`Pressure`] follows a schedule as it grows: one more for each birth, one fewer for each death.
//! A result may take the register of an operand that dies, so pressure is counted after each node.
//! In a trace, a branch reads whatever is live on its way out.

use crate::global::Traces;
use cranelift_entity::SecondaryMap;
use mcc_mir::{Block, Function, Liveness, VReg};
use mcc_sched::{Node, Region};
use mcc_target::{PerClass, RegClass, Target};
use smallvec::SmallVec;

/// A figure for each register class.
pub type Counts = PerClass<i32>;

/// How many registers of each class `target` has.
pub fn supply(target: &Target) -> Counts {
    PerClass::from_fn(|class| target.registers.count(class) as i32)
}

/// What one register holds from a write to the last read.
#[derive(Clone, Debug)]
pub struct Value {
    /// Its register class.
    pub class: RegClass,
    /// The node that writes it, unless it was there before the region.
    pub writer: Option<Node>,
    /// The nodes that read it, each once.
    pub readers: SmallVec<[Node; 4]>,
    /// Whether it is still needed after the region.
    pub outlives: bool,
}

impl Value {
    /// Whether it ever occupies a register.
    pub fn is_needed(&self) -> bool {
        self.outlives || !self.readers.is_empty()
    }
}

/// The values of the region that was loaded last.
pub struct Lifetimes {
    /// The liveness of the function before it was scheduled.
    pub liveness: Liveness,
    /// Every value that the region writes or reads.
    pub values: Vec<Value>,
    /// For each node, the indices of the values that it reads.
    pub reads: Vec<SmallVec<[usize; 3]>>,
    /// For each node, the indices of the values that it writes.
    pub writes: Vec<SmallVec<[usize; 1]>>,
    /// The pressure before the first node.
    pub entering: Counts,
    leaving: Counts,
    traces: Traces,
    /// The position of each side exit of the current trace, and where it leads.
    exits: Vec<(usize, Block)>,
    /// The position of each register's last use in a block or trace; past the end if it lives on.
    last_use: SecondaryMap<VReg, Option<(Block, usize)>>,
    /// The value that each register holds, if it was set under the current `stamp`.
    held: SecondaryMap<VReg, (u32, usize)>,
    stamp: u32,
}

impl Lifetimes {
    /// For scheduling the blocks of `function`, which is not yet allocated.
    pub fn new(function: &Function) -> Lifetimes {
        Lifetimes::along(function, Traces::default())
    }

    /// For scheduling its `traces`.
    pub fn along(function: &Function, traces: Traces) -> Lifetimes {
        Lifetimes {
            liveness: Liveness::new(function, &function.cfg()),
            values: Vec::new(),
            reads: Vec::new(),
            writes: Vec::new(),
            entering: PerClass::all(0),
            leaving: PerClass::all(0),
            traces,
            exits: Vec::new(),
            last_use: SecondaryMap::new(),
            held: SecondaryMap::new(),
            stamp: 0,
        }
    }

    /// Finds the values of `region`, among the registers that are `counted`.
    /// Every region of a block must come, in order.
    pub fn load(&mut self, region: &Region, counted: impl Fn(VReg) -> bool) {
        if region.range.start == 0 {
            self.start_block(region, &counted);
        }
        self.stamp += 1;
        self.values.clear();
        self.reads.clear();
        self.writes.clear();
        for (node, inst) in region.insts().iter().enumerate() {
            let mut used: SmallVec<[VReg; 4]> = inst.used().collect();
            if let Ok(exit) = self.exits.binary_search_by_key(&(region.range.start + node), |exit| exit.0) {
                used.extend_from_slice(self.liveness.live_in(self.exits[exit].1));
            }
            let reads = used.into_iter().filter(|&vreg| counted(vreg));
            let reads = reads.filter_map(|vreg| self.read(region, vreg, node)).collect();
            let writes = inst.defined().filter(|&vreg| counted(vreg));
            let writes = writes.map(|vreg| self.add_value(region, vreg, Some(node))).collect();
            self.reads.push(reads);
            self.writes.push(writes);
        }
        self.entering = self.leaving;
        for value in &self.values {
            self.leaving[value.class] += i32::from(value.outlives) - i32::from(value.writer.is_none());
        }
    }

    fn start_block(&mut self, region: &Region, counted: impl Fn(VReg) -> bool) {
        let Region { function, block, .. } = *region;
        let exits = self.traces.exits(function, block, region.block_insts);
        self.exits = exits.map(|exit| (exit.position, exit.target)).collect();
        let mut exits = self.exits.iter().peekable();
        for (position, inst) in region.block_insts.iter().enumerate() {
            let at_exit = exits.next_if(|exit| exit.0 == position).map(|exit| self.liveness.live_in(exit.1));
            for vreg in inst.used().chain(at_exit.into_iter().flatten().copied()) {
                self.last_use[vreg] = Some((block, position));
            }
        }
        let last = self.traces.from(block).last().unwrap_or(block);
        self.liveness.live_out(last).iter().for_each(|&vreg| self.last_use[vreg] = Some((block, usize::MAX)));
        self.leaving = PerClass::all(0);
        for &vreg in self.liveness.live_in(block).iter().chain(&function[block].parameters) {
            let is_used = self.last_use[vreg].is_some_and(|(user, _)| user == block);
            self.leaving[function[vreg].class] += i32::from(is_used && counted(vreg));
        }
    }

    /// The value that `node` finds in `vreg`, unless it has read that already.
    fn read(&mut self, region: &Region, vreg: VReg, node: Node) -> Option<usize> {
        let (stamp, held) = self.held[vreg];
        let index = if stamp == self.stamp { held } else { self.add_value(region, vreg, None) };
        let readers = &mut self.values[index].readers;
        (readers.last() != Some(&node)).then(|| {
            readers.push(node);
            index
        })
    }

    fn add_value(&mut self, region: &Region, vreg: VReg, writer: Option<Node>) -> usize {
        let (stamp, overwritten) = std::mem::replace(&mut self.held[vreg], (self.stamp, self.values.len()));
        if stamp == self.stamp {
            self.values[overwritten].outlives = false;
        }
        let outlives =
            self.last_use[vreg].is_some_and(|(user, at)| user == region.block && at >= region.range.end);
        let class = region.function[vreg].class;
        self.values.push(Value { class, writer, readers: SmallVec::new(), outlives });
        self.values.len() - 1
    }
}

/// The pressure after the nodes issued so far.
#[derive(Clone, Debug, Default)]
pub struct Pressure {
    /// How many values are live.
    pub live: Counts,
    /// For each value, how many readers it is waiting for, and one more if it outlives the region.
    awaited: Vec<usize>,
}

impl Pressure {
    /// Goes back to before the first node.
    pub fn restart(&mut self, lifetimes: &Lifetimes) {
        self.live = lifetimes.entering;
        self.awaited.clear();
        self.awaited.extend(lifetimes.values.iter().map(|it| it.readers.len() + usize::from(it.outlives)));
    }

    /// The births less the deaths if `node` were issued now.
    pub fn change(&self, lifetimes: &Lifetimes, node: Node) -> Counts {
        let mut change = PerClass::all(0);
        for &value in &lifetimes.writes[node] {
            change[lifetimes.values[value].class] += i32::from(self.awaited[value] > 0);
        }
        for &value in &lifetimes.reads[node] {
            change[lifetimes.values[value].class] -= i32::from(self.awaited[value] == 1);
        }
        change
    }

    /// Counts `node` as issued.
    pub fn issue(&mut self, lifetimes: &Lifetimes, node: Node) {
        let change = self.change(lifetimes, node);
        self.live = self.live + change;
        lifetimes.reads[node].iter().for_each(|&value| self.awaited[value] -= 1);
    }
}
