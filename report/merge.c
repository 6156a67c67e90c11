/* The one merge. Each step is a sum, a minimum, a maximum or a union, and each tie has a rule, so
 * that order and grouping leave no trace in the result. */
#include "report/detail.h"
#include "report/lane.h"

#include <errno.h>
#include <stdlib.h>

static void add_spread(struct tmk_spread *into, const struct tmk_spread *from, bool first)
{
    into->min_ns = first ? from->min_ns : TMK_MIN(into->min_ns, from->min_ns);
    into->max_ns = TMK_MAX(into->max_ns, from->max_ns);
    tmk_sum_add(&into->seconds, from->seconds);
}

/* The rank with more time wins, and of equals the lower. */
static void keep_leader(struct tmk_profile *profile, struct tmk_rank_place *ours, uint64_t our_ns,
                        struct tmk_rank_place theirs, uint64_t their_ns, bool first)
{
    if (first || their_ns > our_ns || (their_ns == our_ns && theirs.rank < ours->rank))
        *ours = (struct tmk_rank_place){theirs.rank, tmk_adopt(profile, theirs.node)};
}

static void add_totals(struct tmk_profile *profile, struct tmk_totals *into,
                       const struct tmk_totals *from)
{
    into->flags |= from->flags;
    if (!from->ranks)
        return;
    keep_leader(profile, &into->slowest, into->time.max_ns, from->slowest, from->time.max_ns,
                !into->ranks);
    keep_leader(profile, &into->busiest, into->useful_max_ns, from->busiest, from->useful_max_ns,
                !into->ranks);
    add_spread(&into->time, &from->time, !into->ranks);
    add_spread(&into->mpi_time, &from->mpi_time, !into->ranks);
    into->useful_max_ns = TMK_MAX(into->useful_max_ns, from->useful_max_ns);
    into->overhead_max_ns = TMK_MAX(into->overhead_max_ns, from->overhead_max_ns);
    into->calls += from->calls;
    into->mpi_calls += from->mpi_calls;
    into->mpi_bytes += from->mpi_bytes;
    into->ranks += from->ranks;
    into->threads += from->threads;
}

bool tmk_cell_add(struct tmk_profile *profile, int series, int row, const struct tmk_cell *cell)
{
    struct tmk_series *target = &profile->series[series];
    if (!TMK_RESERVE(target->cells, target->cell_capacity, profile->row_count))
        return tmk_lose(profile);
    struct tmk_cell *sum = &target->cells[row];
    tmk_sum_add(&sum->amount, cell->amount);
    tmk_sum_add(&sum->observed, cell->observed);
    tmk_sum_add(&sum->possible, cell->possible);
    sum->threads += cell->threads;
    sum->ranks += cell->ranks;
    sum->marks |= cell->marks;
    sum->origins |= cell->origins;
    return true;
}

bool tmk_reason_add(struct tmk_profile *profile, int series, int row, const char *reason)
{
    struct tmk_series *target = &profile->series[series];
    if (!reason)
        return true;
    if (!TMK_RESERVE(target->reasons, target->reason_capacity, profile->row_count))
        return tmk_lose(profile);
    if (!target->reasons[row] || tmk_text_compare(reason, target->reasons[row]) < 0)
        target->reasons[row] = reason;
    return true;
}

bool tmk_nodes_add(struct tmk_profile *profile, const uint64_t *rising, size_t count)
{
    size_t ours = profile->node_count, end = ours + count, at = end;
    if (!count)
        return true;
    if (!TMK_RESERVE(profile->nodes, profile->node_capacity, end))
        return tmk_lose(profile);
    /* From the top down and in place; a shared node leaves a gap that is closed afterwards. */
    uint64_t *nodes = profile->nodes;
    while (count) {
        if (ours && nodes[ours - 1] >= rising[count - 1]) {
            count -= nodes[ours - 1] == rising[count - 1];
            nodes[--at] = nodes[--ours];
        } else {
            nodes[--at] = rising[--count];
        }
    }
    memmove(nodes + ours, nodes + at, (end - at) * sizeof *nodes);
    profile->node_count = TMK_MIN(ours + end - at, TMK_MOST_NODES);
    return true;
}

