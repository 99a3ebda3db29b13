//! Random integer programs must compute the same before and after the passes that reason about values.
//!
//! Each is a chain of blocks, some of which leave early or loop, so that facts from branches are used too.

use fastrand::Rng;
use mcc_interpret::Ending;
use mcc_ir::Type::{self, I32, I64};
use mcc_ir::{
    BinaryOp, Block, Condition, Edge, Function, Inst, Linkage, Module, Op, Signature, Site, Terminator,
    UnaryOp, Value, text, verify,
};
use mcc_opt::{Settings, Stage, optimise};

const PARAMETERS: [Type; 3] = [I32, I32, I64];

fn number(rng: &mut Rng) -> i64 {
    match rng.u8(..5) {
        0 => rng.i64(-2..4),
        1 => [8, 16, 24, 31, 32, 48, 56, 63][rng.usize(..8)],
        2 => (1i64 << [7, 8, 15, 16, 31, 32, 63][rng.usize(..7)]).wrapping_sub(rng.i64(0..2)),
        3 => rng.i64(-20..20),
        _ => rng.i64(..) >> rng.u8(..64),
    }
}

struct Generator {
    rng: Rng,
    function: Function,
    block: Block,
    values: Vec<Value>,
}

impl Generator {
    /// A recent value of type `ty`.
    fn value(&mut self, ty: Type) -> Value {
        let recent: Vec<Value> =
            self.values.iter().rev().copied().filter(|&v| self.function[v].ty == ty).take(4).collect();
        recent[self.rng.usize(..recent.len()).min(self.rng.usize(..recent.len()))]
    }

    fn operand(&mut self, ty: Type) -> Value {
        if self.rng.bool() { self.value(ty) } else { self.function.int(ty, number(&mut self.rng)) }
    }

    fn add(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let can_promise =
            matches!(op, Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::ShiftLeft));
        let inst = Inst {
            no_signed_wrap: can_promise && self.rng.u8(..3) == 0,
            ..Inst::new(op, ty, args, Site::default())
        };
        self.values.push(self.function.append(self.block, inst));
        self.values[self.values.len() - 1]
    }

    fn comparison(&mut self, ty: Type) -> Value {
        let (condition, args) = (Condition::ALL[self.rng.usize(..10)], [self.value(ty), self.operand(ty)]);
        self.add(Op::Compare(condition), I32, &args)
    }

    fn step(&mut self) {
        use BinaryOp::*;
        use UnaryOp::*;
        let ty = [I32, I32, I64][self.rng.usize(..3)];
        let (op, ty, args) = match self.rng.u8(..16) {
            0 => (Op::Unary([SignExtend8, SignExtend16][self.rng.usize(..2)]), ty, vec![self.value(ty)]),
            1 => (Op::Unary([SignExtend, ZeroExtend][self.rng.usize(..2)]), I64, vec![self.value(I32)]),
            2 => (Op::Unary(Truncate), I32, vec![self.value(I64)]),
            3 => (Op::Select, ty, vec![self.comparison(ty), self.operand(ty), self.operand(ty)]),
            4 => (
                Op::Binary([And, Or][self.rng.usize(..2)]),
                I32,
                vec![self.comparison(I64), self.comparison(I64)],
            ),
            5 => (Op::Binary(Offset), I64, vec![self.operand(I64), self.operand(I64)]),
            6 => return self.branch(ty),
            _ => {
                let ops =
                    [Add, Add, Add, Sub, Sub, Mul, And, And, Or, Xor, ShiftLeft, ShiftLeft, ShiftRightSigned];
                let ops = [&ops[..], &[ShiftRightUnsigned, DivSigned, DivUnsigned, RemSigned, RemUnsigned]]
                    .concat();
                let left = if self.rng.u8(..6) == 0 { self.operand(ty) } else { self.value(ty) };
                (Op::Binary(ops[self.rng.usize(..ops.len())]), ty, vec![left, self.operand(ty)])
            }
        };
        self.add(op, ty, &args);
    }

    /// Ends the block with an early return, a choice of two values, or a loop.
    fn branch(&mut self, ty: Type) {
        let (condition, next) = (self.comparison(ty), self.function.add_block());
        let (other, parameter) = (self.function.add_block(), self.function.add_parameter(next, ty));
        let mut edges = [Edge::new(next, &[self.operand(ty)]), other.into()];
        self.rng.shuffle(&mut edges);
        let [then, otherwise] = edges;
        self.function[self.block].terminator =
            Terminator::branch(condition, then, otherwise, Site::default());
        self.function[other].terminator = match self.rng.bool() {
            true => Terminator::returning(&[self.value(I64)], Site::default()),
            false => Terminator::jump(Edge::new(next, &[self.operand(ty)]), Site::default()),
        };
        self.values.push(parameter);
        self.block = next;
        if self.rng.u8(..3) == 0 {
            (0..2).for_each(|_| self.step());
            let (again, condition, after) = (self.value(ty), self.comparison(ty), self.function.add_block());
            self.function[self.block].terminator =
                Terminator::branch(condition, Edge::new(next, &[again]), after, Site::default());
            self.block = after;
        }
    }
}

