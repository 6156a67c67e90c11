#include "report/roofline.h"

const char *const tmk_bound_names[] = {"", "memory", "compute", "mpi"};

/* Half of the time, or of a ceiling, settles the matter whatever else is known. */
static const double decisive = 0.5;

double tmk_roof(const struct tmk_profile *profile, int row, enum tmk_ceiling ceiling)
{
    const struct tmk_ceilings *peak = &profile->ceilings;
    const struct tmk_totals *totals = &profile->rows[row].totals;
    if (!profile->has_ceilings || !(peak->all_cores[ceiling] > 0) || !totals->ranks)
        return NAN;
    uint64_t threads = row == TMK_TOTAL_ROW ? tmk_working_threads(profile) : totals->threads;
    double nodes = TMK_MAX(1, TMK_MIN(tmk_node_count(profile), totals->ranks));
    double roof = peak->all_cores[ceiling] * nodes;
    if (peak->one_core[ceiling] > 0)
        roof = fmin(roof, peak->one_core[ceiling] * TMK_MAX(threads, 1));
    return roof;
}

/* The share of the time that the FLOPs would take at the peak of their own precision. */
static struct tmk_verdict against_compute(const struct tmk_view *view, int row)
{
    struct tmk_reading flops = tmk_read(view, TMK_FLOPS, row),
                       rate = tmk_rate(view, TMK_FLOPS, row);
    double double_roof = tmk_roof(view->profile, row, TMK_CEILING_FLOPS_DP);
    double single_roof = tmk_roof(view->profile, row, TMK_CEILING_FLOPS_SP);
    int series = tmk_series_named(view->profile, "flops_sp");
    double single = series < 0 ? NAN : tmk_read(view, series, row).value / flops.value;
    if (isnan(single))
        single = rate.value > TMK_CEILING_LEEWAY * double_roof;
    single = isnan(single_roof) ? 0 : fmin(single, 1);
    return (struct tmk_verdict){
        TMK_BOUND_COMPUTE, single > 0.5 ? TMK_CEILING_FLOPS_SP : TMK_CEILING_FLOPS_DP,
        rate.value * ((1 - single) / double_roof + (single > 0 ? single / single_roof : 0)),
        rate.marks};
}

static struct tmk_verdict against_memory(const struct tmk_view *view, int row)
{
    struct tmk_reading rate = tmk_rate(view, TMK_BYTES, row);
    enum tmk_ceiling level = TMK_CEILING_MEMORY;
    if (rate.origins & 1 << TMK_INSTRUMENTED)
        level = TMK_CEILING_L1; /* the only level that every load and store passes */
    /* Declared or estimated traffic that memory cannot deliver came from a cache. */
    while (rate.origins != 1 << TMK_UNCORE && level > TMK_CEILING_L1 &&
           !(rate.value <= TMK_CEILING_LEEWAY * tmk_roof(view->profile, row, level)))
        level--;
    return (struct tmk_verdict){TMK_BOUND_MEMORY, level,
                                rate.value / tmk_roof(view->profile, row, level), rate.marks};
}

struct tmk_verdict tmk_verdict_of(const struct tmk_view *view, int row)
{
    struct tmk_verdict none = {.share = NAN};
    double mpi_share = view->profile->times_mpi ? tmk_timing_of(view, row).mpi_share : NAN;
    if (mpi_share >= decisive)
        return (struct tmk_verdict){.bound = TMK_BOUND_MPI, .share = mpi_share};
    struct tmk_reading flops = tmk_read(view, TMK_FLOPS, row);
    bool mostly_unseen = flops.origins == 1 << TMK_INSTRUMENTED && flops.coverage < decisive;
    if (!view->profile->has_ceilings || mostly_unseen)
        return none;

    struct tmk_verdict compute = against_compute(view, row), memory = against_memory(view, row);
    if (view->profile->ceilings.disturbed) {
        compute.marks |= TMK_MARK_ESTIMATE;
        memory.marks |= TMK_MARK_ESTIMATE;
    }
    if (!isfinite(compute.share) || !isfinite(memory.share)) {
        struct tmk_verdict only = isfinite(compute.share) ? compute : memory;
        return isfinite(only.share) && only.share >= decisive ? only : none;
    }
    if (memory.share >= compute.share)
        return memory.share > 0 ? memory : none;
    /* Loads and stores do not tell how much came from DRAM, which may be the real limit. */
    struct tmk_reading bytes = tmk_rate(view, TMK_BYTES, row);
    if (bytes.origins & 1 << TMK_INSTRUMENTED && compute.share < decisive &&
        bytes.value > compute.share * tmk_roof(view->profile, row, TMK_CEILING_MEMORY))
        compute.marks |= TMK_MARK_ESTIMATE;
    return compute;
}
