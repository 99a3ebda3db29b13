//! Aims at the stack frame: the offsets, alignment and lifetimes of its slots, and frames that vary in size.
//!
//! Each array is painted in its own colour when its life starts, and inspected at random until it ends, by name
//! or through an address that has escaped. Two arrays that wrongly share bytes then show each other's colour.
//! They live in nested and disjoint scopes, in loops, in inlined calls, and across every kind of jump.

use super::RUNS;
use crate::generate::{Generator, Program};

/// The deepest block that may hold others.
const MAX_DEPTH: u32 = 2;

/// Elements of `held`, in c/frames.h.
const HELD: u32 = 64;

pub fn program(seed: u64) -> Program {
    let mut out = Generator::seeded(seed);
    out.global(include_str!("../../../c/frames.h"));
    let mut writer = Writer { out, callees: Vec::new(), live: Vec::new(), held: 0, dynamic: Dynamic::Never };
    for _ in 0..2 {
        writer.callee();
    }
    let steps: Vec<_> = (0..2).map(|_| writer.kernel()).collect();
    writer.out.finish(RUNS, &steps)
}

/// How a function may grow its frame. It keeps to one way, since the end of a variable-length array's
/// scope may also free what `alloca` gave.
#[derive(Clone, Copy, PartialEq)]
enum Dynamic {
    Never,
    Alloca,
    VariableLength,
}

/// Bytes that are alive and painted.
#[derive(Clone)]
struct Object {
    address: String,
    size: String,
}

struct Writer {
    out: Generator,
    callees: Vec<String>,
    live: Vec<Object>,
    /// Elements of `held` that have been given out.
    held: u32,
    dynamic: Dynamic,
}

impl Writer {
    fn choose_dynamic(&mut self) {
        self.dynamic = self.out.pick(&[
            Dynamic::Never,
            Dynamic::Never,
            Dynamic::Never,
            Dynamic::Alloca,
            Dynamic::VariableLength,
        ]);
    }

    /// A function with arrays of its own, which is lent one of its caller's.
    fn callee(&mut self) {
        self.choose_dynamic();
        let (name, linkage) =
            (self.out.name("callee"), self.out.pick(&["static ", "INLINE ", "INLINE ", "NOINLINE "]));
        self.out.open(format!("{linkage}unsigned long {name}(int run, unsigned char *lent, size_t size)"));
        self.out.line("unsigned long sum = 0;");
        self.live = vec![Object { address: "lent".into(), size: "size".into() }];
        self.body(MAX_DEPTH);
        self.out.close_kernel();
        self.callees.push(name);
    }

    fn kernel(&mut self) -> String {
        self.choose_dynamic();
        // The last parameters arrive on the stack, above the frame.
        let name = self
            .out
            .open_kernel("int run, long b, long c, long d, long e, long f, long g, long h, int i, long j");
        self.live.clear();
        if self.out.chance(40) {
            self.out.line("if (run == 5) return j;");
        }
        self.body(0);
        self.out.observe("b + h + i + j");
        // This call is last, but it needs the frame.
        if self.out.chance(30) {
            let Object { address, size } = self.new_object();
            self.out.line(format!("mix(sum); return inspect({address}, {size});"));
        }
        self.out.close_kernel();
        format!("mix({name}(run, run + 1, 2, 3, 4, 5, 6, run * 7, -run, run * 9));")
    }

    /// The declarations and statements of one scope.
    fn body(&mut self, depth: u32) {
        let outer = self.live.len();
        self.new_object();
        for _ in 0..self.out.random.u32(1..=4 - depth.min(2)) {
            match self.out.random.u32(..12) {
                0..=5 if depth < MAX_DEPTH => self.inner_scopes(depth + 1),
                0 | 6 => drop(self.new_object()),
                1 | 7 | 8 => self.call(),
                _ => self.use_object(),
            }
        }
        for Object { address, size } in self.live.split_off(outer) {
            self.out.observe(format!("inspect({address}, {size})"));
        }
    }

    fn scope(&mut self, head: &str, depth: u32, ending: &str) {
        self.out.open(head);
        self.body(depth);
        self.out.line(ending);
        self.out.close("");
    }

    fn inner_scopes(&mut self, depth: u32) {
        let (test, label) = (self.out.hidden_test(), self.out.name("label"));
        match self.out.random.u32(..8) {
            0 => (0..2).for_each(|_| self.scope("", depth, "")),
            1 => {
                self.scope(&format!("if {test}"), depth, "");
                self.scope("else", depth, "");
            }
            2 => {
                let jump = self.out.pick(&["break", "continue"]);
                self.out.open_loop(3);
                self.scope("", depth, &format!("if {test} {jump};"));
                self.use_object();
                self.out.close("");
            }
            3 => {
                self.out.open("switch (run % 3)");
                for case in 0..2 {
                    let ending = self.out.pick(&["break;", ""]);
                    self.scope(&format!("case {case}:"), depth, ending);
                }
                self.out.close("");
            }
            4 => {
                self.out.open("");
                self.scope("", depth, &format!("if {test} goto {label};"));
                self.scope("", depth, "");
                self.out.close("");
                self.out.line(format!("{label}:;"));
            }
            5 => self.jump_into_scope(&test, &label, depth),
            6 => self.jump_before_declaration(&label, depth),
            _ => self.carry_round_loop(depth),
        }
    }

