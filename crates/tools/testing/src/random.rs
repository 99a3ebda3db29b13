//! Random machine functions, for testing allocators and schedulers against their checkers.
//!
//! They are valid SSA but mean nothing and need not terminate. They have irreducible
//! flow, block parameters that permute, calls with up to 16 arguments, selects,
//! constants, memory accesses and both register classes.

use cranelift_entity::{EntityRef, SecondaryMap};
use fastrand::Rng;
use mcc_ir::{Access, Dominators, Linkage, MemoryType, SymbolData};
use mcc_mir::text::complete::{Omitted, complete};
use mcc_mir::{
    Base, Block, BlockData, Function, Immediate, Inst, Memory, Module, Object, Op, Operand, Site, Slot,
    SlotData, SlotKind, Symbol, VReg,
};
use mcc_target::RegClass::{self, Float, Int};
use mcc_target::{Abi, Opcode, PerClass, Reg, RegSet, Registers, abi};

const ARITHMETIC: [Opcode; 11] = {
    use Opcode::*;
    [Add, Sub, Xor, Mul, Addi, Addi, FaddD, FmulD, FmaddD, FmvXD, FmvDX]
};

/// A module of one function, which `seed` decides. No instruction needs more than `registers`.
pub fn module(seed: u64, registers: Registers) -> Module {
    let mut module = Module::default();
    let [symbol, callee] =
        ["random", "callee"].map(|name| module.symbols.push(SymbolData::new(name, Linkage::Global)));
    let mut random = Rng::with_seed(seed);
    let mut function = Function::new(symbol);
    function.calls_returns_twice = random.u8(..10) == 0;
    let slot = function.slots.push(SlotData { kind: SlotKind::Local, size: 64, align: 8, variable: None });
    let (reach, call_rarity) = (1 << random.u8(1..7), 1 << random.u8(2..8));
    let mut generator = Generator {
        function,
        random,
        registers,
        callee,
        slot,
        reach,
        call_rarity,
        known: Default::default(),
    };
    generator.flow();
    generator.bodies();
    complete(&mut generator.function, &Omitted::default());
    module.functions.push(generator.function);
    module
}

struct Generator {
    function: Function,
    random: Rng,
    registers: Registers,
    callee: Symbol,
    slot: Slot,
    /// How far back an operand may have been defined, which sets the pressure.
    reach: usize,
    call_rarity: u8,
    /// For each class, the values whose definitions dominate the current place.
    known: PerClass<Vec<VReg>>,
}

impl Generator {
    /// Makes blocks that hold only their terminators, which have no operands yet.
    fn flow(&mut self) {
        let count = self.random.usize(1..14);
        let mut exits = count..;
        for index in 0..count {
            let extra = [0, 1, 1, 1, 3][self.random.usize(..5)];
            let mut successors = Vec::from_iter((index + 1 < count).then_some(index + 1));
            for _ in 0..extra * successors.len() {
                successors.extend(if self.random.u8(..6) == 0 {
                    exits.next()
                } else {
                    Some(self.random.usize(1..count))
                });
            }
            self.add_block(&successors);
        }
        (count..exits.start).for_each(|_| self.add_block(&[]));
        let omitted = Omitted { form: false, frequencies: self.function.blocks.keys().collect() };
        complete(&mut self.function, &omitted);
        let cfg = self.function.cfg();
        for &block in &cfg.order()[1..] {
            self.function[block].frequency *= [1.0, 1.0, 0.5, 0.01][self.random.usize(..4)];
            if self.function[cfg.predecessors(block)[0]].terminator().op == Op::Jump {
                let most = self.reach.min(40);
                self.function[block].parameters =
                    self.classes(most).into_iter().map(|class| self.fresh(class)).collect();
            }
        }
    }

    fn add_block(&mut self, successors: &[usize]) {
        let mut immediate = Immediate::None;
        let op = match successors.len() {
            0 => [Op::Return, Op::Return, Op::TailCall, Op::Unreachable][self.random.usize(..4)],
            1 => Op::Jump,
            2 => Op::Machine(Opcode::Blt),
            count => {
                immediate = Immediate::Table(self.function.tables.len() as u32);
                self.function.tables.push((0..count as u32).collect());
                Op::JumpTable
            }
        };
        let insts = vec![self.function.adopt(Inst::new(op, &[], &[], Site::default()).with(immediate))];
        let successors = successors.iter().map(|&index| Block::new(index)).collect();
        self.function.blocks.push(BlockData { insts, successors, ..BlockData::default() });
    }

    fn bodies(&mut self) {
        let dominators = Dominators::new(&self.function.cfg());
        let mut known_after = SecondaryMap::<Block, PerClass<Vec<VReg>>>::new();
        for &block in dominators.preorder() {
            self.known =
                dominators.parent(block).map(|parent| known_after[parent].clone()).unwrap_or_default();
            self.function[block].parameters.clone().into_iter().for_each(|vreg| self.learn(vreg));
            let mut last = self.function[block].insts.pop().expect("`flow` made a terminator");
            let length = [0, 2, 8, 40][self.random.usize(..4)] + usize::from(block == Block::ENTRY);
            self.function[block].insts.clear();
            for _ in 0..length {
                let inst = if self.known[Int].is_empty() { self.entry() } else { self.inst() };
                inst.defined().for_each(|vreg| self.learn(vreg));
                let inst = self.function.adopt(inst);
                self.function[block].insts.push(inst);
            }
            self.finish(block, &mut last);
            self.function[block].insts.push(last);
            known_after[block] = self.known.clone();
        }
    }

