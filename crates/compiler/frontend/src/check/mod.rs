//! Type checking: the syntax tree in, the typed tree out.
//!
//! One walk resolves names, applies C's conversions and folds constants as it
//! builds each node, so "is this a constant expression?" is a look at one node.
//! Whatever is wrong gets the error type, which silences the errors that would follow from it.

mod assembly;
mod assignment;
mod atomic;
mod builtin;
mod call;
mod complex;
mod constant;
mod convert;
mod declaration;
mod declarator;
mod expression;
mod format;
mod formulas;
mod function;
mod globals;
mod initialiser;
mod interrupt;
mod labels;
mod library;
mod lifetimes;
mod literals;
mod member;
mod mistakes;
mod naked;
mod old_style;
mod operators;
mod scope;
mod specifiers;
mod stack;
mod statement;
mod static_data;
mod switch;
mod table;
mod tags;
mod usage;
mod variable_size;
mod variadic;

pub use builtin::is_known_builtin;

use crate::limits;
use crate::session::Session;
use crate::spelling::Spelling;
use crate::syntax::{PREDECLARED_TYPES, ast};
use crate::tree::{Expr, ExprId, ExprKind, Global, GlobalId, Program};
use crate::types::{Integer, Type, Types};
use cranelift_entity::PrimaryMap;
use function::FunctionState;
use mcc_source::{Diagnostic, Name, Span};
use rustc_hash::FxHashMap;
use scope::{Binding, Scopes};

/// Checks a translation unit. The result is meaningful only if no error was reported.
pub fn check(unit: &ast::Unit, session: &mut Session<'_>) -> Program {
    let signed_char = session.options.signed_char;
    let mut checker = Checker {
        session,
        unit,
        types: Types::new(signed_char),
        exprs: PrimaryMap::with_capacity(unit.exprs.len() * 2),
        globals: PrimaryMap::new(),
        scopes: Scopes::default(),
        spelling: Spelling::default(),
        linked: FxHashMap::default(),
        strings: FxHashMap::default(),
        constant_globals: FxHashMap::default(),
        file_assembly: Vec::new(),
        format_faults: Default::default(),
        is_in_dead_branch: false,
        assembly_words: Vec::new(),
        checked_early: None,
        function: None,
        mode: Mode::default(),
        pending_sizes: Vec::new(),
        in_prototype: false,
        postponed_lengths: 0,
        depth: 0,
        too_deep: false,
        initialised_bytes: 0,
    };
    checker.predeclare();
    for &item in &unit.items {
        checker.statement(item);
    }
    checker.finish_globals();
    checker.note(|spelling| {
        let is_scope =
            |it: &&ast::Stmt| matches!(it.kind, ast::StmtKind::Block(_) | ast::StmtKind::For { .. });
        spelling.scopes.extend(unit.stmts.values().filter(is_scope).map(|statement| statement.span));
    });
    Program {
        types: checker.types,
        exprs: checker.exprs,
        globals: checker.globals,
        spelling: checker.spelling,
        file_assembly: checker.file_assembly,
        format_faults: checker.format_faults,
    }
}

/// What the expression being checked is for.
#[derive(Clone, Copy, Default)]
struct Mode {
    /// Only its type matters, as under `sizeof`.
    unevaluated: bool,
    /// A constant is wanted, so a `const` variable stands for its value, as in gcc and clang.
    folds_variables: bool,
    /// Only a constant will do, so no answer can wait for the optimiser.
    needs_constant: bool,
    /// It initialises a static object, so a compound literal is static too.
    is_static: bool,
}

impl Mode {
    /// That of a static object's initialiser.
    const STATIC: Mode =
        Mode { unevaluated: false, folds_variables: true, needs_constant: true, is_static: true };
}

