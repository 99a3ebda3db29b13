//! Small random blocks of arithmetic.

use mcc_joint::dag::{Dag, DagBuilder};
use mcc_mir::Function;
use mcc_target::Core;

/// A function can return no more values than this.
const MOST_RESULTS: usize = 8;

/// With more unread values than this, the next operand is one of them.
const FEW_UNREAD: usize = 4;

/// Instruction *i* defines value *i*: as a constant, or from two earlier values. Unread values are returned.
pub struct Block {
    pub operands: Vec<Option<[usize; 2]>>,
}

impl Block {
    /// A block of `size` instructions, up to 64.
    pub fn random(size: usize, rng: &mut fastrand::Rng) -> Block {
        let (mut operands, mut unread) = (Vec::new(), Vec::new());
        for index in 0..size {
            let is_constant = index < 2 || (unread.len() < MOST_RESULTS && rng.u8(..4) == 0);
            let mut operand = || {
                let is_crowded = unread.len() > FEW_UNREAD;
                let chosen = if is_crowded { unread[rng.usize(..unread.len())] } else { rng.usize(..index) };
                unread.retain(|&other| other != chosen);
                chosen
            };
            operands.push((!is_constant).then(|| [operand(), operand()]));
            unread.push(index);
        }
        Block { operands }
    }

    pub fn size(&self) -> usize {
        self.operands.len()
    }

    /// The instructions that read `value`, a bit for each.
    pub fn readers(&self, value: usize) -> u64 {
        let reads = |&index: &usize| self.operands[index].is_some_and(|pair| pair.contains(&value));
        (0..self.size()).filter(reads).map(|index| 1 << index).sum()
    }

    /// As machine IR, an instruction a line.
    /// Every third is a multiplication, so that there are delays to hide.
    pub fn text(&self) -> String {
        let line = |(index, operands): (usize, &Option<[usize; 2]>)| match operands {
            None => format!("v{index} = constant {index}\n"),
            Some([left, right]) => {
                format!("v{index} = {} v{left}, v{right}\n", ["mul", "add", "xor"][index % 3])
            }
        };
        let results = (0..self.size()).filter(|&value| self.readers(value) == 0);
        let results: Vec<_> = results.map(|value| format!("v{value}")).collect();
        self.operands.iter().enumerate().map(line).collect::<String>() + "return " + &results.join(", ")
    }

    pub fn function(&self) -> Function {
        let module = mcc_mir::text::parse(&format!("function @f {{\nstart:\n{}\n}}", self.text()));
        module.expect("a generated block is valid").functions.remove(0)
    }

    pub fn dag(&self) -> Dag {
        let function = self.function();
        DagBuilder::new(Core::u74()).dag(&function, &DagBuilder::windows(&function, |_| true, |_| false)[0])
    }
}
