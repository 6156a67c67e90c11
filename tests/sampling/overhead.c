/* What sampling cpu-clock at 1 kHz costs: the same work, in turn with and without it, in children
 * that are timed from inside. */
#include "tests/bench/measure.h"

#include <string.h>
#include <sys/wait.h>
#include <tallymark.h>
#include <unistd.h>

enum { RUNS = 31, STEPS = 1000, STEP_LENGTH = 50000 };

/* Elapsed time is what users feel; CPU time holds up better on a busy machine. */
struct times {
    double elapsed, cpu;
};

static int work(void)
{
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

static struct times time_child(const char *event)
{
    int ends[2];
    struct times times;
    if (pipe(ends))
        abort();
    if (fork() == 0) {
        dup2(ends[1], STDOUT_FILENO);
        setenv("TALLYMARK_SAMPLE", event, 1);
        execl("/proc/self/exe", "overhead", "work", (char *)NULL);
        _exit(1);
    }
    close(ends[1]);
    if (read(ends[0], &times, sizeof times) != sizeof times)
        abort();
    close(ends[0]);
    wait(NULL);
    return times;
}

static void print_cost(const char *name, double *percents)
{
    double median = bench_median(percents, RUNS);
    printf("  %-13s %+5.2f%% (quartiles %+.2f%% and %+.2f%%)   target: under 2%%\n", name, median,
           percents[RUNS / 4], percents[3 * RUNS / 4]);
}

int main(int count, char **arguments)
{
    if (count > 1 && strcmp(arguments[1], "work") == 0)
        return work();
    double elapsed[RUNS], cpu[RUNS];
    for (int run = 0; run < RUNS; run++) {
        struct times plain = time_child("none"), sampled = time_child("cpu-clock");
        elapsed[run] = 100 * (sampled.elapsed / plain.elapsed - 1);
        cpu[run] = 100 * (sampled.cpu / plain.cpu - 1);
    }
    puts("Sampling cpu-clock at 1 kHz, against the same program without");
    print_cost("elapsed time", elapsed);
    print_cost("CPU time", cpu);
    return 0;
}
