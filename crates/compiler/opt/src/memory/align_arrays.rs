//! Large static arrays start on a line of the cache.
//!
//! A strip of columns that is one line wide, as [jamming](crate::loops::jam) makes it, then misses once a row, not twice.

use crate::Settings;
use mcc_ir::{Module, Placement};

const LINE: u32 = 64;
/// From this size on, the padding is under 2%.
const LARGE: u64 = 4096;

/// Raises the alignment of each such array, unless it shares a section in which gaps might matter.
pub fn run(module: &mut Module, _: &Settings) {
    for data in &mut module.data {
        if data.size >= LARGE && module.symbols[data.symbol].placement == Placement::Usual {
            data.align = data.align.max(LINE);
        }
    }
}
