//! Which value each variable has at each place in the source.
//!
//! When locals become SSA values, and before anything moves, every assignment is written down, and
//! the value assigned gets a [`Version`]. The record never changes, so it does not matter that a later
//! pass removes a copy, folds a constant or moves a computation.
//!
//! A pass has one duty: a value may keep its version only while it is the *only* definition of that
//! version, with the same bits, and runs wherever the assignment did. So a pass that changes bits that
//! nothing reads, or moves the value into one arm of a branch, clears the version, and the variable shows as
//! optimised out. Code that is duplicated becomes two [`Replica`]s with new versions.
//!
//! A value that is gone, or whose register has been reused, may still follow from others by a [`Formula`].
//!
//! Each inlined copy of a function keeps that function's record, with versions of its own.

use crate::{Block, Cfg, Function, Op, Symbol, Type, Value, Variable};
use cranelift_entity::{PrimaryMap, entity_impl};
use mcc_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::sync::Arc;

/// Names a value that the source assigns to some variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Version(u32);
entity_impl!(Version, "version");

/// One of the copies that a pass has made of some code.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Replica(u32);
entity_impl!(Replica, "replica");

/// How the versions of a [`Replica`] follow from those of the code that was copied.
#[derive(Clone, Debug)]
pub struct ReplicaData {
    /// What that code was itself a replica of.
    pub parent: Option<Replica>,
    /// The new version for each that the code defined.
    pub versions: Arc<FxHashMap<Version, Version>>,
}

/// A place in the function as it was written: a block, and a number that rises along it.
pub type Point = (Block, u32);

/// What a part of a variable is set to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// The value with this version.
    Version(Version),
    /// A number, as its bits.
    Constant(u64),
    /// The address of a function or of data.
    Address(Symbol),
    /// Nothing that can be shown.
    Unknown,
}

/// How a debugger can compute an integer that no register holds.
#[derive(Clone, Debug)]
pub struct Formula {
    /// A pure operation.
    pub op: Op,
    /// The type of its first operand.
    pub ty: Type,
    /// Its operands.
    pub operands: SmallVec<[Content; 3]>,
}

/// Some bytes of a variable that live in one value.
#[derive(Clone, Debug)]
pub struct Part {
    /// Whose bytes.
    pub variable: Variable,
    /// Where they start.
    pub offset: u64,
    /// How many there are.
    pub size: u64,
    /// How many the whole variable has.
    pub whole_size: u64,
    /// Whether the contents are the address of these bytes, as for a structure that is a parameter.
    pub is_indirect: bool,
    /// Its assignments, sorted by point. One where paths meet is at the start of its block.
    pub assignments: Vec<(Point, Content)>,
}

/// The assignments of a function as it was written.
#[derive(Debug)]
pub struct Assignments {
    /// Its control flow.
    pub cfg: Cfg,
    /// By variable, then by offset.
    pub parts: Vec<Part>,
    /// Where the instructions with each span were.
    pub points: FxHashMap<Span, SmallVec<[Point; 1]>>,
}

/// What a function carries through the passes for the sake of its variables.
#[derive(Clone, Debug, Default)]
pub struct Trail {
    /// Asks the next promotion of locals to record [`Trail::assignments`].
    pub is_wanted: bool,
    /// For that record, each parameter that is the address of a variable, with the variable's size.
    pub passed: Vec<(Value, Variable, u64)>,
    /// The record.
    pub assignments: Option<Arc<Assignments>>,
    /// Each version whose value is gone, as the sum of something else and a number.
    pub equals: FxHashMap<Version, (Content, i64)>,
    /// How the values of versions follow from others. Those values need not be gone.
    pub formulas: FxHashMap<Version, Formula>,
    /// The copies that have been made of its code.
    pub replicas: PrimaryMap<Replica, ReplicaData>,
    /// The spans of instructions that now stand for others too, and so for no one place.
    pub merged: FxHashSet<Span>,
    /// Versions that are up to date only at the instructions with these [paths](crate::Site::path).
    pub confinements: FxHashMap<Version, Arc<FxHashSet<Vec<Span>>>>,
    /// How many versions there are, those of inlined calls included.
    pub version_count: u32,
}

