/* Splits pooled traffic by each thread's core-side count of cache misses.
 *
 * A thread's misses are known only at its own markers, which for other threads may be long after
 * an epoch. So a thread's words carry its misses, as a weight, and the rate that turns weight into
 * traffic is found when figures are evaluated: all pooled traffic over all weight. */
#ifndef TMK_SHARING_SPLIT_H
#define TMK_SHARING_SPLIT_H

#include "component/uncore/sharing/ledger.h"

struct tmk_split_value {
    uint64_t collected;
    _Atomic uint64_t weight;
    int64_t fixed_amount, fixed_weight; /* what the thread's figures took out of the pool */
    double rate;
};

/* One thread's. It starts zeroed, and follows nothing while `reader` is NULL. */
struct tmk_split {
    const struct tmk_reader *reader;
    size_t metric, first_word;
    atomic_flag busy;
    double misses;
    uint64_t active_ticks, pooled_ticks;
    struct tmk_split_value values[TMK_MOST_SHARED_VALUES];
};

/* Collects the account's pooled credit, and sets a word for each value's weight. `words` is this
 * source's part of a reading in which the core's counters are already up to date. */
void tmk_split_collect(struct tmk_split *split, const struct tmk_sharing *sharing,
                       struct tmk_account *account, const uint64_t *words, uint64_t *weights);

/* Traffic for each unit of weight. Adds TMK_DOUBT_SHARED if other threads' weight is not in yet. */
double tmk_split_rate(struct tmk_split *split, struct tmk_sharing *sharing, size_t value,
                      unsigned *doubts);

#endif
