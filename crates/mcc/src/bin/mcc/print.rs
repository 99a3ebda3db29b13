//! `mcc print`: the files that go with an installed mcc, so that one binary is a whole installation.

use crate::arguments::{self, Arguments};
use crate::output;
use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, Command, CommandFactory, ValueEnum};
use clap_complete::Shell;
use std::path::Path;

#[derive(Clone, Copy, ValueEnum)]
pub enum File {
    /// A toolchain file for CMake
    Cmake,
    /// The manual page
    Man,
    /// Completions for bash
    Bash,
    /// Completions for zsh
    Zsh,
    /// Completions for fish
    Fish,
}

pub fn print(file: File) -> Result<()> {
    let mut text = Vec::new();
    let complete =
        |shell, text: &mut Vec<u8>| clap_complete::generate(shell, &mut for_completion(), "mcc", text);
    match file {
        File::Cmake => text.extend(include_bytes!("../../../toolchain.cmake")),
        File::Man => manual(&mut text)?,
        File::Bash => complete(Shell::Bash, &mut text),
        File::Zsh => complete(Shell::Zsh, &mut text),
        File::Fish => complete(Shell::Fish, &mut text),
    }
    output::write(Path::new("-"), &text)
}

/// One page: clap's sections, then the help of the compile options and of each command, as it is laid out.
fn manual(text: &mut Vec<u8>) -> Result<()> {
    let mut command = Arguments::command().disable_help_subcommand(true);
    let page = clap_mangen::Man::new(command.clone());
    page.render_title(text)?;
    page.render_name_section(text)?;
    page.render_synopsis_section(text)?;
    page.render_options_section(text)?;
    let mut section = |title: &str, body: &str| {
        let lines: String = body
            .lines()
            .map(|line| format!("\\&{}\n", line.replace('\\', "\\e").replace('-', "\\-")))
            .collect();
        text.extend(format!(".SH {title}\n.nf\n{lines}.fi\n").bytes());
    };
    section("COMPILE OPTIONS", &(mcc::Options::help() + crate::dependencies::HELP));
    command.build();
    for subcommand in command.get_subcommands_mut() {
        section(
            &format!("MCC {}", subcommand.get_name().to_uppercase()),
            &subcommand.render_help().to_string(),
        );
    }
    section("NOTES", arguments::CLOSING_HELP);
    Ok(())
}

/// The command line, with the long compile options that clap never sees.
fn for_completion() -> Command {
    let strategies = mcc::strategies().into_iter().map(|strategy| strategy.name).collect();
    let phases = mcc::phases().into_iter().map(|phase| (phase.option, phase.names));
    let option = |(name, values): (&'static str, Vec<&'static str>)| {
        let name = name.trim_start_matches('-');
        Arg::new(name).long(name).value_parser(PossibleValuesParser::new(values))
    };
    let mut options: Vec<_> = phases.chain([("strategy", strategies)]).map(option).collect();
    // The help has a line for each, which starts `--name` or `--name <VALUE>`.
    for line in mcc::Options::help().leak().lines().filter_map(|line| line.trim_start().strip_prefix("--")) {
        let (name, rest) = line.split_at(line.find([' ', '=', ',']).unwrap_or(line.len()));
        let action =
            if rest.starts_with(" <") || rest.starts_with('=') { ArgAction::Set } else { ArgAction::SetTrue };
        if options.iter().all(|known| known.get_long() != Some(name)) {
            options.push(Arg::new(name).long(name).action(action));
        }
    }
    let extend = |command: Command| {
        let is_new =
            |option: &&Arg| command.get_arguments().all(|known| known.get_long() != option.get_long());
        let new: Vec<_> = options.iter().filter(is_new).cloned().collect();
        command.args(new)
    };
    arguments::COMPILING
        .into_iter()
        .fold(extend(Arguments::command()), |command, name| command.mut_subcommand(name, extend))
}
