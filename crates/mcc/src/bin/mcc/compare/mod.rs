//! `mcc compare`: the matrix from the command line, and its results as tables, JSON, CSV or a page.

mod markdown;
mod tables;

use crate::{arguments, output, usage};
use anyhow::Result;
use clap::Args;
use mcc::compare::{self, Comparison, Measurement, Settings, Variant};
use mcc::{Core, Input, InputKind, Options, Program};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(Args)]
pub struct Compare {
    /// Programs, or folders of them, as for `mcc test`; an executable is a variant of the one program
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,
    /// The strategies, or `all` or `none` [default: all; only `default` beside other compilers]
    #[arg(long = "strategy", alias = "strategies", value_name = "NAME,...", value_delimiter = ',')]
    strategies: Vec<String>,
    /// The register counts: N, N:M for integer and floating-point, or `all`
    #[arg(long = "regs", value_name = "N,...", value_delimiter = ',', default_value = "all")]
    registers: Vec<String>,
    /// The cores, by name or file, or `all`; also spelt -mcpu= [default: u74]
    #[arg(long, value_name = "CORE,...", value_delimiter = ',')]
    cores: Vec<PathBuf>,
    /// Add mcc with more flags, as in 'fast=-O3 -march=rv64gc_zba'
    #[arg(long, value_name = "NAME=FLAGS", value_parser = named)]
    flags: Vec<(String, String)>,
    /// Add another version of the one program's source
    #[arg(long = "source", value_name = "NAME=FILE", value_parser = named)]
    sources: Vec<(String, String)>,
    /// Add another compiler, as in 'gcc=riscv64-linux-gnu-gcc -O2 -static'
    #[arg(long = "compiler", value_name = "NAME=COMMAND", value_parser = named)]
    compilers: Vec<(String, String)>,
    /// Add an executable, or a folder with one named after each program
    #[arg(long, value_name = "NAME=PATH", value_parser = named)]
    prebuilt: Vec<(String, String)>,
    /// The variant that ratios refer to [default: the first]
    #[arg(long, value_name = "NAME")]
    base: Option<String>,
    /// Also measure how far each strategy's blocks are from their best orders
    #[arg(long)]
    optimal: bool,
    /// Also show in which functions and loops each variant differs from the base
    #[arg(long = "where", group = "format")]
    locates: bool,
    /// Print JSON
    #[arg(long, group = "format")]
    json: bool,
    /// Print CSV, a line for each measurement
    #[arg(long, group = "format")]
    csv: bool,
    /// Print the means as a Markdown table
    #[arg(long, group = "format")]
    markdown: bool,
    /// Write one page of plots and figures, for a browser
    #[arg(long, value_name = "OUT", group = "format")]
    html: Option<PathBuf>,
    /// Fail a run that takes longer
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = arguments::seconds)]
    timeout: Duration,
    /// Fail a run of more than N instructions
    #[arg(long, value_name = "N")]
    max_instructions: Option<u64>,
}

fn named(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once('=').filter(|(name, _)| !name.contains(' ')).ok_or("start it with a name and `=`")?;
    Ok((name.into(), value.into()))
}

impl Compare {
    pub fn execute(self, options: Options, guard: output::Guard) -> Result<u8> {
        let is_executable = |path: &&PathBuf| Input::file(path).kind() == Ok(InputKind::Executable);
        let (executables, sources): (Vec<_>, Vec<_>) = self.paths.iter().partition(is_executable);
        // With no source, the first executable stands for the program, and may have its `.in` and `.args`.
        let programs = Program::find(if sources.is_empty() { &executables[..1] } else { &sources })?;
        let is_file = |(_, path): &(String, String)| Path::new(path).is_file();
        if programs.len() > 1 && (!executables.is_empty() || self.prebuilt.iter().any(is_file)) {
            return Err(usage(
                "an executable can stand for only one program; for several, use `--prebuilt NAME=FOLDER`",
            ));
        }
        if programs.len() > 1 && !self.sources.is_empty() {
            return Err(usage("`--source` gives another version of one program, but there are several"));
        }
        let mut settings = Settings::default();
        settings.options = options;
        settings.variants = self.variants(&executables, !sources.is_empty())?;
        if self.locates && settings.variants.len() < 2 {
            return Err(usage(
                "`--where` needs two variants; add one with `--flags`, `--source` or `--compiler`",
            ));
        }
        settings.cores = self.cores()?;
        (settings.optimal, settings.locates) = (self.optimal, self.locates);
        settings.timeout = self.timeout;
        settings.max_instructions = self.max_instructions;
        if let Some(path) = &self.html {
            let prebuilt = self.prebuilt.iter().chain(&self.sources).map(|(_, path)| path.into());
            let named = self.paths.iter().chain(&self.cores).cloned().chain(prebuilt);
            guard.and(named).and_programs(&programs).check(path)?;
        }

        let bar =
            output::progress_bar(programs.len() * settings.variants.len() * settings.cores.len().max(1))?;
        let comparison = compare::run(&programs, &settings, || bar.inc(1));
        bar.finish_and_clear();
        let comparison = comparison?;
        let mut seen = BTreeSet::new();
        comparison
            .results
            .iter()
            .map(|it| &it.messages)
            .filter(|&it| seen.insert(it))
            .for_each(output::remark);
        match &self.html {
            Some(path) => output::write_product(path, comparison.html().as_bytes(), output::Mode::Data)?,
            None => output::print(self.format(&comparison)?)?,
        }
        Ok(report_failures(&comparison.results))
    }

