//! Covers the IR with machine instructions.
//!
//! Method: maximal munch, on demand. Blocks and instructions are visited last to
//! first, so every use of a value is seen before its definition. A pattern that
//! folds an operand's computation into its own instruction never asks for that
//! operand's register, and a pure instruction that nobody asked for is skipped:
//!
//!   `v1 = offset v0, 8; v2 = load v1`   becomes   `ld v2, 8(v0)`
//!
//! An `I32` lives sign-extended in its register, as the psABI wants, unless nothing
//! reads the upper half (see [`widths`]).

mod assembly;
mod atomics;
mod calls;
mod conditions;
mod fields;
mod floats;
mod integers;
mod memory;
mod template;
mod widths;

pub use memory::Symbols;

use crate::{Settings, constants, lower, weights};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_ir::{self as ir, Block, Exit, Primitive, Site, Slot, Type, UnaryOp, Value, table};
use mcc_mir::{self as mir, Immediate, Inst, Object, Op, Operand, VReg};
use mcc_target::{Opcode, RegClass};

/// Selects instructions for a function that has been through [`crate::legalise`].
/// `objects` analyses the function, and says what each address in it points into.
///
/// It adds blocks to `function`, whose reverse postorder then gives the numbers of the machine blocks.
pub fn select(
    function: &mut ir::Function,
    symbols: &Symbols,
    settings: &Settings,
    objects: impl FnOnce(&ir::Function) -> SecondaryMap<Value, Object>,
) -> mir::Function {
    let guests = lower::share_slots(function);
    let guard = settings.guards.and_then(|guards| guards.add_to(function));
    lower::lower_switches(function);
    lower::expand_products(function, settings);
    lower::share_far_bases(function);
    let tail_calls = settings.tail_calls && calls::may_leave_frame_early(function);
    if tail_calls {
        lower::return_after_calls(function);
    }
    lower::split_edges(function);

    let cfg = function.cfg();
    let loops = cfg.loops();
    let frequencies = weights::estimate(function, &cfg, &loops);
    let mut objects = objects(function);
    if let Some(guard) = guard {
        // An overflow reaches it from another object, so its check must wait for every store.
        objects[guard] = Object::UNKNOWN;
    }
    let mut selector = Selector::new(function, symbols, Settings { tail_calls, ..*settings }, &objects);
    selector.out.blocks.extend(cfg.order().iter().map(|&block| mir::BlockData {
        frequency: frequencies[block],
        loop_depth: loops.depth(block),
        ..Default::default()
    }));
    for &block in cfg.order().iter().rev() {
        selector.block(block, |block| Block::new(cfg.position(block) as usize));
    }
    let mut out = selector.out;
    if let Some(ir::Op::Slot(slot)) = guard.map(|guard| function[guard].op) {
        out.slots[selector.slots[slot].unwrap()].kind = mir::SlotKind::Guard;
    }
    out.guests = guests
        .iter()
        .filter_map(|&(host, variable)| Some((selector.slots[host].expand()?, variable)))
        .collect();
    constants::place(&mut out, settings);
    if function.trail.is_kept() {
        let mut versions = SecondaryMap::new();
        for (value, vreg) in selector.vregs.iter().filter_map(|(value, vreg)| Some((value, vreg.expand()?))) {
            versions[vreg] = function[value].version.expand();
        }
        let mut trail = mir::Trail::new(&out, function.trail.clone(), &versions);
        for inst in function.values.values() {
            // A slot that has lost its variable may be out of date, also through a pointer.
            if let (ir::Op::Slot(slot), Some(version)) = (inst.op, inst.version.expand())
                && function.slots[slot].variable.is_some()
            {
                trail.slots[version] = selector.slots[slot].expand();
            }
        }
        out.trail = Some(trail.into());
    }
    out
}

struct Selector<'a> {
    source: &'a ir::Function,
    symbols: &'a Symbols<'a>,
    settings: Settings,
    objects: &'a SecondaryMap<Value, Object>,
    out: mir::Function,
    /// The register of each value that has been asked for.
    vregs: SecondaryMap<Value, PackedOption<VReg>>,
    slots: SecondaryMap<Slot, PackedOption<Slot>>,
    /// The slots for arguments on the stack, in and out.
    argument_slots: [Option<Slot>; 2],
    use_counts: SecondaryMap<Value, u32>,
    /// The `I32` values whose upper half is read.
    upper_half_read: SecondaryMap<Value, bool>,
    /// The code for the current IR instruction.
    code: Vec<Inst>,
    site: Site,
    in_loop: bool,
}

