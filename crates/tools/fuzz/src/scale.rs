//! The scale benchmark: ten times the input may cost at most fifteen times the time and the memory.
//!
//! Every input computes with values that the compiler cannot know, so none of it folds away.

use crate::compiler::Compiler;
use crate::{PROGRAM, process};
use anyhow::{Result, ensure};
use clap::Args;
use std::fs;
use std::path::{Path, PathBuf};
use wait4::Wait4;

const MAX_RATIO: f64 = 15.0;

/// What it means for the huge array to build at once.
const AT_ONCE: Cost = Cost { seconds: 1.0, megabytes: 100.0 };

struct Input {
    name: &'static str,
    size: usize,
    write: fn(usize) -> String,
    levels: &'static [&'static str],
}

const USUAL: &[&str] = &["-O2"];
const BOTH: &[&str] = &["-O2", "-O3"];

const INPUTS: [Input; 10] = [
    Input { name: "statements", size: 50_000, write: statements, levels: USUAL },
    Input { name: "functions", size: 20_000, write: functions, levels: USUAL },
    Input { name: "else-if", size: 10_000, write: else_if, levels: USUAL },
    Input { name: "switch", size: 10_000, write: switch, levels: USUAL },
    Input { name: "live-values", size: 2_000, write: live_values, levels: USUAL },
    Input { name: "initialiser", size: 1_000_000, write: initialiser, levels: USUAL },
    Input { name: "ladder", size: 10_000, write: ladder, levels: BOTH },
    Input { name: "live-branches", size: 5_000, write: live_branches, levels: BOTH },
    Input { name: "call-chain", size: 3_000, write: call_chain, levels: BOTH },
    Input { name: "wrappers", size: 3_000, write: wrappers, levels: USUAL },
];

const HUGE_ARRAY: &str =
    "static char a[1 << 30];\nint main(int n, char **v) { a[n] = 1; return a[n * n]; }\n";

#[derive(Args)]
pub struct Scale {
    /// The inputs to measure [default: all]
    #[arg(value_parser = INPUTS.map(|input| input.name))]
    inputs: Vec<String>,
    /// Builds of each input, of which the fastest counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// Where to write the inputs
    #[arg(long, default_value = "target/scale")]
    directory: PathBuf,
}

/// The processor time and the peak resident memory of a build.
#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    megabytes: f64,
}

impl Scale {
    /// Prints the table, and tells whether every input is within bounds.
    pub fn run(&self, compiler: &Compiler) -> Result<bool> {
        println!("| Input | Level | Size | Seconds, tenth | Whole | Ratio | MB, tenth | Whole | Ratio |");
        println!("|---|---|--:|--:|--:|--:|--:|--:|--:|");
        let mut all_within = true;
        let is_chosen =
            |input: &&Input| self.inputs.is_empty() || self.inputs.iter().any(|it| it == input.name);
        for Input { name, size, write, levels } in INPUTS.iter().filter(is_chosen) {
            for level in *levels {
                let measure = |size| self.measure(compiler, &format!("{name}-{size}"), &write(size), level);
                let (tenth, whole) = (measure(size / 10)?, measure(*size)?);
                let (time, memory) = (whole.seconds / tenth.seconds, whole.megabytes / tenth.megabytes);
                println!(
                    "| {name} | {level} | {size} | {:.2} | {:.2} | {time:.1} | {:.0} | {:.0} | {memory:.1} |",
                    tenth.seconds, whole.seconds, tenth.megabytes, whole.megabytes
                );
                all_within &= time.max(memory) <= MAX_RATIO;
            }
        }
        let Cost { seconds, megabytes } = self.measure(compiler, "huge-array", HUGE_ARRAY, "-O2")?;
        println!("\n`static char a[1 << 30];` builds in {seconds:.2} s and {megabytes:.0} MB.");
        if !all_within {
            println!("A ratio is above {MAX_RATIO}.");
        }
        Ok(all_within && seconds <= AT_ONCE.seconds && megabytes <= AT_ONCE.megabytes)
    }

    fn measure(&self, compiler: &Compiler, name: &str, program: &str, level: &str) -> Result<Cost> {
        let directory = self.directory.join(name);
        fs::create_dir_all(&directory)?;
        fs::write(directory.join(PROGRAM), program)?;
        let costs =
            (0..self.repeats).map(|_| build(compiler, &directory, level)).collect::<Result<Vec<_>>>()?;
        Ok(costs.into_iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds)).expect("there is a repeat"))
    }
}

