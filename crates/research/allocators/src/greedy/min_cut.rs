//! A minimum cut, by Edmonds and Karp's method: push flow along shortest paths until none is left.
//! The nodes that the source then still reaches are its side of the cheapest cut.

const NONE: usize = usize::MAX;

struct Arc {
    to: usize,
    /// The next arc from the same node.
    next: usize,
    room: f32,
}

/// A directed graph with capacities. Arcs come in pairs, so `arc ^ 1` is the reverse of `arc`.
pub struct Network {
    first_arcs: Vec<usize>,
    arcs: Vec<Arc>,
}

impl Network {
    pub fn new(node_count: usize) -> Network {
        Network { first_arcs: vec![NONE; node_count], arcs: Vec::new() }
    }

    /// A cut pays `forward` if only `a` is on the source's side, and `backward` if only `b` is.
    pub fn join(&mut self, a: usize, b: usize, forward: f32, backward: f32) {
        for (from, to, room) in [(a, b, forward), (b, a, backward)] {
            let next = std::mem::replace(&mut self.first_arcs[from], self.arcs.len());
            self.arcs.push(Arc { to, next, room });
        }
    }

    /// The cost of the cheapest cut, and for each node whether it is on the source's side.
    pub fn minimum_cut(mut self, source: usize, sink: usize) -> (f32, Vec<bool>) {
        let (mut cost, mut entries, mut queue) = (0.0, vec![NONE; self.first_arcs.len()], Vec::new());
        loop {
            self.search(source, sink, &mut entries, &mut queue);
            if entries[sink] == NONE {
                return (cost, entries.into_iter().map(|arc| arc != NONE).collect());
            }
            let (mut node, path) = (sink, &mut queue);
            path.clear();
            while node != source {
                path.push(entries[node]);
                node = self.arcs[entries[node] ^ 1].to;
            }
            let flow = path.iter().map(|&arc| self.arcs[arc].room).fold(f32::INFINITY, f32::min);
            for &arc in path.iter() {
                self.arcs[arc].room -= flow;
                self.arcs[arc ^ 1].room += flow;
            }
            cost += flow;
        }
    }

    /// Breadth first: notes in `entries` the arc by which each node is reached, until the sink is.
    fn search(&self, source: usize, sink: usize, entries: &mut [usize], queue: &mut Vec<usize>) {
        entries.fill(NONE);
        entries[source] = 0;
        queue.clear();
        queue.push(source);
        let mut visited = 0;
        while visited < queue.len() && entries[sink] == NONE {
            let mut index = self.first_arcs[queue[visited]];
            while let Some(arc) = self.arcs.get(index) {
                if arc.room > 0.0 && entries[arc.to] == NONE {
                    entries[arc.to] = index;
                    queue.push(arc.to);
                }
                index = arc.next;
            }
            visited += 1;
        }
    }
}
