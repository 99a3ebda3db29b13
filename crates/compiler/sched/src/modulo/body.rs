//! A loop of one block, in the form that pipelining works on.
//!
//! Each value has one register, named by the node that writes it. A parameter of the block shares
//! that of its next value, so reading it means reading what the last trip wrote. Where the two must
//! be live together, a copy parts them, as it would in the allocator.

use crate::graph::Node;
use crate::operation::operation_with;
use mcc_mir::{Block, Function, Immediate, Inst, Liveness, Op, Operand, VReg, rename};
use mcc_target::{Opcode, PerClass, fits_immediate};
use mcc_timing::Operation;
use rustc_hash::{FxHashMap, FxHashSet};

/// Dependences through memory are found pair by pair.
const MOST_INSTS: usize = 256;

pub(super) struct Body {
    pub header: Block,
    /// The block on the back edge, which only jumps.
    pub latch: Block,
    pub exit: Block,
    pub goes_round_if_taken: bool,
    /// The last is the branch. No instruction reads a parameter any more.
    pub insts: Vec<Inst>,
    pub operations: Vec<Operation>,
    /// For each parameter, the node whose register it shares.
    pub carried: Vec<Node>,
    /// The registers that are read after the loop, each with the node that holds its value.
    pub results: Vec<(Node, VReg)>,
    /// For each access through a stepping pointer, that pointer.
    pub cursors: Vec<Option<Cursor>>,
    /// How many values the loop reads but does not write.
    pub invariants: PerClass<i32>,
    writers: FxHashMap<VReg, Node>,
}

/// A pointer that each trip advances by a constant. An access through it may pass the advance in
/// either direction, and make up for that in its offset.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    pub advance: Node,
    pub stride: i64,
    /// The access's offset from the pointer as it was when its trip began.
    pub offset: i64,
}

/// The latch and the exit of `header`, if it is a whole loop.
pub(super) fn ends(function: &Function, header: Block) -> Option<(Block, Block)> {
    let &[first, second] = &function[header].successors[..] else { return None };
    let is_latch = |block: Block| function[block].successors[..] == [header];
    let is_branch = matches!(function[header].terminator().op, Op::Machine(_));
    [(first, second), (second, first)]
        .into_iter()
        .find(|ends| is_branch && is_latch(ends.0) && !is_latch(ends.1))
}

/// Says why the loop cannot be pipelined, if its code rules that out.
fn admit(function: &Function, header: Block, latch: Block) -> Result<(), &'static str> {
    let insts = &function[header].insts;
    if function[latch].insts.len() > 1 {
        Err("its back edge has code")
    } else if insts.len() > MOST_INSTS {
        Err("it is too long")
    } else {
        insts.iter().find_map(obstacle).map_or(Ok(()), Err)
    }
}

fn obstacle(inst: &Inst) -> Option<&'static str> {
    match inst.op {
        Op::Call(_) => Some("it calls a function"),
        Op::Spill | Op::Reload => Some("it has spill code"),
        _ if inst.has_hidden_effect() => Some("it has an atomic, a fence or a trap"),
        Op::Machine(opcode) if opcode.memory_width().is_some() => {
            inst.memory.is_none_or(|memory| memory.access.volatile).then_some("it has a volatile access")
        }
        _ => None,
    }
}

/// The register that `inst` adds a constant to, and that constant.
pub(super) fn as_sum(inst: &Inst) -> Option<(VReg, i64)> {
    match (inst.op, inst.immediate) {
        (Op::Machine(Opcode::Addi), Immediate::Int(number)) => Some((inst.used().next()?, number)),
        _ => None,
    }
}

/// The base register of a load or store that has one, and its offset.
pub(super) fn as_access(inst: &Inst) -> Option<(VReg, i64)> {
    match (inst.memory, inst.immediate) {
        (Some(_), Immediate::Int(offset)) => Some((inst.uses()[0].vreg.expand()?, offset)),
        _ => None,
    }
}

impl Body {
    /// The loop at `header`, or why it cannot be pipelined. It adds registers to `function`, and no more.
    pub fn new(function: &mut Function, header: Block, liveness: &Liveness) -> Result<Body, &'static str> {
        let (latch, exit) = ends(function, header).ok_or("it is not a loop of one block")?;
        admit(function, header, latch)?;
        let (mut insts, parameters) = (function[header].insts.clone(), function[header].parameters.clone());
        let nexts = own_next_values(function, &mut insts, function[latch].terminator().used().collect());
        let mut kept = FxHashMap::default();
        for (&parameter, &next) in parameters.iter().zip(&nexts) {
            let is_result = liveness.live_in(exit).contains(&parameter);
            kept.extend(
                keep_old_value(function, &mut insts, parameter, next, is_result).map(|old| (parameter, old)),
            );
        }

        let writers: FxHashMap<VReg, Node> = insts
            .iter()
            .enumerate()
            .filter_map(|(node, inst)| Some((inst.defined().next()?, node)))
            .collect();
        let carried: Vec<Node> = nexts.iter().map(|next| writers[next]).collect();
        let cursors = insts.iter().map(|inst| cursor(&insts, inst, &parameters, &carried)).collect();
        let shared: FxHashMap<VReg, VReg> = parameters.iter().copied().zip(nexts).collect();
        for operand in insts.iter_mut().flat_map(Inst::uses_mut) {
            operand.vreg = operand.vreg.map(|vreg| *shared.get(&vreg).unwrap_or(&vreg)).into();
        }
        let holder = |vreg: &VReg| Some((*writers.get(kept.get(vreg).unwrap_or(vreg))?, *vreg));
        let results = liveness.live_in(exit).iter().filter_map(holder).collect();

