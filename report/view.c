#include "report/view.h"

#include "report/text.h"

#include <stdlib.h>

static int compare_rows(const void *a, const void *b, void *all)
{
    const struct tmk_row *rows = all, *x = &rows[*(const int *)a], *y = &rows[*(const int *)b];
    if (x->parent != y->parent)
        return TMK_COMPARE(x->parent, y->parent);
    return x->order != y->order ? TMK_COMPARE(x->order, y->order)
                                : tmk_text_compare(x->name, y->name);
}

static int compare_series(const struct tmk_series *x, const struct tmk_series *y)
{
    if (x->order != y->order)
        return TMK_COMPARE(x->order, y->order);
    return x->name != y->name ? strcmp(x->name, y->name) : strcmp(x->source, y->source);
}

static int compare_columns(const void *a, const void *b, void *all)
{
    const struct tmk_series *series = all;
    return compare_series(&series[*(const int *)a], &series[*(const int *)b]);
}

/* With no recursion, since paths may be very deep. A parent's index is below its children's. */
static void arrange_rows(struct tmk_view *view)
{
    const struct tmk_row *rows = view->profile->rows;
    struct tmk_place *places = view->places;
    int count = view->row_count;
    for (int row = count - 1; row >= 0; row--) {
        view->rows[row] = row;
        places[row].end++; /* for now, the size of the subtree */
        if (row)
            places[rows[row].parent].end += places[row].end;
    }
    qsort_r(view->rows, count, sizeof *view->rows, compare_rows, (void *)rows);
    for (int i = 1, next = 0; i < count; i++) {
        int row = view->rows[i], parent = rows[row].parent;
        if (parent != rows[view->rows[i - 1]].parent)
            next = places[parent].position + 1;
        places[row] = (struct tmk_place){next, places[parent].depth + 1, next + places[row].end};
        next = places[row].end;
    }
    for (int row = 0; row < count; row++)
        view->rows[places[row].position] = row;
}

static bool is_better(const struct tmk_series *a, const struct tmk_series *b)
{
    if (!a->cells != !b->cells)
        return a->cells;
    return a->origin != b->origin ? a->origin < b->origin : compare_series(a, b) < 0;
}

int tmk_series_named(const struct tmk_profile *profile, const char *name)
{
    int best = -1;
    for (size_t i = TMK_FIGURE_COUNT; i < profile->series_count; i++)
        if (!strcmp(profile->series[i].name, name) &&
            (best < 0 || is_better(&profile->series[i], &profile->series[best])))
            best = i;
    return best;
}

static int figure_named(const char *name)
{
    return !strcmp(name, "flops") ? TMK_FLOPS : !strcmp(name, "bytes") ? TMK_BYTES : -1;
}

/* A share such as flops_vector / flops takes both from one source. A ratio across sources, such as
 * flops / energy, takes the chosen figure. */
static int find_operand(const struct tmk_profile *profile, const struct tmk_series *ratio,
                        const char *name)
{
    int figure = figure_named(name);
    if (figure >= 0 && name == ratio->numerator)
        return figure;
    for (size_t i = TMK_FIGURE_COUNT; i < profile->series_count; i++)
        if (profile->series[i].name == name && profile->series[i].source == ratio->source)
            return i;
    return figure >= 0 ? figure : tmk_series_named(profile, name);
}

bool tmk_view_open(struct tmk_view *view, const struct tmk_profile *profile)
{
    *view = (struct tmk_view){.profile = profile,
                              .rows = calloc(profile->row_count, sizeof *view->rows),
                              .places = calloc(profile->row_count, sizeof *view->places),
                              .columns = calloc(profile->series_count, sizeof *view->columns),
                              .operands = calloc(profile->series_count, sizeof *view->operands),
                              .valued = calloc(profile->series_count, sizeof *view->valued),
                              .row_count = profile->row_count};
    if (!view->rows || !view->places || !view->columns || !view->operands || !view->valued)
        return false;
    arrange_rows(view);
    for (size_t i = TMK_FIGURE_COUNT; i < profile->series_count; i++) {
        const struct tmk_series *series = &profile->series[i];
        view->columns[view->column_count++] = i;
        if (tmk_is_ratio(series)) {
            view->operands[i][0] = find_operand(profile, series, series->numerator);
            view->operands[i][1] = find_operand(profile, series, series->denominator);
        }
    }
    for (size_t i = 0; i < profile->series_count; i++)
        for (size_t row = 0; row < view->row_count && !view->valued[i]; row++)
            view->valued[i] = !isnan(tmk_read(view, i, row).value);
    qsort_r(view->columns, view->column_count, sizeof(int), compare_columns, profile->series);
    return true;
}

