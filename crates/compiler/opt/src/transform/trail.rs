//! Recording the assignments to variables for a debugger, and keeping that record true.
//!
//! [`mcc_ir::debug::Trail`] explains the idea. Nothing here runs without `-g`, or changes the code.

use crate::Context;
use crate::analysis::alias::Aliases;
use crate::analysis::effects::{Effects, argument_bit};
use cranelift_entity::EntityRef;
use mcc_ir::debug::{Assignments, Part, Point, ReplicaData, Version};
use mcc_ir::{Base, Block, Cfg, Exit, Function, Op, Site, Slot, Type, Value};
use mcc_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::sync::Arc;

/// Follows the promotion of locals through a function, in the order of its instructions.
#[derive(Default)]
pub struct Recorder {
    clock: u32,
    /// The time by which the parameters are in their variables.
    entered: u32,
    points: FxHashMap<Span, SmallVec<[Point; 1]>>,
    /// The index of a part, and the value that it gets.
    assignments: Vec<(usize, Point, Value)>,
}

impl Recorder {
    /// Notes that an instruction with `span` comes next.
    pub fn visit(&mut self, block: Block, span: Span) {
        // The time 0 is for a block's parameters, and an even one for what an instruction assigns.
        self.clock += 2;
        self.points.entry(span).or_default().push((block, self.clock - 1));
    }

    /// Notes the terminator of `block`. A jump that borrows the span of the statement before it is no place.
    pub fn leave(&mut self, function: &Function, block: Block) {
        let end = &function[block].terminator;
        let last = self.points.get(&end.site.span).and_then(|points| points.last());
        if end.exit != Exit::Jump || last.is_none_or(|point| point.0 != block) {
            self.visit(block, end.site.span);
        }
    }

    /// Notes that the instruction just visited, which has `span`, sets `part` to `value`.
    pub fn assign(&mut self, function: &Function, part: usize, block: Block, span: Span, value: Value) {
        self.assignments.push((part, (block, self.clock), value));
        if function[value].op == Op::Parameter && function[value].site.span == span {
            self.entered = self.clock;
        }
    }

    /// Notes that the values from `first` on are where paths meet for `part`, as far as they are parameters.
    pub fn join(&mut self, function: &Function, part: usize, first: usize) {
        for value in (first..function.values.len()).map(Value::new) {
            if let (Op::Parameter, Some(block)) = (function[value].op, function[value].block.expand()) {
                self.assignments.push((part, (block, 0), value));
            }
        }
    }

    /// Like [`Recorder::finish`], where nothing was promoted, and so no instruction has been visited.
    pub fn finish_without_parts(mut self, function: &mut Function, cfg: &Cfg) {
        for &block in cfg.order() {
            for &inst in &function[block].insts {
                self.visit(block, function[inst].site.span);
            }
            self.leave(function, block);
        }
        self.finish(function, cfg, std::iter::empty());
    }

    /// Gives the values their versions, and the function its record. A part is a slot, an offset and a size.
    pub fn finish(
        mut self,
        function: &mut Function,
        cfg: &Cfg,
        parts: impl Iterator<Item = (Slot, u64, u64)>,
    ) {
        let describe = |(slot, offset, size): (Slot, u64, u64)| {
            let (variable, whole_size) = (function.slots[slot].variable?, function.slots[slot].size);
            Some(Part { variable, offset, size, whole_size, is_indirect: false, assignments: Vec::new() })
        };
        let mut parts: Vec<Option<Part>> = parts.map(describe).collect();
        self.assignments.sort_by_key(|&(_, point, _)| point);
        let first = function.trail.version_count;
        function.trail.version_count += self.assignments.len() as u32;
        for (index, (part, point, value)) in self.assignments.into_iter().enumerate() {
            if let Some(part) = &mut parts[part] {
                part.assignments.push((point, function.content(value, Version::new(index).shifted(first))));
            }
        }
        self.points.remove(&Span::NONE);
        self.points.insert(function.span, [(Block::ENTRY, self.entered + 1)].into());
        let mut parts: Vec<Part> = parts.into_iter().flatten().collect();
        for (address, variable, size) in std::mem::take(&mut function.trail.passed) {
            let assignments = vec![((Block::ENTRY, 0), function.named_content(address))];
            parts.push(Part { variable, offset: 0, size, whole_size: size, is_indirect: true, assignments });
        }
        function.trail.assignments =
            Some(Arc::new(Assignments { cfg: cfg.clone(), parts, points: self.points }));
    }
}

fn paths(function: &Function, block: Block) -> impl Iterator<Item = Vec<Span>> {
    let data = &function[block];
    let sites = data.insts.iter().map(|&inst| function[inst].site).chain([data.terminator.site]);
    sites.map(|site| site.path(&function.inlined_calls))
}

