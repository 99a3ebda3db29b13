//! Seeded damage to valid programs: each result is either valid IR or an error, never a panic.

use crate::compile;

const SEEDS: [&str; 2] = [include_str!("programs/statements.mc"), include_str!("programs/types.mc")];

const EXTRA_WORDS: &str = "# ## \\ ' \" /* \u{0} é ； 0 -1 1e999 0x7fffffffffffffff void struct enum static extern \
    typedef const volatile register inline sizeof _Alignas __VA_ARGS__ defined __LINE__ ... {} () [] \n#if \n#define \n#include";

/// `text` cut between words and punctuation.
fn pieces(text: &str) -> Vec<&str> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let chunks = text.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b));
    chunks.map(|chunk| std::str::from_utf8(chunk).unwrap()).collect()
}

#[test]
fn damaged_programs_never_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let extra: Vec<&str> = EXTRA_WORDS.split(' ').collect();
    let (mut accepted, mut refused) = (0, 0);
    for round in 0..1500 {
        let mut words = pieces(SEEDS[round % SEEDS.len()]);
        for _ in 0..random.usize(1..4) {
            let (at, other) = (random.usize(..words.len()), words[random.usize(..words.len())]);
            match random.u8(..4) {
                0 => words[at] = other,
                1 => words[at] = extra[random.usize(..extra.len())],
                2 => words.insert(at, other),
                _ => drop(words.drain(at..words.len().min(at + random.usize(1..4)))),
            }
        }
        *(if compile(words.concat()).result.is_some() { &mut accepted } else { &mut refused }) += 1;
    }
    assert!(accepted > 50 && refused > 100, "{accepted} accepted and {refused} refused");
}
