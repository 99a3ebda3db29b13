//! What happens around every pass: timing, printing, limiting, verifying, and naming the one that fails.

use crate::{Level, Options};
use mcc_ir::text::Snapshot;
use rayon::prelude::*;
use std::any::Any;
use std::collections::BTreeMap;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

pub(crate) const FRONT_END: &str = "front-end";
/// Fewer instructions than this are not worth starting threads for.
const WORTH_THREADS: usize = 4000;
/// The same at `-O0`, where an instruction takes a fraction of the time.
const WORTH_THREADS_AT_O0: usize = 5 * WORTH_THREADS;

/// The passes after which functions can be printed.
pub fn pass_names() -> Vec<&'static str> {
    [FRONT_END].into_iter().chain(crate::middle::pass_names()).chain(crate::back::pass_names()).collect()
}

/// A fault in mcc: a panic, or a result that a checker refused.
#[derive(Clone, Debug)]
pub struct InternalError {
    /// The pass that was running.
    pub pass: &'static str,
    /// The function that it was working on.
    pub function: Option<String>,
    /// What went wrong.
    pub message: String,
}

impl InternalError {
    pub(crate) fn from_panic(
        panic: Box<dyn Any + Send>,
        pass: &'static str,
        function: Option<&str>,
    ) -> InternalError {
        if let Some(inner) = panic.downcast_ref::<InternalError>() {
            return inner.clone();
        }
        let message =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        InternalError {
            pass,
            function: function.map(String::from),
            message: message.unwrap_or("a panic").into(),
        }
    }
}

impl fmt::Display for InternalError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "internal error in pass `{}`", self.pass)?;
        if let Some(function) = &self.function {
            write!(f, ", function `{function}`")?;
        }
        write!(f, ": {}", self.message)
    }
}

impl std::error::Error for InternalError {}

/// The time spent in one pass, summed over functions and threads.
#[derive(Clone, Copy, Debug)]
pub struct PassTime {
    /// Its name.
    pub pass: &'static str,
    /// How often it ran.
    pub runs: u32,
    /// For how long.
    pub time: Duration,
}

pub(crate) struct Runner<'a> {
    pub options: &'a Options,
    optional_passes: AtomicUsize,
    trace: Mutex<String>,
    times: Mutex<Vec<PassTime>>,
    ir: Mutex<IrHistory>,
}

type IrHistory = BTreeMap<String, Vec<(&'static str, Snapshot)>>;

impl<'a> Runner<'a> {
    pub fn new(options: &'a Options) -> Runner<'a> {
        Runner {
            options,
            optional_passes: AtomicUsize::new(0),
            trace: Mutex::default(),
            times: Mutex::default(),
            ir: Mutex::default(),
        }
    }

    pub fn finish(self) -> (String, Vec<PassTime>) {
        (self.trace.into_inner().unwrap_or_default(), self.times.into_inner().unwrap_or_default())
    }

    /// Whether to spread functions over threads, if they have `size` instructions in all.
    pub fn is_parallel(&self, size: usize) -> bool {
        // The trace and the pass limit repeat only if functions take their turns.
        let in_turn = self.options.pass_limit.is_some() || !self.options.print_after.is_empty();
        let least = if self.options.level == Level::O0 { WORTH_THREADS_AT_O0 } else { WORTH_THREADS };
        !in_turn && size >= least
    }

    /// Applies `work` to every job, in parallel if their `size` in instructions is worth it.
    pub fn map<T: Send, U: Send>(
        &self,
        jobs: Vec<T>,
        size: usize,
        work: impl Fn(T) -> U + Sync + Send,
    ) -> Vec<U> {
        if jobs.len() > 1 && self.is_parallel(size) {
            jobs.into_par_iter().map(work).collect()
        } else {
            jobs.into_iter().map(work).collect()
        }
    }

    /// Whether the pass limit lets an optional pass run.
    pub fn admits(&self, pass: &'static str, function: Option<&str>) -> bool {
        let Some(limit) = self.options.pass_limit else { return true };
        let number = self.optional_passes.fetch_add(1, Ordering::Relaxed) + 1;
        if number == limit {
            self.note(&format!("; pass {number} is {pass} on {}\n", function.unwrap_or("the module")));
        }
        number <= limit
    }

    /// Runs a pass, timing it and putting its name on any panic.
    pub fn step<T>(&self, pass: &'static str, function: Option<&str>, run: impl FnOnce() -> T) -> T {
        let start = self.options.time_passes.then(Instant::now);
        let result = guard(pass, function, run);
        if let Some((start, Ok(mut times))) = start.map(|start| (start, self.times.lock())) {
            match times.iter_mut().find(|entry| entry.pass == pass) {
                Some(entry) => (entry.runs, entry.time) = (entry.runs + 1, entry.time + start.elapsed()),
                None => times.push(PassTime { pass, runs: 1, time: start.elapsed() }),
            }
        }
        result
    }

    /// Prints and checks the result of a pass, as far as the options ask.
    pub fn inspect(
        &self,
        pass: &'static str,
        function: Option<&str>,
        print: impl FnOnce() -> String,
        check: impl FnOnce() -> Result<(), String>,
    ) {
        if self.options.print_after.iter().any(|name| name == pass || name == "all") {
            self.note(&format!("; after {pass}\n{}\n", guard(pass, function, print)));
        }
        if self.options.verify
            && let Err(message) = guard(pass, function, check)
        {
            resume_unwind(Box::new(InternalError { pass, function: function.map(String::from), message }));
        }
    }

    pub fn inspect_module(&self, pass: &'static str, module: &mcc_ir::Module) {
        self.inspect(pass, None, || mcc_ir::text::print(module), || mcc_ir::verify(module));
        module.functions.iter().for_each(|function| self.remember(pass, module, function));
    }

    /// Keeps `function` for a study, if `pass` changed it.
    pub fn remember(&self, pass: &'static str, module: &mcc_ir::Module, function: &mcc_ir::Function) {
        let snapshot = self.options.study.then(|| mcc_ir::text::snapshot(module, function));
        if let Some((snapshot, Ok(mut ir))) = snapshot.map(|snapshot| (snapshot, self.ir.lock())) {
            let steps = ir.entry(module.name(function.symbol).into()).or_default();
            if steps.last().is_none_or(|last| last.1.text != snapshot.text) {
                steps.push((pass, snapshot));
            }
        }
    }

    pub fn take_ir(&self) -> IrHistory {
        self.ir.lock().map(|mut ir| std::mem::take(&mut *ir)).unwrap_or_default()
    }

    fn note(&self, text: &str) {
        if let Ok(mut trace) = self.trace.lock() {
            trace.push_str(text);
        }
    }
}

fn guard<T>(pass: &'static str, function: Option<&str>, run: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(run))
        .unwrap_or_else(|panic| resume_unwind(Box::new(InternalError::from_panic(panic, pass, function))))
}
