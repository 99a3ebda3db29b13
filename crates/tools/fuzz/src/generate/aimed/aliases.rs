//! Aims at alias analysis, and at the passes that remove or move loads and stores.
//!
//! A kernel reads and writes the same few objects by many routes: by name, through parameters that overlap,
//! through members of structures and unions, and through pointers that have been stored, chosen, passed on
//! or turned into integers. All objects have one *element* type, so any two routes may legally meet.
//! `restrict` pointers and allocated memory that changes its type keep to C's rules, but only just.

use super::RUNS;
use crate::generate::value::Type;
use crate::generate::{Generator, Program};

/// Elements that a long pointer reaches.
const REACH: u32 = 24;

const DECLARATIONS: &str = include_str!("../../../c/aliases.h");

/// Pointers that `main` can pass for one element.
const SCALARS: [&str; 10] = [
    "&g",
    "array",
    "array + 1",
    "&pairs[0].x",
    "&pairs[0].y",
    "&pairs[1].x",
    "pairs[0].v + 1",
    "&outer.x",
    "&outer.in.y",
    "&outer.in.x",
];

/// What a function can reach by name. No pointer ever leads to `hidden`.
const GLOBALS: [&str; 10] = [
    "g",
    "hidden",
    "array[0]",
    "array[1]",
    "pairs[0].x",
    "pairs[0].y",
    "pairs[run & 1].x",
    "outer.x",
    "outer.in.y",
    "(*kept)",
];

pub fn program(seed: u64) -> Program {
    let mut out = Generator::seeded(seed);
    let (element, other) = (out.integer_type(), out.integer_type());
    let twin = Type::INTEGERS.into_iter().find(|it| it.bits == element.bits && *it != element);
    out.global(format!(
        "typedef {element} element;\ntypedef {} twin;\ntypedef {other} other;",
        twin.unwrap_or(element)
    ));
    out.global(DECLARATIONS);
    let mut writer = Writer { out, callees: Vec::new(), places: Vec::new(), pointers: Vec::new() };
    for _ in 0..3 {
        writer.callee();
    }
    let steps: Vec<_> = (0..4).map(|_| writer.kernel()).collect();
    writer.out.finish(RUNS, &steps)
}

struct Writer {
    out: Generator,
    /// Functions of two pointers to elements.
    callees: Vec<String>,
    /// What the function being written reads and writes. It keeps to a few, so that accesses meet.
    places: Vec<String>,
    /// Its pointers to elements.
    pointers: Vec<String>,
}

impl Writer {
    fn some_of(&mut self, choices: &[&str], most: usize) -> Vec<String> {
        (0..self.out.random.usize(1..=most)).map(|_| self.out.pick(choices).to_owned()).collect()
    }

    /// A small function, so that what it reads, writes and keeps is only part of what it could.
    fn callee(&mut self) {
        let (name, linkage) = (self.out.name("callee"), self.out.any_linkage());
        self.out.open(format!("{linkage}unsigned long {name}(int run, element *p, element *q)"));
        self.out.line("unsigned long sum = run;");
        self.places = self
            .some_of(&["(*p)", "(*p)", "(*q)", "(*kept)", "g", "hidden", "pairs[0].x", "(*(char *)q)"], 2);
        for _ in 0..self.out.random.u32(1..=2) {
            match self.out.random.u32(..10) {
                0 => self.out.line("kept = p;"),
                1 => self.out.line("address = (unsigned long)q;"),
                2 => self.out.line("*(element *)address ^= 5;"),
                3 if let Some(callee) = self.out.random.choice(&self.callees) => {
                    self.out.line(format!("sum += {callee}(run, q, p);"));
                }
                4 => self.out.line(format!("if (run > 12) sum += {name}_again(run - 13, q, p);")),
                5 | 6 => {
                    let place = self.out.pick(&self.places);
                    self.out.observe(place);
                }
                _ => self.out.access(&self.places),
            }
        }
        if !linkage.starts_with("INLINE") && self.out.chance(30) {
            self.out.line(format!("if (run & 1) sum += {name}(run - 1, q, p) / 3;"));
        }
        self.out.close_kernel();
        // Other recursion goes through a second function, which closes a cycle in the call graph.
        let head = format!("NOINLINE static unsigned long {name}_again(int run, element *p, element *q)");
        self.out.global(format!("{head};"));
        self.out.line(format!("{head} {{ return {name}(run, p, q); }}"));
        self.callees.push(name);
    }

