/* The saved profile: the job, its columns and its lanes, around the rows of save_rows.c. */
#include "report/save.h"

#include "report/file.h"
#include "report/hotspots.h"
#include "report/json_write.h"
#include "report/lane.h"
#include "report/render.h"

#include <errno.h>
#include <stdlib.h>

const char *const tmk_detail_names[] = {"thread", "rank", "none"};

static void put_ranks(struct tmk_buffer *out, const char *key, const struct tmk_rank_set *set)
{
    tmk_json_open(out, key, '[');
    for (size_t i = 0; i < set->count; i++)
        for (int rank = set->ranges[i].first; rank <= set->ranges[i].last; rank++)
            tmk_json_integer(out, nullptr, rank);
    tmk_put_char(out, ']');
}

static void put_texts(struct tmk_buffer *out, const char *key, const struct tmk_texts *texts)
{
    tmk_json_open(out, key, '[');
    for (size_t i = 0; i < texts->count; i++)
        tmk_json_text(out, nullptr, texts->items[i].text);
    tmk_put_char(out, ']');
}

static void put_job(struct tmk_buffer *out, const struct tmk_profile *profile)
{
    struct tmk_rank_set missing = {};
    out->failed |= !tmk_ranks_invert(&missing, &profile->present, profile->job_size);
    tmk_json_line(out);
    tmk_json_open(out, "job", '{');
    tmk_json_integer(out, "ranks", profile->job_size);
    tmk_json_integer(out, "nodes", tmk_node_count(profile));
    tmk_json_bool(out, "complete", tmk_is_complete(profile));
    put_ranks(out, "missing_ranks", &missing);
    put_ranks(out, "unfinished_ranks", &profile->unfinished);
    put_ranks(out, "unmeasured_ranks", &profile->unmeasured);
    tmk_json_bool(out, "mpi_timed", profile->times_mpi);
    tmk_json_exact(out, "marker_pair_ns", profile->pair_ns);
    free(missing.ranges);
    for (size_t i = 0; i < profile->fact_count; i++)
        if (profile->facts[i].texts.count) {
            tmk_json_line(out);
            tmk_json_text(out, profile->facts[i].key, profile->facts[i].texts.items[0].text);
        }
    tmk_json_open(out, "variants", '{');
    for (size_t i = 0; i < profile->fact_count; i++)
        if (profile->facts[i].texts.count > 1)
            put_texts(out, profile->facts[i].key, &profile->facts[i].texts);
    tmk_put(out, "}}");
}

static void put_column(struct tmk_buffer *out, const struct tmk_series *series)
{
    tmk_json_line(out);
    tmk_json_open(out, nullptr, '{');
    tmk_json_text(out, "name", series->name);
    tmk_json_text(out, "source", series->source);
    tmk_json_text(out, "unit", series->unit);
    tmk_json_text(out, "description", series->description);
    put_texts(out, "definitions", &series->definitions);
    if (tmk_is_ratio(series)) {
        tmk_json_text(out, "numerator", series->numerator);
        tmk_json_text(out, "denominator", series->denominator);
        tmk_json_exact(out, "factor", series->factor);
    }
    if (tmk_counts_loads_and_stores(series, 1U << series->origin))
        tmk_json_text(out, "note", tmk_loads_and_stores);
    tmk_put_char(out, '}');
}

static void put_background(struct tmk_buffer *out, const struct tmk_view *view)
{
    const struct tmk_profile *profile = view->profile;
    put_job(out, profile);
    tmk_json_line(out);
    put_texts(out, "notes", &profile->notes);
    tmk_json_line(out);
    tmk_json_open(out, "columns", '[');
    for (size_t i = 0; i < view->column_count; i++)
        put_column(out, &profile->series[view->columns[i]]);
    tmk_put_char(out, ']');
    if (profile->has_ceilings) {
        tmk_json_line(out);
        tmk_json_open(out, "ceilings", '{');
        tmk_save_ceilings(out, &profile->ceilings);
        tmk_put_char(out, '}');
    }
    struct tmk_sampling sampling = tmk_sampling_of(profile);
    if (sampling.event) {
        tmk_json_line(out);
        tmk_json_open(out, "sampling", '{');
        tmk_json_text(out, "event", sampling.event);
        tmk_json_integer(out, "samples", sampling.samples);
        tmk_json_integer(out, "lost", sampling.lost);
        tmk_put_char(out, '}');
    }
}

static void put_lane_value(struct tmk_buffer *out, struct tmk_value value)
{
    if (value.reason) {
        tmk_json_text(out, nullptr, value.reason);
    } else if (value.marks || value.possible > 0) {
        tmk_json_open(out, nullptr, '[');
        const double fields[] = {value.amount, value.marks, value.observed, value.possible};
        for (size_t i = 0; i < (value.possible > 0 ? 4 : 2); i++)
            tmk_json_exact(out, nullptr, fields[i]);
        tmk_put_char(out, ']');
    } else {
        tmk_json_exact(out, nullptr, value.amount);
    }
}

