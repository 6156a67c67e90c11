/* Regions as JSON: what was measured, and what is derived from it for the reader's convenience. */
#include "report/hotspots.h"
#include "report/json_write.h"
#include "report/roofline.h"
#include "report/save.h"
#include "report/text.h"

#include <stdlib.h>

enum { MOST_SAVED_SPOTS = 200 };

struct saver {
    struct tmk_buffer *out;
    const struct tmk_view *view;
    struct tmk_spots spots;
    int *path;
    int *leaders; /* by series: the best of the metrics that have its name */
};

const char *tmk_usual_reason(const struct tmk_series *series)
{
    return tmk_cell_at(series, TMK_TOTAL_ROW) ? nullptr : tmk_reason_at(series, TMK_TOTAL_ROW);
}

void tmk_save_path(struct tmk_buffer *out, const struct tmk_view *view, int row, int *scratch)
{
    tmk_json_open(out, "path", '[');
    tmk_row_path(view, row, scratch);
    for (int i = 0; i < view->places[row].depth; i++) {
        const char *name = view->profile->rows[scratch[i]].name;
        tmk_json_key(out, nullptr);
        tmk_put_json_text(out, name, tmk_text_length(name));
    }
    tmk_put_char(out, ']');
}

static void put_seconds(struct tmk_buffer *out, const char *key, struct tmk_seconds seconds,
                        const char *reason)
{
    tmk_json_open(out, key, '{');
    tmk_json_exact(out, "min", seconds.min);
    tmk_json_exact(out, "mean", seconds.mean);
    tmk_json_exact(out, "max", seconds.max);
    if (isnan(seconds.max))
        tmk_json_text(out, "reason", reason);
    tmk_put_char(out, '}');
}

static void put_place(struct tmk_buffer *out, const char *key, struct tmk_rank_place place)
{
    tmk_json_open(out, key, '{');
    tmk_json_optional(out, "rank", place.rank);
    tmk_json_text(out, "node", place.node);
    tmk_put_char(out, '}');
}

static void put_times(struct tmk_buffer *out, const struct tmk_totals *totals,
                      const struct tmk_timing *timing)
{
    put_seconds(out, "seconds", timing->time, tmk_never_entered);
    put_seconds(out, "mpi_seconds", timing->mpi,
                totals->ranks ? tmk_mpi_not_timed : tmk_never_entered);
    if (!totals->ranks)
        return;
    put_place(out, "slowest", totals->slowest);
    tmk_json_exact(out, "overhead_seconds", timing->overhead);
    if (totals->ranks > 1)
        tmk_json_rounded(out, "imbalance", timing->imbalance);
    if (timing->too_short)
        tmk_json_bool(out, "too_short", true);
    if (isnan(timing->mpi.max))
        return;
    tmk_json_integer(out, "mpi_calls", totals->mpi_calls);
    tmk_json_integer(out, "mpi_bytes", totals->mpi_bytes);
    tmk_json_exact(out, "max_useful_seconds", totals->useful_max_ns / 1e9);
    put_place(out, "busiest", totals->busiest);
    tmk_json_open(out, "efficiency", '{');
    tmk_json_rounded(out, "load_balance", timing->load_balance);
    tmk_json_rounded(out, "communication", timing->communication);
    tmk_json_rounded(out, "parallel", timing->parallel);
    tmk_put_char(out, '}');
}

/* Leaves the object open. */
static void open_value(const struct saver *s, const char *key, int index, int row,
                       const char *source)
{
    struct tmk_buffer *out = s->out;
    const struct tmk_series *series = &s->view->profile->series[index];
    const struct tmk_totals *totals = &s->view->profile->rows[row].totals;
    struct tmk_reading reading = tmk_read(s->view, index, row);
    tmk_json_open(out, key, '{');
    (tmk_is_ratio(series) ? tmk_json_rounded : tmk_json_exact)(out, "value", reading.value);
    if (source)
        tmk_json_text(out, "source", source);
    if (isnan(reading.value)) {
        tmk_json_text(out, "reason", reading.reason);
        return;
    }
    if (index < TMK_FIGURE_COUNT) {
        tmk_json_text(out, "source", tmk_source_name(reading.origins));
        if (reading.origins & (reading.origins - 1))
            tmk_json_bits(out, "mixture", reading.origins, tmk_origin_names);
    }
    tmk_json_bits(out, "marks", reading.marks, tmk_mark_names);
    if (!isnan(reading.coverage))
        tmk_json_rounded(out, "coverage", reading.coverage);
    if (reading.ranks != totals->ranks || reading.threads != totals->threads) {
        tmk_json_integer(out, "ranks", reading.ranks);
        tmk_json_integer(out, "threads", reading.threads);
        if (reading.reason)
            tmk_json_text(out, "others", reading.reason);
    }
}

