//! Symbolic execution: runs a function on unknown arguments and unknown memory, along all paths at once.
//!
//! Blocks are taken in reverse postorder, and where paths meet their values become choices. A loop is run
//! again and again up to a bound. A call of a function in the module is run too. What the world can see,
//! such as any other call, is an [`Event`]. A path is *left out* where it passes the bound, or meets
//! something that is not modelled.

mod control;
mod instructions;
mod memory;
pub mod objects;
pub mod operations;
pub mod watch;

use crate::smt::{Term, Terms};
use crate::trace::Program;
use mcc_ir::{Block, Module, Parameter, Type};
use memory::{Memory, Moment};
use objects::{Name, Objects, Reach};
use watch::{Watch, watched};

/// How far a run may go.
#[derive(Clone, Copy)]
pub struct Limits<'a> {
    /// How often a loop may start, unless it plainly must go round.
    pub trips: usize,
    /// How many terms and instructions it may spend.
    pub work: usize,
    /// The arguments that are not left unknown, by their place.
    pub fixed: &'a [Option<u64>],
}

/// What a value holds, as terms.
#[derive(Clone, Copy, PartialEq)]
pub struct Symbolic {
    pub bits: Term,
    is_poison: Term,
    reach: Reach,
}

/// What the world can see happen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Return,
    Trap,
    /// A call of a function in another module, which may never return.
    Call,
    VolatileLoad,
    VolatileStore,
}

pub struct Event {
    pub kind: Kind,
    /// Whether it happens.
    pub guard: Term,
    /// How many events come before it.
    pub number: Term,
    /// The results, or the signature, the callee and its arguments, or the address, the size and the value.
    pub operands: Vec<Term>,
    /// The byte at the address [`watched`], as far as the world can read it.
    pub byte: Term,
    /// The same for the rest of its state.
    pub watch: Watch,
}

/// A condition, with the number of events that come before the place where it is tested.
pub type Case = (Term, Term);

/// All that a function may do.
#[derive(Default)]
pub struct Behaviour {
    pub arguments: Vec<Symbolic>,
    pub events: Vec<Event>,
    pub undefined: Vec<Case>,
    pub left_out: Vec<Case>,
    /// It is in a loop that it plainly never leaves, and has no more events.
    pub endless: Vec<Case>,
    /// Inputs that no proof covers: arithmetic gives a NaN, or an `offset` strays near another object.
    pub unusual: Vec<Case>,
    /// The address and the contents of each word that it reads before anything has written it.
    pub first_words: Vec<(Term, Term)>,
}

/// A function, as a module that has nothing else, and the program that it is part of.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub module: &'a Module,
    pub program: &'a Program,
}

/// What is the same for every function on one path.
#[derive(Clone, Copy)]
struct Path {
    /// Whether the path is taken.
    guard: Term,
    memory: Moment,
    watch: Watch,
    /// How many events it has had.
    events: Term,
}

/// Calls within calls, outermost first: the name of the caller, and the instruction.
type Calls = Vec<(String, mcc_ir::Value)>;

struct Executor<'a> {
    terms: &'a Terms,
    objects: &'a Objects<'a>,
    memory: Memory<'a>,
    /// The function under proof.
    own: Side<'a>,
    limits: Limits<'a>,
    /// The count of terms at which the work is used up. Each instruction brings it nearer.
    last_term: usize,
    /// The calls that are being run.
    calls: Calls,
    /// Each slot that has been met: the calls that lead to it, its index, and its name.
    slots: Vec<(Calls, usize, Name)>,
    behaviour: Behaviour,
}

/// Runs the function of `side`. `source` says which parameters have objects of their own.
/// Gives nothing if its behaviour cannot be described.
pub fn execute(
    side: Side,
    source: &Module,
    objects: &Objects,
    terms: &Terms,
    limits: Limits,
) -> Option<Behaviour> {
    let mut executor = Executor {
        terms,
        objects,
        memory: Memory::new(terms, objects, side.program),
        own: side,
        limits,
        last_term: terms.count() + limits.work,
        calls: Vec::new(),
        slots: Vec::new(),
        behaviour: Behaviour::default(),
    };
    let arguments = executor.arguments(&source.functions[0])?;
    let events = terms.constant(16, 0);
    let watch = Watch::blank(terms).of_any_type(terms, events);
    let start = Path { guard: terms.truth(true), memory: Moment::default(), watch, events };
    // Only the program can promise `restrict`: its callers may not keep a promise that a pass has added.
    let promised = restricted(source);
    executor
        .undefined_if(&start, terms.truth(restricted(side.module).iter().any(|it| !promised.contains(it))));
    if let Some((mut path, results)) = executor.run_function(side.module, start, &arguments) {
        executor.event(&mut path, Kind::Return, &results);
    }
    let Executor { memory, behaviour, .. } = executor;
    (!memory.is_vague).then_some(Behaviour { arguments, first_words: memory.first_words, ..behaviour })
}

