/* Reads an event string, lays its counters out, and tells the user what will be missing. */
#include "component/planning.h"

#include "component/clock.h"
#include "component/perf/names.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_ITEM = 400, MOST_SUGGESTIONS = 16 };

struct teller {
    tmk_notice_fn *notice;
    void *context;
    size_t suggestions;
    bool missed[TMK_MAX_METRICS]; /* asked for, and still to be mentioned */
};

/* Event strings and group files are the user's text; a notice stays one harmless line. */
static void tell(void *context, const char *text)
{
    const struct teller *teller = context;
    char *line = teller->notice ? strdup(text) : nullptr;
    if (!line)
        return;
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f)
            *c = '?';
    teller->notice(teller->context, line);
    free(line);
}

/* An event may hold commas and blanks within pmu/.../, and blanks in PAPI's COMPONENT:::NAME. */
char *tmk_next_item(char **rest)
{
    char *item = *rest + strspn(*rest, " \t\r\n{"), *end = item;
    bool has_terms = strncmp(item, "mem:", 4) != 0, within = false;
    const char *separators = ",;\n \t";
    for (; *end && (within || !strchr(separators, *end)); end++) {
        within = within != (has_terms && *end == '/');
        if (!strncmp(end, ":::", 3))
            separators = ",;\n";
    }
    *rest = *end ? end + 1 : nullptr;
    *end = '\0';
    item = tmk_trim(item);
    end = strchr(item, '\0');
    if (end > item && end[-1] == '}')
        end[-1] = '\0';
    return tmk_trim(item);
}

static void offer_event(void *nearest, const char *event, const char *, const char *)
{
    tmk_nearest_offer(nearest, event);
}

static bool is_metric_and_source(const struct tmk_plan *plan, const char *name)
{
    size_t length = strcspn(name, ":");
    for (const struct tmk_definition *known = plan->catalog.definitions; known; known = known->next)
        if (!strncmp(known->metric.name, name, length) && !known->metric.name[length])
            return true;
    return false;
}

static const char *explain_unknown(struct tmk_plan *plan, const char *name, struct teller *teller)
{
    struct tmk_nearest nearest = {.word = name};
    const char *as_tracepoint = tmk_perf_explain_tracepoint(name);
    if (as_tracepoint && !is_metric_and_source(plan, name))
        return as_tracepoint;
    if (teller->suggestions++ >= MOST_SUGGESTIONS)
        return "there is no such event or group; see tallymark list";
    tmk_perf_list_generic(offer_event, &nearest);
    tmk_list_events(offer_event, &nearest);
    for (const struct tmk_entry *entry = plan->catalog.entries; entry; entry = entry->next)
        tmk_nearest_offer(&nearest, entry->name);
    for (const struct tmk_definition *known = plan->catalog.definitions; known; known = known->next)
        tmk_nearest_offer(&nearest, known->metric.name);
    return tmk_pool_print(&plan->catalog.pool,
                          "there is no such event or group; the nearest name is %s (see tallymark "
                          "list)",
                          nearest.best);
}

static void add_unknown(struct tmk_plan *plan, const char *name, struct teller *teller)
{
    for (size_t i = 0; i < plan->metric_count; i++)
        if (!strcmp(plan->metrics[i].metric.name, name))
            return;
    plan->metrics[plan->metric_count++].metric =
        (struct tmk_metric){.name = name,
                            .origin = "event",
                            .unit = "",
                            .description = "",
                            .definition = "",
                            .reason = explain_unknown(plan, name, teller)};
}

static void add_items(struct tmk_plan *plan, char *rest, struct teller *teller)
{
    while (rest) {
        char *item = tmk_next_item(&rest);
        if (!*item || !strcasecmp(item, "none"))
            continue;
        if (plan->item == 0)
            tmk_catalog_load(&plan->catalog, tell, teller);
        if (plan->metric_count == TMK_MAX_METRICS || plan->item == 4 * TMK_MAX_METRICS) {
            tell(teller, "only the first 256 events and metrics are counted; ask for fewer");
            return;
        }
        if (strlen(item) > LONGEST_ITEM)
            memcpy(item + LONGEST_ITEM - 3, "...", 4);
        if (!tmk_plan_add_item(plan, item) && plan->metric_count < TMK_MAX_METRICS)
            add_unknown(plan, item, teller);
    }
}

