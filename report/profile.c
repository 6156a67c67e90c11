/* Making and freeing a profile, and adding its rows, columns, facts and notes. */
#include "report/lane.h"

#include <stdlib.h>

const char *const tmk_mark_names[] = {"estimate",   "lower-bound", "upper-bound", "scaled",
                                      "incomplete", "shared",      "unresolved"};
const char *const tmk_flag_names[] = {"left-open", "unmatched-end", "overlapped", "reentered",
                                      "process-wide"};
const char *const tmk_origin_names[] = {"hardware", "uncore", "core-estimate", "instrumented",
                                        "declared"};

bool tmk_lose(struct tmk_profile *profile)
{
    profile->lossy = true;
    return false;
}

static const char *pool_bytes(struct tmk_profile *profile, const char *bytes, size_t length)
{
    const char *text = tmk_text_pool_add(&profile->pool, bytes, length);
    profile->lossy |= !text;
    return text;
}

const char *tmk_own_text(struct tmk_profile *profile, const char *text)
{
    return pool_bytes(profile, text, text ? strlen(text) : 0);
}

const char *tmk_adopt(struct tmk_profile *profile, const char *pooled)
{
    return pooled ? pool_bytes(profile, pooled, tmk_text_length(pooled)) : nullptr;
}

static int add_row(struct tmk_profile *profile, int parent, const char *name, size_t length)
{
    const char *pooled = pool_bytes(profile, name, length);
    int at = -1, fresh = profile->row_count;
    if (pooled && TMK_RESERVE(profile->rows, profile->row_capacity, profile->row_count + 1))
        at = tmk_index_intern(&profile->row_index, parent, (uintptr_t)pooled, fresh);
    if (at == fresh)
        profile->rows[profile->row_count++] =
            (struct tmk_row){.parent = parent, .name = pooled, .order = UINT64_MAX};
    profile->lossy |= at < 0;
    return at;
}

int tmk_profile_row(struct tmk_profile *profile, int parent, const char *name, size_t length)
{
    bool known = parent >= 0 && (size_t)parent < profile->row_count;
    return known ? add_row(profile, parent, name, length) : -1;
}

enum tmk_origin tmk_origin_named(const char *source)
{
    enum tmk_origin origin = 0;
    while (origin < TMK_ORIGIN_COUNT && strcmp(source, tmk_origin_names[origin]) != 0)
        origin++;
    return origin;
}

static bool describe_series(struct tmk_profile *profile, struct tmk_series *series,
                            const struct tmk_column *column, uint64_t order)
{
    struct tmk_series described = *series;
    if (!(described.name = tmk_own_text(profile, column->name)) ||
        !(described.source = tmk_own_text(profile, column->source)) ||
        !(described.unit = tmk_own_text(profile, column->unit)) ||
        !(described.description = tmk_own_text(profile, column->description)) ||
        !(described.numerator = tmk_own_text(profile, column->numerator)) ||
        !(described.denominator = tmk_own_text(profile, column->denominator)))
        return false;
    described.factor = column->factor != 0 && isfinite(column->factor) ? column->factor : 1;
    described.origin = tmk_origin_named(described.source);
    described.order = order;
    *series = described;
    return true;
}

static int append_series(struct tmk_profile *profile, const struct tmk_column *column,
                         uint64_t order)
{
    if (profile->series_count == TMK_MOST_COLUMNS ||
        !TMK_RESERVE(profile->series, profile->series_capacity, profile->series_count + 1) ||
        !describe_series(profile, &profile->series[profile->series_count], column, order)) {
        tmk_lose(profile);
        return -1;
    }
    return profile->series_count++;
}

int tmk_series_add(struct tmk_profile *profile, const struct tmk_column *column, uint64_t order)
{
    const char *name = tmk_own_text(profile, column->name);
    const char *source = tmk_own_text(profile, column->source);
    for (size_t i = TMK_FIGURE_COUNT; i < profile->series_count; i++) {
        struct tmk_series *series = &profile->series[i];
        if (series->name == name && series->source == source)
            return order >= series->order || describe_series(profile, series, column, order)
                       ? (int)i
                       : -1;
    }
    return append_series(profile, column, order);
}

struct tmk_column tmk_series_column(const struct tmk_series *series)
{
    return (struct tmk_column){.name = series->name,
                               .source = series->source,
                               .unit = series->unit,
                               .description = series->description,
                               .numerator = series->numerator,
                               .denominator = series->denominator,
                               .factor = series->factor};
}