fn class_of(ty: Type) -> RegClass {
    if ty.is_float() { RegClass::Float } else { RegClass::Int }
}

impl<'a> Selector<'a> {
    fn new(
        source: &'a ir::Function,
        symbols: &'a Symbols,
        settings: Settings,
        objects: &'a SecondaryMap<Value, Object>,
    ) -> Self {
        let mut out = mir::Function::new(source.symbol);
        (out.abi, out.inlined_calls) = (settings.abi, source.inlined_calls.clone());
        out.variables = source.variables.clone();
        out.calls_returns_twice = source.calls_returns_twice();
        out.needs_frame_record = source.attributes.needs_frame_record;
        out.interrupt = source.attributes.interrupt;
        let mut use_counts = table(source.values.len());
        for value in source.uses() {
            use_counts[value] += 1;
        }
        Selector {
            source,
            symbols,
            settings,
            objects,
            out,
            vregs: table(source.values.len()),
            slots: SecondaryMap::new(),
            argument_slots: [None; 2],
            use_counts,
            upper_half_read: widths::upper_half_read(source),
            code: Vec::new(),
            site: Site::default(),
            in_loop: false,
        }
    }

    fn block(&mut self, block: Block, renumber: impl Fn(Block) -> Block) {
        let data = &self.source[block];
        let this = renumber(block);
        self.in_loop = self.out[this].loop_depth > 0;
        let mut reversed = Vec::with_capacity(data.insts.len() + 4);

        self.site = data.terminator.site;
        let tail_call = self.tail_call(block);
        if !tail_call {
            self.out[this].successors = self.terminator(&data.terminator).into_iter().map(renumber).collect();
        }
        reversed.extend(self.code.drain(..).rev());
        for &value in data.insts.iter().rev().skip(usize::from(tail_call)) {
            if self.vregs[value].is_some() || self.source[value].op.has_effect() {
                self.site = self.source[value].site;
                self.inst(value);
                reversed.extend(self.code.drain(..).rev());
            }
        }
        if block == Block::ENTRY {
            self.site = self.source.span.into();
            self.entry();
            reversed.extend(self.code.drain(..).rev());
        } else {
            self.out[this].parameters = data.parameters.iter().map(|&value| self.own_vreg(value)).collect();
        }
        self.out[this].insts = reversed.into_iter().rev().map(|inst| self.out.adopt(inst)).collect();
    }

    fn inst(&mut self, value: Value) {
        let inst = &self.source[value];
        let on_floats =
            inst.ty.is_float() || inst.args.first().is_some_and(|&arg| self.source[arg].ty.is_float());
        let result = match inst.op {
            ir::Op::Store(access) => return self.store(value, access),
            ir::Op::Call(_) => match self.primitive(value) {
                None => return self.call(value),
                Some(&Primitive::Atomic(atomic)) => return self.atomic(value, atomic),
                Some(Primitive::Assembly(assembly)) => return self.assembly(value, assembly),
                Some(Primitive::IsConstant) => Operand::zero(),
            },
            ir::Op::Second => return,
            ir::Op::Trap => return self.push(Op::Machine(Opcode::Ebreak), &[], &[], Immediate::None),
            ir::Op::VariadicStart => self.variadic_start(),
            ir::Op::Load(access) => self.load(value, access),
            ir::Op::Compare(condition) => self.compare(condition, inst.args[0], inst.args[1]),
            ir::Op::Select => self.choose(value),
            ir::Op::Unary(_) | ir::Op::Binary(_) | ir::Op::Fma if on_floats => self.float(value),
            ir::Op::Unary(_) | ir::Op::Binary(_) => self.integer(value),
            op => unreachable!("{op:?} does not survive legalisation"),
        };
        self.define(value, result);
    }

