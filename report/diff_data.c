/* A comparison as CSV and as JSON. */
#include "report/csv.h"
#include "report/diff.h"
#include "report/json_write.h"
#include "report/save.h"

#include <stdlib.h>

static const char *const status_names[] = {"both", "new", "vanished", "too-slow"};
static const char *const side_names[] = {"before", "after"};

/* `series` is null for a quantity that has no source. */
typedef void change_fn(void *sink, const char *name, const struct tmk_change *change,
                       const struct tmk_series *series);

static void each_change(const struct tmk_diff *diff, int row, const struct tmk_row_change *changes,
                        change_fn *put, void *sink)
{
    static const char *const rate_names[] = {"flops_per_second", "bytes_per_second"};
    const struct tmk_series *series = diff->tree->series;
    put(sink, "calls", &changes->calls, nullptr);
    put(sink, "seconds", &changes->seconds, nullptr);
    put(sink, "mpi_seconds", &changes->mpi_seconds, nullptr);
    for (int figure = 0; figure < TMK_FIGURE_COUNT; figure++) {
        put(sink, series[figure].name, &changes->amounts[figure], &series[figure]);
        put(sink, rate_names[figure], &changes->rates[figure], nullptr);
    }
    for (size_t i = 0; i < diff->paths.column_count; i++) {
        int column = diff->paths.columns[i];
        if (!tmk_diff_has_column(diff, column))
            continue;
        char label[TMK_LABEL_SIZE];
        struct tmk_change change = tmk_diff_column(diff, column, row);
        put(sink, tmk_column_label(&series[column], label), &change,
            tmk_is_ratio(&series[column]) ? nullptr : &series[column]);
    }
}

static const char *note_on(const struct tmk_change *change, const struct tmk_series *series)
{
    unsigned origins = change->sides[TMK_BEFORE].origins | change->sides[TMK_AFTER].origins;
    return change->unlike      ? "not compared, since the sources differ"
           : change->unbounded ? "not compared, since both are bounds in the same direction"
           : tmk_counts_loads_and_stores(series, origins) ? tmk_loads_and_stores
                                                          : nullptr;
}

static void put_fields(void *sink, const char *name, const struct tmk_change *change,
                       const struct tmk_series *series)
{
    struct tmk_csv *csv = sink;
    const struct tmk_reading *sides = change->sides;
    tmk_csv_exact(csv, name, "_before", sides[TMK_BEFORE].value);
    tmk_csv_exact(csv, name, "_after", sides[TMK_AFTER].value);
    tmk_csv_rounded(csv, name, "_change", change->change);
    if (!series)
        return;
    tmk_csv_text(csv, name, "_source_before", tmk_source_name(sides[TMK_BEFORE].origins));
    tmk_csv_text(csv, name, "_source_after", tmk_source_name(sides[TMK_AFTER].origins));
    tmk_csv_bits(csv, name, "_marks", sides[TMK_BEFORE].marks | sides[TMK_AFTER].marks,
                 tmk_mark_names);
    tmk_csv_bits(csv, name, "_change_marks", change->marks, tmk_mark_names);
    tmk_csv_text(csv, name, "_note", note_on(change, series));
}

void tmk_diff_csv(struct tmk_buffer *out, const struct tmk_diff *diff, size_t)
{
    struct tmk_csv csv = {.out = out, .header = true};
    for (size_t line = 0; line <= diff->paths.row_count; line++) {
        int row = diff->paths.rows[line ? line - 1 : 0];
        struct tmk_row_change changes = tmk_diff_row(diff, row);
        tmk_csv_path(&csv, &diff->paths, row);
        tmk_csv_text(&csv, "status", "", status_names[changes.status]);
        each_change(diff, row, &changes, put_fields, &csv);
        tmk_csv_end_row(&csv);
    }
    free(csv.field.bytes);
}

static void put_members(void *sink, const char *name, const struct tmk_change *change,
                        const struct tmk_series *series)
{
    struct tmk_buffer *out = sink;
    const struct tmk_reading *sides = change->sides;
    tmk_json_open(out, name, '{');
    for (int side = 0; side < TMK_SIDES; side++)
        tmk_json_exact(out, side_names[side], sides[side].value);
    tmk_json_rounded(out, "change", change->change);
    for (int side = 0; series && side < TMK_SIDES; side++)
        if (sides[side].origins)
            tmk_json_text(out, side ? "source_after" : "source_before",
                          tmk_source_name(sides[side].origins));
    tmk_json_bits(out, "marks", sides[TMK_BEFORE].marks | sides[TMK_AFTER].marks, tmk_mark_names);
    tmk_json_bits(out, "change_marks", change->marks, tmk_mark_names);
    if (series && note_on(change, series))
        tmk_json_text(out, "note", note_on(change, series));
    tmk_put_char(out, '}');
}

void tmk_diff_json(struct tmk_buffer *out, const struct tmk_diff *diff, size_t)
{
    int *path = calloc(diff->paths.row_count, sizeof *path);
    out->failed |= !path;
    tmk_put_char(out, '{');
    tmk_json_text(out, "format", "tallymark-diff");
    tmk_json_integer(out, "version", 1);
    for (int side = 0; side < TMK_SIDES; side++) {
        tmk_json_open(out, side_names[side], '{');
        tmk_json_text(out, "file", diff->names[side]);
        tmk_json_integer(out, "ranks", diff->sides[side].profile->job_size);
        tmk_json_bool(out, "complete", tmk_is_complete(diff->sides[side].profile));
        tmk_put_char(out, '}');
    }
    tmk_json_integer(out, "too_slow", diff->too_slow);
    tmk_json_open(out, "regions", '[');
    for (size_t i = 0; path && i < diff->paths.row_count; i++) {
        int row = diff->paths.rows[i];
        struct tmk_row_change changes = tmk_diff_row(diff, row);
        tmk_json_line(out);
        tmk_json_open(out, nullptr, '{');
        tmk_save_path(out, &diff->paths, row, path);
        tmk_json_text(out, "status", status_names[changes.status]);
        each_change(diff, row, &changes, put_members, out);
        tmk_put_char(out, '}');
    }
    tmk_put(out, "]}\n");
    free(path);
}
