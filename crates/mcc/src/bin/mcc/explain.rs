//! `mcc explain`: why this code is slow, and why this register, spill or order.

use crate::{arguments, output, usage};
use anyhow::Result;
use clap::Args;
use mcc::explain::{self, Question, Settings};
use mcc::{Input, InputKind, Options, Program};
use std::ffi::OsString;
use std::path::PathBuf;

#[derive(Args)]
pub struct Explain {
    /// The program's sources, assembly and objects, or a static executable; one program may have the files of `mcc test` beside it
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
    /// Only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Where this variable lives, and why it was spilled
    #[arg(long = "var", value_name = "NAME")]
    variable: Option<String>,
    /// The instructions of this line, and why they are in their order
    #[arg(long, value_name = "[FILE:]N", conflicts_with = "variable")]
    line: Option<String>,
    /// What the optimiser did and did not do, the costliest code first
    #[arg(long, conflicts_with_all = ["variable", "line"])]
    remarks: bool,
    /// Try other flags and small edits, and say what each saves; this runs the program several times
    #[arg(long, conflicts_with_all = ["variable", "line", "remarks", "no_run"])]
    advice: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Write one page with every view, for a browser
    #[arg(long, value_name = "OUT", conflicts_with_all = ["json", "variable", "line", "remarks"])]
    html: Option<PathBuf>,
    /// Compare with another build: a strategy, flags such as `--against=-O3`, or another file
    /// [default with --html: irc, or default if the allocator is irc]
    #[arg(long, value_name = "OTHER", conflicts_with_all = ["json", "variable", "line", "remarks", "advice"])]
    against: Option<String>,
    /// Do not run the program, and so count nothing
    #[arg(long)]
    no_run: bool,
    /// Stop the program after N instructions [default: a billion]
    #[arg(long, value_name = "N")]
    max_instructions: Option<u64>,
}

impl Explain {
    pub fn execute(self, options: Options, guard: output::Guard) -> Result<u8> {
        let (inputs, settings, program) = self.settings(options)?;
        let (other_inputs, mut against) = self.other_build(&inputs, &settings)?;
        let (question, has_colour) =
            (self.question(&inputs)?, settings.options.has_colour(&std::io::stdout()));
        let mut explanation = explain::run(&inputs, &settings)?;
        output::remark(&explanation.build().messages);
        if let Some(name) = &self.function {
            explanation.keep_function(name)?;
        }
        if let Some(path) = &self.html {
            if !explanation.has_compiled_code() {
                return Err(usage("the page shows only code that mcc compiled; leave out `--html`"));
            }
            // The page has advice only for the first build.
            against.advises = false;
            let other = explain::run(&other_inputs, &against)?;
            let guard =
                guard.and_build(&inputs, [explanation.build()]).and_build(&other_inputs, [other.build()]);
            guard.and_programs(program.as_slice()).check(path)?;
            output::write_product(path, explanation.html(&other).as_bytes(), output::Mode::Data)?;
        } else if let Some(label) = &self.against {
            let mut other = explain::run(&other_inputs, &against)?;
            if let Some(name) = &self.function {
                other.keep_function(name)?;
            }
            let own = Vec::from_iter(self.files.iter().map(|file| file.to_string_lossy())).join(" ");
            output::print(explanation.difference(&other, [&own, label], has_colour)?)?;
        } else if self.json {
            explanation.keep(&question)?;
            output::print(serde_json::to_string(&explanation)? + "\n")?;
        } else {
            output::print(explanation.text(&question, has_colour)?)?;
        }
        Ok(0)
    }

    /// What to build and how, and the program if it is one as for `mcc test`.
    fn settings(&self, options: Options) -> Result<(Vec<Input>, Settings, Option<Program>)> {
        let (mut settings, mut found) = (Settings::default(), None);
        let (mut inputs, mut run) =
            (arguments::inputs(&self.files)?, settings.run.take().unwrap_or_default());
        (settings.options, settings.advises) = (options, self.advice);
        if let [path] = &self.files[..]
            && (path.is_dir() || (path.is_file() && !is_compiled(&inputs[0])))
        {
            let [program] = &Program::find([path])?[..] else {
                return Err(usage(format!("`{}` is not one program; name its source files", path.display())));
            };
            (inputs, settings.options) = (program.inputs(), program.options(&settings.options)?);
            run = program.run_options(&run)?;
            // Paths among the arguments that are typed here start here.
            run.directory = run.directory.filter(|_| self.arguments.is_empty());
            found = Some(program.clone());
        }
        if !self.arguments.is_empty() {
            run.arguments = self.arguments.clone();
        }
        run.max_instructions = self.max_instructions.or(run.max_instructions);
        settings.run = (!self.no_run).then_some(run);
        Ok((inputs, settings, found))
    }

    /// The inputs and the settings of the build that `--against` names.
    fn other_build(&self, inputs: &[Input], settings: &Settings) -> Result<(Vec<Input>, Settings)> {
        let mut other = settings.clone();
        match self.against.as_deref() {
            Some(flags) if flags.starts_with('-') => {
                let words = shlex::split(flags).ok_or_else(|| usage("`--against` has an unclosed quote"))?;
                other.options = other.options.with_flags(words)?;
            }
            // No strategy has a dot or a slash in its name.
            Some(file) if file.contains(['.', '/']) => return Ok((vec![Input::file(file)], other)),
            strategy => other = settings.against(strategy)?,
        }
        Ok((inputs.to_vec(), other))
    }

    fn question(&self, inputs: &[Input]) -> Result<Question> {
        let Some(line) = &self.line else {
            let general = if self.remarks { Question::Remarks } else { Question::Summary };
            return Ok(self.variable.clone().map_or(general, Question::Variable));
        };
        let first = inputs.first().map(|input| input.path().to_string_lossy()).unwrap_or_default();
        let (file, number) = line.rsplit_once(':').unwrap_or((&first, line));
        let number = number
            .parse()
            .map_err(|_| usage(format!("`--line` does not take `{line}`: give N or FILE:N")))?;
        Ok(Question::Line(file.into(), number))
    }
}

fn is_compiled(input: &Input) -> bool {
    matches!(input.kind(), Ok(InputKind::Object | InputKind::Executable))
}
