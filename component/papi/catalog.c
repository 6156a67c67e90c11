#include "component/papi/catalog.h"

#include "component/count_of.h"
#include "component/papi/claim.h"
#include "component/pool.h"
#include "component/source.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { NAME_SIZE = 512, NO_QUALIFIER = -1 };

/* Sums that mean the same on every CPU. Estimates from other origins are not offered under these
 * names, since PAPI has no way to mark a value. */
static const struct sum {
    const char *name, *metric, *origin, *unit, *description;
} sums[] = {
    {"FLOPS", "flops", "hardware", "flops", "Floating-point operations of any precision"},
    {"FLOPS_DP", "flops_dp", "hardware", "flops", "Double-precision floating-point operations"},
    {"FLOPS_SP", "flops_sp", "hardware", "flops", "Single-precision floating-point operations"},
    {"FLOPS_VECTOR", "flops_vector", "hardware", "flops", "FLOPs done by vector instructions"},
    {"MEM_BYTES", "bytes", "uncore", "bytes", "Traffic of the node's memory controllers"},
    {"MEM_READ_BYTES", "bytes_read", "uncore", "bytes", "Reads of the node's memory controllers"},
    {"MEM_WRITE_BYTES", "bytes_written", "uncore", "bytes",
     "Writes of the node's memory controllers"},
    {"ENERGY_PACKAGE", "energy_package", "uncore", "nJ", "Energy used by the node's processors"},
    {"ENERGY_DRAM", "energy_dram", "uncore", "nJ", "Energy used by the node's memory"}};

static const struct {
    const char *suffix, *description;
} qualifiers[] = {{":socket=0", "Only this socket, numbered from 0; the default is all"},
                  {":box=0", "Only this box of its kind, numbered from 0; the default is all"}};

struct entry {
    struct tallymark_event shown;
    const struct sum *sum;
    const char *spelling; /* for tmk_plan_new; of a sum, only its qualifiers */
    bool is_defined;
    const char *reason;
    struct tmk_papi_definition definition;
    int plain_code, qualifier; /* set in those that exist to document a qualifier */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct tmk_pool pool;
static struct entry **entries;
static int entry_count, listed_count;
static thread_local char last_reason[2 * TMK_REASON_SIZE];

int tmk_papi_fail(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_reason, sizeof last_reason, format, arguments);
    va_end(arguments);
    return status;
}

const char *tmk_papi_last_reason(void) { return last_reason; }

static int add(struct entry entry)
{
    static int capacity;
    struct entry **grown = entries, *kept = tmk_pool_take(&pool, sizeof *kept);
    if (entry_count == capacity &&
        (grown = reallocarray(entries, 2 * capacity + 64, sizeof *grown)))
        capacity = 2 * capacity + 64;
    if (grown)
        entries = grown;
    if (!grown || !kept)
        return tmk_papi_fail(TALLYMARK_NO_MEMORY, "there is no memory for another event");
    *kept = entry;
    entries[entry_count] = kept;
    return entry_count++;
}

static int code_of(const char *name, size_t length, int among)
{
    for (int code = 0; code < among; code++)
        if (strncasecmp(entries[code]->shown.name, name, length) == 0 &&
            !entries[code]->shown.name[length])
            return code;
    return TALLYMARK_NO_EVENT;
}

/* PAPI's counts are whole numbers, so large units give way to small ones. */
static const char *whole_unit(const char *unit, double *factor)
{
    static const struct {
        const char *from, *to;
        double factor;
    } conversions[] = {{"", "events", 1},     {"B", "bytes", 1},   {"MiB", "bytes", 1 << 20},
                       {"joules", "nJ", 1e9}, {"J", "nJ", 1e9},    {"seconds", "ns", 1e9},
                       {"s", "ns", 1e9},      {"msec", "ns", 1e6}, {"KiB", "bytes", 1 << 10}};
    for (size_t i = 0; i < TMK_COUNT_OF(conversions); i++) {
        if (strcasecmp(unit, conversions[i].from) == 0) {
            *factor = conversions[i].factor;
            return conversions[i].to;
        }
    }
    *factor = 1;
    return tmk_intern(unit);
}

/* page-faults becomes PAGE_FAULTS, and uncore_imc/cas_count_read/ UNCORE_IMC_CAS_COUNT_READ. */
static void papi_name(const char *event, char name[NAME_SIZE])
{
    size_t length = 0;
    for (; *event && length < NAME_SIZE - 1; event++) {
        char letter = *event >= 'a' && *event <= 'z' ? *event - 'a' + 'A' : *event;
        if (letter == ':' && event[1] == ':')
            letter = '_', event++;
        if (letter != '/' || event[1])
            name[length++] = strchr("-/", letter) ? '_' : letter;
    }
    name[length] = '\0';
}

