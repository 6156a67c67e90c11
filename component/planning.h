/* The inside of a plan, shared by the files that build it and the reader that runs it. */
#ifndef TMK_PLANNING_H
#define TMK_PLANNING_H

#include "component/groups/catalog.h"
#include "component/source.h"

enum { TMK_MAX_METRICS = 256, TMK_MAX_COUNTERS = 256, TMK_MAX_SOURCES = 16 };

/* An event as the sources answered for it, whether or not the plan goes on to count it. */
struct tmk_candidate {
    struct tmk_candidate *next;
    struct tmk_counter counter;
    enum tmk_claim claim;
    const char *reason;
    bool counted;
    size_t index;       /* among the plan's counters, once counted */
    size_t part, place; /* its source's part, and its place among that source's counters */
};

struct tmk_plan_part {
    const struct tmk_source *source;
    void *layout;
    size_t first_word, width;
};

struct tmk_planned_metric {
    struct tmk_metric metric;
    bool left_out; /* it could be counted, but no counter was free */
    bool quiet;    /* only a group's optional extra, which is not worth a notice */
};

struct tmk_plan {
    struct tmk_catalog catalog; /* its pool holds the plan's own memory too */
    struct tmk_candidate *candidates;
    size_t item; /* the one being added, from 1 */
    size_t metric_count, counter_count, part_count, width;
    struct tmk_planned_metric metrics[TMK_MAX_METRICS];
    struct tmk_candidate *counters[TMK_MAX_COUNTERS];
    struct tmk_plan_part parts[TMK_MAX_SOURCES];
};

/* Asks the sources, once for each spelling. Null when memory runs out. */
struct tmk_candidate *tmk_plan_candidate(struct tmk_plan *plan, const char *event);

/* Whether each source can run its own among these all at once. */
bool tmk_candidates_fit(struct tmk_candidate *const *candidates, size_t count);

/* The metric that holds the core-side estimate of bytes, or -1. */
int tmk_plan_traffic_estimate(const struct tmk_plan *plan);

/* Cuts the next item, which may be empty, off an event string. `rest` becomes null at its end. */
char *tmk_next_item(char **rest);

/* Adds one group, event, metric or alias. Returns false if there is none of that name. */
bool tmk_plan_add_item(struct tmk_plan *plan, const char *name);

#endif
