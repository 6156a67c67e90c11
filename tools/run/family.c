#include "tools/run/family.h"

#include "component/meter.h"
#include "component/pool.h"
#include "component/source.h"
#include "markers/columns.h"

#include <stdlib.h>
#include <string.h>

struct counters {
    struct tmk_plan *plan;
    struct tmk_meter *meter;
};

struct tmk_family {
    struct tmk_pool pool;
    struct counters asked, clock;
    struct notice {
        struct notice *next;
        const char *text;
    } *notices, **notices_end;

    long aside_for; /* processes that count for themselves now */
    bool has_stepped_aside;
    /* CPU time of the whole family while aside, and the part of it that those processes had. */
    double clock_when_aside, missed_ns, covered_ns;
    struct tmk_value *own_totals; /* their sum for each metric; a reason until there is one */
};

static void keep_notice(void *context, const char *text)
{
    struct tmk_family *family = context;
    struct notice *notice = tmk_pool_take(&family->pool, sizeof *notice);
    if (!notice)
        return;
    notice->text = tmk_pool_print(&family->pool, "%s", text);
    *family->notices_end = notice;
    family->notices_end = &notice->next;
}

static bool open_counters(struct tmk_family *family, struct counters *counters, const char *events,
                          pid_t root)
{
    struct tmk_target target = {.kind = TMK_TARGET_FAMILY, .id = root};
    counters->plan = tmk_plan_new(events, TMK_PLAN_TOTALS, keep_notice, family);
    counters->meter = counters->plan ? tmk_meter_open(counters->plan, target) : nullptr;
    return counters->meter;
}

static void close_counters(struct counters *counters)
{
    tmk_meter_close(counters->meter, false);
    tmk_plan_free(counters->plan);
}

static bool pauses(const struct tmk_plan *plan, size_t index)
{
    const struct tmk_metric *metric = tmk_plan_metric(plan, index);
    for (size_t i = 0; !metric->reason && i < metric->term_count; i++)
        if (tmk_plan_counter(plan, metric->terms[i].counter)->source->pause)
            return true;
    return false;
}

struct tmk_family *tmk_family_open(const char *events, pid_t root)
{
    struct tmk_family *family = calloc(1, sizeof *family);
    if (!family)
        return nullptr;
    family->notices_end = &family->notices;
    bool is_open = open_counters(family, &family->asked, events, root);
    size_t count = is_open ? tmk_plan_metric_count(family->asked.plan) : 0;
    family->own_totals = tmk_pool_take(&family->pool, (count + 1) * sizeof *family->own_totals);
    is_open = is_open && family->own_totals;
    for (size_t i = 0; is_open && i < count; i++) {
        family->own_totals[i].reason = "";
        if (!family->clock.plan && pauses(family->asked.plan, i))
            is_open = open_counters(family, &family->clock, "task-clock", root);
    }
    if (is_open)
        return family;
    tmk_family_close(family);
    return nullptr;
}

void tmk_family_close(struct tmk_family *family)
{
    close_counters(&family->asked);
    close_counters(&family->clock);
    tmk_pool_free(&family->pool);
    free(family);
}

static double cpu_ns_so_far(struct tmk_family *family)
{
    tmk_meter_advance(family->clock.meter, true, true);
    return tmk_meter_total(family->clock.meter, 0).value;
}

void tmk_family_step_aside(struct tmk_family *family)
{
    if (family->aside_for++ > 0 || !family->clock.meter)
        return;
    family->has_stepped_aside = true;
    tmk_reader_pause(family->asked.meter->reader, true);
    family->clock_when_aside = cpu_ns_so_far(family);
}

static void resume(struct tmk_family *family)
{
    family->aside_for = 0;
    if (!family->clock.meter)
        return;
    family->missed_ns += cpu_ns_so_far(family) - family->clock_when_aside;
    tmk_reader_pause(family->asked.meter->reader, false);
}

static void add_value(struct tmk_value *sum, struct tmk_value more)
{
    sum->amount += more.amount;
    sum->observed += more.observed;
    sum->possible += more.possible;
    sum->marks |= more.marks;
    sum->reason = nullptr;
}

void tmk_family_step_back(struct tmk_family *family, const struct tmk_profile *process,
                          uint64_t cpu_ns)
{
    for (size_t i = 0; i < tmk_plan_metric_count(family->asked.plan); i++) {
        const struct tmk_metric *metric = tmk_plan_metric(family->asked.plan, i);
        struct tmk_value total = tmk_profile_total(process, metric->name, metric->origin);
        if (!total.reason)
            add_value(&family->own_totals[i], total);
        else
            family->own_totals[i].marks |= TMK_MARK_INCOMPLETE;
    }
    family->covered_ns += (double)cpu_ns;
    if (family->aside_for > 0 && --family->aside_for == 0)
        resume(family);
}

/* The two clocks differ a little, and a process's first and last steps are outside its own. */
static bool others_worked_meanwhile(const struct tmk_family *family)
{
    const double tolerance = 1.02, slack_ns = 2e6;
    return family->missed_ns > tolerance * family->covered_ns + slack_ns;
}

static void complete(const struct tmk_family *family, size_t index, struct tmk_value *value)
{
    const struct tmk_metric *metric = tmk_plan_metric(family->asked.plan, index);
    struct tmk_value own = family->own_totals[index];
    bool was_paused = family->has_stepped_aside && pauses(family->asked.plan, index);
    if (!own.reason && strcmp(metric->origin, "instrumented") == 0) {
        value->reason = ""; /* tmk_profile_add_process brings these along */
        return;
    }
    if (!own.reason && value->reason)
        *value = own;
    else if (!own.reason && was_paused)
        add_value(value, own);
    if (was_paused && (own.reason || others_worked_meanwhile(family)))
        value->marks |= TMK_MARK_INCOMPLETE;
}

struct tmk_profile *tmk_family_profile(struct tmk_family *family, uint64_t ns)
{
    const struct tmk_plan *plan = family->asked.plan;
    size_t count = tmk_plan_metric_count(plan);
    struct tmk_value *values = tmk_pool_take(&family->pool, (count + 1) * sizeof *values);
    struct tmk_profile *profile = values ? tmk_profile_for_plan(plan) : nullptr;
    if (!profile)
        return nullptr;
    if (family->aside_for > 0)
        resume(family);
    struct tmk_meter *meter = family->asked.meter;
    tmk_meter_advance(meter, true, true);
    tmk_evaluate_columns(plan, meter->reader, meter->totals, values);
    for (size_t i = 0; i < count; i++)
        complete(family, i, &values[i]);
    for (const struct notice *notice = family->notices; notice; notice = notice->next)
        tmk_profile_note(profile, notice->text);
    if (others_worked_meanwhile(family))
        tmk_profile_note(profile, "processes without markers worked while one with markers had the "
                                  "hardware counters, so the whole run's counts lack their part");
    tmk_profile_record(profile, (struct tmk_thread_identity){.socket = -1}, TMK_TOTAL_ROW,
                       &(struct tmk_tally){.calls = 1, .ns = ns, .values = values});
    return profile;
}
