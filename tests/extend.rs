//! Strategies that another crate adds. They last as long as the process, so these tests have their own.

use mcc::compare::{self, Settings, Variant};
use mcc::extend::{self, Node, Register};
use mcc::{ErrorKind, Input, Options, Program};

fn example() -> String {
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/pressure.mc").into()
}

fn first_fit(graph: &[Node]) -> Vec<Option<Register>> {
    let mut order: Vec<usize> = (0..graph.len()).collect();
    order.sort_by_key(|&index| graph[index].cost.is_finite());
    let mut colours = vec![None; graph.len()];
    for index in order {
        let is_free =
            |&it: &Register| graph[index].neighbours.iter().all(|&other| colours[other] != Some(it));
        colours[index] = graph[index].registers.iter().copied().find(is_free);
    }
    colours
}

#[test]
fn added_strategies_are_checked_and_compared() {
    extend::add_allocator("first-fit", "", first_fit).unwrap();
    let by_pressure = |sign: i32| {
        move |ready: &[extend::Candidate]| {
            (0..ready.len()).min_by_key(|&it| (sign * ready[it].pressure_change, ready[it].position)).unwrap()
        }
    };
    extend::add_scheduler("frugal", "", by_pressure(1)).unwrap();
    extend::add_scheduler("lavish", "", by_pressure(-1)).unwrap();
    assert!(mcc::strategies().iter().any(|it| it.name == "frugal" && it.allocator == "irc"));

    let mut settings = Settings::default();
    settings.options = Options::from_flags(["--verify"]).unwrap();
    settings.variants =
        ["default", "first-fit", "frugal", "lavish"].map(|it| Variant::strategy(it, "6").unwrap()).into();
    let results = compare::run(&Program::find([example()]).unwrap(), &settings, || {}).unwrap().results;
    assert!(results.iter().all(|it| it.error.is_none() && it.reloads > Some(0)), "{results:?}");
    assert_ne!(results[0].cycles, results[1].cycles);
    assert!(results[2].reloads < results[3].reloads, "{results:?}");
}

#[test]
fn a_wrong_answer_is_blamed_on_the_strategy() {
    extend::add_allocator("greedy-eyes", "", |graph| {
        graph.iter().map(|it| it.registers.first().copied()).collect()
    })
    .unwrap();
    extend::add_allocator("silent", "", |_| Vec::new()).unwrap();
    extend::add_allocator("spiller", "", |graph| vec![None; graph.len()]).unwrap();
    extend::add_scheduler("beyond", "", <[_]>::len).unwrap();
    let faults = [
        ("greedy-eyes", "to the neighbours"),
        ("silent", "gave 0 answers"),
        ("spiller", "only nodes of infinite cost"),
        ("beyond", "picked candidate"),
    ];
    for (name, fault) in faults {
        let error =
            mcc::build(&[Input::file(example())], &Options::from_flags(["--strategy", name]).unwrap());
        let error = error.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Input);
        assert!(error.to_string().contains(fault) && error.to_string().contains(name), "{error}");
    }
}

#[test]
fn a_name_must_be_free_and_plain() {
    for name in ["irc", "post", "default", "none", "", "a,b", "-x"] {
        assert_eq!(
            extend::add_allocator(name, "", first_fit).unwrap_err().kind(),
            ErrorKind::Usage,
            "{name}"
        );
    }
}
