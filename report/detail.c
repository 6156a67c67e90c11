#include "report/detail.h"

#include "report/lane.h"

#include <stdlib.h>

const char *const tmk_by_names[] = {"job", "thread", "rank", "node", "socket"};

/* One closed rank, made of some of its lanes. */
static struct tmk_profile *extract(const struct tmk_profile *from, const struct tmk_lane *lanes,
                                   size_t count)
{
    struct tmk_profile *rank = tmk_profile_new();
    if (!rank)
        return nullptr;
    struct tmk_transfer transfer;
    bool whole = tmk_transfer_begin(&transfer, rank, from);
    for (size_t i = 0; whole && i < count; i++)
        whole = tmk_transfer_lane(&transfer, &lanes[i]);
    struct tmk_rank_identity identity = {.rank = lanes->rank,
                                         .job_size = from->job_size,
                                         .node = lanes->node,
                                         .complete = true,
                                         .measured = true,
                                         .times_mpi = from->times_mpi,
                                         .pair_ns = from->pair_ns};
    whole = whole && tmk_fold_rank(rank, &identity);
    /* Every part shows its columns in the job's order. */
    for (size_t i = 0; whole && i < from->series_count; i++)
        rank->series[transfer.series[i]].order = from->series[i].order;
    tmk_transfer_end(&transfer);
    tmk_limit_detail(rank, TMK_DETAIL_NONE);
    if (whole)
        return rank;
    tmk_profile_free(rank);
    return nullptr;
}

static int compare_parts(const struct tmk_lane *a, const struct tmk_lane *b, enum tmk_by by)
{
    if (by == TMK_BY_THREAD)
        return tmk_lane_compare(a, b);
    if (by == TMK_BY_RANK)
        return TMK_COMPARE(a->rank, b->rank);
    int order = strverscmp(a->node, b->node);
    return order || by == TMK_BY_NODE ? order : TMK_COMPARE(a->socket, b->socket);
}

static int compare_within(const void *a, const void *b, void *by)
{
    int order = compare_parts(a, b, *(enum tmk_by *)by);
    return order ? order : tmk_lane_compare(a, b);
}

/* A shallow copy, which the caller frees. */
static struct tmk_lane *sorted_lanes(const struct tmk_lane *lanes, size_t count, enum tmk_by by)
{
    struct tmk_lane *copy = malloc(count * sizeof *copy);
    if (copy)
        qsort_r(memcpy(copy, lanes, count * sizeof *copy), count, sizeof *copy, compare_within,
                &by);
    return copy;
}

/* How many lanes, from the first, are of one part; and of one rank too, if asked. */
static size_t run_length(const struct tmk_lane *lanes, size_t count, enum tmk_by by, bool one_rank)
{
    size_t length = 1;
    while (length < count && !compare_parts(lanes, &lanes[length], by) &&
           (!one_rank || lanes[length].rank == lanes->rank))
        length++;
    return length;
}

static struct tmk_profile *gather(const struct tmk_profile *from, const struct tmk_lane *lanes,
                                  size_t count)
{
    struct tmk_profile *part = nullptr;
    for (size_t at = 0, length; at < count; at += length) {
        length = run_length(lanes + at, count - at, TMK_BY_RANK, true);
        struct tmk_profile *rank = extract(from, lanes + at, length);
        if (rank && !part) {
            part = rank;
            continue;
        }
        bool merged = rank && tmk_profile_merge(part, rank);
        tmk_profile_free(rank);
        if (!merged) {
            tmk_profile_free(part);
            return nullptr;
        }
    }
    if (part) {
        part->has_ceilings = from->has_ceilings;
        part->ceilings = from->ceilings;
    }
    return part;
}

const char *tmk_split_refusal(const struct tmk_profile *profile, enum tmk_by by)
{
    if (by != TMK_BY_JOB && profile->detail == TMK_DETAIL_NONE)
        return "this profile holds only the whole job's rows; those of ranks, nodes and sockets "
               "are kept up to 4096 ranks and 100000 rows";
    if (by == TMK_BY_THREAD && profile->detail != TMK_DETAIL_THREADS)
        return "this profile holds no rows for threads, which are kept up to 100000 rows; try "
               "--by rank";
    return nullptr;
}

static struct tmk_part part_of(const struct tmk_lane *lane, enum tmk_by by)
{
    return (struct tmk_part){.by = by,
                             .node = lane->node,
                             .rank = by == TMK_BY_THREAD || by == TMK_BY_RANK ? lane->rank : -1,
                             .thread = by == TMK_BY_THREAD ? lane->thread : -1,
                             .socket =
                                 by == TMK_BY_THREAD || by == TMK_BY_SOCKET ? lane->socket : -1};
}

static struct tmk_profile *gather_node(const struct tmk_profile *profile,
                                       const struct tmk_lane *lanes, size_t count)
{
    struct tmk_lane *by_rank = sorted_lanes(lanes, count, TMK_BY_NODE);
    struct tmk_profile *node = by_rank ? gather(profile, by_rank, count) : nullptr;
    free(by_rank);
    return node;
}

