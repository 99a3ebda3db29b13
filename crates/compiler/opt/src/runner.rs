//! Running a pipeline over a module.
//!
//! The functions of a stage may be optimised in parallel. Each sees only facts that were fixed before
//! its group started, so the result does not depend on the number of threads.

use crate::analysis::alias::Aliases;
use crate::analysis::call_graph::CallGraph;
use crate::analysis::effects::Effects;
use crate::{Context, Pass, Run, Settings, Stage};
use mcc_ir::{Function, Module};
use rayon::prelude::*;

/// Stands around every pass, to time it, verify or print its result, or skip it. `()` just runs it.
pub trait Observer: Sync {
    /// Calls `run` on `function`, or not. Meanwhile `module` has its symbols and data, but no functions.
    fn function_pass(
        &self,
        _name: &'static str,
        _module: &Module,
        function: &mut Function,
        run: &dyn Fn(&mut Function),
    ) {
        run(function);
    }

    /// Calls `run` on `module`, or not.
    fn module_pass(&self, _name: &'static str, module: &mut Module, run: &dyn Fn(&mut Module)) {
        run(module);
    }

    /// Whether to spread functions over threads, if they have `size` values in all.
    fn wants_threads(&self, _size: usize) -> bool {
        false
    }
}

impl Observer for () {}

/// Runs `pipeline`.
///
/// # Panics
/// If a stage names a pass that is not in [`PASSES`](crate::PASSES), or is of the other kind.
pub fn optimise(module: &mut Module, pipeline: &[Stage], settings: &Settings, observer: &dyn Observer) {
    for &stage in pipeline {
        match stage {
            Stage::Module(name) => match Pass::named(name) {
                Some(&Pass { name, run: Run::Module(run), .. }) => {
                    observer.module_pass(name, module, &|module| run(module, settings));
                }
                _ => panic!("there is no module pass called {name}"),
            },
            Stage::Local(passes) | Stage::Functions(passes) | Stage::BottomUp(passes) => {
                let functions = std::mem::take(&mut module.functions);
                module.functions = Runner { module, passes, observer }.run_stage(stage, functions, settings);
            }
        }
    }
}

/// Runs function passes on one function, outside a pipeline.
///
/// # Panics
/// If a name is not that of a function pass.
pub fn run_passes(names: &[&str], function: &mut Function, context: &Context, observer: &dyn Observer) {
    for (name, run) in names.iter().map(|name| function_pass(name)) {
        observer.function_pass(name, context.module, function, &|function| run(function, context));
    }
}

type FunctionPass = (&'static str, fn(&mut Function, &Context));

fn function_pass(name: &str) -> FunctionPass {
    match Pass::named(name) {
        Some(&Pass { name, run: Run::Function(run), .. }) => (name, run),
        _ => panic!("there is no function pass called {name}"),
    }
}

struct Runner<'a> {
    module: &'a Module,
    passes: &'a [&'a str],
    observer: &'a dyn Observer,
}

impl Runner<'_> {
    fn run_stage(&self, stage: Stage, mut functions: Vec<Function>, settings: &Settings) -> Vec<Function> {
        let mut context = Context::declared(self.module, &functions, settings);
        if !matches!(stage, Stage::Local(_)) {
            let graph = CallGraph::new(self.module, &functions);
            context.analyse(&functions, &graph);
            if matches!(stage, Stage::BottomUp(_)) {
                return self.run_bottom_up(functions, &graph, context);
            }
        }
        self.for_each(&mut functions, |function| run_passes(self.passes, function, &context, self.observer));
        functions
    }

    fn run_bottom_up(
        &self,
        functions: Vec<Function>,
        graph: &CallGraph,
        mut context: Context,
    ) -> Vec<Function> {
        context.finished.resize(functions.len(), None);
        let mut waiting: Vec<_> = functions.into_iter().map(Some).collect();
        for level in graph.levels() {
            let mut group: Vec<Function> = level.iter().filter_map(|&index| waiting[index].take()).collect();
            let summaries = self.for_each(&mut group, |function| {
                run_passes(self.passes, function, &context, self.observer);
                Effects::of_function(function, &Aliases::new(function, &context))
            });
            for ((&index, function), effects) in level.iter().zip(group).zip(summaries) {
                context.set_effects(function.symbol, effects);
                context.finished[index] = Some(function);
            }
        }
        context.finished.into_iter().flatten().collect()
    }

    fn for_each<T: Send>(
        &self,
        functions: &mut [Function],
        work: impl Fn(&mut Function) -> T + Sync + Send,
    ) -> Vec<T> {
        let size = functions.iter().map(|function| function.values.len()).sum();
        if functions.len() > 1 && self.observer.wants_threads(size) {
            functions.par_iter_mut().map(work).collect()
        } else {
            functions.iter_mut().map(work).collect()
        }
    }
}
