//! The vectors and matrices, and the reductions that keep the optimum.
//!
//! A node *x* with one neighbour *y* will pick its best option whatever *y* picks, so *y* can pay for it:
//!
//!   `c_y[j] += min over i of (c_x[i] + M[i, j])`
//!
//! With two neighbours, the least cost depends on both their options, so it goes into the matrix between them.
//! Most matrices are zero off the diagonal, and only what folding adds is stored in full.

use cranelift_entity::SecondaryMap;
use mcc_mir::VReg;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The option of being spilled. The others are registers.
pub const MEMORY: usize = 0;

#[derive(Clone, Default)]
struct Node {
    costs: Vec<f32>,
    /// Its neighbours, past and present, each with the index of their matrix.
    edges: Vec<(VReg, u32)>,
    /// How many neighbours are still in the graph, and how many of those clash with it.
    degree: u32,
    clashes: u32,
    in_graph: bool,
}

#[derive(Default)]
struct Matrix {
    /// The two may not share a register.
    clashes: bool,
    /// How often copies between the two run.
    copies: f32,
    /// Empty, or a row for each option of the lower-numbered node.
    folded: Vec<f32>,
}

/// A graph of costs.
pub struct Problem {
    options: usize,
    nodes: SecondaryMap<VReg, Node>,
    matrices: Vec<Matrix>,
    matrix_of: FxHashMap<(VReg, VReg), u32>,
}

impl Problem {
    pub fn new(options: usize) -> Problem {
        Problem { options, nodes: SecondaryMap::new(), matrices: Vec::new(), matrix_of: FxHashMap::default() }
    }

    /// Adds a node and gives its vector, in which everything is still infinite.
    pub fn add_node(&mut self, node: VReg) -> &mut [f32] {
        self.nodes[node] =
            Node { costs: vec![f32::INFINITY; self.options], in_graph: true, ..Node::default() };
        &mut self.nodes[node].costs
    }

    /// Forbids two nodes to share a register. Call it once for a pair.
    pub fn add_clash(&mut self, a: VReg, b: VReg) {
        self.matrix(a, b).clashes = true;
        self.nodes[a].clashes += 1;
        self.nodes[b].clashes += 1;
    }

    /// Rewards two nodes that do not clash for picking the same option.
    pub fn add_copy(&mut self, a: VReg, b: VReg, frequency: f32) {
        self.matrix(a, b).copies += frequency;
    }

    fn matrix(&mut self, a: VReg, b: VReg) -> &mut Matrix {
        let index = *self.matrix_of.entry((a.min(b), a.max(b))).or_insert_with(|| {
            let index = self.matrices.len() as u32;
            self.matrices.push(Matrix::default());
            for (node, other) in [(a, b), (b, a)] {
                self.nodes[node].edges.push((other, index));
                self.nodes[node].degree += 1;
            }
            index
        });
        &mut self.matrices[index as usize]
    }

    pub fn contains(&self, node: VReg) -> bool {
        self.nodes[node].in_graph
    }

    pub fn degree(&self, node: VReg) -> u32 {
        self.nodes[node].degree
    }

    pub fn clashes(&self, node: VReg) -> u32 {
        self.nodes[node].clashes
    }

    /// Those that are still in the graph.
    pub fn neighbours(&self, node: VReg) -> impl Iterator<Item = VReg> {
        self.edges(node).map(|edge| edge.0)
    }

    fn edges(&self, node: VReg) -> impl Iterator<Item = (VReg, u32)> {
        self.nodes[node].edges.iter().copied().filter(|&(other, _)| self.contains(other))
    }

    /// The entry of a matrix for the options that its two nodes pick.
    fn entry(&self, matrix: u32, a: (VReg, usize), b: (VReg, usize)) -> f32 {
        let (matrix, row, column) = (&self.matrices[matrix as usize], a.min(b).1, a.max(b).1);
        let diagonal = match row {
            _ if row != column => 0.0,
            // In one slot, a copy needs neither the load nor the store that the vectors count.
            MEMORY => -2.0 * matrix.copies,
            _ if matrix.clashes => f32::INFINITY,
            _ => -matrix.copies,
        };
        diagonal + matrix.folded.get(row * self.options + column).unwrap_or(&0.0)
    }

    /// Takes a node out of the graph. Its neighbours will pick without regard to it.
    pub fn remove(&mut self, node: VReg) {
        self.nodes[node].in_graph = false;
        for index in 0..self.nodes[node].edges.len() {
            let (other, matrix) = self.nodes[node].edges[index];
            self.nodes[other].degree -= 1;
            self.nodes[other].clashes -= u32::from(self.matrices[matrix as usize].clashes);
        }
    }

