//! A reservation table: which nodes have the pipes and dividers of each cycle.
//!
//! Unlike [`IssueState`](mcc_timing::IssueState) it holds every cycle at once, so nodes can be
//! booked in any order and moved. Time may run in either direction.

use mcc_sched::{Graph, Node};
use mcc_target::{Core, Divider, Slots};
use mcc_timing::room_after;
use smallvec::SmallVec;

pub(crate) struct Reservations<'a> {
    core: &'a Core,
    /// The nodes of each cycle, and the room that they leave.
    cycles: Vec<(SmallVec<[Node; 4]>, Slots)>,
    divisions: Vec<(Node, usize, Divider)>,
}

impl<'a> Reservations<'a> {
    pub fn new(core: &'a Core) -> Reservations<'a> {
        Reservations { core, cycles: Vec::new(), divisions: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.cycles.clear();
        self.divisions.clear();
    }

    fn take(&self, graph: &Graph, node: Node, room: Slots) -> Option<Slots> {
        room_after(self.core, room, graph.class(node), graph.operation(node).issues_alone)
    }

    /// Whether `node` could issue in `cycle`, wherever it is booked now.
    pub fn fits(&self, graph: &Graph, node: Node, cycle: usize) -> bool {
        let is_free = |wanted: Divider| {
            self.divisions.iter().all(|&(other, start, held)| {
                other == node
                    || held.unit != wanted.unit
                    || start.abs_diff(cycle) >= held.busy.max(wanted.busy).into()
            })
        };
        self.cycles.get(cycle).is_none_or(|booked| self.take(graph, node, booked.1).is_some())
            && self.core.timing(graph.class(node)).divider.is_none_or(is_free)
    }

    pub fn book(&mut self, graph: &Graph, node: Node, cycle: usize) {
        if self.cycles.len() <= cycle {
            self.cycles.resize(cycle + 1, (SmallVec::new(), self.core.empty_cycle()));
        }
        self.cycles[cycle].0.push(node);
        self.cycles[cycle].1 = self.take(graph, node, self.cycles[cycle].1).unwrap_or(Slots::FULL);
        self.divisions
            .extend(self.core.timing(graph.class(node)).divider.map(|divider| (node, cycle, divider)));
    }

    /// Books `node` in the first cycle from `first` on that has room, and returns that.
    pub fn book_from(&mut self, graph: &Graph, node: Node, first: usize) -> usize {
        let cycle = (first..).find(|&cycle| self.fits(graph, node, cycle)).expect("the table ends");
        self.book(graph, node, cycle);
        cycle
    }

    /// Takes `node` out of `cycle`.
    pub fn cancel(&mut self, graph: &Graph, node: Node, cycle: usize) {
        self.divisions.retain(|division| division.0 != node);
        self.cycles[cycle].0.retain(|other| *other != node);
        let room = self.cycles[cycle]
            .0
            .iter()
            .try_fold(self.core.empty_cycle(), |room, &it| self.take(graph, it, room));
        self.cycles[cycle].1 = room.unwrap_or(Slots::FULL);
    }
}
