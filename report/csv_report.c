/* A profile as CSV: one line for each row of each part. */
#include "report/csv.h"
#include "report/render.h"
#include "report/roofline.h"
#include "report/text.h"

#include <stdlib.h>

struct sheet {
    struct tmk_csv csv;
    const struct tmk_view *job; /* every part has the job's columns, in the same places */
};

static double optional(int value) { return value < 0 ? NAN : (double)value; }

static void put_identity(struct tmk_csv *csv, const struct tmk_part *part,
                         const struct tmk_view *view, int row)
{
    if (part->by != TMK_BY_JOB)
        tmk_csv_text(csv, "node", "", part->node);
    if (part->by == TMK_BY_SOCKET || part->by == TMK_BY_THREAD)
        tmk_csv_exact(csv, "socket", "", optional(part->socket));
    if (part->by == TMK_BY_RANK || part->by == TMK_BY_THREAD)
        tmk_csv_exact(csv, "rank", "", part->rank);
    if (part->by == TMK_BY_THREAD)
        tmk_csv_exact(csv, "thread", "", optional(part->thread));
    tmk_csv_path(csv, view, row);
}

static void put_seconds(struct tmk_csv *csv, const char *name, struct tmk_seconds seconds)
{
    tmk_csv_exact(csv, name, "_min", seconds.min);
    tmk_csv_exact(csv, name, "_mean", seconds.mean);
    tmk_csv_exact(csv, name, "_max", seconds.max);
}

static void put_place(struct tmk_csv *csv, const char *name, struct tmk_rank_place place,
                      bool known)
{
    tmk_csv_exact(csv, name, "_rank", known ? optional(place.rank) : NAN);
    tmk_csv_text(csv, name, "_node", known ? place.node : nullptr);
}

static void put_times(struct tmk_csv *csv, const struct tmk_view *view, int row)
{
    const struct tmk_totals *totals = &view->profile->rows[row].totals;
    struct tmk_timing timing = tmk_timing_of(view, row);
    bool mpi = !isnan(timing.mpi.max);
    tmk_csv_exact(csv, "calls", "", totals->calls);
    tmk_csv_exact(csv, "ranks", "", totals->ranks);
    tmk_csv_exact(csv, "threads", "", totals->threads);
    put_seconds(csv, "seconds", timing.time);
    tmk_csv_exact(csv, "seconds", "_exclusive", timing.exclusive);
    tmk_csv_rounded(csv, "share", "", timing.share);
    tmk_csv_rounded(csv, "imbalance", "", timing.imbalance);
    put_place(csv, "slowest", totals->slowest, totals->ranks);
    put_seconds(csv, "mpi_seconds", timing.mpi);
    tmk_csv_exact(csv, "mpi_calls", "", mpi ? (double)totals->mpi_calls : NAN);
    tmk_csv_exact(csv, "mpi_bytes", "", mpi ? (double)totals->mpi_bytes : NAN);
    put_place(csv, "busiest", totals->busiest, mpi);
    tmk_csv_rounded(csv, "load_balance", "", timing.load_balance);
    tmk_csv_rounded(csv, "communication_efficiency", "", timing.communication);
    tmk_csv_rounded(csv, "parallel_efficiency", "", timing.parallel);
    tmk_csv_exact(csv, "overhead_seconds", "", timing.overhead);
    tmk_put(&csv->field, timing.too_short ? "too-short" : "");
    tmk_csv_bits(csv, "flags", "", totals->flags, tmk_flag_names);
}

/* Marks, coverage and the reason for a gap. */
static void put_remarks(struct tmk_csv *csv, const char *name, const struct tmk_view *view,
                        int series, int row)
{
    struct tmk_reading reading = tmk_read(view, series, row);
    const struct tmk_totals *totals = &view->profile->rows[row].totals;
    struct tmk_buffer *note = &csv->field;
    tmk_csv_bits(csv, name, "_marks", reading.marks, tmk_mark_names);
    tmk_csv_rounded(csv, name, "_coverage", reading.coverage);
    if (tmk_is_partial(&reading, totals))
        tmk_put_format(note, "covers %llu of %llu ranks and %llu of %llu threads. ",
                       (unsigned long long)reading.ranks, (unsigned long long)totals->ranks,
                       (unsigned long long)reading.threads, (unsigned long long)totals->threads);
    if (tmk_counts_loads_and_stores(&view->profile->series[series], reading.origins))
        tmk_put_format(note, "%s. ", tmk_loads_and_stores);
    note->size -= note->size && !reading.reason;
    tmk_csv_text(csv, name, "_note", reading.reason);
}

