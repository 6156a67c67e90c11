#include "report/load.h"

#include "report/lane.h"
#include "report/message.h"
#include "report/render.h"
#include "report/save.h"

#include <errno.h>
#include <stdlib.h>

enum { RECORD_FIELDS = 9 };

const char *tmk_load_text(struct tmk_loader *loader, json_t *object, const char *key)
{
    const char *text = tmk_json_get_text(&loader->json, object, key);
    return text ? tmk_own_text(loader->profile, text) : nullptr;
}

static void load_texts(struct tmk_loader *loader, json_t *object, const char *key,
                       struct tmk_texts *texts)
{
    json_t *list = tmk_json_get(&loader->json, object, key, JSON_ARRAY);
    for (size_t i = 0; texts && i < json_array_size(list); i++) {
        const char *text = tmk_load_text(loader, json_array_get(list, i), nullptr);
        if (text)
            tmk_texts_add(loader->profile, texts, 10 * (size_t)TMK_MOST_NOTES, text,
                          TMK_ORDER(0, i));
    }
}

static void load_ranks(struct tmk_loader *loader, json_t *job, const char *key,
                       struct tmk_rank_set *set)
{
    json_t *list = tmk_json_get(&loader->json, job, key, JSON_ARRAY);
    for (size_t i = 0; i < json_array_size(list); i++) {
        uint64_t rank = tmk_json_get_count(&loader->json, json_array_get(list, i), nullptr,
                                           INT32_MAX, INT32_MAX);
        if (tmk_json_expect(&loader->json,
                            tmk_ranks_can_append(set, rank, rank, loader->profile->job_size), key,
                            "a rising list of the job's ranks") &&
            !tmk_ranks_append(set, rank, rank))
            tmk_lose(loader->profile);
    }
}

static void load_job(struct tmk_loader *loader, json_t *job)
{
    struct tmk_json_reader *json = &loader->json;
    struct tmk_profile *profile = loader->profile;
    json->section = "job";
    profile->job_size = tmk_json_get_count(json, job, "ranks", INT32_MAX, 0);
    tmk_json_expect(json, profile->job_size, "ranks", "1 or more");
    profile->stated_nodes = tmk_json_get_count(json, job, "nodes", INT32_MAX, 1);
    profile->times_mpi = tmk_json_get_bool(json, job, "mpi_timed");
    profile->pair_ns = tmk_json_get_number(json, job, "marker_pair_ns", 0);
    struct tmk_rank_set missing = {};
    load_ranks(loader, job, "missing_ranks", &missing);
    load_ranks(loader, job, "unfinished_ranks", &profile->unfinished);
    load_ranks(loader, job, "unmeasured_ranks", &profile->unmeasured);
    if (!tmk_ranks_invert(&profile->present, &missing, profile->job_size))
        tmk_lose(profile);
    free(missing.ranges);
    tmk_json_expect(json, json_is_boolean(json_object_get(job, "complete")), "complete",
                    "true or false");

    const char *key;
    json_t *value, *variants = tmk_json_get(json, job, "variants", JSON_OBJECT);
    json_object_foreach (job, key, value) {
        if (!json_is_string(value) || profile->fact_count >= 1000)
            continue;
        if (json_object_get(variants, key))
            load_texts(loader, variants, key, tmk_fact_texts(profile, key));
        else
            tmk_profile_describe(profile, key, tmk_load_text(loader, value, nullptr));
    }
}

