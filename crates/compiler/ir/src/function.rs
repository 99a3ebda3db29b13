//! A function, and the ways to build and edit one.
//!
//! Data flow lives in one arena of [`Inst`]s; order lives in each block's list.
//! There are no use lists. To replace a value, a pass turns it into an alias of
//! the new one, in constant time, and one [`Function::sweep`] at the end
//! redirects every use.

use crate::debug::{Trail, Version};
use crate::{
    BinaryOp, Block, Cfg, InlinedCalls, Op, Signature, SignatureId, Site, Slot, Symbol, Type, Value,
    Variable, named_enum,
};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use mcc_source::Span;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

/// A short list of values.
pub type Args = SmallVec<[Value; 4]>;

/// A function definition.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name.
    pub symbol: Symbol,
    /// What it takes and returns.
    pub signature: Signature,
    /// What was declared about it.
    pub attributes: Attributes,
    /// Where it is defined.
    pub span: Span,
    /// The calls that have been inlined into it.
    pub inlined_calls: InlinedCalls,
    /// Every value, those no longer in a block included.
    pub values: PrimaryMap<Value, Inst>,
    /// The blocks. [`Block::ENTRY`] is the first; some may be unreachable.
    pub blocks: PrimaryMap<Block, BlockData>,
    /// Its stack objects.
    pub slots: PrimaryMap<Slot, SlotData>,
    /// The signatures of its calls.
    pub signatures: PrimaryMap<SignatureId, Signature>,
    /// The names of its source variables.
    pub variables: PrimaryMap<Variable, String>,
    /// What a debugger needs to find their values.
    pub trail: Trail,
    /// What the passes have logged of it.
    pub remarks: Vec<crate::Remark>,
    constants: FxHashMap<(Op, Type), Value>,
    /// The `I32` zero, which is looked up for every branch.
    zero: Option<Value>,
    last_cfg: Option<Arc<Cfg>>,
    replacements: u32,
}

named_enum! {
    /// What the source says about inlining a function.
    #[derive(Default)]
    Inlining {
        #[default]
        Default = "default",
        /// It was declared `inline`.
        Hint = "inline",
        Always = "always_inline",
        Never = "noinline",
    }
}

named_enum! {
    /// The mode of the processor in which an interrupt handler runs.
    Privilege {
        Machine = "machine",
        Supervisor = "supervisor",
    }
}

/// What is known about a function. (A call that does not return is followed by [`Exit::Unreachable`].)
#[derive(Clone, Debug, Default)]
pub struct Attributes {
    /// Whether to inline it.
    pub inlining: Inlining,
    /// The `restrict` pointers among the entry block's parameters.
    pub restrict: Vec<Value>,
    /// The longest chain of calls that has been inlined into it. Only the inliner's choices depend on this.
    pub inlined_depth: u32,
    /// It looks at the chain of frames, so it must be a link in that chain until it returns.
    pub needs_frame_record: bool,
    /// A product may be fused with any sum that uses it, and so not be rounded.
    pub may_fuse: bool,
    /// The stack protector is to leave it alone.
    pub is_unguarded: bool,
    /// It handles the traps of this mode, so it must leave every register as it was.
    pub interrupt: Option<Privilege>,
    /// What `-O3` is trying for its loops, or has chosen. Only the loop passes' choices depend on this.
    pub loop_scales: LoopScales,
}

/// How many times the usual number of copies each loop may get.
#[derive(Clone, Debug)]
pub enum LoopScales {
    /// The same for all.
    All(u32),
    /// By the site of the loop's test, or else 1.
    BySite(FxHashMap<Site, u32>),
}

impl Default for LoopScales {
    fn default() -> LoopScales {
        LoopScales::All(1)
    }
}

impl LoopScales {
    /// For the loop whose test is at `site`.
    pub fn at(&self, site: Site) -> u32 {
        match self {
            LoopScales::All(scale) => *scale,
            LoopScales::BySite(scales) => scales.get(&site).copied().unwrap_or(1),
        }
    }
}

