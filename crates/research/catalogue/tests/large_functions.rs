//! Functions so large that anything quadratic would not finish.

use crate::support::{plain_allocators, request};
use mcc_mir::{Log, text};
use mcc_regalloc::check;
use mcc_target::Registers;

fn allocate_all(body: String) {
    let before =
        text::parse(&format!("function @f {{\nstart:\nv0 = entry\n{body}}}")).unwrap().functions.remove(0);
    assert_eq!(mcc_mir::verify(&before), Ok(()));
    for (name, allocate) in plain_allocators() {
        let mut after = before.clone();
        allocate(&mut after, &request(Registers::all(), Default::default()), &mut Log::default());
        assert_eq!(check(&before, &after, Registers::all()), Ok(()), "{name}");
    }
}

fn lines(range: std::ops::Range<usize>, line: impl Fn(usize) -> String) -> String {
    range.map(|index| line(index) + "\n").collect()
}

#[test]
fn a_long_block_with_thousands_of_live_values() {
    let sum = |n: usize| format!("v{n} = add v{}, v{}", n - 1, n.saturating_sub(2000));
    allocate_all(lines(1..50_000, sum) + "return v49999\n");
}

#[test]
fn thousands_of_blocks_in_a_loop_with_calls() {
    let diamond = |n: usize| {
        let next = n + 1;
        format!(
            "d{n}(x{n}):\nbeq x{n}, v{} -> l{n}, r{n}\nl{n}:\ny{n} = call x{n}, @g\njump y{n} -> d{next}\n\
             r{n}:\njump x{n} -> d{next}",
            n % 100
        )
    };
    let loads = lines(1..100, |n| format!("v{n} = ld v0, 0"));
    let latch = "d3300(z):\nbne z, zero -> again, done\nagain:\njump z -> d0\ndone:\nreturn z\n";
    allocate_all(loads + "jump v0 -> d0\n" + &lines(0..3300, diamond) + latch);
}

#[test]
fn a_jump_that_rotates_thousands_of_parameters() {
    let list = |range: std::ops::Range<usize>| range.map(|n| format!("v{n}")).collect::<Vec<_>>().join(", ");
    let (first, parameters, rotated) = (list(1..2001), list(2001..4001), list(2002..4001));
    let loads = lines(1..2001, |n| format!("v{n} = ld v0, 0"));
    allocate_all(format!(
        "{loads}jump {first} -> again\nagain({parameters}):\njump {rotated}, v2001 -> again\n"
    ));
}