static void put_figures(struct tmk_csv *csv, const struct tmk_view *view, int row)
{
    for (int figure = 0; figure < TMK_FIGURE_COUNT; figure++) {
        const char *name = view->profile->series[figure].name;
        struct tmk_reading reading = tmk_read(view, figure, row);
        tmk_csv_exact(csv, name, "", reading.value);
        tmk_csv_text(csv, name, "_source", tmk_source_name(reading.origins));
        tmk_csv_exact(csv, name, "_exclusive", tmk_exclusive(view, figure, row));
        tmk_csv_rounded(csv, name, "_per_second", tmk_rate(view, figure, row).value);
        put_remarks(csv, name, view, figure, row);
    }
    tmk_csv_rounded(csv, "flops_per_byte", "", tmk_intensity(view, row).value);
    struct tmk_verdict verdict = tmk_verdict_of(view, row);
    bool has_ceiling = verdict.bound == TMK_BOUND_MEMORY || verdict.bound == TMK_BOUND_COMPUTE;
    tmk_csv_text(csv, "bound", "", tmk_bound_names[verdict.bound]);
    tmk_csv_text(csv, "bound", "_ceiling",
                 has_ceiling ? tmk_ceiling_names[verdict.ceiling] : nullptr);
    tmk_csv_rounded(csv, "bound", "_share", verdict.share);
    tmk_csv_bits(csv, "bound", "_marks", verdict.marks, tmk_mark_names);
}

static void put_columns(struct sheet *sheet, const struct tmk_view *view, int row)
{
    for (size_t i = 0; i < sheet->job->column_count; i++) {
        int index = sheet->job->columns[i];
        const struct tmk_series *series = &sheet->job->profile->series[index];
        if (!tmk_is_event(series) && (!sheet->job->valued[index] || tmk_socket_of(series) >= 0))
            continue;
        char label[TMK_LABEL_SIZE];
        const char *name = sheet->csv.header ? tmk_column_label(series, label) : "";
        (tmk_is_ratio(series) ? tmk_csv_rounded : tmk_csv_exact)(&sheet->csv, name, "",
                                                                 tmk_read(view, index, row).value);
        if (!tmk_is_ratio(series) && !tmk_is_figure_source(sheet->job->profile, series))
            tmk_csv_exact(&sheet->csv, name, "_exclusive", tmk_exclusive(view, index, row));
        put_remarks(&sheet->csv, name, view, index, row);
    }
}

static void put_row(struct sheet *sheet, const struct tmk_part *part, const struct tmk_view *view,
                    int row)
{
    put_identity(&sheet->csv, part, view, row);
    put_times(&sheet->csv, view, row);
    put_figures(&sheet->csv, view, row);
    put_columns(sheet, view, row);
    tmk_csv_text(&sheet->csv, "complete", "",
                 tmk_is_complete(sheet->job->profile) ? "true" : "false");
    tmk_csv_end_row(&sheet->csv);
}

static bool put_part(void *context, const struct tmk_part *part, const struct tmk_profile *profile)
{
    struct sheet *sheet = context;
    struct tmk_view view;
    bool opened = tmk_view_open(&view, profile);
    for (size_t i = 0; opened && i < view.row_count; i++)
        put_row(sheet, part, &view, view.rows[i]);
    tmk_view_close(&view);
    return opened && !sheet->csv.out->failed;
}

void tmk_render_csv(struct tmk_buffer *out, const struct tmk_profile *profile,
                    const struct tmk_layout *layout)
{
    struct tmk_view view;
    struct sheet sheet = {{.out = out, .header = true}, &view};
    bool whole = tmk_view_open(&view, profile);
    if (whole)
        put_row(&sheet, &(struct tmk_part){.by = layout->by}, &view, TMK_TOTAL_ROW);
    if (!whole || !tmk_each_part(profile, layout->by, put_part, &sheet))
        out->failed = true;
    tmk_view_close(&view);
    free(sheet.csv.field.bytes);
}
