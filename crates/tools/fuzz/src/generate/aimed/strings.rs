//! Aims at the library functions that the optimiser knows by name, at the loops that it turns into them,
//! and at constant data.
//!
//! A kernel works on a few buffers, which may be global, on the stack or allocated. Nothing ever writes a
//! buffer's last byte, which is zero, so a string starts at every offset. Single bytes are read and written
//! round the ends of what each call touches, and through the pointer that it returns.

use super::RUNS;
use crate::generate::{Generator, Program};

/// The bytes of a buffer that may be written.
const SIZE: u32 = 160;

/// Constant strings, none longer than [`LONGEST`]. Some share a start, or have a zero or a high byte inside.
const STRINGS: [&str; 10] = [
    r#""""#,
    r#""a""#,
    r#""ab""#,
    r#""abc""#,
    r#""abd""#,
    r#""ab\0cd""#,
    r#""ab\377""#,
    r#""abcabca""#,
    "word",
    "(word + 3)",
];
const LONGEST: u32 = 8;

const DECLARATIONS: &str = r#"static const char word[12] = "abcabcab";
static const struct { signed char small[4]; short half[2]; float real; const char *text; long wide; unsigned rest[3]; }
    data = {{-1, 2, -128}, {-3, 4}, 2.5f, word + 1, -0x123456789a, {0x80000001}};
static short never_written[4] = {-5, 6}, never_read[4];
_Alignas(8) char first[161], second[161];

static int sign(int value) { return (value > 0) - (value < 0); }

NOINLINE static char *spell(char *buffer) {
    unsigned long bits = fresh();
    for (int i = 0; i < 160; i++) buffer[i] = "abcabc\377"[bits >> i % 61 & 7];
    buffer[160] = 0;
    return buffer;
}"#;

pub fn program(seed: u64) -> Program {
    let mut out = Generator::seeded(seed);
    out.global(DECLARATIONS);
    let steps: Vec<_> = (0..4).map(|_| out.string_kernel()).collect();
    out.finish(RUNS / 2, &steps)
}

/// A run of bytes in a buffer.
struct Span {
    buffer: &'static str,
    offset: u32,
    length: u32,
}

impl Span {
    fn start(&self) -> String {
        format!("({} + {})", self.buffer, self.offset)
    }
}

impl Generator {
    fn string_kernel(&mut self) -> String {
        let name = self.open_kernel("int run, char *p");
        let size = SIZE + 1;
        let (declaration, release) = match self.random.u32(..6) {
            0 => (format!("char *own = spell(malloc({size}));"), "free(own);"),
            1 => (format!("char *own = calloc({size}, 1);"), "free(own);"),
            2 => (format!("char *own = spell(__builtin_alloca({size} + run));"), ""),
            3 => (format!("char own[{size} + run]; spell(own);"), ""),
            4 => (format!("char own[{size}] = \"abcab\";"), ""),
            _ => (format!("char own[{size}]; memcpy(own, second, {size});"), ""),
        };
        self.line(declaration);
        for _ in 0..self.random.u32(4..=7) {
            if self.chance(20) { self.nest(Self::string_statement) } else { self.string_statement() }
        }
        if self.chance(60) {
            self.line(format!("mix_bytes(own, {SIZE});"));
        }
        self.line(release);
        self.close_kernel();
        format!(
            "spell(first), spell(second); mix({name}(run, run & 1 ? first : second)); \
             mix_bytes(first, {SIZE}), mix_bytes(second, {SIZE});"
        )
    }

    fn span(&mut self, length: u32) -> Span {
        let buffer = self.pick(&["own", "own", "p", "first", "second"]);
        Span { buffer, offset: self.pick(&[0, 0, 0, 1, 2, 4, 7, 8, 16]), length }
    }

    /// The bytes at the ends of `span`, inside and out.
    fn ends_of(span: &Span) -> Vec<String> {
        let (start, end) = (span.offset, span.offset + span.length);
        [start.saturating_sub(1), start, end.saturating_sub(1), end]
            .map(|at| format!("{}[{at}]", span.buffer))
            .into()
    }

    fn string_statement(&mut self) {
        let length = if self.chance(50) {
            self.random.u32(..=18)
        } else {
            self.pick(&[1, 2, 4, 8, 16, 24, 33, 64, 128, 136])
        };
        let (target, source) = (self.span(length), self.span(length));
        let watched = [Self::ends_of(&target), Self::ends_of(&source)].concat();
        let watched = [self.pick(&watched), self.pick(&watched)];
        self.access(&watched);
        match self.random.u32(..12) {
            0..=3 => self.write_by_call(&target, &source),
            4..=6 => self.inspect(&target, &source),
            7 => self.search(&target),
            8 | 9 => self.byte_loop(&target, &source),
            10 => self.scalar_copy(&target),
            _ => self.read_constant(),
        }
        self.access(&watched);
    }

    /// The length of `span`, or a hidden number that is no greater.
    fn length_of(&mut self, span: &Span) -> String {
        if self.chance(75) { span.length.to_string() } else { format!("({} >> (run & 1))", span.length) }
    }

