//! Proves that one function *refines* another: wherever the old one is defined, the new one does the same.
//!
//! The solver is asked for an input, and the number of an event, such that the old function is defined up
//! to the next call or return, and the new one is not, or has some other event there. To stop at a call
//! matters, since it may never return. If there is no such input, the proof holds.
//!
//! Source: Lopes, Lee, Hur, Liu and Regehr, *Alive2: Bounded Translation Validation for LLVM*.

use crate::smt::{Answer, Term, Terms, solve};
use crate::symbolic::objects::{Name, Objects};
use crate::symbolic::watch::{Watch, watched};
use crate::symbolic::{Behaviour, Case, Event, Kind, Limits, Side, execute, operations};
use anyhow::Result;
use rustc_hash::FxHashMap;
use std::fmt::Write;

/// What came of one attempt.
#[derive(Debug)]
pub enum Verdict {
    /// On every path.
    Proved,
    /// On every path that stays within the limits, and some of those return.
    ProvedToBound,
    /// No path returns within the limits, or one does only in the old function. As far as they go, nothing is wrong.
    OutOfReach,
    TimedOut,
    Refuted(Refutation),
}

/// An input on which the two differ.
#[derive(Debug)]
pub struct Refutation {
    /// As bits.
    pub arguments: Vec<u64>,
    /// The whole input, and what each function does with it.
    pub account: String,
}

/// Whether `new` refines `old`. The solver gets `steps` for each question.
pub fn refines(old: Side, new: Side, limits: Limits, steps: u64) -> Result<Verdict> {
    let t = &Terms::default();
    let objects = Objects::new(t, new.program);
    // Which objects there are, and which addresses get out, is known only after a run, and changes what a run does.
    let known = || (objects.exposed(), objects.changed_by_calls(), objects.lasting(), objects.starts());
    let (before, after) = loop {
        let at_first = known();
        let before = execute(old, old.module, &objects, t, limits);
        if at_first != known() {
            continue;
        }
        // The new function may not rely on an address that only it lets out.
        objects.freeze();
        // Rotating a loop, for one, can add a trip.
        let more = Limits { trips: limits.trips + 1, work: 2 * limits.work, ..limits };
        let after = execute(new, old.module, &objects, t, more);
        if at_first == known() {
            break (before, after);
        }
    };
    let (Some(before), Some(after)) = (before, after) else { return Ok(Verdict::OutOfReach) };

    let question = Question::new(t, &before, &after);
    // Unknown functions in place of hard arithmetic are quick, but can find differences that are not real.
    let answer = match solve(t, question.differ, &[], |_| None, steps)? {
        Answer::Possible(_) => solve(t, question.differ, &question.details(), operations::definition, steps)?,
        answer => answer,
    };
    match answer {
        Answer::Impossible => {}
        Answer::TimedOut => return Ok(Verdict::TimedOut),
        Answer::Possible(values) => return Ok(Verdict::Refuted(question.refutation(&objects, &values))),
    }
    if before.left_out.is_empty() && before.endless.is_empty() && after.left_out.is_empty() {
        return Ok(Verdict::Proved);
    }
    let returns = t.and(question.is_covered, happens(t, &before, question.stop, |kind| kind == Kind::Return));
    match solve(t, t.and(returns, question.new_is_left_out), &[], |_| None, steps)? {
        Answer::Impossible => {}
        Answer::Possible(_) => return Ok(Verdict::OutOfReach),
        Answer::TimedOut => return Ok(Verdict::TimedOut),
    }
    Ok(match solve(t, returns, &[], |_| None, steps)? {
        Answer::Possible(_) => Verdict::ProvedToBound,
        Answer::Impossible => Verdict::OutOfReach,
        Answer::TimedOut => Verdict::TimedOut,
    })
}

