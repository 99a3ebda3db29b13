//! The typed tree as text, for `--emit ast`: a statement a line, with expressions as nested lists.
//!
//!   `return c + 1;`  is  `return (+ <int> (convert <int> (load <char> c)) 1)`

use crate::session::Session;
use crate::tree::{
    Content, Definition, ExprId, ExprKind, Function, GlobalId, LocalId, Loop, Piece, Program, Stmt, Switch,
};
use crate::types::Type;

/// Deeper statements are not indented further, so that a long `else if` chain prints in linear space.
const DEEPEST_INDENT: usize = 40;

/// The definitions of `program`, other than those in system headers.
pub fn dump(program: &Program, session: &Session<'_>) -> String {
    let mut printer = Printer { program, session, function: None, text: String::new(), depth: 0 };
    for (id, global) in program.globals.iter().filter(|(_, global)| !session.is_system(global.span)) {
        let heading = format!("{} {}", printer.global(id), printer.ty(global.ty));
        match &global.definition {
            Definition::Function(function) => printer.function(&heading, function),
            Definition::Tentative => printer.line(&format!("object {heading}")),
            Definition::Data(data) => {
                let bytes: String = data.bytes.iter().map(|byte| format!(" {byte:02x}")).collect();
                printer.line(&format!("object {heading} ={}", if bytes.is_empty() { " 00" } else { &bytes }));
                for (at, address) in &data.addresses {
                    printer.line(&format!(
                        "  at {at}: &{}{:+}",
                        printer.global(address.global),
                        address.offset
                    ));
                }
            }
            Definition::Alias(target) => {
                printer.line(&format!("alias {heading} of {}", printer.global(*target)))
            }
            Definition::Elsewhere | Definition::Underway | Definition::String(_) => {}
        }
    }
    printer.text.trim_start().to_owned() + "\n"
}

struct Printer<'a, 's> {
    program: &'a Program,
    session: &'a Session<'s>,
    function: Option<&'a Function>,
    text: String,
    depth: usize,
}

