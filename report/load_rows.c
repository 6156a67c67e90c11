#include "report/hotspots.h"
#include "report/load.h"
#include "report/save.h"
#include "report/text.h"

static uint64_t load_ns(struct tmk_json_reader *json, json_t *object, const char *key)
{
    double seconds = tmk_json_get_number(json, object, key, 0);
    return tmk_json_expect(json, seconds >= 0 && seconds < 9e9, key, "a time in seconds")
               ? (uint64_t)llround(seconds * 1e9)
               : 0;
}

static struct tmk_spread load_spread(struct tmk_json_reader *json, json_t *seconds, uint64_t ranks)
{
    return (struct tmk_spread){load_ns(json, seconds, "min"), load_ns(json, seconds, "max"),
                               tmk_sum_of(load_ns(json, seconds, "mean") / 1e9 * ranks)};
}

static struct tmk_rank_place load_place(struct tmk_loader *loader, json_t *object, const char *key)
{
    json_t *place = tmk_json_get(&loader->json, object, key, JSON_OBJECT);
    return (struct tmk_rank_place){
        (int)tmk_json_get_count(&loader->json, place, "rank", INT32_MAX, -1),
        tmk_load_text(loader, place, "node")};
}

static void load_totals(struct tmk_loader *loader, json_t *object, struct tmk_totals *totals)
{
    struct tmk_json_reader *json = &loader->json;
    json_t *seconds = tmk_json_need(json, object, "seconds", JSON_OBJECT);
    json_t *mpi_seconds = tmk_json_get(json, object, "mpi_seconds", JSON_OBJECT);
    totals->flags = tmk_json_get_bits(json, object, "flags", tmk_flag_names, TMK_FLAG_COUNT);
    totals->ranks =
        tmk_json_get_count(json, object, "ranks", loader->profile->job_size, UINT64_MAX);
    totals->calls = tmk_json_get_count(json, object, "calls", INT64_MAX, UINT64_MAX);
    if (!tmk_json_expect(json, totals->ranks != UINT64_MAX, "ranks", "given") ||
        !tmk_json_expect(json, totals->calls != UINT64_MAX, "calls", "given") || !totals->ranks)
        return;
    static const char *const statistics[] = {"min", "mean", "max"};
    for (size_t i = 0; i < TMK_COUNT_OF(statistics); i++)
        tmk_json_expect(json, json_is_number(json_object_get(seconds, statistics[i])),
                        statistics[i], "a time in seconds");
    totals->threads = tmk_json_get_count(json, object, "threads", INT64_MAX, totals->ranks);
    totals->time = load_spread(json, seconds, totals->ranks);
    totals->mpi_time = load_spread(json, mpi_seconds, totals->ranks);
    totals->mpi_calls = tmk_json_get_count(json, object, "mpi_calls", INT64_MAX, 0);
    totals->mpi_bytes = tmk_json_get_count(json, object, "mpi_bytes", INT64_MAX, 0);
    totals->useful_max_ns = load_ns(json, object, "max_useful_seconds");
    totals->overhead_max_ns = load_ns(json, object, "overhead_seconds");
    totals->slowest = load_place(loader, object, "slowest");
    totals->busiest = load_place(loader, object, "busiest");
    loader->profile->times_mpi |= json_is_number(json_object_get(mpi_seconds, "max"));
}

static unsigned load_origins(struct tmk_loader *loader, json_t *object, int series)
{
    struct tmk_json_reader *json = &loader->json;
    enum tmk_origin origin = loader->profile->series[series].origin;
    if (series < TMK_FIGURE_COUNT) {
        const char *source = tmk_json_get_text(json, object, "source");
        if (source && !strcmp(source, "mixed")) {
            unsigned all =
                tmk_json_get_bits(json, object, "mixture", tmk_origin_names, TMK_ORIGIN_COUNT);
            tmk_json_expect(json, all, "mixture", "a list of sources");
            return all;
        }
        origin = tmk_origin_named(source ? source : "");
        tmk_json_expect(json, origin < TMK_ORIGIN_COUNT, "source", "a known source");
    }
    return origin < TMK_ORIGIN_COUNT ? 1U << origin : 0;
}

static void load_value(struct tmk_loader *loader, json_t *object, int series, int row)
{
    struct tmk_json_reader *json = &loader->json;
    struct tmk_profile *profile = loader->profile;
    const struct tmk_totals *totals = &profile->rows[row].totals;
    if (series < 0 || !object || tmk_is_ratio(&profile->series[series]))
        return;
    double value = tmk_json_get_number(json, object, "value", NAN);
    const char *reason = tmk_load_text(loader, object, isnan(value) ? "reason" : "others");
    tmk_reason_add(profile, series, row, reason);
    if (isnan(value))
        return;
    struct tmk_cell cell = {
        .amount = tmk_sum_of(value),
        .threads = tmk_json_get_count(json, object, "threads", INT64_MAX, totals->threads),
        .ranks = tmk_json_get_count(json, object, "ranks", profile->job_size, totals->ranks),
        .marks = tmk_json_get_bits(json, object, "marks", tmk_mark_names, TMK_MARK_COUNT),
        .origins = load_origins(loader, object, series)};
    double coverage = tmk_json_get_number(json, object, "coverage", NAN);
    if (!isnan(coverage)) {
        cell.observed = tmk_sum_of(coverage * 1e9);
        cell.possible = tmk_sum_of(1e9);
    }
    tmk_cell_add(profile, series, row, &cell);
}