    /// Takes out a node with at most two neighbours, and charges them what it will cost.
    pub fn fold(&mut self, node: VReg) {
        let edges: SmallVec<[_; 2]> = self.edges(node).collect();
        let contenders = self.contenders(node, &edges);
        let least = |picks: &[usize]| {
            let total = |&option: &usize| {
                let entries = edges.iter().zip(picks);
                let entries = entries
                    .map(|(&(other, matrix), &pick)| self.entry(matrix, (node, option), (other, pick)));
                self.nodes[node].costs[option] + entries.sum::<f32>()
            };
            contenders.iter().map(total).fold(f32::INFINITY, f32::min)
        };
        match *edges {
            _ if contenders.is_empty() => {}
            [(other, _)] => {
                let charges: Vec<_> = (0..self.options).map(|pick| least(&[pick])).collect();
                add(&mut self.nodes[other].costs, charges);
            }
            [(first, _), (second, _)] => {
                let pairs =
                    (0..self.options).flat_map(|row| (0..self.options).map(move |column| [row, column]));
                let oriented =
                    pairs.map(|[row, column]| if first < second { [row, column] } else { [column, row] });
                let charges: Vec<_> = oriented.map(|picks| least(&picks)).collect();
                if charges.iter().any(|&charge| charge != charges[0]) {
                    add(&mut self.matrix(first, second).folded, charges);
                }
            }
            _ => {}
        }
        self.remove(node);
    }

    /// The options of `node` that can be its best; none if its neighbours cannot change what it pays.
    fn contenders(&self, node: VReg, edges: &[(VReg, u32)]) -> Vec<usize> {
        let costs = &self.nodes[node].costs;
        let mut options: Vec<_> = (0..self.options).filter(|&option| costs[option].is_finite()).collect();
        let mut matrices = edges.iter().map(|&(_, matrix)| &self.matrices[matrix as usize]);
        if matrices.all(|matrix| matrix.copies == 0.0 && matrix.folded.is_empty()) {
            // A neighbour that only clashes takes away one option at most.
            options.sort_by(|&a, &b| costs[a].total_cmp(&costs[b]));
            options.truncate(edges.len() + 1);
            if options.get(edges.len()).is_some_and(|&last| costs[last] == costs[options[0]]) {
                options.clear();
            }
        }
        options
    }

    /// Sets `costs` to what each option of `node` costs, given what the nodes that left after it have `picked`.
    pub fn costs_given(&self, node: VReg, picked: &SecondaryMap<VReg, Option<usize>>, costs: &mut Vec<f32>) {
        costs.clone_from(&self.nodes[node].costs);
        for &(other, matrix) in &self.nodes[node].edges {
            let Some(pick) = picked[other] else { continue };
            let is_diagonal = self.matrices[matrix as usize].folded.is_empty();
            for option in if is_diagonal { pick..pick + 1 } else { 0..self.options } {
                costs[option] += self.entry(matrix, (node, option), (other, pick));
            }
        }
    }
}

/// Adds `charges` to `costs`, which stands for zeros if it is empty.
fn add(costs: &mut Vec<f32>, charges: Vec<f32>) {
    if costs.is_empty() {
        *costs = charges;
    } else {
        costs.iter_mut().zip(charges).for_each(|(cost, charge)| *cost += charge);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NODES: u32 = 6;
    const OPTIONS: usize = 4;

    /// A tree for an even seed and a cycle for an odd one, of clashes and copies.
    fn random_problem(seed: u32) -> Problem {
        let mut state = seed;
        let mut below = |bound: u32| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (state >> 16) % bound
        };
        let mut problem = Problem::new(OPTIONS);
        for node in 0..NODES {
            problem.add_node(VReg::from_u32(node)).fill_with(|| below(5) as f32);
        }
        let is_tree = seed.is_multiple_of(2);
        for node in u32::from(is_tree)..NODES {
            let other = if is_tree { below(node) } else { (node + 1) % NODES };
            let [a, b] = [node, other].map(VReg::from_u32);
            match below(6) {
                0..3 => problem.add_clash(a, b),
                weight => problem.add_copy(a, b, weight as f32 - 2.0),
            }
        }
        problem
    }

    fn total(problem: &Problem, pick: impl Fn(VReg) -> usize) -> f32 {
        let vectors = problem.nodes.iter().map(|(node, data)| data.costs[pick(node)]);
        let entry = |(&(a, b), &matrix)| problem.entry(matrix, (a, pick(a)), (b, pick(b)));
        vectors.chain(problem.matrix_of.iter().map(entry)).sum()
    }

    #[test]
    fn folding_equals_brute_force_on_trees_and_cycles() {
        for seed in 0..100 {
            let (original, mut problem) = (random_problem(seed), random_problem(seed));
            let mut stack = Vec::new();
            while let Some(node) =
                original.nodes.keys().find(|&it| problem.contains(it) && problem.degree(it) <= 2)
            {
                problem.fold(node);
                stack.push(node);
            }
            let (mut picked, mut costs) = (SecondaryMap::new(), Vec::new());
            for &node in stack.iter().rev() {
                problem.costs_given(node, &picked, &mut costs);
                picked[node] = (0..OPTIONS).min_by(|&a, &b| costs[a].total_cmp(&costs[b]));
            }
            let cost_of = |code| total(&original, |node| code / OPTIONS.pow(node.as_u32()) % OPTIONS);
            let best = (0..OPTIONS.pow(NODES)).map(cost_of).fold(f32::INFINITY, f32::min);
            assert_eq!(total(&original, |node| picked[node].unwrap()), best, "seed {seed}");
        }
    }
}