impl Version {
    /// The same version in a copy whose versions start at `first`.
    pub fn shifted(self, first: u32) -> Version {
        Version(self.0 + first)
    }
}

impl Content {
    /// See [`Version::shifted`].
    pub fn shifted(self, first: u32) -> Content {
        if let Content::Version(version) = self { Content::Version(version.shifted(first)) } else { self }
    }
}

impl Trail {
    /// Whether there is any record to keep true.
    pub fn is_kept(&self) -> bool {
        self.assignments.is_some() || self.version_count > 0
    }

    /// A version that nothing has yet.
    pub fn new_version(&mut self) -> Version {
        self.version_count += 1;
        Version(self.version_count - 1)
    }

    /// A new version that no value has, and that stands for `op` of `operands`, the first of which has the type `ty`.
    pub fn derive(&mut self, op: Op, ty: Type, operands: &[Content]) -> Content {
        let version = self.new_version();
        self.formulas.insert(version, Formula { op, ty, operands: operands.into() });
        Content::Version(version)
    }

    /// `replica` and those that it was copied from, the latest first.
    pub fn ancestry(&self, replica: Option<Replica>) -> impl Iterator<Item = &ReplicaData> {
        let parent = |data: &&ReplicaData| Some(&self.replicas[data.parent?]);
        std::iter::successors(replica.map(|it| &self.replicas[it]), parent)
    }

    /// Takes in the trail of a function that is being inlined, and gives the start of its versions. Gives nothing if it has
    /// none, or if it `is_deep` in wrappers or has too many: each level would copy, or double, the versions of the last.
    pub fn import(&mut self, callee: &Trail, is_deep: bool) -> Option<u32> {
        const MOST_VERSIONS: u32 = 1 << 16;
        let first = self.version_count;
        self.merged.extend(&callee.merged);
        if is_deep || !callee.is_kept() || first + callee.version_count > MOST_VERSIONS {
            return None;
        }
        self.version_count += callee.version_count;
        for (version, &(equal, addend)) in &callee.equals {
            self.equals.insert(version.shifted(first), (equal.shifted(first), addend));
        }
        for (version, formula) in &callee.formulas {
            let operands = formula.operands.iter().map(|operand| operand.shifted(first)).collect();
            self.formulas.insert(version.shifted(first), Formula { operands, ..*formula });
        }
        // The paths have grown, so these versions are up to date nowhere.
        self.confinements
            .extend(callee.confinements.keys().map(|version| (version.shifted(first), Arc::default())));
        Some(first)
    }
}

impl Function {
    /// What `value` is to a debugger. It takes the version `fresh` if it needs one and has none.
    pub fn content(&mut self, value: Value, fresh: Version) -> Content {
        let value = self.resolve(value);
        let inst = &mut self[value];
        match inst.op {
            Op::Int(number) => Content::Constant(number as u64),
            Op::Float(bits) => Content::Constant(bits),
            Op::Symbol(symbol) => Content::Address(symbol),
            _ => {
                let version = inst.version.expand().unwrap_or(fresh);
                inst.version = version.into();
                Content::Version(version)
            }
        }
    }

    /// Like [`Function::content`], with a new version for a value that has none.
    pub fn named_content(&mut self, value: Value) -> Content {
        let fresh = self[self.resolve(value)].version.expand().unwrap_or_else(|| self.trail.new_version());
        self.content(value, fresh)
    }

    /// Notes that the value with `version` is being replaced by `new`.
    #[cold]
    pub(crate) fn pass_on(&mut self, version: Version, new: Value) {
        let content = self.content(new, version);
        if content != Content::Version(version) {
            self.trail.equals.insert(version, (content, 0));
        }
    }
}
