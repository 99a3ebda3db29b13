//! The rule of dependence: the compiler and the machine can be read and built without the research and the tools.

use crate::support::{Ended, repository};
use std::process::Command;

#[test]
fn the_core_depends_on_no_research_and_no_tool() {
    let mut command = Command::new(env!("CARGO"));
    command.args(["metadata", "--no-deps", "--format-version=1"]).current_dir(repository(""));
    let metadata: serde_json::Value =
        serde_json::from_str(&Ended::of(&mut command).succeeds().output).unwrap();
    let is_core = |path: &str| path.contains("crates/compiler/") || path.contains("crates/machine/");
    let mut checked = 0;
    for package in metadata["packages"].as_array().unwrap() {
        if !is_core(package["manifest_path"].as_str().unwrap()) && package["name"] != "mcc-runtime" {
            continue;
        }
        // Tests may use the tools.
        for dependency in package["dependencies"].as_array().unwrap().iter().filter(|it| it["kind"] != "dev")
        {
            if let Some(path) = dependency["path"].as_str() {
                assert!(is_core(path), "{} depends on {path}", package["name"]);
                checked += 1;
            }
        }
    }
    assert!(checked > 30, "only {checked} dependences were found");
}
