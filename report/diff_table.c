#include "report/diff.h"
#include "report/numbers.h"
#include "report/table.h"
#include "report/text.h"

#include <stddef.h>
#include <stdlib.h>

enum { MOST_NAMED_REGIONS = 20 };

struct comparison {
    const struct tmk_diff *diff;
    struct tmk_grid grid;
    struct tmk_legend legend;
    struct tmk_change *changes;                   /* of the quantity in hand, by position */
    unsigned unlike[TMK_FIGURE_COUNT][TMK_SIDES]; /* the sources that could not be compared */
    bool has_unbounded;
};

enum style { SECONDS, GIGA, COUNT, RATIO };

static void put_value(struct comparison *c, const struct tmk_reading *reading, enum style style)
{
    struct tmk_buffer *text = &c->grid.text;
    c->legend.marks |= reading->marks;
    if (isnan(reading->value)) {
        tmk_put(text, "n/a");
        return;
    }
    tmk_put_mark_signs(text, reading->marks);
    if (style == SECONDS)
        tmk_put_seconds(text, reading->value,
                        c->diff->sides[TMK_BEFORE].profile->rows[TMK_TOTAL_ROW].totals.time.max_ns /
                            1e9);
    else
        (style == COUNT ? tmk_put_count
                        : tmk_put_figure)(text, reading->value * (style == GIGA ? 1e-9 : 1));
    tmk_put_mark_letters(text, reading->marks);
}

static void put_change(struct tmk_buffer *text, const struct tmk_change *change)
{
    if (change->unlike) {
        tmk_put(text, "unlike");
    } else if (change->unbounded) {
        tmk_put(text, "unknown");
    } else if (!isnan(change->change)) {
        double shown = round(1000 * change->change) / 1000;
        tmk_put_mark_signs(text, change->marks);
        tmk_put(text, shown > 0 ? "+" : shown < 0 ? "-" : "");
        tmk_put_percent(text, fabs(shown), 1);
        tmk_put_mark_letters(text, change->marks);
    }
}

/* Adds c->changes as three columns, unless nothing is known. */
static void add_changes(struct comparison *c, const char *title, enum style style)
{
    const struct tmk_diff *diff = c->diff;
    bool known = false;
    for (size_t i = 0; i < c->grid.row_count; i++)
        known |= !isnan(
            fmax(c->changes[i].sides[TMK_BEFORE].value, c->changes[i].sides[TMK_AFTER].value));
    if (!known)
        return;
    for (int side = 0; side < TMK_SIDES; side++) {
        TMK_EACH_CELL (i, &c->grid, side ? "" : title, side ? "after" : "before",
                       side ? TMK_ALIGN_JOINED : TMK_ALIGN_RIGHT)
            if (diff->rows[diff->paths.rows[i]][side] >= 0)
                put_value(c, &c->changes[i].sides[side], style);
    }
    TMK_EACH_CELL (i, &c->grid, "", "change", TMK_ALIGN_JOINED) {
        c->legend.marks |= c->changes[i].marks;
        c->has_unbounded |= c->changes[i].unbounded;
        put_change(&c->grid.text, &c->changes[i]);
    }
}

static bool sides_differ(const struct tmk_change *change)
{
    return fabs(change->sides[TMK_BEFORE].value - change->sides[TMK_AFTER].value) > 0;
}

#define QUANTITY(member) offsetof(struct tmk_row_change, member)

/* Returns whether it differs anywhere. */
static bool collect(struct comparison *c, size_t quantity)
{
    bool differs = false;
    for (size_t i = 0; i < c->grid.row_count; i++) {
        struct tmk_row_change row = tmk_diff_row(c->diff, c->diff->paths.rows[i]);
        memcpy(&c->changes[i], (const char *)&row + quantity, sizeof c->changes[i]);
        differs |= sides_differ(&c->changes[i]);
    }
    return differs;
}

static void note_sources(struct comparison *c, int figure)
{
    for (size_t i = 0; i < c->grid.row_count; i++)
        for (int side = 0; side < TMK_SIDES; side++) {
            unsigned origins = c->changes[i].sides[side].origins;
            c->legend.origins[figure] |= tmk_legend_origins(origins);
            c->legend.loads_and_stores |=
                tmk_counts_loads_and_stores(&c->diff->tree->series[figure], origins);
            c->unlike[figure][side] |= c->changes[i].unlike ? origins : 0;
        }
}

