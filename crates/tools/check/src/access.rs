//! Judges loads and stores, and the uses of values that may never have been set.

use crate::Checked;
use crate::objects::{Death, Object, Tag, What};
use crate::program::Author;
use crate::report::{Finding, Kind};
use crate::run::State;
use crate::shadow::Shadow;
use mcc_ir::checks::Check;
use mcc_sim::{Access, Cause, Hart};
use mcc_source::format::counted;
use mcc_target::Reg;

/// An address below this comes of a null pointer.
const NULL_PAGE: u64 = 4096;

/// Some bytes that are read or written.
#[derive(Clone, Copy)]
pub struct Touch {
    pub address: u64,
    pub size: u64,
    pub is_write: bool,
}

impl Touch {
    fn text(self) -> String {
        format!("{} of {}", if self.is_write { "write" } else { "read" }, counted(self.size, "byte"))
    }
}

impl State<'_> {
    /// Judges a load or a store through a pointer with the shadow `base`.
    #[inline(always)]
    pub fn check_access(
        &mut self,
        base: Shadow,
        address: u64,
        size: u64,
        is_write: bool,
        author: Author,
    ) -> Checked {
        let is_inside = base.source == 0
            || self
                .objects
                .bounds(base.source)
                .is_some_and(|it| fits(address.wrapping_sub(it.start), size, it.usable));
        if is_inside && address & (size - 1) == 0 {
            return Ok(());
        }
        self.judge_access(base, Touch { address, size, is_write }, author)
    }

    #[cold]
    fn judge_access(&mut self, base: Shadow, touch: Touch, author: Author) -> Checked {
        self.check_range(base, touch)?;
        // A null pointer is left to the trap.
        if touch.address.is_multiple_of(touch.size) || author == Author::Library || touch.address < NULL_PAGE
        {
            return Ok(());
        }
        let message =
            format!("{} at {:#x}, which is not a multiple of {}", touch.text(), touch.address, touch.size);
        let finding = Finding::new(Kind::Misaligned, message);
        Err(if author == Author::Hand { finding } else { finding.help("copy the bytes with `memcpy`") })
    }

    /// Checks that a pointer with the shadow `base` may reach all of `touch`.
    pub fn check_range(&self, base: Shadow, touch: Touch) -> Checked {
        self.require_set(base, "this address")?;
        let Some(bounds) = self.objects.bounds(base.source) else {
            if self.objects.is_forgotten(base.source) {
                let kind = if self.system.is_on_stack(touch.address) {
                    Kind::UseAfterReturn
                } else {
                    Kind::UseAfterFree
                };
                return Err(Finding::new(
                    kind,
                    format!("{} in an object whose life ended long ago", touch.text()),
                ));
            }
            return Ok(());
        };
        if touch.size == 0 || fits(touch.address.wrapping_sub(bounds.start), touch.size, bounds.usable) {
            return Ok(());
        }
        let object = self.objects.get(base.source).expect("it has bounds");
        match object.death {
            // After `realloc` some programs move their old pointers by the distance that the block has moved.
            Some(Death::Resize(_, next))
                if self.objects.bounds(next).is_some_and(|it| {
                    it.start != object.start
                        && fits(touch.address.wrapping_sub(it.start), touch.size, it.usable)
                }) =>
            {
                Ok(())
            }
            Some(_) => Err(self.use_after_death(base.source, &touch.text())),
            None => Err(self.out_of_bounds(object, touch)),
        }
    }

    /// What a report calls `object`.
    pub fn name_of(&self, object: &Object) -> String {
        match object.what {
            What::Local(name) | What::Dynamic(name) | What::Static(name) | What::Member(name, _) => {
                self.program.declared(name).text.clone()
            }
            What::Block(..) => format!("a block of {}", counted(object.size, "byte")),
        }
    }

    /// Adds to `finding` where `object` came from, and where it went.
    pub fn with_history(&self, mut finding: Box<Finding>, object: &Object) -> Box<Finding> {
        match object.death {
            Some(Death::Free(trace)) => finding = finding.note_calls(trace, "it was freed here"),
            Some(Death::Resize(trace, _)) => {
                finding = finding.note_calls(trace, "`realloc` replaced it here")
            }
            _ => {}
        }
        match object.what {
            What::Local(name) | What::Dynamic(name) | What::Static(name) => {
                finding.note_span(name.0, self.program.declared(name).span, "it is declared here")
            }
            What::Member(_, whole) => match self.objects.get(whole) {
                Some(whole) if object.death.is_none() => self.with_history(finding, whole),
                _ => finding,
            },
            What::Block(trace, _) => finding.note_calls(trace, "it was allocated here"),
        }
    }

    fn out_of_bounds(&self, object: &Object, touch: Touch) -> Box<Finding> {
        let (name, offset) = (self.name_of(object), touch.address.wrapping_sub(object.start) as i64);
        let stride = match object.what {
            What::Local(name) | What::Static(name) | What::Member(name, _) => {
                self.program.declared(name).stride
            }
            _ => None,
        };
        let finding = match stride {
            Some(stride) if touch.size <= stride => {
                let verb = if touch.is_write { "write" } else { "read" };
                let index = offset.div_euclid(stride as i64);
                Finding::new(Kind::OutOfBounds, format!("{verb} at index {index} of {name}"))
                    .help(indices(object.size / stride))
            }
            _ => {
                let size = if matches!(object.what, What::Block(..)) {
                    String::new()
                } else {
                    format!(", which has {}", counted(object.size, "byte"))
                };
                let place = if offset == 0 { "the start".into() } else { format!("offset {offset}") };
                Finding::new(Kind::OutOfBounds, format!("{} at {place} of {name}{size}", touch.text()))
            }
        };
        self.with_history(finding, object)
    }

    /// The finding for an `action` on the dead object with `tag`.
    pub fn use_after_death(&self, tag: Tag, action: &str) -> Box<Finding> {
        let object =
            self.objects.get(self.objects.whole(tag)).or(self.objects.get(tag)).expect("it is remembered");
        let (kind, when, help) = match object.death {
            Some(Death::Return) => (
                Kind::UseAfterReturn,
                "its function has returned",
                "allocate it with `malloc`, or let the caller supply it",
            ),
            Some(Death::Scope) => {
                (Kind::UseAfterScope, "its block has ended", "declare it in an outer block")
            }
            Some(Death::Resize(..)) => (
                Kind::UseAfterFree,
                "`realloc` has replaced it",
                "use only the pointer that `realloc` returns",
            ),
            _ => (Kind::UseAfterFree, "it was freed", "free it after its last use"),
        };
        let finding = Finding::new(kind, format!("{action} in {}, after {when}", self.name_of(object)));
        self.with_history(finding.help(help), object)
    }

    /// Checks that every bit of a value is set. `subject` is what depends on it.
    #[inline(always)]
    pub fn require_set(&self, shadow: Shadow, subject: &str) -> Checked {
        if shadow.unset == 0 { Ok(()) } else { Err(self.unset_use(shadow.source, subject)) }
    }

    #[cold]
    fn unset_use(&self, origin: u64, subject: &str) -> Box<Finding> {
        let finding = |what: &str| Finding::new(Kind::Uninitialised, format!("{subject} depends on {what}"));
        match self.origins.get(&origin).map(|hook| (hook.unit, hook.check)) {
            Some((unit, Some(&Check::Unset(id) | &Check::Allocation(id)))) => {
                let declared = self.program.declared((unit, id));
                let what = match declared.is_scalar {
                    true => format!("{}, which was never set", declared.text),
                    false => format!("a part of {} that was never set", declared.text),
                };
                finding(&what).note_span(unit, declared.span, "it is declared here, without a value")
            }
            Some((_, Some(Check::NoResult(function, _)))) => Finding::new(
                Kind::MissingReturn,
                format!("{subject} depends on the result of `{function}`, which returned no value"),
            )
            .note_at(origin, "it ended here")
            .help("give every path a `return` with a value"),
            _ => finding("allocated memory that was never set")
                .note_at(origin, "it was allocated here")
                .help("`malloc` and `realloc` leave new memory unset; `calloc` clears it"),
        }
    }

    /// Judges a jump to `target`, which is in a register with this `shadow`.
    pub fn check_jump(&self, shadow: Shadow, target: u64, hart: &mut Hart) -> Checked {
        self.require_set(shadow, "the target of this jump")?;
        if hart.load::<1>(target).is_some() || self.system.catches_faults {
            return Ok(());
        }
        Err(match target {
            0 => Finding::new(Kind::NullPointer, "jump through a null pointer".into()),
            _ => {
                Finding::new(Kind::BadAddress, format!("jump to {target:#x}, where the program has no code"))
            }
        })
    }

    /// Judges an instruction that the machine could not carry out. Its address, if it has one, is based on `base`.
    pub fn trapped(&mut self, cause: Cause, base: Reg, hart: &Hart) -> Checked {
        let finding = match cause {
            _ if self.system.catches_faults => None,
            Cause::StackOverflow { .. } => {
                let depth =
                    hart.calls().filter(|it| self.program.author(it.0) != Author::Library).count() as u64 + 1;
                let finding = Finding::new(
                    Kind::StackOverflow,
                    format!("the stack is full, with {} in progress", counted(depth, "call")),
                );
                Some(finding.help("look for a recursion that never ends, or a very large local array"))
            }
            Cause::BadAccess { access, address, is_mapped } => {
                // While the checker is suspended, the registers have stale shadows.
                let tag = self.shadow(if self.suspension.is_some() { Reg::A0 } else { base }).tag();
                let is_write = access == Access::Write;
                Some(if is_mapped && is_write { self.read_only(tag) } else { no_memory(address, is_write) })
            }
            _ => None,
        };
        self.system.expect_signal(hart);
        finding.map_or(Ok(()), Err)
    }

    fn read_only(&self, tag: Tag) -> Box<Finding> {
        let Some(object) = self.objects.get(tag) else {
            return Finding::new(Kind::ReadOnly, "write to memory that is read-only".into());
        };
        let name = self.name_of(object);
        let mut finding = Finding::new(Kind::ReadOnly, format!("write to {name}, which is read-only"));
        if name == "a string literal" {
            finding = finding
                .help("declare an array, as in `char text[] = \"…\"`, to get a copy that can be changed");
        }
        self.with_history(finding, object)
    }
}

/// The finding for an access where nothing is mapped.
pub fn no_memory(address: u64, is_write: bool) -> Box<Finding> {
    let verb = if is_write { "write" } else { "read" };
    match address {
        0 => Finding::new(Kind::NullPointer, format!("{verb} through a null pointer")),
        1..NULL_PAGE => {
            Finding::new(Kind::NullPointer, format!("{verb} through a null pointer, at offset {address}"))
        }
        _ => {
            Finding::new(Kind::BadAddress, format!("{verb} at {address:#x}, where the program has no memory"))
        }
    }
}

/// Whether `size` bytes at `offset` are within the first `limit`.
#[inline(always)]
fn fits(offset: u64, size: u64, limit: u64) -> bool {
    offset < limit && size <= limit - offset
}

/// Advice for an array of this `length`.
pub fn indices(length: u64) -> String {
    match length {
        0 => "it has no elements".into(),
        1 => "its only index is 0".into(),
        _ => format!("its indices run from 0 to {}", length - 1),
    }
}
