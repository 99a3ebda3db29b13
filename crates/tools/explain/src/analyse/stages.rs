//! A function's text after each pass, and the pass that was the end of a variable.

use super::Case;
use crate::model::{Function, Place, Removed, Stage};
use mcc_ir::text::Snapshot;
use mcc_mir::text::print_function;
use mcc_source::Span;
use std::collections::{BTreeMap, BTreeSet};

pub fn stages(case: &Case, home: Option<&Place>) -> Vec<Stage> {
    let stage = |pass, text, spans: &[Span], instructions| {
        let (mut lines, mut elsewhere) = (vec![0; spans.len()], BTreeMap::new());
        for (index, &span) in spans.iter().enumerate() {
            let Some((file, line)) = case.subject.sources.line(span) else { continue };
            if home.is_some_and(|home| home.file == file) {
                lines[index] = line;
            } else {
                elsewhere.insert(index, Place { file: file.into(), line });
            }
        }
        Stage { pass, text, lines, elsewhere, instructions }
    };
    let ir = case.subject.ir.get(case.name).into_iter().flatten();
    let of_ir = |&(pass, ref it): &(_, Snapshot)| stage(pass, it.text.clone(), &it.spans, Vec::new());
    let mut stages: Vec<_> = ir.map(of_ir).collect();
    for step in &case.history.steps {
        let function = &step.function;
        let mut rows = vec![None; 1 + function.slots.len() + function.tables.len()];
        for data in function.blocks.values() {
            rows.extend([None].into_iter().chain(data.insts.iter().map(Some)));
        }
        rows.push(None);
        let spans = Vec::from_iter(rows.iter().map(|row| row.map_or(Span::NONE, |inst| inst.site.span)));
        let instructions = rows.iter().map(|row| row.map(|inst| inst.id.as_u32())).collect();
        stages.push(stage(step.pass, print_function(case.subject.symbols, function), &spans, instructions));
    }
    stages.dedup_by(|later, earlier| later.text == earlier.text);
    stages
}

/// The variables that some function had at one time, and has not in its final code. Those that
/// survive in a function that was inlined away are its callers' to report.
pub fn removed_variables(
    ir: &BTreeMap<String, Vec<(&'static str, Snapshot)>>,
    kept: &[Function],
) -> Vec<Removed> {
    let kept: BTreeMap<_, _> = kept.iter().map(|function| (&function.name, function)).collect();
    let mut removed = Vec::new();
    for (function, steps) in ir {
        for name in steps.iter().flat_map(|step| &step.1.variables).collect::<BTreeSet<_>>() {
            let last =
                steps.iter().rposition(|step| step.1.variables.contains(name)).expect("some step has it");
            let is_kept =
                kept.get(function).map(|it| it.variables.iter().any(|variable| variable.name == *name));
            let pass = match (steps.get(last + 1), is_kept) {
                (_, Some(true)) | (None, None) => continue,
                (Some(next), _) => next.0,
                (None, Some(false)) => "select",
            };
            removed.push(Removed { name: name.clone(), function: function.clone(), pass });
        }
    }
    removed
}
