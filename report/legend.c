#include "report/legend.h"

#include "report/hotspots.h"
#include "report/numbers.h"
#include "report/text.h"

#include <stdlib.h>

enum { SIGNS = 3, MOST_NAMED_REGIONS = 8 };

/* In the order of enum tmk_mark. */
static const char mark_symbols[TMK_MARK_COUNT] = {'~', '>', '<', 's', 'i', 'x', 'u'};
static const char *const mark_meanings[TMK_MARK_COUNT] = {
    "estimate",
    "lower bound",
    "upper bound",
    "scaled up from the share of the time that it was counted",
    "incomplete: some ranks, threads or counters are missing from it",
    "shared: holds traffic of other regions or jobs",
    "unresolved: the region is shorter than its source resolves"};

static const char *const origin_meanings[TMK_ORIGIN_COUNT] = {
    "the cores' counters", "the memory controllers", "estimated from cache misses",
    "counted by code added at compile time", "stated by the program, not measured"};

static void put_symbols(struct tmk_buffer *out, unsigned marks, int first, int end)
{
    for (int bit = first; marks && bit < end; bit++)
        tmk_put_repeated(out, mark_symbols[bit], marks >> bit & 1);
}

void tmk_put_mark_signs(struct tmk_buffer *out, unsigned marks)
{
    put_symbols(out, marks, 0, SIGNS);
}

void tmk_put_mark_letters(struct tmk_buffer *out, unsigned marks)
{
    put_symbols(out, marks, SIGNS, TMK_MARK_COUNT);
}

static bool shows_share(const struct tmk_reading *reading)
{
    return reading->coverage < 1 &&
           reading->marks & (TMK_MARK_SCALED | TMK_MARK_LOWER_BOUND | TMK_MARK_INCOMPLETE);
}

void tmk_put_coverage(struct tmk_buffer *out, const struct tmk_reading *reading,
                      const struct tmk_totals *totals)
{
    if (tmk_is_partial(reading, totals)) {
        bool ranks = reading->ranks < totals->ranks;
        tmk_put_integer(out, ranks ? reading->ranks : reading->threads);
        tmk_put_char(out, '/');
        tmk_put_counted(out, ranks ? totals->ranks : totals->threads, ranks ? "rank" : "thread");
    } else if (shows_share(reading)) {
        tmk_put_percent(out, floor(reading->coverage * 100 + 1e-6) / 100, 0);
    }
}

void tmk_put_verdict(struct tmk_buffer *out, struct tmk_legend *legend,
                     const struct tmk_verdict *verdict)
{
    if (verdict->bound == TMK_BOUND_UNKNOWN)
        return;
    legend->has_verdicts = true;
    legend->marks |= verdict->marks;
    legend->passes_ceiling |= verdict->share > TMK_CEILING_LEEWAY;
    tmk_put(out, verdict->bound == TMK_BOUND_MPI ? "MPI" : tmk_bound_names[verdict->bound]);
    tmk_put_char(out, ' ');
    tmk_put_mark_signs(out, verdict->marks);
    tmk_put_percent(out, verdict->share, verdict->share < 0.01);
    if (verdict->bound == TMK_BOUND_MEMORY && verdict->ceiling != TMK_CEILING_MEMORY)
        tmk_put_format(out, " of L%d", (int)(1 + verdict->ceiling - TMK_CEILING_L1));
}

void tmk_legend_observe(struct tmk_legend *legend, const struct tmk_series *series,
                        const struct tmk_reading *reading)
{
    legend->marks |= reading->marks;
    legend->has_coverage |= shows_share(reading);
    legend->loads_and_stores |= tmk_counts_loads_and_stores(series, reading->origins);
    if (!reading->reason || !strcmp(reading->reason, tmk_never_entered) ||
        legend->gap_count == TMK_COUNT_OF(legend->gaps))
        return;
    for (size_t i = 0; i < legend->gap_count; i++)
        if (!strcmp(legend->gaps[i].subject, series->name) &&
            !strcmp(legend->gaps[i].reason, reading->reason))
            return;
    struct tmk_gap gap = {
        tmk_text_pool_add(&legend->pool, series->name, strlen(series->name)),
        tmk_text_pool_add(&legend->pool, reading->reason, strlen(reading->reason))};
    if (gap.subject && gap.reason)
        legend->gaps[legend->gap_count++] = gap;
    else
        legend->failed = true;
}

