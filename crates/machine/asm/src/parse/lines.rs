//! `.file` and `.loc`, which say what source the instructions come from.

use super::token::Token;
use super::{Parsed, Parser};
use crate::{Item, Line};

/// The greatest number of a file.
const MOST_FILES: i64 = 1 << 16;

impl Parser<'_> {
    /// Reads `number ["directory"] "name"`. A checksum may follow, for which DWARF 4 has no place.
    pub(super) fn numbered_file(&mut self) -> Parsed<()> {
        let number = self.number_between(0, MOST_FILES)? as usize;
        let mut name = self.string()?;
        if self.peek() == Token::String {
            let last = self.string()?;
            name = if last.starts_with(b"/") { last } else { [name, last].join(&b'/') };
        }
        self.skip_statement();
        let name = String::from_utf8_lossy(&name).into_owned();
        if let Some(index) = number.checked_sub(1) {
            let files = &mut self.unit.source_files;
            files.resize(files.len().max(number), String::new());
            files[index] = name;
        } else {
            self.file_zero = Some(name);
        }
        Ok(())
    }

    /// Reads `file line [column] [options]`. As in GNU `as`, `is_stmt` lasts until it is given again.
    pub(super) fn location(&mut self) -> Parsed<()> {
        let start = self.position;
        let file = self.number_between(0, MOST_FILES)? as u32;
        if file as usize > self.unit.source_files.len() || (file == 0 && self.file_zero.is_none()) {
            return self.fail_since(start, format!("no `.file` has given a file the number {file}"));
        }
        let mut line = Line { file, number: self.count()?, ..Line::default() };
        if self.peek() == Token::Number {
            line.column = self.count()?;
        }
        while self.peek() != Token::End {
            let (start, word) = (self.position, self.word());
            self.advance();
            match &*word {
                "basic_block" => line.begins_block = true,
                "prologue_end" => line.ends_prologue = true,
                "epilogue_begin" => line.begins_epilogue = true,
                "is_stmt" => self.is_statement = Some(self.number_between(0, 1)? == 1),
                "discriminator" => line.discriminator = self.count()?,
                // RISC-V has one instruction set, which is number zero.
                "isa" => _ = self.number_between(0, 0)?,
                // A view only names this row. Text that uses the name is told that it is never defined.
                "view" => {
                    self.eat(b'-');
                    self.advance();
                }
                _ => return self.fail_since(start, format!("the `.loc` option `{word}` is not supported")),
            }
        }
        self.push(Item::Line(Line { is_statement: self.is_statement, ..line }))
    }

    fn count(&mut self) -> Parsed<u32> {
        self.number_between(0, u32::MAX.into()).map(|number| number as u32)
    }

    /// Only DWARF 5 has a file 0. If any line is in it, it becomes the last file, at the end of the text.
    pub(super) fn renumber_file_zero(&mut self) {
        let Some(name) = self.file_zero.take() else { return };
        let (last, mut is_used) = (self.unit.source_files.len() as u32 + 1, false);
        for item in self.unit.sections.iter_mut().flat_map(|section| &mut section.items) {
            if let Item::Line(line @ Line { file: 0, .. }) = item {
                (line.file, is_used) = (last, true);
            }
        }
        if is_used {
            self.unit.source_files.push(name);
        }
    }
}
