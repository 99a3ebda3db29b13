//! Programs on disk, with the files beside them that say how to build and run them.

use crate::host::{plain_text, read_bounded};
use crate::{Error, Input, Options, Result, RunOptions, Streams};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// One source file, or a folder of sources that holds `expected.out`.
///
/// | Beside `NAME.mc` | In a folder | Holds |
/// |---|---|---|
/// | `NAME.out` | `expected.out` | The expected standard output |
/// | `NAME.status` | `status` | The expected exit status, if not 0; 128 plus the number of a fatal signal |
/// | `NAME.in` | `in` | Standard input |
/// | `NAME.args` | `args` | Arguments, quoted as in a shell |
/// | `NAME.flags` | `flags` | More compile options; their paths start at the program's folder |
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    path: PathBuf,
    is_folder: bool,
    sources: Vec<PathBuf>,
}

const EXPECTED_OUTPUT: &str = "expected.out";

impl Program {
    /// Every program at or below `paths`, in a fixed order. Hidden files and folders are passed over.
    pub fn find(paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<Vec<Program>> {
        let (mut programs, mut seen) = (Vec::new(), BTreeSet::new());
        for path in paths {
            search(path.as_ref(), &mut seen, &mut programs)?;
        }
        Ok(programs)
    }

    /// The source file or the folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The last part of the path, without a file's extension.
    pub fn name(&self) -> String {
        let path = fs::canonicalize(&self.path).ok().filter(|_| self.path.file_name().is_none());
        let path = path.as_ref().unwrap_or(&self.path);
        let name = if self.is_folder { path.file_name() } else { path.file_stem() };
        name.unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The files to compile.
    pub fn inputs(&self) -> Vec<Input> {
        self.sources.iter().map(Input::file).collect()
    }

    /// The sources, and the files beside them that say how to build, run and check it, if they are there.
    pub fn files(&self) -> Vec<PathBuf> {
        let companions = ["flags", "args", "in", "out", "status"].map(|extension| self.companion(extension));
        self.sources.iter().cloned().chain(companions.into_iter().filter(|path| path.is_file())).collect()
    }

    /// `options` with the program's own flags added.
    pub fn options(&self, options: &Options) -> Result<Options> {
        let options = Options { directory: self.directory().into(), ..options.clone() };
        let place = || format!("in `{}`:\n", self.companion("flags").display());
        options.with_flags(self.flags()?).map_err(|error| error.after(&place()))
    }

    /// `options` with the program's own name, arguments, input and folder.
    pub fn run_options(&self, options: &RunOptions) -> Result<RunOptions> {
        Ok(RunOptions {
            name: self.name().into(),
            arguments: self.words("args")?.into_iter().map(Into::into).collect(),
            streams: Streams::Captured(self.read("in")?.unwrap_or_default()),
            directory: Some(Path::new(".").join(self.directory())),
            ..options.clone()
        })
    }

    pub(crate) fn directory(&self) -> &Path {
        if self.is_folder { &self.path } else { self.path.parent().unwrap_or(Path::new("")) }
    }

    /// The compile options, whose paths start at [`Program::directory`].
    pub(crate) fn flags(&self) -> Result<Vec<String>> {
        Ok(self.is_folder.then(|| "-I.".into()).into_iter().chain(self.words("flags")?).collect())
    }

    pub(crate) fn expected_status(&self) -> Result<Option<u8>> {
        let Some(text) = self.text("status")? else { return Ok(None) };
        text.trim()
            .parse()
            .map(Some)
            .map_err(|_| self.malformed("status", "must hold one number from 0 to 255"))
    }

    /// The path of the companion file with this extension.
    pub(crate) fn companion(&self, extension: &str) -> PathBuf {
        match extension {
            "out" if self.is_folder => self.path.join(EXPECTED_OUTPUT),
            _ if self.is_folder => self.path.join(extension),
            _ => self.path.with_extension(extension),
        }
    }

    /// The bytes of a companion file, if it exists.
    pub(crate) fn read(&self, extension: &str) -> Result<Option<Vec<u8>>> {
        let path = self.companion(extension);
        match read_bounded(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            result => result.map(Some).map_err(|error| Error::unreadable(&path, &error)),
        }
    }

    fn text(&self, extension: &str) -> Result<Option<String>> {
        let text = self.read(extension)?.map(|bytes| String::from_utf8(plain_text(bytes)));
        text.transpose().map_err(|_| self.malformed(extension, "is not UTF-8"))
    }

    fn words(&self, extension: &str) -> Result<Vec<String>> {
        let text = self.text(extension)?.unwrap_or_default();
        shlex::split(&text).ok_or_else(|| self.malformed(extension, "has a quote that is never closed"))
    }

    fn malformed(&self, extension: &str, problem: &str) -> Error {
        Error::input(format_args!("`{}` {problem}", self.companion(extension).display()))
    }
}

fn search(path: &Path, seen: &mut BTreeSet<PathBuf>, programs: &mut Vec<Program>) -> Result<()> {
    let unreadable = |error| Error::unreadable(path, &error);
    let real_path = fs::canonicalize(path).map_err(unreadable)?;
    let is_folder = real_path.is_dir();
    // A link may lead back to a folder above it, but two links to one source are two programs.
    if !seen.insert(if is_folder { real_path } else { path.into() }) {
        return Ok(());
    }
    if !is_folder {
        programs.push(Program { path: path.into(), is_folder, sources: vec![path.into()] });
        return Ok(());
    }
    let entries = fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> = entries.map_err(unreadable)?;
    entries.retain(|entry| !entry.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b"."));
    entries.sort();
    if path.join(EXPECTED_OUTPUT).is_file() {
        entries.retain(|entry| has_extension(entry, &["mc", "c", "s", "S", "asm", "ir", "mir"]));
        programs.push(Program { path: path.into(), is_folder, sources: entries });
        return Ok(());
    }
    for entry in entries.iter().filter(|entry| entry.is_dir() || is_main_source(entry)) {
        search(entry, seen, programs)?;
    }
    Ok(())
}

/// Assembly and IR beside a source of the same name are what mcc made of it.
fn is_main_source(path: &Path) -> bool {
    let is_generated = || ["mc", "c"].iter().any(|extension| path.with_extension(extension).exists());
    has_extension(path, &["mc", "c", "S", "asm"])
        || (has_extension(path, &["s", "ir", "mir"]) && !is_generated())
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|actual| extensions.iter().any(|extension| actual == *extension))
}
