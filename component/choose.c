/* Turns a name into metrics: chooses among a metric's definitions, and counts their events. */
#include "component/planning.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { DEEPEST_RATIO = 2 };

static const char too_many[] = "a plan holds at most 256 events and 256 metrics; count fewer";

/* One item of the event string. Its definitions are chosen to fit beside each other. */
struct choice {
    struct tmk_plan *plan;
    size_t count;
    struct tmk_candidate *taken[TMK_MAX_COUNTERS + TMK_MAX_TERMS];
};

static struct tmk_pool *pool_of(struct tmk_plan *plan) { return &plan->catalog.pool; }

struct tmk_candidate *tmk_plan_candidate(struct tmk_plan *plan, const char *event)
{
    struct tmk_candidate *candidate = plan->candidates;
    char reason[TMK_REASON_SIZE] = "";
    while (candidate && strcmp(candidate->counter.event, event) != 0)
        candidate = candidate->next;
    if (candidate)
        return candidate;
    candidate = tmk_pool_take(pool_of(plan), sizeof *candidate + strlen(event) + 1);
    if (!candidate)
        return nullptr;
    char *name = memcpy(candidate + 1, event, strlen(event));
    for (const struct tmk_source *const *source = tmk_sources();
         *source && candidate->claim == TMK_CLAIM_NOT_MINE; source++) {
        candidate->counter =
            (struct tmk_counter){.event = name, .source = *source, .unit = "", .description = ""};
        candidate->claim = (*source)->claim(name, &candidate->counter, reason);
    }
    if (candidate->claim == TMK_CLAIM_NOT_MINE)
        tmk_refuse(reason, "its event %s is not known here; see tallymark list", event);
    if (candidate->claim != TMK_CLAIM_TAKEN)
        candidate->reason = tmk_pool_print(pool_of(plan), "%s", reason);
    candidate->next = plan->candidates;
    plan->candidates = candidate;
    return candidate;
}

bool tmk_candidates_fit(struct tmk_candidate *const *candidates, size_t count)
{
    for (const struct tmk_source *const *source = tmk_sources(); *source; source++) {
        const struct tmk_counter *own[TMK_MAX_COUNTERS + TMK_MAX_TERMS];
        size_t own_count = 0;
        for (size_t i = 0; i < count; i++)
            if (candidates[i]->counter.source == *source)
                own[own_count++] = &candidates[i]->counter;
        if (own_count > 0 && (*source)->fits && !(*source)->fits(own, own_count))
            return false;
    }
    return true;
}

static const char *refusal_of(struct tmk_plan *plan, const char *event)
{
    const struct tmk_candidate *candidate = tmk_plan_candidate(plan, event);
    return candidate ? candidate->reason : "out of memory";
}

static const char *obstacle(struct tmk_plan *plan, const struct tmk_definition *definition)
{
    const char *reason = definition->needs ? refusal_of(plan, definition->needs) : nullptr;
    for (const struct tmk_written_term *term = definition->terms; term && !reason;
         term = term->next)
        reason = refusal_of(plan, term->event);
    return reason ? reason : definition->metric.reason;
}

/* The event as other sources can count it, or null. */
static const struct tmk_written_term *equivalent(struct tmk_plan *plan, const char *event)
{
    const struct tmk_candidate *candidate = tmk_plan_candidate(plan, event);
    if (!candidate || candidate->claim == TMK_CLAIM_NOT_MINE || !candidate->counter.source->restate)
        return nullptr;
    struct tmk_written_term *terms =
        candidate->counter.source->restate(&candidate->counter, pool_of(plan));
    return obstacle(plan, &(struct tmk_definition){.terms = terms}) ? nullptr : terms;
}

/* The definition with each term replaced by its equivalent, where it has one. */
static const struct tmk_definition *restated(struct tmk_plan *plan,
                                             const struct tmk_definition *written)
{
    struct tmk_written_term terms[TMK_MAX_TERMS];
    size_t count = 0;
    bool differs = false;
    for (const struct tmk_written_term *term = written->terms; term; term = term->next) {
        const struct tmk_written_term itself = {.weight = 1, .event = term->event},
                                      *part = equivalent(plan, term->event);
        differs = differs || part;
        for (part = part ? part : &itself; part; part = part->next) {
            if (count == TMK_MAX_TERMS)
                return written;
            terms[count++] =
                (struct tmk_written_term){nullptr, term->weight * part->weight, part->event};
        }
    }
    struct tmk_definition *copy =
        differs ? tmk_pool_take(pool_of(plan), sizeof *copy + count * sizeof *terms) : nullptr;
    if (!copy)
        return written;
    *copy = *written;
    copy->metric.term_count = count;
    copy->terms = memcpy(copy + 1, terms, count * sizeof *terms);
    for (size_t i = 1; i < count; i++)
        copy->terms[i - 1].next = &copy->terms[i];
    return copy;
}

