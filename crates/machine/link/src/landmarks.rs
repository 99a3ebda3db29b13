//! The symbols that the linker defines, because only it knows where things begin and end.

use crate::program::{Part, Program, Symbol, SymbolId, Value};
use object::elf;
use rustc_hash::FxHashSet;

/// An address that is known only once everything is laid out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Landmark<'a> {
    Base,
    Start(Part),
    End(Part),
    /// The ends of the section that has this name.
    SectionStart(&'a [u8]),
    SectionEnd(&'a [u8]),
    GlobalPointer,
}

/// These are in every executable's symbol table, where debuggers and profilers look for them.
const ALWAYS: &[(&str, Landmark)] = &[
    ("__global_pointer$", Landmark::GlobalPointer),
    ("__executable_start", Landmark::Base),
    ("_etext", Landmark::End(Part::Code)),
    ("_edata", Landmark::End(Part::SmallData)),
    ("__bss_start", Landmark::Start(Part::SmallZero)),
    ("_end", Landmark::End(Part::Zero)),
];

/// These are defined only for a program that mentions them.
const ON_DEMAND: &[(&str, Landmark)] = &[
    ("__ehdr_start", Landmark::Base),
    ("__preinit_array_start", Landmark::Start(Part::PreinitArray)),
    ("__preinit_array_end", Landmark::End(Part::PreinitArray)),
    ("__init_array_start", Landmark::Start(Part::InitArray)),
    ("__init_array_end", Landmark::End(Part::InitArray)),
    ("__fini_array_start", Landmark::Start(Part::FiniArray)),
    ("__fini_array_end", Landmark::End(Part::FiniArray)),
    ("__rela_dyn_start", Landmark::Start(Part::Pointers)),
    ("__rela_dyn_end", Landmark::End(Part::Pointers)),
    ("etext", Landmark::End(Part::Code)),
    ("__etext", Landmark::End(Part::Code)),
    ("__DATA_BEGIN__", Landmark::Start(Part::Data)),
    ("__SDATA_BEGIN__", Landmark::Start(Part::SmallData)),
    ("edata", Landmark::End(Part::SmallData)),
    ("__BSS_END__", Landmark::End(Part::Zero)),
    ("end", Landmark::End(Part::Zero)),
];

/// Defines the linker's own symbols, where no input has. The layout gives them their values.
pub fn provide<'a>(program: &mut Program<'a>) -> Vec<(SymbolId, Landmark<'a>)> {
    for (name, _) in ALWAYS {
        program.global(name.as_bytes());
    }
    let mut provided = Vec::new();
    for &(name, landmark) in ALWAYS.iter().chain(ON_DEMAND) {
        provided.extend(define(program, name.as_bytes(), landmark));
    }
    if program.options.position_independent {
        provided.extend(define(program, b"_DYNAMIC", Landmark::Start(Part::Dynamic)));
    }
    bracket_sections(program, &mut provided);
    provided
}

/// Defines `name` if something mentions it and nothing defines it.
fn define<'a>(
    program: &mut Program,
    name: &[u8],
    landmark: Landmark<'a>,
) -> Option<(SymbolId, Landmark<'a>)> {
    let id = *program.globals.get(name)?;
    let symbol = &mut program.symbols[id];
    if symbol.value != Value::Undefined {
        return None;
    }
    *symbol = Symbol { info: elf::STB_GLOBAL | elf::STT_NOTYPE, value: Value::Landmark(0), ..*symbol };
    Some((id, landmark))
}

/// Defines `__start_NAME` and `__stop_NAME` around each section whose name is an identifier. A program
/// walks from one to the other, so such a section stays even though nothing names its contents.
fn bracket_sections<'a>(program: &mut Program<'a>, provided: &mut Vec<(SymbolId, Landmark<'a>)>) {
    let mut walked = FxHashSet::default();
    for id in program.sections.keys() {
        let (name, part) = (program.sections[id].name, program.sections[id].part);
        let is_identifier = name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if !is_identifier || !part.holds_program() || !crate::classify::keeps_its_name(&program.sections[id])
        {
            continue;
        }
        for (prefix, landmark) in
            [("__start_", Landmark::SectionStart(name)), ("__stop_", Landmark::SectionEnd(name))]
        {
            if let Some(definition) = define(program, &[prefix.as_bytes(), name].concat(), landmark) {
                provided.push(definition);
                walked.insert(name);
            }
        }
        program.sections[id].retained |= walked.contains(name);
    }
}
