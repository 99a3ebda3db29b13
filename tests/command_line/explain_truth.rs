//! What `mcc explain` says of registers and order, held against the assembly and the simulator's counts, on
//! random programs and under every strategy.

use super::explain_time::random_program;
use crate::support::Folder;
use serde_json::Value;
use std::collections::BTreeSet;

fn list(value: &Value) -> std::slice::Iter<'_, Value> {
    value.as_array().unwrap().iter()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', ',', '(', ')']).filter(|word| !word.is_empty())
}

/// One function of one build.
struct Case {
    folder: Folder,
    flags: String,
    report: Value,
    /// The simulator's counts for it.
    counts: Value,
    /// Its instructions as `-S` prints them, each with its line and its comment.
    assembly: Vec<(String, u64, String)>,
    /// The kinds of sentence that have been checked.
    seen: BTreeSet<&'static str>,
}

impl Case {
    fn new(seed: u64, strategy: &str) -> Case {
        let mut random = fastrand::Rng::with_seed(seed);
        let folder = Folder::with(&[("p.c", &random_program(&mut random))]);
        let (level, registers) = (random.u32(1..=2), ["4", "6", "all"][random.usize(..3)]);
        let flags = format!("p.c -O{level} --regs {registers} --search-budget 1 --strategy {strategy}");
        let report =
            folder.mcc(&format!("explain --json --function work {flags}")).json()["functions"][0].take();
        let ran: Value =
            serde_json::from_str(folder.mcc(&format!("run --json {flags}")).errors.lines().last().unwrap())
                .unwrap();
        let counts = list(&ran["functions"]).find(|it| it["name"] == "work").unwrap().clone();
        let text = folder.mcc(&format!("-S -fno-pic -o - {flags}")).succeeds().output;
        let (mut assembly, mut line) = (Vec::new(), 0);
        for row in text.lines().skip_while(|&it| it != "work:").take_while(|it| !it.contains(".size")) {
            let (code, comment) = row.split_once('#').unwrap_or((row, ""));
            let code = code.split_once(':').map_or(code, |it| it.1);
            match code.split_whitespace().collect::<Vec<_>>()[..] {
                [".loc", _, number, ..] => line = number.parse().unwrap(),
                [first, ..] if !first.starts_with('.') => {
                    assembly.push((squeezed(code), line, comment.trim().into()))
                }
                _ => {}
            }
        }
        Case { folder, flags, report, counts, assembly, seen: BTreeSet::new() }
    }

    fn instructions(&self) -> Vec<Value> {
        list(&self.report["blocks"]).flat_map(|block| list(&block["instructions"])).cloned().collect()
    }

    fn check(&mut self, kind: &'static str, holds: bool, about: &Value) {
        assert!(holds, "{}: {kind}: {about}", self.flags);
        self.seen.insert(kind);
    }

    /// The other checks may then take the report's instructions for the code.
    fn the_listing_is_the_assembly(&mut self) {
        let all = self.instructions();
        let listed = all.iter().flat_map(|it| list(&it["text"])).map(|it| squeezed(it.as_str().unwrap()));
        let skeleton =
            |text: &str| words(text).filter(|it| !it.starts_with(['.', '%'])).take(2).collect::<String>();
        let listed = Vec::from_iter(listed.filter(|it| !it.ends_with(':')).map(|it| skeleton(&it)));
        let printed = Vec::from_iter(self.assembly.iter().map(|it| skeleton(&it.0)));
        assert_eq!(listed, printed, "{}", self.flags);
        for (code, _, comment) in self.assembly.clone() {
            let is_load = code.starts_with("ld") || code.starts_with("fld");
            self.check("restores", !(is_load && comment.contains("save ")), &code.into());
        }
    }

    fn spills(&mut self) {
        let variables = self.report["variables"].clone();
        for (kind, comment) in [("spills", "spill"), ("reloads", "reload")] {
            let total = |figure: &str| list(&variables).map(|it| number(&it[kind][figure])).sum::<f64>();
            let written = self.assembly.iter().filter(|it| it.2.starts_with(comment)).count() as f64;
            let holds = (total("written"), total("executed")) == (written, number(&self.counts[kind]));
            self.check(kind, holds, &variables);
        }
        let all = self.instructions();
        let has_spill_code = |name: &str| {
            all.iter().any(|it| it["owner"] == name && (it["origin"] == "spill" || it["origin"] == "reload"))
        };
        let asked = list(&variables)
            .filter(|it| list(&it["losses"]).len() > 0)
            .take(2)
            .chain(list(&variables).take(1));
        for variable in asked {
            let name = variable["name"].as_str().unwrap();
            let question =
                format!("explain --function work --var {} {}", words(name).next().unwrap(), self.flags);
            let text = self.folder.mcc(&question).succeeds().output;
            self.check(
                "spilled",
                text.contains("It is spilled") == has_spill_code(name),
                &text.as_str().into(),
            );
            for other in list(&variables).map(|it| it["name"].as_str().unwrap()).filter(|&it| it != name) {
                for (fate, is_spilled) in [("kept", false), ("spilled too", true)] {
                    if text.contains(&format!("    {other} ({fate})")) {
                        self.check(fate, has_spill_code(other) == is_spilled, &text.as_str().into());
                    }
                }
            }
        }
    }

