//! Aims at the passes and patterns that wait for one particular statement: most are loops of a certain form,
//! and the rest are addresses, bit casts and choices. `idioms.txt` lists the statements.

use super::{RUNS, fill_in, lines_of};
use crate::generate::expressions::COMPARISONS;
use crate::generate::value::Type;
use crate::generate::{Generator, Program};

pub fn program(seed: u64) -> Program {
    let mut out = Generator::seeded(seed);
    let (element, real) = (out.integer_type(), out.pick(&[Type::FLOAT, Type::DOUBLE]));
    out.global(format!("typedef {element} element;\ntypedef {real} number;"));
    out.global(include_str!("../../../c/idioms.h"));
    let mut steps = vec!["report_and_refill(0);".to_owned()];
    for _ in 0..5 {
        let name =
            out.open_kernel("int run, int n, int step, element *p, element *q, number *real, char *far");
        out.line("sum = array[0];");
        for _ in 0..3 {
            out.idiom_statement();
        }
        out.close_kernel();
        steps.push(format!(
            "report_and_refill({name}(run, run + run / 14 * 5, 1 + run % 3, array + 2, array + run % 5, reals, (char *)distant));"
        ));
    }
    out.finish(RUNS, &steps)
}

impl Generator {
    fn idiom_statement(&mut self) {
        let shape = self.pick(&lines_of(include_str!("idioms.txt")));
        let counter = if self.chance(80) { self.pick(&Type::INTEGERS[4..]) } else { self.integer_type() };
        let count = if self.chance(60) { "n".into() } else { self.random.u32(..=20).to_string() };
        let holes = [
            ('T', "element".into()),
            ('F', "number".into()),
            ('I', counter.to_string()),
            ('N', count),
            ('K', self.random.u32(1..=4).to_string()),
            ('C', self.constant(Type::LONG).text),
            ('D', (self.pick(&[2048, 2048, 4096, 6144]) + self.pick(&[-8, -2, -1, 0, 1, 8])).to_string()),
            ('H', self.hidden_test()),
            ('R', self.pick(&COMPARISONS).into()),
        ];
        self.line(format!("{{ {} }}", fill_in(shape, &holes)));
    }
}
