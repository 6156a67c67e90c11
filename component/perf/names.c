#include "component/perf/names.h"

#include "component/count_of.h"
#include "component/perf/open.h"
#include "component/perf/pfm.h"

#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define TRACEPOINTS "/sys/kernel/tracing/events"
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name
#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name

static const struct generic {
    const char *name, *other_name;
    uint32_t type, config;
    const char *description;
} generics[] = {
    {"task-clock", nullptr, SOFTWARE(TASK_CLOCK), "time on a CPU, in the kernel too"},
    {"cpu-clock", nullptr, SOFTWARE(CPU_CLOCK), "the same as task-clock"},
    {"page-faults", "faults", SOFTWARE(PAGE_FAULTS), "page faults"},
    {"minor-faults", nullptr, SOFTWARE(PAGE_FAULTS_MIN), "page faults served from memory"},
    {"major-faults", nullptr, SOFTWARE(PAGE_FAULTS_MAJ), "page faults that waited for storage"},
    {"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES), "times that a thread left its CPU"},
    {"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS), "moves to another CPU"},
    {"alignment-faults", nullptr, SOFTWARE(ALIGNMENT_FAULTS), "accesses that the kernel aligned"},
    {"emulation-faults", nullptr, SOFTWARE(EMULATION_FAULTS),
     "instructions that the kernel emulated"},
    {"cycles", "cpu-cycles", HARDWARE(CPU_CYCLES), "core clock cycles"},
    {"instructions", nullptr, HARDWARE(INSTRUCTIONS), "instructions retired"},
    {"ref-cycles", nullptr, HARDWARE(REF_CPU_CYCLES), "cycles at the nominal frequency"},
    {"bus-cycles", nullptr, HARDWARE(BUS_CYCLES), "bus cycles"},
    {"cache-references", nullptr, HARDWARE(CACHE_REFERENCES),
     "accesses to a cache that varies by CPU"},
    {"cache-misses", nullptr, HARDWARE(CACHE_MISSES), "misses in that cache"},
    {"branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS), "branches"},
    {"branch-misses", nullptr, HARDWARE(BRANCH_MISSES), "mispredicted branches"},
    {"stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
     "cycles without an instruction to issue"},
    {"stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
     "cycles that waited for data or a unit"},
};

/* In the order of the kernel's enumerations. */
static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB",
                                     "iTLB",      "branch",    "node"};
static const char *const accesses[][2] = {
    {"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"}};
enum { CACHE_EVENTS = TMK_COUNT_OF(caches) * TMK_COUNT_OF(accesses) * 2, NAME_SIZE = 512 };

static uint64_t cache_event(size_t index, char name[NAME_SIZE])
{
    size_t cache = index / 6, access = index / 2 % 3, missed = index % 2;
    snprintf(name, NAME_SIZE, "%s-%s", caches[cache], accesses[access][missed]);
    return cache | access << 8 | missed << 16;
}

static bool select_event(struct tmk_perf_event *event, uint32_t type, uint64_t config)
{
    event->attr.type = type;
    event->attr.config = config;
    return true;
}

static bool encode_generic(const char *name, struct tmk_perf_event *event)
{
    char cache_name[NAME_SIZE];
    for (const struct generic *known = generics; known < generics + TMK_COUNT_OF(generics); known++)
        if (!strcasecmp(name, known->name) ||
            (known->other_name && !strcasecmp(name, known->other_name))) {
            event->description = known->description;
            return select_event(event, known->type, known->config);
        }
    size_t digits = name[0] == 'r' ? strspn(name + 1, "0123456789abcdefABCDEF") : 0;
    if (digits > 0 && digits <= 16 && !name[1 + digits])
        return select_event(event, PERF_TYPE_RAW, strtoull(name + 1, nullptr, 16));
    for (size_t i = 0; i < CACHE_EVENTS; i++) {
        uint64_t config = cache_event(i, cache_name);
        if (!strcasecmp(name, cache_name))
            return select_event(event, PERF_TYPE_HW_CACHE, config);
    }
    return false;
}

static bool encode_tracepoint(const char *name, struct tmk_perf_event *event)
{
    const char *colon = strchr(name, ':');
    long id;
    return colon && !strpbrk(name, "/.") &&
           tmk_read_number(&id, TRACEPOINTS "/%.*s/%s/id", (int)(colon - name), name, colon + 1) &&
           select_event(event, PERF_TYPE_TRACEPOINT, (uint64_t)id);
}

/* ADDRESS[/LENGTH][:ACCESS] */
static bool encode_breakpoint(char *text, struct perf_event_attr *attr,
                              char reason[TMK_REASON_SIZE])
{
    char *length = strsep(&text, ":"), *address = strsep(&length, "/");
    const char *access = text ? text : "rw";
    uint64_t start, bytes = strchr(access, 'x') ? sizeof(long) : 4;
    if (!tmk_parse_unsigned(address, &start) || (length && !tmk_parse_unsigned(length, &bytes)) ||
        !*access || access[strspn(access, "rwx")])
        return tmk_refuse(reason, "write a breakpoint as mem:ADDRESS[/LENGTH][:rwx]");
    attr->type = PERF_TYPE_BREAKPOINT;
    attr->bp_addr = start;
    attr->bp_len = bytes;
    attr->bp_type = (strchr(access, 'r') ? HW_BREAKPOINT_R : 0) |
                    (strchr(access, 'w') ? HW_BREAKPOINT_W : 0) |
                    (strchr(access, 'x') ? HW_BREAKPOINT_X : 0);
    return true;
}

static bool are_modifiers(const char *text) { return !text[strspn(text, "ukhp")]; }

const char *tmk_perf_explain_tracepoint(const char *name)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz0123456789_";
    const char *colon = name + strspn(name, letters);
    if (colon == name || *colon != ':')
        return nullptr;
    char path[NAME_SIZE];
    int length = (int)strspn(colon + 1, letters);
    const char *end = colon + 1 + length;
    if (!length || (*end && *end != ':') || are_modifiers(colon + 1))
        return nullptr;
    snprintf(path, sizeof path, TRACEPOINTS "/%.*s/%.*s/id", (int)(colon - name), name, length,
             colon + 1);
    if (access(TRACEPOINTS, X_OK) != 0 || (access(path, R_OK) != 0 && errno == EACCES))
        return "it is spelt like a tracepoint, but " TRACEPOINTS " cannot be read; ask an "
               "administrator to mount tracefs and let you read it";
    return "there is no such event; see tallymark list, and " TRACEPOINTS " for tracepoints";
}

static void set_domain(struct perf_event_attr *attr, bool user, bool kernel, bool hypervisor)
{
    attr->exclude_user = !user;
    attr->exclude_kernel = !kernel;
    attr->exclude_hv = !hypervisor;
}

static void apply_modifiers(const char *modifiers, struct tmk_perf_event *event)
{
    for (const char *p = modifiers; *p; p++)
        if (*p == 'p' && event->attr.precise_ip < 3)
            event->attr.precise_ip++;
    if (!strpbrk(modifiers, "ukh"))
        return;
    event->has_domain = true;
    set_domain(&event->attr, strchr(modifiers, 'u'), strchr(modifiers, 'k'),
               strchr(modifiers, 'h'));
}

static enum tmk_claim encode_pmu_event(const struct tmk_pmu_spelling *spelling,
                                       struct tmk_perf_event *event, char reason[TMK_REASON_SIZE])
{
    struct tmk_pmu_event encoded;
    struct tmk_core_pmu pmus[TMK_MAX_CORE_KINDS];
    if (tmk_pmu_has(spelling->pmu, "cpumask"))
        return TMK_CLAIM_NOT_MINE;
    if (!tmk_pmu_encode(spelling->pmu, spelling->terms, &encoded, reason)) {
        if (!strncmp(spelling->pmu, "cpu", 3) && tmk_core_pmus(pmus) == 0)
            tmk_refuse(reason, "%s", tmk_no_pmu_reason);
        return TMK_CLAIM_UNAVAILABLE;
    }
    if (!are_modifiers(spelling->modifiers)) {
        tmk_refuse(reason, "'%s' is not a run of the modifiers u, k, h and p", spelling->modifiers);
        return TMK_CLAIM_UNAVAILABLE;
    }
    event->attr = encoded.attr;
    event->scale = encoded.scale;
    event->unit = tmk_intern(encoded.unit);
    /* These registers run in every privilege level, and their driver refuses any filter. */
    apply_modifiers(strcmp(spelling->pmu, "msr") ? spelling->modifiers : "ukh", event);
    return TMK_CLAIM_TAKEN;
}

static enum tmk_claim encode_with_libpfm(const char *name, struct tmk_perf_event *event,
                                         char reason[TMK_REASON_SIZE])
{
    struct tmk_pfm_facts facts;
    enum tmk_claim claim = tmk_pfm_encode(name, &event->attr, sizeof event->attr, &facts, reason);
    if (claim != TMK_CLAIM_TAKEN)
        return claim;
    event->description = facts.description;
    event->attr.exclude_guest = 0;
    for (const char *colon = strchr(name, ':'); colon; colon = strchr(colon + 1, ':'))
        if (colon[1] && strchr("ukh", colon[1]) && strchr(":=", colon[2]))
            event->has_domain = true;
    return facts.is_uncore ? TMK_CLAIM_NOT_MINE : TMK_CLAIM_TAKEN;
}

static enum tmk_claim encode(const char *name, struct tmk_perf_event *event,
                             char reason[TMK_REASON_SIZE])
{
    struct tmk_pmu_spelling spelling;
    char base[NAME_SIZE];
    if (snprintf(base, sizeof base, "%s", name) >= (int)sizeof base)
        return TMK_CLAIM_NOT_MINE;
    if (!strncmp(name, "mem:", 4))
        return encode_breakpoint(base + 4, &event->attr, reason) ? TMK_CLAIM_TAKEN
                                                                 : TMK_CLAIM_UNAVAILABLE;
    if (tmk_pmu_split(name, &spelling))
        return encode_pmu_event(&spelling, event, reason);
    char *colon = strrchr(base, ':');
    const char *modifiers = "";
    if (colon && are_modifiers(colon + 1)) {
        *colon = '\0';
        modifiers = colon + 1;
    }
    if (!encode_generic(strncasecmp(base, "perf::", 6) ? base : base + 6, event) &&
        !encode_tracepoint(base, event))
        return encode_with_libpfm(name, event, reason);
    apply_modifiers(modifiers, event);
    return TMK_CLAIM_TAKEN;
}

bool tmk_perf_is_kernel_only(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_TRACEPOINT ||
           (attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                                 attr->config == PERF_COUNT_SW_CPU_MIGRATIONS));
}

