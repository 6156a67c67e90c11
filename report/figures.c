/* Chooses one rank's FLOPs and bytes from the sources that it has.
 *
 * The rank's best source serves all its rows. Declared work stands in where that source has no
 * value, and for a row's own code (without its children) where instrumentation cannot see it. */
#include "report/model.h"

#include <stdlib.h>

/* Shares of a row's own time that was spent in instrumented code. */
static const double all_seen = 0.99, most_seen = 0.9;

/* Sums over a row's children. */
struct below {
    struct tmk_sum measured, declared, chosen;
    struct tmk_sum observed, possible;
    unsigned origins, marks;
};

struct sources {
    const struct tmk_series *measured, *declared;
    const struct tmk_series *by_origin[TMK_ORIGIN_COUNT];
};

static struct sources find_sources(const struct tmk_profile *profile, const char *name)
{
    struct sources sources = {};
    for (size_t i = TMK_FIGURE_COUNT; i < profile->series_count; i++) {
        const struct tmk_series *series = &profile->series[i];
        if (series->name != name || series->origin == TMK_ORIGIN_COUNT)
            continue;
        sources.by_origin[series->origin] = series;
        if (series->cells && series->origin == TMK_DECLARED)
            sources.declared = series;
        else if (series->cells && (!sources.measured || series->origin < sources.measured->origin))
            sources.measured = series;
    }
    return sources;
}

/* From the source that the rank uses elsewhere, or else from the best one. */
static const char *reason_for(const struct sources *sources, size_t row)
{
    const struct tmk_series *used = sources->measured ? sources->measured : sources->declared;
    const char *reason = used ? tmk_reason_at(used, row) : nullptr;
    for (size_t origin = 0; !reason && origin < TMK_ORIGIN_COUNT; origin++)
        if (sources->by_origin[origin])
            reason = tmk_reason_at(sources->by_origin[origin], row);
    return reason;
}

static struct tmk_sum amount_of(const struct tmk_cell *cell)
{
    return cell ? cell->amount : (struct tmk_sum){};
}

/* What the whole has beyond its parts, apart from rounding. */
static double beyond(struct tmk_sum whole, struct tmk_sum parts)
{
    double rest = tmk_sum_value(whole) - tmk_sum_value(parts);
    return rest > 1e-12 * tmk_sum_value(whole) + 1e-6 ? rest : 0;
}

static struct tmk_sum plus(struct tmk_sum sum, double more)
{
    tmk_sum_add(&sum, tmk_sum_of(more));
    return sum;
}

/* The share of the row's own time that the source saw, or NaN. */
static double own_coverage(const struct tmk_cell *cell, const struct below *below)
{
    if (cell->marks & TMK_MARK_LOWER_BOUND && !beyond(cell->possible, cell->observed))
        return NAN;
    double possible = beyond(cell->possible, below->possible);
    return possible > 0 ? beyond(cell->observed, below->observed) / possible : NAN;
}

static void forget_coverage(struct tmk_cell *cell)
{
    cell->marks &= ~TMK_MARK_LOWER_BOUND;
    cell->observed = cell->possible = (struct tmk_sum){};
}

/* The row's own code counts either as instrumented or as declared, never as both. */
static struct tmk_cell fill_gap(const struct tmk_cell *measured, const struct tmk_cell *declared,
                                const struct below *below)
{
    double own = beyond(amount_of(measured), below->measured);
    double own_declared = beyond(amount_of(declared), below->declared);
    double coverage = own_coverage(measured, below);
    bool unseen =
        own == 0 || coverage < most_seen || (!(coverage >= all_seen) && own < own_declared / 2);
    bool stands_in = unseen && own_declared > own;
    struct tmk_cell cell = *measured;
    if (!stands_in && !(below->origins & 1 << TMK_DECLARED))
        return cell;

    cell.amount = plus(below->chosen, stands_in ? own_declared : own);
    cell.origins = below->origins | (stands_in ? 1 << TMK_DECLARED : own > 0 ? cell.origins : 0);
    if ((stands_in || coverage >= all_seen) && !(below->marks & TMK_MARK_LOWER_BOUND))
        forget_coverage(&cell);
    return cell;
}

static struct tmk_cell choose(const struct tmk_cell *measured, const struct tmk_cell *declared,
                              const struct below *below, uint64_t threads)
{
    struct tmk_cell cell = {};
    if (measured && measured->origins == 1 << TMK_INSTRUMENTED) {
        cell = fill_gap(measured, declared, below);
    } else if (measured) {
        cell = *measured;
    } else if (declared) {
        cell = *declared;
        if (below->origins & ~cell.origins) {
            double own = beyond(amount_of(declared), below->declared);
            cell.amount = plus(below->chosen, own);
            cell.origins = below->origins | (own > 0 ? cell.origins : 0);
            cell.marks |= below->marks;
        }
    } else if (below->origins) {
        cell = (struct tmk_cell){.threads = threads, .ranks = 1, .marks = TMK_MARK_LOWER_BOUND};
    }
    /* Scaled counts are noisy, and a child may have a source that its parent lacks. */
    if (cell.ranks && below->origins && beyond(below->chosen, amount_of(&cell)) > 0) {
        cell.amount = below->chosen;
        cell.origins = below->origins;
        cell.marks |= below->marks;
    }
    return cell;
}

static void add_child(struct below *parent, const struct tmk_cell *chosen,
                      const struct tmk_cell *measured, const struct tmk_cell *declared,
                      const struct below *below)
{
    tmk_sum_add(&parent->measured, measured ? measured->amount : below->measured);
    tmk_sum_add(&parent->declared, declared ? declared->amount : below->declared);
    tmk_sum_add(&parent->chosen, chosen->amount);
    if (measured) {
        tmk_sum_add(&parent->observed, measured->observed);
        tmk_sum_add(&parent->possible, measured->possible);
    }
    parent->marks |= chosen->marks;
    if (tmk_sum_value(chosen->amount) > 0)
        parent->origins |= chosen->origins;
}

static bool choose_figure(struct tmk_profile *profile, int figure)
{
    struct sources sources = find_sources(profile, profile->series[figure].name);
    struct below *below = calloc(profile->row_count, sizeof *below);
    bool whole = below;
    for (size_t at = profile->row_count; whole && at--;) {
        const struct tmk_row *row = &profile->rows[at];
        const struct tmk_cell *measured =
            sources.measured ? tmk_cell_at(sources.measured, at) : nullptr;
        const struct tmk_cell *declared =
            sources.declared ? tmk_cell_at(sources.declared, at) : nullptr;
        struct tmk_cell cell = choose(measured, declared, &below[at], row->totals.threads);
        whole = cell.ranks ? tmk_cell_add(profile, figure, at, &cell)
                           : tmk_reason_add(profile, figure, at, reason_for(&sources, at));
        if (row->parent >= 0 && !tmk_row_stands_apart(row))
            add_child(&below[row->parent], &cell, measured, declared, &below[at]);
    }
    free(below);
    return whole;
}

bool tmk_choose_figures(struct tmk_profile *profile)
{
    return choose_figure(profile, TMK_FLOPS) && choose_figure(profile, TMK_BYTES);
}