int tmk_profile_column(struct tmk_profile *profile, const struct tmk_column *column)
{
    int at = tmk_series_add(profile, column, TMK_ORDER_OPEN(profile->series_count));
    if (at < 0)
        return -1;
    if (column->definition && *column->definition)
        tmk_texts_add(profile, &profile->series[at].definitions, TMK_MOST_VARIANTS,
                      tmk_own_text(profile, column->definition), TMK_ORDER_OPEN(0));
    return at - TMK_FIGURE_COUNT;
}

bool tmk_texts_add(struct tmk_profile *profile, struct tmk_texts *texts, size_t limit,
                   const char *pooled, uint64_t order)
{
    if (!pooled || !TMK_RESERVE(texts->items, texts->capacity, texts->count + 1))
        return tmk_lose(profile);
    struct tmk_ordered_text *items = texts->items;
    size_t place = 0, old = 0;
    while (place < texts->count &&
           (items[place].order < order ||
            (items[place].order == order && tmk_text_compare(items[place].text, pooled) < 0)))
        place++;
    while (old < texts->count && tmk_text_compare(items[old].text, pooled) != 0)
        old++;
    if (place >= limit || old < place)
        return true;
    if (!(pooled = tmk_adopt(profile, pooled)))
        return false;
    memmove(items + place + 1, items + place, (old - place) * sizeof *items);
    items[place] = (struct tmk_ordered_text){pooled, order};
    texts->count += old == texts->count && texts->count < limit;
    return true;
}

bool tmk_profile_note(struct tmk_profile *profile, const char *text)
{
    /* What is said of a finished job, such as that it could not be saved, is never crowded out. */
    size_t limit = profile->job_size ? SIZE_MAX : TMK_MOST_NOTES;
    return tmk_texts_add(profile, &profile->notes, limit, tmk_own_text(profile, text),
                         TMK_ORDER_OPEN(profile->notes.count));
}

struct tmk_texts *tmk_fact_texts(struct tmk_profile *profile, const char *key)
{
    key = tmk_own_text(profile, key);
    if (!key || !TMK_RESERVE(profile->facts, profile->fact_capacity, profile->fact_count + 1)) {
        tmk_lose(profile);
        return nullptr;
    }
    struct tmk_fact *fact = profile->facts, *end = fact + profile->fact_count;
    while (fact < end && strcmp(fact->key, key) < 0)
        fact++;
    if (fact == end || fact->key != key) {
        memmove(fact + 1, fact, (end - fact) * sizeof *fact);
        *fact = (struct tmk_fact){.key = key};
        profile->fact_count++;
    }
    return &fact->texts;
}

const char *tmk_fact(const struct tmk_profile *profile, const char *key)
{
    for (size_t i = 0; i < profile->fact_count; i++)
        if (!strcmp(profile->facts[i].key, key) && profile->facts[i].texts.count)
            return profile->facts[i].texts.items[0].text;
    return nullptr;
}

bool tmk_profile_describe(struct tmk_profile *profile, const char *key, const char *text)
{
    struct tmk_texts *texts = tmk_fact_texts(profile, key);
    if (!texts)
        return false;
    texts->count = 0;
    return !text ||
           tmk_texts_add(profile, texts, 1, tmk_own_text(profile, text), TMK_ORDER_OPEN(0));
}

struct tmk_profile *tmk_profile_new(void)
{
    static const struct tmk_column flops = {.name = "flops"}, bytes = {.name = "bytes"};
    struct tmk_profile *profile = calloc(1, sizeof *profile);
    if (profile && add_row(profile, -1, "", 0) == TMK_TOTAL_ROW &&
        append_series(profile, &flops, 0) == TMK_FLOPS &&
        append_series(profile, &bytes, 0) == TMK_BYTES)
        return profile;
    tmk_profile_free(profile);
    return nullptr;
}

void tmk_profile_free(struct tmk_profile *profile)
{
    if (!profile)
        return;
    for (size_t i = 0; i < profile->series_count; i++) {
        free(profile->series[i].definitions.items);
        free(profile->series[i].cells);
        free(profile->series[i].reasons);
    }
    for (size_t i = 0; i < profile->lane_count; i++)
        tmk_lane_free(&profile->lanes[i]);
    for (size_t i = 0; i < profile->fact_count; i++)
        free(profile->facts[i].texts.items);
    void *arrays[] = {profile->rows,
                      profile->series,
                      profile->lanes,
                      profile->spots,
                      profile->facts,
                      profile->notes.items,
                      profile->nodes,
                      profile->present.ranges,
                      profile->unfinished.ranges,
                      profile->unmeasured.ranges};
    for (size_t i = 0; i < TMK_COUNT_OF(arrays); i++)
        free(arrays[i]);
    tmk_index_free(&profile->row_index);
    tmk_index_free(&profile->lane_index);
    tmk_index_free(&profile->spot_index);
    tmk_text_pool_free(&profile->pool);
    free(profile);
}
