//! What a debugger wants to know of how a program was written, and the typed tree has no use for.

use crate::types::{EnumId, RecordId, Type};
use cranelift_entity::SecondaryMap;
use mcc_source::{Name, Span};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The checker's notes. A declaration is known by the span of its name.
#[derive(Default)]
pub struct Spelling {
    /// The name and type of each typedef.
    pub typedefs: BTreeMap<Span, (Name, Type)>,
    /// For a declaration whose specifiers name a typedef, that typedef.
    pub typedef_uses: FxHashMap<Span, Span>,
    /// The declaration of each field.
    pub members: SecondaryMap<RecordId, Vec<Span>>,
    /// Each enumeration, and where it is defined.
    pub enums: Vec<(Type, Span)>,
    pub enumerators: SecondaryMap<EnumId, Vec<(Name, i128)>>,
    /// Every block and `for` statement.
    pub scopes: Vec<Span>,
}
