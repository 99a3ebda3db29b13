//! `mcc strategies` and `mcc cores`.

use crate::output;
use anyhow::Result;
use mcc::Core;
use mcc_source::format::table;

pub fn strategies(json: bool) -> Result<()> {
    let strategies = mcc::strategies();
    if json {
        return output::print(serde_json::to_string_pretty(&strategies)? + "\n");
    }
    let mut rows = vec![["strategy", "--sched", "--alloc", "--post-sched", "method"].map(String::from)];
    rows.extend(strategies.iter().map(|it| {
        let (before, after) = (it.scheduler.unwrap_or("none"), it.post_scheduler.unwrap_or("none"));
        [it.name, before, it.allocator, after, it.summary].map(String::from)
    }));
    let phase = |phase: &mcc::Phase| format!("{} takes {}\n", phase.option, phase.names.join(", "));
    let phases: String = mcc::phases().iter().map(phase).collect();
    output::print(format_args!("{}\n{phases}", table(&rows, 5)))
}

pub fn cores(name: Option<&str>) -> Result<()> {
    if let Some(name) = name {
        return output::print(Core::built_in_text(name)?);
    }
    let row = |name: &str| Ok([name.to_owned(), Core::load(name)?.description().to_owned()]);
    output::print(table(&Core::built_in_names().map(row).collect::<Result<Vec<_>>>()?, 2))
}