fn generate(seed: u64) -> Module {
    let mut module = Module::default();
    let function = Function::new(
        module.declare("f", Linkage::Global),
        Signature::scalar(&PARAMETERS, I64),
        Default::default(),
    );
    let values = function[Block::ENTRY].parameters.clone();
    let mut generator = Generator { rng: Rng::with_seed(seed), function, block: Block::ENTRY, values };
    (0..2 + seed % 12).for_each(|_| generator.step());
    let last = generator.values[generator.values.len() - 1];
    let result = if generator.function[last].ty == I64 {
        last
    } else {
        generator.add(Op::Unary(UnaryOp::SignExtend), I64, &[last])
    };
    generator.function[generator.block].terminator = Terminator::returning(&[result], Site::default());
    module.functions.push(generator.function);
    module
}

/// The result, unless the run takes long or is undefined.
fn interpret(module: &Module, arguments: &[i64]) -> Option<u64> {
    let arguments: Vec<_> = arguments.iter().map(|&number| number as u64).zip(PARAMETERS).collect();
    match mcc_interpret::call(module, "f", &arguments, 1000).ending {
        Ending::Returned(results) => Some(results[0]),
        _ => None,
    }
}

#[test]
fn optimised_programs_compute_the_same() {
    let seeds = std::env::var("SEEDS").map_or(20_000, |text| text.parse().expect("a number of seeds"));
    let passes = [
        "simplify",
        "dead-code",
        "thread",
        "merge-tests",
        "propagate",
        "dead-code",
        "common-code",
        "if-convert",
        "simplify",
        "narrow",
        "pair-divisions",
        "sink",
        "simplify",
    ];
    let passes =
        passes.map(|name| *mcc_driver::FUNCTION_PASSES.iter().find(|pass| pass.name == name).unwrap());
    let mut compared = 0;
    for seed in 0..seeds {
        let original = generate(seed);
        let mut module = original.clone();
        optimise(&mut module, &[Stage::Local(&passes[seed as usize % 5..])], &Settings::default(), &());
        verify(&module).unwrap_or_else(|fault| panic!("seed {seed}: {fault}\n{}", text::print(&original)));
        let mut rng = Rng::with_seed(!seed);
        for _ in 0..12 {
            let arguments = PARAMETERS.map(|ty| ty.wrap(number(&mut rng)));
            let Some(expected) = interpret(&original, &arguments) else { continue };
            let actual = interpret(&module, &arguments);
            assert_eq!(
                actual,
                Some(expected),
                "{arguments:?}\n{}{}",
                text::print(&original),
                text::print(&module)
            );
            compared += 1;
        }
    }
    assert!(compared > seeds * 6, "only {compared} runs were well defined");
}
