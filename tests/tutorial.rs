//! The transcripts in the README and the manual: each command prints the lines shown, in that order.

use crate::support::{Folder, repository};
use std::fs;

#[test]
fn the_tutorial_is_true() {
    let folder = Folder::with(&[]);
    for name in [
        "examples/hello.mc",
        "examples/eager.mc",
        "examples/big_numbers.mc",
        "docs/tour.mc",
        "docs/filter.mc",
        "docs/crash.mc",
    ] {
        folder.write(name, fs::read(repository(name)).unwrap());
    }
    let text = ["docs/tutorial.md", "README.md", "docs/tuning.md", "docs/tour.md"]
        .map(|page| fs::read_to_string(repository(page)).unwrap())
        .concat();
    let blocks = text.split("```console\n").skip(1).map(|block| block.split("```").next().unwrap());
    let commands: Vec<_> = blocks.flat_map(|block| block.split("$ mcc ").skip(1)).collect();
    assert!(commands.len() >= 10, "{commands:?}");
    for command in commands {
        let (line, shown) = command.split_once('\n').unwrap();
        let finds_a_fault = shown.lines().any(|it| it.starts_with("error: "));
        let ended = folder.mcc(line).exits_with(if finds_a_fault { 99 } else { 0 });
        let printed = ended.output + &ended.errors;
        let mut rest = printed.lines();
        for expected in shown.lines().filter(|&line| line != "...") {
            let matches = |line: &str| {
                expected.strip_suffix("...").map_or(line == expected, |start| line.starts_with(start))
            };
            assert!(rest.any(matches), "`mcc {line}` should print\n{expected}\nbut printed\n{printed}");
        }
    }
}
