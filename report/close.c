/* Folds a process's threads into one rank: counts add up, and a time is the longest thread's. */
#include "report/detail.h"
#include "report/lane.h"

#include <errno.h>
#include <stdlib.h>

/* A row's times on the thread whose lanes are being read; a thread may have several. */
struct running {
    int thread;
    uint64_t ns, mpi_ns, overhead_ns, threads;
};

static void add_thread(struct tmk_totals *rank, struct running *running,
                       const struct tmk_lane_reader *reader)
{
    const struct tmk_tally *thread = &reader->tally;
    if (reader->lane->thread < 0 || reader->lane->thread != running->thread)
        *running = (struct running){.thread = reader->lane->thread};
    running->ns += thread->ns;
    running->mpi_ns += thread->mpi_ns;
    running->overhead_ns += thread->overhead_ns;
    if (reader->threads > running->threads) {
        rank->threads += reader->threads - running->threads;
        running->threads = reader->threads;
    }
    rank->calls += thread->calls;
    rank->mpi_calls += thread->mpi_calls;
    rank->mpi_bytes += thread->mpi_bytes;
    rank->flags |= thread->flags;
    rank->time.max_ns = TMK_MAX(rank->time.max_ns, running->ns);
    rank->mpi_time.max_ns = TMK_MAX(rank->mpi_time.max_ns, running->mpi_ns);
    rank->overhead_max_ns = TMK_MAX(rank->overhead_max_ns, running->overhead_ns);
}

static bool add_value(struct tmk_profile *profile, struct tmk_lane_reader *reader, size_t column)
{
    const struct tmk_lane_column *source = &reader->lane->columns[column];
    struct tmk_value value = tmk_lane_value(reader, column);
    if (*profile->series[source->series].numerator)
        return true;
    /* The zeros of a thread that never entered the row are not measurements. */
    if (!reader->threads && (value.reason || value.amount == 0))
        return true;
    if (value.reason)
        return !*value.reason ||
               tmk_reason_add(profile, source->series, reader->row,
                              value.reason == source->reason ? value.reason
                                                             : tmk_own_text(profile, value.reason));
    struct tmk_cell cell = {.amount = tmk_sum_of(value.amount),
                            .threads = reader->threads,
                            .ranks = 1,
                            .marks = value.marks};
    if (value.possible > 0) {
        cell.observed = tmk_sum_of(value.observed);
        cell.possible = tmk_sum_of(value.possible);
    }
    return tmk_cell_add(profile, source->series, reader->row, &cell);
}

static bool add_lane(struct tmk_profile *profile, const struct tmk_lane *lane,
                     struct running *running, uint64_t *next_order)
{
    struct tmk_row *rows = profile->rows;
    for (struct tmk_lane_reader reader = tmk_lane_open(lane); tmk_lane_next(&reader);) {
        add_thread(&rows[reader.row].totals, &running[reader.row], &reader);
        for (int row = reader.row; row >= 0 && rows[row].order == UINT64_MAX;
             row = rows[row].parent)
            rows[row].order = (*next_order)++;
        for (size_t column = 0; column < lane->column_count; column++)
            if (!add_value(profile, &reader, column))
                return false;
    }
    return true;
}

static struct tmk_spread spread_of(uint64_t ns)
{
    return (struct tmk_spread){ns, ns, tmk_sum_of_ns(ns)};
}

static void finish_totals(struct tmk_totals *totals, int rank, const char *node)
{
    if (!totals->threads) {
        *totals = (struct tmk_totals){.flags = totals->flags};
        return;
    }
    totals->ranks = 1;
    totals->time = spread_of(totals->time.max_ns);
    totals->mpi_time = spread_of(TMK_MIN(totals->mpi_time.max_ns, totals->time.max_ns));
    totals->useful_max_ns = totals->time.max_ns - totals->mpi_time.max_ns;
    totals->slowest = totals->busiest = (struct tmk_rank_place){rank, node};
}

static void finish_series(struct tmk_profile *profile, struct tmk_series *series)
{
    for (size_t row = 0; row < TMK_MIN(profile->row_count, series->cell_capacity); row++) {
        struct tmk_cell *cell = &series->cells[row];
        if (!cell->ranks)
            continue;
        cell->ranks = 1;
        cell->origins = series->origin < TMK_ORIGIN_COUNT ? 1 << series->origin : 0;
        /* One thread may declare the work of its whole team. */
        uint64_t threads = profile->rows[row].totals.threads;
        if (series->origin == TMK_DECLARED || !cell->threads || cell->threads > threads)
            cell->threads = threads;
    }
}

static void claim_texts(struct tmk_texts *texts, int rank)
{
    for (size_t i = 0; i < texts->count; i++)
        texts->items[i].order = TMK_ORDER(rank, i);
}

static bool identify(struct tmk_profile *profile, const struct tmk_rank_identity *rank,
                     const char *node)
{
    for (size_t i = TMK_FIGURE_COUNT; i < profile->series_count; i++) {
        profile->series[i].order = TMK_ORDER(rank->rank, profile->series[i].order);
        claim_texts(&profile->series[i].definitions, rank->rank);
    }
    for (size_t i = 0; i < profile->fact_count; i++)
        claim_texts(&profile->facts[i].texts, rank->rank);
    claim_texts(&profile->notes, rank->rank);
    profile->job_size = TMK_MAX(rank->job_size, rank->rank + 1);
    profile->times_mpi |= rank->times_mpi && rank->measured;
    if (!profile->pair_ns)
        profile->pair_ns =
            rank->pair_ns > 0 && rank->pair_ns < 1e9 ? round(rank->pair_ns * 10) / 10 : 0;
    uint64_t node_hash = tmk_hash_bytes(node, strlen(node));
    return tmk_nodes_add(profile, &node_hash, 1) &&
           tmk_ranks_append(&profile->present, rank->rank, rank->rank) &&
           (rank->complete || tmk_ranks_append(&profile->unfinished, rank->rank, rank->rank)) &&
           (rank->measured || tmk_ranks_append(&profile->unmeasured, rank->rank, rank->rank));
}

bool tmk_fold_rank(struct tmk_profile *profile, const struct tmk_rank_identity *rank)
{
    const char *node = tmk_own_text(profile, rank->node);
    if (!node)
        return false;
    for (size_t i = 0; i < profile->lane_count; i++) {
        profile->lanes[i].rank = rank->rank;
        profile->lanes[i].node = node;
    }
    tmk_sort(profile->lanes, profile->lane_count, sizeof *profile->lanes, tmk_lane_compare);

    struct running *running = calloc(profile->row_count, sizeof *running);
    bool whole = identify(profile, rank, node) && running;
    uint64_t next_order = TMK_ORDER(rank->rank, 0);
    for (size_t i = 0; whole && i < profile->lane_count; i++)
        whole = add_lane(profile, &profile->lanes[i], running, &next_order);
    free(running);
    for (size_t row = 0; row < profile->row_count; row++)
        finish_totals(&profile->rows[row].totals, rank->rank, node);
    for (size_t i = TMK_FIGURE_COUNT; i < profile->series_count; i++)
        finish_series(profile, &profile->series[i]);
    return (whole && tmk_choose_figures(profile)) || tmk_lose(profile);
}

bool tmk_profile_close_rank(struct tmk_profile *profile, const struct tmk_rank_identity *rank)
{
    if (profile->job_size || rank->rank < 0 || rank->rank == INT32_MAX) {
        errno = EINVAL;
        return false;
    }
    bool whole = tmk_fold_rank(profile, rank);
    tmk_limit_detail(profile, TMK_DETAIL_THREADS);
    return whole;
}
