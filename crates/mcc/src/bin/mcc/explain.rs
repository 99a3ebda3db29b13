//! `mcc explain`: why this register, spill or order.

use crate::{arguments, output, usage};
use anyhow::Result;
use clap::Args;
use mcc::explain::{self, Question, Settings};
use mcc::{Input, Options, Program};
use std::ffi::OsString;
use std::path::PathBuf;

#[derive(Args)]
pub struct Explain {
    /// The program's sources, and any objects; one program may have the files of `mcc test` beside it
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
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Write one page with every view, for a browser
    #[arg(long, value_name = "OUT", conflicts_with_all = ["json", "variable", "line"])]
    html: Option<PathBuf>,
    /// The page's second strategy [default: irc, or default if the allocator is irc]
    #[arg(long, value_name = "STRATEGY", requires = "html")]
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
        let against = settings.against(self.against.as_deref())?;
        let question = self.question(&inputs)?;
        let mut explanation = explain::run(&inputs, &settings)?;
        output::remark(&explanation.build().messages);
        if let Some(name) = &self.function {
            explanation.keep_function(name)?;
        }
        if let Some(path) = &self.html {
            guard.and_build(&inputs, [explanation.build()]).and_programs(program.as_slice()).check(path)?;
            let page = explanation.html(&explain::run(&inputs, &against)?);
            output::write_product(path, page.as_bytes(), output::Mode::Data)?;
        } else if self.json {
            explanation.keep(&question)?;
            output::print(serde_json::to_string(&explanation)? + "\n")?;
        } else {
            output::print(explanation.text(&question, settings.options.has_colour(&std::io::stdout()))?)?;
        }
        Ok(0)
    }

    /// What to build and how, and the program if it is one as for `mcc test`.
    fn settings(&self, options: Options) -> Result<(Vec<Input>, Settings, Option<Program>)> {
        let (mut settings, mut found) = (Settings::default(), None);
        let (mut inputs, mut run) =
            (arguments::inputs(&self.files)?, settings.run.take().unwrap_or_default());
        settings.options = options;
        if let [path] = &self.files[..]
            && (path.is_file() || path.is_dir())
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

    fn question(&self, inputs: &[Input]) -> Result<Question> {
        let Some(line) = &self.line else {
            return Ok(self.variable.clone().map_or(Question::Summary, Question::Variable));
        };
        let first = inputs.first().map(|input| input.path().to_string_lossy()).unwrap_or_default();
        let (file, number) = line.rsplit_once(':').unwrap_or((&first, line));
        let number = number
            .parse()
            .map_err(|_| usage(format!("`--line` does not take `{line}`: give N or FILE:N")))?;
        Ok(Question::Line(file.into(), number))
    }
}
