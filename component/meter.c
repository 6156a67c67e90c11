#include "component/meter.h"

#include "component/clock.h"

#include <stdlib.h>
#include <string.h>

enum { ARRAYS = 4 };

struct tmk_meter *tmk_meter_open(const struct tmk_plan *plan, struct tmk_target target)
{
    size_t width = tmk_plan_width(plan);
    struct tmk_meter *meter = calloc(1, sizeof *meter + ARRAYS * width * sizeof(uint64_t));
    struct tmk_reader *reader = meter ? tmk_reader_open(plan, target) : nullptr;
    if (!reader) {
        free(meter);
        return nullptr;
    }
    uint64_t *words = (uint64_t *)(meter + 1);
    *meter = (struct tmk_meter){
        plan, reader, 0, 0, words, words + width, words + 2 * width, words + 3 * width};
    tmk_meter_advance(meter, true, false);
    return meter;
}

void tmk_meter_close(struct tmk_meter *meter, bool forked)
{
    if (meter)
        (forked ? tmk_reader_abandon : tmk_reader_close)(meter->reader);
    free(meter);
}

void tmk_meter_advance(struct tmk_meter *meter, bool on_opening_thread, bool add)
{
    const uint64_t *words = on_opening_thread ? meter->reading : meter->peeked;
    if (on_opening_thread)
        tmk_reader_read(meter->reader, tmk_clock_now(), TMK_PLACE_OUTSIDE, meter->reading);
    else
        tmk_reader_peek(meter->reader, meter->peeked);
    for (size_t i = 0, width = tmk_plan_width(meter->plan); i < width; i++) {
        if (words[i] < meter->last[i]) /* the owner's clock may lag a peek by nanoseconds */
            continue;
        meter->totals[i] += add ? words[i] - meter->last[i] : 0;
        meter->last[i] = words[i];
    }
    uint64_t now = tmk_monotonic_ns();
    meter->ns += add ? now - meter->last_ns : 0;
    meter->last_ns = now;
}

void tmk_meter_clear(struct tmk_meter *meter)
{
    memset(meter->totals, 0, tmk_plan_width(meter->plan) * sizeof *meter->totals);
    meter->ns = 0;
}

struct tmk_figure tmk_figure_ratio(struct tmk_figure above, struct tmk_figure below, double factor)
{
    enum { BOUNDS = TMK_DOUBT_LOWER_BOUND | TMK_DOUBT_UPPER_BOUND };
    if (above.reason || below.reason)
        return above.reason ? above : below;
    if (below.value == 0)
        return (struct tmk_figure){.reason = "the divisor is 0"};
    above.value *= factor / below.value;
    above.doubts |= below.doubts;
    if (below.doubts & BOUNDS)
        above.doubts = (above.doubts & ~BOUNDS) | TMK_DOUBT_ESTIMATE;
    return above;
}

static int rank_of(const struct tmk_metric *metric)
{
    return !strcmp(metric->origin, "instrumented") ? 2 : !strcmp(metric->origin, "core-estimate");
}

/* A plan's ratios are of sums, so this recurses once. */
static struct tmk_figure best_figure(const struct tmk_meter *meter, const char *name, bool ratios,
                                     const struct tmk_metric **chosen)
{
    struct tmk_figure best = {.reason = "it is not among the events that are counted"};
    const struct tmk_metric *operand;
    *chosen = nullptr;
    if (!strcmp(name, "seconds"))
        return (struct tmk_figure){.value = (double)meter->ns / 1e9};
    for (size_t i = 0; i < tmk_plan_metric_count(meter->plan); i++) {
        const struct tmk_metric *metric = tmk_plan_metric(meter->plan, i);
        if (strcmp(metric->name, name) != 0)
            continue;
        struct tmk_figure figure =
            ratios && metric->numerator && !metric->reason
                ? tmk_figure_ratio(best_figure(meter, metric->numerator, false, &operand),
                                   best_figure(meter, metric->denominator, false, &operand),
                                   metric->factor)
                : tmk_meter_total(meter, i);
        bool alike = !figure.reason == !best.reason;
        if (!*chosen || (alike ? rank_of(metric) < rank_of(*chosen) : !figure.reason)) {
            best = figure;
            *chosen = metric;
        }
    }
    return best;
}

struct tmk_figure tmk_meter_figure(const struct tmk_meter *meter, const char *name,
                                   const struct tmk_metric **metric)
{
    const struct tmk_metric *unwanted;
    return best_figure(meter, name, true, metric ? metric : &unwanted);
}