int tmk_plan_traffic_estimate(const struct tmk_plan *plan)
{
    for (size_t i = 0; i < plan->metric_count; i++) {
        const struct tmk_metric *metric = &plan->metrics[i].metric;
        if (!strcmp(metric->name, "bytes") && !strcmp(metric->origin, "core-estimate") &&
            !metric->reason)
            return (int)i;
    }
    return -1;
}

static bool prepare_source(struct tmk_plan *plan, const struct tmk_source *source,
                           enum tmk_plan_use use)
{
    size_t count = 0, width = 0;
    const struct tmk_counter **own =
        tmk_pool_take(&plan->catalog.pool, plan->counter_count * sizeof *own);
    for (size_t i = 0; own && i < plan->counter_count; i++) {
        struct tmk_candidate *candidate = plan->counters[i];
        if (candidate->counter.source != source)
            continue;
        candidate->part = plan->part_count;
        candidate->place = count;
        own[count++] = &candidate->counter;
    }
    if (count == 0)
        return own != nullptr;
    void *layout = source->prepare(own, count, use, &width);
    if (!layout)
        return false;
    if (source->will_follow && tmk_plan_traffic_estimate(plan) >= 0)
        source->will_follow(layout, &width);
    plan->parts[plan->part_count++] = (struct tmk_plan_part){source, layout, plan->width, width};
    plan->width += width;
    return true;
}

static void apply_refusals(struct tmk_plan *plan, struct tmk_metric *metric)
{
    for (size_t i = 0; i < metric->term_count && !metric->reason; i++) {
        const struct tmk_candidate *candidate = plan->counters[metric->terms[i].counter];
        const struct tmk_plan_part *part = &plan->parts[candidate->part];
        if (part->source->refusal)
            metric->reason = part->source->refusal(part->layout, candidate->place);
    }
}

/* Instrumented counts exist only in code that was built for them, so they excuse nothing. */
static bool is_measured_somehow(const struct tmk_plan *plan, const char *name)
{
    for (const struct tmk_planned_metric *other = plan->metrics;
         other < plan->metrics + plan->metric_count; other++)
        if (!strcmp(other->metric.name, name) && (!other->metric.reason || other->left_out) &&
            strcmp(other->metric.origin, "instrumented") != 0)
            return true;
    return false;
}

static bool is_instrumented(const struct tmk_plan *plan)
{
    for (size_t i = 0; i < plan->metric_count; i++)
        if (!plan->metrics[i].metric.reason &&
            !strcmp(plan->metrics[i].metric.origin, "instrumented"))
            return true;
    return false;
}

/* Names every missed metric that has this reason in one of its origins. */
static void tell_reason(struct tmk_plan *plan, const char *reason, struct teller *teller)
{
    struct tmk_pool *pool = &plan->catalog.pool;
    const char *names = "";
    bool of_hardware = true;
    const char *remedy = "";
    for (size_t i = 0; i < plan->metric_count; i++) {
        const struct tmk_metric *metric = &plan->metrics[i].metric;
        if (!teller->missed[i] || strcmp(metric->reason, reason) != 0)
            continue;
        if (!strcmp(metric->origin, "event") || !strcmp(metric->origin, "software"))
            of_hardware = false;
        else if (!strcmp(metric->name, "flops") && !strstr(reason, "tallymark instrument") &&
                 !is_instrumented(plan) && strcmp(tmk_cpu()->vendor, "arm") != 0)
            remedy = "; or build with tallymark instrument";
        names = tmk_pool_print(pool, "%s%s%s", names, *names ? ", " : "", metric->name);
        for (size_t j = 0; j < plan->metric_count; j++)
            if (!strcmp(plan->metrics[j].metric.name, metric->name))
                teller->missed[j] = false;
    }
    /* A group's metric may still come from instrumentation or from declared work. */
    tell(teller,
         tmk_pool_print(pool, "%s %s: %s%s", of_hardware ? "no hardware counts of" : "cannot count",
                        names, reason, remedy));
}

