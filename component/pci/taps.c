#include "component/pci/taps.h"

#include "component/clock.h"
#include "component/pci/events.h"
#include "component/pci/ledger.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SAVED_CONTROL, SAVED_SETTING, SAVED_GENERATION, SAVED_KIND };
enum { DRIVEN = EADDRINUSE, UNCLOCKED = ETIME, TICK_PATIENCE_NS = 2000000 };

#define NEEDS_ROOT "run as root, or ask the administrator for tallymarkd --pci"
#define USE_THE_DRIVER "load the kernel's intel_uncore module instead"

static const struct trouble {
    int error;
    bool is_phantom;
    enum tmk_reach reach;
    const char *cause, *remedy;
} troubles[] = {
    {EACCES, false, TMK_REACH_REFUSED, "permission denied", NEEDS_ROOT},
    {EPERM, false, TMK_REACH_REFUSED, "permission denied", NEEDS_ROOT},
    {EROFS, false, TMK_REACH_REFUSED, "/sys or /run is read-only", NEEDS_ROOT},
    {TMK_PCI_SHORT, false, TMK_REACH_REFUSED, "configuration space reads short",
     "it takes CAP_SYS_ADMIN and extended PCI access; " NEEDS_ROOT},
    {TMK_PCI_LOCKDOWN, false, TMK_REACH_FAILED, "kernel lockdown forbids PCI writes",
     USE_THE_DRIVER},
    {TMK_PCI_UNPLACED, false, TMK_REACH_FAILED, "nothing tells a box's socket", USE_THE_DRIVER},
    {DRIVEN, false, TMK_REACH_FAILED, "a kernel driver has the box",
     "count through that driver's PMU"},
    {TMK_PCI_FOREIGN, false, TMK_REACH_FAILED, "in use by another program",
     "stop that program, or have it clear its counters"},
    {TMK_PCI_FULL, false, TMK_REACH_FAILED, "no counter is free for the event",
     "count fewer events"},
    {TMK_PCI_STUCK, false, TMK_REACH_FAILED, "a stopped tallymark job has locked the box",
     "resume or end that job"},
    {EMFILE, false, TMK_REACH_FAILED, "too few file descriptors", "raise ulimit -n"},
    {TMK_PCI_ALL_ONES, true, TMK_REACH_FAILED, "reads all ones",
     "enable the performance monitoring devices in the firmware"},
    {TMK_PCI_DEAF, true, TMK_REACH_FAILED, "ignores writes",
     "enable the performance monitoring devices in the firmware"},
    {UNCLOCKED, true, TMK_REACH_FAILED, "never ticks",
     "another program may have frozen the whole uncore"},
};

static struct trouble diagnose(int error)
{
    for (size_t i = 0; i < sizeof troubles / sizeof *troubles; i++)
        if (troubles[i].error == error)
            return troubles[i];
    return (struct trouble){error, false, TMK_REACH_FAILED, strerror(error), USE_THE_DRIVER};
}

static enum tmk_reach explain(int error, char reason[TMK_REASON_SIZE])
{
    struct trouble trouble = diagnose(error);
    tmk_refuse(reason, "cannot count in the uncore's PCI boxes: %s; %s", trouble.cause,
               trouble.remedy);
    return trouble.reach;
}

/* Firmware shows functions for channels and links that the die lacks; their clocks stand still. */
static int check_clock(const struct tmk_pci_box *box)
{
    struct tmk_pci_loan loan;
    uint64_t first = 0, count = 0;
    int error = tmk_pci_borrow(box, box->kind->clock, &loan);
    if (error) /* a box whose counters are all lent has passed this check before */
        return error == TMK_PCI_FULL ? 0 : error;
    error = tmk_pci_read_loan(box->fd, &loan, box->kind->width, &first);
    uint64_t deadline = tmk_monotonic_ns() + TICK_PATIENCE_NS;
    for (bool late = false; !error;) {
        error = tmk_pci_read_loan(box->fd, &loan, box->kind->width, &count);
        if (error || count != first)
            break;
        if (late)
            error = UNCLOCKED;
        late = tmk_monotonic_ns() > deadline;
    }
    int restoring = tmk_pci_give_back(box);
    return error ? error : restoring;
}

static int open_tap(const struct tmk_pci_node *node, const struct tmk_pci_function *function,
                    uint64_t config, struct tmk_tap *tap)
{
    struct tmk_pci_box box;
    struct tmk_pci_loan loan;
    if (tmk_pci_has_driver(function))
        return DRIVEN;
    int error = tmk_pci_box_open(&box, node->generation, function);
    if (!error)
        error = check_clock(&box);
    if (!error)
        error = tmk_pci_borrow(&box, config, &loan);
    if (error) {
        tmk_pci_box_close(&box);
        return error;
    }
    tap->fd = box.fd;
    tap->lease = box.lease;
    tap->width = box.kind->width;
    tap->offset = loan.counter;
    tap->saved[SAVED_CONTROL] = loan.control;
    tap->saved[SAVED_SETTING] = loan.setting;
    tap->saved[SAVED_GENERATION] = (uint32_t)(node->generation - tmk_pci_generations);
    tap->saved[SAVED_KIND] = (uint32_t)(box.kind - node->generation->kinds);
    return 0;
}

