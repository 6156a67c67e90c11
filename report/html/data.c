/* Every figure and judgement is made here, by the code that serves the table; the page only draws.
 */
#include "report/hotspots.h"
#include "report/html/html.h"
#include "report/json_write.h"
#include "report/legend.h"
#include "report/text.h"

#include <stdlib.h>

enum { SPOTS_PER_KIND = 8 };

struct page {
    struct tmk_buffer *out;
    const struct tmk_view *view;
    struct tmk_prose prose; /* its text is also scratch for short strings */
    struct tmk_legend legend;
    struct tmk_text_pool reasons; /* rows name them by number */
    struct tmk_spots spots;
    int *metrics;
    size_t metric_count;
};

static void finish_paragraph(struct tmk_prose *prose)
{
    tmk_json_key(prose->out, nullptr);
    tmk_put_json_text(prose->out, prose->text.bytes, prose->text.size);
}

/* Moves the scratch text to a member. */
static void flush(struct page *page, const char *key, bool even_if_empty)
{
    struct tmk_buffer *text = &page->prose.text;
    if (text->size || even_if_empty) {
        tmk_json_key(page->out, key);
        tmk_put_json_text(page->out, text->bytes, text->size);
    }
    text->size = 0;
}

static void put_prose(struct page *page, const char *key, const char *text)
{
    tmk_put_prose(&page->prose.text, text);
    flush(page, key, true);
}

static void separate(struct tmk_buffer *text)
{
    tmk_put_repeated(text, ' ', text->size && text->bytes[text->size - 1] != ' ');
}

/* The label is a figure's source or a metric's unit. */
static void put_reading(struct page *page, const char *key, struct tmk_reading reading,
                        double scale, const char *label, int row)
{
    struct tmk_buffer *out = page->out, *text = &page->prose.text;
    page->legend.marks |= reading.marks;
    tmk_json_open(out, key, '{');
    tmk_json_rounded(out, "value", reading.value * scale);
    tmk_put_mark_signs(text, reading.marks);
    flush(page, "signs", false);
    tmk_put_mark_letters(text, reading.marks);
    if (label && !isnan(reading.value)) {
        separate(text);
        tmk_put_coverage(text, &reading, &page->view->profile->rows[row].totals);
    }
    flush(page, "marks", false);
    if (label && *label && !isnan(reading.value))
        put_prose(page, "label", label);
    const char *reason =
        reading.reason ? tmk_text_pool_add(&page->reasons, reading.reason, strlen(reading.reason))
                       : nullptr;
    if (reason)
        tmk_json_integer(out, "reason", tmk_text_number(reason));
    tmk_put_char(out, '}');
}

static void put_figures(struct page *page, int row)
{
    const struct tmk_view *view = page->view;
    for (int figure = 0; figure < TMK_FIGURE_COUNT; figure++) {
        const struct tmk_series *series = &view->profile->series[figure];
        struct tmk_reading rate = tmk_rate(view, figure, row);
        tmk_legend_observe(&page->legend, series, &rate);
        page->legend.origins[figure] |= tmk_legend_origins(rate.origins);
        put_reading(page, series->name, rate, 1e-9, tmk_source_name(rate.origins), row);
        if (tmk_counts_loads_and_stores(series, rate.origins))
            tmk_json_bool(page->out, "loads", true);
    }
    put_reading(page, "intensity", tmk_intensity(view, row), 1, nullptr, row);
    tmk_json_open(page->out, "metrics", '[');
    for (size_t i = 0; i < page->metric_count; i++) {
        const struct tmk_series *series = &view->profile->series[page->metrics[i]];
        struct tmk_reading reading = tmk_read(view, page->metrics[i], row);
        tmk_legend_observe(&page->legend, series, &reading);
        put_reading(page, nullptr, reading, 1, series->unit, row);
    }
    tmk_put_char(page->out, ']');
}

static void put_verdict(struct page *page, int row)
{
    struct tmk_verdict verdict = tmk_verdict_of(page->view, row);
    if (verdict.bound == TMK_BOUND_UNKNOWN)
        return;
    tmk_json_text(page->out, "bound", tmk_bound_names[verdict.bound]);
    if (verdict.bound != TMK_BOUND_MPI)
        tmk_json_text(page->out, "ceiling", tmk_ceiling_names[verdict.ceiling]);
    tmk_json_rounded(page->out, "reached", verdict.share);
    tmk_put_mark_signs(&page->prose.text, verdict.marks);
    flush(page, "signs", false);
    tmk_put_verdict(&page->prose.text, &page->legend, &verdict);
    flush(page, "verdict", true);
}

static void put_hotspots(struct page *page, int row)
{
    struct tmk_buffer *out = page->out;
    uint64_t samples = tmk_spots_samples(tmk_spots_of(page->spots, row, TMK_SPOT_EVENT));
    if (!samples)
        return;
    tmk_json_open(out, "hotspots", '[');
    for (enum tmk_spot_kind kind = TMK_SPOT_FUNCTION; kind <= TMK_SPOT_LEVEL; kind++) {
        struct tmk_spots spots = tmk_spots_of(page->spots, row, kind);
        for (size_t i = 0; i < TMK_MIN(spots.count, SPOTS_PER_KIND); i++) {
            tmk_json_open(out, nullptr, '[');
            tmk_put_format(&page->prose.text, "Hottest %s", tmk_spot_names[kind]);
            flush(page, nullptr, true);
            put_prose(page, nullptr, spots.items[i].name);
            tmk_json_rounded(out, nullptr, (double)spots.items[i].samples / samples);
            tmk_json_rounded(out, nullptr, tmk_mean_latency(&spots.items[i]));
            tmk_put_char(out, ']');
        }
    }
    tmk_put_char(out, ']');
}

