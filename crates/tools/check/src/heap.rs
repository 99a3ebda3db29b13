//! Stands in for `malloc`, `free` and their kin. The library's own allocator still decides where blocks go.

use crate::Checked;
use crate::flow::Operand;
use crate::library::{Outcome, Routine};
use crate::objects::{Death, Tag, Trace, What};
use crate::program::Author;
use crate::report::{Finding, Kind};
use crate::run::State;
use crate::shadow::Shadow;
use mcc_sim::Hart;
use mcc_source::format::counted;
use mcc_target::Reg;

/// An allocation that is under way.
pub struct Request {
    pub function: Routine,
    pub size: u64,
    pub trace: Trace,
    pub is_set: bool,
    /// The address of the block that it replaces, or zero.
    pub replaces: u64,
    /// Where `posix_memalign` puts its address, or zero.
    pub result: u64,
}

impl State<'_> {
    /// Where the user's code is.
    fn trace(&self, hart: &Hart) -> Trace {
        let mut calls = hart.calls().map(|it| it.0).filter(|&it| self.program.author(it) != Author::Library);
        [(); 2].map(|()| calls.next().unwrap_or(0))
    }

    pub fn request(&self, function: Routine, size: u64, hart: &Hart) -> Request {
        // The library is trusted with the blocks that it keeps for itself.
        let is_set = function == "calloc" || function.starts_with("__mcc");
        Request { function, size, trace: self.trace(hart), is_set, replaces: 0, result: 0 }
    }

    pub fn allocator(&mut self, name: Routine, [a, b, c]: [Operand; 3], hart: &Hart) -> Checked<Outcome> {
        let (size, old) = match name {
            "malloc_usable_size" => return Ok(Outcome::UsableSize(a.shadow)),
            "malloc" | "valloc" | "__mcc_allocate" => (a.value, None),
            "calloc" => (a.value.saturating_mul(b.value), None),
            "aligned_alloc" | "memalign" => (b.value, None),
            "posix_memalign" => {
                return Ok(Outcome::Block(Request { result: a.value, ..self.request(name, c.value, hart) }));
            }
            "realloc" | "__mcc_resize" => (b.value, Some(a)),
            "reallocarray" => (b.value.saturating_mul(c.value), Some(a)),
            _ => (0, Some(a)),
        };
        let Some(old) = old.filter(|it| it.value != 0 || it.shadow.unset != 0) else {
            let frees = matches!(name, "free" | "__mcc_release");
            return Ok(if frees { Outcome::Number } else { Outcome::Block(self.request(name, size, hart)) });
        };
        self.check_release(name, old)?;
        if size == 0 && name != "__mcc_resize" {
            self.release(old.value, Death::Free(self.trace(hart)));
            return Ok(Outcome::Number);
        }
        Ok(Outcome::Block(Request { replaces: old.value, ..self.request(name, size, hart) }))
    }

    /// Checks that `pointer` is the start of a living block.
    fn check_release(&self, name: Routine, pointer: Operand) -> Checked {
        self.require_set(pointer.shadow, "the address to free")?;
        let tag = self.objects.whole(pointer.shadow.source);
        let (object, is_live) = (self.objects.get(tag), self.heap.contains_key(&pointer.value));
        let is_block = object.is_some_and(|it| matches!(it.what, What::Block(..)));
        let name = if name.starts_with("__mcc") { "free" } else { name };
        let finding = match object {
            Some(object) if is_block && object.death.is_some() => Finding::new(
                Kind::DoubleFree,
                format!("`{name}` of {} that is already freed", self.name_of(object)),
            ),
            None if self.objects.is_forgotten(tag) => {
                Finding::new(Kind::DoubleFree, format!("`{name}` of an object whose life ended long ago"))
            }
            _ if is_live => return Ok(()),
            Some(object) if is_block => {
                let offset = pointer.value.wrapping_sub(object.start) as i64;
                let place = format!(
                    "{} {}",
                    counted(offset.unsigned_abs(), "byte"),
                    if offset < 0 { "before" } else { "into" }
                );
                Finding::new(
                    Kind::InvalidFree,
                    format!("`{name}` of a pointer {place} {}", self.name_of(object)),
                )
                .help("keep the pointer that the allocation gave, and free that")
            }
            Some(object) => Finding::new(
                Kind::InvalidFree,
                format!("`{name}` of {}, which is not from `malloc`", self.name_of(object)),
            ),
            None => Finding::new(
                Kind::InvalidFree,
                format!("`{name}` of {:#x}, which is not the start of an allocated block", pointer.value),
            ),
        };
        Err(match object {
            Some(object) => self.with_history(finding, object),
            None => finding,
        })
    }

    fn release(&mut self, address: u64, death: Death) {
        let tag = self.heap.remove(&address).unwrap_or(0);
        let size = self.size_of(tag);
        self.memory.fill(address..address + size, Shadow::PLAIN);
        self.objects.kill(tag, death);
    }

    fn size_of(&self, tag: Tag) -> u64 {
        self.objects.get(tag).map_or(0, |object| object.size)
    }

    /// Takes note of what an allocator has returned, and gives the shadow of that.
    pub fn allocated(&mut self, request: Request, hart: &mut Hart) -> Shadow {
        let Request { function, size, trace, is_set, replaces, result } = request;
        let address = match result {
            0 => hart[Reg::A0],
            _ => hart.load(result).filter(|_| hart[Reg::A0] == 0).map_or(0, u64::from_le_bytes),
        };
        if address == 0 {
            return Shadow::PLAIN;
        }
        let tag = self.objects.add(What::Block(trace, function), address, size);
        let old = self.heap.remove(&replaces).unwrap_or(0);
        let old_size = self.size_of(old);
        if address != replaces && old_size > 0 {
            self.memory.copy(address, replaces, old_size.min(size));
            // The old shadows go, unless the new block lies over them.
            if replaces + old_size <= address || address + size <= replaces {
                self.memory.fill(replaces..replaces + old_size, Shadow::PLAIN);
            }
        }
        self.objects.kill(old, Death::Resize(trace, tag));
        let fresh = if is_set || trace[0] == 0 { Shadow::PLAIN } else { Shadow::unset(trace[0]) };
        self.memory.fill(address + old_size..address + size, fresh);
        self.heap.insert(address, tag);
        if result == 0 {
            return Shadow::tagged(tag);
        }
        self.memory.store(result, 8, Shadow::tagged(tag));
        Shadow::PLAIN
    }
}
