//! Independent jobs on a few threads, each with the stack that the compiler needs.
//!
//! A job keeps its thread to itself until it ends, unlike in a work-stealing pool,
//! so time limits and measured times are the job's own.

use crate::{Error, Result};
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Applies `work` to each of `items` on at most `jobs` threads, or one a processor. The results are in order.
pub(crate) fn map<T: Sync, R: Send>(
    items: &[T],
    jobs: Option<NonZeroUsize>,
    work: impl Fn(&T) -> R + Sync,
) -> Result<Vec<R>> {
    // WebAssembly has one thread, whose stack is set when it is linked.
    if cfg!(target_family = "wasm") {
        return Ok(items.iter().map(work).collect());
    }
    let threads = match items.len() {
        few @ (0 | 1) => few,
        many => jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from).min(many),
    };
    let next = AtomicUsize::new(0);
    let worker = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.map_while(|index| Some((index, work(items.get(index)?)))).collect::<Vec<_>>()
    };
    let finished = thread::scope(|scope| {
        let start =
            |_| thread::Builder::new().stack_size(mcc_driver::STACK_BYTES).spawn_scoped(scope, worker);
        let mut started = (0..threads).map(start);
        // Short of memory, fewer threads do the same work.
        let first = started.next().transpose();
        let first = first.map_err(|error| Error::input(format_args!("cannot start a thread: {error}")))?;
        let workers: Vec<_> = first.into_iter().chain(started.map_while(Result::ok)).collect();
        Ok(workers.into_iter().map(|worker| worker.join()).collect::<Vec<_>>())
    })?;
    let mut results = Vec::with_capacity(items.len());
    for part in finished {
        results.extend(part.map_err(|panic| Error::from_panic(&*panic, "a worker thread"))?);
    }
    results.sort_by_key(|&(index, _)| index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