/// A stack object.
#[derive(Clone, Copy, Debug)]
pub struct SlotData {
    /// In bytes.
    pub size: u64,
    /// In bytes.
    pub align: u32,
    /// The variable that it holds.
    pub variable: Option<Variable>,
}

/// The definition of a value.
#[derive(Clone, Debug)]
pub struct Inst {
    /// What it does.
    pub op: Op,
    /// The type of the result.
    pub ty: Type,
    /// For `add`, `sub`, `mul` and `shl`: a promise that the result fits as a signed number. If it
    /// does not, the result is *poison*: see docs/ir.md.
    pub no_signed_wrap: bool,
    /// The operands.
    pub args: Args,
    /// The block that holds it, unless it is a constant.
    pub block: PackedOption<Block>,
    /// The source that it came from.
    pub site: Site,
    /// The variable that it is a value of.
    pub variable: PackedOption<Variable>,
    /// What the [`Trail`] knows it by.
    pub version: PackedOption<Version>,
}

/// A basic block.
#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// The values that each incoming edge supplies.
    pub parameters: Vec<Value>,
    /// The instructions, in order.
    pub insts: Vec<Value>,
    /// How control leaves.
    pub terminator: Terminator,
}

/// The end of a block.
#[derive(Clone, Debug, Default)]
pub struct Terminator {
    /// Its kind, which gives `args` and `edges` their meaning.
    pub exit: Exit,
    /// The value tested, or the values returned.
    pub args: Args,
    /// Where control may go.
    pub edges: SmallVec<[Edge; 2]>,
    /// For a branch, the share of its runs that take the first edge, if more is known than a guess.
    pub odds: Option<f32>,
    /// The source that it came from.
    pub site: Site,
}

/// The kinds of terminator.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Exit {
    /// Control never gets here.
    #[default]
    Unreachable,
    /// Takes the only edge.
    Jump,
    /// Takes the first edge if the argument, of either integer type, is not zero, and otherwise the second.
    Branch,
    /// Takes edge `i + 1` if the argument equals case `i`, and otherwise the first edge.
    /// The cases are distinct, and sign-extended from the argument's type.
    Switch(Vec<i64>),
    /// Returns the arguments.
    Return,
}

/// A way from one block to another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    /// Where it leads.
    pub target: Block,
    /// The values for the target's parameters.
    pub args: Args,
    /// The source says that it is rarely taken.
    pub unlikely: bool,
}

impl Edge {
    /// An edge to `target` that passes `args`.
    pub fn new(target: Block, args: &[Value]) -> Edge {
        Edge { target, args: Args::from_slice(args), unlikely: false }
    }
}

impl From<Block> for Edge {
    fn from(target: Block) -> Edge {
        Edge::new(target, &[])
    }
}

impl Terminator {
    /// An unconditional jump.
    pub fn jump(edge: impl Into<Edge>, site: impl Into<Site>) -> Terminator {
        let edges = [edge.into()].into_iter().collect();
        Terminator { exit: Exit::Jump, edges, site: site.into(), ..Terminator::default() }
    }

    /// A two-way branch on whether `condition` is nonzero.
    pub fn branch(
        condition: Value,
        then: impl Into<Edge>,
        other: impl Into<Edge>,
        site: impl Into<Site>,
    ) -> Terminator {
        let edges = SmallVec::from_buf([then.into(), other.into()]);
        Terminator {
            exit: Exit::Branch,
            args: Args::from_slice(&[condition]),
            edges,
            odds: None,
            site: site.into(),
        }
    }

    /// A many-way branch on `value`.
    pub fn switch(value: Value, default: Block, cases: &[(i64, Block)], site: impl Into<Site>) -> Terminator {
        let edges = [default].into_iter().chain(cases.iter().map(|case| case.1)).map(Edge::from).collect();
        let exit = Exit::Switch(cases.iter().map(|case| case.0).collect());
        Terminator { exit, args: Args::from_slice(&[value]), edges, odds: None, site: site.into() }
    }

    /// A return of `values`.
    pub fn returning(values: &[Value], site: impl Into<Site>) -> Terminator {
        Terminator {
            exit: Exit::Return,
            args: Args::from_slice(values),
            site: site.into(),
            ..Terminator::default()
        }
    }

