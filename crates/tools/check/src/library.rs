//! Stands in for the library functions that cannot be followed instruction by instruction.
//!
//! String functions read whole words past the end of a string, and allocators write between the blocks. So at the
//! call the checker judges what the function is documented to touch, and moves the shadows itself. It is then
//! *suspended* until the function returns. All other functions, such as `printf` and `qsort`, are simply followed.

use crate::Checked;
use crate::access::Touch;
use crate::flow::Operand;
use crate::heap::Request;
use crate::program::{Author, Program};
use crate::report::{Finding, Kind};
use crate::run::State;
use crate::shadow::Shadow;
use crate::tokens;
use mcc_sim::Hart;
use mcc_target::Reg;
use rustc_hash::FxHashMap;

const NAMES: [&str; 35] = [
    "memcpy",
    "memmove",
    "memset",
    "memcmp",
    "memchr",
    "strlen",
    "strnlen",
    "strchr",
    "strrchr",
    "strcmp",
    "strcoll",
    "strncmp",
    "strcpy",
    "stpcpy",
    "strncpy",
    "strcat",
    "strncat",
    "strxfrm",
    "fwrite",
    "__mcc_allocate",
    "__mcc_release",
    "__mcc_resize",
    "malloc",
    "calloc",
    "realloc",
    "reallocarray",
    "free",
    "aligned_alloc",
    "memalign",
    "valloc",
    "posix_memalign",
    "malloc_usable_size",
    "strdup",
    "strndup",
    "bcmp",
];

/// The name of one of those functions.
pub type Routine = &'static str;

/// A call that is running unchecked.
pub struct Suspension {
    return_address: u64,
    stack_pointer: u64,
    result: Outcome,
}

/// What a function gives.
pub enum Outcome {
    Number,
    /// A pointer with this shadow, or null.
    Pointer(Shadow),
    Block(Request),
    /// How much of the block with this shadow may be used.
    UsableSize(Shadow),
}

/// Those that `program` takes from the library, by address.
pub fn routines(program: &Program) -> FxHashMap<u64, Routine> {
    let found = NAMES.into_iter().chain(tokens::NAMES).filter_map(|name| Some((program.symbol(name)?, name)));
    found.filter(|&(address, _)| program.author(address) == Author::Library).collect()
}

