//! Linking with mcc's own linker and the built-in library.

use super::library::{Extent, Library};
use super::{Object, Placement, Purpose, read_object, scripts, thin_archive};
use crate::flags::linker::{Named, Request};
use crate::queries::LINKER_VERSION;
use crate::{Error, ErrorKind, Input, Options, Output, Report, Result};
use clap_lex::OsStrExt;
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};

/// The names for `-l` that always mean the built-in library, whatever a `-L` directory holds.
const BUILT_IN: [&str; 2] = ["c", "m"];

/// The names that mean it if no `-L` directory has such a library. They are parts of glibc, or come with gcc.
const PARTS_OF_BUILT_IN: [&str; 6] = ["pthread", "dl", "rt", "util", "atomic", "gcc"];

/// A file as the linker gets it.
struct Part<'a> {
    name: Cow<'a, str>,
    bytes: Cow<'a, [u8]>,
    is_whole_archive: bool,
}

pub(super) fn link(
    objects: &[Object],
    mut request: Request,
    purpose: Purpose,
    options: &Options,
) -> Result<Output> {
    let mut output = Output::default();
    if request.prints_version {
        output.reports.push(Report::printed(version(&request)));
        if request.links_nothing || (objects.is_empty() && request.files.is_empty()) {
            return Ok(output);
        }
    }
    scripts::read(&mut request, options, &mut output)?;
    if options.link.is_linker_alone && request.files.is_empty() {
        return Err(Error::usage("no input files"));
    }
    let parts = gather(objects, &request, &mut output)?;
    let inputs: Vec<_> =
        parts.iter().map(|part| mcc_link::Input { name: &part.name, bytes: &part.bytes }).collect();
    let library = Library::new(extent_of_library(&request, options), &inputs, options)?;
    let mut settings = request.settings.clone();
    settings.whole_archives = (0..parts.len()).filter(|&position| parts[position].is_whole_archive).collect();
    if purpose == Purpose::Measuring {
        (settings.strip, settings.flat_binary) = (mcc_link::Strip::Nothing, Some(false));
    }

    let attempt = |settings: &mcc_link::Options| {
        let linked = catch_unwind(|| {
            let mut reports = mcc_link::Reports::default();
            let wanted = (request.map.is_some() || request.prints_memory_usage).then_some(&mut reports);
            let rebuild = |name: &str| library.rebuilt(name);
            Ok::<_, mcc_link::Errors>((
                mcc_link::link_in_full(&inputs, &library.members, &rebuild, settings, wanted)?,
                reports,
            ))
        });
        linked.map_err(|panic| Error::from_panic(&*panic, "the linker"))
    };
    let mut linked = attempt(&settings)?;
    if let Err(errors) = &linked
        && let [mcc_link::Error::Undefined { symbol, .. }] = &errors.0[..]
        && settings.entry_symbol() == Some(symbol)
        && let Some((entry, place)) = other_entry(symbol, &request, options)
        && let second = attempt(&mcc_link::Options { entry, ..settings })?
        && (second.is_ok() || request.places_sections())
    {
        output.messages += &format!("warning: `{symbol}` is not defined, so the program starts at {place}\n");
        linked = second;
    }
    let (bytes, reports) = linked.map_err(|errors| explain(&errors, objects.iter().any(has_private_main)))?;
    output.bytes = bytes;
    output.reports.extend(request.map.map(|path| Report { path, text: reports.map }));
    if request.prints_memory_usage {
        output.reports.push(Report::printed(reports.memory_usage));
    }
    if let Some(path) = request.rule {
        let given = objects.iter().filter(|object| object.is_on_disk).map(|object| &object.origin);
        let text =
            rule(options.output_path(), given.chain(output.dependencies.iter().map(|file| &file.path)));
        output.reports.push(Report { path, text });
    }
    Ok(output)
}

/// What `-v` prints, and `--verbose` with the script. Scripts that edit it look for the rules, as GNU `ld` has them.
fn version(request: &Request) -> String {
    if !request.prints_script || !request.scripts.is_empty() {
        return format!("{LINKER_VERSION}\n");
    }
    let (rule, script) = ("=".repeat(50), request.settings.built_in_script());
    format!("{LINKER_VERSION}\nThe built-in script:\n{rule}\n{script}{rule}\n")
}

/// Where to start if the entry point is `missing`, and how to say so. GNU `ld` only warns of that, and
/// build systems count on it when they try `-nostartfiles`.
fn other_entry(
    missing: &str,
    request: &Request,
    options: &Options,
) -> Option<(mcc_link::Entry, &'static str)> {
    let link = &options.link;
    if request.has_fatal_warnings {
        None
    } else if request.places_sections() || link.is_linker_alone {
        Some((mcc_link::Entry::FirstCode, "its first code"))
    } else {
        let can_start_at_main = missing == "_start" && link.no_start_files && !link.no_default_libraries;
        can_start_at_main.then(|| (mcc_link::Entry::Symbol("main".into()), "`main`, which must not return"))
    }
}

