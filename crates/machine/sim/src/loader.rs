//! Builds a new process's memory, as Linux's `execve` does.
//!
//! ```text
//! as linked         code and data, then the heap that `brk` grows
//! 0x7f7f_f000       for a program of RARS or Venus, the 8 MiB of stack that it moves to
//! 0x40_0000_0000    8 MiB of stack; at its top argc, argv, envp, the auxiliary vector, strings
//! 0x40_0800_0000    the code that a signal handler returns to
//! 0x40_1000_0000    `mmap`, growing upwards
//! ```
//!
//! The stack and mappings lie above 4 GiB, as under QEMU, so a truncated pointer faults.

use crate::Options;
use crate::executable::{Executable, LoadError};
use crate::memory::{Memory, OutOfMemory, PAGE, Protection, pages_of};
use mcc_target::{Instruction, Opcode, Reg};

/// The bytes of a process's stack.
pub const STACK_SIZE: u64 = 8 << 20;
pub(crate) const STACK_BOTTOM: u64 = 0x40_0000_0000;
pub(crate) const STACK_TOP: u64 = STACK_BOTTOM + STACK_SIZE;
pub(crate) const COURSE_STACK_BOTTOM: u64 = mcc_asm::COURSE_STACK_TOP - STACK_SIZE;
pub(crate) const SIGNAL_RETURN: u64 = 0x40_0800_0000;
pub(crate) const MAPPINGS: u64 = 0x40_1000_0000;
/// The user and group that the program runs as.
pub(crate) const USER: u64 = 1000;

pub(crate) struct Image {
    pub memory: Memory,
    pub stack_pointer: u64,
    /// The first page boundary after the program's data.
    pub heap: u64,
}

impl From<OutOfMemory> for LoadError {
    fn from(_: OutOfMemory) -> LoadError {
        LoadError::TooLarge
    }
}

pub(crate) fn load(
    executable: &Executable<'_>,
    options: &Options<'_>,
    is_for_course: bool,
) -> Result<Image, LoadError> {
    let mut memory = Memory::new(options.memory_limit);
    let mut heap = 0;
    for segment in &executable.segments {
        // Segments must ascend without overlap, though two may share a page.
        let end = segment.address.checked_add(segment.size);
        heap = end.filter(|&end| heap <= segment.address && end <= STACK_BOTTOM).ok_or(LoadError::Damaged)?;
        place(&mut memory, segment.address, segment.size, segment.data, segment.protection)?;
    }
    let signal_return = [
        Instruction::immediate(Opcode::Addi, Reg::A7, Reg::ZERO, crate::linux::RT_SIGRETURN as i32),
        Instruction::new(Opcode::Ecall),
    ];
    let code = signal_return.map(|instruction| instruction.encode().to_le_bytes());
    place(&mut memory, SIGNAL_RETURN, PAGE, code.as_flattened(), Protection::CODE)?;

    let stack = initial_stack(executable, options)?;
    let stack_pointer = STACK_TOP - stack.len() as u64;
    let protection = if executable.has_code_on_stack { Protection::ALL } else { Protection::DATA };
    memory.map(pages_of(STACK_BOTTOM, STACK_SIZE)?, protection)?;
    if is_for_course {
        memory.map(pages_of(COURSE_STACK_BOTTOM, STACK_SIZE + PAGE)?, Protection::DATA)?;
    }
    memory.write(stack_pointer, &stack).map_err(|_| LoadError::TooLarge)?;
    Ok(Image { memory, stack_pointer, heap: heap.next_multiple_of(PAGE) })
}

fn place(
    memory: &mut Memory,
    address: u64,
    size: u64,
    data: &[u8],
    protection: Protection,
) -> Result<(), LoadError> {
    let pages = pages_of(address, size)?;
    let shared = memory.protection(address).map_or(0, |earlier| earlier.0);
    memory.map(pages_of(address, data.len() as u64)?, Protection::DATA)?;
    memory.write(address, data).map_err(|_| LoadError::TooLarge)?;
    memory.map(pages.clone(), protection)?;
    Ok(memory.map(pages.start..pages.start + 1, Protection(protection.0 | shared))?)
}

/// The bytes from the first stack pointer to the top of the stack.
fn initial_stack(executable: &Executable<'_>, options: &Options<'_>) -> Result<Vec<u8>, LoadError> {
    let arguments = options.arguments.iter().map(|argument| argument.as_encoded_bytes().to_vec());
    let variables = options.environment.iter();
    let variables =
        variables.map(|(name, value)| [name.as_encoded_bytes(), value.as_encoded_bytes()].join(&b'='));
    let lists: [Vec<Vec<u8>>; 2] = [arguments.collect(), variables.collect()];

    // The C library seeds its stack canary from these bytes. Fixed ones make runs repeat.
    let mut strings = b"sixteen  bytes  ".to_vec();
    let size = lists.iter().flatten().map(|string| string.len() + 1).sum::<usize>() + strings.len();
    let size = size.next_multiple_of(16);
    if (size + 8 * (lists[0].len() + lists[1].len())) as u64 > STACK_SIZE / 4 {
        return Err(LoadError::ArgumentsTooLong);
    }
    let start = STACK_TOP - size as u64;
    let mut words = vec![options.arguments.len() as u64];
    for list in lists {
        for string in list {
            words.push(start + strings.len() as u64);
            strings.extend(string);
            strings.push(0);
        }
        words.push(0);
    }
    words.extend(auxiliary_vector(executable, start, words[1]).as_flattened());
    // The stack starts at a page, so that its lines fall alike in the caches whatever the environment is.
    words.resize(((8 * words.len() + size).next_multiple_of(PAGE as usize) - size) / 8, 0);
    strings.resize(size, 0);
    Ok(words.into_iter().flat_map(u64::to_le_bytes).chain(strings).collect())
}

fn auxiliary_vector(executable: &Executable<'_>, random: u64, name: u64) -> [[u64; 2]; 15] {
    let extensions = b"imafdc".iter().map(|letter| 1 << (letter - b'a')).sum();
    [
        [3, executable.headers.0], // AT_PHDR
        [4, 56],                   // AT_PHENT
        [5, executable.headers.1], // AT_PHNUM
        [6, PAGE],                 // AT_PAGESZ
        [9, executable.entry],     // AT_ENTRY
        [11, USER],                // AT_UID
        [12, USER],                // AT_EUID
        [13, USER],                // AT_GID
        [14, USER],                // AT_EGID
        [16, extensions],          // AT_HWCAP
        [17, 100],                 // AT_CLKTCK
        [23, 0],                   // AT_SECURE
        [25, random],              // AT_RANDOM
        [31, name],                // AT_EXECFN
        [0, 0],                    // AT_NULL
    ]
}
