#include "component/uncore/names.h"

#include "component/machine.h"
#include "component/perf/pfm.h"
#include "component/perf/pmu.h"
#include "component/uncore/recipes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define NAMED "uncore::"

enum { EVENT_SIZE = 512, LARGEST_QUALIFIER = 1 << 20 };

static bool starts_with(const char *text, const char *start)
{
    return strncasecmp(text, start, strlen(start)) == 0;
}

/* Cuts :socket=N and :box=N off the end. False if one of them has no proper number. */
static bool cut_qualifiers(char *event, struct tmk_box_request *request)
{
    bool are_valid = true;
    for (char *colon; (colon = strrchr(event, ':'));) {
        int *field = starts_with(colon, ":socket=") ? &request->socket
                     : starts_with(colon, ":box=")  ? &request->box
                                                    : nullptr;
        uint64_t number;
        if (!field)
            break;
        if (*field == TMK_BOX_ANY && tmk_parse_unsigned(strchr(colon, '=') + 1, &number) &&
            number < LARGEST_QUALIFIER)
            *field = (int)number;
        else
            are_valid = false;
        *colon = '\0';
    }
    return are_valid;
}

static enum tmk_claim parse_named(const char *name, struct tmk_box_request *request,
                                  char reason[TMK_REASON_SIZE])
{
    struct tmk_nearest nearest = {.word = name};
    for (request->counter = 0; request->counter < TMK_BOX_COUNTERS; request->counter++) {
        if (!strcasecmp(name, tmk_box_counters[request->counter].name))
            return TMK_CLAIM_TAKEN;
        tmk_nearest_offer(&nearest, tmk_box_counters[request->counter].name);
    }
    tmk_refuse(reason, "there is no such uncore counter; the nearest is " NAMED "%s", nearest.best);
    return TMK_CLAIM_UNAVAILABLE;
}

struct kind_search {
    const char *kind;
    bool found;
};

static void look_for_kind(void *context, const char *pmu)
{
    struct kind_search *search = context;
    search->found |= tmk_box_number(pmu, search->kind) >= 0 && tmk_pmu_has(pmu, "cpumask");
}

static enum tmk_claim parse_raw(const char *event, struct tmk_box_request *request,
                                char reason[TMK_REASON_SIZE])
{
    struct tmk_pmu_spelling spelling;
    if (!tmk_pmu_split(event, &spelling))
        return TMK_CLAIM_NOT_MINE;
    struct kind_search search = {spelling.pmu, starts_with(spelling.pmu, "uncore_")};
    if (!search.found)
        tmk_pmu_each(look_for_kind, &search);
    if (!search.found)
        return TMK_CLAIM_NOT_MINE;
    if (spelling.modifiers[0])
        tmk_refuse(reason, "%s counts for whole sockets, and takes only :socket=N and :box=N",
                   spelling.pmu);
    else if (strlen(spelling.pmu) >= sizeof request->pmu ||
             strlen(spelling.terms) >= sizeof request->terms)
        tmk_refuse(reason, "the event's name or terms are too long");
    else {
        request->counter = TMK_BOX_RAW;
        memcpy(request->pmu, spelling.pmu, strlen(spelling.pmu));
        memcpy(request->terms, spelling.terms, strlen(spelling.terms));
        return TMK_CLAIM_TAKEN;
    }
    return TMK_CLAIM_UNAVAILABLE;
}

struct type_search {
    uint32_t type;
    char *pmu;
};

static void look_for_type(void *context, const char *pmu)
{
    struct type_search *search = context;
    long type;
    if (tmk_read_number(&type, TMK_PMU_FOLDER "/%s/type", pmu) && type == search->type &&
        tmk_pmu_has(pmu, "cpumask") && strlen(pmu) < TMK_BOX_NAME_SIZE)
        memcpy(search->pmu, pmu, strlen(pmu));
}

static void cut_box_number(char *pmu)
{
    char *suffix = strrchr(pmu, '_');
    if (suffix && tmk_box_number(suffix, "") >= 0)
        memset(suffix, 0, strlen(suffix));
}

/* With no PMU in front, libpfm4 would count the first box alone; here it means all of them. */
static enum tmk_claim parse_libpfm(const char *event, struct tmk_box_request *request)
{
    struct perf_event_attr attr = {};
    struct tmk_pfm_facts facts;
    char reason[TMK_REASON_SIZE];
    if (!strcasestr(event, "unc_") ||
        tmk_pfm_encode(event, &attr, sizeof attr, &facts, reason) != TMK_CLAIM_TAKEN ||
        !facts.is_uncore)
        return TMK_CLAIM_NOT_MINE;
    tmk_pmu_each(look_for_type, &(struct type_search){attr.type, request->pmu});
    if (!strstr(event, "::"))
        cut_box_number(request->pmu);
    request->counter = TMK_BOX_RAW;
    snprintf(request->terms, sizeof request->terms, "config=%#llx,config1=%#llx,config2=%#llx",
             (unsigned long long)attr.config, (unsigned long long)attr.config1,
             (unsigned long long)attr.config2);
    return TMK_CLAIM_TAKEN;
}