void tmk_put_fact(struct tmk_buffer *out, const struct tmk_profile *profile, const char *key)
{
    if (tmk_fact(profile, key)) {
        tmk_put(out, "; ");
        tmk_put_prose(out, tmk_fact(profile, key));
    }
}

void tmk_put_job_summary(struct tmk_buffer *out, const struct tmk_profile *profile)
{
    tmk_put_counted(out, profile->job_size, "rank");
    tmk_put(out, " on ");
    tmk_put_counted(out, tmk_node_count(profile), "node");
    const char *node = profile->rows[TMK_TOTAL_ROW].totals.slowest.node;
    if (tmk_node_count(profile) == 1 && node && *node) {
        tmk_put(out, " (");
        tmk_put_prose(out, node);
        tmk_put_char(out, ')');
    }
    tmk_put(out, ", ");
    tmk_put_counted(out, tmk_working_threads(profile), "thread");
    tmk_put_fact(out, profile, "cpu");
}

static void put_rank_sentence(struct tmk_buffer *text, const char *before,
                              const struct tmk_rank_set *set, const char *after)
{
    if (!set->count)
        return;
    tmk_put(text, before);
    tmk_put_ranks(text, set);
    tmk_put(text, after);
}

void tmk_tell_warnings(struct tmk_prose *prose, const struct tmk_profile *profile)
{
    struct tmk_buffer *text = &prose->text;
    struct tmk_rank_set missing = {};
    text->failed |= !tmk_ranks_invert(&missing, &profile->present, profile->job_size);
    if (!tmk_is_complete(profile))
        tmk_put(text, "This profile is incomplete.");
    put_rank_sentence(text, " It is missing ", &missing, ".");
    put_rank_sentence(text, " Figures stop before the end of the run on ", &profile->unfinished,
                      ".");
    if (profile->lossy)
        tmk_put(text, " Some of what was measured could not be kept.");
    tmk_prose_end(prose);
    put_rank_sentence(text, "Measuring was off on ", &profile->unmeasured, ".");
    tmk_prose_end(prose);
    free(missing.ranges);
}

static void put_place(struct tmk_buffer *text, const char *what, struct tmk_rank_place place)
{
    tmk_put_format(text, "%s rank %d on ", what, place.rank);
    tmk_put_prose(text, place.node);
}

void tmk_tell_whole_run(struct tmk_prose *prose, const struct tmk_view *view)
{
    const struct tmk_totals *totals = &view->profile->rows[TMK_TOTAL_ROW].totals;
    struct tmk_timing run = tmk_timing_of(view, TMK_TOTAL_ROW);
    struct tmk_buffer *text = &prose->text;
    if (totals->ranks < 2 || !totals->slowest.node)
        return;
    put_place(text, "Slowest:", totals->slowest);
    if (!isnan(run.load_balance) && totals->busiest.node) {
        put_place(text, "; busiest outside MPI:", totals->busiest);
        tmk_put_char(text, '.');
        tmk_prose_end(prose);
        tmk_put_format(text,
                       "Parallel efficiency %.0f%% = load balance %.0f%% x communication %.0f%%",
                       100 * run.parallel, 100 * run.load_balance, 100 * run.communication);
    }
    tmk_put_char(text, '.');
    tmk_prose_end(prose);
}

