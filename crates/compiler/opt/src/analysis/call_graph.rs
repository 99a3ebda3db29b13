//! Which functions refer to which, and an order that puts callees before callers.
//!
//! Taking a function's address counts as a reference, since it may turn into a direct
//! call. A depth-first search cuts each cycle at the function where it entered; it
//! starts from the largest, so that the small members of a cycle are ready to be inlined.

use cranelift_entity::SecondaryMap;
use mcc_ir::flow::Lists;
use mcc_ir::{Function, Module, Op, Symbol};

/// The graph of a module's functions, which it names by their index.
pub struct CallGraph {
    levels: Vec<Vec<usize>>,
    recursive: Vec<bool>,
    references: SecondaryMap<Symbol, u32>,
}

/// Every symbol that `function` names, once for each use.
pub fn symbols_used(function: &Function) -> impl Iterator<Item = Symbol> {
    function.uses().filter_map(|value| match function[value].op {
        Op::Symbol(symbol) => Some(symbol),
        _ => None,
    })
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    New,
    /// On the search's stack, at this depth.
    Open(usize),
    /// `head` is the outermost function that was open and that this one leads back to.
    Done {
        level: usize,
        head: Option<usize>,
    },
}

impl CallGraph {
    /// Builds the graph of `functions`, which may have been taken out of `module`.
    pub fn new(module: &Module, functions: &[Function]) -> CallGraph {
        let mut indices = SecondaryMap::<Symbol, Option<usize>>::with_capacity(module.symbols.len());
        functions.iter().enumerate().for_each(|(index, function)| indices[function.symbol] = Some(index));
        let mut references = SecondaryMap::new();
        let mut edges = Vec::new();
        for (caller, function) in functions.iter().enumerate() {
            for symbol in symbols_used(function) {
                references[symbol] += 1;
                edges.extend(indices[symbol].map(|callee| (caller as u32, callee)));
            }
        }
        let mut graph = CallGraph { levels: Vec::new(), recursive: vec![false; functions.len()], references };
        let mut roots: Vec<usize> = (0..functions.len()).collect();
        roots.sort_by_key(|&index| std::cmp::Reverse(functions[index].values.len()));
        graph.search(&Lists::group(functions.len(), &edges), &roots);
        graph
    }

    fn search(&mut self, callees: &Lists<usize>, roots: &[usize]) {
        let mut states = vec![State::New; roots.len()];
        let mut stack = vec![(None, roots)];
        while let Some((current, rest)) = stack.last_mut() {
            match (rest.split_off_first(), *current) {
                (Some(&next), _) if states[next] == State::New => {
                    states[next] = State::Open(stack.len());
                    stack.push((Some(next), callees.get(next)));
                }
                (Some(_), _) => {}
                (None, current) => {
                    stack.pop();
                    current.into_iter().for_each(|index| self.finish(index, callees.get(index), &mut states));
                }
            }
        }
    }

    fn finish(&mut self, index: usize, callees: &[usize], states: &mut [State]) {
        let (mut level, mut outermost) = (0, None);
        for &callee in callees {
            if let State::Done { level: below, .. } = states[callee] {
                level = level.max(below + 1);
            }
            let mut reached = callee;
            while let State::Done { head: Some(head), .. } = states[reached] {
                reached = head;
            }
            if let State::Open(depth) = states[reached] {
                outermost = Some(
                    outermost.map_or((depth, reached), |best: (usize, usize)| best.min((depth, reached))),
                );
            }
        }
        self.recursive[index] = outermost.is_some();
        states[index] =
            State::Done { level, head: outermost.map(|pair| pair.1).filter(|&head| head != index) };
        self.levels.resize_with(self.levels.len().max(level + 1), Vec::new);
        self.levels[level].push(index);
    }

    /// The functions in groups. Cycles apart, each refers only to those of earlier groups.
    pub fn levels(&self) -> impl Iterator<Item = &[usize]> {
        self.levels.iter().map(Vec::as_slice)
    }

    /// Whether the function is part of a cycle.
    pub fn is_recursive(&self, index: usize) -> bool {
        self.recursive[index]
    }

    /// How often functions name `symbol`.
    pub fn references(&self, symbol: Symbol) -> u32 {
        self.references[symbol]
    }
}
