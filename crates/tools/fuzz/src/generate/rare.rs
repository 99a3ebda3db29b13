//! Statements that few programs have, and so that a pass is most likely to have forgotten:
//! variable-length arrays, computed `goto` and `setjmp`.

use super::value::{Type, Value};
use super::{Array, Generator, LENGTH, Scope};

/// How the name of a variable-length array starts.
const STACKED: &str = "stacked";

impl Generator {
    pub(super) fn rare_statement(&mut self) {
        let outer = self.scope.clone();
        self.open("");
        match self.random.u32(..3) {
            0 => self.variable_length_array(),
            // With two in a function, gcc supposes jumps between them, and warns of uninitialised variables.
            1 if !self.has_threaded_code => self.threaded_code(),
            _ => self.abandoned_work(),
        }
        self.close("");
        self.scope = outer;
    }

    /// An array on the stack, whose scope may be left early by any kind of jump.
    fn variable_length_array(&mut self) {
        let source = self.pick_in_scope(|it| &it.arrays).expect("a kernel has arrays");
        let (name, extra) = (self.name(STACKED), self.pick_in_scope(|it| &it.invariants));
        self.line(format!("{} {name}[{LENGTH} + {}];", source.element, extra.unwrap_or(Value::int(0))));
        self.line(format!("for (int at = 0; at < {LENGTH}; at++) {name}[at] = {}[at];", source.name));
        self.scope.arrays.push(Array { name: name.clone(), element: source.element });
        self.block(3);
        let index = self.leaf().as_index(LENGTH);
        self.mix(&Value::any(format!("{name}[{index}]"), source.element));
    }

    /// A small interpreter, each of whose steps jumps to the next through a table of labels.
    fn threaded_code(&mut self) {
        self.has_threaded_code = true;
        let labels: Vec<_> = (0..self.pick(&[2, 4, 8])).map(|_| self.name("step")).collect();
        let (table, storage) = (self.name("steps"), self.pick(&["static ", "static ", ""]));
        self.line(format!("{storage}void *const {table}[] = {{&&{}}};", labels.join(", &&")));
        let most = Value::int(self.random.i128(1..12));
        let fuel = self.declare("fuel", Type::INT, &most);
        for label in &labels {
            let next = self.expression(1).apply("+", &fuel).as_index(labels.len() as i128);
            self.line(format!("if ({fuel}-- > 0) goto *{table}[{next}];"));
            self.line(format!("{label}:;"));
            self.assignment();
        }
    }

    /// Work that ends in `longjmp`. It changes only copies of the variables, so these keep their values,
    /// although nothing that the compiler can see reads them after it.
    fn abandoned_work(&mut self) {
        let buffer = self.name("buffer");
        self.line(format!("static jump_buffer {buffer};"));
        self.open(format!("if (_setjmp({buffer}) == 0)"));
        self.line("int state = 0;");
        let originals = self.scope.variables.clone();
        let variables: Vec<_> = originals.iter().map(|it| self.declare("copy", it.ty, it)).collect();
        self.scope =
            Scope { variables: variables.clone(), sums: Vec::new(), exit: None, ..self.scope.clone() };
        // A local that is changed between `setjmp` and `longjmp` is indeterminate afterwards.
        self.scope.arrays.retain(|array| !array.name.starts_with(STACKED));
        self.block(3);
        variables.iter().for_each(|it| self.mix(it));
        let jump = self.pick(&[format!("_longjmp({buffer}, 1);"), format!("leave({buffer});")]);
        self.line(jump);
        self.close("");
    }
}
