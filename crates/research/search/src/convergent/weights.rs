//! The table that the passes share. A row sums to 1, so it reads as the chance of each cycle.

use mcc_joint::dag::{Dag, ENTRY, Node};
use std::ops::Range;

/// The most columns. In a longer window, each stands for several cycles.
const COLUMNS: u32 = 96;

/// No vote takes a legal cycle below this share of what it had, so a later pass can bring it back.
const LEAST_FACTOR: f32 = 0.01;

/// Smaller weights count as this. It keeps long sequences of passes clear of underflow.
const LEAST_WEIGHT: f32 = 1e-9;

/// A figure for each node in each column.
#[derive(Clone)]
pub struct Table {
    columns: usize,
    figures: Vec<f32>,
}

impl Table {
    pub fn row(&self, node: Node) -> &[f32] {
        &self.figures[node * self.columns..][..self.columns]
    }

    fn row_mut(&mut self, node: Node) -> &mut [f32] {
        &mut self.figures[node * self.columns..][..self.columns]
    }
}

pub struct Weights {
    table: Table,
    /// How many cycles a column stands for.
    pub stride: u32,
    /// For each node, the columns outside which it has no weight.
    legal: Vec<Range<usize>>,
}

impl Weights {
    /// Even weights for a schedule of up to `length` cycles. The entry is at the very start, and the exit nowhere.
    pub fn new(dag: &Dag, length: u32) -> Weights {
        let stride = length.div_ceil(COLUMNS);
        let (column, columns) = (|cycle: u32| (cycle / stride) as usize, length.div_ceil(stride) as usize);
        let table = Table { columns, figures: vec![0.0; columns * dag.node_count()] };
        let mut legal = vec![0..0; dag.node_count()];
        legal[ENTRY] = 0..1;
        for node in dag.instructions().iter() {
            legal[node] = column(dag.depth(node))..column(length - dag.height(node)) + 1;
        }
        let mut weights = Weights { table, stride, legal };
        for (node, legal) in weights.legal.iter().enumerate() {
            weights.table.row_mut(node)[legal.clone()].fill(1.0 / legal.len() as f32);
        }
        weights
    }

    pub fn columns(&self) -> usize {
        self.table.columns
    }

    pub fn legal(&self, node: Node) -> Range<usize> {
        self.legal[node].clone()
    }

    pub fn row(&self, node: Node) -> &[f32] {
        self.table.row(node)
    }

    /// Multiplies each weight of `node` by what `factor` makes of its column and itself, and makes the row sum to 1 again.
    pub fn scale(&mut self, node: Node, mut factor: impl FnMut(usize, f32) -> f32) {
        let legal = self.legal(node);
        let row = &mut self.table.row_mut(node)[legal.clone()];
        for (column, weight) in legal.zip(row.iter_mut()) {
            *weight = (*weight * factor(column, *weight).max(LEAST_FACTOR)).max(LEAST_WEIGHT);
        }
        let share = 1.0 / row.iter().sum::<f32>();
        row.iter_mut().for_each(|weight| *weight *= share);
    }

    /// The chance that each node has issued by the end of each column.
    pub fn issued_by(&self) -> Table {
        let mut table = self.table.clone();
        for row in table.figures.chunks_mut(table.columns) {
            (1..row.len()).for_each(|column| row[column] += row[column - 1]);
        }
        table
    }

    /// The mean cycle of `node`.
    pub fn preferred_cycle(&self, node: Node) -> f32 {
        let mean: f32 = self.legal(node).map(|column| column as f32 * self.row(node)[column]).sum();
        mean.abs() * self.stride as f32
    }

    pub fn preferred_cycles(&self) -> Vec<f32> {
        (0..self.legal.len()).map(|node| self.preferred_cycle(node)).collect()
    }
}
