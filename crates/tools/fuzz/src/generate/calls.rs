//! Functions that kernels call: long and variable argument lists, structs by value, recursion and tail calls.

use super::value::{Range, Type, Value};
use super::{Generator, Scope};

/// A struct, as its name and the path to each scalar in it.
#[derive(Clone)]
pub struct Record {
    name: String,
    fields: Vec<(String, Type)>,
}

/// The type of a parameter or a result.
#[derive(Clone)]
enum Shape {
    Scalar(Type),
    Record(Record),
}

/// A function whose first parameter, not listed here, is how much deeper it may recurse.
#[derive(Clone)]
pub struct Helper {
    name: String,
    parameters: Vec<Shape>,
    result: Shape,
}

impl Shape {
    fn declare(&self, name: &str) -> String {
        match self {
            Shape::Scalar(ty) => format!("{ty} {name}"),
            Shape::Record(record) => format!("{} {name}", record.name),
        }
    }

    /// The scalars in the object `name` of this shape.
    fn scalars(&self, name: &str) -> Vec<Value> {
        match self {
            Shape::Scalar(ty) => vec![Value::any(name.into(), *ty)],
            Shape::Record(record) => {
                record.fields.iter().map(|(path, ty)| Value::any(format!("{name}.{path}"), *ty)).collect()
            }
        }
    }
}

impl Generator {
    /// Declares a struct. Most have one or two fields, for which the calling convention has the most rules.
    pub(super) fn record(&mut self) -> Record {
        let mut record = Record { name: format!("struct {}", self.name("record")), fields: Vec::new() };
        let mut members = String::new();
        for _ in 0..self.pick(&[1, 2, 2, 2, 3, 4]) {
            let (name, ty) = (self.name("m"), self.any_type());
            if self.chance(15) {
                members += &format!("{ty} {name}[2]; ");
                record.fields.extend((0..2).map(|index| (format!("{name}[{index}]"), ty)));
            } else {
                members += &format!("{ty} {name}; ");
                record.fields.push((name, ty));
            }
        }
        let packed = if self.chance(15) { " __attribute__((packed))" } else { "" };
        self.declarations += &format!("{} {{ {members}}}{packed};\n", record.name);
        record
    }

    fn shape(&mut self) -> Shape {
        let record = self.random.choice(&self.records).cloned().filter(|_| self.chance(25));
        record.map_or_else(|| Shape::Scalar(self.any_type()), Shape::Record)
    }

    /// Writes one helper that may call itself, or two that may call each other.
    pub(super) fn helper(&mut self) {
        let result = self.shape();
        let mut group = Vec::new();
        for _ in 0..self.pick(&[1, 1, 1, 2]) {
            let parameters = (0..self.pick(&[1, 2, 2, 3, 4, 11])).map(|_| self.shape()).collect();
            group.push(Helper { name: self.name("helper"), parameters, result: result.clone() });
        }
        for (helper, partner) in group.iter().zip(group.iter().rev()) {
            self.define(helper, partner);
        }
        self.helpers.extend(group);
    }

    fn define(&mut self, helper: &Helper, partner: &Helper) {
        self.scope = Scope::default();
        // Helpers that call earlier ones would multiply the running time.
        let earlier = std::mem::take(&mut self.helpers);
        let mut parameters = String::from("int depth");
        for shape in &helper.parameters {
            let name = self.name("a");
            parameters += &format!(", {}", shape.declare(&name));
            self.scope.variables.extend(shape.scalars(&name));
        }
        let storage = self.pick(&["", "static ", "static ", "NOINLINE ", "NOINLINE static "]);
        let head = format!("{storage}{}({parameters})", helper.result.declare(&helper.name));
        self.declarations += &format!("{head};\n");
        self.open(head);
        if self.chance(15) {
            self.switch()
        } else {
            self.assignment()
        }
        if self.chance(60) {
            self.recurse(partner);
        }
        let result = self.argument(&helper.result, 2);
        self.line(format!("return {result};"));
        self.close("");
        self.helpers = earlier;
    }

    fn recurse(&mut self, callee: &Helper) {
        let mut call = self.call(callee, "depth - 1");
        if let (Shape::Scalar(ty), true) = (&callee.result, self.chance(50)) {
            let other =
                if self.chance(25) { Value::any(self.call(callee, "depth - 2"), *ty) } else { self.leaf() };
            let combined = Value::any(call, *ty).apply(self.pick(&["+", "-", "*", "^"]), &other);
            call = combined.assignable_to(*ty).text;
        }
        self.line(format!("if (depth > 0) return {call};"));
    }

    fn call(&mut self, helper: &Helper, depth: &str) -> String {
        let arguments: Vec<_> = helper.parameters.iter().map(|shape| self.argument(shape, 0)).collect();
        format!("{}({depth}, {})", helper.name, arguments.join(", "))
    }

    fn argument(&mut self, shape: &Shape, depth: u32) -> String {
        let mut scalar = |ty| if self.chance(15) { self.constant(ty) } else { self.expression(depth).assignable_to(ty) }.text;
        match shape {
            Shape::Scalar(ty) => scalar(*ty),
            Shape::Record(record) => {
                let fields: Vec<_> = record.fields.iter().map(|field| scalar(field.1)).collect();
                format!("({}){{{}}}", record.name, fields.join(", "))
            }
        }
    }

    /// A call of some helper from a kernel, and the shape of its result.
    fn any_call(&mut self) -> Option<(String, Shape)> {
        let helper = self.random.choice(&self.helpers)?.clone();
        let depth = self.small_input(Range::new(0, 3));
        Some((self.call(&helper, &depth.text), helper.result))
    }

    /// Defines a function that adds its variable arguments to the checksum, and calls it.
    pub(super) fn variadic_call(&mut self) {
        let (name, mut body, mut arguments) = (self.name("gather"), String::new(), Vec::new());
        for _ in 0..self.pick(&[1, 2, 4, 7, 11]) {
            let shape = match self.shape() {
                Shape::Scalar(Type::FLOAT) => Shape::Scalar(Type::DOUBLE),
                Shape::Scalar(ty) => Shape::Scalar(ty.promoted()),
                record => record,
            };
            let (item, ty) = (self.name("item"), shape.declare(""));
            body += &format!("    {ty}{item} = __builtin_va_arg(list, {ty});\n");
            body.extend(shape.scalars(&item).iter().map(|it| format!("    {}\n", it.mixed())));
            arguments.push(match shape {
                Shape::Scalar(ty) => self.leaf().cast(ty).text,
                record => self.argument(&record, 0),
            });
        }
        self.declarations += &format!(
            "static void {name}(int first, ...) {{\n    __builtin_va_list list;\n    \
             __builtin_va_start(list, first);\n{body}    __builtin_va_end(list);\n}}\n"
        );
        self.line(format!("{name}(0, {});", arguments.join(", ")));
    }

    pub(super) fn call_for_scalar(&mut self) -> Option<Value> {
        let (call, result) = self.any_call()?;
        Some(self.pick(&result.scalars(&call)))
    }

    pub(super) fn call_statement(&mut self) {
        let Some((call, result)) = self.any_call() else { return };
        let name = self.name("result");
        self.line(format!("{} = {call};", result.declare(&name)));
        for scalar in result.scalars(&name) {
            self.mix(&scalar);
        }
    }
}