/* Every socket has some live box of each kind. If none shows, they are hidden and not absent. */
static void doubt_lone_phantoms(struct tmk_tap *taps, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool has_live_sibling = false;
        for (size_t j = 0; j < count; j++)
            has_live_sibling |= taps[j].socket == taps[i].socket && taps[j].state == TMK_TAP_OPEN;
        if (!has_live_sibling)
            taps[i].state = TMK_TAP_FAILED;
    }
}

static enum tmk_reach open_taps(const struct tmk_pci_node *node, const struct tmk_pci_event *event,
                                int socket, struct tmk_taps *taps, char reason[TMK_REASON_SIZE])
{
    size_t first = taps->count, opened = 0;
    int gravest = 0;
    for (size_t i = 0; i < node->count; i++) {
        const struct tmk_pci_function *function = &node->functions[i];
        if (!tmk_pci_counts(function, event) ||
            (socket != TMK_BOX_ANY && socket != function->socket))
            continue;
        struct tmk_tap *tap = tmk_taps_add(taps);
        if (!tap) {
            tmk_taps_drop(taps, first, true);
            return explain(ENOMEM, reason);
        }
        tap->kind = TMK_TAP_PCI;
        tap->socket = function->socket;
        tap->weight = event->weight;
        snprintf(tap->box, sizeof tap->box, "%s %s", event->kind->name, function->address);
        int error = open_tap(node, function, event->config, tap);
        if (!error) {
            opened++;
            continue;
        }
        struct trouble trouble = diagnose(error);
        tap->state = trouble.is_phantom ? TMK_TAP_PHANTOM : TMK_TAP_FAILED;
        snprintf(tap->trouble, sizeof tap->trouble, "%s", trouble.cause);
        if (!gravest || !trouble.is_phantom)
            gravest = error;
    }
    if (opened) {
        doubt_lone_phantoms(taps->items + first, taps->count - first);
        return TMK_REACH_OPEN;
    }
    taps->count = first;
    if (gravest)
        return explain(gravest, reason);
    tmk_refuse(reason, "socket %d has no such box in PCI space", socket);
    return TMK_REACH_ABSENT;
}

enum tmk_reach tmk_pci_boxes_open(const struct tmk_box_request *request, struct tmk_taps *taps,
                                  char reason[TMK_REASON_SIZE])
{
    struct tmk_pci_node node = tmk_pci_scan();
    struct tmk_pci_event event;
    enum tmk_reach reach = tmk_pci_choose(&node, request, &event, reason);
    if (reach == TMK_REACH_OPEN) {
        int error = tmk_pci_locate(&node);
        reach = error ? explain(error, reason)
                      : open_taps(&node, &event, request->socket, taps, reason);
    }
    free(node.functions);
    return reach;
}

bool tmk_pci_tap_read(const struct tmk_tap *tap, uint64_t *count)
{
    struct tmk_pci_loan loan = {tap->saved[SAVED_CONTROL], tap->offset, tap->saved[SAVED_SETTING]};
    return tmk_pci_read_loan(tap->fd, &loan, tap->width, count) == 0;
}

void tmk_pci_tap_restore(const struct tmk_tap *tap)
{
    if (tap->fd < 0 || tap->saved[SAVED_GENERATION] >= tmk_pci_generation_count ||
        tap->saved[SAVED_KIND] >= TMK_PCI_MAX_KINDS)
        return;
    const struct tmk_pci_generation *generation =
        &tmk_pci_generations[tap->saved[SAVED_GENERATION]];
    tmk_pci_give_back(&(struct tmk_pci_box){generation, &generation->kinds[tap->saved[SAVED_KIND]],
                                            tap->fd, tap->lease});
}

bool tmk_pci_restore_abandoned(char reason[TMK_REASON_SIZE])
{
    struct tmk_pci_node node = tmk_pci_scan();
    int failure = 0;
    for (size_t i = 0; i < node.count; i++) {
        struct tmk_pci_box box;
        if (!node.functions[i].kind || tmk_pci_has_driver(&node.functions[i]))
            continue;
        int error = tmk_pci_box_open(&box, node.generation, &node.functions[i]);
        if (!error)
            error = tmk_pci_give_back(&box);
        tmk_pci_box_close(&box);
        if (error && error != TMK_PCI_FOREIGN && !diagnose(error).is_phantom)
            failure = error;
    }
    free(node.functions);
    if (failure)
        explain(failure, reason);
    return !failure;
}
