//! Building a 64-bit constant in one register.
//!
//! The general method works backwards: the low 12 bits come from a final `addi`, the zeros then left
//! at the bottom from a `slli`, and what remains is a smaller constant of the same kind. That can
//! take eight instructions, so other last steps are tried too, and the shortest sequence wins:
//!
//!   `0xffffffff` = `li -1; srli 32`, rather than `li 1; slli 32; addi -1`

use crate::{Format, Instruction, Isa, Opcode, Reg};
use smallvec::{SmallVec, smallvec};

/// One instruction of a constant's sequence. It reads the previous result, or `zero` if it is first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// The operation. `sh1add`, `sh2add` and `sh3add` read the previous result twice.
    pub opcode: Opcode,
    /// The immediate, as [`Instruction`] holds it.
    pub immediate: i32,
}

/// The instructions that build a constant; never empty.
pub type Steps = SmallVec<[Step; 8]>;

impl Step {
    /// This step as an instruction that writes `rd` and reads `previous`.
    pub fn instruction(self, rd: Reg, previous: Reg) -> Instruction {
        match self.opcode.format() {
            Format::Upper => Instruction::upper(self.opcode, rd, self.immediate),
            Format::Binary => Instruction::binary(self.opcode, rd, previous, previous),
            _ => Instruction::immediate(self.opcode, rd, previous, self.immediate),
        }
    }
}

/// A short sequence that computes `value`.
pub fn materialise(value: i64, isa: Isa) -> Steps {
    let mut search = Search { isa, best: general(value, isa) };
    if isa.zbs && search.best.len() > 1 && value.count_ones() == 1 {
        return smallvec![step(Opcode::Bseti, value.trailing_zeros().into())];
    }
    // No other single instruction builds anything that the general method does not.
    if search.best.len() > 2 {
        search.try_last_steps(value, &[]);
        let low = low_part(value);
        if low != 0 {
            search.try_last_steps(value.wrapping_sub(low), &[step(Opcode::Addi, low)]);
        }
        if isa.zbs {
            search.try_single_bits(value);
        }
    }
    search.best
}

/// The instructions that leave `value` in `rd`, using no other register.
pub fn load_constant(rd: Reg, value: i64, isa: Isa) -> impl Iterator<Item = Instruction> {
    let steps = materialise(value, isa).into_iter().enumerate();
    steps.map(move |(index, step)| step.instruction(rd, if index == 0 { Reg::ZERO } else { rd }))
}

/// Whether `value` fits the 12 signed bits of `addi`, a load or a store.
pub const fn fits_immediate(value: i64) -> bool {
    Format::Immediate.fits(value)
}

/// The low 12 bits, sign-extended: what an `addi` adds to a `lui` or `auipc` of [`high_part`].
pub const fn low_part(value: i64) -> i64 {
    value << 52 >> 52
}

/// The rest of `value` after [`low_part`], in units of 4096.
pub const fn high_part(value: i64) -> i64 {
    value.wrapping_sub(low_part(value)) >> 12
}

fn step(opcode: Opcode, immediate: i64) -> Step {
    Step { opcode, immediate: immediate as i32 }
}

fn general(value: i64, isa: Isa) -> Steps {
    let low = low_part(value);
    if value == low {
        return smallvec![step(Opcode::Addi, value)];
    }
    let (mut steps, add) = if i32::try_from(value).is_ok() {
        // Just below 2^31 the high part wraps, and only `addiw` wraps back.
        (smallvec![step(Opcode::Lui, high_part(value) << 44 >> 44)], Opcode::Addiw)
    } else {
        (shifted_left(value.wrapping_sub(low), isa), Opcode::Addi)
    };
    if low != 0 {
        steps.push(step(add, low));
    }
    steps
}

/// Builds `value`, which ends in zeros, with a left shift as the last step.
fn shifted_left(value: i64, isa: Isa) -> Steps {
    let mut shift = i64::from(value.trailing_zeros());
    let unsigned_width = 64 - i64::from(value.leading_zeros()) - shift;
    let fits_lui = Format::Upper.fits(value >> shift) || (isa.zba && unsigned_width <= 20);
    if shift >= 12 && fits_lui && !fits_immediate(value >> shift) {
        // `lui` supplies twelve of the zeros for nothing.
        shift -= 12;
    }
    let rest = value >> shift;
    let (mut steps, opcode) = if isa.zba && i32::try_from(rest).is_err() && u32::try_from(rest).is_ok() {
        (general((rest as i32).into(), isa), Opcode::SlliUw)
    } else {
        (general(rest, isa), Opcode::Slli)
    };
    if shift != 0 || opcode == Opcode::SlliUw {
        steps.push(step(opcode, shift));
    }
    steps
}

struct Search {
    isa: Isa,
    best: Steps,
}

impl Search {
    /// Considers building `start` by the general method and finishing with `rest`.
    fn consider(&mut self, start: i64, rest: impl Iterator<Item = Step>) {
        let mut steps = if start == 0 { Steps::new() } else { general(start, self.isa) };
        steps.extend(rest);
        if steps.len() < self.best.len() {
            self.best = steps;
        }
    }

