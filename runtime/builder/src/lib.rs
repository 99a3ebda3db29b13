//! Compiles the C library with mcc's driver, and lists its objects and the headers for embedding.
//!
//! This is the build script of `mcc-runtime`. It is a crate so that clippy can check it without running it.
//! It is internal to mcc: its API may change in any release.

use anyhow::{Context, Result, anyhow, bail};
use mcc_driver::{Detail, Files, Level, Options, Stage};
use mcc_source::Colour;
use mcc_target::Isa;
use std::path::{Path, PathBuf};
use std::{env, fs, io, thread};

struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        fs::read(path)
    }
}

/// Reads `include/` and `lib/` of the package being built, and writes to its `OUT_DIR`.
pub fn build() -> Result<()> {
    println!("cargo::rerun-if-changed=include\ncargo::rerun-if-changed=lib");
    let root = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").context("Cargo names the package's folder")?);
    let out = PathBuf::from(env::var_os("OUT_DIR").context("Cargo names the output folder")?);
    write_list(&out.join("headers.rs"), &files_below(&root.join("include"))?)?;
    thread::scope(|scope| {
        let start = |isa| {
            let (root, out) = (&root, &out);
            thread::Builder::new()
                .stack_size(mcc_driver::STACK_BYTES)
                .spawn_scoped(scope, move || build_library(root, out, isa))
        };
        [start(Isa::RV64GC)?, start(Isa::RV64G)?]
            .into_iter()
            .try_for_each(|build| build.join().map_err(|_| anyhow!("the compiler panicked"))?)
    })
}

fn build_library(root: &Path, out: &Path, isa: Isa) -> Result<()> {
    let mut options =
        Options { isa, builtins: false, verify: true, debug: Detail::Frames, ..Options::new(Level::O2) };
    options.language.system_include_dirs.push(root.join("include"));
    (options.language.strict_aliasing, options.language.fp_contract) = (false, false);
    let mut objects = Vec::new();
    for (name, path) in files_below(&root.join("lib"))?.into_iter().filter(|(name, _)| !name.ends_with(".h"))
    {
        let compiled = mcc_driver::compile(&path, Stage::Object, &options, &Disk);
        if let Some(error) = compiled.internal_error {
            bail!("{name}: {error}");
        }
        let messages = || {
            compiled.diagnostics.iter().map(|it| compiled.sources.render(it, Colour::Off)).collect::<String>()
        };
        let object = out.join(format!("{isa}-{}.o", name.replace('/', "-")));
        fs::write(&object, compiled.output.as_ref().with_context(messages)?)?;
        objects.push((name, object));
    }
    write_list(&out.join(format!("{isa}.rs")), &objects)
}

/// Every file below `folder`, with its relative name, sorted by that name.
fn files_below(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.path().is_dir() {
            files.extend(
                files_below(&entry.path())?
                    .into_iter()
                    .map(|(inner, path)| (format!("{name}/{inner}"), path)),
            );
        } else if [".h", ".mc", ".s"].iter().any(|extension| name.ends_with(extension)) {
            files.push((name, entry.path()));
        }
    }
    files.sort();
    Ok(files)
}

/// Writes a Rust slice of names and contents.
fn write_list(list: &Path, files: &[(String, PathBuf)]) -> Result<()> {
    let rows: String =
        files.iter().map(|(name, path)| format!("({name:?}, include_bytes!({path:?})),\n")).collect();
    Ok(fs::write(list, format!("&[\n{rows}]\n"))?)
}
