/* A register-level model of two Xeon sockets' PCI boxes, in a folder over /sys/bus/pci/devices.
 *
 * Each `config` file holds one struct model_box. A program that links or preloads the model gets
 * the registers' behaviour from pread and pwrite on those files. It shares nothing with
 * component/pci: see machines.c for its sources. */
#ifndef TMK_TESTS_PCI_MODEL_H
#define TMK_TESTS_PCI_MODEL_H

#include <stdint.h>

#pragma GCC visibility push(default)

#define MODEL_FOLDER "/sys/bus/pci/devices"

enum model_cpu { SANDY, IVY, HASWELL, BROADWELL, SKYLAKE, ICELAKE, MODEL_CPUS };
enum model_unit { BYSTANDER, UBOX, IMC, HA, M2M, QPI, UPI, R2PCIE, R3QPI, M2PCIE, M3UPI, UNITS };
enum model_signal { CLOCK, LINE_READ, LINE_WRITTEN, LINE_SENT, QUEUED };
enum { MODEL_MAGIC = 0x6c65646d, MODEL_FIXED = 4 };

struct model_box {
    uint32_t magic;
    char address[16];
    enum model_cpu cpu;
    enum model_unit unit;
    int socket;
    unsigned box_control_at, control_at, control_step, counter_at, counters, bits;
    unsigned node_at, node, node_map_at, node_map; /* a UBox's */

    struct model_registers {
        uint64_t control[5], count[5];
        uint32_t box_control, frozen;
    } now, at_boot;
    unsigned writes;

    /* What a test may set. */
    unsigned size; /* of the file as the kernel shows it */
    bool all_ones, deaf, unclocked, locked_down;
    unsigned drip; /* lines read after each 32-bit access */
};

extern const char *const model_cpu_names[MODEL_CPUS], *const model_unit_names[UNITS];

/* Empties the folder, which must be a tmpfs, and builds a freshly booted machine in it. */
void model_build(enum model_cpu cpu);

/* The live state of a socket's Nth unit of a kind, or null. It stays mapped. */
struct model_box *model_find(int socket, enum model_unit unit, int n);

void model_pulse(struct model_box *box, enum model_signal signal, uint64_t times);

/* Spreads 64-byte lines over a socket's working boxes, at each level that sees them. */
void model_traffic(int socket, enum model_signal signal, uint64_t lines);

/* The address of a box whose controls differ from those at boot, or null. */
const char *model_changed_box(bool counts_too);

/* If not 0, the process is killed just before that many more register writes are done. */
extern unsigned model_writes_to_live;

#pragma GCC visibility pop
#endif