impl State<'_> {
    pub fn stand_in_for(&mut self, name: Routine, hart: &mut Hart) -> Checked {
        let arguments = [Reg::A0, Reg::A1, Reg::A2].map(|register| self.operand(register, hart));
        let result = match name {
            // It copies into a buffer, which would be written out too late to say from where.
            "fwrite" => {
                let (size, stream) = (arguments[1].value.saturating_mul(arguments[2].value), hart[Reg::A3]);
                let standard = ["stdout", "stderr"].map(|name| hart.load(self.program.symbol(name)?));
                return self.output(arguments[0], size, standard.contains(&Some(stream.to_le_bytes())), hart);
            }
            _ if tokens::NAMES.contains(&name) => self.token_function(name, arguments, hart)?,
            _ if name.starts_with("str") || name.starts_with("stp") => {
                self.string_function(name, arguments, hart)?
            }
            "memcpy" | "memmove" | "memset" | "memcmp" | "bcmp" | "memchr" => {
                self.block_function(name, arguments, hart)?
            }
            _ => self.allocator(name, arguments, hart)?,
        };
        self.suspension =
            Some(Suspension { return_address: hart[Reg::RA], stack_pointer: hart[Reg::SP], result });
        Ok(())
    }

    /// Ends the suspension, if the block at `address` is the one that the call returns to.
    #[inline(always)]
    pub fn resume_at(&mut self, address: u64, hart: &mut Hart) {
        let has_returned =
            |it: &mut Suspension| it.return_address == address && it.stack_pointer == hart[Reg::SP];
        if let Some(Suspension { result, .. }) = self.suspension.take_if(has_returned) {
            self.registers[Reg::A0.index()] = match result {
                Outcome::Pointer(shadow) if hart[Reg::A0] != 0 => shadow,
                Outcome::Number | Outcome::Pointer(_) => Shadow::PLAIN,
                Outcome::Block(request) => self.allocated(request, hart),
                Outcome::UsableSize(block) => {
                    self.objects.grow(block.tag(), hart[Reg::A0]);
                    Shadow::PLAIN
                }
            };
        }
    }

    fn block_function(
        &mut self,
        name: Routine,
        [a, b, size]: [Operand; 3],
        hart: &mut Hart,
    ) -> Checked<Outcome> {
        self.require_set(size.shadow, "the size")?;
        let size = size.value;
        match name {
            "memset" => self.write(
                a,
                size,
                if b.shadow.unset & 0xff == 0 { Shadow::PLAIN } else { Shadow::unset(b.shadow.source) },
                hart,
            )?,
            "memchr" => _ = self.scan(a, size, |byte| byte == b.value as u8, hart)?,
            "memcmp" | "bcmp" => {
                self.reach(a, size, false, hart)?;
                self.reach(b, size, false, hart)?;
                self.compare(a, b, size, false, hart)?;
                return Ok(Outcome::Number);
            }
            _ => {
                self.reach(b, size, false, hart)?;
                self.reach(a, size, true, hart)?;
                // Compilers copy a structure onto itself with `memcpy`, so every library allows that.
                if name == "memcpy" && a.value != b.value {
                    apart((a.value, size), (b.value, size))?;
                }
                self.memory.copy(a.value, b.value, size);
            }
        }
        Ok(Outcome::Pointer(a.shadow))
    }

    fn string_function(
        &mut self,
        name: Routine,
        [a, b, c]: [Operand; 3],
        hart: &mut Hart,
    ) -> Checked<Outcome> {
        let limit = match name {
            "strnlen" | "strndup" => b,
            "strncmp" | "strncpy" | "strncat" | "strxfrm" => c,
            _ => Operand { value: u64::MAX, shadow: Shadow::PLAIN },
        };
        self.require_set(limit.shadow, "the limit")?;
        let (limit, is_end) = (limit.value, |byte| byte == 0);
        match name {
            "strcmp" | "strcoll" | "strncmp" => {
                return self.compare(a, b, limit, true, hart).map(|()| Outcome::Number);
            }
            "strlen" | "strnlen" => return self.scan(a, limit, is_end, hart).map(|_| Outcome::Number),
            "strdup" | "strndup" => {
                let length = self.scan(a, limit, is_end, hart)?;
                return Ok(Outcome::Block(Request { is_set: true, ..self.request(name, length + 1, hart) }));
            }
            "strxfrm" => {
                let length = self.scan(b, u64::MAX, is_end, hart)?;
                return self.write(a, limit.min(length + 1), Shadow::PLAIN, hart).map(|()| Outcome::Number);
            }
            "strchr" => _ = self.scan(a, limit, |byte| byte == 0 || byte == b.value as u8, hart)?,
            "strrchr" => _ = self.scan(a, limit, is_end, hart)?,
            _ => {
                let kept = if name.ends_with("cat") { self.scan(a, u64::MAX, is_end, hart)? } else { 0 };
                let length = self.scan(b, limit, is_end, hart)?;
                let (end, size) = (
                    Operand { value: a.value + kept, ..a },
                    if name == "strncpy" { limit } else { length + 1 },
                );
                self.write(end, size, Shadow::PLAIN, hart)?;
                apart((end.value, size), (b.value, limit.min(length + 1)))?;
            }
        }
        Ok(Outcome::Pointer(a.shadow))
    }

    /// Checks that `size` bytes from `pointer` are within its object, or at least within memory.
    pub fn reach(&self, pointer: Operand, size: u64, is_write: bool, hart: &mut Hart) -> Checked {
        const PAGE: usize = 4096;
        if size == 0 {
            return Ok(());
        }
        self.check_range(pointer.shadow, Touch { address: pointer.value, size, is_write })?;
        if self.objects.bounds(pointer.shadow.source).is_none_or(|it| it.usable == u64::MAX) {
            for offset in (0..size).step_by(PAGE).chain([size - 1]) {
                byte_at(pointer.value.wrapping_add(offset), is_write, hart)?;
            }
        }
        Ok(())
    }

    /// Checks `size` bytes that are written out. Those for a file need not all be set: records have padding.
    pub fn output(&mut self, pointer: Operand, size: u64, is_shown: bool, hart: &mut Hart) -> Checked {
        self.reach(pointer, size, false, hart)?;
        let unset = is_shown.then(|| self.memory.first_unset(pointer.value..pointer.value + size)).flatten();
        self.require_set(unset.unwrap_or_default(), "this output")
    }

    pub fn write(&mut self, pointer: Operand, size: u64, shadow: Shadow, hart: &mut Hart) -> Checked {
        self.reach(pointer, size, true, hart)?;
        self.memory.fill(pointer.value..pointer.value + size, shadow);
        Ok(())
    }

    /// The byte at `offset` from `pointer`, on which the result depends.
    #[inline]
    fn examine(&mut self, pointer: Operand, offset: u64, hart: &mut Hart) -> Checked<u8> {
        let address = pointer.value.wrapping_add(offset);
        self.check_access(pointer.shadow, address, 1, false, Author::Library)?;
        let (byte, shadow) = (byte_at(address, false, hart)?, self.memory.load(address, 1));
        self.require_set(shadow, "what this call reads").map(|()| byte)
    }

    /// How many bytes come before the first that `is_last`, up to `limit`.
    pub fn scan(
        &mut self,
        pointer: Operand,
        limit: u64,
        is_last: impl Fn(u8) -> bool,
        hart: &mut Hart,
    ) -> Checked<u64> {
        for offset in 0..limit {
            match self.examine(pointer, offset, hart) {
                Ok(byte) if is_last(byte) => return Ok(offset),
                Ok(_) => {}
                Err(finding) if finding.kind == Kind::OutOfBounds && offset > 0 && is_last(0) => {
                    return Err(
                        finding.help("a string must end with a `'\\0'`, which needs a byte of its own")
                    );
                }
                Err(finding) => return Err(finding),
            }
        }
        Ok(limit)
    }

    fn compare(&mut self, a: Operand, b: Operand, limit: u64, are_strings: bool, hart: &mut Hart) -> Checked {
        for offset in 0..limit {
            let byte = self.examine(a, offset, hart)?;
            if byte != self.examine(b, offset, hart)? || (are_strings && byte == 0) {
                break;
            }
        }
        Ok(())
    }
}

#[inline]
fn byte_at(address: u64, is_write: bool, hart: &mut Hart) -> Checked<u8> {
    hart.load(address).map(|[byte]| byte).ok_or_else(|| crate::access::no_memory(address, is_write))
}

/// Checks that a copy's two sides, each an address and a size, share no byte.
fn apart((to, written): (u64, u64), (from, read): (u64, u64)) -> Checked {
    if written == 0 || read == 0 || to >= from + read || from >= to + written {
        return Ok(());
    }
    let distance = mcc_source::format::counted(to.abs_diff(from), "byte");
    let message = format!("the source and the destination of this copy overlap: they start {distance} apart");
    Err(Finding::new(Kind::Overlap, message).help("`memmove` allows that"))
}
