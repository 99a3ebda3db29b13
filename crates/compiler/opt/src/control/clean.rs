//! Tidying the control-flow graph.
//!
//! Four edits are repeated: a branch with one possible outcome becomes a
//! jump; an edge to a block that only jumps on goes straight there; a parameter with one
//! value is replaced by it; and a block with one way in joins the block before it.
//!
//! Source: Cooper and Torczon, *Engineering a Compiler*, the Clean algorithm.

use crate::Context;
use crate::transform::edit::{self, is_dead_end, prune, starts_cycle};
use cranelift_entity::SecondaryMap;
use mcc_ir::{Block, Cfg, Condition, Edge, EdgeId, Exit, Function, Inst, Op, Terminator, Type, Value, table};

/// Each round is linear, and nearly every function needs fewer than this.
const MAX_ROUNDS: usize = 8;

/// Removes needless branches, blocks and parameters.
pub fn run(function: &mut Function, _: &Context) {
    let mut cfg = prune(function);
    for _ in 0..MAX_ROUNDS {
        let mut changed = forward_edges(function, &cfg);
        if changed {
            cfg = prune(function);
        }
        if replace_redundant_parameters(function, &cfg) {
            edit::sweep_with_parameters(function);
            changed = true;
        }
        let has_merged = merge_blocks(function, &cfg);
        // Merging alone next to never makes work for another round.
        if !changed {
            break;
        } else if has_merged {
            cfg = prune(function);
        }
    }
}

fn same_way(a: &Edge, b: &Edge) -> bool {
    a.target == b.target && a.args == b.args
}

/// Simplifies a branch or switch that has few outcomes. Returns whether it did.
pub fn fold_terminator(function: &mut Function, block: Block) -> bool {
    let terminator = &function[block].terminator;
    let (Exit::Branch | Exit::Switch(_), &[tested]) = (&terminator.exit, &terminator.args[..]) else {
        return false;
    };
    let edges = &terminator.edges;
    let only = match function.as_int(function.resolve(tested)) {
        Some(number) => Some(edit::edge_taken(terminator, number)),
        None => edges.iter().all(|edge| same_way(edge, &edges[0])).then_some(0),
    };
    only.inspect(|&index| edit::keep_only_edge(function, block, index)).is_some()
}

/// Drops the edges to dead ends, and the cases that go where the default does.
fn trim_terminator(function: &mut Function, block: Block) -> bool {
    let terminator = &function[block].terminator;
    let is_possible = |edge: &Edge| !is_dead_end(function, edge.target);
    let Some(first) = terminator.edges.iter().position(is_possible) else { return false };
    let Exit::Switch(cases) = &terminator.exit else {
        let is_decided = terminator.exit == Exit::Branch && !terminator.edges.iter().all(is_possible);
        return is_decided.then(|| edit::keep_only_edge(function, block, first)).is_some();
    };
    // A dead end stays as the default: it tells the back end that no range check is needed.
    let default = &terminator.edges[0];
    let matters = |(_, edge): &(&i64, &Edge)| is_possible(edge) && !same_way(edge, default);
    let kept = cases.iter().zip(&terminator.edges[1..]).filter(matters);
    if cases.len() > 1 && kept.clone().count() == cases.len() {
        return false;
    }
    let (cases, edges): (Vec<i64>, Vec<Edge>) = kept.map(|(&case, edge)| (case, edge.clone())).unzip();
    let (tested, site, default) = (terminator.args[0], terminator.site, default.clone());
    function[block].terminator = match (&cases[..], &edges[..]) {
        ([], _) => Terminator::jump(default, site),
        (&[case], [edge]) => {
            let case = function.int(function[tested].ty, case);
            let test = Inst::new(Op::Compare(Condition::Equal), Type::I32, &[tested, case], site);
            Terminator::branch(function.append(block, test), edge.clone(), default, site)
        }
        _ => {
            let edges = [default].into_iter().chain(edges).collect();
            Terminator {
                exit: Exit::Switch(cases),
                args: [tested].into_iter().collect(),
                edges,
                odds: None,
                site,
            }
        }
    };
    true
}

/// Sends edges past the blocks that only jump on, and folds terminators. Working
/// backwards, each such block's own edge is final by the time that others copy it.
fn forward_edges(function: &mut Function, cfg: &Cfg) -> bool {
    let mut passable = table(function.blocks.len());
    for &block in cfg.order() {
        let data = &function[block];
        // A branch may be folded into a jump below. With parameters, that block waits for the next round.
        let may_jump = data.terminator.exit == Exit::Jump || data.parameters.is_empty();
        passable[block] = data.insts.is_empty() && may_jump && !starts_cycle(cfg, block);
    }
    pin_blocks_with_used_parameters(function, cfg, &mut passable);

    let mut changed = false;
    for &block in cfg.order().iter().rev() {
        for index in 0..function[block].terminator.edges.len() {
            let id = EdgeId { from: block, index };
            let edge = id.get(function);
            let middle = &function[edge.target];
            if passable[edge.target] && middle.terminator.exit == Exit::Jump && middle.insts.is_empty() {
                let mut onward = middle.terminator.edges[0].clone();
                onward.unlikely |= edge.unlikely;
                for arg in onward.args.iter_mut().filter(|arg| function[**arg].block == edge.target.into()) {
                    let place = middle.parameters.iter().position(|parameter| parameter == arg);
                    *arg = edge.args[place.expect("an empty block defines only parameters")];
                }
                *id.get_mut(function) = onward;
                changed = true;
            }
        }
        changed |= fold_terminator(function, block) || trim_terminator(function, block);
    }
    changed
}

/// A block cannot be bypassed if another uses its parameters.
fn pin_blocks_with_used_parameters(function: &Function, cfg: &Cfg, passable: &mut SecondaryMap<Block, bool>) {
    // Finding each argument's place is quadratic in this.
    const MAX_PARAMETERS: usize = 64;
    if !cfg.order().iter().any(|&block| passable[block] && !function[block].parameters.is_empty()) {
        return;
    }
    for &block in cfg.order() {
        passable[block] &= function[block].parameters.len() <= MAX_PARAMETERS;
        function.uses_in(block).for_each(|value| {
            if let Some(home) = function[value].block.expand().filter(|&home| home != block) {
                passable[home] = false;
            }
        });
    }
}

fn replace_redundant_parameters(function: &mut Function, cfg: &Cfg) -> bool {
    let mut changed = false;
    for &block in &cfg.order()[1..] {
        for place in 0..function[block].parameters.len() {
            let parameter = function[block].parameters[place];
            if let Some(only) = only_argument(function, cfg.incoming(block), place, parameter) {
                function.replace(parameter, only);
                changed = true;
            }
        }
    }
    changed
}

fn only_argument(function: &Function, edges: &[EdgeId], place: usize, parameter: Value) -> Option<Value> {
    let arguments = edges.iter().map(|edge| function.resolve(edge.get(function).args[place]));
    let mut others = arguments.filter(|&argument| argument != parameter);
    others.next().filter(|&first| others.all(|other| other == first))
}

/// A block with one way in has no parameters left by now.
fn merge_blocks(function: &mut Function, cfg: &Cfg) -> bool {
    let mut changed = false;
    for &block in cfg.order() {
        while let (Exit::Jump, [edge]) =
            (&function[block].terminator.exit, &function[block].terminator.edges[..])
            && cfg.predecessors(edge.target).len() == 1
        {
            let target = edge.target;
            let next = std::mem::take(&mut function[target]);
            edit::append_all(function, block, &next.insts);
            function[block].terminator = next.terminator;
            changed = true;
        }
    }
    changed
}
