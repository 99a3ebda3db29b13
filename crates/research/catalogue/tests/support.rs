//! Compiling text that is in memory.

use mcc_driver::strategy::{Method, Request, Run};
use mcc_driver::{Compilation, Files, Host, Level, Options, SpillRule, Stage, compile};
use mcc_target::{Core, Registers, Target};
use std::path::Path;

struct Text<'a>(&'a str);

impl Host for Text<'_> {}

impl Files for Text<'_> {
    fn read(&self, _: &Path) -> std::io::Result<Vec<u8>> {
        Ok(self.0.into())
    }
}

pub fn verified(level: Level) -> Options {
    Options { verify: true, extras: mcc_catalogue::EXTRAS, ..Options::new(level) }
}

pub fn run(name: &str, text: &str, stage: Stage, options: &Options) -> Compilation {
    let compiled = compile(Path::new(name), stage, options, &Text(text));
    assert!(compiled.internal_error.is_none(), "{text}\n{:?}", compiled.internal_error);
    assert_eq!(compiled.output.is_none(), compiled.diagnostics.iter().any(|it| it.is_error()), "{text}");
    compiled
}

/// Every allocator that takes one function and keeps its order, with its name.
pub fn plain_allocators() -> impl Iterator<Item = (&'static str, Run)> {
    mcc_catalogue::allocators()
        .filter_map(|it| if let Method::InOrder(run) = it.method { Some((it.name, run)) } else { None })
}

pub fn request(registers: Registers, spill_rule: SpillRule) -> Request<'static> {
    Request { target: Target::new(Core::u74(), registers), spill_rule, seed: 0, search_budget: 100 }
}
