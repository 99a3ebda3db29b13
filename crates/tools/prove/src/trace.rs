//! What a program is after each pass, as `mcc --print-after all` tells it.

use anyhow::{Context, Result, anyhow, ensure};
use mcc_ir::{Data, Linkage, Module};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::rc::Rc;

/// The pass whose result is the first machine IR.
pub const SELECT: &str = "select";

/// The compiler under test.
pub struct Compiler(pub PathBuf);

impl Compiler {
    pub fn run(&self, command: &[&str], flags: &[String], source: &Path) -> Result<Output> {
        let output =
            Command::new(&self.0).args(command).args(flags).arg(source).stdin(Stdio::null()).output();
        output.with_context(|| format!("cannot run {}", self.0.display()))
    }

    /// Compiles `source`, and gives the result of every pass as far as instruction selection.
    pub fn trace(&self, source: &Path, flags: &[String]) -> Result<Vec<Step>> {
        let output = self.run(
            &["-w", "-ffp-contract=on", "--emit", "mir", "-o", "-", "--print-after", "all"],
            flags,
            source,
        )?;
        let text = String::from_utf8_lossy(&output.stderr);
        let complaint = text.lines().find(|line| line.contains("error")).unwrap_or_default();
        ensure!(output.status.success(), "mcc fails on {}: {complaint}", source.display());
        let sections = format!("\n{text}");
        let steps = sections.split("\n; after ").skip(1).filter_map(|section| section.split_once('\n'));
        Ok(steps.map(|(pass, text)| Step { pass: pass.into(), text: text.trim().into() }).collect())
    }
}

/// What one pass made: a whole module, or one function.
pub struct Step {
    pub pass: String,
    pub text: String,
}

/// The passes that print a whole module. One with a single function and no data looks like any other step.
const MODULE_PASSES: [&str; 9] = [
    "front-end",
    "always-inline",
    "globals",
    "arguments",
    "specialise",
    "switch-tables",
    "bit-serial",
    "align-arrays",
    "dead-symbols",
];

impl Step {
    pub fn is_of_module(&self) -> bool {
        MODULE_PASSES.contains(&self.pass.as_str())
    }
}

pub fn parse(text: &str) -> Result<Module> {
    mcc_ir::text::parse(text).map_err(|error| anyhow!("cannot read IR: {error}\n{text}"))
}

/// The name of the function, in either IR, that `text` starts with.
pub fn name_in(text: &str) -> &str {
    text.trim_start_matches("function @").split(['(', ' ']).next().unwrap_or_default()
}

/// One function, as text and as a module that has nothing else.
pub struct Version {
    pub text: String,
    pub module: Module,
}

/// A program between two passes.
#[derive(Clone, Default)]
pub struct Program {
    /// The linkage of its symbols, and its data.
    declarations: Rc<(String, Module)>,
    functions: BTreeMap<String, Rc<Version>>,
}

impl Program {
    pub fn parse(text: &str) -> Result<Program> {
        let text = format!("\n{text}");
        let mut parts = text.split("\nfunction ");
        let declarations = parts.next().unwrap_or_default();
        let mut program = Program {
            declarations: Rc::new((declarations.into(), parse(declarations)?)),
            ..Program::default()
        };
        for part in parts {
            program.replace_function(format!("function {part}").trim())?;
        }
        Ok(program)
    }

    /// Returns whether the step changed anything.
    pub fn apply(&mut self, step: &Step) -> Result<bool> {
        if !step.is_of_module() {
            return self.replace_function(&step.text);
        }
        let old = std::mem::replace(self, Program::parse(&step.text)?);
        Ok(old.text() != self.text())
    }

    fn replace_function(&mut self, text: &str) -> Result<bool> {
        let is_new = self.version(name_in(text)).is_none_or(|old| old.text != text);
        if is_new {
            self.functions
                .insert(name_in(text).into(), Rc::new(Version { text: text.into(), module: parse(text)? }));
        }
        Ok(is_new)
    }

    pub fn text(&self) -> String {
        self.functions.values().fold(self.declarations.0.clone(), |text, it| text + "\n" + &it.text + "\n")
    }

    /// The text of the declarations and of the function `name`, with all that it refers to.
    pub fn text_for(&self, name: &str) -> String {
        let mut text = self.declarations.0.clone() + "\n" + &self.functions[name].text + "\n";
        let mut left: Vec<_> = self.functions.iter().filter(|(other, _)| *other != name).collect();
        while let Some(place) = left.iter().position(|(other, _)| text.contains(&format!("@{other}"))) {
            text = text + "\n" + &left.swap_remove(place).1.text + "\n";
        }
        text
    }

    pub fn versions(&self) -> impl Iterator<Item = &Rc<Version>> {
        self.functions.values()
    }

    pub fn version(&self, name: &str) -> Option<&Rc<Version>> {
        self.functions.get(name)
    }

    pub fn declarations(&self) -> &Module {
        &self.declarations.1
    }

    fn declared(&self, name: &str) -> Option<(mcc_ir::Symbol, &mcc_ir::SymbolData)> {
        self.declarations().symbols.iter().find(|(_, symbol)| symbol.name == name)
    }

    pub fn linkage(&self, name: &str) -> Linkage {
        self.declared(name).map_or(Linkage::Global, |(_, symbol)| symbol.linkage)
    }

    /// Whether `name` is a weak symbol that this file does not define.
    pub fn may_be_absent(&self, name: &str) -> bool {
        let Some((symbol, declared)) = self.declared(name) else { return false };
        let has_data = self.declarations().data.iter().any(|data| data.symbol == symbol);
        declared.linkage == Linkage::Weak && !has_data && !self.functions.contains_key(name)
    }

    /// The function that a call of `name` is sure to run.
    pub fn function(&self, name: &str) -> Option<&Module> {
        self.functions
            .get(name)
            .filter(|_| self.declared(name).is_none_or(|it| !it.1.may_be_replaced()))
            .map(|it| &it.module)
    }

    /// The data that `name` is sure to be.
    pub fn data(&self, name: &str) -> Option<&Data> {
        let (symbol, _) = self.declared(name).filter(|(_, symbol)| !symbol.may_be_replaced())?;
        self.declarations().data.iter().find(|data| data.symbol == symbol)
    }

    /// Whether `name` is a function, or data that never changes.
    pub fn is_constant(&self, name: &str) -> bool {
        self.functions.contains_key(name) || self.data(name).is_some_and(|data| data.read_only)
    }
}
