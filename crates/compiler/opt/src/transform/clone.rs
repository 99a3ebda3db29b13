//! Copying blocks, within a function or from one into another.

use super::trail::note_replica;
use crate::Context;
use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use mcc_ir::debug::Version;
use mcc_ir::{
    Block, BlockData, Function, InlinedCall, InlinedCallData, Inst, Op, SignatureId, Site, SlotData, Type,
    Value, Variable,
};

/// Copies blocks, and remembers what became of each block and value.
///
/// One cloner can make many copies of the same blocks; it answers for the latest.
#[derive(Default)]
pub struct Cloner {
    values: SecondaryMap<Value, PackedOption<Value>>,
    blocks: SecondaryMap<Block, PackedOption<Block>>,
    /// The blocks of the latest copy.
    originals: Vec<Block>,
    /// The values of the latest copy that have a result, each after its original.
    pairs: Vec<(Value, Value)>,
}

impl Cloner {
    /// The copy of `value`, or itself if it has none.
    pub fn value(&self, value: Value) -> Value {
        self.values[value].expand().unwrap_or(value)
    }

    /// The copy of `block`, or itself if it has none.
    pub fn block(&self, block: Block) -> Block {
        self.blocks[block].expand().unwrap_or(block)
    }

    /// Each original value with its copy, as [`merge_copies`](super::ssa::merge_copies) takes them.
    pub fn pairs(&self) -> &[(Value, Value)] {
        &self.pairs
    }

    /// Copies `blocks`, which are swept and in reverse postorder. Edges among them lead to
    /// the copies, other edges where they did, and nothing leads to the copies from outside yet.
    pub fn duplicate(&mut self, function: &mut Function, blocks: &[Block]) {
        self.start(function, blocks);
        for &block in blocks {
            self.copy_block(function, block, function[block].clone(), |function, value| {
                function[value].clone()
            });
        }
        if function.trail.is_kept() {
            note_replica(function, blocks.iter().copied());
            note_replica(function, blocks.iter().map(|&block| self.block(block)));
        }
    }

    /// Copies the reachable blocks of `source` into `function`, with the slots, signatures and variables
    /// that they use, for the call at `site`. Returns the new blocks; the first is the copy of the entry.
    pub fn import(function: &mut Function, source: &Function, site: Site) -> Vec<Block> {
        let first_version =
            function.trail.import(&source.trail, source.attributes.inlined_depth > LONGEST_CHAIN);
        let assignments = source.trail.assignments.clone().zip(first_version);
        let call = function.inlined_calls.push(InlinedCallData {
            site,
            callee: source.symbol,
            definition: source.span,
            assignments,
            objects: Vec::new(),
        });
        Cloner::bring(function, source, Some(call), first_version)
    }

    /// If there is no `call`, then `function` takes the place of `source`, and shares its variables.
    /// The versions are numbered on from `first_version`, or else dropped.
    fn bring(
        function: &mut Function,
        source: &Function,
        call: Option<InlinedCall>,
        first_version: Option<u32>,
    ) -> Vec<Block> {
        let cfg = source.cfg();
        let mut cloner = Cloner::default();
        cloner.values.resize(source.values.len());
        cloner.blocks.resize(source.blocks.len());
        cloner.pairs.reserve(source.values.len());
        function.values.reserve(source.values.len());
        function.blocks.reserve(cfg.order().len());
        cloner.start(function, cfg.order());
        let mut tables = Tables {
            source,
            call,
            first_version,
            calls: SecondaryMap::new(),
            signatures: SecondaryMap::new(),
            variables: SecondaryMap::new(),
        };
        for &block in cfg.order() {
            source.uses_in(block).for_each(|value| {
                if cloner.values[value].is_none() && source[value].op.is_constant() {
                    cloner.values[value] = tables.constant(function, value).into();
                }
            });
            let mut data = source[block].clone();
            data.terminator.site = tables.site(function, data.terminator.site, LONGEST_CHAIN);
            cloner.copy_block(function, block, data, |function, value| tables.inst(function, value));
        }
        cfg.order().iter().map(|&block| cloner.block(block)).collect()
    }

    fn start(&mut self, function: &mut Function, blocks: &[Block]) {
        for block in self.originals.drain(..) {
            self.blocks[block] = None.into();
        }
        for (value, _) in self.pairs.drain(..) {
            self.values[value] = None.into();
        }
        self.originals.extend_from_slice(blocks);
        for &block in blocks {
            self.blocks[block] = function.add_block().into();
        }
    }

