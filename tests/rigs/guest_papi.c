/* Counts loops of known length through PAPI's tallymark component, in the arm64 guest.
 * Usage: guest_papi exact | wrap | multiplex | overflow | migrate | refused */
#include "tests/rigs/loop.h"

#include <papi.h>

#define OK(call) CHECK_EQUAL(call, PAPI_OK)

static const char instructions[] = "tallymark:::INSTRUCTIONS";
static int set = PAPI_NULL;

static void start(void)
{
    OK(PAPI_add_named_event(set, instructions));
    OK(PAPI_add_named_event(set, "tallymark:::CYCLES"));
    OK(PAPI_start(set));
}

[[gnu::noinline]] static double count_loop(uint64_t length)
{
    long long before[2], after[2];
    int status = PAPI_read(set, before);
    run_instructions(length);
    status |= PAPI_read(set, after);
    OK(status);
    return (double)(after[0] - before[0]);
}

static void measure(uint64_t length) { count_loop(length); }

static void exact(void)
{
    start();
    check_exact_counts(count_loop);
    print_reads_of(measure);
}

static void wrap(void)
{
    start();
    CHECK_BETWEEN(count_loop(PAST_THE_WRAP), PAST_THE_WRAP, PAST_THE_WRAP + 2000);
}

/* Eight spellings of one event, on six counters. */
static void multiplex(void)
{
    enum { EVENTS = 8, LENGTH = 400000000 };
    char name[64];
    long long values[EVENTS];
    OK(PAPI_multiplex_init());
    OK(PAPI_assign_eventset_component(set, PAPI_get_component_index("tallymark")));
    OK(PAPI_set_multiplex(set));
    for (int i = 1; i <= EVENTS; i++) {
        snprintf(name, sizeof name, "tallymark:::r%0*d", i, 8);
        OK(PAPI_add_named_event(set, name));
    }
    OK(PAPI_start(set));
    run_instructions(LENGTH);
    OK(PAPI_stop(set, values));
    for (int i = 0; i < EVENTS; i++)
        CHECK_BETWEEN(values[i], 0.98 * LENGTH, 1.02 * LENGTH);
}

static volatile int overflows;

static void on_overflow(int, void *, long long, void *) { overflows++; }

/* QEMU notices an overflow only at the next timer tick, so the period is longer than one. */
static void overflow(void)
{
    int code;
    long long value;
    OK(PAPI_event_name_to_code(instructions, &code));
    OK(PAPI_add_event(set, code));
    OK(PAPI_overflow(set, code, 10000000, 0, on_overflow));
    OK(PAPI_start(set));
    run_instructions(208000000);
    OK(PAPI_stop(set, &value));
    CHECK_EQUAL(overflows, 20);
    CHECK_BETWEEN(value, 208000000, 208100000);
}

/* With two CPUs QEMU's counts run a little high. */
static void migrate(void)
{
    long long values[2];
    start();
    for (int turn = 1; turn <= 20; turn++) {
        run_on(turn % 2);
        run_instructions(1000000);
        OK(PAPI_read(set, values));
        CHECK_BETWEEN(values[0], turn * 1e6, turn * 1.1e6 + 1e5);
    }
}

static void refused(void)
{
    CHECK(PAPI_add_named_event(set, instructions) != PAPI_OK || PAPI_start(set) != PAPI_OK);
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"exact", exact},       {"wrap", wrap},       {"multiplex", multiplex},
                     {"overflow", overflow}, {"migrate", migrate}, {"refused", refused}};
    CHECK_EQUAL(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    OK(PAPI_create_eventset(&set));
    for (size_t i = 0; count == 2 && i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(arguments[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return 0;
        }
    FAIL("no such scenario");
}
