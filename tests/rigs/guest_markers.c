/* Marks loops of known length in the arm64 guest.
 * Usage: guest_markers exact | migrate | CALLS INSTRUCTIONS */
#include "tests/check.h"
#include "tests/rigs/loop.h"

#include <sched.h>
#include <tallymark.h>

/* The same instructions surround every loop, so that two regions differ by their loops alone. */
__attribute__((noinline)) static void mark(int handle, uint64_t instructions)
{
    tallymark_begin_handle(handle);
    run_instructions(instructions);
    tallymark_end_handle(handle);
}

/* read(2) calls of this process so far. */
static long reads(void)
{
    char line[128];
    long count = -1;
    FILE *file = fopen("/proc/self/io", "re");
    CHECK(file);
    while (fgets(line, sizeof line, file))
        if (strncmp(line, "syscr:", 6) == 0)
            count = strtol(line + 6, NULL, 10);
    fclose(file);
    return count;
}

static double instructions_in(const char *region)
{
    double value;
    CHECK_EQUAL(tallymark_read_metric(region, "instructions", &value), 0);
    return value;
}

/* A timer tick during a pair may send a marker down its slower path, so take the least of many. */
static double least_count(const char *region, uint64_t instructions)
{
    int handle = tallymark_handle(region);
    double least = 1e18;
    mark(handle, instructions);
    for (int call = 0; call < 20; call++) {
        double before = instructions_in(region);
        mark(handle, instructions);
        double count = instructions_in(region) - before;
        least = count < least ? count : least;
    }
    return least;
}

static void exact(void)
{
    double own = least_count("empty", 2) - 2;
    CHECK_BETWEEN(own, 1, 1000);
    CHECK_EQUAL(least_count("short", 1000), 1000 + own);
    CHECK_EQUAL(least_count("long", 100002), 100002 + own);

    int handle = tallymark_handle("empty");
    long first = reads(), asking = reads() - first, before = reads();
    for (int call = 0; call < 1000; call++)
        mark(handle, 2);
    printf("%ld\n", reads() - before - asking);
}

static void migrate(void)
{
    for (int call = 0; call < 20; call++) {
        tallymark_begin("loop");
        for (int cpu = 0; cpu < 2; cpu++) {
            cpu_set_t set;
            CPU_ZERO(&set);
            CPU_SET((cpu + call) % 2, &set);
            CHECK_EQUAL(sched_setaffinity(0, sizeof set, &set), 0);
            CHECK_EQUAL(sched_getcpu(), (cpu + call) % 2);
            run_instructions(1000000);
        }
        tallymark_end("loop");
    }
}

int main(int count, char **arguments)
{
    CHECK(count > 1);
    if (strcmp(arguments[1], "exact") == 0)
        exact();
    else if (strcmp(arguments[1], "migrate") == 0)
        migrate();
    else
        for (long call = strtol(arguments[1], NULL, 10); count == 3 && call > 0; call--)
            mark(tallymark_handle("loop"), strtoull(arguments[2], NULL, 10));
    return 0;
}