    /// An array's life starts when its block is entered, even by a jump past its declaration.
    fn jump_into_scope(&mut self, test: &str, label: &str, depth: u32) {
        let name = self.out.name("skipped");
        self.out.line(format!("if {test} goto {label};"));
        self.scope("", depth, "");
        self.out.open("");
        self.out.line(format!("unsigned char {name}[24];"));
        self.out.line(format!("{label}: paint({name}, 24, run + 1);"));
        self.scope("", depth, "");
        self.out.observe(format!("inspect({name}, 24)"));
        self.out.close("");
    }

    /// An array stays alive after a jump back to before its declaration, until that is reached again.
    fn jump_before_declaration(&mut self, label: &str, depth: u32) {
        let name = self.out.name("later");
        self.out.open("");
        self.out.line(format!("unsigned char *to_{name} = 0;"));
        self.out.line(format!("{label}:;"));
        self.scope("", depth, "");
        self.out.line(format!("if (to_{name}) {{ sum += inspect(to_{name}, 40); goto after_{label}; }}"));
        self.out.line(format!("unsigned char {name}[40];"));
        self.out.line(format!("paint(to_{name} = {name}, 40, run + 2); goto {label};"));
        self.out.close("");
        self.out.line(format!("after_{label}:;"));
    }

    /// Bytes are painted at the end of one trip, and inspected in the next, after other arrays have come and gone.
    fn carry_round_loop(&mut self, depth: u32) {
        let name = self.out.name("carried");
        self.out.line(format!("unsigned char {name}[32], *last_{name} = 0;"));
        let counter = self.out.open_loop(3);
        self.scope("", depth, "");
        let place = if self.dynamic == Dynamic::Alloca { "__builtin_alloca(32)" } else { &name };
        self.out.line(format!("unsigned char *next = {place};"));
        self.out.line(format!("if (last_{name}) sum += inspect(last_{name}, 32);"));
        self.out.line(format!("paint(last_{name} = next, 32, {counter} + 3);"));
        self.out.close("");
    }

    fn new_object(&mut self) -> Object {
        let (name, colour) = (self.out.name("array"), self.out.random.u8(..));
        // A load or store reaches 2047 bytes from its base.
        let bytes = match self.out.random.u32(..16) {
            0 => self.out.random.u32(1900..2100),
            1 => self.out.pick(&[1000, 4090, 5000]),
            _ => self.out.random.u32(1..70),
        };
        let ty = self.out.integer_type();
        let length = bytes.div_ceil(ty.bits / 8);
        let (mut size, mut align) = ((length * ty.bits / 8).to_string(), ty.bits / 8);
        let declaration = match (self.out.random.u32(..8), self.dynamic) {
            (0..=2, Dynamic::Alloca) => {
                (size, align) = (format!("({size} + {})", self.out.count_up_to(15)), 16);
                format!("{ty} *{name} = __builtin_alloca({size});")
            }
            (0..=2, Dynamic::VariableLength) => {
                size = format!("(({length} + run) * sizeof({ty}))");
                format!("{ty} {name}[{length} + run];")
            }
            (3, _) if bytes < 70 => format!("{ty} *{name} = ({ty}[{length}]){{1}};"),
            (4, _) => {
                align = self.out.pick(&[8, 16, 16, 64]);
                format!("_Alignas({align}) {ty} {name}[{length}];")
            }
            _ => format!("{ty} {name}[{length}];"),
        };
        self.out.line(declaration);
        let painter = self.out.pick(&["paint", "paint", "memset"]);
        let arguments =
            if painter == "paint" { format!("{size}, {colour}") } else { format!("{colour}, {size}") };
        self.out.line(format!("{painter}({name}, {arguments});"));
        if self.out.chance(30) {
            self.out.observe(format!("hide((unsigned long){name}) % {align}"));
        }
        let mut address = format!("((unsigned char *){name})");
        if self.held < HELD && self.out.chance(35) {
            self.out.line(format!("held[{}] = {address};", self.held));
            address = format!("held[{}]", self.held);
            self.held += 1;
        }
        self.live.push(Object { address: address.clone(), size: size.clone() });
        Object { address, size }
    }

    fn use_object(&mut self) {
        let Object { address, size } = self.out.pick(&self.live);
        if self.out.chance(40) {
            self.out.observe(format!("inspect({address}, {size})"));
        } else {
            let places = ["0".into(), format!("{size} - 1"), format!("run % {size}")];
            self.out.access(&places.map(|index| format!("{address}[{index}]")));
        }
    }

    fn call(&mut self) {
        let Object { address, size } = self.out.pick(&self.live);
        let call = match self.out.random.u32(..5) {
            0..=2 if let Some(callee) = self.out.random.choice(&self.callees) => {
                format!("{callee}(run, {address}, {size})")
            }
            3 => "reversed(reversed((struct large){{run, 2, sum}})).words[run % 5]".into(),
            _ => format!("many(1, 2, 3, 4, 5, 6, 7, run, -run, {address}[0], sum)"),
        };
        self.out.observe(call);
    }
}
