//! One timed run of a program, and what it says of each instruction.

use super::studies;
use crate::probes::{self, Probe};
use crate::{Core, Engine, Error, Options, Result, RunOptions, link};
use mcc_explain::model::{Report, Run};
use mcc_explain::{Counts, Measured};
use object::{Object, ObjectSymbol};
use std::collections::{BTreeMap, BTreeSet};

pub(super) struct Measurement<'a> {
    executable: &'a [u8],
    core: Core,
    profile: mcc_sim::Profile,
    probes: Vec<Probe>,
}

/// `how`, in the simulator and on the core of `options`.
pub(super) fn timed(how: &RunOptions, options: &Options) -> RunOptions {
    RunOptions {
        engine: Engine::Simulator,
        core: Some(options.core()),
        board: options.board(),
        ..how.clone()
    }
}

impl<'a> Measurement<'a> {
    /// Runs `executable`, and puts the totals in `report`.
    pub fn new(
        executable: &'a [u8],
        how: &RunOptions,
        options: &Options,
        report: &mut Report,
    ) -> Result<Measurement<'a>> {
        let outcome = crate::run(executable, &RunOptions { counts_calls: true, ..timed(how, options) })?;
        let reason = outcome.crash.as_ref().and_then(|crash| crash.lines().next());
        report.note = reason.map(|reason| format!("the counts end early: {reason}"));
        report.run = outcome.statistics.as_ref().map(|it| Run {
            status: outcome.status,
            cycles: it.cycles(),
            instructions: it.instructions(),
            misses: it.0.total.misses,
        });
        let core = options.core();
        (report.core, report.pipes) = (core.0.name().into(), core.0.pipes().to_vec());
        // A file whose sections are damaged still runs.
        let probes =
            object::File::parse(executable).map_or(Ok(Vec::new()), |file| probes::count(&file, &outcome))?;
        report.output = [outcome.output, outcome.errors];
        Ok(Measurement { executable, core, profile: outcome.counts.unwrap_or_default(), probes })
    }

    pub fn counts(&self) -> Counts {
        self.probes.iter().map(|probe| ((probe.key, probe.number), probe.count.clone())).collect()
    }

    /// If the executable was linked from `objects`, whatever is not in them counts as the library.
    pub fn add_spots(&self, objects: Option<&[link::Object]>, report: &mut Report) -> Result<()> {
        let routines = mcc_sim::listing(self.executable, &self.profile).map_err(Error::input)?;
        let mut frames = BTreeMap::from_iter(routines.iter().map(|it| (it.code[0].address, Vec::new())));
        let mut origins = mcc_explain::Origins::new();
        for studied in studies(objects.unwrap_or_default()) {
            origins.append(&mut mcc_explain::origins(studied.subject(None)));
        }
        for probe in &self.probes {
            frames.extend(origins.remove(&(probe.key, probe.number)).map(|it| (probe.address, it)));
        }
        let own = objects.map(|objects| {
            let (names, shared) = (defined_names(objects), shared_names(self.executable));
            // The library may have a static function of the same name. Only the program's has frames.
            let is_own = |it: &&mcc_sim::Routine| {
                let is_compiled =
                    it.code.iter().any(|it| frames.get(&it.address).is_some_and(|it| !it.is_empty()));
                names.contains(&it.name) && (is_compiled || !shared.contains(&it.name))
            };
            routines.iter().filter(is_own).map(|it| it.code[0].address).collect()
        });
        let measured =
            Measured { routines: &routines, profile: &self.profile, core: &self.core.0, own, frames };
        mcc_explain::add_spots(&measured, report);
        Ok(())
    }
}

/// The names that several functions have.
fn shared_names(executable: &[u8]) -> BTreeSet<String> {
    let Ok(file) = object::File::parse(executable) else { return BTreeSet::new() };
    let functions = file.symbols().filter(|symbol| symbol.kind() == object::SymbolKind::Text);
    let mut seen = BTreeSet::new();
    functions
        .filter_map(|symbol| symbol.name().ok())
        .filter(|&name| !seen.insert(name))
        .map(String::from)
        .collect()
}

fn defined_names(objects: &[link::Object]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for file in objects.iter().filter_map(|object| object::File::parse(&object.contents.bytes[..]).ok()) {
        let defined = file.symbols().filter(|symbol| symbol.section_index().is_some());
        names.extend(defined.filter_map(|symbol| Some(symbol.name().ok()?.to_owned())));
    }
    names
}
