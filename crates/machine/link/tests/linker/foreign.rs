//! What gcc makes: its objects, and its assembly text through mcc's assembler.

use crate::tools::{elf, gnu, gnu_as, gnu_ld, run, section};
use crate::{START, link_with, object, symbol};
use mcc_target::Isa;
use object::read::elf::ProgramHeader;
use object::{LittleEndian, elf};

const SOURCES: [&str; 2] = [include_str!("programs/main.c"), include_str!("programs/other.c")];

const OPTIONS: [&str; 7] = [
    "-O0",
    "-O2 -g -funwind-tables",
    "-O2 -fPIC -ffunction-sections -fdata-sections",
    "-O2 -fno-pie -mcmodel=medlow -falign-functions=32 -falign-labels=8",
    "-Os -fno-pie -mcmodel=medany -mexplicit-relocs",
    "-O2 -fno-pie -mno-relax",
    "-O3 -march=rv64g_zba_zbb_zbs -falign-labels=16",
];

pub fn compile(options: &str) -> [Vec<u8>; 2] {
    SOURCES.map(|source| gnu(&format!("gcc {options} -fcommon in.c -o out"), &[("in.c", source.as_bytes())]))
}

#[test]
fn objects_from_gcc_link_and_run() {
    for options in OPTIONS {
        let executable = link_with(&compile(&format!("-c {options}")), &[]).unwrap();
        assert_eq!(run(&executable), Some(42), "{options}");
    }
}

#[test]
fn text_from_gcc_assembles_and_runs() {
    for options in OPTIONS {
        let objects = compile(&format!("-S {options}")).map(|text| object(&String::from_utf8(text).unwrap()));
        assert_eq!(run(&link_with(&objects, &[]).unwrap()), Some(42), "{options}");
    }
}

#[test]
fn code_is_no_larger_than_from_gnu_ld() {
    for options in OPTIONS {
        let [main, other] = compile(&format!("-c {options}"));
        let files = [("main.o", &main[..]), ("other.o", &other), ("start.o", &gnu_as(START, Isa::RV64G))];
        let whole = gnu("ld -r main.o other.o start.o -o out", &files);
        let theirs = gnu_ld(&whole, "--gc-sections");
        let ours = link_with(&[whole], &[]).unwrap();
        assert_eq!(run(&ours), Some(42), "{options}");
        assert!(section(&ours, ".text").len() <= section(&theirs, ".text").len(), "{options}");
    }
}

#[test]
fn debugging_information_follows_relaxed_code() {
    let executable = link_with(&compile("-c -O2 -g -ffunction-sections"), &[]).unwrap();
    let (address, size) = symbol(&executable, "classify").unwrap();
    let range = [address.to_le_bytes(), size.to_le_bytes()].concat();
    assert!(section(&executable, ".debug_info").windows(16).any(|bytes| bytes == range));
}

#[test]
fn nothing_is_both_writable_and_executable() {
    let executable = link_with(&compile("-c -O2"), &[]).unwrap();
    let file = elf(&executable);
    let segments = file
        .elf_program_headers()
        .iter()
        .map(|header| (header.p_type(LittleEndian), header.p_flags(LittleEndian)));
    let (read, write) = (elf::PF_R, elf::PF_R | elf::PF_W);
    let expected = [
        (elf::PT_LOAD, read),
        (elf::PT_LOAD, read | elf::PF_X),
        (elf::PT_LOAD, write),
        (elf::PT_GNU_STACK, write),
    ];
    assert_eq!(segments.collect::<Vec<_>>(), expected);
}
