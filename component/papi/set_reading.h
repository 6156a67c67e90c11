/* The inside of an event set, and the reader that gives it its values. */
#ifndef TMK_PAPI_SET_READING_H
#define TMK_PAPI_SET_READING_H

#include "component/papi/catalog.h"
#include "component/perf/user_read.h"
#include "component/reader.h"

/* One term of an event's sum. The first five members serve reads that need no scaling. Those use
 * integers alone, which also keeps them out of the FLOPs being counted. */
struct term {
    const uint64_t *word;
    uint64_t baseline;
    uint64_t whole_weight;
    uint64_t carry; /* all ones if the term adds to the one before */
    long long *value;

    struct tmk_papi_term written;
    size_t metric;
    struct tmk_plain form;
};

struct tallymark_set {
    /* While this is the calling thread, `direct` gives the values with nothing to compute. */
    const void *direct_owner;
    unsigned forks;
    struct tmk_capture direct;

    struct tmk_reader *reader;
    uint64_t *words;
    const uint64_t *guard; /* reads are plain while this equals the baseline */
    uint64_t guard_baseline;
    struct term *terms, *terms_end;
    const void *owner;
    bool is_plain, allows_scaling, told_of_loss;

    struct tmk_plan *plan;
    struct tmk_target target;
    void (*explain)(const char *reason);
    uint64_t *baselines;
    long long values[TALLYMARK_SET_CAPACITY];
    struct overflow {
        long long period;
        int signal, descriptor;
    } overflows[TALLYMARK_SET_CAPACITY];
};

int tmk_set_open_reader(struct tallymark_set *set);
void tmk_set_close_reader(struct tallymark_set *set);

/* A forked child lacks the parent's mapped pages, and must leave its counters alone. This gives it
 * a reader of its own; call it before any use of the set's. */
int tmk_set_follow_fork(struct tallymark_set *set);

#endif
