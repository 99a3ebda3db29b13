//! Aims at the calling convention, by calls in both directions between mcc's code and gcc's.
//!
//! A compiler can agree with itself about a wrong convention, so gcc compiles one side of each call: see
//! [`crate::partner`]. Signatures are random, and many use up the registers of one class or both.
//!
//! The psABI leaves some bits undefined: padding, and the rest of a register that holds a small member.
//! To put junk there, every argument and result is cut from 64 random bits, in a union that is full of junk.

use super::PRELUDE;
use super::records::Record;
use crate::generate::value::Type;
use crate::generate::{Generator, Program};
use crate::partner;

const SHARED: &str = "typedef long double quad;\nunsigned long junk(void);\nvoid note(long);";

const SERVICES: &str = "unsigned long junk(void) { return fresh(); }\nvoid note(long value) { mix(value); }";

struct Signature {
    name: String,
    result: Record,
    parameters: Vec<Record>,
    /// What is passed for `...`.
    extras: Vec<Record>,
}

pub fn program(seed: u64) -> Program {
    let mut out = Generator::seeded(seed);
    out.global(SHARED);
    let mut records = Vec::new();
    for _ in 0..5 {
        // A real with one other member has rules of its own.
        let mut types = match out.random.u32(..6) {
            0..=2 => vec![out.leaf_type(100), out.leaf_type(25)],
            count => (2..count).map(|_| out.leaf_type(50)).collect(),
        };
        out.random.shuffle(&mut types);
        let record = out.new_record(&types, &records);
        if record.leaves.len() <= 6 {
            records.push(record);
        }
    }
    // Of each pair of signatures, mcc compiles the callee of one and the caller of the other.
    let signatures = [(); 4].map(|()| out.signature(&records));
    let halves = [0, 1].map(|side| {
        for (index, signature) in signatures.iter().enumerate() {
            if index % 2 == side { out.define_callee(signature) } else { out.define_caller(signature) }
        }
        std::mem::take(&mut out.functions)
    });
    out.write_main(4, &signatures.map(|it| format!("call_{}();", it.name)));
    let ([own, partner], Generator { declarations, functions: main, .. }) = (halves, out);
    let text = format!(
        "{declarations}\n#ifndef ONLY_PARTNER\n{PRELUDE}\n{SERVICES}\n{own}{main}#endif\n\n\
         #ifndef WITHOUT_PARTNER\n{partner}#endif\n"
    );
    Program { text, flags: partner::FLAGS }
}

impl Signature {
    fn head(&self) -> String {
        let mut list: Vec<_> =
            self.parameters.iter().enumerate().map(|(index, it)| format!("{} p{index}", it.name)).collect();
        list.extend((!self.extras.is_empty()).then(|| "...".into()));
        format!("{} {}({})", self.result.name, self.name, list.join(", "))
    }
}

impl Generator {
    fn argument_type(&mut self, records: &[Record], record_percent: u32) -> Record {
        match self.random.choice(records) {
            Some(record) if self.chance(record_percent) => record.clone(),
            _ => {
                let ty = if self.chance(8) { Type::QUAD } else { self.leaf_type(35) };
                Record::scalar(ty)
            }
        }
    }

    fn signature(&mut self, records: &[Record]) -> Signature {
        // There are eight registers of each class. The interesting arguments come round about the last.
        let mut parameters = Vec::new();
        for ty in [Type::LONG, Type::DOUBLE] {
            parameters.extend(vec![Record::scalar(ty); self.pick(&[0, 0, 0, 5, 6, 7, 8])]);
        }
        for _ in 0..self.random.u32(1..=4) {
            parameters.push(self.argument_type(records, 60));
        }
        // Reals that find no register of their own go in integer registers.
        if parameters.len() > 8 && self.chance(50) {
            parameters.push(Record::scalar(self.leaf_type(100)));
        }
        let mut extras = Vec::new();
        if self.chance(30) {
            // `va_start` is undefined after a parameter that would be promoted.
            parameters.push(Record::scalar(Type::INT));
            for _ in 0..self.random.u32(1..=5) {
                let promoted = self.pick(&[Type::INT, Type::UNSIGNED, Type::LONG, Type::DOUBLE, Type::QUAD]);
                let record = self.random.choice(records).filter(|_| self.chance(40));
                extras.push(record.cloned().unwrap_or(Record::scalar(promoted)));
            }
        }
        let signature = Signature {
            name: self.name("function"),
            result: self.argument_type(records, 70),
            parameters,
            extras,
        };
        self.global(format!("{};\nvoid call_{}(void);", signature.head(), signature.name));
        signature
    }

    /// Declares a variable with random members and junk between them, and gives the expression for it.
    fn junk_filled(&mut self, record: &Record) -> String {
        let name = self.name("made");
        if let [leaf] = &record.leaves[..]
            && leaf.path.is_empty()
        {
            self.line(format!("{} {name} = {};", record.name, leaf.value_from("junk()")));
            return name;
        }
        self.line(format!("union {{ {} value; unsigned long words[2]; }} {name};", record.name));
        if self.chance(60) {
            self.line(format!("{name}.words[0] = junk(), {name}.words[1] = junk();"));
        }
        for leaf in &record.leaves {
            self.line(format!("{name}.value{} = {};", leaf.path, leaf.value_from("junk()")));
        }
        format!("{name}.value")
    }

    /// Widening each member to `long` shows whether it was taken to be extended already.
    fn note_all(&mut self, record: &Record, object: &str) {
        for leaf in &record.leaves {
            self.line(format!("note({});", leaf.read(object)));
        }
    }

    fn define_callee(&mut self, signature: &Signature) {
        self.open(signature.head());
        for (index, parameter) in signature.parameters.iter().enumerate() {
            self.note_all(parameter, &format!("p{index}"));
        }
        if !signature.extras.is_empty() {
            self.line(format!(
                "__builtin_va_list list; __builtin_va_start(list, p{});",
                signature.parameters.len() - 1
            ));
            for extra in &signature.extras {
                let name = self.name("extra");
                self.line(format!("{0} {name} = __builtin_va_arg(list, {0});", extra.name));
                self.note_all(extra, &name);
            }
            self.line("__builtin_va_end(list);");
        }
        // A large argument is passed by its address, and the callee may change it.
        let changed = self.random.usize(..signature.parameters.len());
        self.line(format!("p{changed}{} = 0;", signature.parameters[changed].leaves[0].path));
        let result = self.junk_filled(&signature.result);
        self.line(format!("return {result};"));
        self.close("");
    }

    fn define_caller(&mut self, signature: &Signature) {
        self.open(format!("void call_{}(void)", signature.name));
        let types: Vec<_> = signature.parameters.iter().chain(&signature.extras).collect();
        let arguments: Vec<_> = types.iter().map(|record| self.junk_filled(record)).collect();
        self.line(format!(
            "{} result = {}({});",
            signature.result.name,
            signature.name,
            arguments.join(", ")
        ));
        self.note_all(&signature.result, "result");
        // These live across the call, in the registers that the callee must save.
        for (record, argument) in types.iter().zip(&arguments) {
            if self.chance(30) {
                self.note_all(record, argument);
            }
        }
        self.close("");
    }
}
