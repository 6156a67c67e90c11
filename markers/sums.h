/* One thread's inclusive sums for each path that it took part in. */
#ifndef TMK_SUMS_H
#define TMK_SUMS_H

#include "markers/loans.h"

struct tmk_amounts {
    double flops, bytes;
    uint64_t pairs;    /* markers that ran within it */
    uint64_t counts[]; /* as in loans.h */
};

struct tmk_path_sum {
    const struct tmk_path *path;
    size_t parent; /* an earlier entry */
    uint64_t calls;
    unsigned flags;
    int row; /* for the caller */
};

struct tmk_sums {
    struct tmk_path_sum *entries; /* the root first, then in order of first use */
    size_t count, capacity;
    char *amounts;
    size_t amount_capacity, stride;
};

/* Under the lock of threads.h. False when memory runs out; free the sums either way. */
bool tmk_sum_thread(struct tmk_sums *sums, const struct tmk_thread *thread);
void tmk_free_sums(struct tmk_sums *sums);

struct tmk_amounts *tmk_sum_at(const struct tmk_sums *sums, size_t index);

/* Has later sums of the thread leave out what this entry holds. False when memory runs out. */
bool tmk_add_debit(struct tmk_thread *thread, const struct tmk_sums *sums, size_t index);
void tmk_forget_debits(struct tmk_thread *thread);

#endif
