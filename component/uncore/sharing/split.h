/* Splits pooled traffic by each thread's core-side count of cache misses.
 *
 * A thread's misses are known only at its own markers, which for other threads may be long after
 * an epoch. So a thread's words carry its misses, as a weight, and the rate that turns weight into
 * traffic is found when figures are evaluated: all pooled traffic over all weight. */
#ifndef TMK_SHARING_SPLIT_H
#define TMK_SHARING_SPLIT_H

#include "component/uncore/sharing/ledger.h"

/* One thread's part in it. `first_word` is where this source's words start in the reader's, and
 * they must be the last. Null if the metric cannot be read, or memory runs out. */
struct tmk_split *tmk_split_new(struct tmk_sharing *sharing, struct tmk_account *account,
                                const struct tmk_reader *reader, size_t metric, size_t first_word);
void tmk_split_free(struct tmk_split *split, bool forked);

/* Collects the account's pooled credit, and sets a word for each value's weight. `words` is this
 * source's part of a reading in which the core's counters are already up to date. */
void tmk_split_collect(struct tmk_split *split, const uint64_t *words, uint64_t *weights);

/* Traffic for each unit of weight. Adds TMK_DOUBT_SHARED if other ranks' weight is not in yet. */
double tmk_split_rate(struct tmk_split *split, size_t value, unsigned *doubts);

#endif
