//! Putting a variable with several definitions into SSA form.
//!
//! Definitions can meet only in their *iterated dominance frontier*, so each block
//! there is a candidate for a parameter. The value on entry to a block is that of the
//! nearest definition or candidate above it in the dominator tree, found by binary
//! search. A candidate becomes a parameter only when a search finds it, so the
//! result is pruned without a liveness analysis, and a variable costs nothing in the
//! blocks that it merely passes through.
//!
//! Source: Cytron et al., *Efficiently Computing Static Single Assignment Form*.

use super::edit::Flow;
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_ir::{Block, Cfg, Dominators, Function, Inst, Lists, Op, Site, Type, Value, table};

/// Builds SSA form for one variable after another, in a graph that does not change meanwhile.
pub struct SsaBuilder<'a> {
    dominators: &'a Dominators,
    cfg: &'a Cfg,
    frontiers: Lists<Block>,
    /// What is known of the current variable in each block.
    marks: SecondaryMap<Block, Marks>,
    /// The blocks with a definition or a candidate.
    marked: Vec<Block>,
    /// Stretches of the dominator tree's preorder: where each starts, and the nearest marked block above it.
    stretches: Vec<(u32, Option<Block>)>,
    /// The blocks whose new parameter has no arguments yet.
    unfilled: Vec<Block>,
}

#[derive(Clone, Copy, Default)]
struct Marks {
    definition: PackedOption<Value>,
    candidate: bool,
    parameter: PackedOption<Value>,
}

/// Makes a value that stands for a variable on entry to `block`, until [`SsaBuilder::resolve`] replaces it.
pub fn placeholder(function: &mut Function, block: Block, ty: Type) -> Value {
    function.create(block, Inst::new(Op::Parameter, ty, &[], Site::default()))
}

fn home(function: &Function, placeholder: Value) -> Block {
    function[placeholder].block.expect("placeholders have a block")
}

impl<'a> SsaBuilder<'a> {
    /// Prepares for the variables of one graph.
    pub fn new(cfg: &'a Cfg, dominators: &'a Dominators) -> SsaBuilder<'a> {
        SsaBuilder {
            dominators,
            cfg,
            frontiers: dominance_frontiers(cfg, dominators),
            marks: SecondaryMap::new(),
            marked: Vec::new(),
            stretches: Vec::new(),
            unfilled: Vec::new(),
        }
    }

    /// Replaces each of one variable's [`placeholder`]s, given its value at the end of every block that
    /// defines it. Where it has no definition it is zero. The caller sweeps.
    pub fn resolve(
        &mut self,
        function: &mut Function,
        definitions: &[(Block, Value)],
        placeholders: &[Value],
    ) {
        let dominators = self.dominators;
        let is_above = |top, block| top != block && dominators.dominates(top, block);
        // If one definition is above every use, nothing outside its subtree matters.
        let top = definitions.iter().map(|pair| pair.0).min_by_key(|&block| dominators.subtree(block).start);
        let top = top.filter(|&top| placeholders.iter().all(|&value| is_above(top, home(function, value))));
        self.resolve_within(function, definitions, placeholders, |join| {
            top.is_none_or(|top| is_above(top, join))
        });
    }

    /// Like [`SsaBuilder::resolve`], when the variable is live on entry only to blocks that `may_be_live`
    /// accepts. Then the cost does not depend on the rest of the function.
    pub fn resolve_within(
        &mut self,
        function: &mut Function,
        definitions: &[(Block, Value)],
        placeholders: &[Value],
        may_be_live: impl Fn(Block) -> bool,
    ) {
        let Some(&first) = placeholders.first() else { return };
        self.mark(definitions, may_be_live);
        self.divide_preorder();

        let model = function[first].clone();
        for &value in placeholders {
            let found = self.on_entry(function, home(function, value), &model);
            function.replace(value, found);
        }
        while let Some(block) = self.unfilled.pop() {
            for edge in self.cfg.incoming(block) {
                let argument = self.on_exit(function, Some(edge.from), &model);
                edge.get_mut(function).args.push(argument);
            }
        }
        for block in self.marked.drain(..) {
            self.marks[block] = Marks::default();
        }
    }

    fn mark(&mut self, definitions: &[(Block, Value)], may_be_live: impl Fn(Block) -> bool) {
        for &(block, value) in definitions {
            if std::mem::replace(&mut self.marks[block].definition, value.into()).is_none() {
                self.marked.push(block);
            }
        }
        let mut next = 0;
        while let Some(&block) = self.marked.get(next) {
            next += 1;
            for &join in self.frontiers.get(block.index()) {
                let marks = &mut self.marks[join];
                if !marks.candidate && may_be_live(join) {
                    marks.candidate = true;
                    self.marked.extend(marks.definition.is_none().then_some(join));
                }
            }
        }
    }

    fn divide_preorder(&mut self) {
        let dominators = self.dominators;
        self.marked.sort_unstable_by_key(|&block| dominators.subtree(block).start);
        self.stretches.clear();
        self.stretches.push((0, None));
        let mut open = smallvec::SmallVec::<[Block; 16]>::new();
        for next in self.marked.iter().copied().map(Some).chain([None]) {
            let start = next.map_or(u32::MAX, |block| dominators.subtree(block).start);
            while let Some(end) =
                open.last().map(|&top| dominators.subtree(top).end).filter(|&end| end <= start)
            {
                open.pop();
                self.stretches.push((end, open.last().copied()));
            }
            open.extend(next);
            self.stretches.push((start, next));
        }
    }

    fn on_entry(&mut self, function: &mut Function, block: Block, model: &Inst) -> Value {
        let marks = self.marks[block];
        if !marks.candidate {
            return self.on_exit(function, self.dominators.parent(block), model);
        }
        marks.parameter.expand().unwrap_or_else(|| {
            let parameter = function.add_parameter(block, model.ty);
            function[parameter].variable = model.variable;
            self.marks[block].parameter = parameter.into();
            self.unfilled.push(block);
            parameter
        })
    }

    fn on_exit(&mut self, function: &mut Function, block: Option<Block>, model: &Inst) -> Value {
        let nearest = block.and_then(|block| {
            let position = self.dominators.subtree(block).start;
            self.stretches[self.stretches.partition_point(|stretch| stretch.0 <= position) - 1].1
        });
        let Some(nearest) = nearest else { return function.zero(model.ty) };
        self.marks[nearest].definition.expand().unwrap_or_else(|| self.on_entry(function, nearest, model))
    }
}

