//! Ties a finished assembly [`Unit`] to its source: label names, lines and DWARF 4.
//!
//! | Module | Makes |
//! |---|---|
//! | `code`, `names` | A function's instructions in order, with labels between them; readable label names |
//! | `lines`, `line_table` | The `.loc` items; `.debug_line` from those items |
//! | `frames` | `.debug_frame`, and `.eh_frame` for unwinding at run time |
//! | `values`, `variables` | Where each SSA value is; from that, where each variable is |
//! | `info`, `types`, `scopes`, `calls` | `.debug_info`, with its location and range lists |
//! | `document` | The compilation unit that holds those entries and lists |
//! | `section` | The bytes of any of those sections, with addresses still symbolic |
//!
//! It runs after the last pass and adds only items that take no room, so it cannot change the code.
//! The linker shortens code, so every address is a label and every length a difference of two.
//! gimli writes the entries and lists. Its line and frame writers need lengths as numbers, so those
//! two small formats are written here.

mod arguments;
mod calls;
mod code;
mod document;
mod frames;
mod info;
mod line_table;
mod lines;
mod location;
mod names;
mod operations;
mod scopes;
mod section;
mod types;
mod values;
mod variables;

pub use line_table::{LINE_SECTION, add_line_table};

use code::Code;
use mcc_asm::frames::Table;
use mcc_asm::{Item, SymbolId, Unit};
use mcc_ir::debug::Description;
use mcc_mir::Module;
use mcc_source::SourceMap;
use rustc_hash::FxHashMap;

/// How much a debugger is told. Each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Nothing.
    #[default]
    None,
    /// How to find each function's caller.
    Frames,
    /// The source line of each instruction, and the inlined calls that led to it.
    Lines,
    /// Functions, types and variables.
    Full,
}

/// What [`annotate`] is to add, and what it needs for that.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// How much to describe.
    pub detail: Detail,
    /// Whether to describe the frames to the running program too, at any detail.
    pub unwind_tables: bool,
    /// Whether people will read the unit. Then it gets lines and label names at any detail.
    pub is_read: bool,
    /// Whether the code of different lines may be mixed.
    pub is_optimised: bool,
    /// The files that the spans refer to.
    pub sources: &'a SourceMap,
    /// The declarations, for [`Detail::Full`].
    pub descriptions: &'a [Description],
    /// The main source file.
    pub file: &'a str,
    /// Where relative file names start.
    pub directory: &'a str,
}

impl Request<'_> {
    /// Whether there is anything to add.
    pub fn is_needed(&self) -> bool {
        self.is_read || self.unwind_tables || self.detail > Detail::None
    }
}

/// Annotates `unit`, which [`mcc_emit::to_unit`] has made from `module` with tags.
/// Before it becomes an object, [`add_line_table`] must encode its lines.
pub fn annotate(unit: &mut Unit, module: &Module, request: Request) {
    let homes = sections_by_symbol(unit);
    let mut files = lines::Files::new(request.sources);
    let mut frame_tables = Vec::new();
    if request.detail >= Detail::Frames {
        frame_tables.push(Table::Debug);
    }
    if request.unwind_tables {
        frame_tables.push(Table::Unwind);
    }
    let mut frames = Vec::new();
    let has_inlined = || module.functions.iter().any(|function| !function.inlined_calls.is_empty());
    let needs_info = request.detail == Detail::Full || (request.detail == Detail::Lines && has_inlined());
    let mut info = needs_info.then(|| info::Info::new(unit, module, request, &mut files));
    for function in &module.functions {
        let name = &module.symbols[function.symbol].name;
        let section = homes[&unit.symbol(name)];
        if request.is_read {
            names::name_labels(unit, section, function, name);
        }
        let routine = info.as_ref().and_then(|info| info.routine(function));
        let Some(mut code) = Code::new(unit, section, function, routine.map(|(_, routine)| routine)) else {
            continue;
        };
        if request.is_read || request.detail >= Detail::Lines {
            lines::mark(&mut code, &mut files, request);
        }
        if !frame_tables.is_empty() {
            frames.push(frames::describe(&mut code));
        }
        if let Some(info) = info.as_mut().filter(|_| routine.is_some() || request.detail == Detail::Lines) {
            info.add_function(&mut code, &mut files);
        }
        code.finish();
    }
    unit.source_files = files.into_names();
    if !frames.is_empty() {
        for table in frame_tables {
            let section = table.write(unit, &frames);
            unit.sections.push(section);
        }
    }
    if let Some(info) = info {
        info.finish(unit);
    }
}

/// The index of the section that defines each symbol.
fn sections_by_symbol(unit: &Unit) -> FxHashMap<SymbolId, usize> {
    let first_symbol = |items: &[Item]| {
        items.iter().find_map(|item| if let Item::Symbol(symbol) = *item { Some(symbol) } else { None })
    };
    let sections = unit.sections.iter().enumerate();
    sections.filter_map(|(index, section)| Some((first_symbol(&section.items)?, index))).collect()
}
