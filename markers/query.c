/* Reading totals at run time. It goes through a snapshot, so the program sees what the table would.
 */
#include "markers/query.h"

#include "markers/courtesy.h"
#include "markers/path.h"
#include "markers/process.h"
#include "markers/snapshot.h"
#include "report/view.h"

#include <math.h>

struct query {
    const char *name;
    size_t length;
    struct tmk_courtesy saved;
    struct tmk_profile *profile;
    struct tmk_view view;
};

static bool matches(const struct query *query, size_t row)
{
    const char *name = query->profile->rows[row].name;
    return row != TMK_TOTAL_ROW && tmk_text_length(name) == query->length &&
           !memcmp(name, query->name, query->length);
}

/* Call close_query whatever this returns. */
static int open_query(struct query *query, const char *name, size_t length, bool thread_only)
{
    *query = (struct query){.name = name, .length = length};
    tmk_step_in(&query->saved);
    if (!name || length - 1 >= TMK_MAX_NAME)
        return TALLYMARK_ERROR_ARGUMENT;
    const struct tmk_thread *self = tmk_adopt_this_thread();
    if (!self)
        return TALLYMARK_ERROR_NOT_MEASURED;
    query->profile = tmk_bare_snapshot(thread_only ? self : nullptr);
    if (!query->profile || !tmk_view_open(&query->view, query->profile))
        return TALLYMARK_ERROR_LIMIT;
    for (size_t row = 0; row < query->profile->row_count; row++)
        if (matches(query, row))
            return 0;
    return TALLYMARK_ERROR_UNKNOWN;
}

static int close_query(struct query *query, int status)
{
    tmk_view_close(&query->view);
    tmk_profile_free(query->profile);
    tmk_step_out(&query->saved);
    return status;
}

/* NaN if any row that was entered lacks a value. Ratios do not add up, so they need a single row.
 */
static double sum_of(const struct query *query, int series)
{
    double sum = 0;
    size_t rows = 0;
    for (size_t row = 0; row < query->profile->row_count; row++) {
        if (matches(query, row) && query->profile->rows[row].totals.ranks) {
            sum += tmk_read(&query->view, series, (int)row).value;
            rows++;
        }
    }
    return !rows || (rows > 1 && tmk_is_ratio(&query->profile->series[series])) ? NAN : sum;
}

int tmk_read_totals(const char *name, size_t length, bool thread_only,
                    struct tallymark_totals *totals)
{
    if (!totals)
        return TALLYMARK_ERROR_ARGUMENT;
    *totals = (struct tallymark_totals){0, NAN, NAN, NAN};
    struct query query;
    int status = open_query(&query, name, length, thread_only);
    if (status)
        return close_query(&query, status);
    *totals = (struct tallymark_totals){0, 0, sum_of(&query, TMK_FLOPS), sum_of(&query, TMK_BYTES)};
    for (size_t row = 0; row < query.profile->row_count; row++) {
        if (matches(&query, row)) {
            totals->calls += (int64_t)query.profile->rows[row].totals.calls;
            totals->seconds += (double)query.profile->rows[row].totals.time.max_ns / 1e9;
        }
    }
    return close_query(&query, 0);
}

int tmk_read_metric(const char *name, size_t length, const char *metric, double *value)
{
    if (value)
        *value = NAN;
    if (!metric || !value)
        return TALLYMARK_ERROR_ARGUMENT;
    struct query query;
    int status = open_query(&query, name, length, false);
    if (status)
        return close_query(&query, status);
    int series = tmk_series_named(query.profile, metric);
    if (series < 0)
        return close_query(&query, TALLYMARK_ERROR_UNKNOWN);
    *value = sum_of(&query, series);
    return close_query(&query, isnan(*value) ? TALLYMARK_ERROR_NOT_MEASURED : 0);
}

int tallymark_read(const char *name, struct tallymark_totals *totals)
{
    return tmk_read_totals(name, tmk_length_of(name), false, totals);
}

int tallymark_read_thread(const char *name, struct tallymark_totals *totals)
{
    return tmk_read_totals(name, tmk_length_of(name), true, totals);
}

int tallymark_read_metric(const char *name, const char *metric, double *value)
{
    return tmk_read_metric(name, tmk_length_of(name), metric, value);
}

int tmk_host_read_metrics(const char *name, double *values, int capacity)
{
    struct query query;
    int count = 0, status = open_query(&query, name, tmk_length_of(name), true);
    for (size_t i = 0; !status && i < tmk_plan_metric_count(tmk_process.plan); i++) {
        const struct tmk_metric *metric = tmk_plan_metric(tmk_process.plan, i);
        if (!metric->reason && !metric->numerator && count < capacity)
            values[count++] = sum_of(&query, TMK_FIGURE_COUNT + (int)i);
    }
    return close_query(&query, status ? status : count);
}
