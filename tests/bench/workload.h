/* The regions that a contender goes through, one begin/end pair at a time. */
#ifndef TMK_BENCH_WORKLOAD_H
#define TMK_BENCH_WORKLOAD_H

#include "tests/bench/measure.h"

struct workload {
    int regions, depth;
    int stride;          /* between names in `c_names` and `fortran_names` */
    char *c_names;       /* terminated */
    char *fortran_names; /* padded with blanks */
    int *order, order_length;
};

/* One contender's progress through the workload. */
struct walk {
    const struct workload *workload;
    int at;
    void *own; /* its handles */
};

static inline int next_region(struct walk *walk)
{
    walk->at = walk->at + 1 == walk->workload->order_length ? 0 : walk->at + 1;
    return walk->workload->order[walk->at];
}

static inline const char *name_of(const struct workload *workload, int region)
{
    return workload->c_names + (size_t)region * (size_t)workload->stride;
}

/* Defines a contender's loop; `i` is the region and `name` its name. */
#define PAIR_LOOP(function, pair)                                                                  \
    static void function(long count, void *context)                                                \
    {                                                                                              \
        struct walk walk = *(struct walk *)context;                                                \
        while (count--) {                                                                          \
            int i = next_region(&walk);                                                            \
            const char *name = name_of(walk.workload, i);                                          \
            (void)name;                                                                            \
            pair;                                                                                  \
        }                                                                                          \
        *(struct walk *)context = walk;                                                            \
    }

/* Each readies a peer, opens `depth` - 1 regions in it, and fills in its contenders. One that
 * cannot run keeps a null `run`. */
void ready_gptl(const struct workload *workload, struct contender *by_handle,
                struct contender *by_name);
void ready_caliper(const struct workload *workload, struct contender *by_name);
void ready_papi(const struct workload *workload, struct contender *contender, int high_level);

#endif