    /// The primitive that `call` calls, if it is not a real function.
    fn primitive(&self, call: Value) -> Option<&'a Primitive> {
        self.symbols.data[self.source.callee(call)?].primitive.as_ref()
    }

    /// Makes `result`, which the code so far computes, the register of `value`.
    fn define(&mut self, value: Value, result: Operand) {
        let own = Operand::from(self.own_vreg(value));
        match self.code.last_mut() {
            Some(last) if last.defs() == [result] => last.operands[0] = own,
            _ if result == Operand::zero() => self.push(Op::Constant, &[own], &[], Immediate::Int(0)),
            _ => self.code.push(Inst::copy(own, result, self.site)),
        }
    }

    /// Selects the terminator, and returns its distinct successors.
    fn terminator(&mut self, terminator: &ir::Terminator) -> Vec<Block> {
        let mut successors: Vec<Block> = terminator.edges.iter().map(|edge| edge.target).collect();
        match terminator.exit {
            Exit::Unreachable => self.push(Op::Unreachable, &[], &[], Immediate::None),
            Exit::Return => self.return_values(&terminator.args),
            Exit::Jump => {
                let args: Vec<Operand> =
                    terminator.edges[0].args.iter().map(|&arg| self.vreg(arg).into()).collect();
                self.push(Op::Jump, &[], &args, Immediate::None);
            }
            Exit::Branch => {
                let (opcode, operands) = self.test(terminator.args[0]);
                self.push(Op::Machine(opcode), &[], &operands, Immediate::None);
            }
            Exit::Switch(_) => {
                successors.sort();
                successors.dedup();
                let index_of =
                    |edge: &ir::Edge| successors.partition_point(|&block| block < edge.target) as u32;
                let table = Immediate::Table(self.out.tables.len() as u32);
                self.out.tables.push(terminator.edges[1..].iter().map(index_of).collect());
                let target = self.table_entry(table, terminator.args[0]);
                self.push(Op::JumpTable, &[], &[target], table);
            }
        }
        successors
    }

    /// The register that `value` is defined in. Asking for it is what gets `value` selected.
    fn own_vreg(&mut self, value: Value) -> VReg {
        let inst = &self.source[value];
        let vreg = self.vregs[value]
            .expand()
            .unwrap_or_else(|| self.out.add_vreg(class_of(inst.ty), inst.variable.expand()));
        self.vregs[value] = vreg.into();
        vreg
    }

    /// `value` without the conversions that leave a register as it is.
    fn skip_conversions(&self, mut value: Value) -> Value {
        loop {
            let inst = &self.source[value];
            match inst.op {
                ir::Op::Unary(UnaryOp::SignExtend) => {}
                ir::Op::Unary(UnaryOp::Truncate)
                    if !self.upper_half_read[value]
                        || widths::is_sign_extended(self.source, inst.args[0]) => {}
                _ => return value,
            }
            value = inst.args[0];
        }
    }

    /// A virtual register that holds `value`.
    fn vreg(&mut self, value: Value) -> VReg {
        let value = self.skip_conversions(value);
        match self.as_constant(value) {
            Some(immediate) => self.constant(class_of(self.source[value].ty), immediate).vreg.unwrap(),
            None => self.own_vreg(value),
        }
    }

    /// An operand that holds `value`, which may be `zero`.
    fn operand(&mut self, value: Value) -> Operand {
        if self.source.as_int(value) == Some(0) { Operand::zero() } else { self.vreg(value).into() }
    }

    /// Whether the instruction being selected is the only user of `value`, so that folding it removes it.
    fn is_private(&self, value: Value) -> bool {
        self.use_counts[value] == 1
    }

    /// Whether `inner` is private to `outer` and in its block, so that folding it moves no work into a loop.
    fn can_fold(&self, inner: Value, outer: Value) -> bool {
        self.is_private(inner) && self.source[inner].block == self.source[outer].block
    }

    fn push(&mut self, op: Op, defs: &[Operand], uses: &[Operand], immediate: Immediate) {
        self.code.push(Inst::new(op, defs, uses, self.site).with(immediate));
    }

    fn compute(&mut self, op: Op, class: RegClass, uses: &[Operand], immediate: Immediate) -> Operand {
        let result = self.out.add_vreg(class, None).into();
        self.push(op, &[result], uses, immediate);
        result
    }

    fn constant(&mut self, class: RegClass, immediate: Immediate) -> Operand {
        self.compute(Op::Constant, class, &[], immediate)
    }

    /// `opcode` on registers alone.
    fn apply(&mut self, opcode: Opcode, uses: &[Operand]) -> Operand {
        let class = opcode.result_class().expect("the opcode has a result");
        self.compute(Op::Machine(opcode), class, uses, Immediate::None)
    }

    /// `opcode` on the registers of `values`.
    fn apply_to(&mut self, opcode: Opcode, values: &[Value]) -> Operand {
        let uses: smallvec::SmallVec<[Operand; 3]> =
            values.iter().map(|&value| self.operand(value)).collect();
        self.apply(opcode, &uses)
    }

    /// `opcode` on a register and an immediate that fits it.
    fn apply_immediate(&mut self, opcode: Opcode, source: Operand, number: i64) -> Operand {
        self.compute(Op::Machine(opcode), RegClass::Int, &[source], Immediate::Int(number))
    }
}
