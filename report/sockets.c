#include "report/detail.h"
#include "report/lane.h"
#include "report/view.h"

#include <stdlib.h>

int tmk_next_metered_socket(const struct tmk_profile *profile, int after)
{
    int next = -1;
    for (size_t i = TMK_FIGURE_COUNT; i < profile->series_count; i++) {
        int socket = profile->series[i].cells ? tmk_socket_of(&profile->series[i]) : -1;
        if (socket >= 0 && socket > after && (next < 0 || socket < next))
            next = socket;
    }
    return next;
}

/* Whether `series` is metered by socket; if so, *own is this socket's series, or null. */
static bool find_meter(const struct tmk_profile *node, const struct tmk_series *series, int socket,
                       const struct tmk_series **own)
{
    size_t length = strlen(series->name);
    bool metered = false;
    *own = nullptr;
    for (size_t i = TMK_FIGURE_COUNT; i < node->series_count; i++) {
        const struct tmk_series *other = &node->series[i];
        if (tmk_socket_of(other) < 0 || strrchr(other->name, '@') != other->name + length ||
            strncmp(other->name, series->name, length) != 0)
            continue;
        metered = true;
        if (tmk_socket_of(other) == socket)
            *own = other;
    }
    return metered;
}

/* A rate needs a time, and a socket that ran none of a region takes the node's. */
static int timed_row(struct tmk_transfer *transfer, int node_row)
{
    int row = tmk_transfer_row(transfer, node_row);
    const struct tmk_totals *whole = &transfer->from->rows[node_row].totals;
    struct tmk_totals *totals = row < 0 ? nullptr : &transfer->into->rows[row].totals;
    if (totals && !totals->ranks)
        *totals = (struct tmk_totals){
            .ranks = whole->ranks, .time = whole->time, .slowest.rank = -1, .busiest.rank = -1};
    return row;
}

static bool replace_values(struct tmk_transfer *transfer, int series,
                           const struct tmk_series *meter)
{
    struct tmk_profile *part = transfer->into;
    struct tmk_series *target = &part->series[series];
    free(target->cells);
    target->cells = nullptr;
    target->cell_capacity = 0;
    for (size_t at = 0; meter && at < transfer->from->row_count; at++) {
        const struct tmk_cell *cell = tmk_cell_at(meter, at);
        if (!cell) {
            if (transfer->rows[at] || at == TMK_TOTAL_ROW)
                tmk_reason_add(part, series, transfer->rows[at],
                               tmk_adopt(part, tmk_reason_at(meter, at)));
            continue;
        }
        int row = timed_row(transfer, at);
        if (row < 0)
            return false;
        const struct tmk_totals *whole = &transfer->from->rows[at].totals;
        struct tmk_cell copy = *cell;
        copy.marks |= cell->ranks < whole->ranks ? TMK_MARK_INCOMPLETE : 0;
        copy.ranks = part->rows[row].totals.ranks;
        copy.threads = part->rows[row].totals.threads;
        if (!tmk_cell_add(part, series, row, &copy))
            return false;
    }
    return true;
}

bool tmk_meter_socket(struct tmk_profile *part, const struct tmk_profile *node, int socket)
{
    struct tmk_transfer transfer;
    bool whole = tmk_transfer_begin(&transfer, part, node);
    for (size_t i = TMK_FIGURE_COUNT; whole && i < node->series_count; i++) {
        const struct tmk_series *series = &node->series[i], *meter;
        if (series->origin != TMK_UNCORE || !series->cells ||
            !find_meter(node, series, socket, &meter))
            continue;
        whole = replace_values(&transfer, transfer.series[i], meter) &&
                (series->name != node->series[TMK_BYTES].name ||
                 replace_values(&transfer, TMK_BYTES, meter));
    }
    const char *idle = tmk_own_text(part, "no thread ran this region on this socket");
    for (size_t row = 0; whole && row < part->row_count; row++)
        if (part->rows[row].totals.ranks && !part->rows[row].totals.threads)
            whole = tmk_reason_add(part, TMK_FLOPS, row, idle);
    tmk_transfer_end(&transfer);
    return whole;
}
