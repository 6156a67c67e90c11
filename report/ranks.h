/* A set of ranks, as ranges, so that a whole job of any size is one entry. */
#ifndef TMK_REPORT_RANKS_H
#define TMK_REPORT_RANKS_H

#include "report/buffer.h"

struct tmk_rank_range {
    int first, last;
};

struct tmk_rank_set {
    struct tmk_rank_range *ranges; /* rising, with a gap between any two; the owner frees them */
    size_t count, capacity;
};

/* Each returns false when memory runs out. `first` must be above every rank in the set. */
bool tmk_ranks_append(struct tmk_rank_set *set, int first, int last);
bool tmk_ranks_unite(struct tmk_rank_set *into, const struct tmk_rank_set *from);
/* Fills an empty set with the job's ranks that are not in `set`. */
bool tmk_ranks_invert(struct tmk_rank_set *empty, const struct tmk_rank_set *set, int job_size);

bool tmk_ranks_overlap(const struct tmk_rank_set *a, const struct tmk_rank_set *b);
int tmk_ranks_size(const struct tmk_rank_set *set);
bool tmk_ranks_can_append(const struct tmk_rank_set *set, uint64_t first, uint64_t last,
                          int job_size);

/* "rank 3" or "ranks 0-3, 7". */
void tmk_put_ranks(struct tmk_buffer *out, const struct tmk_rank_set *set);

#endif