fn build(compiler: &Compiler, directory: &Path, level: &str) -> Result<Cost> {
    let mut mcc = process::limited(&compiler.path, directory, 120);
    let ended = mcc.args([level, "-j1", PROGRAM, "-o", "program"]).spawn()?.wait4()?;
    ensure!(ended.status.success(), "building {} failed ({})", directory.display(), ended.status);
    let usage = ended.rusage;
    Ok(Cost { seconds: (usage.utime + usage.stime).as_secs_f64(), megabytes: usage.maxrss as f64 / 1e6 })
}

fn repeat(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

/// A program whose `main` has `body`, with `x` and `data` unknown to the compiler.
fn program(before: &str, body: &str) -> String {
    format!(
        "unsigned data[2048];\n{before}\nint main(int count, char **words) {{\nunsigned x = count;\n{body}return x;\n}}\n"
    )
}

fn statements(size: usize) -> String {
    let statement = |i: usize| match i % 4 {
        0 => format!("x = x * {} + y;", 2 * i + 3),
        1 => format!("y ^= data[x >> 21] + {i};"),
        2 => format!("data[{}] += x;", i * 7 % 2048),
        _ => format!("x -= y >> {};", i % 31 + 1),
    };
    program("", &format!("unsigned y = data[0];\n{}", repeat(size, statement)))
}

fn functions(size: usize) -> String {
    let function = |i: usize| {
        let rest = if i == 0 { "x".into() } else { format!("f{}(x >> 1)", i / 2) };
        format!("unsigned f{i}(unsigned x) {{ return x > {i} ? data[x & 2047] * {i} + {rest} : x; }}")
    };
    program(&repeat(size, function), &format!("x = f{}(x);\n", size - 1))
}

fn else_if(size: usize) -> String {
    let arm =
        |i: usize| format!("if (data[{}] == x + {i}) x = x * {i} + data[{}]; else", i % 2048, i * 7 % 2048);
    program("", &format!("{}x = 0;\n", repeat(size, arm)))
}

fn switch(size: usize) -> String {
    // Runs of neighbouring cases, with gaps between them, call for both tables and comparisons.
    let case = |i: usize| format!("case {}: x = x * {i} + data[{}]; break;", i + i / 50 * 1000, i % 2048);
    program("", &format!("switch (data[x]) {{\n{}}}\n", repeat(size, case)))
}

fn live_values(size: usize) -> String {
    // The call may change `data`, so no load can move down to its use.
    let loads = repeat(size, |i| format!("unsigned v{i} = data[{i}] * x;"));
    let uses = repeat(size, |i| format!("x = x * 3 ^ v{};", i * 7 % size));
    program("void (*volatile change)(void);", &format!("{loads}change();\n{uses}"))
}

fn initialiser(size: usize) -> String {
    let elements = repeat(size, |i| format!("{},", i * 7919 % 1_000_003));
    program(&format!("unsigned table[] = {{\n{elements}}};"), "x = table[x];\n")
}

/// Resources that are taken one by one, and given back by a ladder of labels.
fn ladder(size: usize) -> String {
    let take = repeat(size, |i| format!("void *p{i} = get({i}); if (!p{i}) goto failed{i};"));
    let give_back = repeat(size, |i| format!("put(p{0}); failed{0}:;", size - 1 - i));
    // They are weak, so the compiler cannot rely on these bodies.
    let callees =
        "__attribute__((weak)) void *get(int i) { return 0; }\n__attribute__((weak)) void put(void *p) {}";
    program(&format!("{callees}\nint f(void) {{\n{take}{give_back}return 0;\n}}"), "")
}

/// Many variables, all live across as many branches in a loop.
fn live_branches(size: usize) -> String {
    let loads = repeat(size, |i| format!("int v{i} = p[{i}];"));
    let tests = repeat(size, |i| format!("if (p[{i}]) v{i} += v{} / 3;", (7 * i + 1) % size));
    let uses = repeat(size, |i| format!("^ v{i}"));
    program(&format!("int f(int *p) {{\n{loads}while (*p++) {{\n{tests}}}\nreturn 0\n{uses};\n}}"), "")
}

/// Static functions, each called once by the next.
fn call_chain(size: usize) -> String {
    let link = |i: usize| {
        format!("static int f{}(int x) {{ if (x > {i}) g += x; return f{i}(x ^ {i}) + 1; }}", i + 1)
    };
    let first = "int g;\nstatic int f0(int x) { return x + g; }";
    program(&format!("{first}\n{}int top(int x) {{ return f{size}(x); }}", repeat(size, link)), "")
}

/// The same with nothing but the call in each, so that every one is inlined into the next.
fn wrappers(size: usize) -> String {
    let links = repeat(size, |i| format!("static int f{}(int x) {{ return f{i}(x); }}", i + 1));
    program(
        &format!("int g;\nint f0(int x) {{ return x + g; }}\n{links}int top(int x) {{ return f{size}(x); }}"),
        "",
    )
}