static void add_listed(void *, const char *event, const char *unit, const char *description)
{
    char name[NAME_SIZE];
    double factor;
    papi_name(event, name);
    if (code_of(name, strlen(name), entry_count) < 0)
        add((struct entry){.shown = {tmk_pool_print(&pool, "%s", name), whole_unit(unit, &factor),
                                     tmk_pool_print(&pool, "%s%s(%s)", description,
                                                    *description ? " " : "", event)},
                           .spelling = tmk_pool_print(&pool, "%s", event),
                           .qualifier = NO_QUALIFIER});
}

static void enter(void)
{
    pthread_mutex_lock(&lock);
    if (listed_count > 0)
        return;
    for (const struct sum *sum = sums; sum != sums + TMK_COUNT_OF(sums); sum++)
        add((struct entry){.shown = {sum->name, sum->unit, sum->description},
                           .sum = sum,
                           .spelling = "",
                           .qualifier = NO_QUALIFIER});
    tmk_list_events(add_listed, nullptr);
    listed_count = entry_count;
}

static int leave(int result)
{
    pthread_mutex_unlock(&lock);
    return result;
}

struct tmk_plan *tmk_papi_plan(const char *events)
{
    return tmk_plan_new(events, TMK_PLAN_TOTALS, nullptr, nullptr);
}

static const struct tmk_metric *metric_of(const struct tmk_plan *plan, const struct sum *sum)
{
    size_t count = tmk_plan_metric_count(plan);
    for (size_t i = 0; i < count; i++) {
        const struct tmk_metric *metric = tmk_plan_metric(plan, i);
        if (sum ? !strcmp(metric->name, sum->metric) && !strcmp(metric->origin, sum->origin)
                : count == 1 && (metric->reason || metric->term_count > 0))
            return metric;
    }
    return nullptr;
}

static const char *caveat(unsigned doubts)
{
    return doubts & TMK_DOUBT_ESTIMATE      ? " On this CPU it is an estimate."
           : doubts & TMK_DOUBT_LOWER_BOUND ? " On this CPU it is a lower bound."
           : doubts & TMK_DOUBT_UPPER_BOUND ? " On this CPU it is an upper bound."
                                            : "";
}

static void take_terms(struct entry *entry, const struct tmk_plan *plan,
                       const struct tmk_metric *metric)
{
    double factor;
    const char *unit = whole_unit(metric->unit, &factor);
    struct tmk_papi_term *terms = tmk_pool_take(&pool, metric->term_count * sizeof *terms);
    if (!terms) {
        entry->reason = "there is no memory for it";
        return;
    }
    for (size_t i = 0; i < metric->term_count; i++) {
        terms[i].event =
            tmk_pool_print(&pool, "%s%s", tmk_plan_counter(plan, metric->terms[i].counter)->event,
                           entry->sum ? entry->spelling : "");
        terms[i].weight = metric->terms[i].weight * factor;
    }
    entry->definition = (struct tmk_papi_definition){terms, metric->term_count};
    if (entry->sum)
        entry->shown.description = tmk_pool_print(&pool, "%s.%s %s", entry->sum->description,
                                                  caveat(metric->doubts), metric->definition);
    else if (!entry->shown.description)
        entry->shown = (struct tallymark_event){
            entry->shown.name, unit,
            tmk_pool_print(&pool, "%s%s", metric->description, caveat(metric->doubts))};
}

/* Asks a plan what the entry stands for. */
static void define(struct entry *entry)
{
    if (entry->is_defined)
        return;
    char metric_alone[NAME_SIZE];
    if (entry->sum)
        snprintf(metric_alone, sizeof metric_alone, "%s:%s", entry->sum->metric,
                 entry->sum->origin);
    struct tmk_plan *plan = tmk_papi_plan(entry->sum ? metric_alone : entry->spelling);
    const struct tmk_metric *metric = plan ? metric_of(plan, entry->sum) : nullptr;
    entry->is_defined = true;
    if (!metric)
        entry->reason = entry->sum ? "this CPU has no events for it" : "it is not a single event";
    else if (metric->reason)
        entry->reason = tmk_intern(metric->reason);
    else
        take_terms(entry, plan, metric);
    if (entry->sum && entry->reason)
        entry->shown.description = tmk_pool_print(&pool, "%s. Not available here: %s",
                                                  entry->sum->description, entry->reason);
    tmk_plan_free(plan);
}

