/* `tallymark list`: the groups, metrics and events that TALLYMARK_EVENTS takes here. */
#include "component/groups/catalog.h"
#include "component/source.h"
#include "report/text.h"
#include "tools/cli.h"
#include "tools/command.h"

#include <stdlib.h>
#include <strings.h>

enum { NAME_WIDTH = 28 };

struct listing {
    const char *program, *word; /* only lines that hold the word are shown, unless it is null */
    const char *heading;        /* still to be written, before the next line */
    size_t width;
    struct tmk_buffer out;
    struct tmk_catalog catalog;
};

static void put_line(struct listing *listing, const char *name, const char *text)
{
    if (listing->word && !strcasestr(name, listing->word) && !strcasestr(text, listing->word))
        return;
    if (listing->heading)
        tmk_put_format(&listing->out, "%s%s\n", listing->out.size ? "\n" : "", listing->heading);
    listing->heading = nullptr;
    struct tmk_buffer line = {};
    tmk_put(&line, "  ");
    tmk_put_prose(&line, name);
    tmk_put_repeated(&line, ' ', !*text ? 0 : line.size < NAME_WIDTH ? NAME_WIDTH - line.size : 2);
    tmk_put_prose(&line, text);
    tmk_put_paragraph(&listing->out, &line, listing->width, NAME_WIDTH);
    free(line.bytes);
}

static const char *with_unit(struct listing *listing, const char *text, const char *unit)
{
    return *unit ? tmk_pool_print(&listing->catalog.pool, "%s [%s]", text, unit) : text;
}

static void put_event(void *listing, const char *event, const char *unit, const char *description)
{
    put_line(listing, event, with_unit(listing, description ? description : "", unit));
}

static const char *about(const struct listing *listing, const char *group)
{
    const struct tmk_entry *entry = tmk_catalog_entry(&listing->catalog, TMK_ENTRY_ABOUT, group);
    return entry ? entry->text : "";
}

/* Instrumented counts depend on how a program was built, not on this machine. */
static bool counts_something(const char *events)
{
    struct tmk_plan *plan = tmk_plan_new(events, TMK_PLAN_TOTALS, nullptr, nullptr);
    bool counts = false, only_instrumented = true;
    for (size_t i = 0; plan && i < tmk_plan_metric_count(plan); i++) {
        const struct tmk_metric *metric = tmk_plan_metric(plan, i);
        if (strcmp(metric->origin, "instrumented") != 0) {
            only_instrumented = false;
            counts = counts || !metric->reason;
        }
    }
    tmk_plan_free(plan);
    return counts || only_instrumented;
}

static void put_choice(struct listing *listing, const char *name, const char *events,
                       const char *text)
{
    put_line(listing, name,
             tmk_pool_print(&listing->catalog.pool, "%s%s",
                            counts_something(events) ? "" : "(n/a) ", text));
}

static bool is_first_of_its_name(const struct tmk_catalog *catalog,
                                 const struct tmk_definition *definition)
{
    const struct tmk_definition *first = catalog->definitions;
    while (strcmp(first->metric.name, definition->metric.name) != 0)
        first = first->next;
    return first == definition;
}

/* The most general definition of a metric describes it best. */
static const char *describe(struct listing *listing, const struct tmk_definition *first)
{
    const struct tmk_definition *general = first;
    for (const struct tmk_definition *other = first; other; other = other->next)
        if (!strcmp(other->metric.name, first->metric.name) && *other->metric.description &&
            (other->rank > general->rank || !*general->metric.description))
            general = other;
    return with_unit(listing, general->metric.description, general->metric.unit);
}