    /// Every value read, by the terminator itself or by its edges.
    pub fn uses(&self) -> impl Iterator<Item = Value> + '_ {
        self.args.iter().chain(self.edges.iter().flat_map(|edge| &edge.args)).copied()
    }

    /// Whether `test` holds for any of them.
    pub fn uses_any(&self, test: impl Fn(Value) -> bool) -> bool {
        let any = |values: &[Value]| values.iter().any(|&value| test(value));
        any(&self.args) || self.edges.iter().any(|edge| any(&edge.args))
    }

    /// Like [`Terminator::uses`], to change them.
    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.args.iter_mut().chain(self.edges.iter_mut().flat_map(|edge| &mut edge.args))
    }
}

impl Inst {
    /// An instruction that is in no block yet.
    pub fn new(op: Op, ty: Type, args: &[Value], site: impl Into<Site>) -> Inst {
        let args = Args::from_slice(args);
        let (variable, version) = (None.into(), None.into());
        Inst { op, ty, no_signed_wrap: false, args, block: None.into(), site: site.into(), variable, version }
    }
}

impl Function {
    /// A function with only an entry block, whose parameters follow `signature`.
    pub fn new(symbol: Symbol, signature: Signature, span: Span) -> Function {
        let mut function = Function {
            symbol,
            signature: Signature::default(),
            attributes: Attributes::default(),
            span,
            inlined_calls: InlinedCalls::new(),
            values: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            slots: PrimaryMap::new(),
            signatures: PrimaryMap::new(),
            variables: PrimaryMap::new(),
            trail: Trail::default(),
            remarks: Vec::new(),
            constants: FxHashMap::default(),
            zero: None,
            last_cfg: None,
            replacements: 0,
        };
        let entry = function.add_block();
        for ty in signature.argument_types() {
            function.add_parameter(entry, ty);
        }
        function.signature = signature;
        function
    }

    /// Adds an empty block that ends in `unreachable`.
    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    /// Adds a parameter to `block`. The caller gives every incoming edge an argument for it.
    pub fn add_parameter(&mut self, block: Block, ty: Type) -> Value {
        let value = self.create(block, Inst::new(Op::Parameter, ty, &[], Site::default()));
        self.blocks[block].parameters.push(value);
        value
    }

    /// Adds a stack slot, and returns its address.
    pub fn add_slot(&mut self, size: u64, align: u32, variable: Option<Variable>) -> Value {
        let slot = self.slots.push(SlotData { size, align, variable });
        self.constant(Op::Slot(slot), Type::I64)
    }

    /// Makes a value of `block`. The caller puts it in that block's list.
    pub fn create(&mut self, block: Block, inst: Inst) -> Value {
        self.values.push(Inst { block: block.into(), ..inst })
    }

    /// Adds an instruction at the end of `block`.
    pub fn append(&mut self, block: Block, inst: Inst) -> Value {
        let value = self.create(block, inst);
        self.blocks[block].insts.push(value);
        value
    }

    /// The value of the constant `op`.
    pub fn constant(&mut self, op: Op, ty: Type) -> Value {
        *self
            .constants
            .entry((op, ty))
            .or_insert_with(|| self.values.push(Inst::new(op, ty, &[], Site::default())))
    }

