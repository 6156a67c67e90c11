#include "report/numbers.h"
#include "report/roofline.h"
#include "report/table.h"
#include "report/text.h"

#include <stddef.h>

enum {
    DEEPEST_INDENT = 10,
    MISUSE = TMK_ROW_LEFT_OPEN | TMK_ROW_UNMATCHED_END | TMK_ROW_OVERLAPPED | TMK_ROW_REENTERED
};

static const struct tmk_totals *totals_at(const struct tmk_report_table *table, size_t i)
{
    return &table->view->profile->rows[table->rows[i]].totals;
}

void tmk_put_tree_name(struct tmk_buffer *out, const struct tmk_view *view, int row)
{
    int depth = view->places[row].depth;
    tmk_put_repeated(out, ' ', 2 * (size_t)TMK_MIN(depth, DEEPEST_INDENT));
    if (depth > DEEPEST_INDENT)
        tmk_put_format(out, "[%d] ", depth);
    tmk_put_name(out, view, row);
}

void tmk_put_seconds(struct tmk_buffer *out, double seconds, double longest)
{
    int decimals = longest >= 1000  ? 1
                   : longest >= 100 ? 2
                   : longest >= 1   ? 3
                   : longest >= 0.1 ? 4
                                    : 6;
    /* A short time gets two digits, where the usual decimals would round it to 0. */
    if (seconds > 0 && seconds * pow(10, decimals) < 1)
        decimals = (int)fmin(ceil(1 - log10(seconds)), 9);
    if (isnan(seconds))
        tmk_put(out, "n/a");
    else
        tmk_put_fixed(out, seconds, decimals);
}

static void add_names(struct tmk_report_table *table)
{
    struct tmk_buffer *text = &table->grid.text;
    table->grid.row_count = table->row_count;
    TMK_EACH_CELL (i, &table->grid, "region", "", TMK_ALIGN_LEFT) {
        tmk_put_tree_name(text, table->view, table->rows[i]);
        bool misused = totals_at(table, i)->flags & MISUSE;
        bool too_short = table->rows[i] != TMK_TOTAL_ROW && table->timings[i].too_short;
        tmk_put_repeated(text, ' ', misused || too_short);
        tmk_put_repeated(text, '!', misused);
        tmk_put_repeated(text, '*', too_short);
    }
}

static double timing_at(const struct tmk_report_table *table, size_t i, size_t offset)
{
    double value;
    memcpy(&value, (const char *)&table->timings[i] + offset, sizeof value);
    return value;
}

#define TIMING(member) offsetof(struct tmk_timing, member)

static void add_seconds(struct tmk_report_table *table, const char *title, const char *subtitle,
                        size_t member)
{
    TMK_EACH_CELL (i, &table->grid, title, subtitle, TMK_ALIGN_RIGHT)
        tmk_put_seconds(&table->grid.text, timing_at(table, i, member), table->timings[0].time.max);
}

static void add_shares(struct tmk_report_table *table, const char *title, const char *subtitle,
                       size_t member, int decimals)
{
    TMK_EACH_CELL (i, &table->grid, title, subtitle, TMK_ALIGN_RIGHT) {
        double share = timing_at(table, i, member);
        if (isnan(share))
            tmk_put(&table->grid.text, "n/a");
        else
            tmk_put_percent(&table->grid.text, share, decimals);
    }
}

static void put_reading(struct tmk_buffer *text, const struct tmk_reading *reading, double scale,
                        void (*put)(struct tmk_buffer *, double))
{
    if (isnan(reading->value)) {
        tmk_put(text, "n/a");
        return;
    }
    tmk_put_mark_signs(text, reading->marks);
    put(text, reading->value * scale);
}

static struct tmk_reading shown_at(const struct tmk_report_table *table, int series, size_t i)
{
    return (series < TMK_FIGURE_COUNT ? tmk_rate : tmk_read)(table->view, series, table->rows[i]);
}

/* What follows a figure: its marks, what it covers, and its source unless the heading has that. */
static void add_qualifiers(struct tmk_report_table *table, int series, bool sources)
{
    struct tmk_buffer *text = &table->grid.text;
    TMK_EACH_CELL (i, &table->grid, "", "", TMK_ALIGN_SUFFIX) {
        struct tmk_reading reading = shown_at(table, series, i);
        tmk_legend_observe(table->legend, &table->view->profile->series[series], &reading);
        tmk_put_mark_letters(text, reading.marks);
    }
    TMK_EACH_CELL (i, &table->grid, "", "", TMK_ALIGN_SUFFIX) {
        struct tmk_reading reading = shown_at(table, series, i);
        tmk_put_coverage(text, &reading, totals_at(table, i));
    }
    TMK_EACH_CELL (i, &table->grid, "", "", TMK_ALIGN_SUFFIX)
        if (sources)
            tmk_put(text, tmk_source_name(shown_at(table, series, i).origins));
}