/* A profile need not list its columns. */
static int series_for(struct tmk_loader *loader, const char *json_name, const char *source)
{
    struct tmk_profile *profile = loader->profile;
    struct tmk_buffer *name = &loader->json.text;
    name->size = 0;
    tmk_put_original_bytes(name, json_name, strlen(json_name) + 1);
    if (name->failed)
        return -1;
    struct tmk_column column = {.name = name->bytes, .source = source};
    return tmk_series_add(profile, &column, TMK_ORDER(0, profile->series_count));
}

static void load_sources(struct tmk_loader *loader, json_t *object, const char *name, int row)
{
    const char *source;
    json_t *value, *sources = tmk_json_get(&loader->json, object, "sources", JSON_OBJECT);
    json_object_foreach (sources, source, value)
        load_value(loader, tmk_json_need(&loader->json, sources, source, JSON_OBJECT),
                   series_for(loader, name, source), row);
}

static void load_columns(struct tmk_loader *loader, json_t *object, const char *key, int row)
{
    const char *name;
    json_t *value, *columns = tmk_json_get(&loader->json, object, key, JSON_OBJECT);
    json_object_foreach (columns, name, value) {
        if (!tmk_json_expect(&loader->json, json_is_object(value), name, "an object"))
            return;
        const char *source = tmk_load_text(loader, value, "source");
        load_value(loader, value, series_for(loader, name, source ? source : "event"), row);
        load_sources(loader, value, name, row);
    }
}

static void load_hotspots(struct tmk_loader *loader, json_t *hotspots, int row)
{
    struct tmk_json_reader *json = &loader->json;
    for (enum tmk_spot_kind kind = TMK_SPOT_EVENT; hotspots && kind <= TMK_SPOT_LEVEL; kind++) {
        json_t *list = tmk_json_get(json, hotspots, tmk_spot_names[kind], JSON_ARRAY);
        for (size_t i = 0; i < json_array_size(list); i++) {
            json_t *item = json_array_get(list, i);
            struct tmk_spot spot = {row,
                                    kind,
                                    tmk_load_text(loader, item, "name"),
                                    tmk_json_get_count(json, item, "samples", INT64_MAX, 0),
                                    tmk_json_get_count(json, item, "timed_samples", INT64_MAX, 0),
                                    tmk_json_get_count(json, item, "latency", INT64_MAX, 0)};
            if (tmk_json_expect(json, spot.name, "name", "a string"))
                tmk_spot_add(loader->profile, &spot);
        }
    }
}

static void load_row(struct tmk_loader *loader, json_t *object, int row)
{
    struct tmk_profile *profile = loader->profile;
    if (!TMK_RESERVE(loader->rows, loader->row_capacity, loader->row_count + 1)) {
        tmk_lose(profile);
        return;
    }
    profile->rows[row].order = loader->row_count;
    loader->rows[loader->row_count++] = row;
    load_totals(loader, object, &profile->rows[row].totals);
    for (int figure = 0; figure < TMK_FIGURE_COUNT; figure++) {
        const char *name = profile->series[figure].name;
        json_t *value = tmk_json_get(&loader->json, object, name, JSON_OBJECT);
        load_value(loader, value, figure, row);
        load_sources(loader, value, name, row);
    }
    load_columns(loader, object, "events", row);
    load_columns(loader, object, "metrics", row);
    load_hotspots(loader, tmk_json_get(&loader->json, object, "hotspots", JSON_OBJECT), row);

    for (size_t i = TMK_FIGURE_COUNT; profile->rows[row].totals.ranks && i < profile->series_count;
         i++) {
        const struct tmk_series *series = &profile->series[i];
        if (!tmk_cell_at(series, row) && !tmk_reason_at(series, row))
            tmk_reason_add(profile, i, row, tmk_usual_reason(series));
    }
}

/* Returns -1 if it is damaged. */
static int load_path(struct tmk_loader *loader, json_t *region)
{
    struct tmk_json_reader *json = &loader->json;
    json_t *path = tmk_json_need(json, region, "path", JSON_ARRAY);
    int row = TMK_TOTAL_ROW;
    for (size_t i = 0; row >= 0 && i < json_array_size(path); i++) {
        const char *name = tmk_json_get_text(json, json_array_get(path, i), nullptr);
        if (!tmk_json_expect(json, name, "path", "a list of names"))
            return -1;
        row = tmk_profile_row(loader->profile, row, name, json->text.size - 1);
    }
    return row >= 0 && tmk_json_expect(json, loader->profile->rows[row].order == UINT64_MAX, "path",
                                       "that of no other region")
               ? row
               : -1;
}

void tmk_load_rows(struct tmk_loader *loader, json_t *document)
{
    struct tmk_json_reader *json = &loader->json;
    json_t *total = tmk_json_need(json, document, "total", JSON_OBJECT);
    /* Any that are here escaped the reader's search, as under a key spelled with escapes. */
    tmk_json_expect(json, !json_array_size(tmk_json_need(json, document, "regions", JSON_ARRAY)),
                    "regions", "spelled plainly");
    json->section = "total";
    load_row(loader, total, TMK_TOTAL_ROW);
    json->section = "regions";
    for (json_t *region; (region = tmk_json_next(json, &json->lists[TMK_REGION_LIST]));) {
        int row = load_path(loader, region);
        if (row >= 0)
            load_row(loader, region, row);
    }
}
