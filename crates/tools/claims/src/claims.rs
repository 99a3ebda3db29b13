//! The claims, as a table. Each says that one strategy's figure, over another's, lies in some range.

use crate::figures::Configuration;
use std::ops::Range;

/// From the most pressure to the least.
pub const REGISTER_COUNTS: [&str; 5] = ["6", "8", "12", "16", "all"];

/// The claims of one paper.
pub struct Study {
    /// Names its plot.
    pub key: &'static str,
    pub authors: &'static str,
    /// What the paper is and was measured on, and how our experiment stands in for that.
    pub setting: &'static str,
    pub core: &'static str,
    pub claims: &'static [Claim],
}

pub struct Claim {
    pub words: &'static str,
    pub subject: &'static str,
    /// The subject is set against whichever of these does best.
    pub rivals: &'static [&'static str],
    pub measure: Measure,
    pub assertion: Assertion,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Cycles,
    CyclesPerInstruction,
    SpillCode,
    CompileTime,
}

/// What is said of the subject's figure over the rival's.
#[derive(Clone, Copy, PartialEq)]
pub enum Assertion {
    Lower,
    /// It is lower with the fewest registers than with all.
    FallsWithPressure,
    LittleLower,
    Alike,
    OverTwice,
}

impl Assertion {
    pub fn range(self) -> Range<f64> {
        match self {
            Assertion::Lower | Assertion::FallsWithPressure => 0.0..1.0,
            Assertion::LittleLower => 0.95..f64::INFINITY,
            Assertion::Alike => 0.95..1.05,
            Assertion::OverTwice => 2.0..f64::INFINITY,
        }
    }
}

impl Measure {
    pub fn name(self) -> &'static str {
        match self {
            Measure::Cycles => "cycles",
            Measure::CyclesPerInstruction => "cycles an instruction",
            Measure::SpillCode => "spill code",
            Measure::CompileTime => "compile time",
        }
    }
}

impl Claim {
    const fn of(self, measure: Measure) -> Claim {
        Claim { measure, ..self }
    }

    const fn is(self, assertion: Assertion) -> Claim {
        Claim { assertion, ..self }
    }

    pub fn register_counts(&self) -> &'static [&'static str] {
        if self.assertion == Assertion::FallsWithPressure { &["6", "all"] } else { &REGISTER_COUNTS }
    }
}

impl Study {
    /// What must be measured for it, with repeats.
    pub fn configurations(&self) -> impl Iterator<Item = Configuration> {
        let core = self.core;
        self.claims.iter().flat_map(move |claim| {
            let strategies = claim.rivals.iter().copied().chain([claim.subject]);
            strategies.flat_map(move |strategy| {
                claim.register_counts().iter().map(move |&registers| Configuration {
                    core,
                    registers,
                    strategy,
                })
            })
        })
    }
}

/// That `subject` takes fewer cycles than `rivals`.
const fn claim(words: &'static str, subject: &'static str, rivals: &'static [&'static str]) -> Claim {
    Claim { words, subject, rivals, measure: Measure::Cycles, assertion: Assertion::Lower }
}

const UNCOOPERATIVE: &[&str] = &["pre", "post"];

/// The heuristics that stay within blocks, as the searches do.
const HEURISTICS: &[&str] = &["ips", "ssg", "ursa-split"];