static void add_rates(struct tmk_report_table *table, const char *title, int figure)
{
    unsigned origins = 0;
    for (size_t i = 0; i < table->row_count; i++) {
        unsigned own = shown_at(table, figure, i).origins;
        origins |= tmk_legend_origins(own);
    }
    table->legend->origins[figure] |= origins;
    bool differ = origins & (origins - 1);
    TMK_EACH_CELL (i, &table->grid, title, differ ? "" : tmk_source_name(origins),
                   TMK_ALIGN_RIGHT) {
        struct tmk_reading rate = shown_at(table, figure, i);
        put_reading(&table->grid.text, &rate, 1e-9, tmk_put_figure);
    }
    add_qualifiers(table, figure, differ);
}

static void add_intensity(struct tmk_report_table *table)
{
    TMK_EACH_CELL (i, &table->grid, "FLOP", "/byte", TMK_ALIGN_RIGHT) {
        struct tmk_reading intensity = tmk_intensity(table->view, table->rows[i]);
        table->legend->marks |= intensity.marks;
        put_reading(&table->grid.text, &intensity, 1, tmk_put_figure);
    }
    TMK_EACH_CELL (i, &table->grid, "", "", TMK_ALIGN_SUFFIX)
        tmk_put_mark_letters(&table->grid.text, tmk_intensity(table->view, table->rows[i]).marks);
}

static void add_verdicts(struct tmk_report_table *table)
{
    struct tmk_buffer *text = &table->grid.text;
    TMK_EACH_CELL (i, &table->grid, "bound", "", TMK_ALIGN_LEFT) {
        struct tmk_verdict verdict = tmk_verdict_of(table->view, table->rows[i]);
        tmk_put_verdict(text, table->legend, &verdict);
    }
}

/* Only if some rank stayed out of some region. */
static void add_partial_ranks(struct tmk_report_table *table)
{
    uint64_t all = tmk_ranks_size(&table->view->profile->present);
    bool partial = false;
    for (size_t i = 0; i < table->row_count; i++)
        partial |= totals_at(table, i)->ranks && totals_at(table, i)->ranks < all;
    TMK_EACH_CELL (i, &table->grid, "ranks", "", TMK_ALIGN_RIGHT)
        if (partial) {
            tmk_put_integer(&table->grid.text, totals_at(table, i)->ranks);
            tmk_put_char(&table->grid.text, '/');
            tmk_put_integer(&table->grid.text, all);
        }
}

void tmk_table_overview(struct tmk_report_table *table)
{
    bool several = tmk_ranks_size(&table->view->profile->present) > 1;
    add_names(table);
    TMK_EACH_CELL (i, &table->grid, "calls", "", TMK_ALIGN_RIGHT)
        if (table->rows[i] != TMK_TOTAL_ROW)
            tmk_put_integer(&table->grid.text, totals_at(table, i)->calls);
    add_partial_ranks(table);
    add_seconds(table, "seconds", several ? "max" : "", TIMING(time.max));
    add_shares(table, "share", "", TIMING(share), 1);
    if (table->all && table->view->row_count > 1)
        add_seconds(table, "self", several ? "mean" : "", TIMING(exclusive));
    if (several)
        add_shares(table, "imbal-", "ance", TIMING(imbalance), 0);
    if (table->view->profile->times_mpi)
        add_shares(table, "in", "MPI", TIMING(mpi_share), 0);
    add_rates(table, "GFLOP/s", TMK_FLOPS);
    add_rates(table, "GB/s", TMK_BYTES);
    add_intensity(table);
    if (table->view->profile->has_ceilings)
        add_verdicts(table);
}

static void put_bytes(struct tmk_buffer *text, double bytes)
{
    static const char *const units[] = {" B", " kB", " MB", " GB", " TB", " PB", " EB"};
    size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < TMK_COUNT_OF(units); unit++)
        bytes /= 1000;
    tmk_put_fixed(text, bytes, unit && bytes < 99.95);
    tmk_put(text, units[unit]);
}

/* The heading of a job on one node already names it. */
static void add_places(struct tmk_report_table *table, bool busiest)
{
    for (int nodes = 0; nodes <= (tmk_node_count(table->view->profile) > 1); nodes++)
        TMK_EACH_CELL (i, &table->grid,
                       nodes     ? ""
                       : busiest ? "busiest"
                                 : "slowest",
                       nodes ? "node" : "rank", nodes ? TMK_ALIGN_SUFFIX : TMK_ALIGN_JOINED) {
            const struct tmk_totals *totals = totals_at(table, i);
            struct tmk_rank_place place = busiest ? totals->busiest : totals->slowest;
            if (place.node && nodes)
                tmk_put_prose(&table->grid.text, place.node);
            else if (place.node && place.rank >= 0)
                tmk_put_integer(&table->grid.text, place.rank);
        }
}

