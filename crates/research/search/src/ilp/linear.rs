//! Linear expressions over variables that lie between 0 and 1, and a program made of them.
//!
//! Much of a schedule is known before it is solved, so an expression may be a constant, and a
//! constraint that the bounds of its variables already ensure never reaches the solver.

use microlp::{ComparisonOp, Error, OptimizationDirection, Solution, SolveOptions, SolveOutcome, Variable};
use smallvec::{SmallVec, smallvec};
use std::iter::Sum;
use std::ops::{Add, Mul, Sub};

/// The solver stops after so many nodes, to be asked whether it should go on.
pub const NODES_BETWEEN_LOOKS: u64 = 4;

/// A constant plus multiples of variables.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Linear {
    constant: i32,
    terms: SmallVec<[(Variable, i32); 4]>,
}

impl Linear {
    /// Whether it is always `constant`.
    pub fn is(&self, constant: i32) -> bool {
        self.terms.is_empty() && self.constant == constant
    }

    /// Whether it is nearer to 1 than to 0 in `solution`.
    pub fn holds_in(&self, solution: &Solution) -> bool {
        let terms =
            self.terms.iter().map(|&(variable, factor)| solution.var_value(variable) * f64::from(factor));
        f64::from(self.constant) + terms.sum::<f64>() > 0.5
    }
}

impl From<i32> for Linear {
    fn from(constant: i32) -> Linear {
        Linear { constant, terms: SmallVec::new() }
    }
}

impl Add for Linear {
    type Output = Linear;
    fn add(mut self, other: Linear) -> Linear {
        self.constant += other.constant;
        self.terms.extend(other.terms);
        self
    }
}

impl Mul<i32> for Linear {
    type Output = Linear;
    fn mul(mut self, factor: i32) -> Linear {
        self.constant *= factor;
        self.terms.iter_mut().for_each(|term| term.1 *= factor);
        self
    }
}

impl Sub for Linear {
    type Output = Linear;
    fn sub(self, other: Linear) -> Linear {
        self + other * -1
    }
}

impl Sum for Linear {
    fn sum<I: Iterator<Item = Linear>>(parts: I) -> Linear {
        parts.fold(Linear::default(), Add::add)
    }
}

/// A cost to minimise, constraints, and one solution to start from.
pub struct Program {
    problem: microlp::Problem,
    start: Vec<(Variable, f64)>,
}

impl Program {
    pub fn new() -> Program {
        Program { problem: microlp::Problem::new(OptimizationDirection::Minimize), start: Vec::new() }
    }

    /// A variable that is 0 or 1, and adds `cost` if it is 1.
    pub fn binary(&mut self, cost: u32, at_start: bool) -> Linear {
        let variable = self.problem.add_binary_var(cost.into());
        self.start.push((variable, u8::from(at_start).into()));
        Linear { constant: 0, terms: smallvec![(variable, 1)] }
    }

    /// A variable that need not be whole, and costs nothing.
    pub fn fraction(&mut self) -> Linear {
        Linear { constant: 0, terms: smallvec![(self.problem.add_var(0.0, (0.0, 1.0)), 1)] }
    }

    /// Demands that `left` be at most `right`.
    pub fn at_most(&mut self, left: Linear, right: impl Into<Linear>) {
        let Linear { constant, mut terms } = left - right.into();
        // The solver takes each variable only once.
        terms.sort_unstable_by_key(|term| term.0.idx());
        terms.dedup_by(|next, kept| {
            kept.1 += if next.0 == kept.0 { next.1 } else { 0 };
            next.0 == kept.0
        });
        terms.retain(|term| term.1 != 0);
        if constant + terms.iter().map(|term| term.1.max(0)).sum::<i32>() > 0 {
            let terms = terms.into_iter().map(|(variable, factor)| (variable, f64::from(factor)));
            self.problem.add_constraint(terms, ComparisonOp::Le, f64::from(-constant));
        }
    }

    /// Branches and bounds until the outcome `is_enough`, through at most so many `nodes`.
    pub fn solve(
        &self,
        nodes: u64,
        is_enough: impl Fn(&SolveOutcome) -> bool,
    ) -> Result<SolveOutcome, Error> {
        let mut options = SolveOptions::default();
        (options.node_limit, options.warm_start) = (Some(NODES_BETWEEN_LOOKS), Some(self.start.clone()));
        let mut outcome = self.problem.solve_with(options)?;
        for _ in 1..nodes / NODES_BETWEEN_LOOKS {
            if outcome.is_optimal() || is_enough(&outcome) {
                break;
            }
            outcome = outcome.resume()?;
        }
        Ok(outcome)
    }
}
