//! Each program of tests/invalid is refused, and the first error points at its `// error here`.

use crate::support::{Ended, Folder, MCC, repository};
use std::fs;

#[test]
fn errors_point_at_the_marked_line() {
    let programs = mcc::Program::find([repository("tests/invalid")]).unwrap();
    assert!(programs.len() >= 12);
    let folder = Folder::with(&[]);
    for path in programs.iter().map(mcc::Program::path) {
        let text = String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
        let line =
            1 + text.lines().position(|line| line.contains("// error here")).expect("a line is marked");
        let errors = Ended::of(folder.command(MCC, "-w").arg(path)).exits_with(1).errors;
        let place = errors.lines().find(|line| line.contains("-->")).unwrap_or_default();
        assert!(place.contains(&format!("{}:{line}:", path.display())), "expected line {line}:\n{errors}");
    }
    assert!(folder.names().is_empty());
}
