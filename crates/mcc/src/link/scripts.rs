//! Finding and reading the linker scripts that the flags name.

use crate::compile::Dependency;
use crate::flags::linker::{Named, Request};
use crate::{Error, Input, Options, Output, Result};
use mcc_link::Script;
use std::path::{Path, PathBuf};

/// Reads the scripts of `request` into its settings, and adds the files and directories that they name.
/// Every file that is read becomes a dependency of `output`.
pub(super) fn read(request: &mut Request, options: &Options, output: &mut Output) -> Result<()> {
    if request.scripts.is_empty() {
        return Ok(());
    }
    let mut script = Script::default();
    for input in &request.scripts {
        let directories = [&request.library_dirs[..], &directories_of(&script, options)].concat();
        let mut load = |name: &Path| {
            let path = find(name, &directories, options);
            let bytes = Input::file(&path).read()?.into_owned();
            output.dependencies.push(Dependency { path: path.clone(), is_system: false });
            Ok::<_, Error>((path.display().to_string(), bytes))
        };
        let (name, text) = match input.in_memory() {
            Some(text) => (input.path().display().to_string(), text.to_vec()),
            None => load(input.path())?,
        };
        let mut include = |name: &str| {
            load(name.as_ref())
                .map_err(|_| "it is not a readable file, here or in a `-L` directory".to_owned())
        };
        script.read(&name, text, &mut include).map_err(|error| super::own::explain(&error.into(), false))?;
    }
    request.library_dirs.extend(directories_of(&script, options));
    for name in &script.files {
        let file = match name.strip_prefix("-l") {
            Some(library) => Named::Library(library.into()),
            None => Named::File(find(name.as_ref(), &request.library_dirs, options)),
        };
        request.files.push((file, false));
    }
    request.settings.script = Some(script.into());
    Ok(())
}

/// A leading `=` stands for the sysroot.
fn directories_of(script: &Script, options: &Options) -> Vec<PathBuf> {
    let path = |name: &String| match name.strip_prefix('=') {
        Some(rest) => options.sysroot().unwrap_or("/".as_ref()).join(rest.trim_start_matches('/')),
        None => options.directory.join(name),
    };
    script.directories.iter().map(path).collect()
}

/// Looks in the current directory, and then in `directories`.
fn find(name: &Path, directories: &[PathBuf], options: &Options) -> PathBuf {
    let mut places =
        [&options.directory].into_iter().chain(directories).map(|directory| directory.join(name));
    places.find(|path| path.is_file()).unwrap_or_else(|| options.directory.join(name))
}
