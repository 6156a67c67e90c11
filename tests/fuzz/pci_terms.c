/* No event text sets a control's reset, overflow-interrupt, enable or reserved bit. */
#include "component/pci/events.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *terms = strndup((const char *)data, size), reason[TMK_REASON_SIZE];
    for (size_t i = 0; terms && i < tmk_pci_generation_count * TMK_PCI_MAX_KINDS; i++) {
        struct tmk_pci_event event = {
            .kind = &tmk_pci_generations[i / TMK_PCI_MAX_KINDS].kinds[i % TMK_PCI_MAX_KINDS]};
        if (event.kind->name && tmk_pci_encode(terms, &event, reason) && (event.config & 0x5b0000))
            abort();
    }
    free(terms);
    return 0;
}
