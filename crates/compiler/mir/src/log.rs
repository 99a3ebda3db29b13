//! The decision log: what schedulers and allocators chose, against what, and why.
//!
//! Each crate that decides things has its own type of event. An event is built inside a closure, so a
//! log that is off costs one test.

pub use crate::history::Step;
pub use crate::mentions::Mention;

use crate::VReg;
use std::any::Any;
use std::fmt::{Debug, Display};
use std::sync::Arc;

/// An event of any crate. It prints as one line.
pub trait Decision: Any + Debug + Display + Send + Sync {}

impl dyn Decision {
    /// This event, if it is of the type `E`.
    pub fn get<E: Decision>(&self) -> Option<&E> {
        (self as &dyn Any).downcast_ref()
    }
}

/// The events that any pass may log.
#[derive(Clone, Debug, derive_more::Display, PartialEq)]
pub enum Event {
    /// The second register takes over part of the life of the first.
    #[display("split {_1} off {_0}")]
    Split(VReg, VReg),
    /// A simpler method took over, for this reason.
    #[display("fell back: {_0}")]
    Fallback(&'static str),
}

impl Decision for Event {}

/// The decisions made for one function.
#[derive(Clone, Debug, Default)]
pub struct Log {
    events: Option<Vec<Arc<dyn Decision>>>,
    fallbacks: u32,
}

impl Log {
    /// A log that keeps events if `enabled`.
    pub fn new(enabled: bool) -> Log {
        Log { events: enabled.then(Vec::new), fallbacks: 0 }
    }

    /// Records the event that `event` builds, if the log is on.
    #[inline]
    pub fn record<E: Decision>(&mut self, event: impl FnOnce() -> E) {
        if let Some(events) = &mut self.events {
            events.push(Arc::new(event()));
        }
    }

    /// Records that a simpler method took over. These are counted even when the log is off.
    pub fn fall_back(&mut self, reason: &'static str) {
        self.fallbacks += 1;
        self.record(|| Event::Fallback(reason));
    }

    /// The events of the type `E` that have been recorded.
    pub fn events<E: Decision>(&self) -> impl Iterator<Item = &E> {
        self.events.iter().flatten().filter_map(|event| event.get())
    }

    /// Whether it has no events.
    pub fn is_empty(&self) -> bool {
        self.events.as_ref().is_none_or(Vec::is_empty)
    }

    /// Takes away all that has been recorded.
    pub fn take_events(&mut self) -> Vec<Arc<dyn Decision>> {
        self.events.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// How often a simpler method took over.
    pub fn fallbacks(&self) -> u32 {
        self.fallbacks
    }
}

/// ` a b c`, for the text of an event.
pub fn listed(items: impl IntoIterator<Item: Display>) -> String {
    items.into_iter().map(|item| format!(" {item}")).collect()
}

/// ` over a b c`, or nothing if there are no `rivals`.
pub fn over(rivals: impl IntoIterator<Item: Display>) -> String {
    let list = listed(rivals);
    if list.is_empty() { list } else { format!(" over{list}") }
}
