/* Joins the profiles of several processes into one rank. */
#include "report/lane.h"

#include <stdlib.h>

/* The launcher times and counts the whole run itself, but cannot see these two sources. */
static void trim_total(struct tmk_lane_reader *reader, const struct tmk_profile *process,
                       struct tmk_value *values)
{
    reader->threads = reader->tally.calls = reader->tally.ns = 0;
    for (size_t i = 0; i < reader->lane->column_count; i++) {
        enum tmk_origin origin = process->series[reader->lane->columns[i].series].origin;
        if (origin != TMK_INSTRUMENTED && origin != TMK_DECLARED)
            values[i] = (struct tmk_value){.reason = ""};
    }
}

static bool add_lane(struct tmk_transfer *transfer, const struct tmk_lane *lane, int thread,
                     struct tmk_value *values)
{
    struct tmk_lane *copy = tmk_transfer_empty_lane(transfer, lane);
    if (!copy)
        return false;
    copy->thread = thread;
    for (struct tmk_lane_reader reader = tmk_lane_open(lane); tmk_lane_next(&reader);) {
        for (size_t i = 0; i < lane->column_count; i++)
            values[i] = tmk_lane_value(&reader, i);
        if (reader.row == TMK_TOTAL_ROW)
            trim_total(&reader, transfer->from, values);
        reader.tally.values = values;
        int row = tmk_transfer_row(transfer, reader.row);
        if (row < 0 || !tmk_lane_write(transfer->into, copy, row, reader.threads, &reader.tally))
            return false;
    }
    return true;
}

int tmk_profile_add_process(struct tmk_profile *profile, const struct tmk_profile *process,
                            int first_thread)
{
    if (profile->job_size || first_thread < 0)
        return -1;
    struct tmk_transfer transfer;
    struct tmk_value *values = calloc(process->series_count, sizeof *values);
    bool whole = tmk_transfer_begin(&transfer, profile, process) && values &&
                 process->detail != TMK_DETAIL_NONE && tmk_transfer_spots(&transfer);
    for (size_t i = 0; whole && i < process->lane_count; i++)
        whole = add_lane(&transfer, &process->lanes[i], first_thread + i, values);
    for (size_t i = 0; whole && i < process->notes.count; i++)
        whole = tmk_profile_note(profile, process->notes.items[i].text);
    /* Closing the rank puts the rows in order, by thread and then by process. */
    for (size_t row = 0; row < profile->row_count; row++)
        profile->rows[row].order = UINT64_MAX;
    profile->times_mpi |= process->times_mpi;
    profile->pair_ns = TMK_MAX(profile->pair_ns, process->pair_ns);
    tmk_transfer_end(&transfer);
    free(values);
    return whole || tmk_lose(profile) ? first_thread + (int)process->lane_count : -1;
}

struct tmk_value tmk_value_at(const struct tmk_profile *rank, size_t series, size_t row)
{
    const struct tmk_cell *cell = tmk_cell_at(&rank->series[series], row);
    const char *reason = tmk_reason_at(&rank->series[series], row);
    if (!cell)
        return (struct tmk_value){.reason = reason ? reason : ""};
    bool partial = cell->threads < rank->rows[row].totals.threads;
    return (struct tmk_value){tmk_sum_value(cell->amount), tmk_sum_value(cell->observed),
                              tmk_sum_value(cell->possible),
                              cell->marks | (partial ? TMK_MARK_INCOMPLETE : 0), nullptr};
}

struct tmk_value tmk_profile_total(const struct tmk_profile *profile, const char *name,
                                   const char *source)
{
    for (size_t i = TMK_FIGURE_COUNT; i < profile->series_count; i++)
        if (!strcmp(profile->series[i].name, name) && !strcmp(profile->series[i].source, source) &&
            tmk_cell_at(&profile->series[i], TMK_TOTAL_ROW))
            return tmk_value_at(profile, i, TMK_TOTAL_ROW);
    return (struct tmk_value){.reason = ""};
}