/* The total row has every column; a region leaves out those that only repeat the total's reason. */
static bool is_news(const struct saver *s, int index, int row)
{
    const struct tmk_series *series = &s->view->profile->series[index];
    if (row == TMK_TOTAL_ROW || tmk_cell_at(series, row))
        return true;
    if (tmk_is_ratio(series))
        return !isnan(tmk_read(s->view, index, row).value);
    const char *reason = tmk_reason_at(series, row);
    return s->view->profile->rows[row].totals.ranks && reason != tmk_usual_reason(series);
}

/* The series that go with `leader`, by source. */
static void put_sources(const struct saver *s, int leader, int row)
{
    bool opened = false;
    for (size_t i = 0; i < s->view->column_count; i++) {
        int index = s->view->columns[i];
        if (s->leaders[index] != leader || index == leader || !is_news(s, index, row))
            continue;
        if (!opened)
            tmk_json_open(s->out, "sources", '{');
        opened = true;
        open_value(s, s->view->profile->series[index].source, index, row, nullptr);
        tmk_put_char(s->out, '}');
    }
    tmk_put_repeated(s->out, '}', opened);
}

static void put_figure(const struct saver *s, int figure, int row)
{
    open_value(s, s->view->profile->series[figure].name, figure, row, nullptr);
    struct tmk_reading rate = tmk_rate(s->view, figure, row);
    if (!isnan(rate.value))
        tmk_json_rounded(s->out, "per_second", rate.value);
    if (tmk_counts_loads_and_stores(&s->view->profile->series[figure], rate.origins))
        tmk_json_text(s->out, "note", tmk_loads_and_stores);
    put_sources(s, figure, row);
    tmk_put_char(s->out, '}');
}

static bool has_news(const struct saver *s, int leader, int row)
{
    for (size_t i = TMK_FIGURE_COUNT; i < s->view->profile->series_count; i++)
        if (s->leaders[i] == leader && is_news(s, i, row))
            return true;
    return false;
}

static void put_columns(const struct saver *s, int row, bool events)
{
    tmk_json_open(s->out, events ? "events" : "metrics", '{');
    for (size_t i = 0; i < s->view->column_count; i++) {
        int index = s->view->columns[i];
        const struct tmk_series *series = &s->view->profile->series[index];
        if (s->leaders[index] != index || tmk_is_event(series) != events ||
            !(events || has_news(s, index, row)))
            continue;
        open_value(s, series->name, index, row, events ? nullptr : series->source);
        put_sources(s, index, row);
        tmk_put_char(s->out, '}');
    }
    tmk_put_char(s->out, '}');
}

static void put_derived(const struct saver *s, int row, const struct tmk_timing *timing)
{
    struct tmk_buffer *out = s->out;
    tmk_json_open(out, "exclusive", '{');
    tmk_json_exact(out, "seconds", timing->exclusive);
    tmk_json_exact(out, "flops", tmk_exclusive(s->view, TMK_FLOPS, row));
    tmk_json_exact(out, "bytes", tmk_exclusive(s->view, TMK_BYTES, row));
    tmk_put_char(out, '}');

    struct tmk_verdict verdict = tmk_verdict_of(s->view, row);
    if (verdict.bound == TMK_BOUND_UNKNOWN)
        return;
    tmk_json_open(out, "roofline", '{');
    tmk_json_text(out, "bound", tmk_bound_names[verdict.bound]);
    if (verdict.bound != TMK_BOUND_MPI)
        tmk_json_text(out, "ceiling", tmk_ceiling_names[verdict.ceiling]);
    tmk_json_rounded(out, "share", verdict.share);
    tmk_json_bits(out, "marks", verdict.marks, tmk_mark_names);
    tmk_put_char(out, '}');
}