static void put_place(struct page *page, const char *key, struct tmk_rank_place place)
{
    if (!place.node)
        return;
    tmk_put_format(&page->prose.text, "rank %d, on ", place.rank);
    put_prose(page, key, place.node);
}

static void put_times(struct page *page, int row)
{
    const struct tmk_totals *totals = &page->view->profile->rows[row].totals;
    struct tmk_buffer *text = &page->prose.text;
    struct tmk_timing timing = tmk_timing_of(page->view, row);
    const struct {
        const char *key;
        double value;
    } members[] = {{"min", timing.time.min},
                   {"mean", timing.time.mean},
                   {"seconds", timing.time.max},
                   {"self", timing.exclusive},
                   {"share", timing.share},
                   {"imbalance", timing.imbalance},
                   {"mpi", timing.mpi_share},
                   {"balance", timing.load_balance},
                   {"communication", timing.communication}};
    for (size_t i = 0; i < TMK_COUNT_OF(members); i++)
        tmk_json_rounded(page->out, members[i].key, members[i].value);
    if (totals->ranks > 1)
        put_place(page, "slowest", totals->slowest);
    if (totals->ranks > 1 && page->view->profile->times_mpi)
        put_place(page, "busiest", totals->busiest);
    tmk_put(text, timing.too_short && row != TMK_TOTAL_ROW ? "too-short" : "");
    for (int bit = 0; bit < TMK_FLAG_COUNT; bit++)
        if (totals->flags & ~TMK_ROW_PROCESS_WIDE & 1U << bit) {
            separate(text);
            tmk_put(text, tmk_flag_names[bit]);
        }
    flush(page, "flags", false);
}

static void put_row(struct page *page, int row)
{
    const struct tmk_row *own = &page->view->profile->rows[row];
    tmk_json_line(page->out);
    tmk_json_open(page->out, nullptr, '{');
    tmk_put_name(&page->prose.text, page->view, row);
    flush(page, "name", true);
    tmk_json_optional(page->out, "parent",
                      own->parent < 0 ? -1 : page->view->places[own->parent].position);
    tmk_json_integer(page->out, "calls", own->totals.calls);
    tmk_json_integer(page->out, "ranks", own->totals.ranks);
    put_times(page, row);
    put_figures(page, row);
    put_verdict(page, row);
    put_hotspots(page, row);
    tmk_put_char(page->out, '}');
}

static void put_heading(struct page *page)
{
    struct tmk_buffer *out = page->out;
    const struct tmk_profile *profile = page->view->profile;
    const char *command = tmk_fact(profile, "command");
    put_prose(page, "command", command ? command : "profile");
    tmk_put_job_summary(&page->prose.text, profile);
    tmk_put_fact(&page->prose.text, profile, "date");
    flush(page, "summary", true);
    tmk_json_integer(out, "ranks", profile->job_size);
    tmk_json_open(out, "warnings", '[');
    tmk_tell_warnings(&page->prose, profile);
    tmk_put_char(out, ']');
    tmk_json_open(out, "roofs", '{');
    for (int i = 0; i < TMK_CEILING_COUNT; i++)
        tmk_json_rounded(out, tmk_ceiling_names[i], tmk_roof(profile, TMK_TOTAL_ROW, i) / 1e9);
    tmk_put_char(out, '}');
    tmk_json_open(out, "metrics", '[');
    for (size_t i = 0; i < page->view->column_count; i++) {
        int index = page->view->columns[i];
        const struct tmk_series *series = &profile->series[index];
        if (!tmk_is_shown_metric(page->view, index))
            continue;
        page->metrics[page->metric_count++] = index;
        tmk_put_prose(&page->prose.text, series->name);
        if (series->origin < TMK_ORIGIN_COUNT)
            tmk_put_format(&page->prose.text, " (%s)", series->source);
        flush(page, nullptr, true);
    }
    tmk_put_char(out, ']');
}

static void put_document(struct page *page)
{
    struct tmk_buffer *out = page->out;
    tmk_put_char(out, '{');
    put_heading(page);
    tmk_json_open(out, "rows", '[');
    for (size_t i = 0; i < page->view->row_count; i++)
        put_row(page, page->view->rows[i]);
    tmk_put_char(out, ']');
    tmk_json_open(out, "reasons", '[');
    for (size_t i = 0; i < page->reasons.count; i++)
        put_prose(page, nullptr, page->reasons.texts[i]);
    tmk_put_char(out, ']');
    tmk_json_open(out, "legend", '[');
    tmk_put(&page->prose.text,
            "Seconds are the slowest rank's, with the children; Self is the mean "
            "without them. Imbalance is how far the busiest rank's time outside MPI "
            "is above the mean, as a share of the region's time.");
    tmk_prose_end(&page->prose);
    tmk_tell_legend(&page->prose, &page->legend, page->view);
    tmk_put_char(out, ']');
    tmk_put_page_map(out, page->view);
    tmk_put_char(out, '}');
}

void tmk_put_page_data(struct tmk_buffer *out, const struct tmk_view *view)
{
    struct page page = {.out = out,
                        .view = view,
                        .prose = {.out = out, .finish = finish_paragraph},
                        .spots = tmk_sort_spots(view->profile, &out->failed),
                        .metrics = calloc(view->column_count + 1, sizeof *page.metrics)};
    if (page.metrics)
        put_document(&page);
    out->failed |= !page.metrics || page.prose.text.failed;
    tmk_text_pool_free(&page.legend.pool);
    tmk_text_pool_free(&page.reasons);
    free(page.prose.text.bytes);
    free(page.spots.items);
    free(page.metrics);
}
