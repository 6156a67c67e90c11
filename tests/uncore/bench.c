/* The cost of counting at the uncore, through the markers. bench.sh supplies the boxes. */
#include "tests/bench/measure.h"

#include <tallymark.h>

static void pairs(long count, void *)
{
    for (long i = 0; i < count; i++) {
        tallymark_begin("short");
        tallymark_end("short");
    }
}

static char names[1000][16];

static void pairs_of_many(long count, void *)
{
    for (long i = 0; i < count; i++) {
        tallymark_begin(names[i % 1000]);
        tallymark_end(names[i % 1000]);
    }
}

/* The time that markers take beyond a short pair's, while regions of this length fill the run. Any
 * that took over a millisecond lost its CPU, and is left out. */
static double reading_share(double region_ns, double pair_ns)
{
    enum { RUN_NS = 1000000000, LOST_CPU_NS = 1000000 };
    double in_markers = 0, start = bench_ns(), ns_per_tick = tmk_clock_ns_per_tick();
    uint64_t length = (uint64_t)(region_ns / ns_per_tick);
    double slow_ticks = 8 * pair_ns / ns_per_tick;
    char name[32];
    snprintf(name, sizeof name, "%g ns", region_ns);
    tallymark_begin(name);
    while (bench_ns() - start < RUN_NS) {
        uint64_t from = tmk_clock_now(), to = from;
        while (to - from < length)
            to = tmk_clock_now();
        tallymark_end(name);
        tallymark_begin(name);
        double ticks = (double)(tmk_clock_now() - to);
        if (ticks > slow_ticks && ticks * ns_per_tick < LOST_CPU_NS)
            in_markers += ticks * ns_per_tick - pair_ns;
    }
    tallymark_end(name);
    return in_markers / (bench_ns() - start);
}

int main(void)
{
    tmk_clock_start();
    for (int i = 0; i < 1000; i++)
        snprintf(names[i], sizeof names[i], "region %d", i);
    struct contender contenders[] = {
        {.name = "a short pair", .run = pairs, .count = 5000},
        {.name = "1,000 regions, names in buffers", .run = pairs_of_many, .count = 5000}};
    bench_measure(contenders, 2);
    bench_print(&contenders[0], "target 2.5");
    bench_print(&contenders[1], "");
    for (long ns = 1000; ns <= 100000000; ns *= 10)
        printf("  readings, with regions of %9.3f ms %18.2f%% of the run   target 1%%\n", ns / 1e6,
               100 * reading_share(ns, contenders[0].ns));
    return 0;
}
