#include "report/lane.h"

#include <stdlib.h>

/* Each value starts with a tag: one of these, and above it the marks or a reason's length. */
enum { USUAL_REASON, OWN_REASON, AMOUNT, COVERED_AMOUNT, TAG_BITS = 2 };

struct tmk_lane *tmk_lane_add(struct tmk_profile *profile, int rank, int thread, int socket,
                              const char *node)
{
    node = tmk_own_text(profile, node);
    if (!node || !TMK_RESERVE(profile->lanes, profile->lane_capacity, profile->lane_count + 1)) {
        tmk_lose(profile);
        return nullptr;
    }
    struct tmk_lane *lane = &profile->lanes[profile->lane_count++];
    *lane = (struct tmk_lane){
        .rank = rank, .thread = thread, .socket = TMK_MAX(socket, -1), .node = node};
    return lane;
}

bool tmk_lane_add_column(struct tmk_profile *profile, struct tmk_lane *lane, int series,
                         const char *reason)
{
    if (!TMK_RESERVE(lane->columns, lane->column_capacity, lane->column_count + 1))
        return tmk_lose(profile);
    lane->columns[lane->column_count++] = (struct tmk_lane_column){series, reason};
    return true;
}

bool tmk_lane_add_row(struct tmk_profile *profile, struct tmk_lane *lane, int row)
{
    if (!TMK_RESERVE(lane->rows, lane->row_capacity, lane->row_count + 1))
        return tmk_lose(profile);
    lane->rows[lane->row_count++] = row;
    profile->lane_rows++;
    return true;
}

static void write_value(struct tmk_profile *profile, struct tmk_buffer *out,
                        struct tmk_lane_column *column, const struct tmk_value *value)
{
    const char *reason = value->reason;
    if (!reason && !isfinite(value->amount))
        reason = "the count is not a finite number";
    if (!reason) {
        bool covered = value->possible > 0 && isfinite(value->possible + value->observed);
        tmk_put_varint(out,
                       (uint64_t)value->marks << TAG_BITS | (covered ? COVERED_AMOUNT : AMOUNT));
        tmk_put_real(out, value->amount);
        if (covered) {
            tmk_put_real(out, value->observed);
            tmk_put_real(out, value->possible);
        }
        return;
    }
    if (*reason && !column->reason)
        column->reason = tmk_own_text(profile, reason);
    if (!*reason || !column->reason || !strcmp(reason, column->reason)) {
        tmk_put_varint(out, USUAL_REASON);
        return;
    }
    size_t size = strlen(reason) + 1;
    tmk_put_varint(out, (uint64_t)size << TAG_BITS | OWN_REASON);
    tmk_put_bytes(out, reason, size);
}

bool tmk_lane_write(struct tmk_profile *profile, struct tmk_lane *lane, int row, uint64_t threads,
                    const struct tmk_tally *tally)
{
    struct tmk_buffer *out = &lane->records;
    size_t start = out->size, values = tally->values ? lane->column_count : 0;
    const uint64_t fields[] = {
        threads,       tally->calls,     tally->ns,        tally->overhead_ns,
        tally->mpi_ns, tally->mpi_calls, tally->mpi_bytes, tally->flags,
        values};
    for (size_t i = 0; i < TMK_COUNT_OF(fields); i++)
        tmk_put_varint(out, fields[i]);
    for (size_t i = 0; i < values; i++)
        write_value(profile, out, &lane->columns[i], &tally->values[i]);
    if (!out->failed && tmk_lane_add_row(profile, lane, row))
        return true;
    out->size = start;
    out->failed = false;
    return tmk_lose(profile);
}

void tmk_lane_free(struct tmk_lane *lane)
{
    free(lane->rows);
    free(lane->columns);
    free(lane->records.bytes);
}

int tmk_lane_compare(const void *a, const void *b)
{
    const struct tmk_lane *x = a, *y = b;
    if (x->rank != y->rank)
        return TMK_COMPARE(x->rank, y->rank);
    return x->thread != y->thread ? TMK_COMPARE(x->thread, y->thread)
                                  : TMK_COMPARE(x->socket, y->socket);
}

struct tmk_lane_reader tmk_lane_open(const struct tmk_lane *lane)
{
    return (struct tmk_lane_reader){.lane = lane,
                                    .cursor = {lane->records.bytes, lane->records.size, false}};
}

bool tmk_lane_next(struct tmk_lane_reader *reader)
{
    struct tmk_cursor *in = &reader->cursor;
    if (reader->next == reader->lane->row_count)
        return false;
    while (reader->values_left && !in->failed)
        tmk_lane_value(reader, 0);
    reader->row = reader->lane->rows[reader->next++];
    reader->threads = (uint32_t)tmk_take_varint(in);
    reader->tally.calls = tmk_take_varint(in);
    reader->tally.ns = tmk_take_varint(in);
    reader->tally.overhead_ns = tmk_take_varint(in);
    reader->tally.mpi_ns = tmk_take_varint(in);
    reader->tally.mpi_calls = tmk_take_varint(in);
    reader->tally.mpi_bytes = tmk_take_varint(in);
    reader->tally.flags = tmk_take_varint(in) & ((1 << TMK_FLAG_COUNT) - 1);
    reader->values_left = tmk_take_varint(in);
    in->failed |= reader->values_left > reader->lane->column_count;
    return !in->failed;
}

struct tmk_value tmk_lane_value(struct tmk_lane_reader *reader, size_t column)
{
    struct tmk_cursor *in = &reader->cursor;
    const char *usual = reader->lane->columns[column].reason;
    struct tmk_value value = {.reason = usual ? usual : ""};
    if (!reader->values_left)
        return value;
    reader->values_left--;
    uint64_t tag = tmk_take_varint(in), kind = tag & ((1 << TAG_BITS) - 1), rest = tag >> TAG_BITS;
    if (kind == OWN_REASON) {
        const char *text = tmk_take_bytes(in, rest);
        if (text && rest && !text[rest - 1])
            value.reason = text;
    } else if (kind != USUAL_REASON) {
        value = (struct tmk_value){.amount = tmk_take_real(in),
                                   .marks = rest & ((1 << TMK_MARK_COUNT) - 1)};
        if (kind == COVERED_AMOUNT) {
            value.observed = tmk_take_real(in);
            value.possible = tmk_take_real(in);
        }
    }
    return value;
}

bool tmk_profile_record(struct tmk_profile *profile, struct tmk_thread_identity thread, int row,
                        const struct tmk_tally *tally)
{
    if (profile->job_size || row < 0 || (size_t)row >= profile->row_count)
        return false;
    int at = tmk_index_find(&profile->lane_index, thread.number, 0);
    if (at < 0) {
        at = profile->lane_count;
        if (!tmk_lane_add(profile, 0, TMK_MAX(thread.number, 0), thread.socket, nullptr) ||
            tmk_index_intern(&profile->lane_index, thread.number, 0, at) < 0)
            return tmk_lose(profile);
    }
    struct tmk_lane *lane = &profile->lanes[at];
    while (TMK_FIGURE_COUNT + lane->column_count < profile->series_count)
        if (!tmk_lane_add_column(profile, lane, TMK_FIGURE_COUNT + lane->column_count, nullptr))
            return false;
    return tmk_lane_write(profile, lane, row, tally->calls || tally->ns, tally);
}
