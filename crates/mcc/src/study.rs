//! The record of a compilation, and the way from it to a report.

use crate::{Error, Result, Stage};
use mcc_driver::Study;
use mcc_driver::strategy::Backend;
use mcc_explain::model::Report;
use mcc_explain::{Counts, Subject};
use mcc_search::Budget;
use mcc_source::SourceMap;

/// A study, with the sources and the settings that it is of.
#[derive(derive_more::Debug)]
#[debug("Studied {{ .. }}")]
pub(crate) struct Studied {
    pub study: Study,
    pub remarks: Vec<mcc_driver::Remark>,
    pub sources: SourceMap,
    pub settings: mcc_driver::Options,
}

impl Studied {
    pub fn subject<'a>(&'a self, counts: Option<&'a Counts>) -> Subject<'a> {
        let (Study { symbols, ir, histories, unit, .. }, settings) = (&self.study, &self.settings);
        Subject {
            sources: &self.sources,
            symbols,
            ir,
            histories,
            unit,
            remarks: &self.remarks,
            keeps_locals_in_frame: settings.level == mcc_driver::Level::O0,
            core: &settings.core,
            registers: settings.registers,
            // A smaller budget would make worse code seem nearer to its optimum.
            budget: Budget(settings.search_budget).max(Budget::default()),
            counts,
        }
    }

    /// Adds its functions to `report`.
    pub fn analyse(&self, counts: Option<&Counts>, report: &mut Report) -> Result<()> {
        report.strategy = phases(self.settings.backend);
        let first = report.functions.len();
        mcc_explain::analyse(self.subject(counts), report).map_err(Error::input)?;
        for (function, (history, _)) in report.functions[first..].iter_mut().zip(&self.study.histories) {
            function.strategy = mcc_driver::chosen_backend(history).map(phases);
        }
        Ok(())
    }

    /// Its graphs, or its assembly with comments.
    pub fn into_text(mut self, stage: Stage) -> Result<String> {
        let mut report = Report::default();
        self.analyse(None, &mut report)?;
        if stage == Stage::Dot {
            return Ok(mcc_explain::dot::graphs(&report));
        }
        mcc_explain::annotate(&mut self.study.unit, &report);
        self.study.unit.to_text().map_err(Error::input)
    }
}

/// As in "balanced, ssa, post".
fn phases(backend: Backend) -> String {
    let (scheduler, allocator, post_scheduler) = backend.names();
    Vec::from_iter([scheduler, Some(allocator), post_scheduler].into_iter().flatten()).join(", ")
}
