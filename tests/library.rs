//! The API of the `mcc` crate, used as another program would.

use crate::support::HELLO;
use mcc::{Core, Engine, Error, ErrorKind, Input, Options, RunOptions, Stage, Streams};
use std::sync::Arc;

fn build(text: &str) -> Vec<u8> {
    mcc::build(&[Input::text("program.mc", text)], &Options::default()).unwrap().bytes
}

#[test]
fn objects_in_memory_link() {
    let options = Options::from_flags(["-DANSWER=42"]).unwrap();
    let object =
        mcc::compile(&Input::text("a.c", "int answer(void) { return ANSWER; }"), Stage::Object, &options);
    let main = Input::text("main.c", "int answer(void); int main(void) { return answer(); }");
    let executable = mcc::build(&[main, Input::text("a.o", object.unwrap().bytes)], &options).unwrap();
    assert!(executable.dependencies.is_empty());
    assert_eq!(mcc::run(&executable.bytes, &RunOptions::default()).unwrap().status, 42);
}

#[test]
fn errors_have_kinds() {
    assert_eq!(Options::from_flags(["--regs", "2"]).unwrap_err().kind(), ErrorKind::Usage);
    assert_eq!(Options::from_flags(["main.c"]).unwrap_err().kind(), ErrorKind::Usage);
    let error =
        mcc::compile(&Input::text("bad.c", "int x = y;"), Stage::Ir, &Options::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Input);
    assert!(error.to_string().contains("bad.c:1:9"), "{error}");
}

#[test]
fn a_panic_becomes_an_error_that_says_how_to_report_it() {
    let error = Error::from_panic(&"no such block", "the linker");
    assert_eq!(error.kind(), ErrorKind::Internal);
    assert!(error.to_string().starts_with("error: internal error in the linker: no such block\n"));
    assert!(error.to_string().contains("please report it"));
}

#[test]
fn cycles_repeat_exactly() {
    let mut options = RunOptions::default();
    options.core = Some(Core::load("rocket").unwrap());
    let executable = build(HELLO);
    let [first, second] = [(); 2].map(|()| mcc::run(&executable, &options).unwrap().statistics.unwrap());
    assert_eq!(first.cycles(), second.cycles());
    assert!(first.cycles() > first.instructions());
}

#[test]
fn both_engines_capture_and_stop_alike() {
    let echo = build("#include <stdio.h>\nint main(void) { fputc(getchar(), stderr); putchar(getchar()); }");
    let spin = build("int main(void) { for (;;); }");
    let flood = build(
        "#include <unistd.h>\nchar block[1 << 20]; int main(void) { for (;;) write(1, block, sizeof block); }",
    );
    for engine in [Engine::Simulator, Engine::Qemu] {
        let mut options = RunOptions::default();
        (options.engine, options.streams) = (engine, Streams::Captured(b"ab".into()));
        let outcome = mcc::run(&echo, &options).unwrap();
        assert_eq!((outcome.errors, outcome.output), (b"a".into(), b"b".into()));

        let outcome = mcc::run(&flood, &options).unwrap();
        assert!(outcome.was_stopped && outcome.crash.unwrap().contains("64 MiB of output"));

        options.cancel = Some(Arc::new(true.into()));
        let outcome = mcc::run(&spin, &options).unwrap();
        assert!(outcome.was_stopped && outcome.status == 137);
        assert_eq!(mcc::run(b"#!/bin/sh", &options).unwrap_err().kind(), ErrorKind::Input);
    }
}
