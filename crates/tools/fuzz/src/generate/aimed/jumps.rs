//! Aims at `setjmp` and `longjmp`, which add edges that the control-flow graph does not show.
//!
//! Any call of a `step` function may jump, and which one does depends on the run. A *handler* then reads all
//! that C still promises: memory, volatile variables, and the variables that have not changed since `setjmp`.
//! Those are often copies of ones that have, and often too many for the registers.

use super::RUNS;
use crate::generate::value::{Type, Value};
use crate::generate::{Generator, Program};

const STEPS: [&str; 5] = ["step();", "step();", "inline_step();", "hidden_step();", "crowded_step();"];

pub fn program(seed: u64) -> Program {
    let mut out = Generator::seeded(seed);
    out.global(include_str!("../../../c/jumps.h"));
    let workers = (0..2).map(|_| out.worker()).collect();
    let mut writer = Writer { out, workers, changing: Vec::new(), saved: Vec::new() };
    let steps: Vec<_> = (0..3).map(|_| writer.kernel()).collect();
    writer.out.finish(RUNS, &steps)
}

impl Generator {
    /// A function that stores between steps. No store is dead, since the step after it may not return.
    fn worker(&mut self) -> String {
        let (name, linkage, restrict) =
            (self.name("worker"), self.any_linkage(), self.pick(&["restrict ", "restrict ", ""]));
        self.open(format!("{linkage}unsigned long {name}(int run, long *{restrict}p)"));
        self.line("unsigned long sum = run;");
        let places =
            [self.pick(&["p[0]", "p[1]"]), self.pick(&["p[0]", "shared[0]", "p[run & 3]"])].map(String::from);
        let stretch = |out: &mut Generator| {
            out.access(&places);
            let step = out.pick(&STEPS);
            out.line(step);
            out.access(&places);
        };
        for _ in 0..self.random.u32(1..=2) {
            if self.chance(40) { self.nest(stretch) } else { stretch(self) }
        }
        self.close_kernel();
        name
    }
}

struct Writer {
    out: Generator,
    workers: Vec<String>,
    /// Variables that a handler must not read, if they have been changed.
    changing: Vec<Value>,
    /// Variables that are set before `setjmp` and then left alone.
    saved: Vec<Value>,
}

impl Writer {
    /// Writes a function that calls `setjmp` and may call itself, and gives the statement that runs it.
    fn kernel(&mut self) -> String {
        let (name, linkage) = (self.out.name("kernel"), self.out.pick(&["", "static ", "NOINLINE "]));
        let returns_value = self.out.chance(50);
        let (result, leave) =
            if returns_value { ("unsigned long", "return depth;") } else { ("void", "return;") };
        self.out.open(format!("{linkage}{result} {name}(int run, int depth)"));
        // A variable in the frame stops some optimisations, so most kernels use the global of this name.
        if self.out.chance(30) {
            self.out.line("volatile long trace = 0;");
        }
        self.declare_variables();
        match self.out.random.u32(..4) {
            0 => self.arm_in_loop(leave),
            1 => self.attempts(),
            _ => {
                self.arm(leave);
                self.work();
            }
        }
        let call = format!("{name}(run, depth + 1)");
        let ending = match self.out.random.u32(..4) {
            0 => leave.to_owned(),
            1 => format!("if (depth < 3) {call}; armed = depth + 1; step(); {leave}"),
            2 if returns_value => format!("if (depth == 3) return 1; return {call} + depth;"),
            _ if returns_value => format!("if (depth == 3) return 1; return {call};"),
            _ => format!("if (depth < 3) {call};"),
        };
        self.out.line(ending);
        self.out.close("");

        let first = if returns_value { format!("mix({name}(run, 1));") } else { format!("{name}(run, 1);") };
        let pace = self.out.random.u32(1..=2);
        self.out.open(format!("NOINLINE static void start_{name}(int run)"));
        self.out.line(format!("fuel = 1 + run * {pace}, armed = 1;"));
        self.out.line(format!("if (!_setjmp(handlers[0])) {first}"));
        self.out.line("report();");
        self.out.close("");
        format!("start_{name}(run);")
    }

    fn declare_variables(&mut self) {
        self.changing.clear();
        self.saved.clear();
        let real_percent = self.out.pick(&[0, 0, 30, 100]);
        for _ in 0..self.out.pick(&[1, 3, 8, 14, 16]) {
            let ty = if self.out.chance(real_percent) {
                Type::DOUBLE
            } else {
                self.out.pick(&[Type::INT, Type::LONG])
            };
            let variable = self.out.declare("v", ty, &Value::any("source++ % 1000".into(), Type::LONG));
            self.changing.push(variable);
            self.saved.push(self.out.declare("saved", ty, &Value::int(0)));
        }
    }

    /// Sets the saved variables, and opens the handler.
    fn open_handler(&mut self) {
        for (saved, changing) in self.saved.iter().zip(&self.changing) {
            let change = self.out.pick(&["", "", "", "", " + 1", " * 3"]);
            self.out.line(format!("{saved} = {changing}{change};"));
        }
        let test = self.out.pick(&["", " != 0", " == 2"]);
        self.out.open(format!("if (_setjmp(handlers[depth]){test})"));
        self.out.line("armed = depth, fuel = run % 4;");
        self.out.line("mix(trace), mix(depth), report();");
        for saved in &self.saved {
            self.out.mix(saved);
        }
    }

    /// A handler that stays armed until the function returns, and that may pass the jump on.
    fn arm(&mut self, leave: &str) {
        self.open_handler();
        if self.out.chance(25) {
            self.out.line("step();");
        }
        self.out.line(leave);
        self.out.close("");
        self.out.line("armed = depth + 1;");
    }

    /// The handler is armed on one trip or on each, and the jump may come on a later one.
    fn arm_in_loop(&mut self, leave: &str) {
        self.out.open("for (int i = 0; i < 2 + run % 3; i++)");
        let head = self.out.pick(&["if (i == (run & 1))", "if (i == hide(1))", ""]);
        self.out.open(head);
        self.arm(leave);
        self.out.close("");
        self.work();
        self.out.close("");
    }

    /// A loop that goes on after each jump. Its handler gives the changed variables new values.
    fn attempts(&mut self) {
        self.out.open("for (int i = 0; i < 1 + run % 3; i++)");
        self.open_handler();
        for (saved, changing) in self.saved.iter().zip(&self.changing) {
            self.out.line(format!("{changing} = {saved};"));
        }
        self.out.close("");
        self.out.open("else");
        self.out.line("armed = depth + 1;");
        self.work();
        self.out.line("armed = depth;");
        self.out.close("");
        self.out.close("");
        // A deeper call may jump to any handler below its own, so this one must be valid again.
        self.out.line("if (_setjmp(handlers[depth])) armed = depth, leave(handlers[0]);");
    }

    /// Changes the variables between calls that may jump.
    fn work(&mut self) {
        for _ in 0..self.out.random.u32(1..=2) {
            let call = match self.out.random.u32(..3) {
                0 => format!("mix({}(run, progress));", self.out.pick(&self.workers)),
                _ => self.out.pick(&STEPS).to_owned(),
            };
            let store =
                self.out.pick(&["trace++;", "shared[1] = depth + run;", "progress[1] ^= 5;", "source += 7;"]);
            self.out.line(format!("{store} {call}"));
            for variable in &self.changing {
                if self.out.chance(80) {
                    self.out.line(format!("{variable} += source % 8;"));
                }
            }
        }
        if self.out.chance(70) {
            for variable in &self.changing {
                self.out.mix(variable);
            }
        }
    }
}
