/* Rates, ratios, exclusive values and efficiencies, computed last from the merged sums. */
#include "report/view.h"

const char tmk_never_entered[] = "no thread entered this region";
const char tmk_mpi_not_timed[] = "MPI calls were not timed; link with tallymark-mpi";
const char tmk_loads_and_stores[] = "instrumented bytes are loads and stores, not DRAM traffic";

enum { MOST_NESTED_RATIOS = 3 };

static struct tmk_reading unknown(const char *reason)
{
    return (struct tmk_reading){.value = NAN, .coverage = NAN, .reason = reason};
}

const char *tmk_source_name(unsigned origins)
{
    return !origins                  ? ""
           : origins & (origins - 1) ? "mixed"
                                     : tmk_origin_names[__builtin_ctz(origins)];
}

bool tmk_counts_loads_and_stores(const struct tmk_series *series, unsigned origins)
{
    return origins & 1 << TMK_INSTRUMENTED && !strncmp(series->name, "bytes", strlen("bytes"));
}

bool tmk_is_partial(const struct tmk_reading *reading, const struct tmk_totals *totals)
{
    return !isnan(reading->value) &&
           (reading->ranks < totals->ranks || reading->threads < totals->threads);
}

static struct tmk_reading read_sum(const struct tmk_profile *profile, int index, int row)
{
    const struct tmk_totals *totals = &profile->rows[row].totals;
    const struct tmk_cell *cell = tmk_cell_at(&profile->series[index], row);
    const char *reason = tmk_reason_at(&profile->series[index], row);
    if (!cell && !reason && index < TMK_FIGURE_COUNT && totals->ranks)
        reason = "not measured; choose TALLYMARK_EVENTS=roofline, or call tallymark_add_work";
    if (!cell)
        return unknown(reason          ? reason
                       : totals->ranks ? "not measured on the ranks that entered this region"
                                       : tmk_never_entered);
    double possible = tmk_sum_value(cell->possible);
    struct tmk_reading reading = {
        .value = tmk_sum_value(cell->amount),
        .coverage = possible > 0 ? fmin(1, fmax(0, tmk_sum_value(cell->observed) / possible)) : NAN,
        .marks = cell->marks | (tmk_sum_is_saturated(cell->amount) ? TMK_MARK_LOWER_BOUND : 0),
        .origins = cell->origins,
        .ranks = cell->ranks,
        .threads = cell->threads};
    /* The threads that made it a lower bound did not know their share. */
    if (reading.marks & TMK_MARK_LOWER_BOUND && reading.coverage == 1)
        reading.coverage = NAN;
    if (tmk_is_partial(&reading, totals)) {
        reading.marks |= TMK_MARK_INCOMPLETE;
        reading.reason = reason;
    }
    return reading;
}

static struct tmk_reading read_seconds(const struct tmk_totals *totals)
{
    if (!totals->ranks)
        return unknown(tmk_never_entered);
    return (struct tmk_reading){.value = totals->time.max_ns / 1e9,
                                .coverage = NAN,
                                .ranks = totals->ranks,
                                .threads = totals->threads};
}

unsigned tmk_marks_of_quotient(unsigned above, unsigned below)
{
    return above | (below & ~TMK_BOTH_BOUNDS) |
           (below & TMK_MARK_LOWER_BOUND ? TMK_MARK_UPPER_BOUND : 0) |
           (below & TMK_MARK_UPPER_BOUND ? TMK_MARK_LOWER_BOUND : 0);
}

static struct tmk_reading divide(struct tmk_reading above, struct tmk_reading below, double factor)
{
    if (isnan(above.value) || isnan(below.value))
        return isnan(above.value) ? above : below;
    double value = above.value / below.value * factor;
    if (!isfinite(value))
        return unknown("the divisor is 0");
    unsigned marks = tmk_marks_of_quotient(above.marks, below.marks);
    if ((marks & TMK_BOTH_BOUNDS) == TMK_BOTH_BOUNDS)
        marks = (marks & ~TMK_BOTH_BOUNDS) | TMK_MARK_ESTIMATE;
    return (struct tmk_reading){.value = value,
                                .coverage = fmin(above.coverage, below.coverage),
                                .marks = marks,
                                .origins = above.origins | below.origins,
                                .ranks = TMK_MIN(above.ranks, below.ranks),
                                .threads = TMK_MIN(above.threads, below.threads),
                                .reason = above.reason ? above.reason : below.reason};
}

static struct tmk_reading read_series(const struct tmk_view *view, int index, int row, int nesting)
{
    const struct tmk_series *series = &view->profile->series[index];
    if (!tmk_is_ratio(series))
        return read_sum(view->profile, index, row);
    struct tmk_reading operands[2];
    for (int i = 0; i < 2; i++) {
        int operand = view->operands[index][i];
        if (!strcmp(i ? series->denominator : series->numerator, "seconds"))
            operands[i] = read_seconds(&view->profile->rows[row].totals);
        else if (operand >= 0 && nesting < MOST_NESTED_RATIOS)
            operands[i] = read_series(view, operand, row, nesting + 1);
        else
            operands[i] = unknown("a metric that it is made of was not measured");
    }
    return divide(operands[0], operands[1], series->factor);
}

