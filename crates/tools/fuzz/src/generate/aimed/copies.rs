//! Aims at copies of structures: how they are split into scalars, forwarded, dropped and expanded.
//!
//! A kernel copies one type among locals, globals, elements, members of a packed structure, and pointers that may
//! be equal. It also passes and returns it by value, to functions that can see the original and the
//! destination, so that a copy left out shows. Between the copies it reads and writes single members.

use super::RUNS;
use super::records::{Leaf, Record};
use crate::generate::{Generator, Program};

pub fn program(seed: u64) -> Program {
    let mut out = Generator::seeded(seed);
    let (mut records, mut steps) = (Vec::new(), Vec::new());
    for _ in 0..2 {
        let types: Vec<_> = (0..out.random.u32(1..=5)).map(|_| out.leaf_type(20)).collect();
        let record = out.new_record(&types, &records);
        records.push(record.clone());
        // A few leaves get all the attention, so that reads meet writes.
        let favourites = (0..3).map(|_| out.pick(&record.leaves)).collect();
        let prefix = out.name("the");
        let mut writer = Writer { out: &mut out, record, favourites, prefix };
        writer.helpers();
        steps.extend([writer.kernel(), writer.kernel()]);
    }
    out.finish(RUNS, &steps)
}

struct Writer<'a> {
    out: &'a mut Generator,
    record: Record,
    favourites: Vec<Leaf>,
    /// It starts the names of the globals and functions for this type.
    prefix: String,
}

