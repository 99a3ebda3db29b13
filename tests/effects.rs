//! What a program does besides computing: never ending, and atomics.

use crate::support::Folder;

#[test]
fn a_call_of_an_endless_loop_never_returns() {
    let program = r#"
        #include <stdio.h>
        __attribute__((noinline)) static void wait_for(unsigned x) { for (;;) { if (x == 1) break; x += 2; } }
        volatile unsigned zero;
        int main(void) { wait_for(zero); puts("returned"); }
    "#;
    let folder = Folder::with(&[("wait.c", program)]);
    for level in ["-O1", "-O2", "-O3"] {
        folder.mcc(&format!("run {level} --max-instructions 100000 wait.c")).exits_with(152);
    }
}

const ATOMIC: &str = "
function @f {
start:
  p, n = entry
  x = amoadd.d p, n
  y = ld p, 0
  z = mul y, y
  w = mul z, z
  return w
}
";

#[test]
fn no_strategy_moves_a_load_above_an_atomic_or_drops_it() {
    let main = "long f(long *, long); int main(void) { long v = 1; return f(&v, 1); }";
    let folder = Folder::with(&[("main.c", main), ("f.mir", ATOMIC)]);
    for strategy in mcc::strategies() {
        folder.mcc(&format!("run -O3 --verify --strategy {} main.c f.mir", strategy.name)).exits_with(16);
    }
}

#[test]
fn machine_ir_cannot_make_a_system_call() {
    let folder = Folder::with(&[("f.mir", "function @f {\nstart:\n  ecall\n  return\n}\n")]);
    folder.mcc("-c f.mir").exits_with(1).says("registers that are not its operands");
}
