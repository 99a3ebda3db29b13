//! Room on the stack for variable-length arrays and `alloca`, and the jumps that meet their scopes.
//!
//! A *region* runs from the declaration of a name with a variably modified type, or with a cleanup, to the end of its
//! block. Regions nest, and no jump may enter one. Each has a variable for its *depth*: the bytes that
//! the frame has, besides its fixed part, while control is in the region. An array is placed just past
//! the depth of the enclosing region, and that depth is restored at the end of the block and at every
//! label that a jump out of the region leads to.
//!
//! What `alloca` gives lasts until the return, so it deepens every region that is open.

use super::Checker;
use super::declarator::Declared;
use super::scope::Binding;
use crate::operator::Arithmetic;
use crate::syntax::ast::Word;
use crate::tree::{ExprId, ExprKind, Intrinsic, Label, LocalId, Stmt};
use crate::types::{STACK_ALIGNMENT, Type};
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use mcc_source::{Diagnostic, Span};

/// An enclosing region has a lower number. `None` stands for the whole function.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Region(u32);
entity_impl!(Region);

struct RegionData {
    outer: Option<Region>,
    /// That of the nearest array, in this region or one around it.
    depth: Option<LocalId>,
    /// How many variables with a cleanup are in scope.
    cleanups: usize,
    /// The name that starts it.
    span: Span,
}

/// The regions of one function.
#[derive(Default)]
pub struct Regions {
    all: PrimaryMap<Region, RegionData>,
    pub current: Option<Region>,
    /// The depth outside every array's region, if something allocates.
    base: Option<LocalId>,
    of_label: SecondaryMap<Label, Option<Region>>,
    /// The target, the source and the text of each jump.
    jumps: Vec<(Label, Option<Region>, Span)>,
    /// Whether some computed `goto` is in an array's region.
    has_computed_exit: bool,
}

impl Regions {
    /// Notes that `label` is here.
    pub fn place(&mut self, label: Label) {
        self.of_label[label] = self.current;
    }

    /// Notes a jump from here.
    pub fn jump(&mut self, label: Label, span: Span) {
        self.jump_from(self.current, label, span);
    }

    pub fn jump_from(&mut self, source: Option<Region>, label: Label, span: Span) {
        self.jumps.push((label, source, span));
    }

    /// Notes a computed `goto` from here.
    pub fn jump_anywhere(&mut self) {
        self.has_computed_exit |= self.depth(self.current) != self.base;
    }

    /// Starts a region, with a `depth` of its own if it starts with an array.
    pub fn open(&mut self, depth: Option<LocalId>, span: Span) {
        let (depth, cleanups) =
            (depth.or_else(|| self.all[self.current?].depth), self.cleanups(self.current));
        self.current = Some(self.all.push(RegionData { outer: self.current, depth, cleanups, span }));
    }

    /// Starts the region of a variable that has a cleanup.
    pub fn open_for_cleanup(&mut self, span: Span) {
        self.open(None, span);
        self.all[self.current.expect("it has just been opened")].cleanups += 1;
    }

    fn cleanups(&self, region: Option<Region>) -> usize {
        region.map_or(0, |region| self.all[region].cleanups)
    }

    /// How many cleanups are due at each label.
    pub fn cleanups_at_labels(&self) -> SecondaryMap<Label, usize> {
        self.of_label.iter().map(|(label, &region)| (label, self.cleanups(region))).collect()
    }

    fn depth(&self, region: Option<Region>) -> Option<LocalId> {
        region.and_then(|region| self.all[region].depth).or(self.base)
    }

    /// `region`, and those around it.
    fn around(&self, region: Option<Region>) -> impl Iterator<Item = Region> + '_ {
        std::iter::successors(region, |&region| self.all[region].outer)
    }
}

impl Checker<'_, '_> {
    /// Declares a variable-length array. Its variable holds the address of its first element.
    pub(super) fn declare_variable_array(&mut self, word: Word, declared: &Declared) -> Option<Stmt> {
        let (ty, span) = (declared.ty, word.span);
        let pointer = self.types.pointer_to(self.types.element(ty)?);
        let (local, depth) =
            (self.add_local(Some(word.name), pointer, span)?, self.add_local(None, Type::SIZE, span)?);
        self.declare_unique(word, Binding::VariableArray(local, ty));
        self.note_declaration(local, false, declared.attributes.unused);

        let alignment = self.types.alignment(ty).max(declared.attributes.alignment.unwrap_or(1));
        let size = self.size_of(ty, span);
        let size = self.with_number(Arithmetic::Add, size, alignment.saturating_sub(STACK_ALIGNMENT));
        let deeper = self.depth_past(size);
        let deeper = self.set_local(depth, deeper, span);
        let mut address = self.move_stack(deeper);
        if alignment > STACK_ALIGNMENT {
            let number = self.convert(address, Type::SIZE);
            address = self.round_up(number, alignment);
        }
        self.body().regions.open(Some(depth), span);
        let size = self.size_of(ty, span);
        let address = self.allocation(true, size, address, span);
        Some(Stmt::Expr(self.set_local(local, address, span)))
    }

