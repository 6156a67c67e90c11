/* Names of every kind, and the limits on them. */
#include "tests/markers/scenario.h"

static void pair(const char *name, double flops)
{
    BEGIN(name);
    tallymark_add_work(flops, 0);
    END(name);
}

static void awkward(void)
{
    static const char *const names[] = {"a b",    "a,b", "a\"b", "a\nb",    "a/b",
                                        "größe→", "a",   "a ",   "\033[31m"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        pair(names[i], 1);
    char name[4097];
    memset(name, 'x', 4096);
    name[4096] = '\0';
    pair(name, 1);
    name[2000] = 'y';
    pair(name, 1);
}

/* For every length, names that differ in one byte only, each in a heap block of just its size. */
static void alike(void)
{
    for (int round = 0; round < 2; round++) {
        for (size_t length = 1; length <= 70; length++) {
            char *name = malloc(length);
            for (size_t at = 0; name && at < length; at++) {
                memset(name, 'a', length);
                name[at] = 'b';
                CHECK(tallymark_begin_n(name, length) == 0);
                name[at] = 'c';
                CHECK(!round || tallymark_end_n(name, length) == TALLYMARK_ERROR_NOT_OPEN);
                name[at] = 'b';
                CHECK(tallymark_end_n(name, length) == 0);
            }
            free(name);
        }
    }
}

static void a_million(void)
{
    char name[32];
    long refused = 0;
    pair("before", 1);
    for (int i = 0; i < 1000000; i++) {
        snprintf(name, sizeof name, "region %d", i);
        refused += tallymark_begin(name) == TALLYMARK_ERROR_LIMIT;
        tallymark_end(name);
    }
    CHECK_EQUAL(refused, 1000001 - 250000);
    pair("before", 1);
    struct tallymark_totals totals;
    CHECK(tallymark_read("before", &totals) == 0 && totals.calls == 2);
}

static void too_deep(void)
{
    char name[32];
    for (int depth = 1; depth <= 1100; depth++) {
        snprintf(name, sizeof name, "%d", depth);
        CHECK(tallymark_begin(name) == (depth <= 1024 ? 0 : TALLYMARK_ERROR_LIMIT));
    }
    for (int depth = 1100; depth; depth--) {
        snprintf(name, sizeof name, "%d", depth);
        CHECK((tallymark_end(name) == 0) == (depth <= 1024));
    }
}

RUN_SCENARIOS(SCENARIO(awkward), SCENARIO(alike), SCENARIO(a_million), SCENARIO(too_deep))