/* The lanes are those of one node, by socket. A socket may have traffic but no thread. */
static bool each_metered_socket(const struct tmk_profile *profile, const struct tmk_lane *lanes,
                                size_t count, tmk_part_fn *each, void *context)
{
    struct tmk_profile *node = gather_node(profile, lanes, count);
    bool going = node;
    for (int64_t last = -2, at = 0; going;) {
        int metered = tmk_next_metered_socket(node, last);
        bool has_threads = (size_t)at < count && (metered < 0 || lanes[at].socket <= metered);
        if (!has_threads && metered < 0)
            break;
        struct tmk_part part = part_of(lanes, TMK_BY_SOCKET);
        last = part.socket = has_threads ? lanes[at].socket : metered;
        size_t length = has_threads ? run_length(lanes + at, count - at, TMK_BY_SOCKET, false) : 0;
        struct tmk_profile *socket =
            length ? gather(profile, lanes + at, length) : tmk_profile_new();
        going =
            socket && tmk_meter_socket(socket, node, part.socket) && each(context, &part, socket);
        tmk_profile_free(socket);
        at += length;
    }
    tmk_profile_free(node);
    return going;
}

bool tmk_each_part(const struct tmk_profile *profile, enum tmk_by by, tmk_part_fn *each,
                   void *context)
{
    if (by == TMK_BY_JOB)
        return each(context, &(struct tmk_part){by, nullptr, -1, -1, -1}, profile);
    size_t count = profile->lane_count;
    if (!count)
        return true;
    struct tmk_lane *lanes = sorted_lanes(profile->lanes, count, by);
    if (!lanes)
        return false;
    bool going = true, metered = by == TMK_BY_SOCKET && tmk_next_metered_socket(profile, -1) >= 0;
    for (size_t at = 0, length; going && at < count; at += length) {
        length = run_length(lanes + at, count - at, metered ? TMK_BY_NODE : by, false);
        if (metered) {
            going = each_metered_socket(profile, lanes + at, length, each, context);
            continue;
        }
        struct tmk_part part = part_of(&lanes[at], by);
        struct tmk_profile *gathered = gather(profile, lanes + at, length);
        going = gathered && each(context, &part, gathered);
        tmk_profile_free(gathered);
    }
    free(lanes);
    return going;
}

/* Gives a closed rank one lane that holds its totals. */
static struct tmk_lane *summarize(struct tmk_profile *rank, const struct tmk_lane *like)
{
    struct tmk_lane *lane = tmk_lane_add(rank, like->rank, -1, like->socket, like->node);
    struct tmk_value *values = calloc(rank->series_count, sizeof *values);
    bool whole = lane && values;
    for (size_t i = TMK_FIGURE_COUNT; whole && i < rank->series_count; i++)
        whole = tmk_lane_add_column(rank, lane, i, nullptr);
    for (size_t row = 0; whole && row < rank->row_count; row++) {
        const struct tmk_totals *totals = &rank->rows[row].totals;
        for (size_t i = 0; i < lane->column_count; i++)
            values[i] = tmk_value_at(rank, lane->columns[i].series, row);
        struct tmk_tally tally = {totals->calls,           totals->time.max_ns,
                                  totals->overhead_max_ns, totals->mpi_time.max_ns,
                                  totals->mpi_calls,       totals->mpi_bytes,
                                  totals->flags,           values};
        whole = tmk_lane_write(rank, lane, row, totals->threads, &tally);
    }
    free(values);
    return whole ? lane : nullptr;
}

static bool add_summary(struct tmk_profile *profile, const struct tmk_lane *lanes, size_t count)
{
    struct tmk_profile *rank = extract(profile, lanes, count);
    const struct tmk_lane *summary = rank ? summarize(rank, lanes) : nullptr;
    struct tmk_transfer transfer = {};
    bool added = summary && tmk_transfer_begin(&transfer, profile, rank) &&
                 tmk_transfer_lane(&transfer, summary);
    tmk_transfer_end(&transfer);
    tmk_profile_free(rank);
    return added;
}

static bool keep_lane(struct tmk_profile *profile, struct tmk_lane *lane)
{
    if (!TMK_RESERVE(profile->lanes, profile->lane_capacity, profile->lane_count + 1))
        return false;
    profile->lanes[profile->lane_count++] = *lane;
    profile->lane_rows += lane->row_count;
    *lane = (struct tmk_lane){};
    return true;
}

/* Leaves one lane for each rank and socket, or none at all. */
static bool thin_out(struct tmk_profile *profile, enum tmk_detail detail)
{
    struct tmk_lane *lanes = profile->lanes;
    size_t count = profile->lane_count;
    profile->lanes = nullptr;
    profile->lane_count = profile->lane_capacity = profile->lane_rows = 0;
    profile->detail = detail;
    bool whole = true;
    if (count && detail == TMK_DETAIL_RANKS) {
        enum tmk_by by = TMK_BY_SOCKET;
        qsort_r(lanes, count, sizeof *lanes, compare_within, &by);
        for (size_t at = 0, length; whole && at < count; at += length) {
            length = run_length(lanes + at, count - at, by, true);
            whole = length == 1 ? keep_lane(profile, &lanes[at])
                                : add_summary(profile, lanes + at, length);
        }
    }
    for (size_t i = 0; i < count; i++)
        tmk_lane_free(&lanes[i]);
    free(lanes);
    return whole;
}

void tmk_limit_detail(struct tmk_profile *profile, enum tmk_detail most)
{
    if (profile->job_size > TMK_MOST_DETAILED_RANKS)
        most = TMK_DETAIL_NONE;
    if (most == TMK_DETAIL_THREADS && profile->lane_rows > TMK_MOST_DETAILED_ROWS)
        most = TMK_DETAIL_RANKS;
    if (most == TMK_DETAIL_RANKS && profile->detail == TMK_DETAIL_THREADS &&
        !thin_out(profile, most))
        most = TMK_DETAIL_NONE;
    if (most == TMK_DETAIL_NONE || profile->lane_rows > TMK_MOST_DETAILED_ROWS)
        thin_out(profile, TMK_DETAIL_NONE);
}
