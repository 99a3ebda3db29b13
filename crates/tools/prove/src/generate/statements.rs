//! Functions of C with a few statements each: for the passes on memory, branches and loops.
//!
//! Each `$word` in a template is replaced by a random choice from its row of [`CHOICES`], until none is left.

use super::{edge, pick};
use fastrand::Rng;

/// What every function may use.
pub const DECLARATIONS: &str = "\
void *memcpy(void *, const void *, unsigned long), *memmove(void *, const void *, unsigned long);
void *memset(void *, int, unsigned long);
struct pair { int x, y; };
struct __attribute__((packed)) odd { char tag; int n; short h; };
union word { long whole; int halves[2]; short quarters[4]; unsigned char bytes[8]; struct pair pair; };
int outside(int), global, table[4];
volatile int port;
static const short squares[8] = {0, 1, 4, -9, 16, 25, -36, 49};
static int peek(const int *p) { return *p + global; }
static __attribute__((noinline)) void poke(int *p, int n) { if (n) *p = n; }
";

#[rustfmt::skip]
const CHOICES: &[(&str, &[&str])] = &[
    ("function", &[
        "$loop", "$loop", "$loop $simple", "$statement $statement", "$statement $statement $statement",
        "$simple $simple $simple $simple", "$switch", "$memory", "$memory", "if (a $cmp $constant) return $small; return $value $op SELF(a - 1, b, p, q, r);",
    ]),
    ("loop", &[
        "for ($type i = $start; i $cmp $bound; i += $step) { $trip }",
        "for ($type i = $start; i < $bound; i++) { $trip }",
        "for ($type i = $start; i < $bound; i++) { $trip $trip }",
        "for ($type i = $bound; i > $start; i--) { $trip }",
        "{ $type i = $start; do { $trip } while ((i += $step) $cmp $bound); s += i; }",
        "for (int *e = p + $bound; p != e; p++) { int i = 0; $trip }",
        "for (int j = 0; j < b; j++) { int t = 0; for (int i = 0; i < a; i++) t += p[i + j]; $target = t; }",
    ]),
    ("memory", &[
        "{ int t = $place; $transfer if ($test) s += t; }",
        "{ int t = *p; $transfer if (a) return t; }",
        "*p = a; $transfer $statement *p = b;",
        "global = a; $statement global = b;",
        "{ int own[4] = {a}; for (int i = 0;; i++) { own[i] = $value; if (i >= b) break; own[i] = $value; } s += own[$small]; }",
        "{ int own[2] = {a, b}, *at = $test ? own : p; own[1] = 5; *at = $value; $simple s += own[0] + at[1]; }",
    ]),
    ("transfer", &["$simple", "memcpy($bytes, $bytes, $size);", "memset($bytes, $small, $size);", "memmove(r + $small, r + $small, $size);"]),
    ("trip", &[
        "s += i;", "s = s * 2 + p[i];", "p[i] = $value;", "r[i] = $small;", "p[i + $small] = p[i] + 1;", "q[i] = p[i];",
        "table[i] = p[i];", "s += squares[i];", "$simple", "$simple", "if ($test) $simple", "if (i $cmp $start) s ^= 1;",
        "if (i + 1 < $bound) s += 2;", "if (p[i] $cmp $small) break;", "if (r[i]) s += p[i + a * 2];",
    ]),
    ("statement", &[
        "$simple", "$simple", "if ($test) $simple", "if ($test) $simple else $simple", "if ($test && $test) $simple",
        "if (a $cmp $constant && a $cmp $constant) $simple", "if (a $cmp $small || a $cmp $small) $simple",
        "if ($test) return $value;", "{ int t = $test ? $small : $small; $simple if (t $cmp $small) $simple }",
    ]),
    ("switch", &[
        "switch ($value) { case 0: $simple case 1: $simple break; case 3: return 2; case $far: $simple }",
        "switch (a + $small) { case 1: s = 7; break; case 2: s = $constant; break; case 3: s = -1; break; case 5: s = 300; break; case 6: s = 2; }",
        "switch ($value) { case -1: $simple case 0: $simple case 1: return 4; case 2: $simple case 4: s++; case 5: s ^= 3; default: s--; }",
        "switch (b) { case 1: case 4: case 9: case 33: case $far: $simple }",
    ]),
    ("simple", &[
        "$target = $value;", "$target = $value;", "$target $op= $value;", "s += $place;", "s $op= $value;", "$target = $place;",
        "s += outside($value);", "poke($ints, $value);", "s += peek($ints);", "port = $value;", "s += port;",
        "memcpy($bytes, $bytes, $size);", "memset($bytes, $small, $size);", "u.pair = *(struct pair *)q;", "*(struct pair *)q = u.pair;",
    ]),
    ("target", &["$place"]),
    ("place", &[
        "*p", "*p", "p[1]", "p[a]", "*q", "q[1]", "*r", "r[$small]", "((int *)q)[1]", "((struct pair *)p)->y", "((struct odd *)r)->n",
        "((struct odd *)r)->h", "((signed char *)p)[3]", "global", "table[1]", "table[a & 3]", "u.whole", "u.halves[1]",
        "u.quarters[1]", "u.bytes[3]", "p[600]",
    ]),
    ("ints", &["p", "p + 1", "&global", "table"]),
    ("bytes", &["p", "q", "r", "r + 1", "table", "&u"]),
    ("size", &["1", "2", "3", "4", "8"]),
    ("value", &["a", "b", "s", "$small", "$constant", "$place", "a + 1", "(a $op $small)", "(unsigned char)a", "($place $op b)"]),
    ("test", &["a", "b", "a $cmp b", "a $cmp $constant", "a + 1 $cmp b", "$place", "(b & $constant)"]),
    ("start", &["0", "0", "1", "a", "$constant"]),
    ("bound", &["a", "b", "b", "a + 1", "3", "4", "8", "$constant"]),
    ("step", &["1", "1", "-1", "2", "-2", "3"]),
    ("type", &["int", "int", "unsigned", "long", "unsigned long", "short", "unsigned char"]),
    ("cmp", &["<", "<=", ">", ">=", "!=", "=="]),
    ("op", &["+", "+", "-", "&", "|", "^"]),
    ("small", &["0", "1", "2", "3"]),
    ("far", &["63", "64", "65", "2047", "2048", "-2147483647"]),
];

/// The function `f<index>`.
pub fn function(index: usize, random: &mut Rng) -> String {
    let mut text = format!(
        "long SELF(int a, $type b, int *{}p, long *q, char *r) {{ long s = 0; union word u = {{b}}; $function return s ^ u.whole; }}\n",
        if random.u8(..4) == 0 { "restrict " } else { "" }
    );
    while let Some(start) = text.find('$') {
        let end = text[start + 1..]
            .find(|it: char| !it.is_ascii_lowercase())
            .map_or(text.len(), |at| start + 1 + at);
        let choice = match CHOICES.iter().find(|row| row.0 == &text[start + 1..end]) {
            Some((_, choices)) => pick(random, choices).to_owned(),
            None => format!("({})", edge(random, 32)),
        };
        text.replace_range(start..end, &choice);
    }
    text.replace("SELF", &format!("f{index}"))
}