impl<'a> Printer<'a, '_> {
    fn ty(&self, ty: Type) -> String {
        format!("<{}>", self.program.types.show(ty, &self.session.names))
    }

    fn global(&self, id: GlobalId) -> String {
        let global = &self.program.globals[id];
        match (global.name, &global.definition) {
            (Some(name), _) => self.session.text(name).into(),
            (None, Definition::String(bytes)) => format!("\"{}\"", bytes[..bytes.len() - 1].escape_ascii()),
            (None, _) => format!("literal.{}", id.as_u32()),
        }
    }

    fn local(&self, id: LocalId) -> String {
        let name = self.function.and_then(|function| function.locals[id].name);
        name.map_or(format!("temporary.{}", id.as_u32()), |name| self.session.text(name).into())
    }

    fn line(&mut self, start: &str) {
        self.text += "\n";
        self.text += &"  ".repeat(self.depth.min(DEEPEST_INDENT));
        self.text += start;
    }

    fn line_with(&mut self, start: &str, expr: Option<ExprId>) {
        self.line(start);
        if let Some(expr) = expr {
            self.expression(expr);
        }
    }

    fn function(&mut self, heading: &str, function: &'a Function) {
        self.function = Some(function);
        self.line(&format!("function {heading}"));
        for (index, (id, local)) in function.locals.iter().enumerate() {
            let role = if index < function.parameter_count { "parameter" } else { "local" };
            self.line(&format!("  {role} {} {}", self.local(id), self.ty(local.ty)));
        }
        self.indented(&function.body);
    }

    fn indented(&mut self, statement: &Stmt) {
        self.depth += 1;
        self.statement(statement);
        self.depth -= 1;
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Block(statements) => {
                for statement in statements {
                    self.statement(statement);
                }
            }
            Stmt::Scope(_, body) | Stmt::Guarded(body) => self.statement(body),
            Stmt::Expr(expr) => self.line_with("evaluate", Some(*expr)),
            Stmt::Unset(_) => {}
            Stmt::Initialise(local, pieces, _) => {
                self.line(&format!("initialise {}", self.local(*local)));
                self.pieces(pieces);
            }
            Stmt::If(condition, then, otherwise) => {
                self.line_with("if", Some(*condition));
                self.indented(then);
                if let Some(otherwise) = otherwise {
                    self.line("else");
                    self.indented(otherwise);
                }
            }
            Stmt::Loop(source) => self.loop_statement(source),
            Stmt::Switch(source) => self.switch_statement(source),
            Stmt::Label(label, _) => self.line(&format!("{label}:")),
            Stmt::Goto(label, _) => self.line(&format!("goto {label}")),
            Stmt::ComputedGoto(target) => self.line_with("goto", Some(*target)),
            Stmt::Cleanup(call) => self.line_with("on leaving", Some(*call)),
            Stmt::Assembly(source) => {
                self.line(&format!("asm {:?}", source.assembly.template));
                for operand in &source.operands {
                    self.line_with(&format!("  {:?}", operand.constraint.0), Some(operand.expr));
                }
            }
            Stmt::Return(value, _) => self.line_with("return", *value),
        }
    }

    fn loop_statement(&mut self, source: &Loop) {
        self.line_with(if source.tests_first { "loop" } else { "loop once, then while" }, source.condition);
        self.indented(&source.body);
        self.line_with(&format!("  {}:", source.next), source.step);
        self.line(&format!("{}:", source.exit));
    }

    fn switch_statement(&mut self, source: &Switch) {
        self.line_with("switch", Some(source.value));
        for case in &source.cases {
            let high = if case.high > case.low { format!(" ... {}", case.high) } else { String::new() };
            self.line(&format!("  case {}{high} goto {}", case.low, case.label));
        }
        self.line(&format!("  default goto {}", source.default.unwrap_or(source.exit)));
        self.indented(&source.body);
        self.line(&format!("{}:", source.exit));
    }

    fn pieces(&mut self, pieces: &[Piece]) {
        for piece in pieces {
            self.text += &format!(" [{}]", piece.offset);
            match piece.content {
                Content::Value(value, _) => self.expression(value),
                Content::Copy(global, length) => {
                    self.text += &format!(" (copy {length} {})", self.global(global))
                }
                Content::Zero(length) => self.text += &format!(" (zero {length})"),
            }
        }
    }

    /// Appends a space and `id`.
    fn expression(&mut self, id: ExprId) {
        let expr = &self.program.exprs[id];
        let (head, operands) = self.parts(id);
        let is_leaf = matches!(expr.kind, ExprKind::Global(_) | ExprKind::Local(_));
        match expr.kind {
            _ if is_leaf => self.text += &format!(" {head}"),
            ExprKind::Integer(_) | ExprKind::Real(_) if expr.ty == Type::INT || expr.ty == Type::DOUBLE => {
                self.text += &format!(" {head}")
            }
            _ => {
                self.text += &format!(" ({head} {}", self.ty(expr.ty));
                match &expr.kind {
                    ExprKind::Literal(_, pieces) => self.pieces(pieces),
                    ExprKind::Statements(body, _) => self.indented(body),
                    _ => {}
                }
                for operand in operands {
                    self.expression(operand);
                }
                self.text += ")";
            }
        }
    }

    /// The name of the operation of `id`, and its operands.
    fn parts(&self, id: ExprId) -> (String, Vec<ExprId>) {
        let (expr, types) = (&self.program.exprs[id], &self.program.types);
        match expr.kind {
            ExprKind::Error => ("error".into(), vec![]),
            ExprKind::Global(global) => (self.global(global), vec![]),
            ExprKind::Local(local) | ExprKind::Literal(local, _) => (self.local(local), vec![]),
            ExprKind::Integer(number) => (
                types.as_integer(expr.ty).map_or(number.into(), |kind| kind.exact(number)).to_string(),
                vec![],
            ),
            ExprKind::Wide(_) => (format!("{:#x}", expr.kind.as_wide().unwrap_or(0)), vec![]),
            ExprKind::Complex(real, imaginary) => ("complex".into(), vec![real, imaginary]),
            ExprKind::Register(name) => (format!("register {}", self.session.text(name)), vec![]),
            ExprKind::Real(real) => (real.to_string(), vec![]),
            ExprKind::Member(base, index) => {
                let name = types.field(self.program.exprs[base].ty, index).name;
                (
                    format!(".{}", name.map_or(index.to_string(), |name| self.session.text(name).into())),
                    vec![base],
                )
            }
            ExprKind::Dereference(x) => ("dereference".into(), vec![x]),
            ExprKind::Load(x) => ("load".into(), vec![x]),
            ExprKind::Address(x) => ("address".into(), vec![x]),
            ExprKind::Decay(x) => ("decay".into(), vec![x]),
            ExprKind::Convert(x) => ("convert".into(), vec![x]),
            ExprKind::Negate(x) => ("negate".into(), vec![x]),
            ExprKind::Not(x) => ("!".into(), vec![x]),
            ExprKind::Arithmetic(operator, x, y) => (operator.symbol().into(), vec![x, y]),
            ExprKind::Compare(operator, x, y) => (operator.symbol().into(), vec![x, y]),
            ExprKind::Logical(operator, x, y) => (operator.symbol().into(), vec![x, y]),
            ExprKind::Offset { pointer, index, stride } => (format!("offset*{stride}"), vec![pointer, index]),
            ExprKind::Distance { left, right, stride } => (format!("distance/{stride}"), vec![left, right]),
            ExprKind::Conditional(x, y, z) => ("?:".into(), vec![x, y, z]),
            ExprKind::Comma(x, y) => (",".into(), vec![x, y]),
            ExprKind::Assign(x, y) => ("=".into(), vec![x, y]),
            ExprKind::Update { place, operator, operand, postfix, .. } => {
                (format!("{}{}=", if postfix { "post" } else { "" }, operator.symbol()), vec![place, operand])
            }
            ExprKind::Call(callee, ref arguments) => ("call".into(), [&[callee], &arguments[..]].concat()),
            ExprKind::Intrinsic(intrinsic, ref arguments) => (format!("{intrinsic:?}"), arguments.to_vec()),
            ExprKind::Statements(_, value) => ("statements".into(), value.into_iter().collect()),
        }
    }
}
