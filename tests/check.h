/* Assertions for C tests. A failed one ends the test; a test that cannot run here exits 77. */
#ifndef TMK_TESTS_CHECK_H
#define TMK_TESTS_CHECK_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FAIL(...)                                                                                  \
    (fprintf(stderr, "%s:%d: ", __FILE__, __LINE__), fprintf(stderr, __VA_ARGS__),                 \
     fputc('\n', stderr), exit(1))
#define SKIP(why) (fprintf(stderr, "skipped: %s\n", why), exit(77))
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s", #condition))

#define CHECK_BETWEEN(actual, low, high)                                                           \
    do {                                                                                           \
        double found_ = (double)(actual), low_ = (double)(low), high_ = (double)(high);            \
        if (!(found_ >= low_ && found_ <= high_))                                                  \
            FAIL("%s is %.17g, not in [%.17g, %.17g]", #actual, found_, low_, high_);              \
    } while (0)
#define CHECK_EQUAL(actual, expected) CHECK_BETWEEN(actual, expected, expected)

#define CHECK_CONTAINS(text, part)                                                                 \
    do {                                                                                           \
        const char *text_ = (text);                                                                \
        if (!text_ || !strstr(text_, part))                                                        \
            FAIL("\"%s\" lacks \"%s\"", text_ ? text_ : "(null)", part);                           \
    } while (0)

/* The same sequence everywhere for a seed, so that a failed property test can be replayed. */
static inline uint32_t next_random(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(*seed >> 33);
}

#endif
