//! An order of functions that puts callees before their callers.
//!
//! A depth-first search of the call graph cuts each cycle at the function where it entered.

use crate::Lists;

/// Functions are named by their indices.
pub struct CallOrder {
    levels: Vec<Vec<usize>>,
    is_recursive: Vec<bool>,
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

impl CallOrder {
    /// Searches from each of `roots` in turn, which are all the functions.
    pub fn new(callees: &Lists<usize>, roots: &[usize]) -> CallOrder {
        let mut order = CallOrder { levels: Vec::new(), is_recursive: vec![false; roots.len()] };
        let mut states = vec![State::New; roots.len()];
        // Each open function, with the callees that it has yet to visit.
        let mut stack = vec![(None, roots)];
        while let Some((current, rest)) = stack.last_mut() {
            match rest.split_off_first() {
                Some(&next) if states[next] == State::New => {
                    states[next] = State::Open(stack.len());
                    stack.push((Some(next), callees.get(next)));
                }
                Some(_) => {}
                None => {
                    if let Some(index) = *current {
                        order.finish(index, callees.get(index), &mut states);
                    }
                    stack.pop();
                }
            }
        }
        order
    }

    fn finish(&mut self, index: usize, callees: &[usize], states: &mut [State]) {
        let (mut level, mut outermost) = (0, None);
        for &callee in callees {
            if let State::Done { level: below, .. } = states[callee] {
                level = level.max(below + 1);
            }
            // If the callee leads back to a function that is still open, this one is on a cycle.
            let mut reached = callee;
            while let State::Done { head: Some(head), .. } = states[reached] {
                reached = head;
            }
            if let State::Open(depth) = states[reached]
                && outermost.is_none_or(|(least, _)| depth < least)
            {
                outermost = Some((depth, reached));
            }
        }
        self.is_recursive[index] = outermost.is_some();
        let head = outermost.map(|(_, head)| head).filter(|&head| head != index);
        states[index] = State::Done { level, head };
        self.levels.resize_with(self.levels.len().max(level + 1), Vec::new);
        self.levels[level].push(index);
    }

    /// The functions in groups. Cycles apart, each calls only those of earlier groups.
    pub fn levels(&self) -> &[Vec<usize>] {
        &self.levels
    }

    /// Whether the function is part of a cycle.
    pub fn is_recursive(&self, index: usize) -> bool {
        self.is_recursive[index]
    }
}