/// The places of the `restrict` parameters.
fn restricted(module: &Module) -> Vec<usize> {
    let function = &module.functions[0];
    let parameters = &function[Block::ENTRY].parameters;
    (0..parameters.len()).filter(|&place| function.attributes.restrict.contains(&parameters[place])).collect()
}

impl Executor<'_> {
    fn arguments(&self, function: &mcc_ir::Function) -> Option<Vec<Symbolic>> {
        let signature = &function.signature;
        let destination = signature.aggregate_result().cloned().map(Parameter::Aggregate);
        let declared = destination.iter().chain(&signature.parameters);
        let mut arguments = Vec::new();
        for (place, (value, parameter)) in function[Block::ENTRY].parameters.iter().zip(declared).enumerate()
        {
            let own_object = |size, align| {
                let object = self.objects.get(Name::Parameter(place), size, align)?;
                Some(self.pointer_to(&object))
            };
            arguments.push(match parameter {
                Parameter::Aggregate(aggregate) => own_object(Some(aggregate.size), aggregate.align)?,
                _ if function.attributes.restrict.contains(value) => own_object(None, 1)?,
                Parameter::Scalar(ty) => {
                    let reach = if *ty == Type::I64 { self.objects.known_to_caller() } else { 0 };
                    let bits = match self.limits.fixed.get(place) {
                        Some(&Some(bits)) => self.terms.constant(ty.bits(), bits),
                        _ => self.terms.call(&format!("argument{place}"), ty.bits(), &[]),
                    };
                    self.defined(bits, reach)
                }
            });
        }
        Some(arguments)
    }

    fn defined(&self, bits: Term, reach: Reach) -> Symbolic {
        Symbolic { bits, is_poison: self.terms.truth(false), reach }
    }

    fn pointer_to(&self, object: &objects::Object) -> Symbolic {
        self.defined(self.objects.pointer_to(object), object.reach)
    }

    /// `a` if `condition` holds, and otherwise `b`.
    fn choose(&self, condition: Term, a: Symbolic, b: Symbolic) -> Symbolic {
        let t = self.terms;
        match t.value(condition) {
            Some(0) => b,
            Some(_) => a,
            None => Symbolic {
                bits: t.ite(condition, a.bits, b.bits),
                is_poison: t.ite(condition, a.is_poison, b.is_poison),
                reach: a.reach | b.reach,
            },
        }
    }

    fn undefined_if(&mut self, path: &Path, condition: Term) {
        self.behaviour.undefined.push((self.terms.and(path.guard, condition), path.events));
    }

    /// Gives up on `path`.
    fn leave_out<T>(&mut self, path: &Path) -> Option<T> {
        self.behaviour.left_out.push((path.guard, path.events));
        None
    }

    /// Records an event, and returns its number.
    fn event(&mut self, path: &mut Path, kind: Kind, operands: &[Symbolic]) -> Term {
        let t = self.terms;
        for operand in operands {
            self.objects.expose(operand.reach);
        }
        let reach = match kind {
            Kind::Call => self.objects.lasting() | self.objects.changed_by_calls(),
            Kind::Return | Kind::Trap => self.objects.lasting(),
            Kind::VolatileLoad | Kind::VolatileStore => 0,
        };
        let (at, one_byte) = (memory::Pointer { address: watched(t), reach }, mcc_ir::MemoryType::U8);
        let (mut byte, mut watch) = (t.constant(8, 0), Watch::blank(t));
        if reach != 0 {
            let is_visible = self.objects.can_access(at.address, t.word(1), reach, false);
            byte = t.ite(
                is_visible,
                self.memory.load(path.memory, at, mcc_ir::Access::plain(one_byte)).bits,
                byte,
            );
            watch = Watch::choose(t, is_visible, path.watch, watch);
            // What a slot holds before it is written is arbitrary, so a pass may write it sooner.
            watch.is_written = t.and(watch.is_written, t.not(self.objects.is_in_slot(at.address, reach)));
        }
        let (number, operands) = (path.events, operands.iter().map(|operand| operand.bits).collect());
        self.behaviour.events.push(Event { kind, guard: path.guard, number, operands, byte, watch });
        path.events = t.plus(number, 1);
        number
    }
}