    /// Writes a kernel, and gives the statements that call it.
    fn kernel(&mut self) -> String {
        let name = self.out.open_kernel(
            "int run, element *p, element *q, element *from, element *to, element *restrict r, \
             struct pair *s, struct pair *t, struct outer *o, union mixed *u, void *cell, void *cell2, void *cell3",
        );
        self.out.line("element local = 1, locals[4] = {2, 3}, *heap = calloc(4, sizeof(element));");
        self.out.line("struct pair mine = {4, 5};");
        self.choose_places();
        self.block(0, 10);
        for place in self.places.clone() {
            if self.out.chance(50) {
                self.out.observe(place);
            }
        }
        self.out.line("free(heap);");
        self.out.close_kernel();

        let [p, q] = [(); 2].map(|()| self.argument(&SCALARS));
        let [from, to] = [(); 2].map(|()| self.argument(&["array", "array + 1", "array + 2", "array + 5"]));
        let [s, t] = [(); 2].map(|()| self.argument(&["pairs", "pairs + 1", "&outer.in"]));
        format!(
            "void *cell = refill(); report({name}(run, {p}, {q}, {from}, {to}, private, {s}, {t}, \
             &outer, &mixed, cell, (void *)hide((unsigned long)cell), (void *)hide((unsigned long)cell))); free(cell);"
        )
    }

    /// One of four pointers, by the run.
    fn argument(&mut self, choices: &[&str]) -> String {
        let [a, b, c, d] = [(); 4].map(|()| self.out.pick(choices));
        let [first, second] = [(); 2].map(|()| self.out.hidden_test());
        format!("{first} ? ({second} ? {a} : {b}) : ({second} ? {c} : {d})")
    }

    fn choose_places(&mut self) {
        // These are reached only through `r`, or only in this call, until a pointer to them gets out.
        let own =
            ["&local", "locals", "(locals + (run & 1))", "heap", "(heap + 1)", "&mine.y", "r", "(r + 1)"];
        let shared = ["p", "q", "from", "(to + 1)", "&s->x", "&t->y", "&g"];
        self.pointers = [self.some_of(&own, 2), self.some_of(&shared, 2)].concat();
        self.places = self.pointers.iter().map(|pointer| format!("(*{pointer})")).collect();
        let more: &[&str] = match self.out.random.u32(..6) {
            0 | 1 => &[
                "s->x",
                "t->x",
                "t->y",
                "s->v[1]",
                "t->v[run & 1]",
                "o->x",
                "o->in.x",
                "o->in.y",
                "pairs[0].x",
            ],
            2 => &[
                "u->whole",
                "u->parts[1]",
                "u->parts[run & 1]",
                "mixed.bytes[1]",
                "mixed.whole",
                "u->pair.y",
                "u->pair.x",
            ],
            3 => &[
                "(*(twin *)p)",
                "(*(char *)q)",
                "((char *)s)[sizeof(element)]",
                "((char *)&local)[0]",
                "(*(twin *)heap)",
            ],
            _ => &GLOBALS,
        };
        for _ in 0..2 {
            let chosen = self.some_of(more, 2);
            self.places.extend(chosen);
        }
    }

    fn block(&mut self, depth: u32, most: u32) {
        let (places, pointers) = (self.places.len(), self.pointers.len());
        for _ in 0..self.out.random.u32(most / 2..=most) {
            match self.out.random.u32(..22) {
                0..=2 => self.derive_pointer(),
                3..=5 => self.call(),
                6 | 7 if depth < 2 => {
                    let test = self.out.hidden_test();
                    self.out.open(format!("if {test}"));
                    self.block(depth + 1, 2);
                    self.out.close("");
                    self.out.open("else");
                    self.block(depth + 1, 1);
                    self.out.close("");
                }
                8 | 9 if depth < 2 => self.small_loop(depth),
                10 if depth == 0 => self.loop_nest(),
                11 | 13 => self.retype(),
                12 => self.whole_objects(),
                _ => self.out.access(&self.places),
            }
        }
        self.places.truncate(places);
        self.pointers.truncate(pointers);
    }

    /// Makes a new pointer from an old one, by a route that an analysis must follow or give up on.
    fn derive_pointer(&mut self) {
        let (new, test) = (self.out.name("derived"), self.out.hidden_test());
        let [old, other] = [(); 2].map(|()| self.out.pick(&self.pointers));
        let declared = format!("element *{new}");
        let statements = match self.out.random.u32(..11) {
            0 => format!("{declared} = {test} ? {old} : {other};"),
            1 => format!("{declared} = {old}; if {test} {{ {new} = {other}; mix(1); }}"),
            2 => format!("kept = {old}; {declared} = *(element *volatile *)&kept;"),
            3 => format!("{declared} = (element *)hide((unsigned long){old});"),
            4 => format!("{declared} = (element *)(((unsigned long){old} + run) - hide(run));"),
            5 => format!("address = (unsigned long){old}; {declared} = recall();"),
            6 => format!("{declared} = identity({old});"),
            7 => format!("{declared}; memcpy(&{new}, &(element *){{{old}}}, hide(sizeof {new}));"),
            8 => format!("{declared} = unwrap((struct holder){{.pointer = {old}}});"),
            9 => format!("{declared} = ((element *[]){{{old}, {other}}})[run & 1];"),
            _ => format!("{declared} = memset({old}, run, hide(1));"),
        };
        self.out.line(statements);
        let pair = [format!("(*{old})"), format!("(*{new})")];
        self.out.access(&pair);
        self.places.extend(pair);
        self.pointers.push(new);
    }

