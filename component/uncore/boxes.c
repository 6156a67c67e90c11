#include "component/uncore/boxes.h"

#include "component/descriptors.h"

#include <stdlib.h>

const struct tmk_box_counter_info tmk_box_counters[TMK_BOX_COUNTERS] = {
    [TMK_BOX_MEMORY_READ] = {"memory_read", "bytes", "Read from memory", false},
    [TMK_BOX_MEMORY_WRITTEN] = {"memory_written", "bytes", "Written to memory", false},
    [TMK_BOX_MEMORY_UNSPLIT] = {"memory_unsplit", "bytes", "Read from or written to memory", false},
    [TMK_BOX_LINK_SENT] = {"link_sent", "bytes", "Data sent to other sockets", false},
    [TMK_BOX_ENERGY_PACKAGE] = {"energy_package", "joules", "Energy used by the package", true},
    [TMK_BOX_ENERGY_DRAM] = {"energy_dram", "joules", "Energy used by the memory", true},
};

struct tmk_tap *tmk_taps_add(struct tmk_taps *taps)
{
    struct tmk_tap *items = reallocarray(taps->items, taps->count + 1, sizeof *items);
    if (!items)
        return nullptr;
    taps->items = items;
    items[taps->count] = (struct tmk_tap){.fd = -1, .lease = -1, .width = 64};
    return &items[taps->count++];
}

void tmk_taps_drop(struct tmk_taps *taps, size_t first, bool restore)
{
    while (taps->count > first) {
        const struct tmk_tap *tap = &taps->items[--taps->count];
        if (restore && tap->kind == TMK_TAP_PCI)
            tmk_pci_tap_restore(tap);
        tmk_descriptor_close(tap->fd);
        tmk_descriptor_close(tap->lease);
    }
}

void tmk_taps_close(struct tmk_taps *taps, bool restore)
{
    tmk_taps_drop(taps, 0, restore);
    free(taps->items);
    taps->items = nullptr;
}
