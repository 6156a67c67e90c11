/* Process-wide regions. While one is open, every other thread is on loan to it: the thread's
 * counters are read from outside at both ends. All of this is under the lock of threads.h. */
#ifndef TMK_LOANS_H
#define TMK_LOANS_H

#include "markers/thread.h"

/* A thread's counts at a moment, or between two: these, then its counters' words. */
enum { TMK_SUM_TICKS, TMK_SUM_MPI_TICKS, TMK_SUM_MPI_CALLS, TMK_SUM_MPI_BYTES, TMK_SUM_WORDS };

struct tmk_loan {
    struct tmk_loan *next;
    const struct tmk_path *path;
    const struct tmk_path *covered; /* the ancestor that counts this thread already */
    bool open;
    uint64_t team_count;
    double flops, bytes, flops_at_start, bytes_at_start;
    uint64_t *at_start;
    uint64_t sums[];
};

void tmk_lend_new_thread(struct tmk_thread *thread);
void tmk_end_process_regions_of(const struct tmk_thread *thread);
void tmk_forget_loans(struct tmk_thread *thread);

/* Adds an open loan's time so far to its sums, and goes on from now. */
void tmk_bring_loan_up_to_date(const struct tmk_thread *thread, struct tmk_loan *loan);

#endif
