#include "report/diff.h"

#include "report/lane.h"

#include <stdlib.h>

static const struct tmk_reading absent = {.value = NAN, .coverage = NAN};

/* The tree has the later run's order, with vanished regions after their siblings. */
static bool add_side(struct tmk_diff *diff, int side)
{
    const struct tmk_view *view = &diff->sides[side];
    struct tmk_transfer transfer;
    bool whole = tmk_transfer_begin(&transfer, diff->tree, view->profile);
    for (size_t i = 0; whole && i < view->row_count; i++) {
        int row = tmk_transfer_row(&transfer, view->rows[i]);
        if ((whole = row >= 0))
            diff->rows[row][side] = view->rows[i];
    }
    for (size_t i = 0; whole && i < view->profile->series_count; i++)
        diff->columns[transfer.series[i]][side] = i;
    tmk_transfer_end(&transfer);
    return whole;
}

static void *unmatched_pairs(size_t count)
{
    size_t size = count * TMK_SIDES * sizeof(int);
    void *pairs = malloc(size);
    return pairs ? memset(pairs, -1, size) : nullptr;
}

bool tmk_diff_open(struct tmk_diff *diff, struct tmk_profile *const profiles[TMK_SIDES],
                   const char *const names[TMK_SIDES], struct tmk_diff_limits limits)
{
    const struct tmk_profile *before = profiles[TMK_BEFORE], *after = profiles[TMK_AFTER];
    *diff =
        (struct tmk_diff){.names = {names[TMK_BEFORE], names[TMK_AFTER]},
                          .limits = limits,
                          .tree = tmk_profile_new(),
                          .rows = unmatched_pairs(before->row_count + after->row_count),
                          .columns = unmatched_pairs(before->series_count + after->series_count)};
    if (!diff->tree || !diff->rows || !diff->columns ||
        !tmk_view_open(&diff->sides[TMK_BEFORE], before) ||
        !tmk_view_open(&diff->sides[TMK_AFTER], after) || !add_side(diff, TMK_AFTER) ||
        !add_side(diff, TMK_BEFORE))
        return false;
    for (size_t row = 0; row < diff->tree->row_count; row++) {
        diff->tree->rows[row].order = row;
        diff->too_slow += tmk_diff_row(diff, row).status == TMK_STATUS_TOO_SLOW;
    }
    return tmk_view_open(&diff->paths, diff->tree);
}

void tmk_diff_close(struct tmk_diff *diff)
{
    tmk_view_close(&diff->sides[TMK_BEFORE]);
    tmk_view_close(&diff->sides[TMK_AFTER]);
    tmk_view_close(&diff->paths);
    tmk_profile_free(diff->tree);
    free(diff->rows);
    free(diff->columns);
}

static void compare(struct tmk_change *change)
{
    const struct tmk_reading *before = &change->sides[TMK_BEFORE],
                             *after = &change->sides[TMK_AFTER];
    bool has_both = !isnan(before->value + after->value);
    unsigned marks = tmk_marks_of_quotient(after->marks, before->marks);
    change->unlike = has_both && before->origins != after->origins;
    change->unbounded = has_both && !change->unlike && (marks & TMK_BOTH_BOUNDS) == TMK_BOTH_BOUNDS;
    change->change = before->value == after->value ? 0 : after->value / before->value - 1;
    if (change->unlike || change->unbounded || !isfinite(change->change))
        change->change = NAN;
    change->marks = isnan(change->change) ? 0 : marks;
}

static bool is_too_slow(const struct tmk_diff *diff, const struct tmk_change *seconds)
{
    bool matters = false;
    for (int side = 0; side < TMK_SIDES; side++) {
        double run = diff->sides[side].profile->rows[TMK_TOTAL_ROW].totals.time.max_ns / 1e9;
        matters |= seconds->sides[side].value >= diff->limits.least_share * run;
    }
    /* Times are whole nanoseconds; half of one keeps rounding from failing an exact tie. */
    double before = seconds->sides[TMK_BEFORE].value;
    double slowdown = seconds->sides[TMK_AFTER].value - before;
    return matters && slowdown >= diff->limits.least_seconds &&
           slowdown > before * diff->limits.slowdown + 0.5e-9;
}

static struct tmk_reading plain(double value)
{
    return (struct tmk_reading){.value = value, .coverage = NAN};
}

struct tmk_row_change tmk_diff_row(const struct tmk_diff *diff, int row)
{
    struct tmk_row_change result;
    for (int side = 0; side < TMK_SIDES; side++) {
        const struct tmk_view *view = &diff->sides[side];
        int own = diff->rows[row][side];
        struct tmk_timing timing = own < 0 ? (struct tmk_timing){.time.max = NAN, .mpi.mean = NAN}
                                           : tmk_timing_of(view, own);
        result.calls.sides[side] = own < 0 ? absent : plain(view->profile->rows[own].totals.calls);
        result.seconds.sides[side] = plain(timing.time.max);
        result.mpi_seconds.sides[side] = plain(timing.mpi.mean);
        for (int figure = 0; figure < TMK_FIGURE_COUNT; figure++) {
            result.amounts[figure].sides[side] = own < 0 ? absent : tmk_read(view, figure, own);
            result.rates[figure].sides[side] = own < 0 ? absent : tmk_rate(view, figure, own);
        }
    }
    compare(&result.calls);
    compare(&result.seconds);
    compare(&result.mpi_seconds);
    for (int figure = 0; figure < TMK_FIGURE_COUNT; figure++) {
        compare(&result.amounts[figure]);
        compare(&result.rates[figure]);
    }
    result.status = diff->rows[row][TMK_BEFORE] < 0      ? TMK_STATUS_NEW
                    : diff->rows[row][TMK_AFTER] < 0     ? TMK_STATUS_VANISHED
                    : is_too_slow(diff, &result.seconds) ? TMK_STATUS_TOO_SLOW
                                                         : TMK_STATUS_BOTH;
    return result;
}

struct tmk_change tmk_diff_column(const struct tmk_diff *diff, int column, int row)
{
    struct tmk_change change;
    for (int side = 0; side < TMK_SIDES; side++) {
        int series = diff->columns[column][side], own = diff->rows[row][side];
        change.sides[side] =
            series < 0 || own < 0 ? absent : tmk_read(&diff->sides[side], series, own);
    }
    compare(&change);
    return change;
}

bool tmk_diff_has_column(const struct tmk_diff *diff, int column)
{
    const struct tmk_series *series = &diff->tree->series[column];
    for (int side = 0; side < TMK_SIDES; side++)
        if (diff->columns[column][side] < 0 ||
            !diff->sides[side].valued[diff->columns[column][side]])
            return false;
    return !tmk_is_figure_source(diff->tree, series) && tmk_socket_of(series) < 0;
}
