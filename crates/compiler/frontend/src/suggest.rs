//! Guesses at what the user meant: near spellings, and the headers of library names.

/// Longer names are generated, not mistyped, and comparing them would be slow.
const LONGEST_NAME: usize = 100;

/// The candidate nearest to `wrong`, if it is near enough to be a slip.
/// Ties go to the earlier candidate.
pub fn nearest<S: AsRef<str>>(wrong: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    if wrong.len() > LONGEST_NAME {
        return None;
    }
    let (allowed, lower) = ((wrong.len() + 1) / 3, wrong.to_lowercase());
    let scored = candidates.into_iter().filter_map(|candidate| {
        let text = candidate.as_ref();
        if text == wrong || text.len().abs_diff(wrong.len()) > allowed {
            return None;
        }
        let distance = strsim::osa_distance(&lower, &text.to_lowercase());
        (distance <= allowed).then_some((distance, candidate))
    });
    scored.min_by_key(|(distance, _)| *distance).map(|(_, candidate)| candidate)
}

/// Advice that names the candidate nearest to `wrong`.
pub fn did_you_mean<S: AsRef<str>>(wrong: &str, candidates: impl IntoIterator<Item = S>) -> Option<String> {
    nearest(wrong, candidates).map(|name| format!("did you mean `{}`?", name.as_ref()))
}

/// Advice to include the standard header that declares `name`.
pub fn missing_include(name: &str) -> Option<String> {
    let (header, _) = LIBRARY.iter().find(|(_, names)| names.split(' ').any(|known| known == name))?;
    Some(format!("add `#include <{header}>`, which declares `{name}`"))
}

/// The names of the standard headers.
pub fn standard_headers<'a>() -> impl Iterator<Item = &'a str> {
    LIBRARY.iter().map(|(header, _)| *header)
}

const LIBRARY: &[(&str, &str)] = &[
    (
        "stdio.h",
        "printf fprintf sprintf snprintf vprintf vfprintf vsprintf vsnprintf scanf fscanf sscanf puts \
         putchar getchar fgets fputs fgetc fputc getc putc ungetc fopen fclose fread fwrite fflush fseek \
         ftell rewind feof ferror perror remove rename setvbuf FILE EOF stdin stdout stderr SEEK_SET \
         SEEK_CUR SEEK_END",
    ),
    (
        "stdlib.h",
        "malloc calloc realloc aligned_alloc free exit abort atexit atoi atol atoll atof strtol strtoul \
         strtoll strtoull strtod strtof abs labs llabs div rand srand qsort bsearch getenv system RAND_MAX \
         EXIT_SUCCESS EXIT_FAILURE",
    ),
    (
        "string.h",
        "memcpy memmove memset memcmp memchr strlen strnlen strcpy strncpy strcat strncat strcmp strncmp \
         strchr strrchr strstr strtok strdup strspn strcspn strpbrk strerror",
    ),
    (
        "math.h",
        "sqrt sqrtf fabs fabsf pow powf exp expf log logf log2 log10 sin sinf cos cosf tan asin acos atan \
         atan2 sinh cosh tanh floor ceil round trunc fmod fmin fmax hypot cbrt isnan isinf INFINITY NAN \
         HUGE_VAL M_PI",
    ),
    ("ctype.h", "isalpha isdigit isalnum isspace isupper islower ispunct isprint isxdigit toupper tolower"),
    ("stddef.h", "NULL size_t ptrdiff_t wchar_t offsetof max_align_t"),
    (
        "stdint.h",
        "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t intmax_t \
         uintmax_t INT32_MAX INT32_MIN INT64_MAX INT64_MIN UINT32_MAX UINT64_MAX SIZE_MAX",
    ),
    (
        "limits.h",
        "CHAR_BIT CHAR_MAX INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN ULONG_MAX LLONG_MAX LLONG_MIN",
    ),
    ("float.h", "FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX DBL_MIN DBL_EPSILON"),
    ("stdarg.h", "va_list va_start va_arg va_end va_copy"),
    ("assert.h", "assert static_assert"),
    ("time.h", "time clock time_t clock_t CLOCKS_PER_SEC"),
    ("setjmp.h", "setjmp longjmp jmp_buf"),
    ("errno.h", "errno ERANGE EDOM EINVAL"),
    ("inttypes.h", "PRId32 PRId64 PRIu32 PRIu64 PRIx32 PRIx64"),
    ("stdalign.h", "alignas alignof"),
    ("stdbool.h", "bool true false"),
];
