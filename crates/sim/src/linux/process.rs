//! System calls that describe the process and its machine.

use super::{Reply, write_if_wanted};
use crate::loader::STACK_SIZE;
use crate::memory::Memory;

const RLIMIT_STACK: u64 = 3;
const RLIMIT_NOFILE: u64 = 7;
/// `getrandom` may give fewer bytes than were asked for.
const MAX_RANDOM: u64 = 1 << 16;

pub(super) fn uname(address: u64, memory: &mut Memory) -> Reply {
    let fields = ["Linux", "mcc", "6.1.0", "#1", "riscv64", ""].map(|field| format!("{field:\0<65}"));
    memory.write(address, fields.concat().as_bytes())?;
    Ok(0)
}

pub(super) fn getrlimit(resource: u64, address: u64, memory: &mut Memory) -> Reply {
    let limit = match resource {
        RLIMIT_STACK => STACK_SIZE,
        RLIMIT_NOFILE => super::descriptor::MAX_DESCRIPTORS as u64,
        _ => u64::MAX,
    };
    write_if_wanted(address, &[limit, limit], memory)
}

pub(super) fn getrandom(random: &mut fastrand::Rng, address: u64, length: u64, memory: &mut Memory) -> Reply {
    let mut bytes = vec![0; length.min(MAX_RANDOM) as usize];
    random.fill(&mut bytes);
    memory.write(address, &bytes)?;
    Ok(bytes.len() as u64)
}
