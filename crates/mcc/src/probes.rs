//! How often the probed instructions of an executable ran.

use crate::{Error, Outcome, Result};
use mcc_driver::PROBES_SECTION;
use object::{Object, ObjectSection};

/// One instruction that the compiler was asked to list.
pub(crate) struct Probe {
    pub address: u64,
    /// What the compiler knew its function by.
    pub key: u64,
    /// Its number within that function.
    pub number: u32,
    pub runs: u64,
}

/// The probes of `executable`, with the counts of the run that ended in `outcome`.
pub(crate) fn count(executable: &object::File, outcome: &Outcome) -> Result<Vec<Probe>> {
    let counts =
        outcome.counts.as_ref().ok_or_else(|| Error::usage("only the simulator counts instructions"))?;
    let section = executable.section_by_name(PROBES_SECTION).and_then(|section| section.data().ok());
    let probe = |entry: &[u8; 20]| {
        let (&[address, key], &[a, b, c, d]) = entry.as_chunks() else { unreachable!("20 is 8 + 8 + 4") };
        let [address, key] = [address, key].map(u64::from_le_bytes);
        Probe { address, key, number: u32::from_le_bytes([a, b, c, d]), runs: counts.count(address) }
    };
    Ok(section.unwrap_or_default().as_chunks().0.iter().map(probe).collect())
}
