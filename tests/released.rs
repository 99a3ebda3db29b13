//! What users stored with a release still opens, and what their programs read is still there.
//!
//! Each folder of tests/released holds what that release wrote. A later release adds a folder, and changes none.

use crate::support::{Folder, repository};
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs;

/// A copy of each release's files.
fn releases() -> Vec<Folder> {
    let entries = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let copy = |release| {
        let folder = Folder::with(&[]);
        entries(release).for_each(|file| folder.write(file.file_name().unwrap(), fs::read(&file).unwrap()));
        folder
    };
    let releases: Vec<_> = entries(repository("tests/released")).map(copy).collect();
    assert!(!releases.is_empty());
    releases
}

#[test]
fn each_form_of_a_program_runs() {
    for folder in releases() {
        for form in ["ir", "mir", "s", "o"] {
            folder
                .mcc(&format!("run --verify program.{form}"))
                .prints(&folder.text("program.out"))
                .stays_quiet();
        }
    }
}

#[test]
fn cores_and_profiles_open() {
    for folder in releases() {
        for core in ["u74", "ooo"] {
            folder
                .mcc(&format!("run -mcpu={core}.toml --stats program.mc"))
                .prints(&folder.text("program.out"));
        }
        // One of its blocks never ran, which the static estimate does not expect.
        folder
            .mcc("--emit mir -fprofile-use=branch.profile branch.mc")
            .stays_quiet()
            .shows("frequency 0.01 ");
        assert!(!folder.mcc("--emit mir branch.mc").succeeds().output.contains("frequency 0.01 "));
    }
}

#[test]
fn strategies_keep_their_names() {
    let names: Vec<_> = mcc::strategies().iter().map(|strategy| strategy.name).collect();
    for folder in releases() {
        let released = folder.text("strategies.txt");
        let lost: Vec<_> = released.lines().filter(|name| !names.contains(name)).collect();
        assert!(lost.is_empty(), "{lost:?}");
    }
}

/// Adds the path and the type of each leaf of `value`, as in `.functions[].name string`.
fn add_keys(value: &Value, path: &str, keys: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(fields) => {
            return fields.iter().for_each(|(name, field)| add_keys(field, &format!("{path}.{name}"), keys));
        }
        Value::Array(items) => {
            return items.iter().for_each(|item| add_keys(item, &format!("{path}[]"), keys));
        }
        Value::Null => return,
        Value::Bool(_) => "bool",
        Value::Number(_) => "number",
        Value::String(_) => "string",
    };
    keys.insert(format!("{path} {kind}"));
}

/// A `.keys` file has a command, and then the keys of the JSON that it printed.
#[test]
fn json_keeps_its_keys() {
    for folder in releases() {
        for command in ["strategies", "run", "compare", "explain"] {
            let released = folder.text(&format!("{command}.keys"));
            let (line, released) = released.strip_prefix("mcc ").unwrap().split_once('\n').unwrap();
            let ended = folder.mcc(line).succeeds();
            let json = if command == "run" { &ended.errors } else { &ended.output };
            let mut keys = BTreeSet::new();
            add_keys(&serde_json::from_str(json).unwrap(), "", &mut keys);
            let lost: Vec<_> = released.lines().filter(|&key| !keys.contains(key)).collect();
            assert!(lost.is_empty(), "`mcc {line}` has lost {lost:?}");
        }
    }
}