    /// The symbols that it names, and some that it once did, in no order.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> + '_ {
        self.constants
            .keys()
            .filter_map(|&(op, _)| if let Op::Symbol(symbol) = op { Some(symbol) } else { None })
    }

    /// Changes every constant. `change` must keep different constants different.
    pub(crate) fn map_constants(&mut self, change: impl Fn(Op) -> Op) {
        self.constants = self.constants.drain().map(|((op, ty), value)| ((change(op), ty), value)).collect();
        for (&(op, _), &value) in &self.constants {
            self.values[value].op = op;
        }
    }

    /// An integer constant, cut to `ty`.
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        self.constant(Op::Int(ty.wrap(value)), ty)
    }

    /// The zero of any type.
    pub fn zero(&mut self, ty: Type) -> Value {
        if let (Type::I32, Some(zero)) = (ty, self.zero) {
            return zero;
        }
        let zero = self.constant(if ty.is_float() { Op::Float(0) } else { Op::Int(0) }, ty);
        self.zero = self.zero.or((ty == Type::I32).then_some(zero));
        zero
    }

    /// The address of `symbol`.
    pub fn address(&mut self, symbol: Symbol) -> Value {
        self.constant(Op::Symbol(symbol), Type::I64)
    }

    /// The number that `value` is, if it is an integer constant.
    pub fn as_int(&self, value: Value) -> Option<i64> {
        match self[value].op {
            Op::Int(number) => Some(number),
            _ => None,
        }
    }

    /// The operands of `value`, if it is the operation `op`.
    pub fn as_binary(&self, value: Value, op: BinaryOp) -> Option<(Value, Value)> {
        let inst = &self[value];
        matches!(inst.op, Op::Binary(own) if own == op).then(|| (inst.args[0], inst.args[1]))
    }

    /// The operands of `value`, if it is the operation `op` with a constant on the right.
    pub fn as_binary_with_int(&self, value: Value, op: BinaryOp) -> Option<(Value, i64)> {
        let (left, right) = self.as_binary(value, op)?;
        Some((left, self.as_int(right)?))
    }

    /// The function that `call` calls, if it is a direct call.
    pub fn callee(&self, call: Value) -> Option<Symbol> {
        match (self[call].op, self[call].args.first().map(|&callee| self[callee].op)) {
            (Op::Call(_), Some(Op::Symbol(symbol))) => Some(symbol),
            _ => None,
        }
    }

    /// Every instruction, block by block.
    pub fn insts(&self) -> impl Iterator<Item = Value> + '_ {
        self.blocks.values().flat_map(|block| block.insts.iter().copied())
    }

    /// Every use of a value, by instructions and terminators.
    pub fn uses(&self) -> impl Iterator<Item = Value> + '_ {
        let by_insts = self.insts().flat_map(|inst| self[inst].args.iter().copied());
        by_insts.chain(self.blocks.values().flat_map(|block| block.terminator.uses()))
    }

    /// The same, in one block.
    pub fn uses_in(&self, block: Block) -> impl Iterator<Item = Value> + '_ {
        let by_insts = self[block].insts.iter().flat_map(|&inst| self[inst].args.iter().copied());
        by_insts.chain(self[block].terminator.uses())
    }

    /// Whether some call may return twice.
    pub fn calls_returns_twice(&self) -> bool {
        self.signatures.values().any(|signature| signature.returns_twice)
    }

    /// Whether some call may resize the frame.
    pub fn moves_stack(&self) -> bool {
        self.signatures.values().any(|signature| signature.moves_stack)
    }

    /// The slot that `inst` begins or ends the lifetime of.
    pub fn marked_slot(&self, inst: Value) -> Option<Slot> {
        match (self[inst].op, self[inst].args.first().map(|&address| self[address].op)) {
            (Op::Begin | Op::End, Some(Op::Slot(slot))) => Some(slot),
            _ => None,
        }
    }

    /// For each slot, whether it has an [`Op::Begin`]. The others are alive all through the function.
    pub fn scoped_slots(&self) -> SecondaryMap<Slot, bool> {
        let mut is_scoped = SecondaryMap::new();
        for inst in self.insts().filter(|&inst| self[inst].op == Op::Begin) {
            is_scoped[self.marked_slot(inst).expect("a mark names a slot")] = true;
        }
        is_scoped
    }

    /// Lets every slot live all through the function.
    pub fn remove_lifetime_marks(&mut self) {
        for block in self.blocks.values_mut() {
            block.insts.retain(|&inst| !self.values[inst].op.marks_lifetime());
        }
    }

    /// The control-flow graph as it is now.
    pub fn cfg(&self) -> Arc<Cfg> {
        let successors_of = |block: Block| self[block].terminator.edges.iter().map(|edge| edge.target);
        match &self.last_cfg {
            Some(cfg) if cfg.is_current(self.blocks.len(), successors_of) => cfg.clone(),
            _ => Arc::new(Cfg::new(self.blocks.len(), successors_of)),
        }
    }

    /// The same, and keeps the graph. Most passes change no edge, and to check a graph is quicker than to build it.
    pub fn keep_cfg(&mut self) -> Arc<Cfg> {
        let cfg = self.cfg();
        self.last_cfg = Some(cfg.clone());
        cfg
    }

    /// Counts the calls of [`Function::replace`]. A pass that has added none need not sweep.
    pub fn replacements(&self) -> u32 {
        self.replacements
    }

    /// Makes `old` stand for `new`, which inherits its variable and its version if it has none.
    pub fn replace(&mut self, old: Value, new: Value) {
        debug_assert!(self.resolve(new) != old && !self[old].op.is_constant());
        if self[new].variable.is_none() && !self[new].op.is_constant() {
            self[new].variable = self[old].variable;
        }
        if let Some(version) = self[old].version.take() {
            self.pass_on(version, new);
        }
        self.replacements = self.replacements.wrapping_add(1);
        self[old].op = Op::Alias;
        self[old].args = Args::from_slice(&[new]);
    }

    /// Whether `value` only stands for another.
    pub fn is_replaced(&self, value: Value) -> bool {
        matches!(self[value].op, Op::Alias)
    }

    /// The value that `value` stands for.
    pub fn resolve(&self, mut value: Value) -> Value {
        while self.is_replaced(value) {
            value = self[value].args[0];
        }
        value
    }

    /// Points the operands of `value` at the values that they stand for.
    #[inline]
    pub fn resolve_args(&mut self, value: Value) {
        if self[value].args.iter().any(|&arg| self.is_replaced(arg)) {
            self.redirect_args(value);
        }
    }

    fn redirect_args(&mut self, value: Value) {
        for index in 0..self[value].args.len() {
            self[value].args[index] = self.resolve_and_shorten(self[value].args[index]);
        }
    }

    /// Like [`Function::resolve_args`], for the terminator of `block`.
    pub fn resolve_terminator(&mut self, block: Block) {
        if self[block].terminator.uses_any(|value| self.is_replaced(value)) {
            let mut terminator = std::mem::take(&mut self[block].terminator);
            for value in terminator.uses_mut() {
                *value = self.resolve_and_shorten(*value);
            }
            self[block].terminator = terminator;
        }
    }

    fn resolve_and_shorten(&mut self, mut value: Value) -> Value {
        let end = self.resolve(value);
        while value != end {
            value = std::mem::replace(&mut self[value].args[0], end);
        }
        end
    }

    /// Removes replaced instructions from their blocks, and redirects every use of a replaced value.
    pub fn sweep(&mut self) {
        for block in self.blocks.keys() {
            let is_stale = |&value: &Value| {
                self.is_replaced(value) || self[value].args.iter().any(|&arg| self.is_replaced(arg))
            };
            if self[block].insts.iter().any(is_stale) {
                let mut insts = std::mem::take(&mut self[block].insts);
                insts.retain(|&value| !self.is_replaced(value));
                for &value in &insts {
                    self.resolve_args(value);
                }
                self[block].insts = insts;
            }
            self.resolve_terminator(block);
        }
    }

    /// Puts a new block on the edge `index` of `block`, and returns it.
    pub fn split_edge(&mut self, block: Block, index: usize) -> Block {
        let middle = self.add_block();
        let terminator = &mut self[block].terminator;
        let first_half = Edge { unlikely: terminator.edges[index].unlikely, ..middle.into() };
        let second_half = std::mem::replace(&mut terminator.edges[index], first_half);
        self[middle].terminator = Terminator::jump(second_half, terminator.site);
        middle
    }
}

macro_rules! index_by {
    ($key:ty, $field:ident, $output:ty) => {
        impl Index<$key> for Function {
            type Output = $output;
            #[inline]
            fn index(&self, key: $key) -> &$output {
                &self.$field[key]
            }
        }

        impl IndexMut<$key> for Function {
            #[inline]
            fn index_mut(&mut self, key: $key) -> &mut $output {
                &mut self.$field[key]
            }
        }
    };
}
index_by!(Value, values, Inst);
index_by!(Block, blocks, BlockData);
