//! Random operands that favour the places where arithmetic goes wrong.

use fastrand::Rng;

/// The values of `rs1`, `rs2`, `rs3` and `fcsr` for one run of an instruction.
pub type Case = [u64; 4];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Integer,
    Single,
    Double,
}

pub fn case(kind: Kind, random: &mut Rng) -> Case {
    let [a, b, c] = match kind {
        Kind::Integer => [(); 3].map(|()| integer(random)),
        Kind::Single => floats(random, 23, 8).map(|bits| {
            let is_boxed = random.u8(..50) != 0;
            bits | if is_boxed { u64::MAX << 32 } else { random.u64(..) << 32 }
        }),
        Kind::Double => floats(random, 52, 11),
    };
    // Rounding to nearest with only the inexact flag raised takes the simulator's fast path.
    let rounding = if random.bool() { 0 } else { random.u64(..5) };
    [a, if random.u8(..16) == 0 { a } else { b }, c, rounding << 5 | random.u64(..2)]
}

fn nudge(value: u64, random: &mut Rng) -> u64 {
    value.wrapping_add_signed(random.i64(-2..=2))
}

fn integer(random: &mut Rng) -> u64 {
    let magnitude = match random.u8(..5) {
        0 => nudge(random.choice([0, 1 << 31, 1 << 32, 1 << 63]).unwrap(), random),
        1 => nudge(1 << random.u32(..64) | 1 << random.u32(..64), random),
        2 => random.u64(..) >> random.u32(..64),
        3 => random.u64(..) & random.u64(..) & random.u64(..),
        _ => random.u64(..),
    };
    if random.bool() { magnitude.wrapping_neg() } else { magnitude }
}

fn floats(random: &mut Rng, fraction_bits: u32, exponent_bits: u32) -> [u64; 3] {
    let sign = 1 << (fraction_bits + exponent_bits);
    let [mut a, mut b, mut c] = [(); 3].map(|()| float(random, fraction_bits, exponent_bits));
    let host = |operation: fn(f64, f64) -> f64, x: u64, y: u64| match fraction_bits {
        23 => (operation(f32::from_bits(x as u32).into(), f32::from_bits(y as u32).into()) as f32)
            .to_bits()
            .into(),
        _ => operation(f64::from_bits(x), f64::from_bits(y)).to_bits(),
    };
    let boundary = random.choice([1 << fraction_bits, sign - (1 << fraction_bits) - 1]).unwrap();
    // Sums that cancel, products at the edge of underflow and overflow, and exact squares.
    match random.u8(..8) {
        0 => b = nudge(a ^ sign, random),
        1 => c = nudge(host(|x, y| x * y, a, b), random),
        2 => b = nudge(host(|x, y| x / y, boundary, a), random),
        3 => a = host(|x, y| x * y, b, b),
        _ => {}
    }
    [a, b, c].map(|bits| bits & (sign | (sign - 1)))
}

fn float(random: &mut Rng, fraction_bits: u32, exponent_bits: u32) -> u64 {
    let (top, bias): (u64, u64) = ((1 << exponent_bits) - 1, (1 << (exponent_bits - 1)) - 1);
    let exponent = match random.u8(..8) {
        0 => random.choice([0, 0, 1, top - 1, top, top]).unwrap(),
        // The limits of the integer types, and of singles within doubles.
        1 => (bias + random.choice([30, 31, 32, 62, 63, 64, 127]).unwrap()).min(top),
        2 => bias.saturating_sub(random.u64(125..152)),
        3 => random.u64(..=top),
        _ => bias - 3 + random.u64(..30),
    };
    let ones = (1 << fraction_bits) - 1;
    let fraction = match random.u8(..5) {
        0 => random.choice([0, 0, 1, ones, ones / 2 + 1]).unwrap(),
        1 => random.u64(..) << random.u32(..fraction_bits),
        2 => ones << random.u32(..fraction_bits),
        _ => random.u64(..),
    };
    (u64::from(random.bool()) << exponent_bits | exponent) << fraction_bits | fraction & ones
}
