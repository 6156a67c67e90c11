/* A plan: what an event string asks for on this machine, as metrics over counters.
 *
 * These metric names mean the same on every CPU, and reports rely on them:
 *   flops, flops_dp, flops_sp, flops_vector     origin hardware or instrumented
 *   bytes, bytes_read, bytes_written            origin uncore, core-estimate or instrumented
 *   cycles, instructions                        origin hardware
 *   energy_package, energy_dram (joules)        origin uncore
 * An event that the user named is a metric of that name with origin "event". */
#ifndef TMK_PLAN_H
#define TMK_PLAN_H

#include <stddef.h>

struct tmk_source;

/* Why a figure is less than exact. */
enum tmk_doubt {
    TMK_DOUBT_ESTIMATE = 1 << 0,
    TMK_DOUBT_LOWER_BOUND = 1 << 1,
    TMK_DOUBT_UPPER_BOUND = 1 << 2,
    TMK_DOUBT_SCALED = 1 << 3,     /* multiplexed, and scaled up to the whole interval */
    TMK_DOUBT_INCOMPLETE = 1 << 4, /* some boxes, sockets or threads could not be read */
    TMK_DOUBT_SHARED = 1 << 5,     /* holds traffic of other regions or other jobs */
    TMK_DOUBT_UNRESOLVED = 1 << 6  /* the interval is shorter than the source resolves */
};

/* One thing that a source counts. */
struct tmk_counter {
    char *event; /* as the user or the group file wrote it */
    const struct tmk_source *source;
    const char *unit; /* of the source's evaluated figure; "" for a plain count */
    const char *description;
    size_t bundle;  /* counters that share it serve one metric, and are best kept together */
    void *encoding; /* the source's own; one malloc block, freed with the plan */
};

struct tmk_term {
    size_t counter;
    double weight;
};

/* A weighted sum of counters, or a ratio of two other metrics. */
struct tmk_metric {
    const char *name, *origin, *unit, *description;
    const char *definition; /* events, weights and their document, for the profile */
    unsigned doubts;        /* those that hold for every reading */
    const char *reason;     /* if not null the metric is not measured: why, and the remedy */
    const struct tmk_term *terms;
    size_t term_count;
    const char *numerator, *denominator; /* a ratio's metrics; "seconds" is the elapsed time */
    double factor;                       /* and what it is multiplied by */
};

/* Receives one line, without prefix or newline, for each thing the user should hear of. */
typedef void tmk_notice_fn(void *context, const char *text);

enum tmk_plan_use {
    TMK_PLAN_TOTALS, /* socket and node counters give everything that passes them */
    TMK_PLAN_SHARES  /* they give each thread its share, so that sums count traffic once */
};

struct tmk_plan;

/* `events` is TALLYMARK_EVENTS's syntax; null or blank means the default group. What cannot be
 * counted becomes a metric with a reason and a notice. Returns null only when memory runs out. */
struct tmk_plan *tmk_plan_new(const char *events, enum tmk_plan_use use, tmk_notice_fn *notice,
                              void *context);
void tmk_plan_free(struct tmk_plan *plan);

size_t tmk_plan_metric_count(const struct tmk_plan *plan);
const struct tmk_metric *tmk_plan_metric(const struct tmk_plan *plan, size_t index);
size_t tmk_plan_counter_count(const struct tmk_plan *plan);
const struct tmk_counter *tmk_plan_counter(const struct tmk_plan *plan, size_t index);

/* The number of 64-bit words in a reading; 0 when only time is measured. */
size_t tmk_plan_width(const struct tmk_plan *plan);

/* Whether all the counters can run at once, without multiplexing. Asks the kernel. */
bool tmk_plan_fits(const struct tmk_plan *plan);

#endif