impl Writer<'_> {
    /// Writes `text`, in which `@` stands for the type and `$` for the prefix.
    fn line(&mut self, text: impl AsRef<str>) {
        self.out.line(self.expand(text.as_ref()));
    }

    fn expand(&self, text: &str) -> String {
        text.replace('@', &self.record.name).replace('$', &self.prefix)
    }

    /// A statement that changes a member of `object`.
    fn change(&mut self, object: &str, bits: &str) -> String {
        let leaf = self.out.pick(&self.favourites);
        format!("{object}{} = {};", leaf.path, leaf.value_from(bits))
    }

    fn read(&mut self, object: &str) -> String {
        let leaves = if self.out.chance(70) { &self.favourites } else { &self.record.leaves };
        self.out.pick(leaves).read(object)
    }

    fn initialiser(&mut self, mut value: impl FnMut(&mut Self, &Leaf) -> String) -> String {
        let mut members = Vec::new();
        for leaf in self.favourites.clone() {
            members.push(format!("{} = {}", leaf.path, value(self, &leaf)));
        }
        format!("{{{}}}", members.join(", "))
    }

    fn helpers(&mut self) {
        let constants = self.initialiser(|writer, _| writer.out.random.u32(1..100).to_string());
        self.line("@ $_global, $_array[3];");
        self.line(format!("static const @ $_constant = {constants};"));
        self.line("static struct __attribute__((packed)) { char before; @ inner; char after; } $_packed;");
        let (mut fill, mut digest) = (String::new(), String::new());
        for leaf in &self.record.leaves {
            fill += &format!("    (*p){} = {};\n", leaf.path, leaf.value_from("fresh()"));
            digest += &format!("    sum = sum * 33 + {};\n", leaf.read("(*p)"));
        }
        self.line(format!("NOINLINE static void $_fill(@ *p) {{\n{fill}}}"));
        self.line(format!("NOINLINE static unsigned long $_digest(const @ *p) {{\n    unsigned long sum = 0;\n{digest}    return sum;\n}}"));

        let [own, pointed, result] = ["copy", "(*p)", "result"].map(|object| self.change(object, "fresh()"));
        let [seen, original] = ["copy", "(*p)"].map(|object| self.read(object));
        let functions = [
            format!(
                "@ $_changed(@ copy, @ *p) {{ {pointed} mix({seen}); {own} mix({original}); return copy; }}"
            ),
            format!(
                "@ $_built(const @ *p) {{ @ result = $_constant; {result} mix({original}); return result; }}"
            ),
            "@ $_either(int first, @ a, @ b) { if (first) return a; return b; }".into(),
            format!("@ *$_disturb(@ *result, @ *p) {{ {pointed} return result; }}"),
        ];
        for function in functions {
            let linkage = self.out.any_linkage();
            self.line(format!("{linkage}{function}"));
        }
    }

    fn kernel(&mut self) -> String {
        let name = self.out.open_kernel(&self.expand("int run, @ *p, @ *q, @ given"));
        let initialiser = self.initialiser(|_, leaf| leaf.value_from("run"));
        self.line(format!("@ a = *p, b = {initialiser};"));
        for _ in 0..self.out.random.u32(5..=10) {
            let (is_nested, statements) = (self.out.chance(25), [self.statement(), self.statement()]);
            if is_nested {
                self.out.nest(|out| {
                    let statement = out.pick(&statements);
                    out.line(statement);
                });
            } else {
                self.out.line(&statements[0]);
            }
        }
        for object in ["a", "b", "given"] {
            let member = self.read(object);
            self.out.observe(member);
            if self.out.chance(50) {
                self.line(format!("{{ @ last = {object}; sum += $_digest(&last); }}"));
            }
        }
        self.out.close_kernel();
        self.expand(&format!(
            "for (int i = 0; i < 3; i++) $_fill($_array + i); \
             mix({name}(run, run & 1 ? $_array : &$_global, run & 4 ? $_array + run % 3 : &$_global, $_array[1])); \
             for (int i = 0; i < 3; i++) mix($_digest($_array + i)); \
             @ inner = $_packed.inner; mix($_digest(&inner) ^ $_digest(&$_global)); mix($_packed.before + $_packed.after);"
        ))
    }

    /// An object whose address can be taken.
    fn object(&mut self) -> &'static str {
        self.out.pick(&[
            "a",
            "a",
            "b",
            "b",
            "given",
            "(*p)",
            "(*q)",
            "$_global",
            "$_array[0]",
            "$_array[run % 3]",
        ])
    }

    fn statement(&mut self) -> String {
        let [target, source, other] = [(); 3].map(|()| self.object());
        let test = self.out.hidden_test();
        // Two assignments to one object in an expression are undefined, so chains use three that differ.
        let mut distinct = ["a", "b", self.out.pick(&["given", "(*p)", "$_global"])];
        self.out.random.shuffle(&mut distinct);
        let [first, second, third] = distinct;
        let statement = match self.out.random.u32(..26) {
            0..=2 => format!("{target} = {source};"),
            3..=5 => self.change(target, "sum"),
            6..=8 => format!("sum = sum * 33 + {};", self.read(source)),
            9 => format!("{first} = {second} = {third};"),
            // The call may come before or after the inner assignment, but both targets get the same value.
            10 => format!(
                "*$_disturb(&{first}, &{third}) = {second} = {third}; \
                 sum += $_digest(&{first}) == $_digest(&{second}); {first} = {second} = {third};"
            ),
            11 => format!("{target} = {test} ? {source} : {other};"),
            12 => format!("{{ @ spare = {target}; {target} = {source}; {source} = spare; }}"),
            13 => format!("{target} = $_changed({source}, &{});", self.out.pick(&[source, target, other])),
            14 => format!("{target} = $_built(&{});", self.out.pick(&[target, other])),
            15 => format!("{target} = $_either({test}, {source}, {other});"),
            16 => format!("sum += {};", self.read(&format!("$_either({test}, {source}, $_constant)"))),
            17 => format!("sum += {};", self.read(&format!("({first} = {second})"))),
            18 => {
                let shuffled = self.initialiser(|writer, leaf| leaf.value_from(&writer.read(target)));
                format!("{target} = (@){shuffled};")
            }
            19 => format!("{target} = $_constant;"),
            20 => {
                self.out.pick(&[format!("memset(&{target}, 0, sizeof(@));"), format!("{target} = (@){{0}};")])
            }
            21 => format!("memmove(&{target}, &{source}, sizeof(@));"),
            22 => format!("$_packed.inner = {source}; {}", self.change("$_packed.inner", "sum")),
            23 => format!("{target} = $_packed.inner; sum += {};", self.read("$_packed.inner")),
            24 => format!("{{ volatile @ spare = {source}; {target} = spare; }}"),
            _ => format!("{{ @ before = {source}; {} {target} = before; }}", self.change(source, "~sum")),
        };
        self.expand(&statement)
    }
}
