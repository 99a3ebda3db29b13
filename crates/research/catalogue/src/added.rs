//! The schedulers and allocators that other crates have added. They last as long as the process.

use mcc_driver::strategy::{Allocator, Backend, Method, Run, Scheduler};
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

/// The name of what `pass` runs for `backend`, if another crate added that.
pub fn added_phase(backend: &Backend, pass: &str) -> Option<&'static str> {
    let (scheduler, allocator, _) = backend.names();
    match pass {
        "schedule" => schedulers().iter().map(|it| it.name).find(|&name| Some(name) == scheduler),
        "allocate" => allocators().iter().map(|it| it.name).find(|&name| name == allocator),
        _ => None,
    }
}

/// Adds a scheduler that runs before allocation. Gives `false` if its name is taken.
pub fn add_scheduler(name: &'static str, summary: &'static str, run: Run) -> bool {
    add(&SCHEDULERS, name, Scheduler { name, summary, run })
}

/// Adds an allocator. Gives `false` if its name is taken.
pub fn add_allocator(name: &'static str, summary: &'static str, run: Run) -> bool {
    add(&ALLOCATORS, name, Allocator { name, summary, method: Method::InOrder(run) })
}

fn add<T>(table: &Mutex<Vec<&'static T>>, name: &str, row: T) -> bool {
    let _adding = lock(&ADDING);
    let is_free = crate::strategies().iter().all(|strategy| strategy.name != name);
    if is_free {
        lock(table).push(Box::leak(Box::new(row)));
    }
    is_free
}
