/* Some programs poll MPI once for each tiny piece of work, and two reads of the clock would take
 * longer than both. In a long, dense run of short polls only a sample is timed. */
#ifndef TMK_MPI_POLLS_H
#define TMK_MPI_POLLS_H

#include "markers/host.h"

extern _Thread_local
    __attribute__((visibility("hidden"), tls_model("initial-exec"))) struct tmk_polls {
    int left, granted; /* polls that may go untimed */
    uint32_t streak, seed;
    uint64_t last_ended, exact_until, cost; /* in ticks; the cost is a running mean, times 16 */
} tmk_polls;

static inline bool tmk_may_skip_poll(void) { return --tmk_polls.left >= 0; }

/* Call after each timed poll; if it is true, tmk_skip_polls may follow. */
bool tmk_polls_are_dense(struct tmk_span poll);
void tmk_skip_polls(void);

void tmk_charge_skipped_polls(void);

/* Call before any timed call, which may itself poll. */
static inline void tmk_settle_polls(void)
{
    if (__builtin_expect(tmk_polls.granted, 0))
        tmk_charge_skipped_polls();
    tmk_polls.left = 0;
}

#endif
