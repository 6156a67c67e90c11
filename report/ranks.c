#include "report/ranks.h"

#include "report/store.h"

#include <stdlib.h>

bool tmk_ranks_append(struct tmk_rank_set *set, int first, int last)
{
    if (set->count && first - 1 <= set->ranges[set->count - 1].last) {
        set->ranges[set->count - 1].last = TMK_MAX(set->ranges[set->count - 1].last, last);
        return true;
    }
    if (!TMK_RESERVE(set->ranges, set->capacity, set->count + 1))
        return false;
    set->ranges[set->count++] = (struct tmk_rank_range){first, last};
    return true;
}

bool tmk_ranks_unite(struct tmk_rank_set *into, const struct tmk_rank_set *from)
{
    if (!from->count)
        return true;
    struct tmk_rank_set both = {};
    for (size_t i = 0, j = 0; i < into->count || j < from->count;) {
        bool ours =
            j == from->count || (i < into->count && into->ranges[i].first < from->ranges[j].first);
        struct tmk_rank_range next = ours ? into->ranges[i++] : from->ranges[j++];
        if (!tmk_ranks_append(&both, next.first, next.last)) {
            free(both.ranges);
            return false;
        }
    }
    free(into->ranges);
    *into = both;
    return true;
}

bool tmk_ranks_invert(struct tmk_rank_set *empty, const struct tmk_rank_set *set, int job_size)
{
    int next = 0;
    for (size_t i = 0; i < set->count; next = set->ranges[i++].last + 1)
        if (set->ranges[i].first > next && !tmk_ranks_append(empty, next, set->ranges[i].first - 1))
            return false;
    return next >= job_size || tmk_ranks_append(empty, next, job_size - 1);
}

bool tmk_ranks_overlap(const struct tmk_rank_set *a, const struct tmk_rank_set *b)
{
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        if (a->ranges[i].last < b->ranges[j].first)
            i++;
        else if (b->ranges[j].last < a->ranges[i].first)
            j++;
        else
            return true;
    }
    return false;
}

int tmk_ranks_size(const struct tmk_rank_set *set)
{
    int size = 0;
    for (size_t i = 0; i < set->count; i++)
        size += set->ranges[i].last - set->ranges[i].first + 1;
    return size;
}

bool tmk_ranks_can_append(const struct tmk_rank_set *set, uint64_t first, uint64_t last,
                          int job_size)
{
    return first <= last && last < (uint64_t)job_size &&
           (!set->count || (int)first > set->ranges[set->count - 1].last);
}

void tmk_put_ranks(struct tmk_buffer *out, const struct tmk_rank_set *set)
{
    enum { MOST_RANGES = 40 };
    tmk_put(out, tmk_ranks_size(set) == 1 ? "rank " : "ranks ");
    for (size_t i = 0; i < TMK_MIN(set->count, MOST_RANGES); i++) {
        tmk_put_format(out, "%s%d", i ? ", " : "", set->ranges[i].first);
        if (set->ranges[i].last > set->ranges[i].first)
            tmk_put_format(out, "-%d", set->ranges[i].last);
    }
    if (set->count > MOST_RANGES)
        tmk_put_format(out, " and more, %d in all", tmk_ranks_size(set));
}
