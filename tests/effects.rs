//! What a program does besides computing: never ending, atomics, and what it touches in memory.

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

#[test]
fn a_run_shows_accesses_that_overlap_against_their_facts() {
    let program = "
        __attribute__((noinline)) int both(int *restrict a, int *restrict b) {
            *a = 1;
            *b = 2;
            return 7;
        }
        int cells[2], *volatile first = cells, *volatile second = cells + APART;
        int main(void) { return both(first, second); }
    ";
    let folder = Folder::with(&[("both.c", program)]);
    folder.mcc("run --check-aliases -DAPART=1 both.c").exits_with(7);
    let ended = folder.mcc("run --check-aliases -DAPART=0 both.c").exits_with(1);
    ended.says("this store overlaps an earlier store").says("*a = 1").says("*b = 2");
}

#[test]
fn a_run_shows_a_load_of_another_type_than_was_stored() {
    let program = "
        __attribute__((noinline)) float pun(int *i, float *f, int n) {
            *i = 1;
            if (n) return *f;
            return 0;
        }
        int cell; void *volatile p = &cell; volatile int one = 1;
        int main(void) { return pun(p, p, one) > 1; }
    ";
    let folder = Folder::with(&[("pun.c", program)]);
    folder.mcc("run --check-aliases pun.c").exits_with(1).says("this load overlaps an earlier store");
    folder.mcc("run --check-aliases -fno-strict-aliasing pun.c").stays_quiet();
}

#[test]
fn a_run_shows_a_load_from_a_frame_that_is_gone() {
    let program = "
        int *volatile kept;
        __attribute__((noinline)) int keep(void) { int own = 1; kept = &own; return *kept; }
        int main(void) { keep(); return LATE && *kept; }
    ";
    let folder = Folder::with(&[("gone.c", program)]);
    folder.mcc("run --check-aliases -DLATE=0 gone.c").stays_quiet();
    folder
        .mcc("run --check-aliases -DLATE=1 gone.c")
        .exits_with(1)
        .says("this load is below the stack pointer");
}