/* Appends the events that the choice lacks, and returns its new length. */
static size_t propose(struct choice *choice, const struct tmk_definition *definition)
{
    size_t count = choice->count;
    for (const struct tmk_written_term *term = definition->terms; term; term = term->next) {
        struct tmk_candidate *candidate = tmk_plan_candidate(choice->plan, term->event);
        size_t i = 0;
        while (i < count && choice->taken[i] != candidate)
            i++;
        if (i == count)
            choice->taken[count++] = candidate;
    }
    return count;
}

static bool fits(struct choice *choice, const struct tmk_definition *definition)
{
    size_t count = propose(choice, definition);
    for (size_t i = choice->count; i < count; i++)
        if (choice->taken[i]->counter.source->fits)
            return tmk_candidates_fit(choice->taken, count);
    return true;
}

static const char *describe(struct tmk_pool *pool, const struct tmk_definition *definition)
{
    const struct tmk_metric *metric = &definition->metric;
    const char *text = "";
    if (metric->numerator)
        text = tmk_pool_print(pool, "%g * %s / %s", metric->factor, metric->numerator,
                              metric->denominator);
    for (const struct tmk_written_term *term = definition->terms; term; term = term->next)
        text = term->weight == 1
                   ? tmk_pool_print(pool, "%s%s%s", text, *text ? " + " : "", term->event)
                   : tmk_pool_print(pool, "%s%s%.10g * %s", text, *text ? " + " : "", term->weight,
                                    term->event);
    return definition->document && definition->terms
               ? tmk_pool_print(pool, "%s (%s)", text, definition->document)
               : text;
}

static void count_terms(struct choice *choice, const struct tmk_definition *definition,
                        struct tmk_metric *metric)
{
    struct tmk_plan *plan = choice->plan;
    size_t count = propose(choice, definition), added = 0, bundle = plan->counter_count;
    for (size_t i = choice->count; i < count; i++)
        added += !choice->taken[i]->counted;
    struct tmk_term *terms =
        tmk_pool_take(pool_of(plan), definition->metric.term_count * sizeof *terms);
    if (!terms || plan->counter_count + added > TMK_MAX_COUNTERS) {
        metric->reason = too_many;
        return;
    }
    choice->count = count;
    metric->terms = terms;
    for (const struct tmk_written_term *term = definition->terms; term; term = term->next) {
        struct tmk_candidate *candidate = tmk_plan_candidate(plan, term->event);
        if (!candidate->counted) {
            candidate->counted = true;
            candidate->counter.bundle = bundle;
            candidate->index = plan->counter_count;
            plan->counters[plan->counter_count++] = candidate;
        }
        terms[metric->term_count++] = (struct tmk_term){candidate->index, term->weight};
    }
}

static bool defines(const struct tmk_definition *definition, const char *name, const char *origin)
{
    return !strcasecmp(definition->metric.name, name) &&
           (!origin || !strcmp(definition->metric.origin, origin));
}

static const struct tmk_definition *next_definition(const struct tmk_definition *definition,
                                                    const char *name, const char *origin)
{
    while (definition && !defines(definition, name, origin))
        definition = definition->next;
    return definition;
}

/* Null when the plan is full. */
static struct tmk_planned_metric *find_or_add(struct tmk_plan *plan, const char *name,
                                              const char *origin)
{
    struct tmk_planned_metric *planned = plan->metrics, *end = planned + plan->metric_count;
    while (planned < end &&
           (strcmp(planned->metric.name, name) != 0 || strcmp(planned->metric.origin, origin) != 0))
        planned++;
    if (planned == plan->metrics + TMK_MAX_METRICS)
        return nullptr;
    if (planned == end) {
        plan->metric_count++;
        planned->metric = (struct tmk_metric){.name = name, .origin = origin};
        planned->left_out = planned->quiet = true;
    }
    return planned;
}