static void load_columns(struct tmk_loader *loader, json_t *columns)
{
    struct tmk_json_reader *json = &loader->json;
    json->section = "columns";
    tmk_json_expect(json, json_array_size(columns) <= TMK_MOST_COLUMNS - TMK_FIGURE_COUNT,
                    "columns", "shorter");
    for (size_t i = 0; i < json_array_size(columns) && !json->failed; i++) {
        json->item = i;
        json_t *item = json_array_get(columns, i);
        struct tmk_column column = {.name = tmk_load_text(loader, item, "name"),
                                    .source = tmk_load_text(loader, item, "source"),
                                    .unit = tmk_load_text(loader, item, "unit"),
                                    .description = tmk_load_text(loader, item, "description"),
                                    .numerator = tmk_load_text(loader, item, "numerator"),
                                    .denominator = tmk_load_text(loader, item, "denominator"),
                                    .factor = tmk_json_get_number(json, item, "factor", 1)};
        int series = tmk_series_add(loader->profile, &column, TMK_ORDER(0, i));
        if (tmk_json_expect(json, column.name && series == (int)i + TMK_FIGURE_COUNT, "name",
                            "that of no other column with this source"))
            load_texts(loader, item, "definitions", &loader->profile->series[series].definitions);
    }
    json->item = -1;
}

static struct tmk_value load_lane_value(struct tmk_loader *loader, json_t *value)
{
    struct tmk_json_reader *json = &loader->json;
    if (!value || json_is_null(value))
        return (struct tmk_value){.reason = ""};
    if (json_is_string(value))
        return (struct tmk_value){.reason = tmk_load_text(loader, value, nullptr)};
    if (!json_is_array(value))
        return (struct tmk_value){.amount = tmk_json_get_number(json, value, nullptr, NAN)};
    return (struct tmk_value){
        .amount = tmk_json_get_number(json, json_array_get(value, 0), nullptr, NAN),
        .marks = tmk_json_get_count(json, json_array_get(value, 1), nullptr,
                                    (1 << TMK_MARK_COUNT) - 1, 0),
        .observed = tmk_json_get_number(json, json_array_get(value, 2), nullptr, 0),
        .possible = tmk_json_get_number(json, json_array_get(value, 3), nullptr, 0)};
}

static void load_record(struct tmk_loader *loader, struct tmk_lane *lane, json_t *record,
                        struct tmk_value *values)
{
    struct tmk_json_reader *json = &loader->json;
    uint64_t fields[RECORD_FIELDS];
    for (size_t i = 0; i < RECORD_FIELDS; i++)
        fields[i] = tmk_json_get_count(json, json_array_get(record, i), nullptr, INT64_MAX, 0);
    if (!tmk_json_expect(json,
                         json_array_size(record) >= RECORD_FIELDS && fields[0] < loader->row_count,
                         "rows", "lists of nine numbers or more, the first a region's"))
        return;
    for (size_t i = 0; i < lane->column_count; i++)
        values[i] = load_lane_value(loader, json_array_get(record, RECORD_FIELDS + i));
    struct tmk_tally tally = {fields[2], fields[3], fields[4], fields[5],
                              fields[6], fields[7], fields[8], values};
    tmk_lane_write(loader->profile, lane, loader->rows[fields[0]], fields[1], &tally);
}

static void load_lane(struct tmk_loader *loader, json_t *part, struct tmk_value *values)
{
    struct tmk_json_reader *json = &loader->json;
    struct tmk_profile *profile = loader->profile;
    json_t *columns = tmk_json_need(json, part, "columns", JSON_ARRAY);
    json_t *reasons = tmk_json_get(json, part, "reasons", JSON_ARRAY);
    json_t *rows = tmk_json_need(json, part, "rows", JSON_ARRAY);
    struct tmk_lane *lane =
        tmk_lane_add(profile, tmk_json_get_count(json, part, "rank", profile->job_size - 1, 0),
                     (int)tmk_json_get_count(json, part, "thread", INT32_MAX, -1),
                     (int)tmk_json_get_count(json, part, "socket", INT32_MAX, -1),
                     tmk_load_text(loader, part, "node"));
    size_t known = profile->series_count - TMK_FIGURE_COUNT;
    for (size_t i = 0; lane && i < json_array_size(columns); i++) {
        size_t column =
            tmk_json_get_count(json, json_array_get(columns, i), nullptr, INT32_MAX, known);
        if (!tmk_json_expect(json, i < known && column < known, "columns",
                             "a list of column numbers"))
            return;
        const char *reason = tmk_load_text(loader, json_array_get(reasons, i), nullptr);
        int series = TMK_FIGURE_COUNT + column;
        tmk_lane_add_column(profile, lane, series,
                            !reason   ? tmk_usual_reason(&profile->series[series])
                            : *reason ? reason
                                      : nullptr);
    }
    for (size_t i = 0; lane && i < json_array_size(rows) && !json->failed; i++)
        load_record(loader, lane, json_array_get(rows, i), values);
}

