/* What a request means in terms of a generation's PCI boxes. */
#ifndef TMK_PCI_EVENTS_H
#define TMK_PCI_EVENTS_H

#include "component/pci/functions.h"
#include "component/uncore/boxes.h"

struct tmk_pci_event {
    const struct tmk_pci_kind *kind;
    int box; /* or TMK_BOX_ANY */
    uint64_t config;
    double weight;
};

/* TMK_REACH_OPEN if the node has such boxes; TMK_REACH_FAILED if the request's terms are wrong. */
enum tmk_reach tmk_pci_choose(const struct tmk_pci_node *node,
                              const struct tmk_box_request *request, struct tmk_pci_event *event,
                              char reason[TMK_REASON_SIZE]);

bool tmk_pci_counts(const struct tmk_pci_function *function, const struct tmk_pci_event *event);

/* Terms in the spelling that the kernel's driver would accept for the same box. */
bool tmk_pci_encode(const char *terms, struct tmk_pci_event *event, char reason[TMK_REASON_SIZE]);

#endif