enum tmk_claim tmk_perf_encode(const char *name, struct tmk_perf_event *event,
                               char reason[TMK_REASON_SIZE])
{
    *event = (struct tmk_perf_event){.scale = 1, .unit = "", .description = ""};
    enum tmk_claim claim = encode(name, event, reason);
    struct perf_event_attr *attr = &event->attr;
    if (claim != TMK_CLAIM_TAKEN)
        return claim;
    if (attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK)
        event->unit = "ns";
    if (!event->has_domain)
        set_domain(attr, true, tmk_perf_is_kernel_only(attr), false);
    if (!attr->exclude_kernel || !tmk_perf_is_kernel_only(attr))
        return TMK_CLAIM_TAKEN;
    tmk_refuse(reason, "it happens only in the kernel, so it would read 0; drop the modifier");
    return TMK_CLAIM_UNAVAILABLE;
}

struct perf_event_attr tmk_perf_attr_in(const struct tmk_perf_event *event, unsigned domain)
{
    struct perf_event_attr attr = event->attr;
    bool kernel = domain & TMK_DOMAIN_KERNEL;
    if (domain != TMK_DOMAIN_DEFAULT && !event->has_domain && !tmk_perf_is_kernel_only(&attr))
        set_domain(&attr, domain & TMK_DOMAIN_USER, kernel, kernel);
    return attr;
}

