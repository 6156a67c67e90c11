/* Interleaved timing for benchmarks: every contender runs once in each round, so that all meet the
 * same noise, and each is compared with the floor of its own round. */
#ifndef TMK_BENCH_MEASURE_H
#define TMK_BENCH_MEASURE_H

#include "component/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BENCH_ROUNDS = 41 };

struct contender {
    const char *name;
    void (*run)(long count, void *context); /* does the thing `count` times */
    void *context;
    long count;
    double ns, floors,
        spread; /* medians for one; the ratio's interquartile range over its median */
};

static inline double bench_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* The floor: two bare reads of the cycle counter. */
static inline void bench_floor(long count, void *)
{
    volatile uint64_t sink;
    uint64_t sum = 0;
    for (long i = 0; i < count; i++) {
        uint64_t start = tmk_cycles();
        sum += tmk_cycles() - start;
    }
    sink = sum;
    (void)sink;
}

static inline int bench_compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sorts the samples. */
static inline double bench_median(double *samples, size_t count)
{
    qsort(samples, count, sizeof *samples, bench_compare);
    return samples[count / 2];
}

static inline double bench_once(const struct contender *contender)
{
    double start = bench_ns();
    contender->run(contender->count, contender->context);
    return (bench_ns() - start) / (double)contender->count;
}

/* Fills in each contender's figures, after one round to warm up. Returns the floor in ns. */
static inline double bench_measure(struct contender *contenders, size_t count)
{
    const struct contender floor = {.run = bench_floor, .count = 10000};
    double floors[BENCH_ROUNDS], (*samples)[2][BENCH_ROUNDS] = calloc(count, sizeof *samples);
    if (!samples)
        abort();
    for (size_t i = 0; i < count; i++)
        bench_once(&contenders[i]);
    for (int round = 0; round < BENCH_ROUNDS; round++) {
        floors[round] = bench_once(&floor);
        for (size_t i = 0; i < count; i++) {
            samples[i][0][round] = bench_once(&contenders[i]);
            samples[i][1][round] = samples[i][0][round] / floors[round];
        }
    }
    for (size_t i = 0; i < count; i++) {
        double *ratios = samples[i][1];
        contenders[i].ns = bench_median(samples[i][0], BENCH_ROUNDS);
        contenders[i].floors = bench_median(ratios, BENCH_ROUNDS);
        contenders[i].spread =
            (ratios[3 * BENCH_ROUNDS / 4] - ratios[BENCH_ROUNDS / 4]) / contenders[i].floors;
    }
    free(samples);
    return bench_median(floors, BENCH_ROUNDS);
}

static inline void bench_print(const struct contender *contender, const char *remark)
{
    printf("  %-46s %9.1f ns %8.2f floors +-%2.0f%%  %s\n", contender->name, contender->ns,
           contender->floors, 50 * contender->spread, remark);
}

#endif