/// Notes that `kept` now does the work of instructions from other places as well.
pub fn note_merging(function: &mut Function, kept: Value) {
    if function.trail.is_kept() {
        function.trail.merged.insert(function.values[kept].site.span);
    }
}

/// Hides the variables in the frame that a store to `base` may reach: it is being removed or put off.
pub fn note_lost_store(function: &mut Function, aliases: &Aliases, base: Base) {
    match base {
        _ if !function.trail.is_kept() => {}
        Base::Slot(slot) => function.slots[slot].variable = None,
        Base::Escaped | Base::Anything => {
            for slot in function.slots.keys() {
                let address = function.constant(Op::Slot(slot), Type::I64);
                if base == Base::Anything || aliases.escapes(address) {
                    function.slots[slot].variable = None;
                }
            }
        }
        _ => {}
    }
}

/// Forgets the structures among the parameters that `function` may change. Its stores can be moved or removed,
/// so memory would not say what such a one holds at a given line.
pub fn forget_changing_parameters(function: &mut Function, context: &Context) {
    if function.trail.passed.is_empty() {
        return;
    }
    let effects = Effects::of_function(function, &Aliases::new(function, context));
    let Function { trail, blocks, .. } = function;
    trail.passed.retain(|passed| {
        let index = blocks[Block::ENTRY].parameters.iter().position(|&parameter| parameter == passed.0);
        index.is_some_and(|index| (effects.writes.arguments | effects.captures) & argument_bit(index) == 0)
    });
}

/// Makes `blocks`, which are one of the two sides of a duplication, a replica with versions of its own.
pub fn note_replica(function: &mut Function, blocks: impl Iterator<Item = Block> + Clone) {
    /// A look-up passes through each ancestor.
    const MOST_ANCESTORS: usize = 24;
    let mut versions = FxHashMap::default();
    for block in blocks.clone() {
        for value in [&function[block].parameters[..], &function[block].insts].concat() {
            if let Some(old) = function[value].version.expand() {
                let new = function.trail.new_version();
                function[value].version = new.into();
                versions.insert(old, new);
            }
        }
    }
    let (versions, mut children) = (Arc::new(versions), FxHashMap::default());
    let Function { trail, values, blocks: all, .. } = function;
    let mut relabel = |site: &mut Site| {
        let parent = site.replica.expand();
        site.replica = *children.entry(parent).or_insert_with(|| {
            let has_room = trail.ancestry(parent).count() < MOST_ANCESTORS;
            has_room.then(|| trail.replicas.push(ReplicaData { parent, versions: versions.clone() })).into()
        });
    };
    for block in blocks {
        for &inst in &all[block].insts {
            relabel(&mut values[inst].site);
        }
        relabel(&mut all[block].terminator.site);
    }
}

/// Hides the variables that `blocks` assign: they run on guesses, or their values are about to change meaning.
pub fn forget_versions(function: &mut Function, blocks: impl Iterator<Item = Block>) {
    for block in blocks {
        for value in [&function[block].parameters[..], &function[block].insts].concat() {
            function[value].version = None.into();
        }
    }
}

/// The versions of a loop header's parameters, on their way to the block that rotation makes the header.
/// There they are right in the body, but an iteration behind in the test and after the loop.
pub struct Rotation {
    header: Block,
    /// The index of the header's edge into the body, and how many arguments it had.
    edge: (usize, usize),
    versions: FxHashMap<Value, Version>,
    body: Arc<FxHashSet<Vec<Span>>>,
}

impl Rotation {
    /// Looks at a loop before it is rotated, if the function has a record.
    pub fn start(function: &Function, header: Block, blocks: &[Block]) -> Option<Rotation> {
        if !function.trail.is_kept() {
            return None;
        }
        let edges = &function[header].terminator.edges;
        let index = edges.iter().position(|edge| blocks.contains(&edge.target))?;
        let mut body = FxHashSet::from_iter(blocks.iter().flat_map(|&block| paths(function, block)));
        for path in paths(function, header) {
            body.remove(&path);
        }
        let version = |&value: &Value| Some((value, function[value].version.expand()?));
        let mut versions: FxHashMap<_, _> = function[header].parameters.iter().filter_map(version).collect();
        versions.retain(|_, version| !function.trail.confinements.contains_key(version));
        Some(Rotation { header, edge: (index, edges[index].args.len()), versions, body: Arc::new(body) })
    }

    /// Hands the versions to the parameters that restoring SSA form has added to the new header.
    pub fn finish(self, function: &mut Function) {
        let Some(edge) = function[self.header].terminator.edges.get(self.edge.0).cloned() else { return };
        for (index, argument) in edge.args.iter().enumerate().skip(self.edge.1) {
            if let Some(&version) = self.versions.get(argument) {
                let parameter = function[edge.target].parameters[index];
                function[parameter].version = version.into();
                function.trail.confinements.insert(version, self.body.clone());
            }
        }
    }
}