    fn homes_and_pressure(&mut self) {
        for home in list(&self.report["variables"].clone()).flat_map(|it| list(&it["homes"])) {
            let location = home["location"].as_str().unwrap();
            let is_there =
                |word: &str| word == location || (location == "stack" && ["sp", "s0"].contains(&word));
            self.check("homes", self.assembly.iter().any(|it| words(&it.0).any(is_there)), home);
        }
        let is_relieved =
            self.assembly.iter().any(|it| it.2.starts_with("reload") || it.2.starts_with("remat"));
        // A joint allocator, or the one after a scheduler, may relieve pressure by another order instead.
        let keeps_order = !list(&self.report["stages"]).any(|it| it["pass"] == "reorder");
        for peak in list(&self.report["peaks"].clone())
            .filter(|it| keeps_order && number(&it["live"]) > number(&it["limit"]))
        {
            self.check("pressure", is_relieved, peak);
        }
    }

    fn counts_and_bounds(&mut self) {
        let (blocks, loops) = (self.report["blocks"].clone(), self.report["loops"].clone());
        self.check("cycles", self.report["cycles"] == self.counts["cycles"], &self.counts.clone());
        let mut in_loops = 0.0;
        for it in list(&loops).filter(|it| number(&it["iterations"]) > 0.0) {
            let header = &blocks[number(&it["blocks"][0]) as usize];
            self.check("iterations", it["iterations"] == header["runs"], it);
            let measured = number(&it["measured_cycles"]);
            in_loops += if it["depth"] == 1 { measured * number(&it["iterations"]) } else { 0.0 };
            for bound in ["latency", "issue_slots", "pipes"].into_iter().filter(|_| !it["bounds"].is_null()) {
                self.check("bounds", number(&it["bounds"][bound]) <= measured * 1.03, it);
            }
        }
        self.check("loop cycles", in_loops <= number(&self.counts["cycles"]) + 1.0, &loops);
        for optimum in list(&blocks).map(|it| &it["optimum"]).filter(|it| !it.is_null()) {
            let figures = ["lower_bound", "best_found", "cycles"].map(|key| number(&optimum[key]));
            self.check("optimum", figures.is_sorted(), optimum);
        }
    }

    fn waits_and_order(&mut self) {
        let all = self.instructions();
        let text_of = |it: &Value| Vec::from_iter(list(&it["text"]).map(|it| it.as_str().unwrap())).join(" ");
        for it in &all {
            let Some(register) = it["wait"]["register"].as_str() else { continue };
            let producer = all.iter().find(|other| other["id"] == it["wait"]["producer"]).unwrap();
            let is_call =
                |it: &Value| ["call", "jal", "ret", "tail"].iter().any(|word| text_of(it).starts_with(word));
            let names = |it: &Value| is_call(it) || words(&text_of(it)).any(|word| word == register);
            self.check("waits", names(it) && names(producer), it);
        }
        for block in list(&self.report["blocks"].clone()) {
            let ids = Vec::from_iter(list(&block["instructions"]).map(|it| &it["id"]));
            for (place, it) in list(&block["instructions"]).enumerate() {
                for dependence in list(&it["dependences"]) {
                    self.check("dependences", ids[..place].contains(&&dependence["on"]), it);
                }
            }
            self.check(
                "order",
                list(&block["instructions"]).map(|it| number(&it["cycle"])).is_sorted(),
                block,
            );
        }
    }
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn each_kind_of_sentence_holds_under_every_strategy() {
    let mut seen = BTreeSet::new();
    for (seed, strategy) in (100..).zip(mcc::strategies()) {
        let mut case = Case::new(seed, strategy.name);
        // It allocates as it links, so `-S` shows other code. explain.rs holds its spills against the executable.
        if strategy.name != "wall" {
            case.the_listing_is_the_assembly();
            case.spills();
            case.homes_and_pressure();
        }
        case.counts_and_bounds();
        case.waits_and_order();
        seen.append(&mut case.seen);
    }
    assert_eq!(seen.len(), 16, "{seen:?}");
}