/* A definition may leave its unit and description to a later one of the same metric. */
static void label(struct tmk_plan *plan, const struct tmk_definition *chosen,
                  struct tmk_metric *metric)
{
    const struct tmk_metric *written = &chosen->metric;
    *metric = (struct tmk_metric){.name = metric->name,
                                  .origin = metric->origin,
                                  .unit = written->unit,
                                  .description = written->description,
                                  .definition = describe(pool_of(plan), chosen),
                                  .doubts = written->doubts,
                                  .numerator = written->numerator,
                                  .denominator = written->denominator,
                                  .factor = written->factor};
    for (const struct tmk_definition *other = chosen;
         (other = next_definition(other->next, written->name, written->origin));) {
        if (other->rank == chosen->rank)
            continue;
        metric->unit = *metric->unit ? metric->unit : other->metric.unit;
        metric->description =
            *metric->description ? metric->description : other->metric.description;
    }
}

static void repeat_for_socket(struct choice *choice, const struct tmk_definition *definition,
                              const struct tmk_metric *whole, int socket)
{
    struct tmk_pool *pool = pool_of(choice->plan);
    struct tmk_written_term terms[TMK_MAX_TERMS], *copy = terms;
    struct tmk_definition part = *definition;
    struct tmk_planned_metric *planned = find_or_add(
        choice->plan, tmk_pool_print(pool, "%s@%d", whole->name, socket), whole->origin);
    if (!planned)
        return;
    for (const struct tmk_written_term *term = definition->terms; term; term = term->next, copy++)
        *copy =
            (struct tmk_written_term){term->next ? copy + 1 : nullptr, term->weight,
                                      tmk_pool_print(pool, "%s:socket=%d", term->event, socket)};
    part.terms = copy > terms ? terms : nullptr;
    planned->left_out = false;
    label(choice->plan, &part, &planned->metric);
    planned->metric.reason = obstacle(choice->plan, &part);
    if (!planned->metric.reason)
        count_terms(choice, &part, &planned->metric);
}

static void add_metric(struct choice *choice, const struct tmk_entry *member, int depth);

/* Returns why the ratio's operand is not measured, or null. */
static const char *add_operand(struct choice *choice, const char *name, bool optional, int depth,
                               bool *left_out)
{
    struct tmk_plan *plan = choice->plan;
    const char *reason = nullptr;
    if (!strcmp(name, "seconds"))
        return nullptr;
    if (depth < DEEPEST_RATIO)
        add_metric(choice, &(struct tmk_entry){.text = name, .optional = optional}, depth + 1);
    for (size_t i = 0; i < plan->metric_count; i++) {
        const struct tmk_planned_metric *planned = &plan->metrics[i];
        if (strcmp(planned->metric.name, name) != 0 || planned->metric.numerator)
            continue;
        if (!planned->metric.reason)
            return nullptr;
        *left_out = *left_out || planned->left_out;
        reason = reason ? reason : planned->metric.reason;
    }
    return reason
               ? reason
               : tmk_pool_print(pool_of(plan), "no group file defines %s as a sum of events", name);
}

/* Takes the first definition that fits, or else the first that can be counted at all. */
static void realise(struct choice *choice, const struct tmk_definition *first, bool optional,
                    int depth, struct tmk_planned_metric *planned)
{
    struct tmk_plan *plan = choice->plan;
    struct tmk_metric *metric = &planned->metric;
    const struct tmk_definition *countable = nullptr, *fitting = nullptr;
    for (const struct tmk_definition *definition = first; definition && !fitting;
         definition = next_definition(definition->next, first->metric.name, first->metric.origin)) {
        definition = restated(plan, definition);
        bool possible = !obstacle(plan, definition);
        countable = countable || !possible ? countable : definition;
        fitting = possible && fits(choice, definition) ? definition : nullptr;
    }
    const struct tmk_definition *chosen = fitting ? fitting : countable ? countable : first;
    label(plan, chosen, metric);
    planned->left_out = countable && !fitting && optional;
    if (!countable) {
        metric->reason = obstacle(plan, first);
    } else if (planned->left_out) {
        metric->reason = tmk_pool_print(pool_of(plan),
                                        "no hardware counter is free for it; add %s to "
                                        "TALLYMARK_EVENTS to count it by multiplexing",
                                        metric->name);
    } else if (metric->numerator) {
        metric->reason =
            add_operand(choice, metric->numerator, optional, depth, &planned->left_out);
        if (!metric->reason)
            metric->reason =
                add_operand(choice, metric->denominator, optional, depth, &planned->left_out);
    } else {
        count_terms(choice, chosen, metric);
        int sockets = chosen->per_socket ? tmk_socket_count() : 1;
        for (int socket = 0; sockets > 1 && socket < sockets; socket++)
            repeat_for_socket(choice, chosen, metric, socket);
    }
}

