//! Every state that a function was in, with the decisions that led to each.

use crate::log::{Decision, Mention};
use crate::text::print_function_with_ids;
use crate::{Function, Log};
use cranelift_entity::PrimaryMap;
use mcc_ir::{Symbol, SymbolData};
use std::sync::Arc;

/// One pass, and what it did.
#[derive(Clone, Debug)]
pub struct Step {
    /// Its name.
    pub pass: &'static str,
    /// What it decided.
    pub events: Vec<Arc<dyn Decision>>,
    /// The function afterwards.
    pub function: Function,
}

/// The way of one function through the back end.
#[derive(Clone, Debug)]
pub struct History {
    /// In order; there is always a first.
    pub steps: Vec<Step>,
}

impl History {
    /// Starts with the function that `pass` made.
    pub fn new(pass: &'static str, function: &Function) -> History {
        History { steps: vec![Step { pass, events: Vec::new(), function: function.clone() }] }
    }

    /// The function as it is now.
    pub fn latest(&self) -> &Function {
        &self.steps[self.steps.len() - 1].function
    }

    /// Adds a pass that has just run, and takes its events from `log`.
    pub fn add(&mut self, pass: &'static str, function: &Function, log: &mut Log) {
        self.steps.push(Step { pass, events: log.take_events(), function: function.clone() });
    }

    /// For each pass that decided anything, the function that it was given and then its decisions.
    pub fn decisions(&self, symbols: &PrimaryMap<Symbol, SymbolData>) -> String {
        let mut text = String::new();
        for (before, step) in
            self.steps.iter().zip(&self.steps[1..]).filter(|(_, step)| !step.events.is_empty())
        {
            text += &print_function_with_ids(symbols, &before.function);
            text += &format!("; pass {}\n", step.pass);
            let name = |mention| with_variable(&step.function, mention);
            text.extend(step.events.iter().map(|event| format!("; {}\n", event.text_with(name))));
        }
        text
    }
}

/// `v3 "x"`, if `mention` is a value of the variable `x`.
fn with_variable(function: &Function, mention: Mention) -> Option<String> {
    let Mention::Value(vreg) = mention else { return None };
    Some(format!("{vreg} \"{}\"", function.variables[function.vregs.get(vreg)?.variable?]))
}