enum tmk_claim tmk_perf_take(const struct tmk_perf_event *event, struct tmk_counter *counter,
                             size_t size, char reason[TMK_REASON_SIZE])
{
    counter->encoding = calloc(1, size);
    if (!counter->encoding) {
        tmk_refuse(reason, "out of memory");
        return TMK_CLAIM_UNAVAILABLE;
    }
    memcpy(counter->encoding, event, sizeof *event);
    counter->unit = event->unit;
    counter->description = event->description;
    return TMK_CLAIM_TAKEN;
}

const struct tmk_perf_event *tmk_perf_event_of(const struct tmk_counter *counter)
{
    const char *source = counter->source->name;
    return !strcmp(source, "core") || !strcmp(source, "software") ? counter->encoding : nullptr;
}

static void list_type(uint32_t type, tmk_event_fn *each, void *context)
{
    for (const struct generic *known = generics; known < generics + TMK_COUNT_OF(generics); known++)
        if (known->type == type)
            each(context, known->name, strstr(known->name, "-clock") ? "ns" : "",
                 known->description);
}

void tmk_perf_list_software(tmk_event_fn *each, void *context)
{
    list_type(PERF_TYPE_SOFTWARE, each, context);
}

void tmk_perf_list_generic(tmk_event_fn *each, void *context)
{
    char name[NAME_SIZE];
    list_type(PERF_TYPE_HARDWARE, each, context);
    for (size_t i = 0; i < CACHE_EVENTS; i++) {
        cache_event(i, name);
        each(context, name, "", "the kernel's generic cache event");
    }
}

struct listing {
    tmk_event_fn *each;
    void *context;
    const char *pmu;
};

static void list_if_it_opens(void *context, const char *name, const char *unit,
                             const char *description)
{
    const struct listing *listing = context;
    struct tmk_perf_event event;
    char reason[TMK_REASON_SIZE];
    if (tmk_perf_encode(name, &event, reason) == TMK_CLAIM_TAKEN &&
        tmk_perf_try(event.attr, 0, -1, reason))
        listing->each(listing->context, name, *unit ? unit : event.unit, description);
}

static void list_alias(void *context, const char *alias)
{
    const struct listing *listing = context;
    char name[NAME_SIZE], terms[TMK_TERMS_SIZE];
    snprintf(name, sizeof name, "%s/%s/", listing->pmu, alias);
    if (tmk_read_text(terms, sizeof terms, TMK_PMU_FOLDER "/%s/events/%s", listing->pmu, alias))
        list_if_it_opens(context, name, "", terms);
}

static void list_pmu(void *context, const char *pmu)
{
    struct listing *listing = context;
    listing->pmu = pmu;
    if (!tmk_pmu_has(pmu, "cpumask"))
        tmk_pmu_each_alias(pmu, list_alias, listing);
}

void tmk_perf_list_hardware(tmk_event_fn *each, void *context)
{
    struct listing listing = {each, context, nullptr};
    struct tmk_core_pmu pmus[TMK_MAX_CORE_KINDS];
    tmk_perf_list_generic(list_if_it_opens, &listing);
    tmk_pmu_each(list_pmu, &listing);
    if (tmk_core_pmus(pmus) > 0)
        tmk_pfm_list(each, context);
}
