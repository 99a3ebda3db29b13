//! Assembly with a line table, as the plain assembly and the source line of each instruction.

use serde::Serialize;

/// A line of assembly.
#[derive(Serialize)]
pub struct Line {
    text: String,
    /// The line of the main file that it came from, if it is an instruction.
    source: Option<u32>,
}

/// The lines of `plain`, but for `.loc`. `described` is the same code with the directives that place it in the
/// source `name`.
pub fn lines(plain: &str, described: &str, name: &str) -> Vec<Line> {
    let (mut files, mut current, mut sources) = (Vec::new(), None, Vec::new());
    for line in described.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [".file", number, file] if file.trim_matches('"') == name => files.push(number),
            [".loc", file, number, ..] => {
                current = number.parse().ok().filter(|&it| it > 0 && files.contains(&file))
            }
            _ if is_instruction(line) => sources.push(current),
            _ => {}
        }
    }
    // Describing code never changes it, so the two texts have the same instructions.
    let mut sources = sources.into_iter();
    let line = |text: &str| Line {
        text: text.into(),
        source: is_instruction(text).then(|| sources.next()?).flatten(),
    };
    plain.lines().filter(|text| !text.trim_start().starts_with(".loc ")).map(line).collect()
}

fn is_instruction(line: &str) -> bool {
    // A numeric label may share its line.
    let rest = line.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == ':');
    rest.starts_with([' ', '\t']) && rest.trim_start().starts_with(|letter: char| letter.is_ascii_lowercase())
}
