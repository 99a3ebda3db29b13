//! The record of a compilation, and the way from it to a report.

use crate::{Error, Result, Stage};
use mcc_driver::Study;
use mcc_explain::model::Report;
use mcc_explain::{Counts, Subject};
use mcc_search::Budget;
use mcc_source::SourceMap;

/// A study, with the sources and the settings that it is of.
#[derive(derive_more::Debug)]
#[debug("Studied {{ .. }}")]
pub(crate) struct Studied {
    pub study: Study,
    pub sources: SourceMap,
    pub settings: mcc_driver::Options,
}

impl Studied {
    /// Adds its functions to `report`.
    pub fn analyse(&self, counts: Option<&Counts>, report: &mut Report) -> Result<()> {
        let (Study { symbols, ir, histories, unit }, settings) = (&self.study, &self.settings);
        let backend = settings.backend;
        let phases = [
            backend.scheduler.map(|it| it.name),
            Some(backend.allocator.name),
            backend.post_scheduler.map(|it| it.name),
        ];
        report.strategy = phases.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let (sources, core, registers) = (&self.sources, &settings.core, settings.registers);
        let subject = Subject {
            sources,
            symbols,
            ir,
            histories,
            unit,
            core,
            registers,
            // A smaller budget would make worse code seem nearer to its optimum.
            budget: Budget(settings.search_budget).max(Budget::default()),
            counts,
        };
        mcc_explain::analyse(subject, report).map_err(Error::input)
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
