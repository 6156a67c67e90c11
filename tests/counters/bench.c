/* What the counters cost a rank to start, and to read. */
#include "component/machine.h"
#include "tests/bench/measure.h"
#include "tests/counters/counting.h"

#include <math.h>

static void read_twice(long count, void *context)
{
    struct tmk_meter *meter = context;
    for (long i = 0; i < 2 * count; i++)
        tmk_reader_read(meter->reader, tmk_clock_now(), TMK_PLACE_OUTSIDE, meter->reading);
}

static void peek_twice(long count, void *context)
{
    struct tmk_meter *meter = context;
    for (long i = 0; i < 2 * count; i++)
        tmk_reader_peek(meter->reader, meter->peeked);
}

/* In fresh processes, so that nothing is cached. */
static void print_start_up(const char *events)
{
    enum { RUNS = 21 };
    double *ms =
        mmap(nullptr, RUNS * sizeof *ms, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(ms != MAP_FAILED);
    for (int run = 0; run < RUNS; run++) {
        pid_t child = fork();
        if (child == 0) {
            double start = bench_ns();
            start_meter(events, self);
            tmk_topology_text();
            ms[run] = (bench_ns() - start) / 1e6;
            _exit(0);
        }
        await_success(child);
    }
    printf("  start-up with %-32s %9.2f ms  target: under 5 ms\n", events, bench_median(ms, RUNS));
}

int main(void)
{
    puts("Counters");
    fflush(stdout);
    print_start_up("roofline");
    print_start_up("task-clock,page-faults");
    need_event("task-clock");
    struct tmk_meter *meter = start_meter("task-clock,page-faults", self);
    struct contender contenders[] = {
        {.name = "two readings of task-clock and page-faults", read_twice, meter, 10000},
        {.name = "the same through read(2)", peek_twice, meter, 200}};
    bench_measure(contenders, 2);
    bench_print(&contenders[0], "target: under 1.5 floors");
    bench_print(&contenders[1], "");
    return 0;
}