/// Whether the event with this `number` happens, and is of a `wanted` kind.
fn happens(t: &Terms, behaviour: &Behaviour, number: Term, wanted: impl Fn(Kind) -> bool) -> Term {
    let events = behaviour.events.iter().filter(|event| wanted(event.kind));
    t.any(events.map(|event| t.and(event.guard, t.equal(event.number, number))))
}

/// One event, chosen by its number from all that may have that number.
struct Sight {
    /// The kind, counted from 1; 0 if there is no such event.
    kind: Term,
    byte: Term,
    watch: Watch,
    operands: Vec<Term>,
}

const KINDS: [(Kind, &str); 5] = [
    (Kind::Return, "returns"),
    (Kind::Trap, "traps"),
    (Kind::Call, "calls"),
    (Kind::VolatileLoad, "makes a volatile load from"),
    (Kind::VolatileStore, "makes a volatile store to"),
];

impl Sight {
    fn of(t: &Terms, events: &[Event], number: Term, operand_count: usize) -> Sight {
        let mut sight = Sight {
            kind: t.constant(8, 0),
            byte: t.constant(8, 0),
            watch: Watch::blank(t),
            operands: vec![t.word(0); operand_count],
        };
        for event in events {
            let is_it = t.and(event.guard, t.equal(event.number, number));
            let kind = KINDS.iter().position(|it| it.0 == event.kind).expect("every kind is listed");
            sight.kind = t.ite(is_it, t.constant(8, kind as u64 + 1), sight.kind);
            sight.byte = t.ite(is_it, event.byte, sight.byte);
            sight.watch = Watch::choose(t, is_it, event.watch, sight.watch);
            for (operand, &own) in sight.operands.iter_mut().zip(&event.operands) {
                *operand = t.ite(is_it, t.resize(own, 64, false), *operand);
            }
        }
        sight
    }

    fn terms(&self) -> impl Iterator<Item = Term> + '_ {
        [self.kind, self.byte].into_iter().chain(self.operands.iter().copied())
    }
}

struct Question<'a> {
    terms: &'a Terms,
    before: &'a Behaviour,
    after: &'a Behaviour,
    /// The number of the event that is compared, and that of the call or return up to which the two are run.
    number: Term,
    stop: Term,
    sights: [Sight; 2],
    /// The old function gets so far, and is defined.
    is_covered: Term,
    new_is_left_out: Term,
    new_is_undefined: Term,
    watches_agree: Term,
    differ: Term,
}