static bool merge_series(struct tmk_transfer *transfer, size_t index)
{
    struct tmk_profile *into = transfer->into;
    const struct tmk_series *series = &transfer->from->series[index];
    const char *theirs = nullptr, *ours = nullptr;
    for (size_t row = 0; row < transfer->from->row_count; row++) {
        const struct tmk_cell *cell = tmk_cell_at(series, row);
        const char *reason = tmk_reason_at(series, row);
        if (reason && reason != theirs)
            ours = tmk_adopt(into, theirs = reason);
        if ((cell && !tmk_cell_add(into, transfer->series[index], transfer->rows[row], cell)) ||
            (reason && !tmk_reason_add(into, transfer->series[index], transfer->rows[row], ours)))
            return false;
    }
    return true;
}

static bool merge_rows(struct tmk_transfer *transfer)
{
    struct tmk_profile *into = transfer->into;
    const struct tmk_profile *from = transfer->from;
    for (size_t row = 0; row < from->row_count; row++) {
        int at = tmk_transfer_row(transfer, row);
        if (at < 0)
            return false;
        add_totals(into, &into->rows[at].totals, &from->rows[row].totals);
    }
    for (size_t i = 0; i < from->series_count; i++)
        if (!merge_series(transfer, i))
            return false;
    return tmk_transfer_spots(transfer);
}

static bool merge_texts(struct tmk_profile *into, struct tmk_texts *ours, size_t limit,
                        const struct tmk_texts *theirs)
{
    for (size_t i = 0; ours && i < theirs->count; i++)
        if (!tmk_texts_add(into, ours, limit, theirs->items[i].text, theirs->items[i].order))
            return false;
    return ours;
}

static bool merge_job(struct tmk_profile *into, const struct tmk_profile *from)
{
    into->job_size = TMK_MAX(into->job_size, from->job_size);
    into->stated_nodes = TMK_MAX(into->stated_nodes, from->stated_nodes);
    into->pair_ns = TMK_MAX(into->pair_ns, from->pair_ns);
    into->times_mpi |= from->times_mpi;
    into->lossy |= from->lossy;
    if (from->has_ceilings &&
        (!into->has_ceilings || strcmp(from->ceilings.date, into->ceilings.date) > 0)) {
        into->has_ceilings = true;
        into->ceilings = from->ceilings;
    }
    for (size_t i = 0; i < from->fact_count; i++) {
        /* Ranks never agree on the date, and that is not worth telling. */
        size_t limit = strcmp(from->facts[i].key, "date") ? TMK_MOST_VARIANTS : 1;
        if (!merge_texts(into, tmk_fact_texts(into, from->facts[i].key), limit,
                         &from->facts[i].texts))
            return false;
    }
    return merge_texts(into, &into->notes, TMK_MOST_NOTES, &from->notes) &&
           tmk_nodes_add(into, from->nodes, from->node_count) &&
           tmk_ranks_unite(&into->present, &from->present) &&
           tmk_ranks_unite(&into->unfinished, &from->unfinished) &&
           tmk_ranks_unite(&into->unmeasured, &from->unmeasured);
}

static bool merge_lanes(struct tmk_transfer *transfer)
{
    struct tmk_profile *into = transfer->into;
    const struct tmk_profile *from = transfer->from;
    enum tmk_detail detail = TMK_MAX(into->detail, from->detail);
    for (size_t i = 0; detail != TMK_DETAIL_NONE && i < from->lane_count; i++)
        if (!tmk_transfer_lane(transfer, &from->lanes[i]))
            return false;
    if (into->job_size) {
        into->detail = TMK_MIN(into->detail, from->detail);
        tmk_limit_detail(into, detail);
    }
    return true;
}

bool tmk_profile_merge(struct tmk_profile *into, const struct tmk_profile *from)
{
    const struct tmk_profile *open = into->job_size ? from : into;
    if (into == from || (!into->job_size != !from->job_size && open->lane_count) ||
        tmk_ranks_overlap(&into->present, &from->present)) {
        errno = EINVAL;
        return false;
    }
    struct tmk_transfer transfer;
    bool whole = tmk_transfer_begin(&transfer, into, from) && merge_job(into, from) &&
                 merge_rows(&transfer) && merge_lanes(&transfer);
    tmk_transfer_end(&transfer);
    if (!whole)
        errno = ENOMEM;
    return whole || tmk_lose(into);
}
