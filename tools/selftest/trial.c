#include "tools/selftest/trial.h"

#include "component/clock.h"
#include "component/meter.h"
#include "component/text.h"
#include "tools/command.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    ATTEMPTS = 3
}; /* other programs can spoil a measurement, but cannot make a wrong one right */
static const double estimate_tolerance = 0.25, least_lower_bound = 0.25;

struct bench {
    struct tmk_plan *plan;
    struct tmk_meter *meter;
};

static struct bench open_bench(const char *metric)
{
    char events[64];
    snprintf(events, sizeof events, "%s:*", metric);
    struct bench bench = {.plan = tmk_plan_new(events, TMK_PLAN_TOTALS, nullptr, nullptr)};
    if (!bench.plan ||
        !(bench.meter = tmk_meter_open(bench.plan, (struct tmk_target){.kind = TMK_TARGET_SELF})))
        errx(TMK_EXIT_TROUBLE, "out of memory");
    return bench;
}

static void close_bench(struct bench *bench)
{
    tmk_meter_close(bench->meter, false);
    tmk_plan_free(bench->plan);
}

/* These kernels are not instrumented, and the figures for each socket repeat the whole. */
static bool is_on_trial(const struct tmk_metric *metric, const char *name)
{
    return !strcmp(metric->name, name) && strcmp(metric->origin, "instrumented") != 0;
}

bool tmk_trial_is_possible(const char *name)
{
    static const char *last_reason = "";
    struct bench bench = open_bench(name);
    bool possible = false;
    for (size_t i = 0; i < tmk_plan_metric_count(bench.plan); i++) {
        const struct tmk_metric *metric = tmk_plan_metric(bench.plan, i);
        if (!is_on_trial(metric, name))
            continue;
        possible |= !metric->reason;
        if (!metric->reason)
            continue;
        printf("%-22s %-14s %-14s n/a: %s\n", "", name, metric->origin,
               strcmp(metric->reason, last_reason) ? metric->reason : "likewise");
        last_reason = tmk_intern(metric->reason);
    }
    close_bench(&bench);
    return possible;
}

static struct tmk_figure measure(struct bench *bench, size_t metric, void (*run)(const void *),
                                 const void *context)
{
    tmk_meter_clear(bench->meter);
    tmk_meter_advance(bench->meter, true, false);
    run(context);
    tmk_meter_advance(bench->meter, true, true);
    return tmk_meter_total(bench->meter, metric);
}

static void rest(const void *ns)
{
    struct timespec length = tmk_timespec_of(*(const uint64_t *)ns);
    nanosleep(&length, nullptr);
}

/* The controllers see the whole node, so what they count in an equally long rest is taken off. */
static struct tmk_figure measure_kernel(struct bench *bench, size_t metric,
                                        const struct tmk_trial *trial)
{
    uint64_t start = tmk_monotonic_ns();
    struct tmk_figure figure = measure(bench, metric, trial->run, trial->context);
    uint64_t ns = tmk_monotonic_ns() - start;
    if (!strcmp(tmk_plan_metric(bench->plan, metric)->origin, "uncore"))
        figure.value = fmax(0, figure.value - measure(bench, metric, rest, &ns).value);
    return figure;
}

/* A figure is held to what it claims, and no more. */
static bool agrees(const struct tmk_trial *trial, struct tmk_figure figure)
{
    bool is_rough = figure.doubts & (TMK_DOUBT_ESTIMATE | TMK_DOUBT_SCALED);
    double margin = trial->work * (is_rough ? estimate_tolerance : trial->tolerance);
    double low = figure.doubts & TMK_DOUBT_LOWER_BOUND ? least_lower_bound * trial->expected
                                                       : trial->expected - margin;
    double high = figure.doubts & TMK_DOUBT_UPPER_BOUND ? INFINITY : trial->expected + margin;
    return !figure.reason && figure.value >= low && figure.value <= high;
}

static const char *claim_of(unsigned doubts)
{
    return doubts & TMK_DOUBT_INCOMPLETE    ? " (incomplete)"
           : doubts & TMK_DOUBT_LOWER_BOUND ? " (a lower bound)"
           : doubts & TMK_DOUBT_UPPER_BOUND ? " (an upper bound)"
           : doubts & TMK_DOUBT_ESTIMATE    ? " (an estimate)"
           : doubts & TMK_DOUBT_SCALED      ? " (scaled)"
                                            : "";
}

void tmk_trial_print_heading(void)
{
    printf("%-22s %-14s %-14s %12s %12s %6s\n", "kernel", "metric", "source", "measured",
           "expected", "ratio");
}

static void print_verdict(const struct tmk_trial *trial, const char *origin,
                          struct tmk_figure figure)
{
    char ratio[16] = "";
    printf("%-22s %-14s %-14s ", trial->kernel, trial->metric, origin);
    if (trial->expected > 0)
        snprintf(ratio, sizeof ratio, "%.3f", figure.value / trial->expected);
    if (figure.reason)
        printf("n/a: %s\n", figure.reason);
    else
        printf("%12.0f %12.0f %6s  %s%s\n", figure.value, trial->expected, ratio,
               agrees(trial, figure) ? "ok" : "FAILED", claim_of(figure.doubts));
    fflush(stdout);
}

void tmk_trial_run(const struct tmk_trial *trial, struct tmk_score *score)
{
    struct bench bench = open_bench(trial->metric);
    for (size_t i = 0; i < tmk_plan_metric_count(bench.plan); i++) {
        const struct tmk_metric *metric = tmk_plan_metric(bench.plan, i);
        if (!is_on_trial(metric, trial->metric) || metric->reason ||
            (trial->writes && !strcmp(metric->origin, "core-estimate")))
            continue;
        struct tmk_figure figure;
        int attempts = 0;
        do
            figure = measure_kernel(&bench, i, trial);
        while (!agrees(trial, figure) && ++attempts < ATTEMPTS);
        print_verdict(trial, metric->origin, figure);
        if (!figure.reason)
            ++*(agrees(trial, figure) ? &score->agreed : &score->disagreed);
    }
    close_bench(&bench);
}
