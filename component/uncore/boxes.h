/* Boxes: the units of a socket that count for all of its cores, such as memory channels and links.
 *
 * A request opens as taps, one for each hardware counter behind it. A tap is plain data and its
 * descriptors, so it can be sent to another process, which can then read it and give it back. */
#ifndef TMK_UNCORE_BOXES_H
#define TMK_UNCORE_BOXES_H

#include "component/source.h"

/* The counters that mean the same on every machine. They are all that the daemon hands out. */
enum tmk_box_counter {
    TMK_BOX_MEMORY_READ,
    TMK_BOX_MEMORY_WRITTEN,
    TMK_BOX_MEMORY_UNSPLIT, /* reads plus writes; offered only by boxes that cannot tell them apart
                             */
    TMK_BOX_LINK_SENT,
    TMK_BOX_ENERGY_PACKAGE,
    TMK_BOX_ENERGY_DRAM,
    TMK_BOX_COUNTERS,
    TMK_BOX_RAW = TMK_BOX_COUNTERS
};

struct tmk_box_counter_info {
    const char *name, *unit, *description;
    bool is_energy;
};

extern const struct tmk_box_counter_info tmk_box_counters[TMK_BOX_COUNTERS];

enum { TMK_BOX_ANY = -1, TMK_BOX_NAME_SIZE = 48, TMK_BOX_UNIT_SIZE = 32, TMK_BOX_TERMS_SIZE = 160 };

struct tmk_box_request {
    enum tmk_box_counter counter;
    int socket, box; /* as in tmk_socket_of_cpu, and the N of uncore_imc_N; or TMK_BOX_ANY */
    /* For TMK_BOX_RAW: one PMU ("uncore_imc_2") or all of a kind ("uncore_imc"), and what perf
     * takes between the slashes ("event=0x04,umask=0x03", "cas_count_read"). */
    char pmu[TMK_BOX_NAME_SIZE], terms[TMK_BOX_TERMS_SIZE];
};

enum tmk_tap_kind {
    TMK_TAP_PERF,   /* read(2) gives the count, the time enabled and the time running */
    TMK_TAP_PCI,    /* a configuration file, with the counter at `offset` */
    TMK_TAP_RELAYED /* a socket, on which tallymarkd reads a PCI counter for us */
};

/* What became of a counter that belongs to the request. */
enum tmk_tap_state {
    TMK_TAP_OPEN,
    TMK_TAP_FAILED, /* it may carry traffic, so the total is incomplete */
    TMK_TAP_PHANTOM /* no hardware is behind it: it is named, and the total is whole */
};

struct tmk_tap {
    enum tmk_tap_kind kind;
    enum tmk_tap_state state;
    int fd;    /* -1 unless open */
    int lease; /* another descriptor to hold for as long as the tap is in use, or -1 */
    int socket;
    unsigned doubts;
    double weight;                   /* of one count, in the request's unit */
    char box[TMK_BOX_NAME_SIZE];     /* for messages: "uncore_imc_3", "iMC 0000:7f:14.0" */
    char trouble[TMK_BOX_NAME_SIZE]; /* why it is not open, in a few words */
    uint32_t width;                  /* in bits: differences are taken modulo this */
    uint32_t offset, saved[6];       /* the PCI code's own */
};

struct tmk_taps {
    struct tmk_tap *items;
    size_t count;
};

/* Appends a zeroed tap with no descriptors and a width of 64. Null when memory runs out. */
struct tmk_tap *tmk_taps_add(struct tmk_taps *taps);

/* Closes the taps from `first` on, or all and frees the list. Their descriptors are those of
 * tmk_descriptor_keep. Whoever uses the taps last passes `restore`. */
void tmk_taps_drop(struct tmk_taps *taps, size_t first, bool restore);
void tmk_taps_close(struct tmk_taps *taps, bool restore);

enum tmk_reach {
    TMK_REACH_OPEN,    /* taps were appended, and at least one of them is open */
    TMK_REACH_ABSENT,  /* this way knows no such box here */
    TMK_REACH_REFUSED, /* the boxes exist, and more privilege would open them */
    TMK_REACH_FAILED   /* they exist, and are busy, locked down or broken */
};

/* A way to reach boxes. Unless it returns TMK_REACH_OPEN it appends nothing and fills `reason`. */
typedef enum tmk_reach tmk_box_way(const struct tmk_box_request *request, struct tmk_taps *taps,
                                   char reason[TMK_REASON_SIZE]);

tmk_box_way tmk_kernel_boxes_open;
tmk_box_way tmk_pci_boxes_open;
tmk_box_way tmk_daemon_boxes_open; /* named counters only; TMK_REACH_ABSENT if no daemon answers */

/* The kernel's PMUs, or PCI where the kernel has no driver; then the daemon if that was refused. */
tmk_box_way tmk_boxes_open;

/* What opening would give, given the privilege; and the unit that sysfs names. */
enum tmk_reach tmk_kernel_boxes_find(const struct tmk_box_request *request,
                                     char unit[TMK_BOX_UNIT_SIZE], char reason[TMK_REASON_SIZE]);

/* Whether PCI has boxes for the request. Needs no privilege, and writes nothing. */
bool tmk_pci_boxes_exist(const struct tmk_box_request *request);
/* Names one raw event for each kind of PCI box here, as in "uncore_ha/event=0x00/". */
void tmk_pci_boxes_list(tmk_event_fn *each, void *context);

struct tmk_tap_sample {
    uint64_t count;
    uint64_t enabled_ns, running_ns; /* both 0 for a counter that is never multiplexed */
};

/* Async-signal-safe; may change errno. False when the box gave no valid count. */
bool tmk_tap_read(const struct tmk_tap *tap, struct tmk_tap_sample *sample);
bool tmk_pci_tap_read(const struct tmk_tap *tap, uint64_t *count);
bool tmk_daemon_tap_read(const struct tmk_tap *tap, uint64_t *count);

/* Undoes what opening the tap changed. The caller may not be the process that opened it. */
void tmk_pci_tap_restore(const struct tmk_tap *tap);

#endif