    fn variants(&self, executables: &[&PathBuf], has_sources: bool) -> Result<Vec<Variant>> {
        let mut others = Vec::new();
        for (name, flags) in &self.flags {
            others.push(Variant::flags(name, flags)?);
        }
        others.extend(self.sources.iter().map(|(name, path)| Variant::source(name, path)));
        for (name, command) in &self.compilers {
            others.push(Variant::compiler(name, command)?);
        }
        others.extend(self.prebuilt.iter().map(|(name, path)| Variant::prebuilt(name, path)));
        others.extend(executables.iter().map(|&path| Variant::prebuilt(&path.to_string_lossy(), path)));

        let all = || mcc::strategies().into_iter().map(|strategy| strategy.name);
        let names: Vec<&str> = match self.strategies.as_slice() {
            [] if !has_sources => Vec::new(),
            [] if others.is_empty() => all().collect(),
            [] => all().take(1).collect(),
            [name] if name == "all" => all().collect(),
            [name] if name == "none" => Vec::new(),
            names => names.iter().map(String::as_str).collect(),
        };
        let mut variants = Vec::new();
        for registers in &self.registers {
            for name in &names {
                variants.push(Variant::strategy(name, registers)?);
            }
        }
        variants.extend(others);
        if let Some(base) = &self.base {
            let index = variants.iter().position(|variant| variant.name() == base);
            let index = index
                .ok_or_else(|| usage(format!("`--base` names `{base}`, which is not being compared")))?;
            variants[..=index].rotate_right(1);
        }
        Ok(variants)
    }

    fn cores(&self) -> mcc::Result<Vec<Core>> {
        match self.cores.as_slice() {
            [name] if name == Path::new("all") => Core::built_in_names().map(Core::load).collect(),
            names => names.iter().map(Core::load).collect(),
        }
    }

    fn format(&self, comparison: &Comparison) -> Result<String> {
        if self.json {
            return Ok(serde_json::to_string_pretty(comparison)? + "\n");
        }
        if self.markdown {
            return Ok(markdown::table(&comparison.means));
        }
        if self.csv {
            let mut writer = csv::Writer::from_writer(Vec::new());
            for mut result in comparison.results.iter().cloned() {
                for name in [&mut result.program, &mut result.variant, &mut result.core] {
                    // A spreadsheet would take it for a formula.
                    if name.starts_with(['=', '+', '-', '@', '\t', '\r']) {
                        name.insert(0, '\'');
                    }
                }
                writer.serialize(result)?;
            }
            return Ok(String::from_utf8(writer.into_inner()?)?);
        }
        let mut text = tables::all(comparison);
        for Measurement { program, core, difference, .. } in &comparison.results {
            if let Some(difference) = difference {
                text += &format!("\n{program} on {core}\n{difference}");
            }
        }
        Ok(text)
    }
}

/// Prints each different failure of a program once, and gives the exit status.
fn report_failures(results: &[Measurement]) -> u8 {
    let failures: Vec<_> =
        results.iter().filter_map(|result| Some((result, result.error.as_ref()?))).collect();
    for alike in failures.chunk_by(|a, b| (&a.0.program, a.1) == (&b.0.program, b.1)) {
        let (Measurement { program, variant, registers, core, .. }, error) = alike[0];
        let registers =
            registers.as_ref().map(|count| format!(" with {count} registers")).unwrap_or_default();
        let others = if alike.len() > 1 { format!(", and {} more", alike.len() - 1) } else { String::new() };
        output::remark(format_args!("\n{program}, {variant}{registers} on {core}{others}:\n{error}\n"));
    }
    u8::from(!failures.is_empty())
}
