//! MC in, and the text after one of the back end's passes out. Each file in `cases/` holds cases of this form:
//!
//! ```text
//! === what the case shows
//! --- after: legalise, with a level (O1, Os) or an architecture (rv64gc_zbb) if need be
//! (one function)
//! --- gives
//! (the function after that pass, or the word `same` if the pass left it as it was)
//! ```
//!
//! With `BLESS=1` the expected text is rewritten; read the difference.

use crate::support::{run, verified};
use crate::text_cases::check;
use mcc_driver::{Level, Stage};
use mcc_target::Isa;

fn outcome(title: &str, request: &str, source: &str) -> String {
    let mut words = request.split_whitespace();
    let pass = words.next().expect("a pass");
    assert!(mcc_driver::pass_names().contains(&pass), "{title}: there is no pass `{pass}`");
    let mut options = verified(Level::O2);
    for word in words {
        match word {
            "O1" => options = verified(Level::O1),
            "Os" => options = verified(Level::Os),
            _ => options.isa = Isa::from_march(word).expect("a level or an architecture"),
        }
    }
    options.print_after = vec!["all".into()];
    let trace = run("case.mc", source, Stage::Object, &options).trace;
    let steps: Vec<_> = trace.split("; after ").filter_map(|step| step.split_once('\n')).collect();
    let Some(index) = steps.iter().position(|step| step.0 == pass) else { return "same".into() };
    // A module pass prints the data too.
    let before = steps[index - 1].1.trim_end();
    if before.ends_with(steps[index].1.trim_end()) { "same" } else { steps[index].1.trim_end() }.into()
}

#[test]
fn lowering_and_selection() {
    check("select.txt", "after", outcome);
}

#[test]
fn frames_and_layout() {
    check("emit.txt", "after", outcome);
}