static void put_everything(struct listing *listing)
{
    struct tmk_catalog *catalog = &listing->catalog;
    listing->heading = "Groups (tallymark list NAME shows one, and why it is n/a)";
    for (const struct tmk_entry *entry = catalog->entries; entry; entry = entry->next)
        if (entry == tmk_catalog_entry(catalog, TMK_ENTRY_MEMBER, entry->name))
            put_choice(listing, entry->name, entry->name, about(listing, entry->name));
    listing->heading = "Metrics";
    for (const struct tmk_definition *known = catalog->definitions; known; known = known->next)
        if (is_first_of_its_name(catalog, known))
            put_choice(listing, known->metric.name,
                       tmk_pool_print(&catalog->pool, "%s:*", known->metric.name),
                       describe(listing, known));
    listing->heading = "Aliases";
    for (const struct tmk_entry *entry = catalog->entries; entry; entry = entry->next)
        if (entry->kind == TMK_ENTRY_ALIAS)
            put_line(listing, entry->name, entry->text);
    for (const struct tmk_source *const *source = tmk_sources(); *source; source++) {
        listing->heading = tmk_pool_print(&catalog->pool, "Events: %s", (*source)->name);
        if ((*source)->list)
            (*source)->list(put_event, listing);
    }
}

static bool is_group_or_metric(const struct tmk_catalog *catalog, const char *name)
{
    const struct tmk_definition *known = catalog->definitions;
    while (known && strcasecmp(known->metric.name, name) != 0)
        known = known->next;
    return known || tmk_catalog_entry(catalog, TMK_ENTRY_MEMBER, name);
}

static void put_definitions(struct listing *listing, const char *name)
{
    struct tmk_pool *pool = &listing->catalog.pool;
    struct tmk_plan *plan = tmk_plan_new(name, TMK_PLAN_TOTALS, nullptr, nullptr);
    const char *summary = about(listing, name);
    listing->heading = tmk_pool_print(pool, "%s%s%s", name, *summary ? ": " : "", summary);
    listing->out.failed |= !plan;
    for (size_t i = 0; plan && i < tmk_plan_metric_count(plan); i++) {
        const struct tmk_metric *metric = tmk_plan_metric(plan, i);
        put_line(listing, tmk_pool_print(pool, "%s:%s", metric->name, metric->origin),
                 with_unit(listing, metric->description, metric->unit));
        if (*metric->definition)
            put_line(listing, "", tmk_pool_print(pool, "= %s", metric->definition));
        if (metric->reason)
            put_line(listing, "", tmk_pool_print(pool, "n/a: %s", metric->reason));
    }
    tmk_plan_free(plan);
}

static void take_notice(void *context, const char *text)
{
    const struct listing *listing = context;
    tmk_complain(listing->program, "%s", text);
}

static int run(int argc, char **argv)
{
    struct listing listing = {.program = argv[0], .width = tmk_output_width()};
    if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
        tmk_complain(argv[0], "give at most one word; see %s --help", argv[0]);
        return TMK_EXIT_TROUBLE;
    }
    tmk_catalog_load(&listing.catalog, take_notice, &listing);
    if (argc == 2 && is_group_or_metric(&listing.catalog, argv[1])) {
        put_definitions(&listing, argv[1]);
    } else {
        listing.word = argv[1];
        put_everything(&listing);
    }
    bool found = listing.out.size > 0 || tmk_complain(argv[0], "nothing here matches that word");
    bool written = tmk_deliver(argv[0], &listing.out, nullptr);
    tmk_pool_free(&listing.catalog.pool);
    return !written ? TMK_EXIT_TROUBLE : !found;
}

const struct tmk_command tmk_list_command = {
    .summary = "list the groups, metrics and events that can be counted",
    .help = "Usage: tallymark list [WORD]\n"
            "List what TALLYMARK_EVENTS takes on this machine. If WORD is a group or a metric,\n"
            "show its events and weights, or why it cannot be counted. Any other WORD selects\n"
            "the lines that hold it, in any letter case; the status is 1 if there is none.\n\n"
            "Examples:\n"
            "  tallymark list\n"
            "  tallymark list roofline\n"
            "  tallymark list tlb\n",
    .run = run};
