//! Stands in for `strtok` and the functions that look for the bytes of a set.

use crate::Checked;
use crate::flow::Operand;
use crate::library::{Outcome, Routine};
use crate::run::State;
use crate::shadow::Shadow;
use mcc_sim::Hart;

pub const NAMES: [Routine; 6] = ["strspn", "strcspn", "strpbrk", "strtok", "strtok_r", "strsep"];

impl State<'_> {
    pub fn token_function(
        &mut self,
        name: Routine,
        [a, set, c]: [Operand; 3],
        hart: &mut Hart,
    ) -> Checked<Outcome> {
        let mut members = [false; 256];
        for offset in 0..self.scan(set, u64::MAX, |byte| byte == 0, hart)? {
            members[usize::from(hart.load(set.value + offset).map_or(0, |[byte]| byte))] = true;
        }
        let is_inside = |byte: u8| byte == 0 || members[usize::from(byte)];
        let is_outside = |byte: u8| !members[usize::from(byte)];

        // Where the function keeps its place between calls, unless it does so privately.
        let place = match name {
            "strsep" => Some(a),
            "strtok_r" => Some(c),
            _ => None,
        };
        let mut string = match (name, place) {
            ("strtok", _) if a.value == 0 => self.rest_of_tokens,
            (_, Some(place)) if name == "strsep" || a.value == 0 => self.pointer_at(place, hart)?,
            _ => a,
        };
        let is_tokeniser = name == "strtok" || place.is_some();
        if is_tokeniser && string.value == 0 {
            return self.require_set(string.shadow, "the string to split").map(|()| Outcome::Number);
        }
        if name.starts_with("strtok") || name == "strspn" {
            string.value += self.scan(string, u64::MAX, is_outside, hart)?;
        }
        if name != "strspn" {
            string.value += self.scan(string, u64::MAX, is_inside, hart)?;
        }
        if name == "strtok" {
            let has_more = hart.load(string.value) != Some([0]);
            self.rest_of_tokens = Operand { value: string.value + u64::from(has_more), ..string };
        } else if let Some(place) = place {
            self.write(place, 8, Shadow::PLAIN, hart)?;
            self.memory.store(place.value, 8, string.shadow);
        }
        Ok(if name.ends_with("spn") { Outcome::Number } else { Outcome::Pointer(string.shadow) })
    }

    fn pointer_at(&mut self, place: Operand, hart: &mut Hart) -> Checked<Operand> {
        self.reach(place, 8, false, hart)?;
        let value = hart.load(place.value).map_or(0, u64::from_le_bytes);
        Ok(Operand { value, shadow: self.memory.load(place.value, 8) })
    }
}