static void put_spots(struct tmk_buffer *out, struct tmk_spots spots, uint64_t samples)
{
    for (size_t i = 0; i < TMK_MIN(spots.count, MOST_SAVED_SPOTS); i++) {
        const struct tmk_spot *spot = &spots.items[i];
        tmk_json_open(out, nullptr, '{');
        tmk_json_text(out, "name", spot->name);
        tmk_json_integer(out, "samples", spot->samples);
        tmk_json_rounded(out, "share", (double)spot->samples / samples);
        if (spot->timed_samples) {
            tmk_json_rounded(out, "mean_latency", tmk_mean_latency(spot));
            tmk_json_integer(out, "timed_samples", spot->timed_samples);
            tmk_json_integer(out, "latency", spot->latency);
        }
        tmk_put_char(out, '}');
    }
}

static void put_hotspots(const struct saver *s, int row)
{
    uint64_t samples = tmk_spots_samples(tmk_spots_of(s->spots, row, TMK_SPOT_EVENT));
    if (!samples)
        return;
    tmk_json_open(s->out, "hotspots", '{');
    tmk_json_integer(s->out, "samples", samples);
    for (enum tmk_spot_kind kind = TMK_SPOT_EVENT; kind <= TMK_SPOT_LEVEL; kind++) {
        tmk_json_open(s->out, tmk_spot_names[kind], '[');
        put_spots(s->out, tmk_spots_of(s->spots, row, kind), samples);
        tmk_put_char(s->out, ']');
    }
    tmk_put_char(s->out, '}');
}

static void put_row(const struct saver *s, const char *key, int row)
{
    struct tmk_buffer *out = s->out;
    const struct tmk_row *rows = s->view->profile->rows;
    const struct tmk_totals *totals = &rows[row].totals;
    tmk_json_line(out);
    tmk_json_open(out, key, '{');
    tmk_save_path(out, s->view, row, s->path);
    tmk_json_integer(out, "calls", totals->calls);
    tmk_json_integer(out, "ranks", totals->ranks);
    tmk_json_integer(out, "threads", totals->threads);
    tmk_json_bits(out, "flags", totals->flags, tmk_flag_names);
    struct tmk_timing timing = tmk_timing_of(s->view, row);
    put_times(out, totals, &timing);
    put_figure(s, TMK_FLOPS, row);
    put_figure(s, TMK_BYTES, row);
    put_columns(s, row, true);
    put_columns(s, row, false);
    put_derived(s, row, &timing);
    put_hotspots(s, row);
    tmk_put_char(out, '}');
}

static int leader_of(const struct tmk_view *view, int index)
{
    const struct tmk_series *all = view->profile->series, *series = &all[index];
    if (tmk_is_figure_source(view->profile, series))
        return series->name == all[TMK_FLOPS].name ? TMK_FLOPS : TMK_BYTES;
    if (tmk_is_event(series))
        return index;
    int leader = -1;
    for (size_t i = 0; i < view->column_count; i++) {
        int other = view->columns[i];
        if (all[other].name != series->name || tmk_is_event(&all[other]) ||
            tmk_is_figure_source(view->profile, &all[other]))
            continue;
        if (leader < 0 || (isnan(tmk_read(view, leader, TMK_TOTAL_ROW).value) &&
                           !isnan(tmk_read(view, other, TMK_TOTAL_ROW).value)))
            leader = other;
    }
    return leader;
}

void tmk_save_rows(struct tmk_buffer *out, const struct tmk_view *view)
{
    struct saver s = {out, view, tmk_sort_spots(view->profile, &out->failed),
                      calloc(view->row_count, sizeof *s.path),
                      calloc(view->profile->series_count, sizeof *s.leaders)};
    if (s.path && s.leaders) {
        for (size_t i = 0; i < view->column_count; i++)
            s.leaders[view->columns[i]] = leader_of(view, view->columns[i]);
        put_row(&s, "total", TMK_TOTAL_ROW);
        tmk_json_line(out);
        tmk_json_open(out, "regions", '[');
        for (size_t i = 1; i < view->row_count && !out->failed; i++)
            put_row(&s, nullptr, view->rows[i]);
        tmk_put_char(out, ']');
    } else {
        out->failed = true;
    }
    free(s.spots.items);
    free(s.path);
    free(s.leaders);
}