    fn call(&mut self) {
        let callee = self.out.pick(&self.callees);
        let [p, q] = [(); 2].map(|()| self.out.pick(&self.pointers));
        let place = [self.out.pick(&self.places)];
        self.out.access(&place);
        let result = self.out.pick(&["sum += ", "sum += ", ""]);
        self.out.line(format!("{result}{callee}(run, {p}, {q});"));
        self.out.access(&place);
    }

    /// A loop whose accesses might be hoisted or kept in registers. Some swap two pointers on each trip.
    fn small_loop(&mut self, depth: u32) {
        let places = self.places.len();
        let (moving, [first, second]) =
            (self.out.name("moving"), [(); 2].map(|()| self.out.pick(&self.pointers)));
        self.out.line(format!("element *{moving} = {first};"));
        let counter = self.out.open_loop(5);
        let walkers = [format!("to[{counter}]"), format!("from[{counter} + 1]"), format!("(*{moving})")];
        self.places.push(self.out.pick(&walkers));
        self.out.access(&self.places[places - 1..]);
        self.block(depth + 1, 2);
        self.out.line(format!("{moving} = {moving} == {first} ? {second} : {first};"));
        self.out.close("");
        self.places.truncate(places);
    }

    /// Two loops over arrays that overlap, with subscripts that are linear in both counters.
    fn loop_nest(&mut self) {
        if self.out.chance(15) {
            // Each call keeps its promise, although the two together write what they read.
            let count = self.out.count_up_to(4);
            self.out.line(format!("add_apart(to, to + 4, {count}); add_apart(to + 4, to, {count});"));
            return;
        }
        let row = self.out.open_loop(5);
        let element = |out: &mut Generator, column: &str| {
            let (down, across) = (out.pick(&[0, 1, 1, 2]), out.pick(&[0, 1, 1, 2]));
            let offset = out.random.u32(..REACH - 4 * down - 6 * across).min(out.pick(&[0, 1, 2, 3]));
            let array = out.pick(&["from", "to", "to", "array", "r"]);
            format!("{array}[{row} * {down} + {column} * {across} + {offset}]")
        };
        let result = element(&mut self.out, "0");
        self.out.line("unsigned long total = 0;");
        let column = self.out.open_loop(7);
        let [target, first, second] = [(); 3].map(|()| element(&mut self.out, &column));
        let scalar = self.out.pick(&self.places);
        let statements = [
            format!("total += 1UL * {first} * {second};"),
            format!("{target} = {first} + 3UL * {second};"),
            format!("{target} += 1UL * {first} * {scalar};"),
            format!("{scalar} += 1UL + {first};"),
            format!("{target} = {first};"),
            format!("{target} = {scalar};"),
        ];
        let statement = self.out.pick(&statements);
        self.out.line(statement);
        self.out.close("");
        self.out.line(format!("{result} ^= total;"));
        self.out.close("");
    }

    /// Stores give allocated memory one type after another. It is always read as the type that it has.
    fn retype(&mut self) {
        let views = if self.out.chance(50) {
            ["(*(int *)@)", "(*(float *)@)", "((struct first *)@)->value", "((struct second *)@)->value"]
        } else {
            ["(*(long *)@)", "(*(double *)@)", "(*(long long *)@)", "(*(void **)@)"]
        };
        let (carried, mut pointer) = (self.out.name("carried"), "cell");
        // A slow value makes the scheduler want to move later loads above the first store.
        self.out.line(format!("long {carried} = (sum + run) % (run + 999);"));
        for _ in 0..self.out.random.u32(2..=3) {
            let view = self.out.pick(&views);
            let cast = if view.contains("void") { "(void *)" } else { "" };
            self.out.line(format!("{} = {cast}{carried};", view.replace('@', pointer)));
            // The next store often puts back the bits that this load gave, and so changes only the type.
            pointer = self.out.pick(&["cell", "cell2", "cell3"]);
            if self.out.chance(90) {
                let change = self.out.pick(&["", "", "", " + 1"]);
                self.out.line(format!("{carried} = (long){}{change};", view.replace('@', pointer)));
            }
        }
        self.out.observe(carried);
    }

    /// Copies, fills and comparisons of addresses.
    fn whole_objects(&mut self) {
        let [p, q] = [(); 2].map(|()| self.out.pick(&self.pointers));
        let [a, b] = [(); 2].map(|()| self.out.pick(&["*s", "*t", "mine", "o->in", "pairs[0]"]));
        match self.out.random.u32(..6) {
            0 | 1 => self.out.line(format!("{a} = {b};")),
            2 => self.out.line(format!("memmove({p}, {q}, sizeof(element));")),
            3 => self.out.line(format!("memset(&{a}, 3, sizeof {a});")),
            4 => self.out.observe(format!("({p} == {q}) + 2 * ({p} != 0) + 4 * (&{a} != &{b})")),
            _ => self
                .out
                .observe("((from + (run & 3)) - from) + ((to + 2) - (to + (run & 1))) + (from + 1 < to)"),
        }
    }
}
