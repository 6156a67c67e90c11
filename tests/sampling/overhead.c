/* What sampling cpu-clock at 1 kHz costs: the same work, in turn with and without it, in children
 * that are timed from inside. */
#include "tests/bench/measure.h"

#include <linux/perf_event.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <tallymark.h>
#include <unistd.h>

enum { RUNS = 31, STEPS = 1000, STEP_LENGTH = 50000 };

/* Elapsed time is what users feel; CPU time holds up better on a busy machine. */
struct times {
    double elapsed, cpu;
};

/* The kernel's timer interrupts alone, which no sampler can avoid. */
static void start_bare_timer(void)
{
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_CPU_CLOCK,
                                   .sample_period = 1000000,
                                   .exclude_kernel = 1};
    if (syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0) < 0)
        _exit(77);
}

static int work(const char *mode)
{
    if (strcmp(mode, "bare") == 0)
        start_bare_timer();
    volatile double seed = 1;
    double x = seed;
    struct times times = {bench_ns(), (double)clock()};
    for (int step = 0; step < STEPS; step++) {
        tallymark_begin("step");
        for (int i = 0; i < STEP_LENGTH; i++)
            x = x * 0.999 + 0.001;
        seed = x;
        tallymark_end("step");
    }
    times = (struct times){bench_ns() - times.elapsed, (double)clock() - times.cpu};
    _exit(write(STDOUT_FILENO, &times, sizeof times) != sizeof times);
}

static struct times time_child(const char *mode, const char *event)
{
    int ends[2];
    struct times times;
    if (pipe(ends))
        abort();
    if (fork() == 0) {
        dup2(ends[1], STDOUT_FILENO);
        setenv("TALLYMARK_SAMPLE", event, 1);
        setenv("TALLYMARK_CHECKPOINT", "0", 1); /* the child leaves nothing behind */
        execl("/proc/self/exe", "overhead", mode, (char *)nullptr);
        _exit(1);
    }
    close(ends[1]);
    if (read(ends[0], &times, sizeof times) != sizeof times) {
        puts("Sampling: skipped, since perf_event_open is refused");
        exit(77);
    }
    close(ends[0]);
    wait(nullptr);
    return times;
}

static void print_cost(const char *name, double *percents, const char *remark)
{
    double median = bench_median(percents, RUNS);
    printf("  %-38s %+5.2f%% (quartiles %+.2f%% and %+.2f%%)  %s\n", name, median,
           percents[RUNS / 4], percents[3 * RUNS / 4], remark);
}

int main(int count, char **arguments)
{
    if (count > 1)
        return work(arguments[1]);
    double elapsed[RUNS], cpu[RUNS], floor[RUNS];
    for (int run = 0; run < RUNS; run++) {
        struct times bare = time_child("bare", "none"), plain = time_child("plain", "none");
        struct times sampled = time_child("plain", "cpu-clock");
        elapsed[run] = 100 * (sampled.elapsed / plain.elapsed - 1);
        cpu[run] = 100 * (sampled.cpu / plain.cpu - 1);
        floor[run] = 100 * (bare.cpu / plain.cpu - 1);
    }
    puts("Sampling cpu-clock at 1 kHz, against the same program without");
    print_cost("elapsed time", elapsed, "target: under 2%");
    print_cost("CPU time", cpu, "");
    print_cost("CPU time of the kernel's timer alone", floor, "");
    return 0;
}
