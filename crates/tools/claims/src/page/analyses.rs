//! The two sections on how well the techniques' analyses know a block.

use super::{Section, table};
use crate::excess::{SIZES, SUPPLIES, Sample, need};
use crate::statistics::{Estimate, Verdict, mean};

pub fn excessive_sets(samples: &[Sample]) -> Section {
    let total = |count: &dyn Fn(&Sample) -> usize| samples.iter().map(count).sum::<usize>().to_string();
    let row = |supply: usize| {
        let mut cells =
            vec![supply.to_string(), total(&|it| it.truth.iter().filter(|&&it| it > supply).count())];
        cells.extend([0, 1].map(|kind| total(&|it| it.errors(&it.reuse_dag, supply)[kind])));
        cells.extend([0, 1].map(|kind| total(&|it| it.errors(&it.interference_graph, supply)[kind])));
        cells
    };
    let difference = |it: &Sample| {
        let wrong =
            |believed| mean(SUPPLIES.map(|supply| it.errors(believed, supply).iter().sum::<usize>() as f64));
        wrong(&it.reuse_dag) - wrong(&it.interference_graph)
    };
    let estimate = Estimate::of(&Vec::from_iter(samples.iter().map(difference)));
    let verdict = estimate.judge(&(f64::NEG_INFINITY..0.0));
    let header =
        "Registers:|Excessive values:|Reuse DAG, invented:|Missed:|Interference graph, invented:|Missed:";
    let body = format!(
        "Berson, Gupta and Soffa also say that a reuse DAG finds excessive sets more exactly than an interference\n\
         graph. A value is *excessive* if some legal order has it live among more values than there are registers. We made\n\
         {} random blocks of {} to {} arithmetic instructions, and found those values by exhaustive search. `ursa` finds\n\
         them in the antichains of its reuse DAG; `ssg` takes what simplifying leaves of its graph.\n\n{}\n\
         Per block, the reuse DAG's errors less the graph's are {estimate}. The claim is that this is below 0,\n\
         and by the same rule, with blocks for programs, the verdict is **{verdict}**.\n\n\
         The two err in opposite ways. A reuse DAG supposes one last user for each value, so it misses the orders that have\n\
         another. The graph joins values that overlap in any order, although no one order may have them all live.\n",
        samples.len(),
        SIZES[0],
        SIZES[SIZES.len() - 1],
        table(header, SUPPLIES.map(row)),
    );
    Section {
        title: "Reuse DAG or interference graph",
        verdicts: vec![("A reuse DAG finds excessive sets more exactly".into(), verdict)],
        body,
    }
}

pub fn register_need(samples: &[Sample]) -> Section {
    let by_ursa = |it: &Sample| need(&it.truth) - need(&it.reuse_dag);
    let row = |size: usize| {
        let blocks = || samples.iter().filter(|it| it.block.size() == size);
        let shortfall = |of: &dyn Fn(&Sample) -> usize| {
            let share = 100.0 * mean(blocks().map(|it| f64::from(of(it) > 0)));
            [format!("{share:.1}%"), blocks().map(of).max().unwrap_or(0).to_string()]
        };
        let first = [size.to_string(), format!("{:.1}", mean(blocks().map(|it| need(&it.truth) as f64)))];
        [first, shortfall(&by_ursa), shortfall(&|it| need(&it.truth) - it.saturation)].concat()
    };
    let header = "Instructions:|Mean need:|Blocks that URSA understates:|By at most:|That Greedy-k understates:|By at most:";
    let (verdict, evidence) = match samples.iter().find(|it| by_ursa(it) > 0) {
        Some(it) => {
            let (believed, truth, text) = (need(&it.reuse_dag), need(&it.truth), it.block.text());
            let cause = "URSA chooses last users greedily, and other choices can keep more values alive";
            let example = format!("Here it counts {believed} registers, and one order needs {truth}");
            (Verdict::Holds, format!("{cause}.\n{example}:\n\n```\n{text}\n```"))
        }
        None => (Verdict::Fails, "No block here shows it.".into()),
    };
    let body = format!(
        "*Register Saturation in Data Dependence Graphs* (2000, with Thomasset) says that URSA can understate\n\
         the most registers that any order needs. These are the same blocks, with Touati's own Greedy-k, which `rs` uses, beside it.\n\n\
         {}\nOne block is enough to prove the claim, so the verdict is **{verdict}**. {evidence}\n",
        table(header, SIZES.map(row))
    );
    Section {
        title: "Touati",
        verdicts: vec![("URSA can understate the need for registers".into(), verdict)],
        body,
    }
}
