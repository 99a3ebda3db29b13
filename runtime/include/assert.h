/* Diagnostics (C11 7.2). There is no guard: each inclusion looks at NDEBUG anew. */

#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) \
    ((__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __func__))
#endif

#undef static_assert
#define static_assert _Static_assert

_Noreturn void __assert_fail(const char *, const char *, unsigned, const char *);