/* A metric that some origin measures needs no notice; its other origins keep a quiet reason. */
static void tell_what_is_missing(struct tmk_plan *plan, struct teller *teller)
{
    for (size_t i = 0; i < plan->metric_count; i++) {
        const struct tmk_planned_metric *planned = &plan->metrics[i];
        teller->missed[i] = planned->metric.reason &&
                            strcmp(planned->metric.origin, "instrumented") != 0 &&
                            !is_measured_somehow(plan, planned->metric.name);
    }
    for (size_t i = 0; i < plan->metric_count; i++)
        if (teller->missed[i] && !plan->metrics[i].quiet)
            tell_reason(plan, plan->metrics[i].metric.reason, teller);
}

static bool build(struct tmk_plan *plan, const char *events, enum tmk_plan_use use,
                  struct teller *teller)
{
    if (!events || !events[strspn(events, " \t\r\n")])
        events = "roofline";
    char *copy = tmk_pool_take(&plan->catalog.pool, strlen(events) + 1);
    if (!copy)
        return false;
    add_items(plan, memcpy(copy, events, strlen(events) + 1), teller);
    for (int follows = 0; follows <= 1; follows++)
        for (const struct tmk_source *const *source = tmk_sources(); *source; source++)
            if (((*source)->follow != nullptr) == follows && !prepare_source(plan, *source, use))
                return false;
    for (size_t i = 0; i < plan->metric_count; i++)
        apply_refusals(plan, &plan->metrics[i].metric);
    tell_what_is_missing(plan, teller);
    for (const struct tmk_plan_part *part = plan->parts; part < plan->parts + plan->part_count;
         part++)
        if (part->source->notices)
            part->source->notices(part->layout, tell, teller);
    return !plan->catalog.pool.exhausted;
}

struct tmk_plan *tmk_plan_new(const char *events, enum tmk_plan_use use, tmk_notice_fn *notice,
                              void *context)
{
    int saved_errno = errno;
    struct teller teller = {.notice = notice, .context = context};
    struct tmk_plan *plan = calloc(1, sizeof *plan);
    tmk_clock_start();
    if (plan && !build(plan, events, use, &teller)) {
        tmk_plan_free(plan);
        plan = nullptr;
    }
    errno = saved_errno;
    return plan;
}

void tmk_plan_free(struct tmk_plan *plan)
{
    if (!plan)
        return;
    for (size_t i = 0; i < plan->part_count; i++)
        if (plan->parts[i].source->release)
            plan->parts[i].source->release(plan->parts[i].layout);
    for (struct tmk_candidate *candidate = plan->candidates; candidate; candidate = candidate->next)
        free(candidate->counter.encoding);
    tmk_pool_free(&plan->catalog.pool);
    free(plan);
}

size_t tmk_plan_metric_count(const struct tmk_plan *plan) { return plan->metric_count; }

const struct tmk_metric *tmk_plan_metric(const struct tmk_plan *plan, size_t index)
{
    return &plan->metrics[index].metric;
}

size_t tmk_plan_counter_count(const struct tmk_plan *plan) { return plan->counter_count; }

const struct tmk_counter *tmk_plan_counter(const struct tmk_plan *plan, size_t index)
{
    return &plan->counters[index]->counter;
}

size_t tmk_plan_width(const struct tmk_plan *plan) { return plan->width; }

bool tmk_plan_fits(const struct tmk_plan *plan)
{
    return tmk_candidates_fit(plan->counters, plan->counter_count);
}
