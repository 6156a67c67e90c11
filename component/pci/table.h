/* Intel's uncore boxes in PCI configuration space, from Sandy Bridge-EP to Ice Lake-SP. */
#ifndef TMK_PCI_TABLE_H
#define TMK_PCI_TABLE_H

#include <stddef.h>
#include <stdint.h>

enum {
    TMK_PCI_INTEL = 0x8086,
    TMK_PCI_MAX_BOXES = 8,      /* of one kind, on a socket */
    TMK_PCI_MAX_KINDS = 5,      /* in one generation */
    TMK_PCI_FIXED_CLOCK = 0xff, /* the config that selects a memory channel's fixed counter */
    TMK_PCI_ENABLE = 1 << 22    /* in a counter's control register */
};

/* Offsets of the first of each register. Counters are 8 bytes apart. */
struct tmk_pci_registers {
    uint16_t box_control, control, control_stride, counter;
};

/* Events from `first` to `last` count only on the lowest `counters` counters. */
struct tmk_pci_constraint {
    uint8_t first, last, counters;
};

struct tmk_pci_kind {
    const char *name; /* as in the kernel's uncore_NAME_N */
    const struct tmk_pci_registers *registers;
    uint8_t counters, width;
    uint64_t config_bits; /* those that an event may set; the upper half goes to control + 4 */
    uint8_t clock;        /* the config that counts the box's own clock */
    const struct tmk_pci_constraint *constraints; /* the first match holds; may be null */
    struct {
        uint16_t device_id;
        uint8_t position; /* device << 3 | function, or 0 where the id alone tells */
    } boxes[TMK_PCI_MAX_BOXES];
};

struct tmk_pci_generation {
    const char *name;
    /* Each socket has one UBox function, which tells the socket's number. */
    uint16_t ubox_id, node_register, node_map_register;
    bool ubox_leads;      /* it is on the socket's lowest bus; otherwise it follows the boxes */
    uint32_t box_running; /* the box control value that lets counters run */
    struct tmk_pci_kind kinds[TMK_PCI_MAX_KINDS];
};

extern const struct tmk_pci_generation tmk_pci_generations[];
extern const size_t tmk_pci_generation_count;

#endif
