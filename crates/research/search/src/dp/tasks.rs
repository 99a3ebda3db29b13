//! A window as a problem for the search: its instructions, with the alternatives of each pattern after its root.

use super::patterns::{Matcher, Pattern, Piece, Source};
use crate::engine::{AFTERWARDS, Action, Life, Limit, Name, Problem, Profile, Task, UNHURRIED};
use mcc_joint::dag::{Counts, Dag, ENTRY, Node, Set, ValueData, Window};
use mcc_mir::{Function, Inst, Operand, VReg};
use mcc_target::{Core, RegClass};
use mcc_timing::{Ready, reads_late};

/// What a task stands for.
pub struct Meaning {
    /// The position in the window of the instruction, or of the root of its pattern.
    pub position: usize,
    /// For a piece of an alternative: which, the task of the first piece, and whether it is the last.
    pub piece: Option<(Piece, Node, bool)>,
}

/// The ways to cover and order a window.
pub struct Covering<'a> {
    pub problem: Problem<'a>,
    pub meanings: Vec<Meaning>,
    lives: Vec<Life>,
}

struct Builder<'b> {
    dag: &'b Dag,
    tasks: Vec<Task>,
    meanings: Vec<Meaning>,
    delegates: Set,
    /// By name. The first names are the values of the DAG, and the rest the temporaries of alternatives.
    lives: Vec<Life>,
    /// For each position so far, its task and those that can take its place.
    stand_ins: Vec<Set>,
}

impl<'a> Covering<'a> {
    pub fn new(
        function: &Function,
        window: &Window,
        dag: &Dag,
        matcher: &Matcher,
        core: &'a Core,
    ) -> Covering<'a> {
        let insts = &function[window.block].insts[window.range.clone()];
        let life = |data: &ValueData| Life {
            class: data.class,
            writers: Set::EMPTY,
            readers: if data.users.contains(dag.exit()) { Set::of(AFTERWARDS) } else { Set::EMPTY },
        };
        let lives = dag.values().iter().map(life).collect();
        let mut builder = Builder {
            dag,
            tasks: Vec::new(),
            meanings: Vec::new(),
            delegates: Set::EMPTY,
            lives,
            stand_ins: Vec::new(),
        };
        let mut predecessors = vec![Set::EMPTY; dag.node_count()];
        let mut free = Set::EMPTY;
        for (position, inst) in insts.iter().enumerate() {
            let node = position + 1;
            dag.successors(node).for_each(|(next, _)| predecessors[next] |= Set::of(position));
            builder.add_selected(function, inst, predecessors[node]);
            // An inner instruction must hold up nothing but its root, since it may not be issued at all.
            let leads_here =
                |inner: usize| dag.successors(inner + 1).all(|(next, _)| [node, dag.exit()].contains(&next));
            let room = AFTERWARDS - builder.tasks.len() - (insts.len() - node);
            let pattern =
                matcher.find(&insts[..node], |position| free.contains(position)).filter(|pattern| {
                    pattern.inner.is_none_or(leads_here)
                        && pattern.alternatives.iter().map(Vec::len).sum::<usize>() <= room
                });
            match pattern {
                Some(pattern) => {
                    free -= pattern.inner.into_iter().collect();
                    builder.add_pattern(pattern, inst, predecessors[node]);
                }
                // A result that outlives the window may update a loop variable, whose old value must end there.
                None if inst.defined().all(|vreg| !window.is_outlived_by(vreg)) => free |= Set::of(position),
                None => {}
            }
        }
        let Builder { tasks, meanings, delegates, lives, .. } = builder;
        Covering {
            problem: Problem { delegates, ..Problem::new(tasks, Profile::idle(core)) },
            meanings,
            lives,
        }
    }

    /// Allows `supply` of the window's values to be live at once.
    pub fn limit(&mut self, supply: Counts) {
        self.problem.limit = Some(Limit::new(self.lives.iter().copied(), supply));
    }

    /// The tasks of the window as it stands.
    pub fn selected_order(&self) -> Vec<Node> {
        (0..self.meanings.len()).filter(|&task| self.meanings[task].piece.is_none()).collect()
    }
}

