/* Copies rows, series and lanes between profiles, whose indexes and pools differ. */
#include "report/lane.h"

#include <stdlib.h>

bool tmk_transfer_begin(struct tmk_transfer *transfer, struct tmk_profile *into,
                        const struct tmk_profile *from)
{
    *transfer = (struct tmk_transfer){into, from, calloc(from->row_count, sizeof(int)),
                                      calloc(from->series_count, sizeof(int))};
    if (!transfer->rows || !transfer->series)
        return tmk_lose(into);
    transfer->series[TMK_BYTES] = TMK_BYTES;
    for (size_t i = TMK_FIGURE_COUNT; i < from->series_count; i++) {
        const struct tmk_series *series = &from->series[i];
        struct tmk_column column = tmk_series_column(series);
        int at = transfer->series[i] = tmk_series_add(into, &column, series->order);
        if (at < 0)
            return false;
        for (size_t j = 0; j < series->definitions.count; j++) {
            const struct tmk_ordered_text *item = &series->definitions.items[j];
            if (!tmk_texts_add(into, &into->series[at].definitions, TMK_MOST_VARIANTS, item->text,
                               item->order))
                return false;
        }
    }
    return true;
}

int tmk_transfer_row(struct tmk_transfer *transfer, int row)
{
    const struct tmk_row *rows = transfer->from->rows;
    int *known = transfer->rows;
    /* Climbs to a known ancestor, leaving the way back down as negative entries. */
    int below = 0;
    for (; row != TMK_TOTAL_ROW && known[row] <= 0; row = rows[row].parent) {
        known[row] = -below;
        below = row;
    }
    int at = known[row];
    while (below) {
        row = below;
        below = -known[row];
        at = tmk_profile_row(transfer->into, at, rows[row].name, tmk_text_length(rows[row].name));
        if (at < 0)
            return -1;
        known[row] = at;
        transfer->into->rows[at].order = TMK_MIN(transfer->into->rows[at].order, rows[row].order);
    }
    return at;
}

struct tmk_lane *tmk_transfer_empty_lane(struct tmk_transfer *transfer, const struct tmk_lane *lane)
{
    struct tmk_profile *into = transfer->into;
    struct tmk_lane *copy = tmk_lane_add(into, lane->rank, lane->thread, lane->socket, lane->node);
    for (size_t i = 0; copy && i < lane->column_count; i++)
        if (!tmk_lane_add_column(into, copy, transfer->series[lane->columns[i].series],
                                 tmk_adopt(into, lane->columns[i].reason)))
            return nullptr;
    return copy;
}

bool tmk_transfer_lane(struct tmk_transfer *transfer, const struct tmk_lane *lane)
{
    struct tmk_profile *into = transfer->into;
    struct tmk_lane *copy = tmk_transfer_empty_lane(transfer, lane);
    if (!copy)
        return false;
    tmk_put_bytes(&copy->records, lane->records.bytes, lane->records.size);
    if (copy->records.failed || !TMK_RESERVE(copy->rows, copy->row_capacity, lane->row_count))
        return tmk_lose(into);
    for (size_t i = 0; i < lane->row_count; i++) {
        int row = tmk_transfer_row(transfer, lane->rows[i]);
        if (row < 0 || !tmk_lane_add_row(into, copy, row))
            return false;
    }
    return true;
}

bool tmk_transfer_spots(struct tmk_transfer *transfer)
{
    for (size_t i = 0; i < transfer->from->spot_count; i++) {
        struct tmk_spot spot = transfer->from->spots[i];
        spot.row = tmk_transfer_row(transfer, spot.row);
        spot.name = tmk_adopt(transfer->into, spot.name);
        if (spot.row < 0 || !tmk_spot_add(transfer->into, &spot))
            return false;
    }
    return true;
}

void tmk_transfer_end(struct tmk_transfer *transfer)
{
    free(transfer->rows);
    free(transfer->series);
}
