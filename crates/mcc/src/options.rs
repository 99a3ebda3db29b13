//! How to compile and link. Flags are gathered here, and reconciled only when a compilation starts.

use crate::flags::linking::{Argument, LinkOptions};
use crate::flags::objects::ObjectOptions;
use crate::flags::warnings::UnknownWarnings;
use crate::host::BUILT_IN_HEADERS;
use crate::{Board, Core, Error, Input, InputKind, Result, flags, sysroot};
use mcc_driver::StackProtector;
use mcc_driver::strategy::{Allocator, Backend, Scheduler};
use mcc_driver::{AssemblyKind, Detail, Level, MacroOption};
use mcc_target::{Abi, Isa, System};
use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

const LINUX_MACROS: [&str; 5] = ["__linux__", "__linux", "__gnu_linux__", "__unix__", "__unix"];
const GNU_VERSION_MACROS: [&str; 3] = ["__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__"];

/// What `-std=` names.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Standard {
    /// The value of `__STDC_VERSION__`, which C90 does not have.
    pub version: Option<u32>,
    /// As opposed to GNU's dialect of it.
    pub is_iso: bool,
}

impl Standard {
    const DEFAULT: Standard = Standard { version: Some(201112), is_iso: false };

    fn is_before_c99(self) -> bool {
        self.version < Some(199901)
    }

    /// The keywords of mcc that it lacks. Each has another spelling, such as `__inline`, that always works.
    fn missing_keywords(self) -> Vec<&'static str> {
        let (before_c99, before_c23) = (self.is_before_c99(), !self.is_c23());
        let words = [
            ("asm", self.is_iso),
            ("typeof", self.is_iso && before_c23),
            ("inline", self.is_iso && before_c99),
            ("restrict", before_c99),
        ];
        words.into_iter().filter(|word| word.1).map(|word| word.0).collect()
    }

    fn is_c23(self) -> bool {
        self.version >= Some(202000)
    }

    /// C23 has dropped them.
    fn has_trigraphs(self) -> bool {
        self.is_iso && self.version <= Some(201710)
    }
}

/// The settings of a build, made from the same flags as on the command line. The default is `-O2`.
///
/// Of two flags for one setting the later wins; flags for different settings can come in any order.
#[derive(Clone, Debug)]
pub struct Options {
    /// The settings that a flag changes directly. [`Options::resolve`] adds the rest.
    pub(crate) driver: mcc_driver::Options,
    pub(crate) strategy: Option<Backend>,
    pub(crate) scheduler: Option<Option<&'static Scheduler>>,
    pub(crate) allocator: Option<&'static Allocator>,
    pub(crate) post_scheduler: Option<Option<&'static Scheduler>>,
    /// From `-march=`, which overrides `--target=`.
    pub(crate) architecture: Option<Isa>,
    /// What `-mcpu=` implies, which comes between the two.
    pub(crate) core_architecture: Option<Isa>,
    /// `--no-caches`.
    pub(crate) ignores_caches: bool,
    /// From `-mabi=`.
    pub(crate) abi: Option<&'static Abi>,
    /// From `--target=`.
    pub(crate) system: System,
    /// From the last `-x`.
    pub(crate) assembly_kind: Option<AssemblyKind>,
    /// What that was at each input that has a place among the flags.
    pub(crate) placed_inputs: BTreeMap<PathBuf, Option<AssemblyKind>>,
    /// From `-Wp,`.
    pub(crate) last_macros: Vec<MacroOption>,
    pub(crate) fp_contract: Option<bool>,
    pub(crate) remarks: crate::remarks::Selection,
    pub(crate) standard: Standard,
    /// `-fgnu89-inline` or its opposite, which outrank the standard.
    pub(crate) gnu_inline: Option<bool>,
    /// The version of gcc to claim, if not the usual one.
    pub(crate) gnu_version: Option<[u32; 3]>,
    pub(crate) objects: ObjectOptions,
    pub(crate) unknown_warnings: UnknownWarnings,
    pub(crate) is_hosted: bool,
    pub(crate) sysroot: Option<PathBuf>,
    pub(crate) built_in_headers: bool,
    pub(crate) last_include_dirs: Vec<PathBuf>,
    pub(crate) link: LinkOptions,
    pub(crate) lto: bool,
    pub(crate) verbose_assembly: bool,
    /// `None` leaves it to the terminal.
    pub(crate) colour: Option<bool>,
    pub(crate) jobs: Option<NonZeroUsize>,
    /// Where the relative paths in flags start.
    pub(crate) directory: PathBuf,
    pub(crate) files: Vec<PathBuf>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            driver: mcc_driver::Options::new(Level::default()),
            strategy: None,
            scheduler: None,
            allocator: None,
            post_scheduler: None,
            architecture: None,
            core_architecture: None,
            ignores_caches: false,
            abi: None,
            system: System::Linux,
            assembly_kind: None,
            placed_inputs: BTreeMap::new(),
            last_macros: Vec::new(),
            fp_contract: None,
            remarks: Default::default(),
            standard: Standard::DEFAULT,
            gnu_inline: None,
            gnu_version: None,
            objects: ObjectOptions::default(),
            unknown_warnings: UnknownWarnings::default(),
            is_hosted: true,
            sysroot: None,
            built_in_headers: true,
            last_include_dirs: Vec::new(),
            link: LinkOptions::default(),
            lto: false,
            verbose_assembly: false,
            colour: Some(false),
            jobs: None,
            directory: PathBuf::new(),
            files: Vec::new(),
        }
    }
}