void tmk_tell_sources(struct tmk_prose *prose, const struct tmk_legend *legend)
{
    struct tmk_buffer *text = &prose->text;
    unsigned origins = legend->origins[TMK_FLOPS] | legend->origins[TMK_BYTES];
    for (int origin = 0; origin < TMK_ORIGIN_COUNT; origin++)
        if (origins >> origin & 1)
            tmk_put_format(text, "%s%s = %s",
                           text->size ? "; " : "Sources: ", tmk_origin_names[origin],
                           origin_meanings[origin]);
    if (origins & TMK_LEGEND_MIXED)
        tmk_put(text, "; mixed = a sum of unlike sources");
    tmk_put_repeated(text, '.', origins != 0);
    tmk_prose_end(prose);
    if (legend->loads_and_stores)
        tmk_put_format(text, "The %s.", tmk_loads_and_stores);
    tmk_prose_end(prose);

    for (int bit = 0; bit < TMK_MARK_COUNT; bit++)
        if (legend->marks >> bit & 1)
            tmk_put_format(text, "%s%c %s", text->size ? "; " : "Marks: ", mark_symbols[bit],
                           mark_meanings[bit]);
    tmk_put_repeated(text, '.', legend->marks != 0);
    if (legend->has_coverage)
        tmk_put(text, " A percentage beside a figure is the share that was covered.");
    tmk_prose_end(prose);
}

static bool is_noted(const struct tmk_profile *profile, const char *reason)
{
    for (size_t i = 0; i < profile->notes.count; i++)
        if (strstr(profile->notes.items[i].text, reason))
            return true;
    return false;
}

static bool is_told(const struct tmk_gap *gaps, size_t at)
{
    for (size_t i = 0; i < at; i++)
        if (gaps[i].reason == gaps[at].reason && gaps[i].subject == gaps[at].subject)
            return true;
    return false;
}

/* Each reason once, with all that it applies to. */
static void tell_gaps(struct tmk_prose *prose, struct tmk_legend *legend,
                      const struct tmk_profile *profile)
{
    struct tmk_gap *gaps = legend->gaps;
    prose->out->failed |= legend->failed;
    for (size_t i = 0; i < legend->gap_count; i++)
        if (is_noted(profile, gaps[i].reason))
            gaps[i].reason = "see the note below.";
    for (size_t i = 0; i < legend->gap_count; i++) {
        size_t first = 0;
        while (gaps[first].reason != gaps[i].reason)
            first++;
        if (first < i)
            continue;
        for (size_t j = i; j < legend->gap_count; j++)
            if (gaps[j].reason == gaps[i].reason && !is_told(gaps, j)) {
                tmk_put(&prose->text, j == i ? "n/a for " : ", ");
                tmk_put_prose(&prose->text, gaps[j].subject);
            }
        tmk_put(&prose->text, ": ");
        tmk_put_prose(&prose->text, gaps[i].reason);
        tmk_prose_end(prose);
    }
}

/* `flag` 0 stands for the regions that are too short. */
static void tell_flagged(struct tmk_prose *prose, const struct tmk_view *view, unsigned flag,
                         const char *what)
{
    size_t count = 0;
    for (size_t i = 1; i < view->row_count; i++) {
        int row = view->rows[i];
        if (!(flag ? view->profile->rows[row].totals.flags & flag
                   : tmk_timing_of(view, row).too_short))
            continue;
        if (count++ < MOST_NAMED_REGIONS) {
            tmk_put(&prose->text, count == 1 ? what : ", ");
            (view->places[row].depth > 4 ? tmk_put_name : tmk_put_path)(&prose->text, view, row);
        }
    }
    if (count > MOST_NAMED_REGIONS)
        tmk_put_format(&prose->text, " and %zu more", count - MOST_NAMED_REGIONS);
    tmk_prose_end(prose);
}

static void tell_overhead(struct tmk_prose *prose, const struct tmk_view *view)
{
    struct tmk_timing total = tmk_timing_of(view, TMK_TOTAL_ROW);
    struct tmk_buffer *text = &prose->text;
    if (!(view->profile->pair_ns > 0 && total.time.max > 0))
        return;
    double share = total.overhead / total.time.max;
    tmk_put_format(text, "Markers' overhead: %.0f ns a pair, %s", view->profile->pair_ns,
                   share < 1e-4 ? "under " : "");
    tmk_put_percent(text, fmax(share, 1e-4), 2);
    tmk_put(text, " of the run.");
    tmk_prose_end(prose);
}