static bool exists(const struct tmk_box_request *request, char unit[TMK_BOX_UNIT_SIZE],
                   char reason[TMK_REASON_SIZE])
{
    enum tmk_reach reach = tmk_kernel_boxes_find(request, unit, reason);
    if (reach != TMK_REACH_ABSENT || !tmk_pci_boxes_exist(request))
        return reach == TMK_REACH_OPEN;
    snprintf(unit, TMK_BOX_UNIT_SIZE, "%s", starts_with(request->terms, "cas_count_") ? "MiB" : "");
    return request->socket < tmk_socket_count() ||
           tmk_refuse(reason, "this machine has no such socket; see tallymark info");
}

enum tmk_claim tmk_uncore_claim(const char *event, struct tmk_counter *counter,
                                char reason[TMK_REASON_SIZE])
{
    char name[EVENT_SIZE], unit[TMK_BOX_UNIT_SIZE];
    struct tmk_box_request request;
    memset(&request, 0, sizeof request);
    request.socket = request.box = TMK_BOX_ANY;
    if (snprintf(name, sizeof name, "%s", event) >= (int)sizeof name)
        return TMK_CLAIM_NOT_MINE;
    bool is_qualified_well = cut_qualifiers(name, &request);
    enum tmk_claim claim = starts_with(name, NAMED)
                               ? parse_named(name + strlen(NAMED), &request, reason)
                           : strchr(name, '/') ? parse_raw(name, &request, reason)
                                               : parse_libpfm(name, &request);
    if (claim != TMK_CLAIM_TAKEN)
        return claim;
    if (!is_qualified_well)
        tmk_refuse(reason, ":socket= and :box= each take one number, from 0");
    if (!is_qualified_well || !exists(&request, unit, reason))
        return TMK_CLAIM_UNAVAILABLE;
    counter->encoding = malloc(sizeof request);
    if (!counter->encoding) {
        tmk_refuse(reason, "out of memory");
        return TMK_CLAIM_UNAVAILABLE;
    }
    memcpy(counter->encoding, &request, sizeof request);
    bool is_raw = request.counter == TMK_BOX_RAW;
    counter->unit = is_raw ? tmk_intern(unit) : tmk_box_counters[request.counter].unit;
    counter->description =
        is_raw ? "Counted for whole sockets" : tmk_box_counters[request.counter].description;
    return TMK_CLAIM_TAKEN;
}

struct listing {
    tmk_event_fn *each;
    void *context;
    const char *pmu;
    char kind[TMK_PMU_NAME_SIZE];
    size_t aliases;
};

static void list_event(struct listing *listing, const char *terms, const char *description)
{
    struct tmk_pmu_event encoded;
    char event[EVENT_SIZE], reason[TMK_REASON_SIZE];
    if (!tmk_pmu_encode(listing->pmu, terms, &encoded, reason))
        return;
    snprintf(event, sizeof event, "%s/%s/", listing->kind, terms);
    listing->each(listing->context, event, encoded.unit, description);
    listing->aliases++;
}

static void list_alias(void *context, const char *alias)
{
    list_event(context, alias, "Summed over the boxes of this kind, for whole sockets");
}

/* Boxes of one kind come in a row, and the first speaks for all. */
static void list_kind(void *context, const char *pmu)
{
    struct listing *listing = context;
    if (!tmk_pmu_has(pmu, "cpumask") || (*listing->kind && tmk_box_number(pmu, listing->kind) >= 0))
        return;
    snprintf(listing->kind, sizeof listing->kind, "%s", pmu);
    cut_box_number(listing->kind);
    listing->pmu = pmu;
    listing->aliases = 0;
    tmk_pmu_each_alias(pmu, list_alias, listing);
    if (!listing->aliases)
        list_event(listing, "event=0", "Takes any of the fields in this PMU's sysfs format folder");
}

struct pci_listing {
    tmk_event_fn *each;
    void *context;
};

static void list_if_undriven(void *context, const char *event, const char *unit,
                             const char *description)
{
    const struct pci_listing *listing = context;
    struct tmk_pmu_spelling spelling;
    struct kind_search search = {spelling.pmu, false};
    if (tmk_pmu_split(event, &spelling))
        tmk_pmu_each(look_for_kind, &search);
    if (!search.found)
        listing->each(listing->context, event, unit, description);
}

void tmk_uncore_list(tmk_event_fn *each, void *context)
{
    for (enum tmk_box_counter counter = 0; counter < TMK_BOX_COUNTERS; counter++) {
        const struct tmk_box_counter_info *info = &tmk_box_counters[counter];
        char event[EVENT_SIZE], unit[TMK_BOX_UNIT_SIZE], reason[TMK_REASON_SIZE];
        snprintf(event, sizeof event, NAMED "%s", info->name);
        if (exists(&(struct tmk_box_request){counter, TMK_BOX_ANY, TMK_BOX_ANY, "", ""}, unit,
                   reason))
            each(context, event, info->unit, info->description);
    }
    tmk_pmu_each(list_kind, &(struct listing){.each = each, .context = context});
    tmk_pci_boxes_list(list_if_undriven, &(struct pci_listing){each, context});
}