/// For each block, the joins where its dominance ends.
fn dominance_frontiers(cfg: &Cfg, dominators: &Dominators) -> Lists<Block> {
    let mut pairs = Vec::new();
    let mut latest = vec![Block::ENTRY; cfg.block_count()];
    for &join in cfg.order() {
        for &from in cfg.predecessors(join) {
            let mut runner = from;
            while Some(runner) != dominators.parent(join) && latest[runner.index()] != join {
                latest[runner.index()] = join;
                pairs.push((runner.as_u32(), join));
                runner = dominators.parent(runner).expect("the join's dominator is above its predecessors");
            }
        }
    }
    Lists::group(cfg.block_count(), &pairs)
}

/// Restores SSA form after blocks were duplicated, given each original value with each copy of it.
///
/// A use of an original outside its own block comes to read whichever of them ran last.
/// This looks at the whole function, so make all the copies first and call it once.
pub fn merge_copies(function: &mut Function, copies: &[(Value, Value)]) {
    function.sweep();
    let Flow { cfg, dominators } = Flow::new(function);
    let mut uses = detach_uses(function, &cfg, copies);

    let mut builder = SsaBuilder::new(&cfg, &dominators);
    let mut copies = copies.to_vec();
    copies.sort_unstable();
    uses.sort_unstable();
    let (mut definitions, mut placeholders, mut work) = (Vec::new(), Vec::new(), Vec::new());
    // The latest original that each block defines, and that is live on entry to it.
    let (mut defines, mut live) =
        (SecondaryMap::<Block, Option<Value>>::new(), SecondaryMap::<Block, Option<Value>>::new());
    for group in uses.chunk_by(|a, b| a.0 == b.0) {
        let original = group[0].0;
        let own = copies[copies.partition_point(|pair| pair.0 < original)..].iter();
        let versions = own.take_while(|pair| pair.0 == original).map(|pair| pair.1).chain([original]);
        let placed = versions.filter_map(|value| Some((function[value].block.expand()?, value)));
        definitions.clear();
        definitions.extend(placed.filter(|&(block, _)| cfg.is_reachable(block)));
        placeholders.clear();
        placeholders.extend(group.iter().map(|pair| pair.1));
        // Every path to a use passes a definition, so walking back from the uses covers just the live range.
        for &(block, _) in &definitions {
            defines[block] = Some(original);
        }
        work.extend(placeholders.iter().map(|&value| home(function, value)));
        while let Some(block) = work.pop() {
            if live[block].replace(original) != Some(original) {
                work.extend(cfg.predecessors(block).iter().filter(|&&from| defines[from] != Some(original)));
            }
        }
        builder.resolve_within(function, &definitions, &placeholders, |join| live[join] == Some(original));
    }
    function.sweep();
}

/// Gives a placeholder to each use of a copied value outside its own block. Returns each after its original.
fn detach_uses(function: &mut Function, cfg: &Cfg, copies: &[(Value, Value)]) -> Vec<(Value, Value)> {
    let mut copied = table(function.values.len());
    for &(original, _) in copies {
        copied[original] = true;
    }

    let mut uses = Vec::new();
    let mut stand_in = |function: &mut Function, block: Block, value: Value| {
        if !copied[value] || function[value].block == block.into() {
            return value;
        }
        let new = placeholder(function, block, function[value].ty);
        function[new].variable = function[value].variable;
        uses.push((value, new));
        new
    };
    for &block in cfg.order() {
        for position in 0..function[block].insts.len() {
            let inst = function[block].insts[position];
            if !function[inst].args.iter().any(|&arg| copied[arg]) {
                continue;
            }
            for index in 0..function[inst].args.len() {
                function[inst].args[index] = stand_in(function, block, function[inst].args[index]);
            }
        }
        if !function[block].terminator.uses_any(|value| copied[value]) {
            continue;
        }
        let mut terminator = std::mem::take(&mut function[block].terminator);
        for value in terminator.uses_mut() {
            *value = stand_in(function, block, *value);
        }
        function[block].terminator = terminator;
    }
    uses
}
