//! The dependences of a loop. An edge with a *distance* of d leads to the trip d later, so at an
//! interval of I cycles it asks that `time(to) + d * I >= time(from) + latency`.
//!
//! An edge with no distance leads forwards in the body's order.

use super::MOST_STAGES;
use super::body::{Body, as_access, as_sum};
use crate::graph::Node;
use mcc_mir::Immediate;
use mcc_target::Core;
use mcc_timing::{Need, is_alu};

#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub from: Node,
    pub to: Node,
    latency: i32,
    distance: i32,
}

impl Edge {
    /// The least that `to` comes after `from`, both counted from the start of their own trips.
    pub fn gap(self, interval: i32) -> i32 {
        self.latency - self.distance * interval
    }
}

pub(super) struct Dependences {
    /// The edges out of each node.
    pub after: Vec<Vec<Edge>>,
    /// The edges into each node.
    pub before: Vec<Vec<Edge>>,
}

/// Where an access is in trip t: `stride * t + offset` bytes from `root`.
#[derive(Clone, Copy)]
struct Place {
    root: Root,
    /// `None` if the root changes in some other way.
    stride: Option<i64>,
    offset: i64,
}

#[derive(Clone, Copy, PartialEq)]
enum Root {
    /// A register, and whether that is as the last trip left it.
    Register(mcc_mir::VReg, bool),
    /// A slot or symbol.
    Named(Immediate),
    /// Like no other.
    Access(Node),
}

impl Dependences {
    pub fn new(body: &Body, core: &Core) -> Dependences {
        let none = vec![Vec::new(); body.insts.len()];
        let mut dependences = Dependences { after: none.clone(), before: none };
        dependences.add_register_edges(body, core);
        dependences.add_memory_edges(body);
        dependences
    }

    fn add(&mut self, from: Node, to: Node, latency: u32, distance: i32) {
        let edge = Edge { from, to, latency: latency as i32, distance };
        self.after[from].push(edge);
        self.before[to].push(edge);
    }

    fn add_register_edges(&mut self, body: &Body, core: &Core) {
        let is_wanted_early = wanted_early(body);
        for (node, operation) in body.operations.iter().enumerate() {
            for input in &operation.inputs[usize::from(body.cursors[node].is_some())..] {
                let writer = input.register as Node;
                let timing = core.timing(body.operations[writer].class);
                let is_late =
                    input.need != Need::Early && !(is_alu(operation.class) && is_wanted_early[node]);
                let distance = i32::from(writer >= node);
                self.add(writer, node, if is_late { timing.late } else { timing.early }, distance);
                // The value must be read before the writer runs again.
                self.add(node, writer, 0, 1 - distance);
            }
        }
    }

    fn add_memory_edges(&mut self, body: &Body) {
        let accesses = (0..body.insts.len()).filter(|&node| body.insts[node].memory.is_some());
        let accesses: Vec<(Node, Place)> = accesses.map(|node| (node, place(body, node))).collect();
        for (index, &first) in accesses.iter().enumerate() {
            for &second in &accesses[index + 1..] {
                if !body.insts[first.0].is_store() && !body.insts[second.0].is_store() {
                    continue;
                }
                // Trips that are further apart than there are stages never overlap.
                for (from, to, nearest) in [(first, second, 0), (second, first, 1)] {
                    if let Some(distance) = (nearest..MOST_STAGES).find(|&it| may_meet(body, from, to, it)) {
                        self.add(from.0, to.0, 0, distance);
                    }
                }
            }
        }
    }
}

/// Which results are read early, directly or through ALU instructions. An ALU instruction that starts
/// on a late operand gives a late result, so these wait until their operands are fully there.
fn wanted_early(body: &Body) -> Vec<bool> {
    let mut wanted = vec![false; body.operations.len()];
    // The second sweep follows the values that come round the loop.
    for node in (0..2).flat_map(|_| (0..body.operations.len()).rev()) {
        let operation = &body.operations[node];
        for input in &operation.inputs {
            wanted[input.register as Node] |=
                input.need == Need::Early || (is_alu(operation.class) && wanted[node]);
        }
    }
    wanted
}

fn place(body: &Body, node: Node) -> Place {
    let inst = &body.insts[node];
    let fixed = |root, offset: i32| Place { root: Root::Named(root), stride: Some(0), offset: offset.into() };
    if let Some(cursor) = body.cursors[node] {
        let pointer = body.insts[cursor.advance].defined().next().expect("an advance has a result");
        return Place {
            root: Root::Register(pointer, true),
            stride: Some(cursor.stride),
            offset: cursor.offset,
        };
    }
    let (mut base, mut offset) = match (inst.immediate, as_access(inst)) {
        (Immediate::Slot(slot, offset), _) => return fixed(Immediate::Slot(slot, 0), offset),
        (Immediate::Symbol(symbol, offset), _) => return fixed(Immediate::Symbol(symbol, 0), offset),
        (_, Some(access)) => access,
        (_, None) => return Place { root: Root::Access(node), stride: None, offset: 0 },
    };
    let mut reader = node;
    while let Some(writer) = body.writer(base) {
        match as_sum(&body.insts[writer]) {
            Some((source, added)) if writer < reader => {
                (base, offset, reader) = (source, offset + added, writer)
            }
            sum => {
                let stride = sum.filter(|sum| sum.0 == base).map(|sum| sum.1);
                return Place { root: Root::Register(base, writer >= reader), stride, offset };
            }
        }
    }
    Place { root: Root::Register(base, false), stride: Some(0), offset }
}

/// Whether `first` may touch a byte that `second` touches `distance` trips later.
fn may_meet(body: &Body, first: (Node, Place), second: (Node, Place), distance: i32) -> bool {
    let [a, b] = [first.0, second.0].map(|node| body.insts[node].memory.expect("it is an access"));
    let stride = if distance == 0 { Some(0) } else { first.1.stride };
    match stride.filter(|_| first.1.root == second.1.root) {
        Some(stride) => {
            let gap = second.1.offset + stride * i64::from(distance) - first.1.offset;
            -i64::from(b.access.size()) < gap && gap < i64::from(a.access.size())
        }
        None => a.may_share_object(&b, body.insts[second.0].is_store()),
    }
}