impl Builder<'_> {
    /// The value that `vreg` holds before the instruction at `position`, unless it lives right through the window.
    fn name(&self, vreg: VReg, position: usize) -> Option<Name> {
        let is_held = |data: &ValueData| data.vreg == vreg && (data.def == ENTRY || data.def <= position);
        self.dag.values().iter().rposition(is_held).map(|value| value as Name)
    }

    /// Adds a task that waits for its operands and for the instructions at the positions `after`.
    fn add(&mut self, action: Action, after: Set, meaning: Meaning) -> Node {
        let task = self.tasks.len();
        let mut needs = after.flat_map(|position| self.stand_ins[position]);
        for &(name, _) in &action.inputs {
            let life = &mut self.lives[usize::from(name)];
            (life.readers, needs) = (life.readers | Set::of(task), needs | life.writers);
        }
        action.result.into_iter().for_each(|name| self.lives[usize::from(name)].writers |= Set::of(task));
        let slack = if action.result.is_some() { Ready { late: 0, ..UNHURRIED } } else { UNHURRIED };
        self.tasks.push(Task { needs, slack, ..Task::new(action) });
        self.meanings.push(meaning);
        task
    }

    fn add_selected(&mut self, function: &Function, inst: &Inst, after: Set) {
        let position = self.stand_ins.len();
        let mut action =
            Action::new(function, inst, |operand: Operand| self.name(operand.vreg.expand()?, position));
        action.result = self.dag.result(position + 1).map(|value| value as Name);
        let task = self.add(action, after, Meaning { position, piece: None });
        self.stand_ins.push(Set::of(task));
    }

    /// Adds the alternatives for `root`, which was added last, and waits for the instructions at `after`.
    fn add_pattern(&mut self, pattern: Pattern, root: &Inst, after: Set) {
        let (position, root_task) = (self.stand_ins.len() - 1, self.tasks.len() - 1);
        let result = self.tasks[root_task].action.result;
        // The pieces have operands of their own, so only the dependences that are not on operands carry over.
        let operands = root.used().filter_map(|vreg| self.name(vreg, position));
        let writers: Set =
            operands.filter_map(|name| self.dag.values()[usize::from(name)].def.checked_sub(1)).collect();
        let mut ways =
            vec![pattern.inner.map_or(Set::EMPTY, |inner| self.stand_ins[inner]) | Set::of(root_task)];
        for alternative in pattern.alternatives {
            let (first, first_name, count) = (self.tasks.len(), self.lives.len(), alternative.len());
            let temporary = Life { class: RegClass::Int, writers: Set::EMPTY, readers: Set::EMPTY };
            self.lives.resize(first_name + count - 1, temporary);
            for (index, piece) in alternative.into_iter().enumerate() {
                let (class, is_last) = (piece.opcode.class(), index + 1 == count);
                let name = |source: Source| match source {
                    Source::Register(vreg) => self.name(vreg, position),
                    Source::Part(index) => Some((first_name + index) as Name),
                };
                let inputs = piece.sources.iter().enumerate();
                let inputs = inputs
                    .filter_map(|(index, &source)| Some((name(source)?, reads_late(class, index))))
                    .collect();
                let result = if is_last { result } else { name(Source::Part(index)) };
                let action =
                    Action { class, issues_alone: false, has_prelude: false, is_call: false, inputs, result };
                let after = if is_last { after - writers } else { Set::EMPTY };
                self.add(action, after, Meaning { position, piece: Some((piece, first, is_last)) });
            }
            self.stand_ins[position] |= Set::of(self.tasks.len() - 1);
            ways.push((first..self.tasks.len()).collect());
        }
        let all = ways.iter().fold(Set::EMPTY, |all, &way| all | way);
        ways.iter().for_each(|&way| way.iter().for_each(|task| self.tasks[task].rivals = all - way));
        self.delegates |= ways.into_iter().min_by_key(|way| way.len()).unwrap_or_default();
    }
}
