#include "component/pci/events.h"

#include "component/count_of.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From Intel's perfmon lists. For each counter, the first kind of box that the node has is used.
 * Ice Lake's channels are not in PCI space, so its mesh-to-memory boxes stand in for them. */
static const struct named {
    enum tmk_box_counter counter;
    const char *kind, *alias;
    uint64_t config; /* bits that a generation's box lacks are left out */
    double bytes;
} named[] = {
    {TMK_BOX_MEMORY_READ, "imc", "cas_count_read", 0x0304, 64},
    {TMK_BOX_MEMORY_WRITTEN, "imc", "cas_count_write", 0x0c04, 64},
    {TMK_BOX_MEMORY_READ, "m2m", nullptr, 0x0700000437, 64},
    {TMK_BOX_MEMORY_WRITTEN, "m2m", nullptr, 0x1c00001038, 64},
    {TMK_BOX_LINK_SENT, "qpi", nullptr, 0x0200, 8},
    {TMK_BOX_LINK_SENT, "upi", nullptr, 0x0f02, 64.0 / 9},
};

/* A field takes a value's low bits first. */
static const struct field {
    const char *name;
    uint64_t bits;
} fields[] = {{"config", UINT64_MAX}, {"event", 0x2000ff}, {"umask", 0xffffff0000ff00},
              {"edge", 1 << 18},      {"inv", 1 << 23},    {"thresh", 0xff000000}};

static bool set_field(uint64_t *config, uint64_t bits, uint64_t value)
{
    for (*config &= ~bits; bits; bits &= bits - 1, value >>= 1)
        if (value & 1)
            *config |= bits & -bits;
    return value == 0;
}

static bool apply_alias(const char *alias, struct tmk_pci_event *event)
{
    for (size_t i = 0; i < TMK_COUNT_OF(named); i++) {
        if (named[i].alias && !strcmp(named[i].alias, alias) &&
            !strcmp(named[i].kind, event->kind->name)) {
            event->config = named[i].config;
            event->weight = named[i].bytes / (1 << 20); /* in MiB, like the kernel's alias */
            return true;
        }
    }
    if (strcmp(alias, "clockticks") != 0)
        return false;
    event->config = event->kind->clock;
    return true;
}

static bool apply_term(char *term, struct tmk_pci_event *event, char reason[TMK_REASON_SIZE])
{
    const char *name = tmk_trim(strsep(&term, "="));
    uint64_t value = 1;
    if (!term && apply_alias(name, event))
        return true;
    if (term && !tmk_parse_unsigned(term = tmk_trim(term), &value))
        return tmk_refuse(reason, "the value '%s' of %s is not a number", term, name);
    for (size_t i = 0; i < TMK_COUNT_OF(fields); i++) {
        if (strcmp(fields[i].name, name) != 0)
            continue;
        uint64_t allowed = event->kind->config_bits;
        uint64_t bits = fields[i].bits == UINT64_MAX ? UINT64_MAX : fields[i].bits & allowed;
        if (set_field(&event->config, bits, value) && !(event->config & ~allowed))
            return true;
        return tmk_refuse(reason, "%#llx does not fit the field %s of uncore_%s",
                          (unsigned long long)value, name, event->kind->name);
    }
    return tmk_refuse(reason,
                      "over PCI, uncore_%s has no event or field '%s'; use event, umask, edge, inv "
                      "and thresh",
                      event->kind->name, name);
}

bool tmk_pci_encode(const char *terms, struct tmk_pci_event *event, char reason[TMK_REASON_SIZE])
{
    char copy[TMK_BOX_TERMS_SIZE], *rest = copy;
    if (snprintf(copy, sizeof copy, "%s", terms) >= (int)sizeof copy)
        return tmk_refuse(reason, "the event's terms are longer than %zu bytes", sizeof copy - 1);
    event->config = 0;
    event->weight = 1;
    for (char *term; (term = strsep(&rest, ","));)
        if (!apply_term(term, event, reason))
            return false;
    return true;
}

bool tmk_pci_counts(const struct tmk_pci_function *function, const struct tmk_pci_event *event)
{
    return function->kind == event->kind &&
           (event->box == TMK_BOX_ANY || event->box == function->box);
}

static const struct tmk_pci_kind *find_kind(const struct tmk_pci_node *node, const char *name)
{
    for (size_t i = 0; i < node->count; i++)
        if (node->functions[i].kind && !strcmp(node->functions[i].kind->name, name))
            return node->functions[i].kind;
    return nullptr;
}

/* uncore_imc, or uncore_imc_2. */
static void choose_by_pmu(const struct tmk_pci_node *node, const char *pmu,
                          struct tmk_pci_event *event)
{
    char name[16];
    int end = 0;
    if (sscanf(pmu, "uncore_%15[a-z0-9]%n", name, &end) != 1)
        return;
    if (pmu[end] == '_' && pmu[end + 1] >= '0' && pmu[end + 1] <= '9' && !pmu[end + 2])
        event->box = pmu[end + 1] - '0';
    else if (pmu[end])
        return;
    event->kind = find_kind(node, name);
}

enum tmk_reach tmk_pci_choose(const struct tmk_pci_node *node,
                              const struct tmk_box_request *request, struct tmk_pci_event *event,
                              char reason[TMK_REASON_SIZE])
{
    *event = (struct tmk_pci_event){.box = request->box};
    if (request->counter == TMK_BOX_RAW)
        choose_by_pmu(node, request->pmu, event);
    for (size_t i = 0; i < TMK_COUNT_OF(named) && !event->kind; i++) {
        if (named[i].counter == request->counter &&
            (event->kind = find_kind(node, named[i].kind))) {
            event->config = named[i].config & event->kind->config_bits;
            event->weight = named[i].bytes;
        }
    }
    for (size_t i = 0; i < node->count && event->kind; i++) {
        if (!tmk_pci_counts(&node->functions[i], event))
            continue;
        bool is_valid =
            request->counter != TMK_BOX_RAW || tmk_pci_encode(request->terms, event, reason);
        return is_valid ? TMK_REACH_OPEN : TMK_REACH_FAILED;
    }
    tmk_refuse(reason, "this machine has no such box in PCI space");
    return TMK_REACH_ABSENT;
}

bool tmk_pci_boxes_exist(const struct tmk_box_request *request)
{
    struct tmk_pci_node node = tmk_pci_scan();
    struct tmk_pci_event event;
    char reason[TMK_REASON_SIZE];
    bool exist = tmk_pci_choose(&node, request, &event, reason) != TMK_REACH_ABSENT;
    free(node.functions);
    return exist;
}

void tmk_pci_boxes_list(tmk_event_fn *each, void *context)
{
    struct tmk_pci_node node = tmk_pci_scan();
    for (int i = 0; node.generation && i < TMK_PCI_MAX_KINDS; i++) {
        const char *kind = node.generation->kinds[i].name;
        char event[TMK_BOX_NAME_SIZE], description[TMK_REASON_SIZE];
        if (!kind || !find_kind(&node, kind))
            continue;
        snprintf(event, sizeof event, "uncore_%s/clockticks/", kind);
        snprintf(description, sizeof description,
                 "%s box over PCI; also takes event, umask, edge, inv and thresh",
                 node.generation->name);
        each(context, event, "", description);
    }
    free(node.functions);
}