/* A sum's qualifiers are passed to each of its terms, which must all take them. */
static const char *refusal(struct entry *entry)
{
    define(entry);
    for (size_t i = 0; entry->sum && i < entry->definition.count; i++) {
        struct entry term = {.spelling = entry->definition.terms[i].event};
        define(&term);
        if (term.reason)
            return term.reason;
    }
    return entry->reason;
}

static int find(const char *name)
{
    size_t length = strlen(name);
    int code = length < NAME_SIZE ? code_of(name, length, entry_count) : TALLYMARK_NO_EVENT;
    if (code >= 0)
        return code;
    if (length >= NAME_SIZE || tmk_is_papi_event(name) || !name[strspn(name, " \t\r\n,")])
        return tmk_papi_fail(TALLYMARK_NO_EVENT, "that is not the name of an event");

    /* The longest listed name that it starts with; the rest are qualifiers. */
    for (const char *end; code < 0 && (end = memrchr(name, ':', length));)
        code = code_of(name, length = (size_t)(end - name), listed_count);
    char spelling[2 * NAME_SIZE];
    snprintf(spelling, sizeof spelling, "%s%s", code < 0 ? name : entries[code]->spelling,
             code < 0 ? "" : name + length);
    struct entry entry = {.spelling = spelling, .qualifier = NO_QUALIFIER};
    if (code >= 0 && (entry.sum = entries[code]->sum))
        entry.shown.unit = entry.sum->unit;
    const char *reason = refusal(&entry);
    if (reason)
        return tmk_papi_fail(TALLYMARK_NO_EVENT, "%s: %s", name, reason);
    entry.shown.name = tmk_pool_print(&pool, "%s", name);
    entry.spelling = tmk_pool_print(&pool, "%s", spelling);
    return add(entry);
}

/* perf has more names than are listed, such as cpu-cycles beside cycles. */
static int find_in_either_spelling(const char *name)
{
    char dashed[NAME_SIZE];
    size_t length = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
    int code = find(name);
    if (code >= 0 || name[length] || length >= NAME_SIZE || tmk_is_papi_event(name))
        return code;
    for (size_t i = 0; i < length; i++)
        dashed[i] = name[i] == '_' ? '-' : name[i] - 'A' + 'a';
    dashed[length] = '\0';
    return find(dashed);
}

static bool is_code(int code) { return code >= 0 && code < entry_count; }

int tmk_papi_count_events(void)
{
    enter();
    return leave(listed_count);
}

int tmk_papi_find_event(const char *name)
{
    enter();
    return leave(find_in_either_spelling(name));
}

int tmk_papi_describe_event(int code, struct tallymark_event *event)
{
    enter();
    if (!is_code(code))
        return leave(TALLYMARK_NO_EVENT);
    if (entries[code]->sum)
        define(entries[code]);
    *event = entries[code]->shown;
    return leave(TALLYMARK_OK);
}

static bool counts_in_boxes(struct entry *entry)
{
    if (!entry->sum)
        return strstr(entry->spelling, "uncore") || strchr(entry->spelling, '/');
    return strcmp(entry->sum->origin, "uncore") == 0;
}

int tmk_papi_next_qualifier(int code)
{
    enter();
    if (!is_code(code))
        return leave(TALLYMARK_NO_EVENT);
    int plain = entries[code]->qualifier == NO_QUALIFIER ? code : entries[code]->plain_code;
    int next = entries[code]->qualifier + 1;
    for (; plain < listed_count && counts_in_boxes(entries[plain]) &&
           next < (int)TMK_COUNT_OF(qualifiers);
         next++) {
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "%s%s", entries[plain]->shown.name, qualifiers[next].suffix);
        int found = find(name);
        if (found < 0)
            continue;
        struct entry *entry = entries[found];
        /* papi_native_avail shows what follows "masks:". */
        if (entry->qualifier == NO_QUALIFIER)
            entry->shown.description = tmk_pool_print(
                &pool, "%.800s, masks:%s", entry->shown.description, qualifiers[next].description);
        entry->plain_code = plain;
        entry->qualifier = next;
        return leave(found);
    }
    return leave(TALLYMARK_NO_EVENT);
}

int tmk_papi_define_event(int code, struct tmk_papi_definition *definition)
{
    enter();
    if (!is_code(code))
        return leave(tmk_papi_fail(TALLYMARK_NO_EVENT, "no event has the code %d", code));
    struct entry *entry = entries[code];
    define(entry);
    *definition = entry->definition;
    if (entry->reason)
        return leave(tmk_papi_fail(TALLYMARK_NO_EVENT, "%s: %s", entry->shown.name, entry->reason));
    return leave(TALLYMARK_OK);
}
