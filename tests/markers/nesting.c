/* What rows mean: nesting, re-entry, overlap and misuse. */
#include "tests/markers/scenario.h"

#include <errno.h>
#include <math.h>

static void nested(void)
{
    int handle = tallymark_handle("inner");
    char buffer[] = "inner";
    CHECK(handle > 0 && handle == tallymark_handle(buffer));
    for (int step = 0; step < 3; step++) {
        BEGIN("outer");
        work(100);
        CHECK(tallymark_begin_handle(handle) == 0);
        work(200);
        sleep_ms(10);
        END(buffer);
        END("outer");
        CHECK(tallymark_begin_n("inner and more", 5) == 0);
        work(50);
        CHECK(tallymark_end_handle(handle) == 0);
    }
    struct tallymark_totals totals;
    double faults;
    CHECK(tallymark_read("inner", &totals) == 0 && totals.calls == 6 && totals.flops == 750);
    CHECK(totals.seconds >= 0.03 && isnan(totals.bytes));
    CHECK(tallymark_read_metric("outer", "page-faults", &faults) == 0 && faults >= 900);
    CHECK(tallymark_read_metric("outer", "no such", &faults) == TALLYMARK_ERROR_UNKNOWN);
    CHECK(tallymark_read("no such", &totals) == TALLYMARK_ERROR_UNKNOWN && isnan(totals.seconds));
}

static void recurse(int depth)
{
    BEGIN("even");
    BEGIN("odd");
    work(1);
    if (depth > 1)
        recurse(depth - 1);
    END("odd");
    END("even");
}

static void recursion(void) { recurse(1000); }

static void overlap(void)
{
    for (int i = 0; i < 2; i++) {
        BEGIN("A");
        work(100);
        BEGIN("B");
        work(200);
        END("A");
        work(400);
        END("B");
    }
}

static void misuse(void)
{
    for (int i = 0; i < 3; i++) {
        BEGIN("step");
        BEGIN("leak");
        work(100);
        END("step");
        CHECK(tallymark_end("stray") == TALLYMARK_ERROR_NOT_OPEN);
        BEGIN("after");
        work(200);
        END("after");
    }
}

static void bad_arguments(void)
{
    errno = EDOM;
    BEGIN("good");
    CHECK(tallymark_begin(nullptr) == TALLYMARK_ERROR_ARGUMENT);
    CHECK(tallymark_end(nullptr) == TALLYMARK_ERROR_ARGUMENT);
    CHECK(tallymark_begin("") == TALLYMARK_ERROR_ARGUMENT);
    CHECK(tallymark_begin_n("x", (size_t)-1) == TALLYMARK_ERROR_ARGUMENT);
    for (int handle = -2; handle < 40; handle++) {
        if (handle == tallymark_handle("good"))
            continue;
        CHECK(tallymark_begin_handle(handle) == TALLYMARK_ERROR_ARGUMENT);
        CHECK(tallymark_end_handle(handle) == TALLYMARK_ERROR_ARGUMENT);
    }
    CHECK(tallymark_add_work(-1, 0) == TALLYMARK_ERROR_ARGUMENT);
    CHECK(tallymark_add_work(1, NAN) == TALLYMARK_ERROR_ARGUMENT);
    CHECK(tallymark_add_work(INFINITY, 1) == TALLYMARK_ERROR_ARGUMENT);
    CHECK(tallymark_report("/no/such/folder/file") == TALLYMARK_ERROR_WRITE);
    CHECK(errno == EDOM);
    work(10);
    END("good");
    CHECK_CONTAINS(tallymark_strerror(TALLYMARK_ERROR_NOT_OPEN), "open");
}

/* Whatever the order of the markers, a name's totals are what happened while it was open. */
static void any_order(void)
{
    enum { NAMES = 7, STEPS = 20000 };
    static const char *const names[NAMES] = {"a",
                                             "bb",
                                             "ccc",
                                             "dddd",
                                             "eeeeeeee",
                                             "ffffffffffffffff",
                                             "a name of more than sixteen bytes"};
    int open[NAMES] = {}, calls[NAMES] = {};
    double flops[NAMES] = {};
    uint64_t seed = 1;
    for (int step = 1; step <= STEPS; step++) {
        uint32_t which = next_random(&seed) % NAMES, action = next_random(&seed) % 10;
        int by_handle = (int)(next_random(&seed) % 2), handle = tallymark_handle(names[which]);
        if (action < 3) {
            CHECK((by_handle ? tallymark_begin_handle(handle) : tallymark_begin(names[which])) ==
                  0);
            open[which]++;
            calls[which]++;
        } else if (action < 8) {
            int status = by_handle ? tallymark_end_handle(handle) : tallymark_end(names[which]);
            CHECK(status == (open[which] ? 0 : TALLYMARK_ERROR_NOT_OPEN));
            open[which] -= open[which] > 0;
        } else {
            tallymark_add_work(step, 0);
            for (int name = 0; name < NAMES; name++)
                flops[name] += open[name] ? step : 0;
        }
    }
    for (int name = 0; name < NAMES; name++) {
        struct tallymark_totals totals;
        CHECK(tallymark_read_thread(names[name], &totals) == 0);
        CHECK_EQUAL(totals.calls, calls[name]);
        printf("{\"name\": \"%s\", \"flops\": %.0f}\n", names[name], flops[name]);
    }
}

RUN_SCENARIOS(SCENARIO(nested), SCENARIO(recursion), SCENARIO(overlap), SCENARIO(misuse),
              SCENARIO(bad_arguments), SCENARIO(any_order))