/// Puts the objects and the files that flags name in order. The latter become dependencies of `output`.
fn gather<'a>(objects: &'a [Object], request: &Request, output: &mut Output) -> Result<Vec<Part<'a>>> {
    let part = |object: &'a Object, is_whole_archive| Part {
        name: object.name.as_str().into(),
        bytes: object.contents.bytes.as_slice().into(),
        is_whole_archive,
    };
    let (mut placement, mut parts) = (Placement::new(objects), Vec::new());
    let mut libraries = BTreeSet::new();
    for &(ref file, is_whole_archive) in &request.files {
        let path = match file {
            Named::Input(path) => {
                parts.extend(placement.take(path).map(|object| part(object, is_whole_archive)));
                continue;
            }
            Named::File(path) => path.clone(),
            // This linker searches every archive until the end, so one mention is enough.
            Named::Library(name) => match find_library(name, request)? {
                Some(path) if libraries.insert((name, is_whole_archive)) => path,
                _ => continue,
            },
        };
        let read = read_object(&Input::file(&path))?;
        output.dependencies.extend(read.dependencies);
        parts.push(Part {
            name: path.display().to_string().into(),
            bytes: read.bytes.into(),
            is_whole_archive,
        });
    }
    parts.splice(..0, placement.rest().into_iter().map(|object| part(object, false)));
    for part in &mut parts {
        if let Some((whole, members)) = thin_archive::fill(Path::new(&*part.name), &part.bytes)? {
            part.bytes = whole.into();
            output.dependencies.extend(members);
        }
    }
    Ok(parts)
}

/// The archive that `-lNAME` (`libNAME.a`) or `-l:NAME` (`NAME`) stands for, or `None` for the built-in library.
fn find_library(name: &OsStr, request: &Request) -> Result<Option<PathBuf>> {
    if BUILT_IN.iter().any(|known| name == *known) {
        return Ok(None);
    }
    let with_ending = |ending: &str| OsString::from_iter([OsStr::new("lib"), name, OsStr::new(ending)]);
    let find = |file: &OsStr| {
        request.library_dirs.iter().map(|directory| directory.join(file)).find(|path| path.is_file())
    };
    let file = name.strip_prefix(":").map_or_else(|| with_ending(".a"), OsString::from);
    let found = find(&file);
    if found.is_some() || PARTS_OF_BUILT_IN.iter().any(|known| name == *known) {
        return Ok(found);
    }
    let advice = match find(&with_ending(".so")) {
        Some(shared) => {
            format!("there is only `{}`, and a shared library needs `--sysroot`", shared.display())
        }
        None => format!("name the directory that holds `{}` with `-L`", file.display()),
    };
    Err(Error::input(format_args!("cannot find `-l{}`: {advice}", name.display())))
}

fn library_flags(request: &Request) -> impl Iterator<Item = &OsStr> {
    request.files.iter().filter_map(|(file, _)| match file {
        Named::Library(name) => Some(name.as_os_str()),
        _ => None,
    })
}

/// Whether each `-l` is an archive in a `-L` directory, so that none can mean a library of the system's.
pub(super) fn finds_every_library(request: &Request) -> bool {
    library_flags(request).all(|name| matches!(find_library(name, request), Ok(Some(_))))
}

/// Whether nothing but the built-in library will refer to the symbols of the inputs.
pub(super) fn adds_only_library(request: &Request) -> bool {
    !request.names_symbols()
        && !request.files.iter().any(|(file, _)| matches!(file, Named::File(_)))
        && library_flags(request).all(|name| matches!(find_library(name, request), Ok(None)))
}

/// All of the built-in library, unless the flags leave it out and do not ask for it back.
fn extent_of_library(request: &Request, options: &Options) -> Extent {
    let is_built_in_support =
        |name: &OsStr| (name == "gcc" || name == "atomic") && matches!(find_library(name, request), Ok(None));
    if !options.link.no_default_libraries || library_flags(request).any(|name| name == "c") {
        Extent::All
    } else if library_flags(request).any(|name| name == "m") {
        Extent::Mathematics
    } else if library_flags(request).any(is_built_in_support) {
        Extent::SupportRoutines
    } else {
        Extent::Nothing
    }
}

/// A rule for make, which says that `target` depends on `files`.
fn rule<'a>(target: &Path, files: impl Iterator<Item = &'a PathBuf>) -> String {
    let quote =
        |path: &Path| path.to_string_lossy().replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$");
    let files: String = files.map(|file| format!(" \\\n  {}", quote(file))).collect();
    format!("{}:{files}\n", quote(target))
}

pub(super) fn explain(errors: &mcc_link::Errors, has_private_main: bool) -> Error {
    const HELP: &str = "help: define `int main(void)`, or make only an object with `-c`";
    const IN_ASSEMBLY: &str = "help: `main` is defined but private to its file; in assembly add `.globl main`, and in C remove `static`";
    let message = |error: &mcc_link::Error| match error {
        mcc_link::Error::Undefined { symbol, .. } if symbol == "main" => {
            format!("error: undefined symbol `main`\n{}\n", if has_private_main { IN_ASSEMBLY } else { HELP })
        }
        _ => format!("error: {error}\n"),
    };
    Error::rendered(ErrorKind::Input, &errors.0.iter().map(message).collect::<String>())
}

fn has_private_main(object: &Object) -> bool {
    use object::{Object as _, ObjectSymbol};
    let file = object::File::parse(&object.contents.bytes[..]);
    file.is_ok_and(|file| file.symbol_by_name("main").is_some_and(|main| main.is_local()))
}
