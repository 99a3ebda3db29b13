//! The published schedulers that the default does not use. Each is a [`Picker`](mcc_sched::Picker) and an entry point.
//!
//! | Within a block | Chooses by |
//! |---|---|
//! | [`random`] | Chance, to expose missing dependences |
//! | [`ips`], [`ips_bradlee`] | Latency while registers are plentiful, and then [`pressure`] |
//! | [`win_wong`] | The latest start that costs no time |
//! | [`silvera`] | Latency, and then pressure as far as the core's window hides it |
//!
//! | Between blocks, with the help of [`global`] | Works on |
//! |---|---|
//! | [`superblock`], [`td_bu`], [`td_bu_csr`] | Likely paths that have one entry |
//! | [`region`], [`raser`] | Regions of equal control dependence |

mod event;
pub mod global;
pub mod ips;
pub mod ips_bradlee;
pub mod pressure;
pub mod random;
pub mod raser;
pub mod region;
mod replay;
mod reservations;
pub mod silvera;
pub mod superblock;
pub mod td_bu;
pub mod td_bu_csr;
pub mod win_wong;

pub use event::Event;