    fn write_by_call(&mut self, target: &Span, source: &Span) {
        let (to, from, length) = (target.start(), source.start(), self.length_of(target));
        let (string, short) = (self.pick(&STRINGS), self.random.u32(..=LONGEST));
        // `p` is one of the global buffers.
        let may_be_same = target.buffer == source.buffer
            || (target.buffer == "p" && source.buffer != "own")
            || (source.buffer == "p" && target.buffer != "own");
        let are_apart = !may_be_same || target.offset.abs_diff(source.offset) >= target.length;
        let call = match self.random.u32(..11) {
            0 | 1 if are_apart => format!("memcpy({to}, {from}, {length})"),
            2 | 3 => {
                format!("memset({to}, {}, {length})", self.pick(&["0", "0", "'a'", "-1", "0x180", "run"]))
            }
            4 => format!("strcpy({to}, {string})"),
            5 => format!("strncpy({to}, {string}, {length})"),
            6 => format!("memcpy({to}, word, {short})"),
            7 => {
                self.line(format!("{to}[{short}] = 0;"));
                self.pick(&[format!("strcat({to}, {string})"), format!("strncat({to}, {string}, 2)")])
            }
            8 if !may_be_same => {
                self.line(format!("{from}[{}] = 0;", source.length));
                format!("strcpy({to}, {from})")
            }
            _ => format!("memmove({to}, {from}, {length})"),
        };
        if self.chance(30) {
            self.line(format!(
                "{{ char *result = {call}; result[1] ^= 1; sum += result - {}; }}",
                target.buffer
            ));
        } else {
            self.line(format!("{call};"));
        }
    }

    fn inspect(&mut self, first: &Span, second: &Span) {
        let [a, b] = [first, second]
            .map(|span| if self.chance(45) { self.pick(&STRINGS).into() } else { span.start() });
        let (length, short) = (self.length_of(first), self.random.u32(..=4));
        let [x, y] =
            [(); 2].map(|()| self.pick(&[r#""abc""#, r#""ab\0cd""#, r#""ab\0d""#, r#""ab\377""#, "word"]));
        // Only the sign of a comparison is specified.
        let value = match self.random.u32(..9) {
            0 | 1 => format!("strlen({a})"),
            2 | 3 => format!("sign(strcmp({a}, {b}))"),
            4 => format!("sign(strncmp({a}, {b}, {length}))"),
            5 => format!("sign(memcmp({}, {}, {length}))", first.start(), second.start()),
            6 => format!("sign(memcmp({a}, {b}, 1))"),
            7 => format!("sign(memcmp({x}, {y}, {short}))"),
            _ => format!("{}({a}, {b})", self.pick(&["strspn", "strcspn"])),
        };
        self.observe(value);
    }

    fn search(&mut self, span: &Span) {
        let (start, letter) = (span.start(), self.pick(&["'a'", "'c'", "0377"]));
        let call = match self.random.u32(..4) {
            0 => format!("memchr({start}, {letter}, {})", span.length),
            1 => format!("{}({start}, \"bc\")", self.pick(&["strstr", "strpbrk"])),
            _ => format!("{}({start}, {letter})", self.pick(&["strchr", "strrchr"])),
        };
        self.line(format!("{{ char *found = {call}; if (found) *found = 'x', sum += found - {start}; }}"));
    }

    /// A loop that fills, copies or measures. A copy between overlapping spans is not always a `memmove`.
    fn byte_loop(&mut self, target: &Span, source: &Span) {
        let (to, from, length) = (target.start(), source.start(), self.length_of(target));
        let value = self.pick(&[
            format!("{from}[i]"),
            format!("{from}[i]"),
            "0".into(),
            "run".into(),
            format!("*{from}"),
        ]);
        let statement = match self.random.u32(..6) {
            0 => format!("for (int i = {length} - 1; i >= 0; i--) {to}[i] = {value};"),
            1 => format!("for (char *at = {from}; *at; at++) sum++;"),
            2 => format!("for (long i = 1; i <= {length}; i++) {to}[i] = {value};"),
            _ => format!("for (int i = 0; i < {length}; i++) {to}[i] = {value};"),
        };
        self.line(statement);
    }

    /// Moves a scalar, or part of one, to or from bytes that may be misaligned.
    fn scalar_copy(&mut self, span: &Span) {
        let (ty, start) = (self.integer_type(), span.start());
        let size = if self.chance(70) { ty.bits / 8 } else { self.random.u32(1..=ty.bits / 8) };
        let copy = match self.random.u32(..3) {
            0 => format!("memcpy({start}, &scalar, {size});"),
            1 => format!("memset(&scalar, 0x81, {size});"),
            _ => format!("memcpy(&scalar, {start}, {size});"),
        };
        self.line(format!("{{ {ty} scalar = sum; {copy} sum += scalar; }}"));
    }

    fn read_constant(&mut self) {
        let (index, ty) = (self.count_up_to(1), self.integer_type());
        let value = self.pick(&[
            format!("data.small[2 * {index}] + data.half[{index}]"),
            format!("data.rest[{index}] + data.wide"),
            format!("(long)(data.real * 2) + data.text[{index}]"),
            format!("strlen(data.text + {index})"),
            format!("word[{index} + 7] + never_written[2 * {index}]"),
            format!("(never_read[{index}] = run)"),
        ]);
        self.observe(value);
        let offset = self.random.u32(..=4);
        self.line(format!(
            "{{ {ty} scalar; memcpy(&scalar, (char *)&data + {offset}, sizeof scalar); sum += scalar; }}"
        ));
    }
}
