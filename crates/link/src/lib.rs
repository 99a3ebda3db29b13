//! The static linker of mcc (internal).
//!
//! [`link`] turns RV64 ELF objects and archives into an executable, from bytes to bytes:
//!
//! | Step | Module | Job |
//! |---|---|---|
//! | 1 | `resolve` | Load the objects, and the archive members that they need; give each name one definition |
//! | 2 | `collect` | Keep the sections that `_start` can reach |
//! | 3 | `layout` | Order the sections and give them addresses |
//! | 4 | `relax` | Shorten calls and address computations, and lay out again |
//! | 5 | `output` | Copy the sections, apply their relocations (`patch`), add the symbol table |
//!
//! It knows nothing of C and touches no files. Thread-local storage is refused, and unwinding
//! tables are dropped.

mod collect;
mod error;
mod layout;
mod output;
mod patch;
mod program;
mod read;
mod relax;
mod relocation;
mod resolve;

pub use error::{Error, Errors, Reference};

/// An object or an archive.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    /// The name that messages use.
    pub name: &'a str,
    /// The contents.
    pub bytes: &'a [u8],
}

/// Links `inputs` into a static executable that starts at `_start`.
///
/// Every object in `inputs` is loaded. A member of an archive, or of `library`, is loaded only if
/// it defines a symbol that is needed; the order of objects and archives does not matter, except
/// that the first archive to offer a symbol supplies it. Any definition in `inputs` silently
/// replaces one in `library`.
///
/// The linker defines `__global_pointer$`, `_end`, `_edata`, `__bss_start`, `_etext`,
/// `__executable_start`, and `__init_array_start` and `__init_array_end` with their `preinit` and
/// `fini` counterparts. It uses `gp` only if the program refers to `__global_pointer$`, which
/// start-up code does in order to set that register.
///
/// A section named `.mcc.*` is read as a list of records, each starting with an eight-byte
/// relocated address. Records about code that was dropped are dropped with it.
pub fn link(inputs: &[Input], library: &[Input]) -> Result<Vec<u8>, Errors> {
    let mut program = resolve::load(inputs, library)?;
    let provided = layout::provide_symbols(&mut program);
    let entry = collect::keep_reachable(&mut program)?;
    let mut layout = layout::Layout::new(&program, provided);
    relax::relax(&mut program, &mut layout)?;
    Ok(output::write(&program, &layout, entry)?)
}