static void fill(struct comparison *c)
{
    static const char *const statuses[] = {"", "new", "vanished", "SLOWER"};
    const struct tmk_diff *diff = c->diff;
    const struct tmk_view *paths = &diff->paths;
    TMK_EACH_CELL (i, &c->grid, "region", "", TMK_ALIGN_LEFT)
        tmk_put_tree_name(&c->grid.text, paths, paths->rows[i]);
    collect(c, QUANTITY(seconds));
    add_changes(c, "seconds", SECONDS);
    TMK_EACH_CELL (i, &c->grid, "", "", TMK_ALIGN_SUFFIX)
        tmk_put(&c->grid.text, statuses[tmk_diff_row(diff, paths->rows[i]).status]);
    for (int figure = 0; figure < TMK_FIGURE_COUNT; figure++) {
        collect(c, figure == TMK_FLOPS ? QUANTITY(rates[TMK_FLOPS]) : QUANTITY(rates[TMK_BYTES]));
        note_sources(c, figure);
        add_changes(c, figure == TMK_FLOPS ? "GFLOP/s" : "GB/s", GIGA);
    }
    if (collect(c, QUANTITY(calls)))
        add_changes(c, "calls", COUNT);
    if (collect(c, QUANTITY(mpi_seconds)))
        add_changes(c, "MPI seconds", SECONDS);
    if (collect(c, QUANTITY(amounts[TMK_FLOPS])))
        add_changes(c, "GFLOP", GIGA);
    if (collect(c, QUANTITY(amounts[TMK_BYTES])))
        add_changes(c, "GB", GIGA);
    for (size_t j = 0; j < paths->column_count; j++) {
        const struct tmk_series *series = &diff->tree->series[paths->columns[j]];
        if (!tmk_diff_has_column(diff, paths->columns[j]))
            continue;
        bool differs = false;
        for (size_t i = 0; i < paths->row_count; i++) {
            c->changes[i] = tmk_diff_column(diff, paths->columns[j], paths->rows[i]);
            differs |= sides_differ(&c->changes[i]);
        }
        if (differs || tmk_is_event(series))
            add_changes(c, series->name, tmk_is_ratio(series) ? RATIO : COUNT);
    }
}

static void tell_sources(struct tmk_prose *prose, const struct comparison *c, int figure)
{
    const struct tmk_diff *diff = c->diff;
    const unsigned *unlike = c->unlike[figure];
    if (!unlike[TMK_BEFORE])
        return;
    tmk_put_format(&prose->text,
                   "unlike: %s are not compared where their sources differ (%s before, %s after).",
                   diff->tree->series[figure].name, tmk_source_name(unlike[TMK_BEFORE]),
                   tmk_source_name(unlike[TMK_AFTER]));
    tmk_prose_end(prose);
}

static void tell_outcome(struct tmk_prose *prose, const struct tmk_diff *diff)
{
    struct tmk_buffer *text = &prose->text;
    if (isnan(diff->limits.slowdown))
        return;
    if (diff->too_slow)
        tmk_put_counted(text, diff->too_slow, "region");
    else
        tmk_put(text, "No region");
    tmk_put_format(text, " with %g%% of the run or more got slower by over %g%% and %g s",
                   100 * diff->limits.least_share, 100 * diff->limits.slowdown,
                   diff->limits.least_seconds);
    for (size_t i = 0, named = 0; i < diff->paths.row_count && named < MOST_NAMED_REGIONS; i++) {
        struct tmk_row_change row = tmk_diff_row(diff, diff->paths.rows[i]);
        if (row.status != TMK_STATUS_TOO_SLOW)
            continue;
        tmk_put(text, named++ ? ", " : ": ");
        tmk_put_path(text, &diff->paths, diff->paths.rows[i]);
        tmk_put_char(text, ' ');
        put_change(text, &row.seconds);
    }
    tmk_put(text, diff->too_slow > MOST_NAMED_REGIONS ? " and more." : ".");
    tmk_prose_end(prose);
}

void tmk_diff_table(struct tmk_buffer *out, const struct tmk_diff *diff, size_t width)
{
    struct tmk_prose prose = tmk_wrapped_prose(out, width);
    for (int side = 0; side < TMK_SIDES; side++) {
        tmk_put(&prose.text, side == TMK_BEFORE ? "before: " : "after:  ");
        tmk_put_prose(&prose.text, diff->names[side]);
        tmk_put_fact(&prose.text, diff->sides[side].profile, "date");
        tmk_prose_end(&prose);
        tmk_put(&prose.text, "        ");
        tmk_put_job_summary(&prose.text, diff->sides[side].profile);
        tmk_prose_end(&prose);
        tmk_tell_warnings(&prose, diff->sides[side].profile);
    }
    struct comparison c = {.diff = diff,
                           .grid.row_count = diff->paths.row_count,
                           .changes = calloc(diff->paths.row_count, sizeof *c.changes)};
    if (c.changes)
        fill(&c);
    else
        out->failed = true;
    tmk_grid_finish(&c.grid, out, width);
    tmk_put_char(out, '\n');
    tmk_tell_sources(&prose, &c.legend);
    tell_sources(&prose, &c, TMK_FLOPS);
    tell_sources(&prose, &c, TMK_BYTES);
    if (c.has_unbounded)
        tmk_put(&prose.text, "unknown: two lower bounds, or two upper bounds, tell no change.");
    tmk_prose_end(&prose);
    tell_outcome(&prose, diff);
    free(c.changes);
    free(prose.text.bytes);
}