    /// `alloca(size)`
    pub(super) fn allocate_until_return(&mut self, size: ExprId, span: Span) -> ExprId {
        let Some(saved) = self.add_local(None, Type::SIZE, span) else {
            return self.node(ExprKind::Error, Type::VOID_POINTER, span);
        };
        // The size comes first, as it may itself allocate.
        let (first, size) = (self.set_local(saved, size, span), self.get_local(saved, span));
        let mut deeper = self.depth_past(size);
        let regions = &self.body().regions;
        let open = regions.around(regions.current).filter_map(|region| regions.all[region].depth);
        let mut depths: Vec<LocalId> = open.chain(regions.base).collect();
        depths.dedup();
        let mut steps = vec![Stmt::Expr(first)];
        for depth in depths {
            steps.push(Stmt::Expr(self.set_local(depth, deeper, span)));
            deeper = self.get_local(depth, span);
        }
        let (size, address) = (self.get_local(saved, span), self.move_stack(deeper));
        let address = self.allocation(false, size, address, span);
        self.node(ExprKind::Statements(Box::new(Stmt::Block(steps)), Some(address)), Type::VOID_POINTER, span)
    }

    /// `address`, which in an instrumented build is shown to the checker as that of `size` new bytes.
    fn allocation(&mut self, is_array: bool, size: ExprId, address: ExprId, span: Span) -> ExprId {
        if !self.session.options.instruments {
            return address;
        }
        let kind = ExprKind::Intrinsic(Intrinsic::Allocation { is_array }, [size, address].into());
        self.node(kind, self.ty(address), span)
    }

    /// The depth that leaves room for `size` more bytes here.
    fn depth_past(&mut self, size: ExprId) -> ExprId {
        let span = self.span(size);
        if self.body().regions.base.is_none() {
            self.body().regions.base = self.add_local(None, Type::SIZE, span);
        }
        let regions = &self.body().regions;
        let depth = regions.depth(regions.current).expect("there is a base");
        let (depth, size) = (self.get_local(depth, span), self.round_up(size, STACK_ALIGNMENT));
        self.arithmetic(Arithmetic::Add, depth, size, span)
    }

    fn round_up(&mut self, value: ExprId, alignment: u64) -> ExprId {
        let sum = self.with_number(Arithmetic::Add, value, alignment - 1);
        self.with_number(Arithmetic::And, sum, !(alignment - 1))
    }

    fn with_number(&mut self, operator: Arithmetic, value: ExprId, number: u64) -> ExprId {
        let span = self.span(value);
        let number = self.integer(number as i64, Type::SIZE, span);
        self.arithmetic(operator, value, number, span)
    }

    fn move_stack(&mut self, depth: ExprId) -> ExprId {
        let kind = ExprKind::Intrinsic(Intrinsic::MoveStack, [depth].into());
        self.node(kind, Type::VOID_POINTER, self.span(depth))
    }

    /// What frees the arrays that are not in `region` or around it.
    fn release(&mut self, region: Option<Region>, span: Span) -> Option<ExprId> {
        let depth = self.body().regions.depth(region)?;
        let depth = self.get_local(depth, span);
        Some(self.move_stack(depth))
    }

    /// Checks a block in a scope of its own, and frees its arrays at its end.
    pub(super) fn block(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Stmt) -> Stmt {
        let outer = self.body().regions.current;
        let (body, allocates) = self.in_scope(|this| {
            let body = this.with_lifetimes(|this| {
                let (body, regions) = (work(this), &this.body().regions);
                if regions.cleanups(regions.current) > regions.cleanups(outer) {
                    Stmt::Guarded(Box::new(body))
                } else {
                    body
                }
            });
            let regions = &this.body().regions;
            (body, regions.depth(regions.current) != regions.depth(outer))
        });
        match allocates.then(|| self.release(outer, Span::new(span.end - 1, span.end))).flatten() {
            Some(release) => Stmt::Block(vec![body, Stmt::Expr(release)]),
            None => body,
        }
    }

    /// The `body` of the function, which starts at depth 0.
    pub(super) fn with_base_depth(&mut self, body: Stmt, span: Span) -> Stmt {
        let Some(base) = self.body().regions.base else { return body };
        let zero = self.integer(0, Type::SIZE, span);
        Stmt::Block(vec![Stmt::Expr(self.set_local(base, zero, span)), body])
    }

    /// Refuses the jumps that enter a region. Returns what frees the arrays that the others leave.
    pub(super) fn check_jumps(&mut self, function: Span) -> SecondaryMap<Label, Option<ExprId>> {
        let mut releases = SecondaryMap::new();
        for (label, source, span) in std::mem::take(&mut self.body().regions.jumps) {
            let regions = &self.body().regions;
            let target = regions.of_label[label];
            if let Some(entered) = target
                && regions.around(source).find(|&region| region <= entered) != target
            {
                let declaration = regions.all[entered].span;
                let has_cleanup = regions.cleanups(target) > regions.cleanups(regions.all[entered].outer);
                let what = if has_cleanup { "variable with a `cleanup`" } else { "variable-length array" };
                let error = Diagnostic::error(span, format!("this jumps into the scope of a {what}"));
                self.session.report(error.with_label(declaration, "the jump passes this declaration"));
            } else if regions.depth(source) != regions.depth(target) {
                releases[label] = self.release(target, span);
            }
        }
        if self.body().regions.has_computed_exit {
            for label in self.body().labels.addressed.clone() {
                let target = self.body().regions.of_label[label];
                releases[label] = self.release(target, function);
            }
        }
        releases
    }
}