        let invariants = count_invariants(function, &insts, &writers);
        let number = |operand: Operand| writers.get(&operand.vreg.expand()?).map(|&node| node as u32);
        let operations = insts.iter().map(|inst| operation_with(function, inst, number)).collect();
        let goes_round_if_taken = function[header].successors[0] == latch;
        Ok(Body {
            header,
            latch,
            exit,
            goes_round_if_taken,
            insts,
            operations,
            carried,
            results,
            cursors,
            invariants,
            writers,
        })
    }

    pub fn branch(&self) -> Node {
        self.insts.len() - 1
    }

    /// The node that writes `vreg`, unless it is invariant.
    pub fn writer(&self, vreg: VReg) -> Option<Node> {
        self.writers.get(&vreg).copied()
    }

    /// The nodes whose registers `node` reads. Those from itself on were written by the last trip.
    pub fn sources(&self, node: Node) -> impl Iterator<Item = Node> {
        self.operations[node].inputs.iter().map(|input| input.register as Node)
    }

    /// Turns the registers that are `live` after the nodes of `order` into those live before them.
    pub fn live_before(&self, order: &[Node], live: &mut [bool]) {
        for &node in order.iter().rev() {
            live[node] = false;
            for source in self.sources(node) {
                live[source] = true;
            }
        }
    }
}

/// How many registers of each class `insts` read without a writer among them.
fn count_invariants(function: &Function, insts: &[Inst], writers: &FxHashMap<VReg, Node>) -> PerClass<i32> {
    let outside: FxHashSet<_> =
        insts.iter().flat_map(Inst::used).filter(|it| !writers.contains_key(it)).collect();
    let mut counts = PerClass::all(0);
    for vreg in outside {
        counts[function[vreg].class] += 1;
    }
    counts
}

fn copy_of(function: &mut Function, vreg: VReg, beside: &Inst) -> (VReg, Inst) {
    let copy = function.add_vreg(function[vreg].class, function[vreg].variable);
    (copy, Inst { id: beside.id, ..Inst::copy(copy, vreg, beside.site) })
}

/// Gives each parameter a next value that an instruction of the loop writes for it alone.
fn own_next_values(function: &mut Function, insts: &mut Vec<Inst>, mut nexts: Vec<VReg>) -> Vec<VReg> {
    for index in 0..nexts.len() {
        let (next, last) = (nexts[index], insts.len() - 1);
        if nexts[..index].contains(&next) || insts.iter().flat_map(Inst::defined).all(|vreg| vreg != next) {
            let copy;
            (nexts[index], copy) = copy_of(function, next, &insts[last]);
            insts.insert(last, copy);
        }
    }
    nexts
}

/// Copies `parameter` before `next` overwrites it, if anything needs it later. Returns the copy.
fn keep_old_value(
    function: &mut Function,
    insts: &mut Vec<Inst>,
    parameter: VReg,
    next: VReg,
    is_result: bool,
) -> Option<VReg> {
    let writer =
        insts.iter().position(|inst| inst.defined().eq([next])).expect("each next value has a writer");
    // An access through a cursor will use the new value instead.
    let stride = as_sum(&insts[writer]).filter(|sum| sum.0 == parameter).map(|sum| sum.1);
    let exempt = |inst: &Inst| {
        let access = as_access(inst).filter(|access| access.0 == parameter);
        usize::from(access.zip(stride).is_some_and(|((_, offset), stride)| can_shift(offset, stride)))
    };
    let needs_old = |inst: &Inst| inst.uses()[exempt(inst)..].iter().any(|it| it.vreg == parameter.into());
    if !is_result && !insts[writer + 1..].iter().any(needs_old) {
        return None;
    }
    let (old, copy) = copy_of(function, parameter, &insts[writer]);
    for inst in &mut insts[writer + 1..] {
        let skipped = exempt(inst);
        rename(&mut inst.uses_mut()[skipped..], parameter, old);
    }
    insts.insert(writer, copy);
    Some(old)
}

/// Whether an access still reaches `offset` however far its pointer runs ahead.
fn can_shift(offset: i64, stride: i64) -> bool {
    fits_immediate(offset) && fits_immediate(offset - stride * i64::from(super::MOST_STAGES))
}

fn cursor(insts: &[Inst], access: &Inst, parameters: &[VReg], carried: &[Node]) -> Option<Cursor> {
    let (base, offset) = as_access(access)?;
    parameters.iter().zip(carried).find_map(|(&parameter, &advance)| {
        let (_, stride) = as_sum(&insts[advance]).filter(|sum| sum.0 == parameter)?;
        let is_next = insts[advance].defined().eq([base]);
        let offset = if is_next { offset + stride } else { offset };
        ((is_next || base == parameter) && can_shift(offset, stride)).then_some(Cursor {
            advance,
            stride,
            offset,
        })
    })
}