/* Keeps the last columns in one block. */
static void join_last(struct tmk_grid *grid, size_t count)
{
    for (size_t i = 1; !grid->text.failed && i < count; i++)
        grid->columns[grid->column_count - i].align = TMK_ALIGN_JOINED;
}

static void add_mpi(struct tmk_report_table *table, bool several)
{
    add_seconds(table, "MPI", "seconds", TIMING(mpi.mean));
    TMK_EACH_CELL (i, &table->grid, "MPI", "calls", TMK_ALIGN_RIGHT)
        if (totals_at(table, i)->ranks)
            tmk_put_integer(&table->grid.text, totals_at(table, i)->mpi_calls);
    TMK_EACH_CELL (i, &table->grid, "MPI", "sent", TMK_ALIGN_RIGHT)
        if (totals_at(table, i)->ranks)
            put_bytes(&table->grid.text, totals_at(table, i)->mpi_bytes);
    join_last(&table->grid, 3);
    if (!several)
        return;
    add_shares(table, "load", "balance", TIMING(load_balance), 0);
    add_shares(table, "comm", "eff", TIMING(communication), 0);
    add_shares(table, "parallel", "eff", TIMING(parallel), 0);
    join_last(&table->grid, 3);
    add_places(table, true);
    table->legend->has_efficiencies = true;
}

void tmk_table_ranks(struct tmk_report_table *table)
{
    const struct tmk_profile *profile = table->view->profile;
    bool several = tmk_ranks_size(&profile->present) > 1;
    if (!table->all)
        return;
    add_names(table);
    if (several) {
        add_seconds(table, "seconds", "min", TIMING(time.min));
        add_seconds(table, "seconds", "mean", TIMING(time.mean));
        add_places(table, false);
    }
    if (profile->times_mpi)
        add_mpi(table, several);
}

static void add_metric(struct tmk_report_table *table, int index)
{
    const struct tmk_series *series = &table->view->profile->series[index];
    /* A count's unit is plain from its name, but a source other than a counter must be told. */
    bool sourced = series->origin < TMK_ORIGIN_COUNT && series->origin > TMK_UNCORE;
    char subtitle[128];
    const char *unit = sourced && !tmk_is_ratio(series) ? "" : series->unit;
    snprintf(subtitle, sizeof subtitle, "%s%s%s", unit, *unit && sourced ? " " : "",
             sourced ? series->source : "");
    TMK_EACH_CELL (i, &table->grid, series->name, subtitle, TMK_ALIGN_RIGHT) {
        struct tmk_reading reading = tmk_read(table->view, index, table->rows[i]);
        put_reading(&table->grid.text, &reading, 1,
                    tmk_is_ratio(series) ? tmk_put_figure : tmk_put_count);
    }
    add_qualifiers(table, index, false);
}

/* Parts of the two figures, such as flops_dp, are not missed where the whole has its own answer. */
static bool is_missed(const struct tmk_report_table *table, int index)
{
    const struct tmk_series *series = &table->view->profile->series[index];
    int best = tmk_series_named(table->view->profile, series->name);
    return best == index && tmk_socket_of(series) < 0 && !tmk_is_ratio(series) &&
           strncmp(series->name, "flops", strlen("flops")) != 0 &&
           strncmp(series->name, "bytes", strlen("bytes")) != 0;
}

/* Whether TALLYMARK_EVENTS holds more than named events and the default group, whose other metrics
 * are detail. */
static bool names_a_group(const struct tmk_profile *profile)
{
    const char *rest = tmk_fact(profile, "events");
    while (rest && *(rest += strspn(rest, ", \t"))) {
        size_t length = strncasecmp(rest, "roofline", strlen("roofline")) ? 0 : strlen("roofline");
        for (size_t i = TMK_FIGURE_COUNT; i < profile->series_count; i++) {
            const char *name = profile->series[i].name;
            if (tmk_is_event(&profile->series[i]) && !strncasecmp(rest, name, strlen(name)))
                length = TMK_MAX(length, strlen(name));
        }
        if (!length)
            return true;
        rest += length;
    }
    return false;
}

void tmk_table_metrics(struct tmk_report_table *table)
{
    const struct tmk_view *view = table->view;
    bool metrics = table->all || names_a_group(view->profile);
    add_names(table);
    for (size_t i = 0; i < view->column_count; i++) {
        int index = view->columns[i];
        const struct tmk_series *series = &view->profile->series[index];
        if (!metrics && !tmk_is_event(series))
            continue;
        if (tmk_is_shown_metric(view, index)) {
            add_metric(table, index);
        } else if (is_missed(table, index)) {
            struct tmk_reading reading = tmk_read(view, index, TMK_TOTAL_ROW);
            tmk_legend_observe(table->legend, series, &reading);
        }
    }
}