struct Checker<'a, 's> {
    session: &'a mut Session<'s>,
    unit: &'a ast::Unit,
    types: Types,
    exprs: PrimaryMap<ExprId, Expr>,
    globals: PrimaryMap<GlobalId, Global>,
    scopes: Scopes,
    spelling: Spelling,
    /// Every name with linkage, in scope or not.
    linked: FxHashMap<Name, GlobalId>,
    /// Equal string literals share an object.
    strings: FxHashMap<(Type, Box<[u8]>), GlobalId>,
    /// The initial values of `const` scalars.
    constant_globals: FxHashMap<GlobalId, ExprId>,
    file_assembly: Vec<mcc_ir::Assembly>,
    format_faults: rustc_hash::FxHashMap<ExprId, mcc_ir::checks::Check>,
    /// Whether a constant condition keeps the statement being checked from running.
    is_in_dead_branch: bool,
    /// The names in the text of inline assembly, which may be those of functions and variables.
    assembly_words: Vec<Name>,
    /// An initialiser that has been checked already, to give its variable a type.
    checked_early: Option<(ast::ExprId, ExprId)>,
    function: Option<FunctionState>,
    mode: Mode,
    /// See [`variable_size`].
    pending_sizes: Vec<ExprId>,
    /// Whether a parameter list is being checked, in which no length is evaluated.
    in_prototype: bool,
    /// Counts the lengths in parameter lists that a definition has to evaluate.
    postponed_lengths: usize,
    depth: usize,
    too_deep: bool,
    initialised_bytes: u64,
}

impl Checker<'_, '_> {
    /// Declares the built-in names in a scope around the file's, so that a program may reuse them.
    fn predeclare(&mut self) {
        let [boolean, variadic_list, signed_wide, unsigned_wide] = PREDECLARED_TYPES;
        for (name, binding) in [
            (boolean, Binding::Typedef(Type::BOOL)),
            (variadic_list, Binding::Typedef(Type::VOID_POINTER)),
            (signed_wide, Binding::Typedef(Type::integer(Integer::Int128))),
            (unsigned_wide, Binding::Typedef(Type::integer(Integer::UnsignedInt128))),
            ("false", Binding::Constant(0, Type::BOOL)),
            ("true", Binding::Constant(1, Type::BOOL)),
            ("nullptr", Binding::Constant(0, Type::VOID_POINTER)),
        ] {
            let name = self.session.names.intern(name.as_bytes());
            self.scopes.ordinary.declare(ast::Word { name, span: Span::NONE }, binding);
        }
        self.scopes.open();
    }

    /// Makes a note for a debugger, if those are wanted.
    fn note(&mut self, write: impl FnOnce(&mut Spelling)) {
        if self.session.options.describe {
            write(&mut self.spelling);
        }
    }

    fn node(&mut self, kind: ExprKind, ty: Type, span: Span) -> ExprId {
        self.exprs.push(Expr { kind, ty, span })
    }

    fn ty(&self, expr: ExprId) -> Type {
        self.exprs[expr].ty
    }

    fn span(&self, expr: ExprId) -> Span {
        self.exprs[expr].span
    }

    /// Stands in for an expression whose fault has been reported.
    fn invalid(&mut self, span: Span) -> ExprId {
        self.node(ExprKind::Error, Type::ERROR, span)
    }

    fn any_invalid(&self, exprs: &[ExprId]) -> bool {
        exprs.iter().any(|&expr| self.ty(expr).is_error())
    }

    fn reject(&mut self, span: Span, message: impl Into<String>) -> ExprId {
        self.reject_with(Diagnostic::error(span, message))
    }

    fn reject_with(&mut self, error: Diagnostic) -> ExprId {
        let span = error.span;
        self.session.report(error);
        self.invalid(span)
    }

    /// `ty` in backquotes.
    fn show(&self, ty: Type) -> String {
        format!("`{}`", self.types.show(ty, &self.session.names))
    }

    /// `name` in backquotes.
    fn quote(&self, name: Name) -> String {
        format!("`{}`", self.session.text(name))
    }

    fn in_mode<T>(&mut self, mode: Mode, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.mode, mode);
        let result = work(self);
        self.mode = outer;
        result
    }

    fn unevaluated<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.in_mode(Mode { unevaluated: true, ..Mode::default() }, work)
    }

    fn in_scope<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.open();
        let outer =
            self.function.as_ref().map(|function| (function.regions.current, function.labels.local.len()));
        let result = work(self);
        if let (Some(function), Some((region, local_labels))) = (&mut self.function, outer) {
            function.regions.current = region;
            function.labels.local.truncate(local_labels);
        }
        self.scopes.close();
        result
    }

    /// Runs `work` one level deeper, unless that is past the limit.
    fn deeper<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == limits::TREE_DEPTH {
            if !std::mem::replace(&mut self.too_deep, true) {
                self.session.over_limit(
                    span,
                    "operators or statements are nested too deeply",
                    limits::TREE_DEPTH,
                );
            }
            return None;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }
}