static void put_record(struct tmk_buffer *out, const struct tmk_view *view,
                       struct tmk_lane_reader *reader)
{
    const struct tmk_tally *tally = &reader->tally;
    const uint64_t fields[] = {view->places[reader->row].position,
                               reader->threads,
                               tally->calls,
                               tally->ns,
                               tally->overhead_ns,
                               tally->mpi_ns,
                               tally->mpi_calls,
                               tally->mpi_bytes,
                               tally->flags};
    tmk_json_open(out, nullptr, '[');
    for (size_t i = 0; i < TMK_COUNT_OF(fields); i++)
        tmk_json_integer(out, nullptr, fields[i]);
    /* A value that only has the lane's usual reason is null, and left out at the end. */
    for (size_t i = 0, nulls = 0; i < reader->lane->column_count; i++) {
        struct tmk_value value = tmk_lane_value(reader, i);
        if (value.reason && (!*value.reason || value.reason == reader->lane->columns[i].reason)) {
            nulls++;
            continue;
        }
        for (; nulls; nulls--)
            tmk_json_text(out, nullptr, nullptr);
        put_lane_value(out, value);
    }
    tmk_put_char(out, ']');
}

static void put_identity(struct tmk_buffer *out, const struct tmk_part *part)
{
    tmk_json_line(out);
    tmk_json_open(out, nullptr, '{');
    tmk_json_text(out, "node", part->node);
    tmk_json_optional(out, "socket", part->socket);
    tmk_json_optional(out, "rank", part->rank);
    tmk_json_optional(out, "thread", part->thread);
}

static void put_lane(struct tmk_buffer *out, const struct tmk_view *view, const int *column_places,
                     const struct tmk_lane *lane)
{
    put_identity(
        out, &(struct tmk_part){TMK_BY_THREAD, lane->node, lane->rank, lane->thread, lane->socket});
    tmk_json_open(out, "columns", '[');
    for (size_t i = 0; i < lane->column_count; i++)
        tmk_json_integer(out, nullptr, column_places[lane->columns[i].series]);
    tmk_put_char(out, ']');
    tmk_json_open(out, "reasons", '[');
    for (size_t i = 0; i < lane->column_count; i++) {
        const struct tmk_lane_column *column = &lane->columns[i];
        bool usual = column->reason == tmk_usual_reason(&view->profile->series[column->series]);
        tmk_json_text(out, nullptr, usual ? nullptr : column->reason ? column->reason : "");
    }
    tmk_put_char(out, ']');
    tmk_json_open(out, "rows", '[');
    for (struct tmk_lane_reader reader = tmk_lane_open(lane); tmk_lane_next(&reader);)
        put_record(out, view, &reader);
    tmk_put(out, "]}");
}

static void put_detail(struct tmk_buffer *out, const struct tmk_view *view)
{
    const struct tmk_profile *profile = view->profile;
    struct tmk_lane *lanes = calloc(profile->lane_count + 1, sizeof *lanes);
    int *column_places = calloc(profile->series_count, sizeof *column_places);
    tmk_json_line(out);
    tmk_json_open(out, "detail", '{');
    tmk_json_text(out, "level", tmk_detail_names[profile->detail]);
    tmk_json_key(out, "fields");
    tmk_put(out, "[\"region\",\"threads\",\"calls\",\"ns\",\"overhead_ns\",\"mpi_ns\","
                 "\"mpi_calls\",\"mpi_bytes\",\"flags\"]");
    tmk_json_open(out, "parts", '[');
    if (lanes && column_places) {
        for (size_t i = 0; i < view->column_count; i++)
            column_places[view->columns[i]] = i;
        for (size_t i = 0; i < profile->lane_count; i++)
            lanes[i] = profile->lanes[i];
        tmk_sort(lanes, profile->lane_count, sizeof *lanes, tmk_lane_compare);
        for (size_t i = 0; i < profile->lane_count; i++)
            put_lane(out, view, column_places, &lanes[i]);
    } else {
        out->failed = true;
    }
    tmk_put(out, "]}");
    free(lanes);
    free(column_places);
}

static bool put_part(void *context, const struct tmk_part *part, const struct tmk_profile *profile)
{
    struct tmk_buffer *out = context;
    struct tmk_view view;
    bool opened = tmk_view_open(&view, profile);
    if (opened) {
        put_identity(out, part);
        tmk_save_rows(out, &view);
        tmk_put_char(out, '}');
    }
    tmk_view_close(&view);
    return opened && !out->failed;
}

static void put_document(struct tmk_buffer *out, const struct tmk_view *view, enum tmk_by by)
{
    tmk_put_char(out, '{');
    tmk_json_text(out, "format", by == TMK_BY_JOB ? "tallymark-profile" : "tallymark-parts");
    tmk_json_integer(out, "version", TMK_PROFILE_VERSION);
    put_background(out, view);
    if (by == TMK_BY_JOB) {
        tmk_save_rows(out, view);
        put_detail(out, view);
    } else {
        tmk_json_line(out);
        tmk_json_text(out, "by", tmk_by_names[by]);
        tmk_json_open(out, "parts", '[');
        if (!tmk_each_part(view->profile, by, put_part, out))
            out->failed = true;
        tmk_put_char(out, ']');
    }
    tmk_put(out, "}\n");
}

void tmk_render_json(struct tmk_buffer *out, const struct tmk_profile *profile,
                     const struct tmk_layout *layout)
{
    struct tmk_view view;
    if (tmk_view_open(&view, profile))
        put_document(out, &view, layout->by);
    else
        out->failed = true;
    tmk_view_close(&view);
}

bool tmk_profile_save(const struct tmk_profile *profile, const char *path, bool replace,
                      char error[TMK_ERROR_SIZE])
{
    struct tmk_buffer json = {};
    tmk_render_json(&json, profile, &(struct tmk_layout){.by = TMK_BY_JOB});
    bool saved = tmk_write_file(path, &json, replace, error);
    int cause = errno;
    free(json.bytes);
    errno = cause;
    return saved;
}
