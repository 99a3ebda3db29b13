//! From sources, objects and archives to an executable.

use crate::compile::{self, Dependency};
use crate::{Error, ErrorKind, Input, InputKind, Options, Output, Result, Stage, parallel};
use clap_lex::OsStrExt;
use object::{Object as _, ObjectSymbol};
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::panic::catch_unwind;

/// Compiles the sources among `inputs`, and links everything with the built-in library into a
/// static executable.
pub fn build(inputs: &[Input], options: &Options) -> Result<Output> {
    link_with(&objects(inputs, options)?, options, &options.link.for_linker())
}

/// An object or an archive, ready to link.
pub(crate) struct Object {
    name: String,
    pub contents: Output,
}

/// Compiles or reads each input and each `-l` library. A failure does not hide the messages of the others.
pub(crate) fn objects(inputs: &[Input], options: &Options) -> Result<Vec<Object>> {
    let mut libraries = Vec::new();
    for name in &options.link.libraries {
        match find_library(name, options) {
            Ok(library) => libraries.push(library),
            // The built-in library has the routines that gcc's code usually calls.
            Err(_) if name == "gcc" => {}
            Err(error) => return Err(error),
        }
    }
    let lto = options.lto || options.backend().allocator.needs_whole_program();
    let mut units: Vec<(InputKind, Vec<Input>)> = Vec::new();
    for input in inputs.iter().chain(&libraries) {
        let kind = input.kind()?;
        match units.iter_mut().find(|unit| lto && kind == InputKind::Source && unit.0 == kind) {
            Some((_, sources)) => sources.push(input.clone()),
            None => units.push((kind, vec![input.clone()])),
        }
    }
    let whole_program = lto && options.link.built_in_library && units.len() == 1;
    let results = parallel::map(&units, options.jobs, |(kind, inputs)| {
        let contents = match kind {
            InputKind::Source => compile::module(inputs, Stage::Object, options, whole_program)?,
            InputKind::MachineCode => compile::module(inputs, Stage::Object, options, false)?,
            InputKind::Object | InputKind::Executable => read_object(&inputs[0])?,
        };
        let names: Vec<_> = inputs.iter().map(|input| input.path().to_string_lossy()).collect();
        Ok::<_, Error>(Object { name: names.join("+"), contents })
    })?;
    let Some(worst) = results.iter().filter_map(|result| Some(result.as_ref().err()?.kind())).max() else {
        return results.into_iter().collect();
    };
    let text =
        |result: Result<Object>| result.map_or_else(|error| format!("{error}\n"), |it| it.contents.messages);
    Err(Error::rendered(worst, &results.into_iter().map(text).collect::<String>()))
}

fn read_object(input: &Input) -> Result<Output> {
    let dependency =
        input.in_memory().is_none().then(|| Dependency { path: input.path().into(), is_system: false });
    Ok(Output {
        bytes: input.read()?.into_owned(),
        dependencies: Vec::from_iter(dependency),
        ..Output::default()
    })
}

/// `-lNAME` is `libNAME.a`, and `-l:NAME` is `NAME`.
fn find_library(name: &OsStr, options: &Options) -> Result<Input> {
    let archive = || OsString::from_iter([OsStr::new("lib"), name, OsStr::new(".a")]);
    let file = name.strip_prefix(":").map_or_else(archive, OsString::from);
    let found =
        options.link.library_dirs.iter().map(|directory| directory.join(&file)).find(|path| path.is_file());
    found.map(Input::file).ok_or_else(|| {
        let (name, file) = (name.display(), file.display());
        Error::input(format_args!("cannot find `-l{name}`: name the directory that holds `{file}` with `-L`"))
    })
}

/// Every name that the built-in library defines or uses. A program's own `malloc` must also serve `strdup`.
pub(crate) fn library_names(options: &Options) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    // Linking reports a library that did not compile.
    let library = mcc_runtime::library(options.isa().c).unwrap_or_default();
    for file in library.iter().flat_map(|&(_, bytes)| object::File::parse(bytes)) {
        let shared = file.symbols().filter(ObjectSymbol::is_global);
        names.extend(shared.flat_map(|symbol| symbol.name().map(String::from)));
    }
    names
}

/// Links a program that is only to be measured. Counts are by function, so it keeps its symbols.
pub(crate) fn link(objects: &[Object], options: &Options) -> Result<Output> {
    link_with(
        objects,
        options,
        &mcc_link::Options { strip: mcc_link::Strip::Nothing, ..options.link.for_linker() },
    )
}

fn link_with(objects: &[Object], options: &Options, settings: &mcc_link::Options) -> Result<Output> {
    if options.sysroot.is_some() && options.link.built_in_library {
        return Err(Error::usage(
            "code for another C library cannot be linked with mcc's; compile with `-c`, and link with that library's gcc",
        ));
    }
    let inputs: Vec<_> =
        objects.iter().map(|it| mcc_link::Input { name: &it.name, bytes: &it.contents.bytes }).collect();
    let library =
        if options.link.built_in_library { mcc_runtime::library(options.isa().c) } else { Ok(&[][..]) };
    let library = library.map_err(|fault| {
        Error::internal(format_args!("this mcc could not compile its own C library:\n{fault}"))
    })?;
    let library: Vec<_> = library.iter().map(|&(name, bytes)| mcc_link::Input { name, bytes }).collect();
    let parts = || objects.iter().map(|object| &object.contents);
    let messages: String = parts().map(|part| part.messages.as_str()).collect();
    let linked = catch_unwind(|| mcc_link::link(&inputs, &library, settings));
    let linked = linked.map_err(|panic| Error::from_panic(&*panic, "the linker"))?;
    Ok(Output {
        bytes: linked.map_err(|errors| explain(&errors).after(&messages))?,
        messages,
        dependencies: parts().flat_map(|part| part.dependencies.clone()).collect(),
        fallbacks: parts().map(|part| part.fallbacks).sum(),
        fallen_back: parts().flat_map(|part| part.fallen_back.clone()).collect(),
        study: None,
    })
}

fn explain(errors: &mcc_link::Errors) -> Error {
    const HELP: &str = "help: define `int main(void)`, or make only an object with `-c`";
    let message = |error: &mcc_link::Error| match error {
        mcc_link::Error::Undefined { symbol, .. } if symbol == "main" => {
            format!("error: undefined symbol `main`\n{HELP}\n")
        }
        _ => format!("error: {error}\n"),
    };
    Error::rendered(ErrorKind::Input, &errors.0.iter().map(message).collect::<String>())
}
