//! The checker accepts a right allocation, and refuses each kind of wrong one.

use mcc_mir::text;
use mcc_target::Registers;

const BEFORE: &str = "function @f {
  slot0 spill size 8 align 8
b0:
  [i0] x, y, z = entry
  [i1] seven = constant 7
  [i2] jump x, y -> b1
b1(p, q):
  [i3] r = call p, @g
  [i4] s = add r, seven
  [i5] t = add s, z
  [i6] bne t, zero -> b2, b3
b2:
  [i7] jump q, p -> b1
b3:
  [i8] return q
}";

const AFTER: &str = "function @f allocated {
  slot0 spill size 8 align 8
  slot1 spill size 8 align 8
b0:
  [i0] a0, a1, a2 = entry
  spill a2, slot1
  s0 = copy a0
  s1 = copy a1
  [i2] jump -> b1
b1:
  a0 = copy s0
  [i3] a0 = call a0, @g
  a1 = constant 7
  [i4] a0 = add a0, a1
  a2 = reload slot1
  [i5] a0 = add a0, a2
  [i6] bne a0, zero -> b2, b3
b2:
  t6 = copy s0
  s0 = copy s1
  s1 = copy t6
  [i7] jump -> b1
b3:
  a0 = copy s1
  [i8] return a0
}";

fn check(after: &str) -> Result<(), String> {
    let [before, after] = [BEFORE, after].map(|source| text::parse(source).unwrap().functions.remove(0));
    mcc_regalloc::check(&before, &after, Registers::first(5, 5))
}

#[test]
fn a_right_allocation_is_accepted() {
    assert_eq!(check(AFTER), Ok(()));
}

#[test]
fn wrong_allocations_are_refused() {
    for (right, wrong, fault) in [
        ("add a0, a1", "add a0, a2", "i4: a2 does not hold"),
        ("constant 7", "constant 8", "i4: a1 does not hold"),
        ("spill a2, slot1", "", "i5: a2 does not hold"),
        ("a1 = constant 7", "a1 = constant 7\nspill a1, slot1", "i5: a2 does not hold"),
        ("a2 = reload slot1", "", "i5: a2 does not hold"),
        // A fault that shows only the second time round the loop.
        ("s1 = copy t6", "s1 = copy s0", "does not hold"),
        ("t6 = copy s0", "t6 = copy s0\na1 = reload slot1", "does not hold"),
        ("t6 = copy s0", "t6 = copy s0\na1 = constant 7", "does not hold"),
        ("s1", "a1", "does not hold"),
        ("a0 = copy s1\n  [i8] return a0", "[i8] return s1", "has s1 where it needs a0"),
        ("s1", "s2", "s2 may not be used"),
        ("a0 = add a0, a1", "a5 = add a0, a1", "a5 may not be allocated"),
        ("slot1\n", "slot0\n", "is new and no move"),
        ("[i4] a0 = add", "[i4] a0 = sub", "no longer the same"),
        ("[i4] a0 = add a0, a1", "", "out of order"),
        ("a0 = copy s0", "a0 = addi s0, 0", "is new and no move"),
        ("b2, b3", "b3, b2", "control-flow graph has changed"),
        ("a1 = constant 7", "n = constant 7", "has no register"),
    ] {
        let error = check(&AFTER.replace(right, wrong)).expect_err(wrong);
        assert!(error.contains(fault), "{wrong}: {error}");
    }
}