    fn copy_block(
        &mut self,
        function: &mut Function,
        block: Block,
        mut data: BlockData,
        mut fetch: impl FnMut(&mut Function, Value) -> Inst,
    ) {
        let copy = self.block(block);
        for value in data.parameters.iter_mut().chain(&mut data.insts) {
            let mut inst = fetch(function, *value);
            for arg in &mut inst.args {
                *arg = self.value(*arg);
            }
            let has_result = inst.ty != Type::Void;
            let original = std::mem::replace(value, function.create(copy, inst));
            if has_result {
                self.values[original] = (*value).into();
                self.pairs.push((original, *value));
            }
        }
        for value in data.terminator.uses_mut() {
            *value = self.value(*value);
        }
        for edge in &mut data.terminator.edges {
            edge.target = self.block(edge.target);
        }
        function[copy] = data;
    }
}

/// Copying whole chains of inlined calls would be quadratic where wrappers wrap wrappers.
const LONGEST_CHAIN: u32 = 16;

/// Brings over the entries of another function's side tables as they are needed.
struct Tables<'a> {
    source: &'a Function,
    call: Option<InlinedCall>,
    first_version: Option<u32>,
    calls: SecondaryMap<InlinedCall, PackedOption<InlinedCall>>,
    signatures: SecondaryMap<SignatureId, PackedOption<SignatureId>>,
    variables: SecondaryMap<Variable, PackedOption<Variable>>,
}

impl Tables<'_> {
    fn constant(&mut self, function: &mut Function, value: Value) -> Value {
        let Inst { op, ty, .. } = self.source[value];
        let Op::Slot(slot) = op else { return function.constant(op, ty) };
        let SlotData { size, align, variable } = self.source.slots[slot];
        let copy = variable.map(|variable| self.variable(function, variable));
        if let Some(call) = self.call {
            function.inlined_calls[call].objects.extend(copy.zip(variable));
        }
        let address = function.add_slot(size, align, copy);
        function[address].version = self.version(value);
        address
    }

    fn version(&self, value: Value) -> PackedOption<Version> {
        self.source[value]
            .version
            .expand()
            .zip(self.first_version)
            .map(|(it, first)| it.shifted(first))
            .into()
    }

    fn inst(&mut self, function: &mut Function, value: Value) -> Inst {
        let mut inst = self.source[value].clone();
        inst.site = self.site(function, inst.site, LONGEST_CHAIN);
        inst.variable = inst.variable.map(|variable| self.variable(function, variable)).into();
        inst.version = self.version(value);
        if let Op::Call(signature) = &mut inst.op {
            if self.signatures[*signature].is_none() {
                let copy = function.signatures.push(self.source.signatures[*signature].clone());
                self.signatures[*signature] = copy.into();
            }
            *signature = self.signatures[*signature].unwrap();
        }
        inst
    }

    /// Continues the chain of inlined calls at `site` with the call that is being inlined.
    /// It has `room` for so many of the innermost links, and skips the rest.
    fn site(&mut self, function: &mut Function, mut site: Site, room: u32) -> Site {
        if let Some(call) = self.call {
            site.replica = function.inlined_calls[call].site.replica;
        }
        let Some(inner) = site.inlined_at.expand().filter(|_| room > 0) else {
            return Site { inlined_at: self.call.into(), ..site };
        };
        if self.calls[inner].is_none() {
            let mut data = self.source.inlined_calls[inner].clone();
            data.site = self.site(function, data.site, room - 1);
            data.assignments =
                data.assignments.zip(self.first_version).map(|((all, own), first)| (all, own + first));
            for (variable, _) in &mut data.objects {
                *variable = self.variable(function, *variable);
            }
            self.calls[inner] = function.inlined_calls.push(data).into();
        }
        Site { inlined_at: self.calls[inner], ..site }
    }

    fn variable(&mut self, function: &mut Function, variable: Variable) -> Variable {
        if self.call.is_none() {
            return variable;
        }
        if self.variables[variable].is_none() {
            self.variables[variable] =
                function.variables.push(self.source.variables[variable].clone()).into();
        }
        self.variables[variable].unwrap()
    }
}

/// Renumbers the function in reverse postorder, without the blocks, values and slots that it no longer uses.
pub fn compact(function: &mut Function, _: &Context) {
    let mut new = Function::new(function.symbol, Default::default(), function.span);
    new.blocks.clear();
    Cloner::bring(&mut new, function, None, Some(0));
    new.variables = std::mem::take(&mut function.variables);
    new.trail = std::mem::take(&mut function.trail);
    new.remarks = std::mem::take(&mut function.remarks);
    new.signature = std::mem::take(&mut function.signature);
    new.attributes = function.attributes.clone();
    let pairs = function[Block::ENTRY].parameters.iter().zip(&new[Block::ENTRY].parameters);
    new.attributes.restrict =
        pairs.filter(|(old, _)| function.attributes.restrict.contains(old)).map(|(_, &new)| new).collect();
    *function = new;
}