void tmk_view_close(struct tmk_view *view)
{
    free(view->rows);
    free(view->places);
    free(view->columns);
    free(view->operands);
    free(view->valued);
}

static int compare_slowest_first(const void *a, const void *b, void *context)
{
    const struct tmk_view *view = context;
    int x = *(const int *)a, y = *(const int *)b;
    const struct tmk_row *rows = view->profile->rows;
    int order = TMK_COMPARE(rows[y].totals.time.max_ns, rows[x].totals.time.max_ns);
    return order ? order : TMK_COMPARE(view->places[x].position, view->places[y].position);
}

size_t tmk_slowest_rows(const struct tmk_view *view, size_t most, int *rows)
{
    memcpy(rows, view->rows, view->row_count * sizeof *rows);
    if (view->row_count - 1 <= most)
        return view->row_count;
    bool *kept = calloc(view->row_count, sizeof *kept);
    if (!kept)
        return 0;
    qsort_r(rows, view->row_count, sizeof *rows, compare_slowest_first, (void *)view);
    kept[TMK_TOTAL_ROW] = true;
    for (size_t i = 0, count = 0; i < view->row_count && count < most; i++)
        for (int row = rows[i]; !kept[row]; row = view->profile->rows[row].parent, count++)
            kept[row] = true;
    size_t count = 0;
    for (size_t i = 0; i < view->row_count; i++)
        if (kept[view->rows[i]])
            rows[count++] = view->rows[i];
    free(kept);
    return count;
}

void tmk_row_path(const struct tmk_view *view, int row, int *path)
{
    for (; row != TMK_TOTAL_ROW; row = view->profile->rows[row].parent)
        path[view->places[row].depth - 1] = row;
}

static void put_name(struct tmk_buffer *out, const struct tmk_view *view, int row, char separator)
{
    static const char total[] = "(total)";
    const char *name = view->profile->rows[row].name;
    if (row == TMK_TOTAL_ROW) {
        tmk_put(out, total);
        return;
    }
    tmk_put_repeated(out, '\\', !strcmp(name, total));
    tmk_put_visible(out, name, tmk_text_length(name), separator);
}

void tmk_put_name(struct tmk_buffer *out, const struct tmk_view *view, int row)
{
    put_name(out, view, row, 0);
}

void tmk_put_path(struct tmk_buffer *out, const struct tmk_view *view, int row)
{
    int depth = view->places[row].depth, *path = calloc(depth + 1, sizeof *path);
    out->failed |= !path;
    if (path)
        tmk_row_path(view, row, path);
    for (int i = 0; path && i < TMK_MAX(depth, 1); i++) {
        tmk_put_repeated(out, '/', i > 0);
        put_name(out, view, path[i], '/');
    }
    free(path);
}

bool tmk_is_figure_source(const struct tmk_profile *profile, const struct tmk_series *series)
{
    return series->origin < TMK_ORIGIN_COUNT && (series->name == profile->series[TMK_FLOPS].name ||
                                                 series->name == profile->series[TMK_BYTES].name);
}

int tmk_socket_of(const struct tmk_series *series)
{
    const char *at = series->origin == TMK_UNCORE ? strrchr(series->name, '@') : nullptr;
    size_t digits = at ? strspn(at + 1, "0123456789") : 0;
    return digits && digits < 9 && !at[1 + digits] ? (int)strtol(at + 1, nullptr, 10) : -1;
}

bool tmk_is_complete(const struct tmk_profile *profile)
{
    return profile->job_size && tmk_ranks_size(&profile->present) == profile->job_size &&
           !profile->unfinished.count && !profile->lossy;
}

size_t tmk_node_count(const struct tmk_profile *profile)
{
    return TMK_MAX(profile->node_count, profile->stated_nodes);
}

uint64_t tmk_working_threads(const struct tmk_profile *profile)
{
    uint64_t most = 0;
    for (size_t row = 1; row < profile->row_count; row++)
        most = TMK_MAX(most, profile->rows[row].totals.threads);
    /* Ranks may have different regions, and each has a thread. */
    const struct tmk_totals *run = &profile->rows[TMK_TOTAL_ROW].totals;
    return most ? TMK_MAX(most, run->ranks) : run->threads;
}
