/* Instructions that a marker pair, or a PAPI_read of the component, takes for two hardware events
 * in the arm64 guest, as two further counters see them. Built with WITH_PAPI for the second. */
#include "tests/check.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>
#ifdef WITH_PAPI
#include <papi.h>
#else
#include <tallymark.h>
#endif

enum { CALLS = 100, BATCHES = 50 };

static int open_instructions(bool in_kernel)
{
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .config = PERF_COUNT_HW_INSTRUCTIONS,
                                   .exclude_kernel = !in_kernel,
                                   .exclude_user = in_kernel};
    int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
    CHECK(fd >= 0);
    return fd;
}

/* The least of many batches, since a timer tick may fall into one. */
static double least(int fd, void (*run)(void))
{
    uint64_t fewest = UINT64_MAX, before, after;
    for (int batch = 0; batch < BATCHES; batch++) {
        CHECK(read(fd, &before, sizeof before) > 0);
        run();
        CHECK(read(fd, &after, sizeof after) > 0);
        fewest = after - before < fewest ? after - before : fewest;
    }
    return (double)fewest / CALLS;
}

#define REPEATED(name, statements)                                                                 \
    [[gnu::noinline]] static void name(void)                                                       \
    {                                                                                              \
        for (int call = 0; call < CALLS; call++) {                                                 \
            __asm__ volatile("");                                                                  \
            statements;                                                                            \
        }                                                                                          \
    }

REPEATED(nothing, )

static void report(const char *name, void (*run)(void), int target)
{
    int user = open_instructions(false), kernel = open_instructions(true);
    printf("  %-34s %5.0f user %5.0f kernel   target: %d and 0\n", name,
           least(user, run) - least(user, nothing), least(kernel, run) - least(kernel, nothing),
           target);
    close(user);
    close(kernel);
}

#ifdef WITH_PAPI

static int set = PAPI_NULL;
static long long values[2];
REPEATED(papi_read, PAPI_read(set, values))

int main(void)
{
    CHECK_EQUAL(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    CHECK_EQUAL(PAPI_create_eventset(&set), PAPI_OK);
    CHECK_EQUAL(PAPI_add_named_event(set, "tallymark:::INSTRUCTIONS"), PAPI_OK);
    CHECK_EQUAL(PAPI_add_named_event(set, "tallymark:::CYCLES"), PAPI_OK);
    CHECK_EQUAL(PAPI_start(set), PAPI_OK);
    report("PAPI_read through the component", papi_read, 200);
    CHECK(values[0] > 0 && values[1] > 0);
    return 0;
}

#else

static int handle;
REPEATED(by_literal, tallymark_begin("literal"); tallymark_end("literal"))
REPEATED(by_handle, tallymark_begin_handle(handle); tallymark_end_handle(handle))

int main(void)
{
    double instructions, cycles;
    handle = tallymark_handle("handle");
    report("marker pair, by literal", by_literal, 350);
    report("marker pair, by handle", by_handle, 350);
    CHECK(tallymark_read_metric("handle", "instructions", &instructions) == 0 && instructions > 0);
    CHECK(tallymark_read_metric("handle", "cycles", &cycles) == 0 && cycles > 0);
    return 0;
}

#endif