    /// Considers each instruction that could give `value`, followed by `after`.
    fn try_last_steps(&mut self, value: i64, after: &[Step]) {
        let isa = self.isa;
        let mut last = |start: i64, opcode: Opcode, immediate: u32| {
            self.consider(
                start,
                std::iter::once(step(opcode, immediate.into())).chain(after.iter().copied()),
            );
        };
        let (leading, trailing) = (value.leading_zeros(), value.trailing_zeros());
        if trailing > 0 {
            last(value >> trailing, Opcode::Slli, trailing);
        }
        if leading > 0 {
            // The bits shifted out are free to choose: all zeros or all ones may be cheaper.
            last(value << leading, Opcode::Srli, leading);
            last(value << leading | ((1u64 << leading) - 1) as i64, Opcode::Srli, leading);
        }
        if isa.zba {
            for (factor, opcode) in [(3, Opcode::Sh1add), (5, Opcode::Sh2add), (9, Opcode::Sh3add)] {
                if value % factor == 0 {
                    last(value / factor, opcode, 0);
                }
            }
            for shift in [0, trailing] {
                if let Ok(word) = u32::try_from(value as u64 >> shift) {
                    last((word as i32).into(), Opcode::SlliUw, shift);
                }
            }
        }
        if isa.zbb {
            let is_small = |&amount: &u32| i32::try_from(value.rotate_left(amount)).is_ok();
            for amount in (1..64).filter(is_small) {
                last(value.rotate_left(amount), Opcode::Rori, amount);
            }
        }
        self.consider(!value, std::iter::once(step(Opcode::Xori, -1)).chain(after.iter().copied()));
    }

    /// Considers a 32-bit constant whose upper bits are then set or cleared one by one.
    fn try_single_bits(&mut self, value: i64) {
        const LOW: i64 = i32::MAX as i64;
        for (start, opcode) in [(value & LOW, Opcode::Bseti), (value | !LOW, Opcode::Bclri)] {
            let differing = start ^ value;
            if (differing.count_ones() as usize) < self.best.len() {
                self.consider(
                    start,
                    (31..64).filter(|bit| differing >> bit & 1 == 1).map(|bit| step(opcode, bit)),
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn evaluate(steps: &[Step]) -> i64 {
        steps.iter().fold(0, |previous: i64, step| {
            let immediate = i64::from(step.immediate);
            match step.opcode {
                Opcode::Lui => immediate << 12,
                Opcode::Addi => previous.wrapping_add(immediate),
                Opcode::Addiw => (previous.wrapping_add(immediate) as i32).into(),
                Opcode::Xori => previous ^ immediate,
                Opcode::Slli => previous << immediate,
                Opcode::Srli => (previous as u64 >> immediate) as i64,
                Opcode::SlliUw => i64::from(previous as u32) << immediate,
                Opcode::Rori => previous.rotate_right(immediate as u32),
                Opcode::Bseti => previous | 1 << immediate,
                Opcode::Bclri => previous & !(1 << immediate),
                Opcode::Sh1add => previous.wrapping_mul(3),
                Opcode::Sh2add => previous.wrapping_mul(5),
                Opcode::Sh3add => previous.wrapping_mul(9),
                other => panic!("unexpected {other}"),
            }
        })
    }

    #[test]
    fn sequences_compute_their_constants() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut values = Vec::new();
        for (high, low) in (0..64).flat_map(|high| (0..=high).map(move |low| (high, low))) {
            let run = (1i64 << high).wrapping_sub(1 << low);
            values.extend([-2049, -2048, -1, 0, 1, 2047, 2048].map(|nudge| run.wrapping_add(nudge)));
            values.extend([
                1 << high | 1 << low,
                random.i64(..),
                random.i64(..) >> high << low,
                random.i64(..) & run,
            ]);
        }
        for isa in [Isa::RV64GC, Isa { zba: true, ..Isa::RV64G }, Isa { zbb: true, ..Isa::RV64G }, Isa::FULL]
        {
            for value in values.iter().flat_map(|&value| [value, !value]) {
                let steps = materialise(value, isa);
                assert_eq!(evaluate(&steps), value, "{steps:?}");
                assert!((1..=8).contains(&steps.len()));
                assert!(
                    load_constant(Reg::A0, value, isa)
                        .all(|it| it.is_valid() && isa.has(it.opcode.extension()))
                );
            }
        }
    }

    #[test]
    fn common_constants_are_short() {
        for (value, base, full) in [
            (0, 1, 1),
            (0x7fff_f800, 2, 2),
            (0x8000_0000, 2, 1),
            (0xffff_ffff, 2, 2),
            (0xedb8_8320, 3, 3),
            (i64::MAX, 2, 2),
            (0x4059_0000_0000_0000, 2, 2),
            (0x000f_ffff_ffff_ffff, 2, 2),
            (!(1 << 40), 3, 2),
        ] {
            let lengths = [Isa::RV64GC, Isa::FULL].map(|isa| materialise(value, isa).len());
            assert_eq!(lengths, [base, full], "{value:#x}");
        }
    }
}
