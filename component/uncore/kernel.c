/* Boxes through the kernel's PMUs. */
#include "component/uncore/recipes.h"

#include "component/perf/open.h"
#include "component/perf/pmu.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

struct opening {
    const struct tmk_box_request *request;
    struct tmk_taps *taps; /* null to look without opening */
    size_t encoded, opened;
    bool has_box, refused, starved;
    char *reason, *unit;

    const struct tmk_ingredient *ingredient;
    const struct tmk_pmu_event *event; /* null if the box lacks it */
};

static double weight_of(const struct tmk_ingredient *ingredient, const struct tmk_pmu_event *event)
{
    if (!ingredient->bytes)
        return event->scale;
    return strcmp(event->unit, "MiB") ? ingredient->bytes : event->scale * (1 << 20);
}

static struct tmk_tap *add_tap(struct opening *opening, const struct tmk_ingredient *ingredient,
                               int socket)
{
    struct tmk_tap *tap = tmk_taps_add(opening->taps);
    if (!tap) {
        opening->starved = !tmk_refuse(opening->reason, "out of memory");
        return nullptr;
    }
    tap->kind = TMK_TAP_PERF;
    tap->state = TMK_TAP_FAILED;
    tap->socket = socket;
    tap->doubts = ingredient->doubts;
    snprintf(tap->box, sizeof tap->box, "%s", ingredient->pmu);
    return tap;
}

static void open_tap(struct opening *opening, struct tmk_tap *tap, struct perf_event_attr attr,
                     int cpu)
{
    /* Boxes know no privilege levels, and their drivers refuse any exclude bit. */
    attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    char reason[TMK_REASON_SIZE];
    tap->fd = tmk_perf_open(&attr, -1, cpu, -1, reason);
    if (tap->fd >= 0) {
        tap->state = TMK_TAP_OPEN;
        opening->opened++;
        return;
    }
    int error = errno;
    snprintf(tap->trouble, sizeof tap->trouble, "%s", strerror(error));
    if (!opening->refused)
        tmk_refuse(opening->reason, "%s", reason);
    opening->refused |= error == EACCES || error == EPERM;
    opening->starved |= error == EMFILE;
}

static void take_cpu(void *context, int cpu, int socket)
{
    struct opening *opening = context;
    const struct tmk_pmu_event *event = opening->event;
    if (opening->starved ||
        (opening->request->socket != TMK_BOX_ANY && opening->request->socket != socket))
        return;
    if (event && !opening->encoded++ && opening->unit)
        snprintf(opening->unit, TMK_BOX_UNIT_SIZE, "%s", event->unit);
    struct tmk_tap *tap = opening->taps ? add_tap(opening, opening->ingredient, socket) : nullptr;
    if (tap && event) {
        tap->weight = weight_of(opening->ingredient, event);
        open_tap(opening, tap, event->attr, cpu);
    } else if (tap) {
        snprintf(tap->trouble, sizeof tap->trouble, "lacks the event");
    }
}

static void take_ingredient(void *context, const struct tmk_ingredient *ingredient)
{
    struct opening *opening = context;
    opening->has_box = true;
    if (opening->request->box != TMK_BOX_ANY && opening->request->box != ingredient->box)
        return;
    struct tmk_pmu_event event;
    char reason[TMK_REASON_SIZE];
    opening->ingredient = ingredient;
    opening->event =
        tmk_pmu_encode(ingredient->pmu, ingredient->terms, &event, reason) ? &event : nullptr;
    if (!opening->event && !opening->reason[0])
        tmk_refuse(opening->reason, "%s", reason);
    tmk_each_box_cpu(ingredient->pmu, take_cpu, opening);
    opening->event = nullptr;
}

static const char *absence(enum tmk_box_counter counter)
{
    if (counter == TMK_BOX_RAW)
        return "this machine has no such PMU; see tallymark list";
    if (counter == TMK_BOX_LINK_SENT)
        return "the kernel offers no counters for links between sockets; they take an Intel server "
               "and the intel_uncore module";
    if (tmk_box_counters[counter].is_energy)
        return "the kernel offers no energy counters (no PMU named power); use a bare-metal x86 "
               "node with the rapl module loaded";
    return "the kernel offers no memory-controller counters; use a bare-metal node with the "
           "intel_uncore, amd_uncore or arm_cspmu module loaded";
}

static enum tmk_reach search(struct opening *opening)
{
    opening->reason[0] = '\0';
    tmk_each_ingredient(opening->request, take_ingredient, opening);
    if (!opening->has_box) {
        tmk_refuse(opening->reason, "%s", absence(opening->request->counter));
        return TMK_REACH_ABSENT;
    }
    if (!opening->encoded && opening->reason[0] && opening->request->counter != TMK_BOX_RAW)
        tmk_refuse(opening->reason, "this CPU has no such counter, or its kernel driver lacks it");
    else if (!opening->encoded && !opening->reason[0])
        tmk_refuse(opening->reason, "this machine has no such socket or box; see tallymark info");
    return opening->encoded ? TMK_REACH_OPEN : TMK_REACH_FAILED;
}

enum tmk_reach tmk_kernel_boxes_find(const struct tmk_box_request *request,
                                     char unit[TMK_BOX_UNIT_SIZE], char reason[TMK_REASON_SIZE])
{
    return search(&(struct opening){.request = request, .reason = reason, .unit = unit});
}

enum tmk_reach tmk_kernel_boxes_open(const struct tmk_box_request *request, struct tmk_taps *taps,
                                     char reason[TMK_REASON_SIZE])
{
    size_t first = taps->count;
    struct opening opening = {.request = request, .taps = taps, .reason = reason};
    enum tmk_reach reach = search(&opening);
    if (reach == TMK_REACH_OPEN && (!opening.opened || opening.starved))
        reach = opening.refused ? TMK_REACH_REFUSED : TMK_REACH_FAILED;
    if (reach != TMK_REACH_OPEN)
        tmk_taps_drop(taps, first, false);
    return reach;
}
