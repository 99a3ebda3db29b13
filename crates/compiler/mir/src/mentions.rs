//! The values and instructions that an event's text names, for views that call them something else.

use crate::log::Decision;
use crate::{InstId, VReg};

/// Something that an event names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mention {
    /// A virtual register.
    Value(VReg),
    /// An instruction.
    Inst(InstId),
}

impl Mention {
    fn parse(word: &str) -> Option<Mention> {
        match word.split_at_checked(1)? {
            ("v", digits) => digits.parse().ok().map(VReg::from_u32).map(Mention::Value),
            ("i", digits) => digits.parse().ok().map(InstId::from_u32).map(Mention::Inst),
            _ => None,
        }
    }
}

impl dyn Decision {
    /// Its text. `rename` sees each mention in turn, and may give other words for it.
    pub fn text_with(&self, mut rename: impl FnMut(Mention) -> Option<String>) -> String {
        let is_separator = |letter: char| !letter.is_alphanumeric();
        let mut text = String::new();
        for piece in self.to_string().split_inclusive(is_separator) {
            let word = piece.trim_end_matches(is_separator);
            text += Mention::parse(word).and_then(&mut rename).as_deref().unwrap_or(word);
            text += &piece[word.len()..];
        }
        text
    }
}
