/* What sampling cpu-clock at 1 kHz costs: the same work, in turn with and without it, in children
 * that are timed from inside. */
#include "tests/bench/measure.h"

#include <string.h>
#include <sys/wait.h>
#include <tallymark.h>
#include <unistd.h>

enum { RUNS = 31, STEPS = 1000, STEP_LENGTH = 50000 };

static int work(void)
{
    volatile double seed = 1;
    double x = seed, start = bench_ns();
    for (int step = 0; step < STEPS; step++) {
        tallymark_begin("step");
        for (int i = 0; i < STEP_LENGTH; i++)
            x = x * 0.999 + 0.001;
        seed = x;
        tallymark_end("step");
    }
    double ns = bench_ns() - start;
    _exit(write(STDOUT_FILENO, &ns, sizeof ns) != sizeof ns);
}

static double time_child(const char *event)
{
    int ends[2];
    double ns;
    if (pipe(ends))
        abort();
    if (fork() == 0) {
        dup2(ends[1], STDOUT_FILENO);
        setenv("TALLYMARK_SAMPLE", event, 1);
        execl("/proc/self/exe", "overhead", "work", (char *)NULL);
        _exit(1);
    }
    close(ends[1]);
    if (read(ends[0], &ns, sizeof ns) != sizeof ns)
        abort();
    close(ends[0]);
    wait(NULL);
    return ns;
}

int main(int count, char **arguments)
{
    if (count > 1 && strcmp(arguments[1], "work") == 0)
        return work();
    double ratios[RUNS];
    for (int run = 0; run < RUNS; run++) {
        double plain = time_child("none");
        ratios[run] = time_child("cpu-clock") / plain;
    }
    double median = bench_median(ratios, RUNS);
    printf("Sampling cpu-clock at 1 kHz\n  slows a program by %.2f%% (quartiles %.2f%% and %.2f%%); "
           "target: under 2%%\n",
           100 * (median - 1), 100 * (ratios[RUNS / 4] - 1), 100 * (ratios[3 * RUNS / 4] - 1));
    return 0;
}
