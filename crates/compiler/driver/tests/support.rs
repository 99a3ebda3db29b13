//! Compiling text that is in memory.

use mcc_driver::{Compilation, Files, Level, Options, Stage, compile};
use std::path::Path;

struct Text<'a>(&'a str);

impl Files for Text<'_> {
    fn read(&self, _: &Path) -> std::io::Result<Vec<u8>> {
        Ok(self.0.into())
    }
}

pub fn verified(level: Level) -> Options {
    Options { verify: true, ..Options::new(level) }
}

pub fn run(name: &str, text: &str, stage: Stage, options: &Options) -> Compilation {
    let compiled = compile(Path::new(name), stage, options, &Text(text));
    assert!(compiled.internal_error.is_none(), "{text}\n{:?}", compiled.internal_error);
    assert_eq!(compiled.output.is_none(), compiled.diagnostics.iter().any(|it| it.is_error()), "{text}");
    compiled
}