    fn finish(&mut self, block: Block, last: &mut Inst) {
        let classes = match last.op {
            Op::Jump => {
                let parameters = &self.function[self.function[block].successors[0]].parameters;
                parameters.iter().map(|&vreg| self.function[vreg].class).collect()
            }
            Op::Return => self.classes(2),
            Op::TailCall => [self.classes(8), vec![Int]].concat(),
            Op::JumpTable => vec![Int],
            Op::Unreachable => vec![],
            _ => vec![Int, Int],
        };
        last.operands = self.uses(&classes).into();
    }

    fn entry(&mut self) -> Inst {
        let classes = [vec![Int; self.random.usize(1..=8)], vec![Float; self.random.usize(1..=8)]].concat();
        self.build(Op::Entry, &classes, &[])
    }

    fn inst(&mut self) -> Inst {
        if self.random.u8(..self.call_rarity) == 0 {
            return self.call();
        }
        let class = self.class();
        match self.random.u8(..10) {
            0 => self.build(Op::Copy, &[class], &[class]),
            1 => {
                let number = self.random.i8(-2..3);
                let values =
                    PerClass([Immediate::Int(number.into()), Immediate::Double(f64::from(number).to_bits())]);
                self.build(Op::Constant, &[class], &[]).with(values[class])
            }
            2 => self.select(class),
            3 | 4 => self.access(class),
            _ => {
                let opcode = ARITHMETIC[self.random.usize(..ARITHMETIC.len())];
                let sources: Vec<_> = opcode.source_classes().collect();
                let inst = self.build(Op::Machine(opcode), opcode.result_class().as_slice(), &sources);
                if opcode == Opcode::Addi { inst.with(Immediate::Int(1)) } else { inst }
            }
        }
    }

    fn call(&mut self) -> Inst {
        // A callee in the same file may be known to leave some registers alone.
        let spared =
            if self.random.u8(..4) == 0 { RegSet::from_bits(self.random.u64(..)) } else { RegSet::EMPTY };
        let op = Op::Call((Abi::LP64D.caller_saved() - spared).with(Reg::RA).with(abi::SCRATCH));
        let (results, mut arguments) = (self.classes(2), self.classes(8));
        if self.random.bool() {
            arguments.extend(self.classes(8));
            arguments.sort();
            let floats = arguments.split_off(arguments.partition_point(|&class| class == Int));
            arguments = arguments.into_iter().take(8).chain(floats.into_iter().take(8)).collect();
            return self.build(op, &results, &arguments).with(Immediate::Symbol(self.callee, 0));
        }
        arguments.push(Int);
        self.build(op, &results, &arguments)
    }

    fn select(&mut self, class: RegClass) -> Inst {
        if class == Int && self.registers.count(Int) > 3 && self.random.bool() {
            let op = Op::Select { branch: Opcode::Blt, operation: Opcode::Addi };
            return self.build(op, &[Int], &[Int; 4]).with(Immediate::Int(0));
        }
        let operation = if class == Int { Opcode::Add } else { Opcode::FsgnjD };
        let op = Op::Select { branch: Opcode::Bne, operation };
        let mut inst = self.build(op, &[class], &[Int, Int, class, class, class]);
        if class == Int && self.registers.count(Int) < 5 {
            (inst.operands[2], inst.operands[4]) = (Operand::zero(), inst.operands[3]);
        }
        inst
    }

    fn access(&mut self, class: RegClass) -> Inst {
        let offset = 8 * self.random.i32(0..4);
        let base: &[RegClass] = if self.random.bool() { &[Int] } else { &[] };
        let (load, store, memory) = match class {
            Int => (Opcode::Ld, Opcode::Sd, MemoryType::I64),
            Float => (Opcode::Fld, Opcode::Fsd, MemoryType::F64),
        };
        let inst = match self.random.bool() {
            true => self.build(Op::Machine(load), &[class], base),
            false => self.build(Op::Machine(store), &[], &[base, &[class]].concat()),
        };
        let (immediate, object, pointer) = match inst.used().next().filter(|_| !base.is_empty()) {
            Some(base) => (Immediate::Int(offset.into()), Object::UNKNOWN, base.as_u32() + 1),
            None => (
                Immediate::Slot(self.slot, offset),
                Object { base: Base::Slot(self.slot), escaped: false },
                0,
            ),
        };
        let access = Access { volatile: self.random.u8(..8) == 0, ..Access::plain(memory) };
        Inst { immediate, memory: Some(Memory { access, object, pointer, offset }), ..inst }
    }

    fn build(&mut self, op: Op, defs: &[RegClass], uses: &[RegClass]) -> Inst {
        let defs: Vec<Operand> = defs.iter().map(|&class| self.fresh(class).into()).collect();
        Inst::new(op, &defs, &self.uses(uses), Site::default())
    }

    fn uses(&mut self, classes: &[RegClass]) -> Vec<Operand> {
        let pick = |class: &RegClass| {
            let known = &self.known[*class];
            known[self.random.usize(known.len().saturating_sub(self.reach)..known.len())].into()
        };
        classes.iter().map(pick).collect()
    }

    fn class(&mut self) -> RegClass {
        if self.random.u8(..3) == 0 { Float } else { Int }
    }

    fn classes(&mut self, most: usize) -> Vec<RegClass> {
        (0..self.random.usize(..=most)).map(|_| self.class()).collect()
    }

    fn fresh(&mut self, class: RegClass) -> VReg {
        self.function.add_vreg(class, None)
    }

    fn learn(&mut self, vreg: VReg) {
        self.known[self.function[vreg].class].push(vreg);
    }
}
