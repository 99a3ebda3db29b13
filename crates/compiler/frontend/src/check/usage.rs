//! Warnings about variables that are never used, or are read before they are set.
//!
//! A read is suspect if no write comes before it in the text. A later write in
//! the same loop clears it, as an earlier iteration may have run that write,
//! unless the write is computed from the read itself, as in `sum += x`. So the
//! warning is given only where it is right.

use super::Checker;
use crate::Warning;
use crate::tree::{ExprId, ExprKind, Label, LocalId};
use mcc_source::{Diagnostic, Name};

/// What the text so far does with a local variable.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub is_register: bool,
    /// The register that it is in as an operand of an `asm`.
    pub register: Option<Name>,
    pub is_constexpr: bool,
    pub mentioned: bool,
    pub written: bool,
    pub is_addressed: bool,
    /// Whether it is a parameter that looks like an array.
    pub is_written_as_array: bool,
    /// Its value, if it is `const` with a constant initialiser.
    pub constant: Option<ExprId>,
    may_be_unused: bool,
    /// A suspect read, and the outermost loop around it.
    early_read: Option<(ExprId, Option<Label>)>,
}

impl Checker<'_, '_> {
    pub(super) fn note_declaration(&mut self, local: LocalId, is_register: bool, may_be_unused: bool) {
        let function = self.body();
        function.usage[local] = Usage { is_register, may_be_unused, ..Usage::default() };
    }

    pub(super) fn note_read(&mut self, place: ExprId) {
        let (ExprKind::Local(local), Some(function)) = (&self.exprs[place].kind, &mut self.function) else {
            return;
        };
        let usage = &mut function.usage[*local];
        if !usage.written
            && usage.register.is_none()
            && !self.mode.unevaluated
            && self.types.is_scalar(self.exprs[place].ty)
        {
            usage.early_read.get_or_insert((place, function.outermost_loop));
        }
    }

    /// Notes that `place` is assigned, or that its address escapes.
    pub(super) fn note_write(&mut self, place: ExprId) {
        if let ExprKind::Member(whole, _) = self.exprs[place].kind {
            return self.note_write(whole);
        }
        let (ExprKind::Local(local), Some(function)) = (&self.exprs[place].kind, &mut self.function) else {
            return;
        };
        let usage = &mut function.usage[*local];
        usage.written = true;
        // Nodes are numbered in the order of the text, so a read in this very assignment is not before `place`.
        usage.early_read.take_if(|&mut (read, repeated_by)| {
            read < place && repeated_by.is_some() && repeated_by == function.outermost_loop
        });
    }

    pub(super) fn check_usage(&mut self) {
        let Some(function) = &self.function else { return };
        for (id, local) in &function.locals {
            let (Some(name), usage) = (local.name, function.usage[id]) else { continue };
            match usage.early_read {
                // A `goto` may run the text in any order.
                Some((read, _)) if function.labels.has_no_gotos() => {
                    let message = format!("{} is used before it is initialised", self.quote(name));
                    let warning = Diagnostic::warning(self.span(read), message)
                        .with_label(local.span, "give it a value here");
                    self.session.warn(Warning::Uninitialised, warning);
                }
                _ if !usage.mentioned && !usage.may_be_unused => {
                    let message = format!("the variable {} is never used", self.quote(name));
                    self.session.warning(Warning::UnusedVariable, local.span, message);
                }
                _ => {}
            }
        }
    }
}
