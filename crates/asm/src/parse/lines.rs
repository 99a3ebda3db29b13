//! `.file` and `.loc`, which say what source the instructions come from.

use super::token::Token;
use super::{Parsed, Parser};
use crate::{Item, Line};

/// The greatest number of a file.
const MOST_FILES: i64 = 1 << 16;

impl Parser<'_> {
    /// Reads `number ["directory"] "name"`. File 0, which only DWARF 5 has, is passed over.
    pub(super) fn numbered_file(&mut self) -> Parsed<()> {
        let number = self.number_between(0, MOST_FILES)? as usize;
        let mut name = self.string()?;
        if self.peek() == Token::String {
            let last = self.string()?;
            name = if last.starts_with(b"/") { last } else { [name, last].join(&b'/') };
        }
        self.skip_statement();
        if let Some(index) = number.checked_sub(1) {
            let files = &mut self.unit.source_files;
            files.resize(files.len().max(number), String::new());
            files[index] = String::from_utf8_lossy(&name).into_owned();
        }
        Ok(())
    }

    /// Reads `file line [column] [options]`. As in GNU `as`, `is_stmt` lasts until it is given again.
    pub(super) fn location(&mut self) -> Parsed<()> {
        let start = self.position;
        let file = self.number_between(0, MOST_FILES)? as u32;
        if file as usize > self.unit.source_files.len() {
            return self.fail_since(start, format!("no `.file` has given a file the number {file}"));
        }
        let (number, mut ends_prologue) = (self.number_between(0, u32::MAX.into())? as u32, false);
        while self.peek() != Token::End {
            let word = self.spelling();
            self.advance();
            ends_prologue |= word == b"prologue_end";
            if word == b"is_stmt" {
                self.is_statement = Some(self.number_between(0, 1)? == 1);
            }
        }
        let line = Line { file, number, is_statement: self.is_statement, ends_prologue };
        if file == 0 { Ok(()) } else { self.push(Item::Line(line)) }
    }
}
