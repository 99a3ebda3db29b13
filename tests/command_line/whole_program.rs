//! The defining check of `wall`, which needs a whole program.

use crate::support::Folder;
use std::collections::BTreeSet;

const MAIN: &str = r#"#include <stdio.h>
long total = 7;
void add(long), scale(void);
int main(void) {
    for (int i = 0; i < 100; i++) add(i), scale();
    printf("%ld\n", total);
}"#;
const OTHER: &str = "extern long total;
__attribute__((noinline)) void add(long n) { total += n; }
__attribute__((noinline)) void scale(void) { total -= total / 4; }";

fn final_code(allocator: &str) -> String {
    let folder = Folder::with(&[("main.mc", MAIN), ("other.mc", OTHER)]);
    let line = format!("run main.mc other.mc -flto --verify --alloc {allocator} --print-after post-schedule");
    folder.mcc(&line).prints("291\n").errors
}

#[test]
fn a_global_keeps_one_register_in_the_whole_program() {
    let accesses = |code: &str| code.lines().filter(|line| line.contains("@total")).count();
    assert_eq!(accesses(&final_code("chaitin")), 5);
    let code = final_code("wall");
    assert_eq!(accesses(&code), 1, "only the first value is loaded:\n{code}");
    let register =
        code.lines().find(|line| line.contains("@total")).unwrap().split_whitespace().next().unwrap();
    let users: BTreeSet<_> =
        code.split("function @").skip(1).filter(|body| body.contains(register)).collect();
    assert_eq!(users.len(), 3, "{code}");
    assert!(users.iter().all(|body| body.starts_with("main") || !body.contains("spill")), "{code}");
}

#[test]
fn a_part_of_a_program_counts_as_a_fallback() {
    let options = mcc::Options::from_flags(["--alloc", "wall"]).unwrap();
    let (main, other) = (mcc::Input::text("main.mc", MAIN), mcc::Input::text("other.mc", OTHER));
    assert_eq!(mcc::build(&[main.clone(), other.clone()], &options).unwrap().fallbacks, 0);
    let object = mcc::compile(&other, mcc::Stage::Object, &options).unwrap();
    assert_eq!(object.fallbacks, 2);
    let executable = mcc::build(&[main, mcc::Input::text("other.o", object.bytes)], &options).unwrap();
    assert_eq!(mcc::run(&executable.bytes, &Default::default()).unwrap().output, b"291\n");
}
