//! Integrated prepass scheduling (`ips`): two schedulers, and a count of registers to switch between them.
//!
//! AVLREG starts at the number of registers less the values live into the block. It falls with each
//! birth and rises with each death. While it is above a threshold, *CSP* (code scheduling for
//! pipelines) picks as `pre` does. Otherwise *CSR* (code scheduling for registers) takes the node
//! that frees most registers, even if that stalls; and if every node needs one more, it goes on
//! with an expression that has been started rather than start another.
//!
//!   CSP: `a = load; b = load; c = load; x = a * a; ...`   CSR: `a = load; x = a * a; b = load; ...`
//!
//! Each register class has its own AVLREG, and CSR counts only the classes that are short.
//! Needs: a function that is not yet allocated.
//! Weakness: it reacts only when registers are nearly gone, with many chains already started.
//! Source: after Goodman and Hsu, *Code Scheduling and Register Allocation in Large Basic Blocks*.

use crate::pressure::{Counts, Lifetimes, Pressure, supply};
use mcc_mir::{Function, Log, VReg};
use mcc_sched::critical_path::CriticalPath;
use mcc_sched::{Candidate, Graph, Node, Picker, Region, schedule_blocks};
use mcc_target::{PerClass, RegClass, Target};

/// With no more registers available than this, CSR takes over.
const THRESHOLD: i32 = 2;

/// Schedules every block of `function`.
pub fn schedule(function: &mut Function, target: &Target, log: &mut Log) {
    schedule_blocks(function, target.core, &mut Ips::new(function, target), log);
}

pub(crate) struct Ips<'a> {
    by_latency: CriticalPath<'a>,
    pub lifetimes: Lifetimes,
    pressure: Pressure,
    /// The registers that the counted values may have.
    pub limit: Counts,
    issued: Vec<bool>,
}

impl<'a> Ips<'a> {
    pub fn new(function: &Function, target: &Target<'a>) -> Ips<'a> {
        Ips {
            by_latency: CriticalPath::new(target.core),
            lifetimes: Lifetimes::new(function),
            pressure: Pressure::default(),
            limit: supply(target),
            issued: Vec::new(),
        }
    }

    /// Prepares for a region in which only the `counted` registers change AVLREG.
    pub fn begin_counting(&mut self, region: &Region, graph: &Graph, counted: impl Fn(VReg) -> bool) {
        self.by_latency.begin(region, graph);
        self.lifetimes.load(region, counted);
        self.pressure.restart(&self.lifetimes);
        self.issued.clear();
        self.issued.resize(graph.node_count(), false);
    }

    /// Whether `node` computes the last operand that a partly computed expression lacks.
    fn continues_expression(&self, node: Node) -> bool {
        let Lifetimes { values, reads, writes, .. } = &self.lifetimes;
        writes[node].iter().flat_map(|&result| &values[result].readers).any(|&reader| {
            let others = reads[reader].iter().filter_map(|&operand| values[operand].writer);
            let mut others = others.filter(|&writer| writer != node).peekable();
            others.peek().is_some() && others.all(|writer| self.issued[writer])
        })
    }

    fn pick_for_registers(
        &mut self,
        graph: &Graph,
        candidates: &[Candidate],
        is_short: PerClass<bool>,
    ) -> (usize, &'static str) {
        let growth = |node| {
            let change = self.pressure.change(&self.lifetimes, node);
            RegClass::ALL.into_iter().filter(|&class| is_short[class]).map(|class| change[class]).sum::<i32>()
        };
        let nodes = || candidates.iter().map(|candidate| candidate.node);
        let least = nodes().map(growth).min().expect("there is a candidate");
        if least <= 0 {
            let (index, _) = self.by_latency.pick_among(graph, candidates, |node| growth(node) == least);
            return (
                index,
                if least < 0 { "CSR: it frees most registers" } else { "CSR: it needs no more registers" },
            );
        }
        let ranks = nodes().map(|node| (!self.continues_expression(node), node));
        let (is_new, chosen) = ranks.min().expect("there is a candidate");
        let (index, _) = self.by_latency.pick_among(graph, candidates, |node| node == chosen);
        (
            index,
            if is_new { "CSR: it starts the first expression" } else { "CSR: it continues an expression" },
        )
    }
}

impl Picker for Ips<'_> {
    fn begin(&mut self, region: &Region, graph: &Graph) {
        self.begin_counting(region, graph, |_| true);
    }

    fn pick(&mut self, graph: &Graph, candidates: &[Candidate]) -> (usize, &'static str) {
        let is_short = PerClass::from_fn(|class| self.limit[class] - self.pressure.live[class] <= THRESHOLD);
        let (index, reason) = if is_short.0.contains(&true) && candidates.len() > 1 {
            self.pick_for_registers(graph, candidates, is_short)
        } else {
            self.by_latency.pick(graph, candidates)
        };
        self.pressure.issue(&self.lifetimes, candidates[index].node);
        self.issued[candidates[index].node] = true;
        (index, reason)
    }
}