#[rustfmt::skip]
pub static STUDIES: &[Study] = &[
    Study {
        key: "bradlee", authors: "Bradlee, Eggers and Henry", core: "rocket",
        setting: "*Integrating Register Allocation and Instruction Scheduling for RISCs* (1991). \
            The single-issue `rocket` stands in for their processors.",
        claims: &[claim("Counting the values that cross blocks improves IPS", "ips-bradlee", &["ips"])],
    },
    Study {
        key: "chen", authors: "Chen and Smith", core: "wide6",
        setting: "*Reorganizing Global Schedules for Register Allocation* (1999). The survey names no machine. \
            We take `wide6`, which has most room for superblocks.",
        claims: &[
            claim("TD-BU beats IPS", "td-bu", &["ips"]),
            claim("TD-BU-CSR beats IPS", "td-bu-csr", &["ips"]),
            claim("Plain TD-BU crowds the late cycles, so CSR spills less", "td-bu-csr", &["td-bu"]).of(Measure::SpillCode),
        ],
    },
    Study {
        key: "norris", authors: "Norris and Pollock", core: "u74",
        setting: "*An Experimental Study of Several Cooperative Register Allocation and Instruction Scheduling \
            Strategies* (1995). The survey names neither the machine nor three of the five frameworks. \
            We take `u74`, and `pre`, `post` and `ssg`.",
        claims: &[
            claim("SSG beats the uncooperative methods", "ssg", UNCOOPERATIVE),
            claim("RASSG beats them", "rassg", UNCOOPERATIVE),
            claim("REGSSG beats them", "regssg", UNCOOPERATIVE),
            claim("RASSG beats all but REGSSG", "rassg", &["pre", "post", "ssg"]),
            claim("REGSSG beats all but RASSG", "regssg", &["pre", "post", "ssg"]),
        ],
    },
    Study {
        key: "berson", authors: "Berson, Gupta and Soffa", core: "wide6",
        setting: "*Integrated Instruction Scheduling and Register Allocation Techniques* (1998), on a six-issue \
            VLIW, for which `wide6` stands in. Their URSA splits live ranges, as `ursa-split` does. Ours \
            ends by colouring, so it pays for a colourer as well as for its chains. \
            `ips` accepts any stall once only two registers are free.",
        claims: &[
            claim("URSA's code beats that of IPS", "ursa-split", &["ips"]),
            claim("URSA's code beats that of SSG", "ursa-split", &["ssg"]),
            claim("IPS mostly beats SSG", "ips", &["ssg"]),
            claim("Splitting beats spilling", "ursa-split", &["ursa"]),
            claim("URSA compiles faster than IPS", "ursa-split", &["ips"]).of(Measure::CompileTime),
            claim("URSA compiles faster than SSG", "ursa-split", &["ssg"]).of(Measure::CompileTime),
            claim("Integration gains more under pressure", "ursa-split", &["pre"]).is(Assertion::FallsWithPressure),
        ],
    },
    Study {
        key: "valluri", authors: "Valluri and Govindarajan", core: "ooo",
        setting: "*Evaluating Register Allocation and Instruction Scheduling Techniques in Out-of-Order Issue \
            Processors* (1999), with local schedulers only, as here on `ooo`.",
        claims: &[
            claim("Pinter's method gains little", "pinter", UNCOOPERATIVE).is(Assertion::LittleLower),
            claim("IPS gains little", "ips", UNCOOPERATIVE).is(Assertion::LittleLower),
            claim("Postpass beats prepass", "post", &["pre"]),
            claim("It does so most under pressure", "post", &["pre"]).is(Assertion::FallsWithPressure),
            claim("No scheduling beats prepass", "unscheduled", &["pre"]),
        ],
    },
    Study {
        key: "silvera", authors: "Silvera, Wang, Gao and Govindarajan", core: "ooo",
        setting: "*A Register Pressure Sensitive Instruction Scheduler for Dynamic Issue Processors* (1997), here on `ooo`.",
        claims: &[
            claim("It spills less than list scheduling", "silvera", &["pre"]).of(Measure::SpillCode),
            claim("It keeps the parallelism at run time", "silvera", &["pre"]).of(Measure::CyclesPerInstruction).is(Assertion::Alike),
            claim("So its code is faster", "silvera", &["pre"]),
        ],
    },
    Study {
        key: "search", authors: "Bruggen and Ropers, and Kessler and Bednarski", core: "wide6",
        setting: "*Optimized Code Generation for Digital Signal Processors* (1999) and *Optimal Integrated Code \
            Generation for Clustered VLIW Architectures* (2002): optimal, but too slow for a production compiler. \
            We take twice the whole compile time as too slow. Our [searches](search.md) stop at a budget, and are \
            optimal at best for one block by itself; the next section asks how far their proofs reach. \
            Their code is compared with that of `default`, the best heuristic, which ends with the same allocator.",
        claims: &[
            claim("Integer programming beats the heuristics", "ilp", &["default"]),
            claim("Dynamic programming beats them", "dp", &["default"]),
            claim("Integer programming is too slow", "ilp", HEURISTICS).of(Measure::CompileTime).is(Assertion::OverTwice),
            claim("Dynamic programming is too slow", "dp", HEURISTICS).of(Measure::CompileTime).is(Assertion::OverTwice),
        ],
    },
];