struct tmk_reading tmk_read(const struct tmk_view *view, int series, int row)
{
    return read_series(view, series, row, 0);
}

bool tmk_is_shown_metric(const struct tmk_view *view, int index)
{
    const struct tmk_series *series = &view->profile->series[index];
    return !tmk_is_figure_source(view->profile, series) && tmk_socket_of(series) < 0 &&
           (tmk_is_event(series) || view->valued[index]);
}

/* A lower bound that covers next to nothing makes no rate worth showing. */
static struct tmk_reading read_figure(const struct tmk_view *view, int figure, int row)
{
    struct tmk_reading reading = tmk_read(view, figure, row);
    if (reading.origins == 1 << TMK_INSTRUMENTED && reading.coverage < 0.01)
        return unknown("over 99% of the time was in code that is not instrumented, such as MPI or "
                       "BLAS; tallymark_add_work can declare its work");
    return reading;
}

struct tmk_reading tmk_rate(const struct tmk_view *view, int figure, int row)
{
    return divide(read_figure(view, figure, row), read_seconds(&view->profile->rows[row].totals),
                  1);
}

struct tmk_reading tmk_intensity(const struct tmk_view *view, int row)
{
    return divide(read_figure(view, TMK_FLOPS, row), read_figure(view, TMK_BYTES, row), 1);
}

double tmk_exclusive(const struct tmk_view *view, int series, int row)
{
    const struct tmk_series *values = &view->profile->series[series];
    const struct tmk_cell *cell = tmk_cell_at(values, row);
    if (!cell)
        return NAN;
    double rest = tmk_sum_value(cell->amount);
    TMK_EACH_CHILD (child, view, row) {
        const struct tmk_cell *part = tmk_cell_at(values, child);
        /* A child that declares nothing takes nothing; one that was not measured took something. */
        if (!part && view->profile->rows[child].totals.ranks &&
            !(cell->origins & 1 << TMK_DECLARED))
            return NAN;
        rest -= part ? tmk_sum_value(part->amount) : 0;
    }
    return fmax(rest, 0);
}

/* To the nanosecond, as a saved profile has it, so that its report is the job's own. */
static double mean_of(const struct tmk_spread *spread, uint64_t ranks)
{
    return ranks ? round(tmk_sum_value(spread->seconds) / ranks * 1e9) / 1e9 : 0;
}

static struct tmk_seconds seconds_of(const struct tmk_spread *spread, uint64_t ranks)
{
    if (!ranks)
        return (struct tmk_seconds){NAN, NAN, NAN};
    return (struct tmk_seconds){spread->min_ns / 1e9, mean_of(spread, ranks), spread->max_ns / 1e9};
}

static double quotient(double above, double below) { return below > 0 ? above / below : NAN; }

static double exclusive_seconds(const struct tmk_view *view, int row)
{
    const struct tmk_totals *totals = &view->profile->rows[row].totals;
    if (!totals->ranks)
        return NAN;
    double rest = mean_of(&totals->time, totals->ranks);
    TMK_EACH_CHILD (child, view, row) {
        const struct tmk_totals *part = &view->profile->rows[child].totals;
        rest -= mean_of(&part->time, part->ranks) * part->ranks / totals->ranks;
    }
    return round(fmax(rest, 0) * 1e9) / 1e9;
}

struct tmk_timing tmk_timing_of(const struct tmk_view *view, int row)
{
    const struct tmk_profile *profile = view->profile;
    const struct tmk_totals *totals = &profile->rows[row].totals;
    struct tmk_timing timing = {
        .time = seconds_of(&totals->time, totals->ranks),
        .mpi = seconds_of(&totals->mpi_time, profile->times_mpi ? totals->ranks : 0),
        .exclusive = exclusive_seconds(view, row),
        .overhead = totals->ranks ? totals->overhead_max_ns / 1e9 : NAN};
    timing.share = quotient(timing.time.max, profile->rows[TMK_TOTAL_ROW].totals.time.max_ns / 1e9);
    timing.mpi_share = quotient(timing.mpi.mean, timing.time.mean);

    double own_pairs = row == TMK_TOTAL_ROW ? 0 : quotient(totals->calls, totals->threads);
    timing.too_short =
        fmax(timing.overhead, own_pairs * profile->pair_ns / 1e9) > timing.time.max / 10;

    double useful = timing.time.mean - timing.mpi.mean, most_useful = totals->useful_max_ns / 1e9;
    /* Without MPI times, or from a file that lacks the maximum, these are not known. */
    if (!(most_useful + 2e-9 >= useful))
        useful = most_useful = NAN;
    /* Ranks that wait for each other take the same time, which hides how uneven their work is. */
    double excess = isnan(useful) ? timing.time.max - timing.time.mean : most_useful - useful;
    timing.imbalance = quotient(fmax(excess, 0), timing.time.mean);
    timing.load_balance = quotient(useful, most_useful);
    timing.communication = quotient(most_useful, timing.time.max);
    timing.parallel = quotient(useful, timing.time.max);
    return timing;
}