impl<'a> Question<'a> {
    fn new(t: &'a Terms, before: &'a Behaviour, after: &'a Behaviour) -> Question<'a> {
        let (number, stop) = (t.call("number", 16, &[]), t.call("stop", 16, &[]));
        // Whether one of `cases` holds before the event `last`.
        let by = |last: Term, cases: &[Case]| {
            t.any(cases.iter().map(|&(condition, events)| t.and(condition, t.not(t.below(last, events)))))
        };
        let is_fine = t.not(t.or(by(stop, &before.undefined), by(stop, &before.unusual)));
        let stops = happens(t, before, stop, |kind| matches!(kind, Kind::Call | Kind::Return | Kind::Trap));
        let is_covered = t.all([stops, t.not(t.below(stop, number)), is_fine]);
        let mut new_cases = after.undefined.clone();
        new_cases.retain(|case| !before.undefined.contains(case));
        let new_is_undefined = by(stop, &new_cases);

        let count =
            before.events.iter().chain(&after.events).map(|event| event.operands.len()).max().unwrap_or(0);
        let sights = [before, after].map(|behaviour| Sight::of(t, &behaviour.events, number, count));
        let watches_agree = sights[1].watch.refines(t, sights[0].watch);
        let agree = t.all(sights[0].terms().zip(sights[1].terms()).map(|(a, b)| t.equal(a, b)));
        let events_differ = t.not(t.or(by(number, &after.left_out), t.and(agree, watches_agree)));

        // Volatile accesses count even if no call or return follows, as in a loop that goes on for ever.
        let is_volatile =
            happens(t, before, number, |kind| matches!(kind, Kind::VolatileLoad | Kind::VolatileStore));
        let is_cut_off = t.or(by(stop, &before.left_out), by(stop, &before.endless));
        let volatiles_differ =
            t.all([is_volatile, is_cut_off, is_fine, t.not(new_is_undefined), events_differ]);

        let differ = t.or(t.and(is_covered, t.or(new_is_undefined, events_differ)), volatiles_differ);
        let new_is_left_out = by(stop, &after.left_out);
        Question {
            terms: t,
            before,
            after,
            number,
            stop,
            sights,
            is_covered,
            new_is_left_out,
            new_is_undefined,
            watches_agree,
            differ,
        }
    }

    fn first_words(&self) -> impl Iterator<Item = (Term, Term)> {
        self.before.first_words.iter().chain(&self.after.first_words).copied()
    }

    /// For each call or volatile load, whether it happens, its number, and what it gives.
    fn answers(&self) -> impl Iterator<Item = [Term; 3]> {
        let events =
            self.before.events.iter().filter(|event| matches!(event.kind, Kind::Call | Kind::VolatileLoad));
        events.map(|event| [event.guard, event.number, self.terms.call("answer", 64, &[event.number])])
    }

    /// The terms whose values make up a refutation.
    fn details(&self) -> Vec<Term> {
        let mut terms = vec![self.number, self.new_is_undefined, self.watches_agree, watched(self.terms)];
        terms.extend(self.before.arguments.iter().map(|argument| argument.bits));
        terms.extend(self.first_words().flat_map(<[Term; 2]>::from));
        terms.extend(self.answers().flatten());
        terms.extend(self.sights.iter().flat_map(Sight::terms));
        terms
    }

    fn refutation(&self, objects: &Objects, values: &FxHashMap<Term, u64>) -> Refutation {
        let named = objects.within(!0);
        let show = |term: &Term| match named.iter().find(|object| object.address >> 32 == values[term] >> 32)
        {
            Some(object) => {
                let offset = values[term].wrapping_sub(object.address) as i64;
                match &object.name {
                    Name::Symbol(name) => format!("@{name}{offset:+}"),
                    Name::Parameter(place) => format!("argument{place}{offset:+}"),
                    Name::Slot(variable, ..) => format!("slot\"{variable}\"{offset:+}"),
                }
            }
            None => format!("{:#x}", values[term]),
        };
        let list = |terms: &[Term]| terms.iter().map(show).collect::<Vec<_>>().join(", ");
        let arguments: Vec<Term> = self.before.arguments.iter().map(|argument| argument.bits).collect();
        let mut account = format!("Arguments: {}\n", list(&arguments));
        let words = self
            .first_words()
            .map(|(address, word)| format!("The word at {} is {}\n", show(&address), show(&word)));
        account.extend(std::collections::BTreeSet::from_iter(words));
        for [_, number, answer] in self.answers().filter(|answer| values[&answer[0]] == 1) {
            let _ = writeln!(account, "Event {} gives {}", values[&number], show(&answer));
        }
        let _ = writeln!(account, "At event {}:", values[&self.number]);
        for (side, sight) in ["old", "new"].iter().zip(&self.sights) {
            let kind =
                (values[&sight.kind] as usize).checked_sub(1).map_or("has ended", |kind| KINDS[kind].1);
            let (address, byte) = (show(&watched(self.terms)), show(&sight.byte));
            let _ = writeln!(
                account,
                "  the {side} function {kind} {}, and the byte at {address} is {byte}",
                list(&sight.operands)
            );
        }
        if values[&self.watches_agree] == 0 {
            account +=
                "That byte has another type or a shorter life, or only the new function has written it\n";
        }
        if values[&self.new_is_undefined] == 1 {
            account += "The new function is undefined, and the old one is not\n";
        }
        Refutation { arguments: arguments.iter().map(|term| values[term]).collect(), account }
    }
}