impl Options {
    /// The default settings, changed by `flags`, such as `["-O1", "-I", "include"]`.
    pub fn from_flags(flags: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Options> {
        Options::default().with_flags(flags)
    }

    /// These settings, changed by `flags`.
    pub fn with_flags(mut self, flags: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Options> {
        let mut flags = flags.into_iter().map(|flag| flag.as_ref().to_owned());
        while let Some(flag) = flags.next() {
            if !self.take_flag(&flag, &mut flags)? {
                return Err(Error::usage(format_args!("`{}` is not a compile option", flag.display())));
            }
        }
        Ok(self)
    }

    /// Applies `flag`, taking its value from `rest` if need be, for a caller that has options of its own.
    /// Gives `false`, and takes nothing, if it is not a compile option.
    pub fn take_flag(&mut self, flag: &OsStr, rest: &mut dyn Iterator<Item = OsString>) -> Result<bool> {
        flags::take(self, flag, rest)
    }

    /// Notes that the input at `path` stands here among the flags, which matters to `-x`, `-l` and `-Wl,`.
    /// An input with no such place is read as the last `-x` says, and is linked before all the rest.
    pub fn place_input(&mut self, path: impl Into<PathBuf>) {
        let path = path.into();
        self.placed_inputs.insert(path.clone(), self.assembly_kind);
        self.link.arguments.push(Argument::Input(path));
    }

    /// Says where the result of a link will be put. Nothing is written there, but a linker may record the name.
    pub fn name_output(&mut self, path: impl Into<PathBuf>) {
        self.link.output = Some(path.into());
    }

    /// Gives mcc's own linker a script, as `-T` would; any `-T` takes its place. It may be [text](Input::text).
    pub fn set_linker_script(&mut self, script: Input) {
        self.link.script = Some(script);
    }

    /// Adds the command that runs the system's linker to the messages of a link.
    pub fn show_commands(&mut self) {
        self.link.shows_command = true;
    }

    /// Whether `-l` or `-Wl,` has given the linker something to do, even with no inputs.
    pub fn has_linker_arguments(&self) -> bool {
        self.link.words().next().is_some()
    }

    /// The directory that `--sysroot` named.
    pub fn sysroot(&self) -> Option<&Path> {
        self.sysroot.as_deref()
    }

    /// The board that `--board` named.
    pub fn board(&self) -> Option<Board> {
        self.link.is_for_board.then(|| Board { isa: self.isa() })
    }

    /// The flags with their meanings, as `--help` shows them.
    pub fn help() -> String {
        flags::help()
    }

    /// The compile flags that are accepted and need nothing done, each with the reason. A `*` stands
    /// for any ending.
    pub fn ignored_flags() -> impl Iterator<Item = (&'static str, &'static str)> {
        let rows = flags::ignored::IGNORED.iter();
        rows.flat_map(|&(patterns, reason)| patterns.split_ascii_whitespace().map(move |flag| (flag, reason)))
    }

    /// The core that `-mcpu=` chose, without its caches under `--no-caches`.
    pub fn core(&self) -> Core {
        self.as_timed(&Core(self.driver.core.clone()))
    }

    /// `core` as these options time it.
    pub(crate) fn as_timed(&self, core: &Core) -> Core {
        if self.ignores_caches { core.without_caches() } else { core.clone() }
    }

    /// The files that flags have read: core descriptions and profiles.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The limit that `-j` put on the files or programs worked on at once.
    pub fn jobs(&self) -> Option<NonZeroUsize> {
        self.jobs
    }

    /// Whether text for `stream` should be in colour, by `-fdiagnostics-color=` and the environment.
    pub fn has_colour(&self, stream: &impl IsTerminal) -> bool {
        let is_refused = || env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        // Windows consoles that set no TERM print the escape sequences as text.
        let is_capable = || env::var_os("TERM").is_some_and(|name| name != "dumb");
        self.colour.unwrap_or_else(|| stream.is_terminal() && !is_refused() && is_capable())
    }

    pub(crate) fn isa(&self) -> Isa {
        self.architecture.or(self.core_architecture).unwrap_or(self.driver.isa)
    }

    /// Unless a flag says, floats travel in their own registers if those can hold a double.
    pub(crate) fn abi(&self) -> &'static Abi {
        self.abi.unwrap_or(if self.isa().d { &Abi::LP64D } else { &Abi::LP64 })
    }

    /// Refuses an ABI that the extensions cannot follow.
    pub(crate) fn check_machine(&self) -> Result<()> {
        if self.isa().d || self.abi().is_soft_float() {
            return Ok(());
        }
        Err(Error::usage("`-mabi=lp64d` needs the d extension: add it to `-march=`, or use `-mabi=lp64`"))
    }

    pub(crate) fn output_path(&self) -> &Path {
        self.link.output.as_deref().unwrap_or(Path::new("a.out"))
    }

    /// The kind of assembly that `-x` has said the input at `path` is.
    pub(crate) fn assembly_kind_of(&self, path: &Path) -> Option<AssemblyKind> {
        self.placed_inputs.get(path).copied().unwrap_or(self.assembly_kind)
    }

    /// Whether `input` seems to be assembly for RARS or Venus, and would not be read as that.
    pub fn lacks_course_flag(&self, input: &Input) -> bool {
        let is_plain =
            matches!(AssemblyKind::of(input.path()), Some(AssemblyKind::Plain | AssemblyKind::Preprocessed));
        is_plain
            && !self.driver.assembler.is_for_course
            && self.board().is_none()
            && input.read().is_ok_and(|text| mcc_asm::is_for_course(&text))
    }

    /// What `input` holds, by `-x` or else by its own account.
    pub(crate) fn kind_of(&self, input: &Input) -> Result<InputKind> {
        if self.assembly_kind_of(input.path()).is_some() { Ok(InputKind::MachineCode) } else { input.kind() }
    }

    /// The strategy, with the phases that flags replace.
    pub(crate) fn backend(&self) -> Backend {
        let mut backend = self.strategy.unwrap_or(Backend::for_level(self.driver.level));
        backend.scheduler = self.scheduler.unwrap_or(backend.scheduler);
        backend.allocator = self.allocator.unwrap_or(backend.allocator);
        backend.post_scheduler = self.post_scheduler.unwrap_or(backend.post_scheduler);
        backend
    }

    pub(crate) fn resolve(&self) -> mcc_driver::Options {
        let mut options = self.driver.clone();
        options.backend = self.backend();
        options.extras = mcc_catalogue::EXTRAS;
        (options.isa, options.abi) = (self.isa(), self.abi());
        options.language.macros.splice(0..0, options.machine_macros());
        self.objects.resolve(&mut options, self.sysroot.is_some(), self.is_hosted);
        if options.debug != Detail::None
            && let Ok(directory) = std::env::current_dir()
        {
            options.source_directory = directory.to_string_lossy().into_owned();
        }

        let language = &mut options.language;
        language.fp_contract = self.fp_contract.unwrap_or(!self.standard.is_iso);
        language.warnings.before_c99 = self.standard.is_before_c99();
        language.gnu_inline = self.has_gnu_inline();
        language.plain_words = self.standard.missing_keywords();
        language.is_c23 = self.standard.is_c23();
        language.is_iso = self.standard.is_iso;
        language.trigraphs = self.standard.has_trigraphs();
        language.unchecked_warnings = self.unknown_warnings.errors(language.warnings);
        // The built-in headers follow, for those that a compiler supplies, such as stddef.h.
        let roots = self.sysroot.iter().filter(|_| self.built_in_headers);
        language.system_include_dirs.extend(roots.flat_map(|root| sysroot::include_dirs(root)));
        language.system_include_dirs.extend(self.built_in_headers.then(|| BUILT_IN_HEADERS.into()));
        language.system_include_dirs.extend_from_slice(&self.last_include_dirs);
        language.macros.extend_from_slice(&self.last_macros);
        // They come first, so that the user's `-U` can remove them.
        let overridden =
            ["__CHAR_UNSIGNED__", "__STDC_VERSION__", "__STDC_HOSTED__", "__riscv_cmodel_medany"];
        let removals = overridden.map(|name| MacroOption::Undefine(name.into()));
        language
            .macros
            .splice(0..0, removals.into_iter().chain(self.implied_macros().map(MacroOption::Define)));
        if self.system == System::Bare {
            language.macros.splice(0..0, LINUX_MACROS.map(|name| MacroOption::Undefine(name.into())));
        }
        for (name, number) in GNU_VERSION_MACROS.into_iter().zip(self.gnu_version.into_iter().flatten()) {
            let change =
                [MacroOption::Undefine(name.into()), MacroOption::Define(format!("{name}={number}"))];
            language.macros.splice(0..0, change);
        }
        options
    }

    fn has_gnu_inline(&self) -> bool {
        self.gnu_inline.unwrap_or(self.standard.is_before_c99())
    }

    /// The macros that tell a program about these settings.
    fn implied_macros(&self) -> impl Iterator<Item = String> {
        let (is_linux, level) = (self.system == System::Linux, self.driver.level);
        let macros = [
            (self.standard.is_iso, "__STRICT_ANSI__"),
            // ISO C leaves these two names to the program.
            (is_linux && !self.standard.is_iso, "linux"),
            (is_linux && !self.standard.is_iso, "unix"),
            (self.has_gnu_inline(), "__GNUC_GNU_INLINE__"),
            (!self.has_gnu_inline(), "__GNUC_STDC_INLINE__"),
            (level == Level::O0 || !self.driver.inlines, "__NO_INLINE__"),
            (!self.driver.language.signed_char, "__CHAR_UNSIGNED__"),
            (self.driver.stack_protector == StackProtector::Buffers, "__SSP__"),
            (self.driver.stack_protector == StackProtector::Strong, "__SSP_STRONG__=3"),
            (self.driver.stack_protector == StackProtector::All, "__SSP_ALL__=2"),
            (level != Level::O0, "__OPTIMIZE__"),
            (level == Level::Os, "__OPTIMIZE_SIZE__"),
            (self.link.has_threads, "_REENTRANT"),
        ];
        let switches = macros.into_iter().filter(|(is_defined, _)| *is_defined).map(|(_, name)| name.into());
        let version = self.standard.version.map(|version| format!("__STDC_VERSION__={version}L"));
        let hosted = format!("__STDC_HOSTED__={}", u8::from(self.is_hosted));
        switches.chain(version).chain([hosted]).chain(self.objects.macros())
    }
}
