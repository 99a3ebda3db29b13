//! Symbolic values: unknowns, and operations on other values. Equal terms have the same index.
//!
//! A list of values is a *pattern*, which stands for all that it becomes when its unknowns are
//! replaced. `[x, x + 1]` says that the second is one more than the first, whatever that is.
//! Source: Gulwani and Necula, *A Polynomial-Time Algorithm for Global Value Numbering*.

use mcc_mir::Immediate;
use mcc_target::Opcode;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// A value is remembered as a chain of at most this many operations that no register holds.
const LONGEST_CHAIN: u32 = 512;

/// A term's index, which is greater than those of its operands.
pub(super) type Value = usize;
pub(super) type Operands = SmallVec<[Value; 3]>;

/// What a term does to its operands. A constant has no opcode, and only a select has a branch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Operation {
    pub opcode: Option<Opcode>,
    pub branch: Option<Opcode>,
    pub immediate: Immediate,
}

type Term = (Operation, Operands);

#[derive(Default)]
pub(super) struct Values {
    /// `None` for an unknown.
    terms: Vec<Option<Term>>,
    indices: FxHashMap<Term, Value>,
}

impl Values {
    /// A value that equals no other.
    pub fn unknown(&mut self) -> Value {
        self.terms.push(None);
        self.terms.len() - 1
    }

    pub fn apply(&mut self, operation: Operation, operands: Operands) -> Value {
        *self.indices.entry((operation, operands)).or_insert_with_key(|term| {
            self.terms.push(Some(term.clone()));
            self.terms.len() - 1
        })
    }

    pub fn constant(&mut self, immediate: Immediate) -> Value {
        self.apply(Operation { opcode: None, branch: None, immediate }, Operands::new())
    }

    pub fn as_constant(&self, value: Value) -> Option<Immediate> {
        self.terms[value].as_ref().filter(|term| term.0.opcode.is_none()).map(|term| term.0.immediate)
    }

    /// Forgets how each of `pattern` was computed, unless it could be computed again from the others.
    pub fn trim(&mut self, pattern: &[Value]) -> Vec<Value> {
        let held: FxHashSet<Value> = pattern.iter().copied().collect();
        let parts = closure(pattern.to_vec(), |value| {
            self.terms[value].iter().flat_map(|term| term.1.clone()).collect()
        });
        // What each part becomes, and how far it is from values that are held.
        let mut kept = FxHashMap::<Value, (Value, u32)>::default();
        for value in parts {
            let rebuilt = self.terms[value].clone().and_then(|(operation, operands)| {
                let operands: SmallVec<[_; 3]> =
                    operands.iter().map(|it| kept.get(it)).collect::<Option<_>>()?;
                let chain = operands.iter().map(|operand| operand.1 + 1).max().unwrap_or(0);
                let operands = operands.iter().map(|operand| operand.0).collect();
                (chain <= LONGEST_CHAIN).then(|| (self.apply(operation, operands), chain))
            });
            if held.contains(&value) {
                kept.insert(value, (rebuilt.map_or_else(|| self.unknown(), |it| it.0), 0));
            } else {
                kept.extend(rebuilt.map(|rebuilt| (value, rebuilt)));
            }
        }
        pattern.iter().map(|value| kept[value].0).collect()
    }

    /// The most exact pattern that covers both, or `None` if `pattern` covers `other` already.
    pub fn generalise(&mut self, pattern: &[Value], other: &[Value]) -> Option<Vec<Value>> {
        let pairs: Vec<_> = pattern.iter().copied().zip(other.iter().copied()).collect();
        let parts = closure(pairs.clone(), |pair| self.alike(pair).map(|it| it.1).unwrap_or_default());
        // To be covered, `other` may differ only at unknowns, and each of those must stand for one value.
        let differs = |pair: &(Value, Value)| self.terms[pair.0].is_some() && self.alike(*pair).is_none();
        if !parts.iter().any(differs) && parts.windows(2).all(|two| two[0].0 != two[1].0) {
            return None;
        }
        let mut merged = FxHashMap::default();
        for pair in parts {
            let value = match self.alike(pair) {
                Some((operation, operands)) => {
                    self.apply(operation, operands.iter().map(|it| merged[it]).collect())
                }
                None => self.unknown(),
            };
            merged.insert(pair, value);
        }
        Some(pairs.iter().map(|pair| merged[pair]).collect())
    }

    /// If two values come from the same operation, that and the pairs of their operands.
    fn alike(&self, (a, b): (Value, Value)) -> Option<(Operation, Parts<(Value, Value)>)> {
        let (a, b) = (self.terms[a].as_ref()?, self.terms[b].as_ref()?);
        (a.0 == b.0 && a.1.len() == b.1.len())
            .then(|| (a.0, a.1.iter().copied().zip(b.1.iter().copied()).collect()))
    }
}

type Parts<T> = SmallVec<[T; 3]>;

/// `work` and all its parts, each once and in rising order, so that parts come first.
fn closure<T: Copy + Ord + std::hash::Hash>(mut work: Vec<T>, parts_of: impl Fn(T) -> Parts<T>) -> Vec<T> {
    let mut found = FxHashSet::default();
    while let Some(item) = work.pop() {
        if found.insert(item) {
            work.extend(parts_of(item));
        }
    }
    let mut sorted: Vec<T> = found.into_iter().collect();
    sorted.sort_unstable();
    sorted
}