static void tell_ceilings(struct tmk_prose *prose, const struct tmk_legend *legend,
                          const struct tmk_profile *profile)
{
    const struct tmk_ceilings *peak = &profile->ceilings;
    const char *cpu = tmk_fact(profile, "cpu");
    struct tmk_buffer *text = &prose->text;
    if (profile->has_ceilings && legend->has_verdicts) {
        tmk_put_format(text,
                       "bound: the share reached of the nearest ceiling (a node: %.0f GFLOP/s, "
                       "%.0f GB/s from memory).",
                       peak->all_cores[TMK_CEILING_FLOPS_DP] / 1e9,
                       peak->all_cores[TMK_CEILING_MEMORY] / 1e9);
        if (peak->disturbed)
            tmk_put(text, " Other programs ran while these were measured, so they may be too low.");
        else if (legend->passes_ceiling)
            tmk_put(text, " A share well over 100% means that these ceilings do not fit this run, "
                          "or that too much work was declared.");
        if (cpu && strncmp(cpu, peak->cpu, sizeof peak->cpu - 1) != 0) {
            tmk_put(text, " These ceilings are of another CPU: ");
            tmk_put_prose(text, peak->cpu);
        }
    }
    tmk_prose_end(prose);
}

static void tell_background(struct tmk_prose *prose, const struct tmk_profile *profile)
{
    struct tmk_sampling sampling = tmk_sampling_of(profile);
    if (sampling.event) {
        tmk_put(&prose->text, "Sampled ");
        tmk_put_prose(&prose->text, sampling.event);
        tmk_put(&prose->text, ": ");
        tmk_put_counted(&prose->text, sampling.samples, "sample");
        tmk_put_format(&prose->text, ", %llu lost.", (unsigned long long)sampling.lost);
        tmk_prose_end(prose);
    }
    for (size_t i = 0; i < profile->fact_count; i++) {
        const struct tmk_fact *fact = &profile->facts[i];
        if (fact->texts.count < 2 ||
            (strcmp(fact->key, "cpu") != 0 && strcmp(fact->key, "events") != 0))
            continue;
        tmk_put_format(&prose->text, "Ranks differ in %s: ", fact->key);
        for (size_t j = 0; j < fact->texts.count; j++) {
            tmk_put(&prose->text, j ? "; " : "");
            tmk_put_prose(&prose->text, fact->texts.items[j].text);
        }
        tmk_prose_end(prose);
    }
    for (size_t i = 0; i < profile->notes.count; i++) {
        tmk_put(&prose->text, "Note: ");
        tmk_put_prose(&prose->text, profile->notes.items[i].text);
        tmk_prose_end(prose);
    }
}

void tmk_tell_legend(struct tmk_prose *prose, struct tmk_legend *legend,
                     const struct tmk_view *view)
{
    tmk_tell_sources(prose, legend);
    if (legend->has_efficiencies)
        tmk_put(
            &prose->text,
            "POP efficiencies, where useful time is time outside MPI: load balance = mean / max "
            "useful; "
            "comm = max useful / elapsed; parallel = their product. The busiest rank has the most "
            "useful time.");
    tmk_prose_end(prose);
    tell_ceilings(prose, legend, view->profile);
    tell_overhead(prose, view);
    tell_flagged(prose, view, 0, "* Too short to trust, since markers cost over 10% of the time: ");
    tell_flagged(prose, view, TMK_ROW_LEFT_OPEN, "! Left open, and counted up to the end: ");
    tell_flagged(prose, view, TMK_ROW_UNMATCHED_END, "! An end with no begin: ");
    tell_flagged(prose, view, TMK_ROW_OVERLAPPED, "! Overlapped, not nested: ");
    tell_flagged(prose, view, TMK_ROW_REENTERED, "! Re-entered while open; time is counted once: ");
    tell_gaps(prose, legend, view->profile);
    tell_background(prose, view->profile);
}