static void load_detail(struct tmk_loader *loader, json_t *detail)
{
    struct tmk_json_reader *json = &loader->json;
    struct tmk_profile *profile = loader->profile;
    json->section = "detail.parts";
    const char *level = tmk_json_get_text(json, detail, "level");
    while (profile->detail < TMK_DETAIL_NONE &&
           (!level || strcmp(level, tmk_detail_names[profile->detail]) != 0))
        profile->detail++;
    bool listed = tmk_json_get(json, detail, "parts", JSON_ARRAY);
    struct tmk_value *values = calloc(profile->series_count, sizeof *values);
    profile->lossy |= !values;
    for (json_t *part;
         listed && values && (part = tmk_json_next(json, &json->lists[TMK_PART_LIST]));)
        load_lane(loader, part, values);
    free(values);
}

static void load_extras(struct tmk_loader *loader, json_t *document)
{
    struct tmk_json_reader *json = &loader->json;
    struct tmk_profile *profile = loader->profile;
    load_texts(loader, document, "notes", &profile->notes);
    json_t *ceilings = tmk_json_get(json, document, "ceilings", JSON_OBJECT);
    json_t *sampling = tmk_json_get(json, document, "sampling", JSON_OBJECT);
    json->section = "ceilings";
    profile->has_ceilings = ceilings;
    if (ceilings)
        tmk_load_ceilings(json, ceilings, &profile->ceilings);
    json->section = "sampling";
    if (sampling)
        tmk_profile_lose_samples(profile, tmk_load_text(loader, sampling, "event"),
                                 tmk_json_get_count(json, sampling, "lost", INT64_MAX, 0));
}

static void load_document(struct tmk_loader *loader, json_t *document)
{
    struct tmk_json_reader *json = &loader->json;
    json_t *job = tmk_json_need(json, document, "job", JSON_OBJECT);
    json_t *columns = tmk_json_get(json, document, "columns", JSON_ARRAY);
    json_t *detail = tmk_json_get(json, document, "detail", JSON_OBJECT);
    load_extras(loader, document);
    load_job(loader, job);
    load_columns(loader, columns);
    json->section = "the file";
    if (!json->failed)
        tmk_load_rows(loader, document);
    if (!json->failed)
        load_detail(loader, detail);
}

struct tmk_profile *tmk_profile_load(const char *path, char error[TMK_ERROR_SIZE])
{
    struct tmk_loader loader = {.json.lists = {[TMK_REGION_LIST] = {.key = "regions", .depth = 1},
                                               [TMK_PART_LIST] = {.key = "parts", .depth = 2}}};
    json_t *document = tmk_json_begin(&loader.json, path, "tallymark-profile", TMK_PROFILE_VERSION,
                                      "profile", error);
    if (!document)
        return nullptr;
    struct tmk_profile *profile = loader.profile = tmk_profile_new();
    if (profile)
        load_document(&loader, document);
    bool complete = json_is_true(json_object_get(json_object_get(document, "job"), "complete"));
    bool loaded = tmk_json_end(&loader.json, document);
    free(loader.rows);
    if (!profile || profile->lossy)
        loaded = tmk_fail(error, "there is not enough memory to read %s", path);
    if (loaded && profile) {
        profile->lossy = !complete && tmk_is_complete(profile);
        return profile;
    }
    tmk_profile_free(profile);
    errno = EINVAL;
    return nullptr;
}
