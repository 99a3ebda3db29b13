//! The schedulers and allocators that other crates have added. They last as long as the process.

use super::{Allocate, Allocator, Backend, Method, Schedule, Scheduler};
use crate::back::{ALLOCATE, SCHEDULE};
use std::sync::{Mutex, MutexGuard, PoisonError};

static SCHEDULERS: Mutex<Vec<&'static Scheduler>> = Mutex::new(Vec::new());
static ALLOCATORS: Mutex<Vec<&'static Allocator>> = Mutex::new(Vec::new());
/// Held from testing a name until it is taken.
static ADDING: Mutex<()> = Mutex::new(());

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn schedulers() -> Vec<&'static Scheduler> {
    lock(&SCHEDULERS).clone()
}

pub fn allocators() -> Vec<&'static Allocator> {
    lock(&ALLOCATORS).clone()
}

impl Backend {
    /// The name of what `pass` runs, if another crate added that.
    pub fn added_phase(&self, pass: &str) -> Option<&'static str> {
        match pass {
            SCHEDULE => {
                self.scheduler.map(|it| it.name).filter(|&name| schedulers().iter().any(|it| it.name == name))
            }
            ALLOCATE => {
                Some(self.allocator.name).filter(|&name| allocators().iter().any(|it| it.name == name))
            }
            _ => None,
        }
    }
}

/// Adds a scheduler that runs before allocation. Gives `false` if its name is taken.
pub fn add_scheduler(name: &'static str, summary: &'static str, run: &'static Schedule) -> bool {
    add(&SCHEDULERS, name, Scheduler { name, summary, run })
}

/// Adds an allocator. Gives `false` if its name is taken.
pub fn add_allocator(name: &'static str, summary: &'static str, run: &'static Allocate) -> bool {
    add(&ALLOCATORS, name, Allocator { name, summary, method: Method::InOrder(run) })
}

fn add<T>(table: &Mutex<Vec<&'static T>>, name: &str, row: T) -> bool {
    let _adding = lock(&ADDING);
    let is_free = super::strategies().iter().all(|strategy| strategy.name != name);
    if is_free {
        lock(table).push(Box::leak(Box::new(row)));
    }
    is_free
}
