/* The text report: a heading, the tables of each part, hotspots, and the legend. */
#include "report/table.h"

#include "report/file.h"
#include "report/hotspots.h"
#include "report/numbers.h"
#include "report/render.h"
#include "report/text.h"

#include <stdlib.h>

enum { ROWS_IN_JOB_LOG = 100, SPOTS_PER_KIND = 5 };

struct report {
    struct tmk_buffer *out;
    const struct tmk_layout *layout;
    struct tmk_prose prose;
    struct tmk_legend legend;
};

static void put_spots(struct tmk_buffer *out, struct tmk_spots spots, uint64_t samples)
{
    for (size_t i = 0; i < TMK_MIN(spots.count, SPOTS_PER_KIND); i++) {
        const struct tmk_spot *spot = &spots.items[i];
        tmk_put_format(out, "  %-9s %5.1f%%  ", i ? "" : tmk_spot_names[spot->kind],
                       100.0 * spot->samples / samples);
        tmk_put_prose(out, spot->name);
        if (spot->timed_samples)
            tmk_put_format(out, "  (latency %.0f cycles)", tmk_mean_latency(spot));
        tmk_put_char(out, '\n');
    }
}

static void put_hotspots(struct tmk_buffer *out, const struct tmk_report_table *table)
{
    struct tmk_spots spots = tmk_sort_spots(table->view->profile, &out->failed);
    for (size_t i = 0; spots.count && i < table->row_count; i++) {
        int row = table->rows[i];
        uint64_t samples = tmk_spots_samples(tmk_spots_of(spots, row, TMK_SPOT_EVENT));
        if (!samples)
            continue;
        tmk_put(out, row == TMK_TOTAL_ROW ? "\nHotspots outside any region" : "\nHotspots in ");
        if (row != TMK_TOTAL_ROW)
            tmk_put_path(out, table->view, row);
        tmk_put(out, ": ");
        tmk_put_counted(out, samples, "sample");
        tmk_put_char(out, '\n');
        for (enum tmk_spot_kind kind = TMK_SPOT_FUNCTION; kind <= TMK_SPOT_LEVEL; kind++)
            put_spots(out, tmk_spots_of(spots, row, kind), samples);
    }
    free(spots.items);
}

static void put_tables(struct report *report, const struct tmk_view *view, int *rows)
{
    static void (*const fillers[])(struct tmk_report_table *) = {
        tmk_table_overview, tmk_table_ranks, tmk_table_metrics};
    size_t count = tmk_slowest_rows(view, report->layout->most_rows, rows);
    struct tmk_timing *timings = count ? calloc(count, sizeof *timings) : nullptr;
    if (!timings) {
        report->out->failed = true;
        return;
    }
    for (size_t i = 0; i < count; i++)
        timings[i] = tmk_timing_of(view, rows[i]);
    struct tmk_report_table table = {
        view, rows, timings, count, report->layout->all, &report->legend, {0}};
    for (size_t i = 0; i < TMK_COUNT_OF(fillers); i++) {
        table.grid = (struct tmk_grid){};
        fillers[i](&table);
        tmk_grid_finish(&table.grid, report->out, report->layout->width);
    }
    if (count < view->row_count)
        tmk_put_format(
            report->out,
            "\nThese are the %zu slowest of %zu regions; `tallymark report` shows them all.\n",
            count - 1, view->row_count - 1);
    put_hotspots(report->out, &table);
    free(timings);
}

static void put_part_heading(struct tmk_buffer *out, const struct tmk_part *part)
{
    tmk_put(out, "\n== ");
    if (part->rank >= 0)
        tmk_put_format(out, "rank %d, ", part->rank);
    if (part->thread >= 0)
        tmk_put_format(out, "thread %d, ", part->thread);
    tmk_put(out, "node ");
    tmk_put_prose(out, part->node);
    if (part->socket >= 0)
        tmk_put_format(out, ", socket %d", part->socket);
    else if (part->by == TMK_BY_SOCKET)
        tmk_put(out, ", socket unknown");
    tmk_put(out, " ==\n");
}

static bool put_part(void *context, const struct tmk_part *part, const struct tmk_profile *profile)
{
    struct report *report = context;
    struct tmk_view view;
    int *rows = tmk_view_open(&view, profile) ? calloc(view.row_count, sizeof *rows) : nullptr;
    bool ready = rows;
    if (part->by != TMK_BY_JOB)
        put_part_heading(report->out, part);
    if (ready)
        put_tables(report, &view, rows);
    free(rows);
    tmk_view_close(&view);
    return ready && !report->out->failed;
}

static void tell_more(struct report *report, const struct tmk_profile *profile)
{
    struct tmk_buffer *text = &report->prose.text;
    if (!report->layout->all && (profile->row_count > 1 || profile->job_size > 1))
        tmk_put(text, "More: `tallymark report --all FILE`");
    if (text->size && !profile->has_ceilings && report->legend.origins[TMK_FLOPS])
        tmk_put(text, "; `tallymark peak` adds what bounds each region");
    tmk_put_repeated(text, '.', text->size > 0);
    tmk_prose_end(&report->prose);
}

void tmk_render_table(struct tmk_buffer *out, const struct tmk_profile *profile,
                      const struct tmk_layout *layout)
{
    struct report report = {out, layout, tmk_wrapped_prose(out, layout->width), {0}};
    const char *command = tmk_fact(profile, "command");
    tmk_put(&report.prose.text, "tallymark: ");
    tmk_put_prose(&report.prose.text, command ? command : "profile");
    tmk_put_fact(&report.prose.text, profile, "date");
    tmk_prose_end(&report.prose);
    tmk_put_job_summary(&report.prose.text, profile);
    tmk_prose_end(&report.prose);
    tmk_tell_warnings(&report.prose, profile);

    struct tmk_view view;
    bool whole =
        tmk_view_open(&view, profile) && tmk_each_part(profile, layout->by, put_part, &report);
    tmk_put_char(out, '\n');
    if (whole) {
        tmk_tell_whole_run(&report.prose, &view);
        tmk_tell_legend(&report.prose, &report.legend, &view);
        tell_more(&report, profile);
    }
    out->failed |= !whole;
    tmk_text_pool_free(&report.legend.pool);
    tmk_view_close(&view);
    free(report.prose.text.bytes);
}

bool tmk_profile_print(const struct tmk_profile *profile, FILE *out)
{
    struct tmk_buffer text = {};
    tmk_render_table(&text, profile,
                     &(struct tmk_layout){TMK_BY_JOB, TMK_TABLE_WIDTH, ROWS_IN_JOB_LOG, false});
    bool printed = !text.failed && tmk_write_stream(out, &text);
    free(text.bytes);
    return printed;
}