static void add_metric(struct choice *choice, const struct tmk_entry *member, int depth)
{
    const struct tmk_definition *all = choice->plan->catalog.definitions;
    for (const struct tmk_definition *definition = all;
         (definition = next_definition(definition, member->text, member->origin));
         definition = definition->next) {
        const struct tmk_metric *written = &definition->metric;
        if (definition != next_definition(all, written->name, written->origin))
            continue;
        struct tmk_planned_metric *planned =
            find_or_add(choice->plan, written->name, written->origin);
        if (!planned)
            return;
        planned->quiet = planned->quiet && member->optional;
        if (planned->left_out && !(member->optional && planned->metric.reason))
            realise(choice, definition, member->optional, depth, planned);
    }
}

static void add_group(struct choice *choice, const char *name)
{
    const struct tmk_catalog *catalog = &choice->plan->catalog;
    for (int optional = 0; optional <= 1; optional++)
        for (const struct tmk_entry *entry = catalog->entries; entry; entry = entry->next)
            if (entry->kind == TMK_ENTRY_MEMBER && entry->optional == optional &&
                !strcasecmp(entry->name, name))
                add_metric(choice, entry, 0);
}

/* A metric under the user's own spelling. */
static void add_named(struct choice *choice, const char *name, const struct tmk_definition *first)
{
    struct tmk_planned_metric *planned = find_or_add(choice->plan, name, "event");
    if (!planned || !planned->left_out)
        return;
    planned->quiet = false;
    realise(choice, first, false, 0, planned);
}

static bool add_event(struct choice *choice, const char *name, const char *event)
{
    const struct tmk_candidate *candidate = tmk_plan_candidate(choice->plan, event);
    if (!candidate || candidate->claim == TMK_CLAIM_NOT_MINE)
        return false;
    const struct tmk_counter *counter = &candidate->counter;
    struct tmk_written_term term = {.weight = 1, .event = counter->event};
    struct tmk_definition definition = {.metric = {.name = name,
                                                   .origin = "event",
                                                   .unit = counter->unit,
                                                   .description = counter->description,
                                                   .term_count = 1},
                                        .terms = &term};
    add_named(choice, name, &definition);
    return true;
}

/* cycles is a metric that is just the event of that name. */
static bool is_own_event(const struct tmk_definition *definition)
{
    return definition->terms && !definition->terms->next &&
           !strcmp(definition->terms->event, definition->metric.name);
}

/* METRIC, METRIC:ORIGIN, or METRIC:* where a group has the same name. */
static bool add_by_metric_name(struct choice *choice, const char *item)
{
    const char *colon = strchrnul(item, ':');
    struct tmk_entry member = {
        .text = tmk_pool_print(pool_of(choice->plan), "%.*s", (int)(colon - item), item),
        .origin = *colon && strcmp(colon, ":*") != 0 ? colon + 1 : nullptr};
    const struct tmk_definition *first =
        next_definition(choice->plan->catalog.definitions, member.text, member.origin);
    if (!first || (!*colon && is_own_event(first)))
        return false;
    add_metric(choice, &member, 0);
    return true;
}

/* An alias gives way to a source that can count the name itself. */
static bool add_alias(struct choice *choice, const char *name)
{
    const struct tmk_catalog *catalog = &choice->plan->catalog;
    const struct tmk_entry *alias = tmk_catalog_entry(catalog, TMK_ENTRY_ALIAS, name);
    if (!alias || !refusal_of(choice->plan, name))
        return false;
    const struct tmk_definition *first =
        next_definition(catalog->definitions, alias->text, nullptr);
    if (!first)
        return add_event(choice, name, alias->text);
    add_named(choice, name, first);
    return true;
}

bool tmk_plan_add_item(struct tmk_plan *plan, const char *name)
{
    struct choice choice = {.plan = plan};
    plan->item++;
    if (!tmk_catalog_entry(&plan->catalog, TMK_ENTRY_MEMBER, name))
        return add_alias(&choice, name) || add_by_metric_name(&choice, name) ||
               add_event(&choice, name, name);
    add_group(&choice, name);
    return true;
}
