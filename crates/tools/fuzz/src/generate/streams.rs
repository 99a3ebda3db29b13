//! Regular loops of the kinds that `-O3` reorders: pipelined, jammed, or unrolled behind a test for overlap.
//! Their arrays often overlap, so that a wrong order shows.

use super::value::{Range, Type, Value};
use super::{Array, Generator, LENGTH};

fn element_at(array: &Array, index: &Value) -> Value {
    Value::any(format!("{}[{}]", array.name, index.as_index(LENGTH)), array.element)
}

impl Generator {
    /// A loop that stores sums and products of elements near its counter.
    pub(super) fn stream(&mut self) {
        let stride = Value::int(self.pick(&[1, 1, 1, 2]));
        let index = self.open_counting(27).apply("*", &stride);
        for _ in 0..self.random.u32(1..=2) {
            let [target, first, second] = [(); 3].map(|()| self.element_near(&index));
            let value = first.apply(self.pick(&["+", "*", "-"]), &second).apply("*", &first);
            self.line(format!("{target} = {};", value.assignable_to(target.ty)));
        }
        self.close("");
    }

    /// Two loops, of which the inner adds up products and the outer stores the sums.
    pub(super) fn sums_of_products(&mut self) {
        let columns = self.small_input(Range::new(1, 5));
        let columns =
            if self.chance(70) { self.declare("columns", Type::INT, &columns) } else { Value::int(5) };
        let row = self.open_counting(11);
        let target = self.element_near(&row);
        let first = if self.chance(50) { target.clone() } else { Value::int(0) };
        let total = self.declare("total", target.ty, &first);
        let column = Value { range: Range::new(0, 4), ..self.declare("k", Type::INT, &Value::int(0)) };
        self.open("do");
        let place = column.apply("*", &Value::int(12)).apply("+", &row);
        let product = self.element_near(&column).apply("*", &self.element_near(&place));
        self.line(format!("{total} = {};", total.apply("+", &product).assignable_to(total.ty)));
        self.close(&format!(" while (++{column} < {columns});"));
        self.line(format!("{target} = {total};"));
        if let Some(other) = self.pick_in_scope(|it| &it.variables).filter(|_| self.chance(30)) {
            self.line(format!("{other} = {};", other.apply("+", &total).assignable_to(other.ty)));
        }
        self.close("");
    }

    /// Opens a loop of up to `most` trips, and gives its counter.
    fn open_counting(&mut self, most: i128) -> Value {
        let is_constant = self.chance(30);
        let trips = if is_constant {
            Value::int(self.random.i128(2..=most))
        } else {
            self.small_input(Range::new(0, most))
        };
        let (trips, counter) = (self.declare("trips", Type::INT, &trips), self.name("i"));
        self.open(format!("for (int {counter} = 0; {counter} < {trips}; {counter}++)"));
        Value::within(counter, Type::INT, Range::new(0, most - 1))
    }

    fn element_near(&mut self, index: &Value) -> Value {
        let array = self.pick_in_scope(|it| &it.arrays).expect("a kernel has arrays");
        element_at(&array, &index.apply("+", &Value::int(self.pick(&[0, 0, 0, 1, 3]))))
    }
}
